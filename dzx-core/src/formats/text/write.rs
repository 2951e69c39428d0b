//! Writes a layout with one entry on each line.

use super::Options;
use crate::{
    Layout, Value,
    model::{
        layout::{Body, Chunk, Entry, Note, Table},
        literal,
        schema::{Field, GameSchema, List, Params, PropertyType, Record, Shape},
        value::Scalar,
    },
};

/// The bytes on one line of hex.
const HEX_LINE: usize = 32;
const ROWS_ON_A_LINE: usize = 8;

/// The text of a layout.
pub fn write(layout: &Layout, options: &Options) -> String {
    const TEXT_FOR_EACH_BYTE: usize = 9;
    let bytes: usize =
        layout.chunks.iter().filter_map(Chunk::table).map(|table| table.bytes.len()).sum();
    let kept: usize = layout.notes.data.iter().map(|run| run.1.len()).sum();
    let capacity = 4096 + TEXT_FOR_EACH_BYTE * bytes + 3 * kept;
    let mut writer = TextWriter::new(layout.schema(), options, capacity);
    writer.layout(layout);
    literal::finish(writer.out)
}

/// The text of one entry, without a comma or a comment after it. The items of its lists go on
/// lines of their own, one level deeper than `depth`.
pub fn write_entry(entry: Entry, index: Option<usize>, depth: usize, options: &Options) -> String {
    let mut writer = TextWriter::new(entry.record.schema(), options, 256);
    match entry.record.properties {
        Some(_) => writer.properties(entry.record, entry.bytes),
        None => writer.entry(entry, entry.record.params(entry.bytes), index, depth),
    }
    literal::finish(writer.out)
}

/// The value of the property at `place` among the fields of `properties`, as a dump spells it.
pub(crate) fn write_property(properties: Entry, place: usize) -> String {
    let mut writer = TextWriter::new(properties.record.schema(), &Options::default(), 64);
    writer.property(properties.record, place, properties.bytes);
    literal::finish(writer.out)
}

struct TextWriter {
    out: Vec<u8>,
    json: bool,
    raw_params: bool,
    /// Fields that say nothing are written too.
    full: bool,
    /// The struct or tuple that is open has no field yet.
    is_first: bool,
    /// An entry's bytes without the bits of the parameters shown.
    base: Vec<u8>,
    /// The parameters and title of each actor in the tables that are open.
    actors: Vec<(Option<&'static Params>, Option<&'static str>)>,
}

impl TextWriter {
    fn new(schema: &GameSchema, options: &Options, capacity: usize) -> Self {
        let Options { json, raw_params, full } = *options;
        Self {
            out: Vec::with_capacity(capacity),
            json,
            raw_params,
            full: full || json || schema.about().full_dumps,
            is_first: true,
            base: Vec::new(),
            actors: Vec::new(),
        }
    }

    fn layout(&mut self, layout: &Layout) {
        self.put(if self.json { "{" } else { "Layout(" });
        let mut setting = |key, write: &dyn Fn(&mut Self)| {
            self.line(1);
            self.is_first = true;
            self.key(key);
            write(self);
            self.out.push(b',');
        };
        let name = |name: String| {
            move |writer: &mut Self| writer.value(&Value::Name(name.as_str().into()), None)
        };
        setting("format", &|writer| writer.value(&layout.schema().format().into(), None));
        setting("game", &name(layout.game().to_string()));
        if let Some(kind) = layout.kind() {
            setting("kind", &name(kind.to_string()));
        }
        for (key, note) in layout.notes.list() {
            setting(key, &|writer| writer.note(note, 1));
        }
        let lists =
            layout.chunks.iter().filter_map(Chunk::table).flat_map(|table| table.record().lists());
        let pools: foldhash::HashSet<_> = lists.filter_map(|list| list.pool).collect();
        setting("chunks", &|writer| {
            writer.lines(layout.chunks.iter(), 1, |writer, chunk| {
                let is_pool =
                    chunk.table().is_some_and(Table::is_empty) && pools.contains(&chunk.magic);
                writer.chunk(chunk, is_pool, layout);
                is_pool.then_some("its points are under their paths")
            });
        });
        if let Some(size) = layout.notes.size {
            setting("size", &|writer| writer.note(Note::Hex(size), 1));
        }
        if !layout.notes.data.is_empty() {
            setting("data", &|writer| writer.data(&layout.notes.data));
        }
        if self.json {
            self.out.pop();
        }
        self.put(if self.json { "\n}\n" } else { "\n)\n" });
    }

