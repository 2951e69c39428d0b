//! Writes a file that has a table of chunks: the bodies first, then the headers that point at them.

use std::collections::HashMap;

use super::{
    ChunkRange, Error, HEADER_SIZE, Header, MAX_SIZE, MappedBytes, bzs, dzx, lists, pointers, pools,
};
use crate::{
    Layout,
    model::{
        layout::{Body, Chunk, FileNotes, order},
        schema::{Framing, Magic, Storage},
    },
};

pub(super) fn write(layout: &Layout) -> Result<MappedBytes, Error> {
    let mut writer = ChunkWriter::new(layout)?;
    if writer.is_bzs {
        writer.out.resize(HEADER_SIZE, 0);
        writer.out.extend(&layout.notes.lead);
        let (start, filler) = (writer.out.len(), layout.notes.filler);
        let count = writer.nodes(None)? as u32;
        let root = Header { magic: Magic(bzs::ROOT), count, offset: start as u32, start, filler };
        bzs::store_nodes(&[root], &mut writer.out)?;
    } else if let Some(place) = layout.chunks.iter().position(|chunk| chunk.slot.is_some()) {
        return Err(Error::chunk(layout, place, "in this game the magic names the layer"));
    } else {
        writer.out.resize(dzx::COUNT_SIZE, 0);
        dzx::FileHeader { chunks: writer.table(None)? }.store(&mut writer.out)?;
    }
    writer.finish()
}

struct ChunkWriter<'a> {
    layout: &'a Layout,
    out: Vec<u8>,
    /// Offsets count from their header, not from the start of the file, and counts have 16 bits.
    is_bzs: bool,
    has_layers: bool,
    flattened: Vec<Option<Vec<u8>>>,
    places: Vec<ChunkRange>,
}

impl<'a> ChunkWriter<'a> {
    fn new(layout: &'a Layout) -> Result<Self, Error> {
        const SPARE_FOR_EACH_CHUNK: usize = 96;
        let size = |chunk: &Chunk| chunk.table().map_or(0, |table| table.bytes.len());
        let sizes = layout.chunks.iter().map(|chunk| size(chunk) + SPARE_FOR_EACH_CHUNK);
        let out = Vec::with_capacity(sizes.sum::<usize>().min(MAX_SIZE));
        let places = vec![ChunkRange::default(); layout.chunks.len()];
        let flattened = pools::flatten(layout)?;
        let is_bzs = layout.schema().about().framing == Framing::Bzs;
        Ok(Self { layout, out, is_bzs, has_layers: false, flattened, places })
    }

