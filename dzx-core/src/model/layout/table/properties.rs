//! The properties of an action, as names with typed values.

use std::borrow::Cow;

use super::Table;
use crate::{
    model::schema::{GameSchema, PropertySlot, PropertyType, Record},
    util::bytes::until_nul,
};

/// A setting of an action.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Property<'a> {
    /// As text spells it: see [`spell_name`].
    pub name: Cow<'a, str>,
    pub stored: PropertyType,
    /// Its values, big-endian; text has no NUL.
    pub bytes: Cow<'a, [u8]>,
}

impl Property<'_> {
    /// What each value counts for towards the limit on a file's size. In memory it is a field.
    const VALUE_COST: usize = 64;

    /// One without values, whose type then means nothing.
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty() && self.stored != PropertyType::Text
    }

    /// What it counts for towards the limit on a file's size.
    pub fn cost(&self) -> usize {
        match self.stored {
            PropertyType::Text => Self::VALUE_COST + self.bytes.len(),
            _ => Self::VALUE_COST * (1 + self.bytes.len() / 4),
        }
    }

    fn slot(&self) -> (&str, PropertyType, usize) {
        match self.stored {
            _ if self.is_empty() => (&self.name, PropertyType::Int, 0),
            PropertyType::Text => {
                let room = (self.bytes.len() + 1).next_multiple_of(PropertySlot::TEXT_STEP);
                (&self.name, self.stored, room)
            }
            stored => (&self.name, stored, self.bytes.len() / stored.size()),
        }
    }
}

/// A name of a file as a word: itself if it is one, and otherwise `_` and its bytes in hex.
pub(crate) fn spell_name(name: &[u8]) -> Cow<'_, str> {
    let is_word = name.first().is_some_and(u8::is_ascii_alphabetic)
        && name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
    match str::from_utf8(name) {
        Ok(word) if is_word => word.into(),
        _ => format!("_{}", hex::encode_upper(name)).into(),
    }
}

/// The bytes that a spelt name stands for, if a file can hold them.
pub(crate) fn name_bytes(name: &str) -> Option<Cow<'_, [u8]>> {
    let bytes: Cow<[u8]> = match name.strip_prefix('_') {
        Some(digits) => hex::decode(digits).ok()?.into(),
        None => name.as_bytes().into(),
    };
    let fits = bytes.len() <= PropertySlot::NAME_SIZE && !bytes.contains(&0);
    (fits && spell_name(&bytes) == name).then_some(bytes)
}

/// The same for the name of a property that is in a list, and so has been checked.
#[inline]
pub(crate) fn stored_name(name: &str) -> Cow<'_, [u8]> {
    if name.starts_with('_') {
        name_bytes(name).unwrap_or_default()
    } else {
        name.as_bytes().into()
    }
}

/// The properties in a list that holds them, in order.
pub(crate) fn of(table: &Table) -> impl Iterator<Item = Property<'_>> {
    let slots =
        table.record.properties.iter().filter(|_| !table.is_empty()).flat_map(|set| &set.slots);
    slots.zip(table.record.fields()).map(|(slot, field)| {
        let bytes = table.bytes.get(field.bytes()).unwrap_or_default();
        let bytes = if slot.stored == PropertyType::Text { until_nul(bytes) } else { bytes };
        Property { name: slot.name.as_str().into(), stored: slot.stored, bytes: bytes.into() }
    })
}

/// The names of the actor and of the action that a list of properties is for.
pub(crate) fn owners(table: &Table) -> [&'static [u8]; 2] {
    let set = table.record.properties.as_ref();
    set.map_or([b"", b""], |set| [&set.owners[0], &set.owners[1]])
}

/// The list that holds these properties, for an action of an actor.
pub(crate) fn table(schema: &'static GameSchema, owners: [&[u8]; 2], all: &[Property]) -> Table {
    let record = Record::of_properties(schema, owners, all.iter().map(Property::slot));
    let mut bytes = record.default_bytes().to_vec();
    for (property, field) in all.iter().zip(record.fields()) {
        bytes[field.bytes()][..property.bytes.len()].copy_from_slice(&property.bytes);
    }
    Table::of(record, bytes)
}

/// Gives the properties in the `lists` of an entry, at any depth, the meanings that they have under
/// its keys as they now are. `outer` is the key of the entry's owner, if that is known.
pub(crate) fn rebind(record: &Record, bytes: &[u8], lists: &mut [Table], outer: Option<&[u8]>) {
    let Some(key) = record.key().map(|field| until_nul(&bytes[field.bytes()])) else { return };
    for (list, items) in record.lists().iter().zip(lists) {
        if list.is_properties() {
            let owners = [outer.unwrap_or(owners(items)[0]), key];
            let bound = table(record.schema(), owners, &Vec::from_iter(of(items)));
            *items = bound;
        } else if let each @ 1.. = items.record.lists().len() {
            let entries = items.bytes.chunks(items.record.size()).zip(items.lists.chunks_mut(each));
            entries.for_each(|(bytes, lists)| rebind(items.record, bytes, lists, Some(key)));
        }
    }
}