    fn data(&mut self, runs: &[(u32, Vec<u8>)]) {
        self.lines(runs.iter(), 1, |writer, (at, bytes)| {
            writer.open();
            for (key, note) in [("at", Note::Hex(*at)), ("hex", Note::Bytes(bytes))] {
                writer.key(key);
                writer.note(note, 2);
            }
            writer.close();
            None
        });
    }

    fn chunk(&mut self, chunk: &Chunk, is_pool: bool, layout: &Layout) {
        const DEPTH: usize = 2;
        self.open();
        self.field("magic", &chunk.magic.value());
        let size = chunk.odd_size().map(|size| Note::Hex(size as u32));
        let layer = chunk.slot.map(|layer| Note::Decimal(layer.into()));
        for (key, note) in [("layer", layer), ("size", size)]
            .into_iter()
            .filter_map(|(key, note)| Some((key, note?)))
            .chain(chunk.notes.list())
        {
            self.key(key);
            self.note(note, DEPTH);
        }
        if chunk.is_flat() {
            self.field("flat", &true.into());
        }
        match &chunk.body {
            Body::Table(_) if is_pool => {}
            Body::Table(table) => {
                self.key("entries");
                self.table(table, chunk.is_indexed(), DEPTH);
            }
            Body::Hex { count, bytes } => {
                self.field("count", &(*count).into());
                self.key("hex");
                self.note(Note::Bytes(bytes), DEPTH);
            }
            Body::Shared { label, count } => {
                count.inspect(|&count| self.field("count", &count.into()));
                self.field("shares", &label.as_str().into());
            }
            Body::Layers(slots) if *slots == u16::from(layout.schema().about().layers) => {}
            Body::Layers(slots) => self.field("slots", &(*slots).into()),
        }
        self.close();
    }

    fn table(&mut self, table: &Table, indexed: bool, depth: usize) {
        // Each lookup waits on memory, and in a loop of their own the waits overlap.
        let (record, first) = (table.record(), self.actors.len());
        if record.places_actors() {
            self.actors.extend(table.entries().map(|entry| record.params_and_title(entry.bytes)));
        }
        self.lines(table.entries().enumerate(), depth, |writer, (index, entry)| {
            let (params, title) = writer.actors.get(first + index).copied().unwrap_or_default();
            writer.entry(entry, params, indexed.then_some(index), depth + 1);
            title
        });
        self.actors.truncate(first);
    }

    fn entry(&mut self, entry: Entry, params: Option<&Params>, index: Option<usize>, depth: usize) {
        self.open();
        if let Some(index) = index {
            self.key("index");
            literal::write_decimal(&mut self.out, index as i64);
        }
        match params.filter(|_| !self.raw_params) {
            Some(params) => self.actor(entry, params),
            None => {
                let is_full = self.full;
                let says_nothing = |field: &Field| field.is_quiet && field.has_default(entry.bytes);
                let fields = entry.fields().filter(|field| is_full || !says_nothing(field));
                fields.for_each(|field| self.field_in(field, entry.bytes));
            }
        }
        for (list, items) in entry.lists() {
            let is_blank =
                || items.is_empty() || list.is_properties() && items.record().fields().is_empty();
            if self.full || !(list.holds_names() || list.is_properties()) || !is_blank() {
                self.key(list.name());
                self.list(list, items, depth);
            }
        }
        self.close();
    }

    /// The fields of an entry, with its parameters taken out of their words.
    fn actor(&mut self, entry: Entry, params: &Params) {
        let (record, shown) = (entry.record, params.shown(entry.bytes));
        let mut base = std::mem::take(&mut self.base);
        entry.bytes.clone_into(&mut base);
        for (word, bits) in params.words.iter().zip(shown.bits) {
            word.bits.set_word(&mut base, word.bits.word(entry.bytes) & !bits);
        }

        let (needed, bases) =
            if self.full { (shown, u128::MAX) } else { params.needed(record, entry.bytes, &shown) };
        let rest = record.placement.as_ref().map(|placement| placement.params);
        for (place, field) in record.fields().iter().enumerate() {
            let has_base = bases >> place & 1 != 0;
            if Some(place) != rest {
                let holds_params = || params.words.iter().any(|word| word.field == place);
                let says_nothing =
                    !has_base && field.is_quiet && (holds_params() || field.has_default(&base));
                if field.applies(entry.bytes) && !says_nothing {
                    self.field_in(field, &base);
                }
            } else if has_base && params.fields.is_empty() {
                self.field_in(field, &base);
            } else if has_base || !needed.is_empty() {
                self.field_key(field);
                self.open();
                for (_, param) in params.fields.iter().enumerate().filter(|it| needed.has(it.0)) {
                    self.field_in(param, entry.bytes);
                }
                if has_base {
                    self.key("rest");
                    self.field_value(field, &base);
                }
                self.close();
            }
        }
        self.base = base;
    }

