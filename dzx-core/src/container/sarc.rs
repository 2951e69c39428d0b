//! SARC: a flat table of members, sorted by the hash of their paths, in either byte order.

use binrw::{BinRead, Endian};
use encoding_rs::UTF_8;

use super::{
    Error, Format,
    table::{Extent, Rewritten, Table, check_declared_size, past, read, span},
};

const HEADER_LEN: usize = 0x20;
const NODE_LEN: usize = 16;
const BYTE_ORDER_AT: usize = 6;
const FILE_SIZE_AT: usize = 8;
const NODE_TAG_AT: usize = 0x14;
const NODE_START_AT: usize = 8;
const NODE_END_AT: usize = 12;
const NAMES_HEADER_LEN: usize = 8;
/// The file does not say what its members need, so keep the most that any is known to.
const ALIGNMENT: usize = 0x2000;

/// The file's header and that of its node table.
#[derive(BinRead)]
struct Header {
    #[br(pad_before = 8)]
    file_size: u32,
    data_offset: u32,
    #[br(pad_before = 4)]
    node_tag: [u8; 4],
    #[br(pad_before = 2)]
    count: u16,
}

#[derive(BinRead)]
struct Node {
    hash: u32,
    /// Zero for a member with no name. Otherwise the low 24 bits locate it, in words.
    name: u32,
    start: u32,
    end: u32,
}

pub(super) fn read_table(file: &[u8]) -> Result<Table, Error> {
    let endian = match file.get(span(BYTE_ORDER_AT, 2)) {
        Some([0xFF, 0xFE]) => Endian::Little,
        Some([0xFE, 0xFF]) | None => Endian::Big,
        Some(_) => {
            let cause = "the byte order mark is neither big- nor little-endian";
            return Err(Error::Damaged { offset: BYTE_ORDER_AT, cause });
        }
    };
    let header: Header = read(file, "the SARC header", 0..HEADER_LEN, endian)?;
    check_declared_size(file, header.file_size)?;
    if &header.node_tag != b"SFAT" {
        return Err(Error::Damaged { offset: NODE_TAG_AT, cause: "the SFAT table is missing" });
    }
    let data = header.data_offset as usize;
    let nodes = span(HEADER_LEN, usize::from(header.count) * NODE_LEN);
    let names = nodes.end + NAMES_HEADER_LEN;
    let mut table = Table::new(Format::Sarc, endian, data..header.file_size as usize, ALIGNMENT);
    table.claim(file, "the SARC node table", nodes.start..names)?;

    for record in nodes.step_by(NODE_LEN) {
        let node: Node = read(file, "a SARC node", span(record, NODE_LEN), endian)?;
        if node.end < node.start {
            return Err(Error::Damaged { offset: record, cause: "a member ends before it starts" });
        }
        let path = match node.name {
            0 => format!("{:08X}", node.hash),
            name => table.path(file, "", past(names, (name & 0xFF_FFFF) * 4), UTF_8)?,
        };
        let extent = Extent {
            range: past(data, node.start)..past(data, node.end),
            record,
            is_compressed: false,
        };
        table.add(file, path, extent)?;
    }
    Ok(table)
}

pub(super) fn update_table(table: &Table, new: &mut Rewritten) {
    for (extent, place) in new.moved(table) {
        new.set(extent.record + NODE_START_AT, place.start - table.data.start);
        new.set(extent.record + NODE_END_AT, place.end - table.data.start);
    }
    new.grow(FILE_SIZE_AT, new.total_growth());
}
