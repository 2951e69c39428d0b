//! Runs the patches that a project's manifest lists.

use crate::{
    diagnostic::{Diagnostics, Error},
    edit::patch::{self, Patch},
    files::Stamp,
    formats::names::classify,
    project::{Change, Manifest, MemberChange, Project, members},
};

/// A mod project as the game gets it: with its manifest's patches run on it. Anything else is given
/// back as it is.
///
/// The result is for reading. Edits go to `project`, since each build runs the patches again.
///
/// # Errors
/// A patch cannot be read, or one of its steps fails.
pub fn patched(project: &Project) -> Result<Project, Error> {
    Ok(run(project)?.0)
}

/// A warning for each of these edits to a mod project that its patches undo, or fail on.
pub fn undone_by_patches(project: &Project, changes: &[Change]) -> Vec<String> {
    if project.manifest().is_none_or(|it| it.patches.is_empty()) {
        return Vec::new();
    }
    let project = project.whole();
    let Ok(before) = patched(&project) else { return Vec::new() };
    let after = match patched(&project.with_changes_stored(changes)) {
        Ok(after) => after,
        Err(error) => {
            return vec![format!("after this edit, a patch of the project fails: {error}")];
        }
    };
    let is_undone = |change: &&Change| {
        let path = classify(change.location.tree_path()).1;
        let [old, new] = [&before, &after].map(|it| members::read(it, path).ok().flatten());
        change.changes_anything() && old.is_some() && old == new
    };
    let warning = |it: &Change| {
        format!(
            "{}: a patch of the project undoes this edit in every build; change the patch",
            it.location
        )
    };
    changes.iter().filter(is_undone).map(warning).collect()
}

/// As [`patched`], with what the patches warn of.
pub(super) fn run(project: &Project) -> Result<(Project, Diagnostics), Error> {
    let manifest = project.manifest().filter(|it| !it.patches.is_empty() && !project.is_patched());
    let Some(manifest) = manifest else { return Ok((project.clone(), Diagnostics::default())) };
    let options = patch::Options { variables: manifest.variables.clone(), assume_complete: false };
    let applied = patch::apply(&project.whole(), &open(project, manifest)?, &options)?;
    let changes: Vec<_> = applied.edits.into_iter().map(|edit| edit.change).collect();
    Ok((
        MemberChange::view(&applied.members, project.with_patches_run(&changes))?,
        applied.warnings,
    ))
}

/// Reports the mistakes of all the patches at once.
fn open(project: &Project, manifest: &Manifest) -> Result<Vec<Patch>, Error> {
    let (mut patches, mut mistakes) = (Vec::new(), Diagnostics::default());
    for listed in &manifest.patches {
        let path = project.path().join(&listed.path);
        let missing = || manifest.error(listed, "the project has no such file".into(), None);
        match Stamp::of(&path).ok_or_else(missing).and_then(|_| Patch::open(&path)) {
            Ok(patch) => patches.push(patch),
            Err(error) => match error.diagnostics() {
                Some(own) => mistakes.append(own.clone()),
                None => return Err(error),
            },
        }
    }
    if mistakes.is_empty() { Ok(patches) } else { Err(mistakes.into()) }
}
