//! The layouts of a game and its mods, read for a survey.

use super::{Error, Gap, Rules, Survey};
use crate::{
    analysis::entry_ref::Place,
    project::source::{
        Document, Loaded, Selection, Source, {self},
    },
};

/// The layouts that the game would load from some sources, and what is known to be missing.
#[derive(Debug)]
pub struct Inventory {
    /// The layouts. [`User::layout`](super::User::layout) counts them in this order.
    pub documents: Vec<Document>,
    /// The files that could not be read.
    pub errors: Vec<source::Error>,
    /// Their names, which stay when a caller takes the errors.
    unread: Vec<String>,
    is_whole: bool,
}

impl Inventory {
    /// Reads all of each source, narrowed or not. Each is a mod laid over those before it.
    pub fn load(sources: &[Source]) -> Self {
        let (mut loaded, mut is_whole) = (Loaded::default(), false);
        for source in sources.iter().map(|it| it.clone().narrow(&Selection::default())) {
            loaded.overlay(source.load());
            is_whole |= source.is_whole_game();
        }
        let Loaded { documents, errors } = loaded;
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
        let first = self.documents.first().ok_or(Error::NoLayout)?;
        match self.documents.iter().find(|it| it.layout.game() != first.layout.game()) {
            Some(other) => Err(Error::SeveralGames(
                [first, other].map(|it| (it.location.to_string(), it.layout.game())),
            )),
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
