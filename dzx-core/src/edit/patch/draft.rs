//! Layouts while patches edit them, and handles to their entries.

use std::{
    collections::HashMap,
    ops::{Deref, Index, IndexMut, Range},
    sync::Arc,
};

use itertools::Itertools;

use super::{chunk_edits::ChunkEdits, item_serials::ItemSerials};
use crate::{
    Game, Layout,
    analysis::{
        entry_ref::{self, Item, Place},
        references::{EntryId, Resolver, StageLayout},
    },
    diagnostic::{Diagnostic, Diagnostics},
    model::{
        layout::{self, Chunk, Entry, EntryBuf, EntryMut},
        schema::{FORMAT, List},
    },
    project::{Document, Location},
};

/// How far back the journal is searched for a copy of a file.
const RECENT: usize = 4096;

/// What a patch may do with a file.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Permission {
    /// It is in the source: steps select in it.
    Select,
    /// The source was narrowed to other files: only its indexes are kept right.
    Renumber,
    /// It is in the game under a lone file, and shows only what it refers to.
    Baseline,
    /// The same for a file that lies beside a lone one.
    Neighbour,
}

/// A working copy of a layout.
#[derive(Clone)]
pub(super) struct Draft {
    pub layout: Layout,
    /// One for each chunk.
    pub edits: Vec<ChunkEdits>,
    pub next_chunk_id: usize,
    /// As it was read, unless the layout was given in memory.
    pub document: Option<Arc<Document>>,
    pub stage: Option<String>,
    pub room: Option<u8>,
    pub permission: Permission,
    /// A step has removed it whole, or the step that added it has been undone.
    pub is_removed: bool,
    pub is_touched: bool,
    /// By chunk id and serial: where each entry that a step moved here was at the start, and
    /// whether that is in this file.
    pub moved: HashMap<(usize, usize), (EntryId, bool)>,
    /// By chunk id and serial: where each entry that a step moved away went.
    pub departed: HashMap<(usize, usize), EntryKey>,
    /// The same for each that came, and the key that it had before its first move.
    pub arrived: HashMap<(usize, usize), EntryKey>,
    pub items: ItemSerials,
}

/// An entry, or an item of one of its lists. It is valid until its patch ends.
#[derive(Clone)]
pub(super) struct Handle {
    pub file: usize,
    /// A [`ChunkEdits::id`].
    pub chunk_id: usize,
    pub index: usize,
    pub within: Vec<Item>,
}

impl Handle {
    pub fn new(file: usize, chunk_id: usize, index: usize) -> Self {
        Self { file, chunk_id, index, within: Vec::new() }
    }

    /// The entry itself, or the one whose list holds the item.
    pub fn owner(&self) -> Self {
        Self::new(self.file, self.chunk_id, self.index)
    }

    /// What it names within its owner, which is at `index` in `chunk`.
    pub fn find_in<'c>(&self, chunk: &'c Chunk, index: usize) -> Option<Entry<'c>> {
        self.within.iter().try_fold(chunk.table()?.entry(index).ok()?, |entry, item| {
            entry.list(item.list.name()).ok()?.entry(item.index).ok()
        })
    }
}

/// The file, the chunk id and the serial of an entry, which last from one patch to the next.
pub(super) type EntryKey = (usize, usize, usize);

/// A file, and the index of a chunk in its layout.
pub(super) type ChunkAt = (usize, usize);

impl Draft {
    pub fn new(layout: Layout, document: Option<Arc<Document>>, permission: Permission) -> Self {
        let chunks = layout.chunks().iter().enumerate();
        let edits: Vec<_> = chunks.map(|(id, chunk)| ChunkEdits::new(id, chunk, true)).collect();
        let location = document.as_ref().map(|document| &document.location);
        Self {
            next_chunk_id: edits.len(),
            stage: location.and_then(Location::stage).map(str::to_owned),
            room: location.and_then(Location::room),
            layout,
            edits,
            document,
            permission,
            is_removed: false,
            is_touched: false,
            moved: HashMap::new(),
            departed: HashMap::new(),
            arrived: HashMap::new(),
            items: ItemSerials::default(),
        }
    }

    pub fn location(&self) -> Option<&Location> {
        self.document.as_ref().map(|document| &document.location)
    }

