//! A patch engine that stays open: each edit is a patch over the result of the last.

mod edit;
mod history;
mod search;
mod store;
mod whole;

use std::path::Path;

pub use edit::Edit;
pub use history::Checkpoint;
use history::{History, Journal};
use store::Store;

pub use super::handle::{EntryHandle, LayoutHandle};
use super::{
    Choice, Edited, Options, Patch, Term,
    draft::{Drafts, Handle},
    editor::Editor,
    engine::{self, Target},
    flag_alloc::FlagAllocator,
    workspace::Workspace,
};
use crate::{
    Layout, Value,
    analysis::{
        check::{self, Finding},
        query::{EntryRef, Item, Query},
    },
    diagnostic::{Cause, Diagnostics, Error},
    files::{Job, WriteOptions, Written},
    model::{
        layout,
        schema::{FORMAT, Magic},
    },
    project::{Change, Destination, Location, MemberChange, Project, Room, Selection, view},
};

/// Edits to a [`Project`], kept in memory until they are saved.
///
/// Each edit is a patch, so it renumbers, fills in and refuses as the command does. One that fails
/// changes nothing. Files are read when they are first needed.
///
/// ```no_run
/// let mut game = dzx_core::Session::open("game.rvz")?;
/// for chest in game.find("stage = kindan and chunk = TRES")? {
///     game.set(&chest, "item_id", "JoyPendant")?;
/// }
/// let room = game.room("kindan", 2)?;
/// game.add(room, "ACTR", [("name", "Bk".into()), ("pos", [0, 500, 0].into())])?;
/// game.save("mod")?;
/// # Ok::<(), dzx_core::Error>(())
/// ```
pub struct Session {
    editor: Editor<'static>,
    history: History,
    store: Store,
}

/// What an edit did, besides changing layouts.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// The entries that its steps found, changed or made, in order.
    pub entries: Vec<EntryHandle>,
    /// The flags and ids that were chosen, and the names that were listed.
    pub choices: Vec<Choice>,
    /// What was done, but may not be meant.
    pub warnings: Diagnostics,
}

