//! Finds files, and members of archives at any depth, by their paths in the game.

use std::collections::HashSet;

use super::{Project, Selection, manifest::is_within, mount::Mount, source::PROGRAM};
use crate::{
    Kind,
    container::{self, Archive},
    diagnostic::{Cause, Error, suggest},
    files::{
        Stored, disc,
        paths::{self, Distinct, join},
    },
    formats::names::{self, strip_folder},
};

/// A file or a member.
pub(crate) struct Member {
    /// Its path in the game, as a dumped tree spells it.
    pub path: String,
    pub contents: Stored,
}

/// What has this path in any letter case, or all that lies in the folder of that name. An archive
/// counts as one file, unless the path leads into it.
pub(crate) fn at(project: &Project, path: &str) -> Result<Vec<Member>, Error> {
    let program = || project.mounts().find_map(|mount| disc::program(&*mount.files));
    match find(project, path)? {
        found if found.is_empty() && path == PROGRAM => {
            let member = |bytes| Member { path: path.into(), contents: Stored::of_bytes(bytes) };
            Ok(program().map(member).into_iter().collect())
        }
        found => Ok(found),
    }
}

/// The members of an archive. A text has the path of the member that it becomes.
pub(crate) fn within(project: &Project, archive: &str) -> Result<Vec<Member>, Error> {
    find(project, &format!("{archive}/"))
}

/// The innermost archive around a path, if it lies in one.
pub(crate) fn holder(path: &str) -> Option<&str> {
    path.rmatch_indices('/').map(|(end, _)| &path[..end]).find(|it| names::is_archive(it))
}

/// Whether `own` is `path` or lies within it. A `path` that ends in a slash means only the latter.
fn is_wanted(own: &str, path: &str) -> bool {
    match path.strip_suffix('/') {
        Some(folder) => strip_folder(own, folder).is_some(),
        None => is_within(own, path),
    }
}

fn find(project: &Project, path: &str) -> Result<Vec<Member>, Error> {
    let mut found = Vec::new();
    for mount in project.mounts() {
        let mut own = Vec::new();
        let is_hidden = in_mount(mount, path, &mut own)?;
        found.extend(
            own.into_iter()
                .filter(|it| mount.id == project.top.id || !project.top.deletes(&it.path)),
        );
        if is_hidden || mount.deletes(path) {
            break;
        }
    }
    let mut seen = HashSet::new();
    found.retain(|it| seen.insert(it.path.to_lowercase()));
    Ok(found)
}

/// The file or member with this path, if there is one.
pub(crate) fn file(project: &Project, path: &str) -> Result<Option<Stored>, Error> {
    let found = at(project, path)?.into_iter().find(|it| it.path.eq_ignore_ascii_case(path));
    Ok(found.map(|it| it.contents))
}

/// Its bytes.
pub(crate) fn read(project: &Project, path: &str) -> Result<Option<Vec<u8>>, Error> {
    file(project, path)?.map(|it| it.read().map_err(|cause| Error::new(path, cause))).transpose()
}

/// What has this path, given the bytes of the file at `outer`, which is that or lies around it.
pub(crate) fn extract(bytes: Vec<u8>, outer: &str, path: &str) -> Result<Option<Vec<u8>>, Cause> {
    if outer.eq_ignore_ascii_case(path) {
        return Ok(Some(bytes));
    }
    let mut found = Vec::new();
    in_archive(&bytes, outer, path, &mut found)?;
    found
        .iter()
        .find(|it| it.path.eq_ignore_ascii_case(path))
        .map(|it| it.contents.read())
        .transpose()
}

/// Help for a path at which there is nothing: one that differs in a single name.
pub(crate) fn nearest(project: &Project, path: &str) -> Option<String> {
    let folders = path.rmatch_indices('/').map(|(end, _)| &path[..end]).chain([""]);
    let listed = |folder| Some((folder, children(project, folder))).filter(|it| !it.1.is_empty());
    let (folder, children) = folders.into_iter().find_map(listed)?;
    let wrong = path[folder.len()..].trim_start_matches('/').split('/').next()?;
    let hint = suggest::hint(wrong, &children)?;
    Some(if folder.is_empty() { hint } else { format!("{folder} has no {wrong}; {hint}") })
}

