//! `set`, `add`, `remove` and `apply`, and the patches behind them.

mod format;
mod format_1;
mod games;
mod indexes;
mod jobs;
mod many_steps;
mod members;
mod mistakes;
mod mods;
mod sessions;
mod shifts;
mod stacking;
mod texts;

use crate::{
    build::{
        archive::{rarc, read_rarc},
        layout::{
            Be, Chunk, actor, entries, exit, file, room_settings, room_table, stage_settings,
            table, word,
        },
    },
    support::{Run, Scratch},
};

const ACTOR: usize = 0x20;
const SCALED: usize = 0x24;
const EXIT: usize = 0x0C;
const ORIGIN: [f32; 3] = [0.0; 3];

/// A save slot that no retail stage has.
const OWN_SLOT: u8 = 14;

/// A folder of archives of The Wind Waker, called `game`.
struct Game(Scratch);

impl Game {
    fn new() -> Self {
        Self(Scratch::new())
    }

    /// Adds a stage file that lists these rooms.
    fn stage(self, name: &str, rooms: &[u8], chunks: &[Chunk]) -> Self {
        let chunks = [&[stage_settings(OWN_SLOT), room_table(&[rooms])], chunks].concat();
        self.0.write(&format!("game/{name}/Stage.arc"), rarc(&[("dzs/stage.dzs", &file(&chunks))]));
        self
    }

    fn room(self, stage: &str, room: u8, chunks: &[Chunk]) -> Self {
        let archive = rarc(&[("dzr/room.dzr", &room_file(chunks))]);
        self.0.write(&format!("game/{stage}/Room{room}.arc"), archive);
        self
    }

    /// Applies a patch of these steps in place.
    fn apply(&self, steps: &str) -> Run {
        self.0.write("mod.ron", patch(steps));
        self.0.dzx("apply game mod.ron --in-place")
    }

    /// The layout in `STAGE/ARCHIVE`.
    fn layout(&self, archive: &str) -> Vec<u8> {
        let members = read_rarc(&self.0.read(&format!("game/{archive}.arc")));
        members.into_iter().find(|member| member.0.contains(".dz")).unwrap().1
    }

    fn entries(&self, archive: &str, magic: &str, size: usize) -> Vec<Vec<u8>> {
        entries(&self.layout(archive), magic, size).into_iter().map(<[u8]>::to_vec).collect()
    }
}

fn room_file(chunks: &[Chunk]) -> Vec<u8> {
    file(&[&[room_settings()], chunks].concat())
}

fn actors(entries: &[Vec<u8>]) -> Chunk {
    table("ACTR", entries)
}

/// A patch for The Wind Waker, whose first step is on line 2.
fn patch(steps: &str) -> String {
    format!("Patch(format: 2, game: WindWaker, steps: [\n{}\n])\n", steps.trim())
}

fn warp(exit: u32) -> Vec<u8> {
    actor("Warpmj", exit, ORIGIN, [0; 3])
}

fn exits(rooms: &[u8]) -> Chunk {
    table("SCLS", &rooms.iter().map(|&room| exit("sea", room, 0)).collect::<Vec<_>>())
}

fn events(names: &[&str]) -> Chunk {
    let event = |name| {
        Be::new().bytes(&[0xFF]).text(name, 15).bytes(&[0xFF, 0xFF, 0, 0xFF]).u32(u32::MAX).0
    };
    table("EVNT", &names.iter().map(event).collect::<Vec<_>>())
}

/// Something that starts this event of the stage file.
fn starter(event: u16) -> Chunk {
    actors(&[actor("AND_SW2", 0xFFFF_0002, ORIGIN, [event, 0, 0xFF])])
}

/// The parameter word of an actor.
fn params(actor: &[u8]) -> u32 {
    word(actor, 8)
}
