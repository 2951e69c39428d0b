//! RARC: a tree of folder nodes, each owning a run of entries.

use binrw::{BinRead, Endian::Big};
use encoding_rs::SHIFT_JIS;

use super::{
    Error, Format, MAX_DEPTH, MAX_PATH,
    table::{Extent, Rewritten, Table, check_declared_size, checked_count, past, read, span},
    tree,
};
use crate::util::bytes::until_nul;

pub(super) const HEADER_LEN: usize = 0x20;
pub(super) const INFO_LEN: usize = 0x20;
pub(super) const NODE_LEN: usize = 0x10;
pub(super) const ENTRY_LEN: usize = 0x14;
const FILE_SIZE_AT: usize = 0x04;
const DATA_SIZE_AT: usize = 0x10;
/// Each place that a member can load to (main memory, audio memory, left on disc): its flag, and
/// where the header keeps its total.
pub(super) const MEMORY_TOTALS: [(u8, usize); 3] = [(0x10, 0x14), (0x20, 0x18), (0x40, 0x1C)];

const ENTRY_FLAGS_AT: usize = 0x04;
const ENTRY_OFFSET_AT: usize = 0x08;
const ENTRY_SIZE_AT: usize = 0x0C;
pub(super) const FOLDER: u8 = 0x02;
const COMPRESSED: u8 = 0x04;

#[derive(BinRead)]
struct Header {
    #[br(pad_before = 4)]
    file_size: u32,
    info_offset: u32,
    data_offset: u32,
    data_size: u32,
}

/// Its offsets, and the header's data offset, count from its own start.
#[derive(BinRead)]
struct Info {
    node_count: u32,
    node_offset: u32,
    entry_count: u32,
    entry_offset: u32,
    #[br(pad_before = 4)]
    name_offset: u32,
}

#[derive(BinRead)]
struct Node {
    #[br(pad_before = 4)]
    name: u32,
    #[br(pad_before = 2)]
    entry_count: u16,
    first_entry: u32,
}

#[derive(BinRead)]
struct Entry {
    #[br(pad_before = 4)]
    flags_and_name: u32,
    /// A file's offset in the data, or a folder's node.
    target: u32,
    size: u32,
}

impl Entry {
    fn has(&self, flag: u8) -> bool {
        self.flags_and_name.to_be_bytes()[0] & flag != 0
    }
}

struct Walk<'a> {
    file: &'a [u8],
    table: Table,
    nodes: usize,
    entries: usize,
    names: usize,
    seen_nodes: Vec<bool>,
    seen_entries: Vec<bool>,
}

pub(super) fn read_table(file: &[u8], len: usize) -> Result<Table, Error> {
    let header: Header = read(file, "the RARC header", 0..HEADER_LEN, Big)?;
    check_declared_size(file, len, header.file_size)?;
    let base = header.info_offset as usize;
    let info: Info = read(file, "the RARC info block", span(base, INFO_LEN), Big)?;
    let (nodes, node_count) = (past(base, info.node_offset), checked_count(info.node_count)?);
    let (entries, entry_count) = (past(base, info.entry_offset), checked_count(info.entry_count)?);

    let data = span(past(base, header.data_offset), header.data_size as usize);
    let mut table = Table::new(Format::Rarc, len, Big, data, 32);
    table.claim(file, "the RARC info block", span(base, INFO_LEN))?;
    table.claim(file, "the RARC folder table", span(nodes, node_count * NODE_LEN))?;
    table.claim(file, "the RARC entry table", span(entries, entry_count * ENTRY_LEN))?;

    let mut walk = Walk {
        file,
        table,
        nodes,
        entries,
        names: past(base, info.name_offset),
        seen_nodes: vec![false; node_count],
        seen_entries: vec![false; entry_count],
    };
    walk.folder(0, base, "", 0)?;
    walk.unlisted_files()?;
    Ok(walk.table)
}

