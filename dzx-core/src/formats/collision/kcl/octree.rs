//! Builds a KCL's octree. Each leaf lists every triangle that touches its cube.
//!
//! The cube whose split saves the most tests is split first, until the bytes allowed are spent. So no
//! mesh can make the tree, or the time to build it, grow faster than the number of triangles.

use std::{collections::BinaryHeap, ops::Range};

use foldhash::HashMap;
use glam::{DVec3, UVec3, Vec3};

use crate::formats::collision::geometry::Corners;

/// The bit of a word that says that it leads to a list, and not to eight more words.
pub(super) const IS_LIST: u32 = 1 << 31;
/// How far the area reaches beyond the triangles. A multiple of a cube's width would put many level
/// floors between two cubes.
const BORDER: f64 = 2.0;
/// Nintendo's areas have no border, so a corner on their edge may be rounded to beyond it.
const ROUNDING: f64 = 1.0 / 16.0;
/// A cube also lists what comes this near, since the game rounds.
const MARGIN: f64 = 1.0;
/// The log2 of the widest area. A float cannot tell whole units apart beyond it.
const MAX_BITS: u32 = 24;
/// The log2 of the narrowest cube. An actor is about this wide.
const LEAST_SHIFT: u32 = 6;
/// A cube with no more triangles is never split.
const FEW: usize = 8;
const BYTES_FOR_EACH_TRIANGLE: usize = 30;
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

/// The triangles, from the lowest corner of the area, and the cubes that list them.
struct Builder {
    triangles: Vec<[DVec3; 3]>,
    cubes: Vec<Cube>,
    roots: usize,
    /// The leaves that may be worth splitting, by the tests that they cost.
    pending: BinaryHeap<(u64, usize)>,
}

pub(super) fn build(triangles: &[Corners]) -> Result<Octree, String> {
    let points = || triangles.as_flattened().iter().map(|&it| Vec3::from(it).as_dvec3());
    let low = (points().reduce(DVec3::min).unwrap_or_default() - BORDER).floor().as_vec3();
    let size = points().reduce(DVec3::max).unwrap_or_default() + BORDER - low.as_dvec3();
    if size.max_element() > f64::from(1 << MAX_BITS) {
        return Err(format!("the triangles span more than {} units", 1 << MAX_BITS));
    }
    let bits = size.to_array().map(|width| (width.ceil() as u32).next_power_of_two().ilog2());
    let [least, most] = [UVec3::min_element, UVec3::max_element].map(|pick| pick(bits.into()));
    let shift = least.max(most.saturating_sub(2));
    let area = Octree { low: low.into(), bits: bits.map(|it| it.max(shift)), shift, bytes: vec![] };
    let mut builder = Builder::new(triangles, &area);
    builder.add(0..builder.roots, &Vec::from_iter(0..triangles.len() as u16));
    builder.refine(triangles.len());
    Ok(Octree { bytes: to_bytes(&builder.cubes, builder.roots), ..area })
}

/// The old tree for new triangles, in which only the cubes about an edit change. `successors` has, for
/// each old triangle, the new ones that are it. `None` if the tree is damaged, or the edit is too large.
pub(super) fn update(old: Octree, triangles: &[Corners], successors: &[&[u16]]) -> Option<Octree> {
    let roots = old.bits.iter().map(|bits| bits.checked_sub(old.shift)).sum::<Option<u32>>()?;
    if old.bits.iter().any(|&it| it > MAX_BITS) || roots > old.bytes.len().checked_ilog2()? {
        return None;
    }
    let mut builder = Builder::new(triangles, &old);
    builder.read(&old.bytes, successors)?;
    let mut is_listed = vec![false; triangles.len()];
    builder.cubes.iter().flat_map(|it| &it.list).for_each(|&it| is_listed[usize::from(it)] = true);
    let added =
        Vec::from_iter((0..triangles.len() as u16).filter(|&it| !is_listed[usize::from(it)]));

    let high = DVec3::from(old.bits.map(|bits| f64::from(1 << bits))) + ROUNDING;
    let is_within = |point: &DVec3| point.min_element() >= -ROUNDING && point.cmple(high).all();
    let fits = added.iter().flat_map(|&it| &builder.triangles[usize::from(it)]).all(is_within);
    if !fits
        || 4 * added.len() > triangles.len().max(4 * FEW)
        || 2 * triangles.len() < successors.len()
    {
        return None;
    }
    builder.add(0..builder.roots, &added);
    builder.refine(added.len());
    let bytes = to_bytes(&builder.cubes, builder.roots);
    (bytes.len() <= 2 * (old.bytes.len() + SPARE_BYTES)).then_some(Octree { bytes, ..old })
}

