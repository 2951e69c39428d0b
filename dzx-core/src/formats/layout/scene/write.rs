//! Turns chunks back into headers and lists. A list that no longer fits its place is appended.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    COMMAND_SIZE, Command, END, MAX_COMMANDS, MAX_ENTRIES, MAX_EXITS, Segment, TERMINATOR,
    allocator::Allocator, code, essential, exit_size, header, mesh_parts, opaque_address, read,
    segment, used_bytes, word,
};
use crate::{
    Kind, Layout,
    formats::binary::{ChunkRange, Error, MappedBytes},
    model::{
        layout::{Body, Chunk, Table},
        schema::CommandForm,
    },
};

const DANGLING: &str = "it reaches past the end of the file, where this edit would put a list; \
                        the file is cut short, so mend or remove this command first";

/// What it takes for a list that has no count to be read back at its true length.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Repair {
    Nothing,
    Terminate,
    TerminateAndMove,
}

pub(in crate::formats::layout) fn write(layout: &Layout) -> Result<MappedBytes, Error> {
    let kind = layout.kind().ok_or_else(|| {
        Error::File("say `kind: Stage` for a scene, or `kind: Room`: addresses differ".into())
    })?;
    if let Some((note, _)) = layout.notes.list().next() {
        return Err(Error::File(format!("`{note}` has no meaning in this game")));
    }
    let mut repairs = vec![Repair::Nothing; layout.chunks.len()];
    loop {
        let written = SceneWriter::new(layout, kind, &repairs)?.write()?;
        let misread = misread(layout, kind, &written.bytes);
        if misread.is_empty() {
            return Ok(written);
        }
        for place in misread {
            repairs[place] = match repairs[place] {
                _ if layout.chunks[place].is_raw_command() => {
                    return Err(Error::chunk(layout, place, DANGLING));
                }
                Repair::Nothing => Repair::Terminate,
                Repair::Terminate => Repair::TerminateAndMove,
                Repair::TerminateAndMove => {
                    let problem = "it has no count, and would be read back with other entries; \
                                   the file is damaged, so export it again";
                    return Err(Error::chunk(layout, place, problem));
                }
            };
        }
    }
}

/// The places of the chunks that `bytes` would not give back as they are in `layout`: lists with no
/// count, empty ones that a header has grown over, the list of layers, and commands that only the
/// file's growth has made readable.
fn misread(layout: &Layout, kind: Kind, bytes: &[u8]) -> Vec<usize> {
    let is_uncounted = |chunk: &Chunk| {
        matches!(
            chunk.command(),
            Some((_, CommandForm::Spawns | CommandForm::Exits | CommandForm::Paths))
        )
    };
    let has_grown = layout.notes.size.is_some_and(|size| bytes.len() > size as usize);
    let is_empty = |it: &Chunk| it.notes.at.is_some() && it.table().is_some_and(Table::is_empty);
    let is_at_risk = |it: &Chunk| {
        is_uncounted(it) || is_empty(it) || it.holds_layers() || has_grown && it.is_raw_command()
    };
    let Some(main) = header(bytes, 0).filter(|_| layout.chunks.iter().any(is_at_risk)) else {
        return Vec::new();
    };
    let again =
        read::decode(Segment::new(bytes, kind), main, Layout::of(layout.schema(), Some(kind)))
            .layout;
    let layers = |of: &Layout| of.chunks.iter().map(|chunk| chunk.slot).collect::<BTreeSet<_>>();
    if let Some(holder) = layout.chunks.iter().position(Chunk::holds_layers)
        && layers(&again) != layers(layout)
    {
        return vec![holder];
    }
    let pairs = layers(layout).into_iter().flat_map(|layer| {
        let meant = layout.chunks.iter().enumerate().filter(move |it| it.1.slot == layer);
        meant.zip(again.chunks.iter().filter(move |it| it.slot == layer))
    });
    let wrong = pairs.filter(|((_, meant), read)| {
        let has_list = || read.notes.at.is_some();
        (is_uncounted(meant) || is_empty(meant)) && meant.body != read.body
            || has_grown && meant.is_raw_command() && has_list()
    });
    wrong.map(|((place, _), _)| place).collect()
}

