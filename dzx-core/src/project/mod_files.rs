//! The files of a mod project: those under `files/`, its program, and what its manifest copies
//! from the game.

use std::{collections::HashMap, io, path::Path, sync::Arc};

use super::{
    Manifest, Project,
    gltf_source::GltfSource,
    manifest::FILES,
    members::{self, Member},
    mount::Mount,
    source::PROGRAM,
};
use crate::{
    Game,
    diagnostic::{Cause, Error},
    files::{
        self, Files, Gathered, PathKind, Stamp, Stored,
        folder::Folder,
        paths::{self, join, slashed},
    },
    formats::{
        gltf,
        names::{classify, strip_folder},
    },
};

/// Lists the project in `folder`, which is a mod of `game`.
pub(super) fn mount(folder: &Path, manifest: Manifest, game: &Project) -> Result<Mount, Error> {
    mount_with(on_disk(folder, manifest.game, game)?, folder, manifest, game)
}

/// The same, with `gathered` as the project's own files.
pub(super) fn mount_with(
    mut gathered: Gathered,
    folder: &Path,
    manifest: Manifest,
    game: &Project,
) -> Result<Mount, Error> {
    let own = require_one_source_each(folder, &gathered)?;
    for [from, to] in &manifest.copy {
        let found = members::at(game, &from.path)?;
        if found.is_empty() {
            let why = format!("{} has no such file or member", game.name());
            return Err(manifest.error(from, why, members::nearest(game, &from.path)));
        }
        for Member { path, contents } in found {
            let name = join(FILES, &join(&to.path, strip_folder(&path, &from.path).unwrap_or("")));
            // What the project has of its own is an edit of the copy.
            if !own.contains_key(&name.to_lowercase()) {
                gathered.copy(name, contents);
            }
        }
    }
    let absolute = paths::absolute(folder).map_err(|error| files::error_at(folder, error))?;
    let (files, shown, absolute) = (Arc::new(gathered), slashed(folder), slashed(&absolute));
    let mut mount = Mount::new(folder, files, PathKind::Folder, shown, absolute, game.options());
    mount.placement.disc_root = format!("{FILES}/");
    mount.disc_game = Some(manifest.game);
    // However much it changes, what it lacks comes from the game.
    mount.is_whole_game = false.into();
    mount.manifest = Some(Arc::new(manifest));
    Ok(mount)
}

fn on_disk(folder: &Path, game: Game, under: &Project) -> Result<Gathered, Error> {
    let (mut gathered, root) = (Gathered::default(), folder.join(FILES));
    match Folder::open(&root, None) {
        Ok(files) => {
            let files: Arc<dyn Files> = Arc::new(files);
            for (index, name) in files.names().iter().enumerate() {
                let (name, stored) = (join(FILES, name), Stored { files: files.clone(), index });
                let Some(built) = GltfSource::of(&name, stored.clone(), game, under) else {
                    if gltf::strip_extension(&name).and(members::holder(&name)).is_some() {
                        let why = "no game reads glTF; to build collision from it, name it after that, as in room.dzb.glb, or else move it out of `files`";
                        return Err(files::error_at(&folder.join(name), Cause::refused(why)));
                    }
                    gathered.link(name, stored);
                    continue;
                };
                for (index, name) in built.names().iter().enumerate() {
                    gathered.link(name.clone(), Stored { files: built.clone(), index });
                }
            }
        }
        // Git keeps no empty folder.
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        Err(error) => return Err(files::error_at(&root, error)),
    }
    let program = folder.join(PROGRAM);
    if Stamp::of(&program).is_some() {
        let files = Arc::new(Folder::of_file(PROGRAM.into(), &program));
        gathered.link(PROGRAM.into(), Stored { files, index: 0 });
    }
    Ok(gathered)
}

/// Refuses a file beside its text, and names that differ only in letter case. Gives each file by
/// what it becomes, in lower case.
fn require_one_source_each(
    folder: &Path,
    files: &dyn Files,
) -> Result<HashMap<String, usize>, Error> {
    let on_disk = |file: usize| {
        files.built_from(file).map_or_else(|| files.names()[file].clone(), |it| join(FILES, it))
    };
    let mut sources = HashMap::new();
    for (index, name) in files.names().iter().enumerate() {
        if let Some(other) = sources.insert(classify(name).1.to_lowercase(), index) {
            let [first, second] =
                [on_disk(index).min(on_disk(other)), on_disk(index).max(on_disk(other))];
            let first = slashed(&folder.join(first));
            let why = format!("it and {first} are one file of the game; keep only one of them");
            return Err(files::error_at(&folder.join(second), Cause::refused(why)));
        }
    }
    Ok(sources)
}
