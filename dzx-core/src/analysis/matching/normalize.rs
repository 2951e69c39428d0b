//! Undoes the ways in which two files can store the same entries differently.

use std::borrow::Cow;

use super::{
    NEW, labels,
    table_pairs::{chunk_key, find_chunk},
};
use crate::{
    Layout,
    formats::binary,
    model::{
        layout::{Body, Chunk, Table},
        schema::{CommandForm, List, Origin, Record, Storage},
    },
};

/// Both layouts with shared bodies and lists spelt out, with relocations undone, and with points
/// under their paths unless neither has them so. Every chunk keeps its index.
pub(crate) fn comparable<'a>(old: &'a Layout, new: &'a Layout) -> [Cow<'a, Layout>; 2] {
    let mut both = [normalize(old, new), normalize(new, old)];
    undo_relocation(old, &mut both[NEW]);
    labels::adopt(old, &mut both[NEW]);
    both
}

fn normalize<'a>(layout: &'a Layout, other: &Layout) -> Cow<'a, Layout> {
    let (mut normal, mut seen) = (Cow::Borrowed(layout), Vec::new());
    for (place, chunk) in layout.chunks().iter().enumerate() {
        // Once for each known magic, so that many headers on one body cost no more than one.
        let is_odd = chunk.schema().is_some() && (chunk.table().is_none() || chunk.is_flat());
        if !is_odd || seen.contains(&chunk_key(chunk)) {
            continue;
        }
        seen.push(chunk_key(chunk));
        if let Some(table) = shared_table(layout, chunk).or_else(|| pointed_table(chunk)) {
            normal.to_mut().chunks[place].body = Body::Table(table);
        } else if find_chunk(other, chunk_key(chunk)).is_some_and(|at| !other.chunks[at].is_flat())
            && let Some(table) = nested_table(layout, chunk)
        {
            let lists = table.record().lists().iter();
            for pool in lists.filter_map(|list| find_chunk(layout, (list.pool?, chunk.slot))) {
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
    let pools =
        record.lists().iter().filter_map(|list| find_chunk(layout, (list.pool?, chunk.slot)));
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
    if record.lists().iter().any(|list| !list.record().lists().is_empty()) {
        return None;
    }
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

/// Restores the addresses of a mesh, collision or cutscene that another tool has merely moved.
fn undo_relocation(old: &Layout, new: &mut Cow<Layout>) {
    for place in 0..new.chunks.len() {
        let chunk = &new.chunks[place];
        if points_at_new_data(old, new, chunk)
            && let Some(before) = find_chunk(old, chunk_key(chunk))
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
    const OFFSET_MASK: u32 = 0x00FF_FFFF;
    chunk.schema()?.about.command.as_ref().filter(|command| command.1 == CommandForm::Address)?;
    Some(u32::from_be_bytes(*chunk.entries().next()?.bytes().first_chunk()?) & OFFSET_MASK)
}

/// Enough of the bytes at `offset` to tell one asset from another.
fn sample(layout: &Layout, offset: u32) -> Option<&[u8]> {
    const SAMPLE: usize = 8;
    layout.notes.data.iter().find_map(|(start, run)| {
        let rest = run.get(offset.checked_sub(*start)? as usize..).filter(|it| !it.is_empty())?;
        Some(&rest[..rest.len().min(SAMPLE)])
    })
}
