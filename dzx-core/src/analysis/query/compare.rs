//! One comparison, tied to the fields of each record and class when that is first met.

use std::sync::{
    PoisonError, RwLock,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use wildmatch::WildMatch;

use super::{
    EntryRef,
    subject::{Fact, Owner, Sort, Subject, has},
    test::{Literal, Operator, Test, Wanted, equal_if},
};
use crate::{
    Game, Value,
    model::{
        layout::Entry,
        schema::{Field, GameSchema, Magic},
    },
};

#[derive(Debug)]
pub(super) struct Comparison {
    pub subject: Subject,
    pub operator: Operator,
    pub literals: Vec<Literal>,
    /// `chunk` stands beside a test of `layer`, so a base magic names its whole family.
    pub by_family: bool,
    /// For `~` on a fact.
    pattern: Option<WildMatch>,
    /// By the address of a record's fields or a class's parameters.
    ties: RwLock<foldhash::HashMap<usize, Tie>>,
    /// By game: a field was met that takes all the values, so there is nothing left to check.
    proven: [AtomicBool; Game::ALL.len()],
}

/// What a comparison comes to among some fields.
#[derive(Debug, Default)]
struct Tie {
    named: Option<Test>,
    referrers: Vec<Test>,
    is_role: bool,
}

impl Comparison {
    pub fn new(subject: Subject, operator: Operator, literals: Vec<Literal>) -> Self {
        let pattern = literals.first().filter(|_| operator == Operator::Like).map(|literal| {
            match subject.sort {
                Sort::Fact(Fact::Chunk) => WildMatch::new(&literal.letters),
                _ => WildMatch::new_case_insensitive(&literal.letters),
            }
        });
        let (ties, proven) = Default::default();
        Self { subject, operator, literals, by_family: false, pattern, ties, proven }
    }

    pub fn is_proven(&self, game: Game) -> bool {
        self.proven[game as usize].load(Relaxed)
    }

    pub fn holds(&self, site: &EntryRef) -> bool {
        if let Sort::Fact(fact) = self.subject.sort {
            return self.fact_holds(fact, site);
        }
        let entry = site.entry;
        let ties = self.ties.read().unwrap_or_else(PoisonError::into_inner);
        let tied = |fields: &'static [Field], owner| {
            ties.get(&fields.as_ptr().addr()).ok_or((fields, owner))
        };
        let known = self.holds_with(entry, tied);
        known.unwrap_or_else(|(fields, owner)| {
            drop(ties);
            self.tie(fields, owner, entry.record().schema());
            self.holds(site)
        })
    }

    fn holds_with<'t, Untied>(
        &self,
        entry: Entry,
        tied: impl Fn(&'static [Field], Owner) -> Result<&'t Tie, Untied>,
    ) -> Result<bool, Untied> {
        let own = tied(entry.record().fields(), Owner::Record)?;
        let named = own.named.as_ref().filter(|test| entry.means(test.field));
        if let (Some(test), false) = (named, own.is_role) {
            return Ok(test.holds(entry));
        }
        let params = tied(entry.all_params(), Owner::Class)?;
        let named = named.or(params.named.as_ref().filter(|test| has(entry, test.field)));
        Ok(named.is_some_and(|test| test.holds(entry))
            || own.referrers.iter().chain(&params.referrers).any(|test| self.refers(test, entry))
            || self.subject.fixed_flags(entry).any(|flag| {
                let standing =
                    |literal: &Literal| (flag as f64).partial_cmp(&literal.value.as_f64()?);
                self.operator.accepts(self.literals.iter().map(standing))
            }))
    }

    /// A field that holds "none" refers to nothing, and only `= None` finds it.
    fn refers(&self, test: &Test, entry: Entry) -> bool {
        let is_ours = |field: &Field, role: &str| {
            std::ptr::eq(field, test.field) && role == self.subject.name
        };
        if entry.number(test.field) == test.field.none() {
            return self.operator == Operator::Equal
                && test.holds(entry)
                && entry
                    .possible_references()
                    .any(|it| is_ours(it.field, &it.reference.role.name));
        }
        let referrals = entry.references().filter(|it| is_ours(it.field, &it.reference.role.name));
        referrals
            .flat_map(|it| crate::analysis::flags::run(entry, it))
            .any(|number| test.holds_for(number))
    }

    fn tie(&self, fields: &'static [Field], owner: Owner, schema: &GameSchema) {
        let test = |field| self.test(field, schema.game());
        let tie = Tie {
            named: self.subject.field_among(fields, owner, schema).map(test),
            referrers: self.subject.referrers_among(fields).map(test).collect(),
            is_role: self.subject.is_role(schema),
        };
        self.ties
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(fields.as_ptr().addr(), tie);
    }

    fn test(&self, field: &'static Field, game: Game) -> Test {
        let (mask, literals) = (self.subject.mask, self.literals.iter());
        let wanted: Vec<_> =
            literals.filter_map(|it| Wanted::new(field, mask, self.operator, it).ok()).collect();
        if wanted.len() == self.literals.len() {
            self.proven[game as usize].store(true, Relaxed);
        }
        Test::new(field, mask, self.operator, wanted)
    }

    fn fact_holds(&self, fact: Fact, site: &EntryRef) -> bool {
        if fact == Fact::Chunk && self.pattern.is_none() {
            let family = self.by_family.then(|| site.chunk.base());
            let pool = site.within.last().and_then(|item| item.list.pool);
            let magics = [Some(site.chunk.magic()), family, pool];
            let is_it =
                |it: &Literal| Magic::new(&it.letters).is_some_and(|it| magics.contains(&Some(it)));
            return self.operator.accepts(self.literals.iter().map(|it| equal_if(is_it(it))));
        }
        let Some(held) = fact.value(site) else { return false };
        let title = site.place.retail.filter(|_| fact == Fact::Stage).map(|stage| &*stage.title);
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
