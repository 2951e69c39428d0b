//! Reads one chunk: its magic, its notes and its body.

use std::ops::Range;

use super::{Reader, entry::read_entry};
use crate::{
    Layout, Value,
    model::{
        layout::{Body, Chunk, ChunkNotes, Table},
        schema::{Framing, Magic, Record, Storage},
    },
    syntax::cursor::{Cursor, Syntax},
};

pub(crate) const KEYS: [&str; 20] = [
    "magic",
    "entries",
    "layer",
    "order",
    "hex",
    "count",
    "shares",
    "slots",
    "size",
    "flat",
    "align",
    "offset",
    "filler",
    "label",
    "at",
    "pinned",
    "after",
    "header",
    "points_at",
    "spare",
];

/// The fewest bytes that a chunk takes in any framing.
const SMALLEST_HEADER: usize = 8;

/// Most chunks have no more entries than this, so making room for them spares growing step by step.
const USUAL_ENTRIES: usize = 8;

/// What the text has said about a chunk so far.
#[derive(Default)]
struct PartialChunk<'a> {
    magic: Option<Magic>,
    layer: Option<u8>,
    size: Option<u16>,
    flat: bool,
    hex: Option<Vec<u8>>,
    shares: Option<String>,
    slots: Option<u16>,
    /// Where `entries` is.
    list: Option<Cursor<'a>>,
    /// The entries as they were read on the way, and the mistakes that this added.
    table: Option<(Table, Range<usize>)>,
    notes: ChunkNotes,
    magic_span: Range<usize>,
}

impl PartialChunk<'_> {
    fn record(&self, chunk: &Chunk) -> Option<&'static Record> {
        let mut records = chunk.schema()?.records().iter();
        let record = records
            .find(|record| self.size.is_none_or(|size| record.size() == usize::from(size)))?;
        if self.flat { record.flat() } else { Some(record) }
    }
}

/// Gives nothing if the chunk has a mistake that leaves it without a meaning.
pub(crate) fn read_chunk(reader: &mut Reader, layout: &Layout) -> Syntax<Option<Chunk>> {
    let (start, known_problems) = (reader.cursor.start(), reader.problems.len());
    reader.count_bytes(SMALLEST_HEADER)?;
    let mut draft = PartialChunk::default();
    reader.fields("a chunk", &KEYS, |reader, key| chunk_field(reader, key, &mut draft, layout))?;
    let Some(magic) = draft.magic else {
        if reader.problems.len() == known_problems {
            reader.problem(start..reader.cursor.at, "this chunk has no `magic`", None);
        }
        return Ok(None);
    };

    let mut chunk = Chunk::new(layout.schema(), layout.kind(), magic, draft.layer);
    if let (Some(list), Some(record)) = (draft.list.clone(), draft.record(&chunk))
        && draft.table.as_ref().is_none_or(|(table, _)| table.record() != record)
    {
        draft.table.take().map(|(_, problems)| reader.problems.drain(problems));
        let table = reader.revisit(list, |reader| read_entries(reader, record, &chunk, 0))?;
        draft.table = Some((table, 0..0));
    }
    match body(&mut draft, &chunk, layout) {
        Ok(body) => chunk.body = body,
        Err((message, help)) => reader.problem(draft.magic_span.clone(), message, help),
    }
    chunk.notes = draft.notes;
    Ok(Some(chunk))
}

fn chunk_field<'a>(
    reader: &mut Reader<'a>,
    key: &str,
    draft: &mut PartialChunk<'a>,
    layout: &Layout,
) -> Syntax<()> {
    let text = |value: &Value| value.as_str().map(str::to_owned);
    match key {
        "magic" => {
            let start = reader.cursor.start();
            draft.magic =
                reader.setting(key, "four letters, such as \"ACTR\"", |value| match value {
                    Value::Bytes(bytes) => Magic::new(bytes),
                    _ => Magic::new(value.as_str().filter(|text| text.is_ascii())?),
                })?;
            draft.magic_span = start..reader.cursor.at;
        }
        "entries" => {
            draft.list = Some(reader.cursor.clone());
            let chunk =
                draft.magic.map(|magic| Chunk::new(layout.schema(), layout.kind(), magic, None));
            let Some((record, chunk)) =
                chunk.and_then(|chunk| Some((draft.record(&chunk)?, chunk)))
            else {
                return reader.cursor.skip_value();
            };
            let known_problems = reader.problems.len();
            let table = read_entries(reader, record, &chunk, 0)?;
            draft.table = Some((table, known_problems..reader.problems.len()));
        }
        "layer" => draft.layer = reader.number(key)?,
        "hex" => draft.hex = Some(reader.hex(key)?),
        "shares" => draft.shares = reader.setting(key, "the label of another chunk", text)?,
        "slots" => draft.slots = reader.number(key)?,
        "size" => draft.size = reader.number(key)?,
        "flat" => draft.flat = reader.flag(key)?,
        "order" => draft.notes.order = reader.number(key)?,
        "count" => draft.notes.count = reader.number(key)?,
        "align" => draft.notes.align = reader.alignment(key)?,
        "offset" => draft.notes.offset = reader.number(key)?,
        "filler" => draft.notes.filler = reader.number(key)?,
        "label" => draft.notes.label = reader.setting(key, "text", text)?,
        "at" => draft.notes.at = reader.number(key)?,
        "pinned" => draft.notes.pinned = reader.number(key)?,
        "header" => draft.notes.header = reader.number(key)?,
        "points_at" => {
            reader.list(|reader| {
                reader.number(key).map(|at| draft.notes.points_at.extend::<Option<u32>>(at))
            })?;
        }
        "spare" => draft.notes.spare = reader.hex(key)?,
        _ => draft.notes.after = reader.hex(key)?,
    }
    Ok(())
}

