//! The files of a source, each read when a step first needs it.

use std::{
    cell::OnceCell,
    collections::{HashMap, HashSet},
    rc::Rc,
};

use super::{Error, file::File};
use crate::{
    Kind, Layout,
    analysis::references,
    project::source::{
        Cause, Document, Location, Room, Selection, Source, {self},
    },
};

/// After so many separate reads, reading everything is cheaper than listing the source again.
const MANY_READS: usize = 32;

/// The stage, room and member of a selection.
type Question = (Option<String>, Option<Option<u8>>, Option<String>);

pub(super) struct Workspace<'a> {
    pub source: Option<&'a Source>,
    /// The source as it was before it was narrowed.
    whole: OnceCell<Option<Source>>,
    is_whole_game: OnceCell<bool>,
    pub files: Vec<File>,
    known: HashSet<Location>,
    /// By the name of the stage's folder, in lower case.
    by_stage: HashMap<String, Vec<usize>>,
    /// For each file, those of its stage. Reading more empties it.
    stages: HashMap<usize, Rc<[usize]>>,
    /// The selections that have been read.
    read: Vec<Selection>,
    /// Every selectable file was read at the start.
    is_complete: bool,
    answers: HashMap<Question, Vec<usize>>,
    /// What a lone file has been taken to be, where its path does not tell.
    adopted: Selection,
}

impl<'a> Workspace<'a> {
    pub fn of_layout(layout: Layout) -> Self {
        Self { files: vec![File::new(layout, None, true)], is_complete: true, ..Self::new(None) }
    }

    pub fn of_source(source: &'a Source) -> Result<Self, Error> {
        let mut workspace = Self::new(Some(source));
        if source.is_narrowed() || !source.is_tree() {
            workspace.keep(source.documents()?, true);
            workspace.is_complete = true;
        }
        Ok(workspace)
    }

    fn new(source: Option<&'a Source>) -> Self {
        Self {
            source,
            files: Vec::new(),
            whole: OnceCell::new(),
            is_whole_game: OnceCell::new(),
            known: HashSet::new(),
            by_stage: HashMap::new(),
            stages: HashMap::new(),
            read: Vec::new(),
            is_complete: false,
            answers: HashMap::new(),
            adopted: Selection::default(),
        }
    }

    pub fn is_tree(&self) -> bool {
        self.source.is_some_and(Source::is_tree)
    }

    pub fn whole(&self) -> Option<&Source> {
        self.whole.get_or_init(|| Some(self.source?.clone().narrow(&Selection::default()))).as_ref()
    }

    pub fn is_whole_game(&self) -> bool {
        let is_whole = |source: &Source| source.underlay().unwrap_or(source).is_whole_game();
        *self.is_whole_game.get_or_init(|| self.whole().is_some_and(is_whole))
    }

    /// The selectable files that fit, in the order of their paths.
    pub fn select(&mut self, selection: &Selection) -> Result<Vec<usize>, Error> {
        let room = selection.room.map(|it| if let Room::Number(it) = it { Some(it) } else { None });
        let question = (selection.stage.clone(), room, selection.member.clone());
        if let Some(answer) = self.answers.get(&question) {
            return Ok(answer.clone());
        }
        if !self.is_complete {
            self.read_around(selection)?;
        }
        let mut files = self.matching(selection);
        if files.is_empty() && !self.is_tree() {
            files = self.adopt(selection);
        }
        files.retain(|&file| self.files[file].is_selectable);
        self.answers.insert(question, files.clone());
        Ok(files)
    }

    /// Reads the files that fit, whether or not the source was narrowed to others.
    pub fn read_around(&mut self, selection: &Selection) -> Result<(), Error> {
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

    /// Every file of the stage that `file` is in. With `rooms` false, those read so far.
    pub fn stage_of(&mut self, file: usize, rooms: bool) -> Result<Rc<[usize]>, Error> {
        let told = self.files[file].location().and_then(Location::stage).map(str::to_owned);
        if rooms {
            self.read_around(&Selection { stage: told, ..Selection::default() })?;
        }
        if self.stages.is_empty() {
            // Only a layout that is given in memory has no location, and it is alone.
            let layouts =
                self.files.iter().filter_map(|it| Some((it.location()?, it.layout.game())));
            for stage in source::stages(layouts) {
                let files = Rc::<[usize]>::from(stage.layouts);
                self.stages.extend(files.iter().map(|&file| (file, files.clone())));
            }
        }
        Ok(self.stages.get(&file).cloned().unwrap_or_else(|| [file].into()))
    }

    /// These files, for following references among them.
    pub fn referring(&self, files: &[usize]) -> Vec<references::StageLayout<'_>> {
        let files = files.iter().map(|&id| &self.files[id]);
        files
            .map(|file| references::StageLayout { layout: &file.layout, room: file.room })
            .collect()
    }

    fn read(&mut self, selection: &Selection) -> Result<(), Error> {
        let Some(source) = self.source else { return Ok(()) };
        let mut results = source.clone().narrow(selection).scan(|found| found.document());
        let is_nothing = |error: &source::Error| matches!(*error.cause, Cause::NoLayout(_));
        results.retain(|result| !result.as_ref().is_err_and(is_nothing));
        self.keep(results.into_iter().collect::<Result<_, _>>()?, !self.is_complete);
        self.read.push(selection.clone());
        Ok(())
    }

    fn keep(&mut self, documents: Vec<Document>, is_selectable: bool) {
        for document in documents.into_iter().filter(|it| self.known.insert(it.location.clone())) {
            if let Some(stage) = document.location.stage() {
                self.by_stage.entry(stage.to_ascii_lowercase()).or_default().push(self.files.len());
            }
            self.files.push(File::new(document.layout.clone(), Some(document), is_selectable));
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
