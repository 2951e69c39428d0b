//! A chunk's entries and the lists that they own, to bytes and back.
//!
//! Lists are stored breadth first after the entries. Reading accepts only that arrangement, so
//! offsets that loop or overlap cost nothing: the chunk is simply kept as bytes.

use itertools::Itertools;

use crate::model::{
    layout::Table,
    schema::{List, Origin, Record, Storage},
};

pub(super) const POINTER_SIZE: usize = 4;
pub(super) const STRING_OFFSET_SIZE: usize = 2;

/// The entries at the start of `span`, which lies at `start` in its file, and the bytes they take.
#[inline]
pub(super) fn decode(
    record: &'static Record,
    storage: Storage,
    count: usize,
    span: &[u8],
    start: usize,
) -> Option<(Table, usize)> {
    if storage == Storage::Strings {
        return decode_strings(record, count, span);
    }
    let mut reader = ListReader { span, start, used: 0 };
    if storage == Storage::Pointed {
        let (pointers, _) = reader.take(count.checked_mul(POINTER_SIZE)?)?.as_chunks();
        let expected = (0..count).map(|index| start + reader.used + index * record.size());
        let stored = pointers.iter().map(|&pointer| u32::from_be_bytes(pointer) as usize);
        stored.eq(expected).then_some(())?;
    }
    // Lists in pools are gathered once every chunk has been read.
    let record = record.flat().filter(|_| count > 0).unwrap_or(record);
    let at = reader.used;
    let mut table = reader.table(record, count)?;
    if !record.lists().is_empty() {
        reader.lists(vec![(at, &mut table)])?;
    }
    Some((table, reader.used))
}

struct ListReader<'a> {
    span: &'a [u8],
    start: usize,
    used: usize,
}

impl<'a> ListReader<'a> {
    fn take(&mut self, len: usize) -> Option<&'a [u8]> {
        let bytes = self.span[self.used..].get(..len)?;
        self.used += len;
        Some(bytes)
    }

    fn table(&mut self, record: &'static Record, count: usize) -> Option<Table> {
        Some(Table::of(record, self.take(count.checked_mul(record.size())?)?.to_vec()))
    }

    /// Reads the lists of one level of tables, each with its place in the span, then the next level.
    fn lists(&mut self, level: Vec<(usize, &mut Table)>) -> Option<()> {
        let mut next = Vec::new();
        for (at, table) in level {
            let mut places = Vec::new();
            let (record, body) = (table.record(), self.start);
            gather(table, |list, index, count, offset| {
                let origin = origin(list, body, body + at + index * record.size());
                (offset.checked_add(origin)? == body + self.used).then_some(())?;
                places.push(self.used);
                self.table(list.record(), count)
            })?;
            let entries = table.bytes.chunks(record.size());
            let applies =
                entries.flat_map(|entry| record.lists().iter().map(|list| list.applies(entry)));
            let lists = table.lists.iter_mut().zip(applies);
            let read = lists.filter_map(|(items, applies)| applies.then_some(items));
            let placed = places.into_iter().zip(read);
            next.extend(placed.filter(|(_, items)| !items.record().lists().is_empty()));
        }
        if next.is_empty() { Some(()) } else { self.lists(next) }
    }
}

/// Gives each entry of `table` its lists and clears their counts and offsets. `items` is told the
/// list, the entry's index, the count and the offset in bytes.
pub(super) fn gather(
    table: &mut Table,
    mut items: impl FnMut(&List, usize, usize, usize) -> Option<Table>,
) -> Option<()> {
    let record = table.record();
    table.lists.reserve_exact(table.len() * record.lists().len());
    for (index, entry) in table.bytes.chunks_mut(record.size()).enumerate() {
        for list in record.lists() {
            table.lists.push(if list.applies(entry) {
                let (count, offset) = list.pointer(entry)?;
                list.clear_pointer(entry);
                items(list, index, count, offset)?
            } else {
                Table::new(list.record())
            });
        }
        // The text has no place for the count or offset of a list that the entry does not have.
        record.lists().iter().all(|list| list.pointer(entry) == Some((0, 0))).then_some(())?;
    }
    Some(())
}

