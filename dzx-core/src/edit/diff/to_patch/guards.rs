//! Steps that change nothing, but stop a patch where a position would mean something else.

use std::collections::BTreeMap;

use super::chunks::in_chunk;
use crate::{
    Layout,
    analysis::{
        query::{Place, Query},
        references::{self, Resolution, Resolver, StageLayout},
    },
    edit::{
        diff::{Diff, EntryChange, EntryPos},
        patch::{Action, Key, Step, Term},
    },
    model::{
        layout::{Chunk, Referral},
        schema::{Reach, Role, Target},
    },
};

/// Asserts the length of a table, so that an entry added to it gets the same index.
pub(super) fn length(layout: &Layout, chunk: &Chunk, len: usize) -> Step {
    in_chunk(Action::Find, layout, chunk)
        .with(Key::Count, len)
        .with_comment("positions matter here")
}

/// Asserts that nothing else points at the entries from `first` on, which the patch renumbers.
pub(super) fn referrers(layout: &Layout, chunk: &Chunk, first: usize) -> Vec<Step> {
    let roles = references::roles_into(layout, chunk).into_iter();
    roles.filter_map(|(role, _)| count_of(role, first, &[layout])).collect()
}

/// The same for the tables of a stage file, across all the layouts of its `stage`.
pub(super) fn referrers_in_rooms(layout: &Layout, diff: &Diff, stage: &[&Layout]) -> Vec<Step> {
    let mut firsts = BTreeMap::new();
    for EntryChange { old, new, .. } in diff.entries() {
        let stays = |old: &EntryPos| new.as_ref().is_some_and(|new| new.pos.index == old.index);
        if let Some(old) = old.as_ref().map(|old| old.pos).filter(|old| !stays(old)) {
            firsts.entry(old.chunk).or_insert(old.index);
        }
    }
    let guards = firsts.into_iter().flat_map(|(chunk, first)| {
        let roles = references::roles_into(layout, &layout.chunks()[chunk]).into_iter();
        roles.filter(|it| it.1 != Reach::Own).filter_map(move |it| count_of(it.0, first, stage))
    });
    guards.collect()
}

fn count_of(role: &Role, first: usize, layouts: &[&Layout]) -> Option<Step> {
    let text = format!("{} >= {first}", role.name);
    let query = Query::parse(&text).ok()?;
    // A role that only collision has is no name in a query.
    query.check(&[layouts.first()?.schema()]).ok()?;
    let count: usize =
        layouts.iter().map(|it| query.find(it, Place::new(it, None, None)).len()).sum();
    let step = Step::new(Action::Find).with(Key::Layer, Term::word("Any"));
    let step = step.with(Key::Where, text.as_str()).with(Key::Count, count);
    Some(step.with_comment("all that the renumbering concerns"))
}

/// The entries of `new` at which these changes make a field point by position.
pub(super) fn targets(new: &Layout, diff: &Diff) -> Vec<EntryPos> {
    let Ok(resolver) = Resolver::new([StageLayout { layout: new, room: None, path: "" }]) else {
        return Vec::new();
    };
    let mut targets = Vec::new();
    for change in diff.entries() {
        let Some(version) = &change.new else { continue };
        let (entry, chunk) = (version.entry.as_entry(), &new.chunks()[version.pos.chunk]);
        let is_new = |now: &Referral| {
            let mut before = change.old.iter().flat_map(|old| old.entry.as_entry().references());
            !before.any(|old| std::ptr::eq(old.field, now.field) && old.number == now.number)
        };
        for referral in entry.references().filter(is_new) {
            if let Target::Index { .. } = referral.reference.role.target
                && let Resolution::Found(to) = resolver.resolve(0, chunk, entry, referral)
            {
                targets.push(EntryPos { chunk: to.chunk, index: to.index });
            }
        }
    }
    targets
}
