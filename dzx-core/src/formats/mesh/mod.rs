//! Nintendo 64 graphics: the display lists of an Ocarina of Time object file, and its other parts.
//!
//! An object has no index, so everything is recognised by its shape.

pub(crate) mod display_list;
pub(crate) mod parts;
