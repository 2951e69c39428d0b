//! glTF, the format in which Blender and the editor's 3D view get rooms.
//!
//! One glTF unit is one unit of the game, and the axes are the same.

mod buffers;
mod export;
mod import;
mod names;
mod read;
mod write;

pub(crate) use export::{add_collision, export};
pub(crate) use import::{Imported, import};
pub(crate) use names::{BACKDROP, strip_extension};
pub(crate) use write::{Node, Writer};
