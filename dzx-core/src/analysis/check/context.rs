//! The files of a project, grouped into stages.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::{Arc, Mutex, OnceLock},
};

use itertools::Itertools;

use super::{
    file::File,
    finding::Finding,
    memo::Memo,
    rule::{Rule, rules},
};
use crate::{
    Game, Kind,
    analysis::{
        flags, ocarina,
        references::{ReferenceRules, Resolver, StageLayout},
    },
    diagnostic::Error,
    formats::collision,
    project::{self, Location, Project},
};

/// The tables of one game that the checks read.
pub(super) struct GameRules {
    pub rules: Vec<Arc<Rule>>,
    pub flags: flags::Rules,
    pub references: Arc<ReferenceRules>,
}

/// How much of a game a project holds, read or not. It decides what can be said to be missing.
pub(super) struct Coverage {
    /// What is not here is not in the game.
    pub is_whole_game: bool,
    /// The rooms that have a file or an archive, by stage in lower case.
    pub rooms: HashMap<String, HashSet<u8>>,
    /// Those of them that were not read.
    pub unread: HashSet<(String, u8)>,
    /// The paths of the files that could not be read, in lower case.
    damaged: Vec<String>,
}

/// The findings of the checks that ignore other rooms, by the addresses of the document and the check.
pub(super) type Settled = HashMap<(usize, usize), Vec<Finding>>;

/// All that is being checked.
pub(super) struct Context<'a> {
    pub project: &'a Project,
    pub coverage: &'a Coverage,
    pub stages: Vec<StageFiles<'a>>,
    /// The game before the mod.
    pub original: Option<&'a Context<'a>>,
    /// The only file to report on, if the others are just its surroundings.
    pub focus: Option<&'a File>,
    /// The same for several files, each of which is checked as a whole.
    pub only: Option<HashSet<&'a Location>>,
    /// What was found in that file before its last edit.
    pub memo: Option<&'a Mutex<Memo>>,
    /// What need not be found again, while a stage's rooms are being edited.
    pub settled: Option<&'a Mutex<Settled>>,
    /// The effects in each particle bank that has been looked for, if the project has it.
    pub particle_banks: Mutex<HashMap<i64, Option<HashSet<u16>>>>,
    /// The indexes of the test stages that an exit leads to.
    pub entered_test_stages: OnceLock<HashSet<usize>>,
    /// The index of each stage, by its game, its copy of the game and its name in lower case.
    by_name: HashMap<(Game, usize, String), usize>,
    by_location: HashMap<&'a Location, (usize, &'a File)>,
}

/// The files of one stage. A file whose stage cannot be told is a stage of its own.
pub(super) struct StageFiles<'a> {
    /// Its index in [`Context::stages`].
    pub index: usize,
    pub game: Game,
    /// Which copy of the game it is in, where a project holds several.
    pub copy: usize,
    pub name: Option<&'a str>,
    pub rules: &'a GameRules,
    /// Never empty.
    pub files: Vec<&'a File>,
    pub stage_file: Option<&'a File>,
    pub rooms: BTreeMap<u8, &'a File>,
    /// It numbers files as `files` does.
    pub resolver: Resolver<'a>,
}

/// What is known about a room.
#[derive(Clone, Copy)]
pub(super) enum RoomState<'a> {
    Loaded(&'a File),
    /// Its archive is there, with no layout in it.
    Bare,
    /// It has no layout, and it cannot be told whether it has an archive.
    NoLayout,
    Missing,
    Unknown,
}

impl GameRules {
    /// The tables of each game that has one of `files`.
    pub fn load<'f>(
        project: &Project,
        files: impl Iterator<Item = &'f File>,
    ) -> Result<BTreeMap<Game, Self>, Error> {
        let schemas = project.options().schemas;
        let load = |game| {
            let schema = schemas.game(game);
            let references = Arc::new(ReferenceRules::of(schema)?);
            ocarina::tables::check_own(schema)?;
            let rules = rules(schemas, game)?;
            collision::check_table(schema)?;
            Ok((game, Self { rules, flags: flags::Rules::load(schema)?, references }))
        };
        files.map(|file| file.layout.game()).unique().map(load).collect()
    }
}

impl Coverage {
    pub fn of(project: &Project, errors: &[Error]) -> Self {
        Self {
            is_whole_game: project.is_whole_game(),
            rooms: project.rooms(),
            unread: HashSet::new(),
            damaged: errors.iter().map(|error| error.file.to_lowercase()).collect(),
        }
    }
}

