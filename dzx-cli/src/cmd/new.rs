//! `dzx new`

use std::path::PathBuf;

use anyhow::{Context, anyhow, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use dzx_core::{
    Game, Kind, Project, Schemas,
    files::{Lock, Plan, WriteOptions, slashed},
    mods,
    project::OpenOptions,
    text,
};

use crate::{
    args::{find_project, game_parser, is_stdout, number, wants_json},
    console::Console,
    progress::watched,
    writing::write_plan,
};

const EXAMPLES: &str = "\
Examples:
  dzx new -o room.ron                           a Wind Waker room
  dzx new stage --game twilight-princess        print a stage file
  dzx new | dzx pack - -o room.dzr              straight to binary

In a project:
  dzx new stage Crypt                           a stage with one room
  dzx new room 1 --stage Crypt                  another room for it
  dzx new stage Crypt --from Cave08             a clone of a stage
  dzx new room 2 --stage Crypt --from sea/44    a clone of a room";

/// Start a minimal valid room or stage: as text, or with all its files in a project
#[derive(clap::Args)]
#[command(after_long_help = EXAMPLES)]
pub struct New {
    /// The kind of file
    #[arg(default_value = "room", value_parser = kind_parser(), ignore_case = true)]
    kind: Kind,

    /// The name of a stage, or the number of a room, to add to a project
    #[arg(value_name = "NAME|N", conflicts_with_all = ["game", "output", "json", "force"])]
    name: Option<String>,

    /// Clone this stage; or this room, given as N or STAGE/N
    #[arg(long, value_name = "ORIGINAL", requires = "name", help_heading = "In a project")]
    from: Option<String>,

    /// The stage that gets the room, unless the project adds only one
    #[arg(long, value_name = "NAME", requires = "name", help_heading = "In a project")]
    stage: Option<String>,

    /// The project, if it is not the current folder or one around that
    #[arg(short = 'C', long, value_name = "DIR", requires = "name", help_heading = "In a project")]
    project: Option<PathBuf>,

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
        if let Some(name) = &self.name {
            return self.in_project(name, schemas, console);
        }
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

    fn in_project(
        &self,
        name: &str,
        schemas: Schemas,
        console: &mut Console,
    ) -> anyhow::Result<()> {
        let folder = &find_project(self.project.as_deref())?;
        let _lock = Lock::acquire(folder)?;
        let project = Project::open_with(folder, OpenOptions { schemas, game: None })?;
        let room =
            |text: &str| number::<u8>(text).map_err(|why| anyhow!("{text:?} is no room: {why}"));
        let scaffold = match self.kind {
            Kind::Stage if self.stage.is_none() => {
                mods::new_stage(&project, name, self.from.as_deref())?
            }
            Kind::Room => {
                let from =
                    self.from.as_deref().map(|from| match from.rsplit_once(['/', '\\', ':']) {
                        Some((stage, number)) => room(number).map(|number| (Some(stage), number)),
                        None => room(from).map(|number| (None, number)),
                    });
                mods::new_room(&project, self.stage.as_deref(), room(name)?, from.transpose()?)?
            }
            _ => bail!("say `dzx new stage NAME`, or `dzx new room N --stage NAME`"),
        };
        let written =
            watched(console, WriteOptions::default(), |options| scaffold.plan.commit(options))?;
        for file in &written.files {
            console
                .summary(format_args!("wrote {}", slashed(file.strip_prefix(".").unwrap_or(file))));
        }
        scaffold.notes.iter().for_each(|note| console.note(note));
        Ok(())
    }
}
