//! The lengths of the lists that have no count: spawns, exits, paths and alternate headers.
//!
//! Such a list stops where the next known thing starts, or sooner. What is not taken stays as
//! bytes, so a wrong guess loses nothing.

use std::{cell::OnceCell, collections::BTreeMap, ops::Range};

use super::{
    Command, MAX_ENTRIES, MAX_EXITS, Segment, TERMINATOR, code, exit_size, header, meaning,
    mesh_parts, word,
};
use crate::{
    Kind,
    model::schema::{CommandForm, GameSchema},
};

pub(super) const PATH_SIZE: usize = 8;
pub(super) const POINT_SIZE: usize = 6;

/// Files pad their lists to at most this.
const PADDING: usize = 16;

/// Where a collision header keeps its vertices, polygons, surfaces, cameras and water.
const COLLISION_POINTERS: [usize; 5] = [0x10, 0x18, 0x1C, 0x20, 0x28];

/// Tools point an empty list at whatever comes next, so where two things start at one offset, the
/// earlier variant owns it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Owner {
    /// Data that is not layout.
    Asset,
    Certain,
    Spawns,
    Paths,
    Exits,
}

/// Every place at which something is known to start.
pub(super) struct Starts<'a> {
    file: Segment<'a>,
    /// By offset, with the code of the command that leads there.
    known: BTreeMap<usize, (Owner, u8)>,
    /// What the display lists and the mesh point at. It is only searched for when needed.
    drawn: OnceCell<Vec<usize>>,
}

impl<'a> Starts<'a> {
    pub fn new(file: Segment<'a>) -> Self {
        let known = BTreeMap::from([(file.bytes.len(), (Owner::Certain, code::END))]);
        Self { file, known, drawn: OnceCell::new() }
    }

    fn add(&mut self, at: Option<usize>, owner: Owner, code: u8) {
        if let Some(at) = at {
            let owner = (owner, code);
            self.known.entry(at).and_modify(|known| *known = owner.min(*known)).or_insert(owner);
        }
    }

    /// Notes the header at `at`, and what its commands point at.
    pub fn add_header(&mut self, schema: &'static GameSchema, at: usize, commands: &[Command]) {
        let file = self.file;
        self.add(Some(at), Owner::Certain, code::END);
        for command in commands {
            let Some(target) = file.target(command) else { continue };
            let owner = match meaning(schema, command[0]).map(|meaning| meaning.1) {
                Some(CommandForm::Inline(_)) => continue,
                Some(CommandForm::Counted) if command[1] == 0 => continue,
                Some(CommandForm::Spawns) => Owner::Spawns,
                Some(CommandForm::Paths) => Owner::Paths,
                Some(CommandForm::Exits) => Owner::Exits,
                Some(CommandForm::Counted | CommandForm::Headers) => Owner::Certain,
                _ => Owner::Asset,
            };
            self.add(Some(target), owner, command[0]);
            let pointers: &[usize] = match command[0] {
                code::COLLISION => &COLLISION_POINTERS,
                // An empty list of display lists takes up nothing.
                code::MESH if file.bytes.get(target + 1) != Some(&0) => &[4],
                _ => &[],
            };
            for pointer in pointers {
                self.add(file.follow(target + pointer), Owner::Asset, command[0]);
            }
        }
    }

    /// The end of the zeros at `at`, if they are only padding before something known.
    pub fn past_padding(&self, at: usize) -> Option<usize> {
        let next = self.next(at);
        (next - at < PADDING && self.file.bytes[at..next].iter().all(|&it| it == 0)).then_some(next)
    }

    /// Where a list of the command `code` runs into other data, and the code that leads to that.
    /// Layers may share a list, or its end.
    pub fn overrun(&self, list: &Range<usize>, code: u8) -> Option<(usize, u8)> {
        let known = self.known.range(list.clone()).find_map(|(&at, &(owner, other))| {
            (owner == Owner::Asset || at > list.start && other != code).then_some((at, other))
        });
        let drawn = match self.past_padding(list.end) {
            Some(_) if known.is_none() => return None,
            _ => self.drawn.get_or_init(|| self.find_drawn()).as_slice(),
        };
        let drawn =
            drawn.get(drawn.partition_point(|&at| at < list.start)).filter(|&&at| at < list.end);
        known.into_iter().chain(drawn.map(|&at| (at, code::MESH))).min()
    }

    fn find_drawn(&self) -> Vec<usize> {
        // Loads vertices, calls a display list, or names a texture.
        let is_load = |it: &&Command| matches!(it, [0x01, _, _, 1..=0xFF, ..] | [0xDE | 0xFD, ..]);
        let file = self.file;
        if file.segment == super::segment(Kind::Stage) {
            return Vec::new();
        }
        let meshes = self.known.iter().filter(|start| start.1.1 == code::MESH);
        let tables = meshes.filter_map(|(&at, _)| mesh_parts(file, at)?.1);
        let lists = tables.flat_map(|table| table.step_by(4)).filter_map(|at| file.follow(at));
        let commands = file.bytes.as_chunks().0.iter().filter(is_load);
        let loaded = commands.filter_map(|command| file.offset(word(command)));
        let mut all: Vec<_> = lists.chain(loaded).collect();
        all.sort_unstable();
        all
    }

    /// The first start at or after `at`.
    pub fn next(&self, at: usize) -> usize {
        self.known.range(at..).next().map_or(self.file.bytes.len(), |start| *start.0)
    }

