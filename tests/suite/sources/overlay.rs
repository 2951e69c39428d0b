//! A mod over its game is one thing to every command, and to a program that keeps it open.

use std::sync::Arc;

use dzx_core::{Project, project::Selection};

use crate::support::{Scratch, example};

const ISLAND: &str = "Cove/Room0.arc/dzr/room.dzr.ron";

/// Asserts that each command sees the mod's chest with flag 7, and the game's with flag 2.
fn assert_one_view(scratch: &Scratch, source: &str, layouts: usize) {
    let run = |command: &str, rest: &str| scratch.dzx(&format!("{command} {source} {rest}")).ok();
    assert_eq!(run("list", "--json").json().len(), layouts);
    assert!(run("verify", "").to_string().contains(&format!("{layouts} of {layouts} layouts")));
    assert!(run("check", "").to_string().contains(&format!("in {layouts} layouts")));
    run("dump", "-o dumped");
    assert_eq!(scratch.files("dumped").keys().filter(|it| it.ends_with(".ron")).count(), layouts);
    for flag in [7, 2] {
        assert_eq!(run(&format!("find 'chest_flag = {flag}'"), "--json").json().len(), 1);
        assert!(run("flags", &format!("--kind chest --flag {flag}")).stdout.contains("takara"));
    }
    assert!(run("set", "--where 'chest_flag = 7' pos.x=5 -n").stdout.contains("1 changed"));
    assert!(scratch.dzx(&format!("diff {source}")).exits(1).stdout.contains("takara3"));
    assert!(run("map", "-o - --format svg").stdout.contains("takara3"));
}

#[test]
fn a_lone_room_takes_the_place_of_the_games() {
    let scratch = example();
    scratch.dzx("set game/Cove/Room0.arc --where name=takara3 opened_flag=7 -o work/").ok();
    let source = "work/Room0.arc --baseline game --stage Cove";
    assert_one_view(&scratch, source, 3);
    assert_eq!(scratch.dzx(&format!("find 'chest_flag = 1' {source} --json")).stdout, "");
}

#[test]
fn a_new_stage_joins_the_games() {
    let scratch = example();
    for archive in ["Stage.arc", "Room0.arc", "Room1.arc"] {
        let bytes = scratch.read(&format!("game/Cove/{archive}"));
        scratch.write(&format!("mod/Reef/{archive}"), bytes);
    }
    scratch.dzx("set mod --where name=takara3 opened_flag=7 --in-place").ok();
    scratch.dzx("set mod --where name=takara2 opened_flag=8 --in-place").ok();
    assert_one_view(&scratch, "mod --baseline game", 6);
}

fn chest_items(project: &Project) -> Vec<String> {
    let loaded = project.load();
    assert!(loaded.errors.is_empty(), "{:?}", loaded.errors);
    let chests = loaded.documents.iter().filter_map(|it| it.layout.chunk("TRES")?.entries().next());
    chests.map(|chest| chest.get("item_id").unwrap().to_string()).collect()
}

#[test]
fn an_unsaved_buffer_lies_over_the_game_and_touches_no_file() {
    let scratch = example();
    scratch.write("mod/readme.txt", "An empty mod.");
    let open = |name| Project::open(scratch.path(name)).unwrap();
    let project = open("mod").over(&open("game"), &Selection::default());
    let edited = scratch.text(&format!("text/{ISLAND}")).replace("RedRupee", "PieceOfHeart");
    let editing = project.with_unsaved([(ISLAND.to_owned(), edited.into_bytes())]);
    assert_eq!(chest_items(&editing)[0], "PieceOfHeart");
    assert_eq!(chest_items(&editing).len(), 2);
    assert_eq!(chest_items(&project)[0], "RedRupee");
    assert_eq!(scratch.files("mod").len(), 1);
}

#[test]
fn only_an_invalidated_file_is_read_again() {
    let scratch = example();
    let project = Project::open(scratch.path("text")).unwrap();
    let before = project.load().documents;
    let island = format!("text/{ISLAND}");
    scratch.edit(&island, "item_id: RedRupee", "item_id: PieceOfHeart");
    assert_eq!(chest_items(&project)[0], "RedRupee");

    project.invalidate(&scratch.path(&island));
    assert_eq!(chest_items(&project)[0], "PieceOfHeart");
    let after = project.load().documents;
    let kept = before.iter().zip(&after).map(|(old, new)| Arc::ptr_eq(old, new));
    assert_eq!(Vec::from_iter(kept), [false, true, true]);
}

#[test]
fn a_text_document_saves_with_its_comments() {
    let scratch = example();
    let island = format!("text/{ISLAND}");
    scratch.edit(&island, "(name: \"takara3\"", "/* the prize */ (name: \"takara3\"");
    let expected = scratch.text(&island).replace("item_id: RedRupee", "item_id: PieceOfHeart");
    let project = Project::open(scratch.path(&island)).unwrap();
    let mut room = project.single().unwrap();
    let chests = room.layout.table_or_add("TRES", None).unwrap();
    chests.entry_mut(0).unwrap().set("item_id", "PieceOfHeart").unwrap();
    project.save(&mut room).unwrap();
    assert_eq!(scratch.text(&island), expected);
}
