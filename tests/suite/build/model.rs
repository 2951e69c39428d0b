//! J3D models (BMD) of one shape and one material, and their textures.

use super::{archive::padded, layout::Be};

pub const STRIP: u8 = 0x98;
pub const FAN: u8 = 0xA0;
pub const QUADS: u8 = 0x80;

/// A stage that multiplies the texture by the vertex's colour, and the same for alpha.
pub const MODULATE: [[u8; 4]; 2] = [[15, 8, 10, 15], [7, 4, 5, 7]];

/// The shape hangs on the second of two joints. Vertex `n` has position, colour and UV `n`.
#[derive(Clone)]
pub struct Model {
    pub positions: Vec<[f32; 3]>,
    pub colours: Vec<[u8; 4]>,
    /// A command and its vertices.
    pub primitives: Vec<(u8, Vec<u16>)>,
    /// The turn about y and the translation of each joint.
    pub joints: [(u16, [f32; 3]); 2],
    /// The four inputs of each stage's colour and of its alpha.
    pub stages: Vec<[[u8; 4]; 2]>,
    /// 0 draws both sides, 1 the back and 2 the front.
    pub cull: u32,
    /// Pixels with less alpha are dropped.
    pub least_alpha: u8,
    /// A BTI file; or none, for a texture called `moss` that the stage holds.
    pub texture: Option<Vec<u8>>,
}

impl Default for Model {
    /// A white square of 100 units that faces up.
    fn default() -> Self {
        Self {
            positions: vec![[0.0; 3], [100.0, 0.0, 0.0], [0.0, 0.0, 100.0], [100.0, 0.0, 100.0]],
            colours: vec![[0xFF; 4]; 4],
            primitives: vec![(STRIP, vec![0, 1, 2, 3])],
            joints: [(0, [0.0; 3]); 2],
            stages: vec![MODULATE],
            cull: 2,
            least_alpha: 0,
            texture: Some(bti(4, [4, 4], &[0xFF; 32], &[])),
        }
    }
}

/// A texture that repeats along s and is mirrored along t. A palette is RGB5A3.
pub fn bti(format: u8, [width, height]: [u16; 2], data: &[u8], palette: &[u16]) -> Vec<u8> {
    let header = Be::new().bytes(&[format, 0]).u16(width).u16(height).bytes(&[1, 2, 0, 2]);
    let header = header.u16(palette.len() as u16).u32(0x20 + data.len() as u32);
    shorts(header.bytes(&[0; 12]).u32(0x20).bytes(data), palette).0
}

fn shorts(start: Be, numbers: &[u16]) -> Be {
    numbers.iter().copied().fold(start, Be::u16)
}

fn names(name: &str) -> Vec<u8> {
    shorts(Be::new(), &[1, 0xFFFF, 0, 8]).text(name, name.len() + 1).0
}

/// `head` follows the block's size. Each table's offset is stored at the place given with it.
fn block(magic: &[u8; 4], head: Be, tables: &[(usize, Vec<u8>)]) -> Vec<u8> {
    let mut bytes = Be::new().bytes(magic).u32(0).bytes(&head.0).0;
    bytes.resize(0x84, 0);
    for (place, table) in tables {
        let offset = bytes.len() as u32;
        bytes[*place..][..4].copy_from_slice(&offset.to_be_bytes());
        bytes = padded([bytes, table.clone()].concat(), 4);
    }
    let size = bytes.len() as u32;
    bytes[4..8].copy_from_slice(&size.to_be_bytes());
    bytes
}

