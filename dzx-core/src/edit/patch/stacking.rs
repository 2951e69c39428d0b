//! Merges the results of patches that were each written for the unpatched game, where running one
//! after the other fails: the second may know an entry only by what it held, or a table by its length.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{Applied, Edited, Options, Patch, conflicts::AMBIGUOUS};
use crate::{
    diagnostic::{Diagnostics, Error},
    edit::merge::{Unseen, group},
    model::schema::FORMAT,
    project::{self, Document, manifest::is_within},
};

type Run<'a> = &'a dyn Fn(&[Patch], &Options) -> Result<Applied, Error>;

pub(super) fn apply(run: Run, patches: &[Patch], options: &Options) -> Result<Applied, Error> {
    run(patches, options).or_else(|error| {
        let is_clear =
            |all: &Diagnostics| all.iter().all(|it| it.help.as_deref() != Some(AMBIGUOUS));
        let may_merge = patches.len() > 1 && error.diagnostics().is_some_and(is_clear);
        may_merge.then(|| merge(run, patches, options)).flatten().ok_or(error)
    })
}

/// Nothing, if a patch also fails alone or the results conflict.
fn merge(run: Run, mut patches: &[Patch], options: &Options) -> Option<Applied> {
    let mut all: Option<Applied> = None;
    while !patches.is_empty() {
        // Patches that can follow one another still do, since one may build on another.
        let runs = (1..=patches.len()).map_while(|count| {
            let declared = patches[..count].iter().flat_map(|patch| &patch.variables);
            let mut options = options.clone();
            options
                .variables
                .retain(|given| declared.clone().any(|it| it.0.eq_ignore_ascii_case(&given.0)));
            Some((count, run(&patches[..count], &options).ok()?))
        });
        let (count, applied) = runs.last()?;
        patches = &patches[count..];
        all = Some(match all {
            Some(earlier) => merge_results(earlier, applied)?,
            None => applied,
        });
    }
    all
}

fn merge_results(mut ours: Applied, theirs: Applied) -> Option<Applied> {
    // Whole members merge only where the other side has left them alone.
    let overlaps = |one: &Applied, other: &Applied| {
        let edited = other.edits.iter().map(|it| it.change.location.tree_path());
        let mut paths = edited.chain(other.members.iter().map(|it| &*it.path));
        paths.any(|path| one.members.iter().any(|it| is_within(path, &it.path)))
    };
    (!overlaps(&ours, &theirs) && !overlaps(&theirs, &ours)).then_some(())?;
    ours.members.extend(theirs.members);
    let mut by_file = BTreeMap::<_, [Option<Edited>; 2]>::new();
    for (side, edits) in [std::mem::take(&mut ours.edits), theirs.edits].into_iter().enumerate() {
        for edit in edits {
            let location = edit.change.location.clone();
            by_file.entry(location).or_default()[side] = Some(edit);
        }
    }
    let pairs = by_file.into_values().collect_vec();
    let any = pairs.iter().filter_map(|[a, b]| a.as_ref().or(b.as_ref())).collect_vec();
    for stage in project::stages(any.iter().map(|it| (&it.change.location, it.old.game()))) {
        let files = stage.layouts.iter().map(|&at| versions(any[at], &pairs[at])).collect_vec();
        // A patch may have written an old index into bits that no schema names.
        let merged = group::merge(&files, &|_| Unseen::Old, None).ok()?;
        for (&at, (merged, new)) in stage.layouts.iter().zip(merged) {
            merged.conflicts.is_empty().then_some(())?;
            let mut edit = Edited { new, tally: Default::default(), ..any[at].clone() };
            pairs[at].iter().flatten().for_each(|own| edit.tally += own.tally);
            edit.change.bytes = merged.bytes;
            ours.edits.push(edit);
        }
    }
    ours.edits.sort_by(|a, b| a.change.location.cmp(&b.change.location));
    ours.choices.extend(theirs.choices);
    ours.warnings.append(theirs.warnings);
    ours.exclusive |= theirs.exclusive;
    Some(ours)
}

fn versions(any: &Edited, [ours, theirs]: &[Option<Edited>; 2]) -> group::File {
    let version = |edit: Option<&Edited>| {
        let (layout, bytes) =
            edit.map_or((&any.old, &any.change.original), |it| (&it.new, &it.change.bytes));
        let (location, mut layout) = (any.change.location.clone(), layout.clone());
        layout.set_format(FORMAT);
        Document {
            location,
            layout,
            original: bytes.clone(),
            warnings: Default::default(),
            siblings: None,
        }
    };
    let name = any.change.location.to_string();
    group::File { name, versions: [None, ours.as_ref(), theirs.as_ref()].map(version) }
}
