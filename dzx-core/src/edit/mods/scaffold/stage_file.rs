//! Gives a new room its entries in the stage file, and makes the room's own references true there.

use std::collections::BTreeMap;

use super::{Stage, mend, recipe::Recipe};
use crate::{
    Kind, Layout,
    analysis::{event_refs, references::ReferenceRules},
    diagnostic::{Cause, Error},
    formats::events::script,
    model::{
        layout::{self, Entry, EntryBuf, Referral, Table},
        schema::{Reach, Target},
    },
    project::{Change, Document},
};

/// How [`ReferenceRules::positional`] marks the chunks that have an entry for each room.
const BY_ROOM: &str = "room number";

pub(super) struct StageFile<'a> {
    stage: &'a Stage,
    recipe: &'a Recipe,
    rules: ReferenceRules,
    /// The number of the room that is cloned, or of the template.
    old: u8,
    /// The new room.
    room: u8,
    /// The entry of the room table that its floors pick.
    list: usize,
    document: Document,
    /// By chunk and old index, where each entry of another stage file is in this one.
    imported: BTreeMap<(&'static str, i64), i64>,
    notes: Vec<String>,
}

impl<'a> StageFile<'a> {
    pub fn new(stage: &'a Stage, recipe: &'a Recipe, old: u8, room: u8) -> Result<Self, Error> {
        let document = stage.file()?.clone();
        let rules = ReferenceRules::of(document.layout.schema())?;
        Ok(Self {
            stage,
            recipe,
            rules,
            old,
            room,
            list: room.into(),
            document,
            imported: BTreeMap::new(),
            notes: Vec::new(),
        })
    }

    /// Lists a room that is like the stage's first, or else like that of the `template` of a stage.
    pub fn list_new(&mut self, template: &Layout) {
        let own = self.document.layout.clone();
        for magic in self.by_room() {
            let mut firsts =
                [&own, template].into_iter().filter_map(|it| table(it, &magic)?.entry(0).ok());
            firsts.next().map(|entry| self.put(&magic, entry.to_buf()));
        }
        self.copy_room_entries(template, None);
    }

    /// Lists a room that is like the old one of `source`.
    pub fn list_clone(&mut self, source: &Stage) -> Result<(), Error> {
        let (layout, own) = (&source.file()?.layout, self.document.layout.clone());
        let other = (source.folder != self.stage.folder).then_some(layout);
        for magic in self.by_room() {
            if let Some(entry) = table(layout, &magic).and_then(|it| it.entry(self.old.into()).ok())
            {
                let entry = self.with_imports(entry, other);
                self.put(&magic, entry);
            } else if let Some(first) = table(&own, &magic).and_then(|it| it.entry(0).ok()) {
                self.put(&magic, first.to_buf());
            }
        }
        self.copy_room_entries(layout, other);
        Ok(())
    }

    /// Makes a file of the old room of `source` one of the new room.
    pub fn adopt(&mut self, layout: &mut Layout, source: &Stage) -> Result<(), Error> {
        let other = (source.folder != self.stage.folder).then_some(&source.file()?.layout);
        let too_small = mend::renumber(layout, &mut |_, referral| match referral.role().target {
            _ if referral.role().name == "room_list" => Some(self.list as i64),
            Target::Index { file: Reach::Stage, .. } => self.import(other?, referral),
            _ => self.new_room(referral),
        });
        if let Some(field) = too_small.first() {
            let why = format!("`{field}` cannot hold the number that it needs in this stage");
            return Err(Error::new(&self.stage.folder, Cause::refused(why)));
        }
        if layout.kind() == Some(Kind::Room) {
            self.take_hidden(layout).map_err(|error| self.error(error))?;
        }
        Ok(())
    }

    /// The stage's event list with the scripts of `source` that the imported entries name, if it
    /// lacked any.
    pub fn with_scripts(&self, source: &Stage) -> Result<Option<Change>, Error> {
        let Some((from, own)) = source.event_list().zip(self.stage.event_list()) else {
            return Ok(None);
        };
        let (mut list, mut has_grown) = (own.clone(), false);
        for (&(magic, _), &index) in &self.imported {
            let entry =
                table(&self.document.layout, magic).and_then(|it| it.entry(index as usize).ok());
            let Some((_, name)) = entry.and_then(event_refs::named_by) else { continue };
            let is_lacking = event_refs::find(&list.layout, name).is_none();
            if let Some((_, event)) = event_refs::find(&from.layout, name).filter(|_| is_lacking) {
                let events = list.layout.table_or_add(script::MAGIC, None);
                events.and_then(|it| it.push(event.0).map(drop)).map_err(|it| self.error(it))?;
                has_grown = true;
            }
        }
        has_grown.then(|| list.change()).transpose()
    }

    pub fn finish(self) -> Result<(Change, Vec<String>), Error> {
        Ok((self.document.change()?, self.notes))
    }

    fn error(&self, error: layout::Error) -> Error {
        Error::new(&self.document.location, Cause::refused(error.to_string()))
    }

    /// The stage file's chunks in which the game picks an entry by the room's number.
    fn by_room(&self) -> Vec<String> {
        let magics =
            self.rules.positional.iter().filter(|it| it.1 == BY_ROOM).map(|it| it.0.clone());
        magics.filter(|magic| table(&self.document.layout, magic).is_some()).collect()
    }