    fn list(&mut self, list: &List, items: &Table, depth: usize) {
        match items.record().fields() {
            _ if list.is_properties() => {
                let record = if items.is_empty() { list.record() } else { items.record() };
                self.properties(record, &items.bytes);
            }
            [only] if items.record().bare => {
                self.inline(items.entries(), *b"[]", |writer, item| {
                    writer.field_value(only, item.bytes)
                })
            }
            _ => self.table(items, false, depth),
        }
    }

    fn properties(&mut self, record: &Record, bytes: &[u8]) {
        self.open();
        for (place, field) in record.fields().iter().enumerate() {
            self.field_key(field);
            self.property(record, place, bytes);
        }
        self.close();
    }

    /// The value of a property, within the name of its type unless the schemas give that type.
    fn property(&mut self, record: &Record, place: usize, bytes: &[u8]) {
        let Some(set) = &record.properties else { return };
        let (slot, field) = (&set.slots[place], &record.fields()[place]);
        let tag =
            (slot.count > 0 && set.known[place] != Some(slot.stored)).then(|| slot.stored.name());
        match tag {
            Some(tag) if self.json => {
                self.open();
                self.key(tag);
            }
            Some(tag) => {
                self.put(tag);
                self.open();
            }
            None => {}
        }
        if slot.count == 1 || slot.stored == PropertyType::Text {
            self.field_value(field, bytes);
        } else {
            self.inline(field.parts().iter(), *b"[]", |writer, part| {
                writer.field_value(part, bytes)
            });
        }
        if tag.is_some() {
            self.close();
        }
    }

    #[inline(always)]
    fn field_in(&mut self, field: &Field, bytes: &[u8]) {
        self.field_key(field);
        self.field_value(field, bytes);
    }

    #[inline(always)]
    fn field_value(&mut self, field: &Field, bytes: &[u8]) {
        match field.get_scalar(bytes) {
            // Most angles are 0, which is the same in any unit.
            Some(Scalar::Int(0)) if field.shape() == Shape::Angle && !self.full => self.put("0"),
            Some(scalar) if !self.json => {
                literal::write_scalar(&mut self.out, scalar, field.hex_digits)
            }
            _ => self.other_value(field, bytes),
        }
    }

    #[inline(never)]
    fn other_value(&mut self, field: &Field, bytes: &[u8]) {
        if !field.parts().is_empty() {
            let brackets = if self.json { *b"[]" } else { *b"()" };
            self.inline(field.parts().iter(), brackets, |writer, part| {
                writer.field_value(part, bytes)
            });
        } else if let Some(letters) = field.get_plain_text(bytes) {
            literal::write_quoted(&mut self.out, letters);
        } else {
            self.value(&field.get(bytes), field.hex_digits);
        }
    }

    fn note(&mut self, note: Note, depth: usize) {
        match note {
            Note::True => self.value(&true.into(), None),
            Note::Decimal(number) => self.value(&number.into(), None),
            Note::Hex(number) => self.value(&number.into(), Some(2)),
            Note::Offsets(offsets) => {
                self.inline(offsets.iter(), *b"[]", |writer, &at| writer.note(Note::Hex(at), depth))
            }
            Note::Rows(numbers, width) => {
                self.lines(numbers.chunks(ROWS_ON_A_LINE * width), depth, |writer, line| {
                    for (index, row) in line.chunks(width).enumerate() {
                        writer.put(if index > 0 { ", " } else { "" });
                        let brackets = if writer.json { *b"[]" } else { *b"()" };
                        writer.inline(row.iter(), brackets, |writer, &it| {
                            writer.note(Note::Decimal(it), depth)
                        });
                    }
                    None
                })
            }
            Note::Text(text) => self.value(&text.into(), None),
            Note::Bytes(bytes) if bytes.len() <= HEX_LINE => self.hex_line(bytes),
            Note::Bytes(bytes) => self.hex_lines(bytes, depth),
        }
    }

