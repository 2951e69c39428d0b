//! The framing of Ocarina of Time's scenes and rooms: headers of 8-byte commands that point at lists.
//!
//! Meshes, collision and the game's code hold offsets into these files, so nothing is laid out
//! afresh. Each list remembers its place, and every byte that no list has to itself is kept where
//! it is.

mod allocator;
mod assets;
mod extent;
mod read;
mod write;

use std::ops::Range;

pub(crate) use assets::keep_overrun_data;
pub use assets::{assets_differ, overruns, with_assets_of};
pub(crate) use extent::highest_exit;
pub(super) use write::write;

use super::{Error, Options};
use crate::{
    Game, Kind, Layout,
    model::{
        layout::Chunk,
        schema::{ChunkSchema, CommandForm, GameSchema},
    },
};

const COMMAND_SIZE: usize = 8;
/// The most commands in a header, its end included. The game has 26 kinds.
const MAX_COMMANDS: usize = 128;
/// Collision picks an exit with five bits, and 0 is none.
const MAX_EXITS: usize = 31;
/// The most entries that a count can say, which also bounds the lists that have none.
const MAX_ENTRIES: usize = 255;
/// A terminator for a list that has no count, where its length would otherwise be ambiguous.
const TERMINATOR: [u8; 2] = [0xFF; 2];

/// The codes that the framing itself depends on. The schemas name the rest.
mod code {
    pub const PLAYERS: u8 = 0x00;
    pub const COLLISION: u8 = 0x03;
    pub const ROOMS: u8 = 0x04;
    pub const MESH: u8 = 0x0A;
    pub const END: u8 = 0x14;
}

/// A code, a byte that is often a count, two unused bytes, and a word that is often an address.
type Command = [u8; COMMAND_SIZE];

const END: Command = [code::END, 0, 0, 0, 0, 0, 0, 0];

/// A list whose count makes it run into other data, which the game then reads as entries.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Overrun {
    /// The index of its chunk in [`Layout::chunks`].
    pub chunk: usize,
    /// The first entry that lies on the other data.
    pub index: usize,
    /// What that is, such as `the data of MESH`.
    pub into: String,
}

/// A scene's or room's bytes, and the segment through which its addresses reach them.
#[derive(Clone, Copy)]
struct Segment<'a> {
    bytes: &'a [u8],
    segment: u8,
}

impl<'a> Segment<'a> {
    fn new(bytes: &'a [u8], kind: Kind) -> Self {
        Self { bytes, segment: segment(kind) }
    }

    fn word(self, at: usize) -> Option<u32> {
        Some(u32::from_be_bytes(*self.bytes.get(at..)?.first_chunk()?))
    }

    /// The offset that `address` stands for, if that is in this file or at its end.
    fn offset(self, address: u32) -> Option<usize> {
        let offset = (address & 0x00FF_FFFF) as usize;
        (address >> 24 == u32::from(self.segment) && offset <= self.bytes.len()).then_some(offset)
    }

    /// Where the address stored at `at` points.
    fn follow(self, at: usize) -> Option<usize> {
        self.offset(self.word(at)?)
    }

    fn target(self, command: &Command) -> Option<usize> {
        self.offset(word(command))
    }
}

fn segment(kind: Kind) -> u8 {
    if kind == Kind::Stage { 2 } else { 3 }
}

fn word(command: &Command) -> u32 {
    u32::from_be_bytes([command[4], command[5], command[6], command[7]])
}

/// The commands of the header at `at`, with the one that ends it.
fn header(bytes: &[u8], at: usize) -> Option<&[Command]> {
    let (commands, _) = bytes.get(at..)?.as_chunks();
    let end = commands.iter().take(MAX_COMMANDS).position(|command| command[0] == code::END)?;
    Some(&commands[..=end])
}

/// The command that no file of this kind can do without.
fn essential(kind: Kind) -> u8 {
    if kind == Kind::Stage { code::ROOMS } else { code::MESH }
}

/// The main header, unless its start is rather the chunk count and first magic of another game.
fn main_header(bytes: &[u8]) -> Option<&[Command]> {
    header(bytes, 0).filter(|header| header[0][0] != code::PLAYERS || header[0][4] < 0x10)
}

