//! The files under a session, which saving in place changes while the session goes on.

use std::collections::HashMap;

use super::super::{
    Edited,
    draft::{Draft, Drafts},
    finish, members,
    workspace::Workspace,
};
use crate::{
    Layout,
    analysis::matching::{EntryPos, Pairs},
    diagnostic::{Cause, Error},
    files::{Lock, WriteOptions, Written},
    formats::{layout::room_list, member, names},
    model::layout::Tally,
    project::{
        Change, Destination, Document, Location, MemberChange, Project, Room, Selection,
        manifest::is_within, view,
    },
};

pub(super) struct Store {
    /// As it is on disk.
    pub project: Project,
    /// By file, the binary that was last saved. `None` until the project has been written to.
    saved: Option<HashMap<usize, Vec<u8>>>,
    /// By path, each text that it has saved.
    texts: HashMap<String, Vec<u8>>,
}

impl Store {
    pub fn new(project: Project) -> Self {
        Self { project, saved: None, texts: HashMap::new() }
    }

    /// How the drafts differ from the project, and the members that come and go.
    pub fn edits(&self, workspace: &Workspace) -> Result<(Vec<Edited>, Vec<MemberChange>), Error> {
        match self.saved {
            None => members::finish(workspace, finish::edits(&workspace.files)?),
            Some(_) => self.edits_of(workspace, |_| true),
        }
    }

    /// The same as bytes.
    pub fn changes(
        &self,
        workspace: &Workspace,
    ) -> Result<(Vec<Change>, Vec<MemberChange>), Error> {
        let (edits, members) = self.edits(workspace)?;
        Ok((edits.into_iter().map(|edit| edit.change).collect(), members))
    }

