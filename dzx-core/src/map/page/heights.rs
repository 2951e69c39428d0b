//! The triangles from which the page finds the true height of the floor.

use base64::{Engine, engine::general_purpose::STANDARD};
use serde::Serialize;

use crate::{
    collision::Terrain,
    map::{
        floor::Floor,
        load::{File, Stage},
    },
};

/// The floors of one room that the game would let an actor stand on.
#[derive(Serialize)]
pub(super) struct Floors {
    room: Option<u8>,
    /// Base64 of little-endian floats, three to a vertex.
    vertices: String,
    /// Base64 of little-endian 16-bit places in `vertices`, three to a triangle.
    triangles: String,
    /// The triangles from this one on are voids.
    voids: usize,
}

pub(super) fn floors(stage: &Stage) -> Vec<Floors> {
    stage.files.iter().filter_map(File::floor).map(Floors::of).collect()
}

impl Floors {
    fn of((floor, room): (&Floor, Option<u8>)) -> Self {
        let solid = floor.facets().filter(|facet| facet.is_solid);
        let firm = solid.clone().filter(|facet| facet.terrain != Terrain::Void);
        let voids = solid.filter(|facet| facet.terrain == Terrain::Void);
        let (mut vertices, mut triangles, mut places) = (Vec::new(), Vec::new(), Vec::new());
        for facet in firm.clone().chain(voids) {
            for (vertex, corner) in
                facet.vertices.map(usize::from).into_iter().zip(floor.corners(facet))
            {
                places.resize(places.len().max(vertex + 1), None);
                let place = *places[vertex].get_or_insert_with(|| {
                    vertices.extend_from_slice(corner.map(f32::to_le_bytes).as_flattened());
                    (vertices.len() / 12 - 1) as u16
                });
                triangles.extend(place.to_le_bytes());
            }
        }
        let [vertices, triangles] = [vertices, triangles].map(|bytes| STANDARD.encode(bytes));
        Self { room, vertices, triangles, voids: firm.count() }
    }
}
