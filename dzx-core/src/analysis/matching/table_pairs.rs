//! Two layouts as pairs of tables, however their files happen to store them.

use indexmap::IndexMap;

use super::EntryPos;
use crate::{
    Layout,
    model::{
        layout::{Chunk, Entry},
        schema::{Magic, Record, Storage, Target},
    },
};

/// What the order of a table's entries means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    /// Nothing.
    Free,
    /// One entry may have to come before another.
    Relative,
    /// Others point at entries by position.
    Indexed,
}

/// The entries of every chunk with one magic and layer, in both layouts.
pub(crate) struct TablePair<'a> {
    /// The first of the chunks.
    pub chunk: &'a Chunk,
    pub record: &'static Record,
    pub order: Order,
    /// The field by which others refer to an entry.
    pub id: Option<&'static str>,
    pub entries: [Vec<Entry<'a>>; 2],
    pub positions: [Vec<EntryPos>; 2],
}

/// In the order of the old layout's chunks, and then of the new one's.
pub(crate) fn table_pairs<'a>(layouts: [&'a Layout; 2]) -> Vec<TablePair<'a>> {
    let mut all_tables = IndexMap::new();
    for (side, layout) in layouts.into_iter().enumerate() {
        for (place, chunk) in layout.chunks().iter().enumerate() {
            let Some(table) = chunk.table().filter(|table| !table.is_empty()) else { continue };
            let new = || TablePair::new(layout, chunk, table.record());
            let tables = all_tables.entry((chunk_key(chunk), table.record())).or_insert_with(new);
            tables.entries[side].extend(table.entries());
            tables.positions[side]
                .extend((0..table.len()).map(|index| EntryPos { chunk: place, index }));
        }
    }
    all_tables.into_values().collect()
}

impl<'a> TablePair<'a> {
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
        let (entries, positions) = Default::default();
        Self { chunk, record, order, id, entries, positions }
    }
}

/// A magic and a layer slot. Only the repeats of a chunk share its key.
pub(crate) type ChunkKey = (Magic, Option<u8>);

pub(crate) fn chunk_key(chunk: &Chunk) -> ChunkKey {
    (chunk.magic(), chunk.slot)
}

pub(crate) fn find_chunk(layout: &Layout, wanted: ChunkKey) -> Option<usize> {
    layout.chunks().iter().position(|chunk| chunk_key(chunk) == wanted)
}
