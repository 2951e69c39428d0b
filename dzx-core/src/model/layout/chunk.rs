//! A chunk: one header and what it points at.

use super::{ChunkNotes, Entry, Error, Table};
use crate::{
    Kind,
    model::schema::{ChunkSchema, CommandForm, GameSchema, Magic, Record, Storage},
};

/// One header of a layout and what it points at.
#[derive(Clone, Debug)]
pub struct Chunk {
    pub(crate) magic: Magic,
    pub(crate) schema: Option<&'static ChunkSchema>,
    /// The layer that the magic names.
    named_layer: Option<u8>,
    /// The layer whose table holds the header, where layers have tables of their own.
    pub(crate) slot: Option<u8>,
    pub(crate) body: Body,
    pub(crate) notes: ChunkNotes,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Body {
    Table(Table),
    /// Bytes that no schema explains, and the header's count.
    Hex {
        count: u32,
        bytes: Vec<u8>,
    },
    /// The body of the chunk with this label; the header's count, if not that chunk's.
    Shared {
        label: String,
        count: Option<u32>,
    },
    /// So many slots, and the chunks that say that they are in one.
    Layers(u16),
}

impl Chunk {
    /// A chunk with no body yet.
    #[inline]
    pub(crate) fn new(
        schema: &'static GameSchema,
        kind: Option<Kind>,
        magic: Magic,
        slot: Option<u8>,
    ) -> Self {
        let (schema, named_layer) = schema.chunk(magic, kind).unzip();
        let body = Body::Hex { count: 0, bytes: Vec::new() };
        let named_layer = named_layer.flatten();
        Self { magic, schema, named_layer, slot, body, notes: ChunkNotes::default() }
    }

    /// Views it through another format's schema, unless that would store it differently.
    pub(super) fn set_schema(&mut self, schema: &'static GameSchema, kind: Option<Kind>) {
        let new = schema.chunk(self.magic, kind).map(|found| found.0);
        let Some(new) =
            new.filter(|new| self.schema.is_some() && new.about.storage == self.storage())
        else {
            return;
        };
        if let Body::Table(table) = &mut self.body {
            let flat = new.records().iter().filter_map(|record| record.flat());
            let mut records = new.records().iter().copied().chain(flat);
            let Some(record) = records.find(|it| it.is_stored_like(table.record())) else { return };
            table.set_record(record);
        }
        self.schema = Some(new);
    }

    /// The four bytes that name it.
    pub fn magic(&self) -> Magic {
        self.magic
    }

    /// The magic of its family: `ACTR` for `ACT3`.
    pub fn base(&self) -> Magic {
        self.schema.map_or(self.magic, ChunkSchema::base)
    }

    /// The layer that it belongs to, or `None` if it always loads.
    pub fn layer(&self) -> Option<u8> {
        self.slot.or(self.named_layer)
    }

    /// Its name in messages: `ACT3`, or `OBJ (layer 3)` where the magic does not tell the layer.
    pub fn name(&self) -> String {
        match self.slot {
            Some(layer) => format!("{} (layer {layer})", self.magic),
            None => self.magic.to_string(),
        }
    }

    /// What is known about it, unless the magic is unknown.
    pub fn schema(&self) -> Option<&'static ChunkSchema> {
        self.schema
    }

    /// Its entries, unless it is kept as bytes, shares another's body or holds layers.
    /// Points that belong to a path are in that path's list, not in their own chunk.
    pub fn table(&self) -> Option<&Table> {
        match &self.body {
            Body::Table(table) => Some(table),
            _ => None,
        }
    }

    /// Its entries, to edit.
    ///
    /// # Errors
    /// It has no [`Self::table`].
    pub fn table_mut(&mut self) -> Result<&mut Table, Error> {
        match &mut self.body {
            Body::Table(table) => Ok(table),
            _ => Err(Error::NotATable(self.magic)),
        }
    }

    /// Each entry of its [`Self::table`].
    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        self.table().into_iter().flat_map(Table::entries)
    }

    /// The header's count and the bytes, if it is only kept as bytes.
    pub fn hex(&self) -> Option<(u32, &[u8])> {
        match &self.body {
            Body::Hex { count, bytes } => Some((*count, bytes)),
            _ => None,
        }
    }

    /// Whether others point at its entries by index.
    pub(crate) fn is_indexed(&self) -> bool {
        self.schema().is_some_and(|schema| schema.about.indexed)
    }

    /// Whether its header points at the body of another chunk.
    pub fn is_shared(&self) -> bool {
        matches!(self.body, Body::Shared { .. })
    }

    /// Whether the count makes the game read past the bytes that the chunk has.
    pub fn overruns(&self) -> bool {
        self.hex().is_some_and(|(count, _)| self.overruns_in(count, self))
    }

    /// Whether `count` of its entries take more than the body of `owner`.
    pub(crate) fn overruns_in(&self, count: u32, owner: &Self) -> bool {
        let record = self.usual_record().filter(|_| self.storage() == Storage::Plain);
        let body = owner.table().map(|table| &*table.bytes).or(owner.hex().map(|hex| hex.1));
        let len = body.map_or(0, <[u8]>::len) + owner.notes.after.len();
        u64::from(count) * record.map_or(0, Record::size) as u64 > len as u64
    }

    /// Whether dzx works out its bytes from the other chunks, as it does a collision's tree.
    pub fn is_derived(&self) -> bool {
        self.storage() == Storage::Derived
    }

    pub(crate) fn storage(&self) -> Storage {
        self.schema.map_or(Storage::Plain, |schema| schema.about.storage)
    }

    /// Whether it spells out the command that ends a scene's or room's header, as it must when that
    /// has stray bytes.
    pub(crate) fn ends_header(&self) -> bool {
        const END: u8 = 0x14;
        self.is_raw_command() && self.table().is_some_and(|table| table.bytes.first() == Some(&END))
    }

    /// The code of its command in a scene's or room's header, and how the command holds it.
    pub(crate) fn command(&self) -> Option<(u8, &'static CommandForm)> {
        self.schema?.about.command.as_ref().map(|(code, form)| (*code, form))
    }

    /// Whether it is a command's eight bytes, as they are.
    pub(crate) fn is_raw_command(&self) -> bool {
        matches!(self.command(), Some((_, CommandForm::Raw)))
    }

    pub(crate) fn holds_layers(&self) -> bool {
        self.storage() == Storage::Layers && self.slot.is_none()
    }

    pub(crate) fn usual_record(&self) -> Option<&'static Record> {
        self.schema?.records().first().copied()
    }

    /// The size of its entries, if not the usual one.
    pub(crate) fn odd_size(&self) -> Option<usize> {
        Some(self.table()?.record().size())
            .filter(|&size| Some(size) != self.usual_record().map(Record::size))
    }

    /// Whether its entries show counts and offsets in place of lists.
    pub(crate) fn is_flat(&self) -> bool {
        let records = self.schema.map_or(&[][..], ChunkSchema::records);
        self.table()
            .is_some_and(|table| records.iter().any(|record| record.flat() == Some(table.record())))
    }

    pub(super) fn note_names(&self) -> impl Iterator<Item = &'static str> {
        let shape = [
            ("size", self.odd_size().is_some()),
            ("flat", self.is_flat()),
            ("shares", self.is_shared()),
        ];
        let shape = shape.into_iter().filter_map(|(name, present)| present.then_some(name));
        self.notes.list().map(|note| note.0).chain(shape)
    }
}
