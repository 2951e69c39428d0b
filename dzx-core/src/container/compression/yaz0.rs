//! Yaz0's header and copies.

use super::{
    Error,
    codec::{Codec, Header, Repeat},
};

const HEADER_LEN: usize = 16;
/// The shortest copy whose length takes a third byte.
const LONG: usize = 0x12;

pub(super) struct Yaz0;

impl Codec for Yaz0 {
    const NAME: &str = "Yaz0";
    const MAX_COPY: usize = LONG + 0xFF;
    const LITERALS: u8 = 0xFF;
    const SPARE_FLAG: bool = true;
    const MIN_DISTANCE: usize = 1;
    const LAZY: bool = true;

    fn read_header(stream: &[u8]) -> Result<Header, Error> {
        let Some(&[_, _, _, _, a, b, c, d, ..]) = stream.first_chunk::<HEADER_LEN>() else {
            return Err(Error::cut("the Yaz0 header", 0, HEADER_LEN, stream));
        };
        Ok(Header { len: HEADER_LEN, size: u32::from_be_bytes([a, b, c, d]) as usize })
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
            0 => ((word >> 8 & 0xFF) + LONG, 3),
            nibble => (nibble + 2, 2),
        };
        (Repeat { len, distance: (word >> 16 & 0xFFF) + 1 }, width)
    }

    fn write_copy(Repeat { len, distance }: Repeat) -> (u32, usize) {
        let (len, width) = if len < LONG { ((len - 2) << 28, 2) } else { ((len - LONG) << 8, 3) };
        ((len | (distance - 1) << 16) as u32, width)
    }
}
