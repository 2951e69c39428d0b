//! Twilight Princess HD lists the size of each file, and reads no more of it than that.
//!
//! Both lists are fields that end in NUL. One has a path and a size for each file; the other a stored
//! size, a decoded size, the saving and a path for each compressed file.

use super::{all_files, rebuild::Rebuilt};
use crate::{
    container::Archive,
    diagnostic::{Cause, Error, Remedy},
    files::paths::{self, join},
    formats::names::{self, SizeLists, ends_with_names, strip_folder},
    project::Project,
};

/// A file whose size changes: its path below the lists' folder, and its stored and decoded sizes.
struct Resized {
    path: String,
    old: [usize; 2],
    new: [usize; 2],
}

/// Adds the lists to `files`, brought up to date, if any of those is in them.
pub(super) fn update<'a>(
    project: &'a Project,
    files: &mut Vec<Rebuilt<'a>>,
    in_place: bool,
    notes: &mut Vec<String>,
) -> Result<(), Error> {
    let (mut resized, mut lists) = (Vec::new(), None);
    for file in files.iter().filter(|it| names::is_archive(&it.name)) {
        let Some((table, path)) = listed_path(project, file) else { continue };
        let sizes =
            |bytes: &[u8]| [bytes.len(), Archive::open(bytes).map_or(0, |it| it.decoded_len())];
        let (old, new) = (sizes(&file.mount.read(file.file)?), sizes(&file.bytes));
        if old != new {
            resized.push(Resized { path, old, new });
            lists = Some((table, file.mount.show(file.file)));
        }
    }
    let Some((table, shown)) = lists else { return Ok(()) };
    let Some(stored) = find(project, &table.stored)? else {
        let why = format!(
            "its size changes, which {} must then say, and that is not at hand",
            join(&table.folder, &table.stored)
        );
        if in_place || project.is_tree() {
            let why = format!("{why}; edit the folder that holds both");
            return Err(Error::new(shown, Cause::needs(why, Remedy::GiveBaseline)));
        }
        // A lone copy is not in any game yet.
        notes.push(format!("{shown}: {why}"));
        return Ok(());
    };
    let decoded = find(project, &table.decoded)?;
    for (list, width) in [(stored, 2)].into_iter().chain(decoded.map(|list| (list, 4))) {
        let bytes = updated(&list.bytes, width, &resized);
        files.extend((bytes != list.bytes).then_some(Rebuilt { bytes, ..list }));
    }
    Ok(())
}

/// Whether the project's game has such lists.
pub(super) fn are_in(project: &Project) -> bool {
    let lists = project.disc_game().and_then(names::of).and_then(|names| names.size_lists.as_ref());
    lists.is_some_and(|lists| {
        all_files(project).any(|it| ends_with_names(&it.2.name, &lists.stored))
    })
}

/// As [`update`], for `files` that are a mod's by their paths in `game`.
pub(super) fn follow(game: &Project, files: &mut Vec<(String, Vec<u8>)>) -> Result<(), Error> {
    let mount = &*game.top;
    let rebuilt = |(path, bytes): &(String, Vec<u8>)| {
        Some(Rebuilt {
            mount,
            file: mount.find(path)?,
            stamp: None,
            name: path.clone(),
            bytes: bytes.clone(),
        })
    };
    let mut all =
        Vec::from_iter(files.iter().filter(|it| names::is_archive(&it.0)).filter_map(rebuilt));
    let count = all.len();
    update(game, &mut all, false, &mut Vec::new())?;
    for Rebuilt { file, bytes, .. } in all.drain(count..) {
        let path = mount.tree_path(file);
        // A mod with a list of its own, which it needs for the files that it adds, keeps that.
        if !files.iter().any(|it| it.0.eq_ignore_ascii_case(&path)) {
            files.push((path.into(), bytes));
        }
    }
    Ok(())
}

/// The lists that a file belongs in, and its path there.
fn listed_path(project: &Project, file: &Rebuilt) -> Option<(&'static SizeLists, String)> {
    let names = names::of(file.mount.info(file.file).game?)?;
    let table = names.size_lists.as_ref()?;
    let below = |path: &str| {
        let mut starts = path.rmatch_indices('/').map(|(slash, _)| slash + 1).chain([0]);
        starts.find_map(|start| strip_folder(&path[start..], &table.folder)).map(str::to_owned)
    };
    let (in_game, on_disk) =
        (file.mount.tree_path(file.file), join(&file.mount.absolute, &file.file.name));
    // The folder may have another name, where it holds the lists.
    let beside = project.mounts().find_map(|mount| {
        let list = mount.index.iter().find(|it| ends_with_names(&it.name, &table.stored))?;
        let folder = paths::parent(&mount.tree_path(list)).to_owned();
        Some(if folder.is_empty() { &in_game } else { strip_folder(&in_game, &folder)? }.to_owned())
    });
    let is_hd =
        |path: &String| names.disc_folders.iter().any(|it| strip_folder(path, it).is_some());
    Some((table, beside.or_else(|| below(&on_disk)).filter(is_hd)?))
}

fn find<'a>(project: &'a Project, name: &str) -> Result<Option<Rebuilt<'a>>, Error> {
    let found =
        all_files(project).find(|it| project.is_tree() && ends_with_names(&it.2.name, name));
    found.map(|(mount, _, file)| Rebuilt::read(project, mount, file)).transpose()
}

/// A list whose records have `width` fields, with the new sizes.
fn updated(list: &[u8], width: usize, resized: &[Resized]) -> Vec<u8> {
    let mut fields: Vec<_> = list.split(|&byte| byte == 0).map(<[u8]>::to_vec).collect();
    let spell = |size: usize| size.to_string().into_bytes();
    let find = |path: &[u8]| {
        resized.iter().find(|it| ends_with_names(&String::from_utf8_lossy(path), &it.path))
    };
    for record in fields.chunks_exact_mut(width) {
        match record {
            // Tools disagree on which size a compressed archive has here, so the old entry decides.
            [path, size] if let Some(Resized { old, new, .. }) = find(path) => {
                *size = spell(new[usize::from(*size == spell(old[1]) && old[0] != old[1])]);
            }
            [stored, decoded, saving, path] if let Some(Resized { new, .. }) = find(path) => {
                let percent = 100.0 * (1.0 - new[0] as f64 / new[1] as f64);
                (*stored, *decoded, *saving) =
                    (spell(new[0]), spell(new[1]), format!("{percent:.1}%").into());
            }
            _ => {}
        }
    }
    fields.join(&0)
}
