//! Items that are named by their keys, and the lists that name them.
//!
//! An item's name is the keys on the way down to it, with dots between them: `CAMERA.PAUSE#2`.

use std::borrow::Cow;

use super::{Entry, EntryMut};
use crate::{diagnostic::suggest, model::schema::List, util::bytes::until_nul};

/// An item deep within an entry, and a name: its own, or the one that it holds.
#[derive(Clone, Debug)]
pub struct NamedItem {
    pub(crate) name: Vec<u8>,
    /// Each list and index on the way down from the entry.
    pub items: Vec<(&'static str, usize)>,
}

/// A name in a list that leads to no one item.
pub(crate) struct BrokenName {
    /// The item of the list.
    pub at: NamedItem,
    /// Several items have the name.
    pub is_ambiguous: bool,
    /// The name that was probably meant.
    pub nearest: Option<String>,
}

/// Each item's index in [`Entry::named_items`] by its name, or nothing where several have the name.
pub(crate) type NameIndex<'a> = foldhash::HashMap<&'a [u8], Option<usize>>;

impl NamedItem {
    /// The name.
    pub fn name(&self) -> Cow<'_, str> {
        encoding_rs::SHIFT_JIS.decode_without_bom_handling(&self.name).0
    }
}

impl<'a> Entry<'a> {
    /// The items that its lists of names can name, in order: the actions of an event.
    pub fn named_items(self) -> Vec<NamedItem> {
        let mut found = Vec::new();
        gather_named(self, &mut NamedItem { name: Vec::new(), items: Vec::new() }, &mut found);
        found
    }

    /// The items of its lists of names, at any depth: the ends and waits of an event.
    pub fn naming_items(self) -> Vec<NamedItem> {
        let mut found = Vec::new();
        gather_naming(self, &mut Vec::new(), &mut found);
        found
    }

    /// The item at the end of a way down through lists.
    pub fn item(self, items: &[(&str, usize)]) -> Option<Entry<'a>> {
        items
            .iter()
            .try_fold(self, |entry, (list, index)| entry.list(list).ok()?.entry(*index).ok())
    }

    /// The keys from it down to one of its items, with dots between them.
    pub fn key_path(self, items: &[(&str, usize)]) -> Option<String> {
        let keys = (1..=items.len()).filter_map(|len| self.item(&items[..len])?.key());
        Some(keys.fold(self.key()?, |path, key| path + "." + &key))
    }
}

fn has_keys(list: &List) -> bool {
    !list.is_properties() && list.record().key().is_some()
}

fn gather_named(entry: Entry, path: &mut NamedItem, found: &mut Vec<NamedItem>) {
    for (list, items) in entry.lists().filter(|it| has_keys(it.0)) {
        let (is_last, len) = (!items.record().lists().iter().any(has_keys), path.name.len());
        for (index, item) in items.entries().enumerate() {
            path.name.extend((!path.items.is_empty()).then_some(b'.'));
            item.write_key(&mut path.name);
            path.items.push((list.name(), index));
            if is_last {
                found.push(path.clone())
            } else {
                gather_named(item, path, found)
            }
            path.items.pop();
            path.name.truncate(len);
        }
    }
}

fn gather_naming(entry: Entry, path: &mut Vec<(&'static str, usize)>, found: &mut Vec<NamedItem>) {
    for (list, items) in entry.lists().filter(|it| it.0.holds_names() || has_keys(it.0)) {
        for (index, item) in items.entries().enumerate() {
            path.push((list.name(), index));
            match list.holds_names() {
                true => found
                    .push(NamedItem { name: until_nul(item.bytes).into(), items: path.clone() }),
                false => gather_naming(item, path, found),
            }
            path.pop();
        }
    }
}

pub(crate) fn index(named: &[NamedItem]) -> NameIndex<'_> {
    index_of(named.iter().map(|item| &*item.name))
}

pub(crate) fn index_of<'a>(names: impl ExactSizeIterator<Item = &'a [u8]>) -> NameIndex<'a> {
    let mut index = NameIndex::with_capacity_and_hasher(names.len(), Default::default());
    for (place, name) in names.enumerate() {
        index.entry(name).and_modify(|known| *known = None).or_insert(Some(place));
    }
    index
}

/// The first name in the lists of `entry` that leads to no item, or to several. A text without a
/// dot is not taken for a name.
pub(crate) fn first_broken(entry: Entry) -> Option<BrokenName> {
    let named = entry.named_items();
    let index = index(&named);
    let is_sound = |name: &[u8]| !name.contains(&b'.') || matches!(index.get(name), Some(Some(_)));
    let at = entry.naming_items().into_iter().find(|it| !is_sound(&it.name))?;
    let nearest =
        suggest::nearest(&at.name(), named.iter().map(NamedItem::name)).map(Cow::into_owned);
    Some(BrokenName { is_ambiguous: index.contains_key(&*at.name), at, nearest })
}

/// Replaces each name in the lists of `entry`, at any depth, for which `new` gives another.
pub(crate) fn rename<'n>(entry: &mut EntryMut, new: &impl Fn(&[u8]) -> Option<&'n [u8]>) {
    for (list, items) in entry.record.lists().iter().zip(entry.lists.iter_mut()) {
        for index in 0..items.len() {
            let Ok(mut item) = items.entry_mut(index) else { continue };
            if !list.holds_names() {
                rename(&mut item, new);
            } else if let Some(name) = new(until_nul(item.bytes)) {
                set_text(item.bytes, name);
            }
        }
    }
}

/// Fills `slot` with as much of `text` as fits, and then NULs.
pub(crate) fn set_text(slot: &mut [u8], text: &[u8]) {
    let len = text.len().min(slot.len());
    slot[..len].copy_from_slice(&text[..len]);
    slot[len..].fill(0);
}
