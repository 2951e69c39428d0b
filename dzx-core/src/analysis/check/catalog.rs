//! The checks that a rule can ask for.

use dzx_schemas::definition::Resource;
use serde::{Deserialize, Serialize};

use super::select::Select;
use crate::{
    Kind,
    analysis::ocarina::{Verdict, engine::Setting},
};

/// The lowest and the highest number.
pub(super) type Bounds = (i64, i64);

#[derive(Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) enum Check {
    /// A file has one of the chunks, with so many entries, if it has an entry that is `given`.
    Requires { kind: Kind, chunks: Vec<String>, least: usize, given: Option<Select> },
    /// Nothing is selected, if the file has an entry that is `given`.
    Forbids { of: Select, given: Option<Select> },
    /// So many entries can be loaded at once.
    Capacity {
        of: Select,
        most: usize,
        #[serde(default)]
        whole_stage: bool,
    },
    /// The chunk, if it is there, has one entry, if the file has an entry that is `given`.
    Single { chunk: String, given: Option<Select> },
    /// A field, or the length of a list, is within one of the ranges or is "none".
    Range { of: Select, field: String, allowed: Vec<Bounds>, given: Option<Select> },
    /// No field with the role, nor a flag of its run, is within the range.
    Avoids {
        role: String,
        values: Bounds,
        #[serde(default)]
        of: Select,
    },
    /// A text field is one of the names.
    Named { of: Select, field: String, names: Vec<String> },
    /// A text field has at most so many bytes.
    Length { of: Select, field: String, most: usize },
    /// No two entries that load together agree in all the fields.
    Unique { of: Select, fields: Vec<String> },
    /// A field never falls from one entry to the next.
    Ascending { of: Select, field: String },
    /// Each index or id with one of the roles names an entry.
    Resolves {
        roles: Vec<String>,
        #[serde(default)]
        of: Select,
        #[serde(default)]
        lacking: Lacking,
    },
    /// An actor has the things of this kind that the schemas say it needs.
    Needs {
        what: NeedKind,
        #[serde(default)]
        of: Select,
    },
    /// An entry needs another that loads with it.
    Accompanied { of: Select, by: Select },
    /// An entry needs a file in the stage's archive.
    NeedsMember { of: Select, name: String },

    /// What can be wrong with a file's headers.
    Header(HeaderFault),
    /// The game has each actor.
    KnownActors,
    /// An actor is scaled, or not, as in the retail game.
    UsualChunks,
    /// An actor has no settings that the schemas give as a fault.
    Settings,
    /// An actor is in a list of names that is loaded with it.
    Listed { chunk: String },

    /// What can be wrong with where an exit leads.
    Exits(ExitFault),
    /// The stage's spawn points hide no id of a room's.
    HiddenSpawns,
    /// A room's spawn points name that room.
    OwnRoom { of: Select },
    /// No spawn point lies in the area of a warp.
    OffWarps { of: Select },
    /// The layer that a field picks, in an exit's destination or else its own stage, has a chunk or
    /// is named by one of these fields of the stage file.
    LayersExist { of: Select, field: String, or_named_by: Vec<String> },
    /// Every exit of a room is named by something.
    UsedExits,

    /// A stage with rooms has a stage file.
    StageFile,
    /// The rooms that entries name exist. `optional_layout` says that a room needs only an archive.
    RoomsExist {
        of: Select,
        #[serde(default)]
        optional_layout: bool,
    },
    /// The stage has an entry at the number of each room.
    PerRoom { chunk: String },
    /// Rooms that `lists` loads together have a memory block each.
    OwnBlocks { lists: String },
    /// A room's archive fits its block and so many bytes more.
    FitsBlock { spare: usize },
    /// No room has grown by so many bytes more than the baseline's, unless its block has grown.
    Growth { bytes: usize },
    /// Rooms that `lists` loads together, and their stage, ask for different things.
    LoadedOnce { lists: String, chunks: Vec<String>, field: String },

    /// No two actors set one flag. With `if_saved`, sharing one that is not saved is harmless.
    OwnFlags {
        role: String,
        #[serde(default)]
        if_saved: bool,
    },
    /// A mod does not set a saved flag that is also set in another place.
    NewSetters { role: String },
    /// A flag that belongs to a room is used only where there is one.
    FlagsHaveRooms { roles: Vec<String> },
    /// A room's flag is not set only in other rooms.
    FlagsMeet { role: String },

    /// What can be wrong with the points of paths.
    Points(PointFault),
    /// What can be wrong with the path that an entry follows.
    Follows { of: Select, fault: PathFault },
    /// A text field names a script of the stage's event list.
    Scripted { of: Select, field: String },

    /// An entry needs an event in the stage's list.
    NeedsEvent { of: Select, name: String },
    /// What can be wrong within an event list.
    Events(EventFault),
    /// The collision can be read.
    CollisionReads,
    /// What can be wrong with the triangles of collision.
    Triangles(TriangleFault),
    /// As `Resolves`, for what the collision names.
    SurfacesResolve {
        roles: Vec<String>,
        #[serde(default)]
        lacking: Lacking,
    },
    /// The list of rooms that a floor picks holds the floor's own room.
    SurfacesStayLoaded { lists: String },
    /// An entry has a floor under it, in a room that `lists` loads with its own.
    Grounded { of: Select, lists: String },

    /// A check that follows Ocarina of Time through each layer and age.
    Ocarina(SceneCheck),
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub(super) enum TriangleFault {
    /// The tree does not lead to some.
    Lost,
    /// Some floors belong to another room, or to none.
    OtherRoom,
    /// A table of a DZB does not start on a multiple of the size of its numbers.
    Misaligned,
    /// A KCL has more than so many.
    MoreThan(usize),
}

