//! The checks that a rule can ask for. `docs/checks.md` describes their arguments.

use serde::Deserialize;

use super::{ocarina::SceneCheck, select::Select};
use crate::{
    Game, Kind,
    schema::{Field, GameSchema, Magic},
    suggest,
};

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

/// A name in a rule that the game's schemas do not have.
pub(super) struct Unknown<'a> {
    pub sort: &'static str,
    pub name: &'a str,
    pub help: Option<String>,
}

/// The names that one check uses.
#[derive(Default)]
struct Names<'a> {
    selects: Vec<&'a Select>,
    chunks: Vec<&'a String>,
    fields: Vec<&'a String>,
    roles: Vec<&'a String>,
}

impl Check {
    fn names(&self) -> Names<'_> {
        let mut names = Names::default();
        let Names { selects, chunks, fields, roles } = &mut names;
        match self {
            Self::Requires { chunks: own, given, .. } => {
                (*chunks, *selects) = (own.iter().collect(), given.iter().collect())
            }
            Self::Single { chunk, given } => {
                (*chunks, *selects) = (vec![chunk], given.iter().collect())
            }
            Self::Forbids { of, given } => selects.extend(given.iter().chain([of])),
            Self::Accompanied { of, by } => selects.extend([of, by]),
            Self::Capacity { of, .. }
            | Self::NeedsMember { of, .. }
            | Self::OwnRoom { of }
            | Self::RoomsExist { of, .. }
            | Self::Follows { of, .. } => selects.push(of),
            Self::Range { of, field, .. }
            | Self::Named { of, field, .. }
            | Self::Length { of, field, .. }
            | Self::Ascending { of, field }
            | Self::Scripted { of, field } => (*selects, *fields) = (vec![of], vec![field]),
            Self::Unique { of, fields: own } => {
                (*selects, *fields) = (vec![of], own.iter().collect())
            }
            Self::Avoids { role, of, .. } => (*selects, *roles) = (vec![of], vec![role]),
            Self::Resolves { roles: own, of, .. } => {
                (*selects, *roles) = (vec![of], own.iter().collect())
            }
            Self::OwnFlags { role } | Self::FlagsMeet { role } => roles.push(role),
            Self::FlagsHaveRooms { roles: own } | Self::SurfacesResolve { roles: own, .. } => {
                roles.extend(own)
            }
            Self::Listed { chunk }
            | Self::PerRoom { chunk }
            | Self::OwnBlocks { lists: chunk }
            | Self::SurfacesStayLoaded { lists: chunk } => chunks.push(chunk),
            Self::LoadedOnce { lists, chunks: own, field } => {
                (*chunks, *fields) = (own.iter().chain([lists]).collect(), vec![field])
            }
            Self::Grounded { of, lists } => (*selects, *chunks) = (vec![of], vec![lists]),
            Self::Ocarina(check) => match check {
                SceneCheck::Needs { chunks: own, .. } => chunks.extend(own),
                SceneCheck::Precedes { first, then } => chunks.extend([first, then]),
                SceneCheck::Indexes { role, from, into } => {
                    (*roles, *chunks) = (vec![role], from.iter().chain([into]).collect())
                }
                SceneCheck::ListsRead { code: (chunk, field), .. } => {
                    (*chunks, *fields) = (vec![chunk], vec![field])
                }
                SceneCheck::SurfaceExits { collision: (chunk, field), into } => {
                    (*chunks, *fields) = (vec![chunk, into], vec![field])
                }
                SceneCheck::Entrances { exits, spawns, direct, .. } => {
                    (*chunks, *fields) = (vec![exits, spawns], vec![&direct.0, &direct.1])
                }
                _ => {}
            },
            _ => {}
        }
        names
    }

    /// A misspelt name would make a check that never fails.
    pub fn unknown_names(&self, schema: &'static GameSchema) -> Vec<Unknown<'_>> {
        let Names { selects, mut chunks, mut fields, roles } = self.names();
        let (mut classes, any_class) =
            (Vec::new(), selects.is_empty() || selects.iter().any(|it| it.classes.is_empty()));
        for select in selects {
            chunks.extend(select.chunks.iter().chain(&select.except_chunks));
            fields.extend(select.when.iter().map(|test| &test.field));
            classes.extend(&select.classes);
        }
        let records = schema.records().flat_map(|record| {
            let own = record
                .fields()
                .iter()
                .flat_map(|field| field.parts().iter().chain([field]))
                .map(Field::name);
            own.chain(record.lists().iter().map(|list| list.name()))
        });
        let owners = schema.classes().filter(|class| any_class || classes.contains(&&class.name));
        let params = owners.flat_map(|class| &class.params).map(|param| &param.name);
        let params = params.flat_map(|name| [name.clone(), format!("params.{name}")]);
        let known = [
            ("field", fields, records.map(str::to_owned).chain(params).collect::<Vec<_>>()),
            (
                "chunk",
                chunks,
                schema
                    .chunks()
                    .map(|chunk| chunk.base())
                    .map(|magic: Magic| magic.to_string())
                    .collect(),
            ),
            ("role", roles, schema.roles().iter().map(|role| role.name.clone()).collect()),
            ("class", classes, schema.classes().map(|class| class.name.clone()).collect()),
        ];
        let mut unknown = Vec::new();
        if matches!(self, Self::Ocarina(_)) && schema.game() != Game::OcarinaOfTime {
            let help = Some("only Ocarina of Time has it".to_owned());
            unknown.push(Unknown { sort: "check", name: "Ocarina", help });
        }
        for (sort, used, known) in known {
            let strange =
                used.into_iter().filter(|name| !known.iter().any(|known| known == name.trim_end()));
            unknown.extend(strange.map(|name| Unknown {
                sort,
                name,
                help: suggest::hint(name, &known),
            }));
        }
        unknown
    }
}
