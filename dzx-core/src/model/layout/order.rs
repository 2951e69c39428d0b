//! Where Nintendo puts a chunk's header and its body, and the notes that say otherwise.

use super::{Body, Chunk, Layout};
use crate::model::schema::GameSchema;

/// The chunk's layer and its position in `order`, which is a list of base magics.
fn rank(chunk: &Chunk, order: &[String]) -> Option<(Option<u8>, usize)> {
    let (base, mut magics) = (chunk.base().0, order.iter());
    let is_it = |magic: &String| magic.as_bytes() == base;
    let place =
        if chunk.layer().is_some() { magics.rposition(is_it) } else { magics.position(is_it) };
    Some((chunk.layer(), place?))
}

/// The position for a new chunk's header: before the first chunk that retail files put later, or
/// that ends its header.
pub(super) fn usual_header_position(layout: &Layout, new: &Chunk) -> usize {
    let order = layout.kind_def().map_or(&[][..], |kind| &kind.order);
    let is_end = |chunk: &Chunk| chunk.slot == new.slot && chunk.ends_header();
    let new = rank(new, order).unwrap_or((new.layer(), usize::MAX));
    let is_later =
        |chunk: &Chunk| is_end(chunk) || rank(chunk, order).is_some_and(|rank| rank > new);
    layout.chunks.iter().position(is_later).unwrap_or(layout.chunks.len())
}

/// The positions of the chunks of the root or of one layer, in the order of their bodies.
pub(crate) fn body_order(layout: &Layout, slot: Option<u8>) -> Vec<usize> {
    if has_notes(layout) || layout.notes.header_order {
        sorted(layout, slot, |chunk| chunk.notes.order)
    } else {
        retail_body_order(layout, slot)
    }
}

fn retail_body_order(layout: &Layout, slot: Option<u8>) -> Vec<usize> {
    let order = layout.kind_def().map_or(&[][..], |kind| &kind.body_order);
    sorted(layout, slot, |chunk| rank(chunk, order))
}

/// A chunk without a key follows the one above it.
fn sorted<K: Copy + Default + Ord>(
    layout: &Layout,
    slot: Option<u8>,
    key: impl Fn(&Chunk) -> Option<K>,
) -> Vec<usize> {
    let (mut keyed, mut last) = (Vec::with_capacity(layout.chunks.len()), K::default());
    for (place, chunk) in layout.chunks.iter().enumerate().filter(|it| it.1.slot == slot) {
        last = key(chunk).unwrap_or(last);
        keyed.push((last, place));
    }
    keyed.sort_unstable();
    keyed.into_iter().map(|it| it.1).collect()
}

/// Drops the `order` notes where fewer notes say the same. Without any, the bodies are taken to be
/// in the order of the headers.
pub(crate) fn shorten_notes(layout: &mut Layout) {
    if !has_retail_order(layout) {
        return;
    }
    let actual = with_bodies(layout, sorted(layout, None, |chunk| chunk.notes.order));
    let is_retail = actual == with_bodies(layout, retail_body_order(layout, None));
    layout.notes.header_order = !is_retail && actual.is_sorted();
    if is_retail || layout.notes.header_order {
        layout.chunks.iter_mut().for_each(|chunk| chunk.notes.order = None);
    }
}

/// Gives `layout` another schema, which may have another default, and keeps the order of its bodies.
pub(super) fn change_schema(layout: &mut Layout, schema: &'static GameSchema) {
    let had_retail_order = has_retail_order(layout);
    let (had_notes, order) =
        (has_notes(layout), had_retail_order.then(|| body_order(layout, None)));
    layout.schema = schema;
    match (order, has_retail_order(layout)) {
        (Some(order), false) if !had_notes => {
            let order = with_bodies(layout, order);
            let is_needed = !order.is_sorted();
            for (place, number) in order.into_iter().zip(0..).filter(|_| is_needed) {
                layout.chunks[place].notes.order = Some(number);
            }
            (layout.notes.header_order, layout.has_implied_order) = (false, true);
        }
        (None, true) if std::mem::take(&mut layout.has_implied_order) => shorten_notes(layout),
        (None, true) => layout.notes.header_order = !had_notes,
        _ => {}
    }
}

fn has_notes(layout: &Layout) -> bool {
    layout.chunks.iter().any(|chunk| chunk.notes.order.is_some())
}

fn has_retail_order(layout: &Layout) -> bool {
    layout.kind_def().is_some_and(|kind| !kind.body_order.is_empty())
}

fn with_bodies(layout: &Layout, mut order: Vec<usize>) -> Vec<usize> {
    order.retain(|&place| has_body(&layout.chunks[place]));
    order
}

/// Whether its position among the bodies matters. An empty chunk's does, since its header points there.
fn has_body(chunk: &Chunk) -> bool {
    let is_empty = match &chunk.body {
        Body::Shared { .. } => return !chunk.notes.after.is_empty(),
        Body::Table(table) => table.is_empty(),
        Body::Hex { bytes, .. } => bytes.is_empty(),
        Body::Layers(_) => false,
    };
    !is_empty || chunk.notes.offset.is_none() || !chunk.notes.after.is_empty()
}
