//! A layout while patches work on it.

use std::{collections::HashSet, fmt::Write};

use super::{Edited, Error, sheet::Sheet};
use crate::{
    Layout, binary,
    layout::{self, Chunk, Entry, EntryMut, Tally},
    query::{self, Item},
    source::{Document, Location},
    text::edit::{self, Origin},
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
    /// The sheet and the serial of each entry that was there at the start, and has moved within the file.
    moved: HashSet<(usize, usize)>,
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
            moved: HashSet::new(),
        }
    }

    pub fn location(&self) -> Option<&Location> {
        self.document.as_ref().map(|document| &document.location)
    }

    pub fn name(&self) -> &str {
        self.location().map_or("the layout", Location::path)
    }

    pub fn place(&self) -> query::Place<'_> {
        query::Place::new(&self.layout, self.stage.as_deref(), self.room)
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

    /// Hears that an entry has moved within the file, which counts as a change of it.
    pub fn note_move(&mut self, from: &Target, to: &Target) {
        let key = |target: &Target| {
            let sheet = &self.sheets[self.chunk_place(target.sheet)?];
            Some(((sheet.id, sheet.serials[target.index]), sheet.origin(target.index).is_some()))
        };
        if let Some(((from, was_found), (to, _))) = key(from).zip(key(to))
            && (was_found || self.moved.contains(&from))
        {
            self.moved.insert(to);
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

    /// Where each chunk and entry came from, in a layout that had `found` chunks.
    fn origins(&self, found: usize) -> Vec<Origin> {
        let origin = |sheet: &Sheet| Origin {
            chunk: Some(sheet.id).filter(|&id| id < found),
            entries: (0..sheet.serials.len()).map(|position| sheet.origin(position)).collect(),
        };
        self.sheets.iter().map(origin).collect()
    }

    /// What has been done to it since it was `old`.
    pub fn tally(&self, old: &Layout) -> Tally {
        let size = |chunk: &Chunk| chunk.entries().count() + usize::from(chunk.hex().is_some());
        let mut tally = Tally { removed: old.chunks.iter().map(size).sum(), ..Tally::default() };
        for (chunk, sheet) in self.layout.chunks.iter().zip(&self.sheets) {
            let before = old.chunks.get(sheet.id);
            let mut kept = usize::from(before.is_some() && chunk.hex().is_some());
            for (position, entry) in chunk.entries().enumerate() {
                let old =
                    sheet.origin(position).and_then(|index| before?.table()?.entry(index).ok());
                let has_moved = self.moved.contains(&(sheet.id, sheet.serials[position]));
                if has_moved || old.is_some() {
                    kept += 1;
                    if has_moved || old != Some(entry) {
                        tally.changed += 1;
                    }
                }
            }
            tally.added += size(chunk) - kept;
            tally.removed -= kept;
        }
        tally
    }

    /// The change that stores it, if it has one.
    pub fn finish(mut self, schemas: crate::Schemas) -> Result<Option<Edited>, Error> {
        let Some(mut document) = self.document.take().filter(|_| self.is_touched) else {
            return Ok(None);
        };
        let (tally, origins) =
            (self.tally(&document.layout), self.origins(document.layout.chunks.len()));
        let old = std::mem::replace(&mut document.layout, self.layout);
        let mut bytes = document.to_binary()?;
        if document.location.is_text() {
            if binary::write(&old).is_ok_and(|old| old == bytes) {
                return Ok(None);
            }
            bytes = edit::rewrite(&document.original, &document.layout, &origins, schemas)
                .map_err(|cause| Error::Text { file: document.location.to_string(), cause })?;
        }
        let change = document.replace(bytes);
        Ok(change.changes_anything().then_some(Edited { change, tally, old, new: document.layout }))
    }
}
