//! Ocarina of Time.

mod assets;
mod flags;
mod framing;
mod hazards;
mod laws;
mod references;
mod roms;
mod rules;
mod sources;
mod space;

use crate::{
    build::ocarina::{Command, scene},
    support::Scratch,
};

/// A folder `0x02-Belly` with a scene of these headers, and its rooms.
fn folder(headers: &[Vec<Command>], rooms: &[Vec<u8>]) -> Scratch {
    let scratch = Scratch::with(&[("0x02-Belly/scene.zscene", &scene(headers))]);
    for (number, room) in rooms.iter().enumerate() {
        scratch.write(&format!("0x02-Belly/room_{number}.zroom"), room);
    }
    scratch
}

/// Each finding of `dzx check ARGUMENTS`, as its code and message.
fn findings(scratch: &Scratch, arguments: &str) -> Vec<String> {
    let run = scratch.dzx(&format!("check --json {arguments}"));
    assert!(run.code < 2, "{run}");
    let line = |it: &serde_json::Value| {
        ["code", "message"].map(|key| it[key].as_str().unwrap()).join(": ")
    };
    run.json().iter().map(line).collect()
}
