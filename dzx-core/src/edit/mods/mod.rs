//! Mod projects: [`init`] starts one, [`checkout`] takes files into it, and [`build`] and [`play`]
//! give what a player loads. `docs/projects.md` is the manual.
//!
//! [`Project::open`](crate::Project::open) opens a project's folder as its game with `files/` over
//! it, and edits that are written in place go there as text.
//!
//! ```no_run
//! use dzx_core::{Project, mods};
//!
//! mods::init("game.rvz".as_ref(), "my-mod".as_ref(), &Default::default())?;
//! let project = Project::open("my-mod")?;
//! mods::build(&project, Some("mod.iso".as_ref()))?.write(&Default::default())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod adopt;
mod build;
mod checkout;
mod incomplete;
mod init;
mod outline;
mod patches;
mod play;
mod rebase;
mod record;
mod scaffold;
mod strays;
mod validate;

pub use build::{Build, build, prepare, with_game_files};
pub use checkout::{Checkout, Wanted, checkout};
pub use init::{InitOptions, Initialized, init};
pub use patches::{patched, undone_by_patches};
pub use play::{Dolphin, play};
pub use rebase::{Rebased, rebase};
pub use scaffold::{Scaffold, new_room, new_stage};
pub use validate::Failure;
