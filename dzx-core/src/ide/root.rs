//! The project that some open files belong to, and what is kept of it between keystrokes.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    path::{Path, PathBuf},
};

use super::buffer::{Buffer, Language};
use crate::{
    Schemas,
    analysis::{
        check::{self, FileChecker, Finding},
        xref::Index,
    },
    diagnostic::Error,
    edit::mods,
    files::{Files, Ledger, Stamp, folder::Folder, slashed},
    project::{
        Location, Manifest, OpenOptions, PathInfo, Project,
        manifest::{FILES, PATCHES},
        user_game::{self, PRIVATE},
    },
};

/// The folder, within a project's private one, of the texts that are dumped only to be looked at.
const COPIES: &str = "read-only";

pub(super) struct Root {
    /// The folder of a mod project or of a dump, or else a lone file.
    pub path: PathBuf,
    options: OpenOptions,
    project: Result<Project, Error>,
    is_stale: bool,
    /// Of its files on disk, as they were last seen.
    stamps: HashMap<PathBuf, Stamp>,
    snapshot: Option<Snapshot>,
    /// The open files that have changed since the snapshot was taken.
    changed: BTreeSet<PathBuf>,
    checker: Option<Result<FileChecker, Error>>,
    /// Those that have changed since the checker last saw them.
    unchecked: BTreeSet<PathBuf>,
    /// Those that the checker could not read, and so lacks.
    unread: BTreeSet<PathBuf>,
}

/// A project with the open files in it.
pub(super) struct Snapshot {
    /// What edits apply to.
    pub unpatched: Project,
    /// What the game gets, or else the same, while a patch fails.
    pub patched: Project,
    /// Of the patched project.
    pub index: Index,
    /// Of each open layout.
    pub locations: HashMap<PathBuf, Location>,
    /// The folder of read-only copies.
    pub copies: PathBuf,
}

/// The root of an open file: the mod project around it, or the folder that `dump` wrote it in. A
/// layout that is in neither stands alone.
pub(super) fn find(path: &Path, language: Language) -> Option<&Path> {
    let folders = || path.ancestors().skip(1).filter(|it| it.is_absolute());
    let project = folders().find(|it| Manifest::folder_of(it).is_some());
    if language != Language::Layout {
        return project;
    }
    let project = project.filter(|it| path.starts_with(it.join(FILES)));
    let dump = || folders().find(|it| Ledger::load(it, None).exists());
    Some(owner_of_copy(path).or(project).or_else(dump).unwrap_or(path))
}

/// Whether a file is a read-only copy of a layout.
pub(super) fn is_copy(path: &Path) -> bool {
    owner_of_copy(path).is_some()
}

fn owner_of_copy(path: &Path) -> Option<&Path> {
    let private = path
        .ancestors()
        .filter(|it| it.ends_with(COPIES))
        .filter_map(Path::parent)
        .find(|it| it.ends_with(PRIVATE));
    private?.parent()
}

/// Those of the files of a dump, or of a mod project, whose folder may hold a whole game too.
fn stamps(root: &Path) -> HashMap<PathBuf, Stamp> {
    let folders = match Manifest::folder_of(root) {
        Some(_) => vec![root.join(FILES), root.join(PATCHES)],
        None => vec![root.to_owned()],
    };
    let mut paths = vec![root.join(Manifest::FILE), user_game::setting(root)];
    for files in folders.iter().filter_map(|folder| Folder::open(folder, None).ok()) {
        paths.extend((0..files.names().len()).filter_map(|it| Some(files.disk_path(it)?.into())));
    }
    paths.into_iter().filter_map(|path| Stamp::of(&path).map(|stamp| (path, stamp))).collect()
}

impl Root {
    pub fn open(path: &Path, schemas: Schemas) -> Self {
        let options = OpenOptions { schemas, game: None };
        let (stamps, project, path) =
            (stamps(path), Project::open_with(path, options), path.into());
        let (is_stale, snapshot, changed, checker, unchecked, unread) = Default::default();
        Self {
            path,
            options,
            project,
            is_stale,
            stamps,
            snapshot,
            changed,
            checker,
            unchecked,
            unread,
        }
    }

    /// Its files that have been written, made or deleted since they were last seen.
    pub fn changed_on_disk(&mut self) -> Vec<PathBuf> {
        let old = std::mem::replace(&mut self.stamps, stamps(&self.path));
        let gone = old.keys().filter(|path| !self.stamps.contains_key(*path));
        let written = self.stamps.iter().filter(|it| old.get(it.0) != Some(it.1));
        gone.chain(written.map(|it| it.0)).cloned().collect()
    }

    /// Takes a file to have been seen as it is now.
    pub fn see(&mut self, path: &Path) {
        if let Some((known, now)) = self.stamps.get_mut(path).zip(Stamp::of(path)) {
            *known = now;
        }
    }

    /// To be called when a file has changed on disk. Many may, so nothing is read until it is needed.
    pub fn mark_stale(&mut self) {
        self.is_stale = true;
        self.forget();
    }

    /// As it is on disk. What has been read of the game under it is kept when its own files change.
    pub fn project(&mut self) -> Result<&Project, &Error> {
        if std::mem::take(&mut self.is_stale) {
            let afresh = |_| Project::open_with(&self.path, self.options);
            self.project = self.project.as_ref().map_or_else(afresh, Project::reopen);
        }
        self.project.as_ref()
    }

    /// To be called when the set of open files changes.
    pub fn forget(&mut self) {
        (self.snapshot, self.checker) = (None, None);
    }

