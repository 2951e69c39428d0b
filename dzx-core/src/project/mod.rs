//! A game with any mods over it, and the only code that loads its files.
//!
//! ```no_run
//! use dzx_core::Project;
//!
//! let project = Project::open("sea/Room44.arc")?;
//! let mut room = project.single()?;
//! // ... change `room.layout` ...
//! project.save(&mut room)?;
//! # Ok::<(), dzx_core::Error>(())
//! ```

pub(crate) mod assets;
mod backups;
mod cache;
pub mod contents;
mod document;
mod gltf_source;
mod index;
mod location;
mod loose_collision;
mod loose_members;
pub(crate) mod manifest;
pub(crate) mod member_change;
pub(crate) mod members;
pub(crate) mod mod_files;
mod mount;
pub(crate) mod ocarina_assets;
mod origin;
pub(crate) mod other_files;
pub(crate) mod overlay;
mod pairing;
mod path_info;
mod placement;
mod room_collision;
mod save;
mod scan;
mod select;
pub(crate) mod source;
mod stages;
pub(crate) mod user_game;
mod whole_game;

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
    sync::Arc,
};

pub(crate) use document::Siblings;
pub use document::{Change, Document, Loaded};
pub use location::Location;
pub use manifest::Manifest;
pub use member_change::MemberChange;
use mount::Mount;
pub use origin::Origin;
pub use other_files::OtherDifference;
pub(crate) use overlay::{Compared, Reading, Version};
pub(crate) use path_info::{PathInfo, leading_id};
pub use save::{Destination, outputs::OutputForm};
pub(crate) use save::{
    assemble::{Assembly, Target},
    outputs, riivolution, room_lists, view,
};
pub use scan::Found;
pub(crate) use select::Storage;
pub use select::{Filter, Room, Selection};
pub(crate) use stages::stages;

use crate::{
    Game, Schemas,
    diagnostic::{Cause, Error, Remedy, words::some_of},
    files::{PathKind, Plan, WriteOptions, Written, memory::Memory, rom::Rom},
    formats::{MemberKind, MemberKinds, names},
};

/// How the layouts of a project are read.
#[derive(Clone, Copy, Debug, Default)]
pub struct OpenOptions {
    /// What their bytes mean.
    pub schemas: Schemas,
    /// The game, if it is not to be told from the disc id, the names and the bytes.
    pub game: Option<Game>,
}

/// The layouts at a path: a loose one, its text, an archive, a folder, a disc image or a ROM; and
/// the game that lies [under](Self::over) them, if they are a mod.
///
/// Opening it lists its files, and nothing is read until it is asked for. It is cheap to clone, and
/// clones share what has been loaded.
#[derive(Clone, Debug)]
pub struct Project {
    top: Arc<Mount>,
    /// The rest of a lone file's stage, which is only read.
    neighbours: Option<Arc<Mount>>,
    baseline: Option<Arc<Self>>,
    filter: Filter,
    /// By tree path, what an editor has in memory in the place of some members.
    edited: Arc<HashMap<String, Arc<Document>>>,
}

