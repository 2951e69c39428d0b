//! Layouts: to and from bytes, to and from text, and the proof that both trips are exact.

pub mod binary;
pub mod text;
pub mod verify;
