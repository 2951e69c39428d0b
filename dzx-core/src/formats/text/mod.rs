//! A [`Layout`] to RON or JSON and back. `docs/reference/text-format.md` describes the text.

pub(crate) mod edit;
pub(crate) mod incremental;
mod read;
mod spans;
mod upgrade;
mod warnings;
mod write;

use std::borrow::Cow;

pub use edit::update;
pub(crate) use read::{CHUNK_KEYS, LAYOUT_KEYS};
pub use spans::Spans;
pub use upgrade::upgrade;
pub(crate) use write::write_property;
pub use write::{write, write_entry};

use crate::{
    Game, Kind, Layout, Schemas, Value,
    diagnostic::{Diagnostic, Diagnostics},
    formats::binary,
    model::{
        layout::{Chunk, Entry, EntryBuf, Table},
        schema::{FORMAT, GameSchema, Record},
    },
    syntax::{cursor::Cursor, token, tree::Term},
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
    /// Also the fields that say nothing, such as padding and unused switches. JSON always has them.
    pub full: bool,
}

/// What a text says.
#[derive(Clone, Debug)]
pub struct Parsed {
    /// The layout. [`Spans`] finds its parts in the text.
    pub layout: Layout,
    /// The format that the text was written in. The layout is viewed in the current one.
    pub format: u32,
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
    // No text starts with a control character, and most binaries do.
    if matches!(head, [0..=8 | 14..=31, ..]) {
        return false;
    }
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

/// The `kind` that a text with this start gives.
pub(crate) fn declared_kind(head: &[u8]) -> Option<Kind> {
    let tree = Term::parse(&decode(head)).0;
    let name = tree.member("kind")?.as_str()?;
    Kind::ALL.into_iter().find(|kind| kind.to_string().eq_ignore_ascii_case(name))
}

/// Reads RON or JSON, which messages call `file`.
///
/// # Errors
/// The text holds mistakes; all are reported.
pub fn read(file: &str, text: &str, schemas: Schemas) -> Result<Parsed, Diagnostics> {
    match read_partial(text, schemas) {
        (Some(parsed), errors) if errors.is_empty() => Ok(parsed),
        (_, errors) => Err(Diagnostics::new(file, text, errors)),
    }
}

/// Reads as much as it can of a text that may be half typed, and gives its mistakes beside that.
///
/// A value with a mistake is left at its default. There is no layout if the text does not say its
/// `format`, `game` and `chunks`.
pub fn read_partial(text: &str, schemas: Schemas) -> (Option<Parsed>, Vec<Diagnostic>) {
    if text.len() > MAX_SIZE {
        let message = format!("the text of a layout holds at most {} MiB", MAX_SIZE >> 20);
        return (None, vec![Diagnostic::error(0..0, message)]);
    }
    let (parsed, errors) =
        Reader::run_tolerant(text, |reader| read::read_layout(reader, &|game| schemas.game(game)));
    let mut parsed = parsed.flatten();
    parsed.iter_mut().for_each(|parsed| parsed.layout.set_format(FORMAT));
    (parsed, errors)
}

/// Reads a text and writes its bytes.
///
/// # Errors
/// The text holds mistakes, or a chunk cannot be written.
pub fn pack(file: &str, text: &str, schemas: Schemas) -> Result<Packed, Diagnostics> {
    let parsed = read(file, text, schemas)?;
    let bytes = parsed.to_bytes(file, text)?;
    Ok(Packed { warnings: parsed.warnings(file, text), layout: parsed.layout, bytes })
}

/// Reads one entry of `record`, written as in layout text.
///
/// # Errors
/// The text holds mistakes.
pub fn read_entry(text: &str, record: &'static Record) -> Result<EntryBuf, Vec<Diagnostic>> {
    let mut table = Table::new(record);
    Reader::run(text, |reader| read::read_entry(reader, table.add_blank()))?;
    Ok(EntryBuf(table))
}

/// As [`read_entry`], for an item whose owner has the key `owner`, which may tell what it means.
pub(crate) fn read_item(
    text: &str,
    record: &'static Record,
    owner: &[u8],
) -> Result<EntryBuf, Vec<Diagnostic>> {
    let mut table = Table::new(record);
    Reader::run(text, |reader| {
        reader.within(owner, |reader| read::read_entry(reader, table.add_blank()))
    })?;
    Ok(EntryBuf(table))
}

/// Reads a struct of properties for an action of an actor.
pub(crate) fn read_properties(
    text: &str,
    schema: &'static GameSchema,
    owners: [&[u8]; 2],
) -> Result<Table, Vec<Diagnostic>> {
    Reader::run(text, |reader| read::read_properties(reader, schema, owners))
}

/// Reads one chunk that could be added to `layout`, written as in layout text.
pub(crate) fn read_chunk(text: &str, layout: &Layout) -> Result<Chunk, Vec<Diagnostic>> {
    let read = Reader::run(text, |reader| read::read_chunk(reader, layout))?;
    read.ok_or_else(|| vec![Diagnostic::error(0..text.len(), "this is no chunk")])
}

/// Reads one value, written as in layout text.
///
/// # Errors
/// The text is no value.
pub fn read_value(text: &str) -> Result<Value<'_>, Vec<Diagnostic>> {
    Reader::run(text, |reader| reader.cursor.value())
}

/// The smallest file of this kind that the game accepts, if it has that kind.
pub fn template(schemas: Schemas, game: Game, kind: Kind) -> Option<Layout> {
    read("the template", template_text(game, kind)?, schemas).ok().map(|parsed| parsed.layout)
}

/// The same as it is written, with comments that say what each part is for.
pub(crate) fn template_text(game: Game, kind: Kind) -> Option<&'static str> {
    dzx_schemas::text(game, &format!("templates/{kind}.ron").to_lowercase())
}

impl Parsed {
    /// Its bytes. `text` is what was read, in which an error is shown.
    pub(crate) fn to_bytes(&self, file: &str, text: &str) -> Result<Vec<u8>, Diagnostics> {
        binary::write(&self.layout).map_err(|error| {
            let span = match error {
                binary::Error::Entry { place, index, ref items, .. } => {
                    Spans::new(text, &self.layout).find(place, Some(index), items, None)
                }
                binary::Error::Chunk { place, .. } => {
                    Spans::new(text, &self.layout).find(place, None, &[], None)
                }
                _ => 0..0,
            };
            Diagnostics::new(file, text, vec![Diagnostic::error(span, error.to_string())])
        })
    }

    /// What the text is allowed to say but probably does not mean. `text` is what was read.
    pub fn warnings(&self, file: &str, text: &str) -> Diagnostics {
        Diagnostics::new(file, text, warnings::of(&self.layout, || Spans::new(text, &self.layout)))
    }
}

impl Term {
    /// An entry as a dump writes it.
    pub fn of_entry(entry: Entry) -> Self {
        Self::parse(&write_entry(entry, None, 0, &Options::default())).0
    }

    /// A chunk of `layout` as a dump writes it.
    pub fn of_chunk(layout: &Layout, chunk: &Chunk) -> Self {
        edit::dump_chunk(layout, chunk.clone(), &Options::default()).1
    }
}
