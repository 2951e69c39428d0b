//! The cases of each check of event lists, and where its findings point.

use dzx_core::Game;

use super::{FILE, door, text_of};
use crate::{
    build::{
        archive::rarc,
        collision::Surface,
        events::{ACTIONS, ACTORS, action, actor, changed, event, event_list, list},
        layout::{self, file, stage_settings, table},
    },
    checks::{
        codes::{BuiltCase, choose},
        game::{ROOM, STAGE, as_archives, as_text, codes, room_archive},
    },
    support::Scratch,
};

fn path(game: Game) -> &'static str {
    match game {
        Game::WindWaker => "game/files/res/Stage/Isle/Stage.arc/dat/event_list.dat",
        _ => "game/files/res/Stage/Isle/STG_00.arc/evt/event_list.dat",
    }
}

/// The small game after `edits`, with these events. In both, `<a|b>` is the fault or the near miss.
fn with_events(game: Game, is_broken: bool, edits: &str, events: &str) -> Scratch {
    let scratch = as_text(game, &choose(edits, is_broken));
    scratch.write(&format!("{}.ron", path(game)), text_of(game, &choose(events, is_broken)));
    scratch
}

/// The same, with one event that has these actors.
fn with_actors(game: Game, is_broken: bool, actors: &str) -> Scratch {
    with_events(game, is_broken, "", &format!("(event: \"e\", actors: [{actors}])"))
}

/// The same, with one actor that has these actions.
fn with_actions(game: Game, is_broken: bool, actor: &str, actions: &str) -> Scratch {
    with_actors(game, is_broken, &format!("(actor: \"{actor}\", actions: [{actions}])"))
}

/// The same, with one action that leaves for spawn point 0 and has these properties too.
fn with_exit(game: Game, is_broken: bool, properties: &str) -> Scratch {
    let next = format!("(action: \"NEXT\", properties: ({properties}, StartCode: 0))");
    with_actions(game, is_broken, "DIRECTOR", &next)
}

fn with_bytes(game: Game, bytes: &[u8]) -> Scratch {
    let scratch = as_text(game, "");
    scratch.write(path(game), bytes);
    scratch
}

const CIRCLE: &str = r#"(event: "e", ends: ["Md1.B"], actors: [
    (actor: "Md1", actions: [(action: "A"), (action: "B", waits: ["Cb1.<D|C>"])]),
    (actor: "Cb1", actions: [(action: "C"), (action: "D", waits: ["Md1.B"])]),
])"#;

