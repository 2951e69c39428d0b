//! What is unusual in how a file is laid out. An ordinary file has no notes.

use crate::model::schema::Framing;

/// The value of a note.
#[derive(Clone, Copy)]
pub(crate) enum Note<'a> {
    True,
    Decimal(u32),
    Hex(u32),
    Bytes(&'a [u8]),
    Text(&'a str),
    Offsets(&'a [u32]),
    /// Tuples of so many numbers.
    Rows(&'a [u32], usize),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct FileNotes {
    /// The byte that pads.
    pub fill: Option<u8>,
    /// Bodies start on a multiple of this.
    pub align: Option<u32>,
    /// The file is padded to a multiple of this.
    pub end_align: Option<u32>,
    /// Bodies are in the order of the headers, as most editors write them, and not in Nintendo's.
    pub header_order: bool,
    /// The unread word of a BZS root.
    pub filler: Option<u16>,
    /// Bytes between a BZS root and its table.
    pub lead: Vec<u8>,
    /// Bytes between the headers and the first body.
    pub before: Vec<u8>,
    /// Bytes after the last body, if not those that this kind of file usually has.
    pub trailer: Option<Vec<u8>>,
    /// The size that a scene, a room or an event list had.
    pub size: Option<u32>,
    /// The bytes of such a file that stay where they are, each run with its offset.
    pub data: Vec<(u32, Vec<u8>)>,
    pub events: EventNotes,
}

/// How an event list differs from Nintendo's arrangement.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct EventNotes {
    /// A digest of the counts of everything in it. The other notes hold only while this does.
    pub shape: Option<u32>,
    /// The offset and the count of each table.
    pub tables: Vec<u32>,
    /// Triples: a table, a place in the order of reading, and the index that the item there has.
    pub places: Vec<u32>,
    /// Pairs: a place in the order of reading, and the flag from which the numbers go on there.
    pub flags: Vec<u32>,
    /// Properties take no numbers from the flags' counter.
    pub dense_flags: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct ChunkNotes {
    /// If any chunk has this, bodies are written in this order, and one without follows the one above.
    pub order: Option<u32>,
    /// The body starts on a multiple of this, whatever the file's alignment.
    pub align: Option<u32>,
    /// The header's offset while the body is empty.
    pub offset: Option<u32>,
    /// The header's count, for a chunk whose count is not that of its entries.
    pub count: Option<u32>,
    /// The unread word of a BZS node.
    pub filler: Option<u16>,
    /// The name by which other headers share the body.
    pub label: Option<String>,
    /// The file offset that a hex body's own pointers assume; in a scene or room, that of the list.
    pub at: Option<u32>,
    /// A digest of where every body lay, when a hex body points at something outside itself.
    pub pinned: Option<u32>,
    /// Bytes between the body and its padding.
    pub after: Vec<u8>,
    /// The file offset of its layer's header, in a scene or room.
    pub header: Option<u32>,
    /// The file offset of each path's points, in a scene.
    pub points_at: Vec<u32>,
    /// A header command with only the bytes that the game does not read, if any is not 0.
    pub spare: Vec<u8>,
}

impl FileNotes {
    pub const FILL: u8 = 0xFF;
    pub const ALIGN: u32 = 4;
    pub const END_ALIGN: u32 = 32;
    pub const FILLER: u16 = 0xFFFF;

    /// Each note and its name in the text.
    pub fn list(&self) -> impl Iterator<Item = (&'static str, Note<'_>)> {
        present([
            ("header_order", self.header_order.then_some(Note::True)),
            ("fill", self.fill.map(|fill| Note::Hex(fill.into()))),
            ("align", self.align.map(Note::Decimal)),
            ("end_align", self.end_align.map(Note::Decimal)),
            ("filler", self.filler.map(|filler| Note::Hex(filler.into()))),
            ("lead", bytes(&self.lead)),
            ("before", bytes(&self.before)),
            ("trailer", self.trailer.as_deref().map(Note::Bytes)),
            ("shape", self.events.shape.map(Note::Hex)),
            ("tables", rows(&self.events.tables, 2)),
            ("places", rows(&self.events.places, 3)),
            ("dense_flags", self.events.dense_flags.then_some(Note::True)),
            ("flags", rows(&self.events.flags, 2)),
        ])
    }
}

impl ChunkNotes {
    /// The notes that say where the parts of a scene or room lie. Every such file has them.
    pub const PLACES: [&str; 3] = ["header", "at", "points_at"];

    /// Whether a note means anything in files of this framing.
    pub fn suits(note: &str, framing: Framing) -> bool {
        note == "at"
            || (Self::PLACES.contains(&note) || note == "spare") == (framing == Framing::Scene)
    }

    /// Each note and its name in the text.
    pub fn list(&self) -> impl Iterator<Item = (&'static str, Note<'_>)> {
        present([
            ("order", self.order.map(Note::Decimal)),
            ("align", self.align.map(Note::Decimal)),
            ("offset", self.offset.map(Note::Hex)),
            ("count", self.count.map(Note::Decimal)),
            ("filler", self.filler.map(|filler| Note::Hex(filler.into()))),
            ("label", self.label.as_deref().map(Note::Text)),
            ("header", self.header.map(Note::Hex)),
            ("at", self.at.map(Note::Hex)),
            ("points_at", (!self.points_at.is_empty()).then_some(Note::Offsets(&self.points_at))),
            ("spare", bytes(&self.spare)),
            ("pinned", self.pinned.map(Note::Hex)),
            ("after", bytes(&self.after)),
        ])
    }
}

fn bytes(bytes: &[u8]) -> Option<Note<'_>> {
    (!bytes.is_empty()).then_some(Note::Bytes(bytes))
}

fn rows(numbers: &[u32], width: usize) -> Option<Note<'_>> {
    (!numbers.is_empty()).then_some(Note::Rows(numbers, width))
}

fn present<'a, const N: usize>(
    notes: [(&'static str, Option<Note<'a>>); N],
) -> impl Iterator<Item = (&'static str, Note<'a>)> {
    notes.into_iter().filter_map(|(name, note)| Some((name, note?)))
}
