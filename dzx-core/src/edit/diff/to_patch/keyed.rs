//! The steps that edit an entry whose items have keys, such as an event. They pick each item by name.

use itertools::Itertools;

use super::assign::OldAndNew;
use crate::{
    Value,
    edit::{
        diff::{ChangeKind, EntryChange},
        patch::{Action, Key, Step, Term},
    },
    formats::text,
    model::{layout::Entry, schema::Field},
};

/// The steps for one changed entry, unless keys do not tell its items apart. `start` begins a step
/// in its chunk, and `index` is needed if other entries have its key.
pub(super) fn steps(
    change: &EntryChange,
    index: Option<usize>,
    start: &dyn Fn(Action) -> Step,
) -> Option<Vec<Step>> {
    let [old, new] = change.entries().filter(|both| both.iter().all(|&it| has_unique_keys(it)))?;
    let query =
        index.map(|index| format!("index = {index} and ")).unwrap_or_default() + &test(old, &[]);
    let mut steps = Vec::new();
    edit([old, new], change, &query, start, &mut steps);
    Some(steps)
}

fn has_unique_keys(entry: Entry) -> bool {
    let is_plain = |field: &Field| {
        entry.text(field).iter().all(|&it| it.is_ascii_graphic() && !b"#'$".contains(&it))
    };
    let mut lists = entry.lists.iter().filter(|items| items.record().key().is_some());
    entry.record().key().into_iter().chain(entry.record().label()).all(is_plain)
        && lists.all(|items| {
            items.entries().map(Entry::key).all_unique() && items.entries().all(has_unique_keys)
        })
}

/// The comparison that picks an entry among `others`, which may hold it too.
fn test(entry: Entry, others: &[Entry]) -> String {
    let (Some(field), Some(key)) = (entry.record().key(), entry.key()) else {
        return String::new();
    };
    // A name alone also fits its labelled namesakes.
    let is_rival =
        |other: &Entry| other.text(field) == entry.text(field) && other.key() != entry.key();
    let mark = if !key.contains('#') && others.iter().any(is_rival) { "#" } else { "" };
    format!("{} = '{key}{mark}'", field.name())
}

fn edit(
    [old, new]: [Entry; 2],
    change: &EntryChange,
    query: &str,
    start: &dyn Fn(Action) -> Step,
    steps: &mut Vec<Step>,
) {
    let at = |action, query: &str| start(action).with(Key::Where, query);
    let is_own = |field: &Field| old.fields().any(|own| std::ptr::eq(own, field));
    let own: Vec<_> = change.fields.iter().filter(|it| is_own(it.field)).cloned().collect();
    let mut values = OldAndNew::of(old, new, &own, &[]);
    for (name, before, after) in property_values(old, new).unwrap_or_default() {
        values.put(name, before, after);
    }
    for (list, before, after) in itertools::izip!(old.record().lists(), old.lists, new.lists) {
        if list.holds_names() && before != after {
            let names = |items: &crate::model::layout::Table| {
                Term::list(
                    items
                        .entries()
                        .flat_map(|item| item.fields().map(move |it| Term::of_field(item, it))),
                )
            };
            values.put(list.name().to_owned(), Some(names(before)), names(after));
        }
    }
    if !values.is_empty() {
        steps.push(values.add_to(at(Action::Set, query)));
    }

    for (list, before, after) in itertools::izip!(old.record().lists(), old.lists, new.lists) {
        let items = change
            .items
            .iter()
            .filter(|it| it.list == Some(list.name()) && before.record().key().is_some());
        let others: Vec<_> = before.entries().chain(after.entries()).collect();
        let mut added = Vec::new();
        for item in items {
            let inner = |old: Entry| format!("{query} and {}", test(old, &others));
            match item.entries().filter(|it| {
                item.kind == ChangeKind::Changed && property_values(it[0], it[1]).is_some()
            }) {
                Some(both) => edit(both, item, &inner(both[0]), start, steps),
                None => {
                    steps.extend(
                        item.old.iter().map(|old| at(Action::Remove, &inner(old.entry.as_entry()))),
                    );
                    added.extend(&item.new);
                }
            }
        }
        for item in added.into_iter().sorted_by_key(|item| item.pos.index).rev() {
            // From the last, so that the item that each goes before is there.
            let next = after.entry(item.pos.index + 1).ok().and_then(Entry::key);
            let step = at(Action::Add, query).with(Key::List, list.name());
            let step = next.into_iter().fold(step, |step, next| step.with(Key::Before, next));
            steps.push(step.with(Key::Entry, Term::of_entry(item.entry.as_entry())));
        }
    }
}

/// The name, the old value and the new one of each property that differs, unless setting those
/// would not give `new`.
fn property_values(old: Entry, new: Entry) -> Option<Vec<(String, Option<Term>, Term)>> {
    let Some((old, new)) = old.properties().zip(new.properties()).filter(|(old, new)| old != new)
    else {
        return Some(Vec::new());
    };
    let value = |side: Entry, name: &str| {
        let place = side.fields().position(|it| it.name() == name)?;
        Some(Term::parse(&text::write_property(side, place)).0)
    };
    let (kept, gone): (Vec<_>, Vec<_>) =
        old.fields().partition(|it| value(new, it.name()).is_some());
    let names = || old.fields().chain(new.fields()).map(Field::name).unique();
    let is_settable = [old, new].iter().all(|side| side.fields().map(Field::name).all_unique())
        && names().map(str::to_ascii_lowercase).all_unique()
        && kept.iter().zip(new.fields()).all(|(a, b)| a.name() == b.name())
        && gone.iter().all(|field| field.none().is_none());
    let changed =
        names().map(|name| (name, value(old, name), value(new, name))).filter(|it| it.1 != it.2);
    let spelt = changed.map(|(name, old, new)| {
        (format!("properties.{name}"), old, new.unwrap_or(Value::None.into()))
    });
    is_settable.then(|| spelt.collect())
}
