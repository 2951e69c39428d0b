//! The framing of `.bzs`: tables of nodes, with a table for each layer inside `LAY `. An offset
//! counts from the node or slot that holds it.

use std::{io::Cursor, ops::Range};

use binrw::{BinRead, BinWrite};

use super::{
    HEADER_SIZE, Header, Options, ReadError, WriteError, Written, bodies::Reader, detect,
    writer::Writer,
};
use crate::{
    Layout,
    model::{
        layout::FileNotes,
        schema::{Framing, Magic},
    },
};

pub(super) const ROOT: [u8; 4] = *b"V001";
const SLOT_SIZE: usize = 8;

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

pub(super) fn read(bytes: &[u8], options: &Options) -> Result<Layout, ReadError> {
    let len = bytes.len();
    let root = nodes(bytes, 0, 1).ok_or(ReadError::NoCount(len))?[0];
    let lead =
        bytes.get(HEADER_SIZE..root.start.min(len)).ok_or(ReadError::RootOverlap(root.offset))?;
    let needed = root.start as u64 + HEADER_SIZE as u64 * u64::from(root.count);
    let cut = ReadError::TableCut { at: 4, count: root.count.into(), needed, len };
    let headers = nodes(bytes, root.start, root.count as usize).ok_or(cut)?;
    detect::read_as_best_fit(bytes, &headers, Framing::Bzs, options, |mut layout| {
        (layout.notes.filler, layout.notes.lead) = (root.filler, lead.to_vec());
        let mut reader = Reader::new(bytes, layout);
        reader.root(&headers, needed as usize)?;
        Ok(reader.finish())
    })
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
        let start = if slot.count == 0 {
            0
        } else {
            (slot.offset as usize).saturating_add(layer * SLOT_SIZE)
        };
        nodes(body, start, slot.count.into())?
            .iter()
            .all(|node| node.count == 0 || node.start < body.len())
            .then_some(())
    };
    (0..slots as usize).any(|layer| stays_inside(layer).is_none())
}

fn write_node(header: Header, out: &mut Cursor<&mut [u8]>) -> Option<()> {
    let filler = header.filler.unwrap_or(FileNotes::FILLER);
    let body = Slot { count: header.count.try_into().ok()?, filler, offset: header.offset };
    Node { tag: header.magic.0, body }.write(out).ok()
}

pub(super) fn write(layout: &Layout) -> Result<Written, WriteError> {
    let mut writer = Writer::new(layout)?;
    writer.relative = true;
    writer.out.resize(HEADER_SIZE, 0);
    writer.out.extend(&layout.notes.lead);
    let start = writer.out.len();
    let count = writer.table(None, write_node)?;
    let root = Header {
        magic: Magic(ROOT),
        count,
        offset: start as u32,
        start,
        filler: layout.notes.filler,
    };
    write_node(root, &mut Cursor::new(&mut writer.out[..])).ok_or(WriteError::TooLarge)?;
    writer.finish()
}

/// Writes the body of `LAY `: the slots, then each layer's table and bodies.
pub(super) fn write_layers(writer: &mut Writer, slots: u16) -> Result<(), WriteError> {
    let start = writer.out.len();
    writer.out.resize(start + usize::from(slots) * SLOT_SIZE, 0);
    let mut used = [false; 256];
    writer
        .layout
        .chunks
        .iter()
        .filter_map(|chunk| chunk.slot)
        .for_each(|layer| used[usize::from(layer)] = true);
    for layer in 0..usize::from(slots) {
        let at = start + layer * SLOT_SIZE;
        let mut slot = EMPTY_SLOT;
        if used.get_mut(layer).is_some_and(std::mem::take) {
            writer.pad_to(TABLE_ALIGN);
            slot.offset = (writer.out.len() - at) as u32;
            slot.count = writer
                .table(Some(layer as u8), write_node)?
                .try_into()
                .map_err(|_| WriteError::TooLarge)?;
        }
        slot.write(&mut Cursor::new(&mut writer.out[at..])).map_err(|_| WriteError::TooLarge)?;
    }
    Ok(())
}
