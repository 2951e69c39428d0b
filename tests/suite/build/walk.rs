//! The games' searches through a DZB's tree and a KCL's octree, in doubles.

use std::collections::BTreeSet;

use super::{
    collision::{Vector, cross, dot, minus, unit},
    layout::word,
};

pub type Corners = [Vector; 3];

/// What a search leads to: the corners of each triangle that it tests.
pub trait Tree {
    fn all(&self) -> Vec<Corners>;
    /// Those that are tested for a box from `low` to `high`.
    fn near(&self, low: Vector, high: Vector) -> Vec<Corners>;
}

fn half(file: &[u8], at: usize) -> usize {
    u16::from_be_bytes([file[at], file[at + 1]]).into()
}

fn vector(file: &[u8], at: usize) -> Vector {
    [0, 4, 8].map(|part| f32::from_bits(word(file, at + part)).into())
}

/// The box around some points, as its lowest and highest corner.
fn bounds(points: &[Vector]) -> [Vector; 2] {
    let along = |axis: usize| points.iter().map(move |point| point[axis]);
    let low = [0, 1, 2].map(|axis| along(axis).fold(f64::INFINITY, f64::min));
    [low, [0, 1, 2].map(|axis| along(axis).fold(f64::NEG_INFINITY, f64::max))]
}

/// The triangles of each leaf that the root group leads to, with its box. A branch's box holds those
/// of its leaves, so the leaves alone decide what is tested.
pub struct Dzb(Vec<([Vector; 2], Vec<Corners>)>);

impl Dzb {
    pub fn new(file: &[u8]) -> Self {
        let table = |table: usize| [0, 4].map(|at| word(file, 8 * table + at) as usize);
        let [[_, vertices], [count, triangles], [blocks, firsts], [_, nodes], [_, groups]] =
            [0, 1, 2, 3, 4].map(table);
        let link = |group: usize, at: usize| half(file, groups + 0x34 * group + at);
        let is_some = |index: &usize| *index != 0xFFFF;
        let mut pending = Vec::from_iter((0..).find(|&group| !is_some(&link(group, 0x24))));
        let mut open = Vec::new();
        while let Some(group) = pending.pop() {
            pending.extend([0x26, 0x28].map(|at| link(group, at)).into_iter().filter(is_some));
            open.extend(Some(link(group, 0x2E)).filter(is_some));
        }
        let mut leaves = Vec::new();
        while let Some(node) = open.pop() {
            let slot = |slot: usize| half(file, nodes + 0x14 * node + 4 + 2 * slot);
            if half(file, nodes + 0x14 * node) & 1 == 0 {
                open.extend((0..8).map(slot).filter(is_some));
                continue;
            }
            let first = |block| if block < blocks { half(file, firsts + 2 * block) } else { count };
            let corners = |triangle: usize| {
                [0, 2, 4].map(|at| {
                    vector(file, vertices + 12 * half(file, triangles + 10 * triangle + at))
                })
            };
            let own = Vec::from_iter((first(slot(0))..first(slot(0) + 1)).map(corners));
            leaves.push((bounds(own.as_flattened()), own));
        }
        Self(leaves)
    }
}

impl Tree for Dzb {
    fn all(&self) -> Vec<Corners> {
        self.0.iter().flat_map(|leaf| leaf.1.clone()).collect()
    }

    fn near(&self, low: Vector, high: Vector) -> Vec<Corners> {
        let meets = |[from, to]: &[Vector; 2]| {
            (0..3).all(|axis| from[axis] - 1.0 <= high[axis] && low[axis] <= to[axis] + 1.0)
        };
        self.0.iter().filter(|leaf| meets(&leaf.0)).flat_map(|leaf| leaf.1.clone()).collect()
    }
}

pub struct Kcl<'a>(pub &'a [u8]);