pub const BOTH: &[BuiltCase] = &[
    ("event-never-ends", |game, broken| with_events(game, broken, "", CIRCLE)),
    ("event-never-ends", |game, broken| {
        let events = r#"(event: "e", ends: ["flag 99"], actors: [(actor: "DIRECTOR", actions: [(action: "<WAIT|NEXT>")])])"#;
        with_events(game, broken, "", events)
    }),
    ("event-ends-at-once", |game, broken| {
        let events = r#"(event: "e", ends: [<|"Md1.A">], actors: [(actor: "Md1", actions: [(action: "A")])])"#;
        with_events(game, broken, "", events)
    }),
    ("event-actor-absent", |game, broken| {
        let events = r#"(event: "e", ends: ["<item|Link>.WAIT"], actors: [
            (actor: "item", actions: [(action: "WAIT")]), (actor: "Link", type: KeepsRunning, actions: [(action: "WAIT")])])"#;
        let entry = if game == Game::WindWaker {
            "stage EVNT (name: \"e\")"
        } else {
            "stage REVT (name: \"e\")"
        };
        with_events(game, broken, entry, events)
    }),
    ("event-actor-without-actions", |game, broken| {
        with_actions(game, broken, "Md1", "<|(action: \"WAIT\")>")
    }),
    ("event-flag-out-of-range", |game, broken| {
        with_bytes(game, &changed(&[door()], &[(ACTIONS, 0, 0x34, 0x27FF + i32::from(broken))]))
    }),
    ("event-flag-out-of-range", |game, broken| {
        with_actions(game, broken, "Md1", r#"(action: "WAIT", waits: ["flag <-2|2>"])"#)
    }),
    ("event-actor-misnamed", |game, broken| {
        with_actors(
            game,
            broken,
            r#"(actor: "<Clock|TIMEKEEPER>", type: Timekeeper, actions: [(action: "WAIT")])"#,
        )
    }),
    ("event-actor-misnamed", |game, broken| {
        with_actors(game, broken, r#"(actor: "SOUND", tag: <1|0>, actions: [(action: "WAIT")])"#)
    }),
    ("event-actor-misnamed", |game, broken| {
        with_actors(
            game,
            broken,
            r#"(actor: "SOUND", type: <Placed|Sound>, actions: [(action: "WAIT")])"#,
        )
    }),
    ("event-actor-index", |game, broken| {
        let idle = event("e", &[], [actor("ALL", i32::from(broken), [action("dummy")])]);
        with_bytes(game, &changed(&[idle], &[(ACTORS, 0, 0x24, 5)]))
    }),
    ("event-property-type", |game, broken| {
        with_actions(
            game,
            broken,
            "CAMERA",
            r#"(action: "FIXEDFRM", properties: (Fovy: <Int(60)|60>))"#,
        )
    }),
    ("event-property-type", |game, broken| {
        with_actors(
            game,
            broken,
            r#"(actor: "<DIRECTOR|CAMERA>", actions: [(action: "WAIT", properties: (Timer: []))])"#,
        )
    }),
    ("event-property-missing", |game, broken| {
        with_actions(game, broken, "DIRECTOR", r#"(action: "FADE", properties: (<|Rate: 1>))"#)
    }),
    ("event-property-missing", |game, broken| {
        with_actions(
            game,
            broken,
            "DIRECTOR",
            r#"(action: "NEXT", properties: (Stage: "Isle"<|, StartCode: 0>))"#,
        )
    }),
    ("event-misspelling", |game, broken| {
        with_actions(game, broken, "CAMERA", r#"(action: "<FIXDFRM|FIXEDFRM>")"#)
    }),
    ("event-misspelling", |game, broken| {
        with_actions(
            game,
            broken,
            "CAMERA",
            r#"(action: "PAUSE", properties: (<timer|Zq>: Int(1)))"#,
        )
    }),
    ("event-misspelling", |game, broken| {
        with_actions(game, broken, "<Camrea|CAMERA>", r#"(action: "PAUSE")"#)
    }),
    ("event-misspelling", |game, broken| {
        with_actions(game, broken, "<link|Statue>", r#"(action: "001wait")"#)
    }),
    ("event-property-repeated", |game, broken| {
        let pause = r#"(action: "PAUSE", properties: (Timer: 1, Timer: <2|1>))"#;
        with_actions(game, broken, "CAMERA", pause)
    }),
    ("event-unknown-action", |game, broken| {
        with_actions(game, broken, "TIMEKEEPER", r#"(action: "<SLEEP|WAIT>")"#)
    }),
    ("event-unknown-actor", |game, broken| {
        with_actions(
            game,
            broken,
            "CREATER",
            r#"(action: "CREATE", properties: (MAKECAST: "<itme|item>"))"#,
        )
    }),
    ("event-name-too-long", |game, broken| {
        with_events(game, broken, "", r#"(event: "thirty_one_letters_and_no_more_<x|>")"#)
    }),
    ("duplicate-event-name", |game, broken| {
        with_events(game, broken, "", r#"(event: "e"), (event: "<e|E>")"#)
    }),
    ("event-wait-ignored", |game, broken| {
        with_actions(
            game,
            broken,
            "Md1",
            r#"(action: "A"), (action: "B", waits: [<""|"Md1.A">, "Md1.A"])"#,
        )
    }),
    ("event-shared-flag", |game, broken| {
        with_actions(
            game,
            broken,
            "Md1",
            r#"(action: "A"), (action: "B", <same_flag_as|waits>: ["Md1.A"])"#,
        )
    }),
    ("missing-stage", |game, broken| with_exit(game, broken, r#"Stage: "<Ilse|Isle>""#)),
    ("missing-spawn", |game, broken| with_exit(game, broken, r#"Stage: "Isle", RoomNo: <1|0>"#)),
    ("stage-name-too-long", |game, broken| with_exit(game, broken, r#"Stage: "Islands<2|>""#)),
    ("room-out-of-range", |game, broken| with_exit(game, broken, r#"Stage: "A", RoomNo: <64|63>"#)),
];

pub const WIND_WAKER: &[BuiltCase] = &[
    ("layer-out-of-range", |game, broken| with_exit(game, broken, r#"Stage: "A", Layer: <12|11>"#)),
    ("event-unknown-action", |game, broken| {
        with_actions(game, broken, "Link", r#"(action: "<075|074>any")"#)
    }),
    ("missing-default-event", |game, broken| {
        let chest =
            "room0 TRES (name: \"takara\", params: (behavior_type: <AppearsOnRoomClear|Normal>))";
        with_events(game, broken, chest, "(event: \"DEFAULT_TREASURE\")")
    }),
    ("missing-default-event", |game, broken| {
        with_events(game, broken, "room0 ACTR (name: \"Ls1\")", "(event: \"DEFAULT_<TAKL|TALK>\")")
    }),
    ("missing-default-event", |game, broken| {
        let (door, events) =
            ("stage TGDR (name: \"door12\")", "(event: \"DEFAULT_SHUTTER_DOOR_1<0|2>\")");
        with_events(game, broken, door, events)
    }),
    ("missing-default-event", |_, broken| {
        let (stage, events) = (file(&[stage_settings(0)]), event_list(&[]));
        let members = [("dzs/stage.dzs", &*stage), ("dat/event_list.dat", &events)];
        let pit = table("ACTR", &[layout::actor("Pitfall", 0xFF, [300.0; 3], [0; 3])]);
        let room = room_archive(0, &[pit], Surface::default());
        as_archives(&[(STAGE, rarc(&members[..if broken { 1 } else { 2 }])), (ROOM, room)])
    }),
    ("event-missing-cutscene", |_, broken| {
        let events = list(&[event(
            "e",
            &[],
            [actor("PACKAGE", 11, [action("PLAY").text("FileName", "intro.stb")])],
        )]);
        let cutscene = if broken { "stb/other.stb" } else { "stb/intro.stb" };
        let members = [
            ("dzs/stage.dzs", &*file(&[stage_settings(0)])),
            ("dat/event_list.dat", &events),
            (cutscene, b"STB\0"),
        ];
        as_archives(&[(STAGE, rarc(&members))])
    }),
];

pub const TWILIGHT_PRINCESS: &[BuiltCase] = &[
    ("event-name-too-long", |game, broken| {
        with_actions(game, broken, "nineteen_letters_ok<x|>", "(action: \"WAIT\")")
    }),
    ("too-many-events", |game, broken| {
        let events =
            (0..256 + usize::from(broken)).map(|number| event(number.to_string(), &[], []));
        with_bytes(game, &list(&Vec::from_iter(events)))
    }),
];

#[test]
fn only_the_wind_waker_cuts_an_action_short() {
    // The absent actor never reports A done, but its next action's wait is met.
    let events = r#"(event: "e", ends: ["item.A"], actors: [
        (actor: "item", actions: [(action: "A"), (action: "B", waits: ["ALL.dummy"])]),
        (actor: "ALL", actions: [(action: "dummy")])])"#;
    let found = |game, entry| codes(&with_events(game, true, entry, events));
    assert_eq!(found(Game::WindWaker, "stage EVNT (name: \"e\")"), [""; 0]);
    assert_eq!(found(Game::TwilightPrincess, "stage REVT (name: \"e\")"), ["event-actor-absent"]);
}

#[test]
fn a_finding_points_at_its_action_in_text() {
    let text = text_of(Game::WindWaker, &choose(CIRCLE, true));
    let scratch = Scratch::with(&[(&format!("{FILE}.ron"), text.as_bytes())]);
    let finding = scratch.dzx("check event_list.dat.ron --json").exits(1).json().remove(0);
    let [start, end] = ["start", "end"].map(|it| finding["span"][it].as_u64().unwrap() as usize);
    assert_eq!(&text[start..end], r#"(action: "D", waits: ["Md1.B"])"#);
    assert_eq!(finding["within"], serde_json::json!([["actors", 1], ["actions", 1]]));
}

#[test]
fn an_edit_reports_the_error_that_it_causes() {
    let scratch = Scratch::with(&[(FILE, &list(&[door()]))]);
    let run = scratch
        .dzx("set event_list.dat --where 'action = UNITRANS' waits=[\"TIMEKEEPER.WAIT\"] --dry-run")
        .ok();
    assert!(run.stderr.contains("event-never-ends"), "{run}");
}

#[test]
fn an_edit_of_either_side_reports_a_default_event_that_is_missing() {
    let chest = "room0 TRES (name: \"takara\", params: (behavior_type: Normal))";
    let scratch = with_events(Game::WindWaker, true, chest, "(event: \"DEFAULT_TREASURE\")");
    for (edit, event) in [
        ("remove game --where 'event = DEFAULT_TREASURE'", "DEFAULT_TREASURE,"),
        ("set game --where 'name = takara' behavior_type=AppearsOnRoomClear", "TREASURE_APPEAR"),
    ] {
        let run = scratch.dzx(&format!("{edit} --dry-run")).ok();
        assert!(
            run.stderr.contains("missing-default-event") && run.stderr.contains(event),
            "{run}"
        );
    }
}

#[test]
fn a_wait_on_a_first_action_is_a_leftover_since_retail_events_have_them() {
    let actions = r#"<|(action: "A"),> (action: "B", waits: ["flag 9"])"#;
    let finds = |is_broken, options: &str| {
        let scratch = with_actions(Game::WindWaker, is_broken, "Md1", actions);
        scratch.dzx(&format!("check . {options}")).stdout.contains("event-wait-ignored")
    };
    assert_eq!(
        [finds(true, "--leftovers"), finds(true, ""), finds(false, "--leftovers")],
        [true, false, false]
    );
}
