//! Where a source's edits are kept, and the project that it can become.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::request::refused;
use crate::{
    diagnostic::Error,
    edit::mods::{self, InitOptions},
    files::paths,
    project::{Manifest, Project, user_game},
};

/// Where saving puts the edits.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Keeping {
    Project,
    Files,
    /// The source is the user's game, which is never written to.
    NeedsProject,
}

/// What can be done with a source. Some of it takes a look at every file's name, so it is found once.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Abilities {
    pub keeping: Keeping,
    /// Where a project of it could go, if it can become one.
    folder: Option<String>,
    /// Its game is one that Dolphin starts.
    can_play: bool,
}

impl Abilities {
    pub fn of(source: &Project) -> Self {
        let game = source.baseline().unwrap_or(source);
        let is_clean = source.baseline().is_none() && source.is_whole_game();
        let keeping = match source.manifest() {
            Some(_) => Keeping::Project,
            None if source.is_image() || is_clean && !user_game::is_text(game) => {
                Keeping::NeedsProject
            }
            None => Keeping::Files,
        };
        let is_game = game.is_tree() && game.manifest().is_none() && !user_game::is_text(game);
        let folder = (is_game && keeping != Keeping::Project).then(|| {
            let numbered = (2..).map(|it| format!("my-mod-{it}"));
            let names = ["my-mod".to_owned()].into_iter().chain(numbered);
            let beside = beside(source);
            let free = names.map(|name| beside.join(name)).find(|it| !it.exists());
            free.unwrap_or_default().display().to_string()
        });
        Self { keeping, folder, can_play: game.disc_id().is_some() && game.rom().is_none() }
    }
}

fn beside(source: &Project) -> PathBuf {
    let path = paths::absolute(source.path()).unwrap_or_else(|_| source.path().to_owned());
    path.parent().unwrap_or(&path).to_owned()
}

/// The project in the folder that the user typed. Unless it is there already, it is made: a mod of the
/// source, or of the game under that with the source's own changes. Also gives what the user should know.
pub(super) fn project_in(typed: &str, source: &Project) -> Result<(Project, Vec<String>), Error> {
    // Windows puts quotes around a path that it copies.
    let typed = Path::new(typed.trim().trim_matches('"'));
    if typed.as_os_str().is_empty() || source.manifest().is_some() {
        return Err(refused("name a folder for the project, unless this is one already"));
    }
    let folder = match typed.strip_prefix("~").ok().zip(std::env::home_dir()) {
        Some((rest, home)) => home.join(rest),
        None => beside(source).join(typed),
    };
    let (game, open) = (source.baseline().unwrap_or(source).path(), source.options());
    let adopt = source.baseline().map(|_| source.path().to_owned());
    let is_new = Manifest::folder_of(&folder).is_none() || adopt.is_some();
    let made = is_new.then(|| mods::init(game, &folder, &InitOptions { name: None, adopt, open }));
    let notes = made.transpose()?.map(|it| it.notes).unwrap_or_default();
    Ok((Project::open_mod(&folder, Some(game), open)?, notes))
}

/// Builds a saved project and starts Dolphin, which runs on by itself.
pub(super) fn play(project: &Project) -> Result<Vec<String>, Error> {
    let (written, mut dolphin) = mods::play(project).map_err(|mut failure| {
        let is_one = failure.findings.is_empty() && failure.errors.len() == 1;
        if is_one { failure.errors.remove(0) } else { refused(failure.to_string()) }
    })?;
    std::thread::spawn(move || dolphin.wait());
    Ok(["built the mod, and started Dolphin".to_owned()].into_iter().chain(written.notes).collect())
}
