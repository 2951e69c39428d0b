//! Read, edit and write the stage layouts of Zelda games, byte for byte.

pub mod container;
pub mod source;

pub use dzx_schemas::definition::{Game, Kind};
