//! Ocarina of Time's scenes, rooms and objects, and a ROM that holds them.

use super::archive::{padded, set_word, yaz0};

pub const CHEST: u16 = 0x000A;
pub const PLANE: u16 = 0x0023;
pub const ZELDA: u16 = 0x0179;

pub fn halves(values: &[u16]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_be_bytes()).collect()
}

pub fn words(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_be_bytes()).collect()
}

/// An actor at (10, -20, 30) that faces along x.
pub fn actor(id: u16, params: u16) -> Vec<u8> {
    halves(&[id, 10, -20_i16 as u16, 30, 0, 0x4000, 0, params])
}

pub fn transition(id: u16, front: u8, back: u8, params: u16) -> Vec<u8> {
    [vec![front, 0xFF, back, 0xFF], halves(&[id, 1, 2, 3, 0x8000, params])].concat()
}

/// A header command.
#[derive(Clone, Debug)]
pub enum Command {
    Plain([u8; 8]),
    /// The code, the count, and the bytes that it points at.
    List(u8, u8, Vec<u8>),
    /// Points where the main header's command of this code does.
    Shared(u8),
    /// The number of points of each path.
    Paths(Vec<u8>),
    /// One polygon, which picks this exit, counted from 1.
    Collision(u8),
    /// A head and one pair of display lists.
    Mesh,
}

pub fn actors(placed: &[(u16, u16)]) -> Command {
    let bytes = placed.iter().flat_map(|&(id, params)| actor(id, params));
    Command::List(0x01, placed.len() as u8, bytes.collect())
}

pub fn objects(ids: &[u16]) -> Command {
    Command::List(0x0B, ids.len() as u8, halves(ids))
}

pub fn transitions(entries: &[Vec<u8>]) -> Command {
    Command::List(0x0E, entries.len() as u8, entries.concat())
}

pub fn players(count: u8) -> Command {
    Command::List(0x00, count, actor(0, 0x0DFF).repeat(count.into()))
}

/// Each is a player entry and a room.
pub fn spawns(entries: &[[u8; 2]]) -> Command {
    Command::List(0x06, 0, entries.concat())
}

pub fn exits(entrances: &[u16]) -> Command {
    Command::List(0x13, 0, halves(entrances))
}

pub fn keep(object: u8) -> Command {
    Command::Plain([0x07, 0, 0, 0, 0, 0, 0, object])
}

/// A room list that no build has filled in.
pub fn rooms(count: u8) -> Command {
    Command::List(0x04, count, vec![0; 8 * usize::from(count)])
}

/// The room list of files that lie one after another from `start`.
pub fn rooms_at(mut start: u32, files: &[&[u8]]) -> Command {
    let mut range = |file: &&[u8]| {
        [start, {
            start += file.len() as u32;
            start
        }]
    };
    let ranges: Vec<_> = files.iter().flat_map(&mut range).collect();
    Command::List(0x04, files.len() as u8, words(&ranges))
}

/// A dungeon's header: one spawn in room 0, and each room joined to the next.
pub fn dungeon(count: u8) -> Vec<Command> {
    let joins: Vec<_> = (1..count).map(|room| transition(PLANE, room - 1, room, 0)).collect();
    vec![
        rooms(count),
        transitions(&joins),
        Command::Collision(0),
        spawns(&[[0, 0]]),
        keep(3),
        players(1),
    ]
}

/// The main header, then that of each layer from 1; an empty one is a null.
pub fn scene(headers: &[Vec<Command>]) -> Vec<u8> {
    file(2, headers)
}

pub fn room(headers: &[Vec<Command>]) -> Vec<u8> {
    file(3, headers)
}

/// A room with one header.
pub fn room_of(loaded: &[u16], placed: &[u16]) -> Vec<u8> {
    let placed: Vec<_> = placed.iter().map(|&id| (id, 0)).collect();
    room(&[vec![Command::Mesh, objects(loaded), actors(&placed)]])
}

