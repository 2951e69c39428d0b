//! What a patch has done to one chunk so far.
//!
//! Entries keep their positions while a patch runs: a removed one is only marked, and a new one goes
//! last. [`ChunkEdits::compact`] puts them in their final order.

use std::{
    collections::{BTreeMap, VecDeque},
    ops::Range,
};

use foldhash::{HashMap, HashMapExt};

use crate::model::layout::{Chunk, Table};

/// A chunk is indexed by at most so many sets of fields at once.
const MAX_INDEXES: usize = 64;

#[derive(Clone)]
pub(super) struct ChunkEdits {
    /// Never reused within its file. A chunk that was there at the start has its index then.
    pub id: usize,
    /// For each entry, a number that is never reused. An original entry's is its first position.
    pub serials: Vec<usize>,
    /// How many entries the chunk had at the start, unless it is new.
    pub original_len: Option<usize>,
    next_serial: usize,
    /// The positions of removed entries, and the steps that removed them.
    pub removed: BTreeMap<usize, Range<usize>>,
    /// The position of an entry, and that before which it goes; in the order of the steps.
    pub inserted: Vec<(usize, usize)>,
    /// The chunk itself goes at the end.
    pub is_dropped: bool,
    indexes: Indexes,
}

/// A cache, which a copy starts without.
#[derive(Default)]
struct Indexes(VecDeque<HashIndex>);

impl Clone for Indexes {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// Maps some bits of an entry to the positions of the live entries that have them, in order.
struct HashIndex {
    mask: Vec<u8>,
    /// The one entry that has been asked for so far. Until another is, only those like it are kept.
    only: Option<Vec<u8>>,
    positions: HashMap<Vec<u8>, VecDeque<usize>>,
}

impl HashIndex {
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

impl ChunkEdits {
    pub fn new(id: usize, chunk: &Chunk, is_original: bool) -> Self {
        let len = chunk.table().map_or(0, Table::len);
        Self {
            id,
            serials: (0..len).collect(),
            original_len: is_original.then_some(len),
            next_serial: len,
            removed: BTreeMap::new(),
            inserted: Vec::new(),
            is_dropped: false,
            indexes: Indexes::default(),
        }
    }

    pub fn is_live(&self, position: usize) -> bool {
        position < self.serials.len() && !self.removed.contains_key(&position)
    }

    /// The position that the entry had at the start, unless it is new.
    pub fn origin(&self, position: usize) -> Option<usize> {
        Some(self.serials[position]).filter(|&serial| serial < self.original_len.unwrap_or(0))
    }

    pub fn index_of(&self, serial: usize) -> Option<usize> {
        // Serials are in order until entries are reordered.
        let in_order = self.serials.binary_search(&serial).ok();
        in_order.or_else(|| self.serials.iter().position(|&other| other == serial))
    }

    /// Skips the serials that another version of the chunk has given out.
    pub fn skip_serials_of(&mut self, other: &Self) {
        self.next_serial = self.next_serial.max(other.next_serial);
    }

    /// Tracks an entry that was appended, and gives its position.
    pub fn push(&mut self, entry: &[u8]) -> usize {
        self.reindex(self.serials.len(), None, Some(entry));
        self.serials.push(self.next_serial);
        self.next_serial += 1;
        self.serials.len() - 1
    }

    /// Updates the indexes after an insert, change or removal.
    pub fn reindex(&mut self, position: usize, old: Option<&[u8]>, new: Option<&[u8]>) {
        self.indexes.0.iter_mut().for_each(|index| index.update(position, old, new));
    }

    /// The positions of the live entries that agree with `wanted` in the bits of `mask`.
    pub fn look_up(&mut self, table: &Table, mask: &[u8], wanted: &[u8]) -> &VecDeque<usize> {
        static NONE: VecDeque<usize> = VecDeque::new();
        let known = self.indexes.0.iter().position(|index| index.mask == mask);
        let slot = known.filter(|&slot| self.indexes.0[slot].covers(wanted)).unwrap_or_else(|| {
            let is_first = known.and_then(|slot| self.indexes.0.remove(slot)).is_none();
            let positions = HashMap::with_capacity(if is_first { 1 } else { table.len() });
            let only = is_first.then(|| wanted.to_vec());
            let mut index = HashIndex { mask: mask.to_vec(), only, positions };
            for (position, entry) in table.entries().enumerate().filter(|it| self.is_live(it.0)) {
                index.update(position, None, Some(entry.bytes()));
            }
            self.indexes.0.truncate(MAX_INDEXES - 1);
            self.indexes.0.push_front(index);
            0
        });
        let index = &self.indexes.0[slot];
        index.positions.get(&index.key(wanted)).unwrap_or(&NONE)
    }

    /// The positions of the live entries, in the order that they will have.
    fn order(&self) -> Vec<usize> {
        let mut order: Vec<_> = (0..self.serials.len()).filter(|&it| self.is_live(it)).collect();
        let inserted = self.inserted.iter().enumerate();
        let ranks: HashMap<_, _> = inserted.map(|(step, it)| (it.0, (it.1, step))).collect();
        order.sort_by_key(|it| ranks.get(it).copied().unwrap_or((*it, usize::MAX)));
        order
    }

    /// For each position, the final one, unless the entry is removed.
    pub fn final_indexes(&self) -> Vec<Option<usize>> {
        let mut indexes = vec![None; self.serials.len()];
        self.order().into_iter().enumerate().for_each(|(new, old)| indexes[old] = Some(new));
        indexes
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
        self.indexes.0.clear();
    }
}
