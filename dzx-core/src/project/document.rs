//! Layouts parsed and kept in memory, with what lies beside them.

use std::{borrow::Cow, sync::Arc};

use super::{Change, Filter, Found, Location, Project, mount::Mount, overlay::Results, scan};
use crate::{
    Kind, Layout,
    container::Format,
    diagnostic::{Cause, Diagnostics, Error},
    formats::{Member, MemberKind, collision::Collision, events::EventList, layout::text, names},
};

/// A layout together with where it came from.
#[derive(Clone, Debug)]
pub struct Document {
    /// Where it is.
    pub location: Location,
    /// What it holds.
    pub layout: Layout,
    /// The bytes that it was read from: binary, or text if [`Location::is_text`].
    pub original: Vec<u8>,
    /// What reading its text warned of.
    pub warnings: Diagnostics,
    /// Only if they were asked for.
    pub(crate) siblings: Option<Arc<Siblings>>,
}

/// Every layout of a project that could be read, and why the others could not.
#[derive(Debug, Default)]
pub struct Loaded {
    /// In the order of their paths.
    pub documents: Vec<Arc<Document>>,
    /// One for each bad file.
    pub errors: Vec<Error>,
}

/// What lies beside a layout, in its archive or its folder.
#[derive(Clone, Default)]
pub(crate) struct Siblings {
    /// A room's collision, or why it cannot be read.
    pub collision: Option<Result<Arc<Collision>, String>>,
    /// A stage's event list, unless it is damaged.
    pub events: Option<Arc<EventList>>,
    /// The name and bytes of each of the game's other `siblings` that is there.
    pub files: Vec<(&'static str, Arc<[u8]>)>,
    pub archive: Option<Arc<ArchiveInfo>>,
}

pub(crate) struct ArchiveInfo {
    /// The size of the expanded archive without the layout, if it is one that a GameCube mounts.
    pub other_bytes: Option<usize>,
    /// The file names of its members.
    pub members: Vec<String>,
}

impl Document {
    /// The text that it was read from, if it is stored as text.
    pub fn text(&self) -> Option<Cow<'_, str>> {
        self.location.is_text().then(|| text::decode(&self.original))
    }

    /// The layout as it now is, in binary.
    ///
    /// # Errors
    /// The layout has grown past what its format can hold.
    pub fn to_binary(&self) -> Result<Vec<u8>, Error> {
        self.layout.write().map_err(|cause| Error::new(&self.location, cause))
    }

    /// The change that stores the layout as it now is. Text keeps its comments and its format.
    ///
    /// # Errors
    /// As for [`to_binary`](Self::to_binary).
    pub fn change(&self) -> Result<Change, Error> {
        if !self.location.is_text() {
            return Ok(self.replace(self.to_binary()?));
        }
        let updated = text::update(&self.original, &self.layout);
        Ok(self.replace(
            updated
                .map_err(|error| Error::new(&self.location, Cause::Format(error.into(), None)))?,
        ))
    }

    /// The change that stores other bytes, or other text, in its place.
    pub fn replace(&self, bytes: impl Into<Vec<u8>>) -> Change {
        Change {
            location: self.location.clone(),
            original: self.original.clone(),
            bytes: bytes.into(),
        }
    }
}

impl Siblings {
    fn of(found: &Found, layout: &Layout) -> Result<Self, Error> {
        let (game, mut siblings) = (layout.game(), Self::default());
        let options = crate::formats::ReadOptions { game: Some(game), ..found.read_options() };
        let member =
            |kind: MemberKind| kind.usual_path(game).map_or(Ok(None), |it| found.sibling(it));
        if layout.kind() == Some(Kind::Stage) {
            let list =
                member(MemberKind::Events)?.and_then(|it| EventList::read(&it, &options).ok());
            siblings.events = list.map(Arc::new);
        } else if layout.kind() != Some(Kind::Map) {
            let read = member(MemberKind::Collision)?.map(|it| Collision::read(&it, &options));
            siblings.collision = read.map(|read| read.map(Arc::new).map_err(|it| it.to_string()));
            for path in names::of(game).into_iter().flat_map(|names| &names.siblings) {
                siblings
                    .files
                    .extend(found.sibling(path)?.map(|it| (names::file_name(path), it.into())));
            }
        }
        siblings.archive = found.archive().map(|archive| {
            let other_bytes = archive.decoded_len().saturating_sub(found.bytes().len());
            Arc::new(ArchiveInfo {
                other_bytes: (archive.format() == Format::Rarc).then_some(other_bytes),
                members: archive.members().iter().map(|it| names::file_name(it).into()).collect(),
            })
        });
        Ok(siblings)
    }

    /// These, and `other`'s where these lack something.
    pub(super) fn or(&self, other: &Self) -> Self {
        let mut both = if self.files.is_empty() {
            other.clone()
        } else {
            Self { files: self.files.clone(), ..other.clone() }
        };
        both.collision = self.collision.clone().or(both.collision);
        both.events = self.events.clone().or(both.events);
        both
    }
}

impl std::fmt::Debug for Siblings {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Siblings").finish_non_exhaustive()
    }
}

/// The selected layouts of one file, from the mount's cache if it has them.
pub(super) fn load(
    mount: &Mount,
    file: usize,
    filter: &Filter,
    siblings: bool,
) -> Results<Arc<Document>> {
    let is_cacheable = !mount.index[file].is_unsaved;
    let suffices = |all: &&Vec<Arc<Document>>| {
        is_cacheable && all.iter().all(|it| !siblings || it.siblings.is_some())
    };
    if let Some(cached) = mount.cache().get(&file).filter(suffices) {
        let selected = cached.iter().filter(|document| filter.matches(&document.location));
        return selected
            .map(|document| Ok((document.location.clone(), document.clone())))
            .collect();
    }
    let (results, is_all) = scan::walk(mount, file, MemberKind::Layout, filter, &|found| {
        let mut document = found.document()?;
        if siblings {
            document.siblings = Some(Arc::new(Siblings::of(found, &document.layout)?));
        }
        Ok(Arc::new(document))
    });
    if is_cacheable && is_all && results.iter().all(Result::is_ok) {
        mount.cache().insert(file, results.iter().flatten().map(|it| it.1.clone()).collect());
    }
    results
}

/// Whether two layouts of a project have the same bytes in binary.
pub(super) fn are_equal(project: &Project, a: &Location, b: &Location) -> bool {
    let bytes = |location: &Location| {
        let mount = project.mounts().find(|mount| mount.id == location.0.mount)?;
        let mut loaded =
            load(mount, location.0.file, &Filter::default(), false).into_iter().flatten();
        loaded.find(|it| it.0 == *location)?.1.to_binary().ok()
    };
    bytes(a).is_some_and(|a| Some(a) == bytes(b))
}
