//! Reads and writes groups of tokens.

use std::{hint::select_unpredictable, marker::PhantomData};

use super::{
    bits,
    codec::{Codec, Repeat, SHORT_COPY},
};

/// The number of tokens under one flag byte.
pub(super) const GROUP: usize = 8;

/// The start of a token or group, in the stream and in the decoded data.
#[derive(Clone, Copy, Default)]
pub(super) struct Position {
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
    pub pos: Position,
    /// A bit for each copy among the group's remaining tokens, from the top.
    copies: u8,
    /// How many tokens remain in the group.
    pub left: usize,
}

impl<'a> Reader<'a> {
    /// Starts at the flag byte of a group.
    pub fn new(stream: &'a [u8], pos: Position) -> Self {
        Self { stream, pos, copies: 0, left: 0 }
    }

    /// The next token, or `None` if the stream ends first.
    #[inline(always)]
    pub fn next<C: Codec>(&mut self) -> Option<Token<'a>> {
        if self.left == 0 {
            self.copies = self.stream.get(self.pos.stream)? ^ C::LITERALS;
            self.left = GROUP;
            self.pos.stream += 1;
        }
        let rest = &self.stream[self.pos.stream..];
        let (copy, width) = if self.copies & 0x80 == 0 {
            (None, 1)
        } else {
            let padded = || std::array::from_fn(|index| rest.get(index).copied().unwrap_or(0));
            let word = rest.first_chunk().copied().unwrap_or_else(padded);
            let (copy, width) = C::read_copy(u32::from_be_bytes(word));
            (Some(copy), width)
        };
        let bytes = rest.get(..width)?;
        self.copies <<= 1;
        self.left -= 1;
        self.pos.stream += width;
        self.pos.data += copy.map_or(1, |copy| copy.len);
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

    /// Appends whole groups from the start of `source`, whose lengths are `lens`.
    pub fn groups(&mut self, source: &[u8], lens: &[u8]) {
        /// Holds the tokens that move, when every copy is short.
        const BLOCK: usize = GROUP * SHORT_COPY;

        let start = self.out.len();
        let total = lens.iter().map(|&len| usize::from(len)).sum();
        self.out.extend_from_slice(&source[..total]);
        if self.left == 0 {
            return;
        }
        // The groups are misaligned: the first `left` tokens of each old group finish the open
        // one. They move back over their flag byte, which lands after them; the others stay put.
        let (left, mut flag_at, out) = (self.left, self.flag_at, &mut self.out[..]);
        let mut open_flags = out[flag_at];
        let mut at = 0;
        for len in lens.iter().map(|&len| usize::from(len)) {
            let (old, new) = (&source[at..], &mut out[start + at..]);
            let (flags, copies) = (old[0], old[0] ^ C::LITERALS);
            let moved;
            if len == 1 + GROUP + bits::count(copies)
                && let (Some(old), Some(new)) =
                    (old.first_chunk::<{ 2 * BLOCK }>(), new.first_chunk_mut::<{ 2 * BLOCK }>())
            {
                // Every copy is short. Move a fixed block, and put back its excess.
                moved = (left + bits::count(copies >> (GROUP - left))) % BLOCK;
                new[..BLOCK].copy_from_slice(&old[1..=BLOCK]);
                new[moved..moved + BLOCK].copy_from_slice(&old[moved..moved + BLOCK]);
            } else {
                moved = tokens_width::<C>(old, left);
                new[..moved].copy_from_slice(&old[1..=moved]);
            }
            out[flag_at] = open_flags | flags >> (GROUP - left);
            open_flags = flags << left;
            flag_at = start + at + moved;
            at += len;
        }
        out[flag_at] = open_flags;
        self.flag_at = flag_at;
    }
}

/// The width in bytes of the first `count` tokens of the group that starts `group`.
fn tokens_width<C: Codec>(group: &[u8], count: usize) -> usize {
    let copies = group[0] ^ C::LITERALS;
    (0..count).fold(0, |width, token| {
        let (_, copy_width) = C::read_copy(u32::from(group[1 + width]) << 24);
        width + select_unpredictable(copies << token < 0x80, 1, copy_width)
    })
}
