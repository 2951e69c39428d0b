//! Names for the values of a field.

use dzx_schemas::definition::EnumDef;

/// Names for the values of a field. A number with no name is still allowed.
#[derive(Debug)]
pub struct Enum {
    name: String,
    /// Sorted by number.
    values: Vec<(i64, String, String)>,
    /// Places in `values`, sorted by name.
    by_name: Vec<usize>,
}

impl Enum {
    pub(super) fn new(EnumDef { name, mut values }: EnumDef) -> Self {
        values.sort_by_key(|value| value.0);
        let mut by_name: Vec<_> = (0..values.len()).collect();
        by_name.sort_unstable_by_key(|&place| &values[place].1);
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

    /// The number of a name, in any letter case.
    pub fn number_of(&self, name: &str) -> Option<i64> {
        match self.by_name.binary_search_by_key(&name, |&place| &self.values[place].1) {
            Ok(found) => Some(self.values[self.by_name[found]].0),
            Err(_) => {
                self.values().find(|value| value.1.eq_ignore_ascii_case(name)).map(|value| value.0)
            }
        }
    }
}
