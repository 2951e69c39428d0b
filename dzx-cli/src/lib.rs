//! The `dzx` command as a function, which the binary and the Python package both call.
//!
//! The library for programs is `dzx-core`.

mod args;
mod cmd;
mod console;
mod editing;
mod launch;
mod lsp;
mod progress;
mod quoting;
mod server;
mod table;
mod writing;

use std::{ffi::OsString, path::PathBuf};

use clap::{ColorChoice, CommandFactory, Parser};

pub use args::game_named;
use console::Console;

const EXAMPLES: &str = "\
Examples:
  dzx dump Room44.arc -o room.ron
  dzx pack room.ron --into Room44.arc --in-place
  dzx dump game.rvz -o stages/
  dzx pack stages/ --into game.rvz -o mod.iso

Exit codes: 0 yes; 1 no (not exact, differs, no match, check errors); 2 could not do it.";

/// Turn the stage layouts of Zelda games into text and back, byte for byte
#[derive(Parser)]
#[command(name = "dzx", bin_name = "dzx", version, after_long_help = EXAMPLES, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: cmd::Command,

    /// Lay your own schemas over the built-in ones
    #[arg(
        long,
        global = true,
        value_name = "DIR",
        env = "DZX_SCHEMAS",
        hide_env_values = true,
        help_heading = "Global options"
    )]
    schemas: Option<OsString>,

    /// When to use colour
    #[arg(
        long,
        global = true,
        value_name = "WHEN",
        default_value = "auto",
        help_heading = "Global options"
    )]
    color: ColorChoice,

    /// Print no notes, summaries or progress
    #[arg(short, long, global = true, help_heading = "Global options")]
    quiet: bool,
}

/// Runs a command line, whose first word is the program, and gives the exit code. It takes over
/// signals, and ends the process itself after help or a mistake of usage.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    progress::survive_size_limit();
    let mut arguments = Vec::from_iter(arguments);
    let dropped = launch::dropped(arguments.get(1..).unwrap_or_default(), Cli::command);
    if dropped.is_some() {
        arguments = ["dzx", "edit"].map(OsString::from).into();
    } else if let Some(mistake) = quoting::mistake(&arguments) {
        let mut console = Console::new(ColorChoice::Auto, false);
        console.error(anyhow::anyhow!(mistake));
        return console.finish();
    }
    let cli = Cli::parse_from(arguments);
    let mut console = Console::new(cli.color, cli.quiet);
    // An empty variable counts as one that is not set.
    let folder = cli.schemas.filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let outcome = match dropped {
        Some(paths) => launch::run(paths, folder.as_deref(), &mut console),
        None => cli.command.run(folder.as_deref(), &mut console),
    };
    if let Err(error) = outcome {
        console.error(error);
    }
    console.finish()
}
