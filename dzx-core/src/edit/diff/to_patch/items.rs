//! The steps that edit a list, such as a path's points.

use super::assign::{OldAndNew, entries, fingerprint, is_settable};
use crate::edit::{
    diff::{ChangeKind, EntryChange, ListChange},
    patch::{Action, Key, Step, Term},
};

/// `on_owner` starts a step that selects the entry with the list.
///
/// Items shift at once, so they go from the last and come from the first.
pub(super) fn steps(list: &ListChange, on_owner: impl Fn(Action) -> Step) -> Vec<Step> {
    let step = |action| on_owner(action).with(Key::List, list.name);
    let stays = |item: &EntryChange| item.kind == ChangeKind::Changed && is_settable(item);
    let mut steps = Vec::new();
    for item in list.items.iter().rev() {
        let Some(old) = &item.old else { continue };
        let on_item = |action| step(action).with(Key::Item, old.pos.index);
        steps.push(match entries(item).filter(|_| stays(item)) {
            Some([old, new]) => {
                OldAndNew::of(old, new, &item.fields, &[]).add_to(on_item(Action::Set))
            }
            None => on_item(Action::Remove).with(Key::Old, fingerprint(old.entry.as_entry())),
        });
    }
    let coming = list.items.iter().filter(|item| !stays(item));
    let mut coming: Vec<_> = coming.filter_map(|item| item.new.as_ref()).collect();
    coming.sort_by_key(|new| new.pos.index);
    for new in coming {
        let entry = Term::of_entry(new.entry.as_entry());
        steps.push(step(Action::Add).with(Key::Before, new.pos.index).with(Key::Entry, entry));
    }
    steps
}

/// Whether no step touches the first item, so that it can select its owner for all of them.
pub(super) fn keeps_first(change: &EntryChange) -> bool {
    let items = change.lists.iter().flat_map(|list| &list.items);
    items.flat_map(|item| item.old.iter().chain(&item.new)).all(|end| end.pos.index > 0)
}