    /// The most that a list at `at` can take.
    fn span(&self, at: usize, owner: Owner) -> &'a [u8] {
        let is_taken = self.known.get(&at).is_some_and(|known| known.0 < owner);
        &self.file.bytes[at..if is_taken { at } else { self.next(at + 1) }]
    }

    /// The place of each alternate header, from layer 1. None may start before `floor`.
    pub fn headers(&self, at: usize, most: usize, floor: usize) -> Vec<Option<usize>> {
        let (file, mut end) = (self.file, self.next(at + 1));
        let mut slots = Vec::new();
        while slots.len() < most && at + 4 * (slots.len() + 1) <= end {
            let slot = at + 4 * slots.len();
            let is_header = |&target: &usize| {
                target >= floor && target % 4 == 0 && header(file.bytes, target).is_some()
            };
            match file.follow(slot).filter(is_header) {
                Some(target) => {
                    end = if target > at { end.min(target) } else { end };
                    slots.push(Some(target));
                }
                None if file.word(slot) == Some(0) => slots.push(None),
                None => break,
            }
        }
        slots
    }

    /// The place and number of the points of each path. None may start before `floor`.
    pub fn paths(&self, at: usize, floor: usize) -> Vec<(usize, usize)> {
        let (file, mut end) = (self.file, at + self.span(at, Owner::Paths).len());
        let mut paths = Vec::new();
        while paths.len() < MAX_ENTRIES && at + PATH_SIZE * (paths.len() + 1) <= end {
            let path = at + PATH_SIZE * paths.len();
            let [count, 0, 0, 0, ..] = file.bytes[path..] else { break };
            let count = usize::from(count);
            let fits = |&points: &usize| {
                points >= floor && points + count * POINT_SIZE <= file.bytes.len()
            };
            let Some(points) = file.follow(path + 4).filter(fits) else { break };
            end = if points > at && count > 0 { end.min(points) } else { end };
            paths.push((points, count));
        }
        paths
    }

    /// Notes the points of the paths at `at`.
    pub fn add_points(&mut self, at: usize, floor: usize, code: u8) {
        for (points, count) in self.paths(at, floor) {
            self.add((count > 0).then_some(points), Owner::Certain, code);
        }
    }

    /// The spawns at `at`, in a header that has these `commands`.
    pub fn spawns(&self, at: usize, commands: &[Command]) -> Vec<&'a [u8]> {
        let count = |code| commands.iter().rfind(|it| it[0] == code).map_or(0, |it| it[1]);
        let (players, rooms) = (count(code::PLAYERS), count(code::ROOMS));
        let is_in_range = |spawn: &[u8]| spawn[0] < players && spawn[1] < rooms;
        entries(self.span(at, Owner::Spawns), |_| 2, players.into()..=MAX_ENTRIES, is_in_range)
    }

    /// The exits at `at`, of which collision uses the first `used`.
    pub fn exits(&self, at: usize, used: usize) -> Vec<&'a [u8]> {
        entries(self.span(at, Owner::Exits), exit_size, used..=MAX_EXITS, |_| true)
    }
}

/// The entries at the start of `span`. Past the least number expected they must be plausible, and
/// zeros at the end are padding, unless a terminator marks the end.
fn entries(
    mut span: &[u8],
    size: fn(u8) -> usize,
    expected: std::ops::RangeInclusive<usize>,
    is_plausible: impl Fn(&[u8]) -> bool,
) -> Vec<&[u8]> {
    let is_zero = |bytes: &[u8]| bytes.iter().all(|&byte| byte == 0);
    let mut entries = Vec::new();
    while entries.len() < *expected.end() && !span.starts_with(&TERMINATOR) {
        let split = span.first().and_then(|&first| span.split_at_checked(size(first)));
        let Some((entry, rest)) = split else { break };
        entries.push(entry);
        span = rest;
    }
    if span.strip_prefix(&TERMINATOR).is_some_and(|rest| is_zero(&rest[..rest.len().min(PADDING)]))
    {
        return entries;
    }
    let least = entries.len().min(*expected.start());
    let plausible = entries[least..].iter().take_while(|entry| is_plausible(entry)).count();
    let last = entries[least..least + plausible].iter().rposition(|entry| !is_zero(entry));
    entries.truncate(least + last.map_or(0, |last| last + 1));
    entries
}

/// How many exits the collision whose header is at `address` needs: the highest that a polygon of
/// the scene `bytes` picks, counted from 1.
pub(crate) fn highest_exit(bytes: &[u8], address: u32) -> Option<usize> {
    const POLYGON_SIZE: usize = 16;
    const SURFACE_SIZE: usize = 8;
    let file = Segment::new(bytes, Kind::Stage);
    let collision = file.offset(address)?;
    let count = (file.word(collision + 0x14)? >> 16) as usize;
    let (polygons, surfaces) = (file.follow(collision + 0x18)?, file.follow(collision + 0x1C)?);
    let exit = |polygon: &[u8; POLYGON_SIZE]| {
        let surface = usize::from(u16::from_be_bytes([polygon[0], polygon[1]]));
        Some((file.word(surfaces + SURFACE_SIZE * surface)? >> 8) as usize & MAX_EXITS)
    };
    bytes[polygons..].as_chunks().0.iter().take(count).filter_map(exit).max()
}