fn file(segment: u32, headers: &[Vec<Command>]) -> Vec<u8> {
    let address = |at: usize| segment << 24 | at as u32;
    let (mut out, mut slots) = (Vec::new(), 0);
    for (layer, commands) in headers.iter().enumerate().filter(|it| it.0 == 0 || !it.1.is_empty()) {
        out = padded(out, 4);
        let (start, has_slots) = (out.len(), layer == 0 && headers.len() > 1);
        let first = start + 8 * usize::from(has_slots);
        out.resize(first + 8 * commands.len() + 8, 0);
        out[first + 8 * commands.len()] = 0x14;
        if has_slots {
            slots = out.len();
            out[..8].copy_from_slice(&words(&[0x18 << 24, address(slots)]));
            out.resize(slots + 4 * (headers.len() - 1), 0);
        } else if layer > 0 {
            set_word(&mut out, slots + 4 * (layer - 1), address(start) as usize);
        }
        for (command, place) in commands.iter().zip((first..).step_by(8)) {
            out = padded(out, 4);
            let at = out.len();
            let pointing =
                |code, count| words(&[u32::from_be_bytes([code, count, 0, 0]), address(at)]);
            let (command, body) = match command {
                Command::Plain(bytes) => (bytes.to_vec(), Vec::new()),
                Command::List(code, count, bytes) => (pointing(*code, *count), bytes.clone()),
                Command::Shared(code) => {
                    (out.chunks(8).find(|it| it[0] == *code).unwrap().to_vec(), Vec::new())
                }
                Command::Paths(counts) => {
                    let (mut table, mut points) = (Vec::new(), Vec::new());
                    for &count in counts {
                        let first = address(at + 8 * counts.len() + points.len());
                        table.extend(words(&[u32::from(count) << 24, first]));
                        points
                            .extend((0..count).flat_map(|it| halves(&[100 + u16::from(it), 7, 8])));
                    }
                    (pointing(0x0D, 0), [table, points].concat())
                }
                Command::Collision(exit) => {
                    let [polygon, surface, vertices] =
                        [0x2C, 0x3C, 0x44].map(|it| address(at + it));
                    let bounds = halves(&[0xFF00, 0, 0xFF00, 256, 0, 256]);
                    let head = words(&[3 << 16, vertices, 1 << 16, polygon, surface, 0, 0, 0]);
                    let polygon = halves(&[0, 0, 1, 2, 0, 0x7FFF, 0, 0]);
                    let surface = words(&[u32::from(*exit) << 8, 0]);
                    let vertices = halves(&[0xFF00, 0, 0xFF00, 0, 0, 256, 256, 0, 0xFF00]);
                    (pointing(0x03, 0), [bounds, head, polygon, surface, vertices].concat())
                }
                Command::Mesh => {
                    let [table, list] = [12, 20].map(|it| address(at + it));
                    (pointing(0x0A, 0), words(&[1 << 16, table, list, list, 0, 0xDF << 24, 0]))
                }
            };
            out[place..place + 8].copy_from_slice(&command);
            out.extend(body);
        }
    }
    padded(out, 16)
}

/// Commands of a display list.
pub mod gfx {
    pub const END: [u32; 2] = [0xDF00_0000, 0];
    pub const TRIANGLE: [u32; 2] = [0x0500_0204, 0];

    pub fn vertices(address: u32) -> [u32; 2] {
        [0x0100_3006, address]
    }

    pub fn call(address: u32) -> [u32; 2] {
        [0xDE00_0000, address]
    }

    pub fn jump(address: u32) -> [u32; 2] {
        [0xDE01_0000, address]
    }

    pub fn matrix(address: u32) -> [u32; 2] {
        [0xDA38_0003, address]
    }

    pub fn texture(address: u32) -> [u32; 2] {
        [0xFD10_0000, address]
    }
}

/// An object of `size` bytes that hold no commands, but for these at these offsets.
pub fn object(size: usize, lists: &[(usize, &[[u32; 2]])]) -> Vec<u8> {
    let mut out = vec![0x55; size];
    for (at, commands) in lists {
        out[*at..][..8 * commands.len()].copy_from_slice(&words(commands.as_flattened()));
    }
    out
}

