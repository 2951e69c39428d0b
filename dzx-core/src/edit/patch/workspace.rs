//! The engine's only contact with the project: files, each read when a step first needs it, the rest
//! of their game, and their collision.

use std::{
    cell::OnceCell,
    collections::{HashMap, HashSet},
    rc::Rc,
    sync::Arc,
};

use super::{
    Options,
    draft::{Draft, Drafts, Permission},
};
use crate::{
    Game, Kind, Layout,
    analysis::references::ReferenceRules,
    diagnostic::Error,
    formats::Member,
    model::schema::GameSchema,
    project::{self, Document, Location, Project, Reading, Room, Selection},
};

/// The indexes in a room's collision, as far as they can be seen.
pub(super) enum CollisionRefs {
    /// The role and the number of each, and whether that counts in the stage file.
    Read(Vec<(String, u32, bool)>),
    Absent,
    /// It is there, but cannot be read for this reason.
    Unreadable(String),
}

/// After so many separate reads, reading everything is cheaper than listing the project again.
const MANY_READS: usize = 32;

/// The stage, room and member of a selection.
type SelectionKey = (Option<String>, Option<Option<u8>>, Option<String>);

#[derive(Default)]
pub(super) struct Workspace<'a> {
    project: Option<&'a Project>,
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
    stages: HashMap<usize, Rc<[usize]>>,
    /// The selections that have been read.
    read: Vec<Selection>,
    /// Every selectable file was read at the start.
    has_all_selectable: bool,
    answers: HashMap<SelectionKey, Vec<usize>>,
    /// What a lone file has been taken to be, where its path does not tell.
    adopted: Selection,
}

impl<'a> Workspace<'a> {
    pub fn of_layout(layout: Layout) -> Self {
        let mut workspace =
            Self { has_all_selectable: true, assumes_complete: true, ..Self::default() };
        workspace.files.push(Draft::new(layout, None, Permission::Select));
        workspace
    }

    pub fn of_project(project: &'a Project, options: &Options) -> Result<Self, Error> {
        let mut workspace = Self {
            project: Some(project),
            assumes_complete: options.assume_complete,
            ..Self::default()
        };
        // A lone file cannot take in edits to its game.
        let selectable =
            if project.is_tree() { project.clone() } else { project.without_baseline() };
        if project.is_narrowed() || !project.is_tree() {
            let loaded = selectable.load();
            loaded.errors.into_iter().next().map_or(Ok(()), Err)?;
            workspace.keep(loaded.documents);
            workspace.has_all_selectable = true;
        }
        Ok(workspace)
    }

    fn is_tree(&self) -> bool {
        self.project.is_some_and(Project::is_tree)
    }

    fn whole(&self) -> Option<&Project> {
        self.whole.get_or_init(|| Some(self.project?.whole().with_neighbours())).as_ref()
    }

    /// Whether nothing of the game is missing, or that is to be taken on trust.
    pub fn is_complete(&self) -> bool {
        self.assumes_complete || self.whole().is_some_and(Project::is_whole_game)
    }