/// Opening, and other views of the same files.
impl Project {
    /// Opens a file, folder or disc image with the built-in schemas. `-` is standard input. A folder
    /// with a [`Manifest`] is opened as by [`open_mod`](Self::open_mod).
    ///
    /// # Errors
    /// The path cannot be read, or is an image that is damaged or not supported.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_with(path, OpenOptions::default())
    }

    /// Like [`open`](Self::open), with other schemas or a game that is not to be guessed.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn open_with(path: impl AsRef<Path>, options: OpenOptions) -> Result<Self, Error> {
        match Manifest::folder_of(path.as_ref()) {
            Some(folder) => Self::open_mod(folder, None, options),
            None => Mount::open(path.as_ref(), options).map(Self::of),
        }
    }

    /// Opens a mod project: its game, with its `files/` over that. Edits that are written in place go
    /// there as text. Its patches have not run; [`mods::patched`](crate::mods::patched) does that.
    ///
    /// Without a `game`, that is the one which `DZX_GAME` names, or else the user's setting.
    ///
    /// # Errors
    /// The manifest has mistakes, the game is missing or is another, or two files stand for one.
    pub fn open_mod(
        folder: &Path,
        game: Option<&Path>,
        options: OpenOptions,
    ) -> Result<Self, Error> {
        let manifest = Manifest::open(folder)?;
        Self::of_mod(folder, manifest, &user_game::open(folder, game, options)?)
    }

    pub(crate) fn of_mod(folder: &Path, manifest: Manifest, game: &Self) -> Result<Self, Error> {
        user_game::require(game, &manifest)?;
        let game = Self { top: game.top.without(folder), ..game.clone() };
        let top = mod_files::mount(folder, manifest, &game)?;
        Ok(Self { baseline: Some(Arc::new(game)), ..Self::of(top) })
    }

    /// The same, with its own files listed and read afresh, as is needed once some have come or gone.
    /// What has been loaded from the game under it is kept.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn reopen(&self) -> Result<Self, Error> {
        let path = self.path();
        let top = match self.manifest().and(self.baseline()) {
            Some(game) => Self::of_mod(path, Manifest::open(path)?, &game.whole())?.top,
            None => Arc::new(Mount::open(path, self.options())?.placed(self.top.placement.clone())),
        };
        Ok(Self { top, ..self.clone() })
    }

    /// One file that is already in memory. `name` serves as its path.
    pub fn from_bytes(name: &str, bytes: Vec<u8>, options: OpenOptions) -> Self {
        let files = Arc::new(Memory::new([(name.to_owned(), bytes)]));
        Self::of(Mount::new(
            name.as_ref(),
            files,
            PathKind::File,
            String::new(),
            String::new(),
            options,
        ))
    }

    fn of(mount: Mount) -> Self {
        let (top, filter) = (Arc::new(mount), Filter::default());
        let project =
            Self { top, neighbours: None, baseline: None, filter, edited: Arc::default() };
        // A folder of nothing but event lists or collision means those, as one such file does.
        let has_layouts = project.manifest().is_some()
            || project.top.scanned().any(|(_, file)| {
                let name = names::strip_text(&file.name).unwrap_or(&file.name);
                names::is_archive(name) || names::is_layout(name)
            });
        match project.is_tree() && has_layouts {
            true => project,
            false => project.including(project.loose_kinds()),
        }
    }

    /// The game with this mod over it: each of its layouts takes the place of the game's, and the
    /// others are read from the game, which is never written to. Where its paths do not tell a
    /// stage or room, such as for a lone `Room0.arc`, `hint` does.
    #[must_use]
    pub fn over(&self, game: &Self, hint: &Selection) -> Self {
        match &self.baseline {
            Some(own) => self.without_baseline().over(&own.over(game, hint), hint),
            None => {
                let game = &game.including(self.filter.included.iter());
                let top = Arc::new(self.top.placed(placement::find(self, game, hint, true)));
                Self {
                    top,
                    neighbours: None,
                    baseline: Some(Arc::new(Self {
                        top: game.top.without(self.path()),
                        ..game.clone()
                    })),
                    ..self.clone()
                }
            }
        }
    }

    /// The same, with the stages, rooms and paths that its files have in `game`, for comparing the two.
    pub(crate) fn placed_in(&self, game: &Self, hint: &Selection) -> Self {
        let placement = self.baseline.is_none().then(|| placement::find(self, game, hint, false));
        let top = placement.map_or_else(|| self.top.clone(), |it| Arc::new(self.top.placed(it)));
        Self { top, neighbours: None, ..self.clone() }
    }

    /// Its own files, without the game under them.
    #[must_use]
    pub fn without_baseline(&self) -> Self {
        Self { baseline: None, ..self.clone() }
    }

    /// A mod project as it would be with nothing under `files/`.
    pub(crate) fn without_own_files(&self) -> Result<Self, Error> {
        let Some((manifest, game)) = self.manifest().zip(self.baseline()) else {
            return Ok(self.clone());
        };
        let top = mod_files::mount_with(Default::default(), self.path(), manifest.clone(), game)?;
        Ok(Self { top: Arc::new(top), ..self.clone() })
    }

    /// A mod project's own files over this game.
    pub(crate) fn with_baseline(&self, game: &Self) -> Self {
        Self { baseline: Some(Arc::new(game.clone())), ..self.clone() }
    }

    /// Leaves out a folder that an earlier run wrote within this one, which is not part of the game.
    #[must_use]
    pub fn without_output(self, output: &Path) -> Self {
        let is_output = crate::files::Ledger::load(output, None).exists();
        if is_output { Self { top: self.top.without(output), ..self } } else { self }
    }

    /// Leaves out the layouts that are not selected. Files that cannot hold one are never read.
    #[must_use]
    pub fn narrow(self, selection: &Selection) -> Self {
        let filter = self.filter(selection).stored_as(self.filter.storage);
        self.filtered(&filter.of_kinds(self.filter.included))
    }

    /// The same, with the members of these kinds too. At first a project shows only layouts.
    #[must_use]
    pub fn including(&self, kinds: impl IntoIterator<Item = MemberKind>) -> Self {
        self.of_kinds(self.filter.included.iter().chain(kinds))
    }

    /// The same, with the members of these kinds alone.
    #[must_use]
    pub fn of_kinds(&self, kinds: impl IntoIterator<Item = MemberKind>) -> Self {
        let included = MemberKinds::from_iter(kinds);
        let baseline = self.baseline().map(|game| Arc::new(game.of_kinds(included.iter())));
        Self { baseline, filter: self.filter.clone().of_kinds(included), ..self.clone() }
    }

    pub(crate) fn included(&self) -> impl Iterator<Item = MemberKind> + use<> {
        self.filter.included.iter()
    }

    /// The kinds of its own files that are in no archive, such as text. A file may count as a layout
    /// for want of a better name.
    pub(crate) fn loose_kinds(&self) -> impl Iterator<Item = MemberKind> + use<> {
        MemberKinds::from_iter(self.top.infos().map(|info| info.kind.into())).iter()
    }

    /// The same, no longer narrowed.
    pub(crate) fn whole(&self) -> Self {
        self.filtered(&Filter::default().of_kinds(self.filter.included))
    }

    /// Only the layouts that are stored in this way.
    pub(crate) fn only(&self, storage: Storage) -> Self {
        self.filtered(&self.filter.clone().stored_as(Some(storage)))
    }

    fn filtered(&self, filter: &Filter) -> Self {
        let baseline = self.baseline.as_ref().map(|game| Arc::new(game.filtered(filter)));
        Self { baseline, filter: filter.clone(), ..self.clone() }
    }

    /// A lone file together with the other files of its stage that lie around it. Where a game
    /// lies under it, that has them instead.
    pub(crate) fn with_neighbours(&self) -> Self {
        match &self.baseline {
            _ if self.neighbours.is_some() => self.clone(),
            Some(game) if game.is_tree() => self.clone(),
            game => Self {
                neighbours: self.top.neighbours().map(Arc::new),
                baseline: game.as_ref().map(|game| Arc::new(game.with_neighbours())),
                ..self.clone()
            },
        }
    }

    /// The same for an Ocarina of Time scene or room, which says little without the rest of its scene.
    pub(crate) fn with_its_scene(&self) -> Self {
        let is_scene =
            |file: &index::GameFile| self.top.info(file).game == Some(Game::OcarinaOfTime);
        if !self.is_tree() && self.top.index.iter().all(is_scene) {
            self.with_neighbours()
        } else {
            self.clone()
        }
    }

    /// The same with other contents for some files, such as an editor's unsaved buffers. Each is
    /// given by its path below the project's folder, and may be new.
    #[must_use]
    pub fn with_unsaved(&self, files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Self {
        Self { top: Arc::new(self.top.with_unsaved(files.into_iter().collect())), ..self.clone() }
    }

    /// The same as if these changes had been written. Its layouts keep their locations.
    #[must_use]
    pub fn with_changes(&self, changes: &[Change]) -> Self {
        let mut top = self.top.clone();
        for Change { location, bytes, .. } in changes.iter().filter(|it| self.holds(&it.location)) {
            let (mount, at) = (Arc::make_mut(&mut top), &location.0);
            mount.index[at.file].is_unsaved = true;
            mount.edited.insert((at.file, at.members.clone()), bytes[..].into());
        }
        let baseline = self.baseline.as_ref().map(|game| Arc::new(game.with_changes(changes)));
        Self { top, baseline, ..self.clone() }
    }

    /// The same, but a layout of the game that changes becomes the mod's own, as saving makes it.
    pub(crate) fn with_changes_stored(&self, changes: &[Change]) -> Self {
        let is_packed = |it: &Change| self.holds(&it.location) && it.location.member().is_some();
        let (packed, loose): (Vec<_>, Vec<_>) = changes.iter().cloned().partition(is_packed);
        let file = |Change { location, bytes, .. }| {
            let name = self.holds(&location).then(|| self.top.index[location.0.file].name.clone());
            Some((name.or_else(|| self.top.own_name(location.tree_path()))?, bytes))
        };
        let project = self.with_changes(&packed);
        if loose.is_empty() {
            project
        } else {
            project.with_unsaved(loose.into_iter().filter_map(file))
        }
    }

    /// The same, with these documents in the place of those that have their tree paths, whenever
    /// documents are loaded. Unlike [`with_changes`](Self::with_changes) it parses nothing again, and
    /// leaves the game under a mod as it is; but a scan does not see them.
    pub(crate) fn with_documents(&self, edited: HashMap<String, Arc<Document>>) -> Self {
        Self { edited: Arc::new(edited), ..self.clone() }
    }

    /// A mod project with what its patches make. No edit to it can be stored.
    pub(crate) fn with_patches_run(&self, changes: &[Change]) -> Self {
        let mut project = self.with_changes_stored(changes);
        Arc::make_mut(&mut project.top).is_patched = true;
        project
    }
}

