//! One opened path: its files in order, and what their names tell.

use std::{
    borrow::Cow,
    collections::HashMap,
    fmt,
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex, MutexGuard, OnceLock, PoisonError,
        atomic::{AtomicUsize, Ordering},
    },
};

use super::{
    Document, Filter, Location, Manifest, OpenOptions, Storage, backups,
    index::{GameFile, Status, game_file, index},
    path_info::PathInfo,
};
use crate::{
    Game, Kind,
    diagnostic::Error,
    files::{
        self, Files, PathKind, Stored, disc,
        folder::Folder,
        memory::Memory,
        paths::{self, join, slashed},
    },
    formats::{
        MemberKinds,
        names::{self, strip_folder},
        text,
    },
};

#[derive(Clone)]
pub(super) struct Mount {
    /// Tells its locations from those of the other mounts in this process.
    pub id: usize,
    pub path: PathBuf,
    pub kind: PathKind,
    pub files: Arc<dyn Files>,
    /// In the order of their paths.
    pub index: Vec<GameFile>,
    pub options: OpenOptions,
    pub disc_id: Option<String>,
    pub disc_game: Option<Game>,
    /// The folder or image that holds its files, as it was given.
    shown: String,
    /// The same from the root, since those names may tell a stage. Empty for an image.
    pub absolute: String,
    pub placement: Placement,
    /// For a lone event list or collision under a name of the user's own, the kind that it says it is.
    declared_kind: Option<Kind>,
    pub is_whole_game: OnceLock<bool>,
    /// New contents for members, by the position of their file and their indexes within it.
    pub edited: HashMap<(usize, Vec<usize>), Arc<[u8]>>,
    /// It is a mod project.
    pub manifest: Option<Arc<Manifest>>,
    /// What the manifest's patches make is among its files.
    pub is_patched: bool,
    cache: Arc<Mutex<Cache>>,
}

/// All the members of some kinds in each file that has been loaded, by its position in the index.
type Cache = HashMap<(usize, MemberKinds), Vec<Arc<Document>>>;

/// Where a mod's files lie in their game, as far as their own paths do not say.
#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Placement {
    pub stage: Option<String>,
    pub room: Option<u8>,
    pub kind: Option<Kind>,
    /// A folder of the mod, and the folder of the game that it stands for. For a lone file, the
    /// second is the path of what it replaces.
    pub own_root: String,
    pub game_root: String,
    /// The mod's folder that stands for a disc's root, such as `files/`.
    pub disc_root: String,
    /// Nothing tells its stage.
    pub is_unknown: bool,
}

impl Mount {
    pub fn open(path: &Path, options: OpenOptions) -> Result<Self, Error> {
        let name = if files::is_stdin(path) { files::STDIN.as_ref() } else { path };
        let failed = |cause| files::error_at(name, cause);
        let (files, kind) = files::open(path, options.schemas).map_err(failed)?;
        let folder = if kind == PathKind::File { name.parent().unwrap_or(name) } else { name };
        let absolute = match kind == PathKind::Image || files::is_stdin(path) {
            true => String::new(),
            false => slashed(&paths::absolute(folder).map_err(|error| failed(error.into()))?),
        };
        Ok(Self::new(path, files, kind, slashed(folder), absolute, options))
    }

    pub fn new(
        path: &Path,
        files: Arc<dyn Files>,
        kind: PathKind,
        shown: String,
        absolute: String,
        options: OpenOptions,
    ) -> Self {
        static OPENED: AtomicUsize = AtomicUsize::new(0);
        let disc_id = disc::id(&*files);
        let disc_game = disc_id.as_deref().and_then(|id| {
            let ids = |game: Game| &options.schemas.game(game).about().disc_ids;
            Game::ALL.into_iter().find(|&game| ids(game).iter().any(|known| id.starts_with(known)))
        });
        Self {
            id: OPENED.fetch_add(1, Ordering::Relaxed),
            path: path.to_owned(),
            index: index(files.names(), kind),
            placement: Placement::default(),
            declared_kind: (kind == PathKind::File).then(|| declared_kind(&*files)).flatten(),
            is_whole_game: OnceLock::new(),
            edited: HashMap::new(),
            manifest: None,
            is_patched: false,
            cache: Arc::default(),
            kind,
            files,
            options,
            disc_id,
            disc_game,
            shown,
            absolute,
        }
    }

    /// The same files, taken to lie where `placement` says.
    pub fn placed(&self, placement: Placement) -> Self {
        let mut mount = self.clone();
        if placement != self.placement {
            mount.index.iter_mut().for_each(|file| file.info = OnceLock::new());
            (mount.placement, mount.cache) = (placement, Arc::default());
        }
        mount
    }

