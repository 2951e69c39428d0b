//! Keeps the names by which the items of an entry know each other right: the waits of an event.
//!
//! A renamed item takes its name along in every list. A patch that leaves a name without its item is
//! refused when it ends, so its steps can come in any order.

use std::{collections::BTreeMap, ops::Range};

use super::{
    Key,
    args::Args,
    draft::{Drafts, Handle},
};
use crate::{
    analysis::entry_ref::Item,
    diagnostic::{Diagnostic, suggest},
    model::layout::{
        Entry, EntryMut, NamedItem, Table,
        keys::{self, BrokenName},
    },
};

/// The entries with keys that the running patch has edited.
#[derive(Default)]
pub(super) struct NameTracker(BTreeMap<(usize, usize, usize), Edits>);

#[derive(Default)]
struct Edits {
    /// The last step that changed the entry.
    last: Range<usize>,
    /// The name of each item that was removed, and the step that did it.
    removed: Vec<(String, Range<usize>)>,
}

impl NameTracker {
    /// Notes that a step changes an entry, or one of its items.
    pub fn note_edit(&mut self, files: &Drafts, args: &Args, at: &Handle) {
        if files.lookup(&at.owner()).is_some_and(|(_, entry)| entry.record().key().is_some()) {
            self.0.entry((at.file, at.chunk_id, at.index)).or_default().last = args.id.span.clone();
        }
    }

    /// Notes that a step is about to remove `item` from a list of `owner`.
    pub fn note_removal(&mut self, files: &Drafts, args: &Args, (owner, item): (&Handle, Item)) {
        let way = way_down(&[&owner.within[..], &[item]].concat());
        let Some((_, entry)) =
            files.lookup(&owner.owner()).filter(|it| it.1.record().key().is_some())
        else {
            return;
        };
        let gone = entry.named_items().into_iter().filter(|named| named.items.starts_with(&way));
        let edits = self.0.entry((owner.file, owner.chunk_id, owner.index)).or_default();
        edits.removed.extend(gone.map(|named| (named.name().into_owned(), args.id.span.clone())));
    }

    /// Refuses a name that no longer leads to one item.
    pub fn check(&mut self, files: &Drafts) -> Result<(), Diagnostic> {
        for ((file, chunk, index), edits) in std::mem::take(&mut self.0) {
            let Some((_, entry)) = files.lookup(&Handle::new(file, chunk, index)) else { continue };
            if let Some(broken) = keys::first_broken(entry) {
                return Err(refusal(entry, files[file].name(), &broken, edits));
            }
        }
        Ok(())
    }
}

fn refusal(entry: Entry, file: &str, broken: &BrokenName, edits: Edits) -> Diagnostic {
    let (name, owner) = (broken.at.name(), entry.describe());
    let (list, holder) = match broken.at.items.split_last() {
        Some(((list, _), [])) => (*list, owner.clone()),
        Some(((list, _), above)) => (*list, entry.key_path(above).unwrap_or_default()),
        None => ("", owner.clone()),
    };
    let place = format!("`{list}` of {holder} in {file}");
    if broken.is_ambiguous {
        let help = "give each a `label` of its own, and write that after `#`".to_owned();
        return Diagnostic::error(
            edits.last,
            format!("{place} has {name:?}, which is the name of several actions"),
        )
        .help(help);
    }
    let Some((_, step)) = edits.removed.into_iter().rfind(|removed| removed.0 == name) else {
        let help = broken.nearest.as_ref().map(|nearest| format!("did you mean {nearest:?}?"));
        return Diagnostic::error(
            edits.last,
            format!("{place} has {name:?}, which is no action of the event"),
        )
        .help(help);
    };
    let key = entry.record().key().map_or("", |key| key.name());
    let query = format!("{key} = '{}' and wait = '{name}'", entry.key().unwrap_or_default());
    let help = format!(
        "first give those lists another action, or remove the name from them; the query \"{query}\" finds each"
    );
    Diagnostic::error(step, format!("this removes {name:?}, which is still in {place}")).help(help)
}

