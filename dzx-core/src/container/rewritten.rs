//! An archive whose members have moved, and the writes with which a format updates its tables.

use std::ops::Range;

use binrw::Endian;

use super::table::{Extent, Table};

/// The new bytes, in which the tables are still out of date.
pub(super) struct Rewritten {
    pub bytes: Vec<u8>,
    /// By extent, how much more room it takes, padding included.
    pub growth: Vec<isize>,
    /// By extent, its new byte range.
    pub places: Vec<Range<usize>>,
    pub endian: Endian,
}

impl Rewritten {
    /// Each extent whose start or size has changed, with its new place.
    pub fn moved<'t>(&self, table: &'t Table) -> Vec<(&'t Extent, Range<usize>)> {
        let all = table.extents.iter().zip(self.places.iter().cloned());
        all.filter(|(extent, place)| extent.range != *place).collect()
    }

    pub fn total_growth(&self) -> isize {
        self.growth.iter().sum()
    }

    /// The 32-bit field at `offset`.
    pub fn get(&self, offset: usize) -> usize {
        let field = std::array::from_fn(|index| self.bytes[offset + index]);
        match self.endian {
            Endian::Big => u32::from_be_bytes(field) as usize,
            Endian::Little => u32::from_le_bytes(field) as usize,
        }
    }

    pub fn set(&mut self, offset: usize, value: usize) {
        let field = match self.endian {
            Endian::Big => (value as u32).to_be_bytes(),
            Endian::Little => (value as u32).to_le_bytes(),
        };
        self.bytes[offset..offset + field.len()].copy_from_slice(&field);
    }

    pub fn grow(&mut self, offset: usize, growth: isize) {
        self.set(offset, self.get(offset).saturating_add_signed(growth));
    }
}
