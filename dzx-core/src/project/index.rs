//! Lists the files of a mount in order, and tells which of them the game would load.

use std::{borrow::Cow, sync::OnceLock};

use super::{backups, path_info::PathInfo};
use crate::{
    files::{
        PathKind, disc,
        paths::{self, Distinct},
    },
    formats::names::{self, GAMES, strip_folder},
};

#[derive(Clone, Default)]
pub(super) struct GameFile {
    /// Below the mount, with `/` between names.
    pub name: String,
    /// Its index in [`Mount::files`].
    pub stored: usize,
    /// How much of `name` is the folder that stands for a disc's root.
    pub root: usize,
    /// Its path in a dumped tree, where that is not just the end of `name`.
    pub renamed: Option<String>,
    pub status: Status,
    pub is_unsaved: bool,
    pub info: OnceLock<PathInfo>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Status {
    #[default]
    Scanned,
    /// It lies outside the game's stage folders.
    Elsewhere,
    /// The game would not load it.
    Backup,
}

impl GameFile {
    /// Its path in a dumped tree of its own mount.
    pub fn own_path(&self) -> &str {
        self.renamed.as_deref().unwrap_or(&self.name[self.root..])
    }
}

pub(super) fn game_file(stored: usize, name: &str, kind: PathKind) -> GameFile {
    let on_disc = disc::extraction::strip_root(name).filter(|_| kind == PathKind::Folder);
    let root = name.len() - on_disc.unwrap_or(name).len();
    GameFile { name: name.to_owned(), stored, root, ..GameFile::default() }
}

pub(super) fn index(names: &[String], kind: PathKind) -> Vec<GameFile> {
    let mut files: Vec<_> =
        names.iter().enumerate().map(|(at, name)| game_file(at, name, kind)).collect();
    if kind == PathKind::File {
        return files;
    }
    files.sort_unstable_by(|a, b| {
        natural_order(&a.name[a.root..], &b.name[b.root..])
            .then_with(|| (&a.name, a.stored).cmp(&(&b.name, b.stored)))
    });
    // A game has thousands of archives of models and sounds, which need not be unpacked.
    let known =
        GAMES.iter().flat_map(|(_, names)| names.disc_folders.iter().chain(&names.hd_folders));
    let within =
        |file: &GameFile, folder: &str| strip_folder(&file.name[file.root..], folder).is_some();
    let folders: Vec<_> =
        known.filter(|folder| files.iter().any(|file| within(file, folder))).collect();
    let mut distinct = Distinct::default();
    for file in &mut files {
        let top = |folder: &&String| within(file, folder.split('/').next().unwrap_or_default());
        let in_game = !folders.is_empty()
            && (kind == PathKind::Image || file.root > 0 || folders.iter().any(top));
        if in_game
            && !folders.iter().any(|folder| within(file, folder))
            && !names::is_layout(names::strip_text(&file.name).unwrap_or(&file.name))
        {
            file.status = Status::Elsewhere;
        }
        if let Cow::Owned(renamed) = distinct.claim(paths::portable(&file.name[file.root..])) {
            file.renamed = Some(renamed);
        }
    }
    if kind == PathKind::Folder {
        let mut scanned: Vec<_> =
            files.iter_mut().filter(|file| file.status == Status::Scanned).collect();
        for backup in backups::among(&Vec::from_iter(scanned.iter().map(|file| &*file.name))) {
            scanned[backup].status = Status::Backup;
        }
    }
    files
}

/// Orders `Room2` before `Room10`.
fn natural_order(a: &str, b: &str) -> std::cmp::Ordering {
    let (a, b) = (a.as_bytes(), b.as_bytes());
    let shared = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let start = shared - a[..shared].iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    let digits =
        |name: &[u8]| name[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    match (digits(a), digits(b)) {
        (in_a @ 1.., in_b @ 1..) if in_a != in_b => in_a.cmp(&in_b),
        _ => a[start..].cmp(&b[start..]),
    }
}
