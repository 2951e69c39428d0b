//! Writes a RARC from its tree, in the arrangement of Nintendo's packer.

use std::{collections::HashMap, ops::Range};

use super::{
    Error, MAX_ENTRIES,
    conventions::Lookup,
    rarc::{ENTRY_LEN, FOLDER, HEADER_LEN, INFO_LEN, MEMORY_TOTALS, NODE_LEN},
    tree,
};

type Node<'a> = tree::Node<&'a [u8]>;

const ALIGNMENT: usize = 32;
/// The flags of a file that is loaded to main memory with its archive.
const ORDINARY_FILE: u8 = 0x11;
/// The flags that say which memory a file is loaded to.
const MEMORY: u8 = 0x70;
const NO_ID: u16 = u16::MAX;
/// The names start with those of `.` and `..`.
const DOTS: &[u8] = b".\0..\0";

/// The archive that the tree was read from, which has been validated.
#[derive(Clone, Copy)]
struct Old<'a>(&'a [u8]);

impl Old<'_> {
    fn bytes<const N: usize>(self, at: usize) -> [u8; N] {
        std::array::from_fn(|index| self.0[at + index])
    }

    fn half(self, at: usize) -> u16 {
        u16::from_be_bytes(self.bytes(at))
    }

    fn word(self, at: usize) -> usize {
        u32::from_be_bytes(self.bytes(at)) as usize
    }

    /// The offset of a field of the info block.
    fn info(self, field: usize) -> usize {
        self.word(8) + field
    }

    fn entry_count(self) -> usize {
        self.word(self.info(8))
    }

    fn position(self, record: usize) -> usize {
        (record - self.info(self.word(self.info(0xC)))) / ENTRY_LEN
    }

    /// The positions of the entries of the folder whose node is at `record`.
    fn run(self, record: usize) -> Range<usize> {
        let first = self.word(record + 0xC);
        first..first + usize::from(self.half(record + 0xA))
    }
}

