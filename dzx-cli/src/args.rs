//! Arguments that several subcommands share.

use std::{
    path::{Path, PathBuf},
    sync::OnceLock,
};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use dzx_core::{
    Error, Game, MemberKind, Project, Schemas,
    files::Job,
    mods,
    project::{Manifest, OpenOptions, Room, Selection},
    words::{counted, first_of},
};

use crate::console::Console;

fn spellings(game: Game) -> PossibleValue {
    const ALIASES: [[&str; 2]; Game::ALL.len()] = [
        ["ww", "WindWaker"],
        ["tp", "TwilightPrincess"],
        ["ss", "SkywardSword"],
        ["oot", "OcarinaOfTime"],
    ];
    PossibleValue::new(game.slug()).aliases(ALIASES[game as usize])
}

/// The game with this name, in full or by its initials.
pub fn game_named(name: &str) -> Option<Game> {
    Game::ALL.into_iter().find(|&game| spellings(game).matches(name, true))
}

pub fn game_parser() -> impl TypedValueParser<Value = Game> {
    let parser = PossibleValuesParser::new(Game::ALL.map(spellings));
    parser.try_map(|name| game_named(&name).ok_or("no such game"))
}

/// Parses a whole number, in any form that layout text takes.
pub fn number<T: TryFrom<i64>>(text: &str) -> Result<T, &'static str> {
    match dzx_core::text::read_value(text) {
        Ok(dzx_core::Value::Int(number)) => number.try_into().or(Err("it is out of range")),
        _ => Err("expected a whole number, such as 42 or 0x2A"),
    }
}

// How a SOURCE is read and narrowed. A doc comment here would become the subcommand's help.
#[derive(clap::Args, Default)]
#[group(skip)]
pub struct SourceArgs {
    /// Only this stage, by its folder or its English name
    #[arg(long, value_name = "NAME", help_heading = "Source")]
    stage: Option<String>,

    /// Only this room's file; `none` is the stage file
    #[arg(long, value_name = "N", help_heading = "Source")]
    room: Option<Room>,

    /// Only the members whose path ends in this, such as room3.dzs or event_list.dat; or all `events` or `collision`
    #[arg(long, value_name = "PATH", help_heading = "Source")]
    member: Option<String>,

    /// The game, where it is not to be told from the files
    #[arg(long, value_parser = game_parser(), ignore_case = true, help_heading = "Source")]
    game: Option<Game>,

    /// The game that the source is a mod of; whatever the source lacks is read from it
    #[arg(long, value_name = "GAME", help_heading = "Source")]
    baseline: Option<PathBuf>,

    #[arg(skip)]
    opened_baseline: OnceLock<Project>,
}

impl SourceArgs {
    pub fn selection(&self) -> Selection {
        Selection { stage: self.stage.clone(), room: self.room, member: self.member.clone() }
    }

    pub fn options(&self, schemas: Schemas) -> OpenOptions {
        OpenOptions { schemas, game: self.game }
    }

    pub fn baseline(&self) -> Option<&Path> {
        self.baseline.as_deref()
    }

    /// Opens a SOURCE over its baseline, narrowed.
    pub fn open(
        &self,
        path: &Path,
        schemas: Schemas,
        console: &mut Console,
    ) -> Result<Project, Error> {
        Ok(self.open_whole(path, schemas, console)?.narrow(&self.selection()))
    }

    /// Opens a SOURCE over its baseline, without narrowing it.
    pub fn open_whole(
        &self,
        path: &Path,
        schemas: Schemas,
        console: &mut Console,
    ) -> Result<Project, Error> {
        mods::patched(&self.open_to_edit(path, schemas, console)?)
    }

