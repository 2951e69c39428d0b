//! Compares two sources, layout by layout.

use std::{
    borrow::Cow,
    collections::{HashMap, HashSet},
};

use rayon::prelude::*;

use super::Diff;
use crate::{
    Game, Layout,
    analysis::matching::{NEW, OLD},
    model::layout::Tally,
    project::source::{
        Cause, Document, Loaded, Location, Pairing, Replacement, Selection, Source, {self},
    },
};

/// How two sources are compared.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The layouts to compare. A source that is one layout is never narrowed.
    pub selection: Selection,
    /// Each source is complete, so a layout that one lacks was added or removed.
    pub whole: bool,
    /// Leave out angles that [only drifted](super::FieldChange::is_drift).
    pub ignore_drift: bool,
}

/// What differs between two sources.
#[derive(Debug, Default)]
pub struct Comparison {
    /// The layouts that differ, in the order of the new source; then those that were removed.
    pub files: Vec<FileDiff>,
    /// How many layouts mean the same in both.
    pub same: usize,
    /// How many layouts were not compared because the other source holds only part of the game.
    pub left_out: usize,
    /// The files that could not be read or compared.
    pub errors: Vec<source::Error>,
    /// The game of the old source's first layout.
    pub(super) game: Option<Game>,
    /// The old source is a folder or a disc.
    pub(super) is_tree: bool,
    /// Every layout of the old source, from which a patch must tell those that it changes.
    pub(super) old_locations: Vec<Location>,
}

/// A layout that differs between two sources.
#[derive(Clone, Debug)]
pub struct FileDiff {
    /// What it was, unless it was added.
    pub old: Option<Document>,
    /// What it is, unless it was removed.
    pub new: Option<Document>,
    /// The differences. A layout that is missing counts as empty.
    pub diff: Diff,
}

impl Comparison {
    /// Pairs the layouts of two sources as [`Pairing`] does, and compares each pair.
    ///
    /// A mod holds only the files that it changes, so a layout missing from `new` counts as removed
    /// only if `new` is a whole game, or has the archive that held it. Likewise the rest of a whole
    /// game is not added to an `old` that is only part of one.
    pub fn between(old: &Source, new: &Source, options: &Options) -> Self {
        let ((narrow_old, loaded_old), (narrow_new, loaded_new)) =
            rayon::join(|| load(old, &options.selection), || load(new, &options.selection));
        let documents = [&loaded_old.documents, &loaded_new.documents];
        let locations =
            documents.map(|side| side.iter().map(|it| &it.location).collect::<Vec<_>>());
        let partners = partners([&narrow_old, &narrow_new], documents);
        let paired: HashSet<_> = partners.iter().flatten().collect();

        // The archives that both have, by the path that each side gives them.
        let both = partners
            .iter()
            .zip(&locations[NEW])
            .filter_map(|(&old, new)| Some([archive(locations[OLD][old?])?, archive(new)?]));
        let archives: HashSet<_> = both.flatten().collect();
        let in_archive = |it: &Location| archive(it).is_some_and(|path| archives.contains(path));
        // A lone file that pairs with nothing has more likely not been placed than been added.
        let are_trees = old.is_tree() && new.is_tree();
        let removes = options.whole || new.is_whole_game();
        let adds = options.whole || (are_trees && (!removes || old.is_whole_game()));

        // A file that could not be read is not one that is missing.
        let is_added = |it| loaded_old.errors.is_empty() && (adds || in_archive(it));
        let is_removed = |it| loaded_new.errors.is_empty() && (removes || in_archive(it));
        // A mod may keep a layout both packed and as text, which is one change and not two.
        let mut firsts = HashMap::new();
        let mut is_double = |old: usize, new: &'_ Document, place: usize| {
            let first = *firsts.entry(old).or_insert(place);
            first != place && Diff::between(&documents[NEW][first].layout, &new.layout).is_empty()
        };
        let mut pairs: Vec<_> = (documents[NEW].iter().zip(&partners).enumerate())
            .filter(|(place, (new, old))| old.is_none_or(|old| !is_double(old, new, *place)))
            .map(|(_, (new, old))| [old.map(|old| &documents[OLD][old]), Some(new)])
            .collect();
        let in_new = Pairing::new(locations[NEW].iter().copied());
        let single = documents[OLD].iter().enumerate().filter(|(place, old)| {
            !(paired.contains(place)
                || old.location.is_text() && in_new.find(&old.location).is_some())
        });
        pairs.extend(single.map(|(_, old)| [Some(old), None]));
        let all = pairs.len();
        pairs.retain(|pair| match pair {
            [None, Some(new)] => is_added(&new.location),
            [Some(old), None] => is_removed(&old.location),
            _ => true,
        });

