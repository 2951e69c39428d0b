//! Gives an entry the values of a struct. Testing for values is the same: it would change nothing.

use std::ops::Range;

use itertools::Itertools;

use super::{Term, properties};
use crate::{
    Value,
    analysis::query::Item,
    diagnostic::Diagnostic,
    formats::text,
    model::{
        layout::{self, Entry, EntryBuf, EntryMut},
        schema::{Field, List, Record, Shape},
    },
    syntax::tree::{Form, NamedTerm},
};

const FORMS: &str = "the forms are By(n), Masked(mask, bits), Var(\"name\"), Index(\"label\"), \
                     Of(\"label\", \"field\"), Old(\"field\"), Sum(a, b) and Free()";

type Done<T = ()> = Result<T, Diagnostic>;

/// Assigns the values of one struct to one entry, and records which bits that sets.
pub(super) struct Assignment<'a> {
    /// The entry before the step.
    old: Entry<'a>,
    /// Only tests for values, so no time is spent on the message for a field that the entry lacks.
    pub is_test: bool,
    /// The bits that were given a value.
    pub touched: Vec<u8>,
    /// Those of them whose value does not depend on what the entry held.
    pub constant: Vec<u8>,
    pub touches_lists: bool,
    /// Each list that was replaced as a whole, after the way down to the item that has it.
    pub replaced: Vec<(Vec<Item>, &'static List)>,
    /// The fields that wait for a free flag.
    pub pending: Vec<(&'static Field, Term)>,
}

impl<'a> Assignment<'a> {
    pub fn new(old: Entry<'a>) -> Self {
        let (touched, constant) = (vec![0; old.bytes().len()], vec![0; old.bytes().len()]);
        let (replaced, pending) = Default::default();
        Self { old, is_test: false, touched, constant, touches_lists: false, replaced, pending }
    }

    /// The name goes first, since it tells what the parameters are, and bases last, since the
    /// parameters tell which bits are left to them.
    pub fn apply(&mut self, entry: &mut EntryMut, members: &[NamedTerm]) -> Done {
        if !entry.record.lists().iter().any(List::is_properties) {
            return self.fields(entry, members);
        }
        // After the key, which tells what the properties are.
        let (own, given) = properties::split(entry.record, members)?;
        self.fields(entry, &own)?;
        self.touches_lists |= !given.is_empty();
        let old = self.old.properties().unwrap_or(self.old);
        properties::assign(entry, &given, |item, field, term| {
            let before = item.as_entry().to_buf();
            let mut inner = Assignment { old, ..Assignment::new(before.as_entry()) };
            inner.field(item, field, term)?;
            inner
                .pending
                .first()
                .map_or(Ok(()), |it| Err(it.1.error("a property takes no free flag")))
        })
    }

    fn fields(&mut self, entry: &mut EntryMut, members: &[NamedTerm]) -> Done {
        let record = entry.record;
        let is_in_list = |member: &NamedTerm| {
            let outer = member.name.split_once('.').map(|split| split.0);
            outer.is_some_and(|outer| record.lists().iter().any(|list| list.name() == outer))
        };
        if members.iter().any(is_in_list) {
            let nested = Term::fields(members.iter().map(|it| (&it.name, it.term.clone())));
            return self.fields(entry, nested.members().unwrap_or_default());
        }
        let mut leaves = flatten(record, members);
        let is = |name: &str, field: &str| name.eq_ignore_ascii_case(field);
        let is_raw = leaves.iter().any(|(name, ..)| is(name, "params"));
        let is_base = |name: &str| {
            let is_words =
                |field: &Field| field.parts().first().is_some_and(Field::is_whole_number);
            is(name, "params.rest")
                || record.places_actors() && !is_raw && record.field(name).is_some_and(is_words)
        };
        let is_name = |name: &str| {
            record.actor_field().or(record.key()).is_some_and(|it| is(name, it.name()))
        };
        leaves.sort_by_key(|(name, ..)| (!is_name(name), is_base(name)));
        let knows_class =
            record.actor_field().is_none() || leaves.first().is_some_and(|leaf| is_name(&leaf.0));

        let mut given: Vec<&Field> = Vec::new();
        for (name, span, term) in &leaves {
            if let Some(list) = record.lists().iter().position(|list| is(name, list.name())) {
                self.list(entry, list, term)?;
                continue;
            }
            let is_rest = is(name, "params.rest") && record.places_actors();
            let name = if is_rest { "params" } else { name };
            let field = entry.as_entry().find(name).ok_or_else(|| self.lacks(entry, name, span))?;
            if given.iter().any(|known| std::ptr::eq(*known, field)) {
                return Err(Diagnostic::error(span.clone(), format!("`{name}` is given twice")));
            }
            given.push(field);
            if is_rest || is_base(name) {
                self.base(entry, field, term, knows_class)?;
            } else {
                self.field(entry, field, term)?;
            }
        }
        if record.has_cases {
            self.constant.fill(0);
        }
        Ok(())
    }

    fn lacks(&self, entry: &EntryMut, name: &str, span: &Range<usize>) -> Diagnostic {
        let error = if self.is_test { None } else { entry.as_entry().field(name).err() };
        match error {
            Some(layout::Error::UnknownField { owner, name, help }) => {
                Diagnostic::error(span.clone(), format!("{owner} has no field `{name}`")).help(help)
            }
            other => {
                Diagnostic::error(span.clone(), other.map(|it| it.to_string()).unwrap_or_default())
            }
        }
    }

    /// Replaces a list, or changes items of it by position.
    fn list(&mut self, entry: &mut EntryMut, list: usize, term: &Term) -> Done {
        self.touches_lists = true;
        let Some(items) = term.members().filter(|items| !items.is_empty()) else {
            let key =
                entry.record.key().map(|key| (key.name(), Term::of_field(entry.as_entry(), key)));
            let whole = Term::fields(
                key.into_iter().chain([(entry.record.lists()[list].name(), term.clone())]),
            );
            let mut read =
                read_entry(&whole, entry.record).map_err(|mut all| all.swap_remove(0))?;
            std::mem::swap(&mut entry.lists[list], &mut read.as_mut().lists[list]);
            self.replaced.push((Vec::new(), &entry.record.lists()[list]));
            return Ok(());
        };
        for NamedTerm { name, span, term } in items {
            let wrong = |message: String| Diagnostic::error(span.clone(), message);
            let index =
                name.parse().map_err(|_| wrong("an item is named by its position".into()))?;
            let mut item =
                entry.lists[list].entry_mut(index).map_err(|it| wrong(it.to_string()))?;
            let old = item.as_entry().to_buf();
            let mut inner = Assignment::new(old.as_entry());
            match (term.members(), item.record.fields()) {
                (Some(members), _) => inner.apply(&mut item, members)?,
                (None, [only]) => inner.field(&mut item, only, term)?,
                _ => return Err(term.error("an item takes names and values: `(name: value, …)`")),
            }
            if let Some((_, free)) = inner.pending.first() {
                return Err(free.error("select the item itself to give it a free flag"));
            }
            let own = Item { list: &entry.record.lists()[list], index };
            let below = inner.replaced.into_iter();
            self.replaced.extend(below.map(|(way, list)| ([&[own], &way[..]].concat(), list)));
        }
        Ok(())
    }

    /// Sets words as layout text does: the bits that belong to parameters stay.
    fn base(
        &mut self,
        entry: &mut EntryMut,
        field: &'static Field,
        term: &Term,
        knows_class: bool,
    ) -> Done {
        let (before, constant) = (entry.bytes.to_vec(), self.constant.clone());
        let (mut shown, mut possible) = (vec![0; before.len()], vec![0; before.len()]);
        entry.as_entry().params().for_each(|param| mark(&mut shown, param, u32::MAX));
        entry.as_entry().all_params().iter().for_each(|param| mark(&mut possible, param, u32::MAX));
        let touched = self.touched.clone();
        self.field(entry, field, term)?;
        if term.value().is_none() {
            return Ok(());
        }
        let mut bits = vec![0; before.len()];
        field.bytes().for_each(|at| bits[at] = entry.bytes[at] & shown[at]);
        if bits.iter().any(|&byte| byte != 0) {
            let owner =
                entry.as_entry().params().find(|it| has_bits_of(&bits, it)).map_or("", Field::name);
            let help = format!(
                "set `{owner}` by name; `params` as a plain number and a part such as `rot.z` are raw words"
            );
            return Err(term.error(format!("this sets bits that belong to `{owner}`")).help(help));
        }
        for at in field.bytes() {
            entry.bytes[at] |= before[at] & shown[at];
            self.touched[at] = touched[at] | !shown[at];
            self.constant[at] = constant[at] | if knows_class { !possible[at] } else { 0 };
        }
        Ok(())
    }

    pub fn field(&mut self, entry: &mut EntryMut, field: &'static Field, term: &Term) -> Done {
        if let Some(items) = term.items().filter(|items| items.len() == field.parts().len())
            && !items.is_empty()
        {
            let mut parts = field.parts().iter().zip(items);
            return parts.try_for_each(|(part, item)| self.field(entry, part, item));
        } else if term.calls(&["Free"]) {
            self.pending.push((field, term.clone()));
            return Ok(());
        }
        let mut mask = u32::MAX;
        let value = if let Some(steps) = term.arguments("By") {
            let step = if let [only] = steps { only.clone() } else { Term::list(steps.to_vec()) };
            relative(entry.as_entry(), field, &self.value(&step)?, term)?
        } else if let Some([wanted, bits]) = term.arguments("Masked") {
            let word = |term: &Term| term.as_int().and_then(|number| u32::try_from(number).ok());
            let now = entry.as_entry().number(field);
            let (Some(wanted), Some(bits), Some(now)) = (word(wanted), word(bits), now) else {
                let message = "Masked(mask, bits) takes whole numbers, for a field of one";
                return Err(term.error(message));
            };
            if bits & !wanted != 0 {
                return Err(term.error(format!("{bits:#X} has bits outside the mask {wanted:#X}")));
            }
            mask = field.bits.place(wanted.into()).ok_or_else(|| {
                term.error(format!("the mask {wanted:#X} is wider than `{}`", field.name()))
            })?;
            Value::Int(now & !i64::from(wanted) | i64::from(bits))
        } else {
            self.value(term)?
        };
        entry.set_field(field, &value).map_err(|error| term.refusal(error))?;
        mark(&mut self.touched, field, mask);
        if term.value().is_some() {
            mark(&mut self.constant, field, mask);
        }
        Ok(())
    }

    fn value(&self, term: &Term) -> Done<Value<'static>> {
        if let Some([name]) = term.arguments("Old") {
            let value = self.old.get(name.as_str().unwrap_or_default());
            return value.map(Value::into_owned).map_err(|error| name.refusal(error));
        } else if let Some([a, b]) = term.arguments("Sum") {
            let (a, b) = (self.value(a)?, self.value(b)?);
            return sum(&a, &b).ok_or_else(|| term.error(format!("{b} cannot be added to {a}")));
        }
        term.value().ok_or_else(|| term.error("this is not a value").help(FORMS.to_owned()))
    }
}

