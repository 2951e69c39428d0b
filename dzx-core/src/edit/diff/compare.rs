//! Turns pairs of entries into changes.

use std::collections::HashMap;

use super::{
    ChangeKind, Detail, Diff, Difference, EntryChange, EntryVersion, HexChange, ListChange,
};
use crate::{
    Layout,
    analysis::matching::{
        EntryPos, NEW, OLD, Pairs, fields,
        matcher::Budget,
        normalize, sequence,
        table_pairs::{address, table_pairs},
    },
    formats::layout::binary,
    model::layout::{Body, Chunk, Entry, FileNotes},
};

/// An entry, its chunk and its position.
type Found<'a> = (Entry<'a>, &'a Chunk, EntryPos);

impl Diff {
    /// Compares two layouts, in time nearly proportional to their size.
    pub fn between(old: &Layout, new: &Layout) -> Self {
        let are_both_there = !old.chunks().is_empty() && !new.chunks().is_empty();
        let assets = (are_both_there && binary::assets_differ(old, new)).then_some(Detail::Assets);
        let [old, new] = normalize::comparable(old, new);
        let layouts = [&*old, &*new];
        let pairs = Pairs::of(layouts);
        let budget = &mut Budget::new(0);
        let found = |side: usize, pos: EntryPos| {
            let chunk = &layouts[side].chunks()[pos.chunk];
            Some((chunk.table()?.entry(pos.index).ok()?, chunk, pos))
        };
        let mut changes = Vec::new();
        for tables in table_pairs(layouts) {
            for &pos in &tables.positions[OLD] {
                let link = pairs.link(OLD, pos);
                let new = link.and_then(|link| found(NEW, link.partner));
                let is_renumbered = link.is_some_and(|link| link.is_renumbered);
                changes.extend(compare(found(OLD, pos), new, is_renumbered, budget));
            }
            for &pos in tables.positions[NEW].iter().filter(|&&pos| pairs.old_of(pos).is_none()) {
                changes.extend(compare(None, found(NEW, pos), false, budget));
            }
        }
        let hex = hex_changes(layouts).into_iter().map(Detail::Hex);
        Self {
            changes: changes
                .into_iter()
                .map(Detail::Entry)
                .chain(hex)
                .chain(assets)
                .map(Difference)
                .collect(),
        }
    }
}

fn compare(
    old: Option<Found>,
    new: Option<Found>,
    is_renumbered: bool,
    budget: &mut Budget,
) -> Option<EntryChange> {
    let (kind, fields, lists) = match (old, new) {
        (Some(old), Some(new)) => {
            let moved = is_renumbered || address(old.1) != address(new.1);
            let fields = if old.0.bytes() == new.0.bytes() {
                Vec::new()
            } else {
                fields::changes(old.0, new.0)
            };
            (
                if moved { ChangeKind::Moved } else { ChangeKind::Changed },
                fields,
                lists(old, new, budget),
            )
        }
        (Some(_), None) => (ChangeKind::Removed, Vec::new(), Vec::new()),
        (None, _) => (ChangeKind::Added, Vec::new(), Vec::new()),
    };
    let change = EntryChange { kind, old: None, new: None, fields, lists };
    (!change.is_nothing()).then(|| EntryChange {
        old: old.map(place),
        new: new.map(place),
        ..change
    })
}

fn place((entry, chunk, pos): Found) -> EntryVersion {
    EntryVersion {
        pos,
        magic: chunk.magic(),
        layer: chunk.layer(),
        slot: chunk.slot,
        entry: entry.to_buf(),
    }
}

fn lists(old: Found, new: Found, budget: &mut Budget) -> Vec<ListChange> {
    let mut lists = Vec::new();
    for (list, tables) in old.0.record().lists().iter().zip(old.0.lists.iter().zip(new.0.lists)) {
        if tables.0 == tables.1 {
            continue;
        }
        let entries: [Vec<_>; 2] = [tables.0, tables.1].map(|table| table.entries().collect());
        let partners = sequence::pair([&entries[OLD], &entries[NEW]], budget);
        let item = |side: usize, index: usize| {
            let (_, chunk, pos) = [old, new][side];
            (entries[side][index], chunk, EntryPos { index, ..pos })
        };
        let mut items = Vec::new();
        for (index, moved) in sequence::out_of_order(&partners[OLD]).into_iter().enumerate() {
            let partner = partners[OLD][index].map(|index| item(NEW, index));
            items.extend(compare(Some(item(OLD, index)), partner, moved, budget));
        }
        for index in (0..entries[NEW].len()).filter(|&index| partners[NEW][index].is_none()) {
            items.extend(compare(None, Some(item(NEW, index)), false, budget));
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
