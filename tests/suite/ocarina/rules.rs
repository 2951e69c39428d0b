//! Each rule fires, and a near miss does not.

use std::collections::BTreeSet;

use dzx_core::{Game, Schemas, check};

use super::{findings, folder};
use crate::{
    build::ocarina::{Command::*, *},
    support::Scratch,
};

/// A sound scene of two rooms, with the command of this code replaced or added.
fn scene_with(command: Command) -> Scratch {
    let code = |command: &Command| match command {
        Plain([code, ..]) | List(code, ..) => *code,
        Collision(_) => 0x03,
        _ => 0x0D,
    };
    let mut header = dungeon(2);
    match header.iter().position(|known| code(known) == code(&command)) {
        Some(place) => header[place] = command,
        None => header.push(command),
    }
    folder(&[header], &[room_of(&[], &[]), room_of(&[], &[])])
}

fn room_with(headers: &[Vec<Command>]) -> Scratch {
    folder(&[dungeon(1)], &[room(headers)])
}

fn loading(ids: &[u16], placed: &[u16]) -> Scratch {
    folder(&[dungeon(1)], &[room_of(ids, placed)])
}

/// The rest of the budget, for the adult.
const SPARE: usize = 0xFA000 - 0x5BCE0 - 0x17AF0 - 0x37800;

fn with_object(scratch: Scratch, name: &str, size: usize) -> Scratch {
    scratch.write(name, vec![0x55; size]);
    scratch
}

/// Makes a source with the fault, or with a near miss.
type Case = fn(bool) -> Scratch;

fn pick<T>(faulty: bool, fault: T, near_miss: T) -> T {
    if faulty { fault } else { near_miss }
}

const CASES: &[(&str, Case)] = &[
    ("object-space-overflow", |bad| {
        with_object(loading(&[0x0E], &[]), "object_box.zobj", SPARE + pick(bad, 1, 0))
    }),
    ("overflow-at-other-age", |bad| {
        let scratch = room_with(&[vec![Mesh, objects(&[0x0E])], vec![], vec![Mesh], vec![]]);
        with_object(scratch, "object_box.zobj", SPARE + pick(bad, 1, 0))
    }),
    ("too-many-objects", |bad| loading(&vec![0xB7; pick(bad, 17, 16)], &[])),
    ("get-item-too-large", |bad| {
        with_object(loading(&[], &[]), "object_gi_key.zobj", pick(bad, 0x2001, 0x2000))
    }),
    ("missing-object", |bad| {
        folder(
            &[dungeon(2)],
            &[room_of(&[pick(bad, 0x0F, 0x0E)], &[]), room(&[vec![Mesh, actors(&[(CHEST, 0)])]])],
        )
    }),
    ("missing-command", |bad| {
        room_with(&[vec![Mesh], vec![pick(bad, objects(&[]), Shared(0x0A))], vec![], vec![]])
    }),
    ("unreadable-command", |bad| {
        room_with(&[vec![Mesh, Plain([pick(bad, 0x01, 0x1B), 1, 0, 0, 3, 0, 0x10, 0])]])
    }),
    ("short-layer-list", |bad| {
        room_with(&[vec![vec![Mesh]], vec![vec![]; pick(bad, 2, 3)]].concat())
    }),
    ("players-before-spawns", |bad| {
        let mut header = dungeon(1);
        header.swap(pick(bad, 3, 4), 5);
        folder(&[header], &[room_of(&[], &[])])
    }),
    ("spawn-not-link", |bad| scene_with(List(0x00, 1, actor(pick(bad, ZELDA, 0), 0)))),
    ("missing-player-start", |bad| scene_with(spawns(&[[pick(bad, 1, 0), 0]]))),
    ("missing-listed-room", |bad| {
        scene_with(transitions(&[transition(PLANE, 0, pick(bad, 2, 0xFF), 0)]))
    }),
    ("stale-room-size", |bad| {
        scene_with(rooms_at(0x1000, &[&room_of(&[], &[]), &room_of(&[], pick(bad, &[0; 2], &[]))]))
    }),
    ("too-many-doors", |bad| {
        scene_with(transitions(&vec![transition(PLANE, 0, 1, 0); pick(bad, 65, 64)]))
    }),
    ("door-params-overflow", |bad| {
        scene_with(transitions(&[transition(PLANE, 0, 1, pick(bad, 0x400, 0x3BF))]))
    }),
    ("too-many-actors", |bad| loading(&[], &vec![0x0008; pick(bad, 201, 200)])),
    ("exit-out-of-range", |bad| scene_with(Collision(pick(bad, 1, 0)))),
    ("missing-spawn", |bad| scene_with(exits(&[0x0028, 0x8000, pick(bad, 0x0102, 0x0002)]))),
    ("path-out-of-range", |bad| {
        let header = [dungeon(1), vec![Paths(vec![2])]].concat();
        folder(
            &[header],
            &[room(&[vec![Mesh, objects(&[0x11F]), actors(&[(0x0130, pick(bad, 1, 0))])]])],
        )
    }),
    ("chunk-overrun", |bad| {
        let mut bytes = room(&[vec![actors(&[(0x0008, 0)]), Mesh]]);
        bytes[1] += pick(bad, 1, 0);
        folder(&[dungeon(1)], &[bytes])
    }),
    ("bad-setting", |bad| placing(&[0x2C], &[(0x0049, pick(bad, 0x7000, 0x6000))])),
    ("missing-actor", |bad| {
        // A guard, and the gate that he opens.
        placing(&[0x97, 0xF0], &[(0x00B3, 2), (0x00F8, 0)][..pick(bad, 1, 2)])
    }),
    ("missing-object", |bad| placing(pick(bad, &[], &[0xCB]), &[(0x0015, 0x15)])),
    ("spawn-on-warp", |bad| placing(&[2], &[(0x009B, pick(bad, 0x1000, 0x1100))])),
    ("shared-chest-flag", |bad| placing(&[0x0E], &[(CHEST, 3), (CHEST, pick(bad, 3, 4))])),
    ("shared-item-flag", |bad| placing(&[], &[(0x0015, pick(bad, 0x1F00, 0x2000)); 2])),
    // The player meets neither an actor nor an exit in a cutscene's layer.
    ("missing-object", |bad| {
        let mut headers = vec![vec![Mesh], vec![], vec![], vec![], vec![]];
        headers[pick(bad, 3, 4)] = vec![Shared(0x0A), actors(&[(CHEST, 0)])];
        room_with(&headers)
    }),
];

