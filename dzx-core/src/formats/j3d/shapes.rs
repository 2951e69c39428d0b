//! SHP1: the display lists that draw a model's triangles.

use glam::Affine3A;

use super::{
    block::{Block, damaged},
    vertices::{COLOUR, END, FIRST_UV, LAST_UV, MATRIX, POSITION},
};
use crate::diagnostic::Cause;

const SHAPE_SIZE: usize = 0x28;
/// A shape of this kind loads several matrices, and each corner picks one.
const MANY_MATRICES: u8 = 3;
const MATRIX_SLOTS: usize = 10;
/// A vertex has at most this many attributes.
const MOST_ATTRIBUTES: usize = 26;
/// Shapes may share a display list, so a small file could draw without end. The largest rooms
/// read about a hundredth of this.
const MOST_BYTES_DRAWN: usize = 32 << 20;
const MOST_TRIANGLES: usize = 2 << 20;

// The commands of a display list, without their low three bits.
const NOTHING: u8 = 0x00;
const QUADS: u8 = 0x80;
const TRIANGLES: u8 = 0x90;
const STRIP: u8 = 0x98;
const FAN: u8 = 0xA0;
const LINES: u8 = 0xA8;
const POINTS: u8 = 0xB8;

/// Indexes into the model's matrices and vertex arrays.
#[derive(Clone, Copy, Default)]
pub(super) struct Corner {
    pub matrix: u16,
    pub position: u16,
    pub colour: Option<u16>,
    pub uvs: [Option<u16>; 8],
}

pub(super) struct Shapes<'a> {
    block: Block<'a>,
    matrices: Vec<Affine3A>,
    bytes_drawn: usize,
    triangles_drawn: usize,
}

/// Each attribute of a vertex in a display list, and its size.
struct VertexFormat(Vec<(u32, usize)>);

impl<'a> Shapes<'a> {
    pub fn new(block: Block<'a>, matrices: Vec<Affine3A>) -> Self {
        Self { block, matrices, bytes_drawn: 0, triangles_drawn: 0 }
    }

    pub fn matrix(&self, index: u16) -> Result<Affine3A, Cause> {
        let missing = || damaged(format!("a shape uses matrix {index}, which DRW1 lacks"));
        self.matrices.get(usize::from(index)).copied().ok_or_else(missing)
    }

    /// Each runs clockwise from its front.
    pub fn triangles(&mut self, index: u16) -> Result<Vec<[Corner; 3]>, Cause> {
        let block = self.block;
        let stored = block.item(0x10, block.counted(index, "shape")?, 2)?.u16(0)?;
        let shape = block.item(0x0C, stored, SHAPE_SIZE)?;
        let format = VertexFormat::read(block.item(0x18, shape.u16(4)?, 1)?)?;
        let (mut slots, mut triangles) = ([0; MATRIX_SLOTS], Vec::new());
        for packet in 0..usize::from(shape.u16(2)?) {
            let matrices = block.item(0x24, usize::from(shape.u16(6)?) + packet, 8)?;
            if shape.u8(0)? == MANY_MATRICES {
                let list = block.item(0x1C, matrices.u32(4)? as usize, 2)?;
                for (at, slot) in slots.iter_mut().enumerate().take(matrices.u16(2)?.into()) {
                    *slot = list.index(2 * at)?.unwrap_or(*slot);
                }
            } else {
                slots = [matrices.u16(0)?; MATRIX_SLOTS];
            }
            let draw = block.item(0x28, usize::from(shape.u16(8)?) + packet, 8)?;
            let list = block.table(0x20)?.slice(draw.u32(4)? as usize, draw.u32(0)? as usize)?;
            self.bytes_drawn += list.len().max(32);
            format.draw(list, &slots, &mut triangles)?;
            if self.bytes_drawn > MOST_BYTES_DRAWN
                || self.triangles_drawn + triangles.len() > MOST_TRIANGLES
            {
                return Err(damaged("it draws far more than a GameCube could".into()));
            }
        }
        self.triangles_drawn += triangles.len();
        Ok(triangles)
    }
}

impl VertexFormat {
    fn read(list: Block) -> Result<Self, Cause> {
        let mut attributes = Vec::new();
        for entry in (0..=MOST_ATTRIBUTES).map(|at| list.at(8 * at)) {
            let size = match (entry.u32(0)?, entry.u32(4)?) {
                (END, _) => break,
                (_, 0) => continue,
                // Only the number of a matrix is stored directly.
                (..POSITION, 1) | (_, 2) => 1,
                (_, 3) => 2,
                (attribute, form) => {
                    return Err(damaged(format!(
                        "attribute {attribute} of a shape has form {form}"
                    )));
                }
            };
            attributes.push((entry.u32(0)?, size));
        }
        if !attributes.iter().any(|it| it.0 == POSITION) {
            return Err(damaged("a shape has no positions".into()));
        }
        Ok(Self(attributes))
    }

    fn draw(&self, list: &[u8], slots: &[u16], out: &mut Vec<[Corner; 3]>) -> Result<(), Cause> {
        let size: usize = self.0.iter().map(|it| it.1).sum();
        let (reader, mut at) = (Block::new("a display list", list), 0);
        while let Some(command) = list.get(at).map(|command| command & 0xF8) {
            if command == NOTHING || out.len() > MOST_TRIANGLES {
                break;
            }
            let vertices = reader.slice(at + 3, size * usize::from(reader.u16(at + 1)?))?;
            at += 3 + vertices.len();
            let corners: Vec<_> = vertices.chunks(size).map(|it| self.corner(it, slots)).collect();
            let windows = corners.array_windows();
            match command {
                QUADS => out.extend(
                    corners.as_chunks().0.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]),
                ),
                TRIANGLES => out.extend(corners.as_chunks::<3>().0),
                STRIP => out.extend(
                    windows
                        .zip(0..)
                        .map(|(&[a, b, c], n)| if n % 2 == 0 { [a, b, c] } else { [b, a, c] }),
                ),
                FAN => out.extend(windows.map(|&[_, b, c]| [corners[0], b, c])),
                LINES..=POINTS => {}
                _ => return Err(damaged(format!("a display list has the command {command:#04x}"))),
            }
        }
        Ok(())
    }

    fn corner(&self, mut bytes: &[u8], slots: &[u16]) -> Corner {
        let mut corner = Corner { matrix: slots[0], ..Corner::default() };
        for &(attribute, size) in &self.0 {
            let index = bytes[..size].iter().fold(0, |high, &low| high << 8 | u16::from(low));
            bytes = &bytes[size..];
            match attribute {
                // It counts rows, of which a matrix has three.
                MATRIX => corner.matrix = *slots.get(usize::from(index / 3)).unwrap_or(&u16::MAX),
                POSITION => corner.position = index,
                COLOUR => corner.colour = Some(index),
                FIRST_UV..=LAST_UV => corner.uvs[(attribute - FIRST_UV) as usize] = Some(index),
                _ => {}
            }
        }
        corner
    }
}
