//! Two layouts as pairs of tables, however their files happen to store them.

use std::collections::HashMap;

use super::Spot;
use crate::{
    Layout,
    model::{
        layout::{Chunk, Entry},
        schema::{Magic, Record, Storage, Target},
    },
};

/// What the order of a table's entries means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    /// Nothing.
    Free,
    /// One entry may have to come before another.
    Relative,
    /// Others point at entries by position.
    Indexed,
}

/// The entries of every chunk with one magic and layer, in both layouts.
pub(super) struct Shelf<'a> {
    /// The first of the chunks.
    pub chunk: &'a Chunk,
    pub record: &'static Record,
    pub order: Order,
    /// The field by which others refer to an entry.
    pub id: Option<&'static str>,
    pub entries: [Vec<Entry<'a>>; 2],
    pub spots: [Vec<Spot>; 2],
}

/// In the order of the old layout's chunks, and then of the new one's.
pub(super) fn shelves<'a>(layouts: [&'a Layout; 2]) -> Vec<Shelf<'a>> {
    let (mut shelves, mut places) = (Vec::new(), HashMap::new());
    for (side, layout) in layouts.into_iter().enumerate() {
        for (place, chunk) in layout.chunks().iter().enumerate() {
            let Some(table) = chunk.table().filter(|table| !table.is_empty()) else { continue };
            let shelf = *places.entry((address(chunk), table.record())).or_insert_with(|| {
                shelves.push(Shelf::new(layout, chunk, table.record()));
                shelves.len() - 1
            });
            let shelf = &mut shelves[shelf];
            shelf.entries[side].extend(table.entries());
            shelf.spots[side].extend((0..table.len()).map(|index| Spot { chunk: place, index }));
        }
    }
    shelves
}

impl<'a> Shelf<'a> {
    fn new(layout: &Layout, chunk: &'a Chunk, record: &'static Record) -> Self {
        let id = layout.schema().roles().iter().find_map(|role| match &role.target {
            Target::Id { chunks, field, .. } => {
                chunks.iter().any(|magic| chunk.base() == **magic).then_some(field.as_str())
            }
            _ => None,
        });
        let order = if chunk.schema().is_some_and(|schema| schema.about.indexed) {
            Order::Indexed
        } else if record.places_actors() || id.is_some() || chunk.storage() == Storage::Strings {
            Order::Free
        } else {
            Order::Relative
        };
        Self { chunk, record, order, id, entries: Default::default(), spots: Default::default() }
    }
}

/// What tells a chunk from all but its repeats.
pub(super) type Address = (Magic, Option<u8>);

pub(super) fn address(chunk: &Chunk) -> Address {
    (chunk.magic(), chunk.slot)
}

pub(super) fn first(layout: &Layout, wanted: Address) -> Option<usize> {
    layout.chunks().iter().position(|chunk| address(chunk) == wanted)
}
