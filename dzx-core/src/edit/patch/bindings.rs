//! Variables, labels and named flags, and the calls that stand for their values.

use std::{borrow::Cow, collections::HashMap};

use itertools::Itertools;

use super::{
    Key, Step, Term,
    args::Resolved,
    assign::sum,
    draft::{Drafts, Handle},
};
use crate::{
    Value,
    analysis::entry_ref::Item,
    diagnostic::{Diagnostic, suggest},
    syntax::tree::{Form, NamedTerm},
};

type Result<T = ()> = std::result::Result<T, Diagnostic>;

/// What names mean at one point of a patch.
#[derive(Default)]
pub(super) struct Bindings {
    pub variables: Nested<Term>,
    pub labels: Nested<Handle>,
    /// The first flag of each named `Free(..)`.
    pub flags: Nested<i64>,
}

/// A table for the patch, and one for each loop iteration that is running. Letter case is ignored.
pub(super) struct Nested<T>(Vec<HashMap<String, T>>);

impl<T> Default for Nested<T> {
    fn default() -> Self {
        Self(vec![HashMap::new()])
    }
}

impl<T> Nested<T> {
    pub fn get(&self, name: &str) -> Option<&T> {
        let name = name.to_ascii_lowercase();
        self.0.iter().rev().find_map(|scope| scope.get(&name))
    }

    pub fn set(&mut self, name: &str, value: T) {
        if let Some(scope) = self.0.last_mut() {
            scope.insert(name.to_ascii_lowercase(), value);
        }
    }

    fn require(&self, kind: &str, name: &Term) -> Result<&T> {
        let text =
            name.as_str().ok_or_else(|| name.error(format!("a {kind} is named in quotes")))?;
        self.get(text).ok_or_else(|| {
            let names = self.0.iter().flat_map(HashMap::keys).sorted();
            name.error(format!("there is no {kind} `{text}`")).help(suggest::hint(text, names))
        })
    }
}

impl Bindings {
    pub fn enter_scope(&mut self) {
        self.variables.0.push(HashMap::new());
        self.labels.0.push(HashMap::new());
        self.flags.0.push(HashMap::new());
    }

    pub fn leave_scope(&mut self) {
        self.variables.0.pop();
        self.labels.0.pop();
        self.flags.0.pop();
    }

    pub fn variable(&self, name: &Term) -> Result<&Term> {
        self.variables.require("variable", name)
    }

    /// The entry with this label, which has to be there still.
    pub fn labelled(&self, files: &Drafts, name: &Term) -> Result<&Handle> {
        let at = self.labels.require("label", name)?;
        let gone = || name.error("an earlier step removed or moved this entry");
        files.lookup(at).map(|_| at).ok_or_else(gone)
    }

    /// Keeps labels on their items when `owner` gains or loses `item`.
    pub fn shift_items(&mut self, owner: &Handle, item: Item, is_added: bool) {
        let is_below = |it: &Handle| {
            (it.file, it.chunk_id, it.index) == (owner.file, owner.chunk_id, owner.index)
                && it.within.starts_with(&owner.within)
        };
        let labels = self.labels.0.iter_mut().flat_map(HashMap::values_mut);
        for label in labels.filter(|it| is_below(it)) {
            let own = label.within.get_mut(owner.within.len());
            match own.filter(|own| own.list.name() == item.list.name() && own.index >= item.index) {
                Some(own) if is_added => own.index = own.index.saturating_add(1),
                // No list has such an item, so the label now says that its own is gone.
                Some(own) if own.index == item.index => own.index = usize::MAX,
                Some(own) => own.index -= 1,
                None => {}
            }
        }
    }

