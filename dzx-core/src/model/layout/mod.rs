//! The model of a layout file: chunks, their entries, and fields by name.
//!
//! An entry is its bytes, and a field is a view on them, so bits with no name survive any edit.

mod chunk;
mod error;
pub(crate) mod keys;
mod notes;
pub(crate) mod order;
mod table;
mod tally;

pub(crate) use chunk::Body;
pub use chunk::Chunk;
pub use error::Error;
pub use keys::NamedItem;
pub(crate) use notes::{ChunkNotes, EventNotes, FileNotes, Note};
pub(crate) use table::properties;
pub use table::{Entry, EntryBuf, EntryMut, Referral, Table};
pub use tally::Tally;

use itertools::Itertools;

use crate::{
    Game, Kind, Schemas,
    model::schema::{Framing, GameSchema, KindDef, Magic, Storage},
};

/// A stage, room or map file.
#[derive(Clone, Debug)]
pub struct Layout {
    schema: &'static GameSchema,
    kind: Option<Kind>,
    pub(crate) chunks: Vec<Chunk>,
    pub(crate) notes: FileNotes,
    /// The `order` notes only spell out another format's default, and go when it is back in that.
    has_implied_order: bool,
}

impl Layout {
    /// A layout with no chunks. [`crate::text::template`] gives one that a game would accept.
    pub fn empty(schemas: Schemas, game: Game, kind: Option<Kind>) -> Self {
        Self::of(schemas.game(game), kind)
    }

    pub(crate) fn of(schema: &'static GameSchema, kind: Option<Kind>) -> Self {
        let (chunks, notes) = Default::default();
        Self { schema, kind, chunks, notes, has_implied_order: false }
    }

    /// The game that it is for.
    pub fn game(&self) -> Game {
        self.schema.game()
    }

