//! Archives and compression: find a member, and replace it without touching the rest.
//!
//! An [`Archive`] is one level: a table of members, perhaps inside one compressed stream. To edit
//! a nested archive, open the member, replace within it, and hand the result to the outer one.

mod archive;
mod bfres;
mod compare;
mod compression;
mod error;
mod format;
mod rarc;
mod rewrite;
mod rewritten;
mod sarc;
mod table;
mod u8_archive;

pub use archive::{Archive, is_archive};
pub(crate) use compare::compare;
pub use compression::decompress;
pub use error::Error;
pub(crate) use format::Format;
pub use table::Member;

/// The largest archive or decoded stream, in bytes.
const MAX_SIZE: usize = 256 << 20;
/// The deepest nesting of folders.
const MAX_DEPTH: usize = 32;
/// The most files and folders in one archive.
const MAX_ENTRIES: usize = 1 << 16;
/// The longest path of a member, in bytes.
const MAX_PATH: usize = 1024;

fn check_size(size: usize) -> Result<(), Error> {
    if size > MAX_SIZE { Err(Error::TooLarge { size }) } else { Ok(()) }
}
