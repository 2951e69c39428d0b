//! Variables and labels, and the forms that stand for their values.

use std::{borrow::Cow, collections::HashMap};

use super::{Key, Step, Term, engine::Engine, error::Outcome, file::Target, renumber::IndexUse};
use crate::{
    Value,
    analysis::entry_ref::Item,
    diagnostic::{Diagnostic, suggest},
    syntax::tree::{Form, Member},
};

/// What names mean at one point of a patch.
#[derive(Default)]
pub(super) struct Names {
    pub variables: Scoped<Term>,
    pub labels: Scoped<Target>,
    /// The first flag of each named choice.
    pub flags: Scoped<i64>,
}

/// A table for the patch, and one for each round of a loop that is running. Letter case does not
/// matter.
pub(super) struct Scoped<T>(Vec<HashMap<String, T>>);

impl<T> Default for Scoped<T> {
    fn default() -> Self {
        Self(vec![HashMap::new()])
    }
}

impl<T> Scoped<T> {
    pub fn get(&self, name: &str) -> Option<&T> {
        let name = name.to_ascii_lowercase();
        self.0.iter().rev().find_map(|scope| scope.get(&name))
    }

    pub fn set(&mut self, name: &str, value: T) {
        if let Some(scope) = self.0.last_mut() {
            scope.insert(name.to_ascii_lowercase(), value);
        }
    }
}

impl Names {
    pub fn enter(&mut self) {
        self.variables.0.push(HashMap::new());
        self.labels.0.push(HashMap::new());
        self.flags.0.push(HashMap::new());
    }

    /// Keeps labels on their items when `owner` gains or loses `item`.
    pub fn shift_items(&mut self, owner: &Target, item: Item, is_added: bool) {
        let is_below = |it: &Target| {
            (it.file, it.sheet, it.index) == (owner.file, owner.sheet, owner.index)
                && it.within.starts_with(&owner.within)
        };
        let labels = self.labels.0.iter_mut().flat_map(HashMap::values_mut);
        for label in labels.filter(|it| is_below(it)) {
            let own = label.within.get_mut(owner.within.len());
            let own =
                own.filter(|own| std::ptr::eq(own.list, item.list) && own.index >= item.index);
            match own {
                Some(own) if is_added => own.index = own.index.saturating_add(1),
                // No list has such an item, so the label now says that its own is gone.
                Some(own) if own.index == item.index => own.index = usize::MAX,
                Some(own) => own.index -= 1,
                None => {}
            }
        }
    }

    pub fn leave(&mut self) {
        self.variables.0.pop();
        self.labels.0.pop();
        self.flags.0.pop();
    }
}

impl Term {
    pub(super) fn is_word(&self, word: &str) -> bool {
        self.as_str().is_some_and(|own| own.eq_ignore_ascii_case(word))
    }

    /// Whether it, or anything in it, passes `test`.
    pub(super) fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.children().any(|child| child.any(test))
    }

    pub(super) fn text(&self, key: Key) -> Result<&str, Diagnostic> {
        self.as_str().ok_or_else(|| self.error(format!("`{}` takes text in quotes", key.name())))
    }

    pub(super) fn struct_members(&self, key: Key) -> Result<&[Member], Diagnostic> {
        let message = || format!("`{}` takes names and values: `(name: value, …)`", key.name());
        self.members().ok_or_else(|| self.error(message()))
    }
}

fn named<'t, T>(known: &'t Scoped<T>, sort: &str, name: &Term) -> Outcome<&'t T> {
    let text = name.as_str().ok_or_else(|| name.error(format!("a {sort} is named in quotes")))?;
    known.get(text).ok_or_else(|| {
        let mut names: Vec<_> = known.0.iter().flat_map(HashMap::keys).collect();
        names.sort();
        name.error(format!("there is no {sort} `{text}`")).help(suggest::hint(text, names)).into()
    })
}

/// The sum of two numbers, or of two tuples part by part.
pub(super) fn sum(a: &Value, b: &Value) -> Option<Value<'static>> {
    match (a, b) {
        (Value::Int(a), Value::Int(b)) => a.checked_add(*b).map(Value::Int),
        (Value::Tuple(a), Value::Tuple(b)) if a.len() == b.len() => {
            a.iter().zip(b).map(|(a, b)| sum(a, b)).collect::<Option<_>>().map(Value::Tuple)
        }
        // Adding nothing keeps the very bits, of -0.0 too.
        (Value::Float(a), _) if b.as_f64() == Some(0.0) => Some(Value::Float(*a)),
        _ => Some((a.as_f64()? + b.as_f64()?) as f32).filter(|it| it.is_finite()).map(Value::Float),
    }
}

