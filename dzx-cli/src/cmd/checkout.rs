//! `dzx checkout`

use std::path::{Path, PathBuf};

use dzx_core::{
    Schemas,
    files::{Lock, WriteOptions, slashed},
    mods::{self, Wanted},
    project::Manifest,
};

use crate::{
    args::{IncludeArgs, SourceArgs, find_project},
    console::Console,
    progress::watched,
};

const EXAMPLES: &str = "\
What the project has already is left as it is.

Examples:
  dzx checkout --stage M_NewD2 --room 2                    a room's text
  dzx checkout --stage M_NewD2 --member events             the stage's event list
  dzx checkout --stage sea --room 44 --member model.bdl    a member that dzx has no text for
  dzx checkout res/Msg/bmgres.arc                          a whole file
  dzx checkout res/Stage/sea/Room44.arc --raw              a whole archive, for another editor";

/// Take text, a member or a file from the game into a project, to edit it there
#[derive(clap::Args)]
#[command(after_long_help = EXAMPLES)]
pub struct Checkout {
    /// Files, members or folders, by their paths on the disc, with archives as folders
    #[arg(value_name = "PATH")]
    paths: Vec<String>,

    /// The project, if it is not the current folder or one around that
    #[arg(short = 'C', long, value_name = "DIR")]
    project: Option<PathBuf>,

    /// Take the bytes as they are, not as text
    #[arg(long)]
    raw: bool,

    /// Replace what the project has with the game's, losing the edits in it
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    reading: SourceArgs,

    #[command(flatten)]
    include: IncludeArgs,
}

impl Checkout {
    pub fn run(mut self, schemas: Schemas, console: &mut Console) -> anyhow::Result<()> {
        // Every other command takes its source first.
        let is_project = |path: &String| Manifest::folder_of(Path::new(path)).is_some();
        if self.project.is_none() && self.paths.first().is_some_and(is_project) {
            self.project = Some(self.paths.remove(0).into());
        }
        let folder = find_project(self.project.as_deref())?;
        let _lock = Lock::acquire(&folder)?;
        let project = self.include.apply(self.reading.open_to_edit(&folder, schemas, console)?);
        let selection = self.reading.selection();
        let wanted = Wanted { selection, paths: self.paths, raw: self.raw, reset: self.force };
        let checkout = mods::checkout(&project, &wanted)?;
        let written = watched(console, WriteOptions::default(), |it| checkout.plan.commit(it))?;
        written
            .files
            .iter()
            .for_each(|path| console.summary(format_args!("wrote {}", slashed(path))));
        for path in &checkout.kept {
            console.summary(format_args!("{path} is in the project already"));
        }
        Ok(())
    }
}
