//! Archives and compression: find a member, and replace, add or delete it without touching the rest.
//!
//! An [`Archive`] is one level: a table of members, perhaps inside one compressed stream. [`edit()`]
//! works by path, through nested archives, and also makes new ones.

mod archive;
mod bfres;
mod compare;
mod compression;
mod conventions;
mod edit;
mod error;
pub(crate) mod fst;
mod pack;
mod rarc;
mod rarc_writer;
mod reader;
mod rewrite;
mod sarc;
mod table;
pub(crate) mod tree;
mod u8_archive;

pub use archive::{Archive, is_archive};
pub(crate) use compare::compare;
pub use compression::decompress;
pub use edit::{MemberEdit, edit};
use error::Error;
pub use reader::Reader;
use table::{Rewritten, Table};

/// The largest archive or decoded stream, in bytes.
const MAX_SIZE: usize = 256 << 20;
/// The deepest nesting of folders.
const MAX_DEPTH: usize = 32;
/// The most files and folders in one archive.
const MAX_ENTRIES: usize = 1 << 16;
/// The longest path of a member, in bytes.
const MAX_PATH: usize = 1024;

/// A kind of archive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
pub(crate) enum Format {
    /// The archive of The Wind Waker and Twilight Princess.
    Rarc,
    /// The archive of Skyward Sword.
    U8,
    /// The archive and pack of The Wind Waker HD, in either byte order.
    Sarc,
    /// A Wii U resource file. Its members are its embedded files.
    Bfres,
}

impl Format {
    fn of(bytes: &[u8]) -> Option<Self> {
        match bytes.first_chunk()? {
            b"RARC" => Some(Self::Rarc),
            b"\x55\xAA\x38\x2D" => Some(Self::U8),
            b"SARC" => Some(Self::Sarc),
            b"FRES" => Some(Self::Bfres),
            _ => None,
        }
    }

    fn read_table(self, bytes: &[u8]) -> Result<Table, Error> {
        self.read_table_of(bytes, bytes.len())
    }

    /// The table of a file of `len` bytes. It fails if `head`, the start of that, does not hold it.
    fn read_table_of(self, head: &[u8], len: usize) -> Result<Table, Error> {
        match self {
            Self::Rarc => rarc::read_table(head, len),
            Self::U8 => u8_archive::read_table(head, len),
            Self::Sarc => sarc::read_table(head, len),
            Self::Bfres => bfres::read_table(head, len),
        }
    }

    /// Brings the offsets and sizes in `new` up to date with where its members now lie.
    fn update_table(self, table: &Table, new: &mut Rewritten) {
        match self {
            Self::Rarc => rarc::update_table(table, new),
            Self::U8 => u8_archive::update_table(table, new),
            Self::Sarc => sarc::update_table(table, new),
            Self::Bfres => bfres::update_table(table, new),
        }
    }
}

fn check_size(size: usize) -> Result<(), Error> {
    if size > MAX_SIZE { Err(Error::TooLarge { size }) } else { Ok(()) }
}
