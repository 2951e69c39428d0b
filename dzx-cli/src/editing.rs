//! What `set`, `add`, `remove` and `apply` share: running patches, and saying what they did.

use std::path::Path;

use dzx_core::{
    Schemas, Value,
    diff::Diff,
    files::{Job, WriteOptions},
    patch::{self, Choice, Command, Options, Patch},
};
use serde::Serialize;

use crate::{
    args::SourceArgs,
    console::{Console, Place},
    writing::{WriteArgs, report_members, warn_of},
};

// What every edit takes.
#[derive(clap::Args)]
#[group(skip)]
pub struct EditArgs {
    /// Show what would change, and write nothing
    #[arg(short = 'n', long)]
    dry_run: bool,

    /// Trust that no file outside SOURCE, and no damaged one, uses an index that
    /// shifts or a flag that is chosen
    #[arg(long)]
    assume_complete: bool,

    /// Report each changed layout, each choice and each failing step of a patch as a line of JSON
    #[arg(long)]
    pub json: bool,

    #[command(flatten)]
    writing: WriteArgs,

    #[command(flatten)]
    reading: SourceArgs,
}

#[derive(Serialize)]
struct ChoiceReport<'a> {
    #[serde(flatten)]
    place: Option<Place<'a>>,
    chunk: String,
    field: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    chosen: Option<&'a Value<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    dropped: Option<&'a Value<'a>>,
    message: &'a str,
}

#[derive(Serialize)]
struct DryReport<'a, T> {
    #[serde(flatten)]
    place: Place<'a>,
    #[serde(flatten)]
    tally: dzx_core::layout::Tally,
    changes: T,
}

impl EditArgs {
    pub fn run_one(
        &self,
        path: &Path,
        command: Command,
        schemas: Schemas,
        console: &mut Console,
    ) -> anyhow::Result<()> {
        let job = self.job(&command.to_string(), path, &[]);
        self.run(&job, &[command.finish()?], Options::default(), schemas, console)
    }

    /// `inputs` are the files that the patches and their variables came from.
    pub fn job(&self, action: &str, source: &Path, inputs: &[&Path]) -> Job {
        self.reading.job(action, &[source], inputs)
    }

    pub fn run(
        &self,
        job: &Job,
        patches: &[Patch],
        options: Options,
        schemas: Schemas,
        console: &mut Console,
    ) -> anyhow::Result<()> {
        let path = &job.sources[0];
        console.set_json(self.json);
        let _lock = if self.dry_run { None } else { self.writing.lock(path)? };
        let source = self.reading.open_to_edit(path, schemas, console)?;
        let source = self.writing.exclude_from(source.narrow(&self.reading.selection()));
        let options = Options { assume_complete: self.assume_complete, ..options };
        let applied = patch::apply(&source, patches, &options)?;
        console.diagnostics(&applied.warnings);
        if self.dry_run {
            report_members(&applied.members, console);
            show(&applied.edits, !applied.members.is_empty(), console);
            let changes: Vec<_> = applied.edits.into_iter().map(|edit| edit.change).collect();
            warn_of(dzx_core::check::newly_caused(&source, &changes), console);
        } else {
            let edits = applied.edits.into_iter().map(|edit| (edit.change, edit.tally));
            let (job, exclusive) = (Some(job), applied.exclusive);
            let writing = WriteOptions { job, exclusive, ..WriteOptions::default() };
            self.writing.commit_with(&source, edits, &applied.members, writing, console)?;
        }
        applied.choices.iter().for_each(|choice| self.report(choice, console));
        Ok(())
    }

    fn report(&self, choice: &Choice, console: &mut Console) {
        if self.writing.output.as_deref().is_some_and(crate::args::is_stdout) && !self.dry_run {
            console.note(choice);
        } else if console.is_json() {
            console.json(&ChoiceReport {
                place: choice.location.as_ref().map(Place::from),
                chunk: choice.chunk.to_string(),
                field: &choice.field,
                chosen: (!choice.is_dropped).then_some(&choice.value),
                dropped: choice.is_dropped.then_some(&choice.value),
                message: &choice.message,
            });
        } else {
            console.line(choice);
        }
    }
}

fn show(edits: &[patch::Edited], has_members: bool, console: &mut Console) {
    for patch::Edited { change, tally, old, new } in edits {
        let diff = Diff::between(old, new);
        if console.is_json() {
            console.json(&DryReport {
                place: (&change.location).into(),
                tally: *tally,
                changes: &diff.changes,
            });
        } else {
            console.line(format_args!("{}: {tally}", change.location));
            crate::cmd::diff::print(&diff.lines(Some([(old, None), (new, None)])), console);
        }
    }
    console.summary(if edits.is_empty() && !has_members {
        "no layout differs"
    } else {
        "nothing was written"
    });
}
