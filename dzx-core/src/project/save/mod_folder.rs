//! The changed files, for a mod's folder that may hold earlier work.

use std::{
    collections::{BTreeMap, HashSet},
    path::Path,
};

use super::{
    Change, all_files,
    rebuild::{Rebuilt, name_in_mod},
    riivolution,
};
use crate::{
    diagnostic::{Cause, Error, Remedy},
    files::{self, Contents, Ledger, Plan, Stamp, WriteOptions, paths::slashed},
    formats::names,
    project::{Project, index::Status},
};

pub(super) fn plan(
    project: &Project,
    files: Vec<Rebuilt>,
    added: BTreeMap<String, Vec<u8>>,
    changes: &[Change],
    folder: &Path,
    options: &WriteOptions,
) -> Result<Plan, Error> {
    let mut outputs: BTreeMap<_, _> =
        files.into_iter().map(|file| (file.name, file.bytes)).chain(added).collect();
    if !project.is_tree() && Stamp::of(&folder.join(riivolution::FILE)).is_some() {
        let why = "it is a mod of a whole game, which would not load a file from its top; name the file's path within it";
        return Err(files::error_at(folder, Cause::refused(why)));
    } else if !project.is_tree() && outputs.is_empty() {
        let copy = Rebuilt::read(project, &project.top, &project.top.index[0])?;
        outputs.insert(copy.name, copy.bytes);
    }
    // An edit that was since undone must not linger. The job speaks for the files that it wrote
    // before, and for those that it has text for.
    let ledger = Ledger::load(folder, options.job);
    let given: HashSet<_> =
        changes.iter().map(|it| (it.location.0.mount, it.location.0.file)).collect();
    let (mut notes, mut seen) = (Vec::new(), HashSet::new());
    for (mount, position, file) in all_files(project).filter(|_| folder.is_dir()) {
        let Some(name) = name_in_mod(project, mount, file) else { continue };
        let path = folder.join(&name);
        let is_own = ledger.has_written(&path) || given.contains(&(mount.id, position));
        let is_stage = || {
            mount.info(file).kind.is_some()
                || names::is_archive(&name) && file.status == Status::Scanned
        };
        if !(is_own || options.exclusive && !options.force && is_stage())
            || outputs.contains_key(&name)
            || !seen.insert(name.clone())
            || Stamp::of(&path).is_none()
        {
            continue;
        }
        let original = mount.read(file)?;
        if files::read_path(&path).is_ok_and(|old| old == original) {
            continue;
        } else if !is_own {
            let why = "holds other edits, which may use a flag that this one takes or an index that it shifts";
            return Err(files::error_at(&path, Cause::WouldLose(why.into(), Remedy::AddToOutput)));
        }
        notes.push(format!("{}: its edits are gone, so it is the original again", slashed(&path)));
        outputs.insert(name, original);
    }
    let names = outputs.keys().cloned().collect();
    let outputs =
        outputs.into_iter().map(|(name, bytes)| (folder.join(name), Contents::Binary(bytes)));
    let mut plan = Plan { notes, ..Plan::of(folder, outputs) };
    if project.is_tree() {
        riivolution::add_to(&mut plan, folder, project, names, options.force)?;
    }
    Ok(plan)
}
