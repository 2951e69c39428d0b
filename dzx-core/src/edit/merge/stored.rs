//! Merges three files as they are stored: text, a binary, or an archive of anything.

use indexmap::IndexMap;
use itertools::Itertools;

use super::{
    Options,
    decide::Unseen,
    group::{self, Conflict, File, Merged},
    order::{BASE, OURS, THEIRS, pick},
};
use crate::{
    Kind,
    container::{self, Archive, MemberEdit},
    diagnostic::{Cause, Error},
    files::paths::join,
    formats::{MemberKind, names, text},
    project::{Document, OpenOptions, PathInfo, Project},
};

/// How many archives may lie within one another.
const DEEPEST: usize = 32;
const NO_BASE: &str = "both sides added the file, and they differ here";

/// A file's path and its bytes. A base that is empty stands for none.
pub(super) type Version<'a> = (&'a str, &'a [u8]);

/// `name` is the path that the result will have.
pub(super) fn merge(
    name: &str,
    versions: [Version; 3],
    options: &Options,
) -> Result<Merged, Error> {
    let is_archive = versions.map(|it| container::is_archive(it.1));
    if let Some(side) = [BASE, THEIRS]
        .into_iter()
        .find(|&side| is_archive[side] != is_archive[OURS] && !versions[side].1.is_empty())
    {
        let why = format!("of it and {}, only one is an archive", versions[OURS].0);
        return Err(Error::new(versions[side].0, Cause::refused(why)));
    }
    if is_archive[OURS] {
        return archive(name, versions, options, 0);
    }
    let has_base = !versions[BASE].1.is_empty();
    let versions = [versions[if has_base { BASE } else { OURS }], versions[OURS], versions[THEIRS]];
    let files = [read(name, versions, options.open)?];
    let unseen = |file: &File| unseen(file, false, options);
    Ok(group::merge(&files, &unseen, (!has_base).then_some(NO_BASE))?.remove(0).0)
}

fn read(name: &str, versions: [Version; 3], open: OpenOptions) -> Result<File, Error> {
    let read = |(path, bytes): Version, open| {
        let path = names::strip_text(path).filter(|_| !text::is_text(bytes)).unwrap_or(path);
        Project::from_bytes(path, bytes.to_vec(), open).single()
    };
    let ours: Document = read(versions[OURS], open)?;
    let open = OpenOptions { game: Some(ours.layout.game()), ..open };
    let versions = [read(versions[BASE], open)?, ours, read(versions[THEIRS], open)?];
    Ok(File { name: name.to_owned(), versions })
}

/// What could point into a file from outside the merge.
fn unseen(file: &File, is_in_archive: bool, options: &Options) -> Unseen {
    let kind = file.versions[OURS].layout.kind();
    let own = PathInfo::of(&[&file.name]);
    let could_point = |path: &String| {
        let (other, name) = (PathInfo::of(&[path]), names::file_name(path));
        let mut stems = name.match_indices('.').map(|(end, _)| &name[..end]).chain([name]);
        Some(&**path) != options.path
            && other
                .stage
                .as_ref()
                .zip(own.stage.as_ref())
                .is_none_or(|(a, b)| a.eq_ignore_ascii_case(b))
            && (kind == Some(Kind::Stage) || other.room == own.room)
            && stems.any(|stem| names::is_member(stem) || names::is_archive(stem))
    };
    let is_seen = match (options.other_files.and_then(|list| list()), kind) {
        _ if options.assume_complete
            || matches!(kind, Some(Kind::Events | Kind::Collision | Kind::Kcl)) =>
        {
            true
        }
        (Some(others), _) => !others.iter().any(could_point),
        (None, Some(Kind::Stage)) => false,
        _ if is_in_archive => true,
        _ => return Unseen::Unlikely,
    };
    if is_seen { Unseen::No } else { Unseen::Possible }
}

/// Each member's path, and its bytes in the versions that have it, by its path in lower case.
type Members = IndexMap<String, (String, [Option<Vec<u8>>; 3])>;

