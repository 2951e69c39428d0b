//! A stage's floors, mostly as streams of small numbers, which `script/data/unpack.js` reads.

use std::{collections::BTreeMap, sync::Arc};

use base64::{Engine, engine::general_purpose::STANDARD};
use foldhash::HashMap;
use rayon::prelude::*;
use serde::Serialize;

use crate::{
    formats::collision::Terrain,
    render::map::{
        drawing::Drawing,
        floor::{Floor, HalfEdge, PatchMesh},
        geometry::{Bounds, FARTHEST, Polyline},
        heights::Storey,
        relief::Region,
        stage::MapStage,
    },
};

/// Into how many parts a unit of x, y and z is divided.
pub(super) const PARTS: [f64; 3] = [10.0, 100.0, 10.0];

/// All that the page knows of a stage's floor.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::render::map) struct Ground<'a> {
    bounds: Bounds,
    room_bounds: BTreeMap<u8, Bounds>,
    storeys: &'a [Storey],
    /// What the shades stand for.
    heights: Option<String>,
    outlines: String,
    meshes: String,
    regions: Vec<Region>,
}

impl<'a> Ground<'a> {
    pub fn of(drawing: &'a Drawing) -> Self {
        let (regions, rooms) = (drawing.regions(), drawing.stage.rooms().into_iter());
        Self {
            bounds: drawing.bounds(&regions, None),
            room_bounds: rooms.map(|it| (it, drawing.bounds(&regions, Some(it)))).collect(),
            storeys: &drawing.tiers.storeys,
            heights: drawing.bands.map(|bands| bands.to_string()),
            outlines: STANDARD.encode(outlines(&regions)),
            meshes: STANDARD.encode(meshes(drawing.stage)),
            regions,
        }
    }
}

/// LEB128 numbers: seven bits to a byte, the lowest first. The top bit says that more follow.
#[derive(Default)]
struct Stream(Vec<u8>);

impl Stream {
    fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
    }

    fn list<T>(&mut self, items: &[T], mut write: impl FnMut(&mut Self, &T)) {
        self.number(items.len() as u64);
        items.iter().for_each(|item| write(self, item));
    }

    fn step<const N: usize>(&mut self, from: [i64; N], to: [i64; N]) {
        (0..N).for_each(|axis| self.number(zigzag(to[axis] - from[axis])));
    }
}

/// 0, -1, 1, -2 and so on as 0, 1, 2, 3.
fn zigzag(number: i64) -> u64 {
    (number << 1 ^ number >> 63).cast_unsigned()
}

/// Each region's rings and rims. A line is 0 and its steps; or, if it came before, twice its number
/// from 1, plus 1 if it now runs the other way.
fn outlines(regions: &[Region]) -> Vec<u8> {
    let (mut stream, mut known, mut at) = (Stream::default(), HashMap::default(), [0; 2]);
    let mut line = |stream: &mut Stream, line: &Polyline| {
        let next = (known.len() as u64 + 1, line.is_reversed);
        let (number, was_reversed) = *known.entry(Arc::as_ptr(&line.shared)).or_insert(next);
        if number != next.0 {
            return stream.number(2 * number + u64::from(was_reversed != line.is_reversed));
        }
        stream.number(0);
        stream.number(line.shared.len() as u64);
        for point in line.points().map(|point| point.map(i64::from)) {
            stream.step(std::mem::replace(&mut at, point), point);
        }
    };
    for Region { outline, .. } in regions {
        stream.list(&outline.rings, |stream, ring| stream.list(ring, &mut line));
        stream.list(&outline.rims, &mut line);
    }
    stream.0
}

/// The triangles that the game would let an actor stand on, from which the page finds the height of
/// the floor. Each mesh starts with its room from 1 or else 0, whether it is a void, and its size.
fn meshes(stage: &MapStage) -> Vec<u8> {
    let pack = |(floor, room): (&Floor, Option<u8>)| {
        let mut stream = Stream::default();
        for patch in floor.patches.iter().filter(|patch| patch.is_solid) {
            stream.0.reserve(5 * patch.triangles.len());
            stream.number(room.map_or(0, |room| u64::from(room) + 1));
            stream.number((patch.terrain == Terrain::Void).into());
            stream.number(patch.triangles.len() as u64);
            walk(&PatchMesh::of(floor, patch), &mut stream);
        }
        stream.0
    };
    stage.floors().into_par_iter().map(pack).collect::<Vec<_>>().concat()
}

/// A depth-first walk over the triangles, so that each needs only its third corner and two bits:
/// whether the walk goes on over its second side and its third. Two corners start each new walk.
fn walk(mesh: &PatchMesh, stream: &mut Stream) {
    let mut encoder =
        VertexEncoder { numbers: vec![0; mesh.vertices.len()], positions: vec![[0; 3]] };
    let (mut is_seen, mut sides) = (vec![false; mesh.triangles.len()], Vec::new());
    let mut edge = [0; 2];
    for triangle in 0..mesh.triangles.len() {
        if std::mem::replace(&mut is_seen[triangle], true) {
            continue;
        }
        let start = HalfEdge::of(triangle, 0);
        for vertex in mesh.ends(start) {
            edge = [encoder.write(mesh, vertex, edge, 0, stream), edge[0]];
        }
        sides.push(start);
        while let Some(side) = sides.pop() {
            let mut ways = 0;
            for (bit, way) in [(1, side.next()), (2, side.next().next())] {
                if let Some(twin) = mesh.twin(way)
                    && !std::mem::replace(&mut is_seen[twin.triangle()], true)
                {
                    ways |= bit;
                    sides.push(twin);
                }
            }
            edge = mesh.ends(side).map(|vertex| encoder.numbers[vertex]);
            encoder.write(mesh, mesh.ends(side.next())[1], edge, ways, stream);
        }
    }
}

/// The vertices that have been written, numbered from 1. Number 0 is the origin.
struct VertexEncoder {
    numbers: Vec<u32>,
    positions: Vec<[i64; 3]>,
}

impl VertexEncoder {
    /// Above the two bits of `ways`: 0 for a new vertex, whose step from the edge's start follows;
    /// or else, from 1, how far its number is from that of an end of the edge, and which end.
    fn write(
        &mut self,
        mesh: &PatchMesh,
        vertex: usize,
        edge: [u32; 2],
        ways: u64,
        stream: &mut Stream,
    ) -> u32 {
        let number = &mut self.numbers[vertex];
        if *number == 0 {
            let parts = |axis: usize| {
                let parts =
                    f64::from(mesh.vertices[vertex][axis].clamp(-FARTHEST, FARTHEST)) * PARTS[axis];
                (parts + 0.5_f64.copysign(parts)) as i64
            };
            let position = [parts(0), parts(1), parts(2)];
            stream.number(ways);
            stream.step(self.positions[edge[0] as usize], position);
            *number = self.positions.len() as u32;
            self.positions.push(position);
        } else {
            let [start, end] = edge.map(|end| 2 * zigzag(i64::from(*number) - i64::from(end)));
            stream.number((start.min(end + 1) + 1) << 2 | ways);
        }
        *number
    }
}
