//! Edits by meaning, and the differences that they make.

pub mod convert;
pub mod diff;
pub mod merge;
pub mod mods;
pub mod patch;
