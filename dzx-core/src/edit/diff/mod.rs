//! What differs between two layouts, by meaning. `docs/reference/diff.md` says what counts.
//!
//! | To | Use |
//! |---|---|
//! | know which entry of one layout is which of the other | [`Pairs`] |
//! | list, count or print what changed | [`Diff`] |
//! | compare two files, folders or discs | [`Comparison`] |
//! | write the changes as a patch | [`Diff::to_patch`], [`Comparison::to_patch`] |
//!
//! ```
//! use dzx_core::{Game, Kind, Layout, Schemas, diff::Diff};
//!
//! let mut old = Layout::empty(Schemas::builtin(), Game::WindWaker, Some(Kind::Room));
//! old.table_or_add("TRES", None)?.add_actor("takara")?.set("item_id", "RedRupee")?;
//! let mut new = old.clone();
//! new.table_or_add("TRES", None)?.entry_mut(0)?.set("item_id", "PieceOfHeart")?;
//!
//! let diff = Diff::between(&old, &new);
//! assert_eq!(diff.to_string(), "~ TRES 0 takara: item_id RedRupee → PieceOfHeart\n");
//! # Ok::<(), dzx_core::layout::Error>(())
//! ```

mod areas;
mod change;
mod compare;
mod json;
mod render;
mod sources;
mod to_patch;

pub(crate) use areas::triangle_tally;
pub use change::{ChangeKind, Diff, Difference};
pub(crate) use change::{Detail, EntryChange};
use change::{EntryVersion, HexChange};
pub use sources::{Comparison, FileDiff, Options};

use crate::analysis::matching::FieldChange;
pub use crate::analysis::matching::{EntryPos, Pairs};
