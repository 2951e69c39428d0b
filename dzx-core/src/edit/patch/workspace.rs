//! The engine's only contact with the project: files, each read when a step first needs it, the rest
//! of their game, and their collision.

use std::{
    borrow::Cow,
    cell::OnceCell,
    collections::{HashMap, HashSet},
    sync::Arc,
};

use itertools::Itertools;

use super::{
    Options,
    draft::{Draft, Drafts, Permission},
    member_log::{MemberLog, MemberStep},
};
use crate::{
    Game, Kind, Layout,
    diagnostic::Error,
    formats::{MemberKind, member, names},
    model::schema::GameSchema,
    project::{
        self, Document, Location, MemberChange, PathInfo, Project, Reading, Room, Selection,
        Siblings, manifest::is_within,
    },
};

/// After so many separate reads, reading everything is cheaper than listing the project again.
const MANY_READS: usize = 32;

#[derive(Default)]
pub(super) struct Workspace<'a> {
    project: Option<Cow<'a, Project>>,
    /// [`Options::assume_complete`].
    pub assumes_complete: bool,
    /// The result is right only together with the other files as they were read.
    pub depends_on_others: bool,
    /// The project before it was narrowed, with the neighbours of a lone file.
    whole: OnceCell<Option<Project>>,
    pub files: Drafts,
    known: HashSet<Location>,
    /// By the name of the stage's folder, in lower case.
    by_stage: HashMap<String, Vec<usize>>,
    /// For each file, those of its stage. Reading more empties it.
    stages: HashMap<usize, Arc<[usize]>>,
    /// The selections that have been read.
    read: Vec<Selection>,
    /// Every selectable file was read at the start.
    has_all_selectable: bool,
    /// The files that each selection gave.
    selected: HashMap<Selection, Vec<usize>>,
    /// The collision that has been read, and why some of it could not be.
    collision: HashMap<Selection, Vec<String>>,
    /// What a lone file has been taken to be, where its path does not tell.
    adopted: Selection,
    members: MemberLog,
    /// The files that are there only while a step says so: not the project's, or no longer.
    detached: HashSet<usize>,
}

impl<'a> Workspace<'a> {
    pub fn of_layout(layout: Layout) -> Self {
        let mut workspace =
            Self { has_all_selectable: true, assumes_complete: true, ..Self::default() };
        workspace.files.push(Draft::new(layout, None, Permission::Select));
        workspace
    }

    pub fn of_project(project: &'a Project, options: &Options) -> Result<Self, Error> {
        Self::new(Cow::Borrowed(project), options)
    }

    pub fn new(project: Cow<'a, Project>, options: &Options) -> Result<Self, Error> {
        let mut workspace = Self {
            project: Some(project),
            assumes_complete: options.assume_complete,
            ..Self::default()
        };
        workspace.start(false)?;
        Ok(workspace)
    }

    /// As [`new`](Self::new), but a lone archive need hold no layout.
    pub fn for_session(project: Project) -> Result<Self, Error> {
        let may_be_empty = !project.is_narrowed();
        let mut workspace = Self { project: Some(Cow::Owned(project)), ..Self::default() };
        workspace.start(may_be_empty)?;
        Ok(workspace)
    }

    fn start(&mut self, may_be_empty: bool) -> Result<(), Error> {
        if let Some(project) = self.project.clone().filter(|it| it.is_narrowed() || !it.is_tree()) {
            self.has_all_selectable = may_be_empty;
            self.read_selectable(&project)?;
            self.has_all_selectable = true;
        }
        Ok(())
    }

