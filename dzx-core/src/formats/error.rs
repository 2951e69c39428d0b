//! Bytes that are no layout, and layouts that cannot become bytes.

use crate::{Game, Layout};

/// The most bytes in a layout.
pub const MAX_SIZE: usize = 16 << 20;

/// The most chunks in a layout. Retail ones have a few hundred at most.
pub const MAX_CHUNKS: usize = 16_384;

/// Bytes that cannot be read as a layout, or a layout that cannot be written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file is damaged, or something outside its chunks is wrong. It says what, and where.
    #[error("{0}")]
    File(String),
    /// It is a file of another type, which this names.
    #[error("this is {0}, not a layout")]
    OtherType(&'static str),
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
    /// The written file would be past the limit.
    #[error("a layout holds at most {} MiB", MAX_SIZE >> 20)]
    TooLarge,
    /// It has more chunks than the limit.
    #[error("a layout holds at most {MAX_CHUNKS} chunks")]
    TooManyChunks,
    /// One chunk cannot be written.
    #[error("{name}: {problem}")]
    Chunk {
        /// Its index in [`Layout::chunks`].
        place: usize,
        /// Its [`name`](crate::layout::Chunk::name).
        name: String,
        /// What is wrong, and what to do.
        problem: String,
    },
    /// One entry, or an item of its lists, cannot be written.
    #[error("{problem}")]
    Entry {
        /// The index of its chunk in [`Layout::chunks`].
        place: usize,
        /// Its index there.
        index: usize,
        /// Each list and index on the way down to the item.
        items: Vec<(&'static str, usize)>,
        /// What is wrong and where, and what to do.
        problem: String,
    },
}

impl Error {
    pub(super) fn chunk(layout: &Layout, place: usize, problem: impl Into<String>) -> Self {
        Self::Chunk { place, name: layout.chunks[place].name(), problem: problem.into() }
    }

    pub(super) fn no_count(file_len: usize) -> Self {
        Self::File(format!("the file ends after {file_len} bytes, before its chunk count does"))
    }

    /// The file ends within the table of headers whose count is at offset `at`.
    pub(super) fn table_cut(at: usize, count: u32, needed: u64, file_len: usize) -> Self {
        Self::File(format!(
            "the count of {count} chunks at {at:#x} needs {needed} bytes, but the file has \
             {file_len}: it is cut short, or is no layout"
        ))
    }
}
