//! Turns changed members into the files that are to be written: in place, or as a copy, a mod's
//! folder or an image.

pub(crate) mod assemble;
mod mod_folder;
pub(crate) mod outputs;
mod rebuild;
pub(crate) mod riivolution;
pub(crate) mod room_lists;
mod shared_maps;
mod size_lists;
pub(crate) mod view;
mod whole_members;

use std::path::{Path, PathBuf};

use rebuild::{Rebuilt, name_in_mod};

use whole_members::WholeFiles;

use super::{Change, Manifest, MemberChange, Project, index::GameFile, mount::Mount};
use crate::{
    diagnostic::{Cause, Error, Remedy},
    files::{
        Contents, DiscEdit, FileData, LayoutChange, Output, OverwritePolicy, PathKind, Plan, Stamp,
        WriteOptions,
        disc::extraction::strip_root,
        paths::{NO_ROM_WRITING, OutputKind},
    },
    formats::names,
};

/// Where a changed project goes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    /// Over its own files. A mod's folder gains those of its game that change. An image is refused.
    InPlace,
    /// For one file, its changed copy. For a folder or disc, a whole GameCube image if the name ends
    /// in `.iso` or `.gcm`, and otherwise a folder that receives only the changed files.
    Path(PathBuf),
}

pub(super) fn plan(
    project: &Project,
    changes: &[Change],
    members: &[MemberChange],
    to: &Destination,
    options: &WriteOptions,
) -> Result<Plan, Error> {
    if project.is_patched() {
        let why = "its patches have run, and each build runs them again; edit it as it was opened";
        return Err(project.error(Cause::refused(why)));
    }
    let (files, whole, notes) = prepare(project, changes, members, *to == Destination::InPlace)?;
    let mut plan = match to {
        Destination::InPlace => in_place(project, files, whole, options.force)?,
        Destination::Path(_) if project.manifest().is_some() => {
            let why = "an edit to a project goes to its own files, and building it gives an output";
            return Err(project.error(Cause::refused(why)));
        }
        Destination::Path(path) => match OutputKind::of(path)? {
            kind if project.rom().is_some() && kind.require_folder(path).is_err() => {
                return Err(project.error(Cause::needs(NO_ROM_WRITING, Remedy::WriteFolder)));
            }
            OutputKind::Image => image(project, files, whole, path)?,
            kind if project.is_tree() || kind == OutputKind::Folder => {
                kind.require_folder(path)?;
                if let Some(&file) = whole.removed.first() {
                    return Err(whole_members::cannot_remove(file));
                }
                mod_folder::plan(project, files, whole.added, changes, path, options)?
            }
            _ => {
                let copy = Contents::Binary(only_file(project, files)?);
                let mut plan = Plan::of(path, [(path.clone(), copy)]);
                riivolution::add_around(&mut plan, project, options.force)?;
                plan
            }
        },
    };
    (plan.inputs, plan.games) = (project.inputs(), project.games());
    let is_one_file = plan.outputs.iter().any(|output| output.path == plan.root);
    for Change { location, original, bytes } in changes {
        let (mount, file) = rebuild::file_of(project, location)?;
        let name = name_in_mod(project, mount, file).filter(|_| !is_one_file);
        let mut layout = LayoutChange::new(original, bytes);
        layout.file = name.map_or_else(|| plan.root.clone(), |name| plan.root.join(name));
        layout.name = location.tree_path().to_owned();
        layout.is_generated = room_lists::is_ocarina(location);
        plan.layouts.push(layout);
    }
    plan.is_mod = true;
    plan.notes.extend(notes);
    Ok(plan)
}

pub(super) fn to_bytes(
    project: &Project,
    changes: &[Change],
    members: &[MemberChange],
) -> Result<(Vec<u8>, Vec<String>), Error> {
    if project.is_tree() {
        let why = "a folder or disc cannot go to standard output";
        return Err(project.error(Cause::needs(why, Remedy::WriteFolder)));
    }
    let (files, _, notes) = prepare(project, changes, members, false)?;
    Ok((only_file(project, files)?, notes))
}

/// The files that change, with whatever follows from the changes, and what to tell the user.
fn prepare<'a>(
    project: &'a Project,
    changes: &[Change],
    members: &[MemberChange],
    in_place: bool,
) -> Result<(Vec<Rebuilt<'a>>, WholeFiles<'a>, Vec<String>), Error> {
    if project.manifest().is_some() {
        // The lists of sizes follow when it is built.
        let mut files = rebuild::files(project, changes)?;
        let whole = whole_members::apply(project, &mut files, members)?;
        return Ok((files, whole, shared_maps::notes(project, changes)));
    }
    let (changes, mut notes) = room_lists::with_room_lists(project, changes)?;
    notes.extend(shared_maps::notes(project, &changes));
    let mut files = rebuild::files(project, &changes)?;
    let whole = whole_members::apply(project, &mut files, members)?;
    size_lists::update(project, &mut files, in_place, &mut notes)?;
    Ok((files, whole, notes))
}

