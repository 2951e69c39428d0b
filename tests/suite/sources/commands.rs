//! `dump`, `pack`, `verify` and `list`, as a user sees them.

use std::process::Stdio;

use super::*;
use crate::support::DZX;

fn transcript(scratch: &Scratch, commands: &[&str]) -> String {
    commands.iter().map(|command| scratch.dzx(command).to_string()).collect::<Vec<_>>().join("\n")
}

/// `sea/Room44.arc` and its text, `room.ron`.
fn with_room() -> Scratch {
    let scratch = Scratch::with(&[("sea/Room44.arc", &game()[ROOM_44])]);
    scratch.dzx("dump sea/Room44.arc -o room.ron").ok();
    scratch
}

#[test]
fn dump() {
    let scratch = with_game();
    scratch.write(
        "two.arc",
        rarc(&[("a.dzs", &stage()), ("b.dzr", &file(&[chunk("WHAT", 1, vec![1, 2, 3, 4])]))]),
    );
    insta::assert_snapshot!(transcript(
        &scratch,
        &[
            "dump game.iso --stage sea --room 44 --raw-params",
            "dump two.arc",
            "dump two.arc --member a.dzs --json",
            "dump two.arc -o one.ron -q",
            "dump game.iso",
            "dump game.iso --stage sea",
            "dump game.iso -o text",
            "dump game -o text",
        ]
    ));
}

#[test]
fn list() {
    insta::assert_snapshot!(transcript(
        &with_game(),
        &[
            "list game.iso",
            "list game/files/res/Stage/sea/Room44.arc",
            "list game --room none --json",
            "list game/files/res/Object",
            "list game/sys",
        ]
    ));
}

#[test]
fn pack() {
    let scratch = with_dump();
    scratch.edit(&text_of(ROOM_2), "2.5", "3.5");
    add_actors(&scratch, &text_of(ROOM_44), 2);
    scratch.write("room.ron", scratch.read(&text_of(ROOM_44)));
    scratch.write(
        "other.ron",
        scratch
            .text("room.ron")
            .replace("WindWaker", "SkywardSword")
            .split("chunks")
            .next()
            .unwrap()
            .to_owned()
            + "chunks: [])",
    );
    scratch.write("typo.ron", "Layout(format: 1, game: WindWaker, chunks: [(magic: \"ACTR\", entries: [\n(name: \"Bk\", poss: (0, 0, 0)),\n])])");
    insta::assert_snapshot!(transcript(
        &scratch,
        &[
            "pack text --into game.iso -o mod.iso",
            "pack text --into game.iso -o mod --json",
            "pack text -o loose",
            "pack text --into game",
            "pack room.ron --into game -o mod",
            "pack room.ron --into game --room none --in-place",
            "pack other.ron --into game --room 44 --in-place",
            "pack typo.ron -o typo.dzr",
            "pack game/files/res/Stage/sea/Room44.arc -o room.dzr",
            "pack text --into game --in-place",
            "pack text --into game --in-place",
        ]
    ));
    assert_eq!(scratch.read("loose/res/Stage/sea/Room2.arc/dzr/room.dzr"), room(&[3.5]));
    assert_eq!(scratch.read(&format!("game/files/{ROOM_44}")), room_archive(&[44.5, 7.0, 7.0]));
}

#[test]
fn verify() {
    let scratch = with_dump();
    scratch.write("odd.dzr", file(&[chunk("WHAT", 1, vec![1, 2, 3, 4])]));
    scratch.write("cut.dzr", &room(&[1.0])[..9]);
    scratch.edit(&text_of(ROOM_44), "44.5", "45.5");
    insta::assert_snapshot!(transcript(
        &scratch,
        &[
            "verify game.iso text --strict",
            "verify odd.dzr",
            "verify odd.dzr --strict --json",
            "verify cut.dzr odd.dzr --strict",
            "verify text --against game",
            "verify text --against game --room 44 --json",
            "verify text --against game/files/res/Stage/sea --quiet",
            "verify game --against game.iso",
        ]
    ));
}

