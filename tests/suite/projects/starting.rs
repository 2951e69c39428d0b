//! `dzx init` and `dzx checkout`.

use std::fs;

use super::*;

fn own_files(scratch: &Scratch, project: &str) -> Vec<String> {
    names(scratch.files(&format!("{project}/files")))
        .into_iter()
        .filter(|it| it != ".gitkeep")
        .collect()
}

#[cfg_attr(not(unix), ignore = "needs git")]
#[test]
fn two_clones_edit_one_room_and_git_merges_it() {
    let scratch = project();
    let commit = |clone: &str| {
        scratch.git(&format!("-C {clone} add -A")).ok();
        scratch.git(&format!("-C {clone} commit -m edit")).ok();
    };
    for output in ["mod/mod.iso", "mod/out"] {
        scratch.dzx(&format!("build mod -o {output}")).ok();
    }
    commit("mod");
    let tracked = scratch.git("-C mod ls-files").ok().stdout;
    let expected = ".gitattributes .github/workflows/dzx.yml .gitignore README.md dzx.ron files/.gitkeep patches/.gitkeep";
    assert_eq!(tracked.trim().replace('\n', " "), expected);

    scratch.git("clone mod clone").ok();
    scratch.dzx("build clone").fails("dzx init GAME");
    scratch.dzx("init game.iso clone").ok();
    assert_eq!(scratch.git("-C clone status --short").ok().stdout, "");
    for (clone, field) in [("mod", "pos.x=11"), ("clone", "pos.z=22")] {
        scratch
            .dzx(&format!("set {clone} --stage Cove --room 0 --where 'name = Pig' {field}"))
            .ok();
        commit(clone);
    }
    scratch.git("-C clone pull --no-rebase --no-edit").ok();
    scratch.dzx("find 'name = Pig and pos.x = 11 and pos.z = 22' clone").ok();
    // As the workflow does, without the game.
    fs::remove_file(scratch.path("game.iso")).unwrap();
    scratch.dzx("verify clone/files --include all").ok();
}

#[test]
fn init_keeps_the_users_files_and_the_game() {
    let scratch = Scratch::with(&[("mod/README.md", b"mine"), ("mod/.gitignore", b"*.blend")]);
    game().iter().for_each(|(path, bytes)| scratch.write(&format!("mod/game/{path}"), bytes));
    scratch.dzx("init mod/game mod/game/inner").fails("it lies in the game");
    scratch.dzx("init nowhere.iso new").exits(2);
    scratch.dzx(&format!("init mod/game/{ROOM_0} new")).fails("it is one file");
    assert!(!scratch.path("new").exists());
    scratch.dzx("init mod/game mod").ok();
    assert_eq!(scratch.text("mod/README.md"), "mine");
    let ignored = scratch.text("mod/.gitignore");
    assert!(ignored.starts_with("*.blend\n") && ignored.ends_with("\n/game\n"), "{ignored}");
    assert_eq!(scratch.files("mod/game"), game());
}

