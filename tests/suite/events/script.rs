//! The text of an event list, and the schemas that type it.

use dzx_core::{Game, Schemas, text};

use super::{FILE, door, dump, edited, gift, pack, plain, stored, text_of, try_pack, two_stages};
use crate::{
    build::events::{Value, action, actor, event, list},
    support::Scratch,
};

/// The bytes of one event in which the camera pauses with these properties.
fn pausing(properties: &str) -> Result<Vec<u8>, String> {
    let event = format!(
        r#"(event: "e", actors: [(actor: "CAMERA", actions: [(action: "PAUSE", properties: ({properties}))])])"#
    );
    try_pack(&text_of(Game::WindWaker, &event))
}

#[test]
fn a_list_reads_as_a_script() {
    insta::assert_snapshot!(dump(&plain()));
}

#[test]
fn the_schemas_give_each_property_its_type() {
    let pause = || action("PAUSE");
    let cases = [
        ("Fovy: 60", pause().float("Fovy", 60.0)),
        ("fovy: 60, TIMER: 5.0", pause().float("Fovy", 60.0).int("Timer", 5)),
        ("Eye: [1, 2, 3]", pause().vector("Eye", [1.0, 2.0, 3.0])),
        ("Fovys: [1, 2, 3]", pause().with("Fovys", Value::Floats(vec![1.0, 2.0, 3.0]))),
        ("Fovy: Int(60)", pause().int("Fovy", 60)),
        ("Zq: 1, Zr: 1.0, Zs: \"x\"", pause().int("Zq", 1).float("Zr", 1.0).text("Zs", "x")),
        (
            "Zq: (1, 2, 3), Zr: [1, 2, 3]",
            pause().vector("Zq", [1.0, 2.0, 3.0]).with("Zr", Value::Ints(vec![1, 2, 3])),
        ),
    ];
    for (properties, action) in cases {
        assert_eq!(
            pausing(properties),
            Ok(list(&[event("e", &[], [actor("CAMERA", 2, [action])])])),
            "{properties}"
        );
    }
}

#[test]
fn fields_can_come_in_any_order() {
    let text = r#"(actors: [(actions: [(properties: (prm0: Telescope, stick: 1), action: "011get_item")], actor: "Link")], event: "e")"#;
    let link = actor("Link", 0, [action("011get_item").int("prm0", 0x20).float("stick", 1.0)]);
    assert_eq!(pack(&text_of(Game::WindWaker, text)), list(&[event("e", &[], [link])]));
}

#[test]
fn mistakes_are_located_with_their_cure() {
    let cases = [
        ("Timer: 30", "Timr: 30"),
        ("Timer: 30", "Timer: 1.5"),
        ("(1234.5, 200.0, -50.0)", "(1, 2)"),
        ("prm0: Telescope", "prm0: Telescop"),
        ("(action: \"PAUSE\")", "(action: \"PAUSE\", Timer: 5)"),
        ("(action: \"PAUSE\")", "(name: \"PAUSE\")"),
        ("[\"CAMERA.UNITRANS\"]", "[\"CAMERA.UNITRAN\"]"),
        ("[\"CAMERA.UNITRANS\"]", "[\"\", \"\", \"\", \"CAMERA.UNITRANS\"]"),
        ("label: \"3\"", "label: \"2\""),
    ];
    let reports = cases.map(|(old, new)| try_pack(&edited(&dump(&plain()), old, new)).unwrap_err());
    insta::assert_snapshot!(reports.join("\n\n"));
}

#[test]
fn deleting_a_line_leaves_every_wait_on_its_action() {
    let first = "(action: \"001wait\", label: \"1\", properties: (prm0: 1)),";
    let mut shorter = gift();
    shorter.actors[0].actions.remove(0);
    (shorter.ends[0].1, shorter.actors[1].actions[1].waits[0].1) = (2, 0);
    assert_eq!(pack(&edited(&dump(&plain()), first, "")), list(&[door(), shorter]));
}

#[test]
fn an_events_lines_can_be_pasted_into_another_list() {
    let from = dump(&plain());
    let lines =
        &from[from.find("(event: \"gift\"").unwrap()..from.rfind("        ]),\n    ],").unwrap()];
    let into =
        edited(&dump(&list(&[door()])), "(event: \"door\"", &format!("{lines} (event: \"door\""));
    assert_eq!(pack(&into), list(&[gift(), door()]));
}

#[test]
fn text_packs_however_it_was_saved() {
    let text = dump(&plain());
    let variants = [
        format!("\u{FEFF}{}", text.replace('\n', "\r\n")),
        text.replace("    ", "\t").replace(",\n", ", // why\n\n"),
        text.replace("action:", "Action :")
            .replace("properties:", "PROPERTIES:")
            .replace("Camera,", "camera,"),
    ];
    variants.iter().for_each(|variant| assert_eq!(pack(variant), plain()));
}

