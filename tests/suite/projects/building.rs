//! `dzx build`, and `dzx pack` of a mod's folder.

use std::{fs, io::Read};

use super::*;
use crate::build::disc::read_gamecube;

const BUILT: &str = "mod/.dzx/build";

/// A project that edits a room, and replaces, adds and deletes members and files.
fn full_project() -> Scratch {
    let scratch = project();
    scratch.dzx(RAISE).ok();
    scratch.write(&format!("mod/files/{MESSAGES}/zel_00.bmg"), "changed");
    scratch.write(&format!("mod/files/{MESSAGES}/extra/new.bin"), "added");
    scratch.write("mod/files/res/Object/Mine.arc/bdl/mine.bdl", "model");
    scratch.write("mod/files/res/notes.txt", "a new file");
    manifest(&scratch, &format!("delete: [\"{MESSAGES}/color.bmc\"],"));
    scratch
}

fn assert_is_built(files: &BTreeMap<String, Vec<u8>>) {
    let (room, old) = (members(&files[ROOM_0]), members(&game()[ROOM_0]));
    assert_eq!(room["dzb/room.dzb"], old["dzb/room.dzb"]);
    let height =
        old["dzr/room.dzr"].chunks(4).zip(room["dzr/room.dzr"].chunks(4)).filter(|it| it.0 != it.1);
    assert_eq!(Vec::from_iter(height), [(&60f32.to_be_bytes()[..], &160f32.to_be_bytes()[..])]);
    let messages =
        [("extra/new.bin".into(), b"added".into()), ("zel_00.bmg".into(), b"changed".into())];
    assert_eq!(members(&files[MESSAGES]), BTreeMap::from(messages));
    assert_eq!(members(&files["res/Object/Mine.arc"])["bdl/mine.bdl"], b"model");
    assert_eq!(files["res/notes.txt"], b"a new file");
}

