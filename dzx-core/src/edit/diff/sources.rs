//! Compares two projects, layout by layout.

use std::{collections::HashSet, sync::Arc};

use itertools::Itertools;
use rayon::prelude::*;

use super::{ChangeKind, Diff, areas::Files, triangle_tally};
use crate::{
    Kind, Layout,
    diagnostic::{Cause, Error},
    files::paths::is_same_file,
    formats::{MemberKind, names},
    model::layout::Tally,
    project::{
        Document, OtherDifference, Project, Reading, Selection, Version, members, other_files,
        overlay,
    },
};

/// How two projects are compared.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The layouts to compare. For a lone file, it says which one that is.
    pub selection: Selection,
    /// Each project is complete, so a layout that one lacks was added or removed.
    pub whole: bool,
    /// Leave out angles that [only drifted](Diff::drifted).
    pub ignore_drift: bool,
}

/// What differs between two projects.
#[derive(Debug, Default)]
pub struct Comparison {
    /// The layouts that differ, in the order of the new project; then those that were removed.
    pub files: Vec<FileDiff>,
    /// The models and other files that differ. No patch carries these.
    pub others: Vec<OtherDifference>,
    /// How many layouts mean the same in both.
    pub same: usize,
    /// How many layouts were not compared because the other project holds only part of the game.
    pub left_out: usize,
    /// The files that could not be read or compared.
    pub errors: Vec<Error>,
    /// The old project is a folder or a disc.
    pub(super) is_tree: bool,
    /// Every layout of the old project, from which a patch must tell those that it changes.
    pub(super) olds: Vec<Arc<Document>>,
    /// The tree paths of the files that went with their layouts.
    pub(super) removed_files: HashSet<String>,
    /// A game and a project of it that copies or deletes, and how they were compared.
    pub(super) project: Option<([Project; 2], Options)>,
}

/// A layout that differs between two projects.
#[derive(Clone, Debug)]
pub struct FileDiff {
    /// What it was, unless it was added.
    pub old: Option<Arc<Document>>,
    /// What it is, unless it was removed.
    pub new: Option<Arc<Document>>,
    /// The differences. A layout that is missing counts as empty.
    pub diff: Diff,
}

impl FileDiff {
    /// The old and the new document, if there are both.
    pub(super) fn both(&self) -> Option<(&Document, &Document)> {
        self.old.as_deref().zip(self.new.as_deref())
    }
}

impl Comparison {
    /// Lays `new` over `old`, and compares each layout with the one that it replaces.
    ///
    /// A mod holds only the files that it changes, so a layout missing from `new` counts as removed
    /// only if `new` is a whole game, or has the archive that held it. Likewise the rest of a whole
    /// game is not added to an `old` that is only part of one.
    pub fn between(old: &Project, new: &Project, options: &Options) -> Self {
        let mut all = Self::of_included(old, new, options, true);
        let has_lists =
            new.manifest().is_some_and(|it| !it.copy.is_empty() || !it.delete.is_empty());
        let is_game = old.is_tree()
            && old.manifest().is_none()
            && old.baseline().is_none()
            && new.baseline().is_none_or(|game| is_same_file(game.path(), old.path()));
        all.project = (has_lists && is_game).then(|| ([old.clone(), new.clone()], options.clone()));
        // Event lists and collision are only parsed if some are text, or their bytes differ.
        let loose = [old, new].into_iter().flat_map(Project::stack).flat_map(Project::loose_kinds);
        let kinds = all.others.iter().filter_map(|other| other.kind).chain(loose).unique();
        let kinds = kinds.filter(|&kind| !new.included().contains(&kind)).collect_vec();
        if kinds.is_empty() || options.selection.member_kind().is_some() {
            return all;
        }
        let [old, new] = [old, new].map(|side| side.of_kinds(kinds.iter().copied()));
        let more = Self::of_included(&old, &new, options, false);
        // One that cannot be read stays among the others, unless it is text.
        all.errors
            .extend(more.errors.into_iter().filter(|it| names::strip_text(&it.file).is_some()));
        all.files.extend(more.files);
        all.olds.extend(more.olds);
        all.removed_files.extend(more.removed_files);
        all.drop_compared_others();
        all
    }

    fn drop_compared_others(&mut self) {
        // By either side, since a member that has become text goes under another name.
        let documents = self.files.iter().flat_map(|it| it.old.iter().chain(&it.new));
        let compared: HashSet<_> = documents.map(|it| it.location.to_string()).collect();
        self.others.retain(|it| !it.old.iter().chain(&it.new).all(|path| compared.contains(path)));
    }

