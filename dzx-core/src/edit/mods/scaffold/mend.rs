//! Changes what the entries of a layout refer to, by the roles of their fields.

use crate::{
    Layout, Value,
    analysis::references::ExitTarget,
    model::layout::{Entry, EntryMut, Referral},
};

/// Calls `visit` with every entry, and every item of their lists.
fn each_entry(layout: &mut Layout, visit: &mut dyn FnMut(&mut EntryMut)) {
    let tables = layout.chunks_mut().iter_mut().filter(|chunk| chunk.table().is_some());
    for table in tables.filter_map(|chunk| chunk.table_mut().ok()) {
        for index in 0..table.len() {
            table.entry_mut(index).into_iter().for_each(|entry| each_item(entry, visit));
        }
    }
}

fn each_item(mut entry: EntryMut, visit: &mut dyn FnMut(&mut EntryMut)) {
    visit(&mut entry);
    for list in entry.lists {
        for index in 0..list.len() {
            list.entry_mut(index).into_iter().for_each(|item| each_item(item, visit));
        }
    }
}

/// Gives a new number, or `None` to keep the old.
type Renumber<'a> = &'a mut dyn FnMut(Entry, Referral) -> Option<i64>;

/// Renumbers the references of a layout, and names each field that cannot hold its new number.
pub(super) fn renumber(layout: &mut Layout, new: Renumber) -> Vec<&'static str> {
    let mut too_small = Vec::new();
    each_entry(layout, &mut |entry| too_small.extend(renumber_entry(entry, new)));
    too_small
}

pub(super) fn renumber_entry(entry: &mut EntryMut, new: Renumber) -> Vec<&'static str> {
    let old = entry.as_entry();
    let changes: Vec<_> =
        old.references().filter_map(|it| Some((it.field, new(old, it)?))).collect();
    let failed = changes
        .into_iter()
        .filter(|(field, number)| entry.set_field(field, &(*number).into()).is_err());
    failed.map(|(field, _)| field.name()).collect()
}

pub(super) fn set_role(layout: &mut Layout, role: &str, number: i64) {
    renumber(layout, &mut |_, referral| (referral.role().name == role).then_some(number));
}

/// Makes the exits to a stage, or only those to one of its rooms, lead to another.
pub(super) fn redirect_exits(
    layout: &mut Layout,
    from: (&str, Option<u8>),
    to: (&str, Option<u8>),
) {
    each_entry(layout, &mut |entry| {
        let Some(exit) = ExitTarget::of(entry.as_entry()) else { return };
        let is_room = |room: u8| exit.room.is_some_and(|own| own.number == i64::from(room));
        if exit.stage.eq_ignore_ascii_case(from.0) && from.1.is_none_or(is_room) {
            // The name and the number are within the limits of the game, which every exit can hold.
            let _ = entry.set_field(exit.stage_field, &Value::from(to.0));
            if let Some((own, room)) = exit.room.zip(to.1) {
                let _ = entry.set_field(own.field, &i64::from(room).into());
            }
        }
    });
}
