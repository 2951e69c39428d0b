//! The kinds of member that a stage's archives hold. Each is read into a `Layout`.

pub mod binary;
pub mod collision;
mod error;
pub(crate) mod events;
pub(crate) mod file_type;
pub(crate) mod gltf;
pub(crate) mod j3d;
pub(crate) mod layout;
pub(crate) mod member;
pub(crate) mod mesh;
pub(crate) mod names;
mod offsets;
pub mod text;
pub mod verify;

use crate::{Game, Kind, Schemas};

/// A kind of file that dzx understands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MemberKind {
    /// The layout of a stage, a room or a map.
    Layout,
    /// The collision of a room.
    Collision,
    /// The event list of a stage.
    Events,
}

impl MemberKind {
    /// Every kind.
    pub const ALL: [Self; 3] = [Self::Layout, Self::Collision, Self::Events];

    /// The kind that a file's name tells.
    pub fn of(path: &str) -> Option<Self> {
        if names::is_layout(path) {
            return Some(Self::Layout);
        }
        names::member_kind(names::file_name(path)).map(|kind| Some(kind).into())
    }

    /// The word that selects every member of the kind, in place of one member's name.
    pub fn word(self) -> &'static str {
        ["layouts", "collision", "events"][self as usize]
    }

    /// What messages call it.
    pub fn noun(self) -> &'static str {
        ["layout", "collision", "event list"][self as usize]
    }
}

impl From<Option<Kind>> for MemberKind {
    fn from(kind: Option<Kind>) -> Self {
        match kind {
            None | Some(Kind::Stage | Kind::Room | Kind::Map) => Self::Layout,
            Some(Kind::Events) => Self::Events,
            Some(Kind::Collision | Kind::Kcl | Kind::Plc) => Self::Collision,
        }
    }
}

/// A set of [`MemberKind`]s. The default is the layouts alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MemberKinds(u8);

impl MemberKinds {
    pub fn contains(self, kind: MemberKind) -> bool {
        self.0 & 1 << kind as u8 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = MemberKind> + use<> {
        MemberKind::ALL.into_iter().filter(move |&kind| self.contains(kind))
    }
}

impl Default for MemberKinds {
    fn default() -> Self {
        Self::from_iter([MemberKind::Layout])
    }
}

impl FromIterator<MemberKind> for MemberKinds {
    fn from_iter<I: IntoIterator<Item = MemberKind>>(kinds: I) -> Self {
        Self(kinds.into_iter().fold(0, |bits, kind| bits | 1 << kind as u8))
    }
}

/// What is known about a file before it is read.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReadOptions {
    /// The schemas to read it with.
    pub schemas: Schemas,
    /// The game that the user named. Bytes that plainly belong to another are refused.
    pub game: Option<Game>,
    /// The game that a disc id or the file's name suggests. Bytes that plainly belong to another
    /// are read as that one.
    pub likely_game: Option<Game>,
    /// The kind of layout that its name gives; otherwise it is told from the chunks.
    pub kind: Option<Kind>,
}
