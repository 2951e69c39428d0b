//! A patch of one step, made from the arguments of a command line.

use std::{fmt, ops::Range};

use super::{Action, Key, Patch, Step, Term, origin::PatchSource};
use crate::{
    Value,
    diagnostic::{Diagnostic, Diagnostics},
    model::schema::FORMAT,
    syntax::tree::{Form, NamedTerm},
};

/// What messages call the text of a command line.
pub(super) const NAME: &str = "<command line>";

/// A patch of one step that suits any game. Its messages point at the arguments as they were typed.
#[derive(Clone, Debug)]
pub struct Command {
    step: Step,
    /// One argument on each line.
    text: String,
    fields: Vec<(Key, NamedTerm)>,
    mistakes: Vec<Diagnostic>,
}

/// Reads `NAME=VALUE`, which is all of `text` from `start`.
pub(super) fn name_and_value(text: &str, start: usize) -> Result<(&str, Term), Vec<Diagnostic>> {
    let split = text[start..].split_once('=').filter(|split| !split.0.trim().is_empty());
    let (name, _) = split.ok_or_else(|| {
        vec![Diagnostic::error(start..text.len(), "expected NAME=VALUE, such as item_id=RedRupee")]
    })?;
    Ok((name, Term::read_from(text, start + name.len() + 1, None)?))
}

impl Command {
    /// A step with no settings yet.
    pub fn new(action: Action) -> Self {
        Self {
            step: Step::new(action),
            text: String::new(),
            fields: Vec::new(),
            mistakes: Vec::new(),
        }
    }

    /// Adds a setting whose value is this text as it stands, such as a query. The first argument
    /// stands for the step in messages.
    pub fn text(&mut self, key: Key, option: &str, text: &str) {
        let span = self.argument(option, text);
        self.step.settings.push((key, Term::from(text).at(&span)));
    }

    /// Adds a setting whose value is written as in a patch.
    pub fn term(&mut self, key: Key, option: &str, text: &str) {
        let start = self.argument(option, text).start;
        match Term::read_from(&self.text, start, None) {
            Ok(term) => self.step.settings.push((key, term)),
            Err(mistakes) => self.mistakes.extend(mistakes),
        }
    }

    /// Adds `FIELD=VALUE`, `FIELD+=STEP` or `FIELD-=STEP` to [`Key::New`] or [`Key::Old`].
    pub fn field(&mut self, key: Key, option: &str, text: &str) {
        let whole = self.argument(option, text);
        let read = name_and_value(&self.text, whole.start).and_then(|(name, value)| {
            let (name, span) = (name.trim(), value.span.clone());
            let step = match name.as_bytes().last() {
                Some(b'+') => value,
                Some(b'-') => {
                    negated(&value).ok_or_else(|| vec![value.error("`-=` takes a number")])?
                }
                _ => return Ok((name, value)),
            };
            Ok((name[..name.len() - 1].trim(), Term::call("By", [step]).at(&span)))
        });
        match read {
            Ok((name, term)) => {
                let span = whole.start..whole.start + name.len();
                self.fields.push((key, NamedTerm { name: name.to_owned(), span, term }));
            }
            Err(mistakes) => self.mistakes.extend(mistakes),
        }
    }

    /// The patch.
    ///
    /// # Errors
    /// An argument was not written as it should be.
    pub fn finish(mut self) -> Result<Patch, Diagnostics> {
        if !self.mistakes.is_empty() {
            return Err(Diagnostics::new(NAME, &self.text, self.mistakes));
        }
        for key in [Key::Old, Key::New] {
            let members: Vec<_> =
                self.fields.iter().filter(|it| it.0 == key).map(|it| it.1.clone()).collect();
            if let Some(span) = members.first().map(|member| member.span.clone()) {
                self.step.settings.push((key, Term { form: Form::Struct(members), span }));
            }
        }
        let source =
            PatchSource { name: NAME.to_owned(), text: self.text, format: FORMAT, game: None };
        Ok(Patch { source: source.into(), variables: Vec::new(), steps: vec![self.step] })
    }

    /// Adds a line, and gives the span of its value.
    fn argument(&mut self, option: &str, value: &str) -> Range<usize> {
        let is_first = self.text.is_empty();
        let space = if option.is_empty() { "" } else { " " };
        self.text.extend([if is_first { "" } else { "\n" }, option, space, value]);
        let span = self.text.len() - value.len()..self.text.len();
        if is_first {
            self.step.span = span.clone();
        }
        span
    }
}

/// The action and its arguments, on one line.
impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let action = format!("{:?}", self.step.action).to_lowercase();
        write!(f, "{action} {}", self.text.replace('\n', " "))
    }
}

fn negated(term: &Term) -> Option<Term> {
    if let Some(parts) = term.items() {
        return parts.iter().map(negated).collect::<Option<Vec<_>>>().map(Term::list);
    }
    Some(Term::from(match term.value()? {
        Value::Int(number) => Value::Int(number.checked_neg()?),
        Value::Float(number) => Value::Float(-number),
        Value::Degrees(angle) => Value::Degrees(-angle),
        _ => return None,
    }))
}
