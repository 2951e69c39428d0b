//! An Ocarina of Time ROM as a source, which is only read.

mod image;
pub(crate) mod room_list;
mod tables;
mod version;

use std::{fs, path::Path, sync::Arc};

pub use image::Rom;
pub(super) use image::is_rom;
pub(crate) use tables::Profile;
pub use version::Version;

use super::{
    Cause, Destination, Error, Source, disc,
    store::{Image, Store, read_whole},
    write::names_file,
};
use crate::Schemas;

const NO_ROM_WRITING: &str = "dzx does not write ROMs, since only the hack's own build can place \
    files that change size; write the changed files with -o DIR and build the ROM from them";

impl Image for Rom {
    fn paths(&self) -> Vec<String> {
        self.layouts.iter().map(|layout| layout.0.clone()).collect()
    }

    fn id(&self) -> Option<String> {
        None
    }

    fn size(&self, index: usize) -> u64 {
        self.layouts[index].1.len() as u64
    }

    fn read(&self, index: usize, length: u64) -> Result<Vec<u8>, Cause> {
        let bytes = self.bytes_at(self.layouts[index].1.clone())?;
        Ok(bytes[..bytes.len().min(length as usize)].to_vec())
    }

    fn rom(&self) -> Option<&Rom> {
        Some(self)
    }
}

impl Rom {
    /// Reads a ROM in any byte order, compressed or not.
    ///
    /// # Errors
    /// The file cannot be read, or is no ROM of Ocarina of Time.
    pub fn open(path: impl AsRef<Path>, schemas: Schemas) -> Result<Self, Error> {
        let path = path.as_ref();
        read_whole(path)
            .and_then(|it| Self::new(it, schemas))
            .map_err(|cause| Error::at(path, cause))
    }
}

/// Opens the file if it is a ROM.
pub(super) fn open_rom(path: &Path, schemas: Schemas) -> Result<Option<Arc<dyn Image>>, Cause> {
    if !is_rom(&disc::head(fs::File::open(path)?)?) {
        return Ok(None);
    }
    Ok(Some(Arc::new(Rom::new(read_whole(path)?, schemas)?)))
}

impl Source {
    pub(crate) fn rom(&self) -> Option<&Rom> {
        if let Store::Image(image) = &self.store { image.rom() } else { None }
    }

    pub(super) fn refuse_to_write_rom(&self, to: &Destination) -> Result<(), Error> {
        let is_refused = match to {
            Destination::InPlace => self.rom().is_some(),
            Destination::Path(path) => {
                names_file(path, &["z64", "v64", "n64"])
                    || self.rom().is_some() && names_file(path, &["iso", "gcm", "rom", "bin"])
            }
        };
        if is_refused { Err(self.unsuited(NO_ROM_WRITING)) } else { Ok(()) }
    }
}
