//! Names for the values of a field.

use dzx_schemas::definition::EnumDef;

use crate::diagnostic::suggest;

/// Names for the values of a field. A number with no name is still allowed.
#[derive(Debug)]
pub struct Enum {
    name: String,
    /// Sorted by number.
    values: Vec<(i64, String, String)>,
    by_name: foldhash::HashMap<String, i64>,
}

impl Enum {
    pub(super) fn new(EnumDef { name, mut values }: EnumDef) -> Self {
        values.sort_by_key(|value| value.0);
        let by_name = values.iter().map(|(number, name, _)| (name.clone(), *number)).collect();
        Self { name, values, by_name }
    }

    /// The name by which schemas use it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Each number, its name, and English words for it (which may be empty).
    pub fn values(&self) -> impl Iterator<Item = (i64, &str, &str)> {
        self.values.iter().map(|(number, name, title)| (*number, &**name, &**title))
    }

    /// The name of a number.
    pub fn name_of(&self, number: i64) -> Option<&str> {
        let first = self.values.get(self.values.partition_point(|value| value.0 < number))?;
        (first.0 == number).then_some(&first.1)
    }

    /// Help for a name that it lacks, which may be the English words for a value.
    pub(super) fn hint(&self, wrong: &str) -> Option<String> {
        let titled = suggest::by_title(wrong, self.values().map(|(_, name, title)| (name, title)));
        suggest::hint(titled.unwrap_or(wrong), self.values().map(|value| value.1))
    }

    /// The number of a name, in any letter case.
    pub fn number_of(&self, name: &str) -> Option<i64> {
        let in_other_case =
            || Some(self.values().find(|value| value.1.eq_ignore_ascii_case(name))?.0);
        self.by_name.get(name).copied().or_else(in_other_case)
    }
}