    /// What is known about that game.
    pub fn schema(&self) -> &'static GameSchema {
        self.schema
    }

    /// Views the same bytes with the names and defaults of another format, in which it is then
    /// written as text. A layout that has just been read has the current format.
    pub fn set_format(&mut self, format: u32) {
        if format != self.schema.format() {
            order::change_schema(self, self.schema.in_format(format));
            self.chunks.iter_mut().for_each(|chunk| chunk.set_schema(self.schema, self.kind));
        }
    }

    /// The part that it plays in its stage, if that could be told.
    pub fn kind(&self) -> Option<Kind> {
        self.kind
    }

    /// Its chunks, in the order of their headers.
    pub fn chunks(&self) -> &[Chunk] {
        &self.chunks
    }

    /// Its chunks, to edit.
    pub fn chunks_mut(&mut self) -> &mut [Chunk] {
        &mut self.chunks
    }

    /// Every entry of every chunk, with its chunk and its index there.
    pub fn entries(&self) -> impl Iterator<Item = (&Chunk, usize, Entry<'_>)> {
        self.chunks.iter().flat_map(|chunk| {
            chunk.entries().enumerate().map(move |(index, entry)| (chunk, index, entry))
        })
    }

    /// The first chunk with this magic, which is the one that the game reads.
    pub fn chunk(&self, magic: &str) -> Option<&Chunk> {
        Some(&self.chunks[self.position(magic, None)?])
    }

    /// The chunk whose body `chunk` shares, or else `chunk` itself.
    pub fn owner_of<'a>(&'a self, chunk: &'a Chunk) -> &'a Chunk {
        let Body::Shared { label, .. } = &chunk.body else { return chunk };
        self.chunks.iter().find(|owner| owner.notes.label.as_ref() == Some(label)).unwrap_or(chunk)
    }

    /// The index in [`Self::chunks`] of the first chunk with this magic. With a `layer`, it is that
    /// layer's chunk of the family: `ACT3` for `ACTR` and 3.
    pub fn position(&self, magic: &str, layer: Option<u8>) -> Option<usize> {
        let (magic, slot) = self.address(Magic::new(magic)?, layer).ok()?;
        self.chunks.iter().position(|chunk| (chunk.magic, chunk.slot) == (magic, slot))
    }

    /// The entries of the chunk that [`Self::position`] finds. A missing chunk is added, empty,
    /// where the retail game would have it.
    ///
    /// # Errors
    /// The game has no such chunk or layer, or the chunk could only be kept as bytes.
    pub fn table_or_add(&mut self, magic: &str, layer: Option<u8>) -> Result<&mut Table, Error> {
        let place = self.position(magic, layer).map_or_else(|| self.add_chunk(magic, layer), Ok)?;
        self.chunks[place].table_mut()
    }

    /// Adds an empty chunk where the retail game would have it, and gives its index.
    ///
    /// # Errors
    /// The game has no such chunk or layer, or the layout already has it.
    pub fn add_chunk(&mut self, magic: &str, layer: Option<u8>) -> Result<usize, Error> {
        let unknown = || Error::UnknownChunk {
            game: self.game(),
            magic: magic.escape_debug().to_string(),
            help: self.schema.magic_hint(magic),
        };
        let (known, slot) = self.address(Magic::new(magic).ok_or_else(unknown)?, layer)?;
        let mut chunk = Chunk::new(self.schema, self.kind, known, slot);
        let schema = chunk.schema.ok_or_else(unknown)?;
        if self.position(magic, layer).is_some() {
            return Err(Error::ChunkExists(known));
        }
        chunk.body = match schema.records().first() {
            Some(record) => Body::Table(Table::new(record)),
            None if chunk.is_derived() => chunk.body,
            None => Body::Layers(self.schema.about().layers.into()),
        };
        if slot.is_some() && !self.chunks.iter().any(Chunk::holds_layers) {
            let holder = self.schema.chunks().find(|chunk| chunk.about.storage == Storage::Layers);
            holder.map(|holder| self.add_chunk(&holder.about.magic, None)).transpose()?;
        }
        let place = order::usual_header_position(self, &chunk);
        self.chunks.insert(place, chunk);
        Ok(place)
    }

    /// Removes the chunk at this index in [`Self::chunks`]. Indexes that point into it are not updated.
    ///
    /// # Errors
    /// There is no such chunk, or other chunks are stored in it.
    pub fn remove_chunk(&mut self, place: usize) -> Result<Chunk, Error> {
        let len = self.chunks.len();
        let chunk = self.chunks.get(place).ok_or(Error::NoSuchIndex { index: place, len })?;
        let depends = |other: &&Chunk| match &other.body {
            Body::Shared { label, .. } if chunk.notes.label.as_ref() == Some(label) => true,
            _ => other.slot.is_some() && chunk.holds_layers(),
        };
        match self.chunks.iter().find(depends) {
            Some(other) => Err(Error::BodyInUse { owner: chunk.magic, user: other.magic }),
            None => Ok(self.chunks.remove(place)),
        }
    }

    /// The chunks that are only kept as bytes.
    pub fn hex_chunks(&self) -> impl Iterator<Item = &Chunk> {
        self.chunks.iter().filter(|chunk| !chunk.is_derived()).filter(|chunk| {
            chunk.hex().is_some_and(|(count, bytes)| count > 0 || !bytes.is_empty())
        })
    }

    /// Whether the two hold the same, however it is laid out in their files.
    pub(crate) fn has_same_chunks(&self, other: &Self) -> bool {
        let is_same =
            |(a, b): (&Chunk, &Chunk)| (a.magic, a.slot, &a.body) == (b.magic, b.slot, &b.body);
        (self.game(), self.kind(), self.chunks.len())
            == (other.game(), other.kind(), other.chunks.len())
            && self.chunks.iter().zip(&other.chunks).all(is_same)
    }

    /// The names of the [`Self::hex_chunks`], each once.
    pub(crate) fn hex_names(&self) -> Vec<String> {
        self.hex_chunks().unique_by(|chunk| (chunk.magic, chunk.slot)).map(Chunk::name).collect()
    }

    /// What is unusual in how the file is laid out: the notes of its text, such as `ACTR after`.
    pub fn oddities(&self) -> Vec<String> {
        let is_scene = self.schema.about().framing == Framing::Scene;
        let is_odd = move |note: &&str| !(is_scene && ChunkNotes::PLACES.contains(note));
        let chunks = self.chunks.iter().flat_map(|chunk| {
            let notes = chunk.note_names().filter(is_odd);
            notes.map(move |note| format!("{} {note}", chunk.magic))
        });
        let file = self.notes.list().map(|note| note.0).filter(|&note| note != "header_order");
        file.map(str::to_owned).chain(chunks).collect()
    }

    /// The bytes that follow the last body.
    pub(crate) fn trailer(&self) -> &[u8] {
        self.notes.trailer.as_deref().unwrap_or(self.usual_trailer())
    }

    pub(crate) fn usual_trailer(&self) -> &'static [u8] {
        self.kind_def().map_or(&[], |kind| &kind.trailer)
    }

    fn kind_def(&self) -> Option<&'static KindDef> {
        self.schema.kind(self.kind?)
    }

    /// The magic and the slot that hold `layer` of a chunk family.
    fn address(&self, magic: Magic, layer: Option<u8>) -> Result<(Magic, Option<u8>), Error> {
        let Some(layer) = layer else { return Ok((magic, None)) };
        let about = self.schema.about();
        let address = match about.framing {
            _ if layer >= about.layers => None,
            Framing::Dzx => self
                .schema
                .chunk(magic, self.kind)
                .and_then(|chunk| Some((chunk.0.magic_for(layer)?, None))),
            Framing::Bzs => Some((magic, Some(layer))),
            // Layer 0 is the main header.
            Framing::Scene => Some((magic, (layer > 0).then_some(layer))),
        };
        address.ok_or(Error::NoSuchLayer { magic, layer, layers: about.layers })
    }
}
