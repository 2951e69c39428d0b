//! A game with any mods over it. The only loader.

pub(crate) mod collision;
pub mod source;
