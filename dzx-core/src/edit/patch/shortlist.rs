//! Narrows a query step to the few entries that could match, so that a patch of many such steps
//! costs its steps plus the entries, and not their product.
//!
//! Entries keep their positions until a patch ends, so the indexes last as long as that.

use foldhash::HashMap;

use super::draft::{Draft, Drafts};
use crate::analysis::query::{ColumnIndex, Lookup, Query};

/// Trying so many entries costs less than looking some up.
const FEW_ENTRIES: usize = 256;
const MAX_INDEXES: usize = 16;

/// A file, a chunk's id and a position in it.
pub(super) type Candidate = (usize, usize, usize);

#[derive(Default)]
pub(super) struct Shortlists {
    /// By column. One that a single step has asked about is not yet worth indexing.
    indexes: HashMap<String, Option<Index>>,
}

struct Index {
    entries: ColumnIndex<Candidate>,
    /// For each file, the first chunk id that has not been indexed.
    next_chunks: Vec<usize>,
    /// How many of [`Drafts::written`] have been indexed again.
    written: usize,
}

impl Shortlists {
    /// Entries among which is every match in the [indexed](is_indexed) files of `scope`, in no order, unless all have to be tried.
    pub fn get(
        &mut self,
        files: &Drafts,
        scope: &[usize],
        query: &Query,
    ) -> Option<Vec<Candidate>> {
        let mut sizes =
            scope.iter().flat_map(|&file| &files[file].edits).map(|it| it.serials.len());
        let are_few = sizes.try_fold(FEW_ENTRIES, usize::checked_sub).is_some();
        if are_few {
            return None;
        }
        let lookups = query.lookups();
        lookups.iter().for_each(|&lookup| self.update(files, lookup));
        let mut fewest: Option<(usize, Vec<&[Candidate]>)> = None;
        for lookup in lookups {
            let Some(Some(index)) = self.indexes.get(lookup.column()) else { continue };
            let (limit, mut count) = (fewest.as_ref().map_or(usize::MAX, |it| it.0), 0);
            let lists = Vec::from_iter(index.entries.get(lookup).take_while(|list| {
                count += list.len();
                count < limit
            }));
            if count < limit {
                fewest = Some((count, lists));
            }
        }
        Some(fewest?.1.concat())
    }

    fn update(&mut self, files: &Drafts, lookup: Lookup) {
        let Some(index) = self.indexes.get_mut(lookup.column()) else {
            if self.indexes.len() < MAX_INDEXES {
                self.indexes.insert(lookup.column().to_owned(), None);
            }
            return;
        };
        let Index { entries, next_chunks, written } = index.get_or_insert_with(|| Index {
            entries: ColumnIndex::new(lookup),
            next_chunks: Vec::new(),
            written: files.written.len(),
        });
        next_chunks.resize(files.len(), 0);
        for ((id, file), next) in files.iter().enumerate().zip(next_chunks) {
            if *next == file.next_chunk_id || !is_indexed(file) {
                continue;
            }
            let (place, chunks) = (file.place(), file.layout.chunks.iter().zip(&file.edits));
            for (chunk, edits) in chunks.filter(|it| it.1.id >= *next) {
                for (index, entry) in chunk.entries().enumerate() {
                    entries.add(&place.site(chunk, index, entry), (id, edits.id, index), false);
                }
            }
            *next = file.next_chunk_id;
        }
        for at in &files.written[std::mem::replace(written, files.written.len())..] {
            if let Some((chunk, entry)) = files.lookup(at) {
                let site = files[at.file].place().site(chunk, at.index, entry);
                entries.add(&site, (at.file, at.chunk_id, at.index), true);
            }
        }
    }
}

/// Event lists and collision are always searched: their steps can change what other entries match.
pub(super) fn is_indexed(file: &Draft) -> bool {
    file.layout.kind().is_none_or(|kind| kind.is_layout())
}
