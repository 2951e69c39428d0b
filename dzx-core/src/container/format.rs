//! The kinds of archive, and dispatch to the module of each.

use super::{Error, bfres, rarc, rewritten::Rewritten, sarc, table::Table, u8_archive};

/// A kind of archive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    /// The archive of The Wind Waker and Twilight Princess.
    Rarc,
    /// The archive of Skyward Sword.
    U8,
    /// The archive and pack of The Wind Waker HD, in either byte order.
    Sarc,
    /// A Wii U resource file. Its members are its embedded files.
    Bfres,
}

impl Format {
    pub(super) fn of(bytes: &[u8]) -> Option<Self> {
        match bytes.first_chunk()? {
            b"RARC" => Some(Self::Rarc),
            b"\x55\xAA\x38\x2D" => Some(Self::U8),
            b"SARC" => Some(Self::Sarc),
            b"FRES" => Some(Self::Bfres),
            _ => None,
        }
    }

    pub(super) fn read_table(self, bytes: &[u8]) -> Result<Table, Error> {
        match self {
            Self::Rarc => rarc::read_table(bytes),
            Self::U8 => u8_archive::read_table(bytes),
            Self::Sarc => sarc::read_table(bytes),
            Self::Bfres => bfres::read_table(bytes),
        }
    }

    /// Brings the offsets and sizes in `new` up to date with where its members now lie.
    pub(super) fn update_table(self, table: &Table, new: &mut Rewritten) {
        match self {
            Self::Rarc => rarc::update_table(table, new),
            Self::U8 => u8_archive::update_table(table, new),
            Self::Sarc => sarc::update_table(table, new),
            Self::Bfres => bfres::update_table(table, new),
        }
    }
}