struct SceneWriter<'a> {
    layout: &'a Layout,
    kind: Kind,
    repairs: &'a [Repair],
    allocator: Allocator,
    places: Vec<ChunkRange>,
    /// The address that the mesh had, and the one that it has since it made way for the header.
    moved_mesh: Option<(u32, [u8; 4])>,
}

impl<'a> SceneWriter<'a> {
    fn new(layout: &'a Layout, kind: Kind, repairs: &'a [Repair]) -> Result<Self, Error> {
        let mut reserved = BTreeSet::new();
        for chunk in &layout.chunks {
            let is_empty = chunk.table().map_or(chunk.body == Body::Layers(0), Table::is_empty);
            let lists = chunk.table().into_iter().flat_map(|table| &table.lists);
            let points = chunk.notes.points_at.iter().zip(lists).filter(|it| !it.1.is_empty());
            let own = [chunk.notes.at.filter(|_| !is_empty), chunk.notes.header];
            let all = own.into_iter().flatten().chain(points.map(|points| *points.0));
            reserved.extend(all.map(|at| at as usize));
        }
        let allocator = Allocator::new(&layout.notes, segment(kind), reserved)?;
        let places = vec![ChunkRange::default(); layout.chunks.len()];
        Ok(Self { layout, kind, repairs, allocator, places, moved_mesh: None })
    }

    fn error(&self, place: usize, problem: impl Into<String>) -> Error {
        Error::chunk(self.layout, place, problem)
    }

    fn write(mut self) -> Result<MappedBytes, Error> {
        // A room that is only a mesh has no header.
        if self.layout.chunks.is_empty() && self.allocator.holds_data(0..1) {
            return Ok(MappedBytes { bytes: self.allocator.finish(), places: self.places });
        }
        let mut headers = self.headers()?;
        let main = headers.remove(&None).unwrap_or_default();
        self.make_room(&main)?;
        let mut slots = Vec::new();
        for (layer, members) in &headers {
            let commands = self.commands(members, &[])?;
            let wanted = members.iter().find_map(|&place| self.layout.chunks[place].notes.header);
            if wanted.is_none() && !commands.iter().any(|it| it[0] == essential(self.kind)) {
                let problem = "a layer's header replaces the main one, so it needs all of its \
                               chunks; in the text, copy them and give each this `layer`";
                return Err(self.error(members[0], problem));
            }
            let at = self.allocator.place(commands.as_flattened(), wanted)?;
            self.note_header(members, at);
            slots.resize(layer.map_or(0, usize::from) - 1, [0; 4]);
            slots.push(self.allocator.address(at));
        }
        let commands = self.commands(&main, &slots)?;
        self.allocator.put(0, commands.as_flattened());
        self.note_header(&main, 0);
        self.refuse_dangling()?;
        Ok(MappedBytes { bytes: self.allocator.finish(), places: self.places })
    }

    /// An address past the end of a cut file must not come to point at a list that was appended.
    fn refuse_dangling(&self) -> Result<(), Error> {
        let is_caught =
            |it| opaque_address(it).is_some_and(|address| self.allocator.is_appended(address));
        let caught = self.layout.chunks.iter().position(is_caught);
        caught.map_or(Ok(()), |place| Err(self.error(place, DANGLING)))
    }

    /// The places of each header's chunks, by layer.
    fn headers(&self) -> Result<BTreeMap<Option<u8>, Vec<usize>>, Error> {
        let (chunks, layers) = (&self.layout.chunks, self.layout.schema().about().layers);
        let holder = chunks.iter().position(Chunk::holds_layers);
        let mut headers: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (place, chunk) in chunks.iter().enumerate() {
            let members = headers.entry(chunk.slot).or_default();
            let problem = match chunk.slot {
                Some(0) => "layer 0 is the main header; leave `layer` out".into(),
                Some(layer) if layer >= layers => format!("the last layer is {}", layers - 1),
                Some(_) if holder.is_none() => {
                    "the game finds layers through ALTH; make `(magic: \"ALTH\")` the first chunk"
                        .into()
                }
                _ if chunk.holds_layers() && holder != Some(place) => "a file has only one".into(),
                _ if members.len() + usize::from(!chunk.ends_header()) >= MAX_COMMANDS => {
                    format!("a header has at most {MAX_COMMANDS} commands")
                }
                _ if members.last().is_some_and(|&last| chunks[last].ends_header()) => {
                    "it follows the command that ends its header; move it up".into()
                }
                _ => {
                    members.push(place);
                    continue;
                }
            };
            return Err(self.error(place, problem));
        }
        Ok(headers)
    }

