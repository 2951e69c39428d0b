//! The triangles of a collision that are seen from above.

use std::collections::BTreeMap;

use super::geometry::{Bounds, flat, is_drawable};
use crate::formats::collision::{Collision, Terrain};

/// How many of a vertex's edges are searched for the other side of one.
const MAX_DEGREE: usize = 16;

#[derive(Debug)]
pub(super) struct Floor {
    pub vertices: Vec<[f32; 3]>,
    pub patches: Vec<FloorPatch>,
}

/// The triangles that are alike to the player.
#[derive(Debug)]
pub(super) struct FloorPatch {
    pub terrain: Terrain,
    pub is_solid: bool,
    pub exit: Option<u8>,
    pub triangles: Vec<[u32; 3]>,
}

/// The side of a triangle that runs from one corner to the next: four times the triangle's index,
/// plus the corner.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct HalfEdge(u32);

impl HalfEdge {
    const NONE: Self = Self(u32::MAX);

    pub fn of(triangle: usize, corner: usize) -> Self {
        Self((triangle * 4 + corner) as u32)
    }

    pub fn triangle(self) -> usize {
        self.0 as usize / 4
    }

    fn corner(self) -> usize {
        self.0 as usize % 4
    }

    pub fn next(self) -> Self {
        Self(if self.corner() == 2 { self.0 - 2 } else { self.0 + 1 })
    }
}

/// A patch as a half-edge mesh.
pub(super) struct PatchMesh<'a> {
    pub vertices: &'a [[f32; 3]],
    pub triangles: &'a [[u32; 3]],
    twins: Vec<HalfEdge>,
}

impl<'a> PatchMesh<'a> {
    pub fn of(floor: &'a Floor, patch: &'a FloorPatch) -> Self {
        let (vertices, triangles) = (&floor.vertices[..], &patch.triangles[..]);
        let mut twins = vec![HalfEdge::NONE; 4 * triangles.len()];
        // For each vertex, a linked list of the sides from it that have no twin yet: the first, and by
        // side its other end and the next.
        let mut first = vec![HalfEdge::NONE; vertices.len()];
        let mut chain = vec![(0, HalfEdge::NONE); twins.len()];
        for (triangle, &[a, b, c]) in triangles.iter().enumerate() {
            'sides: for (corner, [from, to]) in [[a, b], [b, c], [c, a]].into_iter().enumerate() {
                let side = HalfEdge::of(triangle, corner);
                let (mut before, mut other) = (HalfEdge::NONE, first[to as usize]);
                for _ in 0..MAX_DEGREE {
                    let Some(&(end, after)) = chain.get(other.0 as usize) else { break };
                    if end == from {
                        match chain.get_mut(before.0 as usize) {
                            Some(link) => link.1 = after,
                            None => first[to as usize] = after,
                        }
                        (twins[side.0 as usize], twins[other.0 as usize]) = (other, side);
                        continue 'sides;
                    }
                    (before, other) = (other, after);
                }
                let after = std::mem::replace(&mut first[from as usize], side);
                chain[side.0 as usize] = (to, after);
            }
        }
        Self { vertices, triangles, twins }
    }

    /// The same edge in the triangle beyond it, where it runs the other way.
    pub fn twin(&self, side: HalfEdge) -> Option<HalfEdge> {
        Some(self.twins[side.0 as usize]).filter(|&twin| twin != HalfEdge::NONE)
    }

    /// The vertices at its start and its end.
    pub fn ends(&self, side: HalfEdge) -> [usize; 2] {
        let corners = &self.triangles[side.triangle()];
        [corners[side.corner()] as usize, corners[side.next().corner()] as usize]
    }

    /// The sides that have no twin.
    pub fn border(&self) -> impl Iterator<Item = HalfEdge> {
        let sides = (0..self.twins.len() as u32).map(HalfEdge);
        sides.filter(|&side| side.corner() < 3 && self.twin(side).is_none())
    }
}

