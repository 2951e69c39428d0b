//! The tables of a DZB file. Its octree only speeds up the game's searches, and is not read.

use super::Error;

const HEADER: usize = 0x34;
const NONE: u16 = 0xFFFF;
const MOST_ENTRIES: usize = 1 << 16;
const DEEPEST: usize = 32;

/// Every index in it is in range, and every corner of a face is finite.
#[derive(Clone, Debug)]
pub(super) struct Mesh {
    pub vertices: Vec<[f32; 3]>,
    pub faces: Vec<Face>,
    pub surfaces: Vec<[u32; 4]>,
    pub groups: Vec<Group>,
}

#[derive(Clone, Debug)]
pub(super) struct Face {
    pub vertices: [u16; 3],
    pub surface: u16,
    pub group: u16,
}

#[derive(Clone, Debug)]
pub(super) struct Group {
    pub info: u32,
    /// The info of the group directly under the root that this one is, or lies in.
    pub branch_info: u32,
    /// The room of its grandparent.
    pub room: Option<u16>,
}

pub(super) fn read(file: &[u8]) -> Result<Mesh, Error> {
    if file.len() < HEADER {
        return Err(Error::NoHeader(file.len()));
    }
    let vertices = table::<0x0C>(file, 0x00, "vertices")?.iter();
    let faces = table::<0x0A>(file, 0x08, "triangles")?.iter().map(|row| Face {
        vertices: [0, 2, 4].map(|at| half(row, at)),
        surface: half(row, 6),
        group: half(row, 8),
    });
    let groups = table::<0x34>(file, 0x20, "groups")?;
    let surfaces = table::<0x10>(file, 0x28, "properties")?.iter();
    let mesh = Mesh {
        vertices: vertices.map(|row| [0, 4, 8].map(|at| f32::from_bits(word(row, at)))).collect(),
        faces: faces.collect(),
        surfaces: surfaces.map(|row| [0, 4, 8, 12].map(|at| word(row, at))).collect(),
        groups: (0..groups.len()).map(|index| group(groups, index)).collect::<Result<_, _>>()?,
    };
    for (index, face) in mesh.faces.iter().enumerate() {
        let check = |target, number, len| within(("triangle", index), target, number, len);
        check("property", face.surface, mesh.surfaces.len())?;
        check("group", face.group, mesh.groups.len())?;
        for vertex in face.vertices {
            let vertex = check("vertex", vertex, mesh.vertices.len())?;
            if !mesh.vertices[vertex].iter().all(|part| part.is_finite()) {
                return Err(Error::NotFinite(vertex));
            }
        }
    }
    Ok(mesh)
}

/// The rows of the table whose count and offset are at `at`.
fn table<'a, const SIZE: usize>(
    file: &'a [u8],
    at: usize,
    table: &'static str,
) -> Result<&'a [[u8; SIZE]], Error> {
    let (count, offset) = (word(file, at) as usize, word(file, at + 4) as usize);
    let rows = file.get(offset..).unwrap_or_default().as_chunks().0;
    match rows.get(..count) {
        None => Err(Error::Overrun { table, count, offset, fit: rows.len() }),
        Some(_) if count > MOST_ENTRIES => Err(Error::TooMany { table, count }),
        Some(rows) => Ok(rows),
    }
}

fn group(rows: &[[u8; 0x34]], index: usize) -> Result<Group, Error> {
    let mut line = vec![index];
    let mut top = index;
    while half(&rows[top], 0x24) != NONE {
        if line.len() > DEEPEST {
            return Err(Error::TooDeep(index));
        }
        top = within(("group", top), "parent group", half(&rows[top], 0x24), rows.len())?;
        line.push(top);
    }
    Ok(Group {
        info: word(&rows[index], 0x30),
        branch_info: line.iter().nth_back(1).map_or(0, |&branch| word(&rows[branch], 0x30)),
        room: line.get(2).map(|&above| half(&rows[above], 0x2A)).filter(|&room| room != NONE),
    })
}

pub(super) fn within(
    (owner, index): (&'static str, usize),
    target: &'static str,
    number: u16,
    len: usize,
) -> Result<usize, Error> {
    let number = usize::from(number);
    if number < len {
        Ok(number)
    } else {
        Err(Error::Dangling { owner, index, target, number, len })
    }
}

pub(super) fn half(row: &[u8], at: usize) -> u16 {
    u16::from_be_bytes([row[at], row[at + 1]])
}

pub(super) fn word(row: &[u8], at: usize) -> u32 {
    u32::from(half(row, at)) << 16 | u32::from(half(row, at + 2))
}
