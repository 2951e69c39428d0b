//! Archives and compressed streams: builders, and readers that assert what the games rely on.
//!
//! Members are `(path, bytes)` pairs, with `/` between folders.

use std::collections::VecDeque;

/// Paths and contents, as the readers return them.
pub type Files = Vec<(String, Vec<u8>)>;

/// RARC flags: a file for main memory, a file for audio memory, and the marks of compression.
pub const MRAM: u8 = 0x11;
pub const ARAM: u8 = 0x21;
pub const YAZ0: u8 = 0x84;
pub const YAY0: u8 = 0x04;

pub fn padded(mut bytes: Vec<u8>, multiple: usize) -> Vec<u8> {
    bytes.resize(bytes.len().next_multiple_of(multiple), 0);
    bytes
}

pub fn word(bytes: &[u8], at: usize) -> usize {
    u32::from_be_bytes(bytes[at..at + 4].try_into().unwrap()) as usize
}

pub fn set_word(bytes: &mut [u8], at: usize, value: usize) {
    bytes[at..at + 4].copy_from_slice(&(value as u32).to_be_bytes());
}

fn words(values: &[usize]) -> Vec<u8> {
    values.iter().flat_map(|&value| (value as u32).to_be_bytes()).collect()
}

/// Names are Shift-JIS. Only the kanji of 部屋 ("room") are needed beyond ASCII.
const ROOM: (&str, &[u8]) = ("部屋", b"\x95\x94\x89\xAE");

fn add_name(pool: &mut Vec<u8>, name: &str) -> usize {
    let at = pool.len();
    pool.extend(name.split(ROOM.0).map(str::as_bytes).collect::<Vec<_>>().join(ROOM.1));
    pool.push(0);
    at
}

fn name_at(bytes: &[u8], at: usize) -> String {
    let name = bytes[at..].split(|&byte| byte == 0).next().unwrap();
    match name.windows(4).position(|part| part == ROOM.1) {
        Some(at) => [&name[..at], ROOM.0.as_bytes(), &name[at + 4..]].concat(),
        None => name.to_vec(),
    }
    .try_into()
    .unwrap()
}

/// What lies directly in `folder`: a name, and for a file its index in `paths`.
fn children<'a>(paths: &[&'a str], folder: &str) -> Vec<(&'a str, Option<usize>)> {
    let mut found = Vec::new();
    for (index, path) in paths.iter().enumerate() {
        let Some(rest) = path.strip_prefix(folder) else { continue };
        let child = rest.split_once('/').map_or((rest, Some(index)), |(name, _)| (name, None));
        if !found.contains(&child) {
            found.push(child);
        }
    }
    found
}

/// A RARC archive of ordinary files.
pub fn rarc(members: &[(&str, &[u8])]) -> Vec<u8> {
    rarc_with_flags(&members.iter().map(|&(path, data)| (path, data, MRAM)).collect::<Vec<_>>())
}

