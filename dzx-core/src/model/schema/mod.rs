//! What the bytes of each game mean: the RON files of `schemas/`, compiled to field tables.
//!
//! Start from [`Schemas`]. Records, classes and enums are compiled when they are first met.

mod bits;
mod class;
mod codec;
mod compile;
mod enums;
mod field;
mod game;
mod magic;
mod overlay;
mod record;
mod validate;

use std::{ops::Range, sync::OnceLock};

pub(crate) use bits::Bits;
pub(crate) use class::{Params, Words};
pub use codec::ValueError;
pub use dzx_schemas::definition::{
    About, Access, Actor, Category, ChunkDef, ClassDef, Form, Framing, KindDef, Origin, Reach,
    ReferenceDef, Role, Stage, Storage, Target,
};
pub use enums::Enum;
pub use field::{Condition, Field, Reference, Shape};
pub use game::{ChunkSchema, GameSchema};
pub use magic::Magic;
pub use overlay::Error;
pub use record::{List, Record};

use crate::{Game, diagnostic::Diagnostic};

/// The newest version of the syntax of layout text, patches and schemas.
pub const FORMAT: u32 = 1;

/// Refuses a `format`, written at `span`, that this dzx cannot read. `what` is such as "patches".
pub(crate) fn check_format(what: &str, format: u32, span: Range<usize>) -> Result<(), Diagnostic> {
    if (1..=FORMAT).contains(&format) {
        return Ok(());
    }
    let message = format!("this dzx reads {what} up to format {FORMAT}, not {format}");
    let help = (format > FORMAT).then(|| "a newer dzx wrote it; upgrade to read it".to_owned());
    Err(Diagnostic::error(span, message).help(help))
}

/// The schemas of every game: the built-in ones, perhaps with a modder's own laid over them.
///
/// This is a handle that costs nothing to copy. What it points at lasts until the program ends,
/// so load a folder once and keep the handle.
#[derive(Clone, Copy)]
pub struct Schemas(&'static Games);

type Games = [OnceLock<GameSchema>; Game::ALL.len()];

impl Schemas {
    /// The schemas that ship with dzx.
    pub fn builtin() -> Self {
        static BUILTIN: Games = [const { OnceLock::new() }; Game::ALL.len()];
        Self(&BUILTIN)
    }

    /// The schemas of one game.
    pub fn game(self, game: Game) -> &'static GameSchema {
        self.0[game as usize].get_or_init(|| GameSchema::builtin(game))
    }
}

impl Default for Schemas {
    fn default() -> Self {
        Self::builtin()
    }
}

impl std::fmt::Debug for Schemas {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Schemas")
    }
}
