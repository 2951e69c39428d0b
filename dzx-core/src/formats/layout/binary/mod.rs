//! Bytes to a [`Layout`] and back, exactly.
//!
//! Whatever [`read`] accepts, [`write()`] gives back byte for byte. What a schema cannot explain is
//! kept as bytes for that chunk alone.
//!
//! `dzx` and `bzs` hold the headers of the two framings with a table of chunks, which share `reader`
//! and `writer`. `scene` is Ocarina of Time's framing.

mod bzs;
mod detect;
mod dzx;
mod error;
mod lists;
mod padding;
mod pointers;
mod pools;
mod reader;
mod scene;
mod writer;

use std::ops::Range;

pub use crate::formats::ReadOptions as Options;
use binrw::binrw;
pub use error::Error;
pub use scene::{Overrun, assets_differ, overruns, with_assets_of};
pub(crate) use scene::{highest_exit, keep_overrun_data, kind_of as scene_kind};

use crate::{
    Game, Layout,
    formats::file_type,
    model::schema::{Framing, Magic},
};

/// The most bytes in a layout.
pub const MAX_SIZE: usize = 16 << 20;

/// A chunk's header, as `.dzr` and `.dzs` files store it. A `.bzs` node converts to it.
#[binrw]
#[brw(big)]
#[derive(Clone, Copy)]
struct Header {
    #[br(map = Magic)]
    #[bw(map = |magic| magic.0)]
    magic: Magic,
    count: u32,
    /// As stored.
    offset: u32,
    /// The body's offset from the start of the file.
    #[br(calc = offset as usize)]
    #[bw(ignore)]
    start: usize,
    /// The unused word of a `.bzs` node, unless it is the usual one.
    #[brw(ignore)]
    filler: Option<u16>,
}

/// The bytes in a header, in both framings that have them.
const HEADER_SIZE: usize = 12;

/// Reads a loose layout file, detecting its game and kind unless `options` gives them.
///
/// # Errors
/// The bytes are no layout, or not one of the game named.
pub fn read(bytes: &[u8], options: &Options) -> Result<Layout, Error> {
    read_any(bytes, options).map_err(|error| match error {
        Error::OtherGame { .. } => error,
        _ => file_type::by_content(bytes).map_or(error, Error::OtherType),
    })
}

fn read_any(bytes: &[u8], options: &Options) -> Result<Layout, Error> {
    match bytes.len() {
        0 => return Err(Error::File("the file is empty".into())),
        len if len > MAX_SIZE => {
            let problem = format!("{}, and this file has {len} bytes", Error::TooLarge);
            return Err(Error::File(problem));
        }
        _ if scene_kind(bytes).is_some() => return scene::read(bytes, options),
        _ => {}
    }
    let is_ocarina = options.game.or(options.likely_game) == Some(Game::OcarinaOfTime);
    match reader::read(bytes, options) {
        Ok(mut layout) if !(is_ocarina && layout.chunks.is_empty()) => {
            pointers::pin(&mut layout, writer::write);
            Ok(layout)
        }
        Err(error) if !is_ocarina || matches!(error, Error::OtherGame { .. }) => Err(error),
        // A damaged scene or room is only known by its name.
        _ => scene::read(bytes, options),
    }
}

/// The bytes of a layout.
///
/// # Errors
/// Something does not fit its count or offset, or a chunk kept as bytes would be left pointing at
/// the wrong place.
pub fn write(layout: &Layout) -> Result<Vec<u8>, Error> {
    write_mapped(layout).map(|written| written.bytes)
}

/// A layout's bytes, and where each chunk went.
pub(crate) struct MappedBytes {
    pub bytes: Vec<u8>,
    /// By chunk.
    pub places: Vec<ChunkRange>,
}

/// Where a chunk lies in its file.
#[derive(Clone, Debug, Default)]
pub(crate) struct ChunkRange {
    pub header: Range<usize>,
    pub body: Range<usize>,
    /// The header's count.
    pub count: u32,
}

pub(crate) fn write_mapped(layout: &Layout) -> Result<MappedBytes, Error> {
    let layout = pools::with_every_pool(layout);
    let written = match layout.schema().about().framing {
        Framing::Bzs | Framing::Dzx => writer::write(&layout),
        Framing::Scene => scene::write(&layout),
    }?;
    pointers::check_pins(&layout, &written)?;
    Ok(written)
}
