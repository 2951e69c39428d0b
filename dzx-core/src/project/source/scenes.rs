//! Ocarina of Time's scenes, whose rooms lie beside them.

use std::{
    borrow::Cow,
    fs,
    path::{Path, PathBuf},
};

use super::{
    Filter, Location, Room, Selection, Source, names,
    place::Place,
    store::{File, Store},
};
use crate::{Game, Kind};

/// What is directly in a folder, in order; nothing if it cannot be listed.
pub(crate) fn listing(folder: &Path) -> Vec<PathBuf> {
    let found = fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
    let mut paths: Vec<_> = found.map(|entry| folder.join(entry.file_name())).collect();
    paths.sort();
    paths
}

impl Location {
    /// What the files of one scene have in common: their folder and their stage.
    pub(crate) fn scene_key(&self) -> (String, Option<String>) {
        let folder = self.path().rsplit_once('/').map_or("", |split| split.0);
        (folder.to_owned(), self.stage().map(str::to_lowercase))
    }
}

impl Source {
    /// The files of a folder, or those beside a lone file.
    pub(crate) fn neighbours(&self) -> Vec<PathBuf> {
        match self.store {
            Store::Folder => self.files.iter().map(|file| file.path.clone()).collect(),
            Store::File => self.path.parent().map(listing).unwrap_or_default(),
            Store::Memory(_) | Store::Image(_) => Vec::new(),
        }
    }

    /// A lone scene or room with the other files of its scene, found beside it by name; and a test
    /// of which of them were asked about. Any other source is itself.
    pub(crate) fn with_its_scene(&self) -> (Cow<'_, Self>, Filter) {
        let place = Place::of(&[&self.absolute]);
        let everything = self.filter(&Selection::default());
        let is_part = place.room.is_some() || place.kind == Some(Kind::Stage);
        if !matches!(self.store, Store::File) || place.game != Some(Game::OcarinaOfTime) || !is_part
        {
            return (Cow::Borrowed(self), everything);
        }
        let folder_of = |path: &str| path.rsplit_once('/').map_or("", |split| split.0).to_owned();
        let (own, absolute) = (names::file_name(&self.shown), folder_of(&self.absolute));
        let is_text = |name| names::strip_text(name).is_some();
        let paths = self.neighbours();
        let files = paths.iter().filter_map(|path| {
            let name = path.file_name()?.to_str()?;
            let other = Place::of(&[&absolute, name]);
            let is_sibling = (other.game, &other.stage) == (place.game, &place.stage)
                && is_text(name) == is_text(own)
                && (other.room != place.room
                    && (other.room.is_some() || other.kind == Some(Kind::Stage)));
            (is_sibling || name == own).then(|| File {
                name: name.into(),
                path: path.clone(),
                ..File::default()
            })
        });
        let mut whole = Self {
            store: Store::Folder,
            shown: folder_of(&self.shown),
            absolute: absolute.clone(),
            ..self.clone()
        };
        whole.set_files(files.collect());
        let room = place.room.map(Room::Number);
        (Cow::Owned(whole), self.filter(&Selection { room, ..Selection::default() }))
    }
}
