//! The codec of stage, room and map files.
//!
//! `dzx` and `bzs` hold the headers of the two framings with a table of chunks, which share `reader`
//! and `writer`. `scene` is Ocarina of Time's framing.

mod bzs;
mod detect;
mod dzx;
mod lists;
mod padding;
mod pointers;
mod pools;
mod reader;
pub(crate) mod room_list;
mod scene;
mod writer;

use std::ops::Range;

use binrw::binrw;
pub use scene::{Overrun, assets_differ, overruns, with_assets_of};
pub(crate) use scene::{highest_exit, keep_overrun_data, kind_of as scene_kind};

use super::{
    ReadOptions as Options,
    error::{Error, MAX_SIZE},
};
use crate::{
    Game, Layout,
    model::schema::{Framing, Magic},
};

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

pub(super) fn read(bytes: &[u8], options: &Options) -> Result<Layout, Error> {
    if scene_kind(bytes).is_some() {
        return scene::read(bytes, options);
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

pub(super) fn write(layout: &Layout) -> Result<MappedBytes, Error> {
    let layout = pools::with_every_pool(layout);
    let written = match layout.schema().about().framing {
        Framing::Bzs | Framing::Dzx => writer::write(&layout),
        Framing::Scene => scene::write(&layout),
    }?;
    pointers::check_pins(&layout, &written)?;
    Ok(written)
}