/// Each value in nested structs: its dotted name, where that is written, and the value.
pub(super) fn flatten<'t>(
    record: &Record,
    members: &'t [NamedTerm],
) -> Vec<(String, Range<usize>, &'t Term)> {
    let mut leaves = Vec::with_capacity(members.len());
    for NamedTerm { name, span, term } in members {
        let is_list = || record.lists().iter().any(|list| list.name().eq_ignore_ascii_case(name));
        match &term.form {
            Form::Struct(inner) if !is_list() => {
                for (own, span, term) in flatten(record, inner) {
                    leaves.push(([name, ".", &own].concat(), span, term));
                }
            }
            _ => leaves.push((name.clone(), span.clone(), term)),
        }
    }
    leaves
}

/// Whether the struct `values` gives `field` of `entry` a value, by name or within a raw word.
pub(super) fn gives(values: Option<&Term>, entry: Entry, field: &Field) -> bool {
    let leaves = flatten(entry.record(), values.and_then(Term::members).unwrap_or_default());
    let is_raw = leaves.iter().any(|leaf| leaf.0.eq_ignore_ascii_case("params"));
    // A whole `rot` beside named parameters is only a base.
    let is_it = |other: &Field| {
        std::ptr::eq(other, field) || other.mask().is_none() && other.bytes() == field.bytes()
    };
    is_raw || leaves.iter().filter_map(|leaf| entry.find(&leaf.0)).any(is_it)
}

