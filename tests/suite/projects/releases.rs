//! A project that was made from one release of the game, and is used with another.

use dzx_core::project::Origin;

use super::*;

const TEXT_1: &str = "mod/files/res/Stage/Cove/Room1.arc/dzr/room.dzr.ron";
const PIG: &str = "--stage Cove --room 0 --where 'name = Pig'";

/// Writes `new.iso`: the game with this id, after these commands have edited it as `new`.
fn release(scratch: &Scratch, id: &str, edits: &[&str]) {
    game().iter().for_each(|(path, bytes)| scratch.write(&format!("new/{path}"), bytes));
    edits.iter().for_each(|edit| drop(scratch.dzx(&format!("{edit} --in-place")).ok()));
    scratch.write("new.iso", image(id, &scratch.files("new")));
    scratch.dzx("init new.iso mod").ok();
}

fn count(scratch: &Scratch, query: &str) -> usize {
    scratch.dzx(&format!("find '{query}' mod --json")).json().len()
}

#[test]
fn a_text_takes_in_what_the_new_release_changed() {
    let scratch = project();
    scratch.dzx(&format!("set mod {PIG} pos.y=777")).ok();
    scratch.dzx("checkout -C mod --stage Cove --room 1").ok();
    scratch.edit(TEXT_0, "Layout(", "// mine\nLayout(");
    scratch.write(TEXT_0, scratch.text(TEXT_0).replace('\n', "\r\n"));
    release(&scratch, "GZLP01", &[&format!("set new {PIG} pos.x=555")]);
    let warning = scratch.dzx("build mod").ok().stderr;
    assert!(warning.contains("taken from GZLE01") && warning.contains("dzx rebase"), "{warning}");
    assert_eq!(scratch.dzx("build mod").ok().stderr, warning);

    let before = scratch.files("mod/files");
    scratch.dzx("rebase game.iso -C mod --dry-run").ok();
    assert_eq!(scratch.files("mod/files"), before);
    let done = scratch.dzx("rebase game.iso -C mod").ok().stdout;
    assert_eq!(done, format!("merged {TEXT_0}\ncarried 2 files over\n"));
    assert_eq!(count(&scratch, "name = Pig and pos.x = 555 and pos.y = 777"), 1);
    let text = scratch.text(TEXT_0);
    assert!(text.contains("// mine\r\n") && !text.replace("\r\n", "").contains('\n'));
    for text in [TEXT_0, TEXT_1] {
        assert_eq!(Origin::of(&scratch.text(text)).unwrap().release.as_deref(), Some("GZLP01"));
    }
    assert_eq!(scratch.dzx("build mod").ok().stderr, "");
    assert_eq!(scratch.dzx("diff mod --json").exits(1).json().len(), 1);
    assert_eq!(scratch.dzx("rebase game.iso -C mod").ok().stdout, "nothing to carry over\n");
}

#[test]
fn what_both_change_is_marked() {
    let scratch = project();
    scratch.dzx(&format!("set mod {PIG} pos.y=777")).ok();
    release(&scratch, "GZLP01", &[&format!("set new {PIG} pos.y=555")]);
    let conflicts = scratch.dzx("rebase game.iso -C mod --json").exits(1).json();
    assert_eq!((conflicts.len(), &conflicts[0]["file"]), (1, &TEXT_0.into()));
    let text = scratch.text(TEXT_0);
    let [ours, theirs] = ["777.0", "555.0"].map(|it| text.find(it).unwrap());
    assert!((ours..theirs).contains(&text.find("=======").unwrap()), "{text}");
    scratch.dzx("build mod").exits(2);
}

