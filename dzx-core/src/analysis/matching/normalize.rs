//! Undoes the ways in which two files can store the same entries differently.

use std::borrow::Cow;

use super::{
    NEW, relocation,
    table_pairs::{address, first},
};
use crate::{
    Layout,
    formats::layout::binary,
    model::{
        layout::{Body, Chunk, Table},
        schema::{List, Origin, Record, Storage},
    },
};

/// Both layouts with shared bodies and lists spelt out, with relocations undone, and with points
/// under their paths unless neither has them so. Every chunk keeps its index.
pub(crate) fn comparable<'a>(old: &'a Layout, new: &'a Layout) -> [Cow<'a, Layout>; 2] {
    let mut both = [normalise(old, new), normalise(new, old)];
    relocation::undo_relocation(old, &mut both[NEW]);
    both
}

fn normalise<'a>(layout: &'a Layout, other: &Layout) -> Cow<'a, Layout> {
    let (mut normal, mut seen) = (Cow::Borrowed(layout), Vec::new());
    for (place, chunk) in layout.chunks().iter().enumerate() {
        // Once for each known magic, so that many headers on one body cost no more than one.
        let is_odd = chunk.schema().is_some() && (chunk.table().is_none() || chunk.is_flat());
        if !is_odd || seen.contains(&address(chunk)) {
            continue;
        }
        seen.push(address(chunk));
        if let Some(table) = shared_table(layout, chunk).or_else(|| pointed_table(chunk)) {
            normal.to_mut().chunks[place].body = Body::Table(table);
        } else if first(other, address(chunk)).is_some_and(|at| !other.chunks[at].is_flat())
            && let Some(table) = nested_table(layout, chunk)
        {
            let lists = table.record().lists().iter();
            for pool in lists.filter_map(|list| first(layout, (list.pool?, chunk.slot))) {
                normal.to_mut().chunks[pool].body = Body::Hex { count: 0, bytes: Vec::new() };
            }
            normal.to_mut().chunks[place].body = Body::Table(table);
        }
    }
    normal
}

fn shared_table(layout: &Layout, chunk: &Chunk) -> Option<Table> {
    let Body::Shared { count, .. } = &chunk.body else { return None };
    let owner = layout.owner_of(chunk);
    let mut table = owner.table().filter(|it| Some(it.record()) == chunk.usual_record())?.clone();
    let count = count.map_or(table.len(), |count| count as usize);
    (count <= table.len()).then(|| {
        table.retain(|index, _| index < count);
        table
    })
}

/// A table of pointers that is kept as bytes because its entries, or their lists, are shared.
fn pointed_table(chunk: &Chunk) -> Option<Table> {
    let (count, body) = chunk.hex().filter(|_| chunk.storage() == Storage::Pointed)?;
    let (record, start) = (chunk.usual_record()?, chunk.notes.at? as usize);
    let from = |offset: usize| body.get(offset.checked_sub(start)?..);
    let mut entries = Vec::new();
    for &pointer in body.as_chunks().0.get(..count as usize)? {
        entries.extend(from(u32::from_be_bytes(pointer) as usize)?.get(..record.size())?);
    }
    with_lists(record, entries, |list, offset| {
        from(offset).filter(|_| *list.origin() == Origin::File)
    })
}

/// A flat chunk's paths, each with the points that its count and offset pick.
fn nested_table(layout: &Layout, chunk: &Chunk) -> Option<Table> {
    let flat = chunk.table()?;
    let record = chunk.usual_record().filter(|record| record.flat() == Some(flat.record()))?;
    let pools = record.lists().iter().filter_map(|list| first(layout, (list.pool?, chunk.slot)));
    let pools: Vec<_> = pools.map(|place| &layout.chunks[place]).collect();
    with_lists(record, flat.bytes.clone(), |list, offset| {
        let pool = pools.iter().find(|pool| Some(pool.magic()) == list.pool)?.table()?;
        pool.bytes.get(offset..).filter(|_| pool.record() == list.record())
    })
}

/// Gives entries their lists, if all the items are there. `from` has the bytes from an offset on.
fn with_lists<'b>(
    record: &'static Record,
    entries: Vec<u8>,
    from: impl Fn(&List, usize) -> Option<&'b [u8]>,
) -> Option<Table> {
    record.lists().iter().all(|list| list.record().lists().is_empty()).then_some(())?;
    let (mut table, mut budget) = (Table::of(record, entries), binary::MAX_SIZE);
    for entry in table.bytes.chunks_mut(record.size()) {
        for list in record.lists() {
            let (count, offset) = list.pointer(entry)?;
            let items = match count.checked_mul(list.record().size())? {
                len if len == 0 || !list.applies(entry) => &[],
                len => from(list, offset)?.get(..len)?,
            };
            budget = budget.checked_sub(items.len())?;
            table.lists.push(Table::of(list.record(), items.to_vec()));
        }
        record.lists().iter().for_each(|list| list.clear_pointer(entry));
    }
    Some(table)
}
