//! Works out where each chunk and entry of an edited layout was before the edit.

use std::{cmp::Reverse, collections::HashMap};

use crate::{
    Layout,
    model::layout::{Chunk, Entry},
    util::subsequence::{pair_equal, pair_gaps},
};

/// Changed entries are compared each with each only up to so many pairs in a chunk.
const MAX_PAIRS: usize = 1 << 18;

/// The old index of a chunk and of each of its entries, unless they are new.
pub(crate) struct Origin {
    pub chunk: Option<usize>,
    pub entries: Vec<Option<usize>>,
    /// By index: the comments that entries bring from another chunk or file.
    pub comments: HashMap<usize, String>,
}

/// One origin for each chunk of `new`. `comments` gives those of the old entries, by chunk and index.
pub(super) fn infer(
    old: &Layout,
    new: &Layout,
    comments: impl FnOnce() -> Vec<(usize, usize, String)>,
) -> Vec<Origin> {
    let [before, after] = [old, new]
        .map(|side| side.chunks().iter().map(|it| (it.magic, it.slot)).collect::<Vec<_>>());
    let origin = |(chunk, new): (Option<usize>, &Chunk)| {
        let old: Vec<_> = chunk.into_iter().flat_map(|it| old.chunks()[it].entries()).collect();
        let entries = pair_entries(&old, &new.entries().collect::<Vec<_>>());
        Origin { chunk, entries, comments: HashMap::new() }
    };
    let mut origins: Vec<_> =
        pair_equal(&before, &after).into_iter().zip(new.chunks()).map(origin).collect();
    if origins.iter().any(|origin| origin.entries.contains(&None)) {
        carry_comments(old, new, comments(), &mut origins);
    }
    origins
}

/// Equal entries first, then the most alike.
fn pair_entries(old: &[Entry], new: &[Entry]) -> Vec<Option<usize>> {
    let mut origins = pair_equal(old, new);
    let mut is_free = vec![true; old.len()];
    origins.iter().flatten().for_each(|&index| is_free[index] = false);
    let gone: Vec<_> = (0..old.len()).filter(|&index| is_free[index]).collect();
    let came: Vec<_> = (0..new.len()).filter(|&index| origins[index].is_none()).collect();
    let is_few = gone.len() * came.len() <= MAX_PAIRS;
    if is_few {
        let all = gone.iter().flat_map(|&from| came.iter().map(move |&to| (from, to)));
        let ranked = |(from, to): (usize, usize)| {
            Some((Reverse(likeness(old[from], new[to])?), from.abs_diff(to), from, to))
        };
        let mut pairs: Vec<_> = all.filter_map(ranked).collect();
        pairs.sort_unstable();
        for (.., from, to) in pairs {
            if origins[to].is_none() && std::mem::take(&mut is_free[from]) {
                origins[to] = Some(from);
            }
        }
    }
    // An unlike actor is another actor, and the old one's comment would mislead.
    if !is_few || old.first().is_some_and(|entry| !entry.record().places_actors()) {
        pair_gaps(&mut origins, old.len());
    }
    origins
}

/// How many values two entries share, if they place the same actor or share half of their fields.
fn likeness(old: Entry, new: Entry) -> Option<usize> {
    let record = Some(old.record()).filter(|&record| record == new.record())?;
    let is_same = |bytes: std::ops::Range<usize>| old.bytes[bytes.clone()] == new.bytes[bytes];
    let same = || record.fields().iter().filter(|field| is_same(field.bytes()));
    let lists = old.lists.iter().zip(new.lists).filter(|(old, new)| old == new).count();
    let is_alike = record.actor_field().is_some_and(|name| is_same(name.bytes()))
        || 2 * same().count() > record.fields().len();
    let values = record.fields().iter().flat_map(|field| field.scalars());
    is_alike.then(|| lists + values.filter(|value| is_same(value.bytes())).count())
}

/// Gives each entry that went unchanged to another chunk the comments that it had.
fn carry_comments(
    old: &Layout,
    new: &Layout,
    comments: Vec<(usize, usize, String)>,
    origins: &mut [Origin],
) {
    let mut left: HashMap<_, _> = comments.into_iter().map(|it| ((it.0, it.1), it.2)).collect();
    for origin in &*origins {
        for kept in origin.entries.iter().filter_map(|&index| origin.chunk.zip(index)) {
            left.remove(&kept);
        }
    }
    let mut by_entry: HashMap<Entry, Vec<String>> = HashMap::new();
    for (place, chunk) in old.chunks().iter().enumerate() {
        for (index, entry) in chunk.entries().enumerate() {
            if let Some(words) = left.remove(&(place, index)) {
                by_entry.entry(entry).or_default().insert(0, words);
            }
        }
    }
    for (chunk, origin) in new.chunks().iter().zip(origins) {
        let added = chunk.entries().enumerate().filter(|it| origin.entries[it.0].is_none());
        let brought = added.filter_map(|(index, it)| Some((index, by_entry.get_mut(&it)?.pop()?)));
        origin.comments = brought.collect();
    }
}