/// Opening and reading.
impl Session {
    /// Opens a file, folder or disc image, as [`Project::open`] does.
    ///
    /// # Errors
    /// It cannot be read.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::new(Project::open(path)?)
    }

    /// A session with no edits yet.
    ///
    /// # Errors
    /// The project is one file or is narrowed, and a layout of it cannot be read.
    pub fn new(project: Project) -> Result<Self, Error> {
        let workspace = Workspace::for_session(project.clone())?;
        let editor = Editor::new(workspace, FlagAllocator::default());
        Ok(Self { editor, history: History::default(), store: Store::new(project) })
    }

    /// Sets [`Options::assume_complete`] for every edit from now on.
    pub fn assume_complete(&mut self, is_complete: bool) {
        self.editor.workspace.assumes_complete = is_complete;
    }

    /// The project as it is on disk.
    pub fn source(&self) -> &Project {
        &self.store.project
    }

    /// The project as it would be once saved in place, to check or compare: an edited layout of the
    /// game under a mod has become the mod's own.
    ///
    /// # Errors
    /// As for [`changes`](Self::changes).
    pub fn as_saved(&self) -> Result<Project, Error> {
        if self.editor.workspace.member_steps() > 0 {
            return self.as_written();
        }
        Ok(self.source().with_changes_stored(&self.unsaved()?))
    }

    /// As [`as_saved`](Self::as_saved), and with its archives rebuilt, to [list](crate::project::contents).
    ///
    /// # Errors
    /// As for [`changes`](Self::changes), or an archive cannot take a change.
    pub fn as_written(&self) -> Result<Project, Error> {
        let (changes, members) = self.store.changes(&self.editor.workspace)?;
        view::written(self.source(), &changes, &members)
    }

    /// The project with the edits in it, to search or draw. Each layout keeps its location.
    ///
    /// # Errors
    /// As for [`changes`](Self::changes).
    pub fn project(&self) -> Result<Project, Error> {
        Ok(self.source().with_changes(&self.unsaved()?))
    }

    /// The layouts that fit, in the order of their paths.
    ///
    /// # Errors
    /// One of them cannot be read.
    pub fn layouts(&mut self, selection: &Selection) -> Result<Vec<LayoutHandle>, Error> {
        Ok(self.editor.workspace.select(selection)?.into_iter().map(LayoutHandle).collect())
    }

    /// What [`layouts`](Self::layouts) would give, if it can tell without reading a file.
    pub fn known_layouts(&self, selection: &Selection) -> Option<Vec<LayoutHandle>> {
        Some(self.editor.workspace.selected(selection)?.iter().copied().map(LayoutHandle).collect())
    }

    /// The one layout that fits.
    ///
    /// # Errors
    /// None or several do, or as for [`layouts`](Self::layouts).
    pub fn only_layout(&mut self, selection: &Selection) -> Result<LayoutHandle, Error> {
        match &self.layouts(selection)?[..] {
            [only] => Ok(*only),
            [] => Err(self.source().clone().narrow(selection).nothing_found()),
            all => Err(self.source().several(all.iter().map(|&it| self.location(it)))),
        }
    }

    /// The layout of a room, or with `None` the stage file.
    ///
    /// # Errors
    /// As for [`only_layout`](Self::only_layout).
    pub fn room(
        &mut self,
        stage: &str,
        room: impl Into<Option<u8>>,
    ) -> Result<LayoutHandle, Error> {
        let room = Some(room.into().map_or(Room::None, Room::Number));
        self.only_layout(&Selection { stage: Some(stage.into()), room, ..Selection::default() })
    }

    /// The layout at a location that [`source`](Self::source) or [`project`](Self::project) gave.
    ///
    /// # Errors
    /// It cannot be read or edited.
    pub fn layout_at(&mut self, location: &Location) -> Result<LayoutHandle, Error> {
        let found = self.layouts(&store::selection_of(location))?.into_iter();
        let closest = found.min_by_key(|&it| self.location(it).path() != location.path());
        closest.ok_or_else(|| Error::new(location, Cause::refused("it is outside the source")))
    }

    /// Insists that a layout is still there.
    ///
    /// # Errors
    /// It went with its file, which was removed or replaced.
    pub fn require(&self, layout: LayoutHandle) -> Result<(), Error> {
        edit::require(self.files(), layout).map(drop)
    }

    /// A layout as it is now, or as it was when it was removed.
    ///
    /// # Panics
    /// The handle is from another session.
    pub fn layout(&self, layout: LayoutHandle) -> &Layout {
        &self.files()[layout.0].layout
    }

    /// Where a layout was read from.
    ///
    /// # Panics
    /// The handle is from another session.
    pub fn location(&self, layout: LayoutHandle) -> &Location {
        self.files()[layout.0].location().expect("a project's layouts have locations")
    }

    /// The entries for which a [query](crate::query) holds. This reads every layout.
    ///
    /// # Errors
    /// The query has a mistake, or a layout cannot be read.
    pub fn find(&mut self, query: &str) -> Result<Vec<EntryHandle>, Error> {
        let layouts = self.searched(query, &Selection::default())?;
        self.find_in(query, &layouts)
    }

    /// The layouts that fit, and the event lists in the same places if the query asks about events.
    ///
    /// # Errors
    /// As for [`find`](Self::find).
    pub fn searched(
        &mut self,
        query: &str,
        selection: &Selection,
    ) -> Result<Vec<LayoutHandle>, Error> {
        let parsed = Query::parse(query).map_err(|all| Diagnostics::new("query", query, all))?;
        let mut found = self.layouts(selection)?;
        for kind in parsed.member_kinds().filter(|_| selection.member.is_none()) {
            let others =
                self.layouts(&Selection { member: Some(kind.word().into()), ..selection.clone() })?;
            found.extend(Vec::from_iter(others.into_iter().filter(|it| !found.contains(it))));
        }
        Ok(found)
    }

    /// As [`find`](Self::find), in these layouts alone.
    ///
    /// # Errors
    /// The query has a mistake.
    pub fn find_in(
        &self,
        query: &str,
        layouts: &[LayoutHandle],
    ) -> Result<Vec<EntryHandle>, Error> {
        search::find((self.source(), self.files()), query, layouts)
    }

    /// The entry at `index` in the chunk that is at `chunk` in [`Layout::chunks`], if there is one.
    pub fn handle(&self, layout: LayoutHandle, chunk: usize, index: usize) -> Option<EntryHandle> {
        let id = self.files().get(layout.0)?.edits.get(chunk)?.id;
        EntryHandle::of(self.files(), &Handle::new(layout.0, id, index))
    }

    /// The item at `index` in a list of an entry, such as a point of a path, if there is one.
    pub fn item(&self, owner: &EntryHandle, list: &str, index: usize) -> Option<EntryHandle> {
        let mut at = owner.resolve(self.files())?;
        let lists = self.files().lookup(&at)?.1.record().lists();
        at.within.push(Item {
            list: lists.iter().find(|it| it.name().eq_ignore_ascii_case(list))?,
            index,
        });
        self.files().lookup(&at).and_then(|_| EntryHandle::of(self.files(), &at))
    }

    /// An entry as it is now, and where.
    ///
    /// # Errors
    /// It has been removed.
    pub fn entry(&self, entry: &EntryHandle) -> Result<EntryRef<'_>, Error> {
        let (files, removed) = (self.files(), || edit::removed(self.files(), entry));
        let at = entry.resolve(files).ok_or_else(removed)?;
        let (chunk, entry) = files.lookup(&at).ok_or_else(removed)?;
        Ok(EntryRef { within: at.within, ..files[at.file].place().site(chunk, at.index, entry) })
    }

    /// The layout that holds an entry now, and the index of its chunk in [`Layout::chunks`].
    ///
    /// # Errors
    /// It has been removed.
    pub fn holder(&self, entry: &EntryHandle) -> Result<(LayoutHandle, usize), Error> {
        let files = self.files();
        let holder =
            |at: Handle| Some((LayoutHandle(at.file), files[at.file].chunk_index(at.chunk_id)?));
        entry.resolve(files).and_then(holder).ok_or_else(|| edit::removed(files, entry))
    }

    /// The value of a field, as [`set`](Self::set) takes it.
    ///
    /// # Errors
    /// The entry has been removed, or has no such field.
    pub fn get(&self, entry: &EntryHandle, field: &str) -> Result<Value<'_>, Error> {
        let entry = self.entry(entry)?.entry;
        let found =
            entry.find_or_property(field).map_or_else(|| Ok((entry, entry.field(field)?)), Ok);
        let (holder, field) = found.map_err(|it: layout::Error| Cause::refused(it.to_string()))?;
        Ok(holder.own_value(field))
    }

    /// The layouts that the edits which now stand have worked on.
    pub(crate) fn touched(&self) -> impl Iterator<Item = LayoutHandle> {
        self.files().iter().enumerate().filter(|it| it.1.is_touched).map(|it| LayoutHandle(it.0))
    }

    fn files(&self) -> &Drafts {
        &self.editor.workspace.files
    }
}

