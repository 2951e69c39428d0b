//! A source with the editor's unsaved edits. It keeps them in a journal, and carries them over when
//! files change outside.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{request::in_words, unsaved::Unsaved};
use crate::{
    Game, Session,
    diagnostic::Error,
    files::{
        Written,
        journal::{Journal, fingerprint},
    },
    formats::MemberKind,
    project::{Document, Location, Project, Reading, Room, Selection},
    session::LayoutHandle,
};

pub(super) struct WorkingCopy {
    pub session: Session,
    /// The source as it is on disk.
    saved: Project,
    /// The same as it is edited.
    pub view: Project,
    /// By tree path.
    pub edited: BTreeMap<String, EditedMember>,
    /// Unsaved edits that no longer fit their files, each with the reason.
    pub conflicts: Vec<(Unsaved, String)>,
    /// Every layout that has been edited, if only by an edit that is now undone.
    touched: BTreeSet<LayoutHandle>,
    /// The room of each collision that has changed since this was last taken.
    pub new_floors: Vec<Option<u8>>,
    journal: Journal,
    fingerprint: u64,
}

pub(super) struct EditedMember {
    pub saved: Arc<Document>,
    pub now: Arc<Document>,
    unsaved: Unsaved,
}

impl EditedMember {
    /// Whether it is a binary of Ocarina of Time whose size has changed.
    pub fn resizes_a_scene_file(&self) -> bool {
        let Document { layout, location, .. } = &*self.now;
        layout.game() == Game::OcarinaOfTime && !location.is_text() && self.unsaved.is_resized()
    }
}

impl WorkingCopy {
    /// Opens a source with what its journal in the folder `home` holds.
    pub fn open(source: Project, home: &Path) -> Result<Self, Error> {
        let (journal, fingerprint) =
            (Journal::open(home, source.path())?, fingerprint(&watched(&source)));
        let unsaved =
            Vec::from_iter(journal.records().iter().filter_map(|it| Unsaved::from_record(it)));
        let (saved, (edited, conflicts, touched, new_floors)) =
            (shown(&source), Default::default());
        let (session, view) = (Session::new(source)?, saved.clone());
        let mut copy = Self {
            session,
            saved,
            view,
            edited,
            conflicts,
            touched,
            new_floors,
            journal,
            fingerprint,
        };
        copy.replay(unsaved)?;
        Ok(copy)
    }

    /// Puts the source first among the recent ones.
    pub fn remember(&self) {
        self.journal.remember(self.saved.path());
    }

    /// Goes on in another source, to which the unsaved edits move.
    pub fn move_to(&mut self, source: Project, home: &Path) -> Result<(), Error> {
        let edited = self.edited.values().map(|it| &it.unsaved);
        let unsaved = Vec::from_iter(edited.chain(self.conflicts.iter().map(|it| &it.0)).cloned());
        let mut copy = Self::open(source, home)?;
        copy.replay(unsaved.clone())?;
        copy.remember();
        let old = std::mem::replace(self, copy);
        unsaved.iter().try_for_each(|it| old.journal.remove(&it.name))
    }

    /// Starts afresh if a file has changed outside, with the unsaved edits as one step. Says whether it did.
    pub fn follow_disk(&mut self) -> Result<bool, Error> {
        let has_changed = fingerprint(&watched(self.session.source())) != self.fingerprint;
        if has_changed {
            self.reopen()?;
        }
        Ok(has_changed)
    }

    /// Starts a new session on the files as they are now.
    pub fn reopen(&mut self) -> Result<(), Error> {
        let now = fingerprint(&watched(self.session.source()));
        let source = reopened(self.session.source())?;
        let (saved, session) = (shown(&source), Session::new(source)?);
        let unsaved = self.take_unsaved();
        (self.session, self.saved, self.fingerprint) = (session, saved, now);
        self.replay(unsaved)
    }

    fn take_unsaved(&mut self) -> Vec<Unsaved> {
        self.touched.clear();
        let edited = std::mem::take(&mut self.edited).into_values().map(|it| it.unsaved);
        edited.chain(self.conflicts.drain(..).map(|it| it.0)).collect()
    }

