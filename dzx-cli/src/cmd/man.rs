//! `dzx man`

use std::path::PathBuf;

use anyhow::Context;
use clap::CommandFactory;
use dzx_core::{
    Schemas,
    files::{Job, Plan},
};

use crate::{Cli, console::Console, writing::write_plan};

const EXAMPLES: &str = "\
Examples:
  dzx man diff | man -l -                read one page
  dzx man -o ~/.local/share/man/man1     install them all";

/// Print the manual page of dzx or of one command, or write them all
#[derive(clap::Args)]
#[command(after_long_help = EXAMPLES)]
pub struct Man {
    /// The command whose page to print
    #[arg(conflicts_with = "output")]
    command: Option<String>,

    /// Write dzx.1 and a page for each command into this folder
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,

    /// Replace pages that dzx has no record of writing
    #[arg(long, requires = "output")]
    force: bool,
}

impl Man {
    pub fn run(self, _: Schemas, console: &mut Console) -> anyhow::Result<()> {
        let mut dzx = Cli::command().disable_help_subcommand(true);
        dzx.build();
        let Some(folder) = self.output else {
            let command = self.command.map_or(Ok(&dzx), |name| {
                dzx.find_subcommand(&name).with_context(|| {
                    format!("there is no command `{name}`; `dzx --help` lists them")
                })
            })?;
            console.raw(&page(command)?.1);
            return Ok(());
        };
        let pages = std::iter::once(&dzx).chain(dzx.get_subcommands()).map(page);
        let plan = Plan::texts(&folder, pages.collect::<anyhow::Result<Vec<_>>>()?);
        let job = Job { action: "man".into(), ..Job::default() };
        Ok(write_plan(&plan, Some(&job), self.force, &folder, console)?)
    }
}

/// The name of the page's file, and its roff.
fn page(command: &clap::Command) -> anyhow::Result<(String, String)> {
    let page =
        clap_mangen::Man::new(command.clone()).source(concat!("dzx ", env!("CARGO_PKG_VERSION")));
    let mut roff = Vec::new();
    page.render(&mut roff)?;
    Ok((page.get_filename(), String::from_utf8(roff)?))
}
