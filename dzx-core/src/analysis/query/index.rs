//! An inverted index of one column, so that many queries need not each try every entry.

use std::{
    collections::BTreeMap,
    hash::{BuildHasher, Hash},
};

use foldhash::{HashMap, HashSet, fast::FixedState};
use itertools::{Either, Itertools};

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
    model::schema::{Field, Magic, Shape},
    util::bytes::until_nul,
};

/// What every match of a query has in one column.
#[derive(Clone, Copy)]
pub(crate) struct Lookup<'q> {
    clause: &'q Clause,
    /// The least and the most. Without them, it has one of the clause's values.
    bounds: Option<[f32; 2]>,
}

impl<'q> Lookup<'q> {
    /// What an index can answer of comparisons that all hold. Ranges, which cost more, come last.
    pub(super) fn of_all(clauses: &[&'q Clause]) -> Vec<Self> {
        let is_exact = |it: &&&Clause| {
            it.operator == Operator::Equal
                && !matches!(it.column.kind, ColumnKind::Fact(Fact::Segment(_)))
        };
        let exact = clauses.iter().filter(is_exact).map(|clause| Self { clause, bounds: None });
        let ranges = clauses.iter().filter_map(|&clause| Some((clause, bounds(clause)?)));
        let ranges = ranges.sorted_by_key(|it| it.0.column.title()).coalesce(|a, b| {
            let both = [a.1[0].max(b.1[0]), a.1[1].min(b.1[1])];
            if a.0.column.title() == b.0.column.title() { Ok((a.0, both)) } else { Err((a, b)) }
        });
        exact.chain(ranges.map(|(clause, bounds)| Self { clause, bounds: Some(bounds) })).collect()
    }

    /// Equal for comparisons that one index serves.
    pub fn column(self) -> &'q str {
        self.clause.column.title()
    }
}

/// A little more than the floats that pass a comparison by order.
fn bounds(clause: &Clause) -> Option<[f32; 2]> {
    let is_field = !matches!(clause.column.kind, ColumnKind::Fact(_));
    let limit = clause.literals.first().filter(|_| is_field)?.value.as_f64()? as f32;
    match clause.operator {
        _ if limit.is_nan() => None,
        Operator::Less | Operator::AtMost => Some([f32::NEG_INFINITY, limit.next_up()]),
        Operator::More | Operator::AtLeast => Some([limit.next_down(), f32::INFINITY]),
        _ => None,
    }
}

/// The entries with each value of a column, each as a `T`. A lookup gives all that match, and maybe others.
pub(crate) struct ColumnIndex<T> {
    column: Column,
    /// By the address of a record's fields or a class's parameters: those that the column means.
    fields: HashMap<usize, Vec<&'static Field>>,
    entries: HashMap<u64, Vec<T>>,
    /// Those whose value is a float, by its [`rank`].
    floats: BTreeMap<i32, Vec<T>>,
    /// The others, which any range may hold.
    unranked: Vec<T>,
    /// What has been added of entries that were there already, so that many edits add nothing twice.
    updates: HashSet<(Slot, T)>,
}

/// A list of an index.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Slot {
    Key(u64),
    Float(i32),
    Unranked,
}

