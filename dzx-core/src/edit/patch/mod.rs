//! Edits by meaning: ordered steps that select entries and change them. `docs/reference/patches.md` is the
//! reference.
//!
//! ```
//! use dzx_core::{Game, Kind, Layout, Schemas, patch::Patch};
//!
//! let mut room = Layout::empty(Schemas::builtin(), Game::WindWaker, Some(Kind::Room));
//! room.table_or_add("TRES", None)?.add_actor("takara")?;
//!
//! let patch = Patch::read("heart.ron", r#"Patch(format: 2, game: WindWaker, steps: [
//!     Set(where: "name = takara", new: (item_id: PieceOfHeart)),
//! ])"#)?;
//! assert_eq!(patch.apply_to(&mut room)?.changed, 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`apply`] stacks patches on a whole [`Project`], and [`Applied::write`] stores the result.

mod actions;
mod args;
mod assign;
mod autofill;
mod bindings;
mod carry;
mod chunk_edits;
mod chunks;
mod command;
mod conflicts;
mod draft;
mod editor;
mod engine;
mod error;
mod failures;
mod finish;
mod flag_alloc;
mod handle;
mod item_serials;
mod keys;
mod log;
mod member_log;
mod members;
mod model;
mod no_match;
mod predicate;
mod properties;
mod referrers;
mod renumber;
mod replace;
mod scope;
mod select;
pub(crate) mod session;
pub(crate) mod shifts;
mod shortlist;
mod stacking;
mod step;
mod surfaces;
mod terms;
mod validate;
mod warnings;
mod workspace;

use std::path::Path;

pub(crate) use autofill::own_room_params;
pub use command::Command;
use handle::{EntryHandle, LayoutHandle};
pub use log::Choice;
pub use model::Patch;
pub(crate) use step::{Action, Key, Step};

pub use crate::syntax::tree::Term;
use crate::{
    Layout,
    diagnostic::{Diagnostics, Error},
    files::{self, WriteOptions, Written},
    model::{layout::Tally, schema::FORMAT},
    project::{Change, Destination, MemberChange, Project},
};
use workspace::Workspace;

/// How to apply patches.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Values for the patches' variables. A later one wins over an earlier one.
    pub variables: Vec<(String, Term)>,
    /// Assumes that nothing outside the project, and no collision that dzx cannot read, uses an
    /// index that shifts or a flag that is chosen.
    pub assume_complete: bool,
}

impl Options {
    /// Adds the variables of a file that holds a struct in RON or JSON. `-` is standard input.
    ///
    /// # Errors
    /// The file cannot be read, or is not a struct.
    pub fn open_variables(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        let (file, text) = files::read_text(path.as_ref())?;
        let read = |term: Term| term.named_values().map_err(|mistake| vec![mistake]);
        let variables = Term::read(&text).and_then(read);
        self.variables.extend(variables.map_err(|all| Diagnostics::new(&file, &text, all))?);
        Ok(())
    }

    /// Adds a variable written `NAME=VALUE`.
    ///
    /// # Errors
    /// It is not written so.
    pub fn read_variable(&mut self, argument: &str) -> Result<(), Diagnostics> {
        let read = command::name_and_value(argument, 0);
        let (name, value) = read.map_err(|all| Diagnostics::new(command::NAME, argument, all))?;
        self.variables.push((name.to_owned(), value));
        Ok(())
    }
}

/// What patches would do to a project. Nothing has been written.
#[derive(Clone, Debug, Default)]
pub struct Applied {
    /// The layouts that change, in the order of their paths.
    pub edits: Vec<Edited>,
    /// The whole members and files that are added and removed, in order.
    pub members: Vec<MemberChange>,
    /// The flags and ids that were chosen, and the names that were listed, in order.
    pub choices: Vec<Choice>,
    /// What was done, but may not be meant.
    pub warnings: Diagnostics,
    /// What to give as [`WriteOptions::exclusive`].
    pub exclusive: bool,
}

impl Applied {
    /// Writes the edits, all or none. `project` is the one that the patches were applied to.
    ///
    /// # Errors
    /// As for [`Project::write`].
    pub fn write(&self, project: &Project, to: &Destination) -> Result<Written, Error> {
        let changes: Vec<_> = self.edits.iter().map(|edit| edit.change.clone()).collect();
        let options = WriteOptions { exclusive: self.exclusive, ..WriteOptions::default() };
        project.write_with(&changes, &self.members, to, &options)
    }
}

/// A layout that changes.
#[derive(Clone, Debug)]
pub struct Edited {
    /// Its new bytes or text, for [`Project::write`].
    pub change: Change,
    /// How many entries were added, changed and removed.
    pub tally: Tally,
    /// The layout as it was read.
    pub old: Layout,
    /// The layout as it will be.
    pub new: Layout,
}

/// Applies patches in order, in memory. Files are read as steps need them. If `project` is narrowed,
/// steps select only within it, but references from the rest of a stage are still kept right.
///
/// # Errors
/// Steps are wrong or find no match, and all of those are reported; two patches conflict; or a file
/// that is needed cannot be read.
pub fn apply(project: &Project, patches: &[Patch], options: &Options) -> Result<Applied, Error> {
    let run = |patches: &[Patch], options: &Options| {
        let (mut workspace, mut applied) =
            engine::run(|| Workspace::of_project(project, options), patches, options)?;
        workspace.files.set_format(FORMAT);
        (applied.edits, applied.members) =
            members::finish(&workspace, finish::edits(&workspace.files)?)?;
        Ok(applied)
    };
    stacking::apply(&run, patches, options)
}

impl Patch {
    /// Reads a file of RON or JSON. `-` is standard input.
    ///
    /// # Errors
    /// The file cannot be read, or as for [`read`](Self::read).
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let (file, text) = files::read_text(path.as_ref())?;
        Ok(Self::read(&file, &text)?)
    }

    /// Its mistakes and doubtful names, as far as the schemas alone tell them.
    pub(crate) fn validate(&self, schemas: crate::Schemas) -> Vec<crate::diagnostic::Diagnostic> {
        validate::patch(self, schemas)
    }

    /// Applies it to one layout, which is taken to be the only place that the patch names, and to
    /// be all that there is: see [`Options::assume_complete`].
    ///
    /// # Errors
    /// A step is wrong or finds no match. The layout is then as it was.
    pub fn apply_to(&self, layout: &mut Layout) -> Result<Tally, Error> {
        let open = || Ok(Workspace::of_layout(layout.clone()));
        let (workspace, _) = engine::run(open, std::slice::from_ref(self), &Options::default())?;
        let file = workspace.files.into_vec().swap_remove(0);
        let tally = finish::tally(&file, layout);
        let format = layout.schema().format();
        *layout = file.layout;
        layout.set_format(format);
        Ok(tally)
    }
}