/// Editing.
impl Session {
    /// Sets a field, a part such as `pos.y` or a list. The value may be a form such as `Free()`.
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn set(
        &mut self,
        entry: &EntryHandle,
        field: &str,
        value: impl Into<Term>,
    ) -> Result<Report, Error> {
        self.run(Edit::new("Set").on(entry).with("new", Term::fields([(field, value.into())])))
    }

    /// Adds an entry to a chunk, which is made if it is missing.
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn add<'a>(
        &mut self,
        layout: LayoutHandle,
        chunk: &str,
        fields: impl IntoIterator<Item = (&'a str, Term)>,
    ) -> Result<EntryHandle, Error> {
        let entry = self.new_entry(layout, chunk, fields);
        let add = Edit::new("Add").within(layout).with("chunk", chunk).with("entry", entry);
        Ok(self.run(add)?.entries.swap_remove(0))
    }

    /// The `entry` of an `Add`, from fields that are named as for [`set`](Self::set): parameters by
    /// their own names, and parts as `pos.y`.
    pub fn new_entry<'a>(
        &self,
        layout: LayoutHandle,
        chunk: &str,
        fields: impl IntoIterator<Item = (&'a str, Term)>,
    ) -> Term {
        let layout = self.layout(layout);
        let chunk = Magic::new(chunk).and_then(|it| layout.schema().chunk(it, layout.kind()));
        match chunk.and_then(|it| it.0.records().first()) {
            Some(record) => edit::as_entry(record, fields),
            None => Term::fields(fields),
        }
    }

