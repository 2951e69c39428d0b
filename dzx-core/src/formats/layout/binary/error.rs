//! Bytes that are no layout, and layouts that cannot become bytes.

use super::MAX_SIZE;
use crate::{Game, model::schema::Magic};

/// Bytes that cannot be read as a layout.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// There are no bytes.
    #[error("the file is empty")]
    Empty,
    /// The file is past the limit.
    #[error("a layout holds at most {limit} MiB, and this file has {0} bytes", limit = MAX_SIZE >> 20)]
    TooLarge(usize),
    /// The file ends within its first word or node.
    #[error("the file ends after {0} bytes, before its chunk count does")]
    NoCount(usize),
    /// The file ends within the table of headers.
    #[error(
        "the count of {count} chunks at {at:#x} needs {needed} bytes, but the file has {len}: it is cut short, or is no layout"
    )]
    TableCut {
        /// The offset of the count.
        at: usize,
        /// The count.
        count: i64,
        /// Where the table would end.
        needed: u64,
        /// The size of the file.
        len: usize,
    },
    /// The count has its sign bit set.
    #[error("the chunk count at 0x0 is {0}: the file is damaged, or is no layout")]
    NegativeCount(i32),
    /// The count only makes sense with its bytes swapped.
    #[error(
        "the chunk count at 0x0 is little-endian; the games read only big-endian layouts, so save it again as such"
    )]
    LittleEndian,
    /// It is a file of another type, which this names.
    #[error("this is {0}, not a layout")]
    OtherType(&'static str),
    /// A chunk with entries starts outside the file.
    #[error(
        "{magic} has {count} entries at {start:#x}, but the file ends at {len:#x}: it is cut short or damaged"
    )]
    PastTheEnd {
        /// The chunk.
        magic: Magic,
        /// The header's count.
        count: u32,
        /// Where its body should be.
        start: usize,
        /// The size of the file.
        len: usize,
    },
    /// A BZS root's table starts inside the root.
    #[error("the root's table at {0:#x} overlaps the root itself")]
    RootOverlap(u32),
    /// A scene's or room's header does not end.
    #[error(
        "no command ends the header within the first {0}: the file is cut short, or is no scene or room"
    )]
    NoEnd(usize),
    /// The bytes plainly belong to another game than the one named.
    #[error("this is not a {named} layout: {evidence}; it looks like {likely}")]
    OtherGame {
        /// The game named.
        named: Game,
        /// The game that fits.
        likely: Game,
        /// What gives it away.
        evidence: String,
    },
}

/// A layout that cannot be written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WriteError {
    /// The file would be past the limit.
    #[error("a layout holds at most {} MiB", MAX_SIZE >> 20)]
    TooLarge,
    /// Something outside the chunks is wrong. It says what, and what to do.
    #[error("{0}")]
    File(String),
    /// One chunk cannot be written.
    #[error("{name}: {problem}")]
    Chunk {
        /// Its index in [`crate::Layout::chunks`].
        place: usize,
        /// Its [`crate::model::layout::Chunk::name`].
        name: String,
        /// What is wrong, and what to do.
        problem: String,
    },
}

impl WriteError {
    pub(super) fn chunk(layout: &crate::Layout, place: usize, problem: impl Into<String>) -> Self {
        Self::Chunk { place, name: layout.chunks[place].name(), problem: problem.into() }
    }
}
