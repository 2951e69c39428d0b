//! How steps name a chunk, and the steps that replace one whole.

use std::collections::{BTreeSet, HashMap};

use crate::{
    Layout,
    analysis::matching::{
        NEW,
        table_pairs::{ChunkKey, chunk_key},
    },
    edit::{
        diff::{Detail, Diff},
        patch::{Action, Key, Step, Term},
    },
    model::{
        layout::{Chunk, ChunkNotes, Table},
        schema::{Framing, Storage},
    },
};

/// The chunks that differ and cannot be edited entry by entry, with the pools that go with them.
pub(super) fn replaced(diff: &Diff, stored: &Layout, layouts: [&Layout; 2]) -> BTreeSet<ChunkKey> {
    let mut differing = BTreeSet::new();
    for change in &diff.changes {
        match &change.0 {
            Detail::Assets => {}
            Detail::Hex(change) => differing.extend([change.chunk]),
            Detail::Entry(change) => differing.extend(change.versions().map(|it| it.chunk)),
        }
    }
    let (mut replaced, mut records) = (changed_commands(layouts), HashMap::new());
    let stored = stored.chunks().iter().map(|chunk| (chunk, true));
    for (chunk, is_old) in stored.chain(layouts[NEW].chunks().iter().map(|chunk| (chunk, false))) {
        if !differing.contains(&chunk_key(chunk)) {
            continue;
        }
        let record = chunk.table().map(Table::record);
        // A chunk that the engine has to add gets the usual record.
        let expected = if is_old { record } else { chunk.usual_record() };
        if record.is_none() || record != *records.entry(chunk_key(chunk)).or_insert(expected) {
            replaced.insert(chunk_key(chunk));
            let lists = chunk.usual_record().map_or(&[][..], |record| record.lists());
            replaced.extend(lists.iter().filter_map(|list| Some((list.pool?, chunk.slot))));
        }
    }
    replaced
}

/// In a scene or room a chunk is a command of a header, which cannot be emptied and left there.
fn changed_commands(layouts: [&Layout; 2]) -> BTreeSet<ChunkKey> {
    let mut counts: HashMap<_, [usize; 2]> = HashMap::new();
    for (side, layout) in layouts.into_iter().enumerate() {
        let is_command = |chunk: &&Chunk| {
            layout.schema().about().framing == Framing::Scene && !chunk.holds_layers()
        };
        for chunk in layout.chunks().iter().filter(is_command) {
            let is_single = chunk.storage() == Storage::Single;
            counts.entry((chunk_key(chunk), is_single)).or_default()[side] += 1;
        }
    }
    counts.retain(|&(_, is_single), [old, new]| old > new || (is_single && old < new));
    counts.into_keys().map(|(key, _)| key).collect()
}

pub(super) fn replacements(replaced: &BTreeSet<ChunkKey>, old: &Layout, new: &Layout) -> Vec<Step> {
    let is_replaced = |chunk: &&Chunk| replaced.contains(&chunk_key(chunk));
    let mut steps = Vec::new();
    for chunk in old.chunks().iter().filter(is_replaced) {
        let step = in_chunk(Action::RemoveChunk, old, chunk).with(Key::Repeat, 0);
        steps.push(step.with(Key::Old, Term::digest_of(chunk)).with(Key::Renumber, false));
    }
    let has_body = |chunk: &&Chunk| chunk.hex() != Some((0, &[]));
    for chunk in new.chunks().iter().filter(is_replaced).filter(has_body) {
        // Its place and padding in the new file are no part of the change.
        let ChunkNotes { count, at, pinned, .. } = chunk.notes;
        let [at, pinned] = [at, pinned].map(|note| note.filter(|_| chunk.hex().is_some()));
        let mut plain = chunk.clone();
        plain.notes = ChunkNotes { count, at, pinned, ..ChunkNotes::default() };
        let body = Term::of_chunk(new, &plain);
        steps.push(Step::new(Action::AddChunk).with(Key::Body, body));
    }
    steps
}

/// The settings that name a chunk.
pub(super) fn settings(layout: &Layout, chunk: &Chunk) -> impl Iterator<Item = (Key, Term)> {
    let magic = chunk.magic();
    let name =
        magic.value().as_str().map_or_else(|| magic.value().into(), |name| name.trim_end().into());
    let has_slots = layout.schema().about().framing != Framing::Dzx;
    [(Key::Chunk, name)].into_iter().chain(has_slots.then(|| (Key::Layer, chunk.slot.into())))
}

pub(super) fn in_chunk(action: Action, layout: &Layout, chunk: &Chunk) -> Step {
    settings(layout, chunk).fold(Step::new(action), |step, (key, term)| step.with(key, term))
}
