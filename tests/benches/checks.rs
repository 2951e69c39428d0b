//! Checking a game of 50 stages, beside verifying it.

#[allow(dead_code, reason = "shared with the tests")]
#[path = "../suite/build/layout.rs"]
mod build;

use std::fs;

use divan::Bencher;
use dzx_core::{Schemas, source::Source, text};
use tempfile::TempDir;

fn game() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let write = |path: String, chunks: &[build::Chunk]| {
        let path = folder.path().join("res/Stage").join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, build::file(chunks)).unwrap();
    };
    let names = ["Bk", "kusax7", "item", "kotubo"].iter().cycle().take(40);
    let actors: Vec<_> =
        names.map(|name| build::actor(name, u32::MAX, [0.0; 3], [0, 0, 0xFFFF])).collect();
    for stage in 0..50 {
        write(
            format!("S{stage}/Stage/stage.dzs"),
            &[build::stage_settings(stage % 9), build::room_table(&[&[0xC0]])],
        );
        for room in 0..10 {
            let exits =
                build::table("SCLS", &[build::exit(&format!("S{}", (stage + 1) % 50), room, 0)]);
            let spawns = build::table("PLYR", &[build::spawn(0, room, [0.0; 3])]);
            write(
                format!("S{stage}/Room{room}/room.dzr"),
                &[build::room_settings(), exits, spawns, build::table("ACTR", &actors)],
            );
        }
    }
    folder
}

#[divan::bench]
fn verify(bencher: Bencher) {
    let game = game();
    bencher.bench(|| {
        Source::open(game.path()).unwrap().scan(|found| {
            let options = text::Options::default();
            Ok(dzx_core::verify::round_trip(
                &found.layout()?,
                found.bytes(),
                Schemas::builtin(),
                &options,
            )
            .is_ok())
        })
    });
}

#[divan::bench]
fn check(bencher: Bencher) {
    let game = game();
    bencher.bench(|| {
        dzx_core::check::run(&Source::open(game.path()).unwrap(), &Default::default()).unwrap()
    });
}

fn main() {
    divan::main();
}
