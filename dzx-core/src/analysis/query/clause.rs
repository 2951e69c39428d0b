//! One comparison, bound to the fields of each record and class when that is first met.

use std::sync::{
    PoisonError, RwLock,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use wildmatch::WildMatch;

use super::{
    EntryRef,
    column::{Column, ColumnKind, FieldOwner, has},
    fact::Fact,
    field_test::{FieldTest, Literal, Operand, Operator, equal_if},
};
use crate::{
    Game, Value,
    analysis::flags,
    formats::events::script,
    model::{
        layout::{Entry, Referral},
        schema::{Field, GameSchema, Magic},
    },
};

// A query is read before its game is known, so it cannot ask the schemas for these.
const EVENT_KEYS: [&str; 4] = ["event", "actor", "action", "wait"];
const EVENT_ROLES: [&str; 6] = ["item", "message", "script", "stage", "dest_room", "dest_spawn"];

#[derive(Debug)]
pub(super) struct Clause {
    pub column: Column,
    pub operator: Operator,
    pub literals: Vec<Literal>,
    /// `chunk` stands beside a test of `layer`, so a base magic names its whole family.
    pub by_family: bool,
    /// For `~` on a fact.
    pattern: Option<WildMatch>,
    /// By the address of a record's fields or a class's parameters.
    bindings: RwLock<foldhash::HashMap<usize, Binding>>,
    /// By game: a field was met that takes all the values, so there is nothing left to check.
    validated: [AtomicBool; Game::ALL.len()],
}

/// A comparison, resolved against the fields of one record or class.
#[derive(Debug, Default)]
struct Binding {
    named: Option<FieldTest>,
    referrers: Vec<FieldTest>,
    is_role: bool,
}

impl Clause {
    pub fn new(column: Column, operator: Operator, mut literals: Vec<Literal>) -> Self {
        if let ColumnKind::Fact(Fact::Segment(_)) = column.kind {
            // Modders write a segment as two hex digits: `0C`.
            for it in literals.iter_mut().filter(|it| it.letters.starts_with('0')) {
                it.value =
                    i64::from_str_radix(&it.letters, 16).map_or(it.value.clone(), Value::Int);
            }
        }
        let pattern = literals.first().filter(|_| operator == Operator::Like).map(|literal| {
            match column.kind {
                ColumnKind::Fact(Fact::Chunk) => WildMatch::new(&literal.letters),
                _ => WildMatch::new_case_insensitive(&literal.letters),
            }
        });
        let (bindings, validated) = Default::default();
        Self { column, operator, literals, by_family: false, pattern, bindings, validated }
    }

    pub fn is_validated(&self, game: Game) -> bool {
        self.validated[game as usize].load(Relaxed)
    }

    /// Whether it asks for the chunk that the entry is in.
    pub fn picks_chunk_of(&self, at: &EntryRef) -> bool {
        self.column.kind == ColumnKind::Fact(Fact::Chunk)
            && self.operator != Operator::Unequal
            && self.holds(at)
    }

    pub fn holds(&self, at: &EntryRef) -> bool {
        if let ColumnKind::Fact(fact) = self.column.kind {
            return self.fact_holds(fact, at);
        }
        if at.entry.record().key().is_none() && at.within.is_empty() {
            return self.holds_in(at.entry);
        }
        let mut entries =
            [Some(at.entry), at.entry.properties(), self.column.keyed_owner(at)].into_iter();
        entries.any(|entry| entry.is_some_and(|entry| self.holds_in(entry)))
    }

    /// Whether it asks for something that only an event list has.
    pub fn asks_for_events(&self) -> bool {
        let is_name = |it: &Literal| matches!(it.value, Value::Name(_) | Value::Text(_));
        let is_any = |names: &[&str]| self.literals.iter().any(|it| names.contains(&&*it.letters));
        let picks = matches!(self.operator, Operator::Equal | Operator::Like);
        match self.column.kind {
            ColumnKind::Property => true,
            ColumnKind::Plain => {
                picks
                    && EVENT_KEYS.contains(&&*self.column.name)
                    && self.literals.iter().any(is_name)
            }
            ColumnKind::Fact(Fact::Chunk) => picks && is_any(&[script::MAGIC]),
            ColumnKind::Fact(Fact::FileKind) => picks && is_any(&["Events", "events"]),
            ColumnKind::Fact(Fact::List) => {
                picks && is_any(&["actors", "actions", "waits", "ends"])
            }
            _ => false,
        }
    }

    /// Whether it asks for a role that the properties of events can have.
    pub fn asks_for_event_role(&self) -> bool {
        matches!(self.column.kind, ColumnKind::Plain | ColumnKind::Role)
            && EVENT_ROLES.contains(&&*self.column.name)
    }

    fn holds_in(&self, entry: Entry) -> bool {
        let bindings = self.bindings.read().unwrap_or_else(PoisonError::into_inner);
        let bound = |fields: &'static [Field], owner| {
            bindings.get(&fields.as_ptr().addr()).ok_or((fields, owner))
        };
        let known = self.holds_with(entry, bound);
        known.unwrap_or_else(|(fields, owner)| {
            drop(bindings);
            self.bind(fields, owner, entry.record().schema());
            self.holds_in(entry)
        })
    }

    fn holds_with<'t, Unbound>(
        &self,
        entry: Entry,
        bound: impl Fn(&'static [Field], FieldOwner) -> Result<&'t Binding, Unbound>,
    ) -> Result<bool, Unbound> {
        let own = bound(entry.record().fields(), FieldOwner::of(entry))?;
        let named = own.named.as_ref().filter(|test| entry.means(test.field));
        if let (Some(test), false) = (named, own.is_role) {
            return Ok(test.holds(entry));
        }
        let params = bound(entry.all_params(), FieldOwner::Class)?;
        let named = named.or(params.named.as_ref().filter(|test| has(entry, test.field)));
        Ok(named.is_some_and(|test| test.holds(entry))
            || own.referrers.iter().chain(&params.referrers).any(|test| self.refers(test, entry))
            || self.column.fixed_flags(entry).any(|flag| self.holds_for(flag)))
    }

    fn holds_for(&self, number: i64) -> bool {
        let compare = |literal: &Literal| (number as f64).partial_cmp(&literal.value.as_f64()?);
        self.operator.accepts(self.literals.iter().map(compare))
    }

    /// A field that holds "none" refers to nothing, and only `= None` finds it.
    fn refers(&self, test: &FieldTest, entry: Entry) -> bool {
        let is_ours = |it: &Referral| {
            std::ptr::eq(it.field, test.field) && it.reference.role.name == self.column.name
        };
        if !test.field.is_whole_number() {
            return entry.means(test.field) && test.holds(entry);
        } else if entry.number(test.field) == test.field.none() {
            return self.operator == Operator::Equal
                && test.holds(entry)
                && entry.possible_references().any(|it| is_ours(&it));
        }
        let mut numbers = entry.references().filter(is_ours).flat_map(|it| flags::run(entry, it));
        numbers.any(|number| test.holds_for(number))
    }

    fn bind(&self, fields: &'static [Field], owner: FieldOwner, schema: &GameSchema) {
        let test = |field| self.test(field, schema.game());
        let is_usable = |it: &FieldTest| it.field.label_bytes().is_none() || !it.wanted.is_empty();
        let binding = Binding {
            named: self.column.field_among(fields, owner, schema).map(test).filter(is_usable),
            referrers: self.column.referrers_among(fields).map(test).filter(is_usable).collect(),
            is_role: self.column.is_role(schema),
        };
        let mut bindings = self.bindings.write().unwrap_or_else(PoisonError::into_inner);
        bindings.insert(fields.as_ptr().addr(), binding);
    }

    fn test(&self, field: &'static Field, game: Game) -> FieldTest {
        let (mask, literals) = (self.column.mask, self.literals.iter());
        let wanted: Vec<_> =
            literals.filter_map(|it| Operand::new(field, mask, self.operator, it).ok()).collect();
        if wanted.len() == self.literals.len() {
            self.validated[game as usize].store(true, Relaxed);
        }
        FieldTest { field, mask, operator: self.operator, wanted }
    }

    fn fact_holds(&self, fact: Fact, at: &EntryRef) -> bool {
        if fact == Fact::Chunk && self.pattern.is_none() {
            let family = self.by_family.then(|| at.chunk.base());
            let pool = at.within.last().and_then(|item| item.list.pool);
            let magics = [Some(at.chunk.magic()), family, pool];
            let is_it =
                |it: &Literal| Magic::new(&it.letters).is_some_and(|it| magics.contains(&Some(it)));
            return self.operator.accepts(self.literals.iter().map(|it| equal_if(is_it(it))));
        }
        if let Some(segments) = self.column.segments(at.entry) {
            return segments.into_iter().any(|segment| self.holds_for(segment.into()));
        }
        let Some(held) = fact.value(at) else { return false };
        let title = at.place.retail.filter(|_| fact == Fact::Stage).map(|stage| &*stage.title);
        let mut names = held.as_str().into_iter().chain(title.filter(|title| !title.is_empty()));
        if let Some(pattern) = &self.pattern {
            return names.any(|name| pattern.matches(name));
        }
        self.operator.accepts(self.literals.iter().map(|literal| match (&held, &literal.value) {
            (Value::Int(held), Value::Int(wanted)) => Some(held.cmp(wanted)),
            (Value::Name(_) | Value::Text(_), _) => {
                equal_if(names.clone().any(|name| name.eq_ignore_ascii_case(&literal.letters)))
            }
            (held, wanted) => equal_if(!self.operator.is_ordering() && held == wanted),
        }))
    }
}
