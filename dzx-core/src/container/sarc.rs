//! SARC: a flat table of members, sorted by the hash of their paths, in either byte order.

use std::collections::HashSet;

use binrw::{BinRead, Endian};
use encoding_rs::UTF_8;

use super::{
    Error, Format,
    table::{Extent, Rewritten, Table, check_declared_size, past, read, span},
};
use crate::util::bytes::until_nul;

const HEADER_LEN: usize = 0x20;
const NODE_LEN: usize = 16;
const BYTE_ORDER_AT: usize = 6;
const FILE_SIZE_AT: usize = 8;
const NODE_TAG_AT: usize = 0x14;
const NODE_START_AT: usize = 8;
const NODE_END_AT: usize = 12;
const NAMES_HEADER_LEN: usize = 8;
const HASH_KEY: u32 = 0x65;
const HASH_KEY_AT: usize = 0x1C;
/// The most members that the game accepts.
const MAX_MEMBERS: usize = 0x3FFF;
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

pub(super) fn read_table(file: &[u8], len: usize) -> Result<Table, Error> {
    let endian = match file.get(span(BYTE_ORDER_AT, 2)) {
        Some([0xFF, 0xFE]) => Endian::Little,
        Some([0xFE, 0xFF]) | None => Endian::Big,
        Some(_) => {
            let cause = "the byte order mark is neither big- nor little-endian";
            return Err(Error::Damaged { offset: BYTE_ORDER_AT, cause });
        }
    };
    let header: Header = read(file, "the SARC header", 0..HEADER_LEN, endian)?;
    check_declared_size(file, len, header.file_size)?;
    if &header.node_tag != b"SFAT" {
        return Err(Error::Damaged { offset: NODE_TAG_AT, cause: "the SFAT table is missing" });
    }
    let data = header.data_offset as usize;
    let nodes = span(HEADER_LEN, usize::from(header.count) * NODE_LEN);
    let names = nodes.end + NAMES_HEADER_LEN;
    let mut table =
        Table::new(Format::Sarc, len, endian, data..header.file_size as usize, ALIGNMENT);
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

/// A member that is to be written.
struct Member<'a> {
    hash: u32,
    name: Option<&'a [u8]>,
    bytes: &'a [u8],
    alignment: usize,
}

/// The archive of what `old` holds, less the members whose records are `deleted`, and of `added`.
pub(super) fn write(
    old: Option<(&[u8], &Table)>,
    deleted: &HashSet<usize>,
    added: &[(&str, &[u8])],
) -> Result<Vec<u8>, Error> {
    let (mut members, mut endian, mut key) = (Vec::new(), Endian::Big, HASH_KEY);
    if let Some((file, table)) = old {
        endian = table.endian;
        key = read(file, "the SARC header", span(HASH_KEY_AT, 4), endian)?;
        let names = HEADER_LEN + table.extents.len() * NODE_LEN + NAMES_HEADER_LEN;
        for Extent { range, record, .. } in &table.extents {
            let node: Node = read(file, "a SARC node", span(*record, NODE_LEN), endian)?;
            let name = || until_nul(&file[past(names, (node.name & 0xFF_FFFF) * 4)..]);
            members.extend((!deleted.contains(record)).then(|| Member {
                hash: node.hash,
                name: (node.name != 0).then(name),
                bytes: &file[range.clone()],
                alignment: 1 << (range.start | ALIGNMENT).trailing_zeros(),
            }));
        }
    }
    for &(path, bytes) in added {
        let step = |hash: u32, byte: u8| hash.wrapping_mul(key).wrapping_add(byte.into());
        let (hash, name) = (path.bytes().fold(0, step), Some(path.as_bytes()));
        members.push(Member { hash, name, bytes, alignment: ALIGNMENT });
    }
    if members.len() > MAX_MEMBERS {
        return Err(Error::SarcFull { count: members.len(), limit: MAX_MEMBERS });
    }
    // The game finds a member by binary search.
    members.sort_by_key(|member| member.hash);

    let half = |value: usize| match endian {
        Endian::Big => (value as u16).to_be_bytes(),
        Endian::Little => (value as u16).to_le_bytes(),
    };
    let word = |value: usize| match endian {
        Endian::Big => (value as u32).to_be_bytes(),
        Endian::Little => (value as u32).to_le_bytes(),
    };
    let (mut nodes, mut names, mut data) = (Vec::new(), Vec::new(), Vec::new());
    for same_hash in members.chunk_by(|a, b| a.hash == b.hash) {
        for (count, member) in (1..).zip(same_hash) {
            let name = member.name.map_or(0, |_| count << 24 | (names.len() / 4));
            names.extend(member.name.iter().flat_map(|name| name.iter().chain(&[0])));
            names.resize(names.len().next_multiple_of(4), 0);
            let start = data.len().next_multiple_of(member.alignment);
            data.resize(start, 0);
            data.extend_from_slice(member.bytes);
            nodes.extend([member.hash as usize, name, start, data.len()].map(word).as_flattened());
        }
    }
    let alignment = members.iter().map(|member| member.alignment).fold(4, usize::max);
    let tables_len = HEADER_LEN + nodes.len() + NAMES_HEADER_LEN + names.len();
    let data_at = tables_len.next_multiple_of(alignment);
    let header =
        [&half(NODE_TAG_AT)[..], &half(0xFEFF), &word(data_at + data.len()), &word(data_at)];
    let version = [half(0x100), [0; 2]];
    let node_header =
        [&half(HEADER_LEN - NODE_TAG_AT)[..], &half(members.len()), &word(key as usize)];
    let mut out = [
        b"SARC",
        &header.concat()[..],
        version.as_flattened(),
        b"SFAT",
        &node_header.concat(),
        &nodes,
        b"SFNT",
        &half(NAMES_HEADER_LEN),
        &[0; 2],
        &names,
    ]
    .concat();
    out.resize(data_at, 0);
    out.extend(data);
    Ok(out)
}

pub(super) fn update_table(table: &Table, new: &mut Rewritten) {
    for (extent, place) in new.moved(table) {
        new.set(extent.record + NODE_START_AT, place.start - table.data.start);
        new.set(extent.record + NODE_END_AT, place.end - table.data.start);
    }
    new.grow(FILE_SIZE_AT, new.total_growth());
}
