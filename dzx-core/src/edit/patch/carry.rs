//! Carries values from an actor to the one that replaces it.

use super::{
    Key, Term,
    args::Args,
    assign::{Assignment, flatten},
};
use crate::{
    diagnostic::{Diagnostic, suggest},
    model::{
        layout::{Entry, EntryBuf, Referral},
        schema::{Access, Field, Reference},
    },
};

/// Each field whose value could not be carried, and why.
type Lost = Vec<(&'static Field, Diagnostic)>;

pub(super) struct Carrier<'a> {
    old: Entry<'a>,
    new: EntryBuf,
    /// The step's own values, which may be what gives a field its meaning.
    values: Option<&'a Term>,
    /// Format 1 takes only a field that is used in just the same way, and never tests the result.
    is_format_1: bool,
    /// The old fields that have been dealt with, and the new ones that have been filled.
    seen: Vec<&'static str>,
    filled: Vec<&'static Field>,
}

impl<'a> Carrier<'a> {
    pub fn new(old: Entry<'a>, new: EntryBuf, args: &'a Args) -> Self {
        let (values, is_format_1) = (args.get(Key::New), args.id.patch.is_format_1());
        Self { old, new, values, is_format_1, seen: Vec::new(), filled: Vec::new() }
    }

    /// The new actor, and the carried values that have to be set again after the step's own: a raw
    /// word among those would overwrite them. One that the step names is meant to be.
    pub fn finish(self) -> (EntryBuf, Option<Term>) {
        let (new, members) = (self.new.as_entry(), self.values.and_then(Term::members));
        let given = flatten(new.record(), members.unwrap_or_default());
        let given = Vec::from_iter(given.iter().filter_map(|leaf| new.find(&leaf.0)));
        let is_covered = |field: &&&Field| {
            let overlaps = |it: &&Field| it.bytes().contains(&field.bytes().start);
            given.iter().any(overlaps) && !given.iter().any(|it| std::ptr::eq(*it, **field))
        };
        let again = self.filled.iter().filter(|_| !self.is_format_1).filter(is_covered);
        let again = Vec::from_iter(again.map(|it| (it.name(), Term::of_field(new, it))));
        let again = (!again.is_empty()).then(|| Term::fields(again));
        (self.new, again)
    }

    /// Carries the field with the name in `term`, or else every field that has that role.
    pub fn carry(&mut self, term: &Term, key: Key) -> Result<Lost, Diagnostic> {
        let (name, schema) = (term.text(key)?, self.old.record().schema());
        if let Some(role) = schema.role(name) {
            return Ok(self.role(&role.name, term));
        }
        let mut params = schema.classes().flat_map(|class| &class.params);
        let Some(from) = self.old.find(name) else {
            // Among many actors, only some have a given parameter.
            if key == Key::TryKeep && params.any(|it| it.name.eq_ignore_ascii_case(name)) {
                return Ok(Vec::new());
            }
            let roles = schema.roles().iter().map(|role| role.name.as_str());
            let help =
                suggest::hint(name, self.old.all_params().iter().map(Field::name).chain(roles));
            let owner = self.old.describe();
            let message = format!("{owner} has no field `{name}`, and no role is called so");
            return Err(term.error(message).help(help));
        };
        let (value, to) = (self.old.value(from), self.new.as_entry().field(name));
        let given = to.and_then(|to| self.new.as_mut().set_field(to, &value).map(|_| to));
        self.filled.extend(given.as_ref().ok());
        let is_loss = key == Key::Keep || value != crate::Value::None;
        Ok(Vec::from_iter(given.err().filter(|_| is_loss).map(|error| (from, term.refusal(error)))))
    }

    fn role(&mut self, role: &str, term: &Term) -> Lost {
        let mut wanted: Vec<_> =
            self.old.references().filter(|it| it.role().name == role).collect();
        wanted.dedup_by_key(|it| it.field.name());
        wanted.retain(|it| !self.seen.contains(&it.field.name()));
        self.seen.extend(wanted.iter().map(|it| it.field.name()));

        type Test = fn(Referral, &Field, &Reference) -> bool;
        let same_name: Test = |from, field, _| from.field.name() == field.name();
        let same_use: Test = |from, _, to| from.reference.about.access == to.about.access;
        // A switch that is set on death is one whether or not it also keeps its actor away.
        let both_set: Test = |from, _, to| {
            [from.reference, to].iter().all(|it| it.about.access.contains(&Access::Sets))
        };
        if self.is_format_1 {
            wanted.retain(|&from| !self.give(from, same_name) && !self.give(from, same_use));
        } else {
            // Closer matches go first, so that a looser one cannot take their field.
            for test in [same_name, same_use, both_set] {
                wanted.retain(|&from| !self.give(from, test));
            }
        }
        let lost = |from: Referral| {
            let (actor, field) = (self.new.as_entry().describe(), from.field.name());
            let message = format!("{actor} has no one field that does what `{field}` does");
            let help = format!(
                "move `{role}` to `try_keep`, or leave it out and say `FIELD: Old(\"{field}\")` in `new`"
            );
            (from.field, term.error(message).help(help))
        };
        wanted.into_iter().map(lost).collect()
    }

    /// Gives the value to the only open field that passes `test` and would refer to the same with it.
    fn give(&mut self, from: Referral, test: fn(Referral, &Field, &Reference) -> bool) -> bool {
        let (value, blank) = (self.old.value(from.field), self.new.as_entry());
        let is_alike = |field: &Field, to: &Reference| {
            to.role.name == from.role().name && test(from, field, to)
        };
        let fields =
            blank.record().fields().iter().chain(blank.all_params()).flat_map(Field::scalars);
        let open = fields.filter(|field| {
            self.filled.iter().all(|it| it.name() != field.name())
                && field.refers().iter().any(|to| is_alike(field, to))
        });
        let takes = |&field: &&'static Field| {
            let is_it =
                |to: &Referral| std::ptr::eq(to.field, field) && is_alike(field, to.reference);
            if self.is_format_1 {
                return blank.possible_references().any(|to| is_it(&to));
            }
            let mut trial = blank.to_buf();
            let members = self.values.and_then(Term::members).unwrap_or_default();
            // A mistake in them is reported when the step assigns them.
            _ = Assignment::new(self.old).apply(&mut trial.as_mut(), members);
            let meant = |it: Referral| it.number + i64::from(it.reference.about.offset);
            trial.as_mut().set_field(field, &value).is_ok()
                && trial.as_entry().references().filter(is_it).any(|to| meant(to) == meant(from))
        };
        let [only] = open.filter(takes).collect::<Vec<_>>()[..] else { return false };
        self.filled.push(only);
        self.new.as_mut().set_field(only, &value).is_ok()
    }
}
