//! What a patch tells its user besides its edits: warnings, and the values that dzx chose.

use std::fmt;

use super::{
    draft::{Drafts, Handle},
    handle::EntryHandle,
};
use crate::{Value, diagnostic::Diagnostic, model::schema::Magic, project::Location};

/// A patch gives at most so many warnings.
const MAX_WARNINGS: usize = 20;

/// Something that dzx chose, added or dropped for a step. It displays as a sentence.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Choice {
    /// The layout that holds the entry, unless it was given in memory.
    pub location: Option<Location>,
    /// The entry's chunk.
    pub chunk: Magic,
    /// The field that was given a value.
    pub field: String,
    /// The flag or the first of its run, the id, or the name.
    pub value: Value<'static>,
    /// The value was not chosen but lost, since the actor became one with no place for it.
    pub is_dropped: bool,
    /// All of it in words.
    pub message: String,
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.message)
    }
}

#[derive(Default)]
pub(super) struct Log {
    /// Those of the patch that is running.
    pub warnings: Vec<Diagnostic>,
    pub choices: Vec<Choice>,
    /// What the steps have selected or made, if that is asked for.
    pub entries: Option<Vec<EntryHandle>>,
}

impl Log {
    pub fn is_full(&self) -> bool {
        self.warnings.len() >= MAX_WARNINGS
    }

    /// Adds a warning, unless a loop has given it before.
    pub fn warn(&mut self, warning: Diagnostic) {
        let is_same = |it: &Diagnostic| it.span == warning.span && it.message == warning.message;
        if !self.is_full() && !self.warnings.iter().any(is_same) {
            self.warnings.push(warning);
        }
    }

    pub fn chose(
        &mut self,
        files: &Drafts,
        at: &Handle,
        (field, value): (&str, Value<'static>),
        message: String,
    ) {
        if let Some((chunk, _)) = files.lookup(at) {
            let (location, field) = (files[at.file].location().cloned(), field.to_owned());
            let (chunk, is_dropped) = (chunk.magic(), false);
            self.choices.push(Choice { location, chunk, field, value, is_dropped, message });
        }
    }

    /// Reports a value that an entry is about to lose.
    pub fn dropped(
        &mut self,
        files: &Drafts,
        at: &Handle,
        lost: (&str, Value<'static>),
        message: String,
    ) {
        let first = self.choices.len();
        self.chose(files, at, lost, message);
        self.choices[first..].iter_mut().for_each(|choice| choice.is_dropped = true);
    }
}
