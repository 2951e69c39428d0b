//! Read, edit and write the stage layouts of Zelda games, byte for byte.
//!
//! ```
//! use dzx_core::{Game, Kind, Schemas, binary, text};
//!
//! let mut room = text::template(Schemas::builtin(), Game::WindWaker, Kind::Room).unwrap();
//! let chests = room.table_or_add("TRES", None)?;
//! chests.add_actor("takara3")?.set("item_id", "PieceOfHeart")?.set("pos", [0.0, 0.0, 500.0])?;
//! let bytes = binary::write(&room)?;
//!
//! let room = binary::read(&bytes, &Default::default())?;
//! let chest = room.chunk("TRES").and_then(|chunk| chunk.entries().next()).unwrap();
//! assert_eq!(chest.get("item_id")?.to_string(), "PieceOfHeart");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Start from |
//! |---|---|
//! | find, edit and save, as the command does | [`Session`] |
//! | open and save a file, an archive, a folder or a disc | [`Project`] |
//! | read and set fields, add and remove entries and chunks | [`Layout`] |
//! | convert to and from bytes, RON and JSON | [`binary`], [`text`] |
//! | start, build and play a mod project | [`mods`] |
//! | search, edit, compare, merge | [`query`], [`patch`], [`diff`], [`merge`] |
//! | find used and free flags, faults, and places | [`flags`], [`check`], [`map`], [`ocarina`] |
//! | complete, explain and check text in an editor | [`ide`], [`xref`] |
//! | learn what a chunk, an actor or a field is; add your own | [`Schemas`], [`explain`] |
//!
//! Nothing here prints, panics on bad input or uses `unsafe`.

mod analysis;
pub mod container;
pub mod diagnostic;
mod edit;
pub mod files;
mod formats;
pub mod ide;
mod model;
pub mod project;
mod render;
mod syntax;
mod util;

pub use analysis::{check, explain, flags, ocarina, query, xref};
pub use diagnostic::{Error, words};
pub use dzx_schemas::definition::{Game, Kind};
pub use edit::{convert, diff, merge, mods, patch, patch::session::Session};
pub use formats::{MemberKind, binary, collision, text, verify};
pub use model::{
    layout::{self, Layout},
    schema::{self, Schemas},
    value::Value,
};
pub use project::Project;
pub use render::map;

/// Edits in memory, with handles to entries, undo and redo. Start from [`Session`].
pub mod session {
    pub use crate::edit::patch::session::{
        Checkpoint, Edit, EntryHandle, LayoutHandle, Report, Session,
    };
}

/// Opening one path and writing it back. [`project`] has the rest.
pub mod source {
    pub use crate::project::Destination;

    /// A [`Project`](crate::Project), by the name that the command line gives to what it opens.
    pub type Source = crate::Project;
}
