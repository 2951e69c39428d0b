//! The checks that a rule can ask for. `docs/checks.md` describes their arguments.

use serde::Deserialize;

use super::{ocarina::SceneCheck, select::Select};
use crate::Kind;

/// The lowest and the highest number.
pub(super) type Span = (i64, i64);

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) enum Check {
    /// A file has one of the chunks, with so many entries, if it has an entry that is `given`.
    Requires {
        kind: Kind,
        chunks: Vec<String>,
        least: usize,
        #[serde(default)]
        given: Option<Select>,
    },
    /// Nothing is selected, if the file has an entry that is `given`.
    Forbids {
        of: Select,
        #[serde(default)]
        given: Option<Select>,
    },
    /// So many entries can be loaded at once.
    Capacity {
        of: Select,
        most: usize,
        #[serde(default)]
        whole_stage: bool,
    },
    /// The chunk, if it is there, has one entry, if the file has an entry that is `given`.
    Single {
        chunk: String,
        #[serde(default)]
        given: Option<Select>,
    },
    /// A field, or the length of a list, is within one of the spans or is "none".
    Range {
        of: Select,
        field: String,
        allowed: Vec<Span>,
    },
    /// No field with the role, nor a flag of its run, is within the span.
    Avoids {
        role: String,
        values: Span,
        #[serde(default)]
        of: Select,
    },
    /// A text field is one of the names.
    Named {
        of: Select,
        field: String,
        names: Vec<String>,
    },
    /// A text field has so many bytes.
    Length {
        of: Select,
        field: String,
        most: usize,
    },
    /// No two entries that load together agree in all the fields.
    Unique {
        of: Select,
        fields: Vec<String>,
    },
    /// A field never falls from one entry to the next.
    Ascending {
        of: Select,
        field: String,
    },
    /// Each index or id with one of the roles names an entry.
    Resolves {
        roles: Vec<String>,
        #[serde(default)]
        of: Select,
        #[serde(default)]
        lacking: Lacking,
    },
    /// An entry needs another, in its own file or the stage's.
    Accompanied {
        of: Select,
        by: Select,
    },
    /// An entry needs a file in the stage's archive.
    NeedsMember {
        of: Select,
        name: String,
    },

    /// What can be wrong with a file's headers.
    Header(HeaderFault),
    KnownActors,
    /// An actor is scaled, or not, as in the retail game.
    UsualChunks,
    /// An actor is in a list of names that is loaded with it.
    Listed {
        chunk: String,
    },

    /// What can be wrong with where an exit leads.
    Exits(ExitFault),
    /// The stage's spawn points hide no id of a room's.
    HiddenSpawns,
    /// A room's spawn points name that room.
    OwnRoom {
        of: Select,
    },
    /// Every exit of a room is named by something.
    UsedExits,

    StageFile,
    /// The rooms that entries name exist. `optional_layout` says that a room needs only an archive.
    RoomsExist {
        of: Select,
        #[serde(default)]
        optional_layout: bool,
    },
    /// The stage has an entry at the number of each room.
    PerRoom {
        chunk: String,
    },
    /// Rooms that `lists` loads together have a memory block each.
    OwnBlocks {
        lists: String,
    },
    /// A room's archive fits its block and so many bytes more.
    FitsBlock {
        spare: usize,
    },
    /// No room has grown by so many bytes more than the baseline's, unless its block has grown.
    Growth {
        bytes: usize,
    },
    /// Rooms that `lists` loads together, and their stage, ask for different things.
    LoadedOnce {
        lists: String,
        chunks: Vec<String>,
        field: String,
    },

    /// No two actors of the category share a flag.
    OwnFlags {
        role: String,
    },
    /// A flag that belongs to a room is used only where there is one.
    FlagsHaveRooms {
        roles: Vec<String>,
    },
    /// A room's flag is not set only in other rooms.
    FlagsMeet {
        role: String,
    },

    /// What can be wrong with the points of paths.
    Points(PointFault),
    /// What can be wrong with the path that an entry follows.
    Follows {
        of: Select,
        fault: PathFault,
    },
    /// A text field names a script of the stage's event list.
    Scripted {
        of: Select,
        field: String,
    },

    /// The collision can be read.
    CollisionReads,
    /// As `Resolves`, for what the collision names.
    SurfacesResolve {
        roles: Vec<String>,
        #[serde(default)]
        lacking: Lacking,
    },
    /// The list of rooms that a floor picks holds the floor's own room.
    SurfacesStayLoaded {
        lists: String,
    },
    /// An entry has a floor under it, in a room that `lists` loads with its own.
    Grounded {
        of: Select,
        lists: String,
    },

    /// A check that follows Ocarina of Time through each layer and age.
    Ocarina(SceneCheck),
}

/// What a reference lacks, for it to be reported.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub(super) enum Lacking {
    /// The chunk is there, without the entry.
    Entry,
    Chunk,
    #[default]
    Either,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub(super) enum HeaderFault {
    Unknown,
    Repeated,
    Unread,
    Misaligned,
    Null,
    Overrun,
    PastEnd,
    BadPointer,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub(super) enum ExitFault {
    Stage,
    Room,
    Spawn,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub(super) enum PointFault {
    NoChunk,
    Outside,
}

#[derive(Debug, Deserialize)]
pub(super) enum PathFault {
    Loops,
    FewerPoints(usize),
    NoNext,
    /// It has a next path, and the stage has no such entry in this chunk.
    NextMissesIn(String),
}
