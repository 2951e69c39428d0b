//! The assets of a scene or room: its mesh, collision, textures and cutscenes.
//!
//! They are not layout, and other tools make them. A text holds them only so that it can stand alone.

use std::collections::HashMap;

use super::{
    Overrun, Segment, TERMINATOR, code, main_header, mesh_parts, opaque_address, read, word, write,
};
use crate::{
    Layout,
    formats::binary::Error,
    model::{layout::Chunk, schema::Framing},
};

/// What reading `bytes`, those of `layout`, finds.
fn decode(layout: &Layout, bytes: &[u8]) -> Option<read::DecodedScene> {
    let kind = layout.kind().filter(|_| layout.schema().about().framing == Framing::Scene)?;
    let empty = Layout::of(layout.schema(), Some(kind));
    Some(read::decode(Segment::new(bytes, kind), main_header(bytes)?, empty))
}

/// The lists of an Ocarina of Time scene or room whose counts make them run into other data.
/// `bytes` are those of `layout`.
pub fn overruns(layout: &Layout, bytes: &[u8]) -> Vec<Overrun> {
    let Some(decoded) = decode(layout, bytes) else { return Vec::new() };
    // Reading puts the chunks in the order of their layers, which an edited layout need not have.
    let mut order: Vec<_> = (0..layout.chunks.len()).collect();
    order.sort_by_key(|&place| layout.chunks[place].slot);
    let own = |it: Overrun| Some(Overrun { chunk: *order.get(it.chunk)?, ..it });
    decoded.overruns.into_iter().filter_map(own).collect()
}

/// A file as far as it is not layout.
struct NonLayout {
    file: Vec<u8>,
    /// The file, with its headers and lists zeroed.
    rest: Vec<u8>,
    /// The mesh's header and table, which move when the main header grows.
    mesh: Vec<u8>,
}

impl NonLayout {
    fn of(layout: &Layout) -> Option<Self> {
        let file = write(layout).ok()?.bytes;
        let decoded = decode(layout, &file)?;
        let (mut rest, mut mesh) = (file.clone(), Vec::new());
        for range in decoded.layout_bytes {
            let terminator =
                if file[range.end..].starts_with(&TERMINATOR) { TERMINATOR.len() } else { 0 };
            rest[range.start..range.end + terminator].fill(0);
        }
        let view = Segment::new(&file, layout.kind()?);
        let command = main_header(&file)?.iter().find(|it| it[0] == code::MESH);
        if let Some((head, table)) = command.and_then(|it| mesh_parts(view, view.offset(word(it))?))
        {
            // The rest of a header with a table is where that table is.
            let own = if table.is_some() { head.start..head.start + 4 } else { head.clone() };
            mesh = [&file[own], &file[table.clone().unwrap_or_default()]].concat();
            [head].into_iter().chain(table).for_each(|range| rest[range].fill(0));
        }
        Some(Self { file, rest, mesh })
    }
}

/// Whether two scenes or rooms differ in bytes that are not layout. Moving a list does not count.
pub fn assets_differ(old: &Layout, new: &Layout) -> bool {
    if old.notes.data == new.notes.data {
        return false;
    }
    let Some((old, new)) = NonLayout::of(old).zip(NonLayout::of(new)) else { return true };
    let differs =
        |old: &[u8], new: &[u8], at| old.get(at).unwrap_or(&0) != new.get(at).unwrap_or(&0);
    // A list that moved out of shared bytes leaves them behind unchanged.
    let mut offsets = 0..old.file.len().max(new.file.len());
    old.mesh != new.mesh
        || offsets.any(|at| differs(&old.rest, &new.rest, at) && differs(&old.file, &new.file, at))
}

/// The entries of `text` with the assets of `target`, the file that it is packed into. `None` means
/// that their assets are the same, so `text` can be written as it is.
///
/// # Errors
/// One has a command that points at assets, and the other has nothing in its place.
pub fn with_assets_of(text: &Layout, target: &Layout) -> Result<Option<Layout>, Error> {
    if !assets_differ(text, target) {
        return Ok(None);
    }
    let segment = target.kind().map(super::segment);
    let points_at_assets = |chunk: &Chunk| {
        opaque_address(chunk).is_some_and(|it| Some(it.to_be_bytes()[0]) == segment)
    };
    let command = |chunk: &Chunk| {
        let code = chunk
            .table()
            .filter(|_| chunk.is_raw_command())
            .and_then(|it| it.bytes.first().copied());
        (chunk.magic, chunk.slot, code)
    };
    let refusal = |chunk: &Chunk, has: &str, lacks: &str| {
        Error::File(format!(
            "its mesh or other assets are not those in the text, and {has} has a {} that {lacks} \
             lacks; dump it again, and repeat the edits there",
            chunk.name()
        ))
    };

    let mut unpaired: Vec<_> = target.chunks.iter().collect();
    let mut pair = |chunk| {
        let place = unpaired.iter().position(|other| command(other) == command(chunk))?;
        Some(unpaired.remove(place))
    };
    let pairs: Vec<_> = text.chunks.iter().map(|chunk| (chunk, pair(chunk))).collect();
    // A layer that only the text has copies its addresses from another, and they move alike.
    let moves: HashMap<_, _> =
        pairs.iter().filter_map(|&(own, other)| Some((own.table()?, &other?.body))).collect();
    if let Some(chunk) = unpaired.into_iter().find(|chunk| points_at_assets(chunk)) {
        return Err(refusal(chunk, "it", "the text"));
    }

    let mut merged = text.clone();
    merged.notes = target.notes.clone();
    for (chunk, (own, other)) in merged.chunks.iter_mut().zip(pairs) {
        let (notes, old) = (&mut chunk.notes, other.map(|other| other.notes.clone()));
        let old = old.unwrap_or_default();
        (notes.at, notes.points_at) = (old.at, old.points_at);
        let mut layer = target.chunks.iter().filter(|other| other.slot == own.slot);
        notes.header = layer.find_map(|other| other.notes.header);
        if points_at_assets(own) || other.is_some_and(points_at_assets) {
            let body = other.map(|other| &other.body).or_else(|| moves.get(own.table()?).copied());
            chunk.body = body.ok_or_else(|| refusal(own, "the text", "it"))?.clone();
        }
    }
    Ok(Some(merged))
}

/// Gives `new`, an edit of `old`, the data that a list of `old` runs into. A text may hold those
/// bytes only as that list's last entries, and they must outlive them.
pub(crate) fn keep_overrun_data(old: &Layout, new: &mut Layout) {
    if !old.notes.data.is_empty()
        && old.notes.data == new.notes.data
        && let Some(decoded) = write(old).ok().and_then(|written| decode(old, &written.bytes))
        && !decoded.overruns.is_empty()
    {
        new.notes.data = decoded.layout.notes.data;
    }
}
