//! The files of a source, each read when a step first needs it.

use std::collections::HashMap;

use super::{Error, file::File};
use crate::{
    Kind, Layout,
    source::{self, Cause, Document, Location, Room, Selection, Source},
};

/// After so many separate reads, reading everything is cheaper than listing the source again.
const MANY_READS: usize = 32;

pub(super) struct Workspace<'a> {
    pub source: Option<&'a Source>,
    pub files: Vec<File>,
    by_location: HashMap<Location, usize>,
    /// The selections that have been read.
    read: Vec<Selection>,
    /// Every selectable file has been read.
    is_complete: bool,
    answers: Vec<(Selection, Vec<usize>)>,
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
            let documents = source.scan(|found| found.document());
            workspace.keep(documents.into_iter().collect::<Result<_, _>>()?, true);
            workspace.is_complete = true;
        }
        Ok(workspace)
    }

    fn new(source: Option<&'a Source>) -> Self {
        Self {
            source,
            files: Vec::new(),
            by_location: HashMap::new(),
            read: Vec::new(),
            is_complete: false,
            answers: Vec::new(),
            adopted: Selection::default(),
        }
    }

    pub fn is_tree(&self) -> bool {
        self.source.is_some_and(Source::is_tree)
    }

    /// The selectable files that fit, in the order of their paths.
    pub fn select(&mut self, selection: &Selection) -> Result<Vec<usize>, Error> {
        if let Some(answer) = self.answers.iter().rfind(|answer| answer.0 == *selection) {
            return Ok(answer.1.clone());
        }
        if !self.is_complete {
            // A bad file elsewhere is no reason to fail, so this may come to nothing.
            self.is_complete =
                self.read.len() == MANY_READS && self.read(&Selection::default(), true).is_ok();
            self.read(selection, true)?;
        }
        let mut files = self.matching(selection);
        if files.is_empty() && !self.is_tree() {
            files = self.adopt(selection);
        }
        files.retain(|&file| self.files[file].is_selectable);
        self.answers.push((selection.clone(), files.clone()));
        Ok(files)
    }

    /// Reads the files that fit, whether or not the source was narrowed to others.
    pub fn read_around(&mut self, selection: &Selection) -> Result<(), Error> {
        self.read(selection, !self.is_complete)
    }

    /// Every file of the stage that `file` is in. With `rooms` false, those read so far.
    pub fn stage_of(&mut self, file: usize, rooms: bool) -> Result<Vec<usize>, Error> {
        let told = self.files[file].location().and_then(Location::stage).map(str::to_owned);
        if rooms {
            self.read_around(&Selection { stage: told, ..Selection::default() })?;
        }
        // Only a layout that is given in memory has no location, and it is alone.
        let layouts = self.files.iter().filter_map(|it| Some((it.location()?, it.layout.game())));
        let mut stages = source::stages(layouts).into_iter().map(|stage| stage.layouts);
        Ok(stages.find(|stage| stage.contains(&file)).unwrap_or_else(|| vec![file]))
    }

    fn read(&mut self, selection: &Selection, is_selectable: bool) -> Result<(), Error> {
        let covers = |known: &Selection| {
            (known.stage.is_none() || known.stage == selection.stage)
                && (known.room.is_none() || known.room == selection.room)
                && (known.member.is_none() || known.member == selection.member)
        };
        let Some(source) = self.source.filter(|_| !self.read.iter().any(covers)) else {
            return Ok(());
        };
        let mut results = source.clone().narrow(selection).scan(|found| found.document());
        let is_nothing = |error: &source::Error| matches!(*error.cause, Cause::NoLayout(_));
        results.retain(|result| !result.as_ref().is_err_and(is_nothing));
        self.keep(results.into_iter().collect::<Result<_, _>>()?, is_selectable);
        self.read.push(selection.clone());
        Ok(())
    }

    fn keep(&mut self, documents: Vec<Document>, is_selectable: bool) {
        for document in documents {
            self.by_location.entry(document.location.clone()).or_insert_with(|| {
                self.files.push(File::new(document.layout.clone(), Some(document), is_selectable));
                self.files.len() - 1
            });
        }
    }

    fn matching(&self, selection: &Selection) -> Vec<usize> {
        let Some(source) = self.source else { return Vec::new() };
        let is_named = |location: &Location| {
            let names = location.stage().zip(selection.stage.as_deref());
            names.is_some_and(|(own, wanted)| own.eq_ignore_ascii_case(wanted))
        };
        // A folder's name needs no looking up, which would list the whole source.
        let by_folder = self.by_location.keys().any(is_named);
        let stage = selection.stage.clone().filter(|_| !by_folder);
        let filter = source.filter(&Selection { stage, ..selection.clone() });
        let found = self.by_location.iter();
        let mut found: Vec<_> =
            found.filter(|(it, _)| filter.matches(it) && (!by_folder || is_named(it))).collect();
        found.sort_unstable();
        found.into_iter().map(|found| *found.1).collect()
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