    /// Leaves out a mod's folder that lies within this one.
    pub fn without(self: &Arc<Self>, inner: &Path) -> Arc<Self> {
        let are_folders = self.kind == PathKind::Folder && inner.is_dir();
        let [own, other] = [&self.path, inner].map(paths::resolved);
        let Some(within) = other.strip_prefix(own).ok().filter(|_| are_folders) else {
            return self.clone();
        };
        let (mut mount, within) = (Self::clone(self), slashed(within));
        for file in mount.index.iter_mut().filter(|it| strip_folder(&it.name, &within).is_some()) {
            file.status = Status::Elsewhere;
        }
        Arc::new(mount)
    }

    /// The same place with other files.
    pub fn with_files(&self, files: Arc<dyn Files>) -> Self {
        let index = index(files.names(), self.kind);
        Self { files, index, edited: HashMap::new(), cache: Arc::default(), ..self.clone() }
    }

    pub fn with_unsaved(&self, unsaved: Vec<(String, Vec<u8>)>) -> Self {
        let mut mount = self.clone();
        for (name, _) in &unsaved {
            match mount.index.iter_mut().find(|file| file.name.eq_ignore_ascii_case(name)) {
                Some(file) => file.is_unsaved = true,
                // Last, so that the locations of the others stay as they are.
                None => mount.index.push(GameFile {
                    is_unsaved: true,
                    ..game_file(mount.index.len(), name, self.kind)
                }),
            }
        }
        Self { files: Arc::new(Memory::over(self.files.clone(), unsaved)), ..mount }
    }

    /// The same without the files of these names. The others get new locations.
    pub fn without_files(mut self, names: &[&str]) -> Self {
        if !names.is_empty() {
            self.index.retain(|file| !names.contains(&&*file.name));
            self.cache = Arc::default();
        }
        self
    }

    /// The new contents of a member of the file at this position, if it has any.
    pub fn edited(&self, file: usize, members: &[usize]) -> Option<&[u8]> {
        self.index[file]
            .is_unsaved
            .then(|| self.edited.get(&(file, members.to_vec())))?
            .map(|it| &**it)
    }

    /// For a lone file on disk, the other files of its stage that lie around it.
    pub fn neighbours(&self) -> Option<Self> {
        let file =
            self.index.first().filter(|file| !self.is_tree() && self.disk_path(file).is_some())?;
        let own = PathInfo::of(&[&self.absolute, &file.name]);
        let height = own.height.filter(|_| own.room.is_some() || own.kind == Some(Kind::Stage))?;
        // The name that tells the stage is its folder, or lies in its folder.
        let telling = self.absolute.rsplit('/').nth(height.wrapping_sub(1));
        let levels = height + usize::from(telling.is_none() || telling != own.stage.as_deref());
        let mut folder = self.path.clone();
        for _ in 0..levels {
            if folder.file_name().is_none() || !folder.pop() {
                folder.push("..");
            }
        }
        // Unpacked archives are a few folders deep.
        let depth = if levels == 1 { 0 } else { levels + 1 };
        let files = Arc::new(Folder::open(&Path::new(".").join(&folder), Some(depth)).ok()?);
        let absolute = slashed(&paths::absolute(&folder).ok()?);
        let mut mount =
            Self::new(&folder, files, PathKind::Folder, slashed(&folder), absolute, self.options);
        let is_text = |file: &GameFile| names::strip_text(&file.name).is_some();
        for other in &mut mount.index {
            let info = PathInfo::of(&[&mount.absolute, &other.name]);
            let is_sibling = (info.game, &info.stage) == (own.game, &own.stage)
                && is_text(other) == is_text(file)
                && (info.room, info.kind) != (own.room, own.kind)
                && (info.room.is_some() || info.kind == Some(Kind::Stage));
            if !is_sibling {
                other.status = Status::Elsewhere;
            }
        }
        mount.placement.stage.clone_from(&self.placement.stage);
        mount.is_whole_game = false.into();
        Some(mount)
    }

    pub fn is_tree(&self) -> bool {
        self.kind != PathKind::File
    }

    /// What messages call it.
    pub fn name(&self) -> String {
        if self.is_tree() { self.shown.clone() } else { self.show(&self.index[0]) }
    }

    /// The path to show for a file.
    pub fn show(&self, file: &GameFile) -> String {
        join(&self.shown, &file.name)
    }

    /// A file's path in the game. That of a lone file is empty, unless it replaces another.
    pub fn tree_path<'a>(&'a self, file: &'a GameFile) -> Cow<'a, str> {
        if self.is_tree() {
            self.game_path(file.own_path())
        } else {
            (&self.placement.game_root).into()
        }
    }