/// Room 0 is the same in both releases, and its new trigger uses an event that gets another index.
#[test]
fn an_index_follows_an_entry_of_a_file_that_the_project_lacks() {
    for id in ["GZLP01", "GZLE01"] {
        let scratch = project();
        let trigger = r#"(name: "TagEv", pos: (7, 7, 7), params: (event_index: 1))"#;
        scratch.dzx(&format!("add mod --stage Cove --room 0 --chunk SCOB '{trigger}'")).ok();
        scratch.dzx("dump game.iso --stage Cove --room none -o stage.ron").ok();
        let second = r#"(index: 1, name: "ChestAppears""#;
        scratch.edit("stage.ron", second, r#"(name: "Extra"), (name: "ChestAppears""#);
        let pack = "pack stage.ron --into new/res/Stage/Cove/Stage.arc --allow-shifts";
        let follow = "set new --stage Cove --room 1 --where 'name = Kbota_A' event_index=2";
        release(&scratch, id, &[pack, follow]);
        for _ in 0..2 {
            scratch.dzx("rebase game.iso -C mod").ok();
            assert_eq!(
                count(&scratch, "name = TagEv and pos.x = 7 and event_index = 2"),
                1,
                "{id}"
            );
            assert_eq!(scratch.dzx("diff mod --json").exits(1).json().len(), 1, "{id}");
        }
    }
}

#[test]
fn a_file_of_the_new_release_joins_the_project_if_its_indexes_move() {
    let scratch = project();
    scratch.dzx(r#"add mod --stage Cove --room none --chunk EVNT '(name: "Mine")'"#).ok();
    let add = r#"add new --stage Cove --room none --chunk EVNT '(name: "Theirs")'"#;
    let use_it = "set new --stage Cove --room 1 --where 'name = Kbota_A' event_index=2";
    release(&scratch, "GZLP01", &[add, use_it]);
    assert!(scratch.dzx("rebase game.iso -C mod").ok().stdout.contains(TEXT_1));
    assert_eq!(count(&scratch, "chunk = EVNT and index = 3 and name = Theirs"), 1);
    assert_eq!(count(&scratch, "name = Kbota_A and event_index = 3"), 1);
}

#[test]
fn a_new_room_is_carried_over_with_its_stage() {
    let scratch = project();
    scratch.dzx("checkout -C mod --stage Cove --room 1 --include collision").ok();
    let [from, to] =
        [1, 2].map(|it| scratch.path(&format!("mod/files/res/Stage/Cove/Room{it}.arc")));
    std::fs::rename(from, to).unwrap();
    let before = scratch.files("mod/files");
    release(&scratch, "GZLP01", &[&format!("set new {PIG} pos.x=555")]);
    scratch.dzx("rebase game.iso -C mod").ok();
    assert_eq!(scratch.files("mod/files"), before);
}

#[test]
fn an_archive_is_merged_by_member_and_another_file_is_a_conflict() {
    let scratch = project();
    let messages =
        |text: &[u8], colours: &[u8]| yaz0(&rarc(&[("zel_00.bmg", text), ("color.bmc", colours)]));
    scratch.write(&format!("mod/files/{MESSAGES}"), messages(b"hello", b"mine"));
    scratch.write("mod/files/Audiores/intro.afc", "mine");
    let mut files = game();
    files.insert(MESSAGES.into(), messages(b"hallo", &Noise(3).bytes(64)));
    files.insert("Audiores/intro.afc".into(), b"theirs".into());
    scratch.write("new.iso", image("GZLP01", &files));
    let conflicts = scratch.dzx("rebase game.iso -C mod --baseline new.iso --json").exits(1).json();
    assert_eq!(
        (conflicts.len(), &conflicts[0]["file"]),
        (1, &"mod/files/Audiores/intro.afc".into())
    );
    assert_eq!(scratch.text("mod/files/Audiores/intro.afc"), "mine");
    let merged = scratch.read(&format!("mod/files/{MESSAGES}"));
    assert_eq!(members(&merged), members(&messages(b"hallo", b"mine")));
}

#[test]
fn the_old_game_has_to_be_the_one_that_the_text_is_from() {
    let scratch = project();
    scratch.dzx(RAISE).ok();
    scratch.dzx("rebase game.iso -C mod").fails("it is the project's game");
    release(&scratch, "GZLJ01", &[&format!("set new {PIG} pos.x=1")]);
    scratch.write("other.iso", scratch.read("new.iso"));
    release(&scratch, "GZLP01", &[&format!("set new {PIG} pos.x=2")]);
    let before = scratch.files("mod/files");
    scratch.dzx("rebase other.iso -C mod").fails("it was taken from GZLE01");
    assert_eq!(scratch.files("mod/files"), before);
}
