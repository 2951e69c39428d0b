//! Collision as geometry.

use super::*;
use crate::build::collision::{LAVA, LIGHT_SHAFT, WATER};

/// One square for each surface, 100 units above the one before.
fn stack(surfaces: &[Surface]) -> Vec<u8> {
    let level = |(&surface, step)| slab([0.0; 2], [90.0; 2], 100.0 * f32::from(step), surface);
    dzb(7, &surfaces.iter().zip(0_u8..).flat_map(level).collect::<Vec<_>>())
}

#[test]
fn the_floor_is_the_highest_solid_one_strictly_below() {
    let plain = Surface::default();
    let passed = Surface { link_passes: true, ..plain };
    let flagged = [WATER, LAVA, LIGHT_SHAFT].map(Surface::flagged);
    let collision = view(&stack(&[&[plain, plain, passed][..], &flagged].concat()));
    let under = |point| collision.floor_under(point).map(|(height, _)| height);
    assert_eq!(under([10.0, 9000.0, 80.0]), Some(100.0));
    assert_eq!(under([90.0, 100.0, 90.0]), Some(0.0));
    assert_eq!(under([45.0, 0.0, 45.0]), None);
    assert_eq!(under([90.1, 50.0, 45.0]), None);
    assert_eq!(under([f32::NAN, 50.0, 45.0]), None);
}

#[test]
fn a_slope_has_its_own_height_and_a_ceiling_is_no_floor() {
    let slope = [[0.0, 0.0, 0.0], [0.0, 50.0, 100.0], [100.0, 200.0, 0.0]];
    let ceiling = [[0.0, 500.0, 0.0], [100.0, 500.0, 0.0], [0.0, 500.0, 100.0]];
    let collision = view(&dzb(0, &[slope, ceiling].map(|it| (it, Surface::default()))));
    assert_eq!(collision.floor_under([25.0, 900.0, 50.0]).unwrap().0, 75.0);
}

#[test]
fn a_triangle_has_the_fields_of_its_surface_and_the_room_of_its_group() {
    let collision = view(&stack(&[Surface::exit(0x3C), Surface::flagged(WATER)]));
    let found = collision.triangles().step_by(2).map(|it| (it.exit(), it.room()));
    assert_eq!(Vec::from_iter(found), [(Some(0x3C), Some(7)), (None, Some(7))]);
}

#[test]
fn a_kcl_has_the_corners_of_its_prisms_and_the_surfaces_of_its_plc() {
    let water = [0x3FFF, 0xFF, 0xFFFF_FF00, 0, 0x100];
    let faces = [square(0.0, 0), square(50.0, 1)].concat();
    let files =
        [(Kind::Kcl, kcl(&faces)), (Kind::Plc, plc(&[twilight_surface(3, Some(2)), water]))];
    let [triangles, surfaces] = files.map(|(kind, bytes)| read(TWILIGHT, kind, &bytes).unwrap());
    let collision = Collision::new(&triangles, Some(&surfaces)).unwrap();
    assert_eq!(collision.vertices().len(), 10, "each square stores its first corner twice");
    let (height, floor) = collision.floor_under([10.0, 900.0, 80.0]).unwrap();
    assert_eq!((height, floor.exit(), floor.room()), (0.0, Some(2), Some(3)));
    assert_eq!(floor.corners(), faces[0].0);

    let short = read(TWILIGHT, Kind::Plc, &plc(&[water])).unwrap();
    let errors =
        [None, Some(&short)].map(|plc| Collision::new(&triangles, plc).unwrap_err().to_string());
    assert!(errors[0].contains("no surfaces"), "{errors:?}");
    assert_eq!(errors[1], "triangle 2 names surface 1, but there are only 1");
}
