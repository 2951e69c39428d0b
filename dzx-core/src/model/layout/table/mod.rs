//! The entries of a chunk or of a list.

mod entry;
pub(crate) mod properties;

use std::ops::Range;

pub use entry::{Entry, EntryBuf, EntryMut, Referral};

use super::Error;
use crate::model::schema::Record;

/// Entries of one shape: those of a chunk, or of a list that an entry owns.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Table {
    record: &'static Record,
    pub(crate) bytes: Vec<u8>,
    /// The lists of the first entry, then those of the second, and so on.
    pub(crate) lists: Vec<Table>,
}

impl Table {
    pub(crate) fn new(record: &'static Record) -> Self {
        Self::of(record, Vec::new())
    }

    /// Whole entries, whose lists the caller adds.
    pub(crate) fn of(record: &'static Record, bytes: Vec<u8>) -> Self {
        Self { record, bytes, lists: Vec::new() }
    }

    /// Views the same bytes through a record that [`Record::is_stored_like`] its own.
    pub(crate) fn set_record(&mut self, record: &'static Record) {
        self.record = record;
        for (items, list) in self.lists.iter_mut().zip(record.lists().iter().cycle()) {
            if !list.is_properties() {
                items.set_record(list.record());
            }
        }
    }

    /// The shape of its entries.
    pub fn record(&self) -> &'static Record {
        self.record
    }

    /// How many entries it has.
    pub fn len(&self) -> usize {
        self.bytes.len() / self.record.size()
    }

    /// Whether it has no entries.
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// Each entry.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = Entry<'_>> + DoubleEndedIterator {
        (0..self.len()).map(|index| self.entry_at(index))
    }

    /// The entry at `index`.
    ///
    /// # Errors
    /// The index is past the end.
    pub fn entry(&self, index: usize) -> Result<Entry<'_>, Error> {
        self.check(index, self.len())?;
        Ok(self.entry_at(index))
    }

    /// The entry at `index`, to edit.
    ///
    /// # Errors
    /// The index is past the end.
    pub fn entry_mut(&mut self, index: usize) -> Result<EntryMut<'_>, Error> {
        self.check(index, self.len())?;
        Ok(self.entry_mut_at(index))
    }

    /// Adds an entry with every field at its default, and gives it to be filled in.
    pub fn add(&mut self) -> EntryMut<'_> {
        let entry = self.add_blank();
        if let Some(params) = entry.record.params(entry.bytes) {
            params.reset(entry.record, entry.bytes);
        }
        entry
    }

    /// Makes room for so many more entries.
    pub(crate) fn reserve(&mut self, count: usize) {
        self.bytes.reserve(count * self.record.size());
        self.lists.reserve(count * self.record.lists().len());
    }

    /// Adds an entry whose parameters the caller settles.
    #[inline]
    pub(crate) fn add_blank(&mut self) -> EntryMut<'_> {
        let (bytes, lists) = (self.bytes.len(), self.lists.len());
        self.bytes.extend_from_slice(self.record.default_bytes());
        for list in self.record.lists() {
            self.lists.push(Self::new(list.record()));
        }
        EntryMut {
            record: self.record,
            bytes: &mut self.bytes[bytes..],
            lists: &mut self.lists[lists..],
        }
    }

    /// Adds an actor with every parameter at its class's default, and gives it to be filled in.
    ///
    /// # Errors
    /// The table does not hold actors, or the name does not fit.
    pub fn add_actor(&mut self, name: &str) -> Result<EntryMut<'_>, Error> {
        let mut actor = EntryBuf::new(self.record);
        actor.as_mut().set_actor(name)?;
        self.push(actor.as_entry())
    }

    /// Adds a copy of `entry` at the end.
    ///
    /// # Errors
    /// The entry is of another shape.
    pub fn push(&mut self, entry: Entry) -> Result<EntryMut<'_>, Error> {
        self.insert(self.len(), entry)
    }

    /// Adds a copy of `entry` at `index`. Indexes that point into the table are not updated.
    ///
    /// # Errors
    /// The entry is of another shape, or the index is past the end.
    pub fn insert(&mut self, index: usize, entry: Entry) -> Result<EntryMut<'_>, Error> {
        self.check(index, self.len() + 1)?;
        if entry.record != self.record {
            return Err(Error::OtherRecord {
                expected: self.record.name().into(),
                found: entry.record.name().into(),
            });
        }
        let (bytes, lists) = self.ranges(index);
        self.bytes.splice(bytes.start..bytes.start, entry.bytes.iter().copied());
        self.lists.splice(lists.start..lists.start, entry.lists.iter().cloned());
        Ok(self.entry_mut_at(index))
    }

    /// Removes the entry at `index`. Indexes that point into the table are not updated.
    ///
    /// # Errors
    /// The index is past the end.
    pub fn remove(&mut self, index: usize) -> Result<EntryBuf, Error> {
        let entry = self.entry(index)?.to_buf();
        let (bytes, lists) = self.ranges(index);
        self.bytes.drain(bytes);
        self.lists.drain(lists);
        Ok(entry)
    }

    /// Puts the entries of `new`, which has the same record, in the place of those in `range`.
    pub(crate) fn splice(&mut self, range: Range<usize>, new: Self) {
        let (start, end) = (self.ranges(range.start), self.ranges(range.end));
        self.bytes.splice(start.0.start..end.0.start, new.bytes);
        self.lists.splice(start.1.start..end.1.start, new.lists);
    }

    /// Keeps only the entries for which `keep`, given the index and the entry, says so.
    pub fn retain(&mut self, mut keep: impl FnMut(usize, Entry) -> bool) {
        let mut kept = Self::new(self.record);
        for (_, entry) in self.entries().enumerate().filter(|&(index, entry)| keep(index, entry)) {
            kept.bytes.extend_from_slice(entry.bytes);
            kept.lists.extend_from_slice(entry.lists);
        }
        *self = kept;
    }

    #[inline]
    pub(crate) fn entry_at(&self, index: usize) -> Entry<'_> {
        let (bytes, lists) = self.ranges(index);
        Entry { record: self.record, bytes: &self.bytes[bytes], lists: &self.lists[lists] }
    }

    fn entry_mut_at(&mut self, index: usize) -> EntryMut<'_> {
        let (bytes, lists) = self.ranges(index);
        EntryMut {
            record: self.record,
            bytes: &mut self.bytes[bytes],
            lists: &mut self.lists[lists],
        }
    }

    #[inline]
    fn ranges(&self, index: usize) -> (Range<usize>, Range<usize>) {
        let (size, lists) = (self.record.size(), self.record.lists().len());
        (index * size..(index + 1) * size, index * lists..(index + 1) * lists)
    }

    fn check(&self, index: usize, bound: usize) -> Result<(), Error> {
        if index < bound { Ok(()) } else { Err(Error::NoSuchIndex { index, len: self.len() }) }
    }
}
