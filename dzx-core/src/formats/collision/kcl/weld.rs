//! Joins the corners that rounding has set apart, so that a KCL's triangles form a mesh again.

use foldhash::{HashMap, HashMapExt};
use glam::Vec3;

/// Corners this near along each axis are one. In retail files 49 of 50 come out nearer than that.
const TOLERANCE: f32 = 1.0 / 16.0;
/// The width of the cells in which vertices are filed.
const CELL: f32 = 2.0;
/// A damaged file may crowd one cell, and only so many of its vertices are compared.
const MOST_IN_CELL: usize = 32;

pub(super) struct Welder {
    pub vertices: Vec<[f32; 3]>,
    /// The last vertex of each cell.
    cells: HashMap<[i32; 3], u32>,
    /// For each vertex, the one before it in its cell.
    earlier: Vec<Option<u32>>,
}

/// Round numbers lie in the middle of a cell, where one cell is enough to search.
fn cell(point: Vec3) -> [i32; 3] {
    // `floor` is a call into the C library on many processors.
    let floor = |part: f32| (part as i32).saturating_sub(i32::from(part < (part as i32) as f32));
    let scaled = point / CELL + 0.25;
    [floor(scaled.x), floor(scaled.y), floor(scaled.z)]
}

impl Welder {
    pub fn with_capacity(count: usize) -> Self {
        let (vertices, earlier) = (Vec::with_capacity(count), Vec::with_capacity(count));
        Self { vertices, cells: HashMap::with_capacity(count), earlier }
    }

    /// Adds a vertex, even if another is near.
    pub fn add(&mut self, point: [f32; 3]) -> u32 {
        let index = self.vertices.len() as u32;
        self.vertices.push(point);
        self.earlier.push(self.cells.insert(cell(point.into()), index));
        index
    }

    /// A vertex that is near the point, or else a new one.
    pub fn find_or_add(&mut self, point: [f32; 3]) -> u32 {
        let wanted = Vec3::from(point);
        let (low, high) = (cell(wanted - TOLERANCE), cell(wanted + TOLERANCE));
        let near = |cell: [i32; 3]| {
            let last = self.cells.get(&cell).copied();
            std::iter::successors(last, |&at| self.earlier[at as usize])
                .take(MOST_IN_CELL)
                .find(|&at| wanted.abs_diff_eq(self.vertices[at as usize].into(), TOLERANCE))
        };
        let found = if low == high {
            near(low)
        } else {
            itertools::iproduct!(low[0]..=high[0], low[1]..=high[1], low[2]..=high[2])
                .find_map(|cell| near(cell.into()))
        };
        found.unwrap_or_else(|| self.add(point))
    }
}
