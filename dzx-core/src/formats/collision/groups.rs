//! The groups of a DZB: their settings in words, and a tree of them that the game can use.

use foldhash::HashMap;
use indexmap::IndexSet;
use itertools::Itertools;

use super::{
    geometry::{self, GROUPS},
    surface::{self, Setting},
    table::CollisionTable,
};
use crate::{
    Kind, Value,
    diagnostic::Cause,
    model::{
        layout::{Entry, EntryBuf},
        schema::{FORMAT, GameSchema, Record},
    },
};

/// The most groups above one group of a mesh.
const MAX_DEPTH: usize = 64;

/// An entry of `GRUP`, with the settings that `words` give, such as `room 3` or `room_list 3`.
///
/// # Errors
/// A word is unknown, or the name, the parent or a value does not fit.
pub fn group(
    schema: &'static GameSchema,
    name: &str,
    parent: Option<usize>,
    words: &str,
) -> Result<EntryBuf, Cause> {
    let mut entry = named(record(schema)?, name, parent)?;
    let mut fields = settings(entry.as_entry());
    surface::read_words(&mut fields, &[], words)?;
    surface::store(&mut entry, &fields);
    Ok(entry)
}

/// The words for those settings of a group that the game reads, unless they have their defaults.
pub fn group_words(group: Entry) -> String {
    let plain = EntryBuf::new(group.record());
    surface::write_words(settings(plain.as_entry()), &settings(group), &[])
}

fn settings(group: Entry) -> Vec<Setting> {
    let mut fields = surface::settings(group);
    fields.retain(|it| !matches!(it.0.name(), "parent" | "pad"));
    fields
}

pub(super) fn record(schema: &'static GameSchema) -> Result<&'static Record, Cause> {
    let record = geometry::record(schema.in_format(FORMAT), Some(Kind::Collision), GROUPS);
    record.ok_or_else(|| Cause::refused(format!("{} has no DZB", schema.game())))
}

fn named(record: &'static Record, name: &str, parent: Option<usize>) -> Result<EntryBuf, Cause> {
    let mut entry = EntryBuf::new(record);
    set(&mut entry, "name", name.into())?;
    set(&mut entry, "parent", parent.map_or(Value::None, Value::from))?;
    Ok(entry)
}

fn set(group: &mut EntryBuf, field: &str, value: Value) -> Result<(), Cause> {
    let refused = |error| Cause::refused(format!("a group's {error}"));
    group.as_mut().set(field, value).map(drop).map_err(refused)
}

fn name_of(group: &EntryBuf) -> &[u8] {
    let group = group.as_entry();
    group.find("name").map_or(&[], |it| &group.bytes[it.bytes()])
}

fn parent_of(group: &EntryBuf) -> Option<usize> {
    group.as_entry().referral("group").map(|it| it.number as usize)
}

/// For each group, itself and those above it.
fn lines(groups: &[EntryBuf]) -> Result<Vec<Vec<usize>>, Cause> {
    geometry::check_count("groups", groups.len()).map_err(Cause::refused)?;
    let parents = Vec::from_iter(groups.iter().map(parent_of));
    let line = |group| {
        let above = std::iter::successors(Some(group), |&it: &usize| *parents.get(it)?);
        let line = Vec::from_iter(above.take(MAX_DEPTH + 2));
        if line.len() > MAX_DEPTH + 1 || line.iter().any(|&it| it >= groups.len()) {
            let why =
                format!("has a parent that does not exist, or more than {MAX_DEPTH} above it");
            return Err(Cause::refused(format!("group {group} {why}")));
        }
        Ok(line)
    };
    (0..groups.len()).map(line).collect()
}

/// A number for each group of both lists. Two have the same if they and those above them have the same
/// names and settings.
pub(super) fn paths(lists: [&[EntryBuf]; 2]) -> Result<[Vec<usize>; 2], Cause> {
    let describe = |group: &EntryBuf| (name_of(group).to_vec(), group_words(group.as_entry()));
    let mut known = IndexSet::new();
    let mut number = |groups: &[EntryBuf]| {
        let own = Vec::from_iter(groups.iter().map(describe));
        let path = |line: Vec<usize>| Vec::from_iter(line.into_iter().map(|it| own[it].clone()));
        let paths = lines(groups)?.into_iter().map(path);
        Ok::<_, Cause>(paths.map(|path| known.insert_full(path).0).collect())
    };
    Ok([number(lists[0])?, number(lists[1])?])
}

/// The groups with their root first and then in the order of `old`, and the new index of each.
pub(super) fn sort_as(
    old: &[EntryBuf],
    groups: &[EntryBuf],
) -> Result<(Vec<EntryBuf>, Vec<usize>), Cause> {
    // Namesakes are told apart by their branches. The root's name says nothing.
    let key = |all: &[EntryBuf], group: &EntryBuf| {
        let branch =
            parent_of(group).and_then(|it| all.get(it)).filter(|it| parent_of(it).is_some());
        (name_of(group).to_vec(), branch.map(|it| name_of(it).to_vec()))
    };
    let known = IndexSet::<_>::from_iter(old.iter().map(|it| key(old, it)));
    let place =
        |index: usize| known.get_index_of(&key(groups, &groups[index])).unwrap_or(usize::MAX);
    let order = (0..groups.len()).sorted_by_cached_key(|&it| (it != 0, place(it))).collect_vec();
    let moved_to = (0..groups.len()).sorted_by_key(|&it| order[it]).collect_vec();
    let moved = order.into_iter().map(|index| {
        let mut group = groups[index].clone();
        let parent = parent_of(&group).map(|parent| moved_to[parent]);
        set(&mut group, "parent", parent.map_or(Value::None, Value::from)).map(|()| group)
    });
    Ok((moved.collect::<Result<_, _>>()?, moved_to))
}

/// Makes the groups of a file from those of a mesh. It takes over each group that is where the game
/// needs it, and gives the triangles of any other a group of the same name that is.
pub(super) struct Hierarchy<'a> {
    table: &'static CollisionTable,
    given: &'a [EntryBuf],
    lines: Vec<Vec<usize>>,
    room: Option<u8>,
    /// The given group that is the root, if one can be.
    root: Option<usize>,
    /// The groups so far. The first is the root.
    pub groups: Vec<EntryBuf>,
    /// The index of what was made for a given group, or for none, under a parent.
    made: HashMap<(Option<usize>, usize), usize>,
    /// The first branch with each set of flags.
    branches: HashMap<Vec<i64>, usize>,
}