fn placing(loaded: &[u16], placed: &[(u16, u16)]) -> Scratch {
    room_with(&[vec![Mesh, objects(loaded), actors(placed)]])
}

#[test]
fn a_mod_may_not_set_a_saved_switch_from_a_second_room() {
    let floor_switch = |switch: u16| room(&[vec![Mesh, actors(&[(0x012A, switch << 8)])]]);
    let with = |switch| folder(&[dungeon(2)], &[floor_switch(5), floor_switch(switch)]);
    let old = with(6);
    let against = |new| findings(&new, &format!(". --baseline '{}'", old.path("").display()));
    assert!(against(with(5))[0].starts_with("shared-switch"));
    assert_eq!((against(with(7)), findings(&with(5), ".")), (vec![], vec![]));
}

#[test]
fn ganondorfs_room_has_more_object_space() {
    let scratch = CASES[0].1(true);
    scratch.dzx("check . --scene 0x19").ok();
    scratch.dzx("check . --scene 0x18").exits(1);
}

fn fires_alone(cases: &[(&str, Case)]) {
    for (code, case) in cases {
        let found = findings(&case(true), ".");
        assert!(found.len() == 1 && found[0].starts_with(&format!("{code}:")), "{code}: {found:?}");
        assert_eq!(findings(&case(false), "."), [""; 0], "{code}");
    }
}

#[test]
fn each_rule_about_loading_fires_alone() {
    fires_alone(&CASES[..9]);
}

#[test]
fn each_rule_about_lists_fires_alone() {
    fires_alone(&CASES[9..]);
}

