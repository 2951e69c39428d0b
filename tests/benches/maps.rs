//! Drawing a room of 480 actors on 10,000 triangles, beside verifying the same archive.

#[allow(dead_code, reason = "shared with the tests")]
#[path = "../suite/build"]
mod build {
    pub mod archive;
    pub mod collision;
    pub mod layout;
}

use std::sync::LazyLock;

use build::{
    archive::{Noise, rarc, yaz0},
    collision::{Surface, dzb, slab},
    layout::{actor, file, room_settings, table},
};
use dzx_core::{
    Schemas,
    map::{Map, Options},
    source::Source,
    text, verify,
};

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| {
    let lift = |[x, _, z]: [f32; 3]| [x, 400.0 * (x / 900.0).sin() * (z / 700.0).cos(), z];
    let square = |place: u16| {
        let [x, z] = [place % 100, place / 100].map(|step| 80.0 * f32::from(step));
        let level = slab([x, z], [x + 80.0, z + 80.0], 0.0, Surface::default());
        level.map(|(corners, surface)| (corners.map(lift), surface))
    };
    let floor = dzb(0, &(0..5000).flat_map(square).collect::<Vec<_>>());
    let mut noise = Noise(1);
    let actors = ["Bk", "kusax7", "kotubo", "Oyashi"].repeat(120).into_iter().map(|name| {
        actor(name, u32::MAX, [8000, 1, 4000].map(|bound| noise.below(bound) as f32), [0; 3])
    });
    let room = file(&[room_settings(), table("ACTR", &actors.collect::<Vec<_>>())]);
    let model = noise.model(500_000);
    let members = [("bdl/model.bdl", &*model), ("dzb/room.dzb", &floor), ("dzr/room.dzr", &room)];
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("Room0.arc"), yaz0(&rarc(&members))).unwrap();
    folder
});

fn source() -> Source {
    Source::open(FOLDER.path().join("Room0.arc")).unwrap()
}

#[divan::bench]
fn verify() -> bool {
    let (room, options) = (source().single().unwrap(), text::Options::default());
    verify::round_trip(&room.layout, &room.original, Schemas::builtin(), &options)
        .unwrap()
        .is_none()
}

#[divan::bench]
fn picture() -> String {
    Map::read(&source(), Options::default()).unwrap().svg().unwrap()
}

#[divan::bench]
fn page() -> String {
    Map::read(&source(), Options::default()).unwrap().html().unwrap()
}

fn main() {
    assert!(verify());
    divan::main();
}
