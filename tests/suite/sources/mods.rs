//! `-o DIR`: a folder of changed files.

use dzx_core::{
    Project,
    diagnostic::Cause,
    files::WriteOptions,
    project::{Destination, Selection},
};

use super::*;

fn with_mod() -> Scratch {
    let scratch = with_dump();
    scratch.edit(&text_of(ROOM_44), "44.5", "45.5");
    scratch.dzx("pack text --into game.iso -o mod").ok();
    scratch
}

const IN_MOD: &str = "mod/res/Stage/sea/Room44.arc";

#[test]
fn only_changed_files_go_to_their_own_paths() {
    let scratch = with_mod();
    assert_eq!(names(scratch.files("mod")), [ROOM_44, "riivolution.xml"]);
    assert_eq!(scratch.read(IN_MOD), room_archive(&[45.5]));
    for (place, (source, path)) in
        [("game", "files/res/Stage/sea/Room44.arc"), ("game/files/res", "Stage/sea/Room44.arc")]
            .iter()
            .enumerate()
    {
        scratch.dzx(&format!("pack text --into {source} -o mod{place}")).ok();
        assert_eq!(names(scratch.files(&format!("mod{place}"))), [path, "riivolution.xml"]);
        let xml = scratch.text(&format!("mod{place}/riivolution.xml"));
        assert!(xml.contains(&format!(r#"disc="/{ROOM_44}" external="{path}""#)), "{xml}");
    }
}

#[test]
fn the_xml_lists_all_that_the_mod_holds() {
    let scratch = with_dump();
    scratch.write("R&D/res/Object/Link.arc", "a new hat");
    scratch.write("R&D/README.md", "");
    scratch.edit(&text_of(ROOM_44), "44.5", "45.5");
    scratch.dzx("pack text --into game.iso -o R&D").ok();
    let xml = scratch.text("R&D/riivolution.xml");
    let parsed = roxmltree::Document::parse(&xml).unwrap();
    assert_eq!(
        parsed.descendants().find(|it| it.has_tag_name("option")).unwrap().attribute("name"),
        Some("R&D")
    );
    insta::assert_snapshot!(xml);

    scratch.write("R&D/riivolution.xml", "<wiidisc>my own</wiidisc>");
    scratch.dzx("pack text --into game.iso -o R&D").fails("riivolution.xml: it exists");
}

#[test]
fn an_undone_edit_does_not_linger() {
    let scratch = with_mod();
    scratch.edit(&text_of(ROOM_44), "45.5", "44.5");
    scratch.write("mod/res/Object/Link.arc", "a new hat");
    let run = scratch.dzx("pack text --into game.iso -o mod").ok();
    assert!(run.stderr.contains("the original again"), "{run}");
    assert_eq!(scratch.read(IN_MOD), game()[ROOM_44]);
    assert_eq!(scratch.text("mod/res/Object/Link.arc"), "a new hat");
}

#[test]
fn packing_one_room_leaves_the_other_rooms_of_a_mod() {
    let scratch = with_mod();
    scratch.edit(&text_of(ROOM_2), "2.5", "3.5");
    scratch.dzx(&format!("pack {} --into game.iso -o mod", text_of(ROOM_2))).ok();
    assert_eq!(names(scratch.files("mod")), [ROOM_2, ROOM_44, "riivolution.xml"]);
    assert_eq!(scratch.read(IN_MOD), room_archive(&[45.5]));
}

#[test]
fn a_model_in_a_mod_is_not_lost() {
    let scratch = with_mod();
    let own = rarc(&[
        ("bdl/model.bdl", b"my model"),
        ("dzb/room.dzb", b"floor"),
        ("dzr/room.dzr", &room(&[45.5])),
    ]);
    scratch.write(IN_MOD, &own);
    scratch.dzx("pack text --into game.iso -o mod").fails("bdl/model.bdl would be lost");
    assert_eq!(scratch.read(IN_MOD), own);
    scratch.dzx("pack text --into game.iso -o mod --force").ok();
    assert_eq!(scratch.read(IN_MOD), room_archive(&[45.5]));
}

#[test]
fn other_edits_do_not_replace_a_file_that_differs() {
    let scratch = with_mod();
    let selection = Selection { room: "44".parse().ok(), ..Selection::default() };
    let source = Project::open(scratch.path("game.iso")).unwrap().narrow(&selection);
    let write = |x| {
        let changes = [source.single().unwrap().replace(room(&[x]))];
        source.write(&changes, &Destination::Path(scratch.path("mod")), &WriteOptions::default())
    };
    assert!(write(45.5).unwrap().files.is_empty());
    assert!(matches!(*write(46.5).unwrap_err().cause, Cause::WouldLose(..)));
    assert_eq!(scratch.read(IN_MOD), room_archive(&[45.5]));
}

#[cfg(unix)]
#[test]
fn a_mod_cannot_be_its_source_by_any_link() {
    let scratch = with_mod();
    std::fs::create_dir(scratch.path("linked")).unwrap();
    std::os::unix::fs::symlink("../game/files", scratch.path("linked/files")).unwrap();
    let before = scratch.files("game");
    for output in ["game", "game/../game", "linked", "text"] {
        scratch.dzx(&format!("pack text --into game -o {output} --force")).fails("also an input");
    }
    assert_eq!(scratch.files("game"), before);
}

#[test]
fn a_tree_leaves_the_stages_that_it_has_no_text_for() {
    let scratch = with_mod();
    scratch.dzx("dump game.iso --stage M_NewD2 -o dungeon").ok();
    scratch.edit("dungeon/res/Stage/M_NewD2/Room0.arc/dzr/room.dzr.ron", "0.5", "1.5");
    scratch.dzx("pack dungeon --into game.iso -o mod").ok();
    assert_eq!(scratch.read("mod/res/Stage/M_NewD2/Room0.arc"), room_archive(&[1.5]));
    assert_eq!(scratch.read(IN_MOD), room_archive(&[45.5]));
}

#[test]
fn packing_one_layout_keeps_the_edit_to_another_of_its_archive() {
    let two = |a, b| rarc(&[("dzr/a.dzr", &room(&[a])), ("dzr/b.dzr", &room(&[b]))]);
    for source in ["game", "game/two.arc"] {
        let scratch = Scratch::with(&[("game/two.arc", &two(1.5, 2.5))]);
        scratch.dzx("dump game -o text").ok();
        let pack = |name: &str, into: &str| {
            scratch.dzx(&format!("pack text/two.arc/dzr/{name}.ron --member {name} --into {into}"))
        };
        for (old, new) in [("1.5", "3.5"), ("3.5", "4.5")] {
            scratch.edit("text/two.arc/dzr/a.dzr.ron", old, new);
            pack("a.dzr", &format!("{source} -o mod/")).ok();
        }
        scratch.edit("text/two.arc/dzr/b.dzr.ron", "2.5", "5.5");
        pack("b.dzr", &format!("{source} -o mod/"))
            .fails("to add to it, run the command on it with --in-place");
        assert_eq!(scratch.read("mod/two.arc"), two(4.5, 2.5));
        pack("b.dzr", "mod --in-place").ok();
        assert_eq!(scratch.read("mod/two.arc"), two(4.5, 5.5));
    }
}

#[test]
fn one_archive_goes_into_a_folder_by_the_same_rules() {
    let scratch = Scratch::with(&[("Room1.arc", &room_archive(&[1.0]))]);
    let set = |field: &str| scratch.dzx(&format!("set Room1.arc --where name=Bk {field} -o mod/"));
    set("pos.x=2").ok();
    set("pos.y=3").fails("holds the work of another job (set --where name=Bk pos.x=2)");
    assert_eq!(scratch.files("mod"), [("Room1.arc".to_owned(), room_archive(&[2.0]))].into());

    let own = rarc(&[("bdl/model.bdl", b"my model"), ("dzr/room.dzr", &room(&[1.0]))]);
    scratch.write("mod/Room1.arc", &own);
    scratch.dzx("dump Room1.arc -o room.ron").ok();
    scratch.dzx("pack room.ron --into Room1.arc -o mod").fails("bdl/model.bdl");
    assert_eq!(scratch.read("mod/Room1.arc"), own);
}
