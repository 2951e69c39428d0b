//! The differences between two layouts, as data.

use serde::Serialize;

use crate::{
    analysis::matching::{EntryPos, FieldChange, table_pairs::ChunkKey},
    model::layout::{Entry, EntryBuf, Tally},
};

/// What differs between two layouts. It displays as `dzx diff` prints it, a change to a line.
#[derive(Clone, Debug, Default)]
pub struct Diff {
    /// Chunk by chunk: what became of the old entries, then those that are new.
    pub changes: Vec<Difference>,
}

/// One difference between two layouts. It displays and serialises as `docs/reference/diff.md` describes.
#[derive(Clone, Debug)]
pub struct Difference(pub(crate) Detail);

#[derive(Clone, Debug)]
pub(crate) enum Detail {
    /// An entry came, went, moved or changed.
    Entry(EntryChange),
    /// A chunk that is only kept as bytes came, went or changed.
    Hex(HexChange),
    /// What an Ocarina of Time file holds besides its layout differs: a mesh, collision or the like.
    Assets,
}

/// What happened to an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    /// It is new.
    Added,
    /// It is gone.
    Removed,
    /// Its fields or lists differ.
    Changed,
    /// It is in another chunk or layer, or at another index where order counts. It may differ too.
    Moved,
}

/// An entry of a chunk, or an item of a list, that came, went, moved or changed.
#[derive(Clone, Debug)]
pub(crate) struct EntryChange {
    pub kind: ChangeKind,
    /// For an item, the name of its list.
    pub list: Option<&'static str>,
    /// What it was, unless it was added.
    pub old: Option<EntryVersion>,
    /// What it is, unless it was removed.
    pub new: Option<EntryVersion>,
    pub fields: Vec<FieldChange>,
    /// The items that differ, list by list.
    pub items: Vec<EntryChange>,
}

/// An entry and where it is. An item of a list has its owner's chunk and its own index.
#[derive(Clone, Debug)]
pub(crate) struct EntryVersion {
    pub pos: EntryPos,
    pub chunk: ChunkKey,
    pub layer: Option<u8>,
    pub entry: EntryBuf,
}

/// A chunk that is only kept as bytes, and differs.
#[derive(Clone, Debug)]
pub(crate) struct HexChange {
    pub chunk: ChunkKey,
    pub layer: Option<u8>,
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
    pub(crate) fn entries(&self) -> impl Iterator<Item = &EntryChange> {
        self.changes.iter().filter_map(|change| match &change.0 {
            Detail::Entry(change) => Some(change),
            _ => None,
        })
    }

    /// How many changes there are of each kind. A move counts as a change.
    pub fn tally(&self) -> Tally {
        let mut tally = Tally::default();
        for change in &self.changes {
            *match change.kind() {
                ChangeKind::Added => &mut tally.added,
                ChangeKind::Removed => &mut tally.removed,
                ChangeKind::Changed | ChangeKind::Moved => &mut tally.changed,
            } += 1;
        }
        tally
    }

    /// How many entries have an angle that differs only as by an editor's rounding.
    pub fn drifted(&self) -> usize {
        self.entries().filter(|change| change.fields.iter().any(|field| field.is_drift)).count()
    }

    /// Forgets those angles.
    pub fn drop_drift(&mut self) {
        self.changes.retain_mut(|change| match &mut change.0 {
            Detail::Entry(change) => {
                change.fields.retain(|field| !field.is_drift);
                change.kind != ChangeKind::Changed || change.is_edited()
            }
            _ => true,
        });
    }
}

impl Difference {
    /// What happened.
    pub fn kind(&self) -> ChangeKind {
        match &self.0 {
            Detail::Entry(change) => change.kind,
            Detail::Hex(HexChange { old: None, .. }) => ChangeKind::Added,
            Detail::Hex(HexChange { new: None, .. }) => ChangeKind::Removed,
            Detail::Hex(_) | Detail::Assets => ChangeKind::Changed,
        }
    }
}

impl EntryChange {
    /// Whether any field or item differs.
    pub(super) fn is_edited(&self) -> bool {
        !(self.fields.is_empty() && self.items.is_empty())
    }

    /// The old and the new entry, if there are both.
    pub(super) fn entries(&self) -> Option<[Entry<'_>; 2]> {
        Some([self.old.as_ref()?.entry.as_entry(), self.new.as_ref()?.entry.as_entry()])
    }

    pub(super) fn versions(&self) -> impl Iterator<Item = &EntryVersion> {
        self.old.iter().chain(&self.new)
    }
}