/// Whether it is a room with no header, which starts with its mesh: the retail `syotes_room_0`.
fn is_bare_mesh(bytes: &[u8]) -> bool {
    let file = Segment::new(bytes, Kind::Room);
    let table = mesh_parts(file, 0).and_then(|parts| parts.1);
    table.is_some_and(|table| table.start == 12 && file.follow(8) == Some(table.end))
}

/// The header of the mesh at `at`, and its table of display lists if it has one.
fn mesh_parts(file: Segment, at: usize) -> Option<(Range<usize>, Option<Range<usize>>)> {
    let (head_size, table_size) = match *file.bytes.get(at..)?.first_chunk()? {
        [0, count] => (12, usize::from(count) * 8),
        [2, count] => (12, usize::from(count) * 16),
        // A prerendered background, or several.
        [1, 1] => (32, 0),
        [1, 2] => (16, 0),
        _ => return None,
    };
    let range = |at, size| (size > 0 && at + size <= file.bytes.len()).then_some(at..at + size);
    Some((range(at, head_size)?, file.follow(at + 4).and_then(|at| range(at, table_size))))
}

/// The kind of file, if the bytes are plainly a scene or a room.
pub(crate) fn kind_of(bytes: &[u8]) -> Option<Kind> {
    if is_bare_mesh(bytes) {
        return Some(Kind::Room);
    }
    let header = main_header(bytes)?;
    [Kind::Stage, Kind::Room].into_iter().find(|&kind| {
        header.iter().any(|command| (command[0], command[4]) == (essential(kind), segment(kind)))
    })
}

/// Reads bytes that are plainly a scene or a room, or that are said to be one.
pub(super) fn read(bytes: &[u8], options: &Options) -> Result<Layout, Error> {
    let likely = Game::OcarinaOfTime;
    if let Some(named) = options.game.filter(|&named| named != likely) {
        let evidence = "it starts with header commands".into();
        return Err(Error::OtherGame { named, likely, evidence });
    }
    if is_bare_mesh(bytes) {
        let mut layout = Layout::empty(options.schemas, likely, Some(Kind::Room));
        layout.notes.data = vec![(0, bytes.to_vec())];
        return Ok(layout);
    }
    let header = main_header(bytes).ok_or_else(|| {
        Error::File(format!(
            "no command ends the header within the first {MAX_COMMANDS}: the file is cut short, \
             or is no scene or room"
        ))
    })?;
    let votes = |&kind: &Kind| header.iter().filter(|it| it[4] == segment(kind)).count();
    let kind = kind_of(bytes)
        .or(options.kind.filter(|&kind| kind != Kind::Map))
        .unwrap_or_else(|| std::cmp::max_by_key(Kind::Stage, Kind::Room, votes));
    let empty = Layout::empty(options.schemas, likely, Some(kind));
    Ok(read::decode(Segment::new(bytes, kind), header, empty).layout)
}

/// The address in a command whose target is kept as bytes. A raw command's word may be one.
fn opaque_address(chunk: &Chunk) -> Option<u32> {
    let word = chunk.table()?.bytes.last_chunk()?;
    matches!(chunk.command()?.1, CommandForm::Address | CommandForm::Raw)
        .then(|| u32::from_be_bytes(*word))
}

/// The chunk that stands for a command, and how the command holds it.
fn meaning(
    schema: &'static GameSchema,
    code: u8,
) -> Option<(&'static ChunkSchema, &'static CommandForm)> {
    schema.chunks().find_map(|chunk| {
        let (known, form) = chunk.about.command.as_ref()?;
        (*known == code && *form != CommandForm::Raw).then_some((chunk, form))
    })
}

/// The bytes of a command that its chunk accounts for, apart from the code.
fn used_bytes(form: &CommandForm) -> &[u8] {
    match form {
        CommandForm::Inline(bytes) => bytes,
        CommandForm::Raw => &[0, 1, 2, 3, 4, 5, 6, 7],
        CommandForm::Counted => &[1, 4, 5, 6, 7],
        CommandForm::Address
        | CommandForm::Spawns
        | CommandForm::Exits
        | CommandForm::Paths
        | CommandForm::Headers => &[4, 5, 6, 7],
    }
}

/// An exit takes four bytes if its top bit is set, as z64rom has it, and otherwise two.
fn exit_size(first_byte: u8) -> usize {
    if first_byte & 0x80 == 0 { 2 } else { 4 }
}