/// A RARC archive with flags for each file. It compresses those that have `YAZ0` or `YAY0` set.
pub fn rarc_with_flags(members: &[(&str, &[u8], u8)]) -> Vec<u8> {
    let (mut data, mut totals) = (Vec::new(), [0, 0]);
    let mut places = vec![[0, 0]; members.len()];
    for (memory, total) in [0x10, 0x20].into_iter().zip(&mut totals) {
        for (&(_, bytes, flags), place) in members.iter().zip(&mut places) {
            if flags & memory != 0 {
                let stored = match flags & YAZ0 {
                    YAZ0 => yaz0(bytes),
                    YAY0 => yay0(bytes),
                    _ => bytes.to_vec(),
                };
                *place = [data.len(), stored.len()];
                *total += stored.len().next_multiple_of(32);
                data.extend(padded(stored, 32));
            }
        }
    }

    let paths: Vec<_> = members.iter().map(|member| member.0).collect();
    let (mut nodes, mut entries, mut names) = (Vec::new(), Vec::new(), Vec::new());
    let mut named = |name: &str| {
        let at = add_name(&mut names, name);
        let bytes = names[at..names.len() - 1].iter();
        (at, bytes.fold(0, |hash, &byte| (hash * 3 + usize::from(byte)) & 0xFFFF))
    };
    let mut queue = VecDeque::from([(String::new(), "archive", u32::MAX as usize)]);
    while let Some((folder, name, parent)) = queue.pop_front() {
        let (this, listed) = (nodes.len() / 16, children(&paths, &folder));
        let tag = if this == 0 { "ROOT".into() } else { format!("{name:4}").to_uppercase() };
        let (at, hash) = named(name);
        nodes.extend(&tag.as_bytes()[..4]);
        nodes.extend(words(&[at, hash << 16 | (listed.len() + 2), entries.len() / 20]));
        let mut entry = |name: &str, flags: u8, [target, size]: [usize; 2]| {
            let id = if flags == 2 { 0xFFFF } else { entries.len() / 20 };
            let (at, hash) = named(name);
            let flags = usize::from(flags);
            entries.extend(words(&[id << 16 | hash, flags << 24 | at, target, size, 0]));
        };
        for (name, file) in listed {
            if let Some(index) = file {
                entry(name, members[index].2, places[index]);
            } else {
                queue.push_back((format!("{folder}{name}/"), name, this));
                entry(name, 2, [this + queue.len(), 16]);
            }
        }
        entry(".", 2, [this, 16]);
        entry("..", 2, [parent, 16]);
    }

    let (node_count, entry_count) = (nodes.len() / 16, entries.len() / 20);
    let [nodes, entries, names] = [nodes, entries, names].map(|part| padded(part, 32));
    let (entries_at, names_at) = (32 + nodes.len(), 32 + nodes.len() + entries.len());
    let data_at = names_at + names.len();
    let size = 32 + data_at + data.len();
    let header = words(&[size, 32, data_at, data.len(), totals[0], totals[1], 0]);
    let ids = entry_count << 16 | 0x100;
    let info = words(&[node_count, 32, entry_count, entries_at, names.len(), names_at, ids, 0]);
    [b"RARC".to_vec(), header, info, nodes, entries, names, data].concat()
}

/// The files of a RARC archive, plain or compressed, each expanded if it is marked as compressed.
pub fn read_rarc(bytes: &[u8]) -> Files {
    fn walk(bytes: &[u8], node: usize, folder: &str, files: &mut Files) {
        let [data, nodes, entries, names] = [12, 0x24, 0x2C, 0x34].map(|at| 32 + word(bytes, at));
        let (count, first) =
            (word(bytes, nodes + node * 16 + 8), word(bytes, nodes + node * 16 + 12));
        for index in first..first + (count & 0xFFFF) {
            let [kind, target, size] = [4, 8, 12].map(|at| word(bytes, entries + index * 20 + at));
            let name = name_at(bytes, names + (kind & 0xFF_FFFF));
            if kind >> 24 & 1 != 0 {
                assert_eq!(target % 32, 0, "{name} is not aligned");
                let stored = &bytes[data + target..][..size];
                let contents = if kind >> 24 & 4 != 0 { expanded(stored) } else { stored.to_vec() };
                files.push((format!("{folder}{name}"), contents));
            } else if name != "." && name != ".." {
                walk(bytes, target, &format!("{folder}{name}/"), files);
            }
        }
    }
    let bytes = expanded(bytes);
    assert_eq!(&bytes[..4], b"RARC");
    assert_eq!(word(&bytes, 4), bytes.len(), "file size");
    assert_eq!(32 + word(&bytes, 12) + word(&bytes, 16), bytes.len(), "data size");
    let mut files = Vec::new();
    walk(&bytes, 0, "", &mut files);
    files
}

/// A U8 archive, with nothing after its last file.
pub fn u8_archive(members: &[(&str, &[u8])]) -> Vec<u8> {
    type Node = ([usize; 3], Option<usize>);
    fn walk(paths: &[&str], folder: &str, nodes: &mut Vec<Node>, names: &mut Vec<u8>) {
        let this = nodes.len() - 1;
        for (name, file) in children(paths, folder) {
            let kind = usize::from(file.is_none()) << 24;
            nodes.push(([kind | add_name(names, name), this, 0], file));
            if file.is_none() {
                walk(paths, &format!("{folder}{name}/"), nodes, names);
            }
        }
        nodes[this].0[2] = nodes.len();
    }
    let paths: Vec<_> = members.iter().map(|member| member.0).collect();
    let (mut nodes, mut names) = (vec![([1 << 24, 0, 0], None)], vec![0]);
    walk(&paths, "", &mut nodes, &mut names);

    let tables = nodes.len() * 12 + names.len();
    let data_at = (32 + tables).next_multiple_of(32);
    let mut out = padded(words(&[0x55AA_382D, 32, tables, data_at]), 32);
    let mut data = Vec::new();
    for (mut node, file) in nodes {
        if let Some(index) = file {
            data = padded(data, 32);
            node = [node[0], data_at + data.len(), members[index].1.len()];
            data.extend(members[index].1);
        }
        out.extend(words(&node));
    }
    out.extend(names);
    [padded(out, 32), data].concat()
}