impl Model {
    pub fn file(&self) -> Vec<u8> {
        let nodes = [0x10, 0, 1, 0, 0x10, 1, 1, 0, 0x11, 0, 1, 0, 0x12, 0, 2, 0, 2, 0, 2, 0, 0, 0];
        let joints = self.joints.iter().flat_map(|(turn, place)| {
            let joint = shorts(Be::new().u32(0).f32s(&[1.0; 3]), &[0, *turn, 0, 0]);
            joint.f32s(place).bytes(&[0; 28]).0
        });
        let shared = || bti(4, [4, 4], &[], &[])[..0x1C].iter().copied().chain([0; 4]).collect();
        let texture = self.texture.clone().unwrap_or_else(shared);
        let blocks = [
            block(b"INF1", Be::new(), &[(0x14, shorts(Be::new(), &nodes).0)]),
            self.vertices(),
            block(b"DRW1", Be::new().u16(1), &[(0x0C, vec![0]), (0x10, vec![0, 1])]),
            block(b"JNT1", Be::new().u16(2), &[(0x0C, joints.collect()), (0x10, vec![0, 0, 0, 1])]),
            self.shape(),
            self.material(),
            block(b"TEX1", Be::new().u16(1), &[(0x10, names("moss")), (0x0C, texture)]),
        ];
        let body = blocks.concat();
        let header = Be::new().bytes(b"J3D2bmd3").u32(0x20 + body.len() as u32).u32(7);
        header.bytes(&[0xFF; 16]).bytes(&body).0
    }

    /// Vertex `n` has the UV (n / 4, 1), stored with two bits of fraction.
    fn vertices(&self) -> Vec<u8> {
        let formats = [[9, 1, 4, 0], [11, 1, 5, 0], [13, 1, 3, 2 << 24], [0xFF, 0, 0, 0]];
        let formats = formats.into_iter().flatten().fold(Be::new(), Be::u32).0;
        let positions = Be::new().f32s(self.positions.as_flattened()).0;
        let uvs = (0..self.positions.len() as u16).fold(Be::new(), |uvs, n| uvs.u16(n).u16(4)).0;
        let tables = [(8, formats), (0x0C, positions), (0x18, self.colours.concat()), (0x20, uvs)];
        block(b"VTX1", Be::new(), &tables)
    }

    fn shape(&self) -> Vec<u8> {
        let mut list = Be::new();
        for (command, vertices) in &self.primitives {
            list = list.bytes(&[*command]).u16(vertices.len() as u16);
            list = vertices.iter().fold(list, |list, &n| list.u16(n).bytes(&[n as u8]).u16(n));
        }
        let list = list.bytes(&[0; 5]).0;
        let tables = [
            (0x0C, shorts(Be::new(), &[0, 1]).bytes(&[0; 36]).0),
            (0x10, vec![0; 2]),
            (0x18, [9, 3, 11, 2, 13, 3, 0xFF, 0].into_iter().fold(Be::new(), Be::u32).0),
            (0x24, vec![0; 8]),
            (0x28, Be::new().u32(list.len() as u32).u32(0).0),
            (0x20, list),
        ];
        block(b"SHP1", Be::new().u16(1), &tables)
    }

    fn material(&self) -> Vec<u8> {
        let mut row = vec![0xFF; 0x14C];
        row[..8].fill(0);
        row[0x9C..0xBC].fill(0x0C);
        let mut set = |at: usize, index: u16| row[at..][..2].copy_from_slice(&index.to_be_bytes());
        for at in [0x0C, 0x0E, 0x28, 0x84, 0x146] {
            set(at, 0);
        }
        for stage in 0..self.stages.len() {
            set(0xBC + 2 * stage, 0);
            set(0xE4 + 2 * stage, stage as u16);
        }
        let add = [0, 0, 0, 1, 0];
        let stage = |[colour, alpha]: &[[u8; 4]; 2]| {
            [&[0xFF], &colour[..], &add, alpha, &add, &[0xFF]].concat()
        };
        let tables = [
            (0x0C, row),
            (0x10, vec![0; 2]),
            (0x14, names("ground")),
            (0x1C, self.cull.to_be_bytes().into()),
            (0x28, vec![0, 1, 0, 0, 0, 0, 0, 0]),
            (0x38, vec![1, 4, 60, 0xFF]),
            (0x48, vec![0; 2]),
            (0x4C, vec![0, 0, 4, 0xFF]),
            (0x58, vec![self.stages.len() as u8]),
            (0x5C, self.stages.iter().flat_map(stage).collect()),
            (0x6C, vec![6, self.least_alpha, 0, 7, 0, 0, 0, 0]),
        ];
        block(b"MAT3", Be::new().u16(1), &tables)
    }
}