impl Floor {
    pub fn of<'a>(parts: impl IntoIterator<Item = &'a Collision>) -> Self {
        let (mut patches, mut vertices) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for collision in parts {
            let (first, mut kinds) = (vertices.len() as u32, foldhash::HashMap::default());
            for triangle in collision.triangles().filter(|triangle| triangle.faces_up()) {
                let kind = || (triangle.terrain(), triangle.is_solid(), triangle.exit());
                let patch = patches.entry(*kinds.entry(triangle.look()).or_insert_with(kind));
                patch.or_default().push(triangle.vertices().map(|vertex| first + vertex));
            }
            vertices.extend(collision.vertices());
        }
        patches.retain(|look, triangles| look.0 != Terrain::Air && !triangles.is_empty());
        let patches = patches.into_iter().map(|((terrain, is_solid, exit), mut triangles)| {
            triangles.shrink_to_fit();
            FloorPatch { terrain, is_solid, exit, triangles }
        });
        Self { vertices, patches: patches.collect() }
    }

    /// The corners of each triangle of the patches that fit.
    pub fn corners(
        &self,
        fits: impl Fn(&FloorPatch) -> bool,
    ) -> impl Iterator<Item = [[f32; 3]; 3]> {
        self.triangles(fits).map(|triangle| self.corners_of(triangle))
    }

    fn triangles(&self, fits: impl Fn(&FloorPatch) -> bool) -> impl Iterator<Item = &[u32; 3]> {
        self.patches.iter().filter(move |patch| fits(patch)).flat_map(|patch| &patch.triangles)
    }

    fn corners_of(&self, &[a, b, c]: &[u32; 3]) -> [[f32; 3]; 3] {
        let corner = |vertex: u32| self.vertices[vertex as usize];
        [corner(a), corner(b), corner(c)]
    }

    /// The heights of the corners of the ground, of one triangle in every `stride`. Those under its
    /// largest water count as the shore.
    pub fn dry_heights(&self, stride: usize) -> impl Iterator<Item = f32> {
        let water = || self.corners(|patch| patch.terrain == Terrain::Water);
        let extent = |corners: &[[f32; 3]; 3]| {
            Bounds::of(corners.map(flat)).map_or(0.0, |it| it.size().iter().product())
        };
        let largest = water().max_by(|a, b| extent(a).total_cmp(&extent(b)));
        let level = largest.map_or(0.0, |corners| corners[0][1]);
        let pool = Bounds::of(water().flatten().filter(|it| it[1] == level).map(flat));
        let ground = self.triangles(|patch| patch.terrain == Terrain::Ground).step_by(stride);
        ground.flat_map(|triangle| self.corners_of(triangle)).filter(is_drawable).map(move |it| {
            if pool.is_some_and(|pool| pool.contains(flat(it))) { it[1].max(level) } else { it[1] }
        })
    }

    /// A position on the triangles of each exit, near their middle.
    pub fn exit_positions(&self) -> BTreeMap<u8, [f32; 3]> {
        let position = |exit| {
            let triangles: Vec<_> = self.corners(|patch| patch.exit == Some(exit)).collect();
            let middle = mean(triangles.as_flattened());
            let is_on = |corners: &[[f32; 3]; 3]| {
                Bounds::of(corners.map(flat)).is_some_and(|bounds| bounds.contains(flat(middle)))
            };
            (exit, if triangles.iter().any(is_on) { middle } else { mean(&triangles[0]) })
        };
        self.patches.iter().filter_map(|patch| patch.exit).map(position).collect()
    }
}

fn mean(points: &[[f32; 3]]) -> [f32; 3] {
    let part = |axis: usize| points.iter().map(|point| f64::from(point[axis])).sum::<f64>();
    [0, 1, 2].map(|axis| (part(axis) / points.len() as f64).round() as f32)
}