#[test]
fn every_rule_has_a_case() {
    // These are tested with the hazards, the ROMs and a baseline.
    let elsewhere = [
        "pause-screen-overflow",
        "segment-crash",
        "segment-mismatch",
        "shared-switch",
        "unknown-actor",
        "unknown-object",
    ];
    let tested: BTreeSet<_> = CASES.iter().map(|case| case.0).chain(elsewhere).collect();
    let rules = check::rules(Schemas::builtin(), Game::OcarinaOfTime).unwrap();
    assert_eq!(rules.iter().map(|rule| &*rule.code).collect::<BTreeSet<_>>(), tested);
}

#[test]
fn an_overflow_fails_the_check_as_the_options_say() {
    let scratch = CASES[0].1(true);
    scratch.dzx("check .").exits(1);
    scratch.dzx("check . --age child").ok();
    scratch.dzx("check . --budget 0x200000").ok();
    scratch.dzx("check . --scene 0x4F").ok();
    CASES[1].1(true).dzx("check . --age adult").exits(1);

    let exactly_full =
        format!("check . --allow pause-screen-overflow --budget {}", 0x567B0 + 0x17AF0 + 0x37800);
    loading(&[], &[]).dzx(&format!("{exactly_full} --game-version gc-eu-mq")).ok();
    loading(&[], &[]).dzx(&format!("{exactly_full} --game-version gc-eu-mq-dbg")).exits(1);
}

#[test]
fn a_baseline_is_checked_with_its_own_objects() {
    let (old, new) = (CASES[0].1(false), CASES[0].1(true));
    let against = |baseline: &Scratch| {
        findings(&new, &format!(". --baseline '{}'", baseline.path("").display())).len()
    };
    assert_eq!((against(&old), against(&CASES[0].1(true))), (1, 0));
}

#[test]
fn what_is_unknown_is_said_and_is_no_fault() {
    let run = loading(&[0x0300], &[0x0301, 0x002E]).dzx("check . --deny warnings").ok();
    for words in [
        "objects are unknown (in all that was read: 0x0300)",
        "unknown actors",
        "may need",
        "no ROM",
    ] {
        assert!(run.stderr.contains(words), "{words}: {run}");
    }
}

#[test]
fn a_rule_with_no_checks_is_off() {
    let scratch = CASES[0].1(true);
    let rule =
        r#"(code: "object-space-overflow", severity: Error, fault: "", effect: "", cure: "")"#;
    scratch.write("own/ocarina-of-time/tables/rules.ron", format!("(format: 1, rules: [{rule}])"));
    assert_eq!(findings(&scratch, "0x02-Belly --schemas own"), [""; 0]);
}

#[test]
fn a_budget_too_small_for_the_pause_screen_is_an_error() {
    // In a dungeon: 0x3800 + 0x5000 + Link's 0x37800 + 0x90 + 0x888A0 + 0xB400 + 0x1D80 + 0xDC80 + 0x2A00.
    let scratch = loading(&[], &[]);
    assert_eq!(scratch.dzx("objects . --age adult --json").json()[0]["pause_screen"], 0xE6130);
    assert_eq!(findings(&scratch, ". --budget 0xE6130"), [""; 0]);
    let message = "as adult, the pause screen takes 0xE6130 of 0xE612F bytes: 0x1 too many";
    assert_eq!(
        findings(&scratch, ". --budget 0xE612F"),
        [format!("pause-screen-overflow: {message}")]
    );
    let grown = with_object(scratch, "object_link_boy.zobj", 0x37800 + 0x14000);
    assert!(findings(&grown, ".")[0].starts_with("pause-screen-overflow"));
}

#[test]
fn each_header_has_the_whole_capacity() {
    let header =
        |count| [dungeon(2), vec![transitions(&vec![transition(PLANE, 0, 1, 0); count])]].concat();
    let found = |count| {
        let headers = [header(64), vec![], header(count), vec![]];
        findings(&folder(&headers, &[room_of(&[], &[]), room_of(&[], &[])]), ".").len()
    };
    assert_eq!((found(64), found(65)), (0, 1));
}

#[test]
fn the_one_actor_that_may_start_is_named() {
    let found = findings(&scene_with(List(0x00, 1, actor(ZELDA, 0))), ".");
    assert_eq!(found, ["spawn-not-link: name is En_Zl3, and must be Player"]);
}
