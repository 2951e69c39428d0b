//! Typed views on the entries of an event list. `events/list.ron` of each game has their records.

use crate::{
    Layout,
    model::layout::{Entry, Table},
    util::bytes::until_nul,
};

/// The one chunk of an event list.
pub(crate) const MAGIC: &str = "EVTS";
/// The game has so many flags.
pub(crate) const FLAG_COUNT: i32 = 0x2800;
/// Starts a wait for a flag that no action of the event sets. Its number follows.
pub(crate) const RAW_FLAG: &str = "flag ";
/// The `tag` of an action that has the usual one.
pub(super) const USUAL_TAG: i32 = i32::MIN;

/// The bytes of a name, with which every entry starts, and of the label after it.
pub(super) const NAME: std::ops::Range<usize> = 0..0x20;
pub(super) const LABEL: std::ops::Range<usize> = 0x20..0x30;

/// The offsets of the other fields, and the indexes of the lists.
pub(super) mod at {
    pub const PRIORITY: usize = 0x20;
    pub const UNUSED: usize = 0x24;
    pub const JINGLE: usize = 0x28;
    pub const ENDS: usize = 0;
    pub const ACTORS: usize = 1;

    pub const TYPE: usize = 0x30;
    pub const ACTOR_TAG: usize = 0x34;
    pub const ACTIONS: usize = 0;

    pub const ACTION_TAG: usize = 0x30;
    pub const WAITS: usize = 0;
    pub const SAME_FLAG_AS: usize = 1;
    pub const PROPERTIES: usize = 2;
}

#[derive(Clone, Copy)]
pub(crate) struct Event<'a>(pub Entry<'a>);

#[derive(Clone, Copy)]
pub(crate) struct Actor<'a>(pub Entry<'a>);

#[derive(Clone, Copy)]
pub(crate) struct Action<'a>(pub Entry<'a>);

/// The events of a list.
pub(crate) fn events(layout: &Layout) -> impl Iterator<Item = Event<'_>> {
    layout.chunk(MAGIC).into_iter().flat_map(|chunk| chunk.entries()).map(Event)
}

/// The number in a wait such as `flag 12`.
pub(crate) fn raw_flag(wait: &[u8]) -> Option<i32> {
    str::from_utf8(wait).ok()?.strip_prefix(RAW_FLAG)?.parse().ok()
}

pub(super) fn word(entry: Entry, at: usize) -> i32 {
    i32::from_be_bytes(entry.bytes.as_chunks().0[at / 4])
}

fn names(list: &Table) -> impl ExactSizeIterator<Item = &[u8]> {
    list.entries().map(|item| until_nul(item.bytes))
}

impl<'a> Event<'a> {
    pub fn name(self) -> &'a [u8] {
        until_nul(&self.0.bytes[NAME])
    }

    pub fn ends(self) -> impl ExactSizeIterator<Item = &'a [u8]> {
        names(&self.0.lists[at::ENDS])
    }

    pub fn actors(self) -> impl ExactSizeIterator<Item = Actor<'a>> {
        self.0.lists[at::ACTORS].entries().map(Actor)
    }

    /// The actions of all its actors, in the order of [`Entry::named_items`].
    pub fn actions(self) -> impl Iterator<Item = Action<'a>> {
        self.actors().flat_map(Actor::actions)
    }
}

impl<'a> Actor<'a> {
    pub fn name(self) -> &'a [u8] {
        until_nul(&self.0.bytes[NAME])
    }

    pub fn performer_type(self) -> i32 {
        word(self.0, at::TYPE)
    }

    pub fn tag(self) -> i32 {
        word(self.0, at::ACTOR_TAG)
    }

    pub fn actions(self) -> impl ExactSizeIterator<Item = Action<'a>> {
        self.0.lists[at::ACTIONS].entries().map(Action)
    }
}

impl<'a> Action<'a> {
    pub fn name(self) -> &'a [u8] {
        until_nul(&self.0.bytes[NAME])
    }

    pub fn waits(self) -> impl ExactSizeIterator<Item = &'a [u8]> {
        names(&self.0.lists[at::WAITS])
    }

    /// The action whose flag it has too, if any.
    pub fn same_flag_as(self) -> impl ExactSizeIterator<Item = &'a [u8]> {
        names(&self.0.lists[at::SAME_FLAG_AS])
    }

    pub fn property_count(self) -> usize {
        if self.properties().is_empty() { 0 } else { self.properties().record().fields().len() }
    }

    pub fn properties(self) -> &'a Table {
        &self.0.lists[at::PROPERTIES]
    }
}
