//! The chunks that the kinds of collision share, and the triangles that they describe.

use foldhash::HashSet;
use glam::Vec3;

use crate::{
    Kind, Layout,
    formats::error::Error,
    model::{
        layout::{Body, Chunk, Table},
        schema::{GameSchema, Magic, Record, Storage},
    },
};

pub(crate) const GROUPS: Magic = Magic(*b"GRUP");
pub(crate) const SURFACES: Magic = Magic(*b"SURF");
pub(crate) const VERTICES: Magic = Magic(*b"VERT");
pub(crate) const TRIANGLES: Magic = Magic(*b"TRIS");
pub(super) const TREE: Magic = Magic(*b"TREE");
pub(super) const LEAVES: Magic = Magic(*b"LEAF");

/// The index that names nothing.
pub(super) const NONE: u16 = 0xFFFF;
/// The most entries in a table, since one index means [`NONE`].
pub(super) const MAX_ENTRIES: usize = NONE as usize;
/// The game drops a triangle whose edges have a shorter cross product.
const LEAST_AREA: f32 = 0.02;

pub(crate) type Corners = [[f32; 3]; 3];

/// Every vertex that a triangle names exists, and is finite.
#[derive(Clone, Debug, Default)]
pub(super) struct Geometry {
    pub vertices: Vec<[f32; 3]>,
    pub triangles: Vec<Indexed>,
}

/// An entry of `TRIS`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Indexed {
    pub vertices: [u32; 3],
    pub surface: u16,
    /// [`NONE`] where there are no groups.
    pub group: u16,
}

impl Geometry {
    pub fn of(layout: &Layout) -> Result<Self, Error> {
        let rows = bytes_of(layout, TRIANGLES);
        let triangles = if layout.kind() == Some(Kind::Kcl) {
            let read = |row: &[u8; 14]| Indexed {
                vertices: [0, 4, 8].map(|at| u32_at(row, at)),
                surface: u16_at(row, 12),
                group: NONE,
            };
            rows.as_chunks().0.iter().map(read).collect()
        } else {
            let read = |row: &[u8; 10]| Indexed {
                vertices: [0, 2, 4].map(|at| u16_at(row, at).into()),
                surface: u16_at(row, 6),
                group: u16_at(row, 8),
            };
            rows.as_chunks().0.iter().map(read).collect()
        };
        let geometry = Self { vertices: vectors(bytes_of(layout, VERTICES)), triangles };
        geometry.check_vertices().map_err(|why| fault(layout, TRIANGLES, why))?;
        Ok(geometry)
    }

    pub fn check_vertices(&self) -> Result<(), String> {
        for (index, triangle) in self.triangles.iter().enumerate() {
            for vertex in triangle.vertices {
                let vertex = within(("triangle", index), "vertex", vertex, self.vertices.len())?;
                if !Vec3::from(self.vertices[vertex]).is_finite() {
                    return Err(format!("vertex {vertex} is not a finite position"));
                }
            }
        }
        Ok(())
    }

    pub fn corners(&self, triangle: &Indexed) -> Corners {
        triangle.vertices.map(|vertex| self.vertices[vertex as usize])
    }

    /// The chunks `VERT` and `TRIS` of a file of the kind that `layout` has. The indexes must fit it.
    pub fn chunks(&self, layout: &Layout) -> [Chunk; 2] {
        let mut rows = Vec::with_capacity(14 * self.triangles.len());
        for Indexed { vertices, surface, group } in &self.triangles {
            if layout.kind() == Some(Kind::Kcl) {
                rows.extend(vertices.map(u32::to_be_bytes).as_flattened());
                rows.extend(surface.to_be_bytes());
            } else {
                let [a, b, c] = vertices.map(|vertex| vertex as u16);
                rows.extend([a, b, c, *surface, *group].map(u16::to_be_bytes).as_flattened());
            }
        }
        let vertices = self.vertices.as_flattened().iter().flat_map(|it| it.to_be_bytes());
        [table_chunk(layout, VERTICES, vertices.collect()), table_chunk(layout, TRIANGLES, rows)]
    }
}

/// The unit vector out of a triangle's front, unless it is too small for the game to keep.
pub(crate) fn normal(corners: Corners) -> Option<Vec3> {
    let [a, b, c] = corners.map(Vec3::from);
    let cross = (b - a).cross(c - a);
    let length = cross.length();
    (length >= LEAST_AREA && length.is_finite()).then(|| cross / length)
}

/// The same for every triangle with these corners in this order, whichever comes first.
pub(super) fn key(corners: Corners) -> [[u32; 3]; 3] {
    let [a, b, c] = corners.map(point_key);
    [a, b, c].min([b, c, a]).min([c, a, b])
}

/// Whether two versions have each put other triangles of their own in the place of one of `base`.
pub(crate) fn are_rival_shapes(base: &Layout, sides: [&Layout; 2]) -> bool {
    if position(base, TRIANGLES).is_none() {
        return false;
    }
    let [Ok(base), Ok(ours), Ok(theirs)] = [base, sides[0], sides[1]].map(Geometry::of) else {
        return false;
    };
    // Moving points makes no new triangles.
    let old = HashSet::from_iter(base.triangles.iter().map(|it| it.vertices));
    let has_new = |side: &Geometry| side.triangles.iter().any(|it| !old.contains(&it.vertices));
    if !has_new(&ours) || !has_new(&theirs) {
        return false;
    }
    let [base, ours, theirs] = [base, ours, theirs]
        .map(|own| HashSet::from_iter(own.triangles.iter().map(|it| key(own.corners(it)))));
    &ours - &base != &theirs - &base
        && base.iter().any(|it| !ours.contains(it) && !theirs.contains(it))
}

