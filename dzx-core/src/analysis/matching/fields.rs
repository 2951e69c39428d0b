//! Compares two entries of one record, field by field.

use std::{borrow::Cow, ptr};

use super::{NEW, OLD, content, tolerance};
use crate::{
    Value,
    model::{
        layout::Entry,
        schema::{Field, Shape},
    },
};

/// A field that differs.
#[derive(Clone, Debug)]
pub(crate) struct FieldChange {
    /// Its name: `item_id`, `pos`, or `pos.x` if no other part differs. The bits that no parameter
    /// covers are `params.rest` and `rot`, as in a dump.
    pub name: Cow<'static, str>,
    /// The field; the new entry's, if that has it.
    pub field: &'static Field,
    /// The old value, unless the entry had no such field.
    pub old: Option<Value<'static>>,
    /// The new value, unless the entry has no such field now.
    pub new: Option<Value<'static>>,
    /// These are angles that mean the same turn but for rounding, as an editor may leave them.
    pub is_drift: bool,
}

/// The fields that differ, in the order of a dump. Lists are left out.
pub(crate) fn changes(old: Entry, new: Entry) -> Vec<FieldChange> {
    let record = old.record();
    let mut bytes = [old, new].map(|entry| {
        let mut bytes = Vec::new();
        content::write(Entry { lists: &[], ..entry }, &mut bytes);
        bytes
    });
    // A bit that only lost its name, as when an actor becomes another, has not changed.
    let mut kept = bytes[OLD].clone();
    new.params().for_each(|param| param.bits.put(&mut kept, 0));
    let is_other_class = !ptr::eq(old.all_params(), new.all_params());
    let mut params = param_changes(old, new, &mut bytes);
    let mut changes = Vec::new();
    for field in record.fields() {
        let is_params = record.places_actors() && field.name() == "params";
        let first = changes.len() + if is_params { params.len() } else { 0 };
        if is_params {
            changes.append(&mut params);
        }
        let has = [old, new].map(|entry| !record.has_cases || entry.means(field));
        let differs = |part: &&Field| {
            part.get(&bytes[OLD]) != part.get(&bytes[NEW])
                && !(is_other_class && part.get(&kept) == part.get(&bytes[NEW]))
        };
        let change = |part: &'static Field| {
            let [old, new] =
                [OLD, NEW].map(|side| has[side].then(|| part.get(&bytes[side]).into_owned()));
            FieldChange { name: part.name().into(), field: part, old, new, is_drift: false }
        };
        match has {
            [false, false] => {}
            [true, true] => {
                let mut parts = field.scalars().iter().filter(differs);
                match (parts.next(), parts.next()) {
                    (Some(part), None) => changes.push(change(part)),
                    (Some(_), Some(_)) => changes.push(change(field)),
                    (None, _) => {}
                }
            }
            _ => changes.push(change(field)),
        }
        for change in &mut changes[first..] {
            if is_params && !(old.all_params().is_empty() && new.all_params().is_empty()) {
                change.name = change.name.replacen("params", "params.rest", 1).into();
            }
            change.is_drift = field.scalars()[0].shape() == Shape::Angle
                && has == [true, true]
                && tolerance::is_drift(field, [old, new], &bytes);
        }
    }
    changes
}

/// Compares the named parameters, and clears their bits in `bytes`.
fn param_changes(old: Entry, new: Entry, bytes: &mut [Vec<u8>; 2]) -> Vec<FieldChange> {
    let is_same_class = ptr::eq(old.all_params(), new.all_params());
    let mut shown: [Vec<_>; 2] = [old, new].map(|entry| entry.params().collect());
    if is_same_class {
        // Where a condition changed, what only one side shows is compared on both.
        let is_shown = |field: &&Field| shown.iter().flatten().any(|it| ptr::eq(*it, *field));
        let either: Vec<_> = old.all_params().iter().filter(is_shown).collect();
        shown = [either.clone(), either];
    }
    let find = |side: usize, name| shown[side].iter().copied().find(|field| field.name() == name);
    let gone = shown[OLD].iter().filter(|field| find(NEW, field.name()).is_none());
    let mut changes = Vec::new();
    for &field in shown[NEW].iter().chain(gone) {
        let [before, after] = [(OLD, old), (NEW, new)]
            .map(|(side, entry)| Some(entry.value(find(side, field.name())?).into_owned()));
        if before != after {
            let name = match old.record().field(field.name()) {
                Some(_) => format!("params.{}", field.name()).into(),
                None => field.name().into(),
            };
            changes.push(FieldChange { name, field, old: before, new: after, is_drift: false });
        }
    }
    for (bytes, shown) in bytes.iter_mut().zip(&shown) {
        shown.iter().for_each(|field| field.bits.put(bytes, 0));
    }
    changes
}

/// Whether at least half of their fields agree.
pub(crate) fn are_alike(old: Entry, new: Entry) -> bool {
    2 * changes(old, new).len() <= 1 + new.fields().count() + new.params().count()
}
