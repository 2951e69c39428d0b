//! The stages of a source. They are listed from names alone, and read when they are first asked for.

use std::collections::{BTreeMap, HashMap, HashSet, hash_map::Entry};

use itertools::Itertools;

use super::{
    open_stage::{self, OpenStage},
    request::refused,
    working_copy::WorkingCopy,
};
use crate::{
    diagnostic::Error,
    model::schema::GameSchema,
    project::{Loaded, Location, Project, Selection},
    render::map::page::shell::Summary,
};

pub(super) struct Stages {
    /// By name in lower case.
    names: BTreeMap<String, String>,
    /// Where no path tells a stage: the name that each file's has been given, by tree path.
    unplaced: HashMap<String, String>,
    open: HashMap<String, OpenStage>,
}

impl Stages {
    pub fn list(project: &Project) -> Result<Self, Error> {
        let mut names = Vec::from_iter(project.stage_names().unique().map(str::to_owned));
        let mut unplaced = HashMap::new();
        if names.is_empty() {
            for stage in open_stage::read(project, None)?.0 {
                let paths =
                    stage.files.iter().map(|it| it.document.location.tree_path().to_owned());
                unplaced.extend(paths.map(|path| (path, stage.name.clone())));
                names.push(stage.name);
            }
        }
        let names = names.into_iter().map(|name| (name.to_lowercase(), name)).collect();
        Ok(Self { names, unplaced, open: HashMap::new() })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.values().map(String::as_str)
    }

    /// Opens the stage to show first, and gives its name and room: the one selected, or else one with
    /// unsaved edits, one of the mod's, or one that the retail game uses.
    pub fn first(
        &mut self,
        copy: &WorkingCopy,
        selection: &Selection,
    ) -> Result<(String, Option<u8>), Error> {
        let project = &copy.view;
        let (name, room) = if *selection == Selection::default() {
            let own = project.baseline().map(|_| project.without_baseline());
            let is_used = |name: &&str| {
                let schemas = project.options().schemas;
                let known = project.disc_game().map(|game| schemas.game(game).stage(name));
                known.is_none_or(|stage| stage.is_some_and(|it| !it.unused))
            };
            let edited = copy.edited.values().find_map(|it| self.of(&it.now.location));
            let modded = own
                .as_ref()
                .and_then(|it| self.names.get(&it.stage_names().next()?.to_lowercase()));
            let name = edited
                .or(modded.map(String::as_str))
                .or(self.names().find(is_used))
                .or(self.names().next());
            (name.unwrap_or_default().to_owned(), None)
        } else {
            let Loaded { documents, errors } = project.clone().narrow(selection).load();
            let name = documents.iter().find_map(|it| self.of(&it.location));
            let name = name.ok_or_else(|| {
                errors.into_iter().next().unwrap_or_else(|| project.nothing_found())
            })?;
            (
                name.to_owned(),
                documents.iter().map(|it| it.location.room()).all_equal_value().ok().flatten(),
            )
        };
        self.open(project, &name)?;
        Ok((name, room))
    }

    /// The name of the stage that holds a file.
    pub fn of(&self, location: &Location) -> Option<&str> {
        let placed = location.stage().and_then(|stage| self.names.get(&stage.to_lowercase()));
        placed.or_else(|| self.unplaced.get(location.tree_path())).map(String::as_str)
    }

    pub fn open(&mut self, project: &Project, name: &str) -> Result<&mut OpenStage, Error> {
        let name = self
            .names
            .get(&name.to_lowercase())
            .ok_or_else(|| refused(format!("there is no stage {name}")))?;
        Ok(match self.open.entry(name.clone()) {
            Entry::Occupied(open) => open.into_mut(),
            Entry::Vacant(slot) => {
                slot.insert(OpenStage::open(project, name, self.unplaced.is_empty())?)
            }
        })
    }

    /// One that has been [opened](Self::open).
    pub fn opened(&self, name: &str) -> Result<&OpenStage, Error> {
        self.open.get(name).ok_or_else(|| refused(format!("there is no stage {name}")))
    }

    /// Forgets what has been read, but for one stage.
    pub fn close_others(&mut self, kept: Option<&str>) {
        self.open.retain(|name, _| Some(&**name) == kept);
    }

    pub fn summaries(&self, project: &Project, schema: &'static GameSchema) -> Vec<Summary<'_>> {
        let (rooms, none) = (project.rooms(), HashSet::new());
        let summaries = self.names.iter().map(|(key, name)| {
            Summary::new(schema, name, |room| rooms.get(key).unwrap_or(&none).contains(&room))
        });
        summaries.collect()
    }
}
