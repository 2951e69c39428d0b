//! What the actions of an event are called, and which of them share a name.

use super::script::Event;
use crate::model::layout::keys::{self, NameIndex};

/// The names of an event's actions, as [`Entry::named_items`](crate::layout::Entry::named_items)
/// has them, but in one buffer that serves every event in turn.
#[derive(Default)]
pub(super) struct ActionNames {
    letters: Vec<u8>,
    /// Where each starts, and where the last ends.
    bounds: Vec<usize>,
}

impl ActionNames {
    pub fn fill(&mut self, event: Event) {
        let Self { letters, bounds } = self;
        letters.clear();
        bounds.clear();
        bounds.push(0);
        for actor in event.actors() {
            let mut prefix = None;
            for action in actor.actions() {
                if let Some(prefix) = prefix.clone() {
                    letters.extend_from_within(prefix);
                } else {
                    let start = letters.len();
                    actor.0.write_key(letters);
                    letters.push(b'.');
                    prefix = Some(start..letters.len());
                }
                action.0.write_key(letters);
                bounds.push(letters.len());
            }
        }
    }

    pub fn len(&self) -> usize {
        self.bounds.len().saturating_sub(1)
    }

    pub fn get(&self, place: usize) -> &[u8] {
        &self.letters[self.bounds[place]..self.bounds[place + 1]]
    }

    pub fn index(&self) -> NameIndex<'_> {
        keys::index_of((0..self.len()).map(|place| self.get(place)))
    }
}

/// Where a name stands among those that are the same.
#[derive(Clone, Copy, Default)]
pub(super) struct Rank {
    /// How many come before it.
    pub earlier: usize,
    pub is_shared: bool,
}

/// The rank of each name.
pub(super) fn ranks<'a>(names: impl ExactSizeIterator<Item = &'a [u8]>) -> Vec<Rank> {
    let mut ranks = vec![Rank::default(); names.len()];
    if ranks.len() < 2 {
        return ranks;
    }
    // Most names differ in length, which is quicker to compare.
    let mut sorted =
        Vec::from_iter(names.enumerate().map(|(place, name)| (name.len(), name, place)));
    sorted.sort_unstable();
    for same in sorted.chunk_by(|a, b| a.1 == b.1).filter(|same| same.len() > 1) {
        for (earlier, &(_, _, place)) in same.iter().enumerate() {
            ranks[place] = Rank { earlier, is_shared: true };
        }
    }
    ranks
}
