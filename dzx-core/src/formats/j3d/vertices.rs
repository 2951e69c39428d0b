//! VTX1: the arrays that a shape's corners index.

use glam::{Vec2, Vec3, Vec4};

use super::{
    block::{Block, damaged},
    texture::{from_bytes, rgb565, widened},
};
use crate::diagnostic::Cause;

// The GameCube's numbers for the attributes of a vertex.
pub(super) const MATRIX: u32 = 0;
pub(super) const POSITION: u32 = 9;
pub(super) const COLOUR: u32 = 11;
pub(super) const FIRST_UV: u32 = 13;
pub(super) const LAST_UV: u32 = 20;
pub(super) const END: u32 = 0xFF;

#[derive(Clone, Copy)]
struct Array<'a> {
    data: Block<'a>,
    /// 0 for the shorter form: x and y, or s alone.
    form: u32,
    /// The type of a number, or the packing of a colour.
    encoding: u32,
    /// How many bits of an integer are its fraction.
    fraction: u8,
}

pub(super) struct VertexArrays<'a>([Option<Array<'a>>; LAST_UV as usize + 1]);

impl<'a> VertexArrays<'a> {
    pub fn read(block: Block<'a>) -> Result<Self, Cause> {
        let (mut arrays, mut format) = ([None; _], block.table(0x08)?);
        while let attribute = format.u32(0)?
            && attribute != END
        {
            let field = match attribute {
                POSITION => Some(0x0C),
                COLOUR..=LAST_UV => Some(0x18 + 4 * (attribute - COLOUR) as usize),
                _ => None,
            };
            if let Some(field) = field {
                arrays[attribute as usize] = Some(Array {
                    data: block.table(field)?,
                    form: format.u32(4)?,
                    encoding: format.u32(8)?,
                    fraction: format.u8(12)?,
                });
            }
            format = format.at(16);
        }
        Ok(Self(arrays))
    }

    pub fn position(&self, index: u16) -> Result<Vec3, Cause> {
        self.array(POSITION)?.vector(index).map(Vec3::from)
    }

    pub fn uv(&self, set: usize, index: u16) -> Result<Vec2, Cause> {
        self.array(FIRST_UV + set as u32)?.vector(index).map(Vec2::from)
    }

    pub fn colour(&self, index: u16) -> Result<Vec4, Cause> {
        let (Array { data, encoding, .. }, index) = (self.array(COLOUR)?, usize::from(index));
        let opaque = |[r, g, b]: [u8; 3]| [r, g, b, 0xFF];
        Ok(from_bytes(match encoding {
            0 => rgb565(data.u16(2 * index)?),
            1 => opaque(data.array(3 * index)?),
            2 => opaque(data.array(4 * index)?),
            3 => {
                let bits = data.u16(2 * index)?;
                [12, 8, 4, 0].map(|shift| widened(bits >> shift, 4))
            }
            4 => {
                let [a, b, c] = data.array(3 * index)?;
                let bits = u32::from_be_bytes([0, a, b, c]);
                [18, 12, 6, 0].map(|shift| widened((bits >> shift) as u16, 6))
            }
            5 => data.array(4 * index)?,
            _ => return Err(damaged(format!("its colours have the unknown format {encoding}"))),
        }))
    }

    fn array(&self, attribute: u32) -> Result<Array<'a>, Cause> {
        let missing = || damaged(format!("a shape uses attribute {attribute}, which VTX1 lacks"));
        self.0[attribute as usize].ok_or_else(missing)
    }
}

impl Array<'_> {
    fn vector<const N: usize>(self, index: u16) -> Result<[f32; N], Cause> {
        let count = if self.form == 0 { N - 1 } else { N };
        let (data, unit) = (self.data, 0.5_f32.powi(self.fraction.into()));
        let mut vector = [0.0; N];
        for (part, at) in vector[..count].iter_mut().zip(usize::from(index) * count..) {
            *part = match self.encoding {
                0 => f32::from(data.u8(at)?) * unit,
                1 => f32::from(data.u8(at)?.cast_signed()) * unit,
                2 => f32::from(data.u16(2 * at)?) * unit,
                3 => f32::from(data.u16(2 * at)?.cast_signed()) * unit,
                4 => f32::from_bits(data.u32(4 * at)?),
                other => return Err(damaged(format!("its numbers have the unknown type {other}"))),
            };
        }
        Ok(vector)
    }
}
