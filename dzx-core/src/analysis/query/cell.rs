//! The value of a column for one entry.

use std::cmp::Ordering;

use crate::{Value, analysis::entry_ref::plain_text, model::schema::Field};

/// A value of a column. Cells sort by their numbers, and then by their text.
#[derive(Clone, Debug)]
pub struct Cell {
    /// The value.
    pub value: Value<'static>,
    /// The value as a dump spells it, but text without its quotes.
    pub text: String,
    pub(super) number: Option<f64>,
}

impl Cell {
    pub(super) fn new(value: Value, field: Option<&Field>) -> Self {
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