/// What it is.
impl Project {
    /// The path that it was opened with.
    pub fn path(&self) -> &Path {
        &self.top.path
    }

    /// What messages call it.
    pub(crate) fn name(&self) -> String {
        self.top.name()
    }

    /// The paths that it reads, which no output may replace.
    pub(crate) fn inputs(&self) -> Vec<PathBuf> {
        self.stack()
            .map(|it| it.path().to_owned())
            .filter(|it| !crate::files::is_stdin(it))
            .collect()
    }

    /// The game of a mod project, which nothing may be written into.
    pub(crate) fn games(&self) -> Vec<PathBuf> {
        Vec::from_iter(self.manifest().and(self.baseline()).map(|game| game.path().to_owned()))
    }

    /// What its `dzx.ron` says, if it is a mod project.
    pub fn manifest(&self) -> Option<&Manifest> {
        self.top.manifest.as_deref()
    }

    /// The manifest and the game of a mod project.
    pub(crate) fn require_mod(&self) -> Result<(&Manifest, &Self), Error> {
        let no_project = || self.error(Cause::refused("it is no project; `dzx init` makes one"));
        self.manifest().zip(self.baseline()).ok_or_else(no_project)
    }

    pub(crate) fn is_patched(&self) -> bool {
        self.top.is_patched
    }

