//! `dzx map`

use std::path::PathBuf;

use anyhow::Context;
use clap::ValueEnum;
use dzx_core::{
    Schemas,
    diagnostic::Diagnostics,
    files::{Job, Plan},
    map::{self, Layer},
    query::Query,
};

use crate::{
    args::{SourceArgs, is_stdout},
    console::Console,
    writing::write_plan,
};

const EXAMPLES: &str = "\
With --baseline, what the mod added, moved, changed and removed is marked.

Examples:
  dzx map Room44.arc -o outset.svg                  a picture of one room
  dzx map game.rvz --stage sea --room 44 --layer 0 -o day.svg
  dzx map Room44.arc --where \"category = Chest\" -o chests.svg
  dzx map mod/ --baseline game.rvz --stage sea -o changes.svg
  dzx map Room44.arc -o outset.glb                  the room in 3D, as a backdrop for Blender
  dzx map game.rvz -o game.html                     a page to explore the whole game in";

/// Draw a room or a stage from above, or write a page to explore a game in
#[derive(clap::Args)]
#[command(after_long_help = EXAMPLES)]
pub struct Map {
    /// A layout, an archive, a folder or a disc image; - is standard input
    source: PathBuf,

    /// The picture (.svg), page (.html) or 3D scene (.glb) to write; - is standard output
    #[arg(short, long, value_name = "OUT", help_heading = "Output")]
    output: PathBuf,

    /// What to write, where the output's name does not say
    #[arg(long, ignore_case = true, help_heading = "Output")]
    format: Option<Format>,

    /// Replace an output that is not an untouched map of this source
    #[arg(long, help_heading = "Output")]
    force: bool,

    /// Only what the game loads on this layer; `none` is what always loads
    #[arg(long, value_name = "N")]
    layer: Option<Layer>,

    /// Only the entries that match
    #[arg(long = "where", value_name = "QUERY")]
    query: Option<String>,

    #[command(flatten)]
    reading: SourceArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Svg,
    #[value(alias = "htm")]
    Html,
    Glb,
}

impl Map {
    pub fn run(self, schemas: Schemas, console: &mut Console) -> anyhow::Result<()> {
        let named = || Format::from_str(self.output.extension()?.to_str()?, true).ok();
        let format = self.format.or_else(named).with_context(|| {
            format!(
                "{}: end the name in .svg, .html or .glb, or give --format",
                self.output.display()
            )
        })?;
        let in_query = |list| Diagnostics::new("query", self.query.as_deref().unwrap_or(""), list);
        let query = self.query.as_deref().map(Query::parse).transpose().map_err(in_query)?;
        let source = self.reading.open_whole(&self.source, schemas, console)?;
        let options = map::Options {
            selection: self.reading.selection(),
            layer: self.layer,
            query: query.as_ref(),
            baseline: None,
        };
        let mut map = map::Map::read(&source, options)?;
        if let Some(query) = &query {
            console.diagnostics(&in_query(query.warnings(&map.games())));
        }
        let text = match format {
            Format::Svg => map.svg(),
            Format::Html => map.html(),
            Format::Glb => return self.write_scene(map, console),
        };
        map.errors.into_iter().for_each(|error| console.error(error));
        let text = text?;

        if is_stdout(&self.output) {
            console.raw(&text);
            return Ok(());
        }
        self.write(Plan::text(&self.output, text), console)
    }

    fn write_scene(&self, map: map::Map, console: &mut Console) -> anyhow::Result<()> {
        let scene = map.scene();
        map.errors.into_iter().for_each(|error| console.error(error));
        let map::Scene { glb, errors, notes } = scene?;
        errors.into_iter().for_each(|error| console.error(error));
        // A backdrop with a model or a floor missing would mislead whoever builds on it.
        if console.has_failed() {
            return Ok(());
        }
        notes.iter().for_each(|note| console.warning(note));
        if is_stdout(&self.output) {
            return console.binary(&glb);
        }
        self.write(Plan::binary(&self.output, glb), console)
    }

    fn write(&self, plan: Plan, console: &mut Console) -> anyhow::Result<()> {
        // A picture holds no work, so any view of the source may replace any other.
        let job =
            Job { action: "map".into(), sources: vec![self.source.clone()], ..Job::default() };
        let plan = plan.with_inputs(self.reading.baseline());
        write_plan(&plan, Some(&job), self.force, &self.output, console)?;
        Ok(())
    }
}
