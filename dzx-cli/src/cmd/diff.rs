//! `dzx diff`

use std::path::{Path, PathBuf};

use clap::builder::styling::{AnsiColor, Style};
use dzx_core::{
    Project, Schemas,
    diff::{self, ChangeKind, Comparison, FileDiff},
    files::Plan,
    project::{Manifest, OtherDifference},
    words::counted,
};
use serde::Serialize;

use crate::{
    args::{SourceArgs, is_stdout},
    console::{Console, HEADING, Place},
    writing::write_plan,
};

const EXAMPLES: &str = "\
Each line is one entry: + added, - removed, ~ changed, > moved to another chunk, layer or index.
Padding, the order of chunks and the order of actors are ignored.

Examples:
  dzx diff Room44.arc edited/Room44.arc     what did the editor's user do?
  dzx diff .                                what does this project change?
  dzx diff game.rvz mod/                    what does this mod change?
  dzx diff mod/ --baseline game.rvz         the same
  dzx diff game.rvz room.ron --stage sea --room 44
  dzx diff . --patch -o mod.ron             share it without the game's files

Exit codes: 0 no difference; 1 they differ, also when a patch was written; 2 could not compare.";

/// Show what differs between two sources, by meaning and not by bytes
#[derive(clap::Args)]
#[command(after_long_help = EXAMPLES)]
pub struct Diff {
    /// The old layout, text, archive, folder or disc image; - is standard input
    #[arg(value_name = "A")]
    old: PathBuf,

    /// The new one, which may hold only the files that it changes. Without it, A is compared with its --baseline, or a project with its game
    #[arg(value_name = "B")]
    new: Option<PathBuf>,

    /// Write the changes as a patch for `dzx apply`
    #[arg(long, conflicts_with = "json", help_heading = "Output")]
    patch: bool,

    /// Write the patch here, and not to standard output
    #[arg(short, long, value_name = "FILE", requires = "patch", help_heading = "Output")]
    output: Option<PathBuf>,

    /// Replace a FILE that differs
    #[arg(long, requires = "output", help_heading = "Output")]
    force: bool,

    /// Take both as complete: a layout that one lacks was added or removed
    #[arg(long)]
    whole: bool,

    /// Ignore rotations that only an editor's rounding changed
    #[arg(long)]
    ignore_drift: bool,

    /// Print a line of JSON for each change
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    reading: SourceArgs,
}

#[derive(Serialize)]
struct Report<'a, T> {
    #[serde(flatten)]
    place: Place<'a>,
    old_file: Option<&'a str>,
    #[serde(flatten)]
    change: T,
}

/// A whole layout that came or went.
#[derive(Serialize)]
struct WholeFile {
    change: ChangeKind,
    chunk: (),
    index: (),
}

impl Diff {
    pub fn run(self, schemas: Schemas, console: &mut Console) -> anyhow::Result<()> {
        console.set_json(self.json);
        let paths = self.paths();
        anyhow::ensure!(
            self.new.is_none() && self.reading.baseline().is_none()
                || paths.iter().any(|path| !is_stdout(path)),
            "only one of A and B can be standard input"
        );
        let [old, new] = &self.open(schemas, console)?[..] else { return Ok(()) };
        let options = diff::Options {
            selection: self.reading.selection(),
            whole: self.whole,
            ignore_drift: self.ignore_drift,
        };
        let mut comparison = Comparison::between(old, new, &options);
        comparison.errors.drain(..).for_each(|error| console.error(error));
        if !comparison.files.is_empty() || !comparison.others.is_empty() {
            console.answer_no();
        }
        if !self.patch {
            comparison.files.iter().for_each(|file| report(&comparison, file, console));
            comparison.others.iter().for_each(|other| report_other(other, console));
            summarise(&comparison, console);
        } else if !console.has_failed() {
            self.write_patch(&comparison, console)?;
        }
        add_notes(&comparison, console);
        Ok(())
    }