    /// The options that it was opened with.
    pub fn options(&self) -> OpenOptions {
        self.top.options
    }

    /// The game that it is laid [over](Self::over).
    pub fn baseline(&self) -> Option<&Self> {
        self.baseline.as_deref()
    }

    /// The last of its baselines, or else itself.
    pub(crate) fn game(&self) -> &Self {
        self.stack().last().unwrap_or(self)
    }

    /// Itself, and then each baseline under it.
    pub(crate) fn stack(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |project| project.baseline())
    }

    fn mounts(&self) -> impl Iterator<Item = &Mount> {
        self.stack().flat_map(|it| [&it.top].into_iter().chain(&it.neighbours)).map(|it| &**it)
    }

    /// The id of a disc or of an extracted one, such as `GZLE01`.
    pub fn disc_id(&self) -> Option<&str> {
        self.mounts().find_map(|mount| mount.disc_id.as_deref())
    }

    /// Whether its path is a folder or an image, and not one layout or archive.
    pub fn is_tree(&self) -> bool {
        self.top.is_tree()
    }

    /// Whether all of its own files are RON or JSON by their names, or come from a pipe.
    pub(crate) fn is_only_text(&self) -> bool {
        let is_text = |file: &index::GameFile| names::strip_text(&file.name).is_some();
        crate::files::is_stdin(self.path()) || self.top.index.iter().all(is_text)
    }

    pub(crate) fn is_image(&self) -> bool {
        self.top.kind == PathKind::Image
    }

    pub(crate) fn rom(&self) -> Option<&Rom> {
        self.top.files.rom()
    }

    /// Whether it has been [narrowed](Self::narrow).
    pub fn is_narrowed(&self) -> bool {
        *self.selection() != Selection::default()
    }

    pub(crate) fn selection(&self) -> &Selection {
        &self.filter.selection
    }

    /// Whether a scan sees all of a game: it is not narrowed, and is or lies over a disc, a whole
    /// extracted disc, or a folder with the stage file and the rooms of every stage that a game uses.
    pub fn is_whole_game(&self) -> bool {
        !self.is_narrowed() && self.mounts().any(whole_game::is_whole)
    }

    /// Whether it is a mod whose place in its baseline nothing tells.
    pub(crate) fn is_unplaced(&self) -> bool {
        self.top.placement.is_unknown
    }

    /// The location of the loose layout or text that is its own file with this name.
    pub(crate) fn location_of(&self, name: &str) -> Option<Location> {
        let file = self.top.index.iter().position(|it| it.name.eq_ignore_ascii_case(name))?;
        let filter = Filter::default().of_kinds(MemberKind::ALL.into_iter().collect());
        Some(scan::walk(&self.top, file, &filter, &|_| Ok(())).0.pop()?.ok()?.0)
    }

    /// Whether the layout is in its own files.
    pub fn holds(&self, location: &Location) -> bool {
        location.0.mount == self.top.id
    }

    /// The tree path that a layout of its own has when it is opened without its game.
    pub(crate) fn own_path(&self, location: &Location) -> String {
        let (file, member) =
            (&self.top.index[location.0.file], &location.0.tree[location.0.tree_member_start..]);
        let outer = if self.is_tree() { file.own_path() } else { "" };
        crate::files::paths::join(names::strip_text(outer).unwrap_or(outer), member)
    }

    /// The path that a layout has once an edit to it is stored in place: the mod's, not the game's.
    pub fn stored_path(&self, location: &Location) -> String {
        let extension = if self.gains_text(location) { ".ron" } else { "" };
        let is_new = !self.holds(location) || self.gains_text(location);
        self.top.own_name(location.tree_path()).filter(|_| is_new).map_or_else(
            || location.to_string(),
            |name| crate::files::paths::join(&self.name(), &name) + extension,
        )
    }

    /// Whether it is a mod project that has no file of its own for the layout.
    pub(crate) fn gains_text(&self, location: &Location) -> bool {
        self.manifest().is_some()
            && (!self.holds(location) || self.top.is_copy(&self.top.index[location.0.file]))
    }

    pub(crate) fn disc_game(&self) -> Option<Game> {
        self.mounts().find_map(|mount| mount.disc_game)
    }

    /// Whether an edit to the layout could be stored. A folder gains the game's files that change.
    pub(crate) fn can_store(&self, location: &Location) -> bool {
        self.holds(location) || self.is_tree()
    }

    /// Whether the layout was only read because it lies beside a lone room.
    pub(crate) fn is_only_context(&self, location: &Location) -> bool {
        self.is_neighbour(location)
            && self.top.index.iter().all(|file| self.top.info(file).room.is_some())
    }

    /// Whether the layout was read because it lies beside a lone file.
    pub(crate) fn is_neighbour(&self, location: &Location) -> bool {
        self.stack().flat_map(|it| &it.neighbours).any(|it| it.id == location.0.mount)
    }

    /// The files that it has and the game would not load, such as `Room0 - Copy.arc`. No scan reads them.
    pub fn passed_over(&self) -> Vec<String> {
        self.top.backups().collect()
    }

    /// A test of locations, for narrowing a report while still reading everything.
    pub fn filter(&self, selection: &Selection) -> Filter {
        let filter = Filter::new(selection, self.stage_names(), self.options().schemas);
        filter.of_kinds(self.filter.kinds())
    }

    pub(crate) fn stage_names(&self) -> impl Iterator<Item = &str> {
        self.mounts().flat_map(Mount::infos).filter_map(|info| info.stage.as_deref())
    }

    /// The rooms that have a file or an archive, by stage in lower case, told from names alone.
    pub(crate) fn rooms(&self) -> HashMap<String, HashSet<u8>> {
        let mut rooms = HashMap::<_, HashSet<_>>::new();
        let mounts = if overlay::stands_alone(self) { 1 } else { usize::MAX };
        let files =
            self.mounts().take(mounts).flat_map(|it| it.scanned().map(move |file| (it, file.1)));
        let is_kept = |(mount, file): &(&Mount, &index::GameFile)| {
            mount.id == self.top.id || !self.top.deletes(&mount.tree_path(file))
        };
        for info in files.filter(is_kept).map(|(mount, file)| mount.info(file)) {
            info.stage
                .as_ref()
                .inspect(|stage| rooms.entry(stage.to_lowercase()).or_default().extend(info.room));
        }
        rooms
    }
}

