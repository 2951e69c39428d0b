//! Reads one entry. Values go straight into its bytes, with no tree between.

use std::ops::Range;

use super::{
    ClaimedIndex, Filled, INDEX, Reader, Seen, fast_path, keyed,
    params::{read_params, settle_params},
};
use crate::{
    diagnostic::suggest,
    model::{
        layout::{EntryMut, Error},
        schema::{Field, List},
    },
    syntax::cursor::{Key, Syntax, is_value_tag},
};

/// Fills in `entry`, which holds its record's defaults.
pub(crate) fn read_entry(reader: &mut Reader, mut entry: EntryMut) -> Syntax<ClaimedIndex> {
    let (record, start) = (entry.record, reader.cursor.start());
    reader.count_bytes(record.size())?;
    if record.bare
        && (!reader.cursor.is_at_struct() || reader.cursor.tag().is_some_and(is_value_tag))
    {
        let (field, text) = (&record.fields()[0], reader.cursor.text);
        match fast_path::value(text, start, field, entry.bytes).filter(|_| !reader.cursor.json) {
            Some(end) => reader.cursor.at = end,
            None => reader.field(field, entry.bytes)?,
        }
        return Ok(None);
    }

    let (close, mut filled) = (reader.cursor.open_struct()?, Filled::default());
    if !reader.cursor.json {
        reader.cursor.at =
            fast_path::fields(reader.cursor.text, reader.cursor.at, &mut entry, &mut filled);
    }
    if !reader.cursor.close(close) {
        other_fields(reader, &mut entry, &mut filled, close)?;
    }

    let span = start..reader.cursor.at;
    if record.key().is_some() {
        keyed::settle(reader, &mut entry, filled.seen, &span);
    }
    if record.has_cases {
        settle_cases(reader, &mut entry, filled.seen, &span);
    }
    settle_params(reader, &mut entry, &filled.given, filled.seen, &span);
    Ok(filled.index)
}

/// Reads the rest of an entry, in any order and spelling.
#[inline(never)]
fn other_fields(
    reader: &mut Reader,
    entry: &mut EntryMut,
    filled: &mut Filled,
    close: u8,
) -> Syntax<()> {
    let record = entry.record;
    let (params, name) =
        record.placement.as_ref().map(|placement| (placement.params, placement.name)).unzip();
    let mut deferred = None;
    while !reader.cursor.close(close) {
        if let Some(place) = entry_key(reader, entry, filled)? {
            if Some(place) != params || !reader.cursor.is_at_struct() {
                filled.given.is_raw |= Some(place) == params;
                reader.field(&record.fields()[place], entry.bytes)?;
            } else if name.flatten().is_none_or(|name| filled.seen.has(name)) {
                read_params(reader, entry, &mut filled.given)?;
            } else {
                // Only the actor's name tells what they are.
                deferred = Some(reader.cursor.clone());
                reader.cursor.skip_value()?;
            }
        }
        reader.cursor.separator(close)?;
    }
    deferred.map_or(Ok(()), |params| {
        reader.revisit(params, |reader| read_params(reader, entry, &mut filled.given))
    })
}

/// Reads a key. Gives the place of its field, or else reads its value.
fn entry_key(
    reader: &mut Reader,
    entry: &mut EntryMut,
    filled: &mut Filled,
) -> Syntax<Option<usize>> {
    let (record, key) = (entry.record, reader.cursor.key()?);
    let is = |name: &str| name.eq_ignore_ascii_case(key.name);
    let field = record.fields().iter().position(|field| is(field.name()));
    let list = record.lists().iter().position(|list| is(list.name()));
    let Some(place) = field.or(list.map(|list| INDEX - 1 - list)).or(is("index").then_some(INDEX))
    else {
        return unknown_field(reader, key, entry).map(|()| None);
    };
    if !filled.seen.insert(place) {
        return reader.repeated_key(key).map(|()| None);
    }
    if let Some(list) = list.filter(|_| record.key().is_some()) {
        keyed::read_list(reader, entry, (list, filled.seen), |reader, item| {
            read_entry(reader, item).map(drop)
        })?;
    } else if let Some(list) = list {
        let items = &mut entry.lists[list];
        reader.list(|reader| read_entry(reader, items.add_blank()).map(drop))?;
    } else if field.is_none() {
        let start = reader.cursor.start();
        if let Some(index) =
            reader.setting("index", "the entry's position, from 0", |it| it.as_int())?
        {
            filled.claim_index(index, start..reader.cursor.at);
        }
    }
    Ok(field)
}

#[cold]
fn unknown_field(reader: &mut Reader, key: Key, entry: &EntryMut) -> Syntax<()> {
    let (record, entry) = (entry.record, entry.as_entry());
    let help = match Field::find(entry.all_params(), key.name) {
        Some(param) => Some(format!("it is a parameter: write `params: ({}: …)`", param.name())),
        None if key.name.starts_with(char::is_uppercase)
            && record.lists().iter().any(List::is_properties) =>
        {
            Some(format!("if it is a property, write `properties: ({}: …)`", key.name))
        }
        None if key.name == "name"
            && let Some(field) = record.key() =>
        {
            Some(format!("write `{}`", field.name()))
        }
        None => {
            let lists = record.lists().iter().map(List::name);
            suggest::hint(key.name, record.fields().iter().map(Field::name).chain(lists))
        }
    };
    reader.unknown_key(key, &entry.describe(), help)
}

/// Now that the entry's case is known, gives that case's omitted fields their defaults.
fn settle_cases(reader: &mut Reader, entry: &mut EntryMut, seen: Seen, span: &Range<usize>) {
    let fields = entry.record.fields().iter().enumerate();
    for (place, field) in fields.filter(|(_, field)| field.is_conditional()) {
        match (field.applies(entry.bytes), seen.has(place)) {
            // A default that does not fit was refused with its schema.
            (true, false) => _ = field.reset(entry.bytes),
            (false, true) => {
                let error = Error::OtherCase { name: field.name().into() };
                reader.problem(span.clone(), error.to_string(), None);
            }
            _ => {}
        }
    }
}
