//! The forms that an assembled mod is written in: a folder for Riivolution, an image, a package for
//! Dusklight, or the game's own folder.

use std::{collections::HashMap, path::Path, sync::Arc};

use super::{
    assemble::{Assembly, Target, game_of},
    riivolution, room_lists, size_lists,
};
use crate::{
    Game,
    diagnostic::{Cause, Error, Remedy, words::some_of},
    files::{
        self, Contents, DiscEdit, FileData, Job, Ledger, Output, OverwritePolicy, PathKind, Plan,
        paths::{self, NO_ROM_WRITING, OutputKind, join},
    },
    formats::names,
    project::{
        Manifest, Project,
        manifest::{FILES, PATCHES, is_within},
        source::PROGRAM,
        user_game::PRIVATE,
    },
};

/// What a mod is built as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum OutputForm {
    /// The changed files, with an XML for Riivolution if the game is a disc's.
    Folder,
    /// A whole GameCube image.
    Image,
    /// A package for Dusklight, the port of Twilight Princess.
    Dusk,
}

impl OutputForm {
    /// What the path asks for, if that suits the mod and leaves it and its game alone.
    pub(crate) fn of(path: &Path, project: &Project) -> Result<Self, Error> {
        let real = paths::resolved(path);
        let own = project.manifest().map(|_| project.path().join(FILES));
        let inputs = own.iter().map(|it| &**it).chain(project.baseline().map(Project::path));
        if let Some(input) = inputs.into_iter().find(|it| real.starts_with(paths::resolved(it))) {
            let why = format!("a build only reads {}; name another output", paths::slashed(input));
            return Err(files::error_at(path, Cause::refused(why)));
        } else if is_part_of_project(&real) {
            let why =
                "it is a project, or one of its own folders; name another output, such as out/";
            return Err(files::error_at(path, Cause::refused(why)));
        } else if files::is_stdin(path) {
            return Err(Cause::refused("a build cannot be printed; name a folder or a file").into());
        } else if names::has_extension(&path.to_string_lossy(), "dusk") && !path.is_dir() {
            return Ok(Self::Dusk);
        }
        match OutputKind::of(path)? {
            OutputKind::Image if game_of(project).files.rom().is_some() => {
                Err(files::error_at(path, Cause::needs(NO_ROM_WRITING, Remedy::WriteFolder)))
            }
            OutputKind::Image => Ok(Self::Image),
            kind => kind.require_folder(path).map(|()| Self::Folder),
        }
    }
}

/// Whether a build there would mix with what a project, or git, keeps.
fn is_part_of_project(real: &Path) -> bool {
    let Some(project) = real.ancestors().find(|it| Manifest::folder_of(it) == Some(it)) else {
        return false;
    };
    let inner = paths::slashed(real.strip_prefix(project).unwrap_or(real));
    let own = [FILES, PATCHES, paths::parent(PROGRAM), ".git", ".github"];
    inner.is_empty() || inner == PRIVATE || own.iter().any(|own| is_within(&inner, own))
}

/// A file of the output, by its path in the game.
struct File {
    path: String,
    /// `None` if the output has it already.
    data: Option<FileData>,
}

/// Which targets a folder holds already, as they would be made.
pub(crate) type IsCurrent<'a> = &'a dyn Fn(&Target) -> bool;

/// Plans the mod at `path`. A folder loses what the same `job` wrote before and no longer does.
pub(crate) fn plan(
    assembly: &Assembly,
    (path, form): (&Path, OutputForm),
    job: &Job,
    is_current: IsCurrent,
) -> Result<Plan, Error> {
    let (project, mut notes) = (&assembly.project, Vec::new());
    let files = files(assembly, &|it| form == OutputForm::Folder && is_current(it), &mut notes)?;
    let one = |contents| Plan::of(path, [(path.to_owned(), contents)]);
    let plan = match form {
        OutputForm::Folder => folder(project, files, path, job)?,
        OutputForm::Image => one(image(assembly, files)),
        OutputForm::Dusk => one(dusk(project, files).map_err(|why| files::error_at(path, why))?),
    };
    if form != OutputForm::Image && !assembly.removed.is_empty() {
        let removed = some_of(assembly.removed());
        notes.push(format!("only an image can lack a whole file, so the game still has {removed}"));
    }
    Ok(Plan { inputs: project.inputs(), games: project.games(), notes, is_build: true, ..plan })
}

/// Plans the mod over the files of its game, which is a folder.
pub(crate) fn plan_in_place(assembly: &Assembly) -> Result<Plan, Error> {
    let (game, mut notes) = (game_of(&assembly.project), Vec::new());
    if game.kind != PathKind::Folder {
        let why = "an image is never changed in place";
        return Err(Error::new(game.name(), Cause::needs(why, Remedy::WriteCopy)));
    }
    let root = game.index.iter().find(|file| file.root > 0).map_or("", |it| &it.name[..it.root]);
    let output = |File { path, data }| {
        let own = game.find(&path).and_then(|file| game.disk_path(file));
        let path = own.map_or_else(|| game.path.join(join(root, &path)), Path::to_owned);
        let policy = OverwritePolicy::Unchanged(files::Stamp::of(&path));
        Some(Output { path, contents: Contents::Data(data?), policy })
    };
    let outputs = files(assembly, &|_| false, &mut notes)?.into_iter().filter_map(output).collect();
    Ok(Plan { outputs, notes, is_in_place: true, ..Plan::of(&game.path, []) })
}

