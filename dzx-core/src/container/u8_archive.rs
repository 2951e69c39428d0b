//! U8: one table of nodes in depth-first order, where a folder says which node ends it.

use binrw::{BinRead, Endian::Big};
use encoding_rs::SHIFT_JIS;

use super::{
    Error, Format, MAX_DEPTH,
    fst::{self, NODE_LEN},
    table::{Extent, Rewritten, Table, checked_count, past, read, span},
    tree,
};

const HEADER_LEN: usize = 0x20;
const ALIGNMENT: usize = 32;
const NODE_OFFSET_AT: usize = 4;
const NODE_SIZE_AT: usize = 8;

#[derive(BinRead)]
struct Header {
    #[br(pad_before = 4)]
    node_offset: u32,
    #[br(pad_before = 4)]
    data_offset: u32,
}

#[derive(BinRead)]
struct Node {
    kind_and_name: u32,
    offset: u32,
    /// A file's size, or the index of the first node after a folder.
    size: u32,
}

pub(super) fn read_table(file: &[u8], len: usize) -> Result<Table, Error> {
    let header: Header = read(file, "the U8 header", 0..HEADER_LEN, Big)?;
    let first = header.node_offset as usize;
    let node_at = |offset| read::<Node>(file, "a U8 node", span(offset, NODE_LEN), Big);
    let count = checked_count(node_at(first)?.size)?;
    let nodes = span(first, count * NODE_LEN);
    let names = nodes.end;
    let mut table = Table::new(Format::U8, len, Big, header.data_offset as usize..len, ALIGNMENT);
    table.claim(file, "the U8 node table", nodes)?;

    let mut open_folders: Vec<(usize, String)> = Vec::new();
    for index in 1..count {
        while open_folders.pop_if(|(end, _)| *end <= index).is_some() {}
        let (end, folder) = open_folders.last().map_or((count, ""), |(end, path)| (*end, path));
        let record = first + index * NODE_LEN;
        let node = node_at(record)?;
        let size = node.size as usize;
        let name = past(names, node.kind_and_name & 0xFF_FFFF);
        let path = table.path(file, folder, name, SHIFT_JIS)?;

        if node.kind_and_name >> 24 == 0 {
            let extent =
                Extent { range: span(node.offset as usize, size), record, is_compressed: false };
            table.add(file, path, extent)?;
        } else if size <= index || size > end {
            let cause = "a folder ends before it starts or outside its parent";
            return Err(Error::Damaged { offset: record, cause });
        } else if open_folders.len() == MAX_DEPTH {
            return Err(Error::TooDeep { offset: record });
        } else {
            // Nintendo's packer often wraps everything in a folder named ".".
            open_folders.push((size, if path == "." { String::new() } else { path + "/" }));
        }
    }
    Ok(table)
}

/// The folders and files of an archive that [`read_table`] has accepted.
pub(super) fn read_tree(file: &[u8]) -> Result<tree::Node<&[u8]>, Error> {
    let header: Header = read(file, "the U8 header", 0..HEADER_LEN, Big)?;
    let first = header.node_offset as usize;
    Ok(fst::read(file, first, |offset, size| &file[span(offset as usize, size as usize)]))
}

/// The archive of a tree, in the arrangement of Nintendo's packer.
pub(super) fn write(root: &tree::Node<&[u8]>) -> Vec<u8> {
    /// The root's name is empty.
    const FIRST_NAME: &[u8] = b"\0";
    let table_len = fst::write(root, FIRST_NAME, &mut |_| [0; 2]).len();
    let data_at = (HEADER_LEN + table_len).next_multiple_of(ALIGNMENT);
    let mut out = b"\x55\xAA\x38\x2D".to_vec();
    out.extend([HEADER_LEN, table_len, data_at].iter().flat_map(|&it| (it as u32).to_be_bytes()));
    out.resize(data_at, 0);
    let table = fst::write(root, FIRST_NAME, &mut |bytes| {
        let offset = out.len().next_multiple_of(ALIGNMENT);
        out.resize(offset, 0);
        out.extend_from_slice(bytes);
        [offset as u32, bytes.len() as u32]
    });
    out[span(HEADER_LEN, table_len)].copy_from_slice(&table);
    out
}

pub(super) fn update_table(table: &Table, new: &mut Rewritten) {
    for (extent, place) in new.moved(table) {
        new.set(extent.record + NODE_OFFSET_AT, place.start);
        new.set(extent.record + NODE_SIZE_AT, place.len());
    }
}