    /// Removes an entry, and renumbers what points at those after it.
    ///
    /// # Errors
    /// Something points at it, or as for [`run`](Self::run).
    pub fn remove(&mut self, entry: &EntryHandle) -> Result<Report, Error> {
        self.run(Edit::new("Remove").on(entry))
    }

    /// Makes an edit, which is one step of the history.
    ///
    /// # Errors
    /// A step is wrong or is refused, or its entry has been removed. Nothing has then changed.
    pub fn run(&mut self, edit: Edit) -> Result<Report, Error> {
        let (patch, targets) = edit.compile(self.files())?;
        self.transact(&[patch], &Options::default(), &targets).map_err(|mut error| {
            // Its steps have no text, so the layout that they are aimed at has to say where.
            let file = match targets[..] {
                [Target::File(file)] | [Target::Entry(Handle { file, .. })] => {
                    self.files()[file].name()
                }
                _ => "",
            };
            if error.file.is_empty() && !error.to_string().contains(file) {
                error.file = file.to_owned();
            }
            error
        })
    }

    /// Applies patches as [`patch::apply`](super::apply) does, as one step of the history.
    ///
    /// # Errors
    /// As for that. Nothing has then changed.
    pub fn apply(&mut self, patches: &[Patch], options: &Options) -> Result<Report, Error> {
        let own = self.editor.workspace.assumes_complete;
        self.assume_complete(own || options.assume_complete);
        let report = self.transact(patches, options, &[]);
        self.assume_complete(own);
        report
    }

    /// Applies a patch whose steps name no place to one layout.
    pub(crate) fn apply_within(
        &mut self,
        layout: LayoutHandle,
        patch: Patch,
    ) -> Result<Report, Error> {
        let targets = Vec::from_iter(patch.steps.iter().map(|_| Target::File(layout.0)));
        self.transact(&[patch], &Options::default(), &targets)
    }

    fn transact(
        &mut self,
        patches: &[Patch],
        options: &Options,
        targets: &[Target],
    ) -> Result<Report, Error> {
        self.editor.flags.reset();
        loop {
            self.editor.reset();
            self.editor.log.entries = Some(Vec::new());
            let journal = Journal::start(&mut self.editor.workspace);
            let result = engine::attempt(&mut self.editor, patches, options, targets);
            let workspace = &mut self.editor.workspace;
            let mut journal = journal.finish(workspace);
            workspace.files.set_format(FORMAT);
            if let Ok(Some(applied)) = result {
                self.history.push(journal, workspace);
                let entries = self.editor.log.entries.take().unwrap_or_default();
                return Ok(Report {
                    entries,
                    choices: applied.choices,
                    warnings: applied.warnings,
                });
            }
            journal.roll_back(workspace);
            result?;
        }
    }
}

/// Whole files and members, by their paths in the game, with archives as folders. In a lone archive a
/// path starts within that.
impl Session {
    /// Any file or member as the game would get it, with the edits in it.
    ///
    /// # Errors
    /// There is none, or it cannot be read or rebuilt.
    pub fn read_file(&self, path: &str) -> Result<Vec<u8>, Error> {
        let path = whole::path(path)?;
        self.store
            .read(&self.editor.workspace, &path)?
            .ok_or_else(|| whole::missing(self.source(), &path))
    }