/// The targets, and the files that list their sizes.
fn files(
    assembly: &Assembly,
    is_current: IsCurrent,
    notes: &mut Vec<String>,
) -> Result<Vec<File>, Error> {
    let project = &assembly.project;
    let has_lists = project.disc_game() == Some(Game::OcarinaOfTime) || size_lists::are_in(project);
    if has_lists {
        let made = |it: &Arc<Target>| Ok((it.path.clone(), it.bytes(project)?));
        let mut made: Vec<_> = assembly.targets.iter().map(made).collect::<Result<_, Error>>()?;
        let game = project.baseline().unwrap_or(project);
        room_lists::follow(game, &mut made, notes)?;
        size_lists::follow(game, &mut made)?;
        let file = |(path, bytes)| File { path, data: Some(FileData::Bytes(bytes)) };
        return Ok(made.into_iter().map(file).collect());
    }
    let file = |target: &Arc<Target>| File {
        path: target.path.clone(),
        data: (!is_current(target)).then(|| assembly.data(target)),
    };
    Ok(assembly.targets.iter().map(file).collect())
}

fn folder(project: &Project, files: Vec<File>, root: &Path, job: &Job) -> Result<Plan, Error> {
    let name = match project.manifest() {
        Some(manifest) => manifest.name.clone(),
        None => paths::slashed(paths::absolute(root)?.file_name().unwrap_or_default().as_ref()),
    };
    let paths: Vec<_> = files.iter().map(|file| &*file.path).collect();
    let mut texts = riivolution::for_build(project, &name, &paths);
    // A build holds the game's own files, which must stay out of the project's repository.
    let real = paths::resolved(root);
    let inner = real.strip_prefix(paths::resolved(project.path()));
    if project.manifest().is_some() && inner.is_ok_and(|it| !it.starts_with(PRIVATE)) {
        texts.push((".gitignore", "*\n".into()));
    }
    let files = files.into_iter().map(|it| (root.join(it.path), it.data.map(Contents::Data)));
    let texts = texts.into_iter().map(|(name, text)| (root.join(name), Some(Contents::Text(text))));
    let mut wanted = Vec::from_iter(files.chain(texts));
    let folded = |path: &Path| paths::slashed(path).to_lowercase();
    let positions: HashMap<_, _> = wanted.iter().map(|it| folded(&it.0)).zip(0..).collect();
    let mut stale = Vec::new();
    for old in Ledger::load(root, Some(job)).own_files() {
        match positions.get(&folded(&old)).map(|&at: &usize| &mut wanted[at].0) {
            // Where letter case is ignored, a file that is spelt anew is still the one that was written.
            Some(new) if *new == old || paths::is_same_file(new, &old) => *new = old,
            _ => stale.push((old, Contents::Removed)),
        }
    }
    let wanted = wanted.into_iter().filter_map(|(path, contents)| Some((path, contents?)));
    Ok(Plan::of(root, stale.into_iter().chain(wanted)))
}

fn image(assembly: &Assembly, files: Vec<File>) -> Contents {
    let game = game_of(&assembly.project);
    let on_disc = |path: String| match game.find(&path) {
        _ if path == PROGRAM => DiscEdit::PROGRAM.to_owned(),
        Some(file) => file.name[file.root..].to_owned(),
        None => path,
    };
    let removed = assembly.removed().map(|path| File { path, data: None });
    let edits = files
        .into_iter()
        .chain(removed)
        .map(|it| DiscEdit { path: on_disc(it.path), data: it.data });
    Contents::Image(game.files.clone(), edits.collect())
}

/// A ZIP file of `mod.json`, and of the disc's files under `overlay/`.
fn dusk(project: &Project, files: Vec<File>) -> Result<Contents, Cause> {
    let manifest = project.manifest().filter(|it| it.game == Game::TwilightPrincess);
    let manifest = manifest.ok_or(Cause::refused(
        "a Dusklight package is built from a project of Twilight Princess",
    ))?;
    let disc = riivolution::DiscPaths::of(game_of(project));
    let disc = disc.ok_or(Cause::refused(
        "Dusklight loads the files of a GameCube or Wii disc, and the game is none",
    ))?;
    let mut entries = vec![("mod.json".to_owned(), FileData::Bytes(about(manifest).into()))];
    for File { path, data } in files {
        if path == PROGRAM {
            return Err(Cause::refused(format!(
                "Dusklight runs its own program, so the mod's {PROGRAM} would not take effect"
            )));
        }
        entries.extend(data.map(|data| (format!("overlay{}", disc.path(&path)), data)));
    }
    Ok(Contents::Zip(entries))
}

fn about(manifest: &Manifest) -> String {
    let Manifest { name, id, version, author, description, .. } = manifest;
    let plain = |letter: char| {
        if letter.is_ascii_alphanumeric() { letter.to_ascii_lowercase() } else { '_' }
    };
    let id = id.clone().unwrap_or_else(|| name.chars().map(plain).collect());
    let mut about = serde_json::json!({ "id": id, "name": name });
    for (key, value) in [("version", version), ("author", author), ("description", description)] {
        value.as_deref().inspect(|&value| about[key] = value.into());
    }
    format!("{about:#}\n")
}
