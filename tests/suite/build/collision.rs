//! The Wind Waker's collision (`room.dzb`) and event list (`event_list.dat`).

use std::collections::HashMap;

use super::layout::Be;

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

/// A `room.dzb`. Its groups are a root, and a branch with one leaf for each mix of flags and room
/// list. It has no octree.
pub fn dzb(room: u8, triangles: &[Triangle]) -> Vec<u8> {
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
    let mut groups = vec![group([0xFFFF, 0xFFFF, 1, room.into()], 0xFF)];
    for (index, (flags, room_list)) in branches.iter().enumerate() {
        let own = groups.len() as u16;
        let sibling = if index + 1 < branches.len() { own + 2 } else { 0xFFFF };
        groups.push(group([0, sibling, own + 1, 0xFFFF], flags | 0xFF));
        groups.push(group([own, 0xFFFF, 0xFFFF, 0xFFFF], room_list.unwrap_or(0xFF).into()));
    }
    let surfaces = surfaces.iter().map(|words| words.iter().copied().fold(Be::new(), Be::u32).0);
    let (mut header, mut body) = (Be::new(), Be::new().text("floor", 8).0);
    for rows in [vertices, faces, Vec::new(), Vec::new(), groups, surfaces.collect()] {
        header = header.u32(rows.len() as u32).u32(0x34 + body.len() as u32);
        body.extend(rows.concat());
        body.resize(body.len().next_multiple_of(4), 0);
    }
    header.u32(0).bytes(&body).0
}

/// An `event_list.dat` whose events have these names and no scripts.
pub fn event_list(names: &[&str]) -> Vec<u8> {
    let header = Be::new().u32(0x40).u32(names.len() as u32).bytes(&[0; 0x38]);
    names.iter().fold(header, |file, name| file.text(name, 0xB0)).0
}

/// `links` are its parent, sibling, first child and room.
fn group(links: [u16; 4], info: u32) -> Vec<u8> {
    let start = Be::new().u32(0x34).f32s(&[1.0; 3]).bytes(&[0; 8]).f32s(&[0.0; 3]);
    links.into_iter().fold(start, Be::u16).u16(0).u16(0xFFFF).u32(info).0
}

fn place<T: PartialEq>(list: &mut Vec<T>, item: T) -> u16 {
    let place = list.iter().position(|other| *other == item).unwrap_or(list.len());
    if place == list.len() {
        list.push(item);
    }
    place as u16
}
