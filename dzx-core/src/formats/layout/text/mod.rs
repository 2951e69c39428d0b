//! A [`Layout`] to RON or JSON and back. `docs/text-format.md` describes the text.

pub(crate) mod edit;
mod read;
mod read_chunk;
mod read_dumped;
mod read_entry;
mod read_params;
pub(crate) mod term;
mod write;

use std::{
    borrow::Cow,
    collections::{HashMap, HashSet},
    ops::Range,
};

pub use write::{write, write_entry};

use crate::{
    Game, Kind, Layout, Schemas, Value,
    diagnostic::{Diagnostic, Diagnostics, span_of},
    formats::layout::binary::{
        WriteError, {self},
    },
    model::{
        layout::{Body, Entry, EntryBuf, Table},
        schema::{FORMAT, Framing, Record},
    },
    syntax::{cursor::Cursor, token},
};
use read::Reader;

/// The most bytes in the text of one layout.
pub const MAX_SIZE: usize = 256 << 20;

/// How to write a layout.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// JSON, not RON.
    pub json: bool,
    /// Parameters as plain words, not named fields.
    pub raw_params: bool,
}

/// A layout, and where its parts are in the text that it was read from.
#[derive(Clone, Debug)]
pub struct Parsed {
    /// The layout.
    pub layout: Layout,
    /// Where its parts are.
    pub spans: Spans,
    /// The format that the text was written in. The layout is viewed in the current one.
    pub format: u32,
}

/// Where the parts of a layout are in its text, in bytes.
#[derive(Clone, Debug, Default)]
pub struct Spans {
    /// The list of chunks, with its brackets.
    pub list: Range<usize>,
    /// Each chunk, as [`Layout::chunks`] orders them.
    pub chunks: Vec<ChunkSpans>,
}

/// Where the parts of a chunk are in its text, in bytes.
#[derive(Clone, Debug, Default)]
pub struct ChunkSpans {
    /// All of it.
    pub whole: Range<usize>,
    /// The value of `magic`.
    pub magic: Range<usize>,
    /// The list of entries, with its brackets, if there is one.
    pub list: Option<Range<usize>>,
    /// Each entry.
    pub entries: Vec<Range<usize>>,
}

/// A text and the bytes that it stands for.
#[derive(Clone, Debug)]
pub struct Packed {
    /// The layout.
    pub layout: Layout,
    /// Its bytes.
    pub bytes: Vec<u8>,
    /// What is allowed, but probably not meant.
    pub warnings: Diagnostics,
}

/// The characters of a text file: UTF-8, unless it starts with another byte-order mark.
/// Bytes that are not valid become U+FFFD, which no value accepts.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Whether a file that starts with these bytes is meant as layout text.
pub fn is_text(head: &[u8]) -> bool {
    const ENOUGH: usize = 4096;
    let head = decode(&head[..head.len().min(ENOUGH)]);
    let mut cursor = Cursor::new(&head);
    cursor.skip_attributes();
    let rest = cursor.rest().to_ascii_lowercase();
    let is_all_comment = rest.is_empty() && !head.trim().is_empty();
    is_all_comment || ["layout", "(", "{", "/*"].iter().any(|start| rest.starts_with(start))
}

/// The name that a text starts with, after any comments: `Layout`, `Patch`. It may have none.
pub(crate) fn first_word(text: &str) -> &str {
    let mut cursor = Cursor::new(text);
    cursor.skip_attributes();
    let len = token::word(cursor.rest().as_bytes()).map_or(0, |(_, word)| word.len());
    &cursor.rest()[..len]
}

/// Reads RON or JSON, which messages call `file`.
///
/// # Errors
/// The text holds mistakes; all are reported.
pub fn read(file: &str, text: &str, schemas: Schemas) -> Result<Parsed, Diagnostics> {
    if text.len() > MAX_SIZE {
        let message = format!("the text of a layout holds at most {} MiB", MAX_SIZE >> 20);
        return Err(Diagnostics::new(file, text, vec![Diagnostic::error(0..0, message)]));
    }
    let mut parsed = Reader::run(text, FORMAT, |reader| reader.layout(schemas))
        .map_err(|problems| Diagnostics::new(file, text, problems))?;
    parsed.layout.set_format(FORMAT);
    Ok(parsed)
}

