//! Reads the files to draw, and sorts them into stages.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use super::{Error, Options, floor::Floor, table::Table};
use crate::{
    Kind, Layout,
    analysis::{
        check::placing::{Placing, place},
        query::Place,
    },
    diagnostic::printable,
    model::schema::GameSchema,
    project::{
        collision::Readers,
        source::{
            Document, Found, Location, Selection, Source, {self},
        },
    },
};

/// Every file of a stage that has something to draw.
#[derive(Debug)]
pub(super) struct Stage {
    /// Its folder; if no path tells one, that of its first layout.
    pub name: String,
    pub schema: &'static GameSchema,
    pub table: Arc<Table>,
    /// Which copy of the game it is in.
    pub copy: usize,
    pub files: Vec<File>,
}

#[derive(Debug)]
pub(super) struct File {
    pub document: Document,
    /// The layout whose stage it is in: itself, or one of the baseline.
    pub like: Location,
    pub floor: Option<Floor>,
    /// Otherwise it is only there to be referred to.
    pub is_selected: bool,
    /// What the baseline has in its place. It is empty if the baseline has nothing.
    pub old: Option<Layout>,
}

impl File {
    pub fn place(&self) -> Place<'_> {
        Place::new(&self.document.layout, self.like.stage(), self.room())
    }

    pub fn room(&self) -> Option<u8> {
        if self.is_replacing() { self.like.room() } else { self.document.location.room() }
    }

    /// Its floor, and the room that this is for unless it serves all.
    pub fn floor(&self) -> Option<(&Floor, Option<u8>)> {
        self.floor.as_ref().map(|floor| (floor, self.room().filter(|_| !floor.is_shared)))
    }

    /// Whether it takes the place of the layout that it is [`like`](Self::like).
    pub fn is_replacing(&self) -> bool {
        self.like != self.document.location
            && self.old.as_ref().is_some_and(|old| !old.chunks().is_empty())
    }
}

pub(super) fn stages(
    source: &Source,
    options: &Options,
) -> Result<(Vec<Stage>, Vec<Error>), Error> {
    let (whole, asked) = source.with_its_scene();
    let (filter, readers) = (source.filter(&options.selection), Readers::default());
    // A selection that misses may yet say where in the baseline the files belong.
    let (whole_stage, mut miss) = match whole_stage(&whole, &options.selection) {
        Ok(stage) => (stage, None),
        Err(miss) if options.baseline.is_some() => (Selection::default(), Some(miss)),
        Err(miss) => return Err(miss),
    };
    let (mut files, mut errors) = (Vec::new(), Vec::new());
    let read = |found: &Found| {
        let (document, like) = (found.document()?, found.location().clone());
        let is_selected = asked.matches(&like) && (miss.is_some() || filter.matches(&like));
        // A scene's floor serves all of its rooms.
        let is_wanted = is_selected || document.layout.kind() == Some(Kind::Stage);
        let floor = if is_wanted { floor(found, &document, &readers) } else { Ok(None) };
        Ok((File { document, like, floor: None, is_selected, old: None }, floor))
    };
    for result in whole.into_owned().narrow(&whole_stage).scan(read) {
        match result {
            Ok((file, floor)) => {
                let floor = floor.map_err(|error| errors.push(error)).unwrap_or_default();
                files.push(File { floor, ..file });
            }
            Err(error) => errors.push(error.into()),
        }
    }
    if let Some(baseline) = options.baseline.filter(|_| !files.is_empty()) {
        let (baseline, named) = baseline.with_its_scene();
        let likely = baseline.clone().into_owned().narrow(&whole_stage);
        // A lone file's folder need not be named as its stage is.
        let (baseline, olds) = likely
            .documents()
            .map(|olds| (&likely, olds))
            .or_else(|_| baseline.documents().map(|olds| (&*baseline, olds)))?;
        let filter = baseline.filter(&options.selection);
        let is_selected = |it: &Location| named.matches(it) && filter.matches(it);
        if let Some(stray) = pair(source, &mut files, &olds, is_selected)? {
            return Err(miss.unwrap_or(Error::Stray(stray)));
        }
        if let Some(miss) = miss.take() {
            files.iter_mut().for_each(|file| file.is_selected &= filter.matches(&file.like));
            files.iter().find(|file| file.is_selected).ok_or(miss)?;
        }
        errors.extend(borrow_scenes(&mut files, &olds, &readers));
        errors.extend(borrow_floors(&mut files, baseline, &readers));
    }
    readers.finish()?;
    let mut stages = grouped(files)?;
    stages.retain(|stage| stage.files.iter().any(|file| file.is_selected));
    if options.selection.member.is_none() {
        stages.iter_mut().for_each(Stage::select_map_files);
    }
    Ok((stages, errors))
}

/// What to read: the stage that holds all that is selected, or else everything.
fn whole_stage(source: &Source, selection: &Selection) -> Result<Selection, Error> {
    if *selection == Selection::default() {
        return Ok(Selection::default());
    }
    let stage_of = |found: &Found| Ok(found.location().stage().map(str::to_owned));
    let mut results = source.clone().narrow(selection).scan(stage_of);
    let names: BTreeSet<_> = results.iter().flatten().cloned().collect();
    if let (true, Some(Err(error))) = (names.is_empty(), results.drain(..).next()) {
        return Err(error.into());
    }
    let stage = names.first().filter(|_| names.len() == 1).cloned().flatten();
    Ok(Selection { stage, ..Selection::default() })
}

fn floor(found: &Found, document: &Document, readers: &Readers) -> Result<Option<Floor>, Error> {
    let Document { layout, location, .. } = document;
    let read = readers.of_room(found, layout)?.or_else(|| readers.of_scene(layout)).transpose();
    Ok(read.map_err(|error| Error::Collision(location.clone(), error))?.as_ref().map(Floor::of))
}

