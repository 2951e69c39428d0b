//! Adds and removes whole members and files, in whatever form the source keeps them.

use std::collections::BTreeMap;

use super::{all_files, rebuild::Rebuilt};
use crate::{
    container::{self, MemberEdit},
    diagnostic::{Cause, Error, Remedy},
    files::paths::join,
    formats::names::{self, strip_folder},
    project::{
        Manifest, MemberChange, Project, index::GameFile, manifest::is_within,
        member_change::Content, members, mount::Mount, path_info::PathInfo,
    },
};

/// The files that a source gains and loses.
#[derive(Default)]
pub(super) struct WholeFiles<'a> {
    /// By their paths in the source's folder, or in a mod's.
    pub added: BTreeMap<String, Vec<u8>>,
    pub removed: Vec<(&'a Mount, &'a GameFile)>,
    /// The new text of a project's manifest.
    pub manifest: Option<String>,
}

/// Makes the changes: in `files` where they lie within an archive that is there.
pub(super) fn apply<'a>(
    project: &'a Project,
    files: &mut Vec<Rebuilt<'a>>,
    changes: &[MemberChange],
) -> Result<WholeFiles<'a>, Error> {
    let mut whole = WholeFiles::default();
    let is_text = |(_, file): (_, &GameFile)| names::strip_text(&file.name).is_some();
    let mut staged =
        project.top.scanned().filter(|(_, file)| project.top.info(file).kind.is_some()).peekable();
    if changes.is_empty() {
        return Ok(whole);
    } else if project.rom().is_some() {
        return Err(project.error(Cause::refused("a ROM cannot gain or lose files")));
    } else if let Some(manifest) = project.manifest() {
        // An archive that the project has as one file is edited where it lies.
        let is_packed = |change: &MemberChange| {
            let own = project.top.index.iter().filter(|file| !project.top.is_copy(file));
            own.map(|file| project.top.tree_path(file)).any(|file| {
                strip_folder(&change.path, &file).is_some()
                    && !changes.iter().any(|other| is_within(&file, &other.path))
            })
        };
        let (packed, loose): (Vec<_>, Vec<_>) = changes.iter().cloned().partition(is_packed);
        in_binaries(project, files, &packed, &mut whole)?;
        in_project(project, manifest, &loose, &mut whole)?;
    } else if project.is_tree() && staged.peek().is_some() && staged.all(is_text) {
        in_text(project, changes, &mut whole)?;
    } else {
        in_binaries(project, files, changes, &mut whole)?;
    }
    // A file that is removed and added again is only replaced.
    for (mount, file) in std::mem::take(&mut whole.removed) {
        let old = Rebuilt::read(project, mount, file)?;
        let name = new_name(project, &mount.tree_path(file))?;
        let again = whole.added.keys().find(|it| it.eq_ignore_ascii_case(&name)).cloned();
        match again.and_then(|name| whole.added.remove(&name)) {
            Some(bytes) => files.push(Rebuilt { bytes, ..old }),
            None => whole.removed.push((mount, file)),
        }
    }
    Ok(whole)
}

/// The files that are, or stand for, what is at or below `path`.
fn files_within<'a>(project: &'a Project, path: &str) -> Vec<(&'a Mount, &'a GameFile)> {
    let all = all_files(project).map(|(mount, _, file)| (mount, file));
    all.filter(|(mount, file)| is_within(names::classify(&mount.tree_path(file)).1, path)).collect()
}

/// The path in the source's folder of a new file that has this path in the game.
fn new_name(project: &Project, path: &str) -> Result<String, Error> {
    let top = &project.top;
    let name = match top.index.iter().find(|file| file.root > 0) {
        Some(file) if project.baseline().is_none() => {
            Some([&file.name[..file.root], path].concat())
        }
        _ => top.own_name(path),
    };
    let why = format!("it has no place for {path}; edit a folder that holds that too");
    name.ok_or_else(|| project.error(Cause::refused(why)))
}

/// A project keeps new layouts as text, and lists copies and removals in its manifest.
fn in_project<'a>(
    project: &'a Project,
    manifest: &Manifest,
    changes: &[MemberChange],
    whole: &mut WholeFiles<'a>,
) -> Result<(), Error> {
    let (mut copies, mut deletions) = (Vec::new(), Vec::new());
    for change @ MemberChange { path, content } in changes {
        let name = new_name(project, path)?;
        if let Some((outer, archive)) =
            whole.added.iter_mut().find(|it| strip_folder(&name, it.0).is_some())
        {
            let edit = MemberEdit { path: &name[outer.len() + 1..], bytes: change.bytes() };
            let edited = container::edit(Some(archive), outer, Some(manifest.game), &[edit]);
            *archive = edited.map_err(|cause| Error::new(outer, cause))?;
            continue;
        }
        match content {
            Content::Made { text, .. } => {
                whole.added.insert(name + ".ron", text.clone().into());
            }
            Content::Given(bytes) => {
                whole.added.insert(name, bytes.to_vec());
            }
            Content::Copied { from, .. } => {
                copies.push([from.clone(), path.clone()]);
            }
            Content::Removed => {
                if let Some([_, to]) = manifest.copy.iter().find(|it| is_within(&it[1].path, path))
                {
                    let why = format!("{path} cannot be removed while the project copies this");
                    return Err(manifest.error(to, why, Some("delete this copy instead".into())));
                }
                let own = files_within(project, path).into_iter();
                let own: Vec<_> = own.filter(|it| it.0.id == project.top.id).collect();
                let is_added_again =
                    changes.iter().any(|it| it.bytes().is_some() && it.path == *path);
                let is_elsewhere = own.is_empty() || !members::at(project.game(), path)?.is_empty();
                deletions.extend((is_elsewhere && !is_added_again).then(|| path.clone()));
                whole.removed.extend(own);
            }
        }
    }
    whole.manifest = manifest.extended(&copies, &deletions)?.map(|it| it.text().to_owned());
    Ok(())
}

