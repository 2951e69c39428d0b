//! What can go wrong with an archive or a compressed stream.

use super::{MAX_DEPTH, MAX_ENTRIES, MAX_PATH, MAX_SIZE, tree::BadPath};

/// Why an archive or stream could not be read or changed.
///
/// An offset counts from the start of the compressed file in errors about a stream, and from the
/// start of the decoded archive in the others.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("not a RARC, U8, SARC or BFRES archive")]
    NotAnArchive,
    #[error("not a Yaz0, Yay0 or LZ11 stream")]
    NotCompressed,
    #[error("this BFRES file is not in the Wii U's format; take it from a Wii U dump")]
    ForeignBfres,
    #[error("a size of {size} bytes is over the limit of {} MiB for an archive", MAX_SIZE >> 20)]
    TooLarge { size: usize },
    #[error("the archive declares {count} entries, over the limit of {MAX_ENTRIES}")]
    TooManyEntries { count: usize },
    #[error("the folder at {offset:#x} is nested more than {MAX_DEPTH} deep")]
    TooDeep { offset: usize },
    #[error("the name at {offset:#x} makes a path of more than {MAX_PATH} bytes")]
    PathTooLong { offset: usize },
    #[error(
        "the file is cut short or damaged: {part} at {offset:#x} needs {needed} bytes, but the \
         file ends at {len:#x}"
    )]
    Cut { part: String, offset: usize, needed: usize, len: usize },
    #[error("the archive is damaged at {offset:#x}: {cause}")]
    Damaged { offset: usize, cause: &'static str },
    #[error(
        "the {compression} stream is cut short: it ends at {offset:#x}, before the {size} bytes \
         that it declares are decoded"
    )]
    StreamCut { compression: &'static str, offset: usize, size: usize },
    #[error("the {compression} stream is damaged at {offset:#x}: it copies from before the start")]
    CopyBeforeStart { compression: &'static str, offset: usize },
    #[error("the {compression} stream is damaged at {offset:#x}: it copies past its declared size")]
    CopyPastEnd { compression: &'static str, offset: usize },
    #[error("{path}: {cause}")]
    InMember { path: String, cause: Box<Error> },
    #[error(
        "{path} at {offset:#x} shares its bytes with {other}, so the edit would change both; \
         rebuild the archive so that each member has bytes of its own"
    )]
    Overlap { path: String, offset: usize, other: String },
    #[error("there is no member {index}: the archive has {count}")]
    NoSuchMember { index: usize, count: usize },
    #[error("there is no member {path} to delete{help}")]
    NothingToDelete { path: String, help: String },
    #[error("{path} cannot be added: {cause}")]
    CannotAdd { path: String, cause: BadPath },
    #[error("the path {path}… is over the limit of {MAX_PATH} bytes or {MAX_DEPTH} folders")]
    LongPath { path: String },
    #[error("a SARC holds at most {limit} members, and this one would have {count}")]
    SarcFull { count: usize, limit: usize },
    #[error("the members of a BFRES file can be replaced, but not added or deleted")]
    FixedMembers,
    #[error(
        "the archive has files that no folder lists, which adding or deleting a member would lose"
    )]
    Unlisted,
    #[error(
        "the game's code finds the members of this archive by position, and changing the folder \
         {folder} in this way would move some; {how}"
    )]
    Positions { folder: String, how: &'static str },
    #[error("{path} is replaced twice in one change")]
    ReplacedTwice { path: String },
    #[error("the changed archive did not read back as intended, so it was discarded")]
    ReadBack,
}

impl Error {
    pub(super) fn cannot_add(path: &str, cause: BadPath) -> Self {
        Self::CannotAdd { path: path.escape_debug().to_string(), cause }
    }

    pub(super) fn cut(part: impl Into<String>, offset: usize, needed: usize, file: &[u8]) -> Self {
        Self::Cut { part: part.into(), offset, needed, len: file.len() }
    }
}

impl From<Error> for crate::diagnostic::Cause {
    fn from(error: Error) -> Self {
        Self::Format(error.into(), None)
    }
}
