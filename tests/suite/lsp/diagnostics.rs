use super::{Editor, PATCH, ROOM, STAGE, check_out, project};
use crate::support::{Scratch, example};

#[test]
fn a_finding_is_on_its_field_and_needs_the_game() {
    let mut editor = Editor::in_room();
    assert_eq!(editor.problems(), [""; 0]);
    let missing = "9: Cove room 0 has no spawn id 9 (ids there: 0, 1, 2)";
    assert_eq!(editor.edit("spawn_id: 1,", "spawn_id: 9,").problems(), [missing]);
    // A mistake on another line does not hide it.
    let problems = editor.edit("JoyPendant,", "JoyPendant,,").problems();
    assert_eq!(problems, [",: expected the name of a field, found `,`", missing]);
}

#[test]
fn a_word_that_was_never_completed_is_pointed_out() {
    let mut editor = Editor::in_room();
    editor.edit("(name: \"ATdoor\"", "Door(name: \"ATdoor\"");
    assert_eq!(editor.problems(), [""; 0]);
    assert_eq!(
        editor.edit("Door(", "bokob\n(").problems(),
        ["bokob: this word alone adds nothing"]
    );
}

#[test]
fn findings_are_those_of_check() {
    let mut editor = Editor::in_room();
    editor.edit("opened_flag: 2", "opened_flag: 1").edit("event_index: 1", "event_index: 7");
    editor.edit("item_pickup_flag: 0x02", "item_pickup_flag: 0x01").edit("room: 1,", "room: 0,");
    let own = editor.workspace.diagnostics(&editor.path);
    let own =
        own.iter().map(|it| (it.code.clone().unwrap(), it.span.start as u64, it.message.clone()));
    editor.scratch.write(ROOM, editor.text());
    let checked = editor.scratch.dzx("check mod --json").json();
    let checked = checked.iter().filter(|it| it["file"] == ROOM).map(|it| {
        let [code, message] = ["code", "message"].map(|key| it[key].as_str().unwrap().to_owned());
        (code, it["span"]["start"].as_u64().unwrap(), message)
    });
    let (own, checked) = (Vec::from_iter(own), Vec::from_iter(checked));
    assert_eq!((own.len(), own), (4, checked));
}

#[test]
fn an_unsaved_buffer_counts_until_it_is_closed() {
    let mut editor = Editor::in_room();
    check_out(&editor.scratch, STAGE);
    editor.open(STAGE).edit("(index: 1, name: \"ChestAppears\"", "// ");
    let problems = editor.open(ROOM).problems();
    assert_eq!(
        problems,
        ["1: Kbota_A event_index is 1, but the EVNT of Cove's stage file has 1 entry"]
    );
    editor.workspace.close(&editor.scratch.path(STAGE));
    assert_eq!(editor.problems(), [""; 0]);
}

#[test]
fn a_change_on_disk_is_seen() {
    let mut editor = Editor::in_room();
    assert_eq!(editor.edit("event_index: 1", "event_index: 2").problems().len(), 1);
    check_out(&editor.scratch, STAGE);
    editor.scratch.edit(
        STAGE,
        "room_num: 1),\n        ]),\n        (magic: \"2DMA\"",
        "room_num: 1), (name: \"CoveView\")]), (magic: \"2DMA\"",
    );
    assert!(editor.workspace.file_changed(&editor.scratch.path(STAGE)));
    assert_eq!(editor.problems(), [""; 0]);
    assert!(!editor.workspace.file_changed(&editor.scratch.path("mod/.git/index")));
}

#[test]
fn what_a_mod_breaks_in_the_game_is_shown_in_a_read_only_copy() {
    let mut editor = Editor::in_room();
    editor.edit("params: (spawn_id: 0", "params: (spawn_id: 5");
    let (places, problems): (Vec<_>, Vec<_>) =
        editor.workspace.project_diagnostics().into_iter().unzip();
    assert_eq!(editor.places(places), ["mod/.dzx/read-only/Cove/Room0.arc/dzr/room.dzr.ron: 0"]);
    assert_eq!(problems[0].code.as_deref(), Some("missing-spawn"));
}

#[test]
fn the_manifest_allows_findings_and_its_patches_count() {
    let scratch = project();
    let add = r#"Add(stage: "Cove", room: 0, chunk: "PLYR", entry: (pos: (150, 60, 1100), params: (spawn_id: 9)))"#;
    scratch.write(PATCH, format!("Patch(format: 2, game: WindWaker, steps: [{add}])"));
    scratch.edit(
        "mod/dzx.ron",
        "[]",
        r#"["patches/chest.ron"], allow: ["shared-chest-flag", "shifts"]"#,
    );
    let mut editor = Editor::new(scratch);
    editor.open(ROOM).edit("spawn_id: 1,", "spawn_id: 9,").edit("opened_flag: 2", "opened_flag: 1");
    assert_eq!(editor.problems(), [""; 0]);
    assert_eq!(editor.open("mod/dzx.ron").problems(), [""; 0]);
}

