//! What stops a build, which then writes nothing.

use super::*;

#[track_caller]
fn assert_stops(scratch: &Scratch, words: &str) {
    for output in ["out", "out.iso"] {
        let run = scratch.dzx(&format!("build mod -o {output} --json")).exits(2);
        assert!(run.to_string().contains(words), "expected {words:?} in\n{run}");
        assert!(!scratch.path(output).exists());
        assert!(run.json().iter().any(|it| it["severity"] == "error"), "{run}");
    }
}

fn room_text(scratch: &Scratch) -> String {
    scratch.dzx("dump game.iso --stage Cove --room 1").ok().stdout
}

#[test]
fn a_program_that_is_none_and_a_file_in_place_of_a_folder() {
    let (scratch, [.., (_, _, program)]) = (project(), disc::system_files("GZLE01", false));
    for bytes in [&[][..], &[0; 0x200], &program[..0x100]] {
        scratch.write("mod/sys/main.dol", bytes);
        assert_stops(&scratch, "main.dol: it is no DOL");
    }
    scratch.write("mod/sys/main.dol", program);
    scratch.write("mod/files/Audiores", "sound");
    assert_stops(&scratch, "the game has a folder of this name");
    std::fs::remove_file(scratch.path("mod/files/Audiores")).unwrap();
    scratch.dzx("build mod -o out.iso").ok();
}

#[test]
fn a_game_that_is_cut_short_is_named() {
    let (scratch, mut files) = (project(), game());
    files.insert("thpdemo/film.thp".into(), vec![1; 0x10000]);
    let whole = image("GZLE01", &files);
    scratch.write("cut.iso", &whole[..whole.len() - 0x9000]);
    scratch
        .dzx("build mod -o out.iso --baseline cut.iso")
        .fails("cut.iso: the disc image is damaged");
    assert!(!scratch.path("out.iso").exists());
}

#[test]
fn a_game_that_is_missing_or_another() {
    let scratch = project();
    std::fs::rename(scratch.path("game.iso"), scratch.path("moved.iso")).unwrap();
    assert_stops(&scratch, "the project's game is not there");
    scratch.write("game.iso", image("GZ2E01", &[("a".into(), vec![1])].into()));
    assert_stops(&scratch, "is a mod of WindWaker");
    scratch.dzx("init game.iso mod").fails("is a mod of WindWaker");
    std::fs::remove_dir_all(scratch.path("mod/.dzx")).unwrap();
    assert_stops(&scratch, "dzx init GAME");

    let mut build = scratch.command(crate::support::DZX);
    assert!(
        build
            .args(["build", "mod"])
            .env("DZX_GAME", "moved.iso")
            .output()
            .unwrap()
            .status
            .success()
    );
}

#[test]
fn a_file_beside_its_text() {
    let scratch = project();
    scratch.dzx(RAISE).ok();
    scratch.write(TEXT_0.trim_end_matches(".ron"), &members(&game()[ROOM_0])["dzr/room.dzr"]);
    assert_stops(&scratch, "keep only one of them");
}

#[test]
fn a_layout_that_the_game_would_not_load() {
    let places = [
        ("res/Stage/Cove/room.dzr.ron", "lies in no archive"),
        ("res/Stage/Cove/Room1.arc/room.dzr.ron", "move it there"),
        ("res/Stage/Cove/Stage.arc/dzs/stage.dzs.ron", "Stage"),
        ("res/Stage/Cove/Room1.arc/dzr/mine.ron", "cannot load text"),
        ("res/Stage/Cove/Room2.arc/dzr/room.dzr.ron", "has no collision"),
        ("res/Stage/Cave/Room0.arc/dzr/room.dzr.ron", "has no archive with a stage file"),
    ];
    for (path, words) in places {
        let scratch = project();
        scratch.write(&format!("mod/files/{path}"), room_text(&scratch));
        assert_stops(&scratch, words);
    }
}

#[test]
fn a_room_whose_collision_or_stage_file_is_deleted() {
    let scratch = project();
    for (deleted, words) in
        [(&*format!("{ROOM_1}/dzb/room.dzb"), "no collision"), (STAGE, "stage file")]
    {
        manifest(&scratch, &format!("delete: [{deleted:?}],"));
        assert_stops(&scratch, words);
    }
}

