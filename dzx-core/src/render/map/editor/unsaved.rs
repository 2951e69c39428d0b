//! The unsaved edits to one member, in a form that can be made again over a file that has changed.

use serde::{Deserialize, Serialize};

use crate::{
    Layout, Session,
    diagnostic::{Cause, Error},
    edit::diff::Diff,
    formats::{ReadOptions, binary},
    project::{Document, Selection},
};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Unsaved {
    /// Its name in the journal.
    pub name: String,
    /// The member's tree path.
    pub path: String,
    stage: Option<String>,
    old_size: usize,
    /// The member in binary as it was on disk, and then as it is edited.
    #[serde(skip)]
    bytes: Vec<u8>,
}

impl Unsaved {
    pub fn new(old: &Document, new: &Layout) -> Result<Self, Error> {
        let mut bytes = old.to_binary()?;
        let (path, old_size) = (old.location.tree_path().to_owned(), bytes.len());
        bytes.extend(
            binary::write(new)
                .map_err(|it| Error::new(&old.location, Cause::refused(it.to_string())))?,
        );
        let stage = old.location.stage().map(str::to_owned);
        Ok(Self { name: path.clone(), path, stage, old_size, bytes })
    }

    pub fn changes_anything(&self) -> bool {
        self.bytes[..self.old_size] != self.bytes[self.old_size..]
    }

    pub fn is_resized(&self) -> bool {
        self.bytes.len() != 2 * self.old_size
    }

    /// A line of JSON, and then the bytes.
    pub fn to_record(&self) -> Vec<u8> {
        [&serde_json::to_vec(self).unwrap_or_default(), &b"\n"[..], &self.bytes].concat()
    }

    pub fn from_record(record: &[u8]) -> Option<Self> {
        let (head, rest) = record.split_at(memchr::memchr(b'\n', record)?);
        let read = Self { bytes: rest[1..].to_vec(), ..serde_json::from_slice(head).ok()? };
        (read.old_size <= read.bytes.len()).then_some(read)
    }

    /// The same, under a name that later edits to the member do not take.
    pub fn set_aside(&self) -> Self {
        let name = format!("{} {:x}", self.path, xxhash_rust::xxh3::xxh3_64(&self.bytes));
        Self { name, ..self.clone() }
    }

    /// Makes the edits as a patch, which finds its entries by their contents and fails where one of
    /// them has changed meanwhile.
    pub fn replay(&self, session: &mut Session) -> Result<(), Error> {
        let (stage, member) = (self.stage.clone(), Some(self.path.clone()));
        let handle = session.only_layout(&Selection { stage, member, room: None })?;
        let (now, (old, new)) = (session.layout(handle), self.bytes.split_at(self.old_size));
        if binary::write(now).is_ok_and(|bytes| bytes == new) {
            return Ok(());
        }
        let (schemas, game) = (session.source().options().schemas, Some(now.game()));
        let options = ReadOptions { schemas, game, likely_game: game, kind: now.kind() };
        let read = |bytes| {
            binary::read(bytes, &options)
                .map_err(|it| Error::new(&self.path, Cause::refused(it.to_string())))
        };
        let (old, new) = (read(old)?, read(new)?);
        session.apply_within(handle, Diff::between(&old, &new).to_patch(&old, &new)?).map(drop)
    }
}
