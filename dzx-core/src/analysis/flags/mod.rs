//! Who uses which flag of the save data, and which are free. `docs/flags.md` is the guide.
//!
//! [`Rules`] says what a game's flags are. An [`Inventory`] reads a game and its mods, a [`Survey`]
//! gathers their uses and so can say what is free, and a [`Report`] is the part of it for some layouts.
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
//! let home = survey.home(place);
//! // The rest of the sea may use any flag.
//! assert!(survey.first_free("chest_flag", &home, 1, |_, _| true).is_err());
//! assert_eq!(survey.assume_complete().first_free("chest_flag", &home, 1, |_, _| true)?.0, 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod gaps;
mod inventory;
mod report;
mod rules;
mod scope;
mod survey;
mod uses;

use std::ops::Range;

pub(crate) use gaps::Gap;
pub use inventory::Inventory;
pub use report::Report;
pub use rules::Rules;
pub(crate) use scope::save_slot;
pub use scope::{Home, Scope};
pub(crate) use survey::SurveyCache;
pub use survey::{Free, Survey};
pub(crate) use uses::is_set_by_code;
pub use uses::{Basis, Use, User};

use crate::model::layout::{Entry, Referral};

/// The numbers that a field of `entry` refers to: its value, or a run of flags that follows from it.
pub(crate) fn run(entry: Entry, referral: Referral) -> Range<i64> {
    const LONGEST: i64 = 256;
    let about = &referral.reference.about;
    let from_field = about.run_field.as_ref().and_then(|name| entry.number_named(name));
    let length = from_field.or(about.run.map(i64::from)).unwrap_or(1).min(LONGEST);
    let first = referral.number + i64::from(about.offset);
    first.max(referral.number.min(0))..first + length
}
