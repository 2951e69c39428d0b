//! Saving, and unsaved work.

use dzx_core::{Project, map::Editor, project::Selection};
use serde_json::json;

use super::{ISLAND, ISLAND_TEXT, Page, codes};
use crate::{
    build::{disc, ocarina},
    support::{Scratch, example},
};

#[test]
fn a_save_writes_what_the_command_would_and_can_be_undone() {
    let scratch = example();
    let original = scratch.files("game");
    scratch.dzx("set game --where 'name = takara3' item_id=Heart -o mod").ok();
    let mut page = Page::open(&scratch, "game", "Cove");
    page.set("name = takara3", "params.item_id", "Heart");
    assert_eq!(
        (scratch.files("game"), &page.status["unsaved"]),
        (original.clone(), &json!([ISLAND]))
    );
    page.act("save");
    let mut expected = original.clone();
    expected.extend(scratch.files("mod"));
    assert_eq!(scratch.files("game"), expected);

    page.poll();
    assert_eq!(page.status["news"], json!([]), "its own save is no change outside");
    page.act("undo");
    page.act("save");
    scratch.dzx("verify text --against game").ok();
}

#[test]
fn a_comment_stays_with_its_entry_from_save_to_save() {
    let scratch = example();
    scratch.edit(ISLAND_TEXT, "// Pig", "// my pig");
    let before = scratch.text(ISLAND_TEXT);
    let mut page = Page::open(&scratch, "text", "Cove");
    let pig = page.only("name = Pig");
    page.edit(json!({"type": "remove", "entries": [pig], "items": []}));
    page.act("save");
    page.act("undo");
    page.act("save");
    assert_eq!(scratch.text(ISLAND_TEXT), before);

    page.edit(json!({"type": "setRoom", "entries": [pig], "room": 1}));
    page.act("save");
    assert!(scratch.text("text/Cove/Room1.arc/dzr/room.dzr.ron").contains("// my pig"));
}

#[test]
fn unsaved_work_outlives_the_editor() {
    let scratch = example();
    let before = scratch.text(ISLAND_TEXT);
    let mut page = Page::open(&scratch, "text", "Cove");
    page.set("name = takara3", "params.item_id", "Heart");
    let pig = page.only("name = Pig");
    page.edit(json!({"type": "setRoom", "entries": [pig], "room": 1}));
    let second = Editor::open(
        &Project::open(scratch.path("text")).unwrap(),
        &Selection::default(),
        &scratch.path("home"),
    );
    assert!(second.unwrap_err().to_string().contains("another editor"));
    drop(page);
    assert_eq!(scratch.text(ISLAND_TEXT), before);

    let mut page = Page::open(&scratch, "text", "Cove");
    assert_eq!(
        page.status["news"],
        json!(["The unsaved edits to 2 files from last time are back."])
    );
    page.act("save");
    drop(page);
    scratch.dzx("find 'name = Pig and room = 1 and layer = 0' text").ok();
    assert!(scratch.text(ISLAND_TEXT).contains("item_id: Heart, room_num: 0"));
    assert_eq!(Page::open(&scratch, "text", "Cove").status["unsaved"], json!([]));
}

#[test]
fn a_change_outside_shows_up_and_keeps_the_unsaved_edits() {
    let scratch = example();
    let mut page = Page::open(&scratch, "text", "Cove");
    page.set("name = kotubo and room = 0 and index = 4", "pos.y", "777");
    // The pot gets another index.
    scratch.edit(ISLAND_TEXT, "(name: \"Bk\"", "(name: \"kani\"), // by hand\n(name: \"Bk\"");
    let outside = scratch.text(ISLAND_TEXT);
    assert!(page.try_act(json!({"type": "save"})).unwrap_err().contains("changed outside"));
    assert_eq!(scratch.text(ISLAND_TEXT), outside);
    page.poll();
    page.act("save");
    assert_eq!(
        scratch.text(ISLAND_TEXT),
        outside.replace("(1500.0, 305.0, 900.0)", "(1500.0, 777.0, 900.0)")
    );
}

#[test]
fn edits_that_no_longer_fit_wait_until_they_do() {
    let scratch = example();
    let before = scratch.text(ISLAND_TEXT);
    let mut page = Page::open(&scratch, "text", "Cove");
    page.set("name = takara3", "params.item_id", "Heart");
    for outside in
        [before.replace("RedRupee", "JoyPendant"), before.replace("chunks: [", "chunks: [(")]
    {
        scratch.write(ISLAND_TEXT, &outside);
        page.poll();
        assert_eq!(
            (&page.status["unsaved"], page.status["conflicts"].as_array().unwrap().len()),
            (&json!([]), 1)
        );
    }
    drop(page);
    scratch.write(ISLAND_TEXT, &before);
    let mut page = Page::open(&scratch, "text", "Cove");
    assert_eq!(
        (&page.status["unsaved"], &page.status["conflicts"]),
        (&json!([ISLAND]), &json!([]))
    );

    scratch.edit(ISLAND_TEXT, "RedRupee", "JoyPendant");
    page.poll();
    page.act("dropConflicts");
    drop(page);
    assert_eq!(Page::open(&scratch, "text", "Cove").status["conflicts"], json!([]));
}