    /// Goes on with `project`, which is its own once files have come and gone. A draft stays if the
    /// project has the same layout in its place, and counts as removed otherwise.
    pub fn move_to(&mut self, project: Project) -> Result<(), Error> {
        let Self { assumes_complete, depends_on_others, files, adopted, .. } = std::mem::take(self);
        let project = Some(Cow::Owned(project));
        *self = Self {
            project,
            assumes_complete,
            depends_on_others,
            files,
            adopted,
            ..Self::default()
        };
        let locations = || self.files.iter().filter_map(Draft::location);
        let stages: HashSet<_> = locations().map(|it| it.stage().map(str::to_lowercase)).collect();
        let is_read =
            |info: &PathInfo| stages.contains(&info.stage.as_deref().map(str::to_lowercase));
        let whole = self.whole().map(|it| it.of_kinds(locations().map(Location::member_kind)));
        let reading = Reading { files: Some(&is_read), ..Reading::default() };
        let documents = whole.into_iter().flat_map(|it| it.load_only(reading).documents);
        let by_path = documents.into_group_map_by(|it| it.location.tree_path().to_lowercase());
        for file in 0..self.files.len() {
            let draft = self.files.unrecorded(file);
            let Some(old) = draft.document.clone() else { continue };
            let same = by_path.get(&old.location.tree_path().to_lowercase()).into_iter().flatten();
            // A folder may hold a layout twice, packed and as text.
            let new = same.min_by_key(|it| it.location.path() != old.location.path());
            let is_same =
                |new: &&Arc<Document>| new.to_binary().ok() == member::write(&draft.layout).ok();
            match new.filter(|_| !draft.is_removed).filter(is_same) {
                Some(new) => {
                    let location = new.location.clone();
                    // The draft tells where its entries came from by the layout as it was first read.
                    draft.document = Some(Arc::new(Document { location, ..Document::clone(&old) }));
                    self.index(file, &new.location);
                }
                None => {
                    draft.is_removed = true;
                    self.detached.insert(file);
                }
            }
        }
        self.start(true)
    }

    /// Reads all that a narrowed project or a lone file shows.
    fn read_selectable(&mut self, project: &Project) -> Result<(), Error> {
        // A lone file cannot store edits to its game.
        let own = if project.is_tree() { project.clone() } else { project.without_baseline() };
        let loaded = match self.has_all_selectable {
            true => own.load_only(Reading::default()),
            false => own.load(),
        };
        loaded.errors.into_iter().next().map_or(Ok(()), Err)?;
        let selectable: HashSet<_> =
            loaded.documents.iter().map(|it| it.location.clone()).collect();
        self.keep(loaded.documents);
        for file in 0..self.files.len() {
            if self.files[file].location().is_some_and(|it| selectable.contains(it)) {
                self.files.unrecorded(file).permission = Permission::Select;
            }
        }
        Ok(())
    }

    fn is_tree(&self) -> bool {
        self.project.as_deref().is_some_and(Project::is_tree)
    }

    fn whole(&self) -> Option<&Project> {
        self.whole.get_or_init(|| Some(self.project.as_ref()?.whole().with_neighbours())).as_ref()
    }

    /// Whether nothing of the game is missing, or that is to be taken on trust.
    pub fn is_complete(&self) -> bool {
        self.assumes_complete || self.whole().is_some_and(Project::is_whole_game)
    }

