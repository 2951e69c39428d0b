//! A DZB: six tables, and the names of its groups.
//!
//! `VERT`, `TRIS` and `SURF` are its tables as they are stored. `GRUP` has each group's name in place
//! of an offset, and leaves the links that follow from the parents to `TREE`.

mod build;
mod read;
mod tables;
mod tree;
mod write;

pub(super) use read::read;
pub(super) use tree::{lost_triangles, parents};
pub(super) use write::write;