/// An id, a draw config, a header and rooms. The header's first command becomes the room list.
pub type RomScene = (u8, u8, Vec<Command>, Vec<Vec<u8>>);

/// A small ROM with the game's tables, at addresses that no real build has.
#[derive(Clone, Default)]
pub struct Rom {
    /// The date and time of the build.
    pub stamp: &'static str,
    pub compressed: bool,
    /// Each id and file.
    pub objects: Vec<(u16, Vec<u8>)>,
    /// Each id, category and object.
    pub actors: Vec<(u16, u8, u16)>,
    pub scenes: Vec<RomScene>,
    /// Rows added to the object table and the actor table, as hacks do.
    pub extra_rows: usize,
}

impl Rom {
    /// In the console's byte order.
    pub fn z64(&self) -> Vec<u8> {
        const TABLE: usize = 0x1200;
        const TABLE_SIZE: usize = 0x2000;
        let mut head = words(&[0x8037_1240, 0xF, 0x8000_0400]);
        head.resize(0x3B, 0);
        head.extend(b"CZLE");
        head.resize(0x1060, 0);
        let mut boot = [b"zelda@srd44\0", self.stamp.as_bytes()].concat();
        boot.resize(TABLE - head.len(), 0);
        let mut files = vec![head, boot, vec![0; TABLE_SIZE]];
        let end = |files: &[Vec<u8>]| files.iter().map(Vec::len).sum::<usize>() as u32;
        let add = |files: &mut Vec<Vec<u8>>, file: &[u8]| {
            let start = end(files);
            files.push(padded(file.to_vec(), 16));
            [start, end(files)]
        };

        let mut objects = vec![[0; 2]; 402 + self.extra_rows];
        for (id, file) in &self.objects {
            objects[usize::from(*id)] = add(&mut files, file);
        }
        let mut actors = vec![[0; 8]; 471 + self.extra_rows];
        for &(id, category, object) in &self.actors {
            let profile = halves(&[id, u16::from(category) << 8, 0, 0, object]);
            let [start, end] = add(&mut files, &[vec![0x27; 0x20], profile].concat());
            let ram = 0x8080_0000 + u32::from(id) * 0x100;
            actors[usize::from(id)] = [start, end, ram, ram + 0x40, 0, ram + 0x20, 0, 0];
        }
        let mut scenes = vec![[0; 5]; 101];
        for (id, config, header, rooms) in &self.scenes {
            let mut header = header.clone();
            header[0] = rooms_at(end(&files), &rooms.iter().map(|it| &it[..]).collect::<Vec<_>>());
            rooms.iter().for_each(|room| _ = add(&mut files, room));
            let [start, end] = add(&mut files, &scene(&[header]));
            scenes[usize::from(*id)] = [start, end, 0, 0, u32::from(*config) << 16];
        }
        let code = [
            vec![0x27; 0x104],
            words(actors.as_flattened()),
            vec![0x27; 0x40],
            words(&[0x0014_0015, objects.len() as u32]),
            words(objects.as_flattened()),
            // Every entrance leads to spawn 0 of scene 0.
            words(&[0x4102; 0x614]),
            words(scenes.as_flattened()),
            vec![0x27; 0x40],
        ];
        add(&mut files, &code.concat());

        let (mut out, mut table, mut start) = (Vec::new(), Vec::new(), 0);
        for (index, file) in files.iter().enumerate() {
            let (at, is_packed) = (out.len() as u32, self.compressed && index > 2);
            out.extend(if is_packed { padded(yaz0(file), 16) } else { file.clone() });
            let end = start + file.len() as u32;
            table.extend([start, end, at, if is_packed { out.len() as u32 } else { 0 }]);
            start = end;
        }
        out[TABLE..][..4 * table.len()].copy_from_slice(&words(&table));
        out
    }

    pub fn v64(&self) -> Vec<u8> {
        self.z64().chunks(2).flat_map(|pair| [pair[1], pair[0]]).collect()
    }

    pub fn n64(&self) -> Vec<u8> {
        self.z64().chunks(4).flat_map(|it| [it[3], it[2], it[1], it[0]]).collect()
    }
}
