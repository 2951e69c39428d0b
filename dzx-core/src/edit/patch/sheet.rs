//! What a patch has done to one chunk so far.
//!
//! Entries keep their positions while a patch runs: a removed one is only marked, and a new one goes
//! last. [`Sheet::order`] says where each belongs at the end.

use std::{
    collections::{BTreeMap, VecDeque},
    ops::Range,
};

use foldhash::{HashMap, HashMapExt};

use crate::model::layout::{Chunk, Table};

/// A chunk is indexed by at most so many sets of fields at once.
const MAX_LOOKUPS: usize = 64;

pub(super) struct Sheet {
    /// Never reused within its file. A chunk that was there at the start has its place then.
    pub id: usize,
    /// For each entry, a number that is never reused. Those below `found` are first positions.
    pub serials: Vec<usize>,
    pub found: usize,
    next_serial: usize,
    /// The positions of removed entries, and the steps that removed them.
    pub removed: BTreeMap<usize, Range<usize>>,
    /// The position of an entry, and that before which it goes; in the order of the steps.
    pub inserted: Vec<(usize, usize)>,
    /// The chunk itself goes at the end.
    pub is_dropped: bool,
    pub shift: Option<Shift>,
    lookups: VecDeque<Lookup>,
}

/// How the steps that move entries of a chunk want references to be treated.
#[derive(Clone)]
pub(super) struct Shift {
    /// The first such step.
    pub span: Range<usize>,
    pub renumbers: bool,
}

/// The positions of the live entries, in order, by some of their bits.
struct Lookup {
    mask: Vec<u8>,
    /// The one entry that has been asked for so far. Until another is, only those like it are kept.
    only: Option<Vec<u8>>,
    positions: HashMap<Vec<u8>, VecDeque<usize>>,
}

impl Lookup {
    fn key(&self, entry: &[u8]) -> Vec<u8> {
        let masked = entry.iter().zip(&self.mask).filter(|(_, mask)| **mask != 0);
        let mut key = Vec::with_capacity(entry.len());
        key.extend(masked.map(|(byte, mask)| byte & mask));
        key
    }

    fn covers(&self, entry: &[u8]) -> bool {
        self.only.as_ref().is_none_or(|only| {
            only.iter().zip(entry).zip(&self.mask).all(|((a, b), mask)| (a ^ b) & mask == 0)
        })
    }

    fn update(&mut self, position: usize, old: Option<&[u8]>, new: Option<&[u8]>) {
        let [old, new] =
            [old, new].map(|entry| Some(self.key(entry.filter(|it| self.covers(it))?)));
        if old == new {
            return;
        }
        if let Some(bucket) = old.and_then(|key| self.positions.get_mut(&key)) {
            bucket.remove(bucket.partition_point(|&other| other < position));
        }
        if let Some(bucket) = new.map(|key| self.positions.entry(key).or_default()) {
            bucket.insert(bucket.partition_point(|&other| other < position), position);
        }
    }
}

impl Sheet {
    /// For a chunk that the file had at the start, or else a new one.
    pub fn new(id: usize, chunk: &Chunk, was_found: bool) -> Self {
        let len = chunk.table().map_or(0, Table::len);
        Self {
            id,
            serials: (0..len).collect(),
            found: if was_found { len } else { 0 },
            next_serial: len,
            removed: BTreeMap::new(),
            inserted: Vec::new(),
            is_dropped: false,
            shift: None,
            lookups: VecDeque::new(),
        }
    }

    pub fn is_live(&self, position: usize) -> bool {
        position < self.serials.len() && !self.removed.contains_key(&position)
    }

    /// The position that the entry had at the start, unless it is new.
    pub fn origin(&self, position: usize) -> Option<usize> {
        Some(self.serials[position]).filter(|&serial| serial < self.found)
    }

    /// Hears that an entry was added at the end.
    pub fn push(&mut self, entry: &[u8]) {
        self.update(self.serials.len(), None, Some(entry));
        self.serials.push(self.next_serial);
        self.next_serial += 1;
    }

    /// Hears that an entry came, changed or went.
    pub fn update(&mut self, position: usize, old: Option<&[u8]>, new: Option<&[u8]>) {
        self.lookups.iter_mut().for_each(|lookup| lookup.update(position, old, new));
    }

    /// The positions of the live entries that agree with `wanted` in the bits of `mask`.
    pub fn look_up(&mut self, table: &Table, mask: &[u8], wanted: &[u8]) -> &VecDeque<usize> {
        static NONE: VecDeque<usize> = VecDeque::new();
        let known = self.lookups.iter().position(|lookup| lookup.mask == mask);
        let place =
            known.filter(|&place| self.lookups[place].covers(wanted)).unwrap_or_else(|| {
                let is_first = known.and_then(|place| self.lookups.remove(place)).is_none();
                let positions = HashMap::with_capacity(if is_first { 1 } else { table.len() });
                let mut lookup = Lookup {
                    mask: mask.to_vec(),
                    only: is_first.then(|| wanted.to_vec()),
                    positions,
                };
                for (position, entry) in table.entries().enumerate().filter(|it| self.is_live(it.0))
                {
                    lookup.update(position, None, Some(entry.bytes()));
                }
                self.lookups.truncate(MAX_LOOKUPS - 1);
                self.lookups.push_front(lookup);
                0
            });
        let lookup = &self.lookups[place];
        lookup.positions.get(&lookup.key(wanted)).unwrap_or(&NONE)
    }

    /// The positions of the live entries, in the order that they will have.
    pub fn order(&self) -> Vec<usize> {
        let mut order: Vec<_> = (0..self.serials.len()).filter(|&it| self.is_live(it)).collect();
        let inserted = self.inserted.iter().enumerate();
        let ranks: HashMap<_, _> = inserted.map(|(step, it)| (it.0, (it.1, step))).collect();
        order.sort_by_key(|it| ranks.get(it).copied().unwrap_or((*it, usize::MAX)));
        order
    }

    /// Puts the entries in their order.
    pub fn compact(&mut self, table: &mut Table) {
        let order = self.order();
        let old = std::mem::replace(table, Table::new(table.record()));
        for entry in order.iter().filter_map(|&position| old.entry(position).ok()) {
            table.bytes.extend_from_slice(entry.bytes);
            table.lists.extend_from_slice(entry.lists);
        }
        self.serials = order.into_iter().map(|position| self.serials[position]).collect();
        self.removed.clear();
        self.inserted.clear();
        self.lookups.clear();
        self.shift = None;
    }
}
