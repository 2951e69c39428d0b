//! Runs the patches that a project's manifest lists.

use crate::{
    diagnostic::{Diagnostics, Error},
    edit::patch::{self, Patch},
    files::Stamp,
    project::{Manifest, MemberChange, Project},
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

/// The same, and what the patches warn of.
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
