//! Compares two entries of one record, field by field.

use std::{borrow::Cow, ptr};

use itertools::Itertools;
use serde::Serialize;

use super::{NEW, OLD, content};
use crate::{
    Value,
    formats::text,
    model::{
        layout::Entry,
        schema::{Field, Shape},
    },
};

/// How far, in steps of 1/65536 turn, an angle strays on its way through a quaternion and back.
const MAX_DRIFT: u16 = 2;
const HALF_TURN: u16 = 0x8000;

/// A field that differs.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct FieldChange {
    /// Its name: `item_id`, `pos`, or `pos.x` if no other part differs. The bits that no parameter
    /// covers are `params.rest` and `rot`, as in a dump.
    #[serde(rename = "field")]
    pub name: Cow<'static, str>,
    /// The field; the new entry's, if that has it.
    #[serde(skip)]
    pub field: &'static Field,
    /// The old value, unless the entry had no such field.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old: Option<Value<'static>>,
    /// The new value, unless the entry has no such field now.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new: Option<Value<'static>>,
    /// These are angles that mean the same turn but for rounding, as an editor may leave them.
    #[serde(rename = "drift", skip_serializing_if = "std::ops::Not::not")]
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
        if is_params {
            changes.append(&mut params);
        }
        let has = [old, new].map(|entry| !record.has_cases || entry.means(field));
        let differs = |part: &&Field| {
            part.get(&bytes[OLD]) != part.get(&bytes[NEW])
                && !(is_other_class && part.get(&kept) == part.get(&bytes[NEW]))
        };
        let changed = match has {
            [false, false] => continue,
            // A part is named if it alone differs.
            [true, true] => match field.scalars().iter().filter(differs).at_most_one() {
                Ok(None) => continue,
                Ok(Some(part)) => part,
                Err(_) => field,
            },
            _ => field,
        };
        let mut name = Cow::from(changed.name());
        if is_params && !(old.all_params().is_empty() && new.all_params().is_empty()) {
            name = name.replacen("params", "params.rest", 1).into();
        }
        let is_drift = field.scalars()[0].shape() == Shape::Angle
            && has == [true, true]
            && is_drift(field, [old, new], &bytes);
        let value = |side: usize| has[side].then(|| changed.get(&bytes[side]).into_owned());
        changes.push(FieldChange {
            name,
            field: changed,
            old: value(OLD),
            new: value(NEW),
            is_drift,
        });
    }
    changes
}

/// The properties that differ between two versions of an action.
pub(crate) fn property_changes(old: Entry, new: Entry) -> Vec<FieldChange> {
    let Some(sides) = old.properties().zip(new.properties()).filter(|(old, new)| old != new) else {
        return Vec::new();
    };
    let (sides, mut changes) = ([sides.0, sides.1], Vec::new());
    for field in sides[NEW].fields().chain(sides[OLD].fields()).unique_by(|field| field.name()) {
        let value = |side: Entry| {
            Some(side.value(side.fields().find(|it| it.name() == field.name())?).into_owned())
        };
        let [old, new] = sides.map(value);
        if old != new {
            changes.push(FieldChange {
                name: field.name().into(),
                field,
                old,
                new,
                is_drift: false,
            });
        }
    }
    // Only their order, their types or a repeated one differs.
    if let Some(field) = sides[NEW].fields().next().filter(|_| changes.is_empty()) {
        let [old, new] = sides.map(|side| {
            Some(Value::Name(text::write_entry(side, None, 0, &Default::default()).into()))
        });
        changes.push(FieldChange { name: "properties".into(), field, old, new, is_drift: false });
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

/// Whether a field of angles means nearly the same turn in both, with no word of parameters touched.
/// `bytes` are the entries' without their named parameters.
fn is_drift(field: &Field, [old, new]: [Entry; 2], bytes: &[Vec<u8>; 2]) -> bool {
    let parts = field.scalars();
    let angles = |side: usize| parts.iter().map(|it| it.bits.word(&bytes[side]) as u16).collect();
    let [before, after]: [Vec<u16>; 2] = [OLD, NEW].map(angles);
    let holds_param = |part: &Field| {
        old.all_params().iter().chain(new.all_params()).any(|param| param.bytes() == part.bytes())
    };
    let is_close = |(a, b): (&u16, &u16)| (a.wrapping_sub(*b) as i16).unsigned_abs() <= MAX_DRIFT;
    let is_near = |angles: &[u16]| angles.iter().zip(&after).all(is_close);
    // Each rotation has two triples of Euler angles.
    let is_other_triple = match before[..] {
        [x, y, z] => is_near(&[x ^ HALF_TURN, HALF_TURN.wrapping_sub(y), z ^ HALF_TURN]),
        _ => false,
    };
    let keeps_params =
        (0..parts.len()).all(|at| before[at] == after[at] || !holds_param(&parts[at]));
    keeps_params && (is_near(&before) || is_other_triple)
}
