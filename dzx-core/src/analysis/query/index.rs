//! An inverted index of one column, so that many queries need not each try every entry.

use std::hash::{BuildHasher, Hash};

use foldhash::{HashMap, fast::FixedState};
use itertools::Itertools;

use super::{
    Column, EntryRef,
    clause::Clause,
    column::{ColumnKind, FieldOwner},
    fact::Fact,
    field_test::{Operand, Operator},
};
use crate::{
    Value,
    analysis::flags,
    model::schema::{Field, Shape},
    util::bytes::until_nul,
};

/// A comparison by `=` or `in` that every match of its query passes.
#[derive(Clone, Copy)]
pub(crate) struct Lookup<'q>(&'q Clause);

impl<'q> Lookup<'q> {
    pub(super) fn of(clause: &'q Clause) -> Option<Self> {
        let has_one_value =
            !matches!(clause.column.kind, ColumnKind::Fact(Fact::Chunk | Fact::Segment(_)));
        (clause.operator == Operator::Equal && has_one_value).then_some(Self(clause))
    }

    /// Equal for comparisons that one index serves.
    pub fn column(self) -> &'q str {
        self.0.column.title()
    }
}

/// The entries with each value of a column, each as a `T`. A lookup gives all that match, and maybe others.
pub(crate) struct ColumnIndex<T> {
    column: Column,
    /// By the address of a record's fields or a class's parameters: those that the column means.
    fields: HashMap<usize, Vec<&'static Field>>,
    entries: HashMap<u64, Vec<T>>,
}

fn key(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

/// A field's number is only compared with what a literal means in that field.
fn number_key(field: &Field, number: i64) -> u64 {
    key((std::ptr::from_ref(field).addr(), number))
}

fn float_key(number: f32) -> u64 {
    key(if number == 0.0 { 0 } else { number.to_bits() })
}

impl<T: Copy> ColumnIndex<T> {
    pub fn new(lookup: Lookup) -> Self {
        let (fields, entries) = Default::default();
        Self { column: lookup.0.column.clone(), fields, entries }
    }

    /// Adds an entry, under its own values and those of its lists' items.
    pub fn add(&mut self, at: &EntryRef, id: T) {
        at.items().for_each(|item| self.add(&item, id));
        let (Self { column, fields, entries }, entry) = (self, at.entry);
        let mut add = |key| entries.entry(key).or_default().push(id);
        if let ColumnKind::Fact(fact) = column.kind {
            let title =
                at.place.retail.filter(|_| fact == Fact::Stage).map(|it| (&*it.title).into());
            return fact.value(at).into_iter().chain(title).for_each(|it| add(fact_key(&it)));
        }
        let masked = |number: i64| column.mask.map_or(number, |mask| number & i64::from(mask));
        let owners = [
            (entry.record().fields(), FieldOwner::Record),
            (entry.all_params(), FieldOwner::Class),
        ];
        for (all, owner) in owners {
            let meant = fields.entry(all.as_ptr().addr()).or_insert_with(|| {
                let named = column.field_among(all, owner, entry.record().schema());
                named.into_iter().chain(column.referrers_among(all)).collect()
            });
            for field in meant.iter().map(|field| &field.scalars()[0]) {
                add(match (entry.number(field), field.shape()) {
                    (Some(number), _) => number_key(field, masked(number)),
                    (_, Shape::Float) => float_key(f32::from_bits(field.bits.word(entry.bytes()))),
                    _ => key(until_nul(&entry.bytes()[field.bytes()])),
                });
                if !field.refers().is_empty() {
                    let own = entry.references().filter(|it| std::ptr::eq(it.field, field));
                    let run = own.flat_map(|it| flags::run(entry, it));
                    run.for_each(|number| add(number_key(field, masked(number))));
                }
            }
        }
        column.fixed_flags(entry).for_each(|flag| add(fact_key(&flag.into())));
    }

    /// Lists that together hold every entry that passes.
    pub fn get(&self, Lookup(clause): Lookup) -> Vec<&[T]> {
        let mut keys = Vec::new();
        for literal in &clause.literals {
            keys.extend([&literal.value, &literal.letters.as_str().into()].map(fact_key));
            keys.extend(literal.value.as_f64().map(|it| fact_key(&Value::Int(it as i64))));
            for field in self.fields.values().flatten() {
                let operand = Operand::new(field, self.column.mask, Operator::Equal, literal).ok();
                let first = match operand {
                    Some(Operand::Parts(parts)) => parts.into_iter().next(),
                    other => other,
                };
                keys.extend(match first {
                    Some(Operand::Number(number)) => Some(number_key(&field.scalars()[0], number)),
                    Some(Operand::Float(number)) => Some(float_key(number)),
                    Some(Operand::Text(bytes) | Operand::Bytes(bytes)) => {
                        Some(key(until_nul(&bytes)))
                    }
                    _ => None,
                });
            }
        }
        keys.into_iter().unique().filter_map(|key| Some(&self.entries.get(&key)?[..])).collect()
    }
}

fn fact_key(value: &Value) -> u64 {
    match (value, value.as_str()) {
        (Value::Int(number), _) => key(number),
        (_, Some(letters)) => key(letters.to_ascii_lowercase()),
        _ => key(value.to_string()),
    }
}
