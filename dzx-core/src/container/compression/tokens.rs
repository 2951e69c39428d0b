//! Reads and writes groups of tokens.

use std::marker::PhantomData;

use super::codec::{Codec, MAX_TOKEN, Repeat};

/// The number of tokens under one flag byte.
pub(super) const GROUP: usize = 8;

/// The start of a token or group, in the stream and in the decoded data.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub stream: usize,
    pub data: usize,
}

pub(super) struct Token<'a> {
    pub bytes: &'a [u8],
    /// `None` for a literal.
    pub copy: Option<Repeat>,
}

/// Steps through a stream one token at a time.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    stream: &'a [u8],
    pub place: Place,
    /// A bit for each copy among the group's remaining tokens, from the top.
    copies: u8,
    /// How many tokens remain in the group.
    pub left: usize,
}

impl<'a> Reader<'a> {
    /// Starts at the flag byte of a group.
    pub fn new(stream: &'a [u8], place: Place) -> Self {
        Self { stream, place, copies: 0, left: 0 }
    }

    /// The next token, or `None` if the stream ends first.
    #[inline]
    pub fn next<C: Codec>(&mut self) -> Option<Token<'a>> {
        if self.left == 0 {
            self.copies = self.stream.get(self.place.stream)? ^ C::LITERALS;
            self.left = GROUP;
            self.place.stream += 1;
        }
        let rest = &self.stream[self.place.stream..];
        let (copy, width) = if self.copies & 0x80 == 0 {
            (None, 1)
        } else {
            let word = std::array::from_fn(|index| rest.get(index).copied().unwrap_or(0));
            let (copy, width) = C::read_copy(u32::from_be_bytes(word));
            (Some(copy), width)
        };
        let bytes = rest.get(..width)?;
        self.copies <<= 1;
        self.left -= 1;
        self.place.stream += width;
        self.place.data += copy.map_or(1, |copy| copy.len);
        Some(Token { bytes, copy })
    }
}

/// Appends tokens to a stream, with a flag byte before every eight.
pub(super) struct Writer<C> {
    pub out: Vec<u8>,
    flag_at: usize,
    /// How many more tokens the open group takes.
    left: usize,
    codec: PhantomData<C>,
}

impl<C: Codec> Writer<C> {
    pub fn new(header: Vec<u8>) -> Self {
        Self { out: header, flag_at: 0, left: 0, codec: PhantomData }
    }

    pub fn is_group_full(&self) -> bool {
        self.left == 0
    }

    pub fn literal(&mut self, byte: u8) {
        self.flag(false);
        self.out.push(byte);
    }

    pub fn copy(&mut self, copy: Repeat) {
        let (word, width) = C::write_copy(copy);
        self.token(&Token { bytes: &word.to_be_bytes()[..width], copy: Some(copy) });
    }

    pub fn token(&mut self, token: &Token) {
        self.flag(token.copy.is_some());
        self.out.extend_from_slice(token.bytes);
    }

    fn flag(&mut self, is_copy: bool) {
        if self.left == 0 {
            self.flag_at = self.out.len();
            self.left = GROUP;
            self.out.push(0);
        }
        self.left -= 1;
        self.out[self.flag_at] |= u8::from(is_copy != (C::LITERALS != 0)) << self.left;
    }

    /// Appends whole groups of another stream. `lens` has the length of each, and they fill `run`.
    pub fn groups(&mut self, run: &[u8], lens: &[u8]) {
        /// Holds the tokens of any group, with a power of two to spare the bounds checks.
        const BLOCK: usize = GROUP * MAX_TOKEN;

        let mut at = self.out.len();
        self.out.extend_from_slice(run);
        if self.left == 0 {
            return;
        }
        // Out of step: the first `left` tokens of each old group finish the open one. So they move
        // back over their flag byte, which lands after them, and the other tokens stay put.
        let end = self.out.len();
        self.out.resize(end + 2 * BLOCK, 0);
        let (left, mut flag_at, out) = (self.left, self.flag_at, &mut self.out[..]);
        let mut open_flags = out[flag_at];
        let mut source = run;
        for &len in lens {
            let mut padded = [0; 2 * BLOCK];
            let group = source.first_chunk().unwrap_or_else(|| {
                padded[..source.len()].copy_from_slice(source);
                &padded
            });
            let moved = tokens_width::<C>(group, left) % BLOCK;
            out[flag_at] = open_flags | group[0] >> (GROUP - left);
            open_flags = group[0] << left;
            let target = &mut out[at..at + 2 * BLOCK];
            target[..BLOCK].copy_from_slice(&group[1..=BLOCK]);
            target[moved..moved + BLOCK].copy_from_slice(&group[moved..moved + BLOCK]);
            flag_at = at + moved;
            at += usize::from(len);
            source = &source[len.into()..];
        }
        out[flag_at] = open_flags;
        self.flag_at = flag_at;
        self.out.truncate(end);
    }
}

/// The width in bytes of the first `count` tokens of the group that starts `group`.
#[inline(always)]
fn tokens_width<C: Codec>(group: &[u8; 2 * GROUP * MAX_TOKEN], count: usize) -> usize {
    let mut copies = group[0] ^ C::LITERALS;
    let mut width = 0;
    for _ in 0..count {
        let first = group[1 + width % (GROUP * MAX_TOKEN)];
        let copy_width = C::read_copy(u32::from(first) << 24).1;
        width += std::hint::select_unpredictable(copies & 0x80 == 0, 1, copy_width);
        copies <<= 1;
    }
    width
}