    pub fn edited(&mut self, path: &Path) {
        self.changed.insert(path.into());
        self.unchecked.insert(path.into());
    }

    /// Whether the snapshot has the file at `path` as one of its own.
    pub fn knows(&self, path: &Path) -> bool {
        self.snapshot.as_ref().is_some_and(|it| it.locations.contains_key(path))
    }

    /// A snapshot in which each file is up to date, but perhaps for `viewer`: a question about that
    /// one takes it from its buffer.
    pub fn snapshot(
        &mut self,
        open: &[(&Path, &Buffer)],
        viewer: Option<&Path>,
    ) -> Option<&Snapshot> {
        if self.snapshot.is_none() || self.changed.iter().any(|it| Some(&**it) != viewer) {
            let known = self.snapshot.take().map(|old| old.locations);
            _ = self.project();
            self.snapshot = self.take_snapshot(open);
            self.changed.clear();
            // A buffer that could not be read at all has become a file of the project.
            if known.as_ref() != self.snapshot.as_ref().map(|it| &it.locations) {
                self.checker = None;
            }
        } else if viewer.is_some_and(|it| self.changed.contains(it) && !self.knows(it)) {
            self.forget();
            return self.snapshot(open, viewer);
        }
        self.snapshot.as_ref()
    }

    fn take_snapshot(&self, open: &[(&Path, &Buffer)]) -> Option<Snapshot> {
        let is_lone = open.iter().any(|it| it.0 == self.path);
        let folder = if is_lone { self.path.parent()? } else { &self.path };
        let copies = folder.join(PRIVATE).join(COPIES);
        let name = |path: &Path| Some(slashed(path.strip_prefix(folder).ok()?));
        let own =
            open.iter().filter(|it| it.1.language == Some(Language::Layout) && !is_copy(it.0));
        let texts: BTreeMap<_, _> =
            own.filter_map(|it| Some((it.0, (name(it.0)?, it.1.sound_text()?)))).collect();
        let unpatched = match &self.project {
            Ok(project) => project.with_neighbours().with_unsaved(texts.values().cloned()),
            // It has not been saved yet.
            Err(_) if is_lone => {
                let (name, text) = texts.values().next()?;
                Project::from_bytes(name, text.clone(), self.options)
            }
            Err(_) => return None,
        };
        let patched = mods::patched(&unpatched).unwrap_or_else(|_| unpatched.clone());
        let index = Index::new(&patched);
        let mut locations: HashMap<_, _> = texts
            .iter()
            .filter_map(|(path, (name, _))| {
                Some((path.to_path_buf(), unpatched.location_of(name)?))
            })
            .collect();
        for (path, _) in open {
            let Ok(copy) = path.strip_prefix(&copies).map(|it| slashed(&it.with_extension("")))
            else {
                continue;
            };
            let PathInfo { stage, kind, .. } = PathInfo::of(&[&copy]);
            let documents =
                stage.map_or_else(|| index.documents(), |it| index.members(&it, kind.into()));
            let original = documents.iter().find(|it| it.location.tree_path() == copy);
            locations.extend(original.map(|it| (path.to_path_buf(), it.location.clone())));
        }
        Some(Snapshot { unpatched, patched, index, locations, copies })
    }

    /// What `dzx.ron` says about checks.
    pub fn check_options(&mut self) -> check::Options<'static> {
        let manifest = self.project().ok().and_then(Project::manifest);
        check::Options {
            allow: manifest.map(Manifest::allowed_checks).unwrap_or_default(),
            ..Default::default()
        }
    }

    /// The findings of an open layout, and whether it can be written as bytes.
    pub fn check(
        &mut self,
        open: &[(&Path, &Buffer)],
        path: &Path,
    ) -> Result<(Vec<Finding>, Option<bool>), String> {
        if open.iter().any(|it| self.unread.contains(it.0) && it.1.is_writable()) {
            self.unread.clear();
            self.forget();
        }
        // The checker is told of each edit, so it needs no newer snapshot than one that has the file.
        if self.checker.is_none() || !self.knows(path) {
            self.snapshot(open, Some(path));
        }
        let options = self.check_options();
        let Some(Snapshot { patched, locations, .. }) = &self.snapshot else {
            return self.project.as_ref().map(|_| Default::default()).map_err(Error::to_string);
        };
        let Some(location) = locations.get(path) else {
            return Ok(Default::default());
        };
        if self.checker.is_none() {
            self.unchecked.extend(open.iter().map(|it| it.0.to_owned()));
            let unread = open.iter().filter(|it| it.1.layout().is_some() && !it.1.is_writable());
            self.unread = unread.map(|it| it.0.to_owned()).collect();
        }
        let checker = self.checker.get_or_insert_with(|| FileChecker::new(patched, &options));
        let checker = checker.as_mut().map_err(|error| error.to_string())?;
        let (unchecked, mut is_writable) = (std::mem::take(&mut self.unchecked), None);
        for (other, buffer) in open.iter().filter(|it| unchecked.contains(it.0) && !is_copy(it.0)) {
            let Some((location, layout)) = locations.get(*other).zip(buffer.layout()) else {
                continue;
            };
            let written = checker.update(location, layout.clone());
            is_writable = if *other == path { written } else { is_writable };
        }
        let layout = open.iter().find(|it| it.0 == path).and_then(|it| it.1.layout());
        Ok((layout.map(|it| checker.check(location, it)).unwrap_or_default(), is_writable))
    }
}