#[test]
fn one_mistake_in_a_tree_writes_nothing() {
    let scratch = with_dump();
    scratch.edit(&text_of(ROOM_2), "2.5", "3.5");
    scratch.write(&text_of("res/Stage/sea/Room9.arc"), scratch.read(&text_of(ROOM_44)));
    let before = scratch.files("game");
    scratch
        .dzx("pack text --into game --in-place")
        .fails("Room9.arc/dzr/room.dzr.ron: no layout in game");
    scratch.edit(&text_of("res/Stage/sea/Room9.arc"), "44.5", "oops");
    scratch.dzx("pack text -o loose").fails("oops");
    assert!(scratch.files("game") == before && !scratch.path("loose").exists());
}

#[test]
fn a_stage_dumped_alone_packs_into_the_whole_game() {
    let scratch = with_game();
    scratch.dzx("dump game/files/res/Stage/sea -o work/sea --json").ok();
    scratch.edit("work/sea/Room44.arc/dzr/room.dzr.json", "44.5", "45.5");
    scratch.dzx("pack work --into game --in-place").ok();
    assert_eq!(scratch.read(&format!("game/files/{ROOM_44}")), room_archive(&[45.5]));
}

#[test]
fn text_beside_its_binaries_is_neither_dumped_nor_replaced() {
    let scratch = Scratch::with(&[("in/sea/Room1.arc", &room_archive(&[1.5]))]);
    for _ in 0..2 {
        scratch.dzx("dump in -o in/text").ok();
    }
    scratch.edit("in/text/sea/Room1.arc/dzr/room.dzr.ron", "1.5", "2.5");
    scratch.dzx("pack in/text --into in --in-place").ok();
    assert_eq!(
        (scratch.files("in").len(), scratch.read("in/sea/Room1.arc")),
        (2, room_archive(&[2.5]))
    );
}

#[test]
fn an_output_replaces_only_what_cannot_be_someones_work() {
    let scratch = with_room();
    scratch.edit("room.ron", "44.5", "45.5");
    let edited = scratch.text("room.ron");
    scratch.dzx("dump sea/Room44.arc -o room.ron").fails("may hold someone's edits");
    assert_eq!(scratch.text("room.ron"), edited);

    let old = [
        ("empty", vec![]),
        ("layout", room(&[0.0])),
        ("archive", game()[ROOM_2].clone()),
        ("notes", b"notes".to_vec()),
        ("zeros", vec![0; 64]),
    ];
    for (into, new) in [("", room(&[45.5])), ("--into sea/Room44.arc", room_archive(&[45.5]))] {
        for (name, bytes) in &old {
            scratch.write(name, bytes);
            let allowed = *name == "empty";
            scratch.dzx(&format!("pack room.ron {into} -o {name}")).exits(if allowed {
                0
            } else {
                2
            });
            assert_eq!(&scratch.read(name), if allowed { &new } else { bytes }, "{name}");
            scratch.dzx(&format!("pack room.ron {into} -o {name} --force")).ok();
            assert_eq!(scratch.read(name), new);
        }
    }
    scratch.dzx("dump sea/Room44.arc -o room.ron --force").ok();
    assert!(scratch.text("room.ron").contains("44.5"));
}

#[test]
fn a_dash_is_standard_input_or_output() {
    let scratch = with_room();
    let text = scratch.dzx_with_input("dump -", &game()[ROOM_44]).ok().stdout;
    assert_eq!(text, scratch.text("room.ron"));
    let edited = text.replace("44.5", "45.5");
    assert_eq!(
        scratch.dzx_with_input("pack - -o - --color always", edited.as_bytes()).ok().bytes,
        room(&[45.5])
    );
    assert_eq!(
        scratch.dzx_with_input("pack - --into sea/Room44.arc -o -", edited.as_bytes()).ok().bytes,
        room_archive(&[45.5])
    );
    scratch
        .dzx_with_input("pack room.ron --into - --in-place", &game()[ROOM_44])
        .fails("cannot be changed in place");
}

