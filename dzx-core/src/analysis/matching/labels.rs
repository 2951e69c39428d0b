//! Gives the items of a new layout the labels that they have in the old one.
//!
//! A binary file stores no labels, so its namesakes are numbered as they are read. Without this,
//! removing one `WAIT` would seem to rename every later one.

use std::borrow::Cow;

use foldhash::HashSet;

use crate::{
    Layout,
    model::layout::{Body, Entry, EntryBuf, EntryMut, Table, keys},
    util::subsequence::{in_order, pair_equal},
};

pub(super) fn adopt(old: &Layout, new: &mut Cow<Layout>) {
    for place in 0..new.chunks.len() {
        let Some(after) = new.chunks[place].table().filter(|it| it.record().key().is_some()) else {
            continue;
        };
        let before = old
            .chunks()
            .iter()
            .filter_map(|it| it.table())
            .find(|it| it.record() == after.record());
        let Some(before) = before.filter(|&before| before != after) else { continue };
        let mut table = Table::new(after.record());
        let origins =
            pair_by_key(&Vec::from_iter(before.entries()), &Vec::from_iter(after.entries()));
        for (entry, origin) in after.entries().zip(origins) {
            let old = origin.and_then(|index| before.entry(index).ok()).filter(|&old| old != entry);
            let adopted = old.and_then(|old| relabelled(old, entry));
            _ = table.push(adopted.as_ref().map_or(entry, |it| it.as_entry()));
        }
        new.to_mut().chunks[place].body = Body::Table(table);
    }
}

/// For each new entry, the index of the old one with its key.
pub(super) fn pair_by_key(old: &[Entry], new: &[Entry]) -> Vec<Option<usize>> {
    let [old, new] =
        [old, new].map(|side| side.iter().map(|entry| entry.key()).collect::<Vec<_>>());
    pair_equal(&old, &new)
}

/// `new` with the labels of `old`, unless those would not tell its items apart.
pub(crate) fn relabelled(old: Entry, new: Entry) -> Option<EntryBuf> {
    let mut entry = new.to_buf();
    relabel_lists(old, &mut entry.as_mut());
    let (before, after) = (new.named_items(), entry.as_entry().named_items());
    let index = keys::index(&before);
    keys::rename(&mut entry.as_mut(), &|name| Some(&*after[(*index.get(name)?)?].name));
    keys::first_broken(entry.as_entry()).is_none().then_some(entry)
}

fn relabel_lists(old: Entry, new: &mut EntryMut) {
    for (before, after) in old.lists.iter().zip(new.lists.iter_mut()) {
        let Some(label) = after.record().label() else { continue };
        let origins = pair_namesakes(before, after);
        let mut taken: HashSet<_> = before.entries().filter_map(Entry::key).collect();
        for (index, origin) in origins.into_iter().enumerate() {
            let Ok(mut item) = after.entry_mut(index) else { continue };
            if let Some(old) = origin.and_then(|origin| before.entry(origin).ok()) {
                item.bytes[label.bytes()].copy_from_slice(&old.bytes[label.bytes()]);
                relabel_lists(old, &mut item);
                continue;
            }
            let mut number = taken.len();
            while item.as_entry().key().is_some_and(|key| !taken.insert(key)) {
                number += 1;
                keys::set_text(&mut item.bytes[label.bytes()], number.to_string().as_bytes());
            }
        }
    }
}

/// For each new item, the old one of its name that it is. Each pass keeps the order, and looks only
/// between the pairs of the passes before it.
fn pair_namesakes(old: &Table, new: &Table) -> Vec<Option<usize>> {
    let mut origins = vec![None; new.len()];
    for detail in [Detail::Waits, Detail::Properties, Detail::Name] {
        let [before, after] =
            [old, new].map(|side| side.entries().map(|it| traits(it, detail)).collect::<Vec<_>>());
        let paired = origins
            .iter()
            .enumerate()
            .filter_map(|(new, old): (_, &Option<usize>)| Some([(*old)?, new]));
        let ends: Vec<_> = paired.chain([[old.len(), new.len()]]).collect();
        let mut from = [0, 0];
        for [old_end, new_end] in ends {
            let found = in_order(&pair_equal(&before[from[0]..old_end], &after[from[1]..new_end]));
            for (slot, origin) in origins[from[1]..new_end].iter_mut().zip(found) {
                *slot = origin.map(|origin| from[0] + origin);
            }
            from = [old_end + 1, new_end + 1];
        }
    }
    // What is left has moved, if it is still there.
    let mut is_free = vec![true; old.len()];
    origins.iter().flatten().for_each(|&origin| is_free[origin] = false);
    let [before, after] = [(old, is_free), (new, origins.iter().map(Option::is_none).collect())]
        .map(|(side, is_free)| {
            let free = side.entries().enumerate().filter(|item| is_free[item.0]);
            free.map(|(index, item)| (index, traits(item, Detail::Properties)))
                .unzip::<_, _, Vec<_>, Vec<_>>()
        });
    for (index, origin) in after.0.into_iter().zip(pair_equal(&before.1, &after.1)) {
        origins[index] = origin.map(|origin| before.0[origin]);
    }
    origins
}

/// How much of an item has to agree.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Detail {
    Name,
    Properties,
    Waits,
}

/// The bytes of an item that count at this level. No label is among them.
fn traits(item: Entry, detail: Detail) -> Vec<u8> {
    let mut bytes = item.record().key().map_or(&[][..], |key| item.text(key)).to_vec();
    bytes.push(0);
    if detail >= Detail::Properties {
        bytes.extend(item.properties().map_or(&[][..], Entry::bytes));
    }
    let lists = item.lists().filter(|(list, _)| list.holds_names() && detail == Detail::Waits);
    for name in lists.flat_map(|(_, names)| names.entries()) {
        bytes.extend(name.bytes().iter().take_while(|&&byte| byte != 0 && byte != b'#'));
    }
    bytes
}
