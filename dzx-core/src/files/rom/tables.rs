//! The tables of objects, scenes, entrances and actors, in the ROM's file `code`.
//!
//! Each is looked for at its version's address, and then by its shape, since hacks move them.

use std::{cmp::Reverse, ops::Range};

use super::{
    Version,
    file_table::{FileTable, MAX_EXPANDED, words},
};
use crate::{Kind, formats::binary};

const OBJECT_ROW: usize = 8;
const SCENE_ROW: usize = 0x14;
const ACTOR_ROW: usize = 0x20;
const RETAIL_OBJECTS: usize = 402;
const RETAIL_ENTRANCES: usize = 0x614;
/// More rows than any hack has.
const MAX_ROWS: usize = 0x2000;
/// The ids of Link's two objects, which lie just before the object table and its count.
const LINK_OBJECTS: [u8; 4] = [0x00, 0x14, 0x00, 0x15];
/// Addresses in memory start here.
const RAM: u32 = 0x8000_0000;

pub(crate) struct Tables {
    /// The addresses of `code`.
    code: Range<u32>,
    /// By id.
    pub objects: Vec<Range<u32>>,
    /// Each scene's id, addresses and draw config.
    pub scenes: Vec<(u8, Range<u32>, u8)>,
    /// Each row's scene and spawn.
    pub entrances: Vec<(u8, u8)>,
    /// By id; empty if the table was not found.
    actors: Vec<ActorRow>,
}

/// What the game must know about an actor before it runs its code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Profile {
    /// Actors are drawn in this order.
    pub category: u8,
    pub object: u16,
}

impl Profile {
    /// The id that the profile at the start of `bytes` claims, and the rest of it.
    pub fn read(bytes: &[u8]) -> Option<(u16, Self)> {
        let [first, _, second] = words(bytes)?;
        Some((
            (first >> 16) as u16,
            Self { category: (first >> 8) as u8, object: (second >> 16) as u16 },
        ))
    }
}

struct ActorRow {
    /// Empty for an actor that is part of `code`.
    file: Range<u32>,
    loaded_at: u32,
    /// 0 for an id with no actor.
    profile: u32,
}

impl ActorRow {
    fn read(files: &FileTable, bytes: &[u8]) -> Option<Self> {
        let [start, end, loaded_at, loaded_end, _, profile] = words(bytes)?;
        let is_overlay = || {
            loaded_at >= RAM
                && (loaded_at..loaded_end).contains(&profile)
                && files.has(&(start..end))
        };
        let is_built_in = [start, end, loaded_at] == [0; 3] && (profile == 0 || profile >= RAM);
        (is_built_in || is_overlay()).then_some(Self { file: start..end, loaded_at, profile })
    }

    fn overlay_profile(&self, files: &FileTable) -> Option<(u16, Profile)> {
        let file = files.read(self.file.clone()).ok()?;
        Profile::read(file.get(self.profile.checked_sub(self.loaded_at)? as usize..)?)
    }
}

/// One file that may be `code`.
struct Code<'a> {
    files: &'a FileTable,
    bytes: &'a [u8],
    start: u32,
}

impl Tables {
    pub(super) fn find(files: &FileTable, version: Option<&Version>) -> Result<Self, String> {
        let mut candidates: Vec<_> = files.by_address.clone();
        let usual = version.map(|version| version.code_file);
        candidates.sort_by_key(|&it| (Some(it) != usual, Reverse(files.rows[it].range.len())));
        let (mut failure, mut unread) = (None, MAX_EXPANDED);
        for range in candidates.into_iter().map(|place| files.rows[place].range.clone()) {
            let Some(left) = unread.checked_sub(range.len() as u64) else { break };
            unread = left;
            let read = files.read(range.clone()).map_err(|why| _ = failure.get_or_insert(why));
            let code = read.ok().map(|bytes| Code { files, bytes, start: range.start });
            if let Some(tables) = code.and_then(|code| code.tables(version)) {
                return Ok(tables);
            }
        }
        Err(failure.unwrap_or_else(|| "its tables of objects and scenes were not found".into()))
    }

    /// Whether the ROM has an actor with this id, if its table was found.
    pub fn has_actor(&self, id: u16) -> Option<bool> {
        let has = self.actors.get(usize::from(id)).is_some_and(|row| row.profile != 0);
        (!self.actors.is_empty()).then_some(has)
    }

    pub(super) fn profile(
        &self,
        files: &FileTable,
        version: Option<&Version>,
        id: u16,
    ) -> Option<Profile> {
        let row = self.actors.get(usize::from(id))?;
        let in_code = || {
            let file =
                ActorRow { file: self.code.clone(), loaded_at: version?.code_address, ..*row };
            // A hack may have moved `code`; a profile that names its own id shows that it has not.
            file.overlay_profile(files).filter(|profile| profile.0 == id)
        };
        if row.file.is_empty() { in_code() } else { row.overlay_profile(files) }.map(|it| it.1)
    }
}

