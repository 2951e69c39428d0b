//! `dzx merge`

use std::{
    cell::LazyCell,
    path::{Path, PathBuf},
    process::Command,
};

use dzx_core::{Game, Schemas, files::Job, merge, project::OpenOptions, words::counted};

use crate::{
    args::{game_parser, is_stdout},
    console::Console,
    writing::{WriteArgs, write_plan},
};

const EXAMPLES: &str = "\
Examples:
  dzx merge old.ron mine.ron yours.ron -o both.ron
  dzx merge Room0.arc mine/Room0.arc yours/Room0.arc --in-place

Exit code 1 means conflicts. Text then has git's markers around each, and a binary keeps OURS there.";

/// Merge two people's changes to one file
#[derive(clap::Args)]
#[command(after_long_help = EXAMPLES)]
pub struct Merge {
    /// The file that both started from: text, a binary or an archive
    base: PathBuf,

    /// One side's version; the result has its form, and --in-place replaces it
    ours: PathBuf,

    /// The other side's version
    theirs: PathBuf,

    /// The file's path in a git repository, whose history tells what else may have changed
    #[arg(long)]
    path: Option<String>,

    /// Trust that no other file holds an index that changes
    #[arg(long)]
    assume_complete: bool,

    /// The game, where it is not to be told from the files
    #[arg(long, value_parser = game_parser(), ignore_case = true)]
    game: Option<Game>,

    /// Print each conflict as a line of JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    writing: WriteArgs,
}

impl Merge {
    pub fn run(self, schemas: Schemas, console: &mut Console) -> anyhow::Result<()> {
        console.set_json(self.json);
        let (destination, _lock) =
            (self.writing.destination(&self.ours)?, self.writing.lock(&self.ours)?);
        let history = LazyCell::new(files_in_history);
        let other_files = || history.clone();
        let options = merge::Options {
            open: OpenOptions { schemas, game: self.game },
            path: self.path.as_deref(),
            other_files: self.path.as_ref().map(|_| &other_files as _),
            assume_complete: self.assume_complete,
        };
        let paths = [&self.base, &self.ours, &self.theirs].map(PathBuf::as_path);
        let (merged, plan) = merge::files(paths, &destination, &options)?;
        let is_printed = self.writing.output.as_deref().is_some_and(is_stdout);
        match &self.writing.output {
            _ if is_printed => console.binary(&merged.bytes)?,
            Some(output) => {
                let sources = paths.map(Path::to_owned).into();
                let job = Job { action: "merge".into(), sources, ..Job::default() };
                write_plan(&plan, Some(&job), self.writing.force, output, console)?;
            }
            None => drop(plan.commit(&Default::default())?),
        }
        report(&merged.conflicts, is_printed, console);
        Ok(())
    }
}

/// `is_aside` keeps them off standard output, which has the merged file.
pub fn report(conflicts: &[merge::Conflict], is_aside: bool, console: &mut Console) {
    for conflict in conflicts {
        match console.is_json() {
            _ if is_aside => console.warning(conflict),
            true => console.json(conflict),
            false => console.line(format_args!("conflict: {conflict}")),
        }
    }
    if !conflicts.is_empty() {
        console.note(format_args!("{} left to settle", counted(conflicts.len(), "conflict")));
        console.answer_no();
    }
}

/// Every path that some commit has. The branches being merged cannot have changed any other.
fn files_in_history() -> Option<Vec<String>> {
    let arguments =
        ["log", "--all", "--reflog", "-m", "--no-renames", "--format=", "--name-only", "-z"];
    let output =
        Command::new("git").args(arguments).output().ok().filter(|it| it.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).split('\0').map(str::to_owned).collect())
}