#[test]
fn a_disc_is_never_written_to_and_its_edits_go_to_a_project() {
    let scratch = example();
    let files = scratch.files("game");
    let paths = Vec::from_iter(files.keys().map(|name| format!("res/Stage/{name}")));
    let image = disc::gamecube(
        "GZLE01",
        &Vec::from_iter(paths.iter().map(|it| &**it).zip(files.values().map(|it| &it[..]))),
    );
    scratch.write("game.iso", &image);
    let mut page = Page::open(&scratch, "game.iso", "Cove");
    page.set("name = takara3", "params.item_id", "Heart");
    for action in ["save", "play"] {
        assert!(page.try_act(json!({"type": action})).unwrap_err().contains("project"));
    }
    let save_in = |folder: &str| json!({"type": "newProject", "folder": folder});
    for (folder, why) in [(" ", "name a folder"), ("game.iso", "it is a file")] {
        assert!(page.try_act(save_in(folder)).unwrap_err().contains(why));
        assert_eq!(page.status["unsaved"].as_array().unwrap().len(), 1);
    }
    let offered = page.status["folder"].as_str().unwrap().to_owned();
    page.try_act(save_in(&format!("\"{offered}\""))).unwrap();
    assert_eq!((&page.status["keeping"], &page.status["unsaved"]), (&json!("project"), &json!([])));
    let text = format!("my-mod/files/res/Stage/{ISLAND}.ron");
    assert!(scratch.text(&text).contains("item_id: Heart, room_num: 0"));
    assert!(Editor::recent(&scratch.path("home")).contains(&offered.into()));
    drop(page);

    // The disc is clean again, and more of its edits may join the same project.
    let mut page = Page::open(&scratch, "game.iso", "Cove");
    assert_eq!(page.status["unsaved"], json!([]));
    assert!(page.status["folder"].as_str().unwrap().ends_with("my-mod-2"));
    page.set("name = Pig", "pos.y", "777");
    page.try_act(save_in("my-mod")).unwrap();
    let found = scratch.dzx("find 'name = takara3 and item = Heart or pos.y = 777' my-mod --count");
    assert_eq!(found.ok().stdout, "2\n");
    assert_eq!(scratch.read("game.iso"), image);
}

#[test]
fn a_project_with_patches_is_edited_beneath_them() {
    let scratch = example();
    scratch.dzx("init game mod").ok();
    scratch.write(
        "mod/dzx.ron",
        r#"Mod(format: 2, name: "m", game: WindWaker, patches: ["patches/a.ron"])"#,
    );
    scratch.write(
        "mod/patches/a.ron",
        r#"Patch(format: 2, game: WindWaker, steps: [Remove(where: "name = kani")])"#,
    );
    scratch.write("mod/files/Cove/Room0.arc/bdl/model.bdl", "J3D2");
    let mut page = Page::open(&scratch, "mod", "Cove");
    assert!(page.status["news"][0].as_str().unwrap().contains("patches are not shown"));
    page.set("name = Pig", "pos.y", "777");
    page.act("save");
    assert!(scratch.text(&format!("mod/files/{ISLAND}.ron")).contains("kani"));
    let changes = page.ask(json!({"ask": "changes"})).to_string();
    for expected in ["777", "bdl/model.bdl", "patches/a.ron"] {
        assert!(changes.contains(expected), "{changes}");
    }
}

#[test]
fn an_ocarina_scene_follows_its_room_and_can_be_edited_after_that() {
    let room = ocarina::room_of(&[], &[0x0008]);
    let commands = vec![
        ocarina::rooms_at(0x1000, &[&room]),
        ocarina::players(1),
        ocarina::spawns(&[[0, 0]]),
        ocarina::exits(&[0x004]),
    ];
    let scratch = Scratch::with(&[
        ("game/ydan_scene.zscene", &ocarina::scene(&[commands])),
        ("game/ydan_room_0.zroom", &room),
    ]);
    let mut page = Page::open(&scratch, "game", "ydan");
    let actor = page.only("chunk = ACTR");
    let grown = page.edit(json!({"type": "duplicate", "poses": [{"entry": actor}]}));
    assert!(!codes(&grown).contains(&"stale-room-size"));
    page.act("save");
    page.set("chunk = PLYR", "pos.y", "777");
    page.act("save");
    let end = 0x1000 + scratch.read("game/ydan_room_0.zroom").len();
    assert!(end > 0x1000 + room.len());
    let found = scratch.dzx(&format!("find 'end = {end} or pos.y = 777' game --count"));
    assert_eq!(found.ok().stdout, "2\n");
}
