//! `tables/collision.ron`: what the bits of a surface mean.

use std::sync::{Mutex, PoisonError};

use serde::Deserialize;

use crate::{
    diagnostic::{Diagnostic, Diagnostics, span_of},
    model::schema::GameSchema,
};

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct CollisionTable {
    pub header: Option<HeaderPointer>,
    pub fields: Vec<SurfaceField>,
    pub terrains: Vec<TerrainRule>,
}

/// The chunk and the field that say where a scene's own collision lies.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct HeaderPointer {
    pub chunk: String,
    pub address: String,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub(super) enum Word {
    Surface(u8),
    Group,
    Branch,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SurfaceField {
    pub name: String,
    pub word: Word,
    mask: u32,
    none: Option<u32>,
    /// Values from this one up name no entry.
    below: Option<u32>,
    /// 0 is none, and 1 the first entry.
    #[serde(default)]
    counts_from_one: bool,
    pub role: Option<String>,
    /// The entry is in the stage file, whatever the triangle's room.
    #[serde(default)]
    pub in_stage: bool,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TerrainRule {
    field: String,
    #[serde(skip)]
    pub field_index: usize,
    pub is: Vec<u32>,
    pub terrain: Terrain,
    pub solid: bool,
}

/// What a triangle is to the player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub(crate) enum Terrain {
    Ground,
    Water,
    Lava,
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
    /// The game's table, if it has one. Every room asks, so it is parsed once and then lives as
    /// long as its schema.
    pub fn of(schema: &'static GameSchema) -> Result<Option<&'static Self>, Diagnostics> {
        static CACHE: Mutex<Vec<(&GameSchema, Option<&CollisionTable>)>> = Mutex::new(Vec::new());
        let mut cache = CACHE.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&(_, table)) = cache.iter().find(|known| std::ptr::eq(known.0, schema)) {
            return Ok(table);
        }
        let table = Self::load(schema)?.map(|table| &*Box::leak(Box::new(table)));
        cache.push((schema, table));
        Ok(table)
    }

    /// A modder's fields replace those of the same name, and their terrains are tried first.
    fn load(schema: &GameSchema) -> Result<Option<Self>, Diagnostics> {
        let mut tables = schema.tables::<Self>("collision")?.into_iter();
        let Some(mut all) = tables.next() else { return Ok(None) };
        for own in tables {
            all.header = own.header.or(all.header);
            all.fields.retain(|old| own.fields.iter().all(|new| new.name != old.name));
            all.fields.extend(own.fields);
            all.terrains.splice(..0, own.terrains);
        }
        for rule in &mut all.terrains {
            let index = all.fields.iter().position(|field| field.name == rule.field);
            rule.field_index = index.ok_or_else(|| unknown_field(schema, &rule.field))?;
        }
        Ok(Some(all))
    }
}

/// Shown in the last table that names it.
fn unknown_field(schema: &GameSchema, name: &str) -> Diagnostics {
    let quoted = format!("\"{name}\"");
    let mut texts = schema.table_texts("collision").into_iter();
    let (file, text) = texts.rfind(|it| it.1.contains(&quoted)).unwrap_or_default();
    let message = format!("a terrain tests `{name}`, which is not among the fields");
    let mistake = Diagnostic::error(span_of(&quoted, text, 0), message);
    Diagnostics::new(&file, text, vec![mistake])
}

impl SurfaceField {
    pub fn number(&self, word: u32) -> u32 {
        (word & self.mask) >> (self.mask.trailing_zeros() % 32)
    }

    /// Its number counted from 0, unless it holds "none".
    pub fn value(&self, word: u32) -> Option<u32> {
        let number = self.number(word);
        number.checked_sub(self.counts_from_one.into()).filter(|_| Some(number) != self.none)
    }

    /// Its value, if that names an entry.
    pub fn index(&self, word: u32) -> Option<u32> {
        self.value(word).filter(|_| self.below.is_none_or(|bound| self.number(word) < bound))
    }
}
