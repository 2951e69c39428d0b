//! Whole files and members in a session, on a disc, a folder and a project.

use dzx_core::{Session, mods};

use super::*;

const GREETING: &str = "res/Msg/bmgres.arc/zel_00.bmg";

fn item(game: &mut Session) -> String {
    let chest = game.find("room = 0 and chunk = TRES").unwrap().remove(0);
    game.get(&chest, "item_id").unwrap().to_string()
}

#[test]
fn an_image_gets_members_and_files_as_they_were_read_back() {
    let scratch = project();
    let mut disc = Session::open(scratch.path("game.iso")).unwrap();
    assert_eq!(disc.read_file(GREETING).unwrap(), b"hello");
    disc.write_file(GREETING, *b"ahoy").unwrap();
    disc.write_file("res/Object/New.arc/bdl/new.bdl", *b"J3D2").unwrap();
    disc.remove_file("Audiores").unwrap();
    assert!(disc.read_file("Audiores/intro.afc").is_err());
    assert!(disc.write_file("sys/main.dol", [1]).is_err());
    disc.save(scratch.path("new.iso")).unwrap();

    let saved = Session::open(scratch.path("new.iso")).unwrap();
    let messages = saved.read_file(MESSAGES).unwrap();
    assert_eq!(messages, disc.read_file(MESSAGES).unwrap());
    assert_eq!(
        (&messages[..4], &*saved.read_file(GREETING).unwrap()),
        (&b"Yaz0"[..], &b"ahoy"[..])
    );
    assert_eq!(members(&saved.read_file("res/Object/New.arc").unwrap())["bdl/new.bdl"], b"J3D2");
    assert!(saved.read_file("Audiores/intro.afc").is_err());
}

#[test]
fn replacing_a_file_is_undone_and_redone_with_the_edits_around_it() {
    let scratch = project();
    let mut disc = Session::open(scratch.path("game.iso")).unwrap();
    let chest = disc.find("room = 0 and chunk = TRES").unwrap().remove(0);
    disc.set(&chest, "item_id", "JoyPendant").unwrap();
    disc.write_file(ROOM_0, game()[ROOM_0].clone()).unwrap();
    assert!(disc.entry(&chest).is_err());
    let new = disc.find("room = 0 and chunk = TRES").unwrap().remove(0);
    disc.set(&new, "item_id", "BlueRupee").unwrap();

    let mut seen = vec![item(&mut disc)];
    while disc.undo() {
        seen.push(item(&mut disc));
    }
    assert_eq!(seen, ["BlueRupee", "RedRupee", "JoyPendant", "RedRupee"]);
    assert!(disc.entry(&new).is_err() && disc.member_changes().unwrap().is_empty());
    while disc.redo() {}
    assert_eq!(disc.get(&new, "item_id").unwrap().to_string(), "BlueRupee");
    disc.save(scratch.path("out")).unwrap();
    assert_eq!(item(&mut Session::open(scratch.path("out")).unwrap()), "BlueRupee");
}

#[test]
fn handles_outlive_saving_members_in_place() {
    let scratch = project();
    game().iter().for_each(|(path, bytes)| scratch.write(&format!("folder/{path}"), bytes));
    for source in ["folder", "mod"] {
        let mut game = Session::open(scratch.path(source)).unwrap();
        let chest = game.find("room = 0 and chunk = TRES").unwrap().remove(0);
        game.set(&chest, "item_id", "JoyPendant").unwrap();
        // It comes before the layout, whose position in the archive so changes.
        game.write_file(&format!("{ROOM_0}/bdl/model.bdl"), *b"J3D2").unwrap();
        game.remove_file(ROOM_1).unwrap();
        game.save_in_place().unwrap();
        assert!(!game.undo());

        game.set(&chest, "item_id", "BlueRupee").unwrap();
        assert_eq!(game.find("chunk = TRES").unwrap(), [chest]);
        game.save_in_place().unwrap();
        let mut saved = Session::open(scratch.path(source)).unwrap();
        assert_eq!(item(&mut saved), "BlueRupee");
        assert_eq!(members(&saved.read_file(ROOM_0).unwrap())["bdl/model.bdl"], b"J3D2");
        assert!(saved.read_file(ROOM_1).is_err());
    }
}

#[test]
fn an_archive_that_a_project_has_whole_is_edited_where_it_lies() {
    let scratch = project();
    let mut project = Session::open(scratch.path("mod")).unwrap();
    project.write_file(MESSAGES, rarc(&[("zel_00.bmg", b"mine")])).unwrap();
    project.write_file("res/Msg/bmgres.arc/first.bmg", *b"1").unwrap();
    project.save_in_place().unwrap();
    project.write_file("res/Msg/bmgres.arc/second.bmg", *b"2").unwrap();
    project.save_in_place().unwrap();
    assert_eq!(names(scratch.files("mod/files")), [".gitkeep", MESSAGES]);

    let build = mods::build(&project.saved().unwrap(), Some(&scratch.path("out"))).unwrap();
    build.write(&Default::default()).unwrap();
    let built = members(&scratch.read(&format!("out/{MESSAGES}")));
    assert_eq!(names(built), ["first.bmg", "second.bmg", "zel_00.bmg"]);
}
