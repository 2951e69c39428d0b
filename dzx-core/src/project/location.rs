//! Where a layout is.

use std::{fmt, sync::Arc};

use super::{OpenOptions, path_info::PathInfo};
use crate::{
    Game, Kind,
    formats::{MemberKind, ReadOptions, names},
};

/// Where a layout is in its [`Project`](super::Project). It is cheap to clone, sorts in the order of
/// a scan, and displays as its [`path`](Self::path).
#[derive(Clone, Debug)]
pub struct Location(pub(super) Arc<Address>);

#[derive(Debug)]
pub(super) struct Address {
    pub mount: usize,
    /// The position in the index of that mount.
    pub file: usize,
    /// The member's index in each archive, outermost first.
    pub members: Vec<usize>,
    pub path: String,
    pub tree: String,
    /// Where the member's path starts in `path`, and in `tree`.
    pub member_start: usize,
    pub tree_member_start: usize,
    pub info: PathInfo,
    pub is_text: bool,
}

/// A room, a kind of file, and in lower case a stage and the name of a member that is no layout.
pub(super) type Identity = (Option<u8>, Kind, String, String);

impl Location {
    /// The path to show: the source's as it was given, then archives and discs as folders.
    pub fn path(&self) -> &str {
        &self.0.path
    }

    /// The path in a dumped tree, without `.ron`. It is valid on Windows, and the same for a disc,
    /// its extracted folder, its dumped tree and a mod that holds some of its files.
    pub fn tree_path(&self) -> &str {
        &self.0.tree
    }

    /// The path within the outermost archive, if the layout is in one.
    pub fn member(&self) -> Option<&str> {
        self.0.path.get(self.0.member_start..).filter(|_| !self.0.members.is_empty())
    }

    /// The [`path`](Self::path) of the file itself: the outermost archive, or the loose layout.
    pub fn outer_path(&self) -> &str {
        self.member().map_or(self.path(), |_| &self.0.path[..self.0.member_start - 1])
    }

    /// The name of the stage's folder, if the path tells it.
    pub fn stage(&self) -> Option<&str> {
        self.0.info.stage.as_deref()
    }

    /// The number of a room or of its map file, if the path tells it.
    pub fn room(&self) -> Option<u8> {
        self.0.info.room
    }

    /// The kind of file, if the path tells it.
    pub fn kind(&self) -> Option<Kind> {
        self.0.info.kind
    }

    /// Whether it is a layout, an event list or collision.
    pub fn member_kind(&self) -> MemberKind {
        self.kind().into()
    }

    /// The game that the disc's id or the names suggest. The layout itself has the last word.
    pub fn likely_game(&self) -> Option<Game> {
        self.0.info.game
    }

    /// Whether the layout is stored as RON or JSON.
    pub fn is_text(&self) -> bool {
        self.0.is_text
    }

    /// The [`tree_path`](Self::tree_path) of the file itself.
    pub(crate) fn file_tree_path(&self) -> &str {
        self.0.tree[..self.0.tree_member_start].trim_end_matches('/')
    }

    pub(crate) fn read_options(&self, OpenOptions { schemas, game }: OpenOptions) -> ReadOptions {
        ReadOptions { schemas, game, likely_game: self.likely_game(), kind: self.kind() }
    }

    /// Which file of the game it is, if its path tells that much.
    pub(super) fn identity(&self) -> Option<Identity> {
        let kind = self.kind()?;
        let name = match kind {
            Kind::Room | Kind::Map => self.room().map(|_| "")?,
            Kind::Stage => "",
            _ => names::file_name(self.tree_path()),
        };
        Some((self.room(), kind, self.stage()?.to_lowercase(), name.to_lowercase()))
    }

    fn key(&self) -> (usize, usize, &[usize]) {
        (self.0.mount, self.0.file, &self.0.members)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.path())
    }
}

impl PartialEq for Location {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Location {}

impl PartialOrd for Location {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Location {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.key().cmp(&other.key())
    }
}

impl std::hash::Hash for Location {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}
