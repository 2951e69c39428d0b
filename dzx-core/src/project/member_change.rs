//! A whole file or member that comes or goes, where a [`Change`](super::Change) gives new bytes to one
//! that is there.

use std::{fmt, sync::Arc};

use serde::{Serialize, Serializer};

use super::{
    Project,
    manifest::{self, Listed, is_within},
    members::{self, Member},
    mount::Mount,
};
use crate::{
    Layout,
    diagnostic::Error,
    files::{Gathered, PathKind, Stored, memory::Memory, paths::join},
    formats::{
        binary,
        names::{classify, strip_folder},
        text,
    },
};

/// A file, or a member of an archive, that is added or removed. It displays as a line of a report.
///
/// In a list of them, each is made to the result of those before it.
#[derive(Clone, Debug)]
pub struct MemberChange {
    /// As in a dumped tree: `res/Stage/sea/Room44.arc/bdl/model.bdl`.
    pub path: String,
    pub(crate) content: Content,
}

#[derive(Clone, Debug)]
pub(crate) enum Content {
    /// It goes, with all that is in it.
    Removed,
    /// What the game has at `from`. A project keeps only that path.
    Copied { from: String, bytes: Arc<[u8]> },
    /// A layout, which a project or a dumped tree keeps as text.
    Made { text: String, bytes: Arc<[u8]> },
    /// Bytes that a program gave.
    Given(Arc<[u8]>),
}

impl MemberChange {
    pub(crate) fn removed(path: String) -> Self {
        Self { path, content: Content::Removed }
    }

    pub(crate) fn given(path: String, bytes: Vec<u8>) -> Self {
        Self { path, content: Content::Given(bytes.into()) }
    }

    pub(crate) fn made(path: String, layout: &Layout) -> Result<Self, binary::Error> {
        let (text, bytes) = (text::write(layout, &Default::default()), binary::write(layout)?);
        Ok(Self { path, content: Content::Made { text, bytes: bytes.into() } })
    }

    /// A copy at `to` of each file or member that the untouched game has at or below `from`.
    pub(crate) fn copies(project: &Project, from: &str, to: &str) -> Result<Vec<Self>, Error> {
        let copy = |Member { path, contents }| {
            let bytes = contents.read().map_err(|cause| Error::new(&path, cause))?.into();
            let own = format!("{to}{}", path.get(from.len()..).unwrap_or_default());
            Ok(Self { path: own, content: Content::Copied { from: path, bytes } })
        };
        members::at(project.game(), from)?.into_iter().map(copy).collect()
    }

    /// Its new contents, unless it is removed.
    pub fn bytes(&self) -> Option<&[u8]> {
        match &self.content {
            Content::Removed => None,
            Content::Copied { bytes, .. } | Content::Made { bytes, .. } | Content::Given(bytes) => {
                Some(bytes)
            }
        }
    }

    fn word(&self) -> &'static str {
        if self.bytes().is_some() { "added" } else { "removed" }
    }

    /// What it adds to `project`, as a project of its own in which everything has the same place.
    pub(crate) fn open(&self, project: &Project) -> Option<Project> {
        let top = &project.top;
        let files = Arc::new(Memory::new([(self.path.clone(), self.bytes()?.to_vec())]));
        let absolute = match top.index.first().filter(|_| !top.is_tree()) {
            Some(only) => join(&top.absolute, &only.name),
            None if project.baseline().is_some() => String::new(),
            None => top.absolute.clone(),
        };
        let mut mount =
            Mount::new(&top.path, files, PathKind::Folder, top.name(), absolute, top.options);
        mount.disc_game = project.disc_game();
        Some(Project::of(mount))
    }

    /// A mod project as it is once `changes` are made, for reading.
    pub(crate) fn view(changes: &[Self], project: Project) -> Result<Project, Error> {
        let Some(manifest) = project.manifest().filter(|_| !changes.is_empty()) else {
            return Ok(project);
        };
        let (top, mut files) = (&*project.top, Gathered::default());
        let is_added = |path: &str| {
            changes.iter().any(|it| it.bytes().is_some() && it.path.eq_ignore_ascii_case(path))
        };
        let removed = changes.iter().filter(|it| it.bytes().is_none()).map(|it| &it.path);
        for file in &top.index {
            let path = classify(file.own_path()).1;
            if !removed.clone().any(|it| is_within(path, it)) {
                files.link(file.name.clone(), top.stored(file));
            }
        }
        for (path, bytes) in changes.iter().filter_map(|it| Some((&it.path, it.bytes()?))) {
            files.copy(join(manifest::FILES, path), Stored::of_bytes(bytes.to_vec()));
        }
        // What only the project had is gone with its file.
        let mut deletions = Vec::new();
        for path in removed.filter(|path| !is_added(path)) {
            let is_in_archive =
                top.index.iter().any(|it| strip_folder(path, it.own_path()).is_some());
            deletions.extend(
                (is_in_archive || !members::at(project.game(), path)?.is_empty())
                    .then(|| path.clone()),
            );
        }
        let mut new = top.with_files(Arc::new(files));
        let mut manifest = manifest.extended(&[], &deletions)?.unwrap_or_else(|| manifest.clone());
        for change in changes {
            if let Content::Copied { from, .. } = &change.content {
                manifest
                    .copy
                    .push([from, &change.path].map(|it| Listed { path: it.clone(), span: 0..0 }));
            }
        }
        new.manifest = Some(Arc::new(manifest));
        Ok(Project { top: Arc::new(new), ..project })
    }

    /// Whether `project` has anything at or below `path`, once `changes` are made.
    pub(crate) fn leave<'a>(
        changes: impl IntoIterator<Item = &'a Self>,
        project: &Project,
        path: &str,
    ) -> Result<bool, Error> {
        let mut found = Vec::from_iter(members::at(project, path)?.into_iter().map(|it| it.path));
        for change in changes {
            if change.bytes().is_none() {
                found.retain(|own| !is_within(own, &change.path));
            } else if is_within(&change.path, path) {
                found.push(change.path.clone());
            } else if let Some(added) =
                is_within(path, &change.path).then(|| change.open(project)).flatten()
            {
                found.extend(members::at(&added, path)?.into_iter().map(|it| it.path));
            }
        }
        Ok(!found.is_empty())
    }
}

impl fmt::Display for MemberChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path, self.word())?;
        match &self.content {
            Content::Copied { from, .. } => write!(f, " from {from}"),
            _ => Ok(()),
        }
    }
}

impl Serialize for MemberChange {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let from = if let Content::Copied { from, .. } = &self.content { Some(from) } else { None };
        serde_json::json!({ "path": self.path, "change": self.word(), "from": from })
            .serialize(serializer)
    }
}
