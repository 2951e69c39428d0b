//! Layouts parsed and kept in memory, with what lies beside them.

use std::{borrow::Cow, sync::Arc};

use super::{Location, room_collision::RoomCollision};
use crate::{
    Layout,
    diagnostic::{Cause, Diagnostics, Error},
    formats::{member, text},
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

/// New contents for one member. [`Document::change`] makes one.
#[derive(Clone, Debug)]
pub struct Change {
    /// The member, from the project that is to write it.
    pub location: Location,
    /// The bytes that were read. If others are there by now, the write is refused.
    pub original: Vec<u8>,
    /// The new bytes: binary, or text if [`Location::is_text`].
    pub bytes: Vec<u8>,
}

impl Change {
    /// Whether the new bytes differ from the old.
    pub fn changes_anything(&self) -> bool {
        self.bytes != self.original
    }
}

/// What lies beside a layout, in its archive or its folder.
#[derive(Clone, Default)]
pub(crate) struct Siblings {
    pub collision: RoomCollision,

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

    /// The same member with another layout, which no bytes stand for yet.
    pub(crate) fn with_layout(&self, layout: Layout) -> Self {
        let (location, siblings) = (self.location.clone(), self.siblings.clone());
        Self { location, layout, original: Vec::new(), warnings: Diagnostics::default(), siblings }
    }

    /// The layout as it now is, in binary.
    ///
    /// # Errors
    /// The layout has grown past what its format can hold.
    pub fn to_binary(&self) -> Result<Vec<u8>, Error> {
        member::write(&self.layout).map_err(|cause| Error::new(&self.location, cause))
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
    /// These, and `other`'s where these lack something.
    pub(super) fn or(&self, other: &Self) -> Self {
        Self { collision: self.collision.or(&other.collision), ..other.clone() }
    }
}

impl std::fmt::Debug for Siblings {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Siblings").finish_non_exhaustive()
    }
}