    /// Claims the start of the file for the main header. Lists there will move by themselves.
    fn make_room(&mut self, main: &[usize]) -> Result<(), Error> {
        let has_end = main.last().is_some_and(|&last| self.layout.chunks[last].ends_header());
        let size = (main.len() + usize::from(!has_end)) * COMMAND_SIZE;
        let mesh = self.allocator.holds_data(0..size).then(|| self.cut_mesh(main, size)).flatten();
        if self.allocator.holds_data(0..size) {
            return Err(Error::File(format!(
                "the main header needs {size:#X} bytes, and would run into `data` that dzx cannot \
                 move; remove a command, or export the file again with the new one"
            )));
        }
        self.allocator.put(0, &vec![0; size]);
        if let Some((address, mut head, entries)) = mesh {
            if let Some(entries) = entries {
                let at = self.allocator.place(&entries, None)?;
                let ends = [at, at + entries.len()].map(|at| self.allocator.address(at));
                head[4..].copy_from_slice(ends.as_flattened());
            }
            let at = self.allocator.place(&head, None)?;
            self.moved_mesh = Some((address, self.allocator.address(at)));
        }
        Ok(())
    }

    /// Takes out the mesh's head, and its table of display lists if that starts before `size` too.
    /// Only the command points at the first, and only the head at the second.
    fn cut_mesh(&mut self, main: &[usize], size: usize) -> Option<(u32, Vec<u8>, Option<Vec<u8>>)> {
        let mut chunks = main.iter().map(|&place| &self.layout.chunks[place]);
        let mesh =
            chunks.find(|chunk| chunk.command() == Some((code::MESH, &CommandForm::Address)))?;
        let address = u32::from_be_bytes(*mesh.table()?.bytes.first_chunk()?);
        let file = self.allocator.file();
        let at = file.offset(address).filter(|&at| at < size)?;
        let (head, table) = mesh_parts(file, at)?;
        let (head, table) = (self.allocator.cut(head)?, table.filter(|table| table.start < size));
        Some((address, head, table.and_then(|table| self.allocator.cut(table))))
    }

    fn note_header(&mut self, members: &[usize], at: usize) {
        for (&place, at) in members.iter().zip((at..).step_by(COMMAND_SIZE)) {
            self.places[place].header = at..at + COMMAND_SIZE;
        }
    }

    /// Stores the lists of a header, and gives its commands. `slots` point at the other headers.
    fn commands(&mut self, members: &[usize], slots: &[[u8; 4]]) -> Result<Vec<Command>, Error> {
        let commands = members.iter().map(|&place| self.command(place, slots));
        let mut commands = commands.collect::<Result<Vec<_>, _>>()?;
        commands.extend(commands.last().is_none_or(|last| last[0] != code::END).then_some(END));
        Ok(commands)
    }

    fn command(&mut self, place: usize, slots: &[[u8; 4]]) -> Result<Command, Error> {
        let chunk = &self.layout.chunks[place];
        let not_entries = "this game's chunks take only `entries`; CMND holds any other command";
        let (code, form) = chunk.command().ok_or_else(|| self.error(place, not_entries))?;
        let payload = match (form, &chunk.body) {
            (CommandForm::Headers, &Body::Layers(count)) => {
                self.slots(place, count.into(), slots)?
            }
            (
                CommandForm::Inline(_) | CommandForm::Address | CommandForm::Raw,
                Body::Table(table),
            ) => match table.len() {
                1 => table.bytes.clone(),
                _ => return Err(self.error(place, "it is one command, so it holds one entry")),
            },
            (_, Body::Table(table)) => self.list(place, form, table)?,
            _ => return Err(self.error(place, not_entries)),
        };
        let mut command = match chunk.notes.spare[..] {
            [] => Command::default(),
            ref spare => spare.try_into().map_err(|_| self.error(place, "`spare` has 8 bytes"))?,
        };
        command[0] = code;
        for (&byte, value) in used_bytes(form).iter().zip(payload) {
            command[usize::from(byte) % COMMAND_SIZE] = value;
        }
        if let Some((_, new)) =
            self.moved_mesh.filter(|it| (code::MESH, it.0) == (command[0], word(&command)))
        {
            command[4..].copy_from_slice(&new);
        }
        Ok(command)
    }