/// The folder that holds a stage's files, or would hold them if the stage is new.
pub(crate) fn stage_folder(project: &Project, stage: &str) -> Option<String> {
    let files = project.mounts().filter(|it| it.is_tree()).flat_map(|mount| {
        mount
            .scanned()
            .filter(|(_, file)| mount.info(file).kind.is_some_and(|it| it != Kind::Map))
            .filter_map(move |(_, file)| Some((mount, file, mount.info(file).stage.as_ref()?)))
    });
    let filter =
        project.filter(&Selection { stage: Some(stage.to_owned()), ..Selection::default() });
    let stage = filter.only_stage().map_or(stage, |(folder, _)| folder);
    let mut beside = None;
    for (mount, file, own) in files {
        let path = mount.tree_path(file);
        let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        let folder = folders.find(|it| names::file_name(it).eq_ignore_ascii_case(own));
        if own.eq_ignore_ascii_case(stage)
            && (folder.is_some() || names::file_name(&mount.absolute) == own)
        {
            return Some(folder.unwrap_or_default().to_owned());
        }
        beside = beside.or_else(|| Some(join(paths::parent(folder?), stage)));
    }
    beside
}

/// The names directly within a folder or an archive.
fn children(project: &Project, folder: &str) -> Vec<String> {
    let mut paths: Vec<String> = match within(project, folder).unwrap_or_default() {
        _ if folder.is_empty() => {
            let files = project.mounts().flat_map(|it| it.index.iter().map(move |file| (it, file)));
            files.map(|(mount, file)| mount.tree_path(file).into()).collect()
        }
        found => found.iter().map(|it| it.path[folder.len() + 1..].to_owned()).collect(),
    };
    paths.iter_mut().for_each(|path| path.truncate(path.find('/').unwrap_or(path.len())));
    paths.sort();
    paths.dedup();
    paths
}

/// Says whether the mount has an archive around the path, which hides all of the game's.
fn in_mount(mount: &Mount, path: &str, found: &mut Vec<Member>) -> Result<bool, Error> {
    let (mut holders, mut is_hidden) = (Vec::new(), false);
    for file in &mount.index {
        let own = mount.tree_path(file);
        if is_wanted(names::classify(&own).1, path) {
            found.push(Member {
                path: names::classify(&own).1.into(),
                contents: mount.stored(file),
            });
        } else if own.is_empty() || strip_folder(path, &own).is_some() {
            holders.push((file, own));
        }
    }
    for (file, own) in holders {
        let mut inner = Vec::new();
        in_archive(&mount.read(file)?, &own, path, &mut inner)
            .map_err(|cause| Error::new(mount.show(file), cause))?;
        found.extend(inner.into_iter().filter(|it| !mount.deletes(&it.path)));
        is_hidden = true;
    }
    Ok(is_hidden)
}

fn in_archive(bytes: &[u8], outer: &str, path: &str, found: &mut Vec<Member>) -> Result<(), Cause> {
    if !container::is_archive(bytes) && !names::is_archive(outer) {
        return Ok(());
    }
    let archive = Archive::open(bytes)?;
    for (index, name) in tree_names(&archive).iter().enumerate() {
        let own = join(outer, name);
        if is_wanted(&own, path) {
            found.push(Member {
                path: own,
                contents: Stored::of_bytes(archive.read(index)?.into()),
            });
        } else if strip_folder(path, &own).is_some() {
            in_archive(&archive.read(index)?, &own, path, found)?;
        }
    }
    Ok(())
}

/// The path of each member as a dumped tree spells it.
pub(crate) fn tree_names(archive: &Archive) -> Vec<String> {
    let mut distinct = Distinct::default();
    archive.members().iter().map(|it| distinct.claim(paths::portable(it)).into()).collect()
}