    /// Replaces or adds a file or member, as one step of the history. The layouts that were read from
    /// its old bytes count as removed.
    ///
    /// # Errors
    /// It is a folder, or the source or an archive on the way cannot take it.
    pub fn write_file(&mut self, path: &str, bytes: impl Into<Vec<u8>>) -> Result<(), Error> {
        self.edit_members(|store, workspace| whole::write(store, workspace, path, bytes.into()))
    }

    /// Removes a file, a member or a folder of them, as one step of the history.
    ///
    /// # Errors
    /// There is none, or the source or its archive cannot lose it.
    pub fn remove_file(&mut self, path: &str) -> Result<(), Error> {
        self.edit_members(|store, workspace| whole::remove(store, workspace, path))
    }

    fn edit_members(
        &mut self,
        edit: impl FnOnce(&Store, &mut Workspace) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let workspace = &mut self.editor.workspace;
        let journal = Journal::start(workspace);
        let result = edit(&self.store, workspace);
        let mut journal = journal.finish(workspace);
        match result {
            Ok(()) => self.history.push(journal, workspace),
            Err(_) => journal.roll_back(workspace),
        }
        result
    }
}

/// The history.
impl Session {
    /// Takes back the last edit, even one that has been saved. `false` if there is none.
    pub fn undo(&mut self) -> bool {
        self.history.undo(&mut self.editor.workspace)
    }

    /// Makes the edit that was last undone again. `false` if there is none.
    pub fn redo(&mut self) -> bool {
        self.history.redo(&mut self.editor.workspace)
    }

    /// How many edits can be undone, and how many redone. An edit that changed nothing is neither.
    pub fn history(&self) -> (usize, usize) {
        self.history.depths()
    }

    /// Marks the start of edits that are to be [merged](Self::merge_since) or
    /// [discarded](Self::discard_since) together.
    pub fn checkpoint(&self) -> Checkpoint {
        self.history.checkpoint()
    }

    /// Makes the edits since `start` one step of the history.
    pub fn merge_since(&mut self, start: Checkpoint) {
        if let Some(journal) = self.history.take_since(start) {
            self.history.push(journal, &self.editor.workspace);
        }
    }

    /// Takes back the edits since `start`, for good.
    pub fn discard_since(&mut self, start: Checkpoint) {
        if let Some(mut journal) = self.history.take_since(start) {
            journal.roll_back(&mut self.editor.workspace);
        }
    }
}

/// Saving.
impl Session {
    /// The layouts that differ from those on disk. Text keeps its comments.
    ///
    /// # Errors
    /// A layout has grown past what its format can hold, or has changed on disk since it was saved.
    pub fn changes(&self) -> Result<Vec<Edited>, Error> {
        Ok(self.store.edits(&self.editor.workspace)?.0)
    }

    /// The whole files and members that come and go, with any edits to their layouts in them.
    ///
    /// # Errors
    /// As for [`changes`](Self::changes).
    pub fn member_changes(&self) -> Result<Vec<MemberChange>, Error> {
        Ok(self.store.edits(&self.editor.workspace)?.1)
    }

    /// Its one file with the edits in it, and the notes that [`Written`] would have.
    ///
    /// # Errors
    /// As for [`changes`](Self::changes) and [`Project::to_bytes`].
    pub fn to_bytes(&self) -> Result<(Vec<u8>, Vec<String>), Error> {
        let (changes, members) = self.store.changes(&self.editor.workspace)?;
        self.source().to_bytes_with(&changes, &members)
    }

    /// The project, listed afresh, for a job on the files themselves, such as a [build](crate::mods).
    ///
    /// # Errors
    /// Edits are waiting to be saved, or it cannot be opened again.
    pub fn saved(&self) -> Result<Project, Error> {
        let (changes, members) = self.store.changes(&self.editor.workspace)?;
        if !changes.is_empty() || !members.is_empty() {
            return Err(self
                .source()
                .error(Cause::refused("it has edits that are not saved; save them first")));
        }
        if self.source().is_tree() { self.source().reopen() } else { Ok(self.source().clone()) }
    }