impl Kcl<'_> {
    fn corners(&self, prism: usize) -> Corners {
        let (file, start) = (self.0, |at| word(self.0, at) as usize);
        let row = start(8) + 0x10 * prism;
        let a = vector(file, start(0) + 12 * half(file, row + 4));
        let [front, first, second, far] =
            [6, 8, 10, 12].map(|at| vector(file, start(4) + 12 * half(file, row + at)));
        let height = f64::from(f32::from_bits(word(file, row)));
        let [b, c] = [cross(second, front), cross(front, first)]
            .map(|way| [0, 1, 2].map(|axis| a[axis] + way[axis] * height / dot(way, far)));
        [a, b, c]
    }

    /// Adds the prisms of the cubes within `cube` that the box meets. Its word is at `at`, in `block`.
    fn gather(
        &self,
        [block, at]: [usize; 2],
        cube: (Vector, f64),
        area: [Vector; 2],
        out: &mut BTreeSet<usize>,
    ) {
        let (corner, width) = cube;
        if (0..3).any(|axis| corner[axis] > area[1][axis] || corner[axis] + width <= area[0][axis])
        {
            return;
        }
        let target = block + (word(self.0, at) & 0x7FFF_FFFF) as usize;
        if word(self.0, at) >> 31 != 0 {
            out.extend((1..).map(|nth| half(self.0, target + 2 * nth)).take_while(|&it| it != 0));
            return;
        }
        for part in 0..8 {
            let corner =
                [0, 1, 2].map(|axis| corner[axis] + width / 2.0 * (part >> axis & 1) as f64);
            self.gather([target, target + 4 * part], (corner, width / 2.0), area, out);
        }
    }
}

impl Tree for Kcl<'_> {
    fn all(&self) -> Vec<Corners> {
        let count = (word(self.0, 12) - word(self.0, 8)) as usize / 0x10;
        (1..count).map(|prism| self.corners(prism)).collect()
    }

    fn near(&self, low: Vector, high: Vector) -> Vec<Corners> {
        let [shift, row, layer] = [0x2C, 0x30, 0x34].map(|at| word(self.0, at));
        let [nx, ny, nz] = [0x20, 0x24, 0x28].map(|at| (!word(self.0, at) >> shift) as usize + 1);
        let (octree, origin, mut prisms) =
            (word(self.0, 12) as usize, vector(self.0, 0x14), BTreeSet::new());
        for root in 0..nx * ny * nz {
            let (cell, width) =
                ([root % nx, root / nx % ny, root / nx / ny], f64::from(1 << shift));
            let corner = [0, 1, 2].map(|axis| origin[axis] + width * cell[axis] as f64);
            let at = octree + 4 * (cell[0] | cell[1] << row | cell[2] << layer);
            self.gather([octree, at], (corner, width), [low, high], &mut prisms);
        }
        prisms.into_iter().map(|prism| self.corners(prism)).collect()
    }
}

/// The height of the highest of these triangles that faces up and is below the point.
pub fn ground(triangles: &[Corners], [x, y, z]: Vector) -> Option<f64> {
    let height = |&[a, b, c]: &Corners| {
        let is_left =
            |(p, q): (Vector, Vector)| (q[2] - p[2]) * (x - p[0]) >= (q[0] - p[0]) * (z - p[2]);
        let normal = unit(cross(minus(b, a), minus(c, a)));
        (normal[1] >= 0.014 && [(a, b), (b, c), (c, a)].into_iter().all(is_left))
            .then(|| a[1] - (normal[0] * (x - a[0]) + normal[2] * (z - a[2])) / normal[1])
    };
    triangles.iter().filter_map(height).filter(|&height| height < y).reduce(f64::max)
}

/// The centroids, rounded, of those of these triangles that a level circle about the point touches.
pub fn touched(triangles: &[Corners], point: Vector, radius: f64) -> BTreeSet<[i64; 3]> {
    let touches = |&&[a, b, c]: &&Corners| {
        let edges = [(a, b), (b, c), (c, a)].into_iter();
        let crossing = edges.filter(|(p, q)| (p[1] < point[1]) != (q[1] < point[1]));
        let ends = Vec::from_iter(crossing.map(|(p, q)| {
            [0, 1, 2].map(|axis| p[axis] + (q[axis] - p[axis]) * (point[1] - p[1]) / (q[1] - p[1]))
        }));
        let [from, to] = ends[..] else { return false };
        let (along, to_point) = (minus(to, from), minus(point, from));
        let share = (dot(along, to_point) / dot(along, along)).clamp(0.0, 1.0);
        let off = minus(to_point, along.map(|part| part * share));
        dot(off, off) <= radius * radius
    };
    let centroid = |it: &Corners| {
        [0, 1, 2].map(|axis| (it[0][axis] + it[1][axis] + it[2][axis]).round() as i64)
    };
    triangles.iter().filter(touches).map(centroid).collect()
}