/// The files of a U8 archive, plain or compressed.
pub fn read_u8(bytes: &[u8]) -> Files {
    let bytes = expanded(bytes);
    assert_eq!(word(&bytes, 0), 0x55AA_382D);
    let count = word(&bytes, 40);
    let (mut files, mut folders) = (Vec::new(), vec![(count, String::new())]);
    for index in 1..count {
        folders.retain(|folder| folder.0 > index);
        let [kind, at, size] = [0, 4, 8].map(|at| word(&bytes, 32 + index * 12 + at));
        let name = name_at(&bytes, 32 + count * 12 + (kind & 0xFF_FFFF));
        let path = format!("{}{name}", folders.last().unwrap().1);
        if kind >> 24 == 0 {
            assert_eq!(at % 32, 0, "{path} is not aligned");
            files.push((path, bytes[at..at + size].to_vec()));
        } else {
            folders.push((size, path + "/"));
        }
    }
    files
}

/// A big-endian SARC archive with its members on multiples of 0x2000, as on the Wii U.
pub fn sarc(members: &[(&str, &[u8])]) -> Vec<u8> {
    sarc_with(members, false, 0x2000)
}

/// A SARC archive. Its nodes are sorted by hash, and its data is in the order given.
pub fn sarc_with(members: &[(&str, &[u8])], little_endian: bool, alignment: usize) -> Vec<u8> {
    let number = |value: usize, width: usize| {
        let mut bytes = value.to_le_bytes()[..width].to_vec();
        if !little_endian {
            bytes.reverse();
        }
        bytes
    };
    let (mut nodes, mut names, mut data) = (Vec::new(), Vec::new(), Vec::new());
    for (path, bytes) in members {
        let hash = path.bytes().fold(0, |hash, byte| (hash * 0x65 + byte as usize) & 0xFFFF_FFFF);
        data = padded(data, alignment);
        nodes.push([hash, 1 << 24 | (names.len() / 4), data.len(), data.len() + bytes.len()]);
        names.extend(padded([path.as_bytes(), &[0]].concat(), 4));
        data.extend(*bytes);
    }
    nodes.sort();
    let data_at = (0x28 + nodes.len() * 16 + names.len()).next_multiple_of(alignment);
    let tables = [
        [b"SARC".to_vec(), number(0x14, 2), number(0xFEFF, 2), number(data_at + data.len(), 4)],
        [number(data_at, 4), number(0x100, 2), vec![0; 2], b"SFAT".to_vec()],
        [number(12, 2), number(nodes.len(), 2), number(0x65, 4), Vec::new()],
    ];
    let mut out = tables.concat().concat();
    out.extend(nodes.concat().into_iter().flat_map(|value| number(value, 4)));
    out.extend([b"SFNT".to_vec(), number(8, 2), vec![0; 2], names].concat());
    [padded(out, alignment), data].concat()
}

/// The files of a SARC archive, plain or compressed, in the order of their names in it.
pub fn read_sarc(bytes: &[u8]) -> Files {
    let bytes = expanded(bytes);
    assert_eq!(&bytes[..4], b"SARC");
    let number = |at: usize, width: usize| {
        let mut field = bytes[at..at + width].to_vec();
        if bytes[6] == 0xFF {
            field.reverse();
        }
        field.into_iter().fold(0, |value, byte| value << 8 | usize::from(byte))
    };
    assert_eq!(number(8, 4), bytes.len(), "file size");
    let (data, count) = (number(12, 4), number(0x1A, 2));
    let mut nodes: Vec<_> =
        (0..count).map(|index| [4, 8, 12].map(|at| number(0x20 + index * 16 + at, 4))).collect();
    nodes.sort();
    let file = |[name, start, end]: [usize; 3]| {
        let name = name_at(&bytes, 0x28 + count * 16 + (name & 0xFF_FFFF) * 4);
        (name, bytes[data + start..data + end].to_vec())
    };
    nodes.into_iter().map(file).collect()
}

