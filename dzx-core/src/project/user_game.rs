//! Where this user keeps the game that a project is a mod of, and which game that is.

use std::path::{Path, PathBuf};

use super::{Manifest, OpenOptions, Project, Reading, mount::Mount};
use crate::{
    Game,
    diagnostic::{Cause, Error, Remedy},
    files::{self, Stamp, paths, slashed},
    formats::names,
};

/// The folder of a project that git ignores.
pub(crate) const PRIVATE: &str = ".dzx";
/// The file in it that holds the game's path.
const SETTING: &str = "game.txt";
const VARIABLE: &str = "DZX_GAME";

pub(crate) fn setting(folder: &Path) -> PathBuf {
    folder.join(PRIVATE).join(SETTING)
}

/// Opens the game of the project in `folder`: the one `given`, or else the one that the environment
/// or the user's setting names.
pub(super) fn open(
    folder: &Path,
    given: Option<&Path>,
    options: OpenOptions,
) -> Result<Project, Error> {
    let variable = std::env::var_os(VARIABLE).filter(|path| !path.is_empty());
    let (path, named_by) = match (given, variable) {
        (Some(path), _) => return open_at(path, options),
        (_, Some(path)) => (path.into(), VARIABLE.to_owned()),
        _ => (from_setting(folder)?, slashed(&setting(folder))),
    };
    if !path.exists() {
        let why = format!("the project's game is not there, where {named_by} says that it is");
        return Err(files::error_at(&path, Cause::needs(why, Remedy::NameOwnGame)));
    }
    open_at(&path, options)
}

/// Opens what is to be a project's game.
pub(crate) fn open_at(path: &Path, options: OpenOptions) -> Result<Project, Error> {
    let refuse = |why| Err(files::error_at(path, Cause::refused(why)));
    if Manifest::folder_of(path).is_some() {
        return refuse("it is a project, and the game itself is needed here");
    }
    let game = Project::of(Mount::open(path, options)?);
    if !game.is_tree() {
        return refuse(
            "it is one file, and a project needs a disc image, a ROM or a game's folder",
        );
    }
    Ok(game)
}

fn from_setting(folder: &Path) -> Result<PathBuf, Error> {
    let setting = setting(folder);
    let text = Stamp::of(&setting).map(|_| files::read_text(&setting)).transpose()?;
    // Windows puts quotes around a path that it copies.
    match text.as_ref().map(|(_, text)| text.trim().trim_matches('"')) {
        None | Some("") => {
            let why = "this project does not know where your copy of the game is";
            Err(files::error_at(folder, Cause::needs(why, Remedy::NameOwnGame)))
        }
        Some(path) => Ok(paths::shortest(&folder.join(path))),
    }
}

/// The game that its disc id or its names tell, which takes no reading.
pub(crate) fn told(game: &Project) -> Option<Game> {
    game.disc_game().or_else(|| game.top.infos().find_map(|info| info.game))
}

/// Whether all of its stages are text, as in a dump.
pub(crate) fn is_text(game: &Project) -> bool {
    let mut staged =
        game.top.scanned().filter(|(_, file)| game.top.info(file).kind.is_some()).peekable();
    staged.peek().is_some() && staged.all(|(_, file)| names::strip_text(&file.name).is_some())
}

/// Which game the files are.
pub(crate) fn identify(game: &Project) -> Result<Game, Error> {
    if let Some(id) = game.disc_id().filter(|_| game.disc_game().is_none() && told(game).is_none())
    {
        return Err(
            game.error(Cause::refused(format!("it is {id}, a game that dzx does not know")))
        );
    }
    let by_content = || Some(game.load_only(Reading::default()).documents.first()?.layout.game());
    told(game).or_else(by_content).ok_or_else(|| game.nothing_found())
}

/// Refuses another game than the manifest's.
pub(super) fn require(game: &Project, manifest: &Manifest) -> Result<(), Error> {
    let (found, Manifest { name, game: expected, .. }) = (identify(game)?, manifest);
    if found == *expected {
        return Ok(());
    }
    let why = format!("it is {found}, but {name} is a mod of {expected}");
    Err(game.error(Cause::needs(why, Remedy::NameOwnGame)))
}
