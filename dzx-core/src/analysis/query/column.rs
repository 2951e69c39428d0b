//! What is asked about an entry: the left side of a comparison, or a column of a report.

use std::{
    borrow::Cow,
    ops::Range,
    sync::{Arc, OnceLock},
};

use super::{
    Cell, EntryRef,
    fact::{FACTS, Fact},
};
use crate::{
    Game, Value,
    analysis::{
        entry_ref::plain_text,
        flags::{self, Rules},
        ocarina::{assets::Assets, segments::SegmentUses},
    },
    diagnostic::Diagnostics,
    model::{
        layout::Entry,
        schema::{Field, GameSchema, Shape, Target},
    },
    project::Project,
};

/// A field, a place or a role, perhaps with a mask.
#[derive(Clone, Debug)]
pub struct Column {
    /// In lower case, as it is shown: `params & 0xFF`.
    title: String,
    /// In lower case, without its prefix.
    pub(super) name: String,
    pub(super) kind: ColumnKind,
    pub(super) mask: Option<u32>,
    pub(super) span: Range<usize>,
    /// By game, if it names a role of flags there.
    rules: Arc<[OnceLock<Option<LoadedRules>>; Game::ALL.len()]>,
    segments: Arc<OnceLock<SegmentUses>>,
}

type LoadedRules = Result<Rules, crate::Error>;

/// What a name is taken for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ColumnKind {
    Fact(Fact),
    /// A role or a field of the record, and failing those a parameter.
    Plain,
    /// `params.NAME`.
    Param,
    /// `properties.NAME`.
    Property,
    /// `refers.NAME`.
    Role,
}

/// The fields of a record, or the parameters of a class.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FieldOwner {
    Record,
    Class,
    /// The record of an action's properties.
    Properties,
}

impl FieldOwner {
    /// The owner of the fields of the entry's record.
    pub fn of(entry: Entry) -> Self {
        if entry.record().properties.is_some() { Self::Properties } else { Self::Record }
    }
}

impl Column {
    pub(super) fn new(written: &str, mask: Option<u32>, span: Range<usize>) -> Self {
        let written = written.to_ascii_lowercase();
        let fact = FACTS.iter().find(|fact| fact.0 == written);
        let (kind, name) = match (fact, written.split_once('.')) {
            (Some(fact), _) => (ColumnKind::Fact(fact.1), &*written),
            (_, Some(("params", name))) => (ColumnKind::Param, name),
            (_, Some(("properties", name))) => (ColumnKind::Property, name),
            (_, Some(("refers", name))) => (ColumnKind::Role, name),
            _ => (ColumnKind::Plain, &*written),
        };
        let title = mask.map_or(written.clone(), |mask| format!("{written} & {mask:#X}"));
        let (rules, segments) = Default::default();
        Self { title, name: name.to_owned(), kind, mask, span, rules, segments }
    }

    /// Whether every report shows it anyway.
    pub(super) fn is_address(&self) -> bool {
        let ColumnKind::Fact(fact) = self.kind else { return false };
        !matches!(fact, Fact::Class | Fact::Category | Fact::Segment(_))
    }

    /// The name as it was written, without the mask.
    pub(super) fn written(&self) -> &str {
        self.title.split(' ').next().unwrap_or_default()
    }

    pub(super) fn is_role(&self, schema: &GameSchema) -> bool {
        matches!(self.kind, ColumnKind::Plain | ColumnKind::Role)
            && schema.role(&self.name).is_some()
    }

    /// The game's flags, if it names a role of theirs.
    pub(super) fn rules(&self, schema: &'static GameSchema) -> Option<&LoadedRules> {
        let load = || {
            let role = schema.role(&self.name).filter(|_| self.is_role(schema))?;
            matches!(role.target, Target::Flag).then(|| Rules::load(schema))
        };
        self.rules[schema.game() as usize].get_or_init(load).as_ref()
    }

    /// The flags of its role that the actor's code uses, with the mask applied.
    pub(super) fn fixed_flags(&self, entry: Entry) -> impl Iterator<Item = i64> {
        let rules = self.rules(entry.record().schema()).into_iter().flatten();
        let flags = rules.flat_map(move |rules| rules.fixed_flags(entry, &self.name));
        flags.map(|flag| self.mask.map_or(flag, |mask| flag & i64::from(mask)))
    }

    /// The segments that it asks about, if it does.
    pub(super) fn segments(&self, entry: Entry) -> Option<Vec<u8>> {
        let ColumnKind::Fact(Fact::Segment(which)) = self.kind else { return None };
        let (schema, name) = (entry.record().schema(), entry.record().actor_field());
        // Only Ocarina of Time numbers its actors.
        let actor = name.and_then(|name| entry.number(name)?.try_into().ok());
        let uses = || self.segments.get_or_init(|| SegmentUses::known(schema).unwrap_or_default());
        Some(actor.map(|actor| uses().of(actor, which)).unwrap_or_default())
    }

    /// Scans the object files of the first source, if it asks which segments actors read. Returns
    /// whether some are missing, so that actors may read more than it shows.
    ///
    /// # Errors
    /// A modder's own table has a mistake.
    pub fn read_objects(&self, sources: &[Project]) -> Result<bool, Diagnostics> {
        let ColumnKind::Fact(Fact::Segment([_, true])) = self.kind else { return Ok(false) };
        if let Some(first) = sources.first().filter(|_| self.segments.get().is_none()) {
            _ = self.segments.set(SegmentUses::scan(&Assets::new(first, &Default::default())?)?);
        }
        Ok(self.segments.get().is_some_and(|uses| uses.is_partial))
    }

