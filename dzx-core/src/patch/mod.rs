//! Edits by meaning: ordered steps that select entries and change them. `docs/patches.md` is the
//! reference.

mod model;
mod step;

pub use model::{FORMAT, Patch};
pub use step::{Action, Key, Step};

pub use crate::text::term::Term;
