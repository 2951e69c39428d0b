//! What `-o` and `--in-place` refuse to destroy.

use super::*;

#[test]
fn another_rooms_archive_is_not_replaced() {
    let scratch = game();
    let command = format!("set game/{} --where name=Bk pos.x=2 -o game/{}", ROOMS[0], ROOMS[1]);
    refused(&scratch, &command, "its dzr/room.dzr would be lost");
    scratch.dzx(&format!("{command} --force")).ok();
    assert_eq!(stored(&scratch, "game", 1), Some(archive(&[2.0])));
}

#[test]
fn a_clean_copy_of_the_game_is_not_replaced() {
    let scratch = dumped();
    scratch.write("clean.iso", scratch.read("game.iso"));
    scratch.write(&format!("clean/{}", ROOMS[0]), archive(&[0.5]));
    // A run that changes nothing must not make the copy its own.
    for output in ["clean.iso", "clean"] {
        scratch.dzx(&format!("pack text --into game.iso -o {output}")).ok();
    }
    scratch.edit(TEXTS[0], "0.5", "2.5");
    for output in ["clean.iso", "clean"] {
        refused(&scratch, &set("game.iso", 0, 2.0, &format!("-o {output}")), "only copy");
        refused(&scratch, &format!("pack text --into game.iso -o {output}"), "only copy");
    }
}

#[test]
fn a_second_edit_to_one_image_says_what_it_would_lose_and_how_to_add() {
    let scratch = game();
    scratch.dzx(&set("game.iso", 0, 2.0, "-o mod.iso")).ok();
    let lost = "the edits to res/Stage/sea/Room0.arc/dzr/room.dzr would be lost";
    let message = refused(&scratch, &set("game.iso", 1, 3.0, "-o mod.iso"), lost).stderr;
    let order = ["pos.x=2", lost, "to add to it", "--force"].map(|it| message.find(it).unwrap());
    assert!(order.is_sorted(), "{message}");

    scratch.dzx(&set("mod.iso", 1, 3.0, "-o both.iso")).ok();
    let rooms = [0, 1].map(|room| stored(&scratch, "both.iso", room).unwrap());
    assert_eq!(rooms, [archive(&[2.0]), archive(&[3.0])]);
}

#[test]
fn an_archive_keeps_the_model_that_it_was_given() {
    let scratch = Scratch::with(&[("Room0.arc", &archive(&[0.5]))]);
    scratch.write("Mine.arc", rarc(&[("bdl/mine.bdl", b"mine"), ("dzr/room.dzr", &room(&[0.5]))]));
    scratch.dzx("dump Room0.arc -o room.ron").ok();
    scratch.edit("room.ron", "0.5", "2.5");
    refused(&scratch, "pack room.ron --into Room0.arc -o Mine.arc", "bdl/mine.bdl");
    scratch.dzx("pack room.ron --into Mine.arc --in-place").ok();
    let members = read_rarc(&scratch.read("Mine.arc"));
    assert_eq!(Vec::from_iter(members.into_iter().map(|it| it.1)), [b"mine".into(), room(&[2.5])]);
}

#[test]
fn a_pack_keeps_an_earlier_edit_to_its_mod() {
    let scratch = dumped();
    scratch.dzx(&set("game", 0, 2.0, "-o mod")).ok();
    scratch.edit(TEXTS[1], "1.5", "3.5");
    let lost = "the edits to res/Stage/sea/Room0.arc/dzr/room.dzr would be lost";
    refused(&scratch, "pack text --into game -o mod", lost);
    // Following the advice must not lose it either.
    refused(&scratch, "pack text --into mod --baseline game --in-place", "pack only the other");

    std::fs::remove_file(scratch.path(TEXTS[0])).unwrap();
    scratch.dzx("pack text --into game -o mod").ok();
    let rooms = [0, 1].map(|room| stored(&scratch, "mod", room).unwrap());
    assert_eq!(rooms, [archive(&[2.0]), archive(&[3.5])]);
}

#[test]
fn an_old_text_does_not_undo_a_newer_edit() {
    let scratch = dumped();
    let in_game = format!("game/{}", ROOMS[0]);
    scratch.dzx(&format!("dump {in_game} -o room.ron")).ok();
    // As another editor would.
    scratch.write(&in_game, archive(&[2.0]));
    for (text, target) in [("text", "game"), (TEXTS[0], "game"), ("room.ron", &in_game)] {
        refused(&scratch, &format!("pack {text} --into {target} --in-place"), "newer edits");
    }
    scratch.dzx("dump game -o text").ok();
    for (old, new) in [("(2.0", "(3.5"), ("(3.5", "(4.5")] {
        scratch.edit(TEXTS[0], old, new);
        scratch.dzx("pack text --into game --in-place").ok();
    }
    assert_eq!(scratch.read(&in_game), archive(&[4.5]));
    scratch.dzx(&format!("pack room.ron --into {in_game} --in-place --force")).ok();
    assert_eq!(scratch.read(&in_game), archive(&[0.5]));
}

#[test]
fn a_rooms_text_goes_into_another_room_only_when_that_is_named() {
    let scratch = dumped();
    let command = format!("pack {} --into game/{} --in-place", TEXTS[0], ROOMS[1]);
    refused(&scratch, &command, "its path says that it is room 0");
    scratch.dzx(&format!("{command} --room 1")).ok();
    assert_eq!(stored(&scratch, "game", 1), Some(archive(&[0.5])));
}

#[test]
fn the_name_of_a_package_does_not_become_a_folder() {
    let scratch = dumped();
    for name in ["x.zip", "x.dusk", "X.ZIP"] {
        for command in
            [&set("game", 0, 2.0, ""), "pack text --into game.iso", "dump game", "pack text"]
        {
            refused(&scratch, &format!("{command} -o {name}"), "does not write such packages");
            assert!(!scratch.path(name).exists());
        }
    }
}

#[test]
fn a_dump_leaves_text_that_differs_only_in_its_line_ends() {
    let scratch = dumped();
    let windows = scratch.text(TEXTS[0]).replace('\n', "\r\n");
    scratch.write(TEXTS[0], &windows);
    scratch.dzx("dump game.iso -o text").ok();
    assert_eq!(scratch.text(TEXTS[0]), windows);
}

#[test]
fn force_replaces_no_source_baseline_or_patch() {
    let scratch = game();
    scratch.write("p.ron", patch(&[(0, 2.0)]));
    let lone = format!("game/{}", ROOMS[0]);
    for arguments in [
        "game.iso p.ron -o ./game.iso".to_owned(),
        format!("{lone} p.ron -o p.ron"),
        "game p.ron --baseline game.iso -o game/".to_owned(),
        "game.iso p.ron --baseline game -o game".to_owned(),
    ] {
        refused(&scratch, &format!("apply {arguments} --force"), "also an input");
    }
}
