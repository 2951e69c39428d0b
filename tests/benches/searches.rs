//! Searching a room, beside the round trip through text that `dzx verify` makes of it.

use std::{hint::black_box, sync::LazyLock};

use dzx_core::{
    Layout, Schemas, binary,
    flags::{Rules, Survey},
    query::{Place, Query},
    text, verify,
};

use crate::build::layout as build;

static ROOM: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let names = ["Bk", "kusax7", "item", "kotubo", "Kbota_A", "takara", "Oyashi", "keeth"];
    let actors = (0..10_000_u32).zip(names.iter().cycle()).map(|(number, name)| {
        build::actor(name, number.wrapping_mul(0x9E37_79B9), [number as f32, 0.0, 0.5], [0; 3])
    });
    build::file(&[build::room_settings(), build::table("ACTR", &actors.collect::<Vec<_>>())])
});

fn room() -> Layout {
    binary::read(black_box(&ROOM), &binary::Options::default()).unwrap()
}

#[divan::bench]
fn round_trip() -> bool {
    let options = text::Options::default();
    verify::round_trip(&room(), &ROOM, Schemas::builtin(), &options).unwrap().is_none()
}

#[divan::bench(args = ["name ~ kusa*", "item_id = PieceOfHeart", "switch = 0x2A", "near(0, 0, 0, 500)"])]
fn find(query: &str) -> usize {
    Query::parse(query).unwrap().find(&room(), Place::default()).len()
}

#[divan::bench]
fn flags() -> usize {
    let room = room();
    let rules = Rules::load(room.schema()).unwrap();
    Survey::new(&rules, [(&room, Place::new(&room, Some("sea"), Some(44)))]).uses().count()
}