    /// As [`edits`](Self::edits), for the paths in the game that pass a test.
    fn edits_of(
        &self,
        workspace: &Workspace,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<(Vec<Edited>, Vec<MemberChange>), Error> {
        let (mut edits, comments) = (Vec::new(), finish::comments(&workspace.files));
        for (id, file) in workspace.files.iter().enumerate() {
            let saved = self.saved.as_ref().map(|it| it.get(&id));
            let may_differ = !file.is_removed && (file.is_touched || saved.flatten().is_some());
            let Some(location) =
                file.location().filter(|it| may_differ && is_wanted(it.tree_path()))
            else {
                continue;
            };
            edits.extend(match saved.filter(|_| !workspace.is_added(location)) {
                Some(saved) => self.edit_since_save(file, saved, &comments)?,
                None => finish::finish(file, &comments)?,
            });
        }
        edits.sort_by(|a, b| a.change.location.cmp(&b.change.location));
        let (edits, mut members) = members::finish(workspace, edits)?;
        members.retain(|it| is_wanted(&it.path));
        Ok((edits, members))
    }

    /// The file or member at `path` with the edits in it, if there is one.
    pub fn read(&self, workspace: &Workspace, path: &str) -> Result<Option<Vec<u8>>, Error> {
        let own = names::classify(path).1;
        let (edits, members) =
            self.edits_of(workspace, |it| is_within(it, own) || is_within(own, it))?;
        let changes = Vec::from_iter(edits.into_iter().map(|edit| edit.change));
        view::read(&view::written(&self.project.whole(), &changes, &members)?, path)
    }

    /// The layout may lie elsewhere by now, as a mod's own, and its entries are paired by content.
    fn edit_since_save(
        &self,
        file: &Draft,
        saved: Option<&Vec<u8>>,
        comments: &finish::Comments,
    ) -> Result<Option<Edited>, Error> {
        let Some(first) = &file.document else { return Ok(None) };
        let mut known = saved.cloned().map_or_else(|| first.to_binary(), Ok)?;
        if binary(file)? == known {
            return Ok(None);
        }
        let loaded = self.project.whole().narrow(&selection_of(&first.location)).load();
        loaded.errors.into_iter().next().map_or(Ok(()), Err)?;
        // A folder may hold a layout twice, packed and as text.
        let now =
            loaded.documents.iter().min_by_key(|it| it.location.path() != first.location.path());
        let mut layout = file.layout.clone();
        // Saving a room has mended its size in the scene, and not in the draft.
        let sizes = now.map(|it| room_list::ranges(&it.layout)).unwrap_or_default();
        if !sizes.is_empty() && !first.location.is_text() {
            let failed = |cause| Error::new(&first.location, cause);
            let options = first.location.read_options(self.project.options());
            let mut old = member::read(&known, &options).map_err(failed)?;
            let old_sizes = room_list::ranges(&old);
            room_list::follow_sizes(&mut old, &old_sizes, &sizes);
            room_list::follow_sizes(&mut layout, &old_sizes, &sizes);
            known = member::write(&old).map_err(failed)?;
        }
        let now = now.filter(|it| it.to_binary().is_ok_and(|bytes| bytes == known));
        let now = now.ok_or_else(|| Error::new(&first.location, Cause::Stale))?;
        let edited = Document { layout, ..Document::clone(now) };
        // Unless someone else has been at its text, the first one still tells where each comment belongs.
        let own = self.texts.get(first.location.path()).unwrap_or(&first.original);
        let change = if first.location.is_text() && *own == now.original {
            let anew = finish::finish(file, comments)?;
            now.replace(anew.map_or_else(|| first.original.clone(), |it| it.change.bytes))
        } else {
            edited.change()?
        };
        let tally = tally(&now.layout, &edited.layout);
        Ok(Some(Edited { change, tally, old: now.layout.clone(), new: edited.layout }))
    }

    pub fn write(
        &mut self,
        files: &Drafts,
        (changes, members): (&[Change], &[MemberChange]),
        to: &Destination,
        options: &WriteOptions,
    ) -> Result<Written, Error> {
        if let Destination::Path(path) = to {
            let _lock = Lock::acquire(path)?;
            return self
                .project
                .clone()
                .without_output(path)
                .write_with(changes, members, to, options);
        }
        let _lock = Lock::acquire(self.project.path())?;
        let written = self.project.write_with(changes, members, to, options)?;
        for Change { location, original, bytes } in
            changes.iter().filter(|it| it.location.is_text())
        {
            let is_first =
                |it: &Draft| it.document.as_ref().is_some_and(|it| it.original == *original);
            let known = self.texts.get(location.path());
            if known.map_or_else(|| files.iter().any(is_first), |it| it == original) {
                self.texts.insert(location.path().to_owned(), bytes.clone());
            }
        }
        self.reopened(files, self.project.reopen()?)?;
        Ok(written)
    }

    /// Goes on with `project`, in which the drafts are saved.
    pub fn reopened(&mut self, files: &Drafts, project: Project) -> Result<(), Error> {
        let saved = self.saved.get_or_insert_default();
        for (id, file) in files.iter().enumerate().filter(|it| !it.1.is_removed) {
            if file.is_touched || saved.contains_key(&id) {
                saved.insert(id, binary(file)?);
            }
        }
        self.project = project;
        Ok(())
    }
}

fn binary(file: &Draft) -> Result<Vec<u8>, Error> {
    member::write(&file.layout).map_err(|cause| Error::new(file.name(), cause))
}

/// Selects the layout at `location`, in any version of its project.
pub(super) fn selection_of(location: &Location) -> Selection {
    Selection {
        stage: location.stage().map(str::to_owned),
        room: location.room().map(Room::Number),
        member: Some(location.tree_path().to_owned()),
    }
}

fn tally(old: &Layout, new: &Layout) -> Tally {
    let (pairs, mut tally) = (Pairs::between(old, new), Tally::default());
    for (chunk, table) in old.chunks().iter().enumerate() {
        for (index, entry) in table.entries().enumerate() {
            let at = pairs.new_of(EntryPos { chunk, index });
            match at.and_then(|at| new.chunks()[at.chunk].table()?.entry(at.index).ok()) {
                None => tally.removed += 1,
                Some(now) if now != entry => tally.changed += 1,
                Some(_) => {}
            }
        }
    }
    tally.added = (new.entries().count() + tally.removed).saturating_sub(old.entries().count());
    tally
}
