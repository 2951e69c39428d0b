//! Works out which chunk and which entry is which, in the three versions of some files.

use std::collections::HashMap;

use indexmap::IndexMap;
use itertools::Itertools;

use super::order::{BASE, OURS, THEIRS};
use crate::{
    Layout,
    analysis::{
        matching::{EntryPos, Pairs, table_pairs::chunk_key},
        references::{EntryId, Link, Resolution, Resolver, StageLayout},
    },
    diagnostic::Diagnostics,
    model::{
        layout::{Chunk, Entry, EntryBuf},
        schema::Target,
    },
    project::Location,
};

/// An entry's chunk, its bytes, and the entries that it points at.
type Content = (usize, EntryBuf, Vec<usize>);

/// The base, our version and their version of one file.
#[derive(Clone, Copy)]
pub(super) struct Versions<'a> {
    pub layouts: [&'a Layout; 3],
    pub location: &'a Location,
}

/// One chunk, in whichever versions have it.
#[derive(Default)]
pub(super) struct SharedChunk<'a> {
    pub file: usize,
    /// With its index in the layout.
    pub versions: [Option<(usize, &'a Chunk)>; 3],
    /// Its entries in each version, as indexes into [`Identities::entries`].
    pub entries: [Vec<usize>; 3],
    /// It is merged as a whole, since not every version has the same sort of entries.
    pub is_opaque: bool,
}

/// One entry, in whichever versions have it.
pub(super) type SharedEntry<'a> = [Option<Version<'a>>; 3];

pub(super) struct Version<'a> {
    pub entry: Entry<'a>,
    /// An index into [`Identities::chunks`].
    pub chunk: usize,
    pub pos: EntryPos,
    links: Vec<Link>,
}

pub(super) struct Identities<'a> {
    pub chunks: Vec<SharedChunk<'a>>,
    pub entries: Vec<SharedEntry<'a>>,
    /// For each side, the index in `entries` of each of its own.
    ids: [HashMap<EntryId, usize>; 3],
}

impl<'a> SharedChunk<'a> {
    /// One of its versions, for what they have in common.
    pub fn any(&self) -> &'a Chunk {
        let mut versions = [OURS, THEIRS, BASE].into_iter().filter_map(|side| self.versions[side]);
        versions.next().expect("a chunk comes from some version").1
    }
}