fn key(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

/// A field's number is only compared with what a literal means in that field.
fn number_key(field: &Field, number: i64) -> u64 {
    key((std::ptr::from_ref(field).addr(), number))
}

/// It sorts as the floats do, and is the same for both zeros.
fn rank(number: f32) -> i32 {
    let size = number.abs().to_bits() as i32;
    if number < 0.0 { -size } else { size }
}

impl<T: Copy + Eq + Hash> ColumnIndex<T> {
    pub fn new(lookup: Lookup) -> Self {
        let (fields, entries, floats, unranked, updates) = Default::default();
        Self { column: lookup.clause.column.clone(), fields, entries, floats, unranked, updates }
    }

    /// Adds an entry, under its own values and those of its lists' items. With `is_update`, it may be there already.
    pub fn add(&mut self, at: &EntryRef, id: T, is_update: bool) {
        at.items().for_each(|item| self.add(&item, id, is_update));
        let (Self { column, fields, entries, floats, unranked, updates }, entry) = (self, at.entry);
        let mut add = |slot| {
            let also = matches!(slot, Slot::Key(_)).then_some(Slot::Unranked);
            for slot in [slot].into_iter().chain(also) {
                match slot {
                    _ if is_update && !updates.insert((slot, id)) => {}
                    Slot::Key(key) => entries.entry(key).or_default().push(id),
                    Slot::Float(rank) => floats.entry(rank).or_default().push(id),
                    Slot::Unranked => unranked.push(id),
                }
            }
        };
        if column.kind == ColumnKind::Fact(Fact::Chunk) {
            let pool = at.within.last().and_then(|item| item.list.pool);
            let magics = [at.chunk.magic(), at.chunk.base()].into_iter().dedup().chain(pool);
            return magics.for_each(|magic| add(Slot::Key(key(magic))));
        } else if let ColumnKind::Fact(fact) = column.kind {
            let title =
                at.place.retail.filter(|_| fact == Fact::Stage).map(|it| (&*it.title).into());
            return fact
                .value(at)
                .into_iter()
                .chain(title)
                .for_each(|it| add(Slot::Key(fact_key(&it))));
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
                match (entry.number(field), field.shape()) {
                    (Some(number), _) => add(Slot::Key(number_key(field, masked(number)))),
                    (_, Shape::Float) => {
                        let number = f32::from_bits(field.bits.word(entry.bytes()));
                        add(Slot::Float(rank(number)));
                    }
                    _ => add(Slot::Key(key(until_nul(&entry.bytes()[field.bytes()])))),
                }
                if !field.refers().is_empty() {
                    let own = entry.references().filter(|it| std::ptr::eq(it.field, field));
                    let run = own.flat_map(|it| flags::run(entry, it));
                    run.for_each(|number| add(Slot::Key(number_key(field, masked(number)))));
                }
            }
        }
        column.fixed_flags(entry).for_each(|flag| add(Slot::Key(fact_key(&flag.into()))));
    }

    /// Lists that together hold every entry that passes.
    pub fn get(&self, Lookup { clause, bounds }: Lookup) -> impl Iterator<Item = &[T]> {
        let Some([least, most]) = bounds.map(|it| it.map(rank)) else {
            return Either::Left(self.equal(clause).into_iter());
        };
        let within = self.floats.range(least..=most.max(least)).map(|it| &it.1[..]);
        Either::Right([&self.unranked[..]].into_iter().chain(within))
    }

    fn equal(&self, clause: &Clause) -> Vec<&[T]> {
        let (mut keys, mut ranks) = (Vec::new(), Vec::new());
        for literal in &clause.literals {
            keys.extend(Magic::new(&literal.letters).map(key));
            keys.extend([&literal.value, &literal.letters.as_str().into()].map(fact_key));
            keys.extend(literal.value.as_f64().map(|it| fact_key(&Value::Int(it as i64))));
            for field in self.fields.values().flatten() {
                let operand = Operand::new(field, self.column.mask, Operator::Equal, literal).ok();
                let first = match operand {
                    Some(Operand::Parts(parts)) => parts.into_iter().next(),
                    other => other,
                };
                match first {
                    Some(Operand::Number(number)) => {
                        keys.push(number_key(&field.scalars()[0], number))
                    }
                    Some(Operand::Float(number)) => ranks.push(rank(number)),
                    Some(Operand::Text(bytes) | Operand::Bytes(bytes)) => {
                        keys.push(key(until_nul(&bytes)))
                    }
                    _ => {}
                }
            }
        }
        let floats = ranks.iter().unique().filter_map(|rank| self.floats.get(rank));
        let others = keys.iter().unique().filter_map(|key| self.entries.get(key));
        floats.chain(others).map(Vec::as_slice).collect()
    }
}

fn fact_key(value: &Value) -> u64 {
    match (value, value.as_str()) {
        (Value::Int(number), _) => key(number),
        (_, Some(letters)) => key(letters.to_ascii_lowercase()),
        _ => key(value.to_string()),
    }
}
