//! Who uses which flag of the save data, and which are free. `docs/flags.md` is the guide.
//!
//! [`Rules`] says what a game's flags are and finds the uses in one layout. A [`Survey`] gathers
//! those of many layouts, and so can say what is free.
//!
//! ```
//! use dzx_core::{Game, Kind, Layout, Schemas, flags::{Rules, Survey}, query::Place};
//!
//! let mut room = Layout::empty(Schemas::builtin(), Game::WindWaker, Some(Kind::Room));
//! room.table_or_add("TRES", None)?.add_actor("takara")?.set("opened_flag", 0)?;
//!
//! let rules = Rules::load(room.schema())?;
//! let place = Place::new(&room, Some("sea"), Some(44));
//! let survey = Survey::new(&rules, [(&room, place)]);
//! assert_eq!(survey.first_free("chest_flag", &survey.home(place), 1), Some(1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod gaps;
mod rules;
mod scope;
mod survey;
mod uses;

use std::ops::Range;

pub use gaps::Gap;
pub use rules::{Error, FlagKind, FlagRange, Rules, SharedBy};
pub use scope::{Home, Scope, save_slot};
pub use survey::{Free, Survey};
pub use uses::{Basis, Use, User};

use crate::layout::{Entry, Referral};

/// The numbers that a field of `entry` refers to: its value, or a run of flags that follows from it.
pub fn run(entry: Entry, referral: Referral) -> Range<i64> {
    const LONGEST: i64 = 256;
    let about = &referral.reference.about;
    let counted = about.run_field.as_ref().and_then(|name| entry.number(entry.find(name)?));
    let first = referral.number + i64::from(about.offset);
    first.max(referral.number.min(0))
        ..first + counted.or(about.run.map(i64::from)).unwrap_or(1).min(LONGEST)
}
