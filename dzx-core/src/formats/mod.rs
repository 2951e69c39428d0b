//! The kinds of member that a stage's archives hold.

pub mod collision;
pub(crate) mod events;
pub(crate) mod file_type;
pub mod layout;
pub(crate) mod mesh;
