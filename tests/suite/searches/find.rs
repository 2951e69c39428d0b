//! `dzx find`

use serde_json::json;

use super::{HERE, game, transcript};
use crate::build::layout::{actor, chunk, file, table};

#[test]
fn tables() {
    insta::assert_snapshot!(transcript(
        &game(),
        &[
            "find 'stage = sea and room = 44 and name ~ \"kusa*\"' game",
            "find 'switch = 0x2A' game",
            "find 'name = Bk' game --skip-test-stages --fields 'bokoblin_type, params & 0xF, rot.z'",
            "find 'near(950, 0, 0, 50)' game --stage sea",
            "find 'chunk in (EVNT, SCLS)' game",
            "find 'chunk = TRES' game --stage M_NewD2 --fields item,switch --tsv",
            "find 'name = Bk' game/K_Test2 game/M_NewD2",
            "find 'name = Bk' game --count",
        ]
    ));
}

#[test]
fn failures() {
    let scratch = game();
    let mistakes = transcript(
        &scratch,
        &[
            "find 'name = Bk and' game",
            "find 'name = Bk and wepon = 1' game",
            "find 'name = Bk' game --fields name,wepon",
            "find 'name = Bk' game --by 'name class'",
            "find 'name = bk or stage = M_NewD3' game",
            "find 'name = Bb' game --count",
        ],
    );
    scratch.write("game/sea/Room1/dzr/room.dzr", [0, 0, 1]);
    scratch.write(
        "game/sea/Room2/dzr/room.dzr",
        file(&[chunk("ACTR", 9, actor("Bk", 0, HERE, [0; 3]))]),
    );
    insta::assert_snapshot!(
        mistakes + "\n" + &transcript(&scratch, &["find 'name = Bk' game --count"])
    );
}

#[test]
fn job_15_a_census_of_a_class_its_parameters_and_the_spawn_types() {
    insta::assert_snapshot!(transcript(
        &game(),
        &[
            "find 'class = d_a_bk' game --fields params,bokoblin_type,weapon",
            "find 'class = d_a_bk' game --by stage,bokoblin_type --skip-test-stages",
            "find 'chunk = PLYR' game --distinct spawn_type --tsv",
            "find 'chunk = FILI' game --by particle_bank",
            "find 'chunk = ACTR and stage = sea' game --by switch",
            "find 'chunk = ACTR and room = 9' game --by item,weapon --json",
        ]
    ));
}

#[test]
fn json_holds_the_entry_as_a_dump_does_or_the_fields_asked_for() {
    let scratch = game();
    let dump = scratch.dzx("dump game --stage sea --room 44 --json -o out").ok();
    let dumped = scratch.files("out").into_values().next().unwrap_or_else(|| panic!("{dump}"));
    let dumped: serde_json::Value = serde_json::from_slice(&dumped).unwrap();
    let layer =
        dumped["chunks"].as_array().unwrap().iter().find(|it| it["magic"] == "ACT2").unwrap();
    let expected = json!({
        "file": "game/sea/Room44/dzr/room.dzr", "stage": "sea", "room": 44,
        "chunk": "ACT2", "layer": 2, "index": 0, "offset": 356,
        "address": r#"stage = "sea" and room = 44 and chunk = "ACT2" and index = 0"#,
        "fields": layer["entries"][0],
    });
    assert_eq!(scratch.dzx("find 'layer = 2' game --json").ok().json(), [expected]);

    let chosen = scratch.dzx("find 'name = AND_SW2' game --json --fields name,switch,pos.x,weapon");
    let fields = json!({"name": "AND_SW2", "switch": [0x28, 0x29, 0x2A], "pos.x": 0.0});
    assert_eq!(chosen.ok().json()[0]["fields"], fields);
    let path = scratch.dzx("find 'chunk = RPAT' game --json").ok().json();
    assert_eq!(path[0]["fields"]["points"][1]["pos"][0], 900.0);
    let point = scratch.dzx("find 'pos.x = 900' game --json").ok().json();
    assert_eq!(point[0]["within"], json!([["points", 1]]));
    assert_eq!(scratch.dzx("find 'name = Bk' game --count --json").json(), [json!({"count": 4})]);
}

