//! What costly checks found when a file was last checked, for the entries that are still the same.

use std::hash::BuildHasher;

use foldhash::{HashMap, quality::RandomState};

use super::{catalog::Check, file::Spot, finding::Finding};

/// It is about one file, and holds only while the other files stay as they are.
#[derive(Default)]
pub(super) struct Memo {
    hasher: RandomState,
    /// The digest of each entry that this run has asked about, by its chunk and index.
    digests: HashMap<(usize, usize), u64>,
    /// Of the last run. What this run does not ask for is then forgotten.
    earlier: HashMap<Key, Vec<Finding>>,
    current: HashMap<Key, Vec<Finding>>,
}

/// The address of a check, and the digest of an entry.
type Key = (usize, Option<u64>);

impl Memo {
    /// To be called before each run.
    pub fn advance(&mut self) {
        std::mem::swap(&mut self.earlier, &mut self.current);
        self.current.clear();
        self.digests.clear();
    }

    /// What a check finds at `spot`: as last time, or else as `find` says.
    pub fn findings(
        &mut self,
        check: &Check,
        spot: Spot,
        find: impl FnOnce() -> Vec<Finding>,
    ) -> &[Finding] {
        let digest = spot.chunk_index.zip(spot.index).map(|place| {
            let contents = || (spot.chunk().map(|it| (it.magic(), it.layer())), spot.entry());
            *self.digests.entry(place).or_insert_with(|| self.hasher.hash_one(contents()))
        });
        let key = (std::ptr::from_ref(check).addr(), digest);
        self.current.entry(key).or_insert_with(|| self.earlier.remove(&key).unwrap_or_else(find))
    }
}
