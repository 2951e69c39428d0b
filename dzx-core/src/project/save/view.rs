//! A project as it would be once written, and the bytes of any file or member in it.

use std::sync::Arc;

use super::{
    assemble::Assembly,
    prepare,
    rebuild::{Rebuilt, name_in_mod},
    whole_members::cannot_remove,
};
use crate::{
    diagnostic::Error,
    formats::names::{self, Form},
    project::{Change, MemberChange, Project, manifest::is_within, members, source::Sources},
};

/// `project` with its files as they would be after writing these in place. It is only for reading.
pub(crate) fn written(
    project: &Project,
    changes: &[Change],
    members: &[MemberChange],
) -> Result<Project, Error> {
    if changes.is_empty() && members.is_empty() {
        return Ok(project.clone());
    }
    // A project would keep its copies and removals in a manifest that is not on disk yet.
    let stored = if project.manifest().is_some() { &[] } else { members };
    let (files, whole, _) = prepare(project, changes, stored, true)?;
    if let Some(&file) = whole.removed.iter().find(|it| it.0.id != project.top.id) {
        return Err(cannot_remove(file));
    }
    let named = |Rebuilt { mount, file, name, bytes, .. }| {
        let is_own = mount.id == project.top.id
            && name_in_mod(project, mount, file).is_some_and(|own| own == name);
        (if is_own { file.name.clone() } else { name }, bytes)
    };
    let top = project.top.with_unsaved(files.into_iter().map(named).chain(whole.added).collect());
    let top = top.without_files(&Vec::from_iter(whole.removed.iter().map(|it| &*it.1.name)));
    MemberChange::view(members, Project { top: Arc::new(top), ..project.clone() })
}

/// What the game would get for the file or member at `path`, if there is one. A text stands for its
/// binary, unless `path` is its own name.
pub(crate) fn read(project: &Project, path: &str) -> Result<Option<Vec<u8>>, Error> {
    if project.is_tree() {
        let is_mod = project.baseline().is_some();
        let has_text =
            || project.top.index.iter().any(|it| names::classify(&it.name).0 == Form::Text);
        let sources = if is_mod || has_text() { Sources::of(project).files } else { Vec::new() };
        let text =
            sources.iter().find(|it| it.form == Form::Text && it.path.eq_ignore_ascii_case(path));
        if let Some(text) = text {
            return text.bytes(project).map(Some);
        } else if is_mod {
            let assembly = Assembly::new(project, &sources).map_err(|mut all| all.remove(0))?;
            if let Some(target) = assembly.targets.iter().find(|it| is_within(path, &it.path)) {
                let found = members::extract(target.bytes(project)?, &target.path, path);
                if let Some(bytes) = found.map_err(|cause| Error::new(&target.path, cause))? {
                    return Ok(Some(bytes));
                }
            }
        }
    }
    match members::read(project, path)? {
        None if names::strip_text(path).is_some() => project.game_file(path).transpose(),
        found => Ok(found),
    }
}
