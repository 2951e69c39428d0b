//! The layouts of a game and its mods, read for a survey.

use std::sync::Arc;

use super::{Gap, Rules, Survey};
use crate::{
    analysis::entry_ref::Place,
    diagnostic::{Cause, Error, Remedy},
    project::{Document, Loaded, Project},
};

/// The layouts that the game would load from a project, and what is known to be missing.
#[derive(Debug)]
pub struct Inventory {
    /// The layouts. [`User::layout`](super::User::layout) counts them in this order.
    pub documents: Vec<Arc<Document>>,
    /// The files that could not be read.
    pub errors: Vec<Error>,
    /// Their names, which stay when a caller takes the errors.
    unread: Vec<String>,
    is_whole: bool,
}

impl Inventory {
    /// Reads all of a project, narrowed or not.
    pub fn load(project: &Project) -> Self {
        let whole = project.whole();
        let (Loaded { documents, errors }, is_whole) = (whole.load(), whole.is_whole_game());
        let unread = errors.iter().map(|error| error.file.clone()).collect();
        Self { documents, errors, unread, is_whole }
    }

    /// Leaves out the stages that the retail game never enters.
    pub fn skip_test_stages(&mut self) {
        self.documents.retain(|it| !Place::of(&it.layout, &it.location).is_test_stage());
    }

    /// The flags of its game.
    ///
    /// # Errors
    /// The layouts are not of exactly one game, or a modder's own table has a mistake.
    pub fn rules(&self) -> Result<Rules, Error> {
        let first = self.documents.first().ok_or(Cause::refused("no layout could be read"))?;
        match self.documents.iter().find(|it| it.layout.game() != first.layout.game()) {
            Some(other) => {
                let [first, other] =
                    [first, other].map(|it| format!("{} is for {}", it.location, it.layout.game()));
                Err(Cause::needs(
                    format!("{first} and {other}; give one game at a time"),
                    Remedy::NameGame,
                )
                .into())
            }
            None => Rules::load(first.layout.schema()),
        }
    }

    /// Finds every use of a flag.
    pub fn survey<'r>(&self, rules: &'r Rules) -> Survey<'r> {
        let layouts = self.documents.iter();
        let mut survey =
            Survey::new(rules, layouts.map(|it| (&it.layout, Place::of(&it.layout, &it.location))));
        survey.unread = self.unread.iter().cloned().map(Gap::UnreadFile).collect();
        if self.is_whole { survey.assume_complete() } else { survey }
    }
}
