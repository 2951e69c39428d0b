//! Reads the layouts of a source together with what lies beside them.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use super::{
    file::{Beside, File, Holder},
    surface_uses::Surfaces,
};
use crate::{
    Kind, Layout,
    container::Format,
    diagnostic::Diagnostics,
    formats::events,
    project::{
        collision::Readers,
        source::{Companion, Error, Found, Source},
    },
};

pub(super) struct Loaded {
    pub files: Vec<File>,
    pub errors: Vec<Error>,
    pub extent: Extent,
}

/// What a source holds, whether or not it was read.
#[derive(Clone, Default)]
pub(super) struct Extent {
    /// What is not here is not in the game.
    pub is_whole_game: bool,
    /// The rooms that have a file or an archive, by stage in lower case.
    pub rooms: HashMap<String, HashSet<u8>>,
    /// Those of them that were not read.
    pub passed_over: HashSet<(String, u8)>,
    /// The paths of the files that could not be read, in lower case.
    pub damaged: Vec<String>,
}

impl Extent {
    pub fn of(source: &Source, errors: &[Error]) -> Self {
        let mut rooms: HashMap<_, HashSet<_>> = HashMap::new();
        for (stage, room) in source.places() {
            rooms.entry(stage.to_lowercase()).or_default().extend(room);
        }
        let damaged = errors.iter().map(|error| error.file.to_lowercase()).collect();
        Self { is_whole_game: source.is_whole_game(), rooms, passed_over: HashSet::new(), damaged }
    }

    pub fn add(&mut self, other: &Self) {
        self.is_whole_game |= other.is_whole_game;
        self.damaged.extend_from_slice(&other.damaged);
        for (stage, rooms) in &other.rooms {
            self.rooms.entry(stage.clone()).or_default().extend(rooms);
        }
    }
}

impl Loaded {
    pub fn all(source: &Source) -> Result<Self, Diagnostics> {
        let loader = Loader::default();
        let results = source.scan(|found| loader.read(found));
        loader.finish(source, results)
    }
}

#[derive(Default)]
pub(super) struct Loader {
    collision: Readers,
}

impl Loader {
    pub fn read(&self, found: &Found) -> Result<File, Error> {
        let layout = found.layout()?;
        let beside = self.beside(found, &layout)?;
        Ok(File::new(found.location().clone(), layout, found.text().map(Into::into), beside))
    }

    pub fn finish(
        self,
        source: &Source,
        results: Vec<Result<File, Error>>,
    ) -> Result<Loaded, Diagnostics> {
        self.collision.finish()?;
        let (mut files, mut errors) = (Vec::new(), Vec::new());
        for result in results {
            match result {
                Ok(file) => files.push(file),
                Err(error) => errors.push(error),
            }
        }
        Ok(Loaded { extent: Extent::of(source, &errors), files, errors })
    }

    fn beside(&self, found: &Found, layout: &Layout) -> Result<Beside, Error> {
        let (game, mut beside) = (layout.game(), Beside::default());
        if layout.kind() == Some(Kind::Stage) {
            let list = found.companion(game, Companion::Events)?;
            beside.events = list.and_then(|list| events::names(&list)).map(Arc::new);
        }
        beside.surfaces = self.collision.of_room(found, layout)?.map(Surfaces::of).map(Arc::new);
        beside.plc = found.archive().filter(|_| layout.kind() == Some(Kind::Room)).and_then(|it| {
            let index = it.members().iter().position(|it| it.path.ends_with("/room.plc"))?;
            Some(it.read(index).ok()?.into())
        });
        beside.archive = found.archive().map(|archive| {
            let names =
                archive.members().iter().filter_map(|member| member.path.rsplit('/').next());
            let other_bytes = archive.decoded_len().saturating_sub(found.bytes().len());
            Arc::new(Holder {
                other_bytes: (archive.format() == Format::Rarc).then_some(other_bytes),
                members: names.map(str::to_owned).collect(),
            })
        });
        Ok(beside)
    }
}
