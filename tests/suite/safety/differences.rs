//! A comparison names what differs besides layouts.

use super::*;

/// A mod that moves an actor, and changes collision, a model and the event list.
fn with_mod() -> Scratch {
    let scratch = game();
    let members: [(_, &[u8]); 4] = [
        ("bdl/model.bdl", b"new model"),
        ("dzb/room.dzb", b"new floor"),
        ("dzr/room.dzr", &room(&[2.0])),
        ("tex/sky.bti", b"sky"),
    ];
    scratch.write(&format!("mod/{}", ROOMS[0]), rarc(&members));
    scratch.write(&format!("mod/{STAGE}"), stage_archive(b"new events"));
    scratch.write("mod/res/Stage/sea/extra.bin", "extra");
    scratch
}

#[test]
fn diff_and_verify_name_every_other_difference() {
    let scratch = with_mod();
    for command in ["diff game mod", "diff game.iso mod", "verify mod --against game.iso"] {
        let run = scratch.dzx(command).exits(1);
        for line in [
            "model.bdl: changed file",
            "room.dzb: changed collision",
            "sky.bti: added file",
            "event_list.dat: changed event list",
            "extra.bin: added file",
        ] {
            assert!(run.stdout.contains(line), "no {line:?} in {run}");
        }
    }
}

#[test]
fn equal_layouts_do_not_make_archives_equal() {
    let scratch = with_mod();
    scratch.dzx(&format!("diff game/{STAGE} mod/{STAGE}")).exits(1);
    scratch.dzx(&format!("verify mod/{STAGE} --against game/{STAGE}")).exits(1);
}

#[test]
fn a_patch_says_what_it_cannot_carry() {
    let scratch = with_mod();
    let made = scratch.dzx("diff game mod --patch -o p.ron");
    let applied = scratch.dzx("apply game p.ron -o again").ok();
    for said in [made.stderr, scratch.text("p.ron"), applied.stderr] {
        assert!(said.contains("incomplete"), "{said}");
    }
    for name in ["model.bdl", "room.dzb", "sky.bti", "event_list.dat"] {
        assert!(scratch.text("p.ron").contains(name), "{}", scratch.text("p.ron"));
    }
    assert_eq!(stored(&scratch, "again", 0), Some(archive(&[2.0])));
}

#[test]
fn a_dump_does_not_lack_the_files_that_have_no_text() {
    let scratch = dumped();
    scratch.write("game/res/Object/Link.bdl", "model");
    scratch.dzx("diff game text --whole").ok();
    scratch.dzx("diff text game --whole").ok();
    let run = scratch.dzx("diff game game.iso --whole").exits(1);
    assert!(run.stdout.contains("Link.bdl: removed file"), "{run}");
}