impl Engine<'_, '_> {
    /// A setting of a step, with its variables and labels filled in.
    pub(super) fn setting<'s>(
        &mut self,
        step: &'s Step,
        key: Key,
    ) -> Outcome<Option<Cow<'s, Term>>> {
        let Some(term) = step.get(key) else { return Ok(None) };
        if !term.any(&|term| matches!(term.form, Form::Tagged(..))) {
            return Ok(Some(Cow::Borrowed(term)));
        }
        let mut term = term.clone();
        self.fill(&mut term)?;
        Ok(Some(Cow::Owned(term)))
    }

    pub(super) fn number(&mut self, step: &Step, key: Key) -> Outcome<Option<usize>> {
        let Some(term) = self.setting(step, key)? else { return Ok(None) };
        let number = term.as_int().and_then(|number| u32::try_from(number).ok());
        let wrong = || term.error(format!("`{}` takes a whole number, from 0", key.name()));
        Ok(Some(number.ok_or_else(wrong)? as usize))
    }

    pub(super) fn switch(&mut self, step: &Step, key: Key) -> Outcome<Option<bool>> {
        let Some(term) = self.setting(step, key)? else { return Ok(None) };
        match term.value() {
            Some(Value::Bool(on)) => Ok(Some(on)),
            _ => Err(term.error(format!("`{}` takes true or false", key.name())).into()),
        }
    }

    /// Whether the step's `when` and `unless` let it run.
    pub(super) fn is_wanted(&mut self, step: &Step) -> Outcome<bool> {
        let mut wanted = true;
        for (key, runs_if) in [(Key::When, true), (Key::Unless, false)] {
            if let Some(condition) = self.setting(step, key)? {
                wanted &= self.holds(&condition)? == runs_if;
            }
        }
        Ok(wanted)
    }

    fn holds(&self, condition: &Term) -> Outcome<bool> {
        let Some(members) = condition.members() else {
            let value = match condition.as_str() {
                Some(_) => self.variable(condition)?,
                None => condition,
            };
            return match value.value() {
                Some(Value::Bool(on)) => Ok(on),
                _ => Err(condition.error(format!("this is {value}, not true or false")).into()),
            };
        };
        members.iter().try_fold(true, |all, Member { name, span, term }| {
            let value = self.variable(&Term::word(name).at(span))?;
            Ok(all && (value == term || term.as_str().is_some_and(|word| value.is_word(word))))
        })
    }

    pub(super) fn variable(&self, name: &Term) -> Outcome<&Term> {
        named(&self.names.variables, "variable", name)
    }

    /// The entry with this label, which has to be there still.
    pub(super) fn labelled(&self, name: &Term) -> Outcome<Target> {
        let target = named(&self.names.labels, "label", name)?;
        match self.workspace.files[target.file].get(target) {
            Some(_) => Ok(target.clone()),
            None => Err(name.error("an earlier step removed or moved this entry").into()),
        }
    }

    /// A query with the value of each `$variable` outside its strings written in.
    pub(super) fn expand<'q>(&self, query: &'q str, term: &Term) -> Outcome<Cow<'q, str>> {
        if !query.contains('$') {
            return Ok(query.into());
        }
        let (mut expanded, mut rest, mut quote) = (String::new(), query, None);
        while let Some(next) = rest.chars().next() {
            rest = &rest[next.len_utf8()..];
            if next == '$' && quote.is_none() {
                let end = rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_');
                let name;
                (name, rest) = rest.split_at(end.unwrap_or(rest.len()));
                let value = self.variable(&Term::from(name).at(&term.span))?;
                let value =
                    value.value().ok_or_else(|| term.error(format!("`{name}` is no value")))?;
                expanded += &value.to_string();
                continue;
            } else if matches!(next, '"' | '\'') && quote.is_none_or(|open| open == next) {
                quote = quote.xor(Some(next));
            }
            expanded.push(next);
        }
        Ok(expanded.into())
    }

    /// Replaces each form whose value does not depend on the field that takes it.
    fn fill(&mut self, term: &mut Term) -> Outcome {
        match &mut term.form {
            Form::Value(..) | Form::Error => {}
            Form::Struct(members) => {
                members.iter_mut().try_for_each(|member| self.fill(&mut member.term))?;
            }
            Form::Tuple(items) | Form::List(items) => {
                items.iter_mut().try_for_each(|item| self.fill(item))?;
            }
            Form::Tagged(_, inner) => {
                self.fill(inner)?;
                if let Some(value) = self.evaluate(term)? {
                    // What a command line or another entry gave has no place in the patch.
                    *term = if value.span.is_empty() { value.at(&term.span) } else { value };
                }
            }
        }
        Ok(())
    }

    fn evaluate(&mut self, term: &Term) -> Outcome<Option<Term>> {
        if let Some([name]) = term.arguments("Var") {
            return Ok(Some(self.variable(name)?.clone()));
        } else if let Some([label]) = term.arguments("Index") {
            let target = self.labelled(label)?;
            let index = target.within.last().map_or(target.index, |item| item.index);
            if target.within.is_empty() {
                self.indexes_used.push(IndexUse {
                    target,
                    span: term.span.clone(),
                    holders: Vec::new(),
                });
            }
            return Ok(Some(index.into()));
        } else if let Some([label, field]) = term.arguments("Of") {
            self.handed_on.push(term.span.clone());
            let target = self.labelled(label)?;
            let entry = self.entry(&target, label)?;
            let found = entry.field(field.as_str().unwrap_or_default());
            return Ok(Some(Term::of_field(entry, found.map_err(|error| field.refusal(error))?)));
        } else if let Some([name, ..]) = term.arguments("Free") {
            self.handed_on.push(term.span.clone());
            let chosen = name.as_str().and_then(|it| self.names.flags.get(it));
            return Ok(chosen.map(|&flag| flag.into()));
        } else if let Some([a, b]) = term.arguments("Sum")
            && let Some((a, b)) = a.value().zip(b.value())
        {
            let total =
                sum(&a, &b).ok_or_else(|| term.error(format!("{b} cannot be added to {a}")));
            return Ok(Some(total?.into()));
        }
        Ok(None)
    }
}