/// Whether `bits` has any of those of `field`.
pub(super) fn has_bits_of(bits: &[u8], field: &Field) -> bool {
    match bits.get(field.bytes()) {
        Some(_) if field.is_whole_number() => field.bits.word(bits) & field.bits.mask() != 0,
        bytes => bytes.unwrap_or_default().iter().any(|&byte| byte != 0),
    }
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

/// Sets in `bits` those of `field` that `mask` has.
pub(super) fn mark(bits: &mut [u8], field: &Field, mask: u32) {
    if field.is_whole_number() {
        field.bits.set_word(bits, field.bits.word(bits) | field.bits.mask() & mask);
    } else {
        bits[field.bytes()].fill(0xFF);
    }
}

/// The value of a field after the `step` of `By(..)`. Angles wrap around; all else has to fit.
fn relative(entry: Entry, field: &'static Field, step: &Value, by: &Term) -> Done<Value<'static>> {
    let now = entry.value(field);
    let new = match (step, field.shape()) {
        (Value::Tuple(steps), Shape::Tuple) if steps.len() == field.parts().len() => {
            let parts = field.parts().iter().zip(steps);
            Some(Value::Tuple(parts.map(|(it, step)| relative(entry, it, step, by)).try_collect()?))
        }
        (_, Shape::Angle) => {
            let refuse = || {
                let error = field.refuse(step);
                by.error(error.problem).help(error.help)
            };
            let turn = match step {
                Value::Int(turn) => *turn,
                _ => field.number_of(step).ok_or_else(refuse)?,
            };
            entry.number(field).map(|now| Value::Int(now.wrapping_add(turn) & 0xFFFF))
        }
        (Value::Int(_), Shape::Number) if now != Value::None => {
            let new = entry.number(field).and_then(|now| sum(&now.into(), step));
            new.filter(|new| field.none().is_none_or(|none| *new != Value::Int(none)))
        }
        (_, Shape::Float) => sum(&now, step),
        _ => None,
    };
    let (name, now) = (field.name(), field.spell(&now));
    new.ok_or_else(|| by.error(format!("`{name}` is {now}, which cannot change by {step}")))
}

pub(super) fn read_entry(
    term: &Term,
    record: &'static Record,
) -> Result<EntryBuf, Vec<Diagnostic>> {
    term.read_as_text(|text| text::read_entry(text, record))
}

/// Whether `entry` has these values.
///
/// # Errors
/// It lacks one of the fields, or the field could not hold the value.
pub(super) fn has_values(entry: Entry, members: &[NamedTerm], is_test: bool) -> Done<bool> {
    let (mut copy, mut assignment) = (entry.to_buf(), Assignment::new(entry));
    assignment.is_test = is_test;
    assignment.apply(&mut copy.as_mut(), members)?;
    match assignment.pending.first() {
        Some((_, free)) => Err(free.error("no flag has been chosen under this name yet")),
        None => Ok(copy.as_entry() == entry),
    }
}
