//! DZB, KCL and PLC files.

mod damage;
pub mod edits;
mod meshes;
mod text;
mod trees;
mod view;

use dzx_core::{Game, Kind, Layout, Schemas, binary, collision::Collision};

use crate::{
    build::{
        collision::{Surface, dzb, kcl, plc, slab, twilight_surface},
        layout::{poke, word},
    },
    support::Scratch,
};

const WIND: Game = Game::WindWaker;
const TWILIGHT: Game = Game::TwilightPrincess;

type Corners = [[f32; 3]; 3];

fn read(game: Game, kind: Kind, bytes: &[u8]) -> Result<Layout, binary::Error> {
    binary::read(
        bytes,
        &binary::Options { game: Some(game), kind: Some(kind), ..Default::default() },
    )
}

fn view(dzb: &[u8]) -> Collision {
    Collision::new(&read(WIND, Kind::Collision, dzb).unwrap(), None).unwrap()
}

/// A level square of 90 units for a KCL.
fn square(height: f32, surface: u16) -> [(Corners, u16); 2] {
    slab([0.0; 2], [90.0; 2], height, Surface::default()).map(|(corners, _)| (corners, surface))
}

/// Hills of so many cells of 100 units each way, with a fence across them in every fourth row.
fn hills(cells: u16) -> Vec<Corners> {
    let at = |x: u16, z: u16| {
        let height = (u32::from(x) * 37 + u32::from(z) * u32::from(z) * 11) % 90;
        [f32::from(x) * 100.0, height as f32, f32::from(z) * 100.0]
    };
    let mut triangles = Vec::new();
    for (x, z) in (0..cells).flat_map(|x| (0..cells).map(move |z| (x, z))) {
        let [a, b, c, d] = [at(x, z), at(x, z + 1), at(x + 1, z + 1), at(x + 1, z)];
        triangles.extend([[a, b, c], [a, c, d]]);
        if z % 4 == 0 {
            triangles.push([a, d, [a[0], 400.0, a[2]]]);
        }
    }
    triangles
}

fn plain_dzb(triangles: &[Corners]) -> Vec<u8> {
    dzb(0, &Vec::from_iter(triangles.iter().map(|&it| (it, Surface::default()))))
}

fn plain_kcl(triangles: &[Corners]) -> Vec<u8> {
    kcl(&Vec::from_iter(triangles.iter().map(|&it| (it, 0))))
}