    /// The journal loses no record until what takes its place has been written.
    fn replay(&mut self, all: Vec<Unsaved>) -> Result<(), Error> {
        let start = self.session.checkpoint();
        // One member's edits may need another's, as a KCL's need the new surfaces of its PLC.
        let mut waiting = Vec::from_iter(&all);
        let failed = loop {
            let attempt = |it| Some((it, Unsaved::replay(it, &mut self.session).err()?));
            let failed = Vec::from_iter(waiting.iter().copied().filter_map(attempt));
            if failed.len() == waiting.len() {
                break failed;
            }
            waiting = failed.into_iter().map(|it| it.0).collect();
        };
        self.conflicts.extend(failed.iter().map(|(it, why)| (it.set_aside(), in_words(why))));
        self.session.merge_since(start);
        self.conflicts
            .iter()
            .try_for_each(|(it, _)| self.journal.write(&it.name, &it.to_record()))?;
        self.refresh()?.map_or(Ok(()), Err)?;
        let is_kept = |name: &String| {
            self.edited.contains_key(name) || self.conflicts.iter().any(|it| it.0.name == *name)
        };
        all.iter().filter(|it| !is_kept(&it.name)).try_for_each(|it| self.journal.remove(&it.name))
    }

    /// Brings the view and the journal up with the session. Call it after each edit, undo and redo.
    /// Gives why the journal could not be written, if so.
    ///
    /// # Errors
    /// A layout no longer fits its format. Nothing has then been taken over.
    pub fn refresh(&mut self) -> Result<Option<Error>, Error> {
        self.touched.extend(self.session.touched());
        let mut changed = Vec::new();
        for &handle in &self.touched {
            let (layout, location) = (self.session.layout(handle), self.session.location(handle));
            let known = self.edited.get(location.tree_path());
            let saved = known.map_or_else(|| self.saved_at(location), |it| Ok(it.saved.clone()))?;
            if !known.map_or(&saved, |it| &it.now).layout.has_same_chunks(layout) {
                let (unsaved, now) =
                    (Unsaved::new(&saved, layout)?, saved.with_layout(layout.clone()));
                changed.push(EditedMember { saved, now: Arc::new(now), unsaved });
            }
        }
        let mut written = Ok(());
        for member in changed {
            let (path, location) = (member.unsaved.path.clone(), &member.now.location);
            if location.member_kind() == MemberKind::Collision {
                self.new_floors.push(location.room());
            }
            if member.unsaved.changes_anything() {
                written = written.and(self.journal.write(&path, &member.unsaved.to_record()));
                self.edited.insert(path, member);
            } else {
                written = written.and(self.journal.remove(&path));
                self.edited.remove(&path);
            }
        }
        let documents = self.edited.iter().map(|(path, it)| (path.clone(), it.now.clone()));
        self.view = self.saved.with_documents(documents.collect());
        Ok(written.err())
    }

    /// The member that is on disk where the session once read one.
    fn saved_at(&self, location: &Location) -> Result<Arc<Document>, Error> {
        let (stage, member) =
            (location.stage().map(str::to_owned), Some(location.tree_path().to_owned()));
        let room = location.room().map(Room::Number);
        let narrowed = self.saved.clone().narrow(&Selection { stage, room, member });
        let loaded = narrowed.load_only(Reading { siblings: true, ..Reading::default() });
        let found =
            loaded.documents.into_iter().min_by_key(|it| it.location.path() != location.path());
        found.ok_or_else(|| {
            loaded.errors.into_iter().next().unwrap_or_else(|| narrowed.nothing_found())
        })
    }

    /// Writes the edits over the source's own files.
    pub fn save(&mut self) -> Result<Written, Error> {
        let written = self.session.save_in_place()?;
        self.fingerprint = fingerprint(&watched(self.session.source()));
        self.saved = shown(self.session.source());
        self.view = self.saved.clone();
        std::mem::take(&mut self.edited).keys().try_for_each(|path| self.journal.remove(path))?;
        Ok(written)
    }

    pub fn drop_conflicts(&mut self) -> Result<(), Error> {
        self.conflicts.drain(..).try_for_each(|(it, _)| self.journal.remove(&it.name))
    }
}

/// What the editor shows of a source. A room's collision is among its siblings.
fn shown(source: &Project) -> Project {
    source.with_its_scene().of_kinds([MemberKind::Layout, MemberKind::Events])
}

/// What a change outside can come from. A project's folder may also hold what it builds.
fn watched(source: &Project) -> Vec<PathBuf> {
    let own = |it: &Project| match it.manifest() {
        Some(_) => vec![it.path().join("dzx.ron"), it.path().join("files")],
        None => vec![it.path().to_owned()],
    };
    source.stack().flat_map(own).collect()
}

/// The same source with nothing that was read before, since any file of it may have changed.
fn reopened(source: &Project) -> Result<Project, Error> {
    let Some(game) = source.baseline() else { return source.reopen() };
    match source.manifest() {
        Some(_) => Project::open_mod(source.path(), Some(game.path()), source.options()),
        None => {
            Ok(source.without_baseline().reopen()?.over(&reopened(game)?, &Selection::default()))
        }
    }
}
