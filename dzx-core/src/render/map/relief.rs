//! A floor as regions to fill, cut into slices by height.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use super::{
    floor::{Floor, HalfEdge, PatchMesh},
    geometry::{Bounds, Polyline, flat},
    heights::{Bands, Tiers},
    outline::{Outline, Union},
    style::Paint,
};
use crate::formats::collision::Terrain;

/// How many levels of liquid in one room get an exact shore.
const MAX_SHORES: usize = 16;

/// A part of the floor with one look.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Region {
    pub paint: Paint,
    /// For ground.
    pub shade: usize,
    #[serde(skip)]
    pub outline: Outline,
    pub bounds: Bounds,
    pub room: Option<u8>,
    pub tier: Option<i32>,
    /// For a vector map that belongs to a layer.
    pub layer: Option<u8>,
    /// Regions are drawn from the lowest up.
    #[serde(skip)]
    pub height: f32,
}

impl Region {
    pub fn of(mut outline: Outline, paint: Paint, room: Option<u8>, height: f32) -> Option<Self> {
        if paint != Paint::Ground {
            outline.rims.clear();
        }
        let bounds = outline.bounds()?;
        Some(Self { paint, shade: 0, outline, bounds, room, tier: None, layer: None, height })
    }
}

/// The regions of one room's collision. Ground is also cut where liquid lies, so that drawing
/// upwards leaves the true shore.
pub(super) fn relief(
    floor: &Floor,
    room: Option<u8>,
    bands: Option<Bands>,
    tiers: &Tiers,
) -> Vec<Region> {
    let lowest = |[a, b, c]: [[f32; 3]; 3]| a[1].min(b[1]).min(c[1]);
    let shores = sorted(floor.corners(|patch| !patch.is_solid).map(lowest)).take(MAX_SHORES);
    let cuts = bands.into_iter().flat_map(Bands::cuts).chain(tiers.cuts.iter().copied());
    let slicer = Slicer::of(floor, sorted(shores.chain(cuts)).collect());

    let (mut painted, mut exits) = (BTreeMap::new(), BTreeMap::<_, Union>::new());
    for patch in &floor.patches {
        let paint = match patch.terrain {
            Terrain::Ground | Terrain::Air => Paint::Ground,
            Terrain::Water => Paint::Water,
            Terrain::Lava => Paint::Lava,
            Terrain::Poison => Paint::Poison,
            Terrain::Void => Paint::Void,
        };
        let empty = || Vec::from_iter((0..=slicer.cuts.len()).map(|_| Union::default()));
        let (mesh, slices) =
            (PatchMesh::of(floor, patch), painted.entry(paint).or_insert_with(empty));
        slicer.add_border(&mesh, slices);
        slicer.add_contours(&mesh, slices);
        if let Some(union) = patch.exit.map(|exit| exits.entry(exit).or_default()) {
            for [from, to] in mesh.border().map(|side| mesh.ends(side)) {
                union.add_edge(mesh.vertices[from], mesh.vertices[to]);
            }
        }
    }

    let mut regions = Vec::new();
    for (paint, slices) in painted {
        for (union, &bottom) in slices.into_iter().zip([f32::MIN].iter().chain(&slicer.cuts)) {
            let (shade, tier) = (bands.map_or(0, |bands| bands.shade_at(bottom)), tiers.at(bottom));
            let region = Region::of(union.outline(), paint, room, bottom);
            regions.extend(region.map(|region| Region { shade, tier, ..region }));
        }
    }
    for (exit, union) in exits {
        let heights = floor.corners(|patch| patch.exit == Some(exit)).map(lowest);
        let tier = tiers.at(heights.fold(f32::MAX, f32::min));
        // An exit shows even under a roof.
        let region = Region::of(union.outline(), Paint::Exit, room, f32::MAX);
        regions.extend(region.map(|region| Region { tier, ..region }));
    }
    regions
}

fn sorted(heights: impl Iterator<Item = f32>) -> impl Iterator<Item = f32> {
    heights.sorted_unstable_by(f32::total_cmp).dedup()
}

/// Cut `n` lies between slices `n` and `n + 1`. A vertex on a cut is in the slice above.
struct Slicer {
    cuts: Vec<f32>,
    /// The slice of each vertex.
    slices: Vec<usize>,
}

impl Slicer {
    fn of(floor: &Floor, cuts: Vec<f32>) -> Self {
        let slice = |vertex: &[f32; 3]| cuts.iter().filter(|&&cut| cut <= vertex[1]).count();
        Self { slices: floor.vertices.iter().map(slice).collect(), cuts }
    }

    /// Gives each slice its pieces of the mesh's border.
    fn add_border(&self, mesh: &PatchMesh, slices: &mut [Union]) {
        for side in mesh.border() {
            let [from, to] = mesh.ends(side);
            let (mut at, mut slice, last) =
                (mesh.vertices[from], self.slices[from], self.slices[to]);
            while slice != last {
                let next = if slice < last { slice + 1 } else { slice - 1 };
                let crossing = self.crossing(mesh, side, slice.min(next));
                slices[slice].add_edge(at, crossing);
                (at, slice) = (crossing, next);
            }
            slices[last].add_edge(at, mesh.vertices[to]);
        }
    }

    /// Follows each cut through the mesh, and gives the lines to the slices below and above it.
    /// A line enters a triangle by the side that rises through the cut, and leaves by the one that
    /// falls.
    fn add_contours(&self, mesh: &PatchMesh, slices: &mut [Union]) {
        let mut entries = vec![Vec::new(); self.cuts.len()];
        for (triangle, corners) in mesh.triangles.iter().enumerate() {
            let [a, b, c] = corners.map(|vertex| self.slices[vertex as usize]);
            if a != b || b != c {
                for (corner, rise) in [a..b, b..c, c..a].into_iter().enumerate() {
                    rise.for_each(|cut| entries[cut].push(HalfEdge::of(triangle, corner)));
                }
            }
        }
        let (mut last_cut, mut points) = (vec![usize::MAX; mesh.triangles.len()], Vec::new());
        for (cut, entries) in entries.iter().enumerate() {
            // Those from the border come first, so that what is left are loops.
            for &start in entries.iter().filter(|&&it| mesh.twin(it).is_none()).chain(entries) {
                if last_cut[start.triangle()] == cut {
                    continue;
                }
                points.clear();
                points.push(self.crossing(mesh, start, cut));
                let mut entry = Some(start);
                while let Some(side) = entry.filter(|it| last_cut[it.triangle()] != cut) {
                    last_cut[side.triangle()] = cut;
                    let falls = self.slices[mesh.ends(side.next())[1]] <= cut;
                    let exit = if falls { side.next() } else { side.next().next() };
                    points.push(self.crossing(mesh, exit, cut));
                    entry = mesh.twin(exit);
                }
                let (from, to) = (points[0], points[points.len() - 1]);
                let line = Polyline::of(points.iter().copied().map(flat));
                slices[cut + 1].add_contour(to, from, line.reversed());
                slices[cut].add_contour(from, to, line);
            }
        }
    }

    /// From the lower end, so that both triangles on an edge find the same point.
    fn crossing(&self, mesh: &PatchMesh, side: HalfEdge, cut: usize) -> [f32; 3] {
        let ([from, to], y) = (mesh.ends(side).map(|end| mesh.vertices[end]), self.cuts[cut]);
        let (low, high) = if from[1] < to[1] { (from, to) } else { (to, from) };
        let along = (y - low[1]) / (high[1] - low[1]);
        [low[0] + along * (high[0] - low[0]), y, low[2] + along * (high[2] - low[2])]
    }
}