/// Gives each file its old version, or names one if none has a place in the baseline. A baseline's
/// file with no partner is left out, since a mod holds only the files that it changes.
fn pair(
    source: &Source,
    files: &mut [File],
    olds: &[Document],
    is_selected: impl Fn(&Location) -> bool,
) -> Result<Option<Location>, Error> {
    fn side<'a>(all: impl Iterator<Item = &'a Document>) -> Vec<(&'a Location, &'a Layout)> {
        all.map(|it| (&it.location, &it.layout)).collect()
    }
    let new = side(files.iter().map(|file| &file.document));
    let placings = place(source, &new, &side(olds.iter()), is_selected)?;
    if placings.iter().all(|&it| matches!(it, Placing::Stray | Placing::Ambiguous)) {
        return Ok(new.first().map(|it| it.0.clone()));
    }
    for (file, placing) in files.iter_mut().zip(placings) {
        let new = &file.document.layout;
        file.old = Some(Layout::of(new.schema(), new.kind()));
        match placing {
            Placing::Replaces(partner) => {
                let Document { layout, location, .. } = &olds[partner];
                file.old = Some(layout.clone());
                if location.stage().is_some() {
                    file.like = location.clone();
                }
            }
            Placing::Joins(home) => file.like = olds[home].location.clone(),
            Placing::Stray | Placing::Ambiguous | Placing::New => {}
        }
    }
    Ok(None)
}

/// A room that is text or lies loose gets the floor of the one that it replaces.
fn borrow_floors(files: &mut [File], baseline: &Source, readers: &Readers) -> Vec<Error> {
    let is_bare = |file: &&mut File| {
        let Document { layout, location, .. } = &file.document;
        file.is_selected
            && file.is_replacing()
            && file.floor.is_none()
            && location.member().is_none()
            && layout.kind() == Some(Kind::Room)
    };
    let mut bare: HashMap<_, _> =
        files.iter_mut().filter(is_bare).map(|file| (file.like.clone(), file)).collect();
    if bare.is_empty() {
        return Vec::new();
    }
    let places: HashSet<_> = bare.keys().filter_map(|it| Some((it.stage()?, it.room()))).collect();
    let read =
        |found: &Found| Ok((found.location().clone(), floor(found, &found.document()?, readers)));
    let floors = baseline.scan_places(|stage, room| places.contains(&(stage, room)), read);
    let lend = |(location, floor): (Location, Result<_, Error>)| {
        let file = bare.get_mut(&location)?;
        floor.map(|floor| file.floor = floor).err()
    };
    floors.into_iter().flatten().filter_map(lend).collect()
}

/// Rooms whose scene only the baseline has get its floor, which the first of them holds.
fn borrow_scenes(files: &mut [File], olds: &[Document], readers: &Readers) -> Vec<Error> {
    let lend = |Document { layout, location, .. }: &Document| {
        let is_its = |file: &&mut File| file.like.stage() == location.stage();
        let mut own: Vec<_> = files.iter_mut().filter(is_its).collect();
        own.iter().all(|file| file.floor.is_none()).then_some(())?;
        let first = own.first_mut()?;
        match readers.of_scene(layout)? {
            Ok(collision) => first.floor = Some(Floor::of(&collision).shared()),
            Err(error) => return Some(Error::Collision(location.clone(), error)),
        }
        None
    };
    olds.iter().filter(|old| old.layout.kind() == Some(Kind::Stage)).filter_map(lend).collect()
}

fn grouped(files: Vec<File>) -> Result<Vec<Stage>, Error> {
    let groups = source::stages(files.iter().map(|it| (&it.like, it.document.layout.game())));
    let mut files: Vec<_> = files.into_iter().map(Some).collect();
    let (mut stages, mut tables) = (Vec::new(), HashMap::new());
    for group in groups {
        let files: Vec<_> = group.layouts.iter().filter_map(|&it| files[it].take()).collect();
        let Some(File { like, document, .. }) = files.first() else { continue };
        let (schema, path) = (document.layout.schema(), like.tree_path());
        let outer = like.member().and_then(|member| path.strip_suffix(member));
        let folder = outer.and_then(|it| it.trim_end_matches('/').rsplit_once('/')).map(|it| it.0);
        let name = printable(like.stage().or(folder).unwrap_or(path)).into_owned();
        let table = match tables.get(&schema.game()) {
            Some(table) => Arc::clone(table),
            None => tables.entry(schema.game()).or_insert(Arc::new(Table::load(schema)?)).clone(),
        };
        stages.push(Stage { name, schema, table, copy: group.copy, files });
    }
    stages.sort_by_cached_key(|stage| (stage.schema.game(), stage.name.to_lowercase()));
    Ok(stages)
}

impl Stage {
    /// The rooms of its selected files, in order.
    pub fn rooms(&self) -> BTreeSet<u8> {
        self.files.iter().filter(|file| file.is_selected).filter_map(File::room).collect()
    }

    /// What the retail game's stage of this name is called.
    pub fn retail(&self) -> Option<&'static crate::model::schema::Stage> {
        self.schema.stage(&self.name)
    }

    pub fn room_title(&self, room: u8) -> Option<&'static str> {
        self.retail()?.room_title(room)
    }

    fn select_map_files(&mut self) {
        let rooms = self.rooms();
        for file in &mut self.files {
            let is_map = file.document.layout.kind() == Some(Kind::Map);
            file.is_selected |= is_map && file.room().is_some_and(|room| rooms.contains(&room));
        }
    }
}
