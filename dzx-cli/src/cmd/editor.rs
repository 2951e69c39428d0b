//! `dzx edit`

use std::path::{Path, PathBuf};

use anyhow::Context;
use dzx_core::{Schemas, map::Editor};

use crate::{
    args::{SourceArgs, find_project},
    console::Console,
    server::Server,
};

const EXAMPLES: &str = "\
It runs until Ctrl+C. Unsaved edits come back the next time. --stage and --room say what to show first.

Examples:
  dzx edit                                          the project in this folder
  dzx edit game.rvz --stage \"Dragon Roost Cavern\"   saving offers to make a project
  dzx edit Room44.arc                               saving writes this file";

/// Edit stages in your browser, from above and in 3D
#[derive(clap::Args, Default)]
#[command(after_long_help = EXAMPLES)]
pub struct Edit {
    /// A project, a layout, an archive, a folder or a disc image; without it, the project or folder here
    source: Option<PathBuf>,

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
    pub fn of(source: &Path) -> Self {
        Self { source: Some(source.to_owned()), ..Self::default() }
    }

    /// Serves the editor until the process ends.
    pub fn run(self, schemas: Schemas, console: &mut Console) -> anyhow::Result<()> {
        let path = self.source.or_else(|| find_project(None).ok()).unwrap_or_else(|| ".".into());
        let source = self.reading.open_to_edit(&path, schemas, console)?;
        let editor = Editor::open(&source, &self.reading.selection(), &journals()?)?;
        let server = Server::bind(editor, self.port.unwrap_or(0))?;
        console.line(server.address());
        console.flush();
        console.note("the editor runs until Ctrl+C, or this window closes; unsaved edits come back the next time");
        if !self.no_open
            && let Err(error) = opener::open_browser(server.address())
        {
            console.warning(format_args!(
                "no browser could be opened ({error}); open the address yourself"
            ));
        }
        server.run();
        Ok(())
    }
}

/// The folder in which unsaved edits are kept.
pub fn journals() -> anyhow::Result<PathBuf> {
    let home = std::env::home_dir().context("there is no home folder to keep unsaved edits in")?;
    Ok(home.join(".dzx").join("unsaved"))
}
