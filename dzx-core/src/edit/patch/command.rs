//! A patch of one step, made from the arguments of a command line.

use std::{fmt, ops::Range};

use super::{Action, Patch, Step, Term, error::PatchSource};
use crate::{
    Value,
    diagnostic::{Diagnostic, Diagnostics},
    model::schema::FORMAT,
    syntax::tree::{Form, NamedTerm},
};

/// What messages call the text of a command line.
pub(super) const NAME: &str = "<command line>";

/// A patch of one step that suits any game. Its messages point at the arguments as they were typed.
///
/// Its action and its settings have the names that they have in a patch. With each setting comes
/// the `option` that the user typed before its value, if any.
#[derive(Clone, Debug, Default)]
pub struct Command {
    action: String,
    settings: Vec<NamedTerm>,
    /// One argument on each line.
    text: String,
    mistakes: Vec<Diagnostic>,
}

/// Reads `NAME=VALUE`, which is all of `text` from `start`.
pub(super) fn name_and_value(text: &str, start: usize) -> Result<(&str, Term), Vec<Diagnostic>> {
    let split = text[start..].split_once('=').filter(|split| !split.0.trim().is_empty());
    let (name, _) = split.ok_or_else(|| {
        vec![Diagnostic::error(start..text.len(), "expected NAME=VALUE, such as item_id=RedRupee")]
    })?;
    Ok((name.trim(), Term::read_from(text, start + name.len() + 1, None)?))
}

impl Command {
    /// A step with no settings yet, such as `Set`.
    pub fn new(action: &str) -> Self {
        Self { action: action.to_owned(), ..Self::default() }
    }

    /// Adds a setting whose value is this text as it stands, such as a query. The first setting
    /// stands for the step in messages.
    pub fn text(&mut self, setting: &str, option: &str, text: &str) {
        let span = self.argument(option, text);
        self.push(setting, span.clone(), Term::from(text).at(&span));
    }

    /// Adds a setting whose value is written as in a patch.
    pub fn term(&mut self, setting: &str, option: &str, text: &str) {
        let span = self.argument(option, text);
        match Term::read_from(&self.text, span.start, None) {
            Ok(term) => self.push(setting, span, term),
            Err(mistakes) => self.mistakes.extend(mistakes),
        }
    }

    /// Adds `FIELD=VALUE`, `FIELD+=STEP` or `FIELD-=STEP` to the setting `new` or `old`.
    pub fn field(&mut self, setting: &str, option: &str, text: &str) {
        let start = self.argument(option, text).start;
        let known = self.settings.iter_mut().find(|it| it.name == setting);
        match (read_field(&self.text, start), known.map(|it| &mut it.term.form)) {
            (Ok(field), Some(Form::Struct(fields))) => fields.push(field),
            (Ok(field), _) => {
                let span = field.span.clone();
                self.push(setting, span.clone(), Term { form: Form::Struct(vec![field]), span });
            }
            (Err(mistakes), _) => self.mistakes.extend(mistakes),
        }
    }

    /// The patch.
    ///
    /// # Errors
    /// An argument was not written as it should be, or the settings do not suit the action.
    pub fn finish(self) -> Result<Patch, Diagnostics> {
        let Self { action, settings, text, mut mistakes } = self;
        let source = PatchSource { name: NAME.to_owned(), text, format: FORMAT, game: None };
        if !mistakes.is_empty() {
            return Err(source.locate(mistakes));
        }
        let span = settings.first().map_or(0..0, |first| first.span.clone());
        let action = Action::read(&action, &span).map_err(|error| source.locate(vec![error]))?;
        let steps = vec![Step::read(action, span, settings, &mut mistakes)];
        if !mistakes.is_empty() {
            return Err(source.locate(mistakes));
        }
        Ok(Patch { source: source.into(), variables: Vec::new(), steps })
    }

    fn push(&mut self, setting: &str, span: Range<usize>, term: Term) {
        self.settings.push(NamedTerm { name: setting.to_owned(), span, term });
    }

    /// Adds a line, and gives the span of its value.
    fn argument(&mut self, option: &str, value: &str) -> Range<usize> {
        let line_break = if self.text.is_empty() { "" } else { "\n" };
        let space = if option.is_empty() { "" } else { " " };
        self.text.extend([line_break, option, space, value]);
        self.text.len() - value.len()..self.text.len()
    }
}

/// The action and its arguments, on one line.
impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.action.to_lowercase(), self.text.replace('\n', " "))
    }
}

/// Reads the argument of [`Command::field`], which is all of `text` from `start`.
fn read_field(text: &str, start: usize) -> Result<NamedTerm, Vec<Diagnostic>> {
    let (name, value) = name_and_value(text, start)?;
    let by = |step| Term::call("By", [step]).at(&value.span);
    let (name, term) = if let Some(name) = name.strip_suffix('+') {
        (name.trim(), by(value.clone()))
    } else if let Some(name) = name.strip_suffix('-') {
        (name.trim(), by(negated(&value).ok_or_else(|| vec![value.error("`-=` takes a number")])?))
    } else {
        (name, value)
    };
    Ok(NamedTerm { name: name.to_owned(), span: start..start + name.len(), term })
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