    /// The schemas of `game`, or else those of the first file.
    pub fn schema(&self, game: Option<Game>) -> Option<&'static GameSchema> {
        match self.project.zip(game) {
            Some((project, game)) => Some(project.options().schemas.game(game)),
            None => Some(self.files.first()?.layout.schema()),
        }
    }

    /// The file of a layout that has been read elsewhere.
    pub fn file_of(&mut self, document: &Arc<Document>) -> usize {
        self.keep(vec![document.clone()]);
        self.files
            .iter()
            .rposition(|it| it.location() == Some(&document.location))
            .unwrap_or_default()
    }

    /// Reads every layout of the project.
    pub fn read_game(&mut self) -> Result<(), Error> {
        self.depends_on_others = true;
        self.read_around(&Selection::default())
    }

    /// The selectable files that fit, in the order of their paths.
    pub fn select(&mut self, selection: &Selection) -> Result<Vec<usize>, Error> {
        let room = selection.room.map(|it| if let Room::Number(it) = it { Some(it) } else { None });
        let key = (selection.stage.clone(), room, selection.member.clone());
        if let Some(answer) = self.answers.get(&key) {
            return Ok(answer.clone());
        }
        if !self.has_all_selectable {
            self.read_around(selection)?;
        }
        let mut files = self.matching(selection);
        if files.is_empty() && !self.is_tree() {
            files = self.adopt(selection);
        }
        self.answers.insert(key, files.clone());
        Ok(files)
    }

    /// Reads the files that fit, whether or not the project was narrowed to others.
    fn read_around(&mut self, selection: &Selection) -> Result<(), Error> {
        // A room is without its map file unless a member is named, so it does not cover a member.
        let covers = |known: &Selection| {
            *known == Selection::default()
                || (known.stage.is_none() || known.stage == selection.stage)
                    && (known.room.is_none() || known.room == selection.room)
                    && known.member == selection.member
        };
        // A bad file elsewhere is no reason to fail, so reading everything may come to nothing.
        let is_read = self.read.iter().any(covers)
            || self.read.len() == MANY_READS && self.read(&Selection::default()).is_ok();
        if is_read { Ok(()) } else { self.read(selection) }
    }

    /// Reads and gives every file of the stage that `file` is in.
    pub fn read_stage(&mut self, file: usize) -> Result<Rc<[usize]>, Error> {
        let stage = self.files[file].location().and_then(Location::stage).map(str::to_owned);
        self.read_around(&Selection { stage, ..Selection::default() })?;
        Ok(self.known_stage(file))
    }

    /// Those of them that have been read so far.
    pub fn known_stage(&mut self, file: usize) -> Rc<[usize]> {
        if self.stages.is_empty() {
            // Only a layout that is given in memory has no location, and it is alone.
            let layouts =
                self.files.iter().filter_map(|it| Some((it.location()?, it.layout.game())));
            for stage in project::stages(layouts) {
                let files = Rc::<[usize]>::from(stage.layouts);
                self.stages.extend(files.iter().map(|&file| (file, files.clone())));
            }
        }
        self.stages.get(&file).cloned().unwrap_or_else(|| [file].into())
    }

    pub fn collision_refs(
        &self,
        file: usize,
        rules: &ReferenceRules,
    ) -> Result<CollisionRefs, Error> {
        let Some((project, location)) = self.whole().zip(self.files[file].location()) else {
            return Ok(CollisionRefs::Absent);
        };
        let siblings = project.siblings(location)?;
        let members = siblings.archive.iter().flat_map(|it| &it.members).map(|it| &**it);
        let mut names = members.chain(siblings.files.iter().map(|it| it.0));
        let is_unknown = names.any(|name| rules.collision_members.iter().any(|it| it == name));
        Ok(match &siblings.collision {
            Some(Ok(collision)) => {
                let outgoing = collision.outgoing().into_iter();
                CollisionRefs::Read(
                    outgoing
                        .map(|it| (it.role.to_owned(), it.number as u32, it.in_stage))
                        .collect(),
                )
            }
            Some(Err(problem)) => CollisionRefs::Unreadable(problem.clone()),
            None if is_unknown => {
                CollisionRefs::Unreadable("dzx does not know its format".to_owned())
            }
            None if siblings.archive.is_some() => CollisionRefs::Read(Vec::new()),
            None => CollisionRefs::Absent,
        })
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
            let permission = match self.project.is_some_and(|it| it.can_store(&document.location)) {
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
        let Some(project) = self.project else { return Vec::new() };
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

    /// Takes a file that was given on its own to be the first place asked for, as far as its path
    /// does not say otherwise. A folder such as `mod` says nothing against a retail stage.
    fn adopt(&mut self, wanted: &Selection) -> Vec<usize> {
        let Some(first) = self.files.first() else { return Vec::new() };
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
        let has_room = first.location().and_then(Location::room).is_some();
        let adopted = Selection {
            stage: wanted.stage.clone().filter(|_| is_open),
            room: wanted.room.filter(|&room| is_alone && !has_room && could_be(room)),
            member: wanted.member.clone().filter(|_| is_alone),
        };
        fn agree<T: PartialEq>(known: &Option<T>, new: &Option<T>) -> bool {
            known.is_none() || new.is_none() || known == new
        }
        let known = &self.adopted;
        if !(agree(&known.stage, &adopted.stage)
            && agree(&known.room, &adopted.room)
            && agree(&known.member, &adopted.member))
        {
            return Vec::new();
        }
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
            let file = &mut self.files[file];
            file.stage = adopted.stage.clone().or(file.stage.take());
            if let Some(Room::Number(room)) = adopted.room {
                file.room = Some(room);
            }
        }
        if !files.is_empty() {
            let known = std::mem::take(&mut self.adopted);
            self.adopted = Selection {
                stage: known.stage.or(adopted.stage),
                room: known.room.or(adopted.room),
                member: known.member.or(adopted.member),
            };
        }
        files
    }

    /// The stage that a lone file was taken to be in, if its folder has another name.
    pub fn renamed_stage(&self) -> Option<(&str, &str)> {
        let location = self.files.first()?.location()?;
        location.stage().and(self.adopted.stage.as_deref()).map(|stage| (location.path(), stage))
    }
}
