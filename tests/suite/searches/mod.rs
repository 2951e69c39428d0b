//! Queries, `dzx find` and `dzx flags`, on a small game.

mod find;
mod flags;
mod free;
mod queries;

use crate::{
    build::layout::{
        Be, Chunk, actor, exit, file, paths, room_settings, scaled, spawn, stage_settings, table,
    },
    support::Scratch,
};

const HERE: [f32; 3] = [0.0; 3];

/// A chest in room 3. It holds a red rupee, and sets no switch.
fn chest(flag: u32, behavior: u32, appears_on: u32) -> Vec<u8> {
    actor("takara", 0xFF00_0000 | appears_on << 12 | flag << 7 | behavior, HERE, [3, 0, 0x04FF])
}

fn pickup(item: u32, flag: u32, pos: [f32; 3]) -> Vec<u8> {
    actor("item", 0x03FF_8000 | flag << 8 | item, pos, [0, 0, 0xFF])
}

fn button(switch: u32) -> Vec<u8> {
    actor("Kbota_A", switch << 8 | 0xFF, HERE, [0, 0x4000, 0xFF])
}

/// An `AND_SW2`. With a `first` of 0xFF, its run follows the switch that it sets.
fn gate(first: u32, count: u32, sets: u32) -> Vec<u8> {
    actor("AND_SW2", first << 24 | sets << 16 | count, HERE, [0xFF, 0, 0xFF])
}

fn bokoblin(kind: u32, pos: [f32; 3]) -> Vec<u8> {
    actor("Bk", 0xFFFF_FF00 | kind, pos, [0, 0, 0xFF])
}

fn salvage(flag: u32) -> Vec<u8> {
    scaled(actor("Salvag2", 0x300F_F041 | flag << 20, HERE, [0; 3]), [10; 3])
}

fn event(name: &str, switch: u8) -> Vec<u8> {
    Be::new().bytes(&[0xFF]).text(name, 15).bytes(&[0, 0, 0xFF, switch, 0xFF, 0, 0, 0]).0
}

fn put_stage(scratch: &Scratch, stage: &str, slot: u8, chunks: &[Chunk]) {
    let chunks = [&[stage_settings(slot)], chunks].concat();
    scratch.write(&format!("game/{stage}/Stage/dzs/stage.dzs"), file(&chunks));
}

fn put_room(scratch: &Scratch, stage: &str, room: u8, chunks: &[Chunk]) {
    let chunks = [&[room_settings()], chunks].concat();
    scratch.write(&format!("game/{stage}/Room{room}/dzr/room.dzr"), file(&chunks));
}

/// The sea (slot 0), a dungeon and its miniboss (slot 3), and a test stage (slot 0).
fn game() -> Scratch {
    let scratch = Scratch::new();
    put_stage(&scratch, "sea", 0, &[table("EVNT", &[event("DEPARTURE", 0x01)])]);
    let [heads, points] = paths(&[&[[0.0, 0.0, 0.0], [900.0, 0.0, 0.0]]]);
    let outset = [
        table("SCLS", &[exit("M_NewD2", 0, 1)]),
        heads,
        points,
        table("PLYR", &[spawn(0, 44, [5.0, 0.0, 5.0])]),
        table(
            "ACTR",
            &[
                actor("kusax1", 0xFC0, [100.0, 0.0, 0.0], [0; 3]),
                actor("kusax7", 0xFC1, [200.0, 0.0, 0.0], [0; 3]),
                button(0x2A),
                pickup(7, 2, [1000.0, 0.0, 0.0]),
                button(0xC0),
            ],
        ),
        table("ACT2", &[bokoblin(0, [0.0, 50.5, 0.0])]),
        table("TRES", &[chest(0, 1, 0x2A), chest(0, 7, 0xFF)]),
    ];
    put_room(&scratch, "sea", 44, &outset);
    put_room(
        &scratch,
        "sea",
        29,
        &[
            table("ACTR", &[gate(0xFF, 2, 0x28), button(0xC1)]),
            table("SCOB", &[salvage(0), salvage(1)]),
        ],
    );

    put_stage(&scratch, "M_NewD2", 3, &[table("TRES", &[chest(1, 1, 0xC5)])]);
    put_room(
        &scratch,
        "M_NewD2",
        3,
        &[table("ACTR", &[bokoblin(10, HERE), bokoblin(0, HERE), button(0xC5), button(0x2A)])],
    );
    put_stage(&scratch, "M_Dra09", 3, &[]);
    put_room(
        &scratch,
        "M_Dra09",
        9,
        &[
            table("ACTR", &[pickup(0x4B, 5, HERE), pickup(1, 5, HERE)]),
            table("TRES", &[chest(2, 0, 0xFF)]),
        ],
    );
    put_stage(&scratch, "K_Test2", 0, &[]);
    put_room(
        &scratch,
        "K_Test2",
        0,
        &[table("ACTR", &[bokoblin(0, HERE), button(0x03), pickup(1, 0x21, HERE)])],
    );
    scratch
}

fn transcript(scratch: &Scratch, lines: &[&str]) -> String {
    lines.iter().map(|line| scratch.dzx(line).to_string()).collect::<Vec<_>>().join("\n")
}