fn members(versions: [Version; 3]) -> Result<Members, Error> {
    let mut all = Members::new();
    for side in [OURS, THEIRS, BASE].into_iter().filter(|&side| !versions[side].1.is_empty()) {
        let (name, bytes) = versions[side];
        let archive = Archive::open(bytes).map_err(|cause| Error::new(name, cause))?;
        for (index, path) in archive.members().iter().enumerate() {
            let member =
                all.entry(path.to_lowercase()).or_insert((path.clone(), Default::default()));
            let bytes = archive.read(index).map_err(|cause| Error::new(name, cause))?;
            if member.1[side].replace(bytes.into()).is_some() {
                let why = format!("it has two members called {path}, which cannot be told apart");
                return Err(Error::new(name, Cause::refused(why)));
            }
        }
    }
    Ok(all)
}

fn archive(
    name: &str,
    versions: [Version; 3],
    options: &Options,
    depth: usize,
) -> Result<Merged, Error> {
    if let Some(bytes) = pick(versions.map(|it| it.1)) {
        return Ok(Merged { bytes: bytes.to_vec(), conflicts: Vec::new() });
    } else if depth == DEEPEST {
        return Err(Error::new(
            name,
            Cause::refused(format!("it is nested more than {DEEPEST} deep")),
        ));
    }
    let members = members(versions)?;
    let (mut results, mut conflicts, mut files) = (Vec::new(), Vec::new(), Vec::new());
    // If one side alone changed the members that dzx knows, its references are as it meant them.
    let known = members.values().filter(|it| MemberKind::of(&it.0).is_some());
    let by_meaning =
        [OURS, THEIRS].iter().all(|&side| known.clone().any(|it| it.1[side] != it.1[BASE]));
    for (path, contents) in members.values() {
        let (own, paths) = (join(name, path), versions.map(|it| join(it.0, path)));
        let inner = [BASE, OURS, THEIRS]
            .map(|it| (&*paths[it], contents[it].as_deref().unwrap_or_default()));
        let (picked, is_in_all) = (pick(contents.each_ref()), contents.iter().all(Option::is_some));
        if by_meaning && is_in_all && MemberKind::of(path).is_some() {
            match read(&own, inner, options.open) {
                Ok(file) => {
                    files.push((path, file));
                    continue;
                }
                // A damaged member that neither side touched is in nobody's way.
                Err(error) if !contents.iter().all_equal() => return Err(error),
                Err(_) => {}
            }
        }
        match picked {
            Some(bytes) => results.push((path, bytes.clone())),
            None if inner[OURS..].iter().all(|it| container::is_archive(it.1)) => {
                let merged = archive(&own, inner, options, depth + 1)?;
                conflicts.extend(merged.conflicts);
                results.push((path, Some(merged.bytes)));
            }
            None => {
                let why = match contents {
                    [None, ..] => "both added it, with different contents",
                    [_, Some(_), Some(_)] => "both changed it",
                    _ => "one side changed it, and the other removed it",
                };
                conflicts.push(Conflict { file: own, subject: String::new(), why: why.into() });
            }
        }
    }
    let (paths, files): (Vec<_>, Vec<_>) = files.into_iter().unzip();
    let merged = group::merge(&files, &|file| unseen(file, true, options), None)?;
    for (path, (merged, _)) in paths.into_iter().zip(merged) {
        conflicts.extend(merged.conflicts);
        results.push((path, Some(merged.bytes)));
    }
    results.retain(|(path, bytes)| members[&path.to_lowercase()].1[OURS] != *bytes);
    let edits = results.iter().map(|(path, bytes)| MemberEdit { path, bytes: bytes.as_deref() });
    let game = files.first().map(|it| it.versions[OURS].layout.game()).or(options.open.game);
    let bytes = container::edit(Some(versions[OURS].1), name, game, &edits.collect_vec());
    Ok(Merged { bytes: bytes.map_err(|cause| Error::new(name, cause))?, conflicts })
}
