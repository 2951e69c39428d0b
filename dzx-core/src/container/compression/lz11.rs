//! LZ11's header and copies.

use super::{
    Error,
    codec::{Codec, Header, Repeat},
};

pub(super) const SIGNATURE: u8 = 0x11;
/// The shortest copies that take three and four bytes.
const MEDIUM: usize = 0x11;
const LONG: usize = 0x111;

pub(super) struct Lz11;

impl Codec for Lz11 {
    const NAME: &str = "LZ11";
    const MAX_COPY: usize = LONG + 0xFFFF;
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
        out.push(SIGNATURE);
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
            0 => ((word >> 20) + MEDIUM, word >> 8, 3),
            1 => ((word >> 12 & 0xFFFF) + LONG, word, 4),
            nibble => (nibble + 1, word >> 16, 2),
        };
        (Repeat { len, distance: (distance & 0xFFF) + 1 }, width)
    }

    fn write_copy(Repeat { len, distance }: Repeat) -> (u32, usize) {
        let back = distance - 1;
        let (word, width) = match len {
            ..MEDIUM => ((len - 1) << 28 | back << 16, 2),
            MEDIUM..LONG => ((len - MEDIUM) << 20 | back << 8, 3),
            _ => (1 << 28 | (len - LONG) << 12 | back, 4),
        };
        (word as u32, width)
    }
}
