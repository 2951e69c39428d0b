//! The files that an editor has open, and the projects that they are in.

use std::{
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
    sync::Arc,
};

use itertools::Itertools;

use super::{
    buffer::{Buffer, Language},
    diagnostics::{self, Problem},
    root::{self, Root},
    source::{FileSpan, Source},
};
use crate::{
    Schemas,
    analysis::{
        check::{self, Finding},
        xref::Spot,
    },
    files,
    formats::MemberKind,
    project::user_game,
};

/// The open files of an editor, each by its absolute path.
pub struct Workspace {
    schemas: Schemas,
    buffers: BTreeMap<PathBuf, Buffer>,
    /// The path of the root of each open file that has one.
    homes: HashMap<PathBuf, PathBuf>,
    roots: HashMap<PathBuf, Root>,
}

impl Workspace {
    /// A workspace with no open file.
    pub fn new(schemas: Schemas) -> Self {
        Self { schemas, buffers: BTreeMap::new(), homes: HashMap::new(), roots: HashMap::new() }
    }

    /// Reads the open files again with other schemas.
    pub fn set_schemas(&mut self, schemas: Schemas) {
        for (path, buffer) in std::mem::replace(self, Self::new(schemas)).buffers {
            self.set_text(&path, buffer.reading.text.clone());
        }
    }

    /// Opens a file with this text, or gives an open one another.
    pub fn set_text(&mut self, path: &Path, text: Arc<str>) {
        let old = self.buffers.remove(path);
        let buffer = match &old {
            Some(old) => old.edited(path, text, self.schemas),
            None => Buffer::new(path, text, self.schemas),
        };
        let (language, is_same) =
            (buffer.language, old.is_some_and(|old| old.language == buffer.language));
        self.buffers.insert(path.into(), buffer);
        if !is_same {
            self.leave_root(path);
            self.join_root(path);
        } else if let Some(root) = self.root_of(path).filter(|_| language == Some(Language::Layout))
        {
            root.edited(path);
        }
    }

    /// Closes a file, which is from now on what it is on disk.
    pub fn close(&mut self, path: &Path) {
        self.buffers.remove(path);
        self.leave_root(path);
    }

    /// Takes note that a file was written, made or deleted. Gives whether that can matter to an open one.
    pub fn file_changed(&mut self, path: &Path) -> bool {
        let mut matters = path.ends_with(crate::project::Manifest::FILE);
        let is_manifest = matters;
        for root in self.roots.values_mut() {
            // A lone file is read with the rest of its stage, which may be anywhere around it.
            let is_lone = self.buffers.contains_key(&root.path);
            let within = if is_lone {
                path.file_name().map(Path::new)
            } else {
                path.strip_prefix(&root.path).ok()
            };
            let Some(within) = within else { continue };
            let is_hidden = within.iter().any(|name| name.as_encoded_bytes().starts_with(b"."));
            root.see(path);
            let names_game = path == user_game::setting(&root.path);
            if names_game {
                *root = Root::open(&root.path, self.schemas);
            } else if !is_hidden && !root.knows(path) {
                root.mark_stale();
            }
            matters |= names_game || !is_hidden;
        }
        // A project may have been made around files that are open, or deleted.
        let has_moved = |(open, buffer): &(&PathBuf, &Buffer)| {
            is_manifest
                && buffer.language.and_then(|it| root::find(open, it))
                    != self.homes.get(*open).map(|it| &**it)
        };
        for open in self.buffers.iter().filter(has_moved).map(|it| it.0.clone()).collect_vec() {
            self.leave_root(&open);
            self.join_root(&open);
        }
        matters
    }

    /// The files of the open projects and dumps that have changed on disk since this was last asked,
    /// for [`Self::file_changed`]. Not every editor tells of them.
    pub fn changed_on_disk(&mut self) -> Vec<PathBuf> {
        self.roots.values_mut().flat_map(Root::changed_on_disk).collect()
    }

