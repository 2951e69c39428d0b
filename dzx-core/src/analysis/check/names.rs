//! Whether the names in a modder's own check are ones that the game has.

use super::{catalog::Check, ocarina::SceneCheck, select::Select};
use crate::{
    Game,
    diagnostic::suggest,
    model::schema::{Field, GameSchema, Magic},
};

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
