//! The collision of an Ocarina of Time scene, which lies in the scene's own file.

use super::dzb::{Face, Group, Mesh, header, overrun, too_many, u16_at, u32_at, within};
use crate::diagnostic::Cause;

const HEADER: usize = 0x2C;
/// The bits above these in a polygon's first vertex say what passes through it.
const VERTEX_INDEX: u16 = 0x1FFF;
/// The group of water's triangles. A polygon's is the value of its three flags.
const WATER: u16 = 8;

/// Reads the collision whose header is at `address`.
pub(super) fn read(file: &[u8], address: u32) -> Result<Mesh, Cause> {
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
    let faces = counted(0x14, 0x10, "polygons")?.map(|row| Face {
        vertices: [2, 4, 6].map(|at| u16_at(row, at) & VERTEX_INDEX),
        surface: u16_at(row, 0),
        group: u16_at(row, 2) >> VERTEX_INDEX.count_ones(),
    });
    let (mut vertices, mut faces): (Vec<_>, Vec<_>) = (vertices.collect(), faces.collect());
    for (index, face) in faces.iter().enumerate() {
        for vertex in face.vertices {
            within(("triangle", index), "vertex", vertex, vertices.len())?;
        }
    }
    // Surfaces have no count.
    let used = faces.iter().map(|face| usize::from(face.surface) + 1).max().unwrap_or(0);
    let surfaces =
        rows(0x1C, used, 8, "surfaces")?.map(|row| [u32_at(row, 0), u32_at(row, 4), 0, 0]);
    let mut surfaces: Vec<_> = surfaces.collect();

    // Water is a list of level rectangles.
    let surface = surfaces.len().try_into().map_err(|_| too_many("surfaces", used))?;
    surfaces.push([0; 4]);
    for row in counted(0x24, 0x10, "water boxes")? {
        let [x, y, z, width, depth] = [0, 2, 4, 6, 8].map(|at| number(row, at));
        let (right, front) = (x + width, z + depth);
        vertices.extend([[x, y, z], [x, y, front], [right, y, front], [right, y, z]]);
        let last =
            u16::try_from(vertices.len() - 1).map_err(|_| too_many("vertices", vertices.len()))?;
        let halves = [[3, 2, 1], [3, 1, 0]].map(|corners| corners.map(|back| last - back));
        faces.extend(halves.map(|vertices| Face { vertices, surface, group: WATER }));
    }
    let groups = (0..=WATER).map(|info| Group { info: info.into(), branch_info: 0, room: None });
    Ok(Mesh { vertices, faces, surfaces, groups: groups.collect() })
}
