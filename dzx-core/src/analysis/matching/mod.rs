//! Works out which entry of one layout is which entry of another, by content.
//!
//! Both layouts are [normalised](normalize) and split into [pairs of tables](table_pairs). The
//! [`matcher`] then pairs the entries of unordered tables by keys, and aligns the rest as sequences.

pub(crate) mod content;
pub(crate) mod fields;
pub(crate) mod labels;
pub(crate) mod matcher;
pub(crate) mod normalize;
mod pairs;
pub(crate) mod table_pairs;

pub(crate) use fields::FieldChange;
pub use pairs::Pairs;

/// The index of the old and of the new side in an array of two.
pub(crate) const OLD: usize = 0;
pub(crate) const NEW: usize = 1;

/// Where an entry is in its layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntryPos {
    /// The index of its chunk in [`Layout::chunks`](crate::Layout::chunks).
    pub chunk: usize,
    /// Its index in that chunk.
    pub index: usize,
}
