//! A step that is ready to run: its settings, with variables and labels resolved.

use std::ops::Range;

use super::{Key, Step, Term, draft::Handle, error::StepId, scope::StepScope};
use crate::diagnostic::{Diagnostic, Remedy};

/// How many matches a step expects.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Expected {
    Exactly(usize),
    All,
    Any,
}

impl Expected {
    pub fn allows(self, found: usize) -> bool {
        self == Self::Any || self == Self::Exactly(found) || self == Self::All && found > 0
    }
}

/// What resolving the settings of a step has produced.
#[derive(Default)]
pub(super) struct Resolved {
    /// The settings that had something to resolve.
    pub settings: Vec<(Key, Term)>,
    /// Where `Of(..)` or a named `Free(..)` stood.
    pub derived: Vec<Range<usize>>,
    /// Each `Index(..)`: the entry, and where it stood.
    pub indexes: Vec<(Handle, Range<usize>)>,
}

pub(super) struct Args<'p> {
    pub step: &'p Step,
    pub id: StepId,
    pub scope: StepScope,
    pub resolved: Resolved,
    pub count: Option<Expected>,
    pub repeat: Option<usize>,
    pub nth: Option<usize>,
    pub item: Option<usize>,
    pub before: Option<usize>,
    pub blank: bool,
    pub renumber: bool,
    pub exact: bool,
}

impl<'p> Args<'p> {
    pub fn new(
        step: &'p Step,
        id: StepId,
        outer: &StepScope,
        resolved: Resolved,
    ) -> Result<Self, Diagnostic> {
        let get = |key| setting(step, &resolved, key);
        let wrong = |term: &Term, key: Key, what| term.error(format!("`{}` {what}", key.name()));
        let number = |key| {
            let read = |it: &Term| {
                it.as_index().ok_or_else(|| wrong(it, key, "takes a whole number, from 0"))
            };
            get(key).map(read).transpose()
        };
        let switch = |key, default| switch(get(key), key, default);
        let count = match get(Key::Count) {
            Some(term) if term.is_word("All") => Some(Expected::All),
            Some(term) if term.is_word("Any") => Some(Expected::Any),
            Some(term) if term.as_int().is_none() => {
                return Err(wrong(term, Key::Count, "takes a number, All or Any"));
            }
            _ => number(Key::Count)?.map(Expected::Exactly),
        };
        Ok(Self {
            step,
            id,
            scope: outer.narrowed(get)?,
            count,
            repeat: number(Key::Repeat)?,
            nth: number(Key::Nth)?,
            item: number(Key::Item)?,
            // The item of a list may be named by its key instead.
            before: match get(Key::Before).and_then(Term::as_str).and(get(Key::List)) {
                Some(_) => None,
                None => number(Key::Before)?,
            },
            blank: switch(Key::Blank, false)?,
            renumber: switch(Key::Renumber, true)?,
            exact: switch(Key::Exact, false)?,
            resolved,
        })
    }

    pub fn get(&self, key: Key) -> Option<&Term> {
        setting(self.step, &self.resolved, key)
    }

    /// A setting that is true or false.
    pub fn switch(&self, key: Key, default: bool) -> Result<bool, Diagnostic> {
        switch(self.get(key), key, default)
    }

    /// Whether `count`, which is 1 unless given, allows so many.
    pub fn allows(&self, found: usize) -> bool {
        self.count.unwrap_or(Expected::Exactly(1)).allows(found)
    }

    /// Whether even the files that the step names may be absent.
    pub fn allows_none(&self) -> bool {
        self.count == Some(Expected::Any)
    }

    /// The setting that the action cannot do without. [`Step::read`] has refused a step that lacks it.
    pub fn required(&self, key: Key) -> Result<&Term, Diagnostic> {
        self.get(key).ok_or_else(|| self.error(format!("this step needs `{}`", key.name())))
    }

    /// The struct that gives an entry its values.
    pub fn values(&self) -> Option<&Term> {
        self.get(Key::New).or(self.get(Key::Entry))
    }

    /// Where a setting is written, or else the step.
    pub fn span(&self, key: Key) -> &'p Range<usize> {
        self.step.span_of(key)
    }

    pub fn error(&self, message: impl ToString) -> Diagnostic {
        self.id.error(message)
    }

    /// Adds the help `in_patch`, or for a command a remedy, which the front end puts in its own words.
    pub fn advise(&self, error: Diagnostic, in_patch: &str, remedy: Remedy) -> Diagnostic {
        if self.id.patch.is_command() {
            return error.remedy(remedy);
        }
        let help =
            error.help.as_ref().map_or(in_patch.to_owned(), |help| format!("{help}; {in_patch}"));
        error.help(help)
    }

    /// Whether `term` has its value, or a part of it, from another entry or a named flag.
    pub fn is_derived(&self, term: &Term) -> bool {
        self.resolved.derived.iter().any(|span| term.span.contains(&span.start))
    }

    /// Whether `term` has its value from `Index(..)`.
    pub fn is_label_index(&self, term: &Term) -> bool {
        self.resolved.indexes.iter().any(|(_, span)| term.span.contains(&span.start))
    }
}

fn switch(given: Option<&Term>, key: Key, default: bool) -> Result<bool, Diagnostic> {
    match given.map(|term| (term, term.value())) {
        None => Ok(default),
        Some((_, Some(crate::Value::Bool(on)))) => Ok(on),
        Some((term, _)) => Err(term.error(format!("`{}` takes true or false", key.name()))),
    }
}

fn setting<'a>(step: &'a Step, resolved: &'a Resolved, key: Key) -> Option<&'a Term> {
    resolved.settings.iter().find(|it| it.0 == key).map(|it| &it.1).or_else(|| step.get(key))
}