    /// Writes the bodies of the root or of one layer, after room for their headers, and gives those.
    fn table(&mut self, slot: Option<u8>) -> Result<Vec<Header>, Error> {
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
                let problem = format!("the label {label:?} must be on one chunk that has a body");
                return Err(Error::chunk(layout, place, problem));
            }
        }
        let mut headers = Vec::with_capacity(members.len());
        for place in (0..layout.chunks.len()).filter(|&place| layout.chunks[place].slot == slot) {
            headers.push(self.header(place, &labels)?);
        }
        Ok(headers)
    }

    /// Writes a `.bzs` table with its bodies, and gives the number of its nodes.
    fn nodes(&mut self, slot: Option<u8>) -> Result<usize, Error> {
        let (start, headers) = (self.out.len(), self.table(slot)?);
        bzs::store_nodes(&headers, &mut self.out[start..]).map(|()| headers.len())
    }

    /// Writes the body of `LAY `: the slots, then each layer's table and bodies.
    fn layers(&mut self, slots: usize) -> Result<(), Error> {
        let (start, mut is_used) = (self.out.len(), [false; 256]);
        self.out.resize(start + slots * bzs::SLOT_SIZE, 0);
        let layers = self.layout.chunks.iter().filter_map(|chunk| chunk.slot);
        layers.for_each(|layer| is_used[usize::from(layer)] = true);
        for layer in 0..slots {
            let (at, mut count, mut offset) = (start + layer * bzs::SLOT_SIZE, 0, 0);
            if is_used.get(layer) == Some(&true) {
                self.pad_to(bzs::TABLE_ALIGN);
                offset = self.out.len() - at;
                count = self.nodes(Some(layer as u8))?;
            }
            bzs::store_slot(count, offset, &mut self.out[at..])?;
        }
        Ok(())
    }

    fn body(&mut self, place: usize) -> Result<(), Error> {
        let (layout, unpadded) = (self.layout, self.out.len());
        let chunk = &layout.chunks[place];
        let failed = |problem: String| Error::chunk(layout, place, problem);
        self.pad_to(chunk.notes.align.or(layout.notes.align).unwrap_or(FileNotes::ALIGN) as usize);
        let start = self.out.len();
        let count = match (&chunk.body, self.flattened.get(place).and_then(Option::as_ref)) {
            (Body::Table(table), Some(bytes)) => {
                self.out.extend_from_slice(bytes);
                (bytes.len() / table.record().size()) as u32
            }
            (Body::Table(table), None) => {
                lists::encode(table, chunk.storage(), &mut self.out).map_err(failed)?;
                // The note is a single tree's unused count, or else the count of a null pointer.
                let applies = (chunk.storage() == Storage::Single) != table.is_empty();
                chunk.notes.count.filter(|_| applies).unwrap_or(table.len() as u32)
            }
            (Body::Hex { count, bytes }, _) => {
                self.out.extend_from_slice(bytes);
                pointers::relocate(chunk, &mut self.out[start..], start)
                    .ok_or_else(|| failed("its offsets would no longer fit".into()))?;
                *count
            }
            (Body::Layers(slots), _) => {
                if std::mem::replace(&mut self.has_layers, true) {
                    let problem = "an earlier chunk holds the layers; remove this one";
                    return Err(failed(problem.into()));
                }
                self.layers((*slots).into())?;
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
        if self.out.len() > MAX_SIZE { Err(Error::TooLarge) } else { Ok(()) }
    }

    fn header(&self, place: usize, labels: &HashMap<&String, usize>) -> Result<Header, Error> {
        let (chunk, own) = (&self.layout.chunks[place], &self.places[place]);
        let (start, count) = match &chunk.body {
            Body::Shared { label, count } => {
                let Some(&owner) = labels.get(label) else {
                    let problem = format!(
                        "it shares the body {label:?}, but no chunk has that label; put that chunk \
                         back, or give this one entries"
                    );
                    return Err(Error::chunk(self.layout, place, problem));
                };
                let owner = &self.places[owner];
                (owner.body.start, count.unwrap_or(owner.count))
            }
            _ => (own.body.start, own.count),
        };
        if self.is_bzs && count > u16::MAX.into() {
            let problem = format!("a count of {count} does not fit its header");
            return Err(Error::chunk(self.layout, place, problem));
        }
        let origin = if self.is_bzs { own.header.start } else { 0 };
        let stale = chunk.notes.offset.filter(|_| own.body.is_empty());
        let offset = stale.unwrap_or(start.saturating_sub(origin) as u32);
        Ok(Header { magic: chunk.magic, count, offset, start, filler: chunk.notes.filler })
    }

    #[inline]
    fn pad_to(&mut self, align: usize) {
        // Alignments are powers of two.
        let padding = self.out.len().wrapping_neg() & (align - 1);
        self.out
            .resize(self.out.len() + padding, self.layout.notes.fill.unwrap_or(FileNotes::FILL));
    }

    fn finish(mut self) -> Result<MappedBytes, Error> {
        let layout = self.layout;
        if let Some(place) = self.places.iter().position(|place| place.header.is_empty()) {
            return Err(Error::chunk(layout, place, "no `LAY ` chunk has a slot for this layer"));
        }
        if !layout.trailer().is_empty() {
            self.pad_to(layout.notes.align.unwrap_or(FileNotes::ALIGN) as usize);
            self.out.extend_from_slice(layout.trailer());
        }
        self.pad_to(layout.notes.end_align.unwrap_or(FileNotes::END_ALIGN) as usize);
        if self.out.len() > MAX_SIZE {
            return Err(Error::TooLarge);
        }
        Ok(MappedBytes { bytes: self.out, places: self.places })
    }
}
