//! Reads and writes a member of any kind, with each failure as a [`Cause`].

use super::{ReadOptions, binary, text};
use crate::{
    Layout,
    diagnostic::{Cause, Diagnostics, Remedy},
};

pub(crate) fn read(bytes: &[u8], options: &ReadOptions) -> Result<Layout, Cause> {
    binary::read(bytes, options).map_err(|error| {
        let is_misnamed = matches!(error, binary::Error::OtherGame { .. });
        Cause::Format(error.into(), is_misnamed.then_some(Remedy::NameGame))
    })
}

pub(crate) fn write(layout: &Layout) -> Result<Vec<u8>, Cause> {
    binary::write(layout).map_err(|error| Cause::Format(error.into(), None))
}

/// Reads a text, which messages call `file`, and gives the warnings about it.
pub(crate) fn from_text(
    file: &str,
    text: &str,
    options: &ReadOptions,
) -> Result<(Layout, Diagnostics), Cause> {
    let packed = text::pack(file, text, options.schemas)?;
    let found = packed.layout.game();
    match options.game.filter(|&named| named != found) {
        Some(named) => Err(Cause::needs(
            format!("it is a {found} layout, but the game was given as {named}"),
            Remedy::NameGame,
        )),
        None => Ok((packed.layout, packed.warnings)),
    }
}
