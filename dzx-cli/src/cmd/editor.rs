//! `dzx edit`

use std::path::PathBuf;

use anyhow::Context;
use dzx_core::{Project, Schemas, map::Editor, project::Selection};

use crate::{args::SourceArgs, console::Console, server::Server};

const EXAMPLES: &str = "\
It runs until Ctrl+C. Unsaved edits come back the next time. --stage and --room say what to show first.

Examples:
  dzx edit                                          the project in this folder
  dzx edit game.rvz --stage \"Dragon Roost Cavern\"   saving offers to make a project
  dzx edit Room44.arc                               saving writes this file";

/// Edit stages in your browser, from above and in 3D
#[derive(clap::Args)]
#[command(after_long_help = EXAMPLES)]
pub struct Edit {
    /// A project, a layout, an archive, a folder or a disc image
    #[arg(default_value = ".")]
    source: PathBuf,

    /// Only print the address, and open no browser
    #[arg(long)]
    no_open: bool,

    /// The port of 127.0.0.1 to listen on, in place of any that is free
    #[arg(long, value_name = "N")]
    port: Option<u16>,

    #[command(flatten)]
    reading: SourceArgs,
}

impl Edit {
    pub fn run(self, schemas: Schemas, console: &mut Console) -> anyhow::Result<()> {
        let source = self.reading.open_whole(&self.source, schemas, console)?;
        start(&source, &self.reading.selection(), self.port, !self.no_open, console)
    }
}

/// Serves the editor until the process ends.
pub fn start(
    source: &Project,
    first: &Selection,
    port: Option<u16>,
    opens_browser: bool,
    console: &mut Console,
) -> anyhow::Result<()> {
    let home = std::env::home_dir().context("there is no home folder to keep unsaved edits in")?;
    let editor = Editor::open(source, first, &home.join(".dzx").join("unsaved"))?;
    let server = Server::bind(editor, port.unwrap_or(0))?;
    console.line(server.address());
    console.flush();
    console.note("the editor runs until Ctrl+C; unsaved edits come back the next time");
    if opens_browser && let Err(error) = opener::open_browser(server.address()) {
        console.warning(format_args!(
            "no browser could be opened ({error}); open the address yourself"
        ));
    }
    server.run();
    Ok(())
}
