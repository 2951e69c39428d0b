//! How many entries an edit added, changed and removed.

use std::{collections::HashMap, fmt};

use super::{Chunk, Entry, Layout};

/// How many entries an edit added, changed and removed. A chunk kept as bytes counts as one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Tally {
    /// Entries that are new.
    pub added: usize,
    /// Entries that differ.
    pub changed: usize,
    /// Entries that are gone.
    pub removed: usize,
}

#[derive(PartialEq, Eq, Hash)]
enum Content<'a> {
    Entry(Entry<'a>),
    Hex((u32, &'a [u8])),
}

impl Tally {
    /// Compares chunk by chunk. Within one, an entry that went and one that came count as a change.
    pub fn between(old: &Layout, new: &Layout) -> Self {
        let mut pairs: HashMap<_, [Vec<&Chunk>; 2]> = HashMap::new();
        for (side, layout) in [old, new].into_iter().enumerate() {
            for chunk in layout.chunks() {
                pairs.entry((chunk.magic, chunk.slot)).or_default()[side].push(chunk);
            }
        }
        let mut tally = Self::default();
        for [old, new] in pairs.into_values() {
            if old.iter().map(|chunk| &chunk.body).eq(new.iter().map(|chunk| &chunk.body)) {
                continue;
            }
            let mut balance: HashMap<Content, isize> = HashMap::new();
            for (chunk, sign) in
                old.iter().map(|chunk| (chunk, -1)).chain(new.iter().map(|chunk| (chunk, 1)))
            {
                for content in
                    chunk.entries().map(Content::Entry).chain(chunk.hex().map(Content::Hex))
                {
                    *balance.entry(content).or_default() += sign;
                }
            }
            let total = |sign: isize| {
                balance.values().map(|count| (count * sign).max(0).unsigned_abs()).sum::<usize>()
            };
            let (came, went) = (total(1), total(-1));
            let changed = came.min(went);
            tally += Self { added: came - changed, changed, removed: went - changed };
        }
        tally
    }
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.added += other.added;
        self.changed += other.changed;
        self.removed += other.removed;
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} added, {} changed, {} removed", self.added, self.changed, self.removed)
    }
}