fn way_down(within: &[Item]) -> Vec<(&'static str, usize)> {
    within.iter().map(|item| (item.list.name(), item.index)).collect()
}

/// The names of the items of the entry that owns `at`, if `new` gives that item another key.
pub(super) fn names_if_renamed(files: &Drafts, at: &Handle, new: Entry) -> Option<Vec<NamedItem>> {
    let (_, old) =
        files.lookup(at).filter(|_| !at.within.is_empty() && new.record().key().is_some())?;
    (old.key() != new.key()).then(|| Some(files.lookup(&at.owner())?.1.named_items()))?
}

/// Rewrites the lists that name the item at `at`, or items within it, which had the names `before`.
pub(super) fn follow_rename(files: &mut Drafts, at: &Handle, before: &[NamedItem]) {
    let Some((_, entry)) = files.lookup(&at.owner()) else { return };
    let (after, way) = (entry.named_items(), way_down(&at.within));
    let now = |old: &NamedItem| after.iter().find(|it| it.items == old.items);
    let renamed: Vec<_> = before
        .iter()
        .filter(|it| it.items.starts_with(&way))
        .filter_map(|old| Some((old, now(old)?)))
        .collect();
    let new = |name: &[u8]| renamed.iter().find(|it| it.0.name == name).map(|it| &*it.1.name);
    files.edit(&at.owner(), |mut entry| keys::rename(&mut entry, &new));
}

/// The items that share a list with the one at `at`.
pub(super) fn siblings<'f>(files: &'f Drafts, at: &Handle) -> Vec<Entry<'f>> {
    let Some((own, above)) = at.within.split_last() else { return Vec::new() };
    let owner = files.lookup(&Handle { within: above.to_vec(), ..*at });
    let items = owner
        .and_then(|(_, owner)| owner.list(own.list.name()).ok())
        .into_iter()
        .flat_map(Table::entries);
    items.enumerate().filter(|item| item.0 != own.index).map(|item| item.1).collect()
}

/// Gives an item a free number as its label, if one of `others` has its key.
pub(super) fn label_apart<'a>(item: &mut EntryMut, others: impl Iterator<Item = Entry<'a>>) {
    let Some(label) = item.record.label() else { return };
    let taken: foldhash::HashSet<_> = others.filter_map(Entry::key).collect();
    for number in 2_usize.. {
        if item.as_entry().key().is_none_or(|key| !taken.contains(&key)) {
            return;
        }
        keys::set_text(&mut item.bytes[label.bytes()], number.to_string().as_bytes());
    }
}

/// The index at which a step adds to `items`: `before` is an index or a key.
pub(super) fn position(args: &Args, items: &Table) -> Result<usize, Diagnostic> {
    let Some((term, name)) = args.get(Key::Before).and_then(|term| Some((term, term.as_str()?)))
    else {
        return Ok(args.before.unwrap_or(items.len()));
    };
    let keys: Vec<_> = items.entries().filter_map(Entry::key).collect();
    let found = keys.iter().position(|key| key == name);
    found.ok_or_else(|| {
        term.error(format!("the list has no item {name:?}")).help(suggest::hint(name, &keys))
    })
}

/// Refuses an entry of a chunk whose key an earlier one has, since the game would never find it.
pub(super) fn require_unique(files: &Drafts, args: &Args, at: &Handle) -> Result<(), Diagnostic> {
    let found = files.lookup(at).filter(|_| at.within.is_empty() && !args.exact);
    let Some((chunk, entry, key)) =
        found.and_then(|(chunk, it)| Some((chunk, it, it.record().key()?)))
    else {
        return Ok(());
    };
    let is_live =
        |index| index != at.index && files.edits_of(at).is_some_and(|edits| edits.is_live(index));
    if chunk
        .entries()
        .enumerate()
        .any(|(index, other)| other.text(key) == entry.text(key) && is_live(index))
    {
        let help = format!("remove that one first, or give this one another `{}`", key.name());
        return Err(args
            .error(format!("{} already has {}", files[at.file].name(), entry.describe()))
            .help(help));
    }
    Ok(())
}
