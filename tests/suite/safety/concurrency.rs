//! Processes that write at once, or cannot finish.

use std::thread;

use super::*;

fn at_once(scratch: &Scratch, commands: impl IntoIterator<Item = String>) -> Vec<Run> {
    thread::scope(|scope| {
        let start = |command: String| scope.spawn(move || scratch.dzx(&command));
        let running: Vec<_> = commands.into_iter().map(start).collect();
        running.into_iter().map(|run| run.join().unwrap()).collect()
    })
}

#[test]
fn edits_to_one_file_all_survive() {
    let scratch = game_of([&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], &[0.0]]);
    let command = |x| format!("set game/{} --where pos.x={x} pos.x=1{x} --in-place", ROOMS[0]);
    for run in at_once(&scratch, (1..=6).map(command)) {
        run.ok();
    }
    assert_eq!(stored(&scratch, "game", 0), Some(archive(&[11.0, 12.0, 13.0, 14.0, 15.0, 16.0])));
}

#[test]
fn an_edit_through_the_folder_and_one_to_the_file_survive_or_fail() {
    let scratch = game_of([&[1.0, 2.0, 3.0, 4.0], &[0.0]]);
    let sources = ["game", "game/res", "game/res/Stage/sea", "game/res/Stage/sea/Room0.arc"];
    let command = |(x, source)| format!("set {source} --where pos.x={x} pos.x=1{x} --in-place");
    let outcome = |(x, run): (u8, Run)| match run.code {
        0 => f32::from(x + 10),
        _ => {
            run.fails("has changed since it was read");
            f32::from(x)
        }
    };
    let xs: Vec<_> =
        (1..).zip(at_once(&scratch, (1..).zip(sources).map(command))).map(outcome).collect();
    assert_eq!(stored(&scratch, "game", 0), Some(archive(&xs)));
}

#[test]
fn writers_of_one_mod_are_all_in_its_xml() {
    let scratch = game();
    let name = |room| format!("res/Stage/sea/Room{room}.arc");
    (2..6).for_each(|room| scratch.write(&format!("game/{}", name(room)), archive(&[0.5])));
    for run in at_once(&scratch, (0..6).map(|room| set("game", room, 9.0, "-o mod"))) {
        run.ok();
    }
    let xml = scratch.text("mod/riivolution.xml");
    assert!((0..6).all(|room| xml.contains(&name(room))), "{xml}");
}

#[cfg(unix)]
#[test]
fn a_limit_on_file_size_gives_a_message_and_leaves_nothing() {
    let scratch = game();
    let before = scratch.files("");
    let script = format!("ulimit -f 16; exec \"$0\" {}", set("game.iso", 0, 2.0, "-o new/mod.iso"));
    Run::of(script.clone(), scratch.command("sh").args(["-c", &script, crate::support::DZX]), b"")
        .fails("nothing was changed");
    assert!(scratch.files("") == before && !scratch.path("new").exists());
}

#[test]
fn what_a_killed_process_leaves_is_not_part_of_a_mod() {
    let scratch = game();
    scratch.write("mod/res/Stage/sea/.dzx-a1B2c3.tmp", archive(&[7.0]));
    scratch.dzx(&set("game", 0, 2.0, "-o mod")).ok();
    scratch.dzx("set mod --where name=Bk pos.x=3 --in-place").ok();
    assert!(!scratch.text("mod/riivolution.xml").contains(".tmp"));
}
