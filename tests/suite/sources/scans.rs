//! Finding the layouts of folders and archives.

use dzx_core::{Game, Project, project::Selection};

use super::*;
use crate::build::archive::{MRAM, YAZ0, rarc_with_flags};

fn tree_paths(scratch: &Scratch, source: &str) -> Vec<String> {
    let results = Project::open(scratch.path(source))
        .unwrap()
        .scan(|found| Ok(found.location().tree_path().to_owned()));
    results.into_iter().map(Result::unwrap).collect()
}

#[test]
fn every_form_of_a_game_has_the_same_tree_paths() {
    let scratch = with_dump();
    extract(&scratch, "wii/DATA/files", "wii/DATA/sys");
    extract(&scratch, "tool/root", "tool/sys");
    extract(&scratch, "rebuilder/root", "rebuilder/root/&&systemdata");
    let expected = tree_paths(&scratch, "game.iso");
    assert_eq!(expected[2], "res/Stage/sea/Room44.arc/dzr/room.dzr");
    for source in ["game", "game/files", "text", "wii", "wii/DATA", "tool", "rebuilder"] {
        assert_eq!(tree_paths(&scratch, source), expected, "{source}");
    }
}

#[test]
fn only_a_disc_or_all_its_files_are_a_whole_game() {
    let scratch = with_dump();
    let open = |source| Project::open(scratch.path(source)).unwrap();
    let whole = ["game.iso", "game", "game/files/res/Stage/sea", "text"]
        .map(|source| open(source).is_whole_game());
    assert_eq!(whole, [true, true, false, false]);
    assert!(
        !open("game")
            .narrow(&Selection { stage: Some("sea".into()), ..Selection::default() })
            .is_whole_game()
    );
    assert_eq!(open("game").disc_id(), Some("GZLE01"));

    let stages = dzx_core::Schemas::builtin().game(Game::WindWaker).stages();
    for stage in stages.iter().filter(|it| !it.unused) {
        scratch.write(&format!("text/res/Stage/{}/Stage/stage.dzs", stage.name), super::stage());
        for number in 1..stage.room_count {
            scratch
                .write(&format!("text/res/Stage/{}/Room{number}/room.dzr", stage.name), room(&[]));
        }
    }
    assert!(!open("text").is_whole_game(), "a mod may touch every stage");
    let names = stages.iter().map(|stage| format!("{}_Room0.szs", stage.name));
    let (names, archive) = (names.collect::<Vec<_>>(), room_archive(&[]));
    let members: Vec<_> = names.iter().map(|name| (&**name, &*archive)).collect();
    scratch.write("text/res/Stage/rooms.pack", crate::build::archive::sarc(&members));
    assert!(open("text").is_whole_game());
}

#[test]
fn a_bad_file_is_named_and_the_rest_are_done() {
    let good = room_archive(&[1.0]);
    let scratch = Scratch::with(&[
        ("in/a.arc", &good),
        ("in/b.arc", b"other magic"),
        ("in/c.bin", &yaz0(&good)),
    ]);
    scratch.dzx("dump in -o out").fails("in/b.arc: not a RARC");
    assert_eq!(names(scratch.files("out")), ["a.arc/dzr/room.dzr.ron", "c.bin/dzr/room.dzr.ron"]);
}

#[test]
fn a_scan_passes_over_what_is_no_layout() {
    let scratch = with_dump();
    scratch.write("mod/room.dzr", room(&[1.0]));
    scratch.write("mod/named freely.ron", scratch.read(&text_of(ROOM_44)));
    scratch.write("mod/game.iso", scratch.read("game.iso"));
    let others = [
        ("bi2.bin", "\0\0\0\0"),
        ("._room.dzr", "fork"),
        (".git/room.dzr", ""),
        ("package.json", "{}"),
        ("fix.ron", "Patch()"),
    ];
    others.iter().for_each(|(name, contents)| scratch.write(&format!("mod/{name}"), contents));
    assert_eq!(tree_paths(&scratch, "mod"), ["named freely", "room.dzr"]);
}

#[cfg(unix)]
#[test]
fn links_are_followed_but_not_in_circles() {
    let scratch = Scratch::with(&[("real/room.dzr", &room(&[1.0])), ("in/README", b"")]);
    for (target, link) in
        [("../real", "in/linked"), ("../in", "real/back"), (".", "in/self"), ("gone", "in/dead")]
    {
        std::os::unix::fs::symlink(target, scratch.path(link)).unwrap();
    }
    assert_eq!(tree_paths(&scratch, "in"), ["linked/room.dzr"]);
}

#[test]
fn compression_is_told_by_content() {
    let layout = room(&[1.0]);
    let plain = rarc(&[("dzr/room.dzr", &layout)]);
    let inside = rarc_with_flags(&[("dzr/room.dzr", &layout, MRAM | YAZ0)]);
    let dump = |bytes: &[u8]| Scratch::with(&[("a.arc", bytes)]).dzx("dump a.arc").ok().stdout;
    assert!(dump(&plain).contains("\"Bk\""));
    assert_eq!([dump(&yaz0(&plain)), dump(&inside)], [dump(&plain), dump(&plain)]);
}