/// The archive of `root`, whose records lie in `old`.
pub(super) fn write(root: &Node, old: Option<&[u8]>, lookup: Lookup) -> Result<Vec<u8>, Error> {
    let old = old.map(Old);
    let all = root.descendants();
    let folders: Vec<_> = all.iter().copied().filter(|node| node.file.is_none()).collect();
    let pinned = old.filter(|_| lookup == Lookup::Position);
    let (runs, entry_count) = place_folders(&folders, pinned)?;
    if entry_count >= MAX_ENTRIES {
        return Err(Error::TooManyEntries { count: entry_count });
    }

    let mut names = DOTS.to_vec();
    let mut name_offsets = HashMap::new();
    for &node in &all {
        name_offsets.insert(std::ptr::from_ref(node), names.len());
        names.extend(node.name.iter().chain(&[0]));
    }
    let name_at = |node: &Node| name_offsets[&std::ptr::from_ref(node)];
    let numbers: HashMap<_, _> =
        folders.iter().map(|&it| std::ptr::from_ref(it)).zip(0..).collect();

    // New files go to the memory that the archive's first file does.
    let old_flags = |node: &Node| Some(old?.0[node.record? + 4]);
    let first = all.iter().filter(|it| it.file.is_some()).find_map(|it| old_flags(it));
    let usual = first.filter(|it| it & MEMORY != 0).map_or(ORDINARY_FILE, |it| it & MEMORY | 1);
    let flags = |node: &Node| old_flags(node).unwrap_or(usual);
    let (data, data_offsets, totals) = place_files(&all, flags);

    let mut ids = Ids::new(old, &all, lookup);
    let mut nodes = Vec::new();
    let mut parents = vec![u32::MAX as usize; folders.len()];
    let dot = |number| entry(NO_ID, b".", FOLDER, 0, number, NODE_LEN);
    let mut entries = vec![dot(0); entry_count];
    for (number, (folder, run)) in folders.iter().zip(runs).enumerate() {
        nodes.extend(match (old.zip(folder.record), number) {
            (Some((old, record)), _) => old.bytes(record),
            (None, 0) => *b"ROOT",
            (None, _) => tag(&folder.name),
        });
        nodes.extend((name_at(folder) as u32).to_be_bytes());
        nodes.extend(hash(&folder.name).to_be_bytes());
        nodes.extend((run.len() as u16).to_be_bytes());
        nodes.extend((run.start as u32).to_be_bytes());

        let mut positions = run;
        for (child, position) in folder.children.iter().zip(&mut positions) {
            let key = std::ptr::from_ref(child);
            let (id, flags, target, size) = match child.file {
                Some(bytes) => {
                    (ids.of(child, position)?, flags(child), data_offsets[&key], bytes.len())
                }
                None => {
                    parents[numbers[&key]] = number;
                    (NO_ID, FOLDER, numbers[&key], NODE_LEN)
                }
            };
            entries[position] = entry(id, &child.name, flags, name_at(child), target, size);
            if let Some((old, record)) = old.zip(child.record).filter(|_| child.file.is_some()) {
                entries[position][2..4].copy_from_slice(&old.bytes::<2>(record + 2));
            }
        }
        if let Some(last) = positions.next_back() {
            entries[last] = entry(NO_ID, b"..", FOLDER, 2, parents[number], NODE_LEN);
        }
        entries[positions].fill(dot(number));
    }

    let parts = [&nodes[..], entries.as_flattened(), &names, &data];
    let [nodes_len, entries_len, names_len, _] =
        parts.map(|it| it.len().next_multiple_of(ALIGNMENT));
    let entries_at = INFO_LEN + nodes_len;
    let names_at = entries_at + entries_len;
    let data_at = names_at + names_len;
    let size = HEADER_LEN + data_at + data.len();
    let header = [size, HEADER_LEN, data_at, data.len(), totals[0], totals[1], totals[2]];
    let info = [folders.len(), INFO_LEN, entry_count, entries_at, names_len, names_at];

    let mut out = Vec::with_capacity(size);
    out.extend(b"RARC");
    out.extend(header.iter().chain(&info).flat_map(|&word| (word as u32).to_be_bytes()));
    out.extend(ids.info(entry_count));
    for part in parts {
        out.resize(out.len().next_multiple_of(ALIGNMENT), 0);
        out.extend_from_slice(part);
    }
    Ok(out)
}

/// The positions of each folder's entries, with `.` and `..`, and how many entries there are.
///
/// The files of a `pinned` archive keep their positions. A folder then grows into the places of
/// its `.` and `..`, which the loader never reads, or moves to the end if it has no old files.
fn place_folders(
    folders: &[&Node],
    pinned: Option<Old>,
) -> Result<(Vec<Range<usize>>, usize), Error> {
    let wanted = |folder: &Node| folder.children.len() + 2;
    let mut end = pinned.map_or(0, Old::entry_count);
    let mut runs = vec![None; folders.len()];
    for (folder, run) in folders.iter().zip(&mut runs) {
        let Some((old, record)) = pinned.zip(folder.record) else { continue };
        let before = old.run(record);
        let name = || String::from_utf8_lossy(&folder.name).into_owned();
        let files = (before.start..).zip(&folder.children).filter(|it| it.1.file.is_some());
        let kept: Vec<_> =
            files.filter_map(|(at, it)| Some((at, old.position(it.record?)))).collect();
        if kept.iter().any(|(now, then)| now != then) {
            return Err(Error::Positions { folder: name(), how: "delete only its last members" });
        } else if before.end == old.entry_count() {
            end = before.start + wanted(folder);
            *run = Some(before.start..end);
        } else if wanted(folder) <= before.len() {
            *run = Some(before.start..before.start + wanted(folder));
        } else if !kept.is_empty() && folder.children.len() <= before.len() {
            *run = Some(before);
        } else if !kept.is_empty() {
            let how = "add at most two members to it, and the others to a new folder";
            return Err(Error::Positions { folder: name(), how });
        }
    }
    let runs = folders.iter().zip(runs).map(|(folder, run)| {
        run.unwrap_or_else(|| {
            end += wanted(folder);
            end - wanted(folder)..end
        })
    });
    Ok((runs.collect(), end))
}

