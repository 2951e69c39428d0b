//! The differences between Yaz0 and LZ11. Both are a header and then groups: a flag byte, and eight tokens.

use super::Error;

/// The width in bytes of the narrowest and most common form of copy.
pub(super) const SHORT_COPY: usize = 2;

/// A token that repeats earlier output. It may overlap the bytes that it produces.
#[derive(Clone, Copy)]
pub(super) struct Repeat {
    pub len: usize,
    pub distance: usize,
}

pub(super) struct Header {
    /// The header's length in bytes.
    pub len: usize,
    /// The size of the decoded data.
    pub size: usize,
}

pub(super) trait Codec {
    const NAME: &str;
    /// The longest copy.
    const MAX_COPY: usize;
    /// The flag byte of eight literals. Any flag byte XOR this has a bit set for each copy.
    const LITERALS: u8;
    /// Whether Nintendo's encoder starts another group after a full last one.
    const SPARE_FLAG: bool;
    /// The shortest distance that Nintendo's encoder copies from.
    const MIN_DISTANCE: usize;
    /// Whether Nintendo's encoder uses lazy matching: it gives up a match if the one that starts a
    /// byte later is at least two bytes longer. Otherwise it is greedy.
    const LAZY: bool;

    fn read_header(stream: &[u8]) -> Result<Header, Error>;

    /// Writes a header like `old`, for data of `size` bytes.
    fn write_header(old: &[u8], size: usize, out: &mut Vec<u8>);

    /// The copy at the top of `word`, and its width in bytes.
    fn read_copy(word: u32) -> (Repeat, usize);

    /// The reverse of [`Self::read_copy`].
    fn write_copy(copy: Repeat) -> (u32, usize);
}
