//! Arguments that several subcommands share.

use std::path::{Path, PathBuf};

use anyhow::bail;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use dzx_core::{
    Game, Schemas, check,
    layout::Tally,
    source::{self, Change, Destination, Room, Selection, Source, Writing},
};
use serde::Serialize;

use crate::{
    cmd::check::warn_of,
    console::{Console, Place, counted},
    progress::watched,
};

/// Parses a game's name, in full or by its initials.
pub fn game_parser() -> impl TypedValueParser<Value = Game> {
    const ALIASES: [[&str; 2]; Game::ALL.len()] = [
        ["ww", "WindWaker"],
        ["tp", "TwilightPrincess"],
        ["ss", "SkywardSword"],
        ["oot", "OcarinaOfTime"],
    ];
    let value = |game: Game| PossibleValue::new(game.slug()).aliases(ALIASES[game as usize]);
    PossibleValuesParser::new(Game::ALL.map(value)).try_map(move |name| {
        Game::ALL.into_iter().find(|&game| value(game).matches(&name, true)).ok_or("no such game")
    })
}

/// Parses a whole number, in any form that layout text takes.
pub fn number<T: TryFrom<i64>>(text: &str) -> Result<T, &'static str> {
    match dzx_core::text::read_value(text) {
        Ok(dzx_core::Value::Int(number)) => number.try_into().or(Err("it is out of range")),
        _ => Err("expected a whole number, such as 42 or 0x2A"),
    }
}

// How a SOURCE is read and narrowed. A doc comment here would become the subcommand's help.
#[derive(clap::Args)]
#[group(skip)]
pub struct SourceArgs {
    /// Only this stage, by its folder or its English name
    #[arg(long, value_name = "NAME", help_heading = "Source")]
    stage: Option<String>,

    /// Only this room's file; `none` is the stage file
    #[arg(long, value_name = "N", help_heading = "Source")]
    room: Option<Room>,

    /// Only the layouts whose path ends in this, such as room3.dzs
    #[arg(long, value_name = "PATH", help_heading = "Source")]
    member: Option<String>,

    /// The game, where it is not to be told from the files
    #[arg(long, value_parser = game_parser(), ignore_case = true, help_heading = "Source")]
    game: Option<Game>,
}

impl SourceArgs {
    pub fn selection(&self) -> Selection {
        Selection { stage: self.stage.clone(), room: self.room, member: self.member.clone() }
    }

    /// Opens a SOURCE, narrowed.
    pub fn open(&self, path: &Path, schemas: Schemas) -> Result<Source, source::Error> {
        Ok(self.open_whole(path, schemas)?.narrow(&self.selection()))
    }

    /// Opens a SOURCE without narrowing it.
    pub fn open_whole(&self, path: &Path, schemas: Schemas) -> Result<Source, source::Error> {
        Source::open_with(path, source::Options { schemas, game: self.game })
    }
}

// Where a changed SOURCE goes.
#[derive(clap::Args)]
#[group(skip)]
pub struct WriteArgs {
    /// Write here: a file, a folder for the changed files, NEW.iso, or - for standard output
    #[arg(short, long, value_name = "OUT", help_heading = "Output")]
    pub output: Option<PathBuf>,

    /// Change the source's own files
    #[arg(long, conflicts_with = "output", help_heading = "Output")]
    pub in_place: bool,

    /// Replace an output even if it may hold someone's work
    #[arg(long, help_heading = "Output")]
    pub force: bool,
}

/// Whether an output's path means standard output.
pub fn is_stdout(path: &Path) -> bool {
    path.as_os_str() == "-"
}

#[derive(Serialize)]
struct EditReport<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    #[serde(flatten)]
    tally: Tally,
}

impl WriteArgs {
    /// Call this before long work, to refuse a command line that says nowhere.
    pub fn destination(&self) -> anyhow::Result<Destination> {
        match &self.output {
            Some(path) => Ok(Destination::Path(path.clone())),
            None if self.in_place => Ok(Destination::InPlace),
            None => bail!("say where the result goes: -o OUT, or --in-place to change the source"),
        }
    }

    /// Writes the edits as one transaction, and reports what each did. `writing` gives the other
    /// inputs and the rule for a mod's folder.
    pub fn commit(
        &self,
        source: &Source,
        edits: impl IntoIterator<Item = (Change, Tally)>,
        writing: Writing,
        console: &mut Console,
    ) -> anyhow::Result<()> {
        let (changes, tallies): (Vec<_>, Vec<_>) = edits.into_iter().unzip();
        let made: Vec<_> =
            changes.iter().zip(tallies).filter(|(change, _)| change.changes_anything()).collect();
        let destination = self.destination()?;
        let caused = check::newly_caused(source, &changes);
        if self.output.as_deref().is_some_and(is_stdout) {
            console.binary(&source.to_bytes(&changes)?)?;
            made.iter().for_each(|(change, tally)| {
                console.note(format_args!("{}: {tally}", change.location))
            });
            warn_of(caused, console);
            return Ok(());
        }

        let writing = Writing { force: self.force, ..writing };
        let written =
            watched(console, writing, |writing| source.write(&changes, &destination, writing))?;
        for &(change, tally) in &made {
            if console.is_json() {
                console.json(&EditReport { place: (&change.location).into(), tally });
            } else {
                console.summary(format_args!("{}: {tally}", change.location));
            }
        }
        if made.is_empty() {
            console.summary("no layout differs");
        }
        if let Some(output) = &self.output {
            report_written(&written.files, output, console);
        }
        warn_of(caused, console);
        Ok(())
    }
}

/// Says what an `-o` received.
pub fn report_written(files: &[PathBuf], output: &Path, console: &mut Console) {
    match files {
        [] => console.summary(format_args!("nothing new to write to {}", output.display())),
        [only] => console.summary(format_args!("wrote {}", only.display())),
        _ => console.summary(format_args!(
            "wrote {} to {}",
            counted(files.len(), "file"),
            output.display()
        )),
    }
}