impl Walk<'_> {
    /// Lists the files under node `index`, which the record at `link` points to.
    fn folder(&mut self, index: usize, link: usize, path: &str, depth: usize) -> Result<(), Error> {
        if depth > MAX_DEPTH {
            return Err(Error::TooDeep { offset: link });
        }
        let faults = ["a folder is missing from the table", "a folder loops or is listed twice"];
        visit(&mut self.seen_nodes, index, link, faults)?;
        let offset = self.nodes + index * NODE_LEN;
        let node: Node = read(self.file, "a RARC folder", span(offset, NODE_LEN), Big)?;

        for index in span(node.first_entry as usize, node.entry_count.into()) {
            let faults = ["a folder runs past the last entry", "two folders list the same entry"];
            visit(&mut self.seen_entries, index, offset, faults)?;
            let (entry, extent) = self.entry(index)?;
            let name = past(self.names, entry.flags_and_name & 0xFF_FFFF);
            let child = self.table.path(self.file, path, name, SHIFT_JIS)?;
            if !entry.has(FOLDER) {
                self.table.add(self.file, child, extent)?;
            } else if !matches!(&child[path.len()..], "." | "..") {
                self.folder(entry.target as usize, extent.record, &(child + "/"), depth + 1)?;
            }
        }
        Ok(())
    }

    /// The game can still reach these by number, so their offsets must stay true.
    fn unlisted_files(&mut self) -> Result<(), Error> {
        for index in 0..self.seen_entries.len() {
            if !self.seen_entries[index] {
                let (entry, extent) = self.entry(index)?;
                if !entry.has(FOLDER) && extent.range.end <= self.table.file_len {
                    self.table.extents.push(extent);
                }
            }
        }
        Ok(())
    }

    fn entry(&self, index: usize) -> Result<(Entry, Extent), Error> {
        let record = self.entries + index * ENTRY_LEN;
        let entry: Entry = read(self.file, "a RARC entry", span(record, ENTRY_LEN), Big)?;
        let range = span(past(self.table.data.start, entry.target), entry.size as usize);
        let is_compressed = entry.has(COMPRESSED);
        Ok((entry, Extent { range, record, is_compressed }))
    }
}

/// Marks a row as used. Using each only once keeps the walk finite and linear.
fn visit(
    seen: &mut [bool],
    index: usize,
    offset: usize,
    [missing, repeated]: [&'static str; 2],
) -> Result<(), Error> {
    let seen = seen.get_mut(index).ok_or(Error::Damaged { offset, cause: missing })?;
    if std::mem::replace(seen, true) {
        return Err(Error::Damaged { offset, cause: repeated });
    }
    Ok(())
}

/// The folders and files of an archive that [`read_table`] has accepted.
pub(super) fn read_tree(file: &[u8]) -> Result<tree::Node<&[u8]>, Error> {
    let header: Header = read(file, "the RARC header", 0..HEADER_LEN, Big)?;
    let base = header.info_offset as usize;
    let info: Info = read(file, "the RARC info block", span(base, INFO_LEN), Big)?;
    read_folder(file, &header, &info, 0, None)
}

/// The folder of node `index`. The root has no entry to give it a `name`.
fn read_folder<'a>(
    file: &'a [u8],
    header: &Header,
    info: &Info,
    index: u32,
    name: Option<Vec<u8>>,
) -> Result<tree::Node<&'a [u8]>, Error> {
    let at =
        |table: u32, offset: usize| past(header.info_offset as usize, table).saturating_add(offset);
    let name_at = |offset: u32| {
        let rest = file.get(at(info.name_offset, offset as usize)..).unwrap_or_default();
        until_nul(&rest[..rest.len().min(MAX_PATH)]).to_vec()
    };
    let record = at(info.node_offset, index as usize * NODE_LEN);
    let node: Node = read(file, "a RARC folder", span(record, NODE_LEN), Big)?;
    let mut folder = tree::Node::folder(name.unwrap_or_else(|| name_at(node.name)), Some(record));
    for index in span(node.first_entry as usize, node.entry_count.into()) {
        let record = at(info.entry_offset, index * ENTRY_LEN);
        let entry: Entry = read(file, "a RARC entry", span(record, ENTRY_LEN), Big)?;
        let name = name_at(entry.flags_and_name & 0xFF_FFFF);
        if !entry.has(FOLDER) {
            let bytes =
                &file[span(at(header.data_offset, entry.target as usize), entry.size as usize)];
            folder.children.push(tree::Node::file(name, Some(record), bytes));
        } else if name != b"." && name != b".." {
            folder.children.push(read_folder(file, header, info, entry.target, Some(name))?);
        }
    }
    Ok(folder)
}

pub(super) fn update_table(table: &Table, new: &mut Rewritten) {
    for (extent, place) in new.moved(table) {
        new.set(extent.record + ENTRY_OFFSET_AT, place.start - table.data.start);
        new.set(extent.record + ENTRY_SIZE_AT, place.len());
    }
    new.grow(FILE_SIZE_AT, new.total_growth());
    new.grow(DATA_SIZE_AT, new.total_growth());
    for (flag, total_at) in MEMORY_TOTALS {
        let files = || {
            let all = table.extents.iter().zip(&new.growth);
            all.filter(|(extent, _)| new.bytes[extent.record + ENTRY_FLAGS_AT] & flag != 0)
        };
        // Some packers leave these totals out, and a partial one would mislead the game.
        let omitted = new.get(total_at) == 0 && files().any(|(file, _)| !file.range.is_empty());
        if !omitted {
            new.grow(total_at, files().map(|(_, growth)| growth).sum());
        }
    }
}
