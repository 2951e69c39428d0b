//! Folders, discs and write-back, and the commands that only read and write them.

mod commands;
mod discs;
mod git;
mod mods;
mod nested;
mod overlay;
mod places;
mod scans;
mod transactions;

use std::collections::BTreeMap;

use crate::{
    build::{
        archive::{Noise, rarc, read_rarc, yaz0},
        disc,
        layout::{actor, chunk, exit, file, table},
    },
    support::Scratch,
};

/// A room with a Bokoblin at each x.
fn room(xs: &[f32]) -> Vec<u8> {
    let actors: Vec<_> =
        xs.iter().map(|&x| actor("Bk", 0xFFFF_FF00, [x, 0.0, 0.0], [0; 3])).collect();
    file(&[table("ACTR", &actors)])
}

fn stage() -> Vec<u8> {
    file(&[table("SCLS", &[exit("sea", 44, 1)])])
}

fn room_archive(xs: &[f32]) -> Vec<u8> {
    rarc(&[
        ("bdl/model.bdl", &Noise(1).model(300)),
        ("dzb/room.dzb", b"floor"),
        ("dzr/room.dzr", &room(xs)),
    ])
}

fn member(archive: &[u8], path: &str) -> Vec<u8> {
    read_rarc(archive).into_iter().find(|member| member.0 == path).unwrap().1
}

const ROOM_2: &str = "res/Stage/sea/Room2.arc";
const ROOM_44: &str = "res/Stage/sea/Room44.arc";

/// A small Wind Waker, by the paths on its disc. Each room's actor stands at the room's number.
fn game() -> BTreeMap<String, Vec<u8>> {
    let files = [
        ("Audiores/§.afc", Noise(2).bytes(500)),
        ("res/Object/Link.arc", b"not an archive".to_vec()),
        ("res/Stage/M_NewD2/Room0.arc", room_archive(&[0.5])),
        (ROOM_2, yaz0(&room_archive(&[2.5]))),
        (ROOM_44, room_archive(&[44.5])),
        (
            "res/Stage/sea/Stage.arc",
            rarc(&[("dat/event_list.dat", b"events"), ("dzs/stage.dzs", &stage())]),
        ),
    ];
    files.into_iter().map(|(path, bytes)| (path.to_owned(), bytes)).collect()
}

fn borrowed(files: &BTreeMap<String, Vec<u8>>) -> Vec<(&str, &[u8])> {
    files.iter().map(|(path, bytes)| (&**path, &**bytes)).collect()
}

/// The game as `game.iso`, and extracted in `game/`.
fn with_game() -> Scratch {
    let scratch = Scratch::with(&[("game.iso", &disc::gamecube("GZLE01", &borrowed(&game())))]);
    extract(&scratch, "game/files", "game/sys");
    scratch
}

fn extract(scratch: &Scratch, files: &str, system: &str) {
    for (path, bytes) in game() {
        scratch.write(&format!("{files}/{}", path.replace('§', "海")), bytes);
    }
    for (name, _, bytes) in disc::system_files("GZLE01", false) {
        scratch.write(&format!("{system}/{name}"), bytes);
    }
}

/// The game, with its dump in `text/`.
fn with_dump() -> Scratch {
    let scratch = with_game();
    scratch.dzx("dump game.iso -o text").ok();
    scratch
}

fn text_of(archive: &str) -> String {
    format!("text/{archive}/dzr/room.dzr.ron")
}

/// Adds actors at x = 7 to a room's text.
fn add_actors(scratch: &Scratch, text: &str, count: usize) {
    let whole = scratch.text(text);
    let line = whole.lines().find(|line| line.contains("\"Bk\"")).unwrap();
    let x = line.split_once("pos: (").unwrap().1.split_once(',').unwrap().0;
    let added = format!("\n{}", line.replace(&format!("pos: ({x}"), "pos: (7.0")).repeat(count);
    scratch.edit(text, line, &format!("{line}{added}"));
}

fn names(files: BTreeMap<String, Vec<u8>>) -> Vec<String> {
    files.into_keys().collect()
}
