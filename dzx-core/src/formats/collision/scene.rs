//! The collision of an Ocarina of Time scene, which lies in the scene's own file.

use super::{
    Error,
    dzb::{Face, Group, Mesh, half, within, word},
};

const HEADER: usize = 0x2C;
/// The bits above these in a polygon's first vertex say what passes through it.
const VERTEX_INDEX: u16 = 0x1FFF;
/// The group of water's triangles. A polygon's is the value of its three flags.
const WATER: u16 = 8;

/// Reads the collision whose header is at `address`.
pub(super) fn read(file: &[u8], address: u32) -> Result<Mesh, Error> {
    let at = |address: u32| file.get((address & 0x00FF_FFFF) as usize..).unwrap_or_default();
    let header = at(address).get(..HEADER).ok_or(Error::NoHeader(at(address).len()))?;
    let rows = |pointer: usize, count: usize, size: usize, table| {
        let (offset, bytes) = (word(header, pointer), at(word(header, pointer)));
        let overrun =
            Error::Overrun { table, count, offset: offset as usize, fit: bytes.len() / size };
        bytes.get(..count * size).map(|rows| rows.chunks(size)).ok_or(overrun)
    };
    let counted =
        |count: usize, size, table| rows(count + 4, half(header, count).into(), size, table);
    let number = |row: &[u8], at| f32::from(half(row, at).cast_signed());

    let vertices = counted(0x0C, 6, "vertices")?.map(|row| [0, 2, 4].map(|at| number(row, at)));
    let faces = counted(0x14, 0x10, "polygons")?.map(|row| Face {
        vertices: [2, 4, 6].map(|at| half(row, at) & VERTEX_INDEX),
        surface: half(row, 0),
        group: half(row, 2) >> VERTEX_INDEX.count_ones(),
    });
    let (mut vertices, mut faces): (Vec<_>, Vec<_>) = (vertices.collect(), faces.collect());
    for (index, face) in faces.iter().enumerate() {
        for vertex in face.vertices {
            within(("triangle", index), "vertex", vertex, vertices.len())?;
        }
    }
    // Surfaces have no count.
    let used = faces.iter().map(|face| usize::from(face.surface) + 1).max().unwrap_or(0);
    let surfaces = rows(0x1C, used, 8, "surfaces")?.map(|row| [word(row, 0), word(row, 4), 0, 0]);
    let mut surfaces: Vec<_> = surfaces.collect();

    // Water is a list of level rectangles.
    let too_many = |table, count| Error::TooMany { table, count };
    let surface = surfaces.len().try_into().map_err(|_| too_many("surfaces", used))?;
    surfaces.push([0; 4]);
    for row in counted(0x24, 0x10, "water boxes")? {
        let [x, y, z, width, depth] = [0, 2, 4, 6, 8].map(|at| number(row, at));
        vertices.extend([
            [x, y, z],
            [x, y, z + depth],
            [x + width, y, z + depth],
            [x + width, y, z],
        ]);
        let last =
            u16::try_from(vertices.len() - 1).map_err(|_| too_many("vertices", vertices.len()))?;
        let halves = [[3, 2, 1], [3, 1, 0]].map(|corners| corners.map(|back| last - back));
        faces.extend(halves.map(|vertices| Face { vertices, surface, group: WATER }));
    }
    let groups = (0..=WATER).map(|info| Group { info: info.into(), branch_info: 0, room: None });
    Ok(Mesh { vertices, faces, surfaces, groups: groups.collect() })
}