    /// Compares the kinds of member that the projects include, and with `all_files` the bytes of the rest.
    fn of_included(old: &Project, new: &Project, options: &Options, all_files: bool) -> Self {
        let [old, new] = &[old.including(new.included()), new.including(old.included())];
        let [narrow_old, narrow_new] = [old, &new.placed_in(old, &options.selection)].map(|side| {
            let is_lone =
                !side.is_tree() && side.baseline().is_none() && side.load().documents.len() <= 1;
            if is_lone { side.clone() } else { side.clone().narrow(&options.selection) }
        });
        let mut compared = overlay::compare(
            &narrow_new,
            &narrow_old,
            Reading { pairs_lone: true, ..Reading::default() },
        );
        // A lone file that pairs with nothing has more likely not been placed than been added.
        let is_placed = old.is_tree() && new.is_tree() || new.baseline().is_some();
        let removes = options.whole || new.is_whole_game();
        let adds = options.whole || is_placed && (!removes || old.is_whole_game());

        let replacing =
            compared.versions.iter().filter(|it| matches!(it, Version::Replaced { .. }));
        let archives: HashSet<_> = replacing.filter_map(|it| archive(it.current()?)).collect();
        // A file that could not be read is not one that is missing.
        let is_all_read = compared.errors.is_empty();
        let pairs = compared.versions.iter().filter_map(|version| match version {
            Version::Replaced { old, new } => Some([Some(old), Some(new)]),
            Version::Removed(old) => Some([Some(old), None]),
            Version::Kept(old) => (is_all_read && removes).then_some([Some(old), None]),
            Version::Added(new) => {
                let in_archive = archive(new).is_some_and(|it| archives.contains(it));
                (is_all_read && (adds || in_archive)).then_some([None, Some(new)])
            }
        });
        let pairs = pairs.sorted_by_key(|[_, new]| (new.is_none(), new.map(|it| &it.location)));
        let results: Vec<_> =
            pairs.as_slice().par_iter().map(|&pair| compare(pair, options)).collect();
        // What a project lacks is its game's, and so the same.
        let left_out = new.manifest().map_or(compared.versions.len() - results.len(), |_| 0);
        // A folder of every stage need not have the rest of the disc.
        let lone = [adds, removes && (options.whole || new.disc_id().is_some())];
        let others = match all_files {
            true => other_files::compare([&narrow_new, &narrow_old], &compared, lone),
            false => Vec::new(),
        };

        let mut errors = std::mem::take(&mut compared.errors);
        let is_project = new.manifest().is_some() && !narrow_new.is_narrowed();
        if all_files && !is_project && results.is_empty() && others.is_empty() && errors.is_empty()
        {
            let empty = [narrow_old, narrow_new].into_iter().find_map(|it| it.load().errors.pop());
            let unpaired = || Error::new(new.name(), Cause::no_counterpart(old.name()));
            errors.push(empty.unwrap_or_else(unpaired));
        }
        let (mut files, failed): (Vec<_>, Vec<_>) = results.into_iter().partition_result();
        let (others, unread): (Vec<_>, Vec<_>) = others.into_iter().partition_result();
        errors.extend(failed.into_iter().chain(unread));
        let is_same = |file: &mut FileDiff| file.diff.is_empty() && file.both().is_some();
        let same = files.extract_if(.., is_same).count();
        let olds = compared.versions.iter().filter_map(Version::old).cloned().collect();
        let removed = files.iter().filter(|it| it.new.is_none()).filter_map(|it| it.old.as_ref());
        let mut removed_files: HashSet<_> =
            removed.map(|it| it.location.file_tree_path().to_owned()).collect();
        removed_files.retain(|path| {
            !path.is_empty() && members::at(new, path).is_ok_and(|it| it.is_empty())
        });
        let mut all = Self {
            removed_files,
            files,
            others,
            same,
            left_out,
            errors,
            is_tree: old.is_tree(),
            olds,
            project: None,
        };
        all.drop_compared_others();
        all
    }

    /// The changes to one of its files, as text for a person. Those to collision are told as floors
    /// and walls, where [`Diff::changes`] has the rows of its tables.
    pub fn lines(&self, file: &FileDiff) -> Vec<(ChangeKind, String)> {
        file.diff.lines(self.collision(file))
    }

    /// Both versions of a file that is collision, each with its PLC.
    fn collision<'a>(&'a self, file: &'a FileDiff) -> Option<[Files<'a>; 2]> {
        let (old, new) =
            file.both().filter(|it| it.0.location.member_kind() == MemberKind::Collision)?;
        let is_plc = |it: &Document| {
            it.layout.kind() == Some(Kind::Plc)
                && names::are_companions(it.location.path(), old.location.path())
        };
        let plc = self.olds.iter().find(|it| is_plc(it)).map(|it| &it.layout);
        let changed = self.files.iter().filter_map(FileDiff::both).find(|it| is_plc(it.0));
        Some([(&old.layout, plc), (&new.layout, changed.map(|it| &it.1.layout).or(plc))])
    }

    /// How many entries were added, changed and removed in all. Of collision, the triangles count.
    pub fn tally(&self) -> Tally {
        let mut tally = Tally::default();
        for file in &self.files {
            let triangles = self.collision(file).and_then(triangle_tally);
            tally += triangles.unwrap_or_else(|| file.diff.tally());
        }
        tally
    }
}

/// The path of the outermost archive that holds the layout.
fn archive(document: &Document) -> Option<&str> {
    document.location.member().map(|_| document.location.outer_path())
}

fn compare(pair: [Option<&Arc<Document>>; 2], options: &Options) -> Result<FileDiff, Error> {
    let empty = |it: &Document| Layout::of(it.layout.schema(), it.layout.kind());
    let mut diff = match pair {
        [Some(old), Some(new)] if old.layout.game() != new.layout.game() => {
            let cause = Cause::wrong_game(new.layout.game(), &old.location, old.layout.game());
            return Err(Error::new(&new.location, cause));
        }
        [Some(old), Some(new)] if old.original != new.original => {
            Diff::between(&old.layout, &new.layout)
        }
        [Some(old), None] => Diff::between(&old.layout, &empty(old)),
        [None, Some(new)] => Diff::between(&empty(new), &new.layout),
        _ => Diff::default(),
    };
    if options.ignore_drift {
        diff.drop_drift();
    }
    let [old, new] = pair.map(Option::<&Arc<Document>>::cloned);
    Ok(FileDiff { old, new, diff })
}
