//! Any collision that is accepted can be asked anything.

#![no_main]

use std::hint::black_box;

use dzx_core::{Game, Member, Schemas, collision::Collision};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let collision = match Collision::from_dzb(Schemas::builtin().game(Game::WindWaker), bytes) {
        Ok(collision) => collision,
        Err(error) => return dzx_fuzz::assert_printable(&error),
    };
    for triangle in collision.triangles() {
        black_box((triangle.is_solid(), triangle.room(), triangle.normal()));
    }
    for [x, y, z] in collision.triangles().take(4).map(|triangle| triangle.centroid()) {
        let floor = collision.floor_under([x, y + 1.0, z]);
        assert!(floor.is_none_or(|(height, floor)| height < y + 1.0 && floor.faces_up()));
    }
    black_box(collision.outgoing());
});
