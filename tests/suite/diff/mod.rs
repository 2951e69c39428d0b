//! `dzx diff`, and the pairing of entries beneath it.

mod command;
mod editors;
mod entries;
mod patches;
mod round_trip;

use dzx_core::{Game, Kind, Layout, binary, diff::Diff};

use crate::build::layout::{Chunk, actor, file};

fn read(game: Game, bytes: &[u8]) -> Layout {
    let options =
        binary::Options { game: Some(game), kind: Some(Kind::Room), ..Default::default() };
    binary::read(bytes, &options).unwrap()
}

fn room(chunks: &[Chunk]) -> Layout {
    read(Game::WindWaker, &file(chunks))
}

fn shown(old: &[Chunk], new: &[Chunk]) -> String {
    Diff::between(&room(old), &room(new)).to_string()
}

/// An actor with no named parameters.
fn crab(x: f32) -> Vec<u8> {
    actor("kani", u32::MAX, [x, 0.0, 0.0], [0; 3])
}

fn chest(item: u8, x: f32) -> Vec<u8> {
    actor("takara", 0xFF0F_F080, [x, 0.0, 0.0], [0, 0, u16::from(item) << 8 | 0xFF])
}

/// A Bokoblin that walks a path.
fn guard(path: u8, x: f32) -> Vec<u8> {
    actor("Bk", 0xFF00_FF00 | u32::from(path) << 16, [x, 0.0, 0.0], [0, 0, 0xFF])
}

const RED_RUPEE: u8 = 0x04;
const PIECE_OF_HEART: u8 = 0x07;