impl Builder {
    /// With the empty root cubes of an area.
    fn new(triangles: &[Corners], area: &Octree) -> Self {
        let place = |point| Vec3::from(point).as_dvec3() - Vec3::from(area.low).as_dvec3();
        let counts = area.bits.map(|bits| 1 << (bits - area.shift));
        let cubes = Vec::from_iter(grid(UVec3::ZERO, area.shift, counts));
        let triangles = triangles.iter().map(|corners| corners.map(place)).collect();
        Self { triangles, roots: cubes.len(), cubes, pending: BinaryHeap::new() }
    }

    /// Takes the splits and lists of a stored tree, unless it is damaged or shares very much.
    fn read(&mut self, bytes: &[u8], successors: &[&[u16]]) -> Option<()> {
        let mut allowed = 16 * bytes.len();
        let mut blocks = vec![(0..self.roots, bytes)];
        while let Some((cubes, block)) = blocks.pop() {
            allowed = allowed.checked_sub(4 * cubes.len())?;
            for (slot, index) in cubes.enumerate() {
                let word = u32::from_be_bytes(*block.as_chunks().0.get(slot)?);
                let rest = block.get((word & !IS_LIST) as usize..)?;
                if word & IS_LIST == 0 {
                    blocks.push((self.split(index)?, rest));
                    continue;
                }
                let list = &mut self.cubes[index].list;
                let prisms = rest.as_chunks().0.iter().skip(1).map(|&it| u16::from_be_bytes(it));
                for old in prisms.map_while(|prism| prism.checked_sub(1)) {
                    let new = *successors.get(usize::from(old))?;
                    allowed = allowed.checked_sub(2 * new.len().max(1))?;
                    list.extend(new);
                }
                list.sort_unstable();
                list.dedup();
            }
        }
        Some(())
    }

    /// Gives a cube eight empty parts, unless it has a width of 1.
    fn split(&mut self, index: usize) -> Option<Range<usize>> {
        let (first, cube) = (self.cubes.len(), &mut self.cubes[index]);
        let parts = grid(cube.corner, cube.shift.checked_sub(1)?, [2; 3]);
        cube.parts = Some(first);
        self.cubes.extend(parts);
        Some(first..first + 8)
    }

    /// Lists these triangles in the leaves that they touch, among and below `cubes`.
    fn add(&mut self, cubes: Range<usize>, list: &[u16]) {
        for index in cubes {
            let cube = &mut self.cubes[index];
            let half = f64::from(1 << cube.shift) / 2.0;
            let centre = cube.corner.as_dvec3() + half;
            let is_in = |&index: &u16| {
                touches(self.triangles[usize::from(index)].map(|it| it - centre), half + MARGIN)
            };
            let inside = Vec::from_iter(list.iter().copied().filter(is_in));
            match cube.parts {
                _ if inside.is_empty() => {}
                Some(first) => self.add(first..first + 8, &inside),
                None => {
                    cube.list.extend(inside);
                    cube.list.sort_unstable();
                    if cube.list.len() > FEW && cube.shift > LEAST_SHIFT {
                        // A wider cube has more searches fall into it.
                        self.pending.push(((cube.list.len() as u64) << cube.shift, index));
                    }
                }
            }
        }
    }

    /// Spends the bytes that so many new triangles are allowed.
    fn refine(&mut self, triangles: usize) {
        let size = |cube: &Cube| 4 + 2 * cube.list.len() + 2 * cube.list.len().min(1);
        let mut spent = 0;
        while spent < SPARE_BYTES + BYTES_FOR_EACH_TRIANGLE * triangles
            && let Some((_, index)) = self.pending.pop()
            && let Some(parts) = self.split(index)
        {
            let list = std::mem::take(&mut self.cubes[index].list);
            self.add(parts.clone(), &list);
            spent +=
                self.cubes[parts].iter().map(size).sum::<usize>().saturating_sub(2 * list.len());
        }
    }
}

/// So many empty cubes along each axis, with x running fastest.
fn grid(corner: UVec3, shift: u32, [x, y, z]: [u32; 3]) -> impl Iterator<Item = Cube> {
    itertools::iproduct!(0..z, 0..y, 0..x).map(move |(z, y, x)| Cube {
        corner: corner + (UVec3::new(x, y, z) << shift),
        shift,
        list: Vec::new(),
        parts: None,
    })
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
