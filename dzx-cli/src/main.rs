//! The `dzx` command.

mod args;
mod cmd;
mod console;
mod editing;
mod progress;
mod table;
mod writing;

use std::{path::PathBuf, process::ExitCode};

use clap::{ColorChoice, Parser};
use dzx_core::Schemas;

use console::Console;

/// A scan makes many small allocations on every core, which this does a tenth faster.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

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
    schemas: Option<std::ffi::OsString>,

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

fn main() -> ExitCode {
    progress::survive_size_limit();
    let cli = Cli::parse();
    let mut console = Console::new(cli.color, cli.quiet);
    // An empty variable counts as one that is not set.
    let folder = cli.schemas.filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let schemas = folder.map_or_else(|| Ok(Schemas::builtin()), Schemas::with_folder);
    let outcome =
        schemas.map_err(Into::into).and_then(|schemas| cli.command.run(schemas, &mut console));
    if let Err(error) = outcome {
        console.error(error);
    }
    console.finish()
}
