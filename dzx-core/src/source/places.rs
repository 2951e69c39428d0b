//! The stages and rooms that a source's files stand for, told from their names alone.

use super::{Error, Found, Source, store::File};

impl Source {
    /// The stage and room of each file whose path tells a stage, whether or not it holds a layout.
    pub(crate) fn places(&self) -> impl Iterator<Item = (String, Option<u8>)> {
        let places =
            self.files.iter().filter(|file| file.wanted).map(|file| self.place_of(file, ""));
        places.filter_map(|place| Some((place.stage?, place.room)))
    }

    /// As [`scan`](Self::scan), reading only the files whose stage and room are `wanted`.
    pub(crate) fn scan_places<T: Send>(
        &self,
        wanted: impl Fn(&str, Option<u8>) -> bool,
        visit: impl Fn(&Found) -> Result<T, Error> + Sync,
    ) -> Vec<Result<T, Error>> {
        let is_wanted = |file: &File| {
            let place = self.place_of(file, "");
            place.stage.map_or(!self.is_tree(), |stage| wanted(&stage, place.room))
        };
        self.scan_files(is_wanted, visit)
    }
}
