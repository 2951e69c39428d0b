//! The differences between two layouts, as data.

use std::borrow::Cow;

use serde::Serialize;

use super::Spot;
use crate::{
    Value,
    model::{
        layout::{EntryBuf, Tally},
        schema::{Field, Magic},
    },
};

/// What differs between two layouts. It displays as `dzx diff` prints it, a change to a line.
#[derive(Clone, Debug, Default)]
pub struct Diff {
    /// Chunk by chunk: what became of the old entries, then those that are new.
    pub changes: Vec<Change>,
}

/// One difference between two layouts.
#[derive(Clone, Debug)]
pub enum Change {
    /// An entry came, went, moved or changed.
    Entry(EntryChange),
    /// A chunk that is only kept as bytes came, went or changed.
    Hex(HexChange),
}

/// What happened to an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Sort {
    /// It is new.
    Added,
    /// It is gone.
    Removed,
    /// Its fields or lists differ.
    Changed,
    /// It is in another chunk or layer, or at another place where order counts. It may differ too.
    Moved,
}

/// An entry of a chunk, or an item of a list, that came, went, moved or changed.
#[derive(Clone, Debug)]
pub struct EntryChange {
    /// What happened.
    pub sort: Sort,
    /// What it was, unless it was added.
    pub old: Option<Placed>,
    /// What it is, unless it was removed.
    pub new: Option<Placed>,
    /// The fields that differ.
    pub fields: Vec<FieldChange>,
    /// The lists that differ.
    pub lists: Vec<ListChange>,
}

/// An entry and where it is. An item of a list has its owner's chunk and its own index.
#[derive(Clone, Debug)]
pub struct Placed {
    /// Its place in the layout.
    pub spot: Spot,
    /// The magic of its chunk.
    pub magic: Magic,
    /// The layer of its chunk.
    pub layer: Option<u8>,
    /// The layer, where the magic does not tell it.
    pub(super) slot: Option<u8>,
    /// The entry.
    pub entry: EntryBuf,
}

/// A field that differs.
#[derive(Clone, Debug)]
pub struct FieldChange {
    /// Its name: `item_id`, `pos`, or `pos.x` if no other part differs. The bits that no parameter
    /// covers are `params.rest` and `rot`, as in a dump.
    pub name: Cow<'static, str>,
    /// The field; the new entry's, if that has it.
    pub field: &'static Field,
    /// The old value, unless the entry had no such field.
    pub old: Option<Value<'static>>,
    /// The new value, unless the entry has no such field now.
    pub new: Option<Value<'static>>,
    /// These are angles that mean the same turn but for rounding, as an editor may leave them.
    pub is_drift: bool,
}

/// A list that differs, such as a path's points.
#[derive(Clone, Debug)]
pub struct ListChange {
    /// Its name.
    pub name: &'static str,
    /// The items that differ.
    pub items: Vec<EntryChange>,
}

/// A chunk that is only kept as bytes, and differs.
#[derive(Clone, Debug)]
pub struct HexChange {
    /// Its magic.
    pub magic: Magic,
    /// Its layer.
    pub layer: Option<u8>,
    pub(super) slot: Option<u8>,
    /// The count in its header and its bytes, unless it was added.
    pub old: Option<(u32, Vec<u8>)>,
    /// The same now, unless it was removed.
    pub new: Option<(u32, Vec<u8>)>,
}

impl Diff {
    /// Whether the layouts mean the same.
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    /// The changes to entries, without those to chunks kept as bytes.
    pub fn entries(&self) -> impl Iterator<Item = &EntryChange> {
        self.changes.iter().filter_map(|change| match change {
            Change::Entry(change) => Some(change),
            Change::Hex(_) => None,
        })
    }

    /// How many changes there are of each sort. A move counts as a change.
    pub fn tally(&self) -> Tally {
        let mut tally = Tally::default();
        for change in &self.changes {
            *match change.sort() {
                Sort::Added => &mut tally.added,
                Sort::Removed => &mut tally.removed,
                Sort::Changed | Sort::Moved => &mut tally.changed,
            } += 1;
        }
        tally
    }

    /// Forgets the angles that [only drifted](FieldChange::is_drift).
    pub fn drop_drift(&mut self) {
        self.changes.retain_mut(|change| match change {
            Change::Entry(change) => {
                change.fields.retain(|field| !field.is_drift);
                !change.is_nothing()
            }
            Change::Hex(_) => true,
        });
    }
}

impl Change {
    /// What happened.
    pub fn sort(&self) -> Sort {
        match self {
            Self::Entry(change) => change.sort,
            Self::Hex(HexChange { old: None, .. }) => Sort::Added,
            Self::Hex(HexChange { new: None, .. }) => Sort::Removed,
            Self::Hex(_) => Sort::Changed,
        }
    }
}

impl EntryChange {
    pub(super) fn is_nothing(&self) -> bool {
        self.sort == Sort::Changed && self.fields.is_empty() && self.lists.is_empty()
    }
}
