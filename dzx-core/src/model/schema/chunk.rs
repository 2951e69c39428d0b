//! What a schema says about a chunk.

use std::sync::OnceLock;

use super::{ChunkDef, GameSchema, Magic, Record};

/// A chunk, or a family of layered chunks.
#[derive(Debug)]
pub struct ChunkSchema {
    /// All that the schema says about it.
    pub about: ChunkDef,
    base: Magic,
    records: OnceLock<Vec<&'static Record>>,
}

impl ChunkSchema {
    pub(super) fn new(about: ChunkDef) -> Self {
        Self {
            base: Magic::new(&about.magic).unwrap_or(Magic([0; 4])),
            about,
            records: OnceLock::new(),
        }
    }

    /// The magic of the family: `ACTR` for `ACT3`.
    pub fn base(&self) -> Magic {
        self.base
    }

    /// The family's magic for a layer, if layers are told by magic.
    pub fn magic_for(&self, layer: u8) -> Option<Magic> {
        let mut magic = Magic::new(self.about.layered.as_ref()?)?;
        magic.0[3] = char::from_digit(layer.into(), 36)? as u8;
        Some(magic)
    }

    /// Every magic of the family, in a game with so many layers.
    pub(super) fn magics(&self, layers: u8) -> impl Iterator<Item = Magic> {
        (0..layers).filter_map(|layer| self.magic_for(layer)).chain([self.base])
    }

    /// The shapes that its entries can have, the usual one first.
    #[inline]
    pub fn records(&self) -> &[&'static Record] {
        self.records.get().map_or(&[], Vec::as_slice)
    }

    pub(super) fn record_names(&self) -> impl Iterator<Item = &String> {
        [&self.about.record].into_iter().chain(&self.about.other_records)
    }

    /// Compiles its records, unless that has been done.
    #[inline]
    pub(super) fn ready(&self, schema: &'static GameSchema) -> &Self {
        self.records.get_or_init(|| {
            let places = self.record_names().filter_map(|name| schema.record_index(name));
            places.map(|place| schema.record_at(place)).collect()
        });
        self
    }
}
