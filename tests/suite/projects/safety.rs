//! What a project never writes over, and what a killed build leaves.

use std::{fs, ops::ControlFlow};

use dzx_core::{
    Project,
    files::{Progress, Step, WriteOptions},
    mods,
};

use super::*;

/// A project in `mod/` whose game is the folder `mod/game`.
fn with_game_inside() -> Scratch {
    let scratch = Scratch::new();
    game().iter().for_each(|(path, bytes)| scratch.write(&format!("mod/game/{path}"), bytes));
    scratch.dzx("init mod/game mod").ok();
    scratch
}

#[test]
fn a_build_stays_out_of_any_projects_own_folders() {
    let scratch = project();
    scratch.dzx(RAISE).ok();
    scratch.dzx("init game.iso other").ok();
    for output in ["mod/patches", "mod/sys/a", "mod/.git", "mod/.dzx", "other", "other/files"] {
        scratch.dzx(&format!("build mod -o {output} --force")).fails("one of its own folders");
    }
    scratch.dzx("build mod -o mod/.dzx/second").ok();
}

#[test]
fn a_build_around_the_game_does_not_reach_into_it() {
    let scratch = Scratch::new();
    game().iter().for_each(|(path, bytes)| scratch.write(&format!("all/game/{path}"), bytes));
    scratch.dzx("init all/game mod").ok();
    scratch.write("mod/files/game/Audiores/intro.afc", "changed");
    scratch.dzx("build mod -o all --force").fails("never changes its game");
    assert_eq!(scratch.files("all/game"), game());
}

#[cfg(unix)]
#[test]
fn nothing_is_written_through_a_link_into_a_game() {
    let link = |scratch: &Scratch, to: &str, at: &str| {
        fs::create_dir_all(scratch.path(at).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(scratch.path(to), scratch.path(at)).unwrap();
    };
    let scratch = with_game_inside();
    link(&scratch, "mod/game/res", "mod/files/res");
    scratch.dzx(RAISE).fails("never changes its game");
    scratch.dzx(&format!("checkout -C mod {MESSAGES} --force")).fails("never changes its game");
    assert_eq!(scratch.files("mod/game"), game());

    let (scratch, sound) = (with_game_inside(), "Audiores/intro.afc");
    game().iter().for_each(|(path, bytes)| scratch.write(&format!("old/{path}"), bytes));
    scratch.write(&format!("old/{sound}"), "older");
    link(&scratch, &format!("old/{sound}"), &format!("mod/files/{sound}"));
    scratch.dzx("rebase old -C mod").fails("never changes its game");
    scratch.dzx(&format!("checkout -C mod {sound} --force")).fails("delete the link first");
    assert_eq!(scratch.text(&format!("old/{sound}")), "older");
}

#[test]
fn a_file_that_is_spelt_anew_stays_in_the_build() {
    let scratch = with_game_inside();
    scratch.write("mod/files/res/notes.txt", "notes");
    scratch.dzx("build mod -o out").ok();
    let [old, new] = ["notes", "Notes"].map(|it| scratch.path(&format!("mod/files/res/{it}.txt")));
    fs::rename(old, new).unwrap();
    scratch.dzx("build mod -o out").ok();
    assert_eq!(scratch.text("out/res/Notes.txt"), "notes");
    assert_eq!(fs::read_dir(scratch.path("out/res")).unwrap().count(), 1);
}

/// All that is on disk at each moment of a build is what killing it then would leave.
#[test]
fn a_build_recovers_from_one_that_was_killed() {
    let write = |scratch: &Scratch, names: &[&str], text: &str| {
        names.iter().for_each(|name| scratch.write(&format!("mod/files/res/{name}"), text));
    };
    let scratch = with_game_inside();
    write(&scratch, &["a", "b"], "first");
    scratch.dzx("build mod").ok();
    write(&scratch, &["a", "b", "c", "d"], "second");
    let moments = std::sync::Mutex::new(Vec::new());
    let keep = |progress: Progress| {
        let copy = Scratch::new();
        for entry in walkdir::WalkDir::new(scratch.path("mod")).into_iter().flatten() {
            let name = entry.path().strip_prefix(scratch.path("")).unwrap().to_str().unwrap();
            if entry.file_type().is_file() {
                copy.write(name, scratch.read(name));
            }
        }
        moments.lock().unwrap().push((progress.step, copy));
        ControlFlow::Continue(())
    };
    let options = WriteOptions { progress: Some(&keep), ..Default::default() };
    let project = Project::open_mod(
        &scratch.path("mod"),
        Some(&scratch.path("mod/game")),
        Default::default(),
    )
    .unwrap();
    mods::build(&project, None).unwrap().write(&options).unwrap();

    let moments = moments.into_inner().unwrap();
    assert!(moments.iter().filter(|it| it.0 == Step::Renaming).count() >= 4);
    for (_, killed) in moments {
        write(&killed, &["a", "b", "d"], "third");
        fs::remove_file(killed.path("mod/files/res/c")).unwrap();
        killed.dzx("build mod").ok();
        assert_eq!(killed.files("mod/.dzx/build/res"), killed.files("mod/files/res"));
    }
}
