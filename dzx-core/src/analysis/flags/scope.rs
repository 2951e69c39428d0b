//! Which bit of the save data a flag's number means, in a given place.

use std::{fmt, sync::Arc};

use super::rules::{FlagBlock, FlagKind, SharedBy};
use crate::{
    Kind, Layout,
    analysis::{entry_ref::Place, references},
    model::{layout::Entry, schema::Reference},
};

/// What decides which bit a flag's number means.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Home {
    /// The stage's folder, spelt as the retail game spells it. Empty if it is not known.
    pub stage: Arc<str>,
    /// The stage's save slot, if it is known.
    pub slot: Option<u16>,
    /// The room, if there is one and it is known.
    pub room: Option<u8>,
    /// It is the stage file, whose entries start in no room.
    pub is_stage_file: bool,
}

/// The set of flags to which one belongs. Equal numbers of one role in equal scopes are one flag.
/// Each `str` is a [`Home::stage`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scope {
    /// The whole game.
    Game,
    /// All stages with this save slot.
    Slot(u16),
    /// The save slot of this stage, which could be any.
    AnySlot(Arc<str>),
    /// This room of this stage.
    Room(Arc<str>, u8),
    /// A room of this stage, which could be any.
    AnyRoom(Arc<str>),
    /// A room's flag, used from this stage's own file with no room given.
    NoRoom(Arc<str>),
    /// The game has no flag of this number.
    Invalid,
}

/// The save slot that a stage file's settings name.
pub(crate) fn save_slot(layout: &Layout) -> Option<u16> {
    if layout.kind().is_some_and(|kind| kind != Kind::Stage) {
        return None;
    }
    let firsts = layout.chunks().iter().filter_map(|chunk| chunk.entries().next());
    let settings = firsts.filter(|entry| !entry.record().places_actors());
    let mut referrals = settings.flat_map(Entry::possible_references);
    referrals.find(|referral| referral.reference.role.name == "save_slot")?.number.try_into().ok()
}

impl Home {
    /// The home of a layout. `slot` is the [`save_slot`] of its stage file; without one, that
    /// which the stage's name tells is taken.
    pub(crate) fn new(place: Place, slot: Option<u16>) -> Self {
        let retail_name = place.retail.map(|stage| stage.name.as_str());
        Self {
            stage: retail_name.or(place.stage).unwrap_or_default().into(),
            slot: slot.or(place.save_slot.map(u16::from)),
            room: place.room,
            is_stage_file: place.kind == Some(Kind::Stage),
        }
    }

    /// The home of one field of an entry here, which may name another slot or room.
    #[must_use]
    pub(crate) fn of_reference(&self, entry: Entry, reference: &Reference) -> Self {
        let room = references::room_of(entry, reference);
        let slot = reference.about.save_slot.map(u16::from);
        Self { slot: slot.or(self.slot), room: room.or(self.room), ..self.clone() }
    }

    /// The scope of a flag that is used here.
    pub(crate) fn scope(&self, kind: &FlagKind, flag: i64) -> Scope {
        match kind.block(flag).map_or(SharedBy::Nobody, |block| block.shared_by) {
            SharedBy::Nobody => Scope::Invalid,
            SharedBy::Game => Scope::Game,
            SharedBy::SaveSlot => self.slot_scope(),
            SharedBy::Room if self.room.is_none() && self.is_stage_file => {
                Scope::NoRoom(self.stage.clone())
            }
            SharedBy::Room => self.room_scope(),
        }
    }

    /// The valid blocks of flags of this kind, each with its scope here.
    pub(super) fn blocks<'k>(
        &self,
        kind: &'k FlagKind,
    ) -> impl Iterator<Item = (&'k FlagBlock, Scope)> {
        let blocks = kind.ranges.iter().map(|block| (block, self.scope(kind, block.first.into())));
        blocks.filter(|(_, scope)| *scope != Scope::Invalid)
    }

    pub(super) fn slot_scope(&self) -> Scope {
        self.slot.map_or_else(|| Scope::AnySlot(self.stage.clone()), Scope::Slot)
    }

    pub(super) fn room_scope(&self) -> Scope {
        match self.room {
            Some(room) => Scope::Room(self.stage.clone(), room),
            None => Scope::AnyRoom(self.stage.clone()),
        }
    }
}

impl Scope {
    /// Whether one number could be the same flag in both.
    pub(crate) fn may_meet(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Game, Self::Game) => true,
            (Self::Slot(ours), Self::Slot(theirs)) => ours == theirs,
            (Self::Slot(_) | Self::AnySlot(_), Self::Slot(_) | Self::AnySlot(_)) => true,
            (Self::Room(_, ours), Self::Room(_, theirs)) if ours != theirs => false,
            _ => self.stage_of_room().zip(other.stage_of_room()).is_some_and(|(ours, theirs)| {
                ours.is_empty() || theirs.is_empty() || ours.eq_ignore_ascii_case(theirs)
            }),
        }
    }

    /// The kind of scope, as JSON reports name it.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Game => "game",
            Self::Slot(_) | Self::AnySlot(_) => "slot",
            Self::Room(..) | Self::AnyRoom(_) => "room",
            Self::NoRoom(_) => "no_room",
            Self::Invalid => "invalid",
        }
    }

    /// Its room, if it is that of one.
    pub fn room(&self) -> Option<u8> {
        if let Self::Room(_, room) = self { Some(*room) } else { None }
    }

    fn stage_of_room(&self) -> Option<&str> {
        match self {
            Self::Room(stage, _) | Self::AnyRoom(stage) | Self::NoRoom(stage) => Some(stage),
            _ => None,
        }
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = match self {
            Self::Game => "whole game".into(),
            Self::Slot(slot) => format!("slot {slot}"),
            Self::AnySlot(_) => "any slot".into(),
            Self::Room(stage, room) => format!("{stage} room {room}"),
            Self::AnyRoom(stage) => format!("{stage} any room"),
            Self::NoRoom(stage) => format!("{stage} no room"),
            Self::Invalid => "invalid".into(),
        };
        f.pad(words.trim_start())
    }
}