/// Every file of a project and of its game, with its position.
fn all_files(project: &Project) -> impl Iterator<Item = (&Mount, usize, &GameFile)> {
    project.mounts().flat_map(|mount| (0..).zip(&mount.index).map(move |it| (mount, it.0, it.1)))
}

fn only_file(project: &Project, mut files: Vec<Rebuilt>) -> Result<Vec<u8>, Error> {
    files.pop().map_or_else(|| project.top.read(&project.top.index[0]), |file| Ok(file.bytes))
}

fn in_place(
    project: &Project,
    files: Vec<Rebuilt>,
    whole: WholeFiles,
    force: bool,
) -> Result<Plan, Error> {
    let top = &*project.top;
    let refuse = |why| Err(project.error(Cause::needs(why, Remedy::WriteCopy)));
    if project.rom().is_some() {
        return Err(project.error(Cause::needs(NO_ROM_WRITING, Remedy::WriteFolder)));
    } else if top.kind == PathKind::Image {
        return refuse("an image is never changed in place");
    } else if !top.is_tree() && top.disk_path(&top.index[0]).is_none() {
        return refuse("it is not a file, so it cannot be changed in place");
    }
    let (mut plan, mut names) =
        (Plan { is_in_place: true, ..Plan::of(project.path(), []) }, Vec::new());
    for Rebuilt { name, bytes, stamp, mount, file } in files {
        let (path, stamp) = match mount.disk_path(file).filter(|_| mount.id == top.id) {
            Some(path) => (path.to_owned(), stamp),
            None => (project.path().join(&name), None),
        };
        plan.outputs.push(Output {
            path,
            contents: Contents::Binary(bytes),
            policy: OverwritePolicy::Unchanged(stamp),
        });
        names.push(name);
    }
    for (name, bytes) in whole.added {
        let (contents, policy) = (Contents::Binary(bytes), OverwritePolicy::Unchanged(None));
        plan.outputs.push(Output { path: project.path().join(&name), contents, policy });
        names.push(name);
    }
    for (mount, file) in whole.removed {
        let path = mount.disk_path(file).filter(|_| mount.id == top.id);
        let path = path.ok_or_else(|| whole_members::cannot_remove((mount, file)))?.to_owned();
        let policy = OverwritePolicy::Unchanged(Stamp::of(&path));
        plan.outputs.push(Output { path, contents: Contents::Removed, policy });
    }
    if let Some(text) = whole.manifest {
        let path = project.path().join(Manifest::FILE);
        let policy = OverwritePolicy::Unchanged(Stamp::of(&path));
        plan.outputs.push(Output { path, contents: Contents::Text(text), policy });
    }
    if top.is_tree() && top.files.find(riivolution::FILE).is_some() {
        riivolution::add_to(&mut plan, project.path(), project, names, force)?;
    }
    Ok(plan)
}

fn image(
    project: &Project,
    files: Vec<Rebuilt>,
    whole: WholeFiles,
    path: &Path,
) -> Result<Plan, Error> {
    let top = &*project.top;
    if !top.is_tree()
        || files
            .iter()
            .map(|it| it.mount)
            .chain(whole.removed.iter().map(|it| it.0))
            .any(|it| it.id != top.id)
    {
        let why = "an image needs a disc or a whole extracted one as its source";
        return Err(project.error(Cause::refused(why)));
    } else if let Some(text) = files.iter().find(|it| names::strip_text(&it.name).is_some()) {
        let why = "it is text, which the game cannot load from an image";
        return Err(Error::new(top.show(text.file), Cause::needs(why, Remedy::PackInto)));
    }
    let edit = |name: &str, bytes: Option<Vec<u8>>| {
        let path = strip_root(name).filter(|_| top.kind == PathKind::Folder).unwrap_or(name);
        DiscEdit { path: path.to_owned(), data: bytes.map(FileData::Bytes) }
    };
    let stored = |file: &GameFile| &top.files.names()[file.stored];
    let changed = (files.into_iter().map(|file| edit(stored(file.file), Some(file.bytes))))
        .chain(whole.added.into_iter().map(|(name, bytes)| edit(&name, Some(bytes))))
        .chain(whole.removed.into_iter().map(|(_, file)| edit(stored(file), None)))
        .collect();
    Ok(Plan::of(path, [(path.to_owned(), Contents::Image(top.files.clone(), changed))]))
}