    /// Takes in what another job has done to the files. It ends the history, and the layouts that have
    /// changed count as removed.
    ///
    /// # Errors
    /// As for [`saved`](Self::saved).
    pub fn reload(&mut self) -> Result<(), Error> {
        let project = self.saved()?;
        self.store.reopened(&self.editor.workspace.files, project.clone())?;
        self.history.clear();
        self.editor.workspace.move_to(project)
    }

    /// The bytes of [`changes`](Self::changes), for [`Project::with_changes`] and the like.
    ///
    /// # Errors
    /// As for that.
    pub fn unsaved(&self) -> Result<Vec<Change>, Error> {
        Ok(self.changes()?.into_iter().map(|edit| edit.change).collect())
    }

    /// Writes to a [`Destination::Path`]. It may replace only what this program wrote there before.
    ///
    /// # Errors
    /// As for [`save_with`](Self::save_with).
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<Written, Error> {
        let job = self.job(&std::env::current_exe()?.to_string_lossy());
        let options = WriteOptions { job: Some(&job), ..WriteOptions::default() };
        self.save_with(&Destination::Path(path.as_ref().to_owned()), &options)
    }

    /// Writes over the project's own files.
    ///
    /// # Errors
    /// As for [`save_with`](Self::save_with).
    pub fn save_in_place(&mut self) -> Result<Written, Error> {
        self.save_with(&Destination::InPlace, &WriteOptions::default())
    }

    /// Writes all the changes or none. Handles and the history go on as before, except that saving
    /// whole members in place ends the history.
    ///
    /// # Errors
    /// As for [`changes`](Self::changes) and [`Project::write`].
    pub fn save_with(
        &mut self,
        to: &Destination,
        options: &WriteOptions,
    ) -> Result<Written, Error> {
        let (changes, members) = self.store.changes(&self.editor.workspace)?;
        self.write(&changes, &members, to, options)
    }

    /// As [`save_with`](Self::save_with), and gives the errors that the edits
    /// [cause](crate::check::newly_caused) in the game. Those do not stop it.
    ///
    /// # Errors
    /// As for those two.
    pub fn save_and_check(
        &mut self,
        to: &Destination,
        options: &WriteOptions,
    ) -> Result<(Written, Vec<Finding>), Error> {
        let (edits, members) = self.store.edits(&self.editor.workspace)?;
        let (changes, layouts): (Vec<_>, Vec<_>) =
            edits.into_iter().map(|edit| (edit.change, Some([edit.old, edit.new]))).unzip();
        let findings =
            check::newly_caused_by(self.source(), changes.iter().zip(layouts).collect())?;
        Ok((self.write(&changes, &members, to, options)?, findings))
    }

    fn write(
        &mut self,
        changes: &[Change],
        members: &[MemberChange],
        to: &Destination,
        options: &WriteOptions,
    ) -> Result<Written, Error> {
        let workspace = &mut self.editor.workspace;
        let exclusive = options.exclusive || workspace.depends_on_others;
        let options = WriteOptions { exclusive, ..*options };
        let written = self.store.write(&workspace.files, (changes, members), to, &options)?;
        if *to == Destination::InPlace && workspace.member_steps() > 0 {
            self.history.clear();
            workspace.move_to(self.store.project.clone())?;
        }
        Ok(written)
    }

    /// The job of a `program` that saves this source, so that it can replace its own earlier output.
    pub fn job(&self, program: &str) -> Job {
        Job {
            action: format!("edits by {program}"),
            sources: self.source().inputs(),
            ..Job::default()
        }
    }
}

impl std::fmt::Debug for Session {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Session").field("source", self.source()).finish_non_exhaustive()
    }
}

// Servers and Python hand it from one thread to another.
const _: fn(Session) -> Box<dyn Send> = |session| Box::new(session);