/// Reading and writing.
impl Project {
    /// Calls `visit` with every layout, on all cores, and keeps none of them in memory.
    ///
    /// The results are in the order of the paths. A file that cannot be read gives an error and
    /// stops nothing. Where there is no layout there is one error, so the list is never empty.
    pub fn scan<T: Send>(
        &self,
        visit: impl Fn(&Found) -> Result<T, Error> + Sync,
    ) -> Vec<Result<T, Error>> {
        let mut results = self.scan_any(visit);
        if results.is_empty() {
            results.push(Err(self.nothing_found()));
        }
        results
    }

    /// As [`scan`](Self::scan), with no error for finding nothing.
    pub(crate) fn scan_any<T: Send>(
        &self,
        visit: impl Fn(&Found) -> Result<T, Error> + Sync,
    ) -> Vec<Result<T, Error>> {
        let read = |mount: &Mount, file, filter: &Filter| scan::walk(mount, file, filter, &visit).0;
        let found = overlay::current(self, &|_, _| true, &read);
        found.into_iter().map(|result| result.map(|(_, value)| value)).collect()
    }

    /// As [`scan_any`](Self::scan_any), for what has this path in the game or lies within it.
    pub(crate) fn scan_at<T: Send>(
        &self,
        path: &str,
        visit: impl Fn(&Found) -> Result<T, Error> + Sync,
    ) -> Vec<Result<T, Error>> {
        let holds = |mount: &Mount, file: &index::GameFile| {
            manifest::is_within(path, &mount.tree_path(file))
        };
        let visit = |found: &Found| {
            manifest::is_within(found.location().tree_path(), path)
                .then(|| visit(found))
                .transpose()
        };
        let read = |mount: &Mount, file, filter: &Filter| scan::walk(mount, file, filter, &visit).0;
        let found = overlay::current(self, &holds, &read).into_iter();
        found.filter_map(|result| result.map(|(_, value)| value).transpose()).collect()
    }

