//! A project as the source of the other commands.

use dzx_core::{Project, project::Origin};

use super::*;

#[test]
fn an_edit_writes_the_text_of_its_room_and_nothing_else() {
    let scratch = project();
    let before = scratch.read("game.iso");
    scratch.dzx("diff mod").ok();
    assert!(scratch.dzx(RAISE).ok().stdout.starts_with(&format!("{TEXT_0}: ")));
    assert_eq!(names(scratch.files("mod/files")), [".gitkeep", &TEXT_0["mod/files/".len()..]]);
    assert_eq!(scratch.read("game.iso"), before);

    let origin = Origin::of(&scratch.text(TEXT_0)).unwrap();
    assert_eq!(origin.release.as_deref(), Some("GZLE01"));
    assert!(origin.is(&members(&game()[ROOM_0])["dzr/room.dzr"]));

    scratch.edit(TEXT_0, "Layout(", "// mine\nLayout(");
    scratch.dzx(RAISE).ok();
    assert!(scratch.text(TEXT_0).contains("// mine"));
    assert_eq!(Origin::of(&scratch.text(TEXT_0)), Some(origin));
    let diff = scratch.dzx("diff mod --json").exits(1);
    assert_eq!((diff.json().len(), &*diff.stderr), (1, ""));
    scratch.dzx("check mod").ok();
}

#[test]
fn reopening_shows_the_files_that_a_write_made() {
    let scratch = project();
    let project = Project::open(scratch.path("mod")).unwrap();
    scratch.dzx(RAISE).ok();
    let texts =
        |it: &Project| it.load().documents.iter().filter(|it| it.location.is_text()).count();
    assert_eq!([texts(&project), texts(&project.reopen().unwrap())], [0, 1]);
}

#[test]
fn commands_see_what_patches_make_and_edits_do_not_keep_it() {
    let scratch = project();
    manifest(&scratch, r#"patches: ["patches/pig.ron"],"#);
    let add = r#"Add(stage: "Cove", room: 0, chunk: "ACTR", entry: (name: "Pig", pos: (1, 2, 3)))"#;
    patch(&scratch, "pig.ron", add);
    let pigs = || scratch.dzx("find 'name = Pig and pos.z = 3' mod --json").ok().json().len();
    assert_eq!(pigs(), 1);
    scratch.dzx(RAISE).ok();
    assert_eq!(pigs(), 1);
    assert!(!scratch.text(TEXT_0).contains("(1.0, 2.0, 3.0)"));
}

#[test]
fn an_edit_that_a_patch_undoes_or_fails_on_says_so() {
    let scratch = project();
    manifest(&scratch, r#"patches: ["patches/heart.ron"],"#);
    patch(&scratch, "heart.ron", r#"Set(where: "name = takara3", new: (item_id: Heart))"#);
    assert!(!scratch.dzx(RAISE).ok().stderr.contains("patch"));
    let run = scratch.dzx("set mod --where 'name = takara3' item_id=BlueRupee").ok();
    assert!(run.stderr.contains("a patch of the project undoes this edit"), "{run}");
    let run = scratch.dzx("remove mod --where 'name = takara3'").ok();
    assert!(run.stderr.contains("a patch of the project fails"), "{run}");
}

#[test]
fn an_edit_to_a_copy_is_text_and_never_reaches_the_game() {
    let scratch = project();
    game().iter().for_each(|(path, bytes)| scratch.write(&format!("game/{path}"), bytes));
    scratch.write("mod/.dzx/game.txt", "../game");
    manifest(&scratch, r#"copy: [(from: "res/Stage/Cove", to: "res/Stage/Bay")],"#);
    for _ in 0..2 {
        scratch.dzx(&RAISE.replace("Cove", "Bay")).ok();
    }
    assert_eq!(scratch.files("game"), game());
    assert_eq!(
        names(scratch.files("mod/files")),
        [".gitkeep", "res/Stage/Bay/Room0.arc/dzr/room.dzr.ron"]
    );
    assert_eq!(scratch.dzx("list mod --stage Bay --json").ok().json().len(), 3);
}

#[test]
fn what_is_deleted_is_gone_for_every_command() {
    let scratch = project();
    manifest(&scratch, &format!("delete: [{ROOM_1:?}],"));
    assert_eq!(scratch.dzx("list mod --json").ok().json().len(), 2);
    assert!(scratch.dzx("diff mod").exits(1).stdout.contains("Room1.arc/dzr/room.dzr: removed"));
}

#[test]
fn every_command_takes_a_project() {
    let scratch = project();
    scratch.dzx(RAISE).ok();
    let (game, room) = (scratch.read("game.iso"), "--stage Cove --room 0");
    assert!(scratch.dzx(&format!("dump mod {room}")).ok().stdout.contains("160.0"));
    patch(&scratch, "pig.ron", r#"Remove(stage: "Cove", room: 0, where: "name = Pig")"#);
    for command in [
        "dump mod -o text",
        "verify mod",
        "flags mod --stage Cove",
        "map mod --stage Cove -o map.html",
        "upgrade mod",
        "apply mod mod/patches/pig.ron",
        r#"add mod --stage Cove --room 1 --chunk ACTR '(name: "kotubo")'"#,
        "remove mod --stage Cove --room 1 --where 'name = Fkeeth'",
    ] {
        scratch.dzx(command).ok();
    }
    assert_eq!(scratch.dzx("diff mod --json").exits(1).json().len(), 4);
    assert_eq!(scratch.dzx("diff game.iso mod --json").exits(1).json().len(), 4);
    assert_eq!(scratch.read("game.iso"), game);
}
