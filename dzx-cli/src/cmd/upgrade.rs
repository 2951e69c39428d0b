//! `dzx upgrade`

use std::path::PathBuf;

use anyhow::ensure;
use dzx_core::{
    Project, Schemas, convert,
    files::{Lock, WriteOptions},
    project::{Destination, OpenOptions},
    schema::FORMAT,
    words::counted,
};

use crate::{args::is_stdout, console::Console, progress::watched};

const EXAMPLES: &str = "\
Examples:
  dzx upgrade room.ron                one text
  dzx upgrade stages/ --dry-run       list the texts of a tree that would change";

/// Rewrite layout text in the current format, with the same comments and bytes
#[derive(clap::Args)]
#[command(after_long_help = EXAMPLES)]
pub struct Upgrade {
    /// A layout's text, or a folder of them; it is changed in place
    #[arg(value_name = "TEXT")]
    path: PathBuf,

    /// List the files that would change, and write nothing
    #[arg(short = 'n', long)]
    dry_run: bool,
}

impl Upgrade {
    pub fn run(self, schemas: Schemas, console: &mut Console) -> anyhow::Result<()> {
        ensure!(!is_stdout(&self.path), "an upgrade changes files in place; give a path");
        let _lock = (!self.dry_run).then(|| Lock::acquire(&self.path)).transpose()?;
        let project =
            Project::open_with(&self.path, OpenOptions { schemas, ..Default::default() })?;
        let changes = console.keep_good(convert::upgrade(&project));
        ensure!(!console.has_failed(), "nothing was upgraded");
        if changes.is_empty() {
            console.summary(
                "no layout text has an old format; patches and schemas stay valid as they are",
            );
        } else if self.dry_run {
            changes.iter().for_each(|change| console.line(&change.location));
        } else {
            let write =
                |options: &WriteOptions| project.write(&changes, &Destination::InPlace, options);
            watched(console, WriteOptions::default(), write)?;
            let files = counted(changes.len(), "file");
            console.summary(format_args!("upgraded {files} to format {FORMAT}"));
        }
        Ok(())
    }
}