#[test]
fn a_folder_has_the_changed_files_and_an_xml_that_lists_them() {
    let scratch = full_project();
    scratch.dzx("checkout -C mod --stage Cove --room 1").ok();
    scratch.dzx("build mod").ok();
    let (files, xml) = (scratch.files(BUILT), scratch.text(&format!("{BUILT}/riivolution.xml")));
    assert_is_built(&files);
    let changed = [MESSAGES, "res/Object/Mine.arc", ROOM_0, "res/notes.txt"];
    assert_eq!(names(files), [&["README.txt"], &changed[..], &["riivolution.xml"]].concat());
    assert_eq!(xml.matches("<file ").count(), changed.len());
    for path in changed {
        assert!(
            xml.contains(&format!(r#"disc="/{path}" external="{path}" create="true""#)),
            "{xml}"
        );
    }
}

#[test]
fn an_image_has_new_files_in_its_table_and_lacks_deleted_ones() {
    let scratch = full_project();
    scratch.edit("mod/dzx.ron", "delete: [", "delete: [\"Audiores\", ");
    scratch.dzx("build mod -o mod.iso").ok();
    let files = read_gamecube(&scratch.read("mod.iso"));
    assert_is_built(&files);
    assert_eq!([&files[STAGE], &files[ROOM_1]], [&game()[STAGE], &game()[ROOM_1]]);
    assert!(!files.contains_key("Audiores/intro.afc"));
    assert!(scratch.dzx("build mod").ok().stderr.contains("still has Audiores/intro.afc"));
}

#[test]
fn a_project_without_edits_builds_the_game() {
    let scratch = project();
    scratch.dzx("checkout -C mod --stage Cove --include all").ok();
    scratch.dzx("build mod -o mod.iso").ok();
    assert_eq!(scratch.read("mod.iso"), scratch.read("game.iso"));
}

#[test]
fn another_folder_and_another_form_of_the_game_give_the_same_bytes() {
    let scratch = full_project();
    for (path, bytes) in scratch.files("mod") {
        let is_text = path.ends_with(".ron");
        let crlf = || String::from_utf8_lossy(&bytes).replace('\n', "\r\n").into_bytes();
        if !path.starts_with('.') {
            scratch.write(&format!("else/where/{path}"), if is_text { crlf() } else { bytes });
        }
    }
    scratch.write(
        "game.rvz",
        disc::converted(
            &scratch.read("game.iso"),
            nod::common::Format::Rvz,
            nod::common::Compression::Zstandard(1),
        ),
    );
    scratch.dzx("init game.rvz else/where").ok();
    for (project, output) in [("mod", "a"), ("else/where", "b")] {
        scratch.dzx(&format!("build {project} -o {output}")).ok();
        scratch.dzx(&format!("build {project} -o {output}.iso")).ok();
    }
    assert_eq!(scratch.files("a"), scratch.files("b"));
    assert_eq!(scratch.read("a.iso"), scratch.read("b.iso"));
}

/// Whatever came before, a build gives what a first one would.
#[test]
fn a_rebuild_leaves_nothing_stale() {
    let scratch = full_project();
    let pig = r#"Add(stage: "Cove", room: 1, chunk: "ACTR", entry: (name: "kotubo", pos: (3700, 200, -800)))"#;
    let remove = |path: &str| fs::remove_file(scratch.path(path)).unwrap();
    let steps: [&dyn Fn(); 10] = [
        &|| {},
        &|| scratch.edit(TEXT_0, "160.0", "170.0"),
        &|| remove("mod/files/res/notes.txt"),
        &|| remove(&format!("{BUILT}/{MESSAGES}")),
        &|| {
            patch(&scratch, "pot.ron", pig);
            manifest(&scratch, r#"patches: ["patches/pot.ron"],"#);
        },
        &|| scratch.edit("mod/patches/pot.ron", "-800", "-700"),
        &|| {
            scratch.edit(
                "mod/patches/pot.ron",
                "Add(",
                &format!("RemoveMember(path: \"{MESSAGES}/color.bmc\"), Add("),
            )
        },
        &|| scratch.edit(TEXT_0, "170.0", "60.0"),
        &|| remove("mod/files/res/Object/Mine.arc/bdl/mine.bdl"),
        &|| manifest(&scratch, ""),
    ];
    let mut last = BTreeMap::new();
    for (number, step) in steps.iter().enumerate() {
        step();
        scratch.dzx("build mod").ok();
        let fresh = Scratch::with(&[("game.iso", &scratch.read("game.iso"))]);
        let own = scratch.files("mod").into_iter().filter(|it| !it.0.starts_with('.'));
        own.for_each(|(path, bytes)| fresh.write(&format!("mod/{path}"), bytes));
        fresh.dzx("build mod --baseline game.iso -o out").ok();
        assert!(scratch.files(BUILT) == fresh.files("out"), "step {number}");
        assert_eq!(last == fresh.files("out"), number == 3, "step {number}");
        last = fresh.files("out");
    }
    assert!(!scratch.path(&format!("{BUILT}/res/Object")).exists());
}

#[test]
fn only_what_has_changed_is_written() {
    let scratch = full_project();
    let written = || scratch.dzx("build mod -o out --json").ok().json()[0]["written"].clone();
    assert_eq!(written().as_array().unwrap().len(), 6);
    assert_eq!(written(), serde_json::json!([]));
    scratch.dzx(RAISE).ok();
    assert_eq!(written(), serde_json::json!([format!("out/{ROOM_0}")]));
}

#[test]
fn a_build_keeps_what_it_did_not_write() {
    let scratch = full_project();
    scratch.write("out/mine.txt", "mine");
    scratch.dzx("build mod -o out").ok();
    scratch.write("out/res/notes.txt", "edited by hand");
    fs::remove_file(scratch.path("mod/files/res/notes.txt")).unwrap();
    scratch.dzx(RAISE).ok();
    let before = scratch.files("out");
    scratch.dzx("build mod -o out").fails("was changed after dzx wrote it");
    assert_eq!(scratch.files("out"), before);
    scratch.dzx("build mod -o out --force").ok();
    assert!(!scratch.path("out/res/notes.txt").exists());
    assert_eq!(scratch.text("out/mine.txt"), "mine");

    let (game, project) = (scratch.read("game.iso"), scratch.files("mod"));
    for output in ["game.iso", "mod/files", "mod/files/res/out", "mod", "-"] {
        scratch.dzx(&format!("build mod -o {output} --force")).exits(2);
    }
    assert!(scratch.read("game.iso") == game && scratch.files("mod") == project);
}

#[test]
fn an_error_that_the_mod_causes_stops_a_first_build_and_a_later_one() {
    // Room 0's exit leads to the only spawn point of room 1.
    let edits = [
        "set mod --stage Cove --room 0 --where 'chunk = SCLS' spawn_id=9",
        "set mod --stage Cove --room 1 --where 'chunk = PLYR' spawn_id=9",
    ];
    for (edit, is_later) in edits.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let scratch = project();
        if is_later {
            scratch.dzx("checkout -C mod --stage Cove").ok();
            scratch.dzx("build mod").ok();
        }
        scratch.dzx(edit).ok();
        let found = scratch.dzx("build mod --json").fails("nothing was written").json();
        assert!(found[0]["file"].as_str().unwrap().contains(ROOM_0), "{found:?}");
        assert!(!scratch.path(&format!("{BUILT}/res")).exists());
        manifest(&scratch, &format!("allow: [{}],", found[0]["code"]));
        scratch.dzx("build mod").ok();
    }
}

#[test]
fn twilight_princess_is_also_built_as_a_package_for_dusklight() {
    let scratch = Scratch::with(&[(
        "game.iso",
        &image("GZ2E01", &[(MESSAGES.into(), game()[MESSAGES].clone())].into()),
    )]);
    scratch.dzx("init game.iso mod --name 'My Mod!'").ok();
    scratch.write("mod/files/res/msg/BMGRES.arc/zel_00.bmg", "changed");
    scratch.dzx("build mod -o a.dusk").ok();
    scratch.dzx("build mod -o b.dusk").ok();
    assert_eq!(scratch.read("a.dusk"), scratch.read("b.dusk"));
    let mut zip = zip::ZipArchive::new(fs::File::open(scratch.path("a.dusk")).unwrap()).unwrap();
    assert_eq!(zip.len(), 2);
    let [about, archive] = ["mod.json".to_owned(), format!("overlay/{MESSAGES}")].map(|name| {
        let mut bytes = Vec::new();
        zip.by_name(&name).unwrap().read_to_end(&mut bytes).unwrap();
        bytes
    });
    let expected = serde_json::json!({ "id": "my_mod_", "name": "My Mod!", "version": "0.1.0" });
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&about).unwrap(), expected);
    assert_eq!(members(&archive)["zel_00.bmg"], b"changed");
    project().dzx("build mod -o mod.dusk").fails("Twilight Princess");
}

