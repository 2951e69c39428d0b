//! Reading The Wind Waker's collision.

use dzx_core::{Game, Member, Schemas, collision::Collision, diagnostic::Cause};

use crate::build::{
    collision::{LAVA, LIGHT_SHAFT, Surface, WATER, dzb, slab},
    layout::{poke, word},
};

fn read(bytes: &[u8]) -> Result<Collision, Cause> {
    Collision::from_dzb(Schemas::builtin().game(Game::WindWaker), bytes)
}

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
    let collision = read(&stack(&[&[plain, plain, passed][..], &flagged].concat())).unwrap();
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
    let collision = read(&dzb(0, &[slope, ceiling].map(|it| (it, Surface::default())))).unwrap();
    assert_eq!(collision.floor_under([25.0, 900.0, 50.0]).unwrap().0, 75.0);
}

#[test]
fn a_triangle_has_the_fields_of_its_surface_and_the_room_of_its_group() {
    let collision = read(&stack(&[Surface::exit(0x3C), Surface::flagged(WATER)])).unwrap();
    let found = collision.triangles().step_by(2).map(|it| (it.get("exit"), it.room()));
    assert_eq!(Vec::from_iter(found), [(Some(0x3C), Some(7)), (None, Some(7))]);
}

#[test]
fn uses_name_each_entry_once_and_leave_out_special_exits() {
    let busy = Surface {
        stage_camera: Some(1),
        room_camera: Some(2),
        lighting: Some(3),
        restart_spawn: Some(4),
        path: Some(5),
        room_list: Some(6),
        ..Surface::exit(0x3A)
    };
    let collision = read(&stack(&[busy, Surface::exit(0x3B), Surface::exit(0x3A)])).unwrap();
    let uses = collision.outgoing();
    let found: Vec<_> = uses.iter().map(|it| (it.role, it.number, it.in_stage)).collect();
    let expected = [
        ("camera", 1, true),
        ("exit", 0x3A, false),
        ("environment", 3, true),
        ("spawn", 4, false),
        ("camera", 2, false),
        ("path", 5, false),
        ("room_list", 6, true),
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_modders_field_that_counts_from_one_names_the_entry_before() {
    let field =
        r#"(name: "exit", word: Surface(0), mask: 0x7E000, counts_from_one: true, role: "exit")"#;
    let scratch = crate::support::Scratch::new();
    scratch.write("wind-waker/tables/collision.ron", format!("(fields: [{field}])"));
    let schemas = Schemas::with_folder(scratch.path("")).unwrap();
    let file = stack(&[Surface::exit(0), Surface::exit(3)]);
    let collision = Collision::from_dzb(schemas.game(Game::WindWaker), &file).unwrap();
    assert_eq!(Vec::from_iter(collision.outgoing().iter().map(|it| it.number)), [2]);
}

#[test]
fn damage_is_named() {
    let file = stack(&[Surface::default()]);
    let [vertices, triangles, groups] = [0x04, 0x0C, 0x24].map(|at| word(&file, at) as usize);
    let damaged = [
        file[..20].to_vec(),
        poke(&file, 0x08, &[0xFF; 4]),
        poke(&file, triangles + 2, &[0, 4]),
        poke(&file, triangles + 16, &[0, 1]),
        poke(&file, triangles + 8, &[0, 3]),
        poke(&file, vertices + 12, &f32::NAN.to_be_bytes()),
        poke(&file, groups + 0x24, &[0, 2]),
        poke(&file, groups + 0x24, &[0, 9]),
    ];
    let messages = damaged.map(|file| read(&file).unwrap_err().to_string());
    insta::assert_snapshot!(messages.join("\n"), @r"
    the collision has 20 bytes, too few for its header
    the collision declares 4294967295 triangles at 0x6c, but only 19 fit
    triangle 0 of the collision names vertex 4, but there are only 4
    triangle 1 of the collision names property 1, but there are only 1
    triangle 0 of the collision names group 3, but there are only 3
    vertex 1 of the collision is not a finite position
    group 0 of the collision has more than 32 groups above it, or is above itself
    group 0 of the collision names parent group 9, but there are only 3
    ");
}

#[test]
fn no_changed_byte_causes_a_panic() {
    let file = stack(&[Surface::exit(1), Surface::flagged(WATER)]);
    let mut refused = 0;
    for (at, byte) in (0..file.len()).flat_map(|at| [(at, 0x7F), (at, 0xFF)]) {
        match read(&poke(&file, at, &[byte])) {
            Ok(collision) => drop((collision.outgoing(), collision.floor_under([9.0; 3]))),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 100, "{refused}");
}
