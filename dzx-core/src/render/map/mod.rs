//! Top-down maps: a picture of one stage, or a page to explore a whole game in.
//! `docs/map.md` describes both.
//!
//! ```no_run
//! use dzx_core::{map::{Map, Options}, source::Source};
//!
//! let source = Source::open("examples/game")?;
//! let mut map = Map::read(&source, Options::default())?;
//! std::fs::write("cove.svg", map.svg()?)?;
//! std::fs::write("cove.html", map.html()?)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod command;
mod drawing;
mod floor;
mod geometry;
mod heights;
mod load;
mod marks;
mod outline;
mod page;
mod relief;
mod style;
mod svg;
mod table;
mod vector_map;

use std::{collections::HashSet, str::FromStr};

use crate::{
    analysis::query::Query,
    diagnostic::{Diagnostic, Diagnostics},
    formats::collision,
    model::schema::GameSchema,
    project::source::{
        Location, Selection, Source, {self},
    },
};

/// How every picture from [`Map::svg`] begins.
pub const SVG_START: &str = "<!-- Drawn by dzx map -->";
/// How every page from [`Map::html`] begins.
pub const HTML_START: &str = "<!DOCTYPE html><!-- Drawn by dzx map -->";

/// What to draw.
#[derive(Clone, Debug, Default)]
pub struct Options<'a> {
    /// The stage or room. A room brings its vector map, and the stage file's entries that name it.
    pub selection: Selection,
    /// Only what the game loads on this layer.
    pub layer: Option<Layer>,
    /// Only the entries that match.
    pub query: Option<&'a Query>,
    /// An earlier version, against which entries are marked as added, moved, changed or removed.
    pub baseline: Option<&'a Source>,
}

/// A choice of layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(untagged)]
pub enum Layer {
    /// What always loads, and no more. It is written `none`.
    None,
    /// That, and this layer.
    Number(u8),
}

impl FromStr for Layer {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.eq_ignore_ascii_case("none") {
            return Ok(Self::None);
        }
        text.parse().map(Self::Number).or(Err("expected a layer's number in decimal, or `none`"))
    }
}

/// Why there is no map, or why a part of one is missing.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read.
    #[error(transparent)]
    Source(#[from] source::Error),
    /// A room's collision could not be read, so it has no floor.
    #[error("{0}: {1}")]
    Collision(Location, collision::Error),
    /// One of a modder's own tables has a mistake.
    #[error("a table of the schemas has a mistake")]
    Table(#[from] Diagnostics),
    /// A modder's own table of flags has a mistake.
    #[error(transparent)]
    Flags(#[from] crate::analysis::flags::Error),
    /// A layout could not be compared with the baseline.
    #[error(
        "{0}: its path does not tell which layout of the baseline it replaces; \
         give --stage, and --room if need be, with a baseline that has it once"
    )]
    Stray(Location),
    /// The query names something that no game of the source has.
    #[error("the query has a mistake")]
    Query(Vec<Diagnostic>),
    /// No game of the source has the layer.
    #[error("there is no layer {layer}: the last is {}", layers.saturating_sub(1))]
    NoSuchLayer {
        /// The layer asked for.
        layer: u8,
        /// How many there are.
        layers: u8,
    },
    /// A picture was asked of several stages.
    #[error(
        "a picture shows one stage, but there are {count}, such as {example}; \
         choose one with --stage or --member, or write an .html page"
    )]
    SeveralStages {
        /// How many there are.
        count: usize,
        /// The name of the first.
        example: String,
    },
}

/// The layouts and floors of a source, ready to be drawn.
#[derive(Debug)]
pub struct Map<'a> {
    source: &'a Source,
    options: Options<'a>,
    stages: Vec<load::Stage>,
    /// What could not be read. The map shows the rest.
    pub errors: Vec<Error>,
}

impl<'a> Map<'a> {
    /// Reads what is selected. Give it a source that is not narrowed: a page's flags and findings
    /// come from all of it.
    ///
    /// # Errors
    /// No selected layout can be read, the baseline cannot be read, there is no such layer, or the
    /// query or a modder's own table has a mistake.
    pub fn read(source: &'a Source, options: Options<'a>) -> Result<Self, Error> {
        let (stages, mut errors) = load::stages(source, &options)?;
        if stages.is_empty() && !errors.is_empty() {
            return Err(errors.swap_remove(0));
        }
        let map = Self { source, options, stages, errors };
        if let Some(query) = map.options.query {
            query.check(&map.games()).map_err(Error::Query)?;
        }
        let layers = map.games().iter().map(|game| game.about().layers).max().unwrap_or(0);
        match map.options.layer {
            Some(Layer::Number(layer)) if layer >= layers => {
                Err(Error::NoSuchLayer { layer, layers })
            }
            _ => Ok(map),
        }
    }

    /// The games of its stages.
    pub fn games(&self) -> Vec<&'static GameSchema> {
        let mut games: Vec<_> = self.stages.iter().map(|stage| stage.schema).collect();
        games.sort_by_key(|schema| schema.game());
        games.dedup_by_key(|schema| schema.game());
        games
    }

    /// A picture of its one stage, in light or dark as the viewer prefers.
    ///
    /// # Errors
    /// It has several stages.
    pub fn svg(&self) -> Result<String, Error> {
        match &self.stages[..] {
            [stage] => Ok(svg::picture(&drawing::Drawing::of(stage, &self.options), &self.options)),
            stages => Err(Error::SeveralStages {
                count: stages.len(),
                example: stages.first().map(|stage| stage.name.clone()).unwrap_or_default(),
            }),
        }
    }

    /// One page that needs nothing else, with every stage, its flags and its findings. Those come
    /// from the whole source and the baseline, so [`errors`](Self::errors) may grow.
    ///
    /// # Errors
    /// One of a modder's own tables has a mistake.
    pub fn html(&mut self) -> Result<String, Error> {
        let (page, errors) = page::page(self)?;
        let known: HashSet<_> = self.errors.iter().map(Error::to_string).collect();
        let new = errors.into_iter().filter(|error| !known.contains(&error.to_string()));
        self.errors.extend(new.map(Error::from));
        Ok(page)
    }
}
