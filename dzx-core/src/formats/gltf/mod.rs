//! glTF, the format in which Blender and the editor's 3D view get rooms.
//!
//! One glTF unit is one unit of the game, and the axes are the same.

mod write;

pub(crate) use write::{Node, Writer};

/// The name of the object under which nothing counts as collision.
pub(crate) const BACKDROP: &str = "backdrop";