#[test]
fn adopting_keeps_only_what_differs_and_builds_it_again() {
    let scratch = project();
    scratch.dzx(&format!("{} -o edited.iso", RAISE.replace("set mod", "set game.iso"))).ok();
    let mut files = disc::read_gamecube(&scratch.read("edited.iso"));
    // Another tool packs each archive in its own way.
    let repacked = Vec::from_iter(members(&files[ROOM_1]));
    files.insert(ROOM_1.into(), rarc(&Vec::from_iter(repacked.iter().map(|it| (&*it.0, &*it.1)))));
    files.insert(MESSAGES.into(), rarc(&[("zel_00.bmg", b"changed")]));
    files.insert("res/notes.txt".into(), b"new".into());
    files.remove("Audiores/intro.afc");
    scratch.write("theirs.iso", image("GZLE99", &files));
    files.iter().for_each(|(path, bytes)| scratch.write(&format!("theirs/{path}"), bytes));

    for (source, project) in [("theirs.iso", "a"), ("theirs", "b")] {
        scratch.dzx(&format!("init game.iso {project} --from {source}")).ok();
        let expected = [
            format!("{MESSAGES}/zel_00.bmg"),
            format!("{ROOM_0}/dzr/room.dzr.ron"),
            "res/notes.txt".into(),
        ];
        assert_eq!(own_files(&scratch, project), expected);
        scratch.dzx(&format!("build {project} -o {project}.iso")).ok();
        let built = disc::read_gamecube(&scratch.read(&format!("{project}.iso")));
        for archive in [STAGE, ROOM_0, ROOM_1, MESSAGES] {
            assert_eq!(members(&built[archive]), members(&files[archive]), "{archive}");
        }
        // A folder says nothing about what it lacks.
        assert_eq!(built.contains_key("Audiores/intro.afc"), source == "theirs");
    }
    scratch.write("other.iso", image("GZLP01", &files));
    scratch.dzx("init game.iso c --from other.iso").fails("give the release");
    scratch.dzx("init game.iso c --from a").fails("it is a project already");
    scratch.dzx("init game.iso theirs").fails("--from MOD");
    assert_eq!(scratch.files("theirs"), files);
    scratch.write(&format!("theirs/{ROOM_0}"), &files[ROOM_0][..100]);
    scratch.dzx("init game.iso c --from theirs").fails("cut short");
    assert!(!scratch.path("c").exists());

    scratch.write("extracted/sys/boot.bin", &scratch.read("game.iso")[..0x440]);
    scratch.write(&format!("extracted/files/{ROOM_0}"), &files[ROOM_0]);
    scratch.dzx("init game.iso extracted").fails("a whole extracted disc");
}

#[test]
fn checkout_takes_text_members_and_files() {
    let cases = [
        ("--stage Cove --room 0", format!("{ROOM_0}/dzr/room.dzr.ron")),
        ("--stage Cove --room 0 --raw", format!("{ROOM_0}/dzr/room.dzr")),
        ("--stage Cove --member events", format!("{STAGE}/dat/event_list.dat.ron")),
        ("--stage Cove --room 1 --member room.dzb", format!("{ROOM_1}/dzb/room.dzb.ron")),
        ("res\\msg\\bmgres.arc\\zel_00.bmg", format!("{MESSAGES}/zel_00.bmg")),
        (MESSAGES, MESSAGES.to_owned()),
        (ROOM_1, format!("{ROOM_1}/dzr/room.dzr.ron")),
        ("res/Stage/Cove/Room1.arc --raw", ROOM_1.to_owned()),
    ];
    for (wanted, file) in cases {
        let scratch = project();
        scratch.dzx(&format!("checkout mod {wanted}")).ok();
        assert_eq!(own_files(&scratch, "mod"), [file], "{wanted}");
        scratch.dzx("diff mod").ok();
    }
}

#[test]
fn checkout_loses_no_edit_unless_it_is_forced() {
    let scratch = project();
    scratch.dzx(RAISE).ok();
    let before = scratch.files("mod/files");
    let checkout = |wanted: &str| scratch.dzx(&format!("checkout -C mod {wanted}"));
    assert!(checkout("--stage Cove --room 0 --raw").ok().stdout.contains("already"));
    checkout(&format!("{ROOM_0} --raw")).fails("cannot hold both");
    checkout("res/Msg/bmgress.arc").fails("bmgres.arc");
    checkout("").fails("--stage");
    assert_eq!(scratch.files("mod/files"), before);
    checkout("--stage Cove --room 0 --force").ok();
    scratch.dzx("diff mod").ok();
}

#[test]
fn a_new_stage_is_adopted_where_the_game_has_its_stages_at_the_top() {
    let scratch = Scratch::new();
    for path in [STAGE, ROOM_0] {
        scratch.write(&path.replace("res/Stage", "game"), &game()[path]);
        scratch.write(&path.replace("res/Stage/Cove", "theirs/Crypt"), &game()[path]);
    }
    scratch.dzx("init game mod --from theirs").ok();
    scratch.dzx("build mod -o built").ok();
    assert_eq!(members(&scratch.read("built/Crypt/Room0.arc")), members(&game()[ROOM_0]));
}