    /// As [`lines`](Self::lines), but laid out first and then filled in: a mesh has thousands.
    fn hex_lines(&mut self, bytes: &[u8], depth: usize) {
        let (whole, last) = bytes.split_at((bytes.len() - 1) / HEX_LINE * HEX_LINE);
        let (indent, digits) = ("    ".repeat(depth + 1), "0".repeat(2 * HEX_LINE));
        let (blank, start) = (format!("\n{indent}\"{digits}\","), self.out.len() + 1);
        self.out.reserve((whole.len() / HEX_LINE + 2) * blank.len());
        self.out.push(b'[');
        (0..whole.len() / HEX_LINE).for_each(|_| self.put(&blank));
        let lines = self.out[start..].chunks_exact_mut(blank.len());
        for (line, bytes) in lines.zip(whole.chunks_exact(HEX_LINE)) {
            let digits = &mut line[indent.len() + 2..][..2 * HEX_LINE];
            hex::encode_to_slice_upper(bytes, digits).expect("two digits for each byte");
        }
        self.line(depth + 1);
        self.hex_line(last);
        self.put(if self.json { "" } else { "," });
        self.line(depth);
        self.out.push(b']');
        self.is_first = false;
    }

    #[inline]
    fn hex_line(&mut self, bytes: &[u8]) {
        let (mut line, end) = ([b'"'; 2 * HEX_LINE + 2], 2 * bytes.len() + 1);
        hex::encode_to_slice_upper(bytes, &mut line[1..end]).expect("two digits for each byte");
        literal::write_block(&mut self.out, line, end + 1);
    }

    #[inline]
    fn inline<T>(
        &mut self,
        items: impl Iterator<Item = T>,
        [open, close]: [u8; 2],
        write: impl Fn(&mut Self, T),
    ) {
        self.out.push(open);
        for (index, item) in items.enumerate() {
            if index > 0 {
                self.put(", ");
            }
            write(self, item);
        }
        self.out.push(close);
    }

    /// A list with each item on a line. `write` gives the comment that follows its item.
    fn lines<T>(
        &mut self,
        items: impl ExactSizeIterator<Item = T>,
        depth: usize,
        write: impl Fn(&mut Self, T) -> Option<&'static str>,
    ) {
        let count = items.len();
        self.out.push(b'[');
        for (index, item) in items.enumerate() {
            self.line(depth + 1);
            let comment = write(self, item);
            if !self.json || index + 1 < count {
                self.out.push(b',');
            }
            if let Some(comment) = comment.filter(|_| !self.json) {
                self.put(" // ");
                let start = self.out.len();
                self.put(comment);
                literal::escape_non_ascii(&mut self.out, start, false);
            }
        }
        if count > 0 {
            self.line(depth);
        }
        self.out.push(b']');
        self.is_first = false;
    }

    #[inline]
    fn line(&mut self, depth: usize) {
        self.out.push(b'\n');
        (0..depth).for_each(|_| self.put("    "));
    }

    #[inline(always)]
    fn put(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    #[inline]
    fn open(&mut self) {
        self.out.push(if self.json { b'{' } else { b'(' });
        self.is_first = true;
    }

    #[inline]
    fn close(&mut self) {
        self.out.push(if self.json { b'}' } else { b')' });
        self.is_first = false;
    }

    #[inline(always)]
    fn separator(&mut self) {
        if !std::mem::take(&mut self.is_first) {
            self.put(", ");
        }
    }

    #[inline(always)]
    fn key(&mut self, name: &str) {
        self.separator();
        if self.json {
            literal::write_quoted(&mut self.out, name.as_bytes());
        } else {
            self.put(name);
        }
        self.put(": ");
    }

    #[inline(always)]
    fn field_key(&mut self, field: &Field) {
        match field.key {
            Some(key) if !self.json => {
                self.separator();
                literal::write_block(&mut self.out, key.padded, key.len());
            }
            _ => self.key(field.name()),
        }
    }

    fn field(&mut self, key: &str, value: &Value) {
        self.key(key);
        self.value(value, None);
    }

    #[inline]
    fn value(&mut self, value: &Value, hex_digits: Option<u8>) {
        let start = self.out.len();
        match value {
            _ if !self.json => literal::write_ron(&mut self.out, value, hex_digits),
            Value::Bool(_) | Value::Int(_) => literal::write_ron(&mut self.out, value, None),
            _ => _ = serde_json::to_writer(&mut self.out, value),
        }
        literal::escape_non_ascii(&mut self.out, start, self.json);
    }
}