#[test]
fn a_list_is_a_source_and_a_member() {
    let scratch = two_stages();
    assert!(!scratch.dzx("dump game -o plain").ok().stdout.contains("event"));
    assert_eq!(scratch.files("plain").len(), 2);
    scratch.dzx("dump game --include events -o text").ok();
    assert_eq!(
        scratch.dzx("verify game --member events").ok().stdout,
        "2 of 2 event lists exact\n"
    );
    assert_eq!(scratch.dzx("verify game --include events").ok().stdout, "4 of 4 members exact\n");
    let path = "text/Isle/Stage.arc/dat/event_list.dat.ron";
    assert_eq!(scratch.text(path), dump(&plain()));
    assert_eq!(
        scratch.dzx("dump game/Isle/Stage.arc --member event_list.dat").ok().stdout,
        dump(&plain())
    );
    assert_eq!(scratch.dzx(&format!("pack {path} -o -")).ok().bytes, plain());

    scratch.edit(path, "Timer: 30", "Timer: 31");
    scratch.dzx("pack text --into game -o mod").ok();
    let mut slower = door();
    slower.actors[0].actions[1].properties[0].1 = Value::Ints(vec![31]);
    assert_eq!(stored(&scratch, "mod/Isle"), list(&[slower, gift()]));
    assert_eq!(scratch.files("mod").len(), 1);
}

#[test]
fn a_loose_list_tells_its_game_by_its_actions() {
    let cutscene = list(&[event("demo", &[], [actor("CAMERA", 2, [action("STBWAIT")])])]);
    for (bytes, game) in [(cutscene, "TwilightPrincess"), (plain(), "WindWaker")] {
        let text = Scratch::with(&[(FILE, &bytes)]).dzx("dump event_list.dat").ok().stdout;
        assert!(text.contains(&format!("game: {game}")), "{text}");
    }
}

const OWN: &str = r#"Schema(format: 2, game: WindWaker, performers: [
    (name: "Statue", actions: [(name: "GIVE", properties: [
        (name: "Gift", type: Int, values: "item", refers: [(role: "item")], doc: "What it gives."),
        (name: "Pace", type: Float),
    ])]),
    (name: "CAMERA", properties: [(name: "Zq", type: Float)]),
])"#;

#[test]
fn a_modders_own_performers_type_text_and_change_no_stored_text() {
    let statue = actor("Statue", 0, [action("GIVE").int("Gift", 0x20).float("Pace", 2.0)]);
    let bytes =
        list(&[event("own", &[], [statue, actor("CAMERA", 2, [action("PAUSE").int("Zq", 7)])])]);
    let scratch = Scratch::with(&[(FILE, &bytes), ("own/mine.ron", OWN.as_bytes())]);
    let named = scratch.dzx("dump event_list.dat --schemas own").ok().stdout;
    assert!(
        named.contains("(Gift: Telescope, Pace: 2.0)") && named.contains("Zq: Int(7)"),
        "{named}"
    );

    let schemas = Schemas::with_texts([("mine.ron", OWN)]).unwrap();
    for text in [edited(&named, "2.0", "2"), dump(&bytes)] {
        assert_eq!(text::pack("list.ron", &text, schemas).unwrap().bytes, bytes);
    }
    assert_eq!(
        scratch.dzx("find 'item = Telescope' event_list.dat --schemas own --count").ok().stdout,
        "1\n"
    );
    assert!(
        scratch.dzx("explain Statue.GIVE --schemas own").ok().stdout.contains("What it gives.")
    );
}

#[test]
fn a_modders_schema_cannot_retype_a_property_or_name_what_is_not_there() {
    for (old, new, cause) in [
        ("\"Zq\"", "\"Timer\"", "already has a property `Timer`"),
        ("\"item\",", "\"itme\",", "no enum `itme`"),
    ] {
        let error = Schemas::with_texts([("mine.ron", &*edited(OWN, old, new))]).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn explain_knows_performers_actions_and_properties() {
    let scratch = Scratch::new();
    let runs = ["TIMEKEEPER", "DIRECTOR.NEXT", "StartCode"]
        .map(|it| scratch.dzx(&format!("explain {it} --game ww")).ok().to_string());
    insta::assert_snapshot!(runs.join("\n"));
}

#[test]
fn a_loose_list_is_known_under_any_name() {
    let scratch = Scratch::with(&[("old.dat", &plain()), ("room.dzr", &plain())]);
    scratch.dzx("set old.dat --where 'item = Telescope' prm0=Hookshot -o new.bin").ok();
    let diff = scratch.dzx("diff old.dat new.bin").exits(1);
    assert!(diff.stdout.contains("prm0 Telescope → Hookshot"), "{diff}");
    scratch.dzx("dump room.dzr").fails("this is an event list");
}

#[test]
fn text_without_its_kind_is_told_which_to_write() {
    let mistake = try_pack(&edited(&dump(&plain()), "kind: Events,", "")).unwrap_err();
    assert!(mistake.contains("write `kind: Events`"), "{mistake}");
}