/// Reads a text and writes its bytes.
///
/// # Errors
/// The text holds mistakes, or a chunk cannot be written.
pub fn pack(file: &str, text: &str, schemas: Schemas) -> Result<Packed, Diagnostics> {
    let parsed = read(file, text, schemas)?;
    let bytes = binary::write(&parsed.layout).map_err(|error| {
        let span = match error {
            WriteError::Chunk { place, .. } => {
                parsed.spans.chunks.get(place).map(|chunk| chunk.magic.clone())
            }
            _ => None,
        };
        Diagnostics::new(
            file,
            text,
            vec![Diagnostic::error(span.unwrap_or(0..0), error.to_string())],
        )
    })?;
    Ok(Packed { warnings: parsed.warnings(file, text), layout: parsed.layout, bytes })
}

/// Reads one entry of `record`, written as in layout text.
///
/// # Errors
/// The text holds mistakes.
pub fn read_entry(text: &str, record: &'static Record) -> Result<EntryBuf, Vec<Diagnostic>> {
    let mut table = Table::new(record);
    Reader::run(text, FORMAT, |reader| reader.entry(table.add_blank()))?;
    Ok(EntryBuf(table))
}

/// Reads one chunk that could be added to `layout`, written as in layout text.
pub(crate) fn read_chunk(
    text: &str,
    layout: &Layout,
) -> Result<crate::model::layout::Chunk, Vec<Diagnostic>> {
    let read = Reader::run(text, FORMAT, |reader| reader.chunk(layout))?;
    read.map(|read| read.0)
        .ok_or_else(|| vec![Diagnostic::error(0..text.len(), "this is no chunk")])
}

/// Reads one value, written as in layout text.
///
/// # Errors
/// The text is no value.
pub fn read_value(text: &str) -> Result<Value<'_>, Vec<Diagnostic>> {
    Reader::run(text, FORMAT, |reader| reader.cursor.value())
}

/// The smallest file of this kind that the game accepts, if it has that kind.
pub fn template(schemas: Schemas, game: Game, kind: Kind) -> Option<Layout> {
    let path = format!("templates/{kind}.ron").to_lowercase();
    read(&path, dzx_schemas::text(game, &path)?, schemas).ok().map(|parsed| parsed.layout)
}

impl Parsed {
    /// What the text is allowed to say but probably does not mean. `text` is what was read.
    pub fn warnings(&self, file: &str, text: &str) -> Diagnostics {
        const MOST: usize = 100;
        let (mut warnings, mut named) = (Vec::new(), HashSet::new());
        let (chunks, mut magics) = (self.layout.chunks(), HashSet::new());
        let owners: HashMap<_, _> =
            chunks.iter().filter_map(|chunk| Some((chunk.notes.label.as_ref()?, chunk))).collect();
        let first_wins = self.layout.schema().about().framing == Framing::Dzx;
        for (chunk, spans) in chunks.iter().zip(&self.spans.chunks) {
            let is_dead = first_wins && !magics.insert(chunk.magic);
            if is_dead && chunk.entries().next().is_some() && warnings.len() < MOST {
                let message = format!("the game reads only the first {}", chunk.name());
                warnings.push(
                    Diagnostic::warning(spans.magic.clone(), message)
                        .help("move these entries into it".to_owned()),
                );
            }
            let overruns = match &chunk.body {
                Body::Shared { label, count: Some(count) } => {
                    owners.get(label).is_some_and(|owner| chunk.overruns_in(*count, owner))
                }
                _ => chunk.overruns(),
            };
            if overruns && warnings.len() < MOST {
                let message = format!("{} has fewer bytes than its count needs", chunk.name());
                warnings.push(
                    Diagnostic::warning(spans.magic.clone(), message)
                        .help("the game reads on into whatever follows it".to_owned()),
                );
            }
            for (entry, span) in chunk.entries().zip(&spans.entries) {
                if let Some(name) = unknown_actor(entry)
                    .filter(|name| named.len() < MOST && named.insert(name.to_string()))
                {
                    let span = span_of(
                        &name.to_string(),
                        text.get(..span.end).unwrap_or(text),
                        span.start,
                    );
                    warnings.push(self.layout.schema().unknown_actor(&name, span));
                }
            }
        }
        Diagnostics::new(file, text, warnings)
    }
}

/// A blank name is how tools remove an actor, so it is meant.
fn unknown_actor(entry: Entry<'_>) -> Option<Value<'_>> {
    let field = entry
        .record()
        .actor_field()
        .filter(|field| !field.is_whole_number() && entry.actor().is_none())?;
    Some(entry.value(field)).filter(|name| name.as_str() != Some(""))
}