#[test]
fn a_saved_manifest_shows_what_would_stop_a_build() {
    for (more, slip) in
        [(r#"delete: ["Cove/Nope.arc"]"#, "\"Cove/Nope.arc\": "), ("variables: (hrd: 1)", "`hrd`")]
    {
        let scratch = project();
        scratch.write(PATCH, "Patch(format: 2, game: WindWaker, steps: [])");
        scratch.edit("mod/dzx.ron", "[]", &format!("[\"patches/chest.ron\"], {more}"));
        let problems = Editor::new(scratch).open("mod/dzx.ron").problems();
        assert!(problems.len() == 1 && problems[0].contains(slip), "{problems:?}");
    }
}

#[test]
fn a_missing_floor_is_shown_on_the_position() {
    let problems = Editor::in_room().edit("(3900.0, 0.0, 300.0)", "(9.0, 9.0, 9.0)").problems();
    assert_eq!(problems, ["(9.0, 9.0, 9.0): there is no floor under (9, 9, 9)"]);
}

#[test]
fn a_dump_and_a_lone_text_see_their_stage() {
    let scratch = example();
    for name in ["Room1.arc/dzr/room.dzr.ron", "Stage.arc/dzs/stage.dzs.ron"] {
        scratch.write(&format!("loose/Cove/{name}"), scratch.read(&format!("text/Cove/{name}")));
    }
    let mut editor = Editor::new(scratch);
    for folder in ["text", "loose"] {
        editor.open(&format!("{folder}/Cove/Room1.arc/dzr/room.dzr.ron"));
        let problems = editor.edit("event_index: 1", "event_index: 7").problems();
        assert_eq!(
            problems,
            ["7: Kbota_A event_index is 7, but the EVNT of Cove's stage file has 2 entries"]
        );
    }
}

#[test]
fn a_project_without_its_game_says_so_and_still_has_its_own_mistakes() {
    let scratch = project();
    std::fs::remove_file(scratch.path("mod/.dzx/game.txt")).unwrap();
    let mut editor = Editor::new(scratch);
    let problems = editor.open(ROOM).edit("JoyPendant", "Joy").problems();
    assert_eq!(problems[0], "Joy: `item_id` cannot be Joy");
    assert!(problems[1].starts_with("[: this file cannot be checked: "), "{problems:?}");
}

#[test]
fn a_patch_is_held_to_the_schemas_and_tried_on_its_project() {
    let mut editor = Editor::in_room();
    let patch = |step: &str| format!("Patch(format: 2, game: WindWaker, steps: [{step}])");
    let problems = editor.create("lone.ron", &patch("Remove(where: \"naem = Bk\")")).problems();
    assert_eq!(problems, ["naem: nothing in The Wind Waker is named `naem`"]);
    let step = patch("Remove(stage: \"Cove\", room: 1, where: \"name = Fkeeth\")");
    assert_eq!(editor.create(PATCH, &step).problems(), [""; 0]);
    editor.open(ROOM).edit("Fkeeth", "keeth");
    assert_eq!(editor.open(PATCH).problems().len(), 1);
}

#[test]
fn schemas_and_manifests_have_their_mistakes() {
    let mut editor = Editor::in_room();
    let schema = "Schema(\r\n    format: 2,\r\n    game: WindWaker,\r\n    chunks: [(magic: \"WARP\", record: \"wrap\")],\r\n)";
    editor.scratch.write("schemas/own.ron", schema);
    let problems = editor.open("schemas/own.ron").problems();
    assert!(problems.len() == 1 && problems[0].starts_with("\"wrap\": "), "{problems:?}");
    assert!(editor.edit("record", "recrod").problems()[0].starts_with("recrod: "));
    let problems = editor.open("mod/dzx.ron").edit("[]", "[\"gone.ron\"]").problems();
    assert_eq!(problems, ["\"gone.ron\": the project has no such file"]);
}

#[test]
fn other_programs_files_are_left_alone() {
    let mut editor = Editor::new(Scratch::new());
    let texts = [
        "",
        "(width: 3,,",
        "Layout(rows: [oops)",
        "Config(game: Chess, steps: 3)",
        "Patch(format: \"a\")",
    ];
    for (number, text) in texts.into_iter().enumerate() {
        assert_eq!(editor.create(&format!("{number}.ron"), text).problems(), [""; 0]);
        assert!(editor.workspace.source(&editor.path).is_none(), "{text}");
    }
}