#[test]
fn pack_puts_a_built_folder_or_a_project_on_a_disc() {
    let scratch = full_project();
    scratch.dzx("build mod -o out").ok();
    scratch.dzx("build mod -o built.iso").ok();
    for source in ["out", "mod"] {
        scratch.dzx(&format!("pack {source} --into game.iso -o {source}.iso")).ok();
        assert!(scratch.read(&format!("{source}.iso")) == scratch.read("built.iso"), "{source}");
    }
}

#[test]
fn a_shared_patch_has_the_changes_and_none_of_the_games_entries() {
    let scratch = project();
    scratch.dzx(RAISE).ok();
    scratch.dzx("checkout -C mod --stage Cove --include all").ok();
    patch(
        &scratch,
        "pot.ron",
        r#"Add(stage: "Cove", room: 1, chunk: "ACTR", entry: (name: "kotubo"))"#,
    );
    manifest(&scratch, r#"patches: ["patches/pot.ron"],"#);
    scratch.dzx("set mod --stage Cove --room 1 --member collision --where 'chunk = VERT and index = 0' pos.y+=1").ok();
    assert_eq!(scratch.dzx("diff mod --patch -o shared.ron").exits(1).stderr, "");
    let shared = scratch.text("shared.ron");
    assert!(shared.len() < 2000 && !shared.contains("Oyashi"), "{shared}");
    scratch.dzx("apply game.iso shared.ron -o applied.iso").ok();
    scratch.dzx("build mod -o built.iso").ok();
    assert!(scratch.read("applied.iso") == scratch.read("built.iso"));
}

#[test]
fn a_shared_patch_copies_and_deletes_and_holds_none_of_what_is_copied() {
    let scratch = project();
    let copy = format!(r#"AddMember(path: "res/Stage/Bay/Room2.arc", from: "{ROOM_1}")"#);
    patch(&scratch, "room.ron", &copy);
    manifest(
        &scratch,
        &format!(
            r#"patches: ["patches/room.ron"],
            copy: [(from: "res/Stage/Cove", to: "res/Stage/Bay"), (from: "{MESSAGES}/zel_00.bmg", to: "Audiores/intro.afc")],
            delete: ["{MESSAGES}/color.bmc", "res/Stage/Bay/Stage.arc/dat/event_list.dat"],
            allow: ["shifts"],"#
        ),
    );
    scratch.dzx(&RAISE.replace("Cove", "Bay")).ok();
    for sources in ["mod", "game.iso mod"] {
        let run = scratch.dzx(&format!("diff {sources} --patch")).exits(1);
        assert!(run.stderr.is_empty() && !run.stdout.contains("Layout("), "{run}");
        scratch.write("shared.ron", run.stdout);
        scratch.dzx("apply game.iso shared.ron -o applied.iso --force").ok();
        let files = read_gamecube(&scratch.read("applied.iso"));
        let bay = |name: &str| &files[&format!("res/Stage/Bay/{name}.arc")];
        assert_eq!([bay("Room1"), bay("Room2")], [&game()[ROOM_1]; 2]);
        assert_eq!(names(members(bay("Stage"))), ["dzs/stage.dzs"]);
        assert_eq!(names(members(&files[MESSAGES])), ["zel_00.bmg"]);
        assert_eq!(files["Audiores/intro.afc"], b"hello");
        scratch.dzx("find 'chunk = PLYR and pos.y = 160' applied.iso --stage Bay").ok();
    }
}

#[test]
fn diff_names_a_model_that_is_deleted_from_a_room() {
    let (scratch, model) = (project(), format!("{ROOM_0}/bdl/model3.bdl"));
    scratch.write(&format!("mod/files/{model}"), "model");
    scratch.dzx("build mod -o more.iso").ok();
    scratch.dzx("init more.iso less").ok();
    scratch.edit("less/dzx.ron", "delete: [", &format!("delete: [{model:?}"));
    assert_eq!(
        scratch.dzx("diff less").exits(1).stdout,
        format!("more.iso/{model}: removed file\n")
    );
}

#[test]
fn a_build_warns_of_files_that_lie_in_the_wrong_folder() {
    let scratch = project();
    scratch.write("mod/files/Mine/notes.txt", "a new folder is no mistake");
    assert_eq!(scratch.dzx("build mod").ok().stderr, "");
    scratch.write("mod/files/Msg/bmgres.arc/zel_00.bmg", "a folder too few");
    scratch.write("mod/files/root/Audiores/intro.afc", "a folder too many");
    scratch.write(&format!("mod/{ROOM_0}"), &game()[ROOM_0]);
    let warnings = scratch.dzx("build mod").ok().stderr;
    for words in
        ["be files/res/Msg/bmgres.arc", "be files/Audiores/intro.afc", "mod/res: it is part"]
    {
        assert!(warnings.contains(words), "{warnings}");
    }
}

/// It stands in for Dolphin, and notes its arguments.
#[cfg(unix)]
#[test]
fn play_starts_dolphin_on_a_descriptor_of_the_game_and_the_build() {
    use std::os::unix::fs::PermissionsExt;

    let scratch = full_project();
    scratch.write("bin/dolphin-emu", "#!/bin/sh\nprintf '%s\\n' \"$@\" > started\n");
    fs::set_permissions(scratch.path("bin/dolphin-emu"), fs::Permissions::from_mode(0o755))
        .unwrap();
    scratch.dzx("play mod --dolphin nowhere").fails("--dolphin PATH");
    let mut play = scratch.command(crate::support::DZX);
    play.args(["play", "mod", "--", "--batch"]).env("PATH", scratch.path("bin"));
    crate::support::Run::of("play".into(), &mut play, b"").ok();

    let started = scratch.text("started");
    let ["--batch", "-e", descriptor] = Vec::from_iter(started.lines())[..] else {
        panic!("{started}")
    };
    let descriptor: serde_json::Value =
        serde_json::from_slice(&fs::read(descriptor).unwrap()).unwrap();
    let path = |at: &str| descriptor.pointer(at).unwrap().as_str().unwrap();
    assert_eq!(fs::read(path("/base-file")).unwrap(), scratch.read("game.iso"));
    assert!(fs::read_to_string(path("/riivolution/patches/0/xml")).unwrap().contains(ROOM_0));
    assert_is_built(&scratch.files(path("/riivolution/patches/0/root")));

    fs::remove_file(scratch.path("started")).unwrap();
    scratch.edit(TEXT_0, "160.0", "high");
    scratch.dzx("play mod --dolphin bin").exits(2);
    assert!(!scratch.path("started").exists());
}

#[test]
fn diff_names_each_file_and_member_that_is_replaced_added_or_deleted() {
    let scratch = full_project();
    scratch.edit("mod/dzx.ron", "delete: [", "delete: [\"Audiores\", ");
    scratch.write(&format!("mod/files/{ROOM_0}/dzb/room.blend"), "builds leave it out");
    let found = scratch.dzx("diff mod --json").exits(1).json();
    let others = found.iter().filter(|it| it["other"] == "file");
    let others = others.map(|it| ["change", "file"].map(|key| it[key].as_str().unwrap()).join(" "));
    let mut others = Vec::from_iter(others);
    others.sort();
    let expected = [
        "added mod/files/res/Msg/bmgres.arc/extra/new.bin",
        "added mod/files/res/Object/Mine.arc/bdl/mine.bdl",
        "added mod/files/res/notes.txt",
        "changed mod/files/res/Msg/bmgres.arc/zel_00.bmg",
        "removed game.iso/Audiores/intro.afc",
        "removed game.iso/res/Msg/bmgres.arc/color.bmc",
    ];
    assert_eq!(others, expected);
}

#[test]
fn only_the_mods_own_odd_names_are_warned_of() {
    let scratch = project();
    let add = |source: &str, name: &str| {
        format!(r#"add {source} --stage Cove --room 0 --chunk ACTR '(name: "{name}", params: 0)'"#)
    };
    scratch.dzx(&(add("game.iso", "Retail") + " -o odd.iso")).ok();
    scratch.dzx("init odd.iso mod").ok();
    scratch.dzx(&add("mod", "Typo")).ok();
    let warnings = scratch.dzx("build mod").ok().stderr;
    assert!(warnings.contains("no actor \"Typo\"") && !warnings.contains("Retail"), "{warnings}");
}

#[test]
fn a_wii_game_gives_a_folder_and_no_image() {
    let scratch =
        Scratch::with(&[("game.iso", &disc::wii("RZDE01", &[(MESSAGES, &game()[MESSAGES])]))]);
    scratch.dzx("init game.iso mod").ok();
    scratch.write(&format!("mod/files/{MESSAGES}/zel_00.bmg"), "changed");
    scratch.dzx("build mod -o mod.iso").fails("Wii");
    assert!(!scratch.path("mod.iso").exists());
    scratch.dzx("build mod -o out").ok();
    assert_eq!(members(&scratch.read(&format!("out/{MESSAGES}")))["zel_00.bmg"], b"changed");
    assert!(scratch.text("out/riivolution.xml").contains(r#"<id game="RZDE">"#));
}

#[test]
fn a_file_that_was_empty_gets_a_place_that_the_drive_can_read() {
    use crate::build::archive::set_word;
    let mut files = game();
    files.insert("empty.bin".into(), Vec::new());
    let mut old = image("GZLE01", &files);
    let (record, odd) = (disc::extents(&old)["empty.bin"].0, old.len() - 0x101);
    set_word(&mut old, record + 4, odd);
    let scratch = Scratch::with(&[("game.iso", &old)]);
    scratch.dzx("init game.iso mod").ok();
    scratch.write("mod/files/empty.bin", "full");
    scratch.dzx("build mod -o mod.iso").ok();
    let new = scratch.read("mod.iso");
    let place = disc::extents(&new)["empty.bin"].1.clone();
    assert_eq!((place.start % 32, &new[place]), (0, &b"full"[..]));
}
