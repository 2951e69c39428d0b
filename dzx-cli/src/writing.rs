//! Where a changed source goes, and what is said about the write.

use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use dzx_core::{
    Error, Project,
    check::{self, Finding},
    files::{Job, Lock, Plan, WriteOptions, slashed},
    layout::Tally,
    mods,
    project::{Change, Destination, Manifest, MemberChange},
    words::counted,
};
use serde::Serialize;

use crate::{
    args::is_stdout,
    console::{Console, Place},
    progress::watched,
};

// Where a changed SOURCE goes.
#[derive(clap::Args)]
#[group(skip)]
pub struct WriteArgs {
    /// Write here: a file, a folder for the changed files, NEW.iso, or - for standard output
    #[arg(short, long, value_name = "OUT", help_heading = "Output")]
    pub output: Option<PathBuf>,

    /// Change the source's own files, as is done without it in a project
    #[arg(long, conflicts_with = "output", help_heading = "Output")]
    pub in_place: bool,

    /// Replace an output even if it may hold someone's work
    #[arg(long, help_heading = "Output")]
    pub force: bool,
}

#[derive(Serialize)]
struct EditReport<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    #[serde(flatten)]
    tally: Tally,
}

impl WriteArgs {
    /// Call this before long work, to refuse a command line that says nowhere.
    pub fn destination(&self, source: &Path) -> anyhow::Result<Destination> {
        match &self.output {
            Some(path) => Ok(Destination::Path(path.clone())),
            None if self.in_place || Manifest::folder_of(source).is_some() => {
                Ok(Destination::InPlace)
            }
            None => bail!("say where the result goes: -o OUT, or --in-place to change the source"),
        }
    }

    /// Makes other runs that write to the same place wait. Take it before reading the source.
    pub fn lock(&self, source: &Path) -> anyhow::Result<Option<Lock>> {
        let place = match self.destination(source)? {
            Destination::InPlace => Manifest::folder_of(source).unwrap_or(source).to_owned(),
            Destination::Path(path) => path,
        };
        Ok((!is_stdout(&place)).then(|| Lock::acquire(&place)).transpose()?)
    }

    /// The source without this command's earlier output, if that lies within it.
    pub fn exclude_from(&self, source: Project) -> Project {
        match &self.output {
            Some(output) => source.without_output(output),
            None => source,
        }
    }

    /// Writes the edits as one transaction, and reports what each did.
    pub fn commit(
        &self,
        source: &Project,
        edits: impl IntoIterator<Item = (Change, Tally)>,
        writing: WriteOptions,
        console: &mut Console,
    ) -> anyhow::Result<()> {
        self.commit_with(source, edits, &[], writing, console)
    }

    /// The same, and adds and removes whole members too.
    pub fn commit_with(
        &self,
        source: &Project,
        edits: impl IntoIterator<Item = (Change, Tally)>,
        members: &[MemberChange],
        writing: WriteOptions,
        console: &mut Console,
    ) -> anyhow::Result<()> {
        let (changes, tallies): (Vec<_>, Vec<_>) = edits.into_iter().unzip();
        let made: Vec<_> =
            changes.iter().zip(tallies).filter(|(change, _)| change.changes_anything()).collect();
        let destination = self.destination(source.path())?;
        let caused = check::newly_caused(source, &changes);
        if self.output.as_deref().is_some_and(is_stdout) {
            ensure!(
                !console.is_json(),
                "--json and `-o -` both need standard output; give -o a file"
            );
            print_file(source.to_bytes_with(&changes, members)?, console)?;
            members.iter().for_each(|member| console.note(member));
            made.iter().for_each(|(change, tally)| {
                console.note(format_args!("{}: {tally}", change.location))
            });
            warn_of(caused, console);
            return Ok(());
        }

        let undone = mods::undone_by_patches(source, &changes);
        let writing = WriteOptions { force: self.force, ..writing };
        let written = watched(console, writing, |writing| {
            source.write_with(&changes, members, &destination, writing)
        })?;
        report_members(members, console);
        for &(change, tally) in &made {
            let location = &change.location;
            let file = &if self.output.is_none() {
                source.stored_path(location)
            } else {
                location.to_string()
            };
            if console.is_json() {
                console.json(&EditReport { place: Place { file, ..location.into() }, tally });
            } else {
                console.summary(format_args!("{file}: {tally}"));
            }
        }
        if made.is_empty() && members.is_empty() {
            console.summary("no layout differs");
        }
        if let Some(output) = &self.output {
            report_written(&written.files, output, console);
        }
        warn_of(caused, console);
        undone.iter().for_each(|warning| console.warning(warning));
        Ok(())
    }
}

pub fn report_members(members: &[MemberChange], console: &mut Console) {
    for member in members {
        if console.is_json() { console.json(member) } else { console.summary(member) }
    }
}

/// Sends a file to standard output, and the notes about it to standard error.
pub fn print_file(
    (bytes, notes): (Vec<u8>, Vec<String>),
    console: &mut Console,
) -> anyhow::Result<()> {
    console.binary(&bytes)?;
    notes.iter().for_each(|note| console.warning(note));
    Ok(())
}

/// Writes the output of a job that is no edit, and says what `-o` received.
pub fn write_plan(
    plan: &Plan,
    job: Option<&Job>,
    force: bool,
    output: &Path,
    console: &mut Console,
) -> Result<(), Error> {
    let options = WriteOptions { force, job, ..WriteOptions::default() };
    let written = watched(console, options, |options| plan.commit(options))?;
    report_written(&written.files, output, console);
    Ok(())
}

fn report_written(files: &[PathBuf], output: &Path, console: &mut Console) {
    match files {
        [] => console.summary(format_args!("nothing new to write to {}", slashed(output))),
        [only] => console.summary(format_args!("wrote {}", slashed(only))),
        _ => console.summary(format_args!(
            "wrote {} to {}",
            counted(files.len(), "file"),
            slashed(output)
        )),
    }
}

/// Shows the errors that an edit causes. The edit stands, and the exit code stays.
pub fn warn_of(findings: Result<Vec<Finding>, Error>, console: &mut Console) {
    match findings {
        Ok(findings) => {
            for finding in findings {
                let rule = &finding.rule;
                console.warning(format_args!("this edit causes {finding}"));
                console.note(format_args!("in the game: {} Cure: {}", rule.effect, rule.cure));
            }
        }
        Err(error) => {
            match error.diagnostics() {
                Some(mistakes) => console.diagnostics(mistakes),
                None => console.warning(error),
            }
            console.warning("the edit was not checked, because the rules have mistakes");
        }
    }
}
