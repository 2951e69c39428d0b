//! Writes are all or nothing.

use std::{fs, ops::ControlFlow};

use dzx_core::{
    Project,
    diagnostic::Cause,
    files::{Progress, Step, WriteOptions},
    project::{Change, Destination},
};

use super::*;

/// A change to every room.
fn changes(source: &Project) -> Vec<Change> {
    let rooms = source.load().documents.into_iter().filter(|it| it.location.room().is_some());
    rooms.map(|it| it.replace(room(&[1.0, 2.0]))).collect()
}

#[test]
fn a_program_opens_edits_and_saves() -> Result<(), Box<dyn std::error::Error>> {
    let scratch = Scratch::with(&[("Room44.arc", &room_archive(&[1.0]))]);
    let source = Project::open(scratch.path("Room44.arc"))?;
    let mut room = source.single()?;
    for x in [2.0, 3.0] {
        room.layout.table_or_add("ACTR", None)?.entry_mut(0)?.set("pos.x", x)?;
        source.save(&mut room)?;
        assert_eq!(scratch.read("Room44.arc"), room_archive(&[x]));
    }

    scratch.write("Room44.arc", room_archive(&[9.0]));
    room.layout.table_or_add("ACTR", None)?.entry_mut(0)?.set("pos.x", 4.0_f32)?;
    assert!(matches!(*source.save(&mut room).unwrap_err().cause, Cause::Stale));
    assert_eq!(scratch.read("Room44.arc"), room_archive(&[9.0]));
    Ok(())
}

#[test]
fn stopping_at_any_moment_leaves_everything_as_it_was() {
    let scratch = with_game();
    scratch.write("old.iso", scratch.read("game.iso"));
    let before = scratch.files("");
    let path = |name| Destination::Path(scratch.path(name));
    let cases = [
        ("game.iso", path("new/mod")),
        ("game.iso", path("old.iso")),
        ("game", path("new/a.iso")),
        ("game", Destination::InPlace),
    ];
    for (source, destination) in cases {
        let source = Project::open(scratch.path(source)).unwrap();
        let changes = changes(&source);
        let finished_at = (0..).find(|&stop_at| {
            let calls = std::sync::atomic::AtomicUsize::new(0);
            let listen = |_| match calls.fetch_add(1, std::sync::atomic::Ordering::Relaxed) {
                call if call == stop_at => ControlFlow::Break(()),
                _ => ControlFlow::Continue(()),
            };
            let writing =
                WriteOptions { force: true, progress: Some(&listen), ..WriteOptions::default() };
            let Err(error) = source.write(&changes, &destination, &writing) else { return true };
            assert!(matches!(*error.cause, Cause::Interrupted), "{error}");
            assert!(
                scratch.files("") == before && !scratch.path("new").exists(),
                "{destination:?} at {stop_at}"
            );
            false
        });
        assert!(finished_at >= Some(3) && scratch.files("") != before);
        let _ = fs::remove_dir_all(scratch.path("new"));
        scratch.write("old.iso", &before["old.iso"]);
    }
}

#[test]
fn a_failed_rename_puts_the_earlier_files_back() {
    let scratch = with_game();
    let source = Project::open(scratch.path("game")).unwrap();
    let last = format!("files/{ROOM_44}");
    let blocked = scratch.path(&format!("game/{last}"));
    let mut before = scratch.files("game");
    let block = |progress: Progress| {
        if (progress.step, progress.done) == (Step::Renaming, 2) {
            assert_ne!(scratch.read(&format!("game/files/{ROOM_2}")), game()[ROOM_2]);
            fs::remove_file(&blocked).and_then(|()| fs::create_dir(&blocked)).unwrap();
        }
        ControlFlow::Continue(())
    };
    let writing = WriteOptions { progress: Some(&block), ..WriteOptions::default() };
    let error = source.write(&changes(&source), &Destination::InPlace, &writing).unwrap_err();
    assert!(
        error.file.ends_with("Room44.arc") && matches!(*error.cause, Cause::Write(_)),
        "{error}"
    );
    before.remove(&last);
    assert_eq!(scratch.files("game"), before);
}

#[test]
fn a_read_only_original_stops_the_whole_edit() {
    let scratch = with_dump();
    scratch.edit(&text_of(ROOM_2), "2.5", "3.5");
    scratch.edit(&text_of(ROOM_44), "44.5", "45.5");
    let path = scratch.path(&format!("game/files/{ROOM_44}"));
    let mut permissions = path.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    let before = scratch.files("");
    scratch.dzx("pack text --into game --in-place --force").fails("Room44.arc: it is read-only");
    assert!(scratch.files("") == before);
}

#[cfg(unix)]
#[test]
fn modes_and_links_survive_and_unchanged_files_are_not_touched() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
    let scratch = Scratch::with(&[("real/Room1.arc", &room_archive(&[1.5]))]);
    let real = scratch.path("real/Room1.arc");
    fs::set_permissions(&real, fs::Permissions::from_mode(0o664)).unwrap();
    symlink("real/Room1.arc", scratch.path("link.arc")).unwrap();
    scratch.dzx("dump link.arc -o room.ron").ok();

    let inode = real.metadata().unwrap().ino();
    scratch.dzx("pack room.ron --into link.arc --in-place").ok();
    assert_eq!(real.metadata().unwrap().ino(), inode);

    scratch.edit("room.ron", "1.5", "2.5");
    fs::hard_link(&real, scratch.path("hard.arc")).unwrap();
    for output in ["link.arc", "hard.arc", "room.ron"] {
        scratch
            .dzx(&format!("pack room.ron --into real/Room1.arc -o {output} --force"))
            .fails("also an input");
    }
    scratch.dzx("pack room.ron --into link.arc --in-place").ok();
    assert!(scratch.path("link.arc").is_symlink());
    assert_eq!(
        (scratch.read("real/Room1.arc"), real.metadata().unwrap().mode() & 0o777),
        (room_archive(&[2.5]), 0o664)
    );
}

#[cfg(unix)]
#[test]
fn a_disk_that_fills_leaves_nothing_behind() {
    let scratch = with_dump();
    scratch.edit(&text_of(ROOM_2), "2.5", "3.5");
    add_actors(&scratch, &text_of(ROOM_44), 1000);
    let before = scratch.files("");
    for arguments in ["game --in-place", "game.iso -o new/mod.iso", "game -o new/mod"] {
        let script =
            format!("trap '' XFSZ; ulimit -f 16; exec \"$0\" pack text --into {arguments}");
        let mut command = scratch.command("sh");
        crate::support::Run::of(
            script.clone(),
            command.args(["-c", &script, crate::support::DZX]),
            b"",
        )
        .fails("nothing was changed");
        assert!(scratch.files("") == before && !scratch.path("new").exists(), "{arguments}");
    }
}