    /// Opens the old source and the new, as far as that can be done.
    fn open(&self, schemas: Schemas, console: &mut Console) -> anyhow::Result<Vec<Project>> {
        let open = match (&self.new, self.reading.baseline()) {
            (Some(_), _) => SourceArgs::open_whole,
            _ if Manifest::folder_of(&self.old).is_some() => {
                let project = self.reading.open_whole(&self.old, schemas, console)?;
                let game = project.baseline().cloned();
                return Ok(game.into_iter().chain([project.without_baseline()]).collect());
            }
            (_, Some(_)) => SourceArgs::open_alone,
            _ => anyhow::bail!("say what to compare it with: a second source, or --baseline GAME"),
        };
        let sources = self.paths().map(|path| open(&self.reading, path, schemas, console));
        Ok(console.keep_good(sources))
    }

    /// The old source and the new.
    fn paths(&self) -> [&Path; 2] {
        match (&self.new, self.reading.baseline()) {
            (None, Some(game)) => [game, &self.old],
            (new, _) => [&self.old, new.as_ref().unwrap_or(&self.old)],
        }
    }

    fn write_patch(&self, comparison: &Comparison, console: &mut Console) -> anyhow::Result<()> {
        let patch = comparison.to_patch()?;
        for what in patch.left_out() {
            console.warning(format_args!("the patch is incomplete: it cannot carry {what}"));
        }
        let text = patch.to_string();
        let Some(path) = self.output.as_ref().filter(|path| !is_stdout(path)) else {
            console.raw(&text);
            return Ok(());
        };
        summarise(comparison, console);
        let job = self.reading.job("diff --patch", &self.paths(), &[]);
        write_plan(&Plan::text(path, text), Some(&job), self.force, path, console)?;
        Ok(())
    }
}

/// Prints a change to a line, in its colour.
pub fn print(changes: &[(ChangeKind, String)], console: &mut Console) {
    for (kind, change) in changes {
        for line in change.lines() {
            console.raw(&(console.paint(style(*kind), line) + "\n"));
        }
    }
}

fn style(kind: ChangeKind) -> Style {
    match kind {
        ChangeKind::Added => AnsiColor::Green.on_default(),
        ChangeKind::Removed => AnsiColor::Red.on_default(),
        ChangeKind::Changed => AnsiColor::Yellow.on_default(),
        ChangeKind::Moved => AnsiColor::Cyan.on_default(),
    }
}

fn report(comparison: &Comparison, file: &FileDiff, console: &mut Console) {
    let [old, new] = [&file.old, &file.new].map(|side| side.as_ref().map(|it| &it.location));
    let (location, heading, kind) = match (old, new) {
        (Some(old), Some(new)) => (new, format!("{old} → {new}"), None),
        (None, Some(new)) => (new, format!("{new}: added"), Some(ChangeKind::Added)),
        (Some(old), None) => (old, format!("{old}: removed"), Some(ChangeKind::Removed)),
        (None, None) => return,
    };
    if !console.is_json() {
        console.raw(&(console.paint(HEADING, &heading) + "\n"));
        return print(&comparison.lines(file), console);
    }
    let old_file = old.map(|old| old.path());
    if let Some(change) = kind {
        let change = WholeFile { change, chunk: (), index: () };
        console.json(&Report { place: location.into(), old_file, change });
    }
    for change in &file.diff.changes {
        console.json(&Report { place: location.into(), old_file, change });
    }
}

/// Prints a file that differs and is no layout.
pub fn report_other(other: &OtherDifference, console: &mut Console) {
    if console.is_json() {
        console.json(other);
    } else {
        console.raw(&(console.paint(HEADING, &other.to_string()) + "\n"));
    }
}

fn summarise(comparison: &Comparison, console: &mut Console) {
    let tally = comparison.tally();
    match (comparison.files.len(), comparison.same) {
        (0, _) => {}
        (1, 0) => console.summary(tally),
        (differ, same) => console
            .summary(format_args!("{tally} in {differ} of {}", counted(differ + same, "layout"))),
    }
}

fn add_notes(comparison: &Comparison, console: &mut Console) {
    let drifted: usize = comparison.files.iter().map(|file| file.diff.drifted()).sum();
    if drifted > 0 {
        console.note(format_args!(
            "{} may be only an editor's rounding; --ignore-drift leaves that out",
            counted(drifted, "changed rotation")
        ));
    }
    if comparison.left_out > 0 && !console.has_failed() {
        console.note(format_args!(
            "left out {} that only one side has; --whole lists them",
            counted(comparison.left_out, "layout")
        ));
    }
}
