//! Collision (`room.dzb`, `room.kcl` and `room.plc`), and The Wind Waker's event list (`event_list.dat`).

use std::collections::HashMap;

use super::layout::{Be, word};

/// Flags of a group under the root.
pub const WATER: u32 = 0x100;
pub const LAVA: u32 = 0x200;
pub const LIGHT_SHAFT: u32 = 0x8_0000;

/// What a triangle is like. The default is plain ground that names nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Surface {
    pub exit: Option<u8>,
    pub stage_camera: Option<u8>,
    pub room_camera: Option<u8>,
    pub lighting: Option<u8>,
    pub restart_spawn: Option<u8>,
    pub path: Option<u8>,
    pub room_list: Option<u8>,
    pub void: bool,
    pub link_passes: bool,
    /// `WATER`, `LAVA` or `LIGHT_SHAFT`.
    pub flags: u32,
}

impl Surface {
    pub fn exit(index: u8) -> Self {
        Self { exit: Some(index), ..Self::default() }
    }

    pub fn flagged(flags: u32) -> Self {
        Self { flags, ..Self::default() }
    }

    fn words(self) -> [u32; 4] {
        let byte = |number: Option<u8>| u32::from(number.unwrap_or(0xFF));
        [
            byte(self.stage_camera) | (byte(self.exit) & 0x3F) << 13 | byte(self.lighting) << 19,
            byte(self.restart_spawn) | if self.void { 4 << 21 } else { 0 },
            0xFF00_00FF | byte(self.room_camera) << 8 | byte(self.path) << 16,
            if self.link_passes { 4 } else { 0 },
        ]
    }
}

/// Corners, anticlockwise when seen from the front.
pub type Triangle = ([[f32; 3]; 3], Surface);

/// A level rectangle that faces up, from its least and its greatest x and z.
pub fn slab([x0, z0]: [f32; 2], [x1, z1]: [f32; 2], y: f32, surface: Surface) -> [Triangle; 2] {
    let [a, b, c, d] = [[x0, y, z0], [x0, y, z1], [x1, y, z1], [x1, y, z0]];
    [([a, b, c], surface), ([a, c, d], surface)]
}

/// A `room.dzb`, arranged as Nintendo's are. Its groups are a root, and a branch with one group below it
/// for each mix of flags and room list. Each of those has a tree of one leaf.
pub fn dzb(room: u8, triangles: &[Triangle]) -> Vec<u8> {
    dzb_arranged(room, triangles, [0, 1, 3, 5, 2, 4], &[])
}

/// The same with its tables in this order, by their places in the header, and `gap` after each.
pub fn dzb_arranged(room: u8, triangles: &[Triangle], order: [usize; 6], gap: &[u8]) -> Vec<u8> {
    let (mut vertices, mut faces) = (Vec::new(), Vec::new());
    let (mut numbers, mut surfaces, mut branches) = (HashMap::new(), Vec::new(), Vec::new());
    for (corners, surface) in triangles {
        let face = corners.iter().fold(Be::new(), |face, corner| {
            face.u16(*numbers.entry(corner.map(f32::to_bits)).or_insert_with(|| {
                vertices.push(Be::new().f32s(corner).0);
                u16::try_from(vertices.len() - 1).unwrap()
            }))
        });
        let branch = place(&mut branches, (surface.flags, surface.room_list));
        faces.push(face.u16(place(&mut surfaces, surface.words())).u16(2 + 2 * branch).0);
    }
    faces.sort_by(|a, b| a[8..].cmp(&b[8..]));
    let (mut blocks, mut nodes) = (Vec::new(), Vec::new());
    let first_child = if branches.is_empty() { 0xFFFF } else { 1 };
    let mut groups = vec![group([0xFFFF, 0xFFFF, first_child, room.into(), 0, 0xFFFF], 0xFF)];
    for ((flags, room_list), index) in branches.iter().zip(0..) {
        let own = groups.len() as u16;
        let sibling = if usize::from(index) + 1 < branches.len() { own + 2 } else { 0xFFFF };
        let list = room_list.unwrap_or(0xFF).into();
        groups.push(group([0, sibling, own + 1, 0xFFFF, 0, 0xFFFF], flags | 0xFF));
        groups.push(group([own, 0xFFFF, 0xFFFF, 0xFFFF, 0, index], list));
        let first = faces.partition_point(|face| face[8..] <= own.to_be_bytes()[..]);
        blocks.push(Be::new().u16(first as u16).0);
        nodes.push(Be::new().u16(0x0101).u16(0xFFFF).u16(index).bytes(&[0xFF; 14]).0);
    }
    let surfaces = surfaces.iter().map(|words| words.iter().copied().fold(Be::new(), Be::u32).0);
    let tables = [vertices, faces, blocks, nodes, groups, surfaces.collect()];
    let mut file = vec![0; 0x34];
    for table in order {
        file = padded(file, if matches!(table, 0 | 4 | 5) { 4 } else { 2 });
        let pointer = Be::new().u32(tables[table].len() as u32).u32(file.len() as u32).0;
        file[8 * table..][..8].copy_from_slice(&pointer);
        file.extend(tables[table].concat().iter().chain(gap));
    }
    for index in 0..tables[4].len() {
        let (at, name) = (word(&file, 0x24) as usize + 0x34 * index, file.len() as u32);
        file[at..at + 4].copy_from_slice(&name.to_be_bytes());
        file.extend(format!("{}\0", ["floor", "land"][index % 2]).bytes());
    }
    padded(file, 32)
}

