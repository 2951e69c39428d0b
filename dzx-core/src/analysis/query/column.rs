//! What a report shows of each entry, named as on the left side of a comparison.

use std::{borrow::Cow, cmp::Ordering, collections::BTreeMap};

use super::{
    EntryRef, parse,
    subject::{Fact, FieldOwner, Subject, SubjectKind, has},
    validate,
};
use crate::{
    Value,
    analysis::entry_ref::plain_text,
    diagnostic::{Diagnostic, Diagnostics},
    model::{
        layout::Entry,
        schema::{Field, GameSchema},
    },
    project::Project,
};

/// A field, a place or a role, perhaps with a mask.
#[derive(Clone, Debug)]
pub struct Column(pub(super) Subject);

/// A value of a column. Cells sort by their numbers, and then by their text.
#[derive(Clone, Debug)]
pub struct Cell {
    /// The value.
    pub value: Value<'static>,
    /// The value as a dump spells it, but text without its quotes.
    pub text: String,
    number: Option<f64>,
}

impl Column {
    /// Reads names with commas between them: `name, pos.y, params & 0xFF`.
    ///
    /// # Errors
    /// The syntax is wrong. Spans count the bytes of `text`.
    pub fn parse_list(text: &str) -> Result<Vec<Self>, Vec<Diagnostic>> {
        let subjects = parse::subjects(text).map_err(|mistake| vec![*mistake])?;
        Ok(subjects.into_iter().map(Self).collect())
    }

    /// Makes sure that one of these games has the name.
    ///
    /// # Errors
    /// None has.
    pub fn check(&self, games: &[&'static GameSchema]) -> Result<(), Diagnostic> {
        validate::subject(&self.0, games).map_or(Ok(()), Err)
    }

    /// Scans the object files of the first source, if it shows the segments that actors read. Tells whether
    /// some are missing, so that actors may read more than it shows.
    ///
    /// # Errors
    /// A modder's own table has a mistake.
    pub fn read_objects(&self, sources: &[Project]) -> Result<bool, Diagnostics> {
        self.0.read_objects(sources)
    }

    /// Its heading.
    #[expect(clippy::misnamed_getters, reason = "the subject's name lacks its prefix and mask")]
    pub fn name(&self) -> &str {
        &self.0.title
    }

    /// Its values for one entry: none if the entry lacks it, and several if a role is in several
    /// fields.
    pub fn cells(&self, at: &EntryRef) -> Vec<Cell> {
        let (subject, entry) = (&self.0, at.entry);
        if let Some(segments) = subject.segments(entry) {
            let cell = |it: u8| Cell { text: format!("{it:#04X}"), ..Cell::new(it.into(), None) };
            return segments.into_iter().map(cell).collect();
        } else if let SubjectKind::Fact(fact) = subject.kind {
            return fact.value(at).map(|value| Cell::new(value, None)).into_iter().collect();
        }
        let schema = entry.record().schema();
        let field = self.field(entry);
        let mut cells = Vec::from_iter(field.and_then(|field| match entry.number(field) {
            Some(number) => Some(self.whole(number, field)),
            None => subject.mask.is_none().then(|| Cell::new(entry.value(field), Some(field))),
        }));
        if subject.is_role(schema) {
            for referral in entry.references().filter(|it| it.reference.role.name == subject.name) {
                let numbers = crate::analysis::flags::run(entry, referral);
                cells.extend(numbers.map(|number| self.whole(number, referral.field)));
            }
            let kind =
                subject.rules(schema).and_then(|it| it.as_ref().ok()?.kind(&subject.name).ok());
            cells.extend(subject.fixed_flags(entry).filter_map(|flag| {
                Some(Cell { text: kind?.spell(flag), ..Cell::new(flag.into(), None) })
            }));
            cells.sort();
            cells.dedup();
        }
        cells
    }

    /// The text of those values, with commas between them.
    pub fn text<'a>(&self, at: &EntryRef<'a>) -> Cow<'a, str> {
        let is_lone = |field: &&Field| !field.is_whole_number() && self.0.mask.is_none();
        match self.field(at.entry).filter(is_lone) {
            // A position is shown for every match, so it is spared the making of a cell.
            Some(field) if !self.is_role(at) => plain_text(at.entry.value(field), Some(field)),
            _ => {
                let texts = self.cells(at).into_iter().map(|cell| cell.text);
                texts.reduce(|all, text| all + ", " + &text).unwrap_or_default().into()
            }
        }
    }

    /// The groups to which an entry belongs when entries are counted by `columns`: one for each
    /// choice among its values. A column that it lacks is `None`.
    pub fn groups(columns: &[Self], at: &EntryRef) -> Vec<Vec<Option<Cell>>> {
        columns.iter().fold(vec![Vec::new()], |groups, column| {
            let mut choices: Vec<_> = column.cells(at).into_iter().map(Some).collect();
            choices.resize(choices.len().max(1), None);
            let longer = |group: &Vec<_>| {
                let with = |choice| [&group[..], std::slice::from_ref(choice)].concat();
                choices.iter().map(with).collect::<Vec<_>>()
            };
            groups.iter().flat_map(longer).collect()
        })
    }

    /// Each distinct one of these [groups](Self::groups), in order, and how often it comes.
    pub fn count(
        groups: impl IntoIterator<Item = Vec<Option<Cell>>>,
    ) -> BTreeMap<Vec<Option<Cell>>, usize> {
        let mut counts = BTreeMap::new();
        groups.into_iter().for_each(|group| *counts.entry(group).or_default() += 1);
        counts
    }

    /// Whether it can have several values for one entry.
    pub fn is_role(&self, at: &EntryRef) -> bool {
        self.0.is_role(at.entry.record().schema())
            || matches!(self.0.kind, SubjectKind::Fact(Fact::Segment(_)))
    }

    /// The field that it names outright, if the entry has that.
    fn field(&self, entry: Entry) -> Option<&'static Field> {
        let named = |fields, owner| {
            let field = self.0.field_among(fields, owner, entry.record().schema());
            field.filter(|field| has(entry, field))
        };
        named(entry.record().fields(), FieldOwner::Record)
            .or_else(|| named(entry.all_params(), FieldOwner::Class))
    }

    fn whole(&self, number: i64, field: &Field) -> Cell {
        let Some(mask) = self.0.mask else {
            let value = match field.shape() {
                crate::model::schema::Shape::Bool => Value::Bool(number != 0),
                _ => field.value_of(number),
            };
            let number = (value != Value::None).then_some(number as f64);
            return Cell { number, ..Cell::new(value, Some(field)) };
        };
        let number = number & i64::from(mask);
        Cell { text: format!("{number:#X}"), ..Cell::new(number.into(), None) }
    }
}

impl Cell {
    fn new(value: Value, field: Option<&Field>) -> Self {
        let text = plain_text(value.clone(), field).into_owned();
        Self { number: value.as_f64(), value: value.into_owned(), text }
    }
}

impl Ord for Cell {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self.number, other.number) {
            // One number can be spelt in hex by one field and in decimal by another.
            (Some(ours), Some(theirs)) => {
                ours.total_cmp(&theirs).then_with(|| self.value.as_str().cmp(&other.value.as_str()))
            }
            (None, None) => self.text.cmp(&other.text),
            (ours, theirs) => ours.is_some().cmp(&theirs.is_some()),
        }
    }
}

impl PartialOrd for Cell {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Cell {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Cell {}
