//! Reads the outermost struct: the format, the game, the file's notes and the list of chunks.

use super::{Reader, chunk::read_chunk};
use crate::{
    Game, Kind, Layout, Value,
    diagnostic::{Diagnostic, suggest},
    formats::{binary, text::Parsed},
    model::{
        layout::{Chunk, FileNotes},
        schema::{FORMAT, Framing, GameSchema, Magic, check_format},
    },
    syntax::cursor::Syntax,
};

pub(crate) const KEYS: [&str; 19] = [
    "format",
    "game",
    "kind",
    "chunks",
    "fill",
    "align",
    "end_align",
    "header_order",
    "filler",
    "lead",
    "before",
    "trailer",
    "size",
    "data",
    "shape",
    "tables",
    "places",
    "flags",
    "dense_flags",
];

fn choice<T: Copy + ToString>(reader: &mut Reader, key: &str, choices: &[T]) -> Syntax<Option<T>> {
    let (start, value) = (reader.cursor.start(), reader.cursor.value()?);
    let name = value.as_str().unwrap_or_default();
    let found =
        choices.iter().copied().find(|choice| choice.to_string().eq_ignore_ascii_case(name));
    if found.is_none() && !(key == "kind" && value == Value::None) {
        let help = suggest::hint(name, choices.iter().map(T::to_string));
        reader.problem(start..reader.cursor.at, format!("`{key}` cannot be {value}"), help);
    }
    Ok(found)
}

/// Gives nothing if the game is misspelt.
pub(crate) fn read_layout(
    reader: &mut Reader,
    schema: &impl Fn(Game) -> &'static GameSchema,
) -> Syntax<Option<Parsed>> {
    reader.cursor.skip_attributes();
    let start = reader.cursor.start();
    let (mut format, mut game, mut kind, mut notes) = (None, None, None, FileNotes::default());
    let (mut parsed, mut deferred) = (None, None);
    reader.fields("a layout", &KEYS, |reader, key| {
        match key {
            "format" => format = Some(read_format(reader)?),
            "game" => game = Some(choice(reader, key, &Game::ALL)?),
            "kind" => kind = Some(choice(reader, key, &Kind::ALL)?),
            "fill" => notes.fill = reader.number(key)?,
            "align" => notes.align = reader.alignment(key)?,
            "end_align" => notes.end_align = reader.alignment(key)?,
            "header_order" => notes.header_order = reader.flag(key)?,
            "filler" => notes.filler = reader.number(key)?,
            "lead" => notes.lead = reader.hex(key)?,
            "before" => notes.before = reader.hex(key)?,
            "size" => notes.size = reader.number(key)?,
            "data" => notes.data = read_data(reader)?,
            "shape" => notes.events.shape = reader.number(key)?,
            "tables" => notes.events.tables = read_rows::<2>(reader, key)?,
            "places" => notes.events.places = read_rows::<3>(reader, key)?,
            "flags" => notes.events.flags = read_rows::<2>(reader, key)?,
            "dense_flags" => notes.events.dense_flags = reader.flag(key)?,
            "trailer" => notes.trailer = Some(reader.hex(key)?),
            _ => match (format, game, kind) {
                (Some(()), Some(Some(game)), Some(kind)) => {
                    parsed = Some(read_chunks(reader, schema(game), kind)?)
                }
                // What the chunks mean may yet be said after them.
                _ => {
                    deferred = Some(reader.cursor.clone());
                    reader.cursor.skip_value()?;
                }
            },
        }
        Ok(())
    })?;

    let missing = |key: &str| {
        let help = format!(
            "a layout is `Layout(format: {FORMAT}, game: WindWaker, kind: Room, chunks: […])`"
        );
        let message = format!("this layout has no `{key}`");
        Box::new(Diagnostic::error(start..start + 1, message).help(help))
    };
    format.ok_or_else(|| missing("format"))?;
    let Some(game) = game.ok_or_else(|| missing("game"))? else { return Ok(None) };
    let layout = Layout::of(schema(game), kind.flatten());
    if let Some(kind) = layout.kind().filter(|&kind| layout.schema().kind(kind).is_none()) {
        reader.problem(start..start + 1, format!("{game} has no file of kind {kind}"), None);
    }
    let is_events = layout.kind() == Some(Kind::Events);
    if !is_events && notes.events != Default::default() {
        reader.problem(start..start + 1, "these notes have a meaning only in an event list", None);
    }
    if !is_events
        && layout.schema().about().framing != Framing::Scene
        && (notes.size.is_some() || !notes.data.is_empty())
    {
        reader.problem(start..start + 1, "`size` and `data` have no meaning in this game", None);
    }
    let mut parsed = match parsed {
        Some(parsed) => parsed,
        None => reader.revisit(deferred.ok_or_else(|| missing("chunks"))?, |reader| {
            read_chunks(reader, schema(game), layout.kind())
        })?,
    };
    parsed.layout.notes = notes;
    Ok(Some(parsed))
}

/// The runs of bytes that a scene or room keeps in place.
fn read_data(reader: &mut Reader) -> Syntax<Vec<(u32, Vec<u8>)>> {
    let mut runs = Vec::new();
    reader.list(|reader| {
        let (start, mut at, mut bytes) = (reader.cursor.start(), None, Vec::new());
        reader.fields("`data`", &["at", "hex"], |reader, key| match key {
            "at" => reader.number(key).map(|number| at = Some(number.unwrap_or(0))),
            _ => reader.hex(key).map(|hex| bytes = hex),
        })?;
        match at {
            Some(at) => runs.push((at, bytes)),
            None => reader.problem(start..start + 1, "these bytes have no `at`", None),
        }
        Ok(())
    })?;
    Ok(runs)
}

/// The numbers of a list of tuples.
fn read_rows<const WIDTH: usize>(reader: &mut Reader, key: &str) -> Syntax<Vec<u32>> {
    let (mut numbers, what) = (Vec::new(), format!("tuples of {WIDTH} whole numbers"));
    let row = |value: &Value| match value {
        Value::Tuple(row) if row.len() == WIDTH => {
            row.iter().map(|it| it.as_int()?.try_into().ok()).collect::<Option<Vec<u32>>>()
        }
        _ => None,
    };
    reader.list(|reader| {
        reader.setting(key, &what, row).map(|row| numbers.extend(row.into_iter().flatten()))
    })?;
    Ok(numbers)
}

fn read_format(reader: &mut Reader) -> Syntax<()> {
    let start = reader.cursor.start();
    reader.format = reader.number("format")?.unwrap_or(FORMAT);
    Ok(check_format("text", reader.format, start..reader.cursor.at)?)
}

fn read_chunks(
    reader: &mut Reader,
    schema: &'static GameSchema,
    kind: Option<Kind>,
) -> Syntax<Parsed> {
    let mut layout = Layout::of(schema.in_format(reader.format), kind);
    reader.list(|reader| {
        if layout.chunks.len() == binary::MAX_CHUNKS {
            return Err(reader.past_limit(binary::Error::TooManyChunks));
        }
        let mut read = read_chunk(reader, &layout);
        // One that cannot be read still takes its index, which `Spans` goes by.
        let unread = || Chunk::new(layout.schema(), layout.kind(), Magic(*b"????"), None);
        let chunk = read.as_mut().ok().and_then(Option::take).unwrap_or_else(unread);
        layout.chunks.push(chunk);
        read.map(drop)
    })?;
    Ok(Parsed { layout, format: reader.format })
}
