//! The files of a project, gathered into stages.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    sync::{Arc, Mutex},
};

use super::{
    Options,
    extent::Extent,
    file::File,
    rule::{Rule, rules},
};
use crate::{
    Game, Kind,
    analysis::{
        flags,
        references::{
            ReferenceRules, Resolver, {self},
        },
    },
    diagnostic::Error,
    formats::collision,
    project::{self, Project, StageGroup},
};

/// All that is being checked.
pub(super) struct Context<'a> {
    pub project: &'a Project,
    pub options: &'a Options<'a>,
    pub rules: BTreeMap<Game, Vec<Arc<Rule>>>,
    pub flags: BTreeMap<Game, Arc<flags::Rules>>,
    pub reference_rules: BTreeMap<Game, Arc<ReferenceRules>>,
    pub extent: &'a Extent,
    /// The game before the mod.
    pub original: Option<&'a Context<'a>>,
    /// The effects in each particle bank that has been looked for, if the project has it.
    pub particle_banks: Mutex<HashMap<i64, Option<HashSet<u16>>>>,
    stages: Vec<Stage<'a>>,
    by_name: HashMap<Key, usize>,
}

/// A game, a copy of it, and a stage's name in lower case.
type Key = (Game, usize, String);

/// The files of one stage. A file whose stage cannot be told is a stage of its own.
pub(super) struct Stage<'a> {
    pub game: Game,
    pub name: Option<&'a str>,
    pub files: Vec<&'a File>,
    /// Which copy of the game it is in, where a project holds several.
    pub copy: usize,
    main: Option<&'a File>,
    rooms: BTreeMap<u8, &'a File>,
}

/// What is known about a room.
#[derive(Clone, Copy)]
pub(super) enum Room<'a> {
    Loaded(&'a File),
    /// Its archive is there, with no layout in it.
    Bare,
    /// It has no layout, and it cannot be told whether it has an archive.
    NoLayout,
    Missing,
    Unknown,
}

impl<'a> Context<'a> {
    pub fn new(
        project: &'a Project,
        options: &'a Options<'a>,
        files: impl Iterator<Item = &'a File>,
        extent: &'a Extent,
    ) -> Result<Self, Error> {
        let mut context = Self::without_rules(project, options, files.collect(), extent);
        for game in context.stages.iter().map(|stage| stage.game).collect::<BTreeSet<_>>() {
            let schemas = project.options().schemas;
            context.reference_rules.insert(game, Arc::new(ReferenceRules::of(schemas.game(game))?));
            crate::analysis::ocarina::tables::check_own(schemas.game(game))?;
            context.rules.insert(game, rules(schemas, game)?);
            collision::check_table(schemas.game(game))?;
            context.flags.insert(game, Arc::new(flags::Rules::load(schemas.game(game))?));
        }
        Ok(context)
    }

    /// The same rules, for other files.
    pub fn with(&self, project: &'a Project, files: Vec<&'a File>, extent: &'a Extent) -> Self {
        Self {
            rules: self.rules.clone(),
            flags: self.flags.clone(),
            reference_rules: self.reference_rules.clone(),
            ..Self::without_rules(project, self.options, files, extent)
        }
    }

    fn without_rules(
        project: &'a Project,
        options: &'a Options<'a>,
        files: Vec<&'a File>,
        extent: &'a Extent,
    ) -> Self {
        let groups = project::stages(files.iter().map(|it| (&it.location, it.layout.game())));
        let stage = |group: &StageGroup| {
            Stage::of(group.layouts.iter().map(|&it| files[it]).collect(), group.copy)
        };
        let stages: Vec<_> = groups.iter().filter_map(stage).collect();
        let key = |(place, it): (usize, &Stage)| {
            Some(((it.game, it.copy, it.name?.to_lowercase()), place))
        };
        let by_name = stages.iter().enumerate().filter_map(key).collect();
        Self {
            project,
            options,
            rules: BTreeMap::new(),
            flags: BTreeMap::new(),
            reference_rules: BTreeMap::new(),
            extent,
            original: None,
            particle_banks: Mutex::default(),
            stages,
            by_name,
        }
    }

    pub fn stages(&self) -> &[Stage<'a>] {
        &self.stages
    }

    /// The stage of this name in the same copy of the game as `from`.
    pub fn stage(&self, from: &Stage, name: &str) -> Option<&Stage<'a>> {
        Some(&self.stages[*self.by_name.get(&(from.game, from.copy, name.to_lowercase()))?])
    }

    /// Whether a file that the stage lacks here is lacking in the game.
    pub fn is_complete(&self, stage: &Stage) -> bool {
        let Some(name) = stage.name.map(str::to_lowercase) else { return false };
        self.extent.is_whole_game
            && !stage.files.iter().any(|file| file.is_stray)
            && !self.extent.damaged.iter().any(|path| path.contains(&name))
    }

    pub fn room(&self, stage: &Stage<'a>, number: i64) -> Room<'a> {
        let number = u8::try_from(number).ok();
        if let Some(file) = number.and_then(|number| stage.rooms.get(&number)) {
            return Room::Loaded(file);
        } else if !self.is_complete(stage) {
            return Room::Unknown;
        }
        let place = stage.name.map(str::to_lowercase).zip(number);
        let is_held = |(name, number): &(String, u8)| {
            self.extent.rooms.get(name).is_some_and(|held| held.contains(number))
        };
        if place.as_ref().is_some_and(|place| self.extent.passed_over.contains(place)) {
            Room::Unknown
        } else if place.as_ref().is_some_and(is_held) {
            Room::Bare
        } else if stage.files.iter().any(|file| file.siblings.archive.is_some()) {
            Room::Missing
        } else {
            Room::NoLayout
        }
    }
}

impl<'a> Stage<'a> {
    fn of(files: Vec<&'a File>, copy: usize) -> Option<Self> {
        let first = *files.first()?;
        let main = files.iter().copied().find(|file| file.is(Kind::Stage));
        let rooms = files.iter().rev().filter(|file| file.is(Kind::Room));
        let rooms = rooms.filter_map(|&file| Some((file.location.room()?, file))).collect();
        let (game, name) = (first.layout.game(), first.location.stage());
        Some(Self { game, name, files, copy, main, rooms })
    }

    /// The stage file.
    pub fn main(&self) -> Option<&'a File> {
        self.main
    }

    /// The stage file as `file` sees it: itself, if it is one.
    pub fn main_for(&self, file: &'a File) -> Option<&'a File> {
        if file.is(Kind::Stage) { Some(file) } else { self.main }
    }

    /// It numbers files as [`Self::files`] does.
    pub fn resolver(&self, context: &Context) -> Resolver<'a> {
        let file = |file: &&'a File| references::StageLayout {
            layout: &file.layout,
            room: file.location.room(),
        };
        Resolver::with(
            self.files.iter().map(file).collect(),
            context.reference_rules.get(&self.game).cloned().unwrap_or_default(),
        )
    }

    pub fn place_of(&self, file: &File) -> Option<usize> {
        self.files.iter().position(|own| std::ptr::eq(*own, file))
    }

    /// The rooms' files, by number.
    pub fn rooms(&self) -> &BTreeMap<u8, &'a File> {
        &self.rooms
    }
}
