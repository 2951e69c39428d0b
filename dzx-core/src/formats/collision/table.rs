//! `tables/collision.ron`: what the fields of surfaces and groups mean to the player.

use std::sync::{Mutex, PoisonError};

use serde::Deserialize;

use crate::{
    diagnostic::{Diagnostic, Diagnostics, span_of},
    model::{
        layout::Entry,
        schema::{FORMAT, GameSchema, Record},
    },
};

/// The whole file.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct CollisionTable {
    pub header: Option<HeaderPointer>,
    /// The fields of a group that count for all below it, and only directly under the root. Where there
    /// are any, triangles hang on the third level.
    pub branch_flags: Vec<String>,
    /// The field in which a surface names its own room.
    pub room_field: Option<String>,
    /// Which values make a triangle water, lava, a void or air.
    pub terrains: Vec<TerrainRule>,
    pub words: Vec<Word>,
}

/// The chunk and the field that say where a scene's own collision lies.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct HeaderPointer {
    pub chunk: String,
    pub address: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TerrainRule {
    /// Of a surface, or one of the branch flags.
    field: String,
    is: Vec<i64>,
    pub terrain: Terrain,
    pub solid: bool,
}

/// A plain word for the values of some fields.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Word {
    pub word: String,
    /// The first is what the word stands for, and the others are what usually goes with that.
    pub sets: Vec<(String, i64)>,
    pub color: Option<[u8; 3]>,
}

/// What a triangle is to the player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[non_exhaustive]
pub enum Terrain {
    /// Anything solid and harmless.
    Ground,
    /// The top of water.
    Water,
    /// Lava.
    Lava,
    /// Poison.
    Poison,
    /// A floor that ends a fall by starting the room again.
    Void,
    /// Something that the player passes through, such as a camera's barrier.
    Air,
}

/// Refuses a modder's own table that has mistakes.
pub(crate) fn check_table(schema: &'static GameSchema) -> Result<(), Diagnostics> {
    if schema.has_own_tables() { CollisionTable::of(schema).map(drop) } else { Ok(()) }
}

impl CollisionTable {
    /// The game's table. Every room asks, so it is parsed once and then lives as long as its schema.
    pub fn of(schema: &'static GameSchema) -> Result<&'static Self, Diagnostics> {
        static CACHE: Mutex<Vec<(&GameSchema, &CollisionTable)>> = Mutex::new(Vec::new());
        let schema = schema.in_format(FORMAT);
        let mut cache = CACHE.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&(_, table)) = cache.iter().find(|known| std::ptr::eq(known.0, schema)) {
            return Ok(table);
        }
        let table = Box::leak(Box::new(Self::load(schema)?));
        cache.push((schema, table));
        Ok(table)
    }

    /// A modder's terrains and words are tried first.
    fn load(schema: &'static GameSchema) -> Result<Self, Diagnostics> {
        let mut all = Self::default();
        for own in schema.tables::<Self>("collision")? {
            all.header = own.header.or(all.header);
            all.room_field = own.room_field.or(all.room_field);
            all.branch_flags.extend(own.branch_flags);
            all.terrains.splice(..0, own.terrains);
            all.words.splice(..0, own.words);
        }
        let is_known = |name: &String| {
            all.branch_flags.contains(name)
                || surface_record(schema).is_some_and(|it| it.field(name).is_some())
        };
        let set = all.words.iter().flat_map(|word| &word.sets).map(|it| &it.0);
        match all.terrains.iter().map(|rule| &rule.field).chain(set).find(|it| !is_known(it)) {
            Some(name) => Err(unknown_field(schema, name)),
            None => Ok(all),
        }
    }

    /// The position of the first terrain that fits a surface.
    pub fn terrain_of_surface(&self, surface: Entry) -> Option<usize> {
        self.terrains.iter().position(|rule| rule.fits(surface))
    }

    /// The same for a group that lies directly under the root.
    pub fn terrain_of_branch(&self, branch: Entry) -> Option<usize> {
        let is_flag = |rule: &TerrainRule| self.branch_flags.contains(&rule.field);
        self.terrains.iter().position(|rule| is_flag(rule) && rule.fits(branch))
    }

    /// The rule for a triangle, from the positions that its surface and its branch gave.
    pub fn terrain(&self, found: [Option<usize>; 2]) -> Option<&TerrainRule> {
        found.into_iter().flatten().min().map(|first| &self.terrains[first])
    }
}

impl TerrainRule {
    fn fits(&self, entry: Entry) -> bool {
        entry.number_named(&self.field).is_some_and(|number| self.is.contains(&number))
    }
}

/// The shape of the surfaces of a game's rooms.
pub(crate) fn surface_record(schema: &'static GameSchema) -> Option<&'static Record> {
    schema.in_format(FORMAT).record_named("surface")
}

/// Shown in the last table that names it.
fn unknown_field(schema: &GameSchema, name: &str) -> Diagnostics {
    let quoted = format!("\"{name}\"");
    let mut texts = schema.table_texts("collision").into_iter();
    let (file, text) = texts.rfind(|it| it.1.contains(&quoted)).unwrap_or_default();
    let message = format!("`{name}` is no field of a surface, and no flag of a branch");
    let mistake = Diagnostic::error(span_of(&quoted, text, 0), message);
    Diagnostics::new(&file, text, vec![mistake])
}
