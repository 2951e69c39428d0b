//! Reads a file that has a table of chunks: divides its bytes among them, and decodes each.
//!
//! No size is stored anywhere, so a chunk's span runs to the next body. What its entries leave of
//! the span is a gap, which `padding` explains.

use std::ops::Range;

use super::{
    Error, HEADER_SIZE, Header, Options, bzs, detect, dzx, lists,
    padding::{self, Gap, Next},
    pointers, pools,
};
use crate::{
    Layout,
    formats::binary::MAX_CHUNKS,
    model::{
        layout::{Body, Chunk, FileNotes, Table, order},
        schema::{Framing, Storage},
    },
};

pub(super) fn read(bytes: &[u8], options: &Options) -> Result<Layout, Error> {
    let (framing, root, headers) = if bytes.starts_with(&bzs::ROOT) {
        bzs::root(bytes).map(|(root, headers)| (Framing::Bzs, Some(root), headers))?
    } else {
        (Framing::Dzx, None, dzx::FileHeader::parse(bytes)?.chunks)
    };
    if headers.len() > MAX_CHUNKS {
        return Err(Error::TooManyChunks);
    }
    let (len, table_start) = (bytes.len(), root.map_or(dzx::COUNT_SIZE, |root| root.start));
    if let Some(&Header { magic, count, start, .. }) =
        headers.iter().find(|header| header.count > 0 && header.start > len)
    {
        return Err(Error::File(format!(
            "{magic} has {count} entries at {start:#x}, but the file ends at {len:#x}: it is cut \
             short or damaged"
        )));
    }
    detect::read_as_best_fit(bytes, &headers, framing, options, |mut layout| {
        if let Some(root) = root {
            layout.notes.filler = root.filler;
            layout.notes.lead = bytes[HEADER_SIZE..table_start].to_vec();
        }
        let mut reader = ChunkReader { bytes, layout, gaps: Vec::new(), has_layers: false };
        let bodies = table_start + HEADER_SIZE * headers.len()..len;
        let (owner, end) = reader.table(&headers, bodies, None);
        reader.gaps.push(Gap { bytes: end..len, owner, next: Next::End });
        reader.finish()
    })
}

struct ChunkReader<'a> {
    bytes: &'a [u8],
    layout: Layout,
    gaps: Vec<Gap>,
    /// Only the first `LAY ` is opened, since a chunk names its layer but not its `LAY `.
    has_layers: bool,
}

