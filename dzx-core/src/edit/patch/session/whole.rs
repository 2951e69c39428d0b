//! Replaces, adds and removes whole files and members for a session.

use std::io;

use super::{
    super::{members::normalize, workspace::Workspace},
    store::Store,
};
use crate::{
    diagnostic::{Cause, Error, suggest},
    project::{MemberChange, Project, members, source::PROGRAM},
};

pub(super) fn path(typed: &str) -> Result<String, Error> {
    normalize(typed).map_err(|why| Error::new(typed, Cause::refused(why)))
}

pub(super) fn missing(project: &Project, path: &str) -> Error {
    let help = suggest::tail(&members::nearest(project, path));
    let why = format!("there is no such file or member{help}");
    Error::new(path, io::Error::new(io::ErrorKind::NotFound, why))
}

pub(super) fn write(
    store: &Store,
    workspace: &mut Workspace,
    typed: &str,
    bytes: Vec<u8>,
) -> Result<(), Error> {
    let (path, project) = (path(typed)?, &store.project);
    let refuse = |why| Err(Error::new(&path, Cause::refused(why)));
    match store.read(workspace, &path)? {
        Some(old) if old == bytes => return Ok(()),
        Some(_) if is_program(project, &path) => return refuse(PROGRAM_IS_APART),
        Some(_) => workspace.remove_member(path.clone())?,
        None if MemberChange::leave(workspace.member_changes(), project, &path)? => {
            return refuse("it is a folder");
        }
        None => {}
    }
    workspace.add_member(MemberChange::given(path.clone(), bytes));
    // What could not be saved is to fail here, where the caller can tell which edit it was.
    match store.read(workspace, &path)? {
        Some(_) => Ok(()),
        None => refuse("the source has no place for it"),
    }
}

pub(super) fn remove(store: &Store, workspace: &mut Workspace, typed: &str) -> Result<(), Error> {
    let (path, project) = (path(typed)?, &store.project);
    if !MemberChange::leave(workspace.member_changes(), project, &path)? {
        return Err(missing(project, &path));
    } else if is_program(project, &path) {
        return Err(Error::new(&path, Cause::refused(PROGRAM_IS_APART)));
    }
    workspace.remove_member(path.clone())?;
    store.read(workspace, &path).map(drop)
}

const PROGRAM_IS_APART: &str =
    "an image keeps its program apart from its files; change it in a project";

/// Whether it is the program of an image that is edited directly.
fn is_program(project: &Project, path: &str) -> bool {
    path == PROGRAM && project.manifest().is_none() && project.game_file(path).is_none()
}