    /// The path in the game of what has this path in the mod.
    pub fn game_path<'a>(&self, own: &'a str) -> Cow<'a, str> {
        let Placement { own_root, game_root, .. } = &self.placement;
        rebase(own, own_root, game_root).unwrap_or(own.into())
    }

    /// The name that the mod would give to what has this path in the game, if it has a place for it.
    pub fn own_name(&self, in_game: &str) -> Option<String> {
        let Placement { own_root, game_root, disc_root, .. } = &self.placement;
        Some([&**disc_root, &rebase(in_game, game_root, own_root)?].concat())
    }

    /// The file with this path in the game.
    pub fn find(&self, path: &str) -> Option<&GameFile> {
        self.index.iter().find(|file| self.tree_path(file).eq_ignore_ascii_case(path))
    }

    pub fn info<'a>(&self, file: &'a GameFile) -> &'a PathInfo {
        file.info.get_or_init(|| self.member_info(file, ""))
    }

    pub fn member_info(&self, file: &GameFile, member: &str) -> PathInfo {
        let told = PathInfo::of(&[&self.absolute, &file.name, member]);
        let Placement { stage, room, kind, .. } = &self.placement;
        PathInfo {
            game: self.disc_game.or(told.game),
            stage: stage.clone().or(told.stage),
            room: told.room.or(room.filter(|_| told.kind != Some(Kind::Stage))),
            kind: self.declared_kind.or(told.kind).or(*kind),
            ..told
        }
    }

    /// The files that a scan looks at, each with its position.
    pub fn scanned(&self) -> impl Iterator<Item = (usize, &GameFile)> {
        self.index.iter().enumerate().filter(|(_, file)| file.status == Status::Scanned)
    }

    /// Whether a file could be or hold a selected layout, by its name.
    pub fn may_hold(&self, file: &GameFile, filter: &Filter) -> bool {
        // What could not be listed is reported whatever it might hold.
        let may_be_text = || {
            names::strip_text(&file.name).is_some()
                || self.disk_path(file).is_none() && self.files.disc().is_none()
        };
        if filter.storage == Some(Storage::Text) && self.is_tree() && !may_be_text() {
            false
        } else if filter.selection.room.is_none() && filter.selection.stage.is_none() {
            true
        } else if names::is_member(&file.name) {
            filter.fits(self.info(file))
        } else {
            filter.may_be_within(self.info(file))
        }
    }

    pub fn infos(&self) -> impl Iterator<Item = &PathInfo> {
        self.scanned().map(|(_, file)| self.info(file))
    }

    pub fn backups(&self) -> impl Iterator<Item = String> {
        let backups = self.index.iter().filter(|file| file.status == Status::Backup);
        backups.filter(|file| backups::may_hold_layouts(&file.name)).map(|file| self.show(file))
    }

    pub fn read(&self, file: &GameFile) -> Result<Vec<u8>, Error> {
        self.files.read(file.stored).map_err(|cause| Error::new(self.show(file), cause))
    }

    pub fn stored(&self, file: &GameFile) -> Stored {
        Stored { files: self.files.clone(), index: file.stored }
    }

    /// Whether it is a project that removes this path from the game.
    pub fn deletes(&self, path: &str) -> bool {
        self.manifest.as_ref().is_some_and(|manifest| manifest.deletes(path))
    }

    /// Whether it is a project that deletes or replaces this member of one of its own archives.
    pub fn hides(&self, location: &Location) -> bool {
        let path = location.tree_path();
        let replaces =
            |file: &GameFile| names::classify(file.own_path()).1.eq_ignore_ascii_case(path);
        let is_own_member = self.manifest.is_some() && location.member().is_some();
        is_own_member && (self.deletes(path) || self.index.iter().any(replaces))
    }

    /// Whether it is a project's copy of something in the game.
    pub fn is_copy(&self, file: &GameFile) -> bool {
        self.manifest.is_some() && !file.is_unsaved && self.disk_path(file).is_none()
    }

    pub fn disk_path(&self, file: &GameFile) -> Option<&Path> {
        self.files.disk_path(file.stored)
    }

    /// The folder that holds a file, even one that is not saved yet.
    pub fn folder_on_disk(&self, file: &GameFile) -> Option<PathBuf> {
        let is_on_disk = !self.absolute.is_empty();
        is_on_disk.then(|| Path::new(&self.absolute).join(paths::parent(&file.name)))
    }

    pub fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn invalidate(&self, path: &Path) {
        let is_it = |own: &Path| {
            own == path || own.file_name() == path.file_name() && paths::is_same_file(own, path)
        };
        self.cache().retain(|&(file, _), _| !self.disk_path(&self.index[file]).is_some_and(is_it));
    }
}

impl fmt::Debug for Mount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.fmt(f)
    }
}

fn declared_kind(files: &dyn Files) -> Option<Kind> {
    const HEAD: u64 = 4096;
    let name = files.names().first()?;
    if names::is_archive(name) || names::is_member(names::strip_text(name).unwrap_or(name)) {
        return None;
    }
    let head = files.read_range(0, 0..files.size(0).ok()?.min(HEAD)).ok()?;
    text::declared_kind(&head).filter(|kind| !kind.is_layout())
}

/// `path` with its leading folder `from` changed to `to`.
fn rebase<'a>(path: &'a str, from: &str, to: &str) -> Option<Cow<'a, str>> {
    let rest = if from.is_empty() { path } else { strip_folder(path, from)? };
    Some(if to.is_empty() { rest.into() } else { join(to, rest).into() })
}