    pub fn name(&self) -> &str {
        self.location().map_or("the layout", Location::path)
    }

    /// Whether `Free()` looks at it for a flag of `game`. Format 1 never read a file's neighbours.
    pub fn has_flags_of(&self, game: Game) -> bool {
        self.layout.game() == game
            && (self.permission != Permission::Neighbour || self.layout.schema().format() > 1)
    }

    pub fn place(&self) -> Place<'_> {
        Place::new(&self.layout, self.stage.as_deref(), self.room)
    }

    pub fn stage_layout(&self) -> StageLayout<'_> {
        let path = self.location().map_or("", Location::tree_path);
        StageLayout { layout: &self.layout, room: self.room, path }
    }

    /// The index in the layout of the chunk with this id.
    pub fn chunk_index(&self, id: usize) -> Option<usize> {
        self.edits.iter().position(|edits| edits.id == id)
    }

    /// The index of a chunk, which is added if it is missing.
    pub fn chunk_or_add(&mut self, magic: &str, layer: Option<u8>) -> Result<usize, layout::Error> {
        if let Some(at) = self.layout.position(magic, layer) {
            self.edits[at].is_dropped = false;
            return Ok(at);
        }
        let at = self.layout.add_chunk(magic, layer)?;
        // The chunk that holds the layers may have come with it.
        let holder = self.layout.chunks.iter().position(Chunk::holds_layers);
        let holder = holder.filter(|_| self.layout.chunks.len() > self.edits.len() + 1);
        holder.into_iter().chain([at]).sorted().for_each(|at| self.track_chunk(at));
        Ok(at)
    }

    /// Starts tracking a chunk that was inserted at this index.
    pub fn track_chunk(&mut self, at: usize) {
        self.edits.insert(at, ChunkEdits::new(self.next_chunk_id, &self.layout.chunks[at], false));
        self.next_chunk_id += 1;
        self.is_touched = true;
    }

    pub fn remove_chunk(&mut self, at: usize) -> Result<(), layout::Error> {
        self.layout.remove_chunk(at)?;
        self.edits.remove(at);
        self.is_touched = true;
        Ok(())
    }
}

/// The files that have been read. A file is known by its index here.
#[derive(Default)]
pub(super) struct Drafts {
    files: Vec<Draft>,
    /// The format whose schemas they are viewed with, once a patch has set it.
    format: Option<u32>,
    /// What has been overwritten, while that is being recorded.
    journal: Option<Vec<Overwritten>>,
    /// The entries that the running patch has added or changed, in order.
    pub written: Vec<Handle>,
}

/// What an edit replaced. [`Drafts::exchange`] puts it back.
pub(super) enum Overwritten {
    Entry(Handle, EntryBuf),
    File(usize, Box<Draft>),
}

impl Deref for Drafts {
    type Target = [Draft];

    fn deref(&self) -> &[Draft] {
        &self.files
    }
}

impl Index<usize> for Drafts {
    type Output = Draft;

    fn index(&self, file: usize) -> &Draft {
        &self.files[file]
    }
}

/// Any change may follow, so the journal gets a copy of the whole file.
impl IndexMut<usize> for Drafts {
    fn index_mut(&mut self, file: usize) -> &mut Draft {
        if let Some(journal) = self.journal.as_mut().filter(|it| !has_copy(it, file)) {
            journal.push(Overwritten::File(file, Box::new(self.files[file].clone())));
        }
        &mut self.files[file]
    }
}

/// Whether one of the journal's last records is a copy of the file. A second copy does no harm.
fn has_copy(journal: &[Overwritten], file: usize) -> bool {
    journal
        .iter()
        .rev()
        .take(RECENT)
        .any(|it| matches!(it, Overwritten::File(own, _) if *own == file))
}

impl Drafts {
    pub fn push(&mut self, mut file: Draft) {
        self.format.inspect(|&format| file.layout.set_format(format));
        self.files.push(file);
    }

    /// Views every file, and those read later, with the names and defaults of this format.
    pub fn set_format(&mut self, format: u32) {
        if self.format.replace(format) != Some(format) {
            self.files.iter_mut().for_each(|file| file.layout.set_format(format));
        }
    }

    /// A file, for a change that is no edit and is never undone, such as to a cache.
    pub fn unrecorded(&mut self, file: usize) -> &mut Draft {
        &mut self.files[file]
    }

