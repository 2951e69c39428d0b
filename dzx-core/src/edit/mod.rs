//! Edits by meaning, and the differences that they make.

pub mod diff;
pub mod patch;
