//! Two layouts as pairs of tables, however their files happen to store them.

use std::{borrow::Cow, collections::HashMap};

use super::{NEW, Spot, addresses};
use crate::{
    Layout, binary,
    layout::{Body, Chunk, Entry, Table},
    schema::{Magic, Record, Storage, Target},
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

/// Both layouts with shared bodies spelt out, and with points under their paths unless neither
/// has them so, and with relocations undone. Every chunk keeps its place.
pub(super) fn comparable<'a>(old: &'a Layout, new: &'a Layout) -> [Cow<'a, Layout>; 2] {
    let mut both = [(old, new), (new, old)].map(|(layout, other)| {
        let mut plain = Cow::Borrowed(layout);
        let mut seen = Vec::new();
        for (place, chunk) in layout.chunks().iter().enumerate() {
            // Once for each known magic, so that many headers on one body cost no more than one.
            let is_odd = chunk.schema().is_some() && (chunk.is_shared() || chunk.is_flat());
            if !is_odd || seen.contains(&address(chunk)) {
                continue;
            }
            seen.push(address(chunk));
            if let Some(table) = shared_table(layout, chunk) {
                plain.to_mut().chunks[place].body = Body::Table(table);
            } else if first(other, address(chunk)).is_some_and(|at| !other.chunks[at].is_flat())
                && let Some(table) = nested_table(layout, chunk)
            {
                let pools = table.record().lists().iter();
                for pool in pools.filter_map(|list| first(layout, (list.pool?, chunk.slot))) {
                    plain.to_mut().chunks[pool].body = Body::Hex { count: 0, bytes: Vec::new() };
                }
                plain.to_mut().chunks[place].body = Body::Table(table);
            }
        }
        plain
    });
    addresses::undo_relocation(old, &mut both[NEW]);
    both
}

pub(super) fn first(layout: &Layout, wanted: Address) -> Option<usize> {
    layout.chunks().iter().position(|chunk| address(chunk) == wanted)
}

fn shared_table(layout: &Layout, chunk: &Chunk) -> Option<Table> {
    let Body::Shared { label, count } = &chunk.body else { return None };
    let owner = layout.chunks().iter().find(|owner| owner.notes.label.as_ref() == Some(label))?;
    let mut table = owner.table().filter(|it| Some(it.record()) == chunk.usual_record())?.clone();
    let count = count.map_or(table.len(), |count| count as usize);
    (count <= table.len()).then(|| {
        table.retain(|index, _| index < count);
        table
    })
}

/// A flat chunk's paths, each with the points that its count and offset pick, if all are there.
fn nested_table(layout: &Layout, chunk: &Chunk) -> Option<Table> {
    let flat = chunk.table()?;
    let record = chunk.usual_record().filter(|record| record.flat() == Some(flat.record()))?;
    let pools = record.lists().iter().map(|list| {
        let pool = first(layout, (list.pool?, chunk.slot))?;
        layout.chunks[pool].table().filter(|pool| pool.record() == list.record())
    });
    let pools: Vec<_> = pools.map(|pool| pool.map_or(&[][..], |pool| &pool.bytes)).collect();
    let (mut table, mut allowance) = (Table::of(record, flat.bytes.clone()), binary::MAX_SIZE);
    for bytes in table.bytes.chunks_mut(record.size()) {
        for (list, pool) in record.lists().iter().zip(&pools) {
            let count = if list.applies(bytes) { list.count.get(bytes) as usize } else { 0 };
            let start = if count == 0 { 0 } else { list.offset.get(bytes) as usize * list.unit() };
            let items = pool.get(start..)?.get(..count * list.record().size())?;
            allowance = allowance.checked_sub(items.len())?;
            table.lists.push(Table::of(list.record(), items.to_vec()));
        }
        record.lists().iter().for_each(|list| list.clear_pointer(bytes));
    }
    Some(table)
}
