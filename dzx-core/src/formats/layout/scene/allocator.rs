//! Places the parts of a scene or room being written: each where it was if it can, else at the end.

use std::{collections::BTreeSet, ops::Range};

use super::Segment;
use crate::{
    formats::binary::{Error, MAX_SIZE},
    model::layout::FileNotes,
};

/// The game reads whole files, in steps of this.
const END_ALIGN: usize = 16;
/// Enough for any list, and for a header.
const ALIGN: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum ByteState {
    Free,
    /// Bytes that are kept as they are. Lists that agree with them may share them.
    Data,
    Taken,
}

pub(super) struct Allocator {
    bytes: Vec<u8>,
    uses: Vec<ByteState>,
    segment: u8,
    /// The size before anything was added.
    size: usize,
    /// Where parts expect to go. No other part grows across one.
    reserved: BTreeSet<usize>,
}

impl Allocator {
    pub fn new(notes: &FileNotes, segment: u8, reserved: BTreeSet<usize>) -> Result<Self, Error> {
        let ends = notes.data.iter().map(|(at, bytes)| (*at as usize).saturating_add(bytes.len()));
        let size = ends.chain(notes.size.map(|size| size as usize)).max().unwrap_or(0);
        if size > MAX_SIZE {
            return Err(Error::TooLarge);
        }
        let mut allocator = Self {
            bytes: vec![0; size],
            uses: vec![ByteState::Free; size],
            segment,
            size,
            reserved,
        };
        for (at, bytes) in &notes.data {
            let range = *at as usize..*at as usize + bytes.len();
            if allocator.holds_data(range.clone()) {
                let problem =
                    format!("the `data` at {at:#X} overlaps another; each keeps its size");
                return Err(Error::File(problem));
            }
            allocator.bytes[range.clone()].copy_from_slice(bytes);
            allocator.uses[range].fill(ByteState::Data);
        }
        Ok(allocator)
    }

    pub fn file(&self) -> Segment<'_> {
        Segment { bytes: &self.bytes, segment: self.segment }
    }

    /// The address by which the game reaches an offset.
    pub fn address(&self, at: usize) -> [u8; 4] {
        (u32::from(self.segment) << 24 | at as u32).to_be_bytes()
    }

    /// Whether `address` is that of a byte which the file did not have before.
    pub fn is_appended(&self, address: u32) -> bool {
        self.file().offset(address).is_some_and(|at| (self.size..self.bytes.len()).contains(&at))
    }

    pub fn holds_data(&self, range: Range<usize>) -> bool {
        let uses = self.uses.get(range.start..range.end.min(self.uses.len())).unwrap_or_default();
        // With no early exit, it compares many bytes at once.
        uses.iter().fold(false, |found, &used| found | (used == ByteState::Data))
    }

    /// Takes bytes out of the file, if they are all kept data.
    pub fn cut(&mut self, range: Range<usize>) -> Option<Vec<u8>> {
        self.uses.get(range.clone())?.iter().all(|&used| used == ByteState::Data).then_some(())?;
        let bytes = self.bytes[range.clone()].to_vec();
        self.bytes[range.clone()].fill(0);
        self.uses[range].fill(ByteState::Free);
        Some(bytes)
    }

    /// Stores `bytes` at `wanted` if nothing is in the way, or else at the end, and says where.
    pub fn place(&mut self, bytes: &[u8], wanted: Option<u32>) -> Result<usize, Error> {
        let wanted = wanted.map(|at| at as usize).filter(|&at| self.fits(bytes, at));
        let at = wanted.unwrap_or(self.bytes.len().next_multiple_of(ALIGN));
        if at + bytes.len().max(1) > MAX_SIZE {
            return Err(Error::TooLarge);
        }
        self.put(at, bytes);
        Ok(at)
    }

    fn fits(&self, bytes: &[u8], at: usize) -> bool {
        let is_usable = |(place, &byte): (usize, &u8)| match self.uses.get(place) {
            Some(ByteState::Data) => self.bytes[place] == byte,
            Some(ByteState::Taken) => false,
            Some(ByteState::Free) | None => place == at || !self.reserved.contains(&place),
        };
        at <= self.size && (at..).zip(bytes).all(is_usable)
    }

    /// Stores `bytes` at `at`, whatever is there.
    pub fn put(&mut self, at: usize, bytes: &[u8]) {
        let end = at + bytes.len();
        self.bytes.resize(end.max(self.bytes.len()), 0);
        self.uses.resize(self.bytes.len(), ByteState::Free);
        self.bytes[at..end].copy_from_slice(bytes);
        for used in self.uses[at..end].iter_mut().filter(|used| **used == ByteState::Free) {
            *used = ByteState::Taken;
        }
    }

    pub fn finish(mut self) -> Vec<u8> {
        if self.bytes.len() > self.size {
            self.bytes.resize(self.bytes.len().next_multiple_of(END_ALIGN), 0);
        }
        self.bytes
    }
}
