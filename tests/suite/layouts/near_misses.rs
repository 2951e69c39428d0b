//! An English title where a name is wanted, and a float where an angle is.

use dzx_core::{Game, Schemas, Value};

use super::{edited, fixtures, pack, read, refusal, room};
use crate::support::Scratch;

fn placed(entry: &str) -> String {
    room(&format!("(magic: \"ACTR\", entries: [{entry}]),"))
}

#[test]
fn a_title_leads_to_the_name() {
    let schema = Schemas::builtin().game(Game::WindWaker);
    for wrong in ["Bokoblin", "bokoblin", "Bokoblim", "BK"] {
        assert_eq!(schema.nearest_actor(wrong), Some("Bk"), "{wrong}");
    }
    assert_eq!(schema.nearest_actor("Bokoo"), Some("Boko"));
    for (entry, help) in [
        (r#"(name: "Bokoblin", params: (is_green: true))"#, "did you mean \"Bk\"?"),
        (r#"(name: "Treasure chest")"#, "did you mean `tkr"),
        (r#"(name: "takara3", params: (item_id: "Piece of Heart"))"#, "`PieceOfHeart`"),
    ] {
        let report = refusal(&placed(entry)).replace("`takara", "`tkr");
        assert!(report.contains(help), "{report}");
    }
}

#[test]
fn commands_follow_a_title_too() {
    let scratch = Scratch::with(&[("Room0.dzr", &fixtures::named("wind-waker-room"))]);
    for (line, help) in [
        ("find 'name = Bokoblin' Room0.dzr", "\"Bk\""),
        ("add Room0.dzr --chunk ACTR '(name: \"Bokoblin\")' -n", "\"Bk\""),
        ("find 'chunk = exit' Room0.dzr", "`SCLS`"),
    ] {
        let said = scratch.dzx(line).stderr;
        assert!(said.contains(&format!("did you mean {help}?")), "{line}: {said}");
    }
    for (game, magic) in [("ww", "SCLS"), ("tp", "SCLS"), ("ss", "SCEN"), ("oot", "EXIT")] {
        let found =
            scratch.dzx(&format!("explain 'loading zone' --game {game} --json")).ok().json();
        assert!(found.iter().any(|it| it["name"] == magic), "{game}: {found:?}");
    }
    assert_eq!(scratch.dzx("explain bokoblin --game ww --json").ok().json()[0]["name"], "Bk");
    assert_eq!(scratch.dzx("explain Bokoblin --game tp --json").ok().json()[0]["name"], "E_oc");
}

#[test]
fn a_float_is_no_angle_except_in_format_1_and_json() {
    let turned =
        |angle: &str| placed(&format!("(name: \"kusax1\", params: 0, rot: (0.0, {angle}, 0))"));
    assert!(refusal(&turned("90.0")).contains("write `Deg(90)`"));
    assert!(refusal(&turned("22.5")).contains("write `Deg(22.5)`"));
    let bytes = pack(&turned("90"));
    assert_eq!(pack(&edited(&turned("90.0"), "format: 2", "format: 1")), bytes);
    let json = r#"{"format": 2.0, "game": "WindWaker", "kind": "Room", "chunks": [
        {"magic": "ACTR", "entries": [{"name": "kusax1", "params": 0.0, "rot": [0.0, 90.0, 0.0]}]}]}"#;
    assert_eq!(pack(json), bytes);

    let mut layout = read(&bytes);
    let mut grass = layout.table_or_add("ACTR", None).unwrap().entry_mut(0).unwrap();
    assert!(grass.set("rot.y", 90.0).unwrap_err().to_string().contains("Deg(90)"));
    assert_eq!(
        grass.set("rot.y", Value::Degrees(90.0)).unwrap().as_entry().number_named("rot.y"),
        Some(0x4000)
    );

    let scratch = Scratch::with(&[("Room0.dzr", &bytes)]);
    for line in [
        "set Room0.dzr --where 'name = kusax1' rot.y=90.0 -n",
        "set Room0.dzr --where 'name = kusax1' 'rot.y=By(90.0)' -n",
        "find 'rot.y > 90.0' Room0.dzr",
    ] {
        scratch.dzx(line).fails("Deg(90)");
    }
}
