//! What must be written over a copy of a disc to replace, add and delete some of its files.

use std::ops::Range;

use super::{
    CAPACITY, LAYOUT_WORDS, SECTOR,
    allocate::{self, Item, Kind},
    edits::{Data, Resolved, Staged, insert, resolve},
    fst::Entry,
};
use crate::{
    container::{fst, tree::Node},
    diagnostic::{Cause, Remedy},
};

pub(super) struct Rearrangement<'a> {
    /// Bytes of the source that move, and where they now start. They are written first.
    pub shifted: Vec<(Range<u64>, u64)>,
    /// New bytes, by offset: files, the table, and the header's words about it.
    pub written: Vec<(u64, Data<'a>)>,
    /// The new image's size.
    pub size: u64,
}

impl<'a> Rearrangement<'a> {
    /// `system` has the header with the apploader, the program, and the room kept for `table`.
    pub fn new(
        entries: &[Entry],
        table: &[u8],
        system: [Range<u64>; 3],
        edits: &'a [Staged<'a>],
        image_size: u64,
    ) -> Result<Self, Cause> {
        let resolved = resolve(entries.iter().map(|entry| &*entry.path), edits)?;
        let Resolved { replaced, added, deleted, program } = &resolved;
        let tree = new_tree(entries, table, &resolved)?;

        // The old files in order, then the new ones, then the system's parts.
        let item = |kind, offset, size| Item { kind, offset, size };
        let mut items: Vec<_> =
            entries.iter().map(|entry| item(Kind::Untouched, entry.offset, entry.size)).collect();
        for &(index, data) in replaced {
            // An empty file's offset may be one that the drive cannot read from.
            let kind =
                if entries[index].size == 0 && data.size() > 0 { Kind::New } else { Kind::Changed };
            items[index] = item(kind, entries[index].offset, data.size());
        }
        deleted.iter().for_each(|&index| items[index].size = 0);
        items.extend(added.iter().map(|(_, data)| item(Kind::New, 0, data.size())));
        items.extend(system.iter().map(|it| item(Kind::System, it.start, it.end - it.start)));
        let [program_item, table_item] = [items.len() - 2, items.len() - 1];
        if let Some(program) = program {
            items[program_item] = item(Kind::Changed, system[1].start, program.size());
        }
        if let Some(tree) = &tree {
            let size = fst::write(tree, b"", &mut |_| [0; 2]).len() as u64;
            items[table_item] = item(Kind::Changed, system[2].start, size);
        }

        let after_system = system.iter().map(|range| range.end).max().unwrap_or(0);
        // Some tools put the file table last; the gaps between files before it are free too.
        let files = entries.iter().filter(|entry| entry.size > 0).map(|entry| entry.offset);
        // Records hold 32-bit offsets.
        let space = files.fold(after_system, u64::min)..image_size.clamp(CAPACITY, u32::MAX.into());
        allocate::place(&mut items, space).map_err(|index| {
            let paths = entries.iter().map(|it| &*it.path).chain(added.iter().map(|it| it.0));
            let (size, file) = (items[index].size, { paths }.nth(index).unwrap_or("its program or file table"));
            let why = format!(
                "the disc has no room for the {size} bytes of {file}, even with its files packed together; delete some, or write only the changed files"
            );
            Cause::needs(why, Remedy::WriteFolder)
        })?;

        let untouched = entries.iter().zip(&items).filter(|it| it.1.kind == Kind::Untouched);
        let shifted = untouched
            .filter(|(entry, item)| entry.offset != item.offset)
            .map(|(entry, item)| (entry.offset..entry.offset + entry.size, item.offset))
            .collect();
        let new =
            replaced.iter().copied().chain((entries.len()..).zip(added.iter().map(|it| it.1)));
        let mut written: Vec<_> = new.map(|(at, data)| (items[at].offset, data.clone())).collect();

        if let Some(program) = *program {
            let offset = items[program_item].offset;
            let word = (offset as u32).to_be_bytes().to_vec();
            written.push((offset, program.clone()));
            written.push((LAYOUT_WORDS as u64, Data::Memory(word.into())));
        }

        let words = |item: Item| [item.offset as u32, item.size as u32];
        let mut table = table.to_vec();
        if let Some(tree) = &tree {
            table = fst::write(tree, b"", &mut |&index| words(items[index]));
            // The apploader sets memory aside by the second size, which is that of the largest
            // table among a game's discs.
            let [offset, size] = words(items[table_item]);
            let header = [offset, size, size.max((system[2].end - system[2].start) as u32)];
            let header = header.map(u32::to_be_bytes).concat();
            written.push((LAYOUT_WORDS as u64 + 4, Data::Memory(header.into())));
        } else {
            for (entry, &item) in entries.iter().zip(&items) {
                let words = words(item).map(u32::to_be_bytes);
                table[entry.record + 4..][..8].copy_from_slice(words.as_flattened());
            }
        }
        written.push((items[table_item].offset, Data::Memory(table.into())));

        let end = written.iter().map(|(offset, data)| offset + data.size()).max().unwrap_or(0);
        let size = if end > image_size { end.next_multiple_of(SECTOR) } else { image_size };
        Ok(Self { shifted, written, size })
    }
}

/// The disc's folders with the position of each file's item, if any file is added or deleted.
fn new_tree(
    entries: &[Entry],
    table: &[u8],
    edits: &Resolved,
) -> Result<Option<Node<usize>>, Cause> {
    if edits.added.is_empty() && edits.deleted.is_empty() {
        return Ok(None);
    }
    let mut positions = 0..;
    let mut root = fst::read(table, 0, |_, _| positions.next().unwrap_or_default());
    root.remove(&edits.deleted.iter().map(|&index| entries[index].record).collect());
    for (index, (path, _)) in positions.zip(&edits.added) {
        insert(&mut root, path, index)?;
    }
    root.sort_new(&Node::upper_case_name);
    Ok(Some(root))
}
