//! Turns pairs of entries into changes.

use indexmap::IndexMap;
use itertools::Itertools;

use super::{ChangeKind, Detail, Diff, Difference, EntryChange, EntryVersion, HexChange};
use crate::{
    Layout,
    analysis::matching::{
        EntryPos, NEW, OLD, Pairs, fields,
        matcher::{self, Budget},
        normalize,
        table_pairs::{chunk_key, table_pairs},
    },
    formats::binary,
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
        let entries = changes.into_iter().map(Detail::Entry);
        let hex = hex_changes(layouts).into_iter().map(Detail::Hex);
        Self { changes: entries.chain(hex).chain(assets).map(Difference).collect() }
    }
}

fn compare(
    old: Option<Found>,
    new: Option<Found>,
    is_renumbered: bool,
    budget: &mut Budget,
) -> Option<EntryChange> {
    let kind = match (old, new) {
        (None, _) => ChangeKind::Added,
        (_, None) => ChangeKind::Removed,
        _ if is_renumbered => ChangeKind::Moved,
        (Some(old), Some(new)) if chunk_key(old.1) != chunk_key(new.1) => ChangeKind::Moved,
        _ => ChangeKind::Changed,
    };
    let (mut fields, mut items) = (Vec::new(), Vec::new());
    if let Some((old, new)) = old.zip(new) {
        if old.0.bytes() != new.0.bytes() {
            fields = fields::changes(old.0, new.0);
        }
        fields.extend(fields::property_changes(old.0, new.0));
        items = item_changes(old, new, budget);
    }
    if kind == ChangeKind::Changed && fields.is_empty() && items.is_empty() {
        return None;
    }
    let version = |(entry, chunk, pos): Found| EntryVersion {
        pos,
        chunk: chunk_key(chunk),
        layer: chunk.layer(),
        entry: entry.to_buf(),
    };
    Some(EntryChange {
        kind,
        list: None,
        old: old.map(version),
        new: new.map(version),
        fields,
        items,
    })
}

fn item_changes(old: Found, new: Found, budget: &mut Budget) -> Vec<EntryChange> {
    let mut changes = Vec::new();
    for (list, before, after) in itertools::izip!(old.0.record().lists(), old.0.lists, new.0.lists)
    {
        if before == after || list.is_properties() {
            continue;
        }
        let entries = [before, after].map(|table| table.entries().collect_vec());
        let partners = matcher::align([&entries[OLD], &entries[NEW]], budget);
        let item = |side: usize, index: usize| {
            let (_, chunk, pos) = [old, new][side];
            (entries[side][index], chunk, EntryPos { index, ..pos })
        };
        let in_list = |change| EntryChange { list: Some(list.name()), ..change };
        for (index, moved) in matcher::out_of_order(&partners[OLD]).into_iter().enumerate() {
            let partner = partners[OLD][index].map(|index| item(NEW, index));
            changes.extend(compare(Some(item(OLD, index)), partner, moved, budget).map(in_list));
        }
        for index in partners[NEW].iter().positions(Option::is_none) {
            changes.extend(compare(None, Some(item(NEW, index)), false, budget).map(in_list));
        }
    }
    changes
}

/// Chunks with no entries to compare pair by magic and layer, repeats in their order.
fn hex_changes(layouts: [&Layout; 2]) -> Vec<HexChange> {
    let mut groups = IndexMap::<_, (_, [Vec<_>; 2])>::new();
    for (side, layout) in layouts.into_iter().enumerate() {
        for (chunk, body) in layout.chunks().iter().filter_map(|it| Some((it, opaque_body(it)?))) {
            let (_, bodies) =
                groups.entry(chunk_key(chunk)).or_insert((chunk.layer(), Default::default()));
            bodies[side].push(body);
        }
    }
    let (mut changes, trailer) = (Vec::new(), layouts[NEW].usual_trailer());
    for (chunk, (layer, [olds, news])) in groups {
        for (old, new) in olds.into_iter().zip_longest(news).map(|pair| pair.left_and_right()) {
            if !old.zip(new).is_some_and(|(old, new)| is_same(old, new, trailer)) {
                let [old, new] =
                    [old, new].map(|body| body.map(|(count, it)| (count, it.to_vec())));
                changes.push(HexChange { chunk, layer, old, new });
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