#[test]
fn awkward_names_stay_inside_the_tree_and_pack_back() {
    let paths = [
        "../../up.dzr",
        "AUX/con.dzr",
        "a:b\\c?.dzr",
        "dot./.hidden.dzr",
        "dzr/Room.dzr",
        "dzr/room.dzr",
    ];
    let rooms: Vec<_> = (0..paths.len()).map(|index| room(&[index as f32 + 0.5])).collect();
    let members: Vec<_> = paths
        .iter()
        .zip(&rooms)
        .map(|(path, bytes)| (path.replace("..", "__"), &**bytes))
        .collect();
    let mut archive =
        rarc(&members.iter().map(|(path, bytes)| (&**path, *bytes)).collect::<Vec<_>>());
    // `.` and `..` are links in this format, so a way up hides within a longer name.
    let up = archive.windows(6).position(|name| name == b"up.dzr").unwrap();
    archive[up..up + 2].copy_from_slice(b"/\x1B");
    let scratch = Scratch::with(&[("a.arc", &archive)]);

    scratch.dzx("dump a.arc -o deep/out").ok();
    let mut expected = [
        "%41UX/%63on.dzr",
        "__/__/%00/%1B.dzr",
        "a%3Ab%5Cc%3F.dzr",
        "dot%2E/%2Ehidden.dzr",
        "dzr/Room.dzr",
        "dzr/room~2.dzr",
    ];
    expected.sort_unstable();
    assert_eq!(names(scratch.files("deep")), expected.map(|path| format!("out/{path}.ron")));
    assert!(!scratch.dzx("list a.arc").ok().stdout.contains('\x1B'));

    scratch.edit("deep/out/dzr/room~2.dzr.ron", "5.5", "9.5");
    scratch.dzx("pack deep/out --into a.arc --in-place").ok();
    let packed = scratch.read("a.arc");
    assert_eq!(
        [member(&packed, "dzr/Room.dzr"), member(&packed, "dzr/room.dzr")],
        [room(&[4.5]), room(&[9.5])]
    );
}

#[test]
fn no_name_on_a_disc_leads_out_of_the_output() {
    let scratch = Scratch::with(&[(
        "game.iso",
        &disc::gamecube("GZLE01", &[("../../Room1.arc", &room_archive(&[1.5]))]),
    )]);
    scratch.dzx("dump game.iso -o a/b/text").ok();
    scratch.edit("a/b/text/%2E%2E/%2E%2E/Room1.arc/dzr/room.dzr.ron", "1.5", "2.5");
    scratch.dzx("pack a/b/text --into game.iso -o a/b/mod").ok();
    assert_eq!(names(scratch.files("a/b/mod")), ["%2E%2E/%2E%2E/Room1.arc"]);
    assert_eq!(scratch.files("").len(), 3);
}

#[test]
fn files_past_the_limits_are_refused() {
    let scratch = Scratch::new();
    std::fs::File::create(scratch.path("huge.dzr")).unwrap().set_len(17 << 20).unwrap();
    scratch.dzx("dump huge.dzr").fails("larger than the limit of 16 MiB");

    let nested =
        |depth| (0..depth).fold(room_archive(&[1.0]), |inner, _| rarc(&[("a.arc", &inner)]));
    scratch.write("deep.arc", nested(31));
    scratch.dzx("dump deep.arc").ok();
    scratch.write("deep.arc", nested(32));
    scratch.dzx("dump deep.arc").fails("nested more than 32 deep");
}

#[test]
fn no_layout_text_in_a_folder_is_passed_over() {
    let scratch = Scratch::with(&[("room.dzr", &room(&[1.0]))]);
    let text = scratch.dzx("dump room.dzr").ok().stdout;
    scratch.write("all/nameless.ron", text.replace("Layout(", "("));
    scratch.write("all/lower.ron", text.replace("Layout(", "layout("));
    scratch
        .write("all/own.ron", "// chunks, entries\nSchema(format: 1, game: WindWaker, chunks: [])");
    scratch
        .write("all/mod.ron", "// chunks, entries\nPatch(format: 1, game: WindWaker, steps: [])");
    for game in Game::ALL.map(Game::slug) {
        let rules = std::fs::read(crate::repo::path(&format!("schemas/{game}/tables/rules.ron")));
        scratch.write(&format!("all/{game}/tables/rules.ron"), rules.unwrap());
    }
    assert_eq!(scratch.dzx("verify all").ok().stdout, "2 of 2 layouts exact\n");
    for start in ["# my room\n", "<<<<<<< HEAD\n"] {
        scratch.write("all/bad.ron", format!("{start}{text}"));
        scratch.dzx("verify all").fails("all/bad.ron");
    }
}
