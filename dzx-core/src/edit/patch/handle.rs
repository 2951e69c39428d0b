//! Handles that last from one edit to the next.

use super::{
    draft::{Drafts, EntryKey, Handle},
    item_serials::ItemPath,
};
use crate::analysis::query::Item;

/// A layout of the [`Session`](crate::Session) that gave it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LayoutHandle(pub(super) usize);

/// An entry, or an item of one of its lists, in the [`Session`](crate::Session) that gave it.
///
/// It stays with its entry while others are added and removed, and follows it to another chunk or
/// file. Once the entry is removed, using the handle is an error, until that is undone.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct EntryHandle {
    key: EntryKey,
    items: ItemPath,
}

impl EntryHandle {
    pub(super) fn of(files: &Drafts, at: &Handle) -> Option<Self> {
        let key @ (file, chunk, serial) = files.key(at)?;
        // An entry has one handle wherever it moves, so that handles can be compared.
        let first = files[file].arrived.get(&(chunk, serial)).filter(|_| at.within.is_empty());
        Some(Self {
            key: first.copied().unwrap_or(key),
            items: files[file].items.path((chunk, serial), &at.within),
        })
    }

    /// The layout in which the entry was when the handle was made.
    pub(super) fn origin(&self) -> LayoutHandle {
        LayoutHandle(self.key.0)
    }

    /// Where the entry is now, unless it has been removed.
    pub(super) fn resolve(&self, files: &Drafts) -> Option<Handle> {
        let mut key = self.key;
        let mut at = loop {
            let (id, chunk, serial) = key;
            let file = files.get(id)?;
            if let Some(index) =
                file.chunk_index(chunk).and_then(|at| file.edits[at].index_of(serial))
            {
                break (!file.is_removed).then(|| Handle::new(id, chunk, index))?;
            }
            // An entry that moves is a copy, whose items have other serials.
            key = *file.departed.get(&(chunk, serial)).filter(|_| self.items.is_empty())?;
        };
        for (depth, (name, _)) in self.items.iter().enumerate() {
            let list =
                files.lookup(&at)?.1.record().lists().iter().find(|it| it.name() == *name)?;
            let index = files[key.0].items.index_of((key.1, key.2), &self.items[..=depth])?;
            at.within.push(Item { list, index });
        }
        Some(at)
    }
}
