//! Decodes a range of a Yaz0 or LZ11 stream without producing what lies before it.
//!
//! Adding up the lengths of tokens finds where a range starts, several times faster than decoding.
//! Its copies are then followed back to the few earlier blocks that they depend on.

use std::{cell::Cell, marker::PhantomData, ops::Range};

use super::{
    Error, WINDOW, bits,
    codec::{Codec, Header, Repeat, SHORT_COPY},
    decode::{check_declared_size, groups},
    tokens::{GROUP, Position, Reader},
};

/// The groups in a block, which is the least that is decoded.
const BLOCK: usize = 8;
/// A larger buffer is not worth keeping.
const LARGEST_SPARE: usize = 32 << 20;

thread_local! {
    /// The buffer of the last stream. Little of one is ever written, so clearing a new one would
    /// cost more than the decoding.
    static SPARE: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

/// A stream, and as much of its data as has been asked for.
pub(super) struct Sparse<C> {
    stream: Vec<u8>,
    pub size: usize,
    /// Where each block starts, as far as the stream has been measured, and where the last ends.
    blocks: Vec<Position>,
    /// Only the bytes before `exact`, and those last asked for, are right.
    data: Vec<u8>,
    /// The number of a block.
    exact: usize,
    codec: PhantomData<C>,
}

impl<C: Codec> Sparse<C> {
    pub fn new(stream: Vec<u8>) -> Result<Self, Error> {
        let Header { len, size } = C::read_header(&stream)?;
        check_declared_size(C::NAME, &stream, size, C::MAX_COPY)?;
        let mut blocks = Vec::with_capacity(stream.len().min(size) / (BLOCK * GROUP));
        blocks.push(Position { stream: len, data: 0 });
        // Pages that are never written cost nothing, so a new buffer has room for larger streams too.
        let spare = Some(SPARE.take()).filter(|it| it.len() >= size);
        let data =
            spare.unwrap_or_else(|| vec![0; size.max(size.next_power_of_two().min(LARGEST_SPARE))]);
        Ok(Self { stream, size, blocks, data, exact: 0, codec: PhantomData })
    }

    /// Damage is noticed only in the blocks that the range needs, or if the stream ends before it.
    pub fn read(&mut self, range: Range<usize>) -> Result<Vec<u8>, Error> {
        self.measure(range.end)?;
        let first = self.blocks.partition_point(|it| it.data <= range.start) - 1;
        let last = self.blocks.partition_point(|it| it.data < range.end);
        let sources = if first > self.exact { self.sources(first, &range) } else { None };
        for &block in sources.iter().flatten().rev() {
            self.decode(block..block + 1)?;
        }
        if sources.is_some() {
            self.decode(first..last)?;
        } else if last > self.exact {
            self.decode(self.exact..last)?;
            self.exact = last;
        }
        Ok(self.data[range].to_vec())
    }

    fn decode(&mut self, blocks: Range<usize>) -> Result<(), Error> {
        let (start, end) = (self.blocks[blocks.start], self.blocks[blocks.end].data);
        groups::<C>(&self.stream, &mut self.data[..self.size], start, end, |_| ()).map(drop)
    }

    /// Finds the blocks up to `end` in the data.
    fn measure(&mut self, end: usize) -> Result<(), Error> {
        let mut pos = self.blocks[self.blocks.len() - 1];
        while pos.data < end {
            pos = match skip_block::<C>(&self.stream, pos).filter(|it| it.data < self.size) {
                Some(next) => next,
                None => self.last_group(pos)?,
            };
            self.blocks.push(pos);
        }
        Ok(())
    }

    /// Near the end of the stream, each group is a block.
    #[cold]
    fn last_group(&self, start: Position) -> Result<Position, Error> {
        let mut reader = Reader::new(&self.stream, start);
        for _ in 0..GROUP {
            if reader.pos.data < self.size && reader.next::<C>().is_none() {
                let (offset, size) = (self.stream.len(), self.size);
                return Err(Error::StreamCut { compression: C::NAME, offset, size });
            }
        }
        Ok(Position { data: reader.pos.data.min(self.size), ..reader.pos })
    }

    /// The blocks before `first` from which `range` gets its bytes, last first. Nothing, if there are
    /// so many that decoding all is quicker.
    fn sources(&self, first: usize, range: &Range<usize>) -> Option<Vec<usize>> {
        /// Following a block's copies costs about so many times its decoding.
        const COST: usize = 6;
        // Later bytes cannot reach past the start of the range.
        let end = range.end.min(range.start + WINDOW);
        let mut needed =
            Needed { bits: vec![0; end / 8 + 2 * size_of::<u64>()], lowest: range.start };
        needed.add(range.start..end);
        let (mut sources, mut copies) = (Vec::new(), Vec::new());
        for block in (self.exact..self.blocks.partition_point(|it| it.data < end)).rev() {
            let (start, end) = (self.blocks[block], self.blocks[block + 1].data.min(end));
            if end <= needed.lowest {
                break;
            } else if !needed.has_any(start.data..end) {
                continue;
            }
            sources.extend((block < first).then_some(block));
            if COST * sources.len() > first - self.exact {
                return None;
            }
            let mut reader = Reader::new(&self.stream, start);
            while let at = reader.pos.data
                && at < end
            {
                if let Some(copy) = reader.next::<C>()?.copy {
                    copies.push((at, copy));
                }
            }
            for (at, copy) in copies.drain(..).rev() {
                needed.follow(at, Repeat { len: copy.len.min(end - at), ..copy })?;
            }
        }
        Some(sources)
    }
}

impl<C> Drop for Sparse<C> {
    fn drop(&mut self) {
        if self.data.capacity() <= LARGEST_SPARE {
            SPARE.set(std::mem::take(&mut self.data));
        }
    }
}

/// A bit for each byte of the data that has to be right.
struct Needed {
    bits: Vec<u8>,
    lowest: usize,
}

impl Needed {
    /// The most bits that one word holds at any shift.
    const STEP: usize = 56;

    fn pieces(range: Range<usize>) -> impl Iterator<Item = (usize, u64)> {
        let end = range.end;
        range.step_by(Self::STEP).map(move |at| (at, (1 << Self::STEP.min(end - at)) - 1))
    }

    fn get(&self, at: usize) -> u64 {
        self.bits[at / 8..].first_chunk().map_or(0, |word| u64::from_le_bytes(*word) >> (at % 8))
    }

    fn set(&mut self, at: usize, bits: u64) {
        if let Some(word) = self.bits[at / 8..].first_chunk_mut().filter(|_| bits != 0) {
            *word = (u64::from_le_bytes(*word) | bits << (at % 8)).to_le_bytes();
            self.lowest = self.lowest.min(at);
        }
    }

    fn add(&mut self, range: Range<usize>) {
        Self::pieces(range).for_each(|(at, mask)| self.set(at, mask));
    }

    fn has_any(&self, range: Range<usize>) -> bool {
        Self::pieces(range).any(|(at, mask)| self.get(at) & mask != 0)
    }

    /// Marks what the needed bytes of a copy to `at` come from. It fails if that is before the start.
    fn follow(&mut self, at: usize, Repeat { len, distance }: Repeat) -> Option<()> {
        let from = at.checked_sub(distance)?;
        if len <= distance {
            for (at, mask) in Self::pieces(at..at + len) {
                self.set(at - distance, self.get(at) & mask);
            }
        } else if self.has_any(at..at + len) {
            self.add(from..at);
        }
        Some(())
    }
}

/// For each set of copies among a group's tokens, a 1 in the first byte of each, if all are short.
static COPY_STARTS: [u128; 256] = {
    let mut table = [0; 256];
    let mut index = 0;
    while index < table.len() * GROUP {
        let (copies, token) = (index / GROUP, index % GROUP);
        let earlier = (copies >> (GROUP - token)).count_ones() as usize;
        table[copies] |= ((copies >> (GROUP - 1 - token) & 1) as u128) << (8 * (token + earlier));
        index += 1;
    }
    table
};

/// The start of the next block. It gives up near the end of the stream.
///
/// A short copy has its length in its first four bits, so a group's are added in one word.
#[inline(always)]
fn skip_block<C: Codec>(stream: &[u8], mut pos: Position) -> Option<Position> {
    const BYTES: u128 = u128::MAX / 0xFF;
    // Smaller nibbles mark the longer forms.
    let least = (0..).find(|it| C::read_copy(it << 28).1 == SHORT_COPY)?;
    let bias = C::read_copy(least << 28).0.len - least as usize;
    for _ in 0..BLOCK {
        let group: &[u8; 64] = stream.get(pos.stream..)?.first_chunk()?;
        let copies = group[0] ^ C::LITERALS;
        let load =
            |extra: usize| group[1 + extra % 32..].first_chunk().copied().map(u128::from_le_bytes);
        let (mut starts, mut extra, mut len) = (COPY_STARTS[usize::from(copies)], 0, GROUP);
        len += bits::count(copies) * (bias - 1);
        let mut nibbles = (load(0)? >> 4) & (BYTES * 0x0F);
        loop {
            let long = !(nibbles + BYTES * u128::from(0x10 - least)) >> 4 & starts;
            if long == 0 {
                break;
            }
            let at = long.trailing_zeros() as usize / 8;
            let word = group[(1 + at + extra) % 48..].first_chunk()?;
            let (copy, width) = C::read_copy(u32::from_be_bytes(*word));
            (len, extra) = (len + copy.len - bias, extra + width - SHORT_COPY);
            // The later tokens move down, to where they would be after a short copy.
            let done = long ^ (long - 1);
            starts ^= long & done;
            nibbles = nibbles & done | (load(extra)? >> 4) & (BYTES * 0x0F) & !done;
        }
        let lengths = nibbles & ((starts << 4) - starts);
        let sum = (lengths as u64 + (lengths >> 64) as u64).wrapping_mul(BYTES as u64) >> 56;
        pos.data += len + sum as usize;
        pos.stream += 1 + GROUP + bits::count(copies) + extra;
    }
    Some(pos)
}
