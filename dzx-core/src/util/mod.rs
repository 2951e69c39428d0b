//! Small algorithms that know nothing of games.

pub(crate) mod bytes;
mod difference;
pub(crate) mod subsequence;

pub(crate) use difference::difference;
