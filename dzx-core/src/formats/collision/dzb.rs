//! The tables of a DZB file. Its octree only speeds up the game's searches, and is not read.

use super::damaged;
use crate::diagnostic::Cause;

const HEADER: usize = 0x34;
const NONE: u16 = 0xFFFF;
const MAX_ENTRIES: usize = 1 << 16;
const MAX_DEPTH: usize = 32;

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

pub(super) fn read(file: &[u8]) -> Result<Mesh, Cause> {
    header(file, HEADER)?;
    let vertices = table::<0x0C>(file, 0x00, "vertices")?.iter();
    let faces = table::<0x0A>(file, 0x08, "triangles")?.iter().map(|row| Face {
        vertices: [0, 2, 4].map(|at| u16_at(row, at)),
        surface: u16_at(row, 6),
        group: u16_at(row, 8),
    });
    let groups = table::<0x34>(file, 0x20, "groups")?;
    let surfaces = table::<0x10>(file, 0x28, "properties")?.iter();
    let mesh = Mesh {
        vertices: vertices.map(|row| [0, 4, 8].map(|at| f32::from_bits(u32_at(row, at)))).collect(),
        faces: faces.collect(),
        surfaces: surfaces.map(|row| [0, 4, 8, 12].map(|at| u32_at(row, at))).collect(),
        groups: (0..groups.len()).map(|index| group(groups, index)).collect::<Result<_, _>>()?,
    };
    for (index, face) in mesh.faces.iter().enumerate() {
        let check = |target, number, len| within(("triangle", index), target, number, len);
        check("property", face.surface, mesh.surfaces.len())?;
        check("group", face.group, mesh.groups.len())?;
        for vertex in face.vertices {
            let vertex = check("vertex", vertex, mesh.vertices.len())?;
            if !mesh.vertices[vertex].iter().all(|part| part.is_finite()) {
                let why = format!("vertex {vertex} of the collision is not a finite position");
                return Err(damaged(why));
            }
        }
    }
    Ok(mesh)
}

/// The rows of the table whose count and offset are at `at`.
fn table<'a, const SIZE: usize>(
    file: &'a [u8],
    at: usize,
    name: &str,
) -> Result<&'a [[u8; SIZE]], Cause> {
    let (count, offset) = (u32_at(file, at) as usize, u32_at(file, at + 4) as usize);
    let rows = file.get(offset..).unwrap_or_default().as_chunks().0;
    match rows.get(..count) {
        None => Err(overrun(name, count, offset, rows.len())),
        Some(_) if count > MAX_ENTRIES => Err(too_many(name, count)),
        Some(rows) => Ok(rows),
    }
}

fn group(rows: &[[u8; 0x34]], index: usize) -> Result<Group, Cause> {
    let mut ancestry = vec![index];
    let mut top = index;
    while u16_at(&rows[top], 0x24) != NONE {
        if ancestry.len() > MAX_DEPTH {
            let why = format!("has more than {MAX_DEPTH} groups above it, or is above itself");
            return Err(damaged(format!("group {index} of the collision {why}")));
        }
        top = within(("group", top), "parent group", u16_at(&rows[top], 0x24), rows.len())?;
        ancestry.push(top);
    }
    Ok(Group {
        info: u32_at(&rows[index], 0x30),
        branch_info: ancestry.iter().nth_back(1).map_or(0, |&branch| u32_at(&rows[branch], 0x30)),
        room: ancestry.get(2).map(|&above| u16_at(&rows[above], 0x2A)).filter(|&room| room != NONE),
    })
}

pub(super) fn header(bytes: &[u8], size: usize) -> Result<&[u8], Cause> {
    let short = || format!("the collision has {} bytes, too few for its header", bytes.len());
    bytes.get(..size).ok_or_else(|| damaged(short()))
}

pub(super) fn overrun(table: &str, count: usize, offset: usize, fit: usize) -> Cause {
    damaged(format!("the collision declares {count} {table} at {offset:#x}, but only {fit} fit"))
}

pub(super) fn too_many(table: &str, count: usize) -> Cause {
    damaged(format!("the collision has {count} {table}, but the game can number only 65536"))
}

/// `number` as an index into a table of `len` entries. `owner` is the entry that holds it.
pub(super) fn within(
    owner: (&str, usize),
    to: &str,
    number: u16,
    len: usize,
) -> Result<usize, Cause> {
    if usize::from(number) < len {
        return Ok(number.into());
    }
    let why = format!("names {to} {number}, but there are only {len}");
    Err(damaged(format!("{} {} of the collision {why}", owner.0, owner.1)))
}

pub(super) fn u16_at(row: &[u8], at: usize) -> u16 {
    u16::from_be_bytes([row[at], row[at + 1]])
}

pub(super) fn u32_at(row: &[u8], at: usize) -> u32 {
    u32::from(u16_at(row, at)) << 16 | u32::from(u16_at(row, at + 2))
}
