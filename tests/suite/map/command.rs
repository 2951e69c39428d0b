//! What the command refuses, and what it replaces.

use super::{ISLAND, example};
use crate::{
    build::{archive::rarc, layout},
    repo,
};

#[test]
fn the_readmes_picture_is_current() {
    let scratch = example();
    scratch.dzx("map game -o cove.svg").ok();
    repo::assert_current("docs/cove.svg", scratch.read("cove.svg"));
}

#[test]
fn only_its_own_output_is_replaced() {
    let scratch = example();
    for name in ["out.SVG", "out.html"] {
        scratch.dzx(&format!("map game -o {name}")).ok();
        scratch.dzx(&format!("map game --baseline text -o {name}")).ok();
        scratch.dzx(&format!("map game --room 1 -o {name}")).ok();
        assert!(!scratch.text(name).contains("Oyashi"));
        scratch.write(name, "<svg>mine</svg>");
        scratch.dzx(&format!("map game -o {name}")).fails("--force");
        assert_eq!(scratch.text(name), "<svg>mine</svg>");
        scratch.dzx(&format!("map game -o {name} --force")).ok();
    }
    let archive = scratch.read("game/Cove/Room1.arc");
    scratch.dzx("map game/Cove/Room1.arc -o game/Cove/Room1.arc --format svg --force").exits(2);
    scratch.dzx("map game -o game/Cove/Room1.arc --format svg").exits(2);
    scratch.dzx("map game -o game/Cove/Room1.arc --format svg --force").exits(2);
    scratch.dzx("map text --baseline game -o game/Cove/Room1.arc --format svg --force").exits(2);
    assert_eq!(scratch.read("game/Cove/Room1.arc"), archive);
}

#[test]
fn mistakes_are_named_and_nothing_is_written() {
    let scratch = example();
    scratch.write("two/Cove/Room0.arc", scratch.read("game/Cove/Room0.arc"));
    scratch.write("two/Reef/Room0.arc", scratch.read("game/Cove/Room0.arc"));
    scratch.edit(ISLAND, "RedRupee", "RedRupie");
    let runs = [
        "game -o out.png",
        "two -o out.svg",
        "game --stage Cave -o out.svg",
        "game --layer 12 -o out.svg",
        "game --where 'nmae = Bk' -o out.svg",
        "game --baseline missing -o out.svg",
    ];
    let runs = runs.map(|arguments| scratch.dzx(&format!("map {arguments}")).exits(2).to_string());
    insta::assert_snapshot!(runs[..5].concat());
    scratch.dzx(&format!("map {ISLAND} -o out.svg")).fails("RedRupee");
    scratch.dzx("map game --baseline text -o out.svg").fails("RedRupee");
    assert!(!scratch.path("out.svg").exists());
}

#[test]
fn a_damaged_floor_is_reported_and_the_rest_is_drawn() {
    let scratch = example();
    let room = layout::file(&[layout::table("PLYR", &[layout::spawn(9, 1, [0.0; 3])])]);
    scratch
        .write("game/Cove/Room1.arc", rarc(&[("dzb/room.dzb", &[0; 9]), ("dzr/room.dzr", &room)]));
    scratch
        .dzx("map game -o out.svg")
        .fails("Room1.arc/dzr/room.dzr: room.dzb: the collision has 9 bytes");
    let picture = scratch.text("out.svg");
    assert!(picture.contains("Spawn 9") && picture.contains("<title>Water"));
}

#[test]
fn a_lone_room_is_compared_with_the_stage_that_is_named() {
    let scratch = example();
    scratch.write("game/Reef/Room0.arc", scratch.read("game/Cove/Room1.arc"));
    scratch.write("work/Room0.arc", scratch.read("game/Cove/Room0.arc"));
    scratch.dzx("set work --where 'name = takara3' pos.x=-900 --in-place").ok();
    scratch.dzx("map work/Room0.arc --baseline game -o out.svg").fails("pick one with --stage");
    let titles =
        super::Picture::of(&scratch, "work/Room0.arc --baseline game --stage Cove").titles();
    let marked = |word| titles.iter().filter(|title| title.contains(word)).count();
    assert_eq!([marked("Moved"), marked("Added")], [1, 0]);
}