impl Code<'_> {
    fn tables(&self, version: Option<&Version>) -> Option<Tables> {
        let known = |address: fn(&Version) -> Option<u32>| {
            let at = address(version?)?.checked_sub(self.start)? as usize;
            (at < self.bytes.len()).then_some(at)
        };
        let marked = memchr::memmem::find_iter(self.bytes, &LINK_OBJECTS).map(|at| at + 8);
        let objects =
            known(|it| it.objects).into_iter().chain(marked).find_map(|it| self.objects(it))?;
        let scenes_at = known(|it| it.scenes)
            .filter(|&at| self.is_scene_row(at))
            .or_else(|| self.find_scenes())?;
        let actors_at = known(|it| it.actors)
            .filter(|&at| self.actors(at).iter().any(|row| !row.file.is_empty()))
            .or_else(|| self.find_actors());
        let entrances = self.bytes[..scenes_at].last_chunk::<{ 4 * RETAIL_ENTRANCES }>();
        Some(Tables {
            code: self.start..self.start + self.bytes.len() as u32,
            objects,
            scenes: self.scenes(scenes_at),
            entrances: entrances
                .iter()
                .flat_map(|it| it.chunks(4))
                .map(|it| (it[0], it[1]))
                .collect(),
            actors: actors_at.map(|at| self.actors(at)).unwrap_or_default(),
        })
    }

    fn rows(&self, at: usize, size: usize) -> impl Iterator<Item = &[u8]> {
        self.bytes.get(at..).unwrap_or_default().chunks_exact(size).take(MAX_ROWS)
    }

    fn aligned(&self) -> impl Iterator<Item = usize> {
        (0..self.bytes.len()).step_by(4)
    }

    /// Row 0 is empty and row 1 is gameplay_keep, which every scene loads.
    fn objects(&self, at: usize) -> Option<Vec<Range<u32>>> {
        let [count, 0, 0, start, end] = words(self.bytes.get(at.checked_sub(4)?..)?)? else {
            return None;
        };
        let count = Some(count as usize).filter(|it| (2..=MAX_ROWS).contains(it));
        let rows =
            self.rows(at, OBJECT_ROW).take(count.unwrap_or(RETAIL_OBJECTS)).filter_map(words);
        self.files.has(&(start..end)).then(|| rows.map(|[start, end]| start..end).collect())
    }

    fn is_scene_row(&self, at: usize) -> bool {
        let Some([start, end, title, title_end, _]) = words(&self.bytes[at..]) else {
            return false;
        };
        let is_scene = |bytes| binary::scene_kind(bytes) == Some(Kind::Stage);
        self.files.has(&(start..end))
            && (title == title_end || self.files.has(&(title..title_end)))
            && self.files.read(start..end).is_ok_and(is_scene)
    }

    /// The first row that names a scene, and the empty rows before it. No entrance is all zeros.
    fn find_scenes(&self) -> Option<usize> {
        let first = self.aligned().find(|&at| self.is_scene_row(at))?;
        let empty =
            self.bytes[..first].rchunks_exact(SCENE_ROW).take_while(|row| *row == [0; SCENE_ROW]);
        Some(first - SCENE_ROW * empty.take(u8::MAX.into()).count())
    }

    fn scenes(&self, at: usize) -> Vec<(u8, Range<u32>, u8)> {
        let rows = (0..=u8::MAX).zip(self.rows(at, SCENE_ROW).filter_map(words));
        rows.map(|(id, [start, end, _, _, settings])| (id, start..end, (settings >> 16) as u8))
            .take_while(|scene| scene.1 == (0..0) || self.files.has(&scene.1))
            .filter(|scene| !scene.1.is_empty())
            .collect()
    }

    /// Each profile names its own id, and so says where the table starts. A custom one may be wrong.
    fn find_actors(&self) -> Option<usize> {
        const WITNESSES: usize = 9;
        let start = |at: usize| {
            let row =
                ActorRow::read(self.files, &self.bytes[at..]).filter(|it| !it.file.is_empty())?;
            at.checked_sub(ACTOR_ROW * usize::from(row.overlay_profile(self.files)?.0))
        };
        let starts: Vec<_> = self.aligned().filter_map(start).take(WITNESSES).collect();
        starts.iter().copied().max_by_key(|start| starts.iter().filter(|&it| it == start).count())
    }

    fn actors(&self, at: usize) -> Vec<ActorRow> {
        self.rows(at, ACTOR_ROW).map_while(|row| ActorRow::read(self.files, row)).collect()
    }
}
