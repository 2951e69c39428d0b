//! Writes a table of headers and the bodies that follow it.

use std::{collections::HashMap, io::Cursor};

use super::{
    HEADER_SIZE, Header, MAX_SIZE, Place, WriteError, Written, bzs, lists, pointers, pools,
};
use crate::{
    Layout,
    model::layout::{Body, FileNotes, order},
};

pub(super) struct Writer<'a> {
    pub layout: &'a Layout,
    pub out: Vec<u8>,
    /// Offsets count from their header, not from the start of the file.
    pub relative: bool,
    has_layers: bool,
    flattened: Vec<Option<Vec<u8>>>,
    places: Vec<Place>,
}

impl<'a> Writer<'a> {
    pub fn new(layout: &'a Layout) -> Result<Self, WriteError> {
        const SPARE_FOR_EACH_CHUNK: usize = 96;
        let sizes = layout
            .chunks
            .iter()
            .map(|chunk| chunk.table().map_or(0, |table| table.bytes.len()) + SPARE_FOR_EACH_CHUNK);
        let out = Vec::with_capacity(sizes.sum::<usize>().min(MAX_SIZE));
        let places = vec![Place::default(); layout.chunks.len()];
        let flattened = pools::flatten(layout)?;
        Ok(Self { layout, out, relative: false, has_layers: false, flattened, places })
    }

    /// Writes the chunks of the root or of one layer, and gives their number. `put` stores a header,
    /// if it fits.
    pub fn table(
        &mut self,
        slot: Option<u8>,
        put: fn(Header, &mut Cursor<&mut [u8]>) -> Option<()>,
    ) -> Result<u32, WriteError> {
        let layout = self.layout;
        let members = order::body_order(layout, slot);
        let in_table = self.places.iter_mut().zip(&layout.chunks).filter(|it| it.1.slot == slot);
        for (nth, (place, _)) in in_table.enumerate() {
            let at = self.out.len() + nth * HEADER_SIZE;
            place.header = at..at + HEADER_SIZE;
        }
        self.out.resize(self.out.len() + members.len() * HEADER_SIZE, 0);
        if slot.is_none() {
            self.out.extend_from_slice(&layout.notes.before);
        }

        let mut labels = HashMap::new();
        for &place in &members {
            self.body(place)?;
            if let Some(label) = &layout.chunks[place].notes.label
                && (layout.chunks[place].is_shared() || labels.insert(label, place).is_some())
            {
                return Err(WriteError::chunk(
                    layout,
                    place,
                    format!("the label {label:?} must be on one chunk that has a body"),
                ));
            }
        }
        for &place in &members {
            let header = self.header(place, &labels)?;
            let too_many = || {
                WriteError::chunk(
                    layout,
                    place,
                    format!("a count of {} does not fit its header", header.count),
                )
            };
            put(header, &mut Cursor::new(&mut self.out[self.places[place].header.clone()]))
                .ok_or_else(too_many)?;
        }
        Ok(members.len() as u32)
    }

    fn body(&mut self, place: usize) -> Result<(), WriteError> {
        let (layout, unpadded) = (self.layout, self.out.len());
        let chunk = &layout.chunks[place];
        let failed = |problem: String| WriteError::chunk(layout, place, problem);
        self.pad_to(chunk.notes.align.or(layout.notes.align).unwrap_or(FileNotes::ALIGN) as usize);
        let start = self.out.len();
        let count = match (&chunk.body, self.flattened.get(place).and_then(Option::as_ref)) {
            (Body::Table(table), Some(bytes)) => {
                self.out.extend_from_slice(bytes);
                (bytes.len() / table.record().size()) as u32
            }
            (Body::Table(table), None) => {
                lists::encode(table, chunk.storage(), &mut self.out).map_err(failed)?;
                chunk.notes.count.filter(|_| !table.is_empty()).unwrap_or(table.len() as u32)
            }
            (Body::Hex { count, bytes }, _) => {
                self.out.extend_from_slice(bytes);
                pointers::relocate(chunk, &mut self.out[start..], start)
                    .ok_or_else(|| failed("its offsets would no longer fit".into()))?;
                *count
            }
            (Body::Layers(slots), _) => {
                if std::mem::replace(&mut self.has_layers, true) {
                    return Err(failed(
                        "an earlier chunk holds the layers; remove this one".into(),
                    ));
                }
                bzs::write_layers(self, *slots)?;
                (*slots).into()
            }
            (Body::Shared { .. }, _) => 0,
        };
        self.places[place].count = count;
        if self.out.len() == start && (chunk.is_shared() || chunk.notes.offset.is_some()) {
            self.out.truncate(unpadded);
        } else {
            self.places[place].body = start..self.out.len();
        }
        self.out.extend_from_slice(&chunk.notes.after);
        if self.out.len() > MAX_SIZE { Err(WriteError::TooLarge) } else { Ok(()) }
    }

    fn header(&self, place: usize, labels: &HashMap<&String, usize>) -> Result<Header, WriteError> {
        let (chunk, own) = (&self.layout.chunks[place], &self.places[place]);
        let (start, count) = match &chunk.body {
            Body::Shared { label, count } => {
                let gone = || {
                    WriteError::chunk(
                        self.layout,
                        place,
                        format!(
                            "it shares the body {label:?}, but no chunk has that label; put that chunk back, or give this one entries"
                        ),
                    )
                };
                let owner = &self.places[*labels.get(label).ok_or_else(gone)?];
                (owner.body.start, count.unwrap_or(owner.count))
            }
            _ => (own.body.start, own.count),
        };
        let origin = if self.relative { own.header.start } else { 0 };
        let stale = chunk.notes.offset.filter(|_| own.body.is_empty());
        let offset = stale.unwrap_or(start.saturating_sub(origin) as u32);
        Ok(Header { magic: chunk.magic, count, offset, start, filler: chunk.notes.filler })
    }

    #[inline]
    pub fn pad_to(&mut self, align: usize) {
        // Alignments are powers of two.
        let padding = self.out.len().wrapping_neg() & (align - 1);
        self.out
            .resize(self.out.len() + padding, self.layout.notes.fill.unwrap_or(FileNotes::FILL));
    }

    pub fn finish(mut self) -> Result<Written, WriteError> {
        let layout = self.layout;
        if let Some(place) = self.places.iter().position(|place| place.header.is_empty()) {
            return Err(WriteError::chunk(
                layout,
                place,
                "no `LAY ` chunk has a slot for this layer",
            ));
        }
        if !layout.trailer().is_empty() {
            self.pad_to(layout.notes.align.unwrap_or(FileNotes::ALIGN) as usize);
            self.out.extend_from_slice(layout.trailer());
        }
        self.pad_to(layout.notes.end_align.unwrap_or(FileNotes::END_ALIGN) as usize);
        if self.out.len() > MAX_SIZE {
            return Err(WriteError::TooLarge);
        }
        Ok(Written { bytes: self.out, places: self.places })
    }
}
