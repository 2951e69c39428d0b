use super::*;

const LAST_PALM: &str = "(-1950.0, 97.0, 150.0)), // Palm tree\n";
const EXIT: &str = "dest_room: 1, wipe: 0),\n";
const PATHS_END: &str = "            ]),\n";

fn after(old: &str, line: &str) -> String {
    format!("{old}            {line}\n")
}

/// The edits that add a path and a guard who walks it, both at `x`.
fn patrol(x: u32) -> [(&'static str, String); 2] {
    let path = format!("(index: 1, points: [(pos: ({x}.0, 0.0, 0.0))]),");
    let guard =
        format!("(name: \"Bk\", pos: ({x}.0, 0.0, 0.0), params: (path_index: 1)), // guard {x}");
    [(PATHS_END, after(PATHS_END, &path)), (LAST_PALM, after(LAST_PALM, &guard))]
}

fn borrowed<'a>(edits: &'a [(&'a str, String)]) -> Vec<(&'a str, &'a str)> {
    edits.iter().map(|(old, new)| (*old, &**new)).collect()
}

#[test]
fn fields_of_one_entry_and_neighbours_merge() {
    let ours = [("weapon: Machete", "weapon: LitStick"), ("(-2250.0, 181.0", "(-2250.0, 200.0")];
    let theirs = [
        ("rot: (0, 0x6000, 0)", "rot: (0, 0x2000, 0)"),
        ("(-2250.0, ", "(-2000.0, "),
        ("item_id: BlueRupee", "item_id: Heart"),
    ];
    let scratch = sides(ROOM, &ours, &theirs);
    merge(&scratch).ok();
    [ours[0], theirs[0], theirs[2], ("(-2250.0, 181.0", "(-2000.0, 200.0")]
        .iter()
        .for_each(|(old, new)| scratch.edit("base.ron", old, new));
    assert_eq!(scratch.text("out.ron"), scratch.text("base.ron"));
}

#[test]
fn both_sides_comments_stay() {
    let (guard, crab) = ("            (name: \"Bk\"", "// Crab");
    let ours = [
        ("Layout(", "// Ours.\nLayout("),
        (crab, "// left"),
        ("weapon: Machete", "weapon: LitStick"),
    ];
    let above =
        format!("            // Guards the chest.\n            /* Do not move. */\n{guard}");
    let last = after(LAST_PALM, "// More trees go here.");
    let theirs = [
        (guard, &*above),
        (crab, "// snaps"),
        ("\"TRES\", entries: [", "\"TRES\", entries: [ // loot"),
        (LAST_PALM, &last),
        ("// Pig", ""),
    ];
    let scratch = sides(ROOM, &ours, &theirs);
    merge(&scratch).ok();
    [
        ours[0],
        ours[2],
        theirs[0],
        theirs[2],
        theirs[3],
        (crab, "// left // snaps"),
        (" // Pig", ""),
    ]
    .iter()
    .for_each(|(old, new)| scratch.edit("base.ron", old, new));
    assert_eq!(scratch.text("out.ron"), scratch.text("base.ron"));
}

#[test]
fn a_path_from_each_side_keeps_its_guard() {
    let scratch = sides(ROOM, &borrowed(&patrol(11)), &borrowed(&patrol(22)));
    merge(&scratch).ok();
    let text = scratch.text("out.ron");
    assert!(text.contains("(11.0, 0.0, 0.0), params: (path_index: 1)), // guard 11\n"), "{text}");
    assert!(text.contains("path_index: 2)), // guard 22\n"), "{text}");
    scratch.dzx("find 'chunk = RPAT and index = 2 and pos.x = 22' out.ron").ok();
}

#[test]
fn the_same_addition_on_both_sides_is_one() {
    let scratch = sides(ROOM, &borrowed(&patrol(11)), &borrowed(&patrol(11)));
    merge(&scratch).ok();
    assert_eq!(scratch.text("out.ron"), scratch.text("ours.ron"));
}

#[test]
fn an_index_that_another_file_may_hold_does_not_shift() {
    let [ours, theirs] =
        ["sea", "Asoko"].map(|it| after(EXIT, &format!("(index: 1, dest_stage: \"{it}\"),")));
    let scratch = sides(ROOM, &[(EXIT, &ours)], &[(EXIT, &theirs)]);
    let run = merge(&scratch).exits(1);
    assert!(run.stdout.contains("SCLS 2: entries would get other indexes"), "{run}");
    let text = scratch.text("out.ron");
    let [[ours, theirs]] = &disputed(&text)[..] else { panic!("{text}") };
    assert!(ours.is_empty() && theirs[0].starts_with("(index: 2, dest_stage: \"Asoko\""), "{text}");
    scratch.dzx("merge base.ron ours.ron theirs.ron -o all.ron --assume-complete").ok();
    assert_eq!(settled(&text, 1), scratch.text("all.ron"));
}

#[test]
fn rooms_may_hold_the_indexes_of_a_stage_file() {
    let scratch = sides(STAGE, &[], &[]);
    for side in ["ours", "theirs"] {
        scratch.dzx(&format!("add {side}.ron --chunk EVNT '(name: \"{side}\")' --in-place")).ok();
    }
    merge(&scratch).exits(1);
}

#[test]
fn a_conflict_marks_its_entry_alone() {
    let ours = [("weapon: Machete", "weapon: LitStick"), ("(-2250.0, 181.0", "(-2250.0, 200.0")];
    let theirs = [("weapon: Machete", "weapon: Stick"), ("item_id: BlueRupee", "item_id: Heart")];
    let scratch = sides(ROOM, &ours, &theirs);
    let run = merge(&scratch).exits(1);
    assert_eq!(
        run.stdout.lines().last(),
        Some("conflict: ours.ron: ACTR 0 \"Bk\": both changed `weapon`")
    );
    let text = scratch.text("out.ron");
    scratch.edit("ours.ron", theirs[1].0, theirs[1].1);
    scratch.edit("theirs.ron", ours[1].0, ours[1].1);
    assert_eq!(
        [settled(&text, 0), settled(&text, 1)],
        ["ours.ron", "theirs.ron"].map(|it| scratch.text(it))
    );
    assert_eq!(disputed(&text).concat().iter().map(Vec::len).collect::<Vec<_>>(), [1, 1]);
    scratch.dzx("pack out.ron -o out.dzr").fails("merge");
}

#[test]
fn what_cannot_be_merged_is_a_conflict() {
    let crab =
        "            (name: \"kani\", pos: (-750.0, 365.0, 600.0), rot: (0, 0x4000, 0)), // Crab\n";
    let chest = |x| {
        after(
            "// Metal chest\n",
            &format!("(name: \"takara\", pos: ({x}, 0, 0), params: (opened_flag: 9)),"),
        )
    };
    let spawn = |x| {
        after(
            "Hop)), // Link\n",
            &format!("(name: \"Link\", pos: ({x}, 0, 0), params: (spawn_id: 7)),"),
        )
    };
    let walker = after(LAST_PALM, "(name: \"Bk\", params: (path_index: 0)),");
    let cases: [(Edits, Edits, &str); 6] = [
        (&[(crab, "")], &[("365.0", "366.0")], "we removed it, and they changed it"),
        (&[("365.0", "366.0")], &[(crab, "")], "we changed it, and they removed it"),
        (
            &[("// Metal chest\n", &chest(1))],
            &[("// Metal chest\n", &chest(2))],
            "both sides took chest_flag 9",
        ),
        (
            &[("Hop)), // Link\n", &spawn(1))],
            &[("Hop)), // Link\n", &spawn(2))],
            "both sides took spawn 7",
        ),
        (
            &[("weapon: Machete", "weapon: LitStick")],
            &[
                ("\"Bk\"", "\"kani\""),
                (", params: (bokoblin_type: Normal, weapon: Machete, path_index: 0)", ""),
            ],
            "another actor",
        ),
        (&[], &[(LAST_PALM, &walker)], "one side removed it, and the other uses it"),
    ];
    for (ours, theirs, why) in cases {
        let scratch = sides(ROOM, ours, theirs);
        if ours.is_empty() {
            scratch.edit("ours.ron", ", path_index: 0", "");
            scratch.dzx("remove ours.ron --where 'chunk = RPAT' --in-place --assume-complete").ok();
        }
        let run = merge(&scratch).exits(1);
        assert!(run.stdout.contains(why), "{run}");
        let text = scratch.text("out.ron");
        assert_eq!(settled(&text, 0), scratch.text("ours.ron"), "{why}");
        scratch.write("taken.ron", settled(&text, 1));
        scratch.dzx("pack taken.ron -o taken.dzr").ok();
    }
}

#[test]
fn a_move_to_a_layer_takes_the_other_sides_change_along() {
    let scratch =
        sides(ROOM, &[("weapon: Machete", "weapon: LitStick"), ("// Bokoblin", "// boss")], &[]);
    scratch.write(
        "move.ron",
        r#"Patch(format: 2, game: WindWaker, steps: [Move(where: "name = Bk", to: (layer: 5))])"#,
    );
    scratch.dzx("apply theirs.ron move.ron --in-place").ok();
    merge(&scratch).ok();
    scratch.dzx("apply ours.ron move.ron --in-place").ok();
    assert_eq!(scratch.text("out.ron"), scratch.text("ours.ron"));
}

#[test]
fn text_as_people_save_it_merges_alike() {
    let theirs =
        [("weapon: Machete", "weapon: Stick"), ("// Crab", "// snaps"), ("365.0", "366.0")];
    let scratch = sides(ROOM, &[("weapon: Machete", "weapon: LitStick")], &theirs);
    merge(&scratch).exits(1);
    let saved =
        |text: String| format!("\u{FEFF}{}", text.replace('\n', "\r\n").replace("    ", "\t"));
    scratch.write("ours.ron", saved(scratch.text("ours.ron")));
    scratch.dzx("merge base.ron ours.ron theirs.ron --in-place").exits(1);
    assert_eq!(scratch.text("ours.ron"), saved(scratch.text("out.ron")));
}

#[test]
fn with_no_base_every_difference_is_a_conflict() {
    let scratch = sides(ROOM, &[("365.0", "366.0")], &[]);
    scratch.write("base.ron", "");
    merge(&scratch).exits(1);
    assert_eq!(disputed(&scratch.text("out.ron")).len(), 1);
}

#[test]
fn bad_input_writes_nothing() {
    let scratch = sides(ROOM, &[], &[("Machete", "Machette")]);
    merge(&scratch).fails("theirs.ron:");
    scratch.dzx(&format!("merge base.ron ours.ron {STAGE} -o out.ron")).fails("it is a Stage file");
    scratch
        .dzx("merge base.ron ours.ron game/Cove/Room0.arc -o out.ron")
        .fails("only one is an archive");
    assert!(!scratch.path("out.ron").exists());
    scratch.edit("ours.ron", "365.0", "366.0");
    scratch.dzx("merge base.ron ours.ron base.ron -o theirs.ron").fails("exists");
    scratch.dzx("merge base.ron ours.ron ours.ron -o base.ron --force").fails("input");
}