impl<'a> Context<'a> {
    /// The files of a game that is not in `rules` are left out.
    pub fn new(
        project: &'a Project,
        coverage: &'a Coverage,
        rules: &'a BTreeMap<Game, GameRules>,
        files: impl Iterator<Item = &'a File>,
    ) -> Self {
        let files: Vec<_> = files.filter(|file| rules.contains_key(&file.layout.game())).collect();
        let groups = project::stages(files.iter().map(|it| (&it.location, it.layout.game())));
        let (mut stages, mut by_name, mut by_location) =
            (Vec::new(), HashMap::new(), HashMap::new());
        for (index, group) in groups.iter().enumerate() {
            let mut files: Vec<_> = group.layouts.iter().map(|&it| files[it]).collect();
            files.sort_by_key(|file| file.is(Kind::Events));
            let (game, name) = (files[0].layout.game(), files[0].location.stage());
            by_name.extend(name.map(|name| ((game, group.copy, name.to_lowercase()), index)));
            by_location.extend(files.iter().map(|&file| (&file.location, (index, file))));
            let rooms = files.iter().rev().filter(|file| file.is(Kind::Room));
            let layouts = files.iter().map(|it| StageLayout::at(&it.layout, &it.location));
            stages.push(StageFiles {
                index,
                game,
                copy: group.copy,
                name,
                rules: &rules[&game],
                stage_file: files.iter().copied().find(|file| file.is(Kind::Stage)),
                rooms: rooms.filter_map(|&file| Some((file.location.room()?, file))).collect(),
                resolver: Resolver::with(layouts.collect(), rules[&game].references.clone()),
                files,
            });
        }
        Self {
            project,
            coverage,
            stages,
            original: None,
            focus: None,
            only: None,
            memo: None,
            settled: None,
            particle_banks: Mutex::default(),
            entered_test_stages: OnceLock::new(),
            by_name,
            by_location,
        }
    }

    pub fn files(&self) -> impl Iterator<Item = &'a File> {
        self.stages.iter().flat_map(|stage| &stage.files).copied()
    }

    /// Whether findings about this file are wanted.
    pub fn reports_on(&self, file: &File) -> bool {
        self.focus.is_none_or(|focus| std::ptr::eq(focus, file))
            && self.only.as_ref().is_none_or(|only| only.contains(&file.location))
    }

    /// The file at `location`, with its stage.
    pub fn file(&self, location: &Location) -> Option<(&StageFiles<'a>, &'a File)> {
        let &(stage, file) = self.by_location.get(location)?;
        Some((&self.stages[stage], file))
    }

    /// The stage of this name in the same copy of the game as `from`.
    pub fn stage(&self, from: &StageFiles, name: &str) -> Option<&StageFiles<'a>> {
        Some(&self.stages[*self.by_name.get(&(from.game, from.copy, name.to_lowercase()))?])
    }

    /// Whether a file that the stage lacks here is lacking in the game.
    pub fn is_complete(&self, stage: &StageFiles) -> bool {
        let Some(name) = stage.name.map(str::to_lowercase) else { return false };
        self.coverage.is_whole_game
            && !stage.files.iter().any(|file| file.is_stray)
            && !self.coverage.damaged.iter().any(|path| path.contains(&name))
    }

    pub fn room(&self, stage: &StageFiles<'a>, number: i64) -> RoomState<'a> {
        if let Some(file) = stage.room(number) {
            return RoomState::Loaded(file);
        } else if !self.is_complete(stage) {
            return RoomState::Unknown;
        }
        if let Some((name, number)) = stage.name.map(str::to_lowercase).zip(number.try_into().ok())
            && self.coverage.rooms.get(&name).is_some_and(|held| held.contains(&number))
        {
            let is_unread = self.coverage.unread.contains(&(name, number));
            return if is_unread { RoomState::Unknown } else { RoomState::Bare };
        }
        let has_archives = stage.files.iter().any(|file| file.siblings.archive.is_some());
        if has_archives { RoomState::Missing } else { RoomState::NoLayout }
    }
}

impl<'a> StageFiles<'a> {
    /// The stage file as `file` sees it: itself, if it is one.
    pub fn stage_file_for(&self, file: &'a File) -> Option<&'a File> {
        if file.is(Kind::Stage) { Some(file) } else { self.stage_file }
    }

    pub fn room(&self, number: i64) -> Option<&'a File> {
        self.rooms.get(&number.try_into().ok()?).copied()
    }

    /// The event list that serves the whole stage.
    pub fn event_list(&self) -> Option<&'a File> {
        self.files.iter().copied().find(|file| file.is(Kind::Events) && file.room().is_none())
    }

    pub fn index_of(&self, file: &File) -> Option<usize> {
        self.files.iter().position(|own| std::ptr::eq(*own, file))
    }
}
