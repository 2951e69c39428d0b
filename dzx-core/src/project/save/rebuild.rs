//! Puts new members into their files, through every archive around them.

use rayon::prelude::*;

use super::Change;
use crate::{
    container::Archive,
    diagnostic::{Cause, Error},
    files::{PathKind, Stamp},
    formats::names,
    project::{Location, Project, index::GameFile, mount::Mount, source},
};

/// A file as it is to be.
pub(super) struct Rebuilt<'a> {
    /// What it was made from.
    pub mount: &'a Mount,
    pub file: &'a GameFile,
    pub stamp: Option<Stamp>,
    /// Its path in the project's own folder, or in a mod's.
    pub name: String,
    pub bytes: Vec<u8>,
}

impl<'a> Rebuilt<'a> {
    /// The file as it is now.
    pub fn read(project: &Project, mount: &'a Mount, file: &'a GameFile) -> Result<Self, Error> {
        let no_place = || {
            let own = project.top.name();
            let why = format!(
                "it would have to change too, and {own} has no place for it; edit a folder that holds both"
            );
            Error::new(mount.show(file), Cause::refused(why))
        };
        let name = name_in_mod(project, mount, file).ok_or_else(no_place)?;
        // Before reading, so that a write in between cannot pass unseen.
        let stamp = mount.disk_path(file).and_then(Stamp::of);
        Ok(Self { mount, file, stamp, name, bytes: mount.read(file)? })
    }
}

/// The path that a file of the project or of its game has in a mod's folder.
pub(super) fn name_in_mod(project: &Project, mount: &Mount, file: &GameFile) -> Option<String> {
    match project.top.kind {
        _ if mount.id != project.top.id => project
            .top
            .own_name(&mount.tree_path(file))
            .filter(|_| project.is_tree() && mount.is_tree()),
        PathKind::File => Some(names::file_name(&file.name).to_owned()),
        PathKind::Folder => Some(file.name.clone()),
        PathKind::Image => Some(file.own_path().to_owned()),
    }
}

/// The file that holds a layout.
pub(super) fn file_of<'a>(
    project: &'a Project,
    location: &Location,
) -> Result<(&'a Mount, &'a GameFile), Error> {
    let mount = project.mounts().find(|mount| mount.id == location.0.mount);
    let foreign = || Error::new(location, Cause::refused("it was read from another project"));
    mount.map(|mount| (mount, &mount.index[location.0.file])).ok_or_else(foreign)
}

pub(super) fn files<'a>(
    project: &'a Project,
    changes: &[Change],
) -> Result<Vec<Rebuilt<'a>>, Error> {
    let mut changes: Vec<_> = changes.iter().collect();
    changes.sort_by_key(|change| &change.location);
    if let Some(pair) = changes.windows(2).find(|pair| pair[0].location == pair[1].location) {
        return Err(Error::new(&pair[0].location, Cause::refused("it would be written twice")));
    }
    changes.retain(|change| change.changes_anything());
    let is_text = |(_, file): (_, &GameFile)| names::strip_text(&file.name).is_some();
    let mut staged =
        project.top.scanned().filter(|(_, file)| project.top.info(file).kind.is_some()).peekable();
    let gains_text = project.baseline.is_some() && staged.peek().is_some() && staged.all(is_text);

    let one = |group: &&[&Change]| {
        let location = &group[0].location;
        let (mount, file) = file_of(project, location)?;
        if let Some(source) = mount.files.built_from(file.stored).map(names::file_name) {
            let why = format!("it is built from {source}, so make this change to the mesh in that");
            return Err(Error::new(location, Cause::refused(why)));
        }
        let old = Rebuilt::read(project, mount, file)?;
        let is_gained = gains_text && !project.holds(location) || project.gains_text(location);
        if is_gained && !location.is_text() {
            return group.iter().map(|change| as_text(project, &old, change)).collect();
        }
        let bytes = replace(&old.bytes, group, 0)
            .map_err(|cause| Error::new(mount.show(old.file), cause))?;
        Ok(vec![Rebuilt { bytes, ..old }])
    };
    let key = |change: &Change| (change.location.0.mount, change.location.0.file);
    let groups: Vec<_> = changes.chunk_by(|a, b| key(a) == key(b)).collect();
    let files: Vec<Result<Vec<_>, Error>> = if groups.len() > 1 {
        groups.par_iter().map(one).collect()
    } else {
        groups.iter().map(one).collect()
    };
    Ok(files.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
}

/// A layout of the game, for a mod that is kept as text.
fn as_text<'a>(
    project: &Project,
    old: &Rebuilt<'a>,
    change: &Change,
) -> Result<Rebuilt<'a>, Error> {
    let location = &change.location;
    let text = source::to_text(project, location, &change.bytes, &change.original)?;
    let member = &location.tree_path()[location.file_tree_path().len()..];
    Ok(Rebuilt { name: format!("{}{member}.ron", old.name), bytes: text.into(), ..*old })
}

/// `stored` with the changes made. They are sorted, and share their first `depth` members.
fn replace(stored: &[u8], changes: &[&Change], depth: usize) -> Result<Vec<u8>, Cause> {
    let member = |change: &Change| change.location.0.members.get(depth).copied();
    if let [change] = changes
        && member(change).is_none()
    {
        return if stored == change.original {
            Ok(change.bytes.clone())
        } else {
            Err(Cause::Stale)
        };
    }
    let archive = Archive::open(stored)?;
    let mut members = Vec::new();
    for group in changes.chunk_by(|a, b| member(a) == member(b)) {
        let index = member(group[0])
            .filter(|&index| index < archive.members().len())
            .ok_or(Cause::Stale)?;
        members.push((index, replace(&archive.read(index)?, group, depth + 1)?));
    }
    let members: Vec<_> = members.iter().map(|(index, bytes)| (*index, &bytes[..])).collect();
    archive.replace(&members)
}
