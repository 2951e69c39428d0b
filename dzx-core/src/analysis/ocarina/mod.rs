//! What is special to Ocarina of Time: Object Space, display lists and their segments, and ROMs.
//!
//! Its scenes and rooms are [`Layout`](crate::Layout)s like any other. `docs/ocarina-of-time.md` is
//! the guide.
//!
//! ```no_run
//! use dzx_core::{Project, ocarina};
//!
//! let report = ocarina::object_space(&Project::open("hack.z64")?, &ocarina::Options::default())?;
//! for load in report.loads.iter().filter(|load| load.overflows) {
//!     println!("{} overflows as {}", load.location, load.age);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub(crate) mod assets;
pub(crate) mod engine;
pub(crate) mod explain;
pub(crate) mod hazards;
mod report;
pub(crate) mod scene;
pub(crate) mod segments;
pub(crate) mod space;
pub(crate) mod tables;

use std::{fmt, sync::Arc};

pub(crate) use hazards::{Inheritance, Verdict};
pub use report::{Load, Report, Slot, object_space};

use crate::{
    diagnostic::Error,
    files,
    formats::{
        binary,
        mesh::{display_list::Object, parts},
    },
};
pub use crate::{
    files::rom::{Rom, Version},
    formats::mesh::{
        display_list::{Content, DisplayList},
        parts::ObjectPart,
    },
};

/// The display lists of an object file, in the order of their offsets.
pub fn display_lists(object: &[u8]) -> Vec<DisplayList> {
    Object::new(object, &engine::ENGINE.own_segments).lists()
}

/// The display lists, textures, palettes, skeletons, animations and collision that can be identified
/// in an object file, in the order of their offsets.
pub fn object_parts(object: &[u8]) -> Vec<ObjectPart> {
    parts::find(&Object::new(object, &engine::ENGINE.own_segments))
}

/// The [`object_parts`] of the file at `path`.
///
/// # Errors
/// The file cannot be read, or is larger than a segment.
pub fn read_object_parts(path: &std::path::Path) -> Result<Vec<ObjectPart>, Error> {
    let read = files::read_path_if(path, &|_| Some(binary::MAX_SIZE as u64));
    Ok(object_parts(&read.map_err(|cause| files::error_at(path, cause))?.unwrap_or_default()))
}

/// What the files do not say about the game that they are for.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The id of the only scene, or the one to pick from several.
    pub scene: Option<u8>,
    /// Only this age.
    pub age: Option<Age>,
    /// The bytes of Object Space, if not the game's.
    pub budget: Option<u32>,
    /// The build of the game, if it is not to be told from a ROM.
    pub version: Option<&'static Version>,
    /// A ROM that gives object sizes and actor profiles to loose files.
    pub rom: Option<Arc<Rom>>,
    /// Also find the segments that actors read and do not set, which takes reading the object files.
    pub segments: bool,
}

/// Link's age, which picks his object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Age {
    /// Layers 0 and 1.
    Child,
    /// Layers 2 and 3.
    Adult,
}

impl fmt::Display for Age {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::Child { "child" } else { "adult" })
    }
}