/// The file offset that a list's offset counts from, given those of its chunk and its entry.
pub(super) fn origin(list: &List, body: usize, entry: usize) -> usize {
    match list.origin() {
        Origin::File => 0,
        Origin::Chunk | Origin::Pool(_) => body,
        Origin::Entry => entry,
    }
}

fn decode_strings(record: &'static Record, count: usize, span: &[u8]) -> Option<(Table, usize)> {
    let mut used = count.checked_mul(STRING_OFFSET_SIZE)?;
    let mut bytes = Vec::new();
    for &offset in span.get(..used)?.as_chunks().0 {
        (usize::from(u16::from_be_bytes(offset)) == used).then_some(())?;
        let len = memchr::memchr(0, &span[used..]).filter(|&len| len <= record.size())?;
        bytes.extend_from_slice(&span[used..used + len]);
        bytes.resize(bytes.len() + record.size() - len, 0);
        used += len + 1;
    }
    Some((Table::of(record, bytes), used))
}

/// Appends `table` and its lists to the file in `out`, or says what does not fit.
#[inline]
pub(super) fn encode(table: &Table, storage: Storage, out: &mut Vec<u8>) -> Result<(), String> {
    let body = out.len();
    match storage {
        Storage::Strings => return encode_strings(table, out),
        Storage::Single if table.len() > 1 => return Err("it holds one entry, not several".into()),
        Storage::Pointed => {
            let entries = (0..table.len())
                .map(|index| body + table.len() * POINTER_SIZE + index * table.record().size());
            out.extend(entries.flat_map(|at| (at as u32).to_be_bytes()));
        }
        _ => {}
    }
    let at = out.len();
    out.extend_from_slice(&table.bytes);
    if table.lists.is_empty() {
        return Ok(());
    }
    let mut queue = std::collections::VecDeque::from([(at, table)]);
    while let Some((at, table)) = queue.pop_front() {
        for (index, entry) in table.entries().enumerate() {
            let entry_at = at + index * table.record().size();
            for (list, items) in entry.lists() {
                let offset = out.len() - origin(list, body, entry_at);
                set_pointer(list, &mut out[entry_at..], index, items, offset)?;
                queue.extend((!items.lists.is_empty()).then_some((out.len(), items)));
                out.extend_from_slice(&items.bytes);
            }
        }
    }
    Ok(())
}

/// Stores the count of `items` and their `offset`, in bytes, in entry number `index`.
pub(super) fn set_pointer(
    list: &List,
    entry: &mut [u8],
    index: usize,
    items: &Table,
    offset: usize,
) -> Result<(), String> {
    let name = list.name();
    if !list.applies(entry) {
        let when = list.conditions().iter().join(" and ");
        return Err(format!("entry {index} has `{name}`, which it can only have while {when}"));
    }
    let (count, most) = (items.len(), *list.count.range().end());
    list.count
        .set(entry, count as i64)
        .ok_or_else(|| format!("entry {index} has {count} `{name}`, and the most is {most}"))?;
    let steps = offset.is_multiple_of(list.unit()).then(|| (offset / list.unit()) as i64);
    steps.and_then(|steps| list.offset.set(entry, steps)).ok_or_else(|| {
        format!(
            "the `{name}` of entry {index} lie too far for their offset; shorten the lists before them"
        )
})
}

fn encode_strings(table: &Table, out: &mut Vec<u8>) -> Result<(), String> {
    let body = out.len();
    out.resize(body + table.len() * STRING_OFFSET_SIZE, 0);
    for (index, entry) in table.entries().enumerate() {
        let offset =
            u16::try_from(out.len() - body).map_err(|_| "its names take more than 64 KiB")?;
        out[body + index * STRING_OFFSET_SIZE..][..STRING_OFFSET_SIZE]
            .copy_from_slice(&offset.to_be_bytes());
        let (name, rest) = entry.bytes.split_at(crate::util::bytes::until_nul(entry.bytes).len());
        if rest.iter().any(|&byte| byte != 0) {
            return Err(format!("the name of entry {index} holds a NUL, which would end it"));
        }
        out.extend_from_slice(name);
        out.push(0);
    }
    Ok(())
}
