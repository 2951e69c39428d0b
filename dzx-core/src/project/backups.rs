//! Tells a user's spare copies from the files that the game would load.
//!
//! A file only counts as a copy where one with the game's own name is at hand, so a folder of
//! freely named files is read whole.

use foldhash::HashMap;

use super::path_info::is_stage_name;
use crate::{
    Game, Schemas,
    formats::names::{self, GAMES},
};

/// A file or folder, and whether the game or its tools give that name.
struct Child<'a> {
    name: &'a str,
    is_folder: bool,
    is_archive: bool,
    is_standard: bool,
    /// The files that it is or holds.
    files: Vec<(usize, &'a str)>,
}

/// The positions of the copies among the paths of a folder's files.
pub(super) fn among(paths: &[&str]) -> Vec<usize> {
    let mut found = Vec::new();
    search(children(paths.iter().copied().enumerate().collect()), &[], &mut found);
    found
}

/// Whether a copy is worth a mention, as `Room0.arc.bak` is and `notes.txt` is not.
pub(super) fn may_hold_layouts(path: &str) -> bool {
    let name = names::file_name(path).trim_end_matches('~');
    let mut starts = name.match_indices(['.', ' ']).map(|(end, _)| &name[..end]).chain([name]);
    starts.any(|start| names::is_archive(start) || names::is_layout(start))
}

fn children(files: Vec<(usize, &str)>) -> Vec<Child<'_>> {
    let (mut children, mut positions) = (Vec::<Child>::new(), HashMap::default());
    for (file, path) in files {
        let (name, rest) = path.split_once('/').unwrap_or((path, ""));
        let position = *positions.entry(name).or_insert(children.len());
        if position == children.len() {
            let is_folder = !rest.is_empty();
            let is_archive = is_standard_archive(name, is_folder);
            let is_standard = is_archive || !is_folder && is_standard_layout(name);
            children.push(Child { name, is_folder, is_archive, is_standard, files: Vec::new() });
        }
        children[position].files.push((file, rest));
    }
    children
}

/// `outer` has the names of the standard archives one folder up.
fn search(mut all: Vec<Child>, outer: &[&str], found: &mut Vec<usize>) {
    let archives =
        Vec::from_iter(all.iter().filter(|it| it.is_archive && !it.is_folder).map(|it| it.name));
    let is_copy = |child: &Child| match (child.is_standard, child.is_folder) {
        // `Cove/backup/Room0.arc`
        (true, _) => !child.is_folder && outer.contains(&child.name),
        // `Cove/old.arc`. Text beside its archives is the user's own dump.
        (false, false) if !archives.is_empty() && is_other_archive(child.name) => true,
        // `room - Copy.dzr`, `Room0.arc.bak/`, `Cove - Copy/`
        (false, is_folder) => {
            let is_original = |other: &Child| {
                let is_stage = || {
                    !is_stage_name(child.name) && is_stage_name(other.name) && holds_archives(other)
                };
                other.is_folder == is_folder
                    && is_named_after(child.name, other.name)
                    && (other.is_standard || is_folder && is_stage())
            };
            // Every copy has one of these marks, which spares most names the search.
            child.name.contains([' ', '_', '-', '.']) && all.iter().any(is_original)
        }
    };
    let copies: Vec<_> = all.iter().map(is_copy).collect();
    for (child, is_copy) in all.drain(..).zip(copies) {
        if is_copy {
            found.extend(child.files.iter().map(|file| file.0));
        } else if child.is_folder {
            // A stray `Room0.arc` beside the stages does not make copies of theirs.
            let is_stage = |game| Schemas::builtin().game(game).stage(child.name).is_some();
            let outer = if archives.is_empty() || Game::ALL.into_iter().any(is_stage) {
                &[]
            } else {
                &archives[..]
            };
            search(children(child.files), outer, found);
        }
    }
}

fn holds_archives(folder: &Child) -> bool {
    let mut names = folder.files.iter().map(|file| file.1.split_once('/').unwrap_or((file.1, "")));
    names.any(|(name, rest)| is_standard_archive(name, !rest.is_empty()))
}

fn is_other_archive(name: &str) -> bool {
    names::strip_text(name).is_none()
        && !names::is_layout(name)
        && super::MemberKind::of(name).is_none()
}

/// Whether `name` is `original` with words added, as file managers and people name copies.
fn is_named_after(name: &str, original: &str) -> bool {
    let stem = original.split('.').next().unwrap_or(original);
    let rest = name.strip_prefix("Copy of ").unwrap_or(name).strip_prefix(stem);
    let is_same_form = names::strip_text(name).is_some() == names::strip_text(original).is_some();
    name != original
        && rest.is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
        && (is_same_form && (name.ends_with(&original[stem.len()..]) || !name.contains('.'))
            || name.starts_with(original) && names::strip_text(name).is_none())
}

/// A folder may be an unpacked archive, with or without its extension.
fn is_standard_archive(name: &str, is_folder: bool) -> bool {
    let (stem, extensions) = name.split_once('.').unwrap_or((name, ""));
    GAMES.iter().any(|(_, table)| {
        let is_known =
            |extension: &str| table.archives.iter().any(|it| it.eq_ignore_ascii_case(extension));
        (is_folder && extensions.is_empty() || extensions.split('.').all(is_known))
            && table
                .holders
                .iter()
                .any(|it| it.name.is_specific() && it.name.capture(stem).is_some())
    })
}

fn is_standard_layout(name: &str) -> bool {
    let name = names::strip_text(name).unwrap_or(name);
    let mut layouts = GAMES.iter().flat_map(|(_, table)| &table.layouts);
    layouts.any(|it| it.name.is_specific() && it.name.capture(name).is_some())
}
