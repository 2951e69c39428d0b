//! The header of `.dzr` and `.dzs` files: a count, then a table of chunks with offsets from the
//! start of the file.

use std::io::Cursor;

use binrw::{BinRead, BinWrite, binrw};

use super::{Error, HEADER_SIZE, Header};

pub(super) const COUNT_SIZE: usize = 4;

#[binrw]
#[brw(big)]
#[br(import(file_len: usize))]
pub(super) struct FileHeader {
    #[br(temp, assert(size(count) <= file_len as u64))]
    #[bw(try_calc(chunks.len().try_into()))]
    count: u32,
    #[br(count = count)]
    pub chunks: Vec<Header>,
}

/// The bytes in the header of a file with `count` chunks.
fn size(count: u32) -> u64 {
    COUNT_SIZE as u64 + HEADER_SIZE as u64 * u64::from(count)
}

impl FileHeader {
    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        let len = bytes.len();
        Self::read_args(&mut Cursor::new(bytes), (len,)).map_err(|_| {
            let Some(&count) = bytes.first_chunk() else { return Error::no_count(len) };
            match u32::from_be_bytes(count) {
                count if size(count.swap_bytes()) <= len as u64 => Error::File(
                    "the chunk count at 0x0 is little-endian; the games read only big-endian \
                     layouts, so save it again as such"
                        .into(),
                ),
                count @ 0x8000_0000.. => Error::File(format!(
                    "the chunk count at 0x0 is {}: the file is damaged, or is no layout",
                    count.cast_signed()
                )),
                count => Error::table_cut(0, count, size(count), len),
            }
        })
    }

    /// Writes it over the start of `file`.
    pub fn store(&self, file: &mut [u8]) -> Result<(), Error> {
        self.write(&mut Cursor::new(file)).map_err(|_| Error::TooLarge)
    }
}
