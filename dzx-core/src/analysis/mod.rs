//! Questions about a game that change nothing: references, flags, queries and checks.

pub mod check;
pub(crate) mod entry_ref;
pub(crate) mod event_refs;
pub mod explain;
pub mod flags;
pub(crate) mod matching;
pub mod ocarina;
pub mod query;
pub(crate) mod references;
pub mod xref;
