//! Bytes to a [`Layout`] and back, exactly.
//!
//! Whatever [`read`] accepts, [`write()`] gives back byte for byte. What a schema cannot explain is
//! kept as bytes for that chunk alone.

mod bodies;
mod bzs;
mod detect;
mod dzx;
mod error;
mod lists;
mod padding;
mod pointers;
mod pools;
mod scene;
mod writer;

use std::ops::Range;

pub use error::{ReadError, WriteError};
pub(crate) use scene::{highest_exit, kind_of as scene_kind};

use crate::{
    Game, Kind, Layout, Schemas,
    model::schema::{Framing, Magic},
};

/// The most bytes in a layout.
pub const MAX_SIZE: usize = 16 << 20;

/// What is known about a file before it is read.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// The schemas to read it with.
    pub schemas: Schemas,
    /// The game that the user named. Bytes that plainly belong to another are refused.
    pub game: Option<Game>,
    /// The game that a disc id or the file's name suggests. Bytes that plainly belong to another
    /// are read as that one.
    pub likely_game: Option<Game>,
    /// The kind of file that its name gives; otherwise it is told from the chunks.
    pub kind: Option<Kind>,
}

/// One header of a table of chunks.
#[derive(Clone, Copy)]
struct Header {
    magic: Magic,
    count: u32,
    /// As stored.
    offset: u32,
    /// From the start of the file.
    start: usize,
    filler: Option<u16>,
}

/// The bytes in a header, in both framings that have them.
const HEADER_SIZE: usize = 12;

/// Reads a loose layout file, telling its game and kind unless `options` does.
///
/// # Errors
/// The bytes are no layout, or not one of the game named.
pub fn read(bytes: &[u8], options: &Options) -> Result<Layout, ReadError> {
    if bytes.len() > MAX_SIZE {
        return Err(ReadError::TooLarge(bytes.len()));
    }
    if scene_kind(bytes).is_some() {
        return scene::read(bytes, options);
    } else if options.game.or(options.likely_game) != Some(Game::OcarinaOfTime) {
        return read_table(bytes, options);
    }
    // A damaged scene or room is only known by its name.
    match read_table(bytes, options) {
        Ok(layout) if !layout.chunks.is_empty() => Ok(layout),
        Err(error @ (ReadError::Empty | ReadError::LfsPointer | ReadError::OtherGame { .. })) => {
            Err(error)
        }
        _ => scene::read(bytes, options),
    }
}

/// Reads a file that starts with a table of chunks.
fn read_table(bytes: &[u8], options: &Options) -> Result<Layout, ReadError> {
    let mut layout = if bytes.starts_with(&bzs::ROOT) {
        bzs::read(bytes, options)
    } else {
        dzx::read(bytes, options)
    }?;
    pointers::pin(&mut layout);
    Ok(layout)
}

/// The bytes of a layout.
///
/// # Errors
/// Something does not fit its count or offset, or a chunk kept as bytes would be left pointing at
/// the wrong place.
pub fn write(layout: &Layout) -> Result<Vec<u8>, WriteError> {
    write_mapped(layout).map(|written| written.bytes)
}

/// A layout's bytes, and where each chunk went.
pub(crate) struct Written {
    pub bytes: Vec<u8>,
    /// By chunk.
    pub places: Vec<Place>,
}

/// Where a chunk lies in its file.
#[derive(Clone, Debug, Default)]
pub(crate) struct Place {
    pub header: Range<usize>,
    pub body: Range<usize>,
    /// The header's count.
    pub count: u32,
}

pub(crate) fn write_mapped(layout: &Layout) -> Result<Written, WriteError> {
    let layout = pools::with_every_pool(layout);
    let written = write_framed(&layout)?;
    pointers::check_pins(&layout, &written)?;
    Ok(written)
}

fn write_framed(layout: &Layout) -> Result<Written, WriteError> {
    match layout.schema().about().framing {
        Framing::Bzs => bzs::write(layout),
        Framing::Dzx => dzx::write(layout),
        Framing::Scene => scene::write(layout),
    }
}
