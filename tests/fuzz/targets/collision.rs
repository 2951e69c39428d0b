//! Any collision that is accepted comes back exactly, can be asked anything, and can get a new tree.

#![no_main]

use std::hint::black_box;

use dzx_core::{Game, Kind, binary, collision::Collision};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for kind in [Kind::Collision, Kind::Kcl, Kind::Plc] {
        let options = binary::Options {
            game: Some(Game::TwilightPrincess),
            kind: Some(kind),
            ..Default::default()
        };
        let mut layout = match binary::read(bytes, &options) {
            Ok(layout) => layout,
            Err(error) => {
                dzx_fuzz::assert_printable(&error);
                continue;
            }
        };
        assert_eq!(binary::write(&layout).unwrap(), bytes);
        Collision::new(&layout, None).iter().for_each(ask);
        if kind != Kind::Plc {
            layout.table_or_add("VERT", None).unwrap().add();
            if let Ok(rebuilt) = binary::write(&layout) {
                binary::read(&rebuilt, &options).unwrap();
            }
        }
    }
});

fn ask(collision: &Collision) {
    for triangle in collision.triangles() {
        black_box((triangle.is_solid(), triangle.room(), triangle.normal()));
    }
    for [x, y, z] in collision.triangles().take(4).map(|triangle| triangle.centroid()) {
        let floor = collision.floor_under([x, y + 1.0, z]);
        assert!(floor.is_none_or(|(height, floor)| height < y + 1.0 && floor.faces_up()));
    }
    black_box(collision.mesh());
}