fn padded(mut bytes: Vec<u8>, multiple: usize) -> Vec<u8> {
    bytes.resize(bytes.len().next_multiple_of(multiple), 0xFF);
    bytes
}

/// A `room.kcl` of triangles that each name an entry of its PLC. Its octree is one cube, which reaches
/// 16384 units to each side of the origin.
pub fn kcl(triangles: &[([[f32; 3]; 3], u16)]) -> Vec<u8> {
    let (mut positions, mut normals, mut prisms) = (Be::new(), Be::new(), Be::new());
    for ((corners, surface), index) in triangles.iter().zip(0..) {
        let [a, b, c] = corners.map(|corner| corner.map(f64::from));
        let front = unit(cross(minus(b, a), minus(c, a)));
        let edges = [(front, minus(c, a)), (minus(b, a), front), (minus(c, b), front)];
        let [first, second, far] = edges.map(|(u, v)| unit(cross(u, v)));
        positions = positions.f32s(&corners[0]);
        normals =
            normals.f32s([front, first, second, far].map(|it| it.map(|x| x as f32)).as_flattened());
        let prism = prisms.f32s(&[dot(minus(b, a), far) as f32]).u16(index);
        prisms = (0..4).fold(prism, |prism, normal| prism.u16(4 * index + normal)).u16(*surface);
    }
    let sizes = [0x38, positions.0.len(), normals.0.len(), prisms.0.len()].map(|it| it as u32);
    let start = |section: usize| sizes[..=section].iter().sum::<u32>();
    let header = Be::new().u32(start(0)).u32(start(1)).u32(start(2) - 0x10).u32(start(3));
    let header = header.f32s(&[1.0, -16384.0, -16384.0, -16384.0]);
    let header = [!0x7FFF, !0x7FFF, !0x7FFF, 15, 0, 0].into_iter().fold(header, Be::u32);
    let file = header.bytes(&positions.0).bytes(&normals.0).bytes(&prisms.0).u32(0x8000_0002);
    (1..=triangles.len() as u16).fold(file, Be::u16).u16(0).0
}

/// A `room.plc`.
pub fn plc(surfaces: &[[u32; 5]]) -> Vec<u8> {
    let header = Be::new().bytes(b"SPLC").u16(0x14).u16(surfaces.len() as u16);
    padded(surfaces.as_flattened().iter().copied().fold(header, Be::u32).0, 32)
}

/// A plain surface of Twilight Princess, in this room.
pub fn twilight_surface(room: u8, exit: Option<u8>) -> [u32; 5] {
    [0x3FC0 | u32::from(exit.unwrap_or(0x3F)), 0xFF, 0xFFFF_FF00, 0, u32::from(room) << 20 | 0xFF]
}

/// A plain surface of Skyward Sword.
pub fn skyward_surface(exit: Option<u8>) -> [u32; 5] {
    [u32::from(exit.unwrap_or(0xFF)) << 6 | 0x3F, 0xF000_00FF, 0xFFFF_FF00, 0, 0]
}

pub type Vector = [f64; 3];

pub fn minus(a: Vector, b: Vector) -> Vector {
    [0, 1, 2].map(|axis| a[axis] - b[axis])
}

pub fn dot(a: Vector, b: Vector) -> f64 {
    (0..3).map(|axis| a[axis] * b[axis]).sum()
}

pub fn cross(a: Vector, b: Vector) -> Vector {
    [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i])
}

pub fn unit(a: Vector) -> Vector {
    a.map(|part| part / dot(a, a).sqrt())
}

/// `links` are its parent, sibling, first child, room, first vertex and root node.
fn group(links: [u16; 6], info: u32) -> Vec<u8> {
    let start = Be::new().u32(0).f32s(&[1.0; 3]).bytes(&[0; 6]).u16(0xFFFF).f32s(&[0.0; 3]);
    links.into_iter().fold(start, Be::u16).u32(info).0
}

fn place<T: PartialEq>(list: &mut Vec<T>, item: T) -> u16 {
    let place = list.iter().position(|other| *other == item).unwrap_or(list.len());
    if place == list.len() {
        list.push(item);
    }
    place as u16
}
