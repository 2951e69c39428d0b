//! Builders of test input. They share no code with dzx, so that its reader and writer cannot
//! agree on a mistake.

pub mod archive;
pub mod collision;
pub mod disc;
pub mod events;
pub mod gltf;
pub mod layout;
pub mod model;
pub mod ocarina;
pub mod walk;