    /// Parses every layout. A file is read once, until it is written or [invalidated](Self::invalidate).
    pub fn load(&self) -> Loaded {
        let mut loaded = self.load_only(Reading::default());
        if loaded.documents.is_empty() && loaded.errors.is_empty() {
            loaded.errors.push(self.nothing_found());
        }
        loaded
    }

    /// As [`load`](Self::load), with no error for finding nothing.
    pub(crate) fn load_only(&self, reading: Reading) -> Loaded {
        let mut loaded = overlay::load(self, reading);
        for document in &mut loaded.documents {
            self.edited.get(document.location.tree_path()).inspect(|&it| *document = it.clone());
        }
        loaded
    }

    /// Every layout, with what the baseline has in its place.
    pub(crate) fn versions(&self, reading: Reading) -> Compared {
        // Collision is then among the siblings, and no document of its own.
        let is_shown = |&kind: &MemberKind| !reading.siblings || kind != MemberKind::Collision;
        let shown = self.of_kinds(self.included().filter(is_shown));
        let Compared { versions, errors } = match shown.baseline() {
            Some(game) => overlay::compare(&shown.without_baseline(), game, reading),
            None => {
                let Loaded { documents, errors } = overlay::load(&shown, reading);
                Compared { versions: documents.into_iter().map(Version::Kept).collect(), errors }
            }
        };
        let edit = |version: Version| match version
            .current()
            .and_then(|it| self.edited.get(it.location.tree_path()))
        {
            Some(new) => version.edited(new.clone()),
            None => version,
        };
        let mut compared = Compared { versions: versions.into_iter().map(edit).collect(), errors };
        if reading.siblings {
            loose_collision::attach(self, reading, &mut compared);
            loose_members::attach(self, &mut compared.versions);
        }
        compared
    }

    /// What lies beside a layout; for a mod's text or loose layout, beside the one that it replaces.
    pub(crate) fn siblings(&self, location: &Location) -> Result<Arc<Siblings>, Error> {
        overlay::siblings(self, location)
    }