    /// The schemas of `game`, or else those of the first file.
    pub fn schema(&self, game: Option<Game>) -> Option<&'static GameSchema> {
        match self.project.as_ref().zip(game) {
            Some((project, game)) => Some(project.options().schemas.game(game)),
            None => Some(self.files.first()?.layout.schema()),
        }
    }

    /// The file of a layout that has been read elsewhere.
    pub fn file_of(&mut self, document: &Arc<Document>) -> usize {
        self.keep(vec![document.clone()]);
        let is_it = |file: &Draft| file.location() == Some(&document.location);
        self.files.iter().rposition(is_it).unwrap_or_default()
    }

    /// Reads every layout of the project.
    pub fn read_game(&mut self) -> Result<(), Error> {
        self.depends_on_others = true;
        self.read_around(&Selection::default())
    }

    /// What [`select`](Self::select) has given for this selection, if that still holds.
    pub fn selected(&self, selection: &Selection) -> Option<&[usize]> {
        self.selected.get(selection).map(Vec::as_slice)
    }

    /// The selectable files that fit, in the order of their paths.
    pub fn select(&mut self, selection: &Selection) -> Result<Vec<usize>, Error> {
        if let Some(files) = self.selected(selection) {
            return Ok(files.to_vec());
        }
        if !self.has_all_selectable {
            self.read_around(selection)?;
        } else if let Some((project, kind)) = self.project.clone().zip(selection.member_kind()) {
            self.read_selectable(&project.of_kinds([kind]))?;
        }
        let mut files = self.matching(selection);
        if files.is_empty() && !self.is_tree() {
            files = self.adopt(selection).unwrap_or_default();
        }
        self.selected.insert(selection.clone(), files.clone());
        Ok(files)
    }

    /// Reads the files that fit, whether or not the project was narrowed to others.
    fn read_around(&mut self, selection: &Selection) -> Result<(), Error> {
        // A room is without its map file unless a member is named, so it does not cover a member.
        let covers = |known: &Selection| {
            *known == Selection::default()
                && selection.member_kind().is_none_or(|kind| kind == MemberKind::Layout)
                || (known.stage.is_none() || known.stage == selection.stage)
                    && (known.room.is_none() || known.room == selection.room)
                    && known.member == selection.member
        };
        // A bad file elsewhere is no reason to fail, so reading everything may come to nothing.
        let is_read = self.read.iter().any(covers)
            || self.read.len() == MANY_READS
                && self.read(&Selection::default()).is_ok()
                && covers(&Selection::default());
        if is_read { Ok(()) } else { self.read(selection) }
    }

    /// Reads and gives every file of the stage that `file` is in.
    pub fn read_stage(&mut self, file: usize) -> Result<Arc<[usize]>, Error> {
        let stage = self.files[file].location().and_then(Location::stage).map(str::to_owned);
        self.read_around(&Selection { stage, ..Selection::default() })?;
        Ok(self.known_stage(file))
    }

    /// Reads the collision of the room that `file` is in, or else of its whole stage. Gives the reason for
    /// each file that cannot be read.
    pub fn read_collision(&mut self, file: usize) -> Vec<String> {
        let Some(location) = self.files[file].location() else { return Vec::new() };
        let selection = Selection {
            stage: location.stage().map(str::to_owned),
            room: location.room().map(Room::Number),
            member: Some(MemberKind::Collision.word().to_owned()),
        };
        if !self.collision.contains_key(&selection)
            && let Some(whole) = self.whole()
        {
            let loaded = whole.clone().narrow(&selection).load_only(Reading::default());
            self.keep(loaded.documents);
            let is_collision = |it: &&Error| {
                let file = names::strip_text(&it.file).unwrap_or(&it.file);
                MemberKind::of(file) == Some(MemberKind::Collision)
            };
            let reasons =
                loaded.errors.iter().filter(is_collision).map(|it| match it.diagnostics() {
                    Some(_) => format!("{} has mistakes", it.file),
                    None => format!("{} cannot be read ({})", it.file, it.cause),
                });
            self.collision.insert(selection.clone(), reasons.collect());
        }
        self.collision.get(&selection).cloned().unwrap_or_default()
    }

    /// Those of them that have been read so far.
    pub fn known_stage(&mut self, file: usize) -> Arc<[usize]> {
        if self.stages.is_empty() {
            // Only a layout that is given in memory has no location, and it is alone.
            let layouts =
                self.files.iter().filter_map(|it| Some((it.location()?, it.layout.game())));
            for mut stage in project::stages(layouts) {
                stage.layouts.retain(|&file| !self.files[file].is_removed);
                let files = Arc::<[usize]>::from(stage.layouts);
                self.stages.extend(files.iter().map(|&file| (file, files.clone())));
            }
        }
        self.stages.get(&file).cloned().unwrap_or_else(|| [file].into())
    }

    /// What lies beside a file, unless it was given in memory.
    pub fn siblings(&self, file: usize) -> Result<Option<Arc<Siblings>>, Error> {
        let place = self.whole().zip(self.files[file].location());
        let siblings = |(project, location): (&Project, _)| {
            self.members.holder(location).unwrap_or(project).siblings(location)
        };
        place.map(siblings).transpose()
    }

    /// The project whose members steps add and remove, unless the layout was given in memory.
    pub fn member_source(&self) -> Option<Project> {
        self.project.as_deref().map(Project::whole)
    }

    pub fn member_changes(&self) -> &[MemberChange] {
        self.members.changes()
    }

    /// How many steps have added and removed members.
    pub fn member_steps(&self) -> usize {
        self.members.len()
    }

    /// Whether a layout came with a member that a step added.
    pub fn is_added(&self, location: &Location) -> bool {
        self.members.holder(location).is_some()
    }

    /// Adds a member. Later steps find its layouts like any others.
    pub fn add_member(&mut self, change: MemberChange) {
        let added = self.project.as_ref().and_then(|project| change.open(project));
        let Some(added) = added.map(|it| it.including(MemberKind::ALL)) else { return };
        // It may be any file, so one that cannot be read is no mistake.
        let (documents, first) = (added.load_only(Reading::default()).documents, self.files.len());
        self.members.push(MemberStep { change, added: Some(added), only_cancels: false });
        self.keep(documents);
        for file in first..self.files.len() {
            self.files.unrecorded(file).permission = Permission::Select;
            self.detached.insert(file);
        }
        self.selected.clear();
    }

    /// The name of a layout at or below `path` that a step has changed.
    pub fn edited_within(&self, path: &str) -> Option<&str> {
        let is_live = |file: &&Draft| file.is_touched && !file.is_removed;
        self.files.iter().filter(is_live).find(|file| lies_within(file, path)).map(Draft::name)
    }

    /// Removes what is at or below `path`, with what earlier steps added there.
    pub fn remove_member(&mut self, path: String) -> Result<(), Error> {
        let Some(project) = &self.project else { return Ok(()) };
        let others = self.member_changes().iter().filter(|it| !is_within(&it.path, &path));
        let only_cancels = !MemberChange::leave(others, project, &path)?;
        let change = MemberChange::removed(path.clone());
        self.members.push(MemberStep { change, added: None, only_cancels });
        self.mark_removed(&[path]);
        Ok(())
    }

    /// Takes back the steps after the first `len` that added and removed members.
    pub fn undo_member_steps(&mut self, len: usize) -> Vec<MemberStep> {
        if len == self.members.len() {
            return Vec::new();
        }
        let steps = self.members.split_off(len);
        self.mark_removed(&Vec::from_iter(steps.iter().map(|it| it.change.path.clone())));
        steps
    }

    pub fn redo_member_steps(&mut self, steps: Vec<MemberStep>) {
        for step in steps {
            let path = step.change.path.clone();
            self.members.push(step);
            self.mark_removed(&[path]);
        }
    }

    /// Notes which of the files at or below these paths are there now.
    fn mark_removed(&mut self, paths: &[String]) {
        for file in 0..self.files.len() {
            if paths.iter().any(|path| lies_within(&self.files[file], path)) {
                let is_there = self.files[file].location().and_then(|it| self.members.leaves(it));
                self.files.unrecorded(file).is_removed =
                    !is_there.unwrap_or(!self.detached.contains(&file));
            }
        }
        self.selected.clear();
        self.stages.clear();
    }

    fn read(&mut self, selection: &Selection) -> Result<(), Error> {
        let Some(whole) = self.whole() else { return Ok(()) };
        let loaded = whole.clone().narrow(selection).load_only(Reading::default());
        loaded.errors.into_iter().next().map_or(Ok(()), Err)?;
        self.keep(loaded.documents);
        self.read.push(selection.clone());
        Ok(())
    }

    fn keep(&mut self, documents: Vec<Arc<Document>>) {
        for document in documents {
            if !self.index(self.files.len(), &document.location) {
                continue;
            }
            let permission =
                match self.project.as_deref().is_some_and(|it| it.can_store(&document.location)) {
                    false if self.whole().is_some_and(|it| it.is_neighbour(&document.location)) => {
                        Permission::Neighbour
                    }
                    false => Permission::Baseline,
                    true if self.has_all_selectable => Permission::Renumber,
                    true => Permission::Select,
                };
            let is_removed = self.members.leaves(&document.location) == Some(false);
            let mut draft = Draft::new(document.layout.clone(), Some(document), permission);
            draft.is_removed = is_removed;
            self.files.push(draft);
            self.stages.clear();
        }
    }

    /// Notes that `file` is the layout at `location`, unless that has a file already.
    fn index(&mut self, file: usize, location: &Location) -> bool {
        let is_new = self.known.insert(location.clone());
        if let Some(stage) = location.stage().filter(|_| is_new) {
            self.by_stage.entry(stage.to_ascii_lowercase()).or_default().push(file);
        }
        is_new
    }

    fn matching(&self, selection: &Selection) -> Vec<usize> {
        let Some(project) = &self.project else { return Vec::new() };
        // A folder's name needs no looking up, which would list the whole project.
        let in_folder =
            selection.stage.as_ref().and_then(|name| self.by_stage.get(&name.to_ascii_lowercase()));
        let stage = selection.stage.clone().filter(|_| in_folder.is_none());
        let filter = project.filter(&Selection { stage, ..selection.clone() });
        let mut found = in_folder.cloned().unwrap_or_else(|| (0..self.files.len()).collect());
        found.retain(|&file| self.files[file].location().is_some_and(|it| filter.matches(it)));
        found.retain(|&file| {
            self.files[file].permission == Permission::Select && !self.files[file].is_removed
        });
        found.sort_unstable_by_key(|&file| self.files[file].location());
        found
    }

    /// Assumes that a lone file is the first stage, room and member that a step asks for, as far as
    /// its path does not say otherwise. A folder such as `mod` does not rule out a retail stage.
    fn adopt(&mut self, wanted: &Selection) -> Option<Vec<usize>> {
        let first = self.files.first()?;
        let is_alone =
            self.files.iter().filter(|it| it.permission == Permission::Select).count() == 1;
        let is_retail = |name: &str| first.layout.schema().stage(name).is_some();
        let told = first.location().and_then(Location::stage);
        let is_open = told
            .is_none_or(|told| !is_retail(told) && wanted.stage.as_deref().is_some_and(is_retail));
        let could_be = |room| match (room, first.layout.kind()) {
            (_, None) | (Room::None, Some(Kind::Stage)) => true,
            (room, Some(kind)) => room != Room::None && kind != Kind::Stage,
        };
        let is_same_kind = wanted.member_kind().is_none_or(|it| it == first.layout.kind().into());
        let has_room = first.location().and_then(Location::room).is_some();
        let adopted = Selection {
            stage: wanted.stage.clone().filter(|_| is_open),
            room: wanted.room.filter(|&room| is_alone && !has_room && could_be(room)),
            member: wanted.member.clone().filter(|_| is_alone && is_same_kind),
        };
        let merged = Selection {
            stage: merge(&self.adopted.stage, &adopted.stage)?,
            room: merge(&self.adopted.room, &adopted.room)?,
            member: merge(&self.adopted.member, &adopted.member)?,
        };
        let rest = Selection {
            stage: wanted.stage.clone().filter(|_| adopted.stage.is_none()),
            room: wanted.room.filter(|_| adopted.room.is_none()),
            member: wanted.member.clone().filter(|_| adopted.member.is_none()),
        };
        let files = match self.project {
            Some(_) => self.matching(&rest),
            None => Vec::from_iter((rest == Selection::default()).then_some(0)),
        };
        for &file in &files {
            let file = self.files.unrecorded(file);
            file.stage = adopted.stage.clone().or(file.stage.take());
            if let Some(Room::Number(room)) = adopted.room {
                file.room = Some(room);
            }
        }
        if !files.is_empty() {
            self.adopted = merged;
        }
        Some(files)
    }

    /// The stage that a lone file was taken to be in, if its folder has another name.
    pub fn renamed_stage(&self) -> Option<(&str, &str)> {
        let location = self.files.first()?.location()?;
        location.stage().and(self.adopted.stage.as_deref()).map(|stage| (location.path(), stage))
    }
}

fn lies_within(file: &Draft, path: &str) -> bool {
    file.location().is_some_and(|it| is_within(it.tree_path(), path))
}

/// The value that either has, unless they have different ones.
fn merge<T: Clone + PartialEq>(a: &Option<T>, b: &Option<T>) -> Option<Option<T>> {
    (a.is_none() || b.is_none() || a == b).then(|| a.as_ref().or(b.as_ref()).cloned())
}
