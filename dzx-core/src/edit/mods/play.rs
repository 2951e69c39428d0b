//! Starts Dolphin with a mod over the untouched game.

use std::{
    env,
    ffi::OsString,
    path::{Path, PathBuf},
    process::{Child, Command},
};

use super::{
    Failure,
    build::{build, default_output},
};
use crate::{
    diagnostic::{Cause, Error, Remedy},
    files::{self, Plan, Stamp, WriteOptions, Written, paths, slashed},
    project::{Project, riivolution, source::PROGRAM, user_game::PRIVATE},
};

const VARIABLE: &str = "DZX_DOLPHIN";

/// Where Dolphin is installed: a variable that holds a folder, or none for a path from the root,
/// and the path from there. On Linux `dolphin` is a file manager.
const PLACES: &[(&str, &str)] = if cfg!(windows) {
    &[
        ("PATH", "Dolphin.exe"),
        ("ProgramFiles", "Dolphin/Dolphin.exe"),
        ("ProgramFiles", "Dolphin-x64/Dolphin.exe"),
        ("ProgramFiles", "Dolphin Emulator/Dolphin.exe"),
        ("LOCALAPPDATA", "Programs/Dolphin/Dolphin.exe"),
        ("USERPROFILE", "scoop/apps/dolphin/current/Dolphin.exe"),
        ("USERPROFILE", "Dolphin-x64/Dolphin.exe"),
        ("USERPROFILE", "Desktop/Dolphin-x64/Dolphin.exe"),
        ("USERPROFILE", "Downloads/Dolphin-x64/Dolphin.exe"),
    ]
} else if cfg!(target_os = "macos") {
    &[
        ("PATH", "dolphin-emu"),
        ("", "/Applications/Dolphin.app"),
        ("HOME", "Applications/Dolphin.app"),
    ]
} else {
    &[
        ("PATH", "dolphin-emu"),
        ("", "/usr/games/dolphin-emu"),
        ("HOME", ".local/share/flatpak/exports/bin/org.DolphinEmu.dolphin-emu"),
        ("", "/var/lib/flatpak/exports/bin/org.DolphinEmu.dolphin-emu"),
        ("", "/snap/bin/dolphin-emulator"),
        ("PATH", "dolphin-emu-nogui"),
    ]
};

/// The user's Dolphin, ready to run a project.
#[derive(Clone, Debug)]
pub struct Dolphin {
    /// Its program.
    pub path: PathBuf,
    /// The game mod descriptor, which names the game and the built folder.
    descriptor: (PathBuf, String),
}

/// Builds a project to its own folder, and starts the Dolphin that [`Dolphin::find`] finds on it.
///
/// # Errors
/// As for [`Dolphin::find`], [`build`] and [`Dolphin::start`].
pub fn play(project: &Project) -> Result<(Written, Child), Failure> {
    let dolphin = Dolphin::find(project, None)?;
    let written = build(project, None)?.write(&WriteOptions::default())?;
    Ok((written, dolphin.start(&[])?))
}

impl Dolphin {
    /// The one `given`, or else the one that `DZX_DOLPHIN` names, or else one in a usual place.
    ///
    /// # Errors
    /// There is none, or the project's game is not one that Dolphin can start.
    pub fn find(project: &Project, given: Option<&Path>) -> Result<Self, Error> {
        let descriptor = (project.path().join(PRIVATE).join("dolphin.json"), descriptor(project)?);
        let named = given.map(Path::to_owned);
        let named =
            named.or_else(|| env::var_os(VARIABLE).filter(|it| !it.is_empty()).map(PathBuf::from));
        let path = match named {
            Some(path) => program(&path).or_else(|| search("PATH", &path)).ok_or_else(|| {
                files::error_at(&path, Cause::needs("Dolphin is not there", Remedy::NameDolphin))
            })?,
            None => {
                (PLACES.iter().find_map(|(variable, path)| search(variable, path.as_ref()))).ok_or(
                    Cause::needs("Dolphin is in none of the usual places", Remedy::NameDolphin),
                )?
            }
        };
        Ok(Self { path, descriptor })
    }

    /// Starts it on what has been built, with further `arguments` of its own.
    ///
    /// # Errors
    /// The descriptor cannot be written, or the program does not start.
    pub fn start(&self, arguments: &[OsString]) -> Result<Child, Error> {
        let (path, text) = &self.descriptor;
        Plan::text(path, text.clone())
            .commit(&WriteOptions { force: true, ..Default::default() })?;
        let started =
            Command::new(&self.path).args(arguments).arg("-e").arg(paths::absolute(path)?).spawn();
        started.map_err(|error| files::error_at(&self.path, error))
    }
}

/// The program at a path, which may also be its folder or a macOS bundle.
fn program(path: &Path) -> Option<PathBuf> {
    let inner =
        ["Contents/MacOS/Dolphin", "Dolphin.exe", "dolphin-emu"].map(|name| path.join(name));
    let found = [path.to_owned()].into_iter().chain(inner).find(|it| Stamp::of(it).is_some());
    paths::absolute(&found?).ok()
}

fn search(variable: &str, path: &Path) -> Option<PathBuf> {
    if variable.is_empty() {
        return program(path);
    }
    // A relative entry would run a program that came with the project.
    let mut folders = Vec::from_iter(env::split_paths(&env::var_os(variable)?)).into_iter();
    folders.find_map(|folder| program(&folder.join(path)).filter(|_| folder.is_absolute()))
}

fn descriptor(project: &Project) -> Result<String, Error> {
    let (manifest, game) = project.require_mod()?;
    let extracted = ["", "DATA"].map(|folder| game.path().join(folder).join(PROGRAM));
    let base = match extracted.into_iter().find(|it| Stamp::of(it).is_some()) {
        _ if game.is_image() && game.rom().is_none() => game.path().to_owned(),
        Some(program) if game.disc_id().is_some() => program,
        _ => {
            let why = "Dolphin starts a GameCube or Wii disc, or a folder that it has extracted one to, and this is neither";
            return Err(game.error(Cause::needs(why, Remedy::NameOwnGame)));
        }
    };
    let (name, root) =
        (riivolution::title(&manifest.name), paths::absolute(&default_output(project))?);
    let descriptor = serde_json::json!({
        "type": "dolphin-game-mod-descriptor",
        "version": 1,
        "base-file": slashed(&paths::absolute(&base)?),
        "display-name": name,
        "riivolution": { "patches": [{
            "xml": slashed(&root.join(riivolution::FILE)),
            "root": slashed(&root),
            "options": [{ "section-name": name, "option-name": name, "choice": 1 }],
        }]},
    });
    Ok(format!("{descriptor:#}\n"))
}
