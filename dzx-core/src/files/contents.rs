//! What an output is to hold.

use std::{fs, io::Write, sync::Arc};

use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use super::{DiscEdit, FileData, Files, Stamp, Step, Ticker, disc};
use crate::diagnostic::Cause;

pub(crate) enum Contents {
    Binary(Vec<u8>),
    /// A file that differs only in its line ends or its encoding counts as the same.
    Text(String),
    /// Bytes that are made or read only as they are written, so that few are in memory at once.
    Data(FileData),
    /// A GameCube image of these files, with some replaced, added or deleted.
    Image(Arc<dyn Files>, Vec<DiscEdit>),
    /// A ZIP file of these.
    Zip(Vec<(String, FileData)>),
    /// The file is to go.
    Removed,
}

impl Contents {
    /// All of it, if that is in memory.
    pub(super) fn bytes(&self) -> Option<&[u8]> {
        match self {
            Self::Binary(bytes) | Self::Data(FileData::Bytes(bytes)) => Some(bytes),
            Self::Text(text) => Some(text.as_bytes()),
            _ => None,
        }
    }

    /// If it is yet to be made, the size of what from.
    pub(super) fn deferred_size(&self) -> Option<u64> {
        if let Self::Data(FileData::Deferred(size, _)) = self { Some(*size) } else { None }
    }

    pub(super) fn write(&self, to: &mut fs::File, ticker: Ticker) -> Result<(), Cause> {
        match self {
            _ if let Some(bytes) = self.bytes() => return Ok(to.write_all(bytes)?),
            Self::Data(data) => data.write(to)?,
            Self::Image(files, edits) => disc::write(&**files, edits, to, ticker)?,
            Self::Zip(files) => zip(files, to, ticker)?,
            _ => {}
        }
        // What is this large is known again by its times.
        Ok(Stamp::backdate(to)?)
    }
}

/// Nothing is compressed or dated, so that every system writes the same bytes.
fn zip(files: &[(String, FileData)], to: &mut fs::File, ticker: Ticker) -> Result<(), Cause> {
    let options = SimpleFileOptions::DEFAULT
        .compression_method(CompressionMethod::Stored)
        .system(zip::System::Unix)
        .unix_permissions(0o644);
    let mut zip = ZipWriter::new(to);
    for (done, (name, data)) in (0..).zip(files) {
        ticker.tick(Step::Files, done, files.len() as u64)?;
        zip.start_file(name, options).map_err(std::io::Error::from)?;
        data.write(&mut zip)?;
    }
    zip.finish().map_err(std::io::Error::from)?;
    Ok(())
}
