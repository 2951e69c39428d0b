//! Finds the files of a project that lie where a build, or the game, does not look for them.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::{
    files::{
        Files,
        folder::{Folder, children},
        paths, slashed,
    },
    formats::names,
    project::{
        Assembly, Manifest, Project, Selection,
        manifest::{FILES, PATCHES},
        source::{self, Sources},
    },
};

pub(super) const OUTSIDE_FILES: &str =
    "it is part of a mod, and a project builds only what is under `files`";

/// What each build of a project says of them.
pub(super) fn warnings(project: &Project, assembly: &Assembly) -> Vec<String> {
    let Some((manifest, game)) = project.manifest().zip(project.baseline()) else {
        return Vec::new();
    };
    let outside = outside_files(project.path(), game);
    let outside = outside.map(|path| format!("{}: {OUTSIDE_FILES}", slashed(&path)));
    let mut warnings = unlisted_patches(project.path(), manifest);
    warnings.extend(outside.into_iter().chain(misplaced(assembly, game)));
    warnings
}

/// A folder beside `files/` that is named like one of the game's, and holds archives or layouts.
pub(super) fn outside_files(folder: &Path, game: &Project) -> Option<PathBuf> {
    let name = |path: &Path| slashed(path.file_name().unwrap_or_default().as_ref()).to_lowercase();
    let mut others = children(folder);
    others.retain(|it| {
        let name = name(it);
        !name.starts_with('.') && name != FILES && name != PATCHES && it.is_dir()
    });
    let tops = (!others.is_empty()).then(|| source::top_names(game))?;
    let is_games = |path: &PathBuf| {
        tops.contains(&name(path))
            && !paths::resolved(game.path()).starts_with(paths::resolved(path))
    };
    let holds_archives = |path: &PathBuf| {
        let laid =
            Project::open_with(path, game.options()).map(|it| it.over(game, &Selection::default()));
        let is_stage = |path: &str| names::is_archive(path) || names::is_member(path);
        laid.is_ok_and(|it| Sources::of(&it).files.iter().any(|it| is_stage(&it.path)))
    };
    others.into_iter().filter(is_games).find(holds_archives)
}

/// New files outside the game's folders, whose paths are those of its own with more or fewer folders
/// in front.
fn misplaced(assembly: &Assembly, game: &Project) -> Vec<String> {
    let mut new = assembly.targets.iter().filter(|it| it.is_new()).collect_vec();
    if !new.is_empty() {
        let tops = source::top_names(game);
        new.retain(|it| it.path.contains('/') && !tops.contains(&source::top_name(&it.path)));
    }
    let mut warnings = Vec::new();
    for target in new {
        let is_meant = |own: &String| {
            names::ends_with_names(own, &target.path)
                || own.contains('/') && names::ends_with_names(&target.path, own)
        };
        if let Some((source, meant)) =
            target.sources().next().zip(source::paths(game).find(is_meant))
        {
            warnings.push(format!(
                "{}: it adds {}, and does not change the game's {meant}; for that it has to be {FILES}/{meant}",
                source.shown, target.path
            ));
        }
    }
    warnings
}

fn unlisted_patches(project: &Path, manifest: &Manifest) -> Vec<String> {
    let Ok(folder) = Folder::open(&project.join(PATCHES), None) else { return Vec::new() };
    let is_listed =
        |path: &String| manifest.patches.iter().any(|it| it.path.eq_ignore_ascii_case(path));
    let paths = folder.names().iter().map(|name| format!("{PATCHES}/{name}"));
    let paths = paths.filter(|path| names::strip_text(path).is_some() && !is_listed(path)).sorted();
    let why = "it does not run, since `patches` in dzx.ron does not list it";
    paths.map(|path| format!("{}: {why}", slashed(&project.join(path)))).collect()
}
