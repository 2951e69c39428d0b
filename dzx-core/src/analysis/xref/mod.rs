//! Cross-references for editors: what a field can hold, where its value leads, and what leads to an entry.
//!
//! ```no_run
//! use dzx_core::{Project, xref};
//!
//! let project = Project::open("sea/Room44.arc")?;
//! let (room, index) = (project.single()?, xref::Index::new(&project));
//! let view = index.view(&room.location, &room.layout);
//! for (chunk, _, entry) in room.layout.entries() {
//!     for referral in entry.references() {
//!         let site = xref::Site { chunk: Some(chunk), entry, field: referral.field };
//!         let leads_to = xref::target(&view, site).map(|target| target.label);
//!         println!("{leads_to:?}, one of {}", xref::choices(&view, site).len());
//!     }
//! }
//! # Ok::<(), dzx_core::Error>(())
//! ```

mod choices;
mod events;
mod flags;
mod index;
mod spot;
mod targets;

pub use choices::{Choice, choices, flag_choices, free_flag};
pub(crate) use choices::{actors, known_choices, named_values, stages};
pub use index::{Index, View};
pub use spot::{Site, Spot};
pub(crate) use spot::{name, summary};
pub use targets::{Target, flag_users, referrers, target};