#[test]
fn text_gives_the_same_answer_as_its_binary() {
    let scratch = game();
    scratch.dzx("dump game -o text").ok();
    for command in ["find 'switch != None'", "flags"] {
        let [binary, text] =
            ["game", "text"].map(|source| scratch.dzx(&format!("{command} {source}")).ok());
        assert_eq!(binary.stdout, text.stdout);
    }
}

#[test]
fn a_name_cannot_break_a_row() {
    let room = file(&[table("ACTR", &[actor("a\tb\n\x1B", 0, HERE, [0; 3])])]);
    let run = game().dzx_with_input("find 'index = 0' - --tsv", &room).ok();
    assert_eq!(run.stdout.lines().map(|line| line.split('\t').count()).collect::<Vec<_>>(), [8, 8]);
    assert!(!run.stdout.contains('\x1B'));
}

#[test]
fn a_modders_own_fields_can_be_asked_for() {
    let scratch = game();
    scratch.write("mod.dzr", file(&[table("ACTR", &[actor("SwOp", 0x2A00, HERE, [0; 3])])]));
    scratch.dzx("find 'output = 0x2A' mod.dzr").fails("is named `output`");
    scratch.write(
        "own/mod.ron",
        r#"Schema(format: 1, game: WindWaker, classes: [(
        name: "operator", actors: [(name: "SwOp")],
        params: [(name: "output", mask: 0xFF00, refers: [(role: "switch")])],
    )])"#,
    );
    let run = scratch.dzx("find 'output = 0x2A and switch = 0x2A' mod.dzr --schemas own --count");
    assert_eq!(run.ok().stdout, "1\n");
}

#[test]
fn json_gives_the_offset_of_each_entry_and_item() {
    use crate::build::{layout, ocarina};
    let [routes, points] = layout::paths(&[&[HERE], &[HERE, [77.0, 0.0, 0.0]]]);
    let actors = table("ACTR", &[actor("Bk", 0, HERE, [0; 3]), actor("mo2", 0, HERE, [0; 3])]);
    let room = file(&[layout::room_settings(), routes, points, actors]);
    let stage = file(&[layout::stage_settings(1), layout::room_table(&[&[1], &[2, 0x3D]])]);
    let names = layout::bzs(&[], &[(1, &[layout::names("OBJN", &["Kanban", "Tubo"])])]);
    let scene = ocarina::scene(&[vec![ocarina::exits(&[0x0111, 0x0222]), ocarina::rooms(1)]]);
    let placed = ocarina::room(&[vec![ocarina::actors(&[(0x0A, 1), (0x0111, 2)])]]);
    // Each query, bytes that the file holds once, and how far into the entry they lie.
    let cases: [(_, &[u8], _, &[u8], usize); 6] = [
        ("room.dzr", &room, "name = mo2", b"mo2", 0),
        ("room.dzr", &room, "pos.x = 77", &77_f32.to_be_bytes(), 4),
        ("stage.dzs", &stage, "index = 1 and list_index = 1", &[0x3D], 0),
        ("room.bzs", &names, "chunk = OBJN and index = 1", b"Tubo", 0),
        ("a.zscene", &scene, "entrance = 0x0222", &[2, 0x22], 0),
        ("a.zmap", &placed, "chunk = ACTR and index = 1", &[1, 0x11], 0),
    ];
    for (name, bytes, query, mark, depth) in cases {
        let scratch = crate::support::Scratch::with(&[(name, bytes)]);
        let found = scratch.dzx(&format!("find '{query}' {name} --json")).ok().json();
        let at = bytes.windows(mark.len()).position(|it| it == mark).unwrap();
        assert_eq!(found[0]["offset"], json!(at - depth), "{query}");
    }
}
