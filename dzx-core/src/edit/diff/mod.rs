//! What differs between two layouts, by meaning. `docs/diff.md` says what counts.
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

mod addresses;
mod change;
mod compare;
mod content;
mod drift;
mod fields;
mod json;
mod matcher;
mod normal;
mod pairs;
mod render;
mod sequence;
mod shelves;
mod sources;
mod to_patch;

pub use change::{Change, Diff, EntryChange, FieldChange, HexChange, ListChange, Placed, Sort};
pub use pairs::{Pairs, Spot};
pub use sources::{Comparison, FileDiff, Options, tallies};
pub use to_patch::PatchError;

/// The place of the old and of the new side in an array of two.
const OLD: usize = 0;
const NEW: usize = 1;
