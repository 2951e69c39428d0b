//! Bytes to a [`Layout`] and back, exactly, by the codec of its kind.
//!
//! Whatever [`read`] accepts, [`write()`] gives back byte for byte. What a schema cannot explain is
//! kept as bytes for that chunk alone.

pub(crate) use super::layout::{
    ChunkRange, MappedBytes, highest_exit, keep_overrun_data, scene_kind,
};
use super::{MemberKind, collision, file_type, layout};
pub use super::{
    ReadOptions as Options,
    error::{Error, MAX_CHUNKS, MAX_SIZE},
    layout::{Overrun, assets_differ, overruns, with_assets_of},
    offsets::Offsets,
};
use crate::{Kind, Layout};

/// Reads a loose file, detecting its game and kind unless `options` gives them.
///
/// # Errors
/// The bytes are no layout, or not one of the game named.
pub fn read(bytes: &[u8], options: &Options) -> Result<Layout, Error> {
    let kind = options.kind.or(file_type::is_event_list(bytes).then_some(Kind::Events));
    let options = &Options { kind, ..*options };
    read_any(bytes, options).map_err(|error| match error {
        Error::OtherGame { .. } => error,
        _ if MemberKind::from(options.kind) != MemberKind::Layout => error,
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
        _ => {}
    }
    match MemberKind::from(options.kind) {
        MemberKind::Layout => layout::read(bytes, options),
        MemberKind::Events => super::events::read(bytes, options),
        MemberKind::Collision => collision::read(bytes, options),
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

/// Where the entries lie in the bytes that [`write()`] gives.
///
/// # Errors
/// As for that.
pub fn offsets(layout: &Layout) -> Result<Offsets<'_>, Error> {
    Ok(Offsets { layout, written: write_mapped(layout)? })
}

pub(crate) fn write_mapped(layout: &Layout) -> Result<MappedBytes, Error> {
    if layout.chunks.len() > MAX_CHUNKS {
        return Err(Error::TooManyChunks);
    }
    match MemberKind::from(layout.kind()) {
        MemberKind::Layout => layout::write(layout),
        MemberKind::Events => super::events::write(layout),
        MemberKind::Collision => collision::write(layout),
    }
}