/// Equal for equal points. Adding zero turns -0 into 0.
pub(super) fn point_key(point: [f32; 3]) -> [u32; 3] {
    point.map(|part| (part + 0.0).to_bits())
}

/// The shape of a chunk's entries in a kind of file, if that has the chunk.
pub(super) fn record(
    schema: &'static GameSchema,
    kind: Option<Kind>,
    magic: Magic,
) -> Option<&'static Record> {
    schema.chunk(magic, kind)?.0.records().first().copied()
}

/// A chunk for `layout`, whose kind must have such a table, with entries of these bytes.
pub(super) fn table_chunk(layout: &Layout, magic: Magic, bytes: Vec<u8>) -> Chunk {
    let mut chunk = Chunk::new(layout.schema(), layout.kind(), magic, None);
    if let Some(record) = chunk.usual_record() {
        chunk.body = Body::Table(Table::of(record, bytes));
    }
    chunk
}

pub(super) fn hex_chunk(layout: &Layout, magic: Magic, count: usize, bytes: Vec<u8>) -> Chunk {
    let mut chunk = Chunk::new(layout.schema(), layout.kind(), magic, None);
    chunk.body = Body::Hex { count: count as u32, bytes };
    chunk
}

pub(super) fn position(layout: &Layout, magic: Magic) -> Option<usize> {
    layout.chunks.iter().position(|chunk| chunk.magic == magic)
}

pub(super) fn table_of(layout: &Layout, magic: Magic) -> Option<&Table> {
    layout.chunks[position(layout, magic)?].table()
}

/// The bytes of a table, or of a chunk that dzx works out. A missing chunk has none.
pub(super) fn bytes_of(layout: &Layout, magic: Magic) -> &[u8] {
    let chunk = position(layout, magic).map(|at| &layout.chunks[at]);
    match chunk.map(|chunk| (&chunk.body, chunk.storage())) {
        Some((Body::Table(table), _)) => &table.bytes,
        Some((Body::Hex { bytes, .. }, Storage::Derived)) => bytes,
        _ => &[],
    }
}

/// Refuses a chunk that the file has no place for, since it would be lost.
pub(super) fn check_chunks(layout: &Layout) -> Result<(), Error> {
    for (place, chunk) in layout.chunks.iter().enumerate() {
        let why = match chunk.schema() {
            _ if position(layout, chunk.magic) != Some(place) => "collision has each chunk once",
            Some(schema) if !schema.about.only_in.is_empty() => match &chunk.body {
                Body::Table(_) => continue,
                Body::Hex { .. } if chunk.is_derived() => continue,
                _ => "in collision it needs `entries`",
            },
            _ => "this kind of collision has no place for it",
        };
        return Err(Error::chunk(layout, place, why));
    }
    Ok(())
}

/// An error about one chunk, or about the file if that has none.
pub(super) fn fault(layout: &Layout, magic: Magic, why: String) -> Error {
    match position(layout, magic) {
        Some(place) => Error::chunk(layout, place, why),
        None => Error::File(why),
    }
}

/// `number` as an index into a table of `len` entries. `owner` is the entry that holds it.
#[inline]
pub(super) fn within(
    (owner, index): (&str, usize),
    to: &str,
    number: impl Into<u32>,
    len: usize,
) -> Result<usize, String> {
    let number = number.into() as usize;
    if number < len {
        return Ok(number);
    }
    Err(format!("{owner} {index} names {to} {number}, but there are only {len}"))
}

pub(super) fn check_count(table: &str, count: usize) -> Result<(), String> {
    if count <= MAX_ENTRIES {
        return Ok(());
    }
    Err(format!("there are {count} {table}, but the game can number only {MAX_ENTRIES}"))
}

pub(super) fn header(bytes: &[u8], size: usize) -> Result<&[u8], Error> {
    let short = || format!("the collision has {} bytes, too few for its header", bytes.len());
    bytes.get(..size).ok_or_else(|| Error::File(short()))
}

pub(super) fn overrun(table: &str, count: usize, offset: usize, fit: usize) -> Error {
    Error::File(format!(
        "the collision declares {count} {table} at {offset:#x}, but only {fit} fit"
    ))
}

/// The first bytes of a `TREE`, by which a change to what it was built from is noticed.
pub(super) fn digest(built_from: &[u8]) -> [u8; 4] {
    (xxhash_rust::xxh3::xxh3_64(built_from) as u32).to_be_bytes()
}

pub(super) fn vectors(bytes: &[u8]) -> Vec<[f32; 3]> {
    let read = |row: &[u8; 12]| [0, 4, 8].map(|at| f32::from_bits(u32_at(row, at)));
    bytes.as_chunks().0.iter().map(read).collect()
}

#[inline]
pub(super) fn u16_at(row: &[u8], at: usize) -> u16 {
    u16::from_be_bytes([row[at], row[at + 1]])
}

#[inline]
pub(super) fn u32_at(row: &[u8], at: usize) -> u32 {
    u32::from_be_bytes([row[at], row[at + 1], row[at + 2], row[at + 3]])
}
