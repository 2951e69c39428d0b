//! Read, edit and write the stage layouts of Zelda games, byte for byte.

pub mod binary;
pub mod collision;
pub mod container;
pub mod diagnostic;
pub mod diff;
pub mod explain;
pub mod flags;
pub mod layout;
mod literal;
pub mod patch;
pub mod query;
pub mod references;
pub mod schema;
pub mod source;
mod suggest;
pub mod text;
mod value;
pub mod verify;

pub use dzx_schemas::definition::{Game, Kind};
pub use layout::Layout;
pub use schema::Schemas;
pub use value::Value;