#[test]
fn text_as_editors_save_it_packs_the_same() {
    let scratch = with_room();
    let text =
        format!("\u{FEFF}{}", scratch.text("room.ron").replace('\n', "\r\n").replace("    ", "\t"));
    scratch.write("in/bom.ron", &text);
    scratch
        .write("in/WIDE.RON", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    scratch.dzx("pack in -o out").ok();
    assert_eq!(
        scratch.files("out"),
        ["WIDE.dzr", "bom.dzr"].map(|name| (name.to_owned(), room(&[44.5]))).into()
    );
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let scratch = Scratch::with(&[("room.dzr", &room(&[1.0; 2000]))]);
    let mut command = scratch.command(DZX);
    let mut child = command
        .args(["dump", "room.dzr"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(0), &b""[..]));
}

#[test]
fn colour_is_only_there_when_asked_for() {
    let scratch = with_room();
    let coloured = |arguments| scratch.dzx(arguments).to_string().contains('\x1B');
    assert!(coloured("list sea --color always") && coloured("--color always list missing"));
    assert!(!coloured("list sea") && !coloured("list missing"));
}

#[test]
fn a_tree_warns_only_of_the_rooms_that_change() {
    let scratch = with_game();
    scratch.dzx("dump game -o text --raw-params").ok();
    scratch.edit(&text_of(ROOM_44), "\"Bk\"", "\"Bkk\"");
    assert!(
        scratch.dzx("pack text --into game --in-place").ok().stderr.contains("no actor \"Bkk\"")
    );
    assert_eq!(scratch.dzx("pack text --into game --in-place").ok().stderr, "");
}

#[test]
fn a_text_does_not_land_on_another_rooms_file_of_the_same_name() {
    let scratch = Scratch::with(&[
        ("sea/Room1/room.dzr", &room(&[1.5])),
        ("sea/Room2/room.dzr", &room(&[2.5])),
    ]);
    scratch.dzx("dump sea -o text/sea").ok();
    scratch.dzx("pack text/sea/Room1 --into sea/Room2 --in-place").fails("no layout in sea/Room2");
    assert_eq!(scratch.read("sea/Room2/room.dzr"), room(&[2.5]));
}

#[test]
fn a_missing_file_is_named() {
    Scratch::new().dzx("dump missing.arc").fails("error: missing.arc: ");
}

#[test]
fn a_tree_does_not_land_on_another_stage() {
    let scratch = Scratch::new();
    for (stage, x) in [("sea", 1.5), ("kaze", 2.5)] {
        for name in ["Room0.arc", "Room1.arc"] {
            scratch.write(&format!("{stage}/{name}"), room_archive(&[x]));
        }
    }
    scratch.dzx("dump sea -o text/sea").ok();
    scratch.dzx("pack text/sea --into kaze --in-place").fails("its path says that it is sea");
    assert_eq!(scratch.read("kaze/Room0.arc"), room_archive(&[2.5]));
    // A folder that is not named after a stage says nothing.
    scratch.dzx("dump sea -o work").ok();
    scratch.dzx("pack work --into kaze --in-place").fails("not what the text was dumped from");
    scratch.dzx("pack work --into kaze -o copy").ok();
    assert_eq!(scratch.read("copy/Room0.arc"), room_archive(&[1.5]));
}

#[test]
fn leaving_out_into_costs_no_archive_and_no_disc() {
    let scratch = with_dump();
    let (before, room) = (scratch.files(""), text_of(ROOM_44));
    for command in [
        format!("pack {room} -o game/files/{ROOM_44}"),
        format!("pack {room} -o New.ARC"),
        format!("pack {room} -o game.iso"),
        format!("dump {room} -o game.iso"),
        "pack text -o mod.iso".to_owned(),
        "pack text -o mod.rvz".to_owned(),
        "pack text -o game/files".to_owned(),
    ] {
        scratch.dzx(&format!("{command} --force")).fails("--into SOURCE");
    }
    assert!(scratch.files("") == before);
}

#[test]
fn text_is_no_place_to_pack_into_and_json_shares_no_stream() {
    let scratch = with_room();
    scratch.write("copy.ron", scratch.read("room.ron"));
    scratch.dzx("pack room.ron --into copy.ron --in-place").fails("copy.ron: it is text");
    for name in ["a/Room1.dzr.ron", "a/Room2.dzr.ron", "b/Room1.dzr.ron", "b/Room2.dzr.ron"] {
        scratch.write(name, scratch.read("room.ron"));
    }
    scratch.dzx("pack a --into b --in-place").fails("b: it is text");
    let run = scratch.dzx("pack room.ron --into sea/Room44.arc -o - --json");
    assert_eq!(run.fails("both need standard output").stdout, "");
}

#[test]
fn an_output_named_json_is_json() {
    let scratch = with_room();
    for (command, name) in [("dump sea/Room44.arc", "room.JSON"), ("new", "new.json")] {
        scratch.dzx(&format!("{command} -o {name}")).ok();
        let json: serde_json::Value = serde_json::from_slice(&scratch.read(name)).unwrap();
        assert_eq!(json["game"], "WindWaker");
    }
}

#[test]
fn a_comparison_warns_only_of_the_rooms_that_differ() {
    let scratch = with_game();
    scratch.dzx("dump game -o text --raw-params").ok();
    scratch.edit(&text_of(ROOM_44), "\"Bk\"", "\"Bkk\"");
    assert!(scratch.dzx("verify text --against game").exits(1).stderr.contains("no actor"));
    scratch.dzx("pack text --into game --in-place").ok();
    assert_eq!(scratch.dzx("verify text --against game").ok().stderr, "");
}

#[test]
fn names_and_comments_as_people_type_them_change_nothing() {
    let archive = "Mes éditions/SEA/ROOM44.ARC";
    let scratch = Scratch::with(&[(archive, &game()[ROOM_44])]);
    scratch.dzx("dump 'Mes éditions' -o 'texte à moi'").ok();
    let text = "texte à moi/SEA/ROOM44.ARC/dzr/room.dzr.ron";
    // A comment in Windows-1252, in a file that is read-only.
    let edited = scratch.text(text).replace("44.5", "45.5");
    scratch.write(text, [b"// d\xE9plac\xE9\r\n", edited.as_bytes()].concat());
    let mut permissions = scratch.path(text).metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(scratch.path(text), permissions).unwrap();
    scratch.dzx("pack 'texte à moi' --into 'Mes éditions' --room 44 --in-place").ok();
    assert_eq!(scratch.read(archive), room_archive(&[45.5]));
}

#[test]
fn a_tree_of_another_game_is_one_mistake() {
    let scratch = with_dump();
    scratch.write("other.iso", disc::gamecube("GZ2E01", &[]));
    let run = scratch.dzx("pack text --into other.iso -o mod").fails("but other.iso is Twilight");
    assert_eq!(run.stderr.lines().count(), 1);
}

#[test]
fn force_turns_no_file_of_a_source_folder_into_something_else() {
    let scratch = with_game();
    scratch.write("game/room.dzr", room(&[1.0]));
    let before = scratch.files("");
    for command in [
        format!("map game --room 44 --format svg -o game/files/{ROOM_2}"),
        "dump game --room 44 -o game/room.dzr".to_owned(),
    ] {
        scratch.dzx(&format!("{command} --force")).fails("also an input");
    }
    assert!(scratch.files("") == before);
}

#[test]
fn standard_output_hides_no_warning_of_a_new_size() {
    use crate::build::ocarina::{CHEST, room_of};
    let scratch = Scratch::with(&[("room_0.zroom", &room_of(&[0x0E], &[CHEST]))]);
    scratch.dzx("dump room_0.zroom -o room.ron").ok();
    scratch.edit("room.ron", "(name: En_Box", "(name: En_Kusa), (name: En_Box");
    for command in ["pack room.ron -o -", "pack room.ron --into room_0.zroom -o -"] {
        assert!(scratch.dzx(command).ok().stderr.contains("its size went from"), "{command}");
    }
}
