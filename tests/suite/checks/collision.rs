//! A fault and a near miss for each rule about collision.

use dzx_core::Game;

use super::{
    codes::BuiltCase,
    game::{as_text, path_of},
};
use crate::{
    build::{
        collision::{
            Surface, dzb, dzb_arranged, kcl, plc, skyward_surface, slab, twilight_surface,
        },
        layout::{poke, word},
    },
    support::Scratch,
};

/// The small game, with these files beside the text of room 0.
fn with_files(game: Game, files: &[(&str, Vec<u8>)]) -> Scratch {
    let (scratch, layout) = (as_text(game, ""), path_of(game, "room0").0);
    let archive = layout.rsplitn(3, '/').last().unwrap();
    files.iter().for_each(|(path, bytes)| scratch.write(&format!("game/{archive}/{path}"), bytes));
    scratch
}

fn floor(height: f32) -> [([[f32; 3]; 3], Surface); 2] {
    slab([-50.0; 2], [50.0; 2], height, Surface::default())
}

fn prisms(height: f32) -> Vec<u8> {
    kcl(&floor(height).map(|(corners, _)| (corners, 0)))
}

fn with_kcl(game: Game, kcl: Vec<u8>, edit: impl Fn(&mut [u32; 5])) -> Scratch {
    let (path, mut surface) = match game {
        Game::SkywardSword => ("dat/room.plc", skyward_surface(None)),
        _ => ("plc/room.plc", twilight_surface(0, None)),
    };
    edit(&mut surface);
    with_files(game, &[("kcl/room.kcl", kcl), (path, plc(&[surface]))])
}

/// A DZB whose only block starts at this triangle.
fn starting_at(triangle: u8) -> Vec<u8> {
    let file = dzb(0, &floor(0.0));
    poke(&file, word(&file, 0x14) as usize, &[0, triangle])
}

pub const DZB: &[BuiltCase] = &[("lost-triangles", |game, broken| {
    with_files(game, &[("dzb/room.dzb", starting_at(broken.into()))])
})];

pub const WIND_WAKER: &[BuiltCase] = &[
    ("floor-in-other-room", |game, broken| {
        with_files(game, &[("dzb/room.dzb", dzb(broken.into(), &floor(0.0)))])
    }),
    ("misaligned-collision", |game, broken| {
        let file = dzb_arranged(0, &floor(0.0), [0, 1, 3, 5, 2, 4], &[0; 4]);
        // The block is 0, as are the bytes after it.
        let blocks = word(&file, 0x14) + if broken { 1 } else { 2 };
        with_files(game, &[("dzb/room.dzb", poke(&file, 0x14, &blocks.to_be_bytes()))])
    }),
];

pub const KCL: &[BuiltCase] = &[
    ("unreadable-collision", |game, broken| {
        with_kcl(
            game,
            prisms(0.0)[..if broken { 0x30 } else { prisms(0.0).len() }].to_vec(),
            |_| {},
        )
    }),
    ("lost-triangles", |game, broken| {
        let file = prisms(0.0);
        with_kcl(game, poke(&file, file.len() - 3, &[if broken { 0 } else { 2 }]), |_| {})
    }),
    ("path-out-of-range", |game, broken| {
        with_kcl(game, prisms(0.0), |it| it[2] ^= u32::from(broken) << 16)
    }),
    ("camera-out-of-range", |game, broken| {
        with_kcl(game, prisms(0.0), |it| it[2] ^= u32::from(broken) << 8)
    }),
];

pub const TWILIGHT_PRINCESS: &[BuiltCase] = &[
    ("no-exit-table", |game, broken| with_kcl(game, prisms(0.0), |it| it[0] ^= u32::from(broken))),
    ("floor-in-other-room", |game, broken| {
        with_kcl(game, prisms(0.0), |it| it[4] ^= u32::from(broken) << 20)
    }),
    ("spawn-without-floor", |game, broken| {
        with_kcl(game, prisms(if broken { 70.0 } else { 50.0 }), |_| {})
    }),
    ("too-many-triangles", |game, broken| {
        with_kcl(game, kcl(&vec![(floor(0.0)[0].0, 0); 16383 + usize::from(broken)]), |_| {})
    }),
];

pub const SKYWARD_SWORD: &[BuiltCase] = &[("exit-out-of-range", |game, broken| {
    with_kcl(game, prisms(0.0), |it| it[0] ^= u32::from(broken) << 6)
})];

#[test]
fn collision_with_no_room_is_checked_alone() {
    let scratch =
        Scratch::with(&[("a/door.dzb", &starting_at(1)), ("b/door.dzb", &starting_at(0))]);
    for source in ["a", "a/door.dzb"] {
        assert!(scratch.dzx(&format!("check {source}")).ok().stdout.contains("lost-triangles"));
    }
    assert!(!scratch.dzx("check b").ok().stdout.contains("lost-triangles"));
    scratch.write("b/door.dzb", "damaged");
    scratch.dzx("check b").fails("too few for its header");
}

#[test]
fn a_lone_kcl_is_checked_with_the_plc_beside_it() {
    let scratch = Scratch::with(&[("a/kcl/room.kcl", &prisms(0.0))]);
    let is_unreadable =
        || scratch.dzx("check a/kcl/room.kcl").ok().stdout.contains("unreadable-collision");
    assert!(is_unreadable());
    scratch.write("a/dat/room.plc", plc(&[skyward_surface(None)]));
    assert!(!is_unreadable());
}

#[test]
fn a_floor_between_two_cubes_may_be_listed_in_either() {
    // The area starts 16384 below 0, and is split there. Only the four lower cubes have a list.
    let octree = word(&prisms(0.0), 12) as usize;
    let lost = |height: f32| {
        let words = (0..8_u32).map(|part| 0x8000_0000_u32 | if part & 2 == 0 { 30 } else { 34 });
        let tree =
            [4].into_iter().chain(words).flat_map(u32::to_be_bytes).chain([0, 1, 0, 2, 0, 0]);
        let file = [&prisms(height)[..octree], &Vec::from_iter(tree)].concat();
        let scratch = with_kcl(Game::TwilightPrincess, file, |_| {});
        scratch.dzx("check game").stdout.contains("lost-triangles")
    };
    assert_eq!([lost(0.0), lost(5.0)], [false, true]);
}
