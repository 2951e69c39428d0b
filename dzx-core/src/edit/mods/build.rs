//! Builds a mod: from its files and its game to what a player loads.

use std::path::{Path, PathBuf};

use super::{
    patches,
    record::Record,
    strays,
    validate::{self, Failure, Mod},
};
use crate::{
    analysis::check::Finding,
    diagnostic::{Cause, Diagnostics, Error, Remedy},
    files::{Job, Lock, Plan, WriteOptions, Written, paths},
    formats::names::{self, Form},
    project::{
        Assembly, Destination, OutputForm, Project, outputs,
        source::{Source, Sources},
        user_game::PRIVATE,
    },
};

/// A mod that has passed its checks, ready to be [written](Self::write).
pub struct Build {
    /// Where it goes.
    pub output: PathBuf,
    /// What it is built as.
    pub form: OutputForm,
    /// What its texts and patches say, but may not mean.
    pub warnings: Diagnostics,
    /// The errors that it causes in the game. A project has none, since those stop its build.
    pub findings: Vec<Finding>,
    assembly: Assembly,
    plan: Plan,
    job: Job,
    record: Record,
    _lock: Lock,
}

/// Builds a mod in memory: a project, or any folder of game files that lies [over](Project::over)
/// its game. Without an `output`, a project goes to its `.dzx/build`.
///
/// An `output` that ends in `.iso` or `.gcm` is a GameCube image, one that ends in `.dusk` a package
/// for Dusklight, and any other a folder of the changed files.
///
/// # Errors
/// A file or a patch has mistakes, the mod causes an error of [`check`](crate::check), or the
/// output does not suit the game.
pub fn build(project: &Project, output: Option<&Path>) -> Result<Build, Failure> {
    let default = || {
        let why = "it is no project, so it has no output of its own";
        let path = project.manifest().map(|_| default_output(project));
        path.ok_or_else(|| project.error(Cause::refused(why)))
    };
    let output = output.map_or_else(default, |path| Ok(path.to_owned()))?;
    prepare(project, &Destination::Path(output), &[])
}

/// Like [`build`], but a mod that is no project may also go in place, into its game's folder.
/// `allowed` may hold [`Remedy::AllowShifts`], as for [`pack_into`](crate::convert::pack_into).
///
/// # Errors
/// As for [`build`].
pub fn prepare(project: &Project, to: &Destination, allowed: &[Remedy]) -> Result<Build, Failure> {
    let project = &project.whole();
    let no_game = || project.error(Cause::refused("it is not laid over a game"));
    let game = project.baseline().ok_or_else(no_game)?;
    let (output, form) = match to {
        Destination::Path(path) => (path.clone(), OutputForm::of(path, project)?),
        Destination::InPlace if project.manifest().is_none() => {
            (game.path().into(), OutputForm::Folder)
        }
        Destination::InPlace => {
            return Err(game.error(Cause::refused("a project never writes to its game")).into());
        }
    };
    let lock = Lock::acquire(&output)?;
    let (patched, mut warnings) = patches::run(project).map_err(|it| with_mistakes(project, it))?;
    // What a patch deletes is in the manifest now.
    let mut record = Record::load(&patched);
    let sources = Sources::of(&patched);
    let mut assembly = Assembly::new(&patched, &sources.files)?;
    let allows_shifts = allowed.contains(&Remedy::AllowShifts);
    let subject = Mod { files: project, assembly: &assembly, allows_shifts };
    let (in_texts, findings) = validate::run(subject, &mut record)?;
    warnings.append(in_texts);
    if !findings.is_empty() && project.manifest().is_some() {
        return Err(Failure { errors: Vec::new(), findings });
    }
    assembly
        .targets
        .retain(|it| it.changes_anything(&patched, |it| !record.sources[&it.path].is_unedited));

    let job = Job { action: "build".into(), edits: vec![project.path().into()], ..Job::default() };
    let mut plan = match to {
        Destination::InPlace => outputs::plan_in_place(&assembly)?,
        _ => outputs::plan(&assembly, (&output, form), &job, &record.has(project, &output))?,
    };
    let warning =
        |it: &Source| Some(format!("{}: {}", it.shown, record.sources[&it.path].warning.as_ref()?));
    plan.notes.extend(sources.files.iter().filter_map(warning));
    plan.notes.extend(strays::warnings(project, &assembly));
    Ok(Build { output, form, warnings, findings, assembly, plan, job, record, _lock: lock })
}

/// `own` over `game`, if it has files of the game besides text. [`prepare`] takes all of those, and
/// [`pack_into`](crate::convert::pack_into) only the text.
pub fn with_game_files(own: &Project, game: &Project) -> Option<Project> {
    let is_apart = !paths::resolved(game.path()).starts_with(paths::resolved(own.path()));
    let is_whole = game.is_tree() && game.baseline().is_none() && !game.is_narrowed();
    let may_have = is_apart && is_whole && own.disc_id().is_none() && !own.is_only_text();
    let laid = may_have.then(|| own.over(game, game.selection()))?;
    let Sources { files, left_out } = Sources::of(&laid);
    let is_all_placed = !left_out.iter().any(|it| names::classify(it).0 == Form::Text);
    (is_all_placed && files.iter().any(|it| it.form == Form::Raw)).then_some(laid)
}

pub(super) fn default_output(project: &Project) -> PathBuf {
    project.path().join(PRIVATE).join("build")
}

/// Patches stop at the first file that cannot be read, and the user is to hear of them all.
fn with_mistakes(project: &Project, error: Error) -> Failure {
    let own = project.without_baseline();
    let mut errors = own.including(own.loose_kinds()).load_only(Default::default()).errors;
    errors.retain(|other| other.to_string() != error.to_string());
    errors.push(error);
    errors.into()
}

impl Build {
    /// The paths of the game's files that the mod replaces or adds.
    pub fn files(&self) -> impl ExactSizeIterator<Item = &str> {
        self.assembly.targets.iter().map(|target| &*target.path)
    }

    /// Writes all of it or nothing. A folder loses the files that the mod no longer makes.
    ///
    /// # Errors
    /// An archive cannot take a member, or as for [`Plan::commit`].
    pub fn write(mut self, options: &WriteOptions) -> Result<Written, Error> {
        let written = self.plan.commit(&WriteOptions { job: Some(&self.job), ..*options })?;
        let Assembly { project, targets, .. } = &self.assembly;
        let files = targets.iter().filter(|_| self.form == OutputForm::Folder).map(|it| &**it);
        self.record.add_output(project, &self.output, files);
        self.record.store(project);
        Ok(written)
    }
}
