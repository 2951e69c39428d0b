//! What the game or the emulator needs in order to load a mod.

use super::*;
use crate::build::archive::yaz0;

const XML: &str = "mod/riivolution.xml";

/// The files of the disc that the XML replaces or creates.
fn listed(scratch: &Scratch) -> Vec<String> {
    let xml = scratch.text(XML);
    let parsed = roxmltree::Document::parse(&xml).unwrap();
    let files = parsed.descendants().filter(|it| it.attribute("create") == Some("true"));
    files.map(|file| file.attribute("disc").unwrap()[1..].to_owned()).collect()
}

#[test]
fn the_xml_follows_files_that_the_folder_gained() {
    let scratch = game();
    let command = set("game.iso", 0, 2.0, "-o mod");
    scratch.dzx(&command).ok();
    scratch.write("mod/res/Object/New.arc", "a new actor");
    scratch.dzx(&command).ok();
    assert_eq!(listed(&scratch), ["res/Object/New.arc", ROOMS[0]]);

    scratch.write("mod/res/Object/Other.arc", "another");
    scratch.dzx(&set("mod", 0, 3.0, "--stage sea --in-place")).ok();
    assert_eq!(listed(&scratch), ["res/Object/New.arc", "res/Object/Other.arc", ROOMS[0]]);
    assert!(scratch.text(XML).contains("<id game=\"GZLE\""));
}

#[test]
fn an_edited_xml_is_kept_and_has_to_list_every_file() {
    let scratch = game();
    scratch.dzx(&set("game.iso", 0, 2.0, "-o mod")).ok();
    // The same name in another stage does not count.
    scratch.edit(
        XML,
        "<file ",
        "<file disc=\"/res/Stage/kaze/Room1.arc\" external=\"Room1.arc\"/><file ",
    );
    let own = scratch.text(XML);
    scratch.dzx(&set("mod", 0, 3.0, "--in-place")).ok();
    assert_eq!(scratch.text(XML), own);
    let add = set("mod", 1, 3.0, "--baseline game.iso --in-place");
    for command in [&add, &set("game.iso", 1, 3.0, "-o mod")] {
        refused(&scratch, command, "does not list res/Stage/sea/Room1.arc");
    }
    scratch.dzx(&format!("{add} --force")).ok();
    assert_eq!(listed(&scratch), ROOMS);

    let whole = "<wiidisc><patch id='all'><folder disc='/res' external='res'/></patch></wiidisc>";
    scratch.write(XML, whole);
    scratch.dzx(&set("mod", 1, 4.0, "--in-place")).ok();
    assert_eq!(scratch.text(XML), whole);
}

#[test]
fn a_mod_is_not_written_in_two_arrangements() {
    let sources = ["game.iso", "extracted", "game/res/Stage/sea"];
    for (first, second) in [(0, 1), (1, 0), (0, 2), (2, 0)] {
        let scratch = game();
        for (name, bytes) in scratch.files("game") {
            scratch.write(&format!("extracted/files/{name}"), bytes);
        }
        scratch.dzx(&set(sources[first], 0, 2.0, "-o mod")).ok();
        refused(&scratch, &set(sources[second], 1, 3.0, "-o mod"), "would not get both");
    }
}

#[test]
fn a_mod_does_not_get_one_file_in_two_spellings() {
    let scratch = game();
    scratch.write(&format!("mod/{}", ROOMS[0].to_lowercase()), archive(&[7.0]));
    refused(&scratch, &set("game.iso", 0, 2.0, "-o mod"), "to add to it");
    scratch.dzx(&set("mod", 0, 2.0, "--baseline game.iso --in-place")).ok();
    assert_eq!(scratch.files("mod").into_values().collect::<Vec<_>>(), [archive(&[2.0])]);
}

#[test]
fn a_folder_with_the_mark_of_nkit_builds_an_image_that_can_be_read() {
    let scratch = Scratch::with(&[(&format!("game/files/{}", ROOMS[0]), &archive(&[0.5]))]);
    for (name, _, mut bytes) in disc::system_files("GZLE01", false) {
        if name == "boot.bin" {
            bytes[0x200..0x208].copy_from_slice(b"NKIT v01");
        }
        scratch.write(&format!("game/sys/{name}"), bytes);
    }
    scratch.dzx(&set("game", 0, 2.0, "-o mod.iso")).ok();
    scratch.dzx("find pos.x=2 mod.iso").ok();
}

