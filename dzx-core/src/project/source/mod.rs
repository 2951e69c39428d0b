//! Any path, as the layouts in it; and writing edits back, all or nothing.
//!
//! A [`Source`] is a loose layout, its text, an archive, a folder, a disc image or a ROM.
//!
//! ```no_run
//! use dzx_core::source::Source;
//!
//! let source = Source::open("sea/Room44.arc")?;
//! let mut room = source.single()?;
//! // ... change `room.layout` ...
//! source.save(&mut room)?;
//! # Ok::<(), dzx_core::source::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | look at every layout, in parallel | [`Source::scan`] |
//! | keep them in memory | [`Source::load`], [`Source::single`] |
//! | take one stage or room | [`Source::narrow`] |
//! | match the layouts of two sources | [`Pairing`] |
//! | prove that text is exact | [`Source::verify`], [`Source::verify_against`] |
//! | sort layouts into stages | [`stages()`] |
//! | write edits in place, to a mod's folder or to an image | [`Source::write`] |
//! | write any other output by the same rules | [`write_files`] |

mod disc;
mod document;
mod dump;
mod error;
mod folder;
mod location;
mod mod_folder;
mod names;
mod open;
mod output;
mod pack;
mod pair;
mod place;
mod rebuild;
mod riivolution;
pub(crate) mod rom;
mod room_lists;
mod scan;
mod scenes;
mod select;
mod shared_maps;
mod stages;
mod store;
mod transaction;
mod tree;
mod underlay;
mod verify;
mod whole;
mod write;

use std::path::{Path, PathBuf};

pub use document::{Document, Loaded};
pub use dump::Dump;
pub use error::{Cause, Error};
pub use location::Location;
pub use open::slashed;
pub use output::{Output, Replaces, Update, Writing, Written, write_files};
pub use pack::Replacement;
pub use pair::Pairing;
pub use scan::{Companion, Found};
pub(crate) use scenes::listing;
pub use select::{Filter, Room, Selection};
pub use stages::{StageGroup, stages};
pub(crate) use store::{read_object, read_text};
pub use transaction::{OnProgress, Progress, Step};
pub use verify::Verdict;
pub use write::{Change, Destination};

use crate::{Game, Schemas};
use place::Place;
use store::{File, Store};

/// How the layouts of a source are read.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// What their bytes mean.
    pub schemas: Schemas,
    /// The game, if it is not to be told from the disc id, the names and the bytes.
    pub game: Option<Game>,
}

/// Something that holds layouts. Opening it lists its files; nothing is read until it is asked for.
#[derive(Clone, Debug)]
pub struct Source {
    id: usize,
    path: PathBuf,
    /// `path` as text.
    shown: String,
    /// The names above the source's files, which may tell their stage. Empty for an image.
    absolute: String,
    store: Store,
    files: Vec<File>,
    disc_id: Option<String>,
    disc_game: Option<Game>,
    options: Options,
    filter: Option<Filter>,
}

impl Source {
    /// The path that it was opened with.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The options that it was opened with.
    pub fn options(&self) -> Options {
        self.options
    }

    /// The id of a disc or of an extracted one, such as `GZLE01`.
    pub fn disc_id(&self) -> Option<&str> {
        self.disc_id.as_deref()
    }

    /// Whether it is a folder or a disc, and not one layout or archive.
    pub fn is_tree(&self) -> bool {
        matches!(self.store, Store::Folder | Store::Image(_))
    }

    /// Whether it has been [narrowed](Self::narrow).
    pub fn is_narrowed(&self) -> bool {
        self.filter.is_some()
    }

    fn is_image(&self) -> bool {
        matches!(self.store, Store::Image(_))
    }

    /// The stage of each file whose path tells one.
    fn stages(&self) -> impl Iterator<Item = String> {
        self.files.iter().filter_map(|file| self.place_of(file, "").stage)
    }

    /// The path to show for a file.
    fn show(&self, file: &File) -> String {
        tree::join(&self.shown, &file.name)
    }

    fn place_of(&self, file: &File, member: &str) -> Place {
        let place = Place::of(&[&self.absolute, &file.name, member]);
        Place { game: self.disc_game.or(place.game), ..place }
    }
}
