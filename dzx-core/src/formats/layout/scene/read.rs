//! Turns each header command into a chunk, and keeps the bytes that are left over.

use std::{cell::OnceCell, ops::Range};

use super::{
    COMMAND_SIZE, Command, END, Overrun, Segment, code,
    extent::{PATH_SIZE, POINT_SIZE, Starts},
    header, highest_exit, meaning, used_bytes, word,
};
use crate::{
    Layout,
    model::{
        layout::{Body, Chunk, Table},
        schema::{ChunkSchema, CommandForm},
    },
};

/// A file, read.
pub(super) struct DecodedScene {
    pub layout: Layout,
    /// The headers and the lists, up to where those run into other data.
    pub layout_bytes: Vec<Range<usize>>,
    pub overruns: Vec<Overrun>,
}

struct SceneReader<'a> {
    file: Segment<'a>,
    layout: Layout,
    starts: Starts<'a>,
    /// Where the main header ends. A list that starts sooner is not read.
    floor: usize,
    /// What the chunks account for.
    claimed: Vec<Range<usize>>,
    /// The parts of lists that lie on other data.
    overlaps: Vec<Range<usize>>,
    overruns: Vec<Overrun>,
    /// The bytes that lists may still take. Every layer can share every list, but no more.
    budget: usize,
}

/// One header, with what is worked out from all of its commands.
struct LayerHeader<'a> {
    commands: &'a [Command],
    layer: Option<u8>,
    exits_used: OnceCell<usize>,
}

/// Fills in `layout` from a file whose main header is `main`.
pub(super) fn decode<'a>(file: Segment<'a>, main: &'a [Command], layout: Layout) -> DecodedScene {
    let (schema, floor) = (layout.schema(), main.len() * COMMAND_SIZE);
    let layers = usize::from(schema.about().layers);
    let targets = |commands: &'a [Command], wanted: CommandForm| {
        let is_wanted =
            move |it: &&Command| meaning(schema, it[0]).is_some_and(|it| *it.1 == wanted);
        let commands = commands.iter().filter(is_wanted);
        commands.filter_map(move |it| Some((it, file.target(it).filter(|&at| at >= floor)?)))
    };

    let mut starts = Starts::new(file);
    starts.add_header(schema, 0, main);
    let alternates = targets(main, CommandForm::Headers)
        .next()
        .map(|(command, at)| (command, at, starts.headers(at, layers - 1, floor)));
    let mut headers = vec![(None, 0, main)];
    for (slot, layer) in alternates.iter().flat_map(|list| &list.2).zip(1..) {
        if let Some((at, commands)) = slot.and_then(|at| Some((at, header(file.bytes, at)?))) {
            starts.add_header(schema, at, commands);
            headers.push((Some(layer), at, commands));
        }
    }
    for (command, at) in headers.iter().flat_map(|header| targets(header.2, CommandForm::Paths)) {
        starts.add_points(at, floor, command[0]);
    }

    let budget = layers * file.bytes.len();
    let (claimed, overlaps, overruns) = Default::default();
    let mut reader =
        SceneReader { file, layout, starts, floor, claimed, overlaps, overruns, budget };
    for (layer, at, commands) in headers {
        let header = LayerHeader { commands, layer, exits_used: OnceCell::new() };
        let first = reader.layout.chunks.len();
        reader.claimed.push(at..at + commands.len() * COMMAND_SIZE);
        // A plain end needs no chunk, unless it is all that shows that a layer has a header.
        for command in commands.iter().filter(|&it| *it != END || commands.len() == 1) {
            let list =
                alternates.as_ref().filter(|it| layer.is_none() && std::ptr::eq(it.0, command));
            let chunk = reader.chunk(command, &header, list.map(|list| (list.1, list.2.len())));
            reader.layout.chunks.extend(chunk.or_else(|| reader.raw(command, layer)));
        }
        if let Some(chunk) = reader.layout.chunks.get_mut(first).filter(|_| layer.is_some()) {
            chunk.notes.header = Some(at as u32);
        }
    }
    reader.finish()
}