    /// The paths of the open files.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.buffers.keys().map(|path| &**path)
    }

    /// The text of an open file.
    pub fn text(&self, path: &Path) -> Option<&Arc<str>> {
        Some(&self.buffers.get(path)?.reading.text)
    }

    /// Whether [`Self::diagnostics`] looks at an open file: it is one of dzx's, and no read-only copy.
    pub fn is_checked(&self, path: &Path) -> bool {
        self.buffers.get(path).is_some_and(|it| it.language.is_some()) && !root::is_copy(path)
    }

    /// An open file to ask questions of, unless it is none of dzx's.
    pub fn source(&mut self, path: &Path) -> Option<Source<'_>> {
        let home = self.homes.get(path);
        let open = files_in(&self.buffers, &self.homes, home);
        let root = home.and_then(|home| self.roots.get_mut(home));
        let snapshot = root.and_then(|root| root.snapshot(&open, Some(path)));
        Source::new(path, &self.buffers, snapshot, self.schemas)
    }

    /// The problems of an open file that are quick enough to find after each keystroke. The first
    /// call for a layout of a project reads the game.
    pub fn diagnostics(&mut self, path: &Path) -> Vec<Problem> {
        let (Some(buffer), home) = (self.buffers.get(path), self.homes.get(path)) else {
            return Vec::new();
        };
        match buffer.language {
            _ if root::is_copy(path) => Vec::new(),
            None => Vec::new(),
            Some(Language::Patch) => diagnostics::of_patch(buffer, self.schemas),
            Some(Language::Schema) => diagnostics::of_schema(buffer),
            Some(Language::Manifest) => diagnostics::of_manifest(path, buffer, self.schemas),
            Some(Language::Layout) => {
                let open = files_in(&self.buffers, &self.homes, home);
                let root = home
                    .and_then(|home| self.roots.get_mut(home))
                    .filter(|_| buffer.layout().is_some());
                let checked = root.map(|root| root.check(&open, path));
                diagnostics::of_layout(buffer, checked.unwrap_or(Ok(Default::default())))
            }
        }
    }

    /// As [`Self::diagnostics`], with those that are for when the user pauses: what a patch says when it
    /// is applied to its project, and what is wrong with a schema or a manifest as it is saved.
    pub fn all_diagnostics(&mut self, path: &Path) -> Vec<Problem> {
        let mut problems = self.diagnostics(path);
        let Some(buffer) = self.buffers.get(path).cloned() else { return problems };
        let is_saved = || files::read_text(path).is_ok_and(|it| it.1 == buffer.text());
        let more = match buffer.language {
            _ if problems.iter().any(|it| it.severity == crate::diagnostic::Severity::Error) => {
                None
            }
            Some(Language::Schema) => Some(diagnostics::of_loading_schema(path, &buffer)),
            Some(Language::Manifest) if is_saved() => {
                self.root_of(path).map(|root| diagnostics::of_project(path, root.project()))
            }
            Some(Language::Patch) => {
                let project = self.source(path).and_then(|it| Some(it.snapshot?.unpatched.clone()));
                let text_of = |it: &Path| {
                    self.text(it)
                        .map(|it| it.to_string())
                        .or_else(|| Some(files::read_text(it).ok()?.1))
                };
                project.map(|project| diagnostics::of_applying(path, &project, text_of))
            }
            _ => None,
        };
        let known = problems.iter().map(|it| it.span.clone()).collect_vec();
        problems.extend(more.into_iter().flatten().filter(|it| !known.contains(&it.span)));
        problems
    }

    /// What a check of each open mod project finds outside the open files, such as an exit of the game
    /// whose spawn point the mod has removed. It takes as long as `dzx check`.
    pub fn project_diagnostics(&mut self) -> Vec<(FileSpan, Problem)> {
        let mut problems = Vec::new();
        for (home, root) in &mut self.roots {
            let (open, options) =
                (files_in(&self.buffers, &self.homes, Some(home)), root.check_options());
            let snapshot = root.snapshot(&open, None).filter(|it| it.patched.manifest().is_some());
            let source = open
                .first()
                .and_then(|it| Source::new(it.0, &self.buffers, snapshot, self.schemas));
            let Some((source, snapshot)) = source.zip(snapshot) else { continue };
            let mut layouts =
                open.iter().filter_map(|it| snapshot.locations.get(it.0).zip(it.1.layout()));
            layouts.next().inspect(|it| snapshot.index.view(it.0, it.1).read_ahead());
            let Ok(report) = check::run(&snapshot.patched, &options) else { continue };
            let own = snapshot.locations.iter().filter(|it| !root::is_copy(it.0)).collect_vec();
            let is_shown = |finding: &Finding| {
                let place = (finding.location.stage(), finding.location.room());
                own.iter().any(|(_, open)| match open.member_kind() {
                    MemberKind::Collision if finding.is_in_collision() => {
                        (open.stage(), open.room()) == place
                    }
                    _ => **open == finding.location,
                })
            };
            let elsewhere = report.findings.into_iter().filter(|it| !is_shown(it));
            for (_, findings) in &elsewhere.chunk_by(|it| it.location.clone()) {
                let findings = findings.collect_vec();
                let places = source.locate(&findings.iter().map(Spot::of_finding).collect_vec());
                problems.extend(places.into_iter().zip(findings).map(|(place, it)| {
                    let problem = Problem::of_finding(it, place.span.clone());
                    (place, problem)
                }));
            }
        }
        problems
    }

    fn root_of(&mut self, path: &Path) -> Option<&mut Root> {
        self.roots.get_mut(self.homes.get(path)?)
    }

    fn join_root(&mut self, path: &Path) {
        let language = self.buffers.get(path).and_then(|buffer| buffer.language);
        let Some(home) = language.and_then(|language| root::find(path, language)) else { return };
        self.roots.entry(home.into()).or_insert_with(|| Root::open(home, self.schemas)).forget();
        self.homes.insert(path.into(), home.into());
    }

    fn leave_root(&mut self, path: &Path) {
        let Some(home) = self.homes.remove(path) else { return };
        if !self.homes.values().contains(&home) {
            self.roots.remove(&home);
        } else if let Some(root) = self.roots.get_mut(&home) {
            // While it was open, nobody looked at what became of it on disk.
            root.mark_stale();
        }
    }
}

/// The open files of one root.
fn files_in<'a>(
    buffers: &'a BTreeMap<PathBuf, Buffer>,
    homes: &HashMap<PathBuf, PathBuf>,
    home: Option<&PathBuf>,
) -> Vec<(&'a Path, &'a Buffer)> {
    let own = buffers.iter().filter(|it| home.is_some() && homes.get(it.0) == home);
    own.map(|(path, buffer)| (&**path, buffer)).collect()
}
