//! The blocks of a J3D file, and checked big-endian reads within one.

use std::f32::consts::TAU;

use crate::{
    diagnostic::{Cause, printable},
    util::bytes::until_nul,
};

const FILE_HEADER: usize = 0x20;
const BLOCK_HEADER: usize = 8;
const LONGEST_NAME: usize = 255;

pub(super) fn damaged(why: String) -> Cause {
    Cause::Format(format!("the model is damaged: {why}").into(), None)
}

/// A place in a block. Reads count from that place, and cannot leave the block.
#[derive(Clone, Copy)]
pub(super) struct Block<'a> {
    name: &'static str,
    bytes: &'a [u8],
    start: usize,
}

impl<'a> Block<'a> {
    pub fn new(name: &'static str, bytes: &'a [u8]) -> Self {
        Self { name, bytes, start: 0 }
    }

    /// The block of a model that has this magic.
    pub fn find(file: &'a [u8], magic: &'static str) -> Result<Self, Cause> {
        if !file.starts_with(b"J3D2") {
            return Err(damaged("it does not start with `J3D2`".into()));
        }
        let whole = Self::new("the file", file);
        let mut at = FILE_HEADER;
        for _ in 0..whole.u32(0x0C)? {
            let size = (whole.u32(at + 4)? as usize).max(BLOCK_HEADER);
            if whole.slice(at, 4)? == magic.as_bytes() {
                return Ok(Self::new(magic, whole.slice(at, size)?));
            }
            at = at.saturating_add(size).min(file.len());
        }
        Err(damaged(format!("it has no {magic} block")))
    }

    /// The place so many bytes on.
    pub fn at(self, offset: usize) -> Self {
        Self { start: self.start.saturating_add(offset), ..self }
    }

    /// The table that the offset at `field` points to.
    pub fn table(self, field: usize) -> Result<Self, Cause> {
        Ok(self.at(self.u32(field)? as usize))
    }

    /// An item of the table that the offset at `field` points to.
    pub fn item(self, field: usize, index: impl Into<usize>, size: usize) -> Result<Self, Cause> {
        Ok(self.table(field)?.at(index.into() * size))
    }

    /// `index`, if it is below the count with which most blocks start.
    pub fn counted(self, index: u16, noun: &str) -> Result<u16, Cause> {
        match self.u16(8)? {
            count if index < count => Ok(index),
            count => Err(damaged(format!("it uses {noun} {index}, but {} has {count}", self.name))),
        }
    }

    /// A name from the table of names that starts here.
    pub fn name(self, index: u16) -> Result<String, Cause> {
        let name = self.at(self.u16(6 + 4 * usize::from(index))?.into());
        let bytes = self.bytes.get(name.start..).unwrap_or_default();
        let bytes = until_nul(&bytes[..bytes.len().min(LONGEST_NAME)]);
        Ok(printable(&encoding_rs::SHIFT_JIS.decode_without_bom_handling(bytes).0).into_owned())
    }

    pub fn slice(self, offset: usize, length: usize) -> Result<&'a [u8], Cause> {
        let start = self.at(offset).start;
        self.bytes.get(start..start.saturating_add(length)).ok_or_else(|| {
            let (name, end) = (self.name, self.bytes.len());
            damaged(format!(
                "it needs {length} bytes at {start:#x} of {name}, which ends at {end:#x}"
            ))
        })
    }

    pub fn array<const N: usize>(self, offset: usize) -> Result<[u8; N], Cause> {
        Ok(self.slice(offset, N)?.as_chunks().0[0])
    }

    pub fn u8(self, offset: usize) -> Result<u8, Cause> {
        self.array(offset).map(u8::from_be_bytes)
    }

    pub fn u16(self, offset: usize) -> Result<u16, Cause> {
        self.array(offset).map(u16::from_be_bytes)
    }

    pub fn u32(self, offset: usize) -> Result<u32, Cause> {
        self.array(offset).map(u32::from_be_bytes)
    }

    /// An index, unless it is the FFFF that means none.
    pub fn index(self, offset: usize) -> Result<Option<u16>, Cause> {
        Ok(Some(self.u16(offset)?).filter(|&index| index != u16::MAX))
    }

    pub fn floats<const N: usize>(self, offset: usize) -> Result<[f32; N], Cause> {
        let words = self.slice(offset, 4 * N)?.as_chunks().0;
        Ok(std::array::from_fn(|at| f32::from_be_bytes(words[at])))
    }

    /// In radians.
    pub fn angle(self, offset: usize) -> Result<f32, Cause> {
        Ok(f32::from(self.u16(offset)?.cast_signed()) * (TAU / 65536.0))
    }
}
