//! Reads the files to draw, and sorts them into stages.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::{Arc, OnceLock},
};

use super::{
    Error, Options,
    floor::{Facet, facets},
    table::Table,
};
use crate::{
    Game, Kind, Layout,
    collision::{self, Reader},
    diagnostic::printable,
    query::Place,
    schema::GameSchema,
    source::{Companion, Document, Found, Pairing, Selection, Source},
};

/// Every file of a stage that has something to draw.
#[derive(Debug)]
pub(super) struct Stage {
    /// Its folder; if no path tells one, that of its first layout.
    pub name: String,
    pub schema: &'static GameSchema,
    pub table: Arc<Table>,
    pub files: Vec<File>,
}

#[derive(Debug)]
pub(super) struct File {
    pub document: Document,
    pub floor: Vec<Facet>,
    /// Otherwise it is only there to be referred to.
    pub is_selected: bool,
    /// What the baseline has in its place. It is empty if the baseline has nothing.
    pub old: Option<Layout>,
}

impl File {
    pub fn place(&self) -> Place<'_> {
        Place::of(&self.document.layout, &self.document.location)
    }

    pub fn room(&self) -> Option<u8> {
        self.document.location.room()
    }
}

type Readers = [OnceLock<Option<Reader>>; Game::ALL.len()];

pub(super) fn stages(
    source: &Source,
    options: &Options,
) -> Result<(Vec<Stage>, Vec<Error>), Error> {
    let (filter, readers) = (source.filter(&options.selection), Readers::default());
    let whole_stage = whole_stage(source, &options.selection)?;
    let (mut files, mut errors) = (Vec::new(), Vec::new());
    let read = |found: &Found| {
        let (document, is_selected) = (found.document()?, filter.matches(found.location()));
        // A scene's floor serves all of its rooms.
        let is_wanted = is_selected || document.layout.kind() == Some(Kind::Stage);
        let floor = if is_wanted { floor(found, &document, &readers) } else { Ok(Vec::new()) };
        Ok((File { document, floor: Vec::new(), is_selected, old: None }, floor))
    };
    for result in source.clone().narrow(&whole_stage).scan(read) {
        match result {
            Ok((file, floor)) => {
                let floor = floor.map_err(|error| errors.push(error)).unwrap_or_default();
                files.push(File { floor, ..file });
            }
            Err(error) => errors.push(error.into()),
        }
    }
    if let Some(baseline) = options.baseline {
        pair(&mut files, &baseline.clone().narrow(&whole_stage), baseline)?;
    }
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

fn floor(found: &Found, document: &Document, readers: &Readers) -> Result<Vec<Facet>, Error> {
    let Document { layout, location, .. } = document;
    if layout.game() == Game::OcarinaOfTime && layout.kind() == Some(Kind::Stage) {
        let read = Reader::new(layout.schema()).and_then(|it| it.read_scene(layout).transpose());
        let collision = read.map_err(|error| Error::Collision(location.clone(), error))?;
        return Ok(collision.as_ref().map(facets).unwrap_or_default());
    } else if layout.kind().is_some_and(|kind| kind != Kind::Room) {
        return Ok(Vec::new());
    }
    let Some(bytes) = found.companion(layout.game(), Companion::Collision)? else {
        return Ok(Vec::new());
    };
    let read =
        match readers[layout.game() as usize].get_or_init(|| Reader::new(layout.schema()).ok()) {
            Some(reader) => reader.read(&bytes),
            None => Reader::new(layout.schema()).and_then(|reader| reader.read(&bytes)),
        };
    match read {
        Ok(collision) => Ok(facets(&collision)),
        Err(collision::Error::Unsupported(_)) => Ok(Vec::new()),
        Err(error) => Err(Error::Collision(location.clone(), error)),
    }
}

/// Gives each file its old version. A baseline's file with no partner is left out, since a mod
/// holds only the files that it changes.
fn pair(files: &mut [File], likely: &Source, whole: &Source) -> Result<(), Error> {
    let read = |source: &Source| {
        source.scan(|found| found.document()).into_iter().collect::<Result<Vec<_>, _>>()
    };
    // A lone file's folder need not be named as its stage is.
    let olds = read(likely).or_else(|_| read(whole))?;
    let pairing = Pairing::new(olds.iter().map(|old| &old.location));
    let partners = pairing.find_all(files.iter().map(|file| &file.document.location));
    for (file, partner) in files.iter_mut().zip(partners) {
        let new = &file.document.layout;
        let empty = || Layout::of(new.schema(), new.kind());
        file.old = Some(partner.map_or_else(empty, |partner| olds[partner].layout.clone()));
    }
    Ok(())
}

/// Files of no known stage go with the others of their folder. A second copy of a room starts
/// another stage.
fn grouped(files: Vec<File>) -> Result<Vec<Stage>, Error> {
    let (mut stages, mut tables, mut copies) = (BTreeMap::new(), HashMap::new(), HashMap::new());
    for file in files {
        let Document { location, layout, .. } = &file.document;
        let (schema, game) = (layout.schema(), layout.game());
        let path = location.tree_path();
        let outermost =
            location.member().and_then(|member| path.strip_suffix(member)).unwrap_or(path);
        let folder = outermost.trim_end_matches('/').rsplit_once('/').map(|split| split.0);
        let name = printable(location.stage().or(folder).unwrap_or(path)).into_owned();
        let folded = location.stage().or(folder).unwrap_or_default().to_lowercase();
        let copy = copies.entry((game, folded.clone(), layout.kind(), file.room())).or_insert(0);
        *copy += 1;
        let table = match tables.get(&game) {
            Some(table) => Arc::clone(table),
            None => tables.entry(game).or_insert(Arc::new(Table::load(schema)?)).clone(),
        };
        let stage = Stage { name, schema, table, files: Vec::new() };
        stages.entry((game, folded, *copy)).or_insert(stage).files.push(file);
    }
    Ok(stages.into_values().collect())
}

impl Stage {
    /// The rooms of its selected files, in order.
    pub fn rooms(&self) -> BTreeSet<u8> {
        self.files.iter().filter(|file| file.is_selected).filter_map(File::room).collect()
    }

    /// What the retail game's stage of this name is called.
    pub fn retail(&self) -> Option<&'static crate::schema::Stage> {
        self.files.first()?.place().retail
    }

    pub fn room_title(&self, room: u8) -> Option<&'static str> {
        Some(&self.retail()?.rooms.iter().find(|it| it.0 == room)?.1)
    }

    fn select_map_files(&mut self) {
        let rooms = self.rooms();
        for file in &mut self.files {
            let is_map = file.document.layout.kind() == Some(Kind::Map);
            file.is_selected |= is_map && file.room().is_some_and(|room| rooms.contains(&room));
        }
    }
}
