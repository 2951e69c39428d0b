//! Builds a KCL's octree. Each leaf lists every triangle that touches its cube.
//!
//! The cube whose split saves the most tests is split first, until the bytes allowed are spent. So no
//! mesh can make the tree, or the time to build it, grow faster than the number of triangles.

use std::collections::BinaryHeap;

use foldhash::HashMap;
use glam::{DVec3, UVec3, Vec3};

use crate::formats::collision::geometry::Corners;

/// The bit of a word that says that it leads to a list, and not to eight more words.
pub(super) const IS_LIST: u32 = 1 << 31;
/// How far the area reaches beyond the triangles.
const BORDER: f64 = 64.0;
/// A cube also lists what comes this near, since the game rounds.
const MARGIN: f64 = 1.0;
/// The log2 of the widest area. A float cannot tell whole units apart beyond it.
const MAX_BITS: u32 = 24;
/// The log2 of the narrowest cube. An actor is about this wide.
const LEAST_SHIFT: u32 = 6;
/// A cube with no more triangles is never split.
const FEW: usize = 8;
const BYTES_FOR_EACH_TRIANGLE: usize = 32;
const SPARE_BYTES: usize = 16 << 10;

pub(super) struct Octree {
    /// The lowest corner of the area.
    pub low: [f32; 3],
    /// The log2 of the area's width along each axis.
    pub bits: [u32; 3],
    /// The log2 of a root cube's width.
    pub shift: u32,
    pub bytes: Vec<u8>,
}

struct Cube {
    /// From the lowest corner of the area.
    corner: UVec3,
    shift: u32,
    /// Indexes of triangles. A cube that has been split has none.
    list: Vec<u16>,
    /// The index of the first of its eight parts.
    parts: Option<usize>,
}

pub(super) fn build(triangles: &[Corners]) -> Result<Octree, String> {
    let wide = |corners: &Corners| corners.map(|corner| Vec3::from(corner).as_dvec3());
    let points = || triangles.iter().flat_map(wide);
    let low = (points().reduce(DVec3::min).unwrap_or_default() - BORDER).floor().as_vec3();
    let size = points().reduce(DVec3::max).unwrap_or_default() + BORDER - low.as_dvec3();
    if size.max_element() > f64::from(1 << MAX_BITS) {
        return Err(format!("the triangles span more than {} units", 1 << MAX_BITS));
    }
    let bits = size.to_array().map(|width| (width.ceil() as u32).next_power_of_two().ilog2());
    let [least, most] = [UVec3::min_element, UVec3::max_element].map(|pick| pick(bits.into()));
    let shift = least.max(most.saturating_sub(2));
    let bits = bits.map(|bits| bits.max(shift));

    let triangles = Vec::from_iter(triangles.iter().map(|it| wide(it).map(|p| p - low.as_dvec3())));
    let all = Vec::from_iter(0..triangles.len() as u16);
    let mut cubes = divide(&triangles, &all, UVec3::ZERO, shift, bits.map(|it| 1 << (it - shift)));
    let roots = cubes.len();
    refine(&triangles, &mut cubes);
    Ok(Octree { low: low.into(), bits, shift, bytes: to_bytes(&cubes, roots) })
}

/// So many cubes along each axis, with x running fastest, and in each those of `list` that touch it.
fn divide(
    triangles: &[[DVec3; 3]],
    list: &[u16],
    corner: UVec3,
    shift: u32,
    [x, y, z]: [u32; 3],
) -> Vec<Cube> {
    let half = f64::from(1 << shift) / 2.0;
    let cube = |(z, y, x)| {
        let corner = corner + (UVec3::new(x, y, z) << shift);
        let centre = corner.as_dvec3() + half;
        let is_in = |&index: &u16| {
            touches(triangles[usize::from(index)].map(|point| point - centre), half + MARGIN)
        };
        Cube { corner, shift, list: list.iter().copied().filter(is_in).collect(), parts: None }
    };
    itertools::iproduct!(0..z, 0..y, 0..x).map(cube).collect()
}

fn refine(triangles: &[[DVec3; 3]], cubes: &mut Vec<Cube>) {
    // A wider cube has more searches fall into it.
    let entry = |(index, cube): (usize, &Cube)| {
        let is_worthwhile = cube.list.len() > FEW && cube.shift > LEAST_SHIFT;
        is_worthwhile.then(|| ((cube.list.len() as u64) << cube.shift, index))
    };
    let size = |cube: &Cube| 4 + 2 * cube.list.len() + 2 * cube.list.len().min(1);
    let mut pending = BinaryHeap::from_iter(cubes.iter().enumerate().filter_map(entry));
    let mut spent: usize = cubes.iter().map(size).sum();
    while spent < SPARE_BYTES + BYTES_FOR_EACH_TRIANGLE * triangles.len()
        && let Some((_, index)) = pending.pop()
    {
        let (first, cube) = (cubes.len(), &mut cubes[index]);
        let list = std::mem::take(&mut cube.list);
        let parts = divide(triangles, &list, cube.corner, cube.shift - 1, [2; 3]);
        cube.parts = Some(first);
        spent = spent + parts.iter().map(size).sum::<usize>() - 2 * (list.len() + 1);
        pending.extend((first..).zip(&parts).filter_map(entry));
        cubes.extend(parts);
    }
}

/// Whether a triangle meets the cube about the origin, by the separating axis theorem.
fn touches([a, b, c]: [DVec3; 3], half: f64) -> bool {
    if a.min(b).min(c).max_element() > half || a.max(b).max(c).min_element() < -half {
        return false;
    }
    let separates = |axis: DVec3| {
        let (along, reach) = (DVec3::new(a.dot(axis), b.dot(axis), c.dot(axis)), axis.abs() * half);
        along.min_element() > reach.element_sum() || along.max_element() < -reach.element_sum()
    };
    let edges = [b - a, c - b, a - c];
    !separates(edges[0].cross(edges[1]))
        && !edges.iter().any(|edge| DVec3::AXES.iter().any(|&axis| separates(edge.cross(axis))))
}

/// A word for each cube, and then the lists. Equal lists are stored once.
fn to_bytes(cubes: &[Cube], roots: usize) -> Vec<u8> {
    let (mut words, mut lists) = (Vec::new(), Vec::new());
    let mut known = HashMap::default();
    for (index, cube) in cubes.iter().enumerate() {
        // Offsets count from the first of the words among which this one is.
        let block = 4 * index.checked_sub(roots).map_or(0, |part| index - part % 8);
        let word = match cube.parts {
            Some(first) => (4 * first - block) as u32,
            None => {
                let start = *known.entry(&cube.list).or_insert_with(|| {
                    let start = 4 * cubes.len() + lists.len();
                    let prisms = cube.list.iter().map(|index| index + 1).chain([0]);
                    lists.extend(prisms.flat_map(u16::to_be_bytes));
                    start
                });
                IS_LIST | (start - 2 - block) as u32
            }
        };
        words.extend(word.to_be_bytes());
    }
    [words, lists].concat()
}
