//! `dzx rebase`

use std::path::PathBuf;

use dzx_core::{
    Project, Schemas,
    files::{Lock, slashed},
    mods,
    project::OpenOptions,
    words::counted,
};

use crate::{args::find_project, console::Console};

const EXAMPLES: &str = "\
Examples:
  dzx init europe.rvz    first make the new release the project's game
  dzx rebase usa.rvz     then name the one that its files were taken from

Exit code 1 means conflicts. Text then has git's markers around each: ours is the mod, theirs the new release.";

/// Carry a project's files over to another release of the game
#[derive(clap::Args)]
#[command(after_long_help = EXAMPLES)]
pub struct Rebase {
    /// The release that the project's files were taken from
    old_game: PathBuf,

    /// The project, if it is not the current folder or one around that
    #[arg(short = 'C', long, value_name = "DIR")]
    project: Option<PathBuf>,

    /// The new release, if it is not the project's game
    #[arg(long, value_name = "GAME")]
    baseline: Option<PathBuf>,

    /// Say what would change, and write nothing
    #[arg(short = 'n', long)]
    dry_run: bool,

    /// Print each conflict as a line of JSON
    #[arg(long)]
    json: bool,
}

impl Rebase {
    pub fn run(self, schemas: Schemas, console: &mut Console) -> anyhow::Result<()> {
        console.set_json(self.json);
        let folder = find_project(self.project.as_deref())?;
        let _lock = Lock::acquire(&folder)?;
        let options = OpenOptions { schemas, game: None };
        let project = Project::open_mod(&folder, self.baseline.as_deref(), options)?;
        let rebased = mods::rebase(&project, &self.old_game)?;
        if !self.dry_run {
            rebased.plan.commit(&Default::default())?;
        }
        rebased
            .merged
            .iter()
            .for_each(|it| console.summary(format_args!("merged {}", slashed(it))));
        super::merge::report(&rebased.conflicts, false, console);
        match rebased.plan.files().count() {
            _ if self.dry_run => console.summary("nothing was written"),
            0 => console.summary("nothing to carry over"),
            count => console.summary(format_args!("carried {} over", counted(count, "file"))),
        }
        Ok(())
    }
}
