//! Proves that a layout survives the trip through text, and says where two files first differ.

use std::fmt;

use crate::{
    Layout, Schemas,
    diagnostic::Diagnostics,
    formats::{
        binary::{self, ChunkRange},
        text,
    },
    model::{
        layout::Chunk,
        schema::{Field, Magic, Storage},
    },
};

/// The first byte at which two files differ.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Mismatch {
    /// From the start of the file.
    pub offset: usize,
    /// The byte that should be there; `None` past the end.
    pub expected: Option<u8>,
    /// The byte that is there; `None` past the end.
    pub found: Option<u8>,
    /// The chunk whose header or body holds it.
    pub chunk: Option<Magic>,
    /// The entry that holds it.
    pub index: Option<usize>,
    /// The field that holds it.
    pub field: Option<String>,
    /// Where it is, in English.
    pub place: String,
}

/// Writes `layout` as text, reads that, packs it, and compares the result with `original`, the bytes
/// that `layout` was read from with `schemas`.
///
/// # Errors
/// The text could not be packed at all, which is a fault in dzx or in a schema.
pub fn round_trip(
    layout: &Layout,
    original: &[u8],
    schemas: Schemas,
    options: &text::Options,
) -> Result<Option<Mismatch>, Diagnostics> {
    let (file, text) = ("its text", text::write(layout, options));
    let bytes = text::read(file, &text, schemas)?.to_bytes(file, &text)?;
    Ok(first_difference(layout, original, &bytes))
}

/// Where `found` first differs from `expected`, named by the parts of `layout`, which was read from
/// one of the two.
pub fn first_difference(layout: &Layout, expected: &[u8], found: &[u8]) -> Option<Mismatch> {
    if expected == found {
        return None;
    }
    let offset = expected.iter().zip(found).take_while(|(a, b)| a == b).count();
    let (expected, found) = (expected.get(offset).copied(), found.get(offset).copied());
    let (chunk, index, field, place) = Default::default();
    let mut mismatch = Mismatch { offset, expected, found, chunk, index, field, place };
    let places = binary::write_mapped(layout).map(|written| written.places).unwrap_or_default();
    // The last, since a layer's chunks lie within `LAY `.
    let mut chunks = layout.chunks().iter().zip(&places);
    let holder = chunks.rfind(|(_, at)| at.header.contains(&offset) || at.body.contains(&offset));
    mismatch.place = match holder {
        Some((chunk, place)) => mismatch.name_within(chunk, place),
        None if places.iter().all(|place| offset < place.header.start) => {
            "the count of chunks".into()
        }
        None => "the bytes outside the chunks".into(),
    };
    Some(mismatch)
}

impl Mismatch {
    fn name_within(&mut self, chunk: &Chunk, place: &ChunkRange) -> String {
        self.chunk = Some(chunk.magic());
        let name = chunk.name();
        if place.header.contains(&self.offset) {
            if chunk.command().is_some() {
                return format!("the command of {name}");
            }
            let part = ["magic", "count", "offset"][(self.offset - place.header.start) / 4];
            return format!("the {part} in the header of {name}");
        }
        let within = self.offset - place.body.start;
        let located =
            chunk.table().filter(|_| chunk.storage() != Storage::Strings).and_then(|table| {
                let pointers =
                    if chunk.storage() == Storage::Pointed { 4 * table.len() } else { 0 };
                let (within, size) = (within.checked_sub(pointers)?, table.record().size());
                let (index, byte) = (within / size, within % size);
                // A pool's entries are stored with the paths that own them.
                (index < place.count as usize).then_some((table, index, byte))
            });
        let Some((table, index, byte)) = located else {
            return format!("byte {within:#x} of {name}");
        };

        let changed = self.expected.unwrap_or(0) ^ self.found.unwrap_or(0xFF);
        let holds = |field: &&Field| {
            let from_end = || field.bytes().end - 1 - byte;
            field.bytes().contains(&byte)
                && field.mask().is_none_or(|mask| (mask >> (8 * from_end())) as u8 & changed != 0)
        };
        let field = match table.entry(index) {
            Ok(entry) => entry.params().chain(entry.fields()).flat_map(Field::scalars).find(holds),
            Err(_) => table.record().fields().iter().flat_map(Field::scalars).find(holds),
        };
        (self.index, self.field) = (Some(index), field.map(|field| field.name().to_owned()));
        let field = field.map(|field| format!(", field {}", field.name())).unwrap_or_default();
        format!("{name} entry {index}{field}")
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [expected, found] = [self.expected, self.found]
            .map(|byte| byte.map_or("the end of the file".into(), |byte| format!("{byte:#04x}")));
        write!(f, "byte {:#x} ({}): expected {expected}, found {found}", self.offset, self.place)
    }
}