impl ChunkReader<'_> {
    fn finish(mut self) -> Layout {
        padding::explain(self.bytes, &self.gaps, &mut self.layout);
        order::shorten_notes(&mut self.layout);
        pools::nest(&mut self.layout);
        self.layout
    }

    /// Adds a table's chunks, whose bodies lie in `region`. Gives the last body's chunk and end.
    fn table(
        &mut self,
        headers: &[Header],
        region: Range<usize>,
        slot: Option<u8>,
    ) -> (Option<usize>, usize) {
        let (first, schema, kind) =
            (self.layout.chunks.len(), self.layout.schema(), self.layout.kind());
        self.gaps.reserve(headers.len() + 1);
        self.layout.chunks.extend(headers.iter().map(|header| {
            let mut chunk = Chunk::new(schema, kind, header.magic, slot);
            chunk.notes.filler = header.filler;
            chunk
        }));
        let starts = self.starts(headers, &region, first);

        let (mut owner, mut end) = (None, region.start);
        let (mut order, mut in_header_order, mut next_body) = (0, true, 0);
        let mut last_body: Option<(usize, usize)> = None;
        for (position, &(start, has_body, index)) in starts.iter().enumerate() {
            let (header, place) = (&headers[index], first + index);
            next_body = next_body.max(position);
            while starts.get(next_body).is_some_and(|next| !next.1 || (has_body && next.0 == start))
            {
                next_body += 1;
            }
            let limit = starts.get(next_body).map_or(region.end, |next| next.0);
            if let Some((_, shared)) = last_body.filter(|last| has_body && last.0 == start) {
                let own_count =
                    (header.count != headers[shared - first].count).then_some(header.count);
                self.share(shared, place, own_count);
                continue;
            }
            let is_in_line = start == end
                || start == end.next_multiple_of(FileNotes::ALIGN as usize)
                || (start == limit && next_body < starts.len());
            let has_place = has_body || (is_in_line && (end..=limit).contains(&start));
            if !has_place {
                self.bodiless(header, place);
                continue;
            }
            self.gaps.push(Gap { bytes: end..start, owner, next: Next::Body(place) });
            in_header_order &= owner.is_none_or(|previous| previous < place);
            self.layout.chunks[place].notes.order = Some(order);
            (owner, order) = (Some(place), order + 1);
            end = self.body(header, place, start..if has_body { limit } else { start });
            last_body = has_body.then_some((start, place)).or(last_body);
        }
        if in_header_order {
            self.layout.chunks[first..first + headers.len()]
                .iter_mut()
                .for_each(|chunk| chunk.notes.order = None);
        }
        (owner, end)
    }

    /// Each header's start, whether it owns bytes there, and its index; in the order of the bodies.
    fn starts(
        &self,
        headers: &[Header],
        region: &Range<usize>,
        first: usize,
    ) -> Vec<(usize, bool, usize)> {
        let inside = |header: &Header| (region.start..=region.end).contains(&header.start);
        let start = |(index, it): (usize, &Header)| (it.start, it.count > 0 && inside(it), index);
        let mut starts: Vec<_> = headers.iter().enumerate().map(start).collect();
        starts.sort_unstable();
        // The game ignores the count of a single tree, so one may have a body and a count of 0,
        // though not amid the entries of another chunk.
        let mut entries_end = 0;
        for position in 0..starts.len() {
            let (start, has_body, index) = starts[position];
            let chunk = &self.layout.chunks[first + index];
            if has_body && chunk.storage() == Storage::Plain {
                let size = chunk.usual_record().map_or(0, |record| record.size());
                entries_end =
                    start.saturating_add(size.saturating_mul(headers[index].count as usize));
            } else if !has_body && chunk.storage() == Storage::Single && start >= entries_end {
                let is_alone = starts.get(position + 1).is_none_or(|next| next.0 != start);
                starts[position].1 = is_alone
                    && region.contains(&start)
                    && position.checked_sub(1).is_none_or(|previous| starts[previous].0 != start);
            }
        }
        starts
    }

    fn share(&mut self, owner: usize, place: usize, count: Option<u32>) {
        let label = &mut self.layout.chunks[owner].notes.label;
        let label = label.get_or_insert_with(|| format!("body{owner}")).clone();
        self.layout.chunks[place].body = Body::Shared { label, count };
    }

    /// Records a header that points at no body of its own.
    fn bodiless(&mut self, header: &Header, place: usize) {
        let chunk = &mut self.layout.chunks[place];
        chunk.notes.offset = Some(header.offset);
        chunk.body = match chunk.usual_record() {
            Some(record) if header.count == 0 => Body::Table(Table::new(record)),
            // To the game an offset of 0 is a null pointer, whatever the count.
            Some(record) if header.start == 0 && chunk.storage() == Storage::Plain => {
                chunk.notes.count = Some(header.count);
                Body::Table(Table::new(record))
            }
            _ => Body::Hex { count: header.count, bytes: Vec::new() },
        };
    }

    /// Decodes a chunk's span, and gives the end of the bytes that this took.
    fn body(&mut self, header: &Header, place: usize, span: Range<usize>) -> usize {
        if self.layout.chunks[place].holds_layers()
            && !std::mem::replace(&mut self.has_layers, true)
            && let Some(end) = self.layers(header.count, span.clone())
        {
            self.layout.chunks[place].body = Body::Layers(header.count as u16);
            return end;
        }
        let (bytes, trailer) = (&self.bytes[span.clone()], self.layout.usual_trailer());
        let chunk = &mut self.layout.chunks[place];
        let mut count = header.count;
        if chunk.storage() == Storage::Single {
            count = (count > 0 || !bytes.is_empty()).into();
        }
        let records = chunk.schema.map_or(&[][..], |schema| schema.records());
        let decode =
            |record| lists::decode(record, chunk.storage(), count as usize, bytes, span.start);
        let leaves_only_padding =
            |decoded: &(Table, usize)| padding::is_padding(&bytes[decoded.1..], trailer);
        let decoded = match records {
            [] => None,
            [only] => decode(only),
            [usual, ..] => {
                let mut readings = records.iter().filter_map(|record| decode(record));
                readings.find(leaves_only_padding).or_else(|| decode(usual))
            }
        };
        match decoded {
            Some((table, used)) => {
                chunk.notes.count = (count != header.count).then_some(header.count);
                chunk.body = Body::Table(table);
                span.start + used
            }
            None => {
                chunk.body = Body::Hex { count: header.count, bytes: bytes.to_vec() };
                pointers::note(chunk, span.start, self.bytes.len());
                span.end
            }
        }
    }

    /// Adds the chunks of every layer and gives the end of the last, unless the layers are laid out
    /// in a way that notes cannot say.
    fn layers(&mut self, slots: u32, span: Range<usize>) -> Option<usize> {
        let (tables, mut end) = bzs::layer_tables(self.bytes, span.clone(), slots)?;
        let added: usize = tables.iter().map(|table| table.headers.len()).sum();
        if self.layout.chunks.len() + added > MAX_CHUNKS {
            return None;
        }
        let limits = tables.iter().skip(1).map(|next| next.nodes.start).chain([span.end]);
        let regions: Vec<_> =
            tables.iter().zip(limits).map(|(table, limit)| table.nodes.end..limit).collect();
        for (table, region) in tables.iter().zip(&regions) {
            let mut bodies =
                table.headers.iter().filter(|header| header.count > 0).map(|header| header.start);
            let starts_at_once = table.headers.iter().any(|header| header.start == region.start);
            if !(starts_at_once && bodies.all(|start| (region.start..=region.end).contains(&start)))
            {
                return None;
            }
        }
        if tables.first().is_some_and(|table| table.nodes.start != end) {
            return None;
        }
        let mut owner = None;
        for (table, region) in tables.iter().zip(regions) {
            self.gaps.push(Gap { bytes: end..table.nodes.start, owner, next: Next::Table });
            (owner, end) = self.table(&table.headers, region, Some(table.layer));
        }
        Some(end)
    }
}
