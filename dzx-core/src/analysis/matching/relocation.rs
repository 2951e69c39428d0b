//! Addresses of what a scene or room holds besides entries: its mesh, collision and cutscenes.

use std::borrow::Cow;

use super::table_pairs::{address, first};
use crate::{
    Layout,
    model::{layout::Chunk, schema::Form},
};

const OFFSET_MASK: u32 = 0x00FF_FFFF;
/// So many bytes at an address tell one thing from another.
const SAMPLE: usize = 8;

/// Gives back their old addresses to the things that another tool has merely put elsewhere.
pub(crate) fn undo_relocation(old: &Layout, new: &mut Cow<Layout>) {
    for place in 0..new.chunks.len() {
        let chunk = &new.chunks[place];
        if points_at_new_data(old, new, chunk)
            && let Some(before) = first(old, address(chunk))
        {
            new.to_mut().chunks[place].body = old.chunks[before].body.clone();
        }
    }
}

/// Whether a chunk of `new` is an address at which `old` has something else.
pub(crate) fn points_at_new_data(old: &Layout, new: &Layout, chunk: &Chunk) -> bool {
    offset(chunk).is_some_and(|offset| sample(old, offset) != sample(new, offset))
}

fn offset(chunk: &Chunk) -> Option<u32> {
    chunk.schema()?.about.command.as_ref().filter(|command| command.1 == Form::Address)?;
    Some(u32::from_be_bytes(*chunk.entries().next()?.bytes().first_chunk()?) & OFFSET_MASK)
}

fn sample(layout: &Layout, offset: u32) -> Option<&[u8]> {
    layout.notes.data.iter().find_map(|(start, run)| {
        let rest = run.get(offset.checked_sub(*start)? as usize..).filter(|it| !it.is_empty())?;
        Some(&rest[..rest.len().min(SAMPLE)])
    })
}