        let mut comparison = Self {
            left_out: all - pairs.len(),
            game: documents[OLD].first().map(|old| old.layout.game()),
            is_tree: old.is_tree(),
            old_locations: locations[OLD].iter().copied().cloned().collect(),
            ..Self::default()
        };
        let results: Vec<_> = pairs.par_iter().map(|&pair| compare(pair, options)).collect();
        let is_unrelated = results.is_empty();
        comparison.errors.extend(loaded_old.errors.into_iter().chain(loaded_new.errors));
        if is_unrelated && comparison.errors.is_empty() {
            let cause = Cause::Unpaired(old.path().display().to_string());
            comparison.errors.push(error(new.path().display(), cause));
        }
        for result in results {
            match result {
                Ok(Some(file)) => comparison.files.push(file),
                Ok(None) => comparison.same += 1,
                Err(error) => comparison.errors.push(error),
            }
        }
        comparison
    }

    /// How many entries were added, changed and removed in all.
    pub fn tally(&self) -> Tally {
        let mut tally = Tally::default();
        self.files.iter().for_each(|file| tally += file.diff.tally());
        tally
    }
}

/// The source as it is compared, and its layouts.
fn load<'a>(source: &'a Source, selection: &Selection) -> (Cow<'a, Source>, Loaded) {
    if !source.is_tree() {
        let whole = source.load();
        if whole.documents.len() <= 1 || *selection == Selection::default() {
            return (Cow::Borrowed(source), whole);
        }
    }
    let narrowed = source.clone().narrow(selection);
    let loaded = narrowed.load();
    (Cow::Owned(narrowed), loaded)
}

/// For each new layout, the place of the old one that goes with it.
fn partners(sources: [&Source; 2], documents: [&Vec<Document>; 2]) -> Vec<Option<usize>> {
    let locations = |side: usize| documents[side].iter().map(|it| &it.location);
    let pairing = Pairing::new(locations(OLD));
    let mut partners: Vec<_> = locations(NEW).map(|new| pairing.find(new)).collect();
    match (&documents[OLD][..], &documents[NEW][..]) {
        _ if partners.iter().any(Option::is_some) => {}
        ([old], new) if new.len() > 1 || sources[NEW].is_tree() && !sources[OLD].is_tree() => {
            sources[NEW].only_fit(old, locations(NEW)).inspect(|&new| partners[new] = Some(0));
        }
        (_, [new]) => partners[0] = sources[OLD].only_fit(new, locations(OLD)),
        _ => {}
    }
    partners
}

/// The path of the outermost archive that holds the layout.
fn archive(location: &Location) -> Option<&str> {
    location.path().strip_suffix(location.member()?)
}

fn compare(
    pair: [Option<&Document>; 2],
    options: &Options,
) -> Result<Option<FileDiff>, source::Error> {
    let empty = |it: &Document| Layout::of(it.layout.schema(), it.layout.kind());
    let mut diff = match pair {
        [Some(old), Some(new)] if old.layout.game() != new.layout.game() => {
            let (found, expected) = (new.layout.game(), old.layout.game());
            let cause = Cause::WrongGame { found, other: old.location.to_string(), expected };
            return Err(error(&new.location, cause));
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
    let differs = !diff.is_empty() || pair.iter().any(Option::is_none);
    Ok(differs.then(|| FileDiff { old: pair[OLD].cloned(), new: pair[NEW].cloned(), diff }))
}

fn error(file: impl ToString, cause: Cause) -> source::Error {
    source::Error { file: file.to_string(), cause: Box::new(cause) }
}

/// How many entries each text adds, changes and removes in the layout that it replaces.
pub fn tallies(replacements: &[Replacement]) -> Vec<Tally> {
    let tally = |it: &Replacement| {
        let differs = it.change.changes_anything();
        if differs { Diff::between(&it.old, &it.text.layout).tally() } else { Tally::default() }
    };
    // One file is not worth starting threads for.
    match replacements {
        [only] => vec![tally(only)],
        _ => replacements.par_iter().map(tally).collect(),
    }
}