    /// Starts recording what edits overwrite.
    pub fn start_journal(&mut self) {
        self.journal = Some(Vec::new());
    }

    /// Stops recording, and gives the records in order.
    pub fn take_journal(&mut self) -> Vec<Overwritten> {
        self.journal.take().unwrap_or_default()
    }

    /// Puts back what a record holds, and leaves in it what was there. Exchanging a journal from its
    /// end undoes its edits, and from its start redoes them.
    pub fn exchange(&mut self, record: &mut Overwritten) {
        match record {
            Overwritten::Entry(at, old) => {
                self.edit(at, |now| {
                    let old = old.as_mut();
                    now.bytes.swap_with_slice(old.bytes);
                    now.lists.swap_with_slice(old.lists);
                });
            }
            Overwritten::File(file, old) => {
                let now = &mut self.files[*file];
                std::mem::swap(now, old);
                self.format.inspect(|&format| now.layout.set_format(format));
                (now.stage, now.room, now.permission, now.is_removed) =
                    (old.stage.clone(), old.room, old.permission, old.is_removed);
                // No number is given out twice, or a handle could come to mean another entry.
                now.next_chunk_id = now.next_chunk_id.max(old.next_chunk_id);
                now.items.skip_serials_of(&old.items);
                for edits in &mut now.edits {
                    old.chunk_index(edits.id).inspect(|&at| edits.skip_serials_of(&old.edits[at]));
                }
            }
        }
    }

    /// The files, in the current format.
    pub fn into_vec(mut self) -> Vec<Draft> {
        self.set_format(FORMAT);
        self.files
    }

    pub fn handle(&self, (file, chunk): ChunkAt, index: usize) -> Handle {
        Handle::new(file, self[file].edits[chunk].id, index)
    }

    pub fn chunk(&self, (file, at): ChunkAt) -> &Chunk {
        &self[file].layout.chunks[at]
    }

    pub fn edits_of(&self, at: &Handle) -> Option<&ChunkEdits> {
        self[at.file].edits.iter().find(|edits| edits.id == at.chunk_id)
    }

    pub fn key(&self, at: &Handle) -> Option<EntryKey> {
        Some((at.file, at.chunk_id, *self.edits_of(at)?.serials.get(at.index)?))
    }

    /// The chunk and the entry, unless either has been removed.
    pub fn lookup(&self, at: &Handle) -> Option<(&Chunk, Entry<'_>)> {
        let file = &self[at.file];
        let index = file.chunk_index(at.chunk_id).filter(|&it| file.edits[it].is_live(at.index))?;
        let chunk = &file.layout.chunks[index];
        Some((chunk, at.find_in(chunk, at.index)?))
    }

