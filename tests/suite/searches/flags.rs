//! Who uses which flag.

use dzx_core::{
    Game, Kind, Layout, Schemas, binary,
    flags::{Report, Rules, Survey},
    query::Place,
};
use serde_json::json;

use super::{HERE, button, game, gate, put_room, put_stage, transcript};
use dzx_schemas::definition::Target;

use crate::build::layout::{actor, bzs, file, object, scaled, table};

#[test]
fn job_14_who_uses_each_switch() {
    insta::assert_snapshot!(transcript(
        &game(),
        &["flags game --kind switch", "flags game --slot 0 --flag 0x2A --skip-test-stages",]
    ));
}

#[test]
fn job_14_who_uses_each_chest_pickup_and_salvage_flag() {
    insta::assert_snapshot!(transcript(
        &game(),
        &[
            "flags game --kind chest -q",
            "flags game --kind chest --slot 1 -q",
            "flags game --kind item -q",
            "flags game --kind salvage -q",
        ]
    ));
}

#[test]
fn failures() {
    let scratch = game();
    let mut report = transcript(
        &scratch,
        &[
            "flags game --kind chests",
            "flags game --stage M_NewD3",
            "flags game --flag 0x77 -q",
            "flags game --flag many",
            "flags game --free --slot 9",
            "flags game --free --run 200",
        ],
    );
    for (table, rows) in [
        ("fixed-flags", r#"[(role: "switch", flags: [1], class: "d_a_bkk")]"#),
        ("flags", r#"[(role: "switch", range: [])]"#),
    ] {
        scratch.write(&format!("{table}/wind-waker/tables/{table}.ron"), rows);
        report += &format!("\n{}", scratch.dzx(&format!("flags game --schemas {table}")));
    }
    scratch.dzx("find 'switch = 1' game --schemas fixed-flags").fails("no class `d_a_bkk`");
    scratch.write("game/room.bzs", bzs(&[], &[]));
    let lines = ["flags game", "flags game/room.bzs --kind story --free"];
    insta::assert_snapshot!(report + "\n" + &transcript(&scratch, &lines));
}

#[test]
fn json_gives_one_object_for_each_use() {
    let found = game().dzx("flags game --stage M_NewD2 --room none --flag 0xC5 --json").ok().json();
    let expected = json!({
        "file": "game/M_NewD2/Stage/dzs/stage.dzs", "stage": "M_NewD2", "room": null,
        "chunk": "TRES", "layer": null, "index": 0, "name": "takara", "field": "appear_condition_switch",
        "kind": "switch", "stage_id": 3, "flag": 0xC5, "scope": "room", "scope_room": 3,
        "access": ["reads"], "basis": "field", "note": null,
    });
    assert_eq!(found, [expected]);
}

#[test]
fn the_slot_comes_from_the_stage_file_and_else_from_the_stage_list() {
    let scratch = game();
    let slot = |stage| {
        scratch.dzx(&format!("flags game --stage {stage} --flag 9 --json")).ok().json()[0]["stage_id"].clone()
    };
    for stage in ["kaze", "Mine"] {
        put_room(&scratch, stage, 1, &[table("ACTR", &[button(9)])]);
    }
    assert_eq!([slot("kaze"), slot("Mine")], [json!(7), json!(null)]);
    for stage in ["kaze", "Mine"] {
        put_stage(&scratch, stage, 12, &[]);
    }
    assert_eq!([slot("kaze"), slot("Mine")], [json!(12), json!(12)]);
}

/// The uses of one role in a stage file of slot 2, each as `flag scope`.
fn uses(game: Game, bytes: &[u8], role: &str) -> String {
    let layout =
        binary::read(bytes, &binary::Options { game: Some(game), ..Default::default() }).unwrap();
    let place = Place { kind: Some(Kind::Stage), save_slot: Some(2), ..Place::default() };
    let rules = Rules::load(layout.schema()).unwrap();
    let survey = Survey::new(&rules, [(&layout, place)]);
    let ours = survey.uses().filter(|found| {
        found.role == role && found.user.as_ref().is_some_and(|user| user.field.is_some())
    });
    ours.map(|found| format!("{:X} {}", found.flag, found.scope)).collect::<Vec<_>>().join(", ")
}

#[test]
fn runs_start_where_the_game_starts_them() {
    let switches = |game, entry| uses(game, &file(&[table("ACTR", &[entry])]), "switch");
    for game in [Game::WindWaker, Game::TwilightPrincess] {
        assert_eq!(switches(game, gate(0x10, 2, 0xFF)), "10 slot 2, 11 slot 2");
        assert_eq!(switches(game, gate(0xFF, 2, 0xBE)), "BE slot 2, BF slot 2, C0 no room");
        assert_eq!(switches(game, gate(0xEF, 2, 0xFF)), "EF no room, F0 invalid");
        assert!(switches(game, gate(0xFF, 20, 0x10)).ends_with("23 slot 2, 24 slot 2"));
    }
    let timed = actor("AND_SW0", 0x1000_000C, HERE, [0xFF, 0, 0xFF]);
    assert!(switches(Game::WindWaker, timed).ends_with("1B slot 2, 1C slot 2"));
    let warp = actor("TagCsw", 0x01FF_FE00 | 5 << 1, HERE, [0; 3]);
    assert_eq!(switches(Game::TwilightPrincess, warp), "5 slot 2, 6 slot 2, 4 slot 2");
    let statue = file(&[table("ACTR", &[actor("Cstatue", 7 << 20 | 0xF_F0FF, HERE, [0; 3])])]);
    assert_eq!(uses(Game::TwilightPrincess, &statue, "chest_flag"), "6 slot 2, 7 slot 2, 8 slot 2");
}

#[test]
fn a_field_that_refers_twice_is_one_use() {
    // A chest that falls reads four switches, and also reads and sets the first.
    let chest = file(&[table("ACTR", &[actor("tboxA0", 0x10 << 12 | 6, HERE, [0; 3])])]);
    let found = uses(Game::TwilightPrincess, &chest, "switch");
    assert!(found.starts_with("10 slot 2, 11 slot 2, 12 slot 2, 13 slot 2"), "{found}");
    assert_eq!(found.matches("10 slot").count(), 1);
}

#[test]
fn each_side_of_a_twilight_princess_door_has_its_own_room() {
    let door = scaled(actor("door", 4 << 13 | 5 << 19, HERE, [0xFFFF, 0, 0xE1E0]), [10; 3]);
    assert_eq!(
        uses(Game::TwilightPrincess, &file(&[table("Door", &[door])]), "switch"),
        "E0 room 4, E1 room 5"
    );
}

#[test]
fn a_portal_of_another_area_tests_a_switch_of_that_area() {
    let portal = actor("DK_tag", 0x15 << 16 | 5 << 8, HERE, [0, 0, 0x06FF]);
    let found = uses(Game::TwilightPrincess, &file(&[table("ACTR", &[portal])]), "switch");
    assert_eq!(found, "15 slot 6");
}

#[test]
fn skyward_sword_has_story_flags() {
    let mut knight = object("NpcSenp", [u32::MAX; 2], HERE, 1);
    knight[..4].copy_from_slice(&(0xFFE0_03FF_u32 | 0x123 << 10).to_be_bytes());
    let bytes = bzs(&[], &[(0, &[table("OBJ ", &[knight])])]);
    assert_eq!(uses(Game::SkywardSword, &bytes, "story_flag"), "123 whole game");
}

#[test]
fn every_role_of_flags_has_its_ranges() {
    for game in [Game::WindWaker, Game::TwilightPrincess, Game::SkywardSword] {
        let schema = Schemas::builtin().game(game);
        let rules = Rules::load(schema).unwrap();
        for role in schema.roles().iter().filter(|role| matches!(role.target, Target::Flag)) {
            let survey = Survey::new(&rules, []);
            Report::new(&survey, &role.name, |_| true, None).unwrap();
            let free = survey.free(&role.name, &survey.home(Default::default()));
            let is_sorted = free.is_sorted_by(|a, b| a.flags.end <= b.flags.start);
            assert!(is_sorted, "{game} {}", role.name);
        }
        assert!(
            dzx_core::flags::Survey::new(&rules, [])
                .uses()
                .all(|found| found.scope != dzx_core::flags::Scope::Invalid)
        );
    }
}

#[test]
fn a_bare_name_has_the_parameters_that_go_with_it() {
    let mut room = Layout::empty(Schemas::builtin(), Game::WindWaker, None);
    let actors = room.table_or_add("ACTR", None).unwrap();
    for (name, field, value) in [
        ("c_red", "chuchu_type", "Red"),
        ("c_green", "chuchu_type", "Green"),
        ("ootubo1", "type", "LargePot"),
    ] {
        let added = actors.add_actor(name).unwrap();
        assert_eq!(added.as_entry().get(field).unwrap().as_str(), Some(value));
    }
}
