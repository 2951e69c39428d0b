//! What a project copies from its game, so that a patch can name that and need not hold it.

use crate::{
    Layout,
    files::paths::join,
    formats::{Member, names::strip_folder},
    project::{
        Document, OtherDifference, Project,
        manifest::{FILES, is_within},
        members,
    },
};

/// A copy of something of the game, at a path that the game lacks.
#[derive(Debug)]
pub(super) struct Copied {
    pub from: String,
    pub to: String,
    /// What the project deletes within it.
    pub deleted: Vec<String>,
    /// The tree path of each layout in it, and what that is a copy of.
    pub originals: Vec<(String, Layout)>,
    /// What messages call the other files and members that come with it unchanged.
    pub carried: Vec<String>,
}

/// The copies that `project` makes of `game`, among the layouts and `others` that it adds.
pub(super) fn find(
    [game, project]: [&Project; 2],
    added: &[&Document],
    others: &[OtherDifference],
) -> Vec<Copied> {
    let Some(manifest) = project.manifest().filter(|_| game.manifest().is_none()) else {
        return Vec::new();
    };
    let root = join(&project.name(), FILES);
    let others = others.iter().filter(|it| it.old.is_none()).filter_map(|it| it.new.as_deref());
    let others =
        Vec::from_iter(others.filter_map(|shown| Some((shown, strip_folder(shown, &root)?))));
    let read = |project, path: &str| members::read(project, path).ok().flatten();
    let mut copies = Vec::new();
    for [from, to] in &manifest.copy {
        let (from, to) = (&from.path, &to.path);
        if !members::at(game, to).is_ok_and(|found| found.is_empty()) {
            continue;
        }
        let source = |path: &str| read(game, &format!("{from}{}", &path[to.len()..]));
        let original = |Document { location, .. }: &Document| {
            let (path, options) = (location.tree_path(), location.read_options(game.options()));
            Some((path.to_owned(), Layout::read(&source(path)?, &options).ok()?))
        };
        let layouts = added.iter().copied().filter(|it| is_within(it.location.tree_path(), to));
        let originals = Vec::from_iter(layouts.filter_map(original));
        let is_unchanged = |path| source(path).is_some_and(|it| Some(it) == read(project, path));
        let carried = others.iter().filter(|it| is_within(it.1, to) && is_unchanged(it.1));
        let carried = Vec::from_iter(carried.map(|it| it.0.to_owned()));
        let deleted = manifest.delete.iter().map(|it| it.path.clone());
        let deleted = deleted.filter(|path| strip_folder(path, to).is_some()).collect();
        if !originals.is_empty() || !carried.is_empty() {
            copies.push(Copied { from: from.clone(), to: to.clone(), deleted, originals, carried });
        }
    }
    copies
}