#[test]
fn a_folder_that_is_named_like_an_archive_goes_on_a_disc_as_one() {
    let scratch = project();
    scratch.write("loose/res/Object/Mine.arc/bdl/mine.bdl", "model");
    scratch.write(&format!("loose/{ROOM_1}/bdl/more.bdl"), "more");
    scratch.dzx("pack loose --into game.iso -o out.iso").ok();
    let files = disc::read_gamecube(&scratch.read("out.iso"));
    assert!(files.keys().all(|path| !path.contains(".arc/")));
    assert_eq!(members(&files["res/Object/Mine.arc"])["bdl/mine.bdl"], b"model");
    assert_eq!(members(&files[ROOM_1]).len(), members(&game()[ROOM_1]).len() + 1);
}

#[test]
fn every_failing_step_and_text_is_reported_with_its_line() {
    let scratch = project();
    let miss = |name| format!(r#"Remove(stage: "Cove", room: 0, where: "name = {name}"),"#);
    patch(&scratch, "a.ron", &[miss("Nobody"), miss("Pig"), miss("Nothing")].join("\n"));
    patch(&scratch, "b.ron", &miss("None_"));
    manifest(&scratch, r#"patches: ["patches/a.ron", "patches/b.ron"],"#);
    let places = || {
        let found = scratch.dzx("build mod --json").exits(2).json();
        Vec::from_iter(
            found.iter().map(|it| format!("{}:{}", it["file"].as_str().unwrap(), it["line"])),
        )
    };
    assert_eq!(places(), ["mod/patches/a.ron:2", "mod/patches/a.ron:4", "mod/patches/b.ron:2"]);

    manifest(&scratch, "");
    scratch.dzx("checkout -C mod --stage Cove").ok();
    let text_1 = TEXT_0.replace("Room0", "Room1");
    [TEXT_0, &text_1].iter().for_each(|text| scratch.edit(text, "dark: false", "dark: maybe"));
    assert_eq!(places(), [format!("{TEXT_0}:8"), format!("{text_1}:8")]);
}

#[test]
fn a_manifest_with_mistakes() {
    let scratch = project();
    let mistakes = [
        ("patchs: [],", "patches"),
        (r#"patches: ["../other.ron"],"#, "leads out of the project"),
        (r#"patches: ["patches/gone.ron"],"#, "no such file"),
        (r#"delete: ["res/Msg/bmgress.arc"],"#, "bmgres.arc"),
        (r#"delete: ["res/Msg/bmgres.arc/colour.bmc"],"#, "color.bmc"),
        (r#"copy: [(from: "res/Stage/Cave", to: "res/Stage/Bay")],"#, "Cove"),
    ];
    for (setting, words) in mistakes {
        manifest(&scratch, setting);
        assert_stops(&scratch, "mod/dzx.ron:3:");
        assert_stops(&scratch, words);
    }
}

#[test]
fn a_text_that_moves_an_entry_which_others_point_at() {
    let scratch = project();
    scratch.dzx("checkout -C mod --stage Cove --room none").ok();
    let text = format!("mod/files/{STAGE}/dzs/stage.dzs.ron");
    let lines = scratch.text(&text);
    let mut lines = Vec::from_iter(lines.lines());
    let first = lines.iter().position(|it| it.contains("CoveView")).unwrap();
    lines.swap(first, first + 1);
    scratch.write(
        &text,
        lines.join("\n").replace("(index: 0, name", "(name").replace("(index: 1, name", "(name"),
    );
    assert_stops(&scratch, "shifts");
    manifest(&scratch, r#"allow: ["shifts"],"#);
    scratch.dzx("build mod").ok();
}

/// A build reads collision stage by stage, and `check` all at once.
#[test]
fn a_build_finds_the_errors_that_check_finds() {
    let edits = [
        ("(index: 0, dest_stage: \"Cove\", spawn_id: 0, dest_room: 1, wipe: 0),", ""),
        ("spawn_id: 0, dest_room: 1", "spawn_id: 7, dest_room: 1"),
        ("dest_room: 1", "dest_room: 5"),
        ("spawn_id: 1, room: 0", "spawn_id: 5, room: 0"),
    ];
    for (old, new) in edits {
        let scratch = project();
        manifest(&scratch, r#"allow: ["shifts"],"#);
        scratch.dzx("checkout -C mod --stage Cove --room 0").ok();
        scratch.edit(TEXT_0, old, new);
        let errors = |command| {
            let found = scratch.dzx(command).json().into_iter();
            Vec::from_iter(found.filter(|it| it["severity"] == "error"))
        };
        let expected = errors("check mod --json");
        assert!(!expected.is_empty(), "{new}");
        assert_eq!(errors("build mod --json"), expected);
    }
}