/// Reads a list of the entries of `chunk`, of which the `first` has this index.
pub(crate) fn read_entries(
    reader: &mut Reader,
    record: &'static Record,
    chunk: &Chunk,
    first: usize,
) -> Syntax<Table> {
    let mut table = Table::new(record);
    // How far the indexes are off, so that one gap is one mistake.
    let mut drift = 0;
    reader.list(|reader| {
        let position = (first + table.len()) as i64;
        if table.is_empty() {
            table.bytes.reserve(USUAL_ENTRIES * record.size().min(u8::MAX.into()));
        }
        let index = read_entry(reader, table.add_blank())?;
        if let Some((index, span)) = index
            && index != position
            && index != position + drift
        {
            drift = index - position;
            let help = format!(
                "other entries and the collision point at {} by position, so a gap or a repeat \
                 would send them to the wrong one. Add entries at the end, and remove them with \
                 `dzx remove`, which renumbers what it can",
                chunk.magic()
            );
            let message = format!("this is entry {position}, but it says {index}");
            reader.problem(span, message, Some(help));
        }
        Ok(())
    })?;
    Ok(table)
}

fn body(
    draft: &mut PartialChunk,
    chunk: &Chunk,
    layout: &Layout,
) -> Result<Body, (String, Option<String>)> {
    let refuse = |message: &str| Err((message.to_owned(), None));
    let forms =
        [draft.list.is_some(), draft.hex.is_some(), draft.shares.is_some(), draft.slots.is_some()];
    if forms.iter().filter(|&&given| given).count() > 1 {
        return refuse("a chunk has only one of `entries`, `hex`, `shares` and `slots`");
    }
    let framing = layout.schema().about().framing;
    if let (Some(layer), Framing::Dzx) = (draft.layer, framing) {
        let magic = chunk.schema().and_then(|schema| schema.magic_for(layer));
        let help = magic.map(|magic| format!("write \"{magic}\", without `layer`"));
        return Err(("in this game the magic names the layer".into(), help));
    }
    // A DZB's groups may say where their names lie.
    let is_dzb = layout.kind() == Some(crate::Kind::Collision);
    let suits = |note| ChunkNotes::suits(note, framing) || is_dzb && note == "points_at";
    if let Some((note, _)) = draft.notes.list().find(|note| !suits(note.0)) {
        return refuse(&format!("`{note}` has no meaning in this game"));
    }
    if let Some(label) = draft.shares.take() {
        return Ok(Body::Shared { label, count: draft.notes.count.take() });
    }
    if let Some(bytes) = draft.hex.take() {
        let Some(count) = draft.notes.count.take() else {
            return refuse("`hex` needs the `count` of its header");
        };
        return Ok(Body::Hex { count, bytes });
    }
    if chunk.schema().is_none() {
        let (game, magic) = (layout.game(), chunk.magic().to_string());
        let otherwise = "describe it in a schema of your own, or give it `count` and `hex`";
        let has_it = |kind: &_| layout.schema().chunk(chunk.magic(), Some(*kind)).is_some();
        if let Some(kind) = crate::Kind::ALL.into_iter().find(has_it) {
            let help = format!("write `kind: {kind}` after `game`");
            return Err((format!("`{magic}` is a chunk of another kind of file"), Some(help)));
        }
        let help = layout.schema().magic_hint(&magic).or(Some(otherwise.into()));
        return Err((format!("{game} has no chunk `{magic}`"), help));
    }
    if draft.notes.count.is_some()
        && chunk.storage() != Storage::Single
        && draft.notes.offset != Some(0)
    {
        return refuse("dzx counts the entries, so leave `count` out");
    }
    if chunk.holds_layers() && draft.list.is_none() {
        return Ok(Body::Layers(draft.slots.unwrap_or(layout.schema().about().layers.into())));
    }
    match draft.record(chunk).filter(|_| draft.slots.is_none()) {
        Some(record) => {
            Ok(Body::Table(draft.table.take().map_or_else(|| Table::new(record), |table| table.0)))
        }
        None => Err((
            format!("{} has no entries of this form", chunk.magic()),
            Some("check `size`, `flat`, `slots` and `layer`".into()),
        )),
    }
}
