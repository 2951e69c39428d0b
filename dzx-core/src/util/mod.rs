//! Small algorithms that know nothing of games.

pub(crate) mod bytes;
pub(crate) mod subsequence;
