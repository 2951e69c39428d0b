//! The collision of an Ocarina of Time scene, which lies in the scene's own file.

use foldhash::HashMap;

use super::geometry::{Geometry, Indexed, NONE, check_count, header, overrun, u16_at, u32_at};
use crate::formats::error::Error;

const HEADER: usize = 0x2C;
/// The bits above these in a polygon's first vertex say what passes through it.
const VERTEX_INDEX: u16 = 0x1FFF;
/// The flags of water's triangles, above the three of a polygon.
const WATER: u16 = 8;

/// The collision whose header is at `address`, and the bytes of its surfaces: each is one of the
/// scene's, followed by the flags of the polygons that have it.
pub(super) fn read(file: &[u8], address: u32) -> Result<(Geometry, Vec<u8>), Error> {
    let at = |address: u32| file.get((address & 0x00FF_FFFF) as usize..).unwrap_or_default();
    let header = header(at(address), HEADER)?;
    let rows = |pointer: usize, count: usize, size: usize, table| {
        let (offset, bytes) = (u32_at(header, pointer), at(u32_at(header, pointer)));
        let rows = bytes.get(..count * size).map(|rows| rows.chunks(size));
        rows.ok_or_else(|| overrun(table, count, offset as usize, bytes.len() / size))
    };
    let counted =
        |count: usize, size, table| rows(count + 4, u16_at(header, count).into(), size, table);
    let number = |row: &[u8], at| f32::from(u16_at(row, at).cast_signed());

    let vertices = counted(0x0C, 6, "vertices")?.map(|row| [0, 2, 4].map(|at| number(row, at)));
    let polygons = counted(0x14, 0x10, "polygons")?;
    // Surfaces have no count.
    let used = polygons.clone().map(|row| usize::from(u16_at(row, 0)) + 1).max().unwrap_or(0);
    let stored = Vec::from_iter(rows(0x1C, used, 8, "surfaces")?);

    let (mut known, mut surfaces) = (HashMap::default(), Vec::new());
    let mut surface = |words: &[u8], flags: u16| {
        let next = known.len() as u16;
        *known.entry((u32_at(words, 0), u32_at(words, 4), flags)).or_insert_with(|| {
            surfaces.extend(words.iter().chain(&flags.to_be_bytes()));
            next
        })
    };
    let triangles = polygons.map(|row| Indexed {
        vertices: [2, 4, 6].map(|at| (u16_at(row, at) & VERTEX_INDEX).into()),
        surface: surface(
            stored[usize::from(u16_at(row, 0))],
            u16_at(row, 2) >> VERTEX_INDEX.count_ones(),
        ),
        group: NONE,
    });
    let mut geometry = Geometry { vertices: vertices.collect(), triangles: triangles.collect() };
    geometry.check_vertices().map_err(Error::File)?;

    // Water is a list of level rectangles.
    let surface = surface(&[0; 8], WATER);
    for row in counted(0x24, 0x10, "water boxes")? {
        let [x, y, z, width, depth] = [0, 2, 4, 6, 8].map(|at| number(row, at));
        let (right, front, first) = (x + width, z + depth, geometry.vertices.len() as u32);
        geometry.vertices.extend([[x, y, z], [x, y, front], [right, y, front], [right, y, z]]);
        let halves = [[0, 1, 2], [0, 2, 3]].map(|corners| corners.map(|corner| first + corner));
        geometry.triangles.extend(halves.map(|vertices| Indexed {
            vertices,
            surface,
            group: NONE,
        }));
    }
    check_count("vertices", geometry.vertices.len()).map_err(Error::File)?;
    Ok((geometry, surfaces))
}
