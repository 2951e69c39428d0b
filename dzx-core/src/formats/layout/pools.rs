//! Lists whose items are stored in another chunk, as a path's points are.

use std::{borrow::Cow, collections::BTreeMap};

use super::{Error, lists};
use crate::{
    Layout,
    model::{
        layout::{Body, Chunk, Table},
        schema::{List, Magic, Record},
    },
};

/// Moves each path's points under it, where the paths take the points in order and leave none.
/// Otherwise both chunks stay flat tables.
pub(super) fn nest(layout: &mut Layout) {
    let mut tried = Vec::new();
    for place in 0..layout.chunks.len() {
        let chunk = &layout.chunks[place];
        let Some(record) = nested_record(chunk) else { continue };
        // Once for each, so that many repeats of a magic do not each search the file.
        if !tried.contains(&(chunk.magic, chunk.slot)) {
            tried.push((chunk.magic, chunk.slot));
            try_nest(layout, place, record);
        }
    }
}

fn nested_record(chunk: &Chunk) -> Option<&'static Record> {
    let flat = chunk.table()?.record();
    let mut records = chunk.schema?.records().iter().copied();
    records.find(|record| record.flat().is_some_and(|other| std::ptr::eq(other, flat)))
}

fn find_pool(layout: &Layout, magic: Magic, slot: Option<u8>) -> Option<usize> {
    layout.chunks.iter().position(|chunk| (chunk.magic, chunk.slot) == (magic, slot))
}

/// The pools that have been looked for, so that many paths do not each search the file.
#[derive(Default)]
struct PoolIndex(BTreeMap<(Magic, Option<u8>), Option<usize>>);

impl PoolIndex {
    fn pool(&mut self, layout: &Layout, magic: Magic, slot: Option<u8>) -> &mut Option<usize> {
        self.0.entry((magic, slot)).or_insert_with(|| find_pool(layout, magic, slot))
    }
}

fn try_nest(layout: &mut Layout, place: usize, record: &'static Record) -> Option<()> {
    let chunk = &layout.chunks[place];
    // For each list: its pool, and the bytes that no path has taken yet.
    let mut pools = Vec::new();
    for list in record.lists() {
        let pool = find_pool(layout, list.pool?, chunk.slot);
        let table = pool.map(|pool| {
            layout.chunks[pool].table().filter(|table| table.record() == list.record())
        });
        let bytes = table.map_or(Some(&[][..]), |table| Some(&table?.bytes))?;
        pools.push((list.pool, pool, bytes.len(), bytes));
    }
    let mut table = Table::of(record, chunk.table()?.bytes.clone());
    lists::gather(&mut table, |list, _, count, offset| {
        let (_, _, len, left) = pools.iter_mut().find(|pool| pool.0 == list.pool)?;
        (offset == *len - left.len()).then_some(())?;
        let items = left.split_off(..count.checked_mul(list.record().size())?)?;
        Some(Table::of(list.record(), items.to_vec()))
    })?;
    let emptied: Option<Vec<_>> =
        pools.into_iter().map(|(_, pool, _, left)| left.is_empty().then_some(pool)).collect();
    for pool in emptied?.into_iter().flatten() {
        layout.chunks[pool].table_mut().ok()?.bytes.clear();
    }
    layout.chunks[place].body = Body::Table(table);
    Some(())
}

/// The lists of a chunk's entries that are stored in pools.
fn pooled_lists(chunk: &Chunk) -> &'static [List] {
    let record = chunk.table().map(Table::record).filter(|record| record.flat().is_some());
    record.map_or(&[], Record::lists)
}

/// `layout`, with any chunk added that its points need.
pub(super) fn with_every_pool(layout: &Layout) -> Cow<'_, Layout> {
    let (mut complete, mut found) = (Cow::Borrowed(layout), PoolIndex::default());
    for chunk in layout.chunks.iter().filter(|chunk| !pooled_lists(chunk).is_empty()) {
        for (place, list) in pooled_lists(chunk).iter().enumerate() {
            let is_used = || chunk.entries().any(|entry| !entry.lists[place].is_empty());
            let Some(pool) = list.pool.filter(|_| is_used()) else { continue };
            if let missing @ None = found.pool(layout, pool, chunk.slot) {
                *missing = Some(complete.chunks.len());
                // Last, so that the other chunks keep their places for messages.
                let mut added = Chunk::new(layout.schema(), layout.kind(), pool, chunk.slot);
                added.body = Body::Table(Table::new(list.record()));
                complete.to_mut().chunks.push(added);
            }
        }
    }
    complete
}

/// The bytes of the chunks that own pooled lists, and of their pools; by chunk, if there are any.
pub(super) fn flatten(layout: &Layout) -> Result<Vec<Option<Vec<u8>>>, Error> {
    let mut flat: Vec<Option<Vec<u8>>> = Vec::new();
    let mut found = PoolIndex::default();
    for (place, chunk) in layout.chunks.iter().enumerate() {
        let Some(table) =
            chunk.table().filter(|table| !table.is_empty() && !pooled_lists(chunk).is_empty())
        else {
            continue;
        };
        let failed = |problem| Error::chunk(layout, place, problem);
        flat.resize(layout.chunks.len(), None);
        let mut bytes = table.bytes.clone();
        for (index, (entry, out)) in
            table.entries().zip(bytes.chunks_mut(table.record().size())).enumerate()
        {
            for (list, items) in entry.lists() {
                let Some(pool) = list.pool.and_then(|magic| *found.pool(layout, magic, chunk.slot))
                else {
                    continue;
                };
                let own = layout.chunks[pool].table().filter(|own| own.record() == list.record());
                let own = own.ok_or_else(|| {
                    let (name, pool) = (list.name(), layout.chunks[pool].magic);
                    failed(format!(
                        "its `{name}` cannot be stored in {pool}, which has no entries of theirs"
                    ))
                })?;
                let pool = flat[pool].get_or_insert_with(|| own.bytes.clone());
                lists::set_pointer(list, out, index, items, pool.len()).map_err(failed)?;
                pool.extend_from_slice(&items.bytes);
            }
        }
        flat[place] = Some(bytes);
    }
    Ok(flat)
}