    /// The one of `fields` that it names outright.
    pub(super) fn field_among(
        &self,
        fields: &'static [Field],
        owner: FieldOwner,
        schema: &GameSchema,
    ) -> Option<&'static Field> {
        match (self.kind, owner) {
            // Where `params` is two words, those are its parts.
            (ColumnKind::Plain | ColumnKind::Param, FieldOwner::Record) => {
                Field::find(fields, self.written())
            }
            (ColumnKind::Property, FieldOwner::Properties) => Field::find(fields, &self.name),
            // Every report shows `name`, which means an actor's.
            (ColumnKind::Plain, FieldOwner::Properties)
                if !self.is_role(schema) && self.name != "name" =>
            {
                Field::find(fields, &self.name)
            }
            (ColumnKind::Plain | ColumnKind::Param, FieldOwner::Class) if !self.is_role(schema) => {
                Field::find(fields, &self.name)
            }
            _ => None,
        }
    }

    /// Those of `fields` that can have the role that it names.
    pub(super) fn referrers_among(
        &self,
        fields: &'static [Field],
    ) -> impl Iterator<Item = &'static Field> {
        let may_be_role = matches!(self.kind, ColumnKind::Plain | ColumnKind::Role);
        fields.iter().flat_map(Field::scalars).filter(move |field| {
            may_be_role
                && (field.is_whole_number() || field.shape() == Shape::Text)
                && field.refers().iter().any(|reference| reference.role.name == self.name)
        })
    }

    /// The owner of an item whose key it names: an action is in an `actor`, and that in an `event`.
    pub(super) fn keyed_owner<'a>(&self, at: &EntryRef<'a>) -> Option<Entry<'a>> {
        let is_it = |owner: &Entry| owner.record().key().is_some_and(|key| key.name() == self.name);
        at.owners().find(is_it).filter(|_| self.kind == ColumnKind::Plain)
    }

    /// Its heading.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// Its values for one entry: none if the entry lacks it, and several if a role is in several
    /// fields.
    pub fn cells(&self, at: &EntryRef) -> Vec<Cell> {
        let entry = at.entry;
        if let Some(segments) = self.segments(entry) {
            let cell = |it: u8| Cell { text: format!("{it:#04X}"), ..Cell::new(it.into(), None) };
            return segments.into_iter().map(cell).collect();
        } else if let ColumnKind::Fact(fact) = self.kind {
            return fact.value(at).map(|value| Cell::new(value, None)).into_iter().collect();
        }
        let mut cells = self.cells_in(entry);
        for other in [entry.properties(), self.keyed_owner(at)].into_iter().flatten() {
            cells.extend(self.cells_in(other));
        }
        cells
    }

    fn cells_in(&self, entry: Entry) -> Vec<Cell> {
        let schema = entry.record().schema();
        let field = self.field(entry);
        let mut cells = Vec::from_iter(field.and_then(|field| match entry.number(field) {
            Some(number) => Some(self.whole(number, field)),
            None => self.mask.is_none().then(|| Cell::new(entry.value(field), Some(field))),
        }));
        if self.is_role(schema) {
            for referral in entry.references().filter(|it| it.reference.role.name == self.name) {
                let numbers = flags::run(entry, referral);
                cells.extend(numbers.map(|number| self.whole(number, referral.field)));
            }
            let texts =
                self.referrers_among(entry.record().fields()).filter(|it| !it.is_whole_number());
            cells.extend(
                texts.filter(|it| entry.means(it)).map(|it| Cell::new(entry.value(it), Some(it))),
            );
            let kind = self.rules(schema).and_then(|it| it.as_ref().ok()?.kind(&self.name).ok());
            cells.extend(self.fixed_flags(entry).filter_map(|flag| {
                Some(Cell { text: kind?.spell(flag), ..Cell::new(flag.into(), None) })
            }));
            cells.sort();
            cells.dedup();
        }
        cells
    }

    /// The text of those values, with commas between them.
    pub fn text<'a>(&self, at: &EntryRef<'a>) -> Cow<'a, str> {
        let is_lone = |field: &&Field| !field.is_whole_number() && self.mask.is_none();
        match self.field(at.entry).filter(is_lone) {
            // A position is shown for every match, so it is spared the making of a cell.
            Some(field) if !self.is_multiple(at) => plain_text(at.entry.value(field), Some(field)),
            _ => {
                let texts = self.cells(at).into_iter().map(|cell| cell.text);
                texts.reduce(|all, text| all + ", " + &text).unwrap_or_default().into()
            }
        }
    }

    /// Whether it can have several values for one entry.
    pub fn is_multiple(&self, at: &EntryRef) -> bool {
        self.is_role(at.entry.record().schema())
            || matches!(self.kind, ColumnKind::Fact(Fact::Segment(_)))
    }

    /// The field that it names outright, if the entry has that.
    fn field(&self, entry: Entry) -> Option<&'static Field> {
        let named = |fields, owner| {
            let field = self.field_among(fields, owner, entry.record().schema());
            field.filter(|field| has(entry, field))
        };
        named(entry.record().fields(), FieldOwner::of(entry))
            .or_else(|| named(entry.all_params(), FieldOwner::Class))
    }

    fn whole(&self, number: i64, field: &Field) -> Cell {
        let Some(mask) = self.mask else {
            let value = match field.shape() {
                Shape::Bool => Value::Bool(number != 0),
                _ => field.value_of(number),
            };
            let number = (value != Value::None).then_some(number as f64);
            return Cell { number, ..Cell::new(value, Some(field)) };
        };
        let number = number & i64::from(mask);
        Cell { text: format!("{number:#X}"), ..Cell::new(number.into(), None) }
    }
}

/// Whether the entry has this field of its record or class: it has its meaning, or a dump shows it.
pub(super) fn has(entry: Entry, field: &'static Field) -> bool {
    entry.means(field) || entry.params().any(|shown| std::ptr::eq(shown, field))
}
