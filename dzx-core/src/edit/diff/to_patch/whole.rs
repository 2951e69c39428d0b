//! The steps for layouts and files that only one side has.

use crate::{
    diagnostic::Error,
    edit::patch::{Action, Key, Step, Term},
    formats::text,
    project::{Document, Location, Project, manifest::is_within, members},
};

/// The steps that delete and copy what a project's manifest does, at the paths that are selected.
pub(super) fn of_manifest(
    project: &Project,
    game: &Project,
    is_selected: &dyn Fn(&str) -> bool,
) -> Result<Vec<Step>, Error> {
    let Some(manifest) = project.manifest() else { return Ok(Vec::new()) };
    let is_in = |source: &Project, path: &str| members::at(source, path).map(|it| !it.is_empty());
    let remove = |path: &str| Step::new(Action::RemoveMember).with(Key::Path, path);
    let clear = |path: &str| remove(path).with(Key::Count, Term::word("Any"));
    let (mut steps, mut copied) = (Vec::new(), Vec::<String>::new());
    let deleted =
        Vec::from_iter(manifest.delete.iter().map(|it| &*it.path).filter(|it| is_selected(it)));
    for (position, path) in deleted.iter().enumerate() {
        if !deleted[..position].iter().any(|outer| is_within(path, outer)) && is_in(game, path)? {
            steps.push(remove(path));
        }
    }
    let own = project.without_baseline();
    for [from, to] in &manifest.copy {
        for member in members::at(game, &from.path)? {
            let path = [&to.path, member.path.get(from.path.len()..).unwrap_or_default()].concat();
            // A patch of the project's may have removed it again.
            if !is_selected(&path) || !is_in(&own, &path)? {
                continue;
            }
            let is_taken = copied.iter().any(|it| is_within(&path, it))
                || !manifest.deletes(&path) && is_in(game, &path)?;
            steps.extend(is_taken.then(|| clear(&path)));
            let add = Step::new(Action::AddMember).with(Key::Path, &*path);
            steps.push(add.with(Key::From, &*member.path));
            let inner = deleted.iter().filter(|it| it.len() > path.len() && is_within(it, &path));
            steps.extend(inner.map(|it| remove(it)));
            copied.push(path);
        }
    }
    Ok(steps)
}

pub(super) fn addition(new: &Document) -> Step {
    let step = at(Action::AddMember, &new.location, new.location.tree_path());
    step.with_layout(text::write(&new.layout, &Default::default()))
}

/// `path` is the layout's own, or that of the file which goes with it.
pub(super) fn removal(old: &Location, path: &str) -> Step {
    at(Action::RemoveMember, old, path)
}

/// A path from the stage's folder fits a disc as well as a folder of some stages.
fn at(action: Action, location: &Location, path: &str) -> Step {
    let mut splits = path.match_indices('/').map(|(at, _)| (&path[..at], &path[at + 1..]));
    let below = location.stage().and_then(|stage| {
        let (_, rest) = splits.find(|(folder, _)| folder.rsplit('/').next() == Some(stage))?;
        Some(Step::new(action).with(Key::Stage, stage).with(Key::Path, rest))
    });
    below.unwrap_or_else(|| Step::new(action).with(Key::Path, path))
}
