//! Starts a project, or tells a clone of one where its user's game is.

use std::{
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use super::{
    adopt::{Adopted, adopt},
    checkout::file_for,
    strays,
};
use crate::{
    Game,
    diagnostic::{Cause, Error, Remedy, printable},
    files::{
        self, Contents, Output, OverwritePolicy, Plan, Stamp, WriteOptions,
        disc::extraction::Extraction, paths, slashed,
    },
    project::{
        Manifest, OpenOptions, Project,
        manifest::{FILES, PATCHES},
        source::Sources,
        user_game::{self, PRIVATE},
    },
    syntax::tree::Term,
};

/// What git is to run for a text that two branches have changed.
const MERGE_DRIVER: &str = include_str!("template/merge-driver");

/// How a project starts.
#[derive(Clone, Debug, Default)]
pub struct InitOptions {
    /// What players see the mod as. It is the folder's name unless it is given.
    pub name: Option<String>,
    /// A mod's folder, a changed image or a changed archive, whose changes the project is to make.
    pub adopt: Option<PathBuf>,
    /// How the game is read.
    pub open: OpenOptions,
}

/// What [`init`] did.
#[derive(Clone, Debug)]
pub struct Initialized {
    /// The game that the project is a mod of.
    pub game: Game,
    /// The folder was no project before.
    pub is_new: bool,
    /// How many files were adopted, and how many are listed as deleted.
    pub adopted: [usize; 2],
    /// What the user should know.
    pub notes: Vec<String>,
}

/// Makes `folder` a project that is a mod of `game`, and a git repository unless it is in one. If it
/// is a project already, only the user's own settings are written: the game, and git's merge driver.
///
/// # Errors
/// The game cannot be read or is not the project's, the folder lies in it or holds another mod, or
/// a file cannot be written. Nothing has then changed.
pub fn init(game: &Path, folder: &Path, options: &InitOptions) -> Result<Initialized, Error> {
    let refuse = |why: &str| Err(files::error_at(folder, Cause::refused(why)));
    let (game_path, game) = (paths::absolute(game)?, user_game::open_at(game, options.open)?);
    let (found, real) = (user_game::identify(&game)?, paths::resolved(&game_path));
    let is_new = Manifest::folder_of(folder).is_none();
    if Stamp::of(folder).is_some() {
        return refuse("it is a file, and a project is a folder");
    } else if paths::resolved(folder).starts_with(&real) {
        return refuse(
            "it lies in the game, which a project never changes; name a folder elsewhere",
        );
    } else if real.starts_with(paths::resolved(&folder.join(FILES))) {
        return refuse(
            "the game lies in its `files`, which is for what the mod changes; move the game out",
        );
    } else if user_game::is_text(&game) {
        return Err(
            game.error(Cause::refused("it is text, and a project needs the game's own files"))
        );
    } else if !is_new && (options.adopt.is_some() || options.name.is_some()) {
        return refuse("it is a project already; name a new folder");
    }
    let mut plan = Plan { is_in_place: true, games: vec![real.clone()], ..Plan::of(folder, []) };
    let (mut adopted, mut count) = (Adopted::default(), 0);
    if is_new {
        let name = paths::absolute(folder)?.file_name().map(|it| it.to_string_lossy().into_owned());
        let name = options.name.clone().or(name).unwrap_or_else(|| "mod".into());
        let manifest = Manifest::read(Manifest::FILE, &Manifest::template(&name, found))?;
        let project = Project::of_mod(folder, manifest.clone(), &game)?;
        adopted = match &options.adopt {
            Some(path) => adopt(&Project::open_with(path, options.open)?, &game)?,
            None => require_no_mod(folder, &game).map(|()| Adopted::default())?,
        };
        let deleted = Vec::from_iter(adopted.deleted.iter().map(|path| Term::from(&**path)));
        add_own_files(&mut plan, &manifest.with("delete", &deleted)?, &real)?;
        if options.adopt.is_some() && !Sources::of(&project).files.is_empty() {
            return refuse("its `files` is not empty; adopt the mod into a new folder");
        }
        count = adopted.files.len();
        for (path, contents) in std::mem::take(&mut adopted.files) {
            let path = file_for(&project, &path, &contents);
            plan.outputs.push(Output { path, contents, policy: OverwritePolicy::Unchanged(None) });
        }
    } else {
        Project::of_mod(folder, Manifest::open(folder)?, &game)?;
    }
    let setting = game_path.to_str().filter(|path| !path.contains('\n') && path.trim() == *path);
    let why = "its path cannot be kept as a line of text; rename it, or set DZX_GAME";
    let setting = setting.ok_or_else(|| game.error(Cause::refused(why)))?;
    put(&mut plan, &user_game::setting(folder), format!("{setting}\n"));
    put(&mut plan, &folder.join(PRIVATE).join(".gitignore"), "*\n".into());
    plan.commit(&WriteOptions::default())?;

    adopted.notes.extend(set_up_git(folder, is_new).err());
    let Adopted { deleted, notes, .. } = adopted;
    Ok(Initialized { game: found, is_new, adopted: [count, deleted.len()], notes })
}

/// Refuses a mod that a project there would leave out of its builds, or commit with all of the game.
fn require_no_mod(folder: &Path, game: &Project) -> Result<(), Error> {
    let (path, why) = match strays::outside_files(folder, game) {
        _ if Extraction::is_at(folder) => (
            folder.into(),
            "it is a whole extracted disc, and a project holds only what a mod changes",
        ),
        Some(path) => (path, strays::OUTSIDE_FILES),
        None => return Ok(()),
    };
    Err(files::error_at(&path, Cause::needs(why, Remedy::Adopt)))
}

fn put(plan: &mut Plan, path: &Path, text: String) {
    let policy = OverwritePolicy::Unchanged(Stamp::of(path));
    plan.outputs.push(Output { path: path.to_owned(), contents: Contents::Text(text), policy });
}

/// Adds the manifest and git's files. The user's own files stay, and their lists gain what they lack.
fn add_own_files(plan: &mut Plan, manifest: &Manifest, game: &Path) -> Result<(), Error> {
    let folder = plan.root.clone();
    let mut ignored = include_str!("template/gitignore").to_owned();
    if let Ok(inner) = game.strip_prefix(paths::resolved(&folder)) {
        let escaped = slashed(inner).replace('[', "\\[").replace('*', "\\*").replace('?', "\\?");
        ignored += &format!("/{escaped}\n");
    }
    for (name, lines) in
        [(".gitignore", &*ignored), (".gitattributes", include_str!("template/gitattributes"))]
    {
        let path = folder.join(name);
        let mut text =
            Stamp::of(&path).map(|_| files::read_text(&path)).transpose()?.unwrap_or_default().1;
        for line in lines.lines() {
            if !text.lines().any(|own| own.trim() == line) {
                text += &format!(
                    "{}{line}\n",
                    if text.is_empty() || text.ends_with('\n') { "" } else { "\n" }
                );
            }
        }
        put(plan, &path, text);
    }
    let readme = include_str!("template/readme.md").replace("{name}", &printable(&manifest.name));
    let texts = [
        (Manifest::FILE.to_owned(), manifest.text()),
        ("README.md".to_owned(), &readme),
        (".github/workflows/dzx.yml".to_owned(), include_str!("template/workflow.yml")),
        (format!("{FILES}/.gitkeep"), ""),
        (format!("{PATCHES}/.gitkeep"), ""),
    ];
    for (name, text) in texts.into_iter().filter(|it| Stamp::of(&folder.join(&it.0)).is_none()) {
        put(plan, &folder.join(name), text.replace("\r\n", "\n"));
    }
    Ok(())
}

/// Fails with what the user has to do instead.
fn set_up_git(folder: &Path, may_create: bool) -> Result<(), String> {
    let git = |arguments: &[&str]| {
        let mut git = Command::new("git");
        git.current_dir(folder).args(arguments).stdin(Stdio::null());
        git.output().is_ok_and(|it| it.status.success())
    };
    let is_repository = git(&["rev-parse", "--git-dir"]) || may_create && git(&["init"]);
    let is_set = is_repository
        && git(&["config", "merge.dzx.name", "dzx, which merges layouts by meaning"])
        && git(&["config", "merge.dzx.driver", MERGE_DRIVER.trim()]);
    let why = "git was not set up here; once this is a git repository, run `dzx init GAME` in it again, so that git merges by meaning";
    is_set.then_some(()).ok_or_else(|| why.to_owned())
}
