//! Finds the F3DZEX2 display lists of an object file, and the segments that they read.
//!
//! A list is recognised as a run of well-formed commands that ends.

use std::fmt;

use serde::{Deserialize, Serialize};

const COMMAND_SIZE: usize = 8;

/// What a segment holds, or is read as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all(serialize = "lowercase"))]
pub enum Content {
    /// A display list.
    List,
    /// Matrices.
    Matrices,
    /// Vertices.
    Vertices,
    /// A texture or a palette.
    Texture,
    /// Lights, or anything else.
    Other,
}

impl Content {
    const ALL: [Self; 5] = [Self::List, Self::Matrices, Self::Vertices, Self::Texture, Self::Other];
}

impl fmt::Display for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["a display list", "matrices", "vertices", "a texture", "other data"][*self as usize])
    }
}

/// A display list of an object file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct DisplayList {
    /// From the start of the file.
    pub offset: usize,
    /// How many commands it has.
    pub commands: usize,
    /// No other list calls it, so a skeleton or the actor's code must.
    pub is_root: bool,
    /// Each segment that it and the lists that it calls read, and as what.
    pub reads: Vec<(u8, Content)>,
}

/// Segments and what they are read as: eight bits for each segment.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct ReadSet(u128);

impl ReadSet {
    fn one(segment: u8, content: Content) -> Self {
        Self(1 << (8 * segment + content as u8))
    }

    fn each(self) -> Vec<(u8, Content)> {
        let all = (0..16).flat_map(|segment| Content::ALL.map(|content| (segment, content)));
        all.filter(|&(segment, content)| self.0 & Self::one(segment, content).0 != 0).collect()
    }
}

#[derive(Clone, Copy)]
pub(super) struct GfxCommand(pub u32, pub u32);

impl GfxCommand {
    const END: u32 = 0xDF00_0000;
    const JUMP: u32 = 0xDE01_0000;

    pub fn opcode(self) -> u8 {
        (self.0 >> 24) as u8
    }

    fn ends_list(self) -> bool {
        matches!(self.0, Self::END | Self::JUMP)
    }

    /// Tools blank a command with zeros, but zeros are commoner as data.
    fn is_blank(self) -> bool {
        (self.0, self.1) == (0, 0)
    }

    /// Whether the opcode is known, its unused bits are 0, and its arguments are in range.
    fn is_well_formed(self) -> bool {
        let (low, word) = (self.0 & 0x00FF_FFFF, self.1);
        let is_address = word >> 24 < 0x10 || word >> 24 == 0x80;
        // Three indexes, doubled, into a buffer of 32 vertices.
        let is_triangle = |indexes: u32| indexes & !0x003E_3E3E == 0;
        match self.opcode() {
            0x01 => {
                let (count, end) = (low >> 12, (low & 0xFFF) / 2);
                (1..=end).contains(&count) && end <= 32 && low & 1 == 0 && is_address
            }
            0x02 => matches!(low >> 16, 0x10 | 0x14 | 0x18 | 0x1C) && low & 0xFFC1 == 0,
            0x03 => (low | word) & !0x3E == 0,
            0x04 => (low >> 12) * 2 == (low & 0xFFF) * 5,
            0x05 => is_triangle(low) && word == 0,
            0x06 | 0x07 => is_triangle(low) && is_triangle(word),
            0xD7 | 0xE2 | 0xE3 | 0xFA => low >> 16 == 0,
            0xD8 => low == 0x38_0002,
            0xDA => low & !7 == 0x38_0000 && is_address,
            0xDB => low >> 16 & !0x0E == 0,
            0xDC => low & 0x07_00F1 == 0 && is_address,
            0xDE => low & !0x01_0000 == 0 && is_address,
            0xDF | 0xE6..=0xE9 => low == 0 && word == 0,
            0xE1 | 0xEB | 0xEE | 0xF0 | 0xF1 | 0xF7..=0xF9 | 0xFB => low == 0,
            0xF2..=0xF5 => word >> 27 == 0,
            0xFD => low & 0x07_F000 == 0 && is_address,
            0xD9 | 0xE4 | 0xE5 | 0xEA | 0xEC | 0xED | 0xEF | 0xFC => true,
            _ => false,
        }
    }
}

/// An object file, with what is read from each command on to the end of its list.
pub(crate) struct Object<'a> {
    pub bytes: &'a [u8],
    segment: u8,
    /// By command; `None` where no list goes on from there.
    reads: Vec<Option<ReadSet>>,
}

impl<'a> Object<'a> {
    /// Its own segment is the one of `segments` from which it loads the most vertices.
    pub fn new(bytes: &'a [u8], segments: &[u8]) -> Self {
        let mut object = Self { bytes, segment: 0, reads: vec![None; bytes.len() / COMMAND_SIZE] };
        let mut vertex_loads = [0_usize; 16];
        for index in (0..object.reads.len()).rev() {
            let command = object.command(index);
            let goes_on = command.ends_list() || object.is_in_list(index + 1);
            if goes_on && (command.is_well_formed() || command.is_blank()) {
                object.reads[index] = Some(ReadSet::default());
                if let Some((segment, _, Content::Vertices)) = object.address(index) {
                    vertex_loads[usize::from(segment)] += 1;
                }
            }
        }
        let own = segments.iter().copied().max_by_key(|&it| vertex_loads[usize::from(it)]);
        object.segment = own.unwrap_or_default();
        object.spread_reads();
        object
    }

    pub fn word(&self, at: usize) -> Option<u32> {
        Some(u32::from_be_bytes(*self.bytes.get(at..)?.first_chunk()?))
    }

