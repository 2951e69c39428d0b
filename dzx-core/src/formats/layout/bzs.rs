//! The headers of `.bzs` files: tables of nodes, with a table for each layer inside `LAY `. An
//! offset counts from the node or slot that holds it.

use std::{io::Cursor, ops::Range};

use binrw::{BinRead, BinWrite};

use super::{Error, HEADER_SIZE, Header};
use crate::model::{layout::FileNotes, schema::Magic};

pub(super) const ROOT: [u8; 4] = *b"V001";
pub(super) const SLOT_SIZE: usize = 8;

/// A layer's table starts on a multiple of this.
pub(super) const TABLE_ALIGN: usize = 4;

/// Some nodes, or a body: a layer's slot, and the rest of a node.
#[derive(BinRead, BinWrite, PartialEq)]
#[brw(big)]
struct Slot {
    count: u16,
    filler: u16,
    offset: u32,
}

#[derive(BinRead, BinWrite)]
#[brw(big)]
struct Node {
    tag: [u8; 4],
    body: Slot,
}

const EMPTY_SLOT: Slot = Slot { count: 0, filler: FileNotes::FILLER, offset: 0 };

/// The root node, and the table that it points at.
pub(super) fn root(bytes: &[u8]) -> Result<(Header, Vec<Header>), Error> {
    let len = bytes.len();
    let root = nodes(bytes, 0, 1).ok_or_else(|| Error::no_count(len))?[0];
    if root.start < HEADER_SIZE {
        let at = root.offset;
        return Err(Error::File(format!("the root's table at {at:#x} overlaps the root itself")));
    }
    let needed = root.start as u64 + HEADER_SIZE as u64 * u64::from(root.count);
    let cut = || Error::table_cut(4, root.count, needed, len);
    Ok((root, nodes(bytes, root.start, root.count as usize).ok_or_else(cut)?))
}

fn nodes(bytes: &[u8], at: usize, count: usize) -> Option<Vec<Header>> {
    let mut cursor = Cursor::new(bytes.get(at..)?.get(..count * HEADER_SIZE)?);
    let node = |place| {
        let Node { tag, body: Slot { count, filler, offset } } = Node::read(&mut cursor).ok()?;
        let start = (offset as usize).saturating_add(at + place * HEADER_SIZE);
        let filler = (filler != FileNotes::FILLER).then_some(filler);
        Some(Header { magic: Magic(tag), count: count.into(), offset, start, filler })
    };
    (0..count).map(node).collect()
}

/// The table of one layer.
pub(super) struct LayerTable {
    pub layer: u8,
    pub nodes: Range<usize>,
    pub headers: Vec<Header>,
}

/// The tables of the layers that a `LAY ` body has, and the end of its slots; `None` unless the slots
/// are ordinary and the tables follow one another within `span`.
pub(super) fn layer_tables(
    bytes: &[u8],
    span: Range<usize>,
    slots: u32,
) -> Option<(Vec<LayerTable>, usize)> {
    let bytes = &bytes[..span.end];
    let slots_end = span.start + slots as usize * SLOT_SIZE;
    let mut cursor = Cursor::new(bytes.get(span.start..slots_end)?);
    let mut tables: Vec<LayerTable> = Vec::new();
    for layer in 0..slots as usize {
        let slot = Slot::read(&mut cursor).ok()?;
        if slot == EMPTY_SLOT {
            continue;
        }
        let start = (slot.offset as usize).saturating_add(span.start + layer * SLOT_SIZE);
        let earliest = tables.last().map_or(slots_end, |table| table.nodes.end);
        if slot.count == 0
            || slot.filler != FileNotes::FILLER
            || start < earliest
            || !start.is_multiple_of(TABLE_ALIGN)
        {
            return None;
        }
        let headers = nodes(bytes, start, slot.count.into())?;
        tables.push(LayerTable {
            layer: layer.try_into().ok()?,
            nodes: start..start + headers.len() * HEADER_SIZE,
            headers,
        });
    }
    Some((tables, slots_end))
}

/// Whether a `LAY ` body that is kept as bytes may lead outside them.
pub(super) fn layers_escape(body: &[u8], slots: u32) -> bool {
    let (mut cursor, mut budget) = (Cursor::new(body), body.len());
    let mut stays_inside = |layer: usize| {
        let slot = Slot::read(&mut cursor).ok()?;
        // Slots can share a table, so the work is capped by the size of the body.
        budget = budget.checked_sub(slot.count.into())?;
        if slot.count == 0 {
            return Some(());
        }
        let start = (slot.offset as usize).saturating_add(layer * SLOT_SIZE);
        let nodes = nodes(body, start, slot.count.into())?;
        nodes.iter().all(|node| node.count == 0 || node.start < body.len()).then_some(())
    };
    (0..slots as usize).any(|layer| stays_inside(layer).is_none())
}

/// Writes a table of nodes over the start of `out`.
pub(super) fn store_nodes(headers: &[Header], out: &mut [u8]) -> Result<(), Error> {
    let mut out = Cursor::new(out);
    let stored = headers.iter().try_for_each(|header| {
        let filler = header.filler.unwrap_or(FileNotes::FILLER);
        let body = Slot { count: header.count.try_into().ok()?, filler, offset: header.offset };
        Node { tag: header.magic.0, body }.write(&mut out).ok()
    });
    stored.ok_or(Error::TooLarge)
}

/// Writes the slot of a layer whose `count` nodes start `offset` bytes on.
pub(super) fn store_slot(count: usize, offset: usize, out: &mut [u8]) -> Result<(), Error> {
    let count = count.try_into().map_err(|_| Error::TooLarge)?;
    let slot = Slot { count, offset: offset as u32, ..EMPTY_SLOT };
    slot.write(&mut Cursor::new(out)).map_err(|_| Error::TooLarge)
}