    /// The file with this path on the disc, from the mod or else from its game.
    pub(crate) fn game_file(&self, path: &str) -> Option<Result<Vec<u8>, Error>> {
        self.mounts().find_map(|mount| Some(mount.read(mount.find(path)?)))
    }

    /// Forgets what was loaded from one file, which has changed on disk.
    pub fn invalidate(&self, path: &Path) {
        self.mounts().for_each(|mount| mount.invalidate(path));
    }

    /// Frees all that has been loaded.
    pub(crate) fn forget(&self) {
        self.mounts().for_each(|mount| mount.cache().clear());
    }

    /// The only layout, read afresh.
    ///
    /// # Errors
    /// There is none, there are several, or a file cannot be read.
    pub fn single(&self) -> Result<Document, Error> {
        let documents: Vec<_> =
            self.scan(|found| found.document()).into_iter().collect::<Result<_, _>>()?;
        let only = <[_; 1]>::try_from(documents).map(|[only]| only);
        only.map_err(|all| self.several(all.iter().map(|document| &document.location)))
    }

    /// The files that these changes make. `docs/reference/sources.md` has the rules for each destination.
    ///
    /// # Errors
    /// The destination does not suit the project, or an archive cannot take a change.
    pub fn plan(
        &self,
        changes: &[Change],
        to: &Destination,
        options: &WriteOptions,
    ) -> Result<Plan, Error> {
        save::plan(self, changes, &[], to, options)
    }

    /// Writes all the changes, or none.
    ///
    /// # Errors
    /// As for [`plan`](Self::plan) and [`Plan::commit`]. Every file is then as it was.
    pub fn write(
        &self,
        changes: &[Change],
        to: &Destination,
        options: &WriteOptions,
    ) -> Result<Written, Error> {
        self.write_with(changes, &[], to, options)
    }

    /// As [`write`](Self::write), and adds and removes whole members too.
    ///
    /// # Errors
    /// As for [`write`](Self::write).
    pub fn write_with(
        &self,
        changes: &[Change],
        members: &[MemberChange],
        to: &Destination,
        options: &WriteOptions,
    ) -> Result<Written, Error> {
        let written = save::plan(self, changes, members, to, options)?.commit(options)?;
        match &written.files[..] {
            // No other output replaces a file that it reads.
            _ if *to != Destination::InPlace => {}
            // Each would be compared, on disk, with every loaded file of its name.
            files if files.len() > 16 => self.forget(),
            files => files.iter().for_each(|path| self.invalidate(path)),
        }
        Ok(written)
    }

    /// Writes one layout back in place. Text keeps its comments.
    ///
    /// # Errors
    /// As for [`Document::change`] and [`write`](Self::write).
    pub fn save(&self, document: &mut Document) -> Result<Written, Error> {
        let changes = [document.change()?];
        let written = self.write(&changes, &Destination::InPlace, &WriteOptions::default())?;
        [Change { bytes: document.original, .. }] = changes;
        Ok(written)
    }

    /// Its one file with the changes made, and the notes that [`Written`] would have.
    ///
    /// # Errors
    /// It is a folder or a disc, or an archive cannot take a change.
    pub fn to_bytes(&self, changes: &[Change]) -> Result<(Vec<u8>, Vec<String>), Error> {
        self.to_bytes_with(changes, &[])
    }

    /// As [`to_bytes`](Self::to_bytes), and adds and removes whole members too.
    ///
    /// # Errors
    /// As for [`to_bytes`](Self::to_bytes).
    pub fn to_bytes_with(
        &self,
        changes: &[Change],
        members: &[MemberChange],
    ) -> Result<(Vec<u8>, Vec<String>), Error> {
        save::to_bytes(self, changes, members)
    }

    /// The error for holding these layouts where one was needed.
    pub fn several<'a>(&self, locations: impl ExactSizeIterator<Item = &'a Location>) -> Error {
        let (count, paths) = (locations.len(), some_of(locations.map(Location::tree_path)));
        self.error(Cause::needs(format!("it holds {count} layouts ({paths})"), Remedy::Select))
    }

    pub(crate) fn nothing_found(&self) -> Error {
        self.error(Cause::NoLayout(self.filter.describe_miss(self.stage_names())))
    }

    pub(crate) fn error(&self, cause: Cause) -> Error {
        Error::new(self.name(), cause)
    }
}