/// A dumped tree holds nothing but layouts, each in a file of its own.
fn in_text<'a>(
    project: &'a Project,
    changes: &[MemberChange],
    whole: &mut WholeFiles<'a>,
) -> Result<(), Error> {
    for MemberChange { path, content } in changes {
        let own = files_within(project, path);
        match content {
            Content::Made { text, .. } => {
                whole.added.insert(new_name(project, path)? + ".ron", text.clone().into());
            }
            Content::Removed if !own.is_empty() => whole.removed.extend(own),
            _ => {
                let why = format!(
                    "it holds only the text of layouts, which cannot say that {path} comes or goes; \
                     edit the game's files, or a project"
                );
                return Err(project.error(Cause::refused(why)));
            }
        }
    }
    Ok(())
}

/// The edits of one outermost file. A path of `""` is the file itself.
#[derive(Default)]
struct Outer<'a, 'c> {
    old: Option<(&'a Mount, &'a GameFile)>,
    edits: Vec<MemberEdit<'c>>,
}

fn in_binaries<'a>(
    project: &'a Project,
    files: &mut Vec<Rebuilt<'a>>,
    changes: &[MemberChange],
    whole: &mut WholeFiles<'a>,
) -> Result<(), Error> {
    let mut outers = BTreeMap::<String, (String, Outer)>::new();
    for change in changes {
        let (path, bytes) = (&*change.path, change.bytes());
        let is_kept = |file: &GameFile| !whole.removed.iter().any(|it| std::ptr::eq(it.1, file));
        let holder = all_files(project).filter(|it| is_kept(it.2)).find_map(|(mount, _, file)| {
            let own = mount.tree_path(file);
            let within = if own.is_empty() { Some(path) } else { strip_folder(path, &own) };
            Some((own.len(), within?, Some((mount, file))))
        });
        // A folder that is named like an archive is one that has been unpacked.
        let new_archive = || {
            let mut ends = path.match_indices('/').map(|(end, _)| end);
            let is_unpacked =
                |end| files_within(project, &path[..end]).iter().any(|it| is_kept(it.1));
            let end = ends.find(|&end| names::is_archive(&path[..end]) && !is_unpacked(end))?;
            Some((end, &path[end + 1..], None))
        };
        let (end, within, old) = holder.or_else(new_archive).unwrap_or((path.len(), "", None));
        if within.is_empty() && bytes.is_none() {
            whole.removed.extend(files_within(project, path));
            continue;
        }
        let outer = outers.entry(path[..end].to_lowercase());
        let (_, outer) =
            outer.or_insert((path[..end].to_owned(), Outer { old, edits: Vec::new() }));
        outer.edits.retain(|earlier| !earlier.path.eq_ignore_ascii_case(within));
        outer.edits.push(MemberEdit { path: within, bytes });
    }

    let layout =
        || project.load_only(Default::default()).documents.first().map(|it| it.layout.game());
    let known = project.options().game.or(project.disc_game());
    for (path, Outer { old, mut edits }) in outers.into_values() {
        let full_path = match old {
            Some((mount, file)) => join(&mount.absolute, &file.name),
            None => join(&project.top.absolute, &path),
        };
        let game =
            known.or(PathInfo::of(&[&full_path]).game).or_else(|| old.is_none().then(layout)?);
        let edit = |stored, edits: &[MemberEdit]| container::edit(stored, &full_path, game, edits);
        if let Some((mount, file)) = old {
            let position = files.iter().position(|it| std::ptr::eq(it.file, file));
            let old = position
                .map_or_else(|| Rebuilt::read(project, mount, file), |at| Ok(files.remove(at)))?;
            let bytes = container::edit(Some(&old.bytes), &full_path, game, &edits);
            let bytes = bytes.map_err(|cause| Error::new(mount.show(file), cause))?;
            files.push(Rebuilt { bytes, ..old });
        } else {
            let itself =
                edits.extract_if(.., |it| it.path.is_empty()).last().and_then(|it| it.bytes);
            let bytes = match itself.filter(|_| edits.is_empty()) {
                Some(bytes) => bytes.to_vec(),
                None => edit(itself, &edits).map_err(|cause| Error::new(&path, cause))?,
            };
            whole.added.insert(new_name(project, &path)?, bytes);
        }
    }
    Ok(())
}

/// The error for a file that is to go from a game which is not itself changed.
pub(super) fn cannot_remove((mount, file): (&Mount, &GameFile)) -> Error {
    let why = "a folder of changed files cannot remove it from the game; write an image";
    Error::new(mount.show(file), Cause::needs(why, Remedy::WriteCopy))
}