impl<'a> Hierarchy<'a> {
    /// `has_triangles` says of each given group whether it has any of its own.
    pub fn new(
        schema: &'static GameSchema,
        given: &'a [EntryBuf],
        has_triangles: &[bool],
        room: Option<u8>,
    ) -> Result<Self, Cause> {
        let (table, lines) = (CollisionTable::of(schema)?, lines(given)?);
        let has_levels = !table.branch_flags.is_empty();
        let root =
            (0..given.len()).find(|&it| lines[it].len() == 1 && !(has_levels && has_triangles[it]));
        let mut top =
            root.map_or_else(|| named(record(schema)?, "room", None), |it| Ok(given[it].clone()))?;
        if let Some(room) = room.filter(|_| has_levels) {
            set(&mut top, "room", room.into())?;
        }
        let (made, branches) = Default::default();
        Ok(Self { table, given, lines, room, root, groups: vec![top], made, branches })
    }

    /// The group for the triangles of a given group, or of none, whose branch has the flags of `flags`.
    pub fn place(
        &mut self,
        given: Option<usize>,
        flags: Option<&EntryBuf>,
    ) -> Result<usize, Cause> {
        let Some(flags) = flags.filter(|_| !self.table.branch_flags.is_empty()) else {
            return if given.is_none() || given == self.root { Ok(0) } else { self.take(given, 0) };
        };
        let own_branch = given.and_then(|given| match self.lines[given][..] {
            [_, branch, root] if Some(root) == self.root => Some(branch),
            _ => None,
        });
        let wanted = self.flags(flags);
        let branch = match own_branch.filter(|&it| self.flags(&self.given[it]) == wanted) {
            Some(own) => self.take(Some(own), 0)?,
            None => {
                self.branches.get(&wanted).copied().map_or_else(|| self.add_branch(flags), Ok)?
            }
        };
        self.branches.entry(wanted).or_insert(branch);
        let leaf = self.take(given, branch)?;
        let has_list = self.groups[leaf].as_entry().number_named("room_list") != Some(0xFF);
        if let Some(room) = self.room.filter(|_| own_branch.is_none() && !has_list) {
            set(&mut self.groups[leaf], "room_list", room.into())?;
        }
        Ok(leaf)
    }

    fn flags(&self, group: &EntryBuf) -> Vec<i64> {
        self.table.branch_flags.iter().filter_map(|it| group.as_entry().number_named(it)).collect()
    }

    fn add_branch(&mut self, flags: &EntryBuf) -> Result<usize, Cause> {
        let (mut branch, words) = (flags.clone(), group_words(flags.as_entry()));
        set(&mut branch, "name", if words.is_empty() { "land" } else { &words }.into())?;
        self.add(branch, 0)
    }

    /// The copy of a given group, or else a plain one, under `parent`.
    fn take(&mut self, given: Option<usize>, parent: usize) -> Result<usize, Cause> {
        if let Some(&made) = self.made.get(&(given, parent)) {
            return Ok(made);
        }
        let plain = || named(self.groups[0].as_entry().record(), "mesh", None);
        let made = self.add(given.map_or_else(plain, |it| Ok(self.given[it].clone()))?, parent)?;
        self.made.insert((given, parent), made);
        Ok(made)
    }

    fn add(&mut self, mut group: EntryBuf, parent: usize) -> Result<usize, Cause> {
        geometry::check_count("groups", self.groups.len() + 1).map_err(Cause::refused)?;
        set(&mut group, "parent", parent.into())?;
        self.groups.push(group);
        Ok(self.groups.len() - 1)
    }
}