/// A Wii U BFRES file whose embedded files come last, on multiples of 32.
pub fn bfres(members: &[(&str, &[u8])]) -> Vec<u8> {
    bfres_with_texture(members, &[])
}

/// A BFRES file with other data after its embedded files.
pub fn bfres_with_texture(members: &[(&str, &[u8])], texture: &[u8]) -> Vec<u8> {
    fn point_to_end(out: &mut [u8], field: usize) {
        set_word(out, field, out.len() - field);
    }
    let (group, count) = (0x6C, members.len());
    let (entries, records) = (group + 24, group + 24 + count * 16);
    let mut out = b"FRES\x03\x04\0\x01\xFE\xFF\0\x10".to_vec();
    out.resize(records, 0);
    for (at, value) in [(0x10, 32), (0x4C, group - 0x4C), (0x64, count), (group + 4, count)] {
        set_word(&mut out, at, value);
    }
    set_word(&mut out, group, records - group);
    for (index, (_, data)) in members.iter().enumerate() {
        point_to_end(&mut out, entries + index * 16 + 12);
        out.extend(words(&[0, data.len()]));
    }
    let strings = out.len();
    point_to_end(&mut out, 0x1C);
    for (index, (name, _)) in members.iter().enumerate() {
        out.extend(words(&[name.len()]));
        point_to_end(&mut out, entries + index * 16 + 8);
        out.extend(padded([name.as_bytes(), &[0]].concat(), 4));
    }
    let strings_size = out.len() - strings;
    set_word(&mut out, 0x18, strings_size);
    for (index, (_, data)) in members.iter().enumerate() {
        out = padded(out, 32);
        point_to_end(&mut out, records + index * 8);
        out.extend(*data);
    }
    out.extend(texture);
    let size = out.len();
    set_word(&mut out, 12, size);
    out
}

/// The embedded files of a BFRES file.
pub fn read_bfres(bytes: &[u8]) -> Files {
    let bytes = &expanded(bytes);
    assert_eq!(&bytes[..4], b"FRES");
    assert_eq!(word(bytes, 12), bytes.len(), "file size");
    let follow = |field: usize| field + word(bytes, field);
    let file = |index: usize| {
        let entry = follow(0x4C) + 24 + index * 16;
        let record = follow(entry + 12);
        assert_eq!(follow(record) % 32, 0, "embedded file {index} is not aligned");
        let data = &bytes[follow(record)..][..word(bytes, record + 4)];
        (name_at(bytes, follow(entry + 8)), data.to_vec())
    };
    (0..word(bytes, follow(0x4C) + 4)).map(file).collect()
}

/// Yaz0 as Nintendo writes it: crunch64's bytes, and a spare flag byte after a full last group.
pub fn yaz0(data: &[u8]) -> Vec<u8> {
    let mut stream = crunch64::yaz0::compress(data).unwrap().into_vec();
    let (mut at, mut tokens, mut flags) = (16, 0, 0);
    while at < stream.len() {
        if tokens % 8 == 0 {
            (flags, at) = (stream[at], at + 1);
        }
        let is_literal = flags << (tokens % 8) >= 0x80;
        at += if is_literal { 1 } else { 2 + usize::from(stream[at] < 0x10) };
        tokens += 1;
    }
    if tokens % 8 == 0 {
        stream.push(0);
    }
    stream
}

pub fn yay0(data: &[u8]) -> Vec<u8> {
    crunch64::yay0::compress(data).unwrap().into_vec()
}

/// LZ11 from the nlzss11 crate, which chooses its copies in its own way.
pub fn foreign_lz11(data: &[u8]) -> Vec<u8> {
    nlzss11::compress(data)
}