    /// The game reads any layer's slot unchecked, so a list that grows gets them all.
    fn slots(&mut self, place: usize, count: usize, slots: &[[u8; 4]]) -> Result<Vec<u8>, Error> {
        let most = usize::from(self.layout.schema().about().layers) - 1;
        let mut slots = slots.to_vec();
        slots.resize(if slots.len() > count { most } else { count.min(most) }, [0; 4]);
        let at = self.store(place, slots.concat())?;
        self.places[place].body = at..at + 4 * slots.len();
        Ok(self.allocator.address(at).to_vec())
    }

    /// Stores the list of a chunk with its repair, and says where.
    fn store(&mut self, place: usize, mut bytes: Vec<u8>) -> Result<usize, Error> {
        let repair = self.repairs[place];
        bytes.extend(TERMINATOR.iter().filter(|_| repair != Repair::Nothing));
        let wanted =
            self.layout.chunks[place].notes.at.filter(|_| repair != Repair::TerminateAndMove);
        self.allocator.place(&bytes, wanted)
    }

    /// Stores a list, and gives what its command says about it.
    fn list(&mut self, place: usize, form: &CommandForm, table: &Table) -> Result<Vec<u8>, Error> {
        let (notes, repair) = (&self.layout.chunks[place].notes, self.repairs[place]);
        let most = if *form == CommandForm::Exits { MAX_EXITS } else { MAX_ENTRIES };
        if table.len() > most {
            let problem = format!("it has {} entries, and the most is {most}", table.len());
            return Err(self.error(place, problem));
        }
        let bytes = match form {
            CommandForm::Exits => self.exits(place, table)?,
            CommandForm::Paths => self.paths(place, table)?,
            _ => table.bytes.clone(),
        };
        let size = bytes.len();
        let mut payload =
            Vec::from_iter((*form == CommandForm::Counted).then_some(table.len() as u8));
        let has_no_place = if repair == Repair::Nothing {
            notes.at.is_none()
        } else {
            *form == CommandForm::Counted
        };
        if size == 0 && has_no_place {
            payload.extend([0; 4]);
        } else {
            let at = self.store(place, bytes)?;
            self.places[place].body = at..at + size;
            payload.extend(self.allocator.address(at));
        }
        // An exit's place in the file is not its index times its size, so no field is named there.
        self.places[place].count = if size == table.bytes.len() { table.len() as u32 } else { 0 };
        Ok(payload)
    }

    fn exits(&self, place: usize, table: &Table) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        for (index, exit) in table.entries().enumerate() {
            match *exit.bytes() {
                [0, 0, high, low] if exit_size(high) == 2 => bytes.extend([high, low]),
                [first, second, ..] if exit_size(first) == 4 && [first, second] != TERMINATOR => {
                    bytes.extend_from_slice(exit.bytes())
                }
                _ => {
                    let problem = format!(
                        "entry {index} cannot be stored: `entrance` is at most 0x7FFF, and a direct \
                         exit cannot start with 0xFFFF"
                    );
                    return Err(self.error(place, problem));
                }
            }
        }
        Ok(bytes)
    }

    /// Stores the points of each path, and gives the table that points at them.
    fn paths(&mut self, place: usize, table: &Table) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        for (index, points) in table.lists.iter().enumerate() {
            let count = u8::try_from(points.len()).map_err(|_| {
                self.error(place, format!("entry {index} has more than {MAX_ENTRIES} `points`"))
            })?;
            let wanted = self.layout.chunks[place].notes.points_at.get(index).copied();
            let at = self.allocator.place(&points.bytes, wanted)?;
            bytes.extend([[count, 0, 0, 0], self.allocator.address(at)].as_flattened());
        }
        Ok(bytes)
    }
}
