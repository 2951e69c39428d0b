//! Turns pairs of entries into changes.

use std::collections::HashMap;

use super::{
    Change, Diff, EntryChange, HexChange, ListChange, NEW, OLD, Pairs, Placed, Sort, Spot, fields,
    matcher::Allowance,
    normal, sequence,
    shelves::{
        address, {self},
    },
};
use crate::{
    Layout,
    model::layout::{Body, Chunk, Entry, FileNotes},
};

/// An entry, its chunk and its spot.
type Found<'a> = (Entry<'a>, &'a Chunk, Spot);

impl Diff {
    /// Compares two layouts, in time nearly proportional to their size.
    pub fn between(old: &Layout, new: &Layout) -> Self {
        let [old, new] = normal::comparable(old, new);
        let layouts = [&*old, &*new];
        let pairs = Pairs::of(layouts);
        let allowance = &mut Allowance::new(0);
        let found = |side: usize, spot: Spot| {
            let chunk = &layouts[side].chunks()[spot.chunk];
            Some((chunk.table()?.entry(spot.index).ok()?, chunk, spot))
        };
        let mut changes = Vec::new();
        for shelf in shelves::shelves(layouts) {
            for &spot in &shelf.spots[OLD] {
                let link = pairs.link(OLD, spot);
                let new = link.and_then(|link| found(NEW, link.partner));
                let is_renumbered = link.is_some_and(|link| link.is_renumbered);
                changes.extend(compare(found(OLD, spot), new, is_renumbered, allowance));
            }
            for &spot in shelf.spots[NEW].iter().filter(|&&spot| pairs.old_of(spot).is_none()) {
                changes.extend(compare(None, found(NEW, spot), false, allowance));
            }
        }
        let hex = hex_changes(layouts).into_iter().map(Change::Hex);
        Self { changes: changes.into_iter().map(Change::Entry).chain(hex).collect() }
    }
}

fn compare(
    old: Option<Found>,
    new: Option<Found>,
    is_renumbered: bool,
    allowance: &mut Allowance,
) -> Option<EntryChange> {
    let (sort, fields, lists) = match (old, new) {
        (Some(old), Some(new)) => {
            let moved = is_renumbered || address(old.1) != address(new.1);
            let fields = if old.0.bytes() == new.0.bytes() {
                Vec::new()
            } else {
                fields::changes(old.0, new.0)
            };
            (if moved { Sort::Moved } else { Sort::Changed }, fields, lists(old, new, allowance))
        }
        (Some(_), None) => (Sort::Removed, Vec::new(), Vec::new()),
        (None, _) => (Sort::Added, Vec::new(), Vec::new()),
    };
    let change = EntryChange { sort, old: None, new: None, fields, lists };
    (!change.is_nothing()).then(|| EntryChange {
        old: old.map(place),
        new: new.map(place),
        ..change
    })
}

fn place((entry, chunk, spot): Found) -> Placed {
    Placed {
        spot,
        magic: chunk.magic(),
        layer: chunk.layer(),
        slot: chunk.slot,
        entry: entry.to_buf(),
    }
}

fn lists(old: Found, new: Found, allowance: &mut Allowance) -> Vec<ListChange> {
    let mut lists = Vec::new();
    for (list, tables) in old.0.record().lists().iter().zip(old.0.lists.iter().zip(new.0.lists)) {
        if tables.0 == tables.1 {
            continue;
        }
        let entries: [Vec<_>; 2] = [tables.0, tables.1].map(|table| table.entries().collect());
        let partners = sequence::pair([&entries[OLD], &entries[NEW]], allowance);
        let item = |side: usize, index: usize| {
            let (_, chunk, spot) = [old, new][side];
            (entries[side][index], chunk, Spot { index, ..spot })
        };
        let mut items = Vec::new();
        for (index, moved) in sequence::out_of_order(&partners[OLD]).into_iter().enumerate() {
            let partner = partners[OLD][index].map(|index| item(NEW, index));
            items.extend(compare(Some(item(OLD, index)), partner, moved, allowance));
        }
        for index in (0..entries[NEW].len()).filter(|&index| partners[NEW][index].is_none()) {
            items.extend(compare(None, Some(item(NEW, index)), false, allowance));
        }
        if !items.is_empty() {
            lists.push(ListChange { name: list.name(), items });
        }
    }
    lists
}

/// Chunks with no entries to compare pair by magic and layer, repeats in their order.
fn hex_changes(layouts: [&Layout; 2]) -> Vec<HexChange> {
    let (mut groups, mut places) = (Vec::new(), HashMap::new());
    for (side, layout) in layouts.into_iter().enumerate() {
        for (chunk, body) in layout.chunks().iter().filter_map(|it| Some((it, opaque_body(it)?))) {
            let place = *places.entry(address(chunk)).or_insert(groups.len());
            if place == groups.len() {
                groups.push((chunk, [Vec::new(), Vec::new()]));
            }
            groups[place].1[side].push(body);
        }
    }
    let mut changes = Vec::new();
    for (chunk, bodies) in groups {
        for index in 0..bodies[OLD].len().max(bodies[NEW].len()) {
            let [old, new] = [OLD, NEW].map(|side| bodies[side].get(index).copied());
            if !old
                .zip(new)
                .is_some_and(|(old, new)| is_same(old, new, layouts[NEW].usual_trailer()))
            {
                let [old, new] =
                    [old, new].map(|body| body.map(|(count, it)| (count, it.to_vec())));
                let (magic, slot) = address(chunk);
                changes.push(HexChange { magic, layer: chunk.layer(), slot, old, new });
            }
        }
    }
    changes
}

/// A header that borrows a body of another shape has no bytes of its own: they are its owner's.
fn opaque_body(chunk: &Chunk) -> Option<(u32, &[u8])> {
    match &chunk.body {
        Body::Shared { count, .. } => Some((count.unwrap_or(0), &[])),
        _ => chunk.hex().filter(|&(count, bytes)| count > 0 || !bytes.is_empty()),
    }
}

/// Bytes of unknown shape run to the next body, so they end in whatever padding lay before it.
fn is_same(old: (u32, &[u8]), new: (u32, &[u8]), trailer: &[u8]) -> bool {
    let is_fill = |bytes: &[u8]| {
        bytes.len() < FileNotes::END_ALIGN as usize
            && [0, FileNotes::FILL].iter().any(|fill| bytes.iter().all(|byte| byte == fill))
    };
    let excess = old.1.strip_prefix(new.1).or_else(|| new.1.strip_prefix(old.1));
    old.0 == new.0
        && excess.is_some_and(|excess| is_fill(excess.strip_prefix(trailer).unwrap_or(excess)))
}