impl SceneReader<'_> {
    fn new_chunk(&self, schema: &ChunkSchema, layer: Option<u8>) -> Chunk {
        Chunk::new(self.layout.schema(), self.layout.kind(), schema.base(), layer)
    }

    /// A command that is unknown, or whose list cannot be read.
    fn raw(&self, command: &Command, layer: Option<u8>) -> Option<Chunk> {
        let is_raw = |it: &&ChunkSchema| matches!(it.about.command, Some((_, CommandForm::Raw)));
        let mut chunk = self.new_chunk(self.layout.schema().chunks().find(is_raw)?, layer);
        chunk.body = Body::Table(Table::of(chunk.usual_record()?, command.to_vec()));
        Some(chunk)
    }

    /// `slots` is the place and length of the list of alternate headers, if this command's is it.
    fn chunk(
        &mut self,
        command: &Command,
        header: &LayerHeader,
        slots: Option<(usize, usize)>,
    ) -> Option<Chunk> {
        let (schema, form) = meaning(self.layout.schema(), command[0])?;
        let mut chunk = self.new_chunk(schema, header.layer);
        let used = used_bytes(form).iter().map(|&byte| usize::from(byte));
        chunk.body = match form {
            CommandForm::Inline(_) | CommandForm::Address | CommandForm::Raw => {
                let bytes = used.clone().map(|byte| command.get(byte).copied());
                let (record, bytes) = (chunk.usual_record()?, bytes.collect::<Option<Vec<_>>>()?);
                (bytes.len() == record.size()).then(|| Body::Table(Table::of(record, bytes)))?
            }
            CommandForm::Headers => {
                let (at, slots) = slots?;
                self.claimed.push(at..at + 4 * slots);
                chunk.notes.at = Some(at as u32);
                Body::Layers(slots as u16)
            }
            _ if word(command) == 0 && (command[1] == 0 || *form != CommandForm::Counted) => {
                Body::Table(Table::new(chunk.usual_record()?))
            }
            _ => Body::Table(self.list(command, form, header, &mut chunk)?),
        };
        let mut spare = *command;
        used.chain([0]).for_each(|byte| spare[byte] = 0);
        if spare != [0; COMMAND_SIZE] {
            chunk.notes.spare = spare.to_vec();
        }
        Some(chunk)
    }

    fn list(
        &mut self,
        command: &Command,
        form: &CommandForm,
        header: &LayerHeader,
        chunk: &mut Chunk,
    ) -> Option<Table> {
        let (file, record) = (self.file, chunk.usual_record()?);
        let at = file.target(command).filter(|&at| at >= self.floor)?;
        let table = match form {
            CommandForm::Spawns => {
                self.entries(at, chunk, &self.starts.spawns(at, header.commands))?
            }
            CommandForm::Exits => {
                let used = header.exits_used.get_or_init(|| {
                    let collision = header.commands.iter().rfind(|it| it[0] == code::COLLISION);
                    collision.and_then(|it| highest_exit(file.bytes, word(it))).unwrap_or(0)
                });
                self.entries(at, chunk, &self.starts.exits(at, *used))?
            }
            CommandForm::Paths => {
                let paths = self.starts.paths(at, self.floor);
                let point = record.lists().first()?.record();
                let points = paths.iter().map(|&(at, count)| at..at + count * POINT_SIZE);
                let own = at..at + paths.len() * PATH_SIZE;
                self.spend(points.clone().map(|it| it.len()).sum::<usize>() + own.len())?;
                for (index, points) in points.clone().enumerate() {
                    self.claim(chunk, points, |_| index);
                }
                self.claim(chunk, own, |within| within / PATH_SIZE);
                chunk.notes.points_at = paths.iter().map(|path| path.0 as u32).collect();
                let mut table = Table::of(record, vec![0; paths.len() * record.size()]);
                table.lists = points.map(|it| Table::of(point, file.bytes[it].to_vec())).collect();
                table
            }
            _ => {
                let bytes = file.bytes[at..].get(..usize::from(command[1]) * record.size())?;
                self.entries(at, chunk, &bytes.chunks(record.size()).collect::<Vec<_>>())?
            }
        };
        chunk.notes.at = Some(at as u32);
        Some(table)
    }

    /// The table of the `entries` at `at`. One that is shorter than its record is widened as a number.
    fn entries(&mut self, at: usize, chunk: &Chunk, entries: &[&[u8]]) -> Option<Table> {
        let record = chunk.usual_record()?;
        let mut bytes = Vec::with_capacity(entries.len() * record.size());
        for entry in entries {
            bytes.resize(bytes.len() + record.size().checked_sub(entry.len())?, 0);
            bytes.extend_from_slice(entry);
        }
        let whole = at..at + entries.iter().map(|entry| entry.len()).sum::<usize>();
        self.spend(whole.len())?;
        self.claim(chunk, whole, |within| within / entries[0].len());
        Some(Table::of(record, bytes))
    }

    fn spend(&mut self, bytes: usize) -> Option<()> {
        self.budget.checked_sub(bytes).map(|left| self.budget = left)
    }

    /// Accounts for a list of the next chunk. `index` gives the entry at an offset within it.
    fn claim(&mut self, chunk: &Chunk, mut list: Range<usize>, index: impl Fn(usize) -> usize) {
        if let Some((at, code)) = chunk.command().and_then(|own| self.starts.overrun(&list, own.0))
        {
            let into = match meaning(self.layout.schema(), code) {
                Some((other, _)) => format!("the data of {}", other.base()),
                None if code == code::END => "a header".into(),
                None => format!("the data of command {code:#04X}"),
            };
            let (chunk, index) = (self.layout.chunks.len(), index(at - list.start));
            self.overruns.push(Overrun { chunk, index, into });
            self.overlaps.push(at..list.end);
            list.end = at;
        }
        self.claimed.push(list);
    }

    /// Keeps the bytes that no chunk claims, those that several do, and those that a list runs into:
    /// a list that no longer agrees with these moves out, and leaves them to the others.
    fn finish(mut self) -> DecodedScene {
        let bytes = self.file.bytes;
        let claimed = self.claimed.iter().chain(&self.overlaps).chain(&self.overlaps);
        let claimed = claimed.filter(|range| !range.is_empty());
        let mut edges: Vec<_> = claimed.flat_map(|it| [(it.start, 1), (it.end, -1)]).collect();
        edges.push((bytes.len(), 0));
        edges.sort_unstable();
        let (mut from, mut claims) = (0, 0);
        let data = &mut self.layout.notes.data;
        for (to, step) in edges {
            if claims == 0 {
                from = self.starts.past_padding(from).filter(|&next| next <= to).unwrap_or(from);
            }
            match data.last_mut() {
                _ if claims == 1 || from == to => {}
                Some((at, last)) if *at as usize + last.len() == from => {
                    last.extend_from_slice(&bytes[from..to])
                }
                _ => data.push((from as u32, bytes[from..to].to_vec())),
            }
            (from, claims) = (to, claims + step);
        }
        self.layout.notes.size = Some(bytes.len() as u32);
        DecodedScene { layout: self.layout, layout_bytes: self.claimed, overruns: self.overruns }
    }
}
