//! Yaz0 and LZ11. Both are a header and then groups of a flag byte and eight tokens.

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

pub(super) struct Yaz0;

impl Yaz0 {
    const HEADER_LEN: usize = 16;
    /// The shortest copy whose length takes a third byte.
    const LONG: usize = 0x12;
}

impl Codec for Yaz0 {
    const NAME: &str = "Yaz0";
    const MAX_COPY: usize = Self::LONG + 0xFF;
    const LITERALS: u8 = 0xFF;
    const SPARE_FLAG: bool = true;
    const MIN_DISTANCE: usize = 1;
    const LAZY: bool = true;

    fn read_header(stream: &[u8]) -> Result<Header, Error> {
        let Some(&[_, _, _, _, a, b, c, d, ..]) = stream.first_chunk::<{ Self::HEADER_LEN }>()
        else {
            return Err(Error::cut("the Yaz0 header", 0, Self::HEADER_LEN, stream));
        };
        Ok(Header { len: Self::HEADER_LEN, size: u32::from_be_bytes([a, b, c, d]) as usize })
    }

    fn write_header(old: &[u8], size: usize, out: &mut Vec<u8>) {
        out.extend_from_slice(&old[..4]);
        out.extend_from_slice(&(size as u32).to_be_bytes());
        out.extend_from_slice(&old[8..]);
    }

    #[inline(always)]
    fn read_copy(word: u32) -> (Repeat, usize) {
        let word = word as usize;
        let (len, width) = match word >> 28 {
            0 => ((word >> 8 & 0xFF) + Self::LONG, 3),
            nibble => (nibble + 2, 2),
        };
        (Repeat { len, distance: (word >> 16 & 0xFFF) + 1 }, width)
    }

    fn write_copy(Repeat { len, distance }: Repeat) -> (u32, usize) {
        let (len, width) =
            if len < Self::LONG { ((len - 2) << 28, 2) } else { ((len - Self::LONG) << 8, 3) };
        ((len | (distance - 1) << 16) as u32, width)
    }
}

pub(super) struct Lz11;

impl Lz11 {
    pub const SIGNATURE: u8 = 0x11;
    /// The shortest copies that take three and four bytes.
    const MEDIUM: usize = 0x11;
    const LONG: usize = 0x111;
}

impl Codec for Lz11 {
    const NAME: &str = "LZ11";
    const MAX_COPY: usize = Self::LONG + 0xFFFF;
    const LITERALS: u8 = 0;
    const SPARE_FLAG: bool = false;
    const MIN_DISTANCE: usize = 2;
    const LAZY: bool = false;

    fn read_header(stream: &[u8]) -> Result<Header, Error> {
        let (len, size) = match *stream {
            [_, 0, 0, 0, a, b, c, d, ..] => (8, [a, b, c, d]),
            [_, 0, 0, 0, ..] => return Err(Error::cut("the LZ11 header", 0, 8, stream)),
            [_, a, b, c, ..] => (4, [a, b, c, 0]),
            _ => return Err(Error::cut("the LZ11 header", 0, 4, stream)),
        };
        Ok(Header { len, size: u32::from_le_bytes(size) as usize })
    }

    fn write_header(old: &[u8], size: usize, out: &mut Vec<u8>) {
        let bytes = (size as u32).to_le_bytes();
        out.push(Self::SIGNATURE);
        if old.len() == 4 && (1..1 << 24).contains(&size) {
            out.extend_from_slice(&bytes[..3]);
        } else {
            out.extend_from_slice(&[0; 3]);
            out.extend_from_slice(&bytes);
        }
    }

    #[inline(always)]
    fn read_copy(word: u32) -> (Repeat, usize) {
        let word = word as usize;
        let (len, distance, width) = match word >> 28 {
            0 => ((word >> 20) + Self::MEDIUM, word >> 8, 3),
            1 => ((word >> 12 & 0xFFFF) + Self::LONG, word, 4),
            nibble => (nibble + 1, word >> 16, 2),
        };
        (Repeat { len, distance: (distance & 0xFFF) + 1 }, width)
    }

    fn write_copy(Repeat { len, distance }: Repeat) -> (u32, usize) {
        let back = distance - 1;
        let (word, width) = match len {
            ..Self::MEDIUM => ((len - 1) << 28 | back << 16, 2),
            Self::MEDIUM..Self::LONG => ((len - Self::MEDIUM) << 20 | back << 8, 3),
            _ => (1 << 28 | (len - Self::LONG) << 12 | back, 4),
        };
        (word as u32, width)
    }
}