/// LZ11 as Nintendo writes it: always the longest match, the farthest among equals, and none
/// from a distance of one.
pub fn lz11(data: &[u8]) -> Vec<u8> {
    let mut starts = std::collections::BTreeMap::<&[u8], Vec<usize>>::new();
    data.windows(3).enumerate().for_each(|(at, key)| starts.entry(key).or_default().push(at));
    let longest = |at: usize| {
        let wanted = &data[at..data.len().min(at + 0x10110)];
        let mut best = (2, 0);
        let all = wanted.get(..3).map_or(&[][..], |key| &starts[key]);
        let window = &all[all.partition_point(|from| from + 0x1000 < at)..];
        for &from in window.iter().take_while(|&&from| from + 1 < at) {
            while best.0 < wanted.len() && data[from..].starts_with(&wanted[..=best.0]) {
                best = (best.0 + 1, at - from - 1);
            }
        }
        best
    };
    let (mut tokens, mut at) = (Vec::new(), 0);
    while at < data.len() {
        let (len, back) = longest(at);
        if len == 2 {
            tokens.push(vec![data[at]]);
            at += 1;
            continue;
        }
        tokens.push(match len {
            ..0x11 => words(&[(len - 1) << 12 | back])[2..].to_vec(),
            0x11..0x111 => words(&[(len - 0x11) << 12 | back])[1..].to_vec(),
            _ => words(&[1 << 28 | (len - 0x111) << 12 | back]),
        });
        at += len;
    }
    let mut out = ((data.len() as u32) << 8 | 0x11).to_le_bytes().to_vec();
    for group in tokens.chunks(8) {
        out.push((0..group.len()).map(|n| u8::from(group[n].len() > 1) << (7 - n)).sum());
        out.extend(group.concat());
    }
    out
}

/// The contents of a compressed stream, or the bytes themselves if they are not one.
pub fn expanded(bytes: &[u8]) -> Vec<u8> {
    match bytes {
        [b'Y', b'a', b'z', b'0', ..] => read_yaz0(bytes),
        [b'Y', b'a', b'y', b'0', ..] => crunch64::yay0::decompress(bytes).unwrap().into_vec(),
        [0x11, ..] => nlzss11::decompress(bytes).unwrap(),
        _ => bytes.to_vec(),
    }
}

fn read_yaz0(stream: &[u8]) -> Vec<u8> {
    let mut bytes = stream[16..].iter().map(|&byte| usize::from(byte));
    let mut next = || bytes.next().expect("the stream is cut short");
    let (size, mut out, mut flags) = (word(stream, 4), Vec::new(), 0);
    for token in 0.. {
        if out.len() >= size {
            break;
        }
        flags = if token % 8 == 0 { next() } else { flags << 1 };
        if flags & 0x80 != 0 {
            out.push(next() as u8);
            continue;
        }
        let code = next() << 8 | next();
        for _ in 0..if code < 0x1000 { next() + 0x12 } else { (code >> 12) + 2 } {
            out.push(out[out.len() - (code & 0xFFF) - 1]);
        }
    }
    assert_eq!(out.len(), size, "the stream overruns its size");
    out
}

/// A seeded source of numbers and of filler for members.
pub struct Noise(pub u64);

impl Noise {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % bound
    }

    /// Bytes that do not compress.
    pub fn bytes(&mut self, len: usize) -> Vec<u8> {
        (0..len).map(|_| self.below(256) as u8).collect()
    }

    /// Bytes that shrink to about 70%, as models and textures do.
    pub fn model(&mut self, len: usize) -> Vec<u8> {
        let phrases: Vec<_> = (0..600).map(|index| self.bytes([4, 6, 8, 12][index % 4])).collect();
        let mut out = Vec::new();
        while out.len() < len {
            match self.below(100) {
                0..72 => out.extend(&phrases[self.below(phrases.len())]),
                72..76 => out.extend(vec![0; 4 + self.below(36)]),
                _ => out.extend(self.bytes(6)),
            }
        }
        out.truncate(len);
        out
    }

    /// Rows of 32 bytes that differ here and there, as a layout's do.
    pub fn rows(&mut self, len: usize) -> Vec<u8> {
        let mut out = self.bytes(32);
        while out.len() < len {
            let same = out[out.len() - 32];
            out.push(if self.below(6) == 0 { self.below(256) as u8 } else { same });
        }
        out.truncate(len);
        out
    }
}
