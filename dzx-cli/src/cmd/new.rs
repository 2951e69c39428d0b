//! `dzx new`

use std::path::PathBuf;

use anyhow::Context;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use dzx_core::{Game, Kind, Schemas, files::Plan, text};

use crate::{
    args::{game_parser, is_stdout, wants_json},
    console::Console,
    writing::write_plan,
};

const EXAMPLES: &str = "\
Examples:
  dzx new -o room.ron                           a Wind Waker room
  dzx new stage --game twilight-princess        print a stage file
  dzx new | dzx pack - -o room.dzr              straight to binary";

/// Start a minimal valid room or stage, as text
#[derive(clap::Args)]
#[command(after_long_help = EXAMPLES)]
pub struct New {
    /// The kind of file
    #[arg(default_value = "room", value_parser = kind_parser(), ignore_case = true)]
    kind: Kind,

    /// The game
    #[arg(long, default_value = "wind-waker", value_parser = game_parser(), ignore_case = true)]
    game: Game,

    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    /// Write JSON instead of RON, as an OUT that ends in .json does
    #[arg(long)]
    json: bool,

    /// Replace a file that differs
    #[arg(long)]
    force: bool,
}

fn kind_parser() -> impl TypedValueParser<Value = Kind> {
    PossibleValuesParser::new(["room", "stage", "map"]).try_map(|name| {
        Kind::ALL
            .into_iter()
            .find(|kind| kind.to_string().eq_ignore_ascii_case(&name))
            .ok_or("no such kind")
    })
}

impl New {
    pub fn run(self, schemas: Schemas, console: &mut Console) -> anyhow::Result<()> {
        let (game, kind) = (self.game, self.kind);
        let layout = text::template(schemas, game, kind)
            .with_context(|| format!("{game} has no file of kind {kind}"))?;
        let json = wants_json(self.json, self.output.as_deref());
        let text = text::write(&layout, &text::Options { json, ..Default::default() });
        match self.output.filter(|path| !is_stdout(path)) {
            None => console.raw(&text),
            Some(path) => write_plan(&Plan::text(&path, text), None, self.force, &path, console)?,
        }
        Ok(())
    }
}
