//! An Ocarina of Time ROM, which is only read.

mod file_table;
mod image;
mod tables;
mod version;

pub(super) use file_table::is_rom;
pub use image::Rom;
pub(crate) use tables::Profile;
pub use version::Version;