    /// The same, but the patches of a project have not run.
    pub fn open_to_edit(
        &self,
        path: &Path,
        schemas: Schemas,
        console: &mut Console,
    ) -> Result<Project, Error> {
        if let Some(folder) = Manifest::folder_of(path) {
            let options = self.options(schemas);
            let project = Project::open_mod(folder, self.baseline(), options)?;
            note_copies(&project, console);
            return Ok(project);
        }
        if let Some(game) = self.baseline().filter(|_| self.opened_baseline.get().is_none()) {
            let game = match Manifest::folder_of(game) {
                Some(_) => mods::patched(&Project::open_with(game, self.options(schemas))?)?,
                None => self.open_alone(game, schemas, console)?,
            };
            self.opened_baseline.get_or_init(|| game);
        }
        let project = self.open_alone(path, schemas, console)?;
        Ok(self
            .opened_baseline
            .get()
            .map(|game| project.over(game, &self.selection()))
            .unwrap_or(project))
    }

    /// Opens a path with no baseline, and says what it holds that the game would not load.
    pub fn open_alone(
        &self,
        path: &Path,
        schemas: Schemas,
        console: &mut Console,
    ) -> Result<Project, Error> {
        if Manifest::folder_of(path).is_some() {
            return Ok(self.open_whole(path, schemas, console)?.without_baseline());
        }
        let project = Project::open_with(path, self.options(schemas))?;
        note_copies(&project, console);
        Ok(project)
    }

    /// The job of doing `action` to what is selected of `sources`, with the `edits` in these files.
    pub fn job(&self, action: &str, sources: &[&Path], edits: &[&Path]) -> Job {
        let room = self.room.map(|room| match room {
            Room::None => "none".to_owned(),
            Room::Number(number) => number.to_string(),
        });
        let options = [("stage", &self.stage), ("room", &room), ("member", &self.member)];
        let options = options
            .iter()
            .filter_map(|(name, value)| Some(format!(" --{name} {}", value.as_ref()?)));
        Job {
            action: format!("{action}{}", options.collect::<String>()),
            sources: sources.iter().copied().chain(self.baseline()).map(Path::to_owned).collect(),
            edits: edits.iter().copied().map(Path::to_owned).collect(),
            is_pack: action == "pack",
        }
    }
}

// The kinds of member that a command leaves out unless it is asked.
#[derive(clap::Args)]
#[group(skip)]
pub struct IncludeArgs {
    /// Also these members, beside the layouts
    #[arg(long, value_name = "KIND", value_delimiter = ',', ignore_case = true, help_heading = "Source",
        value_parser = ["events", "collision", "all"])]
    include: Vec<String>,
}

impl IncludeArgs {
    pub fn apply(&self, project: Project) -> Project {
        let is_given = |word: &str| self.include.iter().any(|it| it.eq_ignore_ascii_case(word));
        let is_wanted = |kind: &MemberKind| is_given("all") || is_given(kind.word());
        project.including(MemberKind::ALL.into_iter().filter(is_wanted))
    }
}

/// The folder of the project that is `given`, or else of the one that the current folder lies in.
pub fn find_project(given: Option<&Path>) -> anyhow::Result<PathBuf> {
    let depth = std::env::current_dir()?.ancestors().count();
    let outer = (1..depth).map(|ups| std::iter::repeat_n("..", ups).collect::<PathBuf>());
    let first = given.unwrap_or(".".as_ref());
    let mut paths = std::iter::once(first.to_owned()).chain(outer.filter(|_| given.is_none()));
    let found = paths.find_map(|path| Manifest::folder_of(&path).map(Path::to_owned));
    let place = given.map_or("this folder is in no project".into(), |it| {
        format!("{}: it has no dzx.ron", it.display())
    });
    found.ok_or_else(|| anyhow::anyhow!("{place}; `dzx init GAME DIR` makes a project"))
}

/// Says what a source holds that the game would not load.
pub fn note_copies(project: &Project, console: &mut Console) {
    if let copies @ [_, ..] = &project.passed_over()[..] {
        let count = counted(copies.len(), "file");
        console.note(format_args!(
            "passed over {count} that the game would not load: {}",
            first_of(copies, 5)
        ));
    }
}

/// Whether an output's path means standard output.
pub fn is_stdout(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Whether a dump is JSON: because `--json` says so, or the name of its output.
pub fn wants_json(flag: bool, output: Option<&Path>) -> bool {
    let extension = output.filter(|path| !path.is_dir()).and_then(Path::extension);
    flag || extension.is_some_and(|it| it.eq_ignore_ascii_case("json"))
}
