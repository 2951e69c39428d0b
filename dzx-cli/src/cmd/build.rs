//! `dzx build` and `dzx play`

use std::{ffi::OsString, path::PathBuf};

use anyhow::{Context, ensure};
use dzx_core::{
    Project, Schemas,
    files::{WriteOptions, slashed},
    mods::{self, Dolphin, Failure},
    project::{OpenOptions, OutputForm},
    words::counted,
};
use serde::Serialize;

use crate::{
    args::{find_project, note_copies},
    console::Console,
    progress::watched,
    writing::warn_of,
};

const BUILD: &str = "\
A build stops if the mod causes an error of `dzx check`. It never changes the game or the project.

Examples:
  dzx build                a folder for Riivolution, in .dzx/build
  dzx build -o out/        the same, somewhere else
  dzx build -o mod.iso     a whole GameCube image
  dzx build -o mod.dusk    a package for Dusklight, the port of Twilight Princess";

const PLAY: &str = "\
Dolphin is looked for where each system installs it. DZX_DOLPHIN names another.

Examples:
  dzx play
  dzx play -- --batch      without Dolphin's list of games";

// What both commands build.
#[derive(clap::Args)]
#[group(skip)]
struct ProjectArgs {
    /// The project, if it is not the current folder or one around that
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,

    /// Build from this copy of the game, not the project's
    #[arg(long, value_name = "GAME")]
    baseline: Option<PathBuf>,

    /// Replace an output even if it may hold someone's work
    #[arg(long)]
    force: bool,
}

/// Build a project: a folder for Riivolution, a GameCube image or a Dusklight package
#[derive(clap::Args)]
#[command(after_long_help = BUILD)]
pub struct Build {
    /// A folder, NEW.iso or NEW.dusk
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    /// Report the build, or each thing that stops it, as a line of JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    project: ProjectArgs,
}

/// Build a project, and start Dolphin with it over the untouched game
#[derive(clap::Args)]
#[command(after_long_help = PLAY)]
pub struct Play {
    /// Dolphin's program
    #[arg(long, value_name = "PATH")]
    dolphin: Option<PathBuf>,

    #[command(flatten)]
    project: ProjectArgs,

    /// Further arguments for Dolphin
    #[arg(last = true, value_name = "ARGUMENT")]
    arguments: Vec<OsString>,
}

#[derive(Serialize)]
struct Report<'a> {
    output: &'a str,
    form: OutputForm,
    files: &'a [String],
    written: Vec<String>,
    removed: Vec<String>,
    warnings: &'a [String],
}

impl ProjectArgs {
    fn open(&self, schemas: Schemas, console: &mut Console) -> anyhow::Result<Project> {
        let (folder, options) =
            (find_project(self.folder.as_deref())?, OpenOptions { schemas, game: None });
        let project = Project::open_mod(&folder, self.baseline.as_deref(), options)?;
        note_copies(&project, console);
        Ok(project)
    }
}

impl Build {
    pub fn run(self, schemas: Schemas, console: &mut Console) -> anyhow::Result<()> {
        console.set_json_with_mistakes(self.json);
        let project = self.project.open(schemas, console)?;
        finish(mods::build(&project, self.output.as_deref()), self.project.force, console)
    }
}

impl Play {
    pub fn run(self, schemas: Schemas, console: &mut Console) -> anyhow::Result<()> {
        let project = self.project.open(schemas, console)?;
        let dolphin = Dolphin::find(&project, self.dolphin.as_deref())?;
        finish(mods::build(&project, None), self.project.force, console)?;
        if console.has_failed() {
            return Ok(());
        }
        console.note(format_args!("starting {}", slashed(&dolphin.path)));
        let status = dolphin.start(&self.arguments)?.wait().context("waiting for Dolphin")?;
        ensure!(status.success(), "Dolphin ended with {status}");
        Ok(())
    }
}

/// Writes a build and says so, or says what stopped it.
pub fn finish(
    build: Result<mods::Build, Failure>,
    force: bool,
    console: &mut Console,
) -> anyhow::Result<()> {
    let mut build = match build {
        Ok(build) => build,
        Err(failure) => {
            report(failure, console);
            return Ok(());
        }
    };
    console.diagnostics(&build.warnings);
    let (output, form) = (slashed(&build.output), build.form);
    let files = Vec::from_iter(build.files().map(str::to_owned));
    let findings = std::mem::take(&mut build.findings);
    let options = WriteOptions { force, ..WriteOptions::default() };
    let done = watched(console, options, |options| build.write(options))?;
    let [written, removed] =
        [&done.files, &done.removed].map(|it| it.iter().map(|it| slashed(it)).collect());
    if console.is_json() {
        console.json(&Report {
            output: &output,
            form,
            files: &files,
            written,
            removed,
            warnings: &done.notes,
        });
    }
    let state = if done.files.is_empty() && done.removed.is_empty() {
        "nothing new to write to"
    } else {
        "built"
    };
    console.summary(format_args!(
        "{state} {output}: the mod has {} of the game",
        counted(files.len(), "file")
    ));
    warn_of(Ok(findings), console);
    Ok(())
}

fn report(Failure { errors, findings }: Failure, console: &mut Console) {
    errors.into_iter().for_each(|error| console.error(error));
    super::check::show(&findings, console);
    if !findings.is_empty() {
        console.fail(format_args!(
            "the mod causes {}, so nothing was written; `allow` in dzx.ron leaves a code out",
            counted(findings.len(), "error")
        ));
    }
}
