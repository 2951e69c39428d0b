//! Edits print the errors that they cause, and still write.

use dzx_core::Game::WindWaker;

use super::game::{OTHER_ROOM, ROOM, as_archives, path_of, room_archive, texts};
use crate::{
    build::{
        collision::Surface,
        layout::{exit, table},
    },
    support::Scratch,
};

/// A game whose room 0 has a good exit that its floor uses, and a bad one.
fn game() -> Scratch {
    as_archives(&[(
        ROOM,
        room_archive(
            0,
            &[table("SCLS", &[exit("Isle", 1, 9), exit("Isle", 1, 0)])],
            Surface::exit(1),
        ),
    )])
}

#[test]
fn pack_reports_only_the_new_error() {
    let scratch = game();
    scratch.dzx("dump game --stage Isle --room 0 -o text").ok();
    let text = "text/res/Stage/Isle/Room0.arc/dzr/room.dzr.ron";
    scratch.edit(text, "wipe: 0", "wipe: 1");
    assert_eq!(scratch.dzx("pack text --into game --in-place").ok().stderr, "");

    let before = scratch.read(&format!("game/{ROOM}"));
    scratch.edit(text, "spawn_id: 0, dest_room: 1", "spawn_id: 4, dest_room: 1");
    insta::assert_snapshot!(scratch.dzx("pack text --into game --in-place").ok());
    assert_ne!(scratch.read(&format!("game/{ROOM}")), before);
}

#[test]
fn pack_sees_the_collision_of_the_archive() {
    let scratch = game();
    scratch.write(
        "room.ron",
        &texts(WindWaker, r#"room0 SCLS (dest_stage: "Isle")"#)[&path_of(WindWaker, "room0").0],
    );
    let pack = format!("pack room.ron --into game/{ROOM} -o new.arc");
    scratch.dzx(&pack).fails("room.dzb points at it");
    let run = scratch.dzx(&format!("{pack} --allow-shifts")).ok();
    assert!(run.stderr.contains("error[exit-out-of-range]"), "{run}");
}

#[test]
fn a_loose_pack_reports_what_its_last_output_did_not_have() {
    let scratch = Scratch::new();
    scratch.write("room.ron", &texts(WindWaker, "room0 -FILI")[&path_of(WindWaker, "room0").0]);
    let first = scratch.dzx("pack room.ron -o room.dzr").ok();
    assert!(first.stderr.contains("error[no-room-settings]: room.ron:1"), "{first}");
    scratch.edit("room.ron", "spawn_id: 0", "spawn_id: 1");
    assert_eq!(scratch.dzx("pack room.ron -o room.dzr").ok().stderr, "");
}

#[test]
fn a_damaged_destination_is_not_blamed_on_the_edit() {
    let scratch = game();
    scratch.write(&format!("game/{OTHER_ROOM}"), b"RARC, cut short");
    scratch.write(
        "room.ron",
        &texts(WindWaker, r#"room0 SCLS*2 (index: #, dest_stage: "Isle", dest_room: 1)"#)
            [&path_of(WindWaker, "room0").0],
    );
    assert_eq!(
        scratch.dzx("pack room.ron --into game --stage Isle --room 0 --in-place").ok().stderr,
        ""
    );
}

#[test]
fn a_copy_of_an_exit_is_judged_as_its_original_is() {
    let add = |spawn: u8| {
        let entry = format!(r#"(dest_stage: "Isle", dest_room: 1, spawn_id: {spawn})"#);
        game()
            .dzx(&format!("add game --stage Isle --room 0 --chunk SCLS '{entry}' --in-place"))
            .ok()
            .stderr
    };
    assert_eq!(add(0), "");
    assert_eq!(add(9).matches("error[missing-spawn]").count(), 1);
}

#[test]
fn set_and_remove_report_their_errors() {
    let set =
        game().dzx("set game --stage Isle --room 1 --where 'chunk = PLYR' name=Bk --in-place").ok();
    assert!(set.stderr.contains("error[spawn-not-link]"), "{set}");
    let remove =
        game().dzx("remove game --stage Isle --room 1 --where 'chunk = FILI' --in-place").ok();
    assert!(remove.stderr.contains("error[no-room-settings]"), "{remove}");
}
