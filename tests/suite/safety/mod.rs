//! No command loses work or gives a wrong game by default.

mod concurrency;
mod copies;
mod differences;
mod jobs;
mod loadable;
mod outputs;
mod sequences;
mod terminal;

use crate::{
    build::{
        archive::{rarc, read_rarc},
        disc,
        layout::{actor, exit, file, table},
    },
    support::{Run, Scratch},
};

const ROOMS: [&str; 2] = ["res/Stage/sea/Room0.arc", "res/Stage/sea/Room1.arc"];
const STAGE: &str = "res/Stage/sea/Stage.arc";
const TEXTS: [&str; 2] = [
    "text/res/Stage/sea/Room0.arc/dzr/room.dzr.ron",
    "text/res/Stage/sea/Room1.arc/dzr/room.dzr.ron",
];

/// A room with a Bokoblin at each x.
fn room(xs: &[f32]) -> Vec<u8> {
    let at = |&x| actor("Bk", 0xFFFF_FF00, [x, 0.0, 0.0], [0; 3]);
    file(&[table("ACTR", &xs.iter().map(at).collect::<Vec<_>>())])
}

fn archive(xs: &[f32]) -> Vec<u8> {
    rarc(&[("bdl/model.bdl", b"model"), ("dzb/room.dzb", b"floor"), ("dzr/room.dzr", &room(xs))])
}

fn stage_archive(events: &[u8]) -> Vec<u8> {
    let stage = file(&[table("SCLS", &[exit("sea", 0, 0)])]);
    rarc(&[("dat/event_list.dat", events), ("dzs/stage.dzs", &stage)])
}

/// A game with these two rooms, as the folder `game` and as `game.iso`.
fn game_of(rooms: [&[f32]; 2]) -> Scratch {
    let (rooms, stage) = (rooms.map(archive), stage_archive(b"events"));
    let files = [(ROOMS[0], &rooms[0][..]), (ROOMS[1], &rooms[1]), (STAGE, &stage)];
    let scratch = Scratch::with(&[("game.iso", &disc::gamecube("GZLE01", &files))]);
    files.iter().for_each(|(name, bytes)| scratch.write(&format!("game/{name}"), bytes));
    scratch
}

/// The actor of room 0 stands at x = 0.5, and that of room 1 at 1.5.
fn game() -> Scratch {
    game_of([&[0.5], &[1.5]])
}

/// The game, with its dump in `text`.
fn dumped() -> Scratch {
    let scratch = game();
    scratch.dzx("dump game -o text").ok();
    scratch
}

/// The command that moves a room's actor.
fn set(source: &str, room: usize, x: f32, rest: &str) -> String {
    format!("set {source} --room {room} --where name=Bk pos.x={x} {rest}")
}

/// A patch that moves the actor of each of these rooms.
fn patch(moves: &[(usize, f32)]) -> String {
    let step = |(room, x): &(usize, f32)| {
        format!("In(room: {room}, steps: [Set(where: \"name = Bk\", new: (pos: ({x:?}, 0, 0)))]),")
    };
    format!(
        "Patch(format: 2, game: WindWaker, steps: [{}])",
        String::from_iter(moves.iter().map(step))
    )
}

/// A room's archive in a folder or an image, or the output itself if that is an archive.
fn stored(scratch: &Scratch, output: &str, room: usize) -> Option<Vec<u8>> {
    let read = |name: &str| std::fs::read(scratch.path(name)).ok();
    match output.rsplit('.').next() {
        Some("iso") => disc::read_gamecube(&read(output)?).remove(ROOMS[room]),
        Some("arc") => read(output),
        _ => read(&format!("{output}/{}", ROOMS[room])),
    }
}

/// Runs a command that has to fail with these words and change no file.
#[track_caller]
fn refused(scratch: &Scratch, command: &str, words: &str) -> Run {
    let before = scratch.files("");
    let run = scratch.dzx(command).fails(words);
    assert!(scratch.files("") == before, "{run}");
    run
}