impl Check {
    /// Whether it needs nothing but a collision file.
    pub fn reads_collision(&self) -> bool {
        matches!(self, Self::CollisionReads | Self::Triangles(_))
    }

    /// Whether it is sure to read no layout of a room besides the file that it is at work on.
    pub fn ignores_other_rooms(&self) -> bool {
        use Check::*;
        match self {
            Events(EventFault::AbsentActor { .. } | EventFault::MissingFile { .. }) => false,
            Events(_) | Triangles(_) | Grounded { .. } | SurfacesStayLoaded { .. } => true,
            KnownActors | UsualChunks | Settings | Header(_) | Points(_) => true,
            Range { .. } | Avoids { .. } | Named { .. } | Unique { .. } => true,
            _ => false,
        }
    }

    /// Whether it is about files of this kind.
    pub fn applies_to(&self, kind: Option<Kind>) -> bool {
        matches!(self, Self::Exits(_))
            || matches!(self, Self::Events(_)) == (kind == Some(Kind::Events))
    }

    /// Whether it looks at all the files of a stage together, and so runs once for the stage.
    pub fn covers_stage(&self) -> bool {
        matches!(self, Self::Capacity { .. } | Self::FlagsMeet { .. } | Self::StageFile)
    }
}

/// A kind of [`Resource`]. Ocarina of Time's objects are checked with its Object Space.
#[derive(Debug, Deserialize, Serialize)]
pub(super) enum NeedKind {
    Actor,
    Particles,
    /// With the chunk that lists them.
    Archives(String),
    Members,
    Events,
    Entry,
}

impl NeedKind {
    pub fn has(&self, resource: &Resource) -> bool {
        matches!(
            (self, resource),
            (Self::Actor, Resource::Actor(_))
                | (Self::Particles, Resource::Particles(_))
                | (Self::Archives(_), Resource::Archives(_))
                | (Self::Members, Resource::Members(_))
                | (Self::Events, Resource::Events(_))
                | (Self::Entry, Resource::Entry(..))
        )
    }
}

