//! Starts, extends and builds mod projects.

use std::path::PathBuf;

use dzx_core::{
    Project,
    files::{Lock, Plan, WriteOptions, Written},
    mods::{self, Failure, InitOptions, Wanted},
    project::{OpenOptions, Selection},
};
use pyo3::prelude::*;
use serde_json::Value as Json;

use crate::{
    edits::worded,
    error::{Outcome, require_none},
    reports::finding,
    schema::schemas_in,
    session::{Session, Where, heed},
    worker::{self, Interrupt},
};

/// The files that were written, and warnings.
type Wrote = (Vec<PathBuf>, Vec<String>);

/// Gives warnings.
#[pyfunction]
pub fn init(
    py: Python,
    game: PathBuf,
    folder: PathBuf,
    name: Option<String>,
    adopt: Option<PathBuf>,
    schemas: Option<PathBuf>,
) -> PyResult<Vec<String>> {
    worker::run(py, Interrupt::Await, move |_| {
        let open = OpenOptions { schemas: schemas_in(schemas)?, game: None };
        Ok(mods::init(&game, &folder, &InitOptions { name, adopt, open })?.notes)
    })
}

/// Writes a plan for the project's own files, and has the session read them again.
fn extend(
    py: Python,
    session: &Session,
    plan: impl FnOnce(&Project) -> Outcome<(Plan, Vec<String>)> + Send + 'static,
) -> PyResult<Wrote> {
    session.shared.run_with(py, Interrupt::Await, |session, stop| {
        let _lock = Lock::acquire(session.source().path())?;
        let ((plan, mut notes), progress) = (plan(&session.saved()?)?, heed(stop));
        let written =
            plan.commit(&WriteOptions { progress: Some(&progress), ..Default::default() })?;
        session.reload()?;
        notes.extend(written.notes);
        Ok((written.files, notes))
    })
}

#[pyfunction]
pub fn checkout(
    py: Python,
    session: &Session,
    paths: Vec<String>,
    selection: Where,
    raw: bool,
    reset: bool,
) -> PyResult<Wrote> {
    let selection = Selection::from(selection);
    extend(py, session, move |project| {
        let wanted = Wanted { selection, paths, raw, reset };
        Ok((mods::checkout(project, &wanted)?.plan, Vec::new()))
    })
}

#[pyfunction]
pub fn new_stage(
    py: Python,
    session: &Session,
    name: String,
    clone: Option<String>,
) -> PyResult<Wrote> {
    extend(py, session, move |project| {
        let made = mods::new_stage(project, &name, clone.as_deref())?;
        Ok((made.plan, made.notes))
    })
}

#[pyfunction]
pub fn new_room(
    py: Python,
    session: &Session,
    stage: String,
    room: u8,
    clone: Option<(String, u8)>,
) -> PyResult<Wrote> {
    extend(py, session, move |project| {
        let clone = clone.as_ref().map(|(stage, room)| (Some(&**stage), *room));
        let made = mods::new_room(project, Some(&stage), room, clone)?;
        Ok((made.plan, made.notes))
    })
}

/// Gives the output and warnings; or no output, and as JSON the findings that stopped it.
#[pyfunction]
pub fn build(
    py: Python,
    session: &Session,
    output: Option<PathBuf>,
    force: bool,
) -> PyResult<(Option<PathBuf>, Vec<String>, String)> {
    session.shared.run_with(py, Interrupt::Await, move |session, stop| {
        let build = match mods::build(&session.saved()?, output.as_deref()) {
            Ok(build) => build,
            Err(Failure { errors, findings }) => {
                require_none(errors)?;
                let findings = Json::from_iter(findings.iter().map(finding));
                return Ok((None, Vec::new(), findings.to_string()));
            }
        };
        let (output, mut warnings) = (build.output.clone(), worded(&build.warnings));
        warnings.extend(build.findings.iter().map(|it| format!("this mod causes {it}")));
        let progress = heed(stop);
        let options = WriteOptions { force, progress: Some(&progress), ..Default::default() };
        let Written { notes, .. } = build.write(&options)?;
        warnings.extend(notes);
        Ok((Some(output), warnings, "[]".into()))
    })
}
