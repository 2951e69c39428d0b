//! `tables/collision.ron`: what the bits of a surface mean.

use serde::Deserialize;

use super::{Error, Terrain};
use crate::{
    diagnostic::{Diagnostic, Diagnostics, span_of},
    model::schema::GameSchema,
};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    header: Option<Header>,
    fields: Vec<Field>,
    terrains: Vec<TerrainRow>,
}

#[derive(Debug)]
pub(super) struct Meanings {
    pub header: Option<Header>,
    pub fields: Vec<Field>,
    /// Each with the place of the field that it tests.
    pub terrains: Vec<(usize, TerrainRow)>,
}

/// The chunk and the field that say where a scene's own collision lies.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Header {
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
pub(super) struct Field {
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
pub(super) struct TerrainRow {
    field: String,
    pub is: Vec<u32>,
    pub terrain: Terrain,
    pub solid: bool,
}

impl Meanings {
    /// A modder's fields replace those of the same name, and their terrains are tried first.
    pub fn load(schema: &GameSchema) -> Result<Self, Error> {
        let files = schema.tables::<File>("collision").map_err(Error::Table)?;
        if files.is_empty() {
            return Err(Error::Unsupported(schema.game()));
        }
        let (mut header, mut fields, mut rows) = (None, Vec::<Field>::new(), Vec::new());
        for file in files {
            header = file.header.or(header);
            fields.retain(|old| file.fields.iter().all(|new| new.name != old.name));
            fields.extend(file.fields);
            rows.splice(..0, file.terrains);
        }
        let place = |row: TerrainRow| match fields.iter().position(|it| it.name == row.field) {
            Some(place) => Ok((place, row)),
            None => Err(unknown_field(schema, &row.field)),
        };
        let terrains = rows.into_iter().map(place).collect::<Result<_, _>>()?;
        Ok(Self { header, fields, terrains })
    }
}

/// Shown in the last table that names it.
fn unknown_field(schema: &GameSchema, name: &str) -> Error {
    let quoted = format!("\"{name}\"");
    let mut texts = schema.table_texts("collision").into_iter();
    let (file, text) = texts.rfind(|it| it.1.contains(&quoted)).unwrap_or_default();
    let message = format!("a terrain tests `{name}`, which is not among the fields");
    let mistake = Diagnostic::error(span_of(&quoted, text, 0), message);
    Error::Table(Diagnostics::new(&file, text, vec![mistake]))
}

impl Field {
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