/// The files' data, the offset of each, and the total for each kind of memory, in whose order they lie.
fn place_files<'a>(
    all: &[&Node<'a>],
    flags: impl Fn(&Node) -> u8,
) -> (Vec<u8>, HashMap<*const Node<'a>, usize>, [usize; 3]) {
    let memory = |node| MEMORY_TOTALS.iter().position(|it| flags(node) & it.0 != 0).unwrap_or(0);
    let mut files: Vec<_> = all.iter().filter_map(|&it| Some((memory(it), it, it.file?))).collect();
    files.sort_by_key(|file| file.0);
    let (mut data, mut offsets, mut totals) = (Vec::new(), HashMap::new(), [0; 3]);
    for (memory, node, bytes) in files {
        offsets.insert(std::ptr::from_ref(node), data.len());
        data.extend_from_slice(bytes);
        data.resize(data.len().next_multiple_of(ALIGNMENT), 0);
        totals[memory] += bytes.len().next_multiple_of(ALIGNMENT);
    }
    (data, offsets, totals)
}

/// Gives out the ids of files.
struct Ids<'a> {
    /// The archive whose ids are kept, if any are.
    old: Option<Old<'a>>,
    /// Each id so far equals the position of its entry, as the old ones did.
    are_positions: bool,
    /// No old file has this id or a higher one.
    next: usize,
}

impl<'a> Ids<'a> {
    fn new(old: Option<Old<'a>>, all: &[&Node], lookup: Lookup) -> Self {
        let are_positions = old.is_none_or(|old| old.0[old.info(0x1A)] != 0);
        let old = old.filter(|_| !are_positions || lookup == Lookup::Id);
        let next = old.map_or(0, |old| {
            let files = all.iter().filter(|node| node.file.is_some());
            let used = files.filter_map(|node| Some(old.half(node.record?).wrapping_add(1)));
            used.fold(old.half(old.info(0x18)), u16::max).into()
        });
        Self { old, are_positions, next }
    }

    fn of(&mut self, file: &Node, position: usize) -> Result<u16, Error> {
        let id = match (self.old, file.record) {
            (None, _) => position,
            (Some(old), Some(record)) => old.half(record).into(),
            (Some(_), None) if self.next >= NO_ID.into() => {
                return Err(Error::TooManyEntries { count: self.next });
            }
            (Some(_), None) => {
                self.next += 1;
                self.next - 1
            }
        };
        self.are_positions &= id == position;
        Ok(id as u16)
    }

    /// The end of the info block: the next free id, and whether ids are positions.
    fn info(&self, entry_count: usize) -> [u8; 3] {
        let next = if self.are_positions { entry_count } else { self.next };
        let [high, low] = (next as u16).to_be_bytes();
        [high, low, self.are_positions.into()]
    }
}

/// The loader picks how to prepare a folder's files by this: `BDL ` for `bdl`.
fn tag(name: &[u8]) -> [u8; 4] {
    std::array::from_fn(|index| name.get(index).map_or(b' ', u8::to_ascii_uppercase))
}

fn hash(name: &[u8]) -> u16 {
    name.iter().fold(0, |hash, &byte| hash.wrapping_mul(3).wrapping_add(byte.into()))
}

fn entry(
    id: u16,
    name: &[u8],
    flags: u8,
    name_at: usize,
    target: usize,
    size: usize,
) -> [u8; ENTRY_LEN] {
    let first = u32::from(id) << 16 | u32::from(hash(name));
    let words = [first, u32::from(flags) << 24 | name_at as u32, target as u32, size as u32, 0];
    std::array::from_fn(|index| words[index / 4].to_be_bytes()[index % 4])
}
