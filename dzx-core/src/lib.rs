//! Read, edit and write the stage layouts of Zelda games, byte for byte.

pub mod container;
pub mod diagnostic;
mod literal;
pub mod schema;
pub mod source;
mod suggest;
mod value;

pub use dzx_schemas::definition::{Game, Kind};
pub use schema::Schemas;
pub use value::Value;
