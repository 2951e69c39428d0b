//! Mod projects. `docs/projects.md` is the manual.
//!
//! [`Project::open`](crate::Project::open) opens a project's folder as its game with `files/` over
//! it, and edits that are written in place go there as text.

mod patches;

pub use patches::patched;
