//! Any collision that is accepted can be asked anything.

#![no_main]

use std::{hint::black_box, sync::LazyLock};

use dzx_core::{Game, Schemas, collision::Reader};

static READER: LazyLock<Reader> =
    LazyLock::new(|| Reader::new(Schemas::builtin().game(Game::WindWaker)).unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let collision = match READER.read(bytes) {
        Ok(collision) => collision,
        Err(error) => return dzx_fuzz::assert_printable(&error),
    };
    for triangle in collision.triangles() {
        black_box((triangle.terrain(), triangle.room(), triangle.normal()));
    }
    for [x, y, z] in collision.triangles().take(4).map(|triangle| triangle.middle()) {
        let floor = collision.floor_under([x, y + 1.0, z]);
        assert!(floor.is_none_or(|floor| floor.height < y + 1.0 && floor.triangle.faces_up()));
    }
    assert!(collision.uses().iter().all(|it| it.triangles <= collision.triangles().len()));
});