    /// Makes `entry` the room's in such a chunk. If something else uses the one that is there, that
    /// stays, and a room list goes to the end.
    fn put(&mut self, magic: &str, mut entry: EntryBuf) -> Option<()> {
        let (mut index, is_list) = (usize::from(self.room), magic == self.recipe.room_lists);
        let is_it = |it: Referral| {
            it.number == i64::from(self.room)
                && it.role().target.chunks().iter().any(|it| it == magic)
        };
        let mut entries = self.stage.documents.iter().flat_map(|it| it.layout.entries());
        let is_used = entries.any(|(_, _, entry)| entry.references().any(is_it));
        let table = self.document.layout.table_or_add(magic, None).ok()?;
        if is_used && is_list {
            index = table.len().max(index + 1);
            self.list = index;
        } else if is_used && index < table.len() {
            return None;
        }
        if is_list {
            let rooms = entry.as_mut().lists.first_mut()?;
            rooms.retain(|_, _| false);
            let mut own = EntryBuf::new(rooms.record());
            mend::renumber_entry(&mut own.as_mut(), &mut |_, _| Some(self.room.into()));
            rooms.insert(0, own.as_entry()).ok()?;
        }
        // The numbers between have no room, but must have an entry.
        let filler = table.entry(0).map_or_else(|_| entry.clone(), Entry::to_buf);
        while table.len() <= index {
            table.push(filler.as_entry()).ok()?;
        }
        table.remove(index).ok()?;
        table.insert(index, entry.as_entry()).ok().map(drop)
    }

    /// Copies the entries of `from` that name the old room, such as where its model stands.
    fn copy_room_entries(&mut self, from: &Layout, other: Option<&Layout>) {
        let is_for = |entry: Entry, room: u8| {
            entry.referral("room").is_some_and(|it| it.number == i64::from(room))
        };
        for magic in &self.recipe.room_entries {
            let entry =
                table(from, magic).and_then(|it| it.entries().find(|&it| is_for(it, self.old)));
            let Some(entry) = entry else { continue };
            let (entry, room) = (self.with_imports(entry, other), self.room);
            if let Ok(table) = self.document.layout.table_or_add(magic, None) {
                table.retain(|_, it| !is_for(it, room));
                let _ = table.push(entry.as_entry());
            }
        }
    }

    /// An entry of a stage file for the new room, with what it refers to brought over if that file is an `other`.
    fn with_imports(&mut self, entry: Entry, other: Option<&Layout>) -> EntryBuf {
        let mut entry = entry.to_buf();
        mend::renumber_entry(&mut entry.as_mut(), &mut |_, referral| {
            self.new_room(referral).or_else(|| self.import(other?, referral))
        });
        entry
    }

    /// The new room, if `referral` names the old.
    fn new_room(&self, referral: Referral) -> Option<i64> {
        (referral.role().name == "room" && referral.number == i64::from(self.old))
            .then_some(self.room.into())
    }

    /// The index here of the entry of another stage file that `referral` points at.
    fn import(&mut self, other: &Layout, referral: Referral) -> Option<i64> {
        let Target::Index { chunks, .. } = &referral.role().target else { return None };
        let (magic, source) =
            chunks.iter().find_map(|magic| Some((&**magic, table(other, magic)?)))?;
        if let Some(&index) = self.imported.get(&(magic, referral.number)) {
            return Some(index);
        }
        let entry = source.entry(referral.number.try_into().ok()?).ok()?;
        // Its place comes first, as entries may refer to each other in a circle.
        let own = self.document.layout.table_or_add(magic, None).ok()?;
        let index = own.len();
        own.push(entry).ok()?;
        self.imported.insert((magic, referral.number), index as i64);
        let entry = self.with_imports(entry, Some(other));
        let own = self.document.layout.table_or_add(magic, None).ok()?;
        own.remove(index).ok()?;
        own.insert(index, entry.as_entry()).ok()?;
        Some(index as i64)
    }

    /// Where the stage file's spawn points hide those of its rooms, the room's join them.
    fn take_hidden(&mut self, room: &mut Layout) -> Result<(), layout::Error> {
        let schema = room.schema();
        let Some(Target::Id { field, .. }) = schema.role("spawn").map(|role| &role.target) else {
            return Ok(());
        };
        for magic in &self.rules.hiding {
            let Some(at) = room.position(magic, None) else { continue };
            if table(&self.document.layout, magic).is_none_or(Table::is_empty) {
                continue;
            }
            let (chunk, own) =
                (room.remove_chunk(at)?, self.document.layout.table_or_add(magic, None)?);
            for entry in chunk.entries() {
                let is_free =
                    |id: &i64| own.entries().all(|it| it.number_named(field) != Some(*id));
                let id = (0..).find(is_free).unwrap_or_default();
                own.push(entry)?.set(field, id)?;
                let stage = &self.stage.name;
                self.notes.push(format!(
                    "{stage} keeps its spawn points in its stage file, where the room has id {id}"
                ));
            }
        }
        Ok(())
    }
}

fn table<'l>(layout: &'l Layout, magic: &str) -> Option<&'l Table> {
    layout.chunk(magic)?.table()
}
