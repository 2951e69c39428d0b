//! How many entries an edit added, changed and removed.

use std::fmt;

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
