//! A layout while patches work on it.

use std::{collections::HashMap, fmt::Write};

use super::sheet::Sheet;
use crate::{
    Layout,
    analysis::{
        entry_ref::{
            Item, {self},
        },
        references::EntryId,
    },
    model::layout::{
        Chunk, Entry, EntryMut, {self},
    },
    project::source::{Document, Location},
};

pub(super) struct File {
    pub layout: Layout,
    /// One for each chunk.
    pub sheets: Vec<Sheet>,
    next_id: usize,
    /// As it was read, unless the layout was given in memory.
    pub document: Option<Document>,
    pub stage: Option<String>,
    pub room: Option<u8>,
    /// Steps may select in it. Other files are only read for what they refer to.
    pub is_selectable: bool,
    pub is_touched: bool,
    /// By sheet and serial: where each entry that a step moved here was at the start, and whether
    /// that is in this file.
    pub moved: HashMap<(usize, usize), (EntryId, bool)>,
}

/// An entry, or an item of one of its lists.
#[derive(Clone)]
pub(super) struct Target {
    pub file: usize,
    /// The [`Sheet::id`] of its chunk.
    pub sheet: usize,
    pub index: usize,
    pub within: Vec<Item>,
}

impl Target {
    /// The entry itself, or the one whose list holds the item.
    pub fn owner(&self) -> Self {
        Self { within: Vec::new(), ..*self }
    }
}

/// The file, the sheet and the serial of an entry, which stay when its index changes.
pub(super) type EntryKey = (usize, usize, usize);

impl File {
    pub fn new(layout: Layout, document: Option<Document>, is_selectable: bool) -> Self {
        let chunks = layout.chunks().iter().enumerate();
        let sheets: Vec<_> = chunks.map(|(id, chunk)| Sheet::new(id, chunk, true)).collect();
        let location = document.as_ref().map(|document| &document.location);
        Self {
            next_id: sheets.len(),
            stage: location.and_then(Location::stage).map(str::to_owned),
            room: location.and_then(Location::room),
            layout,
            sheets,
            document,
            is_selectable,
            is_touched: false,
            moved: HashMap::new(),
        }
    }

    pub fn location(&self) -> Option<&Location> {
        self.document.as_ref().map(|document| &document.location)
    }

    pub fn name(&self) -> &str {
        self.location().map_or("the layout", Location::path)
    }

    pub fn place(&self) -> entry_ref::Place<'_> {
        entry_ref::Place::new(&self.layout, self.stage.as_deref(), self.room)
    }

    /// The place among the chunks of the one with this [`Sheet::id`].
    pub fn chunk_place(&self, id: usize) -> Option<usize> {
        self.sheets.iter().position(|sheet| sheet.id == id)
    }

    pub fn key(&self, target: &Target) -> Option<EntryKey> {
        let serial = self.sheets[self.chunk_place(target.sheet)?].serials.get(target.index)?;
        Some((target.file, target.sheet, *serial))
    }

    /// The chunk and the entry, unless either has been removed.
    pub fn get(&self, target: &Target) -> Option<(&Chunk, Entry<'_>)> {
        let place = self.chunk_place(target.sheet)?;
        let chunk = &self.layout.chunks[place];
        let entry = chunk.table()?.entry(target.index).ok();
        let entry = entry.filter(|_| self.sheets[place].is_live(target.index))?;
        let item = target.within.iter().try_fold(entry, |entry, item| {
            entry.list(item.list.name()).ok()?.entry(item.index).ok()
        });
        Some((chunk, item?))
    }

    /// Changes an entry or an item that is there.
    pub fn edit<T>(&mut self, target: &Target, edit: impl FnOnce(EntryMut) -> T) -> Option<T> {
        let place = self.chunk_place(target.sheet)?;
        let table = self.layout.chunks[place].table_mut().ok()?;
        let old = table.entry(target.index).ok()?.bytes().to_vec();
        let mut entry = table.entry_mut(target.index).ok()?;
        for Item { list, index } in &target.within {
            let EntryMut { record, lists, .. } = entry;
            let own = record.lists().iter().position(|own| own.name() == list.name())?;
            entry = lists[own].entry_mut(*index).ok()?;
        }
        let result = edit(entry);
        let new = table.entry(target.index).ok()?.bytes();
        self.sheets[place].update(target.index, Some(&old), Some(new));
        self.is_touched = true;
        Some(result)
    }

    /// The place of a chunk, which is added if it is missing.
    pub fn chunk_or_add(&mut self, magic: &str, layer: Option<u8>) -> Result<usize, layout::Error> {
        if let Some(place) = self.layout.position(magic, layer) {
            self.sheets[place].is_dropped = false;
            return Ok(place);
        }
        let place = self.layout.add_chunk(magic, layer)?;
        // The chunk that holds the layers may have come with it.
        let holder = self.layout.chunks.iter().position(Chunk::holds_layers);
        let holder = holder.filter(|_| self.layout.chunks.len() > self.sheets.len() + 1);
        let mut added: Vec<_> = holder.into_iter().chain([place]).collect();
        added.sort_unstable();
        added.into_iter().for_each(|place| self.add_sheet(place));
        Ok(place)
    }

    /// Hears that a chunk was put at this place.
    pub fn add_sheet(&mut self, place: usize) {
        self.sheets.insert(place, Sheet::new(self.next_id, &self.layout.chunks[place], false));
        self.next_id += 1;
        self.is_touched = true;
    }

    pub fn remove_chunk(&mut self, place: usize) -> Result<(), layout::Error> {
        self.layout.remove_chunk(place)?;
        self.sheets.remove(place);
        self.is_touched = true;
        Ok(())
    }

    /// Where an entry was at the start, unless it is new.
    pub fn first_spot(&self, target: &Target) -> Option<EntryId> {
        let sheet = &self.sheets[self.chunk_place(target.sheet)?];
        let own = |index| EntryId { file: target.file, chunk: sheet.id, index };
        let moved = self.moved.get(&(sheet.id, sheet.serials[target.index]));
        sheet.origin(target.index).map(own).or(moved.map(|it| it.0))
    }

    /// Hears that the entry at `to` was moved there.
    pub fn note_move(&mut self, first: Option<EntryId>, to: &Target) {
        if let Some((first, (_, sheet, serial))) = first.zip(self.key(to)) {
            self.moved.insert((sheet, serial), (first, first.file == to.file));
        }
    }

    /// What messages call an entry: `ACTR 3 "Bk" in sea/Room44.arc/dzr/room.dzr`.
    pub fn describe(&self, target: &Target) -> String {
        let chunk = self.chunk_place(target.sheet).map(|place| &self.layout.chunks[place]);
        let mut words = format!("{} {}", chunk.map(Chunk::name).unwrap_or_default(), target.index);
        target.within.iter().for_each(|item| _ = write!(words, ".{item}"));
        let entry = chunk.and_then(|chunk| chunk.table()?.entry(target.index).ok());
        if let Some(name) = entry.and_then(|entry| Some(entry.value(entry.record().actor_field()?)))
        {
            _ = write!(words, " {name}");
        }
        words + " in " + self.name()
    }
}