    /// Substitutes variables and labels in the settings that `wanted` accepts.
    pub fn resolve(
        &self,
        files: &Drafts,
        step: &Step,
        wanted: impl Fn(Key) -> bool,
    ) -> Result<Resolved> {
        let mut resolved = Resolved::default();
        for (key, term) in step.settings.iter().filter(|it| wanted(it.0)) {
            if term.find(&|term| matches!(term.form, Form::Tagged(..))).is_some() {
                let mut term = term.clone();
                self.substitute(files, &mut term, &mut resolved)?;
                resolved.settings.push((*key, term));
            }
        }
        Ok(resolved)
    }

    /// One setting, resolved.
    pub fn setting(&self, files: &Drafts, step: &Step, key: Key) -> Result<Option<Term>> {
        let Some(mut term) = step.get(key).cloned() else { return Ok(None) };
        self.substitute(files, &mut term, &mut Resolved::default())?;
        Ok(Some(term))
    }

    /// Whether the step's `when` and `unless` let it run.
    pub fn enables(&self, files: &Drafts, step: &Step) -> Result<bool> {
        let holds = |key| self.setting(files, step, key)?.map(|it| self.holds(&it)).transpose();
        let (when, unless) = (holds(Key::When)?, holds(Key::Unless)?);
        Ok(when != Some(false) && unless != Some(true))
    }

    fn holds(&self, condition: &Term) -> Result<bool> {
        let Some(members) = condition.members() else {
            let value = condition.as_str().map_or(Ok(condition), |_| self.variable(condition))?;
            return match value.value() {
                Some(Value::Bool(on)) => Ok(on),
                _ => Err(condition.error(format!("this is {value}, not true or false"))),
            };
        };
        members.iter().try_fold(true, |all, NamedTerm { name, span, term }| {
            let value = self.variable(&Term::word(name).at(span))?;
            Ok(all && (value == term || term.as_str().is_some_and(|word| value.is_word(word))))
        })
    }

    /// A query with the value of each `$variable` outside its strings written in.
    pub fn interpolate<'q>(&self, query: &'q str, term: &Term) -> Result<Cow<'q, str>> {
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
                let value = self.variable(&Term::from(name).at(&term.span))?.value();
                let value = value.ok_or_else(|| term.error(format!("`{name}` is no value")))?;
                expanded += &value.to_string();
                continue;
            } else if matches!(next, '"' | '\'') && quote.is_none_or(|open| open == next) {
                quote = quote.xor(Some(next));
            }
            expanded.push(next);
        }
        Ok(expanded.into())
    }

    /// Evaluates, from the inside out, each call that does not depend on the field that takes it.
    fn substitute(&self, files: &Drafts, term: &mut Term, found: &mut Resolved) -> Result {
        term.each_child(|child| self.substitute(files, child, found))?;
        let value = if let Some([name]) = term.arguments("Var") {
            self.variable(name)?.clone()
        } else if let Some([label]) = term.arguments("Index") {
            let at = self.labelled(files, label)?;
            found.indexes.push((at.clone(), term.span.clone()));
            at.within.last().map_or(at.index, |item| item.index).into()
        } else if let Some([label, name]) = term.arguments("Of") {
            found.derived.push(term.span.clone());
            let entry = files.entry(self.labelled(files, label)?, &label.span)?;
            let field = entry.field(name.as_str().unwrap_or_default());
            Term::of_field(entry, field.map_err(|error| name.refusal(error))?)
        } else if let Some([name, ..]) = term.arguments("Free")
            && let Some(&flag) = name.as_str().and_then(|name| self.flags.get(name))
        {
            found.derived.push(term.span.clone());
            flag.into()
        } else if let Some([a, b]) = term.arguments("Sum")
            && let Some((a, b)) = a.value().zip(b.value())
        {
            sum(&a, &b).ok_or_else(|| term.error(format!("{b} cannot be added to {a}")))?.into()
        } else {
            return Ok(());
        };
        // A value from a command line or another entry has no span of its own in the patch.
        *term = if value.span.is_empty() { value.at(&term.span) } else { value };
        Ok(())
    }
}
