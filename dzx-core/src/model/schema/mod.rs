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
mod migrate;
mod overlay;
mod record;
mod set;
mod user;
mod validate;

use std::ops::Range;

pub(crate) use bits::Bits;
pub(crate) use class::{Params, Words};
pub use codec::ValueError;
pub use dzx_schemas::definition::{
    About, Access, Actor, Category, ChunkDef, ClassDef, FORMAT, Form, Framing, KindDef, Origin,
    Reach, ReferenceDef, Role, Stage, Storage, Target,
};
pub use enums::Enum;
pub use field::{Condition, Field, Reference, Shape};
pub use game::{ChunkSchema, GameSchema};
pub use magic::Magic;
pub use record::{List, Record};
pub use set::Schemas;
pub use user::Error;

use crate::diagnostic::Diagnostic;

/// Refuses a `format`, written at `span`, that this dzx cannot read. `what` is such as "patches".
pub(crate) fn check_format(what: &str, format: u32, span: Range<usize>) -> Result<(), Diagnostic> {
    if (1..=FORMAT).contains(&format) {
        return Ok(());
    }
    let message = format!("this dzx reads {what} up to format {FORMAT}, not {format}");
    let help = (format > FORMAT).then(|| "a newer dzx wrote it; upgrade to read it".to_owned());
    Err(Diagnostic::error(span, message).help(help))
}