    /// The entry, or an error at `span`.
    pub fn entry(&self, at: &Handle, span: &Range<usize>) -> Result<Entry<'_>, Diagnostic> {
        let gone = || Diagnostic::error(span.clone(), "this entry is no longer there");
        Ok(self.lookup(at).ok_or_else(gone)?.1)
    }

    /// Changes an entry or an item that is there.
    pub fn edit<T>(&mut self, at: &Handle, edit: impl FnOnce(EntryMut) -> T) -> Option<T> {
        let is_recorded = self.journal.as_ref().is_none_or(|it| has_copy(it, at.file));
        // An entry alone can be put back only into the format that it was taken from.
        let old = self.lookup(at).filter(|_| !is_recorded && self.format == Some(FORMAT));
        let file = match (old.map(|it| it.1.to_buf()), &mut self.journal) {
            (Some(old), Some(journal)) => {
                journal.push(Overwritten::Entry(at.clone(), old));
                &mut self.files[at.file]
            }
            _ => &mut self[at.file],
        };
        let chunk = file.chunk_index(at.chunk_id)?;
        let table = file.layout.chunks[chunk].table_mut().ok()?;
        let old = table.entry(at.index).ok()?.bytes().to_vec();
        let mut entry = table.entry_mut(at.index).ok()?;
        for Item { list, index } in &at.within {
            let EntryMut { record, lists, .. } = entry;
            let own = record.lists().iter().position(|own| own.name() == list.name())?;
            entry = lists[own].entry_mut(*index).ok()?;
        }
        let result = edit(entry);
        file.edits[chunk].reindex(at.index, Some(&old), Some(table.entry(at.index).ok()?.bytes()));
        file.is_touched = true;
        self.written.push(at.owner());
        Some(result)
    }

    /// Overwrites an entry, if it differs.
    pub fn store(&mut self, at: &Handle, new: Entry) {
        if self.lookup(at).is_some_and(|(_, now)| now != new) {
            self.edit(at, |entry| {
                entry.bytes.copy_from_slice(new.bytes);
                entry.lists.clone_from_slice(new.lists);
            });
        }
    }

    pub fn append(&mut self, (id, chunk): ChunkAt, entry: Entry) -> Result<Handle, layout::Error> {
        let file = &mut self[id];
        file.layout.chunks[chunk].table_mut()?.push(entry)?;
        file.is_touched = true;
        let index = file.edits[chunk].push(entry.bytes());
        let added = self.handle((id, chunk), index);
        self.written.push(added.clone());
        Ok(added)
    }

    /// Remembers where a moved entry was at the start, for the tally and for its comments.
    pub fn record_move(&mut self, from: &Handle, to: &Handle) -> Option<()> {
        let ((file, chunk, serial), (_, to_chunk, to_serial)) = (self.key(from)?, self.key(to)?);
        if (file, chunk) != (to.file, to_chunk) {
            let first = self[file].arrived.get(&(chunk, serial)).copied();
            self[file].departed.insert((chunk, serial), (to.file, to_chunk, to_serial));
            self[to.file]
                .arrived
                .insert((to_chunk, to_serial), first.unwrap_or((file, chunk, serial)));
        }
        let own = self.edits_of(from)?.origin(from.index);
        let earlier = self[file].moved.get(&(chunk, serial)).map(|it| it.0);
        let first = own.map(|index| EntryId { file, chunk, index }).or(earlier)?;
        self[to.file].moved.insert((to_chunk, to_serial), (first, first.file == to.file));
        Some(())
    }

    /// Notes that a list of `owner` has just gained or lost `item`.
    pub fn shift_item(&mut self, owner: &Handle, item: Item, is_added: bool) -> Option<()> {
        let len = self.lookup(owner)?.1.list(item.list.name()).ok()?.len();
        let (file, chunk, serial) = self.key(owner)?;
        self[file].items.shift((chunk, serial), &owner.within, item, (is_added, len));
        Some(())
    }

    /// Notes that the items of this list of `owner` are all new.
    pub fn renew_items(&mut self, owner: &Handle, list: &'static List) -> Option<()> {
        let len = self.lookup(owner)?.1.list(list.name()).ok()?.len();
        let (file, chunk, serial) = self.key(owner)?;
        self[file].items.renew((chunk, serial), &owner.within, list.name(), len);
        Some(())
    }

    /// A resolver whose file `n` is `stage[n]`.
    pub fn resolver(&self, stage: &[usize]) -> Result<Resolver<'_>, Diagnostics> {
        Resolver::new(self.stage_layouts(stage))
    }

    pub fn stage_layouts(&self, stage: &[usize]) -> Vec<StageLayout<'_>> {
        let layout = |&id: &usize| self[id].stage_layout();
        stage.iter().map(layout).collect()
    }

    /// What messages call an entry: `ACTR 3 "Bk" in sea/Room44.arc/dzr/room.dzr`.
    pub fn describe(&self, at: &Handle) -> String {
        let file = &self[at.file];
        let chunk = file.chunk_index(at.chunk_id).map(|index| &file.layout.chunks[index]);
        let entry = chunk.and_then(|chunk| chunk.table()?.entry(at.index).ok());
        let way: Vec<_> = at.within.iter().map(|item| (item.list.name(), item.index)).collect();
        if let Some(keys) = entry.and_then(|entry| entry.key_path(&way)) {
            return format!("{keys} in {}", file.name());
        }
        let name = entry.and_then(|it| Some(format!(" {}", it.value(it.record().actor_field()?))));
        let (chunk, name) = (chunk.map(Chunk::name).unwrap_or_default(), name.unwrap_or_default());
        format!("{chunk} {}{name} in {}", entry_ref::label(at.index, &at.within), file.name())
    }
}
