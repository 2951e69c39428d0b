//! A ROM, as the scenes and rooms among its files.

use std::{fmt, ops::Range, path::Path};

use super::{
    Version,
    file_table::{FileTable, unsupported},
    tables::Tables,
};
use crate::{
    Game, Schemas,
    diagnostic::{Cause, Error},
    files::{self, Files},
    formats::{binary, layout::room_list},
};

/// A ROM of Ocarina of Time or of a hack, in memory.
pub struct Rom {
    files: FileTable,
    pub(crate) version: Option<&'static Version>,
    pub(crate) tables: Tables,
    /// The name of each scene and room, and its addresses.
    names: Vec<String>,
    ranges: Vec<Range<u32>>,
}

impl Rom {
    /// Reads a ROM in any byte order, compressed or not.
    ///
    /// # Errors
    /// The file cannot be read, or is no ROM of Ocarina of Time.
    pub fn open(path: impl AsRef<Path>, schemas: Schemas) -> Result<Self, Error> {
        let read = files::read_path(path.as_ref()).and_then(|bytes| Self::new(bytes, schemas));
        read.map_err(|cause| files::error_at(path.as_ref(), cause))
    }

    pub(in crate::files) fn new(bytes: Vec<u8>, schemas: Schemas) -> Result<Self, Cause> {
        let files = FileTable::new(bytes)?;
        let boot = files.rows.get(1).and_then(|file| files.read(file.range.clone()).ok());
        let is_built = |it: &&Version| {
            memchr::memmem::find(boot.unwrap_or_default(), it.built.as_bytes()).is_some()
        };
        let version = Version::all().iter().find(is_built);
        let tables = Tables::find(&files, version).map_err(|why| unsupported(&why))?;
        let mut rom = Self { files, version, tables, names: Vec::new(), ranges: Vec::new() };
        (rom.names, rom.ranges) = rom.name_layouts(schemas).into_iter().unzip();
        Ok(rom)
    }

    /// The bytes at these addresses.
    pub(crate) fn bytes_at(&self, range: Range<u32>) -> Result<&[u8], Cause> {
        self.files.read(range).map_err(|why| Cause::refused(format!("the ROM is damaged: {why}")))
    }

    /// The profile of the actor with this id, if it can be found.
    pub(crate) fn profile(&self, id: u16) -> Option<super::Profile> {
        self.tables.profile(&self.files, self.version, id)
    }

    /// A ROM has no names, so its files get those of the decompilation.
    fn name_layouts(&self, schemas: Schemas) -> Vec<(String, Range<u32>)> {
        let stages = schemas.game(Game::OcarinaOfTime).stages();
        let options = binary::Options { schemas, ..Default::default() };
        let mut layouts = Vec::new();
        for (id, range, _) in &self.tables.scenes {
            let known = stages.iter().find(|stage| stage.save_slot == Some(*id));
            let name = known.map_or_else(|| format!("{id:#04X}"), |stage| stage.name.clone());
            layouts.push((format!("{name}_scene.zscene"), range.clone()));
            // A scene that cannot be read is reported when it is scanned.
            let scene =
                self.bytes_at(range.clone()).ok().and_then(|it| binary::read(it, &options).ok());
            let rooms = scene.iter().flat_map(room_list::ranges).enumerate();
            layouts.extend(rooms.map(|(room, range)| (format!("{name}_room_{room}.zroom"), range)));
        }
        layouts
    }
}

impl fmt::Debug for Rom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Rom")
    }
}

impl Files for Rom {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn size(&self, file: usize) -> Result<u64, Cause> {
        Ok(self.ranges[file].len() as u64)
    }

    fn read_range(&self, file: usize, range: Range<u64>) -> Result<Vec<u8>, Cause> {
        let bytes = self.bytes_at(self.ranges[file].clone())?;
        Ok(bytes.get(range.start as usize..range.end as usize).unwrap_or(bytes).to_vec())
    }

    fn rom(&self) -> Option<&Rom> {
        Some(self)
    }
}
