//! Top-down maps: a picture of one stage, or a page to explore a whole game in.
//! `docs/map.md` describes both.
//!
//! ```no_run
//! use dzx_core::{Project, map::{Map, Options}};
//!
//! let source = Project::open("examples/game")?;
//! let mut map = Map::read(&source, Options::default())?;
//! std::fs::write("cove.svg", map.svg()?)?;
//! std::fs::write("cove.html", map.html()?)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod drawing;
mod editor;
mod floor;
mod geometry;
mod heights;
mod marks;
mod outline;
mod page;
mod relief;
mod scene;
mod stage;
mod style;
mod svg;
mod table;
mod vector_map;

use std::str::FromStr;

use itertools::Itertools;

pub use editor::Editor;
pub use scene::Scene;

use crate::{
    analysis::query::Query,
    diagnostic::{Cause, Error, Remedy},
    model::schema::GameSchema,
    project::{Project, Selection},
};

/// What to draw.
#[derive(Clone, Debug, Default)]
pub struct Options<'a> {
    /// The stage or room. A room brings its vector map, and the stage file's entries that name it.
    pub selection: Selection,
    /// Only what the game loads on this layer.
    pub layer: Option<Layer>,
    /// Only the entries that match.
    pub query: Option<&'a Query>,
    /// A game to lay the project [over](Project::over) first.
    pub baseline: Option<&'a Project>,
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

/// The layouts and floors of a project, ready to be drawn.
#[derive(Debug)]
pub struct Map<'a> {
    project: Project,
    options: Options<'a>,
    /// By game, and then by name.
    stages: Vec<stage::MapStage>,
    /// What could not be read. The map shows the rest.
    pub errors: Vec<Error>,
}

impl<'a> Map<'a> {
    /// Reads what is selected. Give it a project that is not narrowed: a page's flags and findings
    /// come from all of it. A mod's entries are marked as added, moved, changed or removed.
    ///
    /// # Errors
    /// No selected layout can be read, the baseline cannot be read, there is no such layer, or the
    /// query or a modder's own table has a mistake.
    pub fn read(project: &Project, options: Options<'a>) -> Result<Self, Error> {
        let laid = options.baseline.map(|game| project.over(game, &options.selection));
        let project = laid.as_ref().unwrap_or(project).with_its_scene();
        let (stages, errors) = stage::stages(&project, &options.selection)?;
        let map = Self { project, options, stages, errors };
        if let Some(query) = map.options.query {
            query.check(&map.games()).map_err(|mistakes| query.locate(mistakes))?;
        }
        let layers = map.games().iter().map(|game| game.about().layers).max().unwrap_or(0);
        if let Some(Layer::Number(layer)) = map.options.layer
            && layer >= layers
        {
            let why =
                format!("there is no layer {layer}: the last is {}", layers.saturating_sub(1));
            return Err(Cause::refused(why).into());
        }
        Ok(map)
    }

    /// The games of its stages.
    pub fn games(&self) -> Vec<&'static GameSchema> {
        self.stages.iter().map(|stage| stage.schema).unique_by(|schema| schema.game()).collect()
    }

    /// A picture of its one stage, in light or dark as the viewer prefers.
    ///
    /// # Errors
    /// It has several stages.
    pub fn svg(&self) -> Result<String, Error> {
        Ok(svg::picture(self.only_stage()?, &self.options, self.project.baseline().is_some()))
    }

    /// Its one stage in three dimensions: models, collision, actors and paths.
    ///
    /// # Errors
    /// It has several stages.
    pub fn scene(&self) -> Result<Scene, Error> {
        scene::of_stage(&self.project, self.only_stage()?, &self.options)
    }

    fn only_stage(&self) -> Result<&stage::MapStage, Error> {
        if let [stage] = &self.stages[..] {
            return Ok(stage);
        }
        let (count, example) = (self.stages.len(), self.stages.first().map_or("", |it| &it.name));
        let why = format!(
            "a picture shows one stage, unlike a page, but there are {count}, such as {example}"
        );
        Err(Cause::needs(why, Remedy::Select).into())
    }

    /// One page that needs nothing else, with every stage, its events, flags and findings. Those come
    /// from the whole project, so [`errors`](Self::errors) may grow.
    ///
    /// # Errors
    /// One of a modder's own tables has a mistake.
    pub fn html(&mut self) -> Result<String, Error> {
        let (stages, unread) = stage::with_events(&self.project, std::mem::take(&mut self.stages))?;
        self.stages = stages;
        let (page, errors) = page::page(self)?;
        self.errors =
            self.errors.drain(..).chain(unread).chain(errors).unique_by(Error::to_string).collect();
        Ok(page)
    }
}
