//! The engine's only contact with sources: files, each read when a step first needs it, the rest
//! of their game, and their collision.

use std::{
    cell::OnceCell,
    collections::{HashMap, HashSet},
    path::Path,
    rc::Rc,
};

use super::{
    Error, Options,
    draft::{Draft, Drafts, Permission},
};
use crate::{
    Game, Kind, Layout,
    analysis::references::ReferenceRules,
    formats::collision,
    model::schema::GameSchema,
    project::source::{
        self, Cause, Companion, Document, Location, Pairing, Room, Selection, Source, Update,
    },
};

/// The indexes in a room's collision, as far as they can be seen.
pub(super) enum CollisionRefs {
    /// The role and the number of each, and whether that counts in the stage file.
    Read(Vec<(String, u32, bool)>),
    Absent,
    /// It is there, but cannot be read for this reason.
    Unreadable(String),
}

/// After so many separate reads, reading everything is cheaper than listing the source again.
const MANY_READS: usize = 32;

/// The stage, room and member of a selection.
type SelectionKey = (Option<String>, Option<Option<u8>>, Option<String>);

#[derive(Default)]
pub(super) struct Workspace<'a> {
    source: Option<&'a Source>,
    /// [`Options::baseline`], until it has been read.
    unread_baseline: Option<&'a Source>,
    baseline: Option<&'a Source>,
    /// [`Options::assume_complete`].
    pub assumes_complete: bool,
    /// What the edits ask of the files that a mod's folder already has.
    pub update: Update,
    /// The source as it was before it was narrowed.
    whole: OnceCell<Option<Source>>,
    is_whole_game: OnceCell<bool>,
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

    pub fn of_source(source: &'a Source, options: &'a Options) -> Result<Self, Error> {
        let baseline = options.baseline.as_ref().filter(|_| source.underlay().is_none());
        let mut workspace = Self {
            source: Some(source),
            baseline,
            unread_baseline: baseline,
            assumes_complete: options.assume_complete,
            ..Self::default()
        };
        if source.is_narrowed() || !source.is_tree() {
            workspace.keep(source.documents()?, Permission::Select);
            workspace.has_all_selectable = true;
        }
        Ok(workspace)
    }

    fn is_tree(&self) -> bool {
        self.source.is_some_and(Source::is_tree)
    }

    fn whole(&self) -> Option<&Source> {
        self.whole.get_or_init(|| Some(self.source?.clone().narrow(&Selection::default()))).as_ref()
    }

    /// Whether nothing of the game is missing, or that is to be taken on trust.
    pub fn is_complete(&self) -> bool {
        let is_whole = |it: &Source| {
            it.underlay().unwrap_or(it).clone().narrow(&Selection::default()).is_whole_game()
        };
        self.assumes_complete
            || *self
                .is_whole_game
                .get_or_init(|| self.source.into_iter().chain(self.baseline).any(is_whole))
    }

    /// The schemas of `game`, or else those of the first file.
    pub fn schema(&self, game: Option<Game>) -> Option<&'static GameSchema> {
        match self.source.zip(game) {
            Some((source, game)) => Some(source.options().schemas.game(game)),
            None => Some(self.files.first()?.layout.schema()),
        }
    }

    /// Notes that the result is right only together with the other files as they were read.
    pub fn depend_on_others(&mut self) {
        self.update = Update::Alone;
    }

    /// Reads every layout of the source and of its game.
    pub fn read_game(&mut self) -> Result<(), Error> {
        self.depend_on_others();
        self.read_around(&Selection::default())?;
        if let Some(baseline) = self.unread_baseline.take() {
            let mut documents = baseline.clone().narrow(&Selection::default()).documents()?;
            let over = Pairing::new(self.files.iter().filter_map(Draft::location));
            documents.retain(|it| over.find(&it.location).is_none());
            self.keep(documents, Permission::Read);
        }
        Ok(())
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
        files.retain(|&file| self.files[file].permission == Permission::Select);
        self.answers.insert(key, files.clone());
        Ok(files)
    }

    /// Reads the files that fit, whether or not the source was narrowed to others.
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
            for stage in source::stages(layouts) {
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
        let file = &self.files[file];
        let source = if file.permission == Permission::Read { self.baseline } else { self.whole() };
        let Some((source, location)) = source.zip(file.location()) else {
            return Ok(CollisionRefs::Absent);
        };
        let schema = file.layout.schema();
        let found = source.revisit(location, |found| {
            let Some(bytes) = found.companion(schema.game(), Companion::Collision)? else {
                let mut names = rules.collision_members.iter();
                let is_there = match found.archive() {
                    Some(archive) => {
                        names.any(|name| archive.members().iter().any(|it| it.path.ends_with(name)))
                    }
                    None if names.any(|name| lies_near(found.location().path().as_ref(), name)) => {
                        true
                    }
                    None => return Ok(None),
                };
                return Ok(Some(match is_there {
                    true => CollisionRefs::Unreadable("dzx does not know its format".to_owned()),
                    false => CollisionRefs::Read(Vec::new()),
                }));
            };
            Ok(Some(match collision::Reader::new(schema).and_then(|reader| reader.read(&bytes)) {
                Ok(collision) => {
                    let uses = collision.uses().into_iter();
                    CollisionRefs::Read(
                        uses.map(|it| (it.role.to_owned(), it.number, it.room.is_none())).collect(),
                    )
                }
                Err(error) => CollisionRefs::Unreadable(error.to_string()),
            }))
        });
        Ok(found?.unwrap_or(CollisionRefs::Absent))
    }

    fn read(&mut self, selection: &Selection) -> Result<(), Error> {
        let Some(source) = self.source else { return Ok(()) };
        let mut results = source.clone().narrow(selection).scan(|found| found.document());
        let is_nothing = |error: &source::Error| matches!(*error.cause, Cause::NoLayout(_));
        results.retain(|result| !result.as_ref().is_err_and(is_nothing));
        let permission =
            if self.has_all_selectable { Permission::Renumber } else { Permission::Select };
        self.keep(results.into_iter().collect::<Result<_, _>>()?, permission);
        self.read.push(selection.clone());
        Ok(())
    }

    fn keep(&mut self, documents: Vec<Document>, permission: Permission) {
        for document in documents.into_iter().filter(|it| self.known.insert(it.location.clone())) {
            if let Some(stage) = document.location.stage() {
                self.by_stage.entry(stage.to_ascii_lowercase()).or_default().push(self.files.len());
            }
            self.files.push(Draft::new(document.layout.clone(), Some(document), permission));
            self.stages.clear();
        }
    }

    fn matching(&self, selection: &Selection) -> Vec<usize> {
        let Some(source) = self.source else { return Vec::new() };
        // A folder's name needs no looking up, which would list the whole source.
        let in_folder =
            selection.stage.as_ref().and_then(|name| self.by_stage.get(&name.to_ascii_lowercase()));
        let stage = selection.stage.clone().filter(|_| in_folder.is_none());
        let filter = source.filter(&Selection { stage, ..selection.clone() });
        let mut found = in_folder.cloned().unwrap_or_else(|| (0..self.files.len()).collect());
        found.retain(|&file| self.files[file].location().is_some_and(|it| filter.matches(it)));
        found.sort_unstable_by_key(|&file| self.files[file].location());
        found
    }

    /// Takes a file that was given on its own to be the first place asked for, as far as its path
    /// does not say otherwise. A folder such as `mod` says nothing against a retail stage.
    fn adopt(&mut self, wanted: &Selection) -> Vec<usize> {
        let Some(first) = self.files.first() else { return Vec::new() };
        let is_alone = self.files.len() == 1;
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
        let files = match self.source {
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

/// Whether a file is beside a loose layout, or in the next folder that is named after its extension.
fn lies_near(layout: &Path, name: &str) -> bool {
    let own = Path::new("..").join(Path::new(name).extension().unwrap_or_default()).join(name);
    layout.with_file_name(name).is_file() || layout.with_file_name(own).is_file()
}
