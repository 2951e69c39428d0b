//! Edits that cannot be made.

use crate::{Game, diagnostic::suggest::tail, model::schema::Magic};

/// An edit that cannot be made. The layout is as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The entry has no field or list of this name.
    #[error("{owner} has no field `{name}`{}", tail(help))]
    UnknownField {
        /// The actor or record.
        owner: String,
        /// The name asked for.
        name: String,
        /// The name that was probably meant.
        help: Option<String>,
    },
    /// The field is one reading of bytes that the entry reads another way.
    #[error("this entry has no `{name}`: another field decides what those bytes mean")]
    OtherCase {
        /// The name asked for.
        name: String,
    },
    /// The field cannot hold the value.
    #[error("{problem}{}", tail(help))]
    Value {
        /// What is wrong, naming the field and the value.
        problem: String,
        /// What the field takes, or the name that was probably meant.
        help: Option<String>,
    },
    /// The game has no chunk with this magic.
    #[error("{game} has no chunk `{magic}`{}", tail(help))]
    UnknownChunk {
        /// The layout's game.
        game: Game,
        /// The magic asked for.
        magic: String,
        /// The magic that was probably meant.
        help: Option<String>,
    },
    /// The chunk has no layers, or fewer.
    #[error("{magic} has no layer {layer}; chunks with layers have 0 to {}", layers - 1)]
    NoSuchLayer {
        /// The chunk.
        magic: Magic,
        /// The layer asked for.
        layer: u8,
        /// How many layers the game has.
        layers: u8,
    },
    /// The game would ignore a second chunk with this magic.
    #[error("there is already a {0} chunk")]
    ChunkExists(Magic),
    /// The chunk is kept as bytes, shares another's body, or holds layers.
    #[error("{0} has no entries of its own to edit; dump the file to see what it holds")]
    NotATable(Magic),
    /// Another chunk is stored in this one.
    #[error("{owner} cannot be removed while it holds the body of {user}")]
    BodyInUse {
        /// The chunk to be removed.
        owner: Magic,
        /// A chunk that needs it.
        user: Magic,
    },
    /// The index is past the end.
    #[error("there is no index {index} among {len}")]
    NoSuchIndex {
        /// The index asked for.
        index: usize,
        /// How many there are.
        len: usize,
    },
    /// The entry is of another shape than the table's.
    #[error("an entry of `{found}` does not fit a table of `{expected}`")]
    OtherRecord {
        /// The table's record.
        expected: String,
        /// The entry's record.
        found: String,
    },
}