/// What a reference lacks, for it to be reported.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub(super) enum Lacking {
    /// The chunk is there, without the entry.
    Entry,
    Chunk,
    #[default]
    Either,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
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

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub(super) enum ExitFault {
    Stage,
    Room,
    Spawn,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub(super) enum PointFault {
    NoChunk,
    Outside,
}

#[derive(Debug, Deserialize, Serialize)]
pub(super) enum PathFault {
    Loops,
    FewerPoints(usize),
    NoNext,
    /// It has a next path, and the stage has no such entry in this chunk.
    NextMissesIn(String),
}

#[derive(Debug, Deserialize, Serialize)]
pub(super) enum EventFault {
    /// No order of its actions ends it. With `cuts_short`, an action whose waits are met ends the
    /// one before it.
    NeverEnds {
        cuts_short: bool,
    },
    /// An event that the layouts name ends only with an actor that the stage does not place.
    AbsentActor {
        cuts_short: bool,
    },
    NoActions,
    FlagRange,
    SharedFlag,
    IgnoredWait,
    /// It has actors, and no action to end on.
    NoEnd,
    RepeatedName,
    /// The list has more events than this.
    TooMany(usize),
    /// A name fills its field, or that of an actor who acts is longer than this.
    LongName(usize),
    /// An actor of one of these types lacks the name and the tag by which the engine looks for it.
    Misnamed(Vec<i32>),
    /// An actor of one of these types does not have its own index.
    WrongIndex(Vec<i32>),
    /// A property has another type than the game asks for, or no value, which the named actors allow.
    PropertyType {
        allow_empty: Vec<String>,
    },
    /// An action lacks a property that it cannot do without.
    MissingProperty,
    /// An action has two properties of one name that differ.
    RepeatedProperty,
    /// An actor, an action or a property is nearly one that the schemas know.
    Misspelt,
    /// An action that leads to a stage has this property in none of the ranges.
    ExitRange {
        property: String,
        allowed: Vec<Bounds>,
    },
    /// An action leads to a stage whose name is longer than this.
    LongStageName(usize),
    /// One of these actors has an action that the schemas do not know.
    UnknownAction(Vec<String>),
    /// The number that starts an action of this actor is in none of the ranges.
    ActionNumber {
        actor: String,
        allowed: Vec<Bounds>,
    },
    /// This property names an actor that the game does not have.
    UnknownActor(String),
    /// This property names a file that the stage's archive lacks, in a stage with no entry `unless`.
    MissingFile {
        property: String,
        unless: Select,
    },
}

/// What must hold in every layer of a scene of Ocarina of Time.
#[derive(Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) enum SceneCheck {
    /// A file runs each of these commands, with an entry.
    Needs { kind: Kind, chunks: Vec<String> },
    /// One command runs before another, which reads it.
    Precedes { first: String, then: String },
    /// A field with the role, in one of the chunks `from`, is below the length of a scene's list.
    Indexes { role: String, from: Vec<String>, into: String },
    /// No command that takes a list, of those with a code `below` this, is kept raw.
    ListsRead { code: Setting, below: i64 },
    /// No list runs into other data.
    ListsApart,
    /// The list of layers has so many slots.
    LayerSlots { least: usize },
    /// So many actors start at once, with Link.
    Actors { most: usize },
    /// The collision at this address uses only exits that the scene's list has.
    SurfaceExits { collision: Setting, into: String },
    /// The scene lists the true size of each room.
    RoomSizes,
    /// An exit leads to a spawn: by an entrance `below` this, or by `direct` fields for the two.
    Entrances { exits: String, spawns: String, below: i64, direct: (String, String) },

    /// The pause screen fits in Object Space.
    PauseScreen,
    /// A room's objects fit, at the ages that usually meet them or at the others.
    ObjectBytes { usual_age: bool },
    /// A room's objects fit in the slots of Object Space.
    ObjectSlots,
    /// An object that Link holds up has so many bytes.
    HeldObjects { most: u32 },
    /// The ROM has each object.
    ObjectsExist,
    /// The ROM has each actor.
    ActorsExist,
    /// Each actor's object is loaded.
    ObjectsLoaded,
    /// No read of a segment has this verdict.
    Segments(Verdict),
}