impl<'a> Identities<'a> {
    pub fn of(files: &[Versions<'a>]) -> Result<Self, Diagnostics> {
        let mut all = Self::paired(files, files)?;
        // An entry that was renumbered can look less like itself than a new one does, so the entries
        // are paired again as they would be with the base's indexes.
        if let Some(layouts) = all.with_base_indexes(files) {
            let views = files.iter().zip(&layouts).map(|(file, [ours, theirs])| Versions {
                layouts: [file.layouts[BASE], ours, theirs],
                location: file.location,
            });
            all = Self::paired(files, &views.collect_vec())?;
        }
        // Two actors are only the same once the exits that they use are known to be.
        while all.unite_additions() {}
        Ok(all)
    }

    /// Both sides of each file, with each index as in the base, unless that changes nothing.
    fn with_base_indexes(&self, files: &[Versions]) -> Option<Vec<[Layout; 2]>> {
        let copy = |file: &Versions| [OURS, THEIRS].map(|side| file.layouts[side].clone());
        let mut layouts = None;
        for (id, side) in (0..self.entries.len()).cartesian_product([OURS, THEIRS]) {
            let number = |target: usize| match &self.entries[target] {
                [Some(old), ..] => Some(old.pos.index),
                versions => {
                    let Version { chunk, pos, .. } = versions[side].as_ref()?;
                    Some(pos.index.max(self.chunks[*chunk].entries[BASE].len()))
                }
            };
            if let Some(own) = self.entries[id][side].as_ref().filter(|it| !it.links.is_empty())
                && let Some(new) =
                    self.renumbered(id, side, number).filter(|it| it.as_entry() != own.entry)
            {
                let layouts: &mut Vec<_> =
                    layouts.get_or_insert_with(|| files.iter().map(copy).collect());
                let layout: &mut Layout = &mut layouts[self.chunks[own.chunk].file][side - OURS];
                let entry =
                    layout.chunks[own.pos.chunk].table_mut().ok()?.entry_mut(own.pos.index).ok()?;
                entry.bytes.copy_from_slice(&new.0.bytes);
                entry.lists.clone_from_slice(&new.0.lists);
            }
        }
        layouts
    }

    /// Pairs the entries of `files` as those in the same places of `views` pair.
    fn paired(files: &[Versions<'a>], views: &[Versions]) -> Result<Self, Diagnostics> {
        let (chunks, entries, ids) = Default::default();
        let mut all = Self { chunks, entries, ids };
        for (file, versions) in files.iter().enumerate() {
            let first = all.chunks.len();
            all.chunks.extend(shared_chunks(file, versions.layouts));
            (BASE..=THEIRS).for_each(|side| all.add_entries(first, views[file].layouts, side));
        }
        for side in BASE..=THEIRS {
            let own = files.iter().map(|it| StageLayout::at(it.layouts[side], it.location));
            let resolver = Resolver::new(own)?;
            for link in (0..files.len()).flat_map(|file| resolver.links(file)) {
                let from = all.ids[side].get(&link.from);
                if let Some(from) = from.and_then(|&id| all.entries[id][side].as_mut()) {
                    from.links.push(link);
                }
            }
        }
        Ok(all)
    }

    /// Adds one side's entries of the chunks from `first` on.
    fn add_entries(&mut self, first: usize, layouts: [&Layout; 3], side: usize) {
        let pairs = (side != BASE).then(|| Pairs::of([layouts[BASE], layouts[side]]));
        for (shared, chunk) in self.chunks.iter_mut().zip(0..).skip(first) {
            let Some((place, own)) = shared.versions[side].filter(|_| !shared.is_opaque) else {
                continue;
            };
            let key =
                |pos: EntryPos| EntryId { file: shared.file, chunk: pos.chunk, index: pos.index };
            for (index, entry) in own.entries().enumerate() {
                let pos = EntryPos { chunk: place, index };
                let origin = pairs.as_ref().and_then(|pairs| pairs.old_of(pos));
                let id = origin.and_then(|it| self.ids[BASE].get(&key(it)).copied());
                let id = id.unwrap_or_else(|| {
                    self.entries.push(Default::default());
                    self.entries.len() - 1
                });
                self.entries[id][side] = Some(Version { entry, chunk, pos, links: Vec::new() });
                self.ids[side].insert(key(pos), id);
                shared.entries[side].push(id);
            }
        }
    }

    /// Makes one entry of any that both sides added alike, and says whether there were some.
    fn unite_additions(&mut self) -> bool {
        let mut ours = self.additions(OURS).into_iter().rev().into_group_map();
        let theirs = self.additions(THEIRS).into_iter();
        let twins = theirs.filter_map(|(content, id)| Some((ours.get_mut(&content)?.pop()?, id)));
        let twins = twins.collect_vec();
        for &(kept, gone) in &twins {
            let Some(version) = self.entries[gone][THEIRS].take() else { continue };
            let (shared, EntryPos { chunk, index }) =
                (&mut self.chunks[version.chunk], version.pos);
            shared.entries[THEIRS][index] = kept;
            self.ids[THEIRS].insert(EntryId { file: shared.file, chunk, index }, kept);
            self.entries[kept][THEIRS] = Some(version);
        }
        !twins.is_empty()
    }

    /// The entries that one side alone has, each after its content.
    fn additions(&self, side: usize) -> Vec<(Content, usize)> {
        let is_added = |id: &usize| self.entries[*id].iter().positions(Option::is_some).eq([side]);
        let with_content = |id: usize| {
            let chunk = self.entries[id][side].as_ref()?.chunk;
            let targets = self.targets(id, side).map(|it| it.1).collect();
            Some(((chunk, self.renumbered(id, side, |_| Some(0))?, targets), id))
        };
        (0..self.entries.len()).filter(is_added).filter_map(with_content).collect()
    }

    /// The fields of one version of an entry that point at another entry, each with that entry.
    pub fn targets(&self, id: usize, side: usize) -> impl Iterator<Item = (&Link, usize)> {
        let links = self.entries[id][side].iter().flat_map(|version| &version.links);
        links.filter_map(move |link| match link.to {
            Resolution::Found(to) => Some((link, *self.ids[side].get(&to)?)),
            _ => None,
        })
    }

    /// One version of an entry, with each index changed to the `number` of what it points at.
    pub fn renumbered(
        &self,
        id: usize,
        side: usize,
        number: impl Fn(usize) -> Option<usize>,
    ) -> Option<EntryBuf> {
        let mut copy = self.entries[id][side].as_ref()?.entry.to_buf();
        for (link, target) in self.targets(id, side).filter(|it| is_index(it.0)) {
            let (mut table, mut index) = (&mut copy.0, 0);
            for item in &link.within {
                let lists = table.record().lists();
                let place = lists.iter().position(|list| list.name() == item.list.name())?;
                (table, index) = (&mut table.lists[index * lists.len() + place], item.index);
            }
            let bytes = table.entry_mut(index).ok()?.bytes;
            number(target).and_then(|it| link.referral.field.bits.set(bytes, it as i64));
        }
        Some(copy)
    }
}

pub(super) fn is_index(link: &Link) -> bool {
    matches!(link.referral.role().target, Target::Index { .. })
}

/// Chunks pair by magic and layer, repeats in their order.
fn shared_chunks(file: usize, layouts: [&Layout; 3]) -> Vec<SharedChunk<'_>> {
    let mut all = IndexMap::<_, SharedChunk>::new();
    for (side, layout) in layouts.into_iter().enumerate() {
        let mut repeats = HashMap::<_, usize>::new();
        for (place, chunk) in layout.chunks().iter().enumerate() {
            let repeat = *repeats.entry(chunk_key(chunk)).and_modify(|it| *it += 1).or_default();
            let shared = all.entry((chunk_key(chunk), repeat)).or_default();
            (shared.file, shared.versions[side]) = (file, Some((place, chunk)));
        }
    }
    // The offsets of flat paths count the points of another chunk.
    let flat = layouts.iter().flat_map(|it| it.chunks()).filter(|chunk| chunk.is_flat());
    let lists = flat.filter_map(Chunk::usual_record).flat_map(|record| record.lists());
    let pools = lists.filter_map(|list| list.pool).collect_vec();
    for shared in all.values_mut() {
        let chunks = shared.versions.iter().flatten();
        let record = chunks.map(|it| it.1.table().map(|table| table.record())).all_equal_value();
        shared.is_opaque = !matches!(record, Ok(Some(_)))
            || shared.any().is_flat()
            || pools.contains(&shared.any().magic());
    }
    all.into_values().collect()
}
