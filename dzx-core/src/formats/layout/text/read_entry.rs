//! Reads one entry. Its record steers the values straight into its bytes.

use std::ops::Range;

use super::{
    read::{Reader, Seen},
    read_dumped,
    read_params::Given,
};
use crate::{
    diagnostic::suggest,
    model::{
        layout::EntryMut,
        schema::{Field, List, ValueError},
    },
    syntax::cursor::{Key, Syntax},
};

/// The `index` that an entry claims, and where it does.
pub(super) type Index = Option<(i64, Range<usize>)>;

/// The place of `index` among the fields that are [`Seen`]; lists come just before it.
const INDEX: usize = 127;

/// What the text has said about an entry so far.
#[derive(Default)]
pub(super) struct Filled {
    pub seen: Seen,
    pub given: Given,
    index: Index,
}

impl Filled {
    #[inline]
    pub fn claim_index(&mut self, index: i64, span: Range<usize>) {
        self.seen.insert(INDEX);
        self.index = Some((index.clamp(-1, u32::MAX.into()), span));
    }
}

impl Reader<'_> {
    /// Fills in `entry`, which holds its record's defaults.
    pub(super) fn entry(&mut self, mut entry: EntryMut) -> Syntax<Index> {
        let (record, start) = (entry.record, self.cursor.start());
        self.count_bytes(record.size())?;
        if record.bare && !self.cursor.is_at_struct() {
            return self.field(&record.fields()[0], entry.bytes).map(|()| None);
        }

        let (close, mut filled) = (self.cursor.open_struct()?, Filled::default());
        if !self.cursor.json {
            self.cursor.at =
                read_dumped::fields(self.cursor.text, self.cursor.at, &mut entry, &mut filled);
        }
        if !self.cursor.close(close) {
            self.other_fields(&mut entry, &mut filled, close)?;
        }

        let span = start..self.cursor.at;
        if record.has_cases {
            self.settle_cases(&mut entry, filled.seen, &span);
        }
        self.settle_params(&mut entry, &filled.given, filled.seen, &span);
        Ok(filled.index)
    }

    /// Reads the rest of an entry, in any order and spelling.
    #[inline(never)]
    fn other_fields(&mut self, entry: &mut EntryMut, filled: &mut Filled, close: u8) -> Syntax<()> {
        let record = entry.record;
        let (params, name) =
            record.placement.as_ref().map(|placement| (placement.params, placement.name)).unzip();
        let mut deferred = None;
        while !self.cursor.close(close) {
            if let Some(place) = self.entry_key(entry, filled)? {
                if Some(place) != params || !self.cursor.is_at_struct() {
                    filled.given.is_raw |= Some(place) == params;
                    self.field(&record.fields()[place], entry.bytes)?;
                } else if name.flatten().is_none_or(|name| filled.seen.has(name)) {
                    self.params(entry, &mut filled.given)?;
                } else {
                    // Only the actor's name tells what they are.
                    deferred = Some(self.cursor.clone());
                    self.cursor.skip_value()?;
                }
            }
            self.cursor.separator(close)?;
        }
        deferred.map_or(Ok(()), |params| {
            self.revisit(params, |reader| reader.params(entry, &mut filled.given))
        })
    }

    /// Reads a key. Gives the place of its field, or else reads its value.
    fn entry_key(&mut self, entry: &mut EntryMut, filled: &mut Filled) -> Syntax<Option<usize>> {
        let (record, key) = (entry.record, self.cursor.key()?);
        let is = |name: &str| name.eq_ignore_ascii_case(key.name);
        let field = record.fields().iter().position(|field| is(field.name()));
        let list = record.lists().iter().position(|list| is(list.name()));
        let Some(place) =
            field.or(list.map(|list| INDEX - 1 - list)).or(is("index").then_some(INDEX))
        else {
            return self.unknown_field(key, entry).map(|()| None);
        };
        if !filled.seen.insert(place) {
            return self.repeated_key(key).map(|()| None);
        }
        if let Some(list) = list {
            let items = &mut entry.lists[list];
            self.list(|reader| reader.entry(items.add_blank()).map(drop))?;
        } else if field.is_none() {
            let start = self.cursor.start();
            if let Some(index) =
                self.setting("index", "the entry's position, from 0", |it| it.as_int())?
            {
                filled.claim_index(index, start..self.cursor.at);
            }
        }
        Ok(field)
    }

    #[cold]
    fn unknown_field(&mut self, key: Key, entry: &EntryMut) -> Syntax<()> {
        let (record, entry) = (entry.record, entry.as_entry());
        let help = match Field::find(entry.all_params(), key.name) {
            Some(param) => {
                Some(format!("it is a parameter: write `params: ({}: …)`", param.name()))
            }
            None => suggest::hint(
                key.name,
                record
                    .fields()
                    .iter()
                    .map(Field::name)
                    .chain(record.lists().iter().map(List::name)),
            ),
        };
        self.unknown_key(key, &entry.describe(), help)
    }

    /// Reads a value into `field`.
    pub(super) fn field(&mut self, field: &Field, bytes: &mut [u8]) -> Syntax<()> {
        if !field.parts().is_empty() && matches!(self.cursor.peek(), b'(' | b'[') {
            self.parts(field, bytes)
        } else {
            self.any_value(field, bytes)
        }
    }

    fn any_value(&mut self, field: &Field, bytes: &mut [u8]) -> Syntax<()> {
        let (start, value) = (self.cursor.start(), self.cursor.value()?);
        if let Err(error) = field.set(bytes, &value) {
            self.refused(start, *error);
        }
        Ok(())
    }

    /// Reads a tuple part by part, so that a mistake points at its part.
    fn parts(&mut self, field: &Field, bytes: &mut [u8]) -> Syntax<()> {
        let start = self.cursor.at;
        let (close, mut count) = (self.cursor.open_list()?, 0);
        while !self.cursor.close(close) {
            match field.parts().get(count) {
                Some(part) => self.any_value(part, bytes)?,
                None => self.cursor.skip_value()?,
            }
            count += 1;
            self.cursor.separator(close)?;
        }
        if count != field.parts().len() {
            let problem =
                format!("`{}` has {} parts, not {count}", field.name(), field.parts().len());
            let names: Vec<_> = field.parts().iter().map(Field::name).collect();
            self.refused(
                start,
                ValueError { problem, help: Some(format!("they are {}", names.join(", "))) },
            );
        }
        Ok(())
    }

    /// Reports the value that starts at `start` and has just been read.
    #[cold]
    pub(super) fn refused(&mut self, start: usize, error: ValueError) {
        self.problem(start..self.cursor.at, error.problem, error.help);
    }

    /// Now that the entry's case is known, gives that case's omitted fields their defaults.
    fn settle_cases(&mut self, entry: &mut EntryMut, seen: Seen, span: &Range<usize>) {
        for (place, field) in
            entry.record.fields().iter().enumerate().filter(|(_, field)| field.is_conditional())
        {
            match (field.applies(entry.bytes), seen.has(place)) {
                // A default that does not fit was refused with its schema.
                (true, false) => _ = field.reset(entry.bytes),
                (false, true) => {
                    let message =
                        crate::model::layout::Error::OtherCase { name: field.name().into() }
                            .to_string();
                    self.problem(span.clone(), message, None);
                }
                _ => {}
            }
        }
    }
}
