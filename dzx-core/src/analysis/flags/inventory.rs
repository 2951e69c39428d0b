//! The layouts of a game and its mods, read for a survey.

use std::sync::Arc;

use super::{Rules, Survey};
use crate::{
    analysis::entry_ref::Place,
    diagnostic::{Cause, Error, Remedy},
    project::{Document, Loaded, Project},
};

/// The layouts that the game would load from a project, and what is known to be missing.
#[derive(Debug)]
pub struct Inventory {
    /// The layouts, which [`User::layout`](super::User::layout) indexes.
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
        if let Some(other) =
            self.documents.iter().find(|it| it.layout.game() != first.layout.game())
        {
            let [a, b] =
                [first, other].map(|it| format!("{} is for {}", it.location, it.layout.game()));
            let why = format!("{a} and {b}; give one game at a time");
            return Err(Cause::needs(why, Remedy::NameGame).into());
        }
        Rules::load(first.layout.schema())
    }

    /// Finds every use of a flag.
    pub fn survey<'r>(&self, rules: &'r Rules) -> Survey<'r> {
        let layouts =
            self.documents.iter().map(|it| (&it.layout, Place::of(&it.layout, &it.location)));
        let mut survey = Survey::new(rules, layouts);
        survey.unread.clone_from(&self.unread);
        if self.is_whole { survey.assume_complete() } else { survey }
    }
}
