//! An entry together with where it is.

use std::{borrow::Cow, fmt};

use crate::{
    Kind, Layout, Value,
    model::{
        layout::{Chunk, Entry},
        literal,
        schema::{Field, Framing, List, Stage},
    },
    project::{Location, leading_id},
};

/// Where a layout is in its game.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place<'a> {
    /// The name of the stage's folder, if it is known.
    pub stage: Option<&'a str>,
    /// The number of the room; `None` for a stage file.
    pub room: Option<u8>,
    /// The kind of file.
    pub kind: Option<Kind>,
    /// The stage of the retail game that has this name.
    pub retail: Option<&'static Stage>,
    /// The save slot that the stage's name tells.
    pub save_slot: Option<u8>,
}

/// An entry together with where it is.
#[derive(Clone, Debug)]
pub struct EntryRef<'a> {
    /// Where its layout is.
    pub place: Place<'a>,
    /// Its chunk.
    pub chunk: &'a Chunk,
    /// Its index in the chunk; for the item of a list, that of the entry that owns it.
    pub index: usize,
    /// The way from that entry down to the item of a list. Empty for the entry itself.
    pub(crate) within: Vec<Item>,
    /// The entry, or the item.
    pub entry: Entry<'a>,
}

/// A step from an entry to an item of one of its lists. It displays as `points.2`.
#[derive(Clone, Copy)]
pub(crate) struct Item {
    pub list: &'static List,
    pub index: usize,
}

/// A value as `field` spells it, but text without its quotes.
pub(crate) fn plain_text<'a>(value: Value<'a>, field: Option<&Field>) -> Cow<'a, str> {
    match (value, field) {
        (Value::Text(text) | Value::Name(text), _) => text,
        (value, Some(field)) => field.spell(&value).into(),
        (value, None) => value.to_string().into(),
    }
}

/// An index, and the way from there down to an item: `3`, or `3.points.0`.
pub(crate) fn label(index: usize, within: &[Item]) -> String {
    let index = itoa::Buffer::new().format(index).to_owned();
    within.iter().fold(index, |label, item| format!("{label}.{item}"))
}

impl<'a> Place<'a> {
    /// The place of `layout`, which is this room of this stage as far as is known.
    pub fn new(layout: &Layout, stage: Option<&'a str>, room: Option<u8>) -> Self {
        let retail = stage.and_then(|name| layout.schema().stage(name));
        let numbered = stage.filter(|_| layout.schema().about().numbered_stages);
        let number = numbered.and_then(|name| leading_id(name)?.try_into().ok());
        let save_slot = number.or_else(|| retail?.save_slot);
        Self { stage, room, kind: layout.kind(), retail, save_slot }
    }

    /// The place of a layout that a source holds.
    pub fn of(layout: &Layout, location: &'a Location) -> Self {
        Self::new(layout, location.stage(), location.room())
    }

    /// Whether the retail game has this stage and never enters it.
    pub fn is_test_stage(self) -> bool {
        self.retail.is_some_and(|stage| stage.unused)
    }

    /// An entry of a chunk of the layout at this place.
    pub(crate) fn site(self, chunk: &'a Chunk, index: usize, entry: Entry<'a>) -> EntryRef<'a> {
        EntryRef { place: self, chunk, index, within: Vec::new(), entry }
    }

    /// Each entry of each chunk of the layout at this place, without the items of lists.
    pub fn sites(self, layout: &'a Layout) -> impl Iterator<Item = EntryRef<'a>> {
        layout.entries().map(move |(chunk, index, entry)| self.site(chunk, index, entry))
    }
}

impl<'a> EntryRef<'a> {
    /// For an item, each list and index on the way down from the entry that owns it.
    pub fn item_path(&self) -> Vec<(&'static str, usize)> {
        self.within.iter().map(|item| (item.list.name(), item.index)).collect()
    }

    /// For an item, the entry that owns it and each item on the way down to it.
    pub(crate) fn owners(&self) -> impl Iterator<Item = Entry<'a>> {
        let mut next = self.chunk.table().and_then(|table| table.entry(self.index).ok());
        self.within.iter().map_while(move |Item { list, index }| {
            let owner = next?;
            next = owner.item(&[(list.name(), *index)]);
            Some(owner)
        })
    }

    /// The keys of its owners and its own, with dots between them: `door.CAMERA.PAUSE#2`.
    pub fn key_path(&self) -> Option<String> {
        self.owners()
            .chain([self.entry])
            .filter_map(Entry::key)
            .reduce(|path, key| path + "." + &key)
    }

    /// The items of its own lists. Properties count as its own fields.
    pub fn items(&self) -> impl Iterator<Item = EntryRef<'a>> {
        self.entry.lists().filter(|(list, _)| !list.is_properties()).flat_map(
            move |(list, items)| {
                items.entries().enumerate().map(move |(index, entry)| EntryRef {
                    within: [&self.within[..], &[Item { list, index }]].concat(),
                    entry,
                    ..*self
                })
            },
        )
    }

    /// The name of its actor, or else its field `name`, or else its [keys](Self::key_path).
    pub fn name(&self) -> Option<Value<'a>> {
        let record = self.entry.record();
        let field = record.actor_field().or_else(|| record.field("name"));
        let name =
            field.filter(|field| self.entry.means(field)).map(|field| self.entry.value(field));
        name.or_else(|| self.key_path().map(Value::from))
    }

    /// Its [name](Self::name) as a report shows it.
    pub fn name_text(&self) -> Option<Cow<'a, str>> {
        Some(plain_text(self.name()?, self.entry.record().actor_field()))
    }

    /// Its index, and for an item the way down to it: `3`, or `3.points.0`.
    pub fn label(&self) -> String {
        label(self.index, &self.within)
    }

    /// A query that picks it by its place.
    pub fn address(&self) -> String {
        let (mut query, schema) = (Vec::with_capacity(128), self.entry.record().schema());
        let mut and = |name: &str, value: Value| {
            let words = [if query.is_empty() { "" } else { " and " }, name, " = "];
            words.iter().for_each(|word| query.extend_from_slice(word.as_bytes()));
            literal::write_ron(&mut query, &value, None);
        };
        if let Some(stage) = self.place.stage {
            and("stage", stage.into());
            and("room", self.place.room.map_or(Value::None, Value::from));
        }
        // A room's map file has the room's number and some of its magics.
        let has_maps = schema.kind(Kind::Map).is_some();
        if let Some(kind) = self.place.kind.filter(|&kind| has_maps && kind != Kind::Stage) {
            and("file_kind", Value::Name(kind.to_string().into()));
        }
        and("chunk", self.chunk.magic().to_string().into());
        if schema.about().framing != Framing::Dzx {
            and("layer", self.chunk.layer().map_or(Value::None, Value::from));
        }
        and("index", Value::Int(self.index as i64));
        for owner in self.owners().chain([self.entry]) {
            owner
                .record()
                .key()
                .zip(owner.key())
                .into_iter()
                .for_each(|it| and(it.0.name(), it.1.into()));
        }
        if let Some(Item { list, index }) = self.within.last() {
            and("list", Value::Name(list.name().into()));
            and("list_index", Value::Int(*index as i64));
        }
        literal::finish(query)
    }
}

impl fmt::Debug for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Item({self})")
    }
}

impl PartialEq for Item {
    fn eq(&self, other: &Self) -> bool {
        (self.list.name(), self.index) == (other.list.name(), other.index)
    }
}

impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.list.name(), self.index)
    }
}
