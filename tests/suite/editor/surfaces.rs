//! Floors and walls.

use serde_json::{Value, json};

use super::{Page, codes};
use crate::{collision::edits::rooms, support::Scratch};

fn area(pos: [i32; 3], radius: Option<u32>) -> Value {
    json!({"pos": pos, "room": 0, "radius": radius})
}

fn set(area: &Value, field: &str, text: &str) -> Value {
    json!({"type": "setSurface", "area": area, "field": field, "text": text})
}

fn surface(page: &mut Page, area: &Value) -> Value {
    page.ask(json!({"ask": "surface", "stage": page.stage, "area": area}))
}

#[test]
fn a_floor_gets_an_exit_in_every_game_as_the_command_gives_it() {
    for (name, archive) in rooms() {
        let [path, copy] = ["game", "copy"].map(|it| format!("{it}/F000/{name}"));
        let scratch = Scratch::with(&[(&path, &archive), (&copy, &archive)]);
        scratch.dzx("set copy --floor 300,20,100 --radius 50 --cut exit=2 --in-place").ok();
        let (mut page, square) =
            (Page::open(&scratch, "game", "F000"), area([300, 20, 100], Some(50)));
        let exits = page.ask(
            json!({"ask": "surfaceChoices", "stage": "F000", "area": square, "field": "exit"}),
        );
        assert_eq!(
            Vec::from_iter(exits.as_array().unwrap().iter().map(|it| &it["value"])),
            ["0", "1", "2", "None"],
            "{name}"
        );
        let ground = page.ask(json!({"ask": "ground", "stage": "F000"}));
        assert_eq!(page.edit(set(&square, "exit", "2"))["done"]["hasNewGround"], true);
        assert_ne!(page.ask(json!({"ask": "ground", "stage": "F000"})), ground, "{name}");
        assert!(page.ask(json!({"ask": "changes"})).to_string().contains("floor at ("), "{name}");
        page.act("undo");
        assert_eq!(page.ask(json!({"ask": "ground", "stage": "F000"})), ground, "{name}");
        page.act("redo");

        drop(page);
        let mut page = Page::open(&scratch, "game", "F000");
        assert_eq!(page.status["conflicts"], json!([]), "{name}");
        assert_eq!(surface(&mut page, &square)["form"]["fields"][0]["parts"][0]["text"], "2");
        page.act("save");
        assert!(scratch.read(&path) == scratch.read(&copy), "{name}");
    }
}

#[test]
fn a_new_exit_comes_with_its_floor_which_follows_when_it_is_renumbered() {
    let [(name, archive), ..] = rooms();
    let scratch = Scratch::with(&[(&format!("game/A/{name}"), &archive)]);
    let (mut page, floor) = (Page::open(&scratch, "game", "A"), area([50, 0, 100], None));
    assert!(codes(&page.edit(set(&floor, "exit", "9"))).contains(&"exit-out-of-range"));
    let added = page.edit(json!({"type": "addExit", "area": floor}));
    assert_eq!(added["done"]["selected"], json!([["A", "A/Room0.arc/dzr/room.dzr", "SCLS", 3]]));
    assert!(!codes(&added).contains(&"exit-out-of-range"));
    page.act("save");
    let first = page.only("chunk = SCLS and index = 0");
    page.edit(json!({"type": "remove", "entries": [first], "items": []}));
    drop(page);
    let mut page = Page::open(&scratch, "game", "A");
    assert_eq!(page.status["conflicts"], json!([]));
    assert_eq!(surface(&mut page, &floor)["form"]["fields"][0]["parts"][0]["text"], "2");
}

#[test]
fn a_click_on_a_wall_means_the_wall() {
    let [(name, archive), ..] = rooms();
    let scratch = Scratch::with(&[(&format!("game/A/{name}"), &archive)]);
    let (mut page, wall) = (Page::open(&scratch, "game", "A"), area([100, 150, 0], None));
    page.edit(set(&wall, "wall_code", "Climbable"));
    let [wall, floor] = [wall, area([100, 0, 0], None)].map(|it| surface(&mut page, &it));
    assert_eq!([&wall["side"], &floor["side"]], ["wall", "floor"]);
    assert_ne!(wall["words"], floor["words"]);
    assert!(
        page.try_edit(set(&area([9000, 0, 0], None), "exit", "0"))
            .unwrap_err()
            .contains("no floor")
    );
}
