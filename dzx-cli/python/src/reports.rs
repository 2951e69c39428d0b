//! Checks, differences and flags, as JSON that `dzx.reports` turns into classes.

use dzx_core::{
    Project,
    check::Finding,
    diff::{Comparison, Diff, Options},
    flags::{Inventory, Report, Survey},
    mods,
    project::{Location, Selection},
};
use pyo3::prelude::*;
use serde_json::{Value as Json, json};

use crate::{
    error::{Outcome, require_none},
    session::{Session, Where},
};

/// The source as the game would load it: with its edits, and with the patches of a project.
fn loaded(session: &dzx_core::Session) -> Outcome<Project> {
    Ok(mods::patched(&session.as_saved()?)?)
}

fn with_place(mut object: Json, at: &Location, text: impl ToString) -> Json {
    (object["file"], object["stage"], object["room"]) =
        (json!(at.path()), json!(at.stage()), json!(at.room()));
    object["text"] = text.to_string().into();
    object
}

pub fn finding(finding: &Finding) -> Json {
    with_place(json!(finding), &finding.location, finding)
}

fn differences<'a>(diff: &'a Diff, at: &'a Location) -> impl Iterator<Item = Json> {
    diff.changes.iter().map(|change| with_place(json!(change), at, change))
}

#[pyfunction]
pub fn check(
    py: Python,
    session: &Session,
    selection: Where,
    allow: Vec<String>,
    deny: Vec<String>,
    leftovers: bool,
) -> PyResult<String> {
    session.shared.run(py, move |session| {
        let options = dzx_core::check::Options {
            selection: selection.into(),
            allow,
            deny,
            leftovers,
            ..Default::default()
        };
        let report = dzx_core::check::run(&loaded(session)?, &options)?;
        require_none(report.errors)?;
        let findings = report.findings.iter().map(finding);
        let unchecked = report.unchecked.iter().map(|(what, files)| json!([what, files.len()]));
        Ok(json!([Json::from_iter(findings), Json::from_iter(unchecked)]).to_string())
    })
}

/// What the edits that are not saved change.
#[pyfunction]
pub fn changes(py: Python, session: &Session) -> PyResult<String> {
    session.shared.run(py, |session| {
        let mut all = Vec::new();
        for member in session.member_changes()? {
            let whole = all.push_mut(json!(member));
            (whole["file"], whole["text"]) = (json!(member.path), json!(member.to_string()));
        }
        for edited in session.changes()? {
            all.extend(differences(
                &Diff::between(&edited.old, &edited.new),
                &edited.change.location,
            ));
        }
        Ok(Json::from(all).to_string())
    })
}

/// Compares two sources. Without `old`, `new` is compared with its game, or else with its own files.
fn compare<T: Send + 'static>(
    py: Python,
    (old, new): (Option<&Session>, &Session),
    options: Options,
    show: fn(Comparison) -> Outcome<T>,
) -> PyResult<T> {
    let old = old.map(|old| old.shared.run(py, |session| loaded(session))).transpose()?;
    new.shared.run(py, move |session| {
        let (new, source) = (loaded(session)?, session.source());
        let mut comparison = match (old, source.baseline()) {
            (Some(old), _) => Comparison::between(&old, &new, &options),
            (None, Some(game)) => Comparison::between(game, &new.without_baseline(), &options),
            (None, None) => Comparison::between(source, &new, &options),
        };
        require_none(std::mem::take(&mut comparison.errors))?;
        show(comparison)
    })
}

#[pyfunction]
pub fn diff(
    py: Python,
    old: Option<&Session>,
    new: &Session,
    selection: Where,
    whole: bool,
    ignore_drift: bool,
) -> PyResult<String> {
    let options = Options { selection: selection.into(), whole, ignore_drift };
    compare(py, (old, new), options, |comparison| {
        let mut all = Vec::new();
        for file in &comparison.files {
            let Some(at) = file.new.as_ref().or(file.old.as_ref()).map(|it| &it.location) else {
                continue;
            };
            let whole = [(&file.old, "added"), (&file.new, "removed")]
                .into_iter()
                .find(|it| it.0.is_none());
            all.extend(whole.map(|(_, change)| with_place(json!({"change": change}), at, change)));
            all.extend(differences(&file.diff, at));
        }
        for other in &comparison.others {
            all.push_mut(json!(other))["text"] = other.to_string().into();
        }
        Ok(Json::from(all).to_string())
    })
}

/// The patch, and what it cannot carry.
#[pyfunction]
pub fn to_patch(
    py: Python,
    old: Option<&Session>,
    new: &Session,
) -> PyResult<(String, Vec<String>)> {
    compare(py, (old, new), Options::default(), |comparison| {
        let patch = comparison.to_patch()?;
        Ok((patch.to_string(), patch.left_out().map(Into::into).collect()))
    })
}

fn survey(
    py: Python,
    session: &Session,
    (kind, selection): (String, Selection),
    show: impl FnOnce(&Inventory, &Survey, Report) -> Outcome<Json> + Send + 'static,
) -> PyResult<String> {
    session.shared.run(py, move |session| {
        let project = loaded(session)?;
        require_none(project.clone().narrow(&selection).load().errors)?;
        let mut inventory = Inventory::load(&project);
        require_none(std::mem::take(&mut inventory.errors))?;
        let (rules, filter) = (inventory.rules()?, project.filter(&selection));
        let survey = inventory.survey(&rules);
        let selected = |layout: usize| filter.matches(&inventory.documents[layout].location);
        let report = Report::new(&survey, &kind, selected, None)?;
        Ok(show(&inventory, &survey, report)?.to_string())
    })
}

#[pyfunction]
pub fn free_flags(
    py: Python,
    session: &Session,
    kind: String,
    selection: Where,
    run: u16,
) -> PyResult<String> {
    survey(py, session, (kind, selection.into()), move |_, survey, report| {
        let by_scope = report.free(run.into())?;
        let runs = by_scope.iter().flat_map(|(scope, (_, runs))| {
            let doubts = survey.doubts([scope]);
            runs.iter().map(move |it| {
                json!({"flags": [it.flags.start, it.flags.end], "scope": scope.to_string(),
                       "saved": it.saved, "doubts": doubts})
            })
        });
        Ok(runs.collect())
    })
}

#[pyfunction]
pub fn flag_uses(
    py: Python,
    session: &Session,
    kind: String,
    selection: Where,
) -> PyResult<String> {
    survey(py, session, (kind, selection.into()), |inventory, _, report| {
        let uses = report.uses(false).into_iter().map(|found| {
            let user = found.user.as_deref();
            json!({
                "flag": found.flag,
                "scope": found.scope.to_string(),
                "access": Json::from_iter(found.access.iter().map(|it| it.verb())),
                "file": user.map(|it| inventory.documents[it.layout].location.path()),
                "chunk": user.map(|it| it.magic),
                "layer": user.and_then(|it| it.layer),
                "index": user.map(|it| it.index),
                "field": user.and_then(|it| Some(it.field?.name())),
                "note": report.note(found),
            })
        });
        Ok(uses.collect())
    })
}
