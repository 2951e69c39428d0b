//! Arguments that several subcommands share.

use std::path::Path;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use dzx_core::{
    Game, Schemas,
    source::{self, Room, Selection, Source},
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

/// Whether an output's path means standard output.
pub fn is_stdout(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Whether a dump is JSON: because `--json` says so, or the name of its output.
pub fn wants_json(flag: bool, output: Option<&Path>) -> bool {
    let extension = output.filter(|path| !path.is_dir()).and_then(Path::extension);
    flag || extension.is_some_and(|it| it.eq_ignore_ascii_case("json"))
}