const HD_ROOM: &str = "res/Stage/D_MN05/R00_00.arc";
const GROW: &str = "--chunk ACTR '(name: \"E_oc\", pos: (1, 2, 3))'";

/// The two size lists of Twilight Princess HD, for this compressed room and one other file.
fn size_lists(room: &[u8]) -> [(&'static str, String); 2] {
    let (stored, decoded) = (room.len(), crate::build::archive::expanded(room).len());
    let saving = 100.0 * (1.0 - stored as f64 / decoded as f64);
    let other = "5\x0010\x0050.0%\0./DVDRoot/res/a.arc\0";
    [
        ("FileSizeList.txt", format!("res/a.arc\x005\0{HD_ROOM}\0{stored}\0")),
        (
            "DecompressedSizeList.txt",
            format!("{other}{stored}\0{decoded}\0{saving:.1}%\0./DVDRoot/{HD_ROOM}\0"),
        ),
    ]
}

#[test]
fn the_size_lists_of_twilight_princess_hd_follow_an_archive() {
    let old = yaz0(&rarc(&[(
        "dzr/room.dzr",
        &file(&[table("ACTR", &[actor("E_oc", 0, [0.0; 3], [0; 3])])]),
    )]));
    let scratch = Scratch::with(&[(&format!("hd/content/{HD_ROOM}"), &old)]);
    for (name, list) in size_lists(&old) {
        scratch.write(&format!("hd/content/{name}"), list);
    }
    refused(&scratch, &format!("add hd/content/{HD_ROOM} {GROW} --in-place"), "FileSizeList.txt");
    refused(&scratch, &format!("add hd/content/res {GROW} -o mod"), "FileSizeList.txt");

    std::fs::create_dir(scratch.path("added")).unwrap();
    for (arguments, folder) in
        [("hd -o mod", "mod"), ("added --baseline hd --in-place", "added"), ("hd --in-place", "hd")]
    {
        scratch.dzx(&format!("add {arguments} {GROW}")).ok();
        let new = scratch.read(&format!("{folder}/content/{HD_ROOM}"));
        assert_ne!(new.len(), old.len());
        for (name, list) in size_lists(&new) {
            assert_eq!(scratch.text(&format!("{folder}/content/{name}")), list);
        }
    }
}

#[test]
fn one_archive_joins_a_mod_only_at_its_path() {
    let scratch = game();
    scratch.dzx(&set("game.iso", 0, 2.0, "-o mod")).ok();
    let lone = format!("game/{}", ROOMS[1]);
    refused(&scratch, &set(&lone, 1, 3.0, "-o mod"), "name the file's path within it");
    scratch.dzx(&set(&lone, 1, 3.0, &format!("-o mod/{}", ROOMS[1]))).ok();
    assert_eq!(listed(&scratch), ROOMS);
}

#[test]
fn an_output_is_what_its_name_says() {
    let (scratch, lone) = (dumped(), format!("game/{}", ROOMS[0]));
    for (command, words) in [
        (set(TEXTS[0], 0, 2.0, "-o Room0.arc"), "named like an archive, but would be text"),
        (set(&lone, 0, 2.0, "-o room.ron"), "named like text, but would be an archive"),
        (set(&lone, 0, 2.0, "-o room.dzr"), "named like a binary layout, but would be an archive"),
        (format!("dump {lone} -o room.dzr"), "named like a binary layout, but would be text"),
        (format!("pack {} -o room.ron", TEXTS[0]), "named like text, but would be a binary layout"),
    ] {
        refused(&scratch, &command, words);
    }
}

#[test]
fn no_edit_of_the_game_joins_a_mod_whose_indexes_have_shifted() {
    let scratch = game();
    for name in ROOMS {
        scratch.write(&format!("game/{name}"), rarc(&[("dzr/room.dzr", &room(&[0.5]))]));
    }
    let entry = "--chunk EVNT '(name: \"first\")' --before 0";
    scratch.dzx("add game --room none --chunk EVNT '(name: \"old\")' --in-place").ok();
    scratch.dzx(&format!("add game --room none {entry} --assume-complete -o mod")).ok();
    refused(&scratch, &set("game", 1, 3.0, "-o mod"), "shifted indexes in res/Stage/sea/Stage.arc");
    scratch.dzx(&set("mod", 1, 3.0, "--baseline game --in-place")).ok();
}