    /// The offset that an address stands for, if it is in the object's own segment.
    pub fn offset(&self, address: u32) -> Option<usize> {
        (address >> 24 == u32::from(self.segment)).then_some((address & 0x00FF_FFFF) as usize)
    }

    /// Where the address stored at `at` points.
    pub fn follow(&self, at: usize) -> Option<usize> {
        self.offset(self.word(at)?)
    }

    pub(super) fn commands(&self, list: &DisplayList) -> impl Iterator<Item = GfxCommand> {
        (list.offset / COMMAND_SIZE..).take(list.commands).map(|index| self.command(index))
    }

    fn command(&self, index: usize) -> GfxCommand {
        let word = |at| self.word(COMMAND_SIZE * index + at).unwrap_or(0);
        GfxCommand(word(0), word(4))
    }

    fn is_in_list(&self, index: usize) -> bool {
        self.reads.get(index).is_some_and(Option::is_some)
    }

    /// The segment and the offset that a command reads, and as what.
    fn address(&self, index: usize) -> Option<(u8, usize, Content)> {
        let command = self.command(index);
        let content = match command.opcode() {
            0x01 => Content::Vertices,
            0xDA => Content::Matrices,
            0xDC => Content::Other,
            0xDE => Content::List,
            // The first half of a branch by depth.
            0xE1 if self.command(index + 1).opcode() == 0x04 => Content::List,
            0xFD => Content::Texture,
            _ => return None,
        };
        Some(((command.1 >> 24) as u8 & 0x0F, (command.1 & 0x00FF_FFFF) as usize, content))
    }

    /// The index of the list at `offset`, if there is one.
    fn list_at(&self, offset: usize) -> Option<usize> {
        let index = offset / COMMAND_SIZE;
        let is_list = offset.is_multiple_of(COMMAND_SIZE) && self.is_in_list(index);
        is_list.then_some(index)
    }

    /// The list of this file that a command calls.
    fn callee(&self, index: usize) -> Option<usize> {
        let (segment, offset, content) = self.address(index)?;
        self.list_at(offset).filter(|_| (segment, content) == (self.segment, Content::List))
    }

    /// Carries each read back to the commands that lead to it. The sets only grow, so loops end.
    fn spread_reads(&mut self) {
        let mut pending: Vec<_> = (0..self.reads.len()).filter(|&it| self.is_in_list(it)).collect();
        let mut callers: Vec<_> =
            pending.iter().filter_map(|&index| Some((self.callee(index)?, index))).collect();
        callers.sort_unstable();
        while let Some(index) = pending.pop() {
            let command = self.command(index);
            let own =
                self.address(index).map(|(segment, _, content)| ReadSet::one(segment, content));
            let next = (!command.ends_list()).then_some(index + 1);
            let onward =
                [next, self.callee(index)].into_iter().flatten().filter_map(|it| self.reads[it]);
            let mut reads = ReadSet(onward.chain(own).fold(0, |all, reads| all | reads.0));
            // A list that sets a segment itself does not depend on what was there.
            if command.0 & !0x3C == 0xDB06_0000 {
                reads.0 &= !(0xFF << (2 * (command.0 & 0x3C)));
            }
            if self.reads[index].replace(reads) != Some(reads) {
                let first = callers.partition_point(|call| call.0 < index);
                let calls = callers[first..].iter().take_while(|call| call.0 == index);
                pending.extend(calls.map(|call| call.1));
                pending.extend(index.checked_sub(1).filter(|&before| self.is_in_list(before)));
            }
        }
    }

    /// What the list at `offset` reads, if there is one.
    pub fn reads_at(&self, offset: usize) -> Option<Vec<(u8, Content)>> {
        let index = self.list_at(offset).filter(|&index| !self.command(index).is_blank())?;
        self.reads[index].map(ReadSet::each)
    }

    /// The offsets of the limbs of the skeleton at `offset`, if there is one.
    pub fn limbs(&self, offset: usize) -> Option<Vec<usize>> {
        let (table, count) =
            (self.follow(offset)?, self.bytes.get(offset + 4).filter(|it| **it > 0)?);
        (0..usize::from(*count)).map(|limb| self.follow(table + 4 * limb)).collect()
    }

    /// The offsets of the lists of those limbs.
    pub fn skeleton(&self, offset: usize) -> Option<Vec<usize>> {
        // A limb with two levels of detail has a second list; after any other, no list's address follows.
        let lists = self.limbs(offset)?.into_iter().flat_map(|limb| [limb + 8, limb + 12]);
        let lists = lists.filter_map(|at| self.follow(at));
        Some(lists.filter(|&at| self.list_at(at).is_some()).collect())
    }

    /// In the order of their offsets.
    pub fn lists(&self) -> Vec<DisplayList> {
        let indexes = || (0..self.reads.len()).filter(|&index| self.is_in_list(index));
        let mut is_called = vec![false; self.reads.len()];
        indexes()
            .filter_map(|index| self.callee(index))
            .for_each(|callee| is_called[callee] = true);
        let (mut lists, mut first) = (Vec::new(), None);
        for index in indexes() {
            let command = self.command(index);
            // Data before a list can pass for commands, so a call counts for more than the scan.
            let is_surer = |first: usize| is_called[index] && !is_called[first];
            if first.map_or(is_called[index] || !command.is_blank(), is_surer) {
                first = Some(index);
            }
            if let Some(first) = first.take_if(|_| command.ends_list()) {
                lists.push(DisplayList {
                    offset: first * COMMAND_SIZE,
                    commands: index + 1 - first,
                    is_root: !is_called[first],
                    reads: self.reads[first].unwrap_or_default().each(),
                });
            }
        }
        lists
    }
}
