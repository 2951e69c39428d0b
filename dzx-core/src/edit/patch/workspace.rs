//! The engine's only contact with the project: files, each read when a step first needs it, the rest
//! of their game, and their collision.

use std::{
    borrow::Cow,
    cell::OnceCell,
    collections::{HashMap, HashSet},
    sync::Arc,
};

use super::{
    Options,
    draft::{Draft, Drafts, Permission},
};
use crate::{
    Game, Kind, Layout,
    diagnostic::Error,
    formats::{MemberKind, names},
    model::schema::GameSchema,
    project::{
        self, Document, Location, MemberChange, Project, Reading, Room, Selection, Siblings,
        manifest::is_within,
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
    /// The whole members that steps have added and removed, and the added ones opened. `None` where
    /// the caller could not store them.
    members: Option<(Vec<MemberChange>, Vec<Project>)>,
}

impl<'a> Workspace<'a> {
    pub fn of_layout(layout: Layout) -> Self {
        let mut workspace =
            Self { has_all_selectable: true, assumes_complete: true, ..Self::default() };
        workspace.files.push(Draft::new(layout, None, Permission::Select));
        workspace
    }

    pub fn of_project(project: &'a Project, options: &Options) -> Result<Self, Error> {
        let members = Some(Default::default());
        Ok(Self { members, ..Self::new(Cow::Borrowed(project), options)? })
    }

    pub fn new(project: Cow<'a, Project>, options: &Options) -> Result<Self, Error> {
        let mut workspace = Self {
            project: Some(project.clone()),
            assumes_complete: options.assume_complete,
            ..Self::default()
        };
        if project.is_narrowed() || !project.is_tree() {
            workspace.read_selectable(&project)?;
            workspace.has_all_selectable = true;
        }
        Ok(workspace)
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
            let is_there = self.files[file].permission != Permission::Removed;
            if is_there && self.files[file].location().is_some_and(|it| selectable.contains(it)) {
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

    /// The selectable files that fit, in the order of their paths.
    pub fn select(&mut self, selection: &Selection) -> Result<Vec<usize>, Error> {
        if let Some(files) = self.selected.get(selection) {
            return Ok(files.clone());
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
                stage.layouts.retain(|&file| self.files[file].permission != Permission::Removed);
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
            self.added().find(|it| it.holds(location)).unwrap_or(project).siblings(location)
        };
        place.map(siblings).transpose()
    }

    /// The project whose members steps can add and remove, if they can.
    pub fn member_source(&self) -> Option<Project> {
        let project = self.members.as_ref().and(self.project.as_deref())?;
        Some(project.whole())
    }

    pub fn member_changes(&self) -> &[MemberChange] {
        self.members.as_ref().map_or(&[], |it| &it.0)
    }

    /// Each member that a step has added, as a project of its own.
    pub fn added(&self) -> impl Iterator<Item = &Project> {
        self.members.iter().flat_map(|it| &it.1)
    }

    /// Adds a member. Later steps find its layouts like any others.
    pub fn add_member(&mut self, change: MemberChange) {
        let added = self.project.as_ref().and_then(|project| change.open(project));
        let (changes, projects) = self.members.get_or_insert_default();
        changes.push(change);
        let Some(added) = added.map(|it| it.including(MemberKind::ALL)) else { return };
        projects.push(added.clone());
        // It may be any file, so one that cannot be read is no mistake.
        let first = self.files.len();
        self.keep(added.load_only(Reading::default()).documents);
        for file in first..self.files.len() {
            self.files.unrecorded(file).permission = Permission::Select;
        }
        self.selected.clear();
    }

    /// The name of a layout at or below `path` that a step has changed.
    pub fn edited_within(&self, path: &str) -> Option<&str> {
        let is_live = |file: &&Draft| file.is_touched && file.permission != Permission::Removed;
        self.files.iter().filter(is_live).find(|file| lies_within(file, path)).map(Draft::name)
    }

    /// Removes what is at or below `path`, with what earlier steps added there.
    pub fn remove_member(&mut self, path: String) -> Result<(), Error> {
        for file in 0..self.files.len() {
            if lies_within(&self.files[file], &path) {
                self.files.unrecorded(file).permission = Permission::Removed;
            }
        }
        self.selected.clear();
        self.stages.clear();
        let (Some((changes, _)), Some(project)) = (&mut self.members, &self.project) else {
            return Ok(());
        };
        changes.retain(|earlier| !is_within(&earlier.path, &path));
        if MemberChange::leave(changes, project, &path)? {
            changes.push(MemberChange::removed(path));
        }
        Ok(())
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
            if !self.known.insert(document.location.clone()) {
                continue;
            }
            if let Some(stage) = document.location.stage() {
                self.by_stage.entry(stage.to_ascii_lowercase()).or_default().push(self.files.len());
            }
            let removes = |it: &MemberChange| {
                it.bytes().is_none() && is_within(document.location.tree_path(), &it.path)
            };
            let permission =
                match self.project.as_deref().is_some_and(|it| it.can_store(&document.location)) {
                    _ if self.member_changes().iter().any(removes) => Permission::Removed,
                    false if self.whole().is_some_and(|it| it.is_neighbour(&document.location)) => {
                        Permission::Neighbour
                    }
                    false => Permission::Baseline,
                    true if self.has_all_selectable => Permission::Renumber,
                    true => Permission::Select,
                };
            self.files.push(Draft::new(document.layout.clone(), Some(document), permission));
            self.stages.clear();
        }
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
        found.retain(|&file| self.files[file].permission == Permission::Select);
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
