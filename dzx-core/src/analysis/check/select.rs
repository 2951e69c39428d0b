//! Which files, chunks and entries a check looks at.

use dzx_schemas::definition::{Category, ConditionDef};
use serde::{Deserialize, Serialize};

use super::file::{File, Spot};
use crate::{
    Kind,
    model::{
        layout::{Chunk, Entry},
        schema::{ClassDef, Field},
    },
};

/// Everything that is given must hold. The default selects all.
#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Select {
    pub kind: Option<Kind>,
    pub stages: Vec<String>,
    pub except_stages: Vec<String>,
    pub rooms: Vec<u8>,
    pub except_rooms: Vec<u8>,
    /// The magics of families.
    pub chunks: Vec<String>,
    pub except_chunks: Vec<String>,
    pub layered: Option<bool>,
    pub layers: Vec<u8>,
    pub classes: Vec<String>,
    pub category: Option<Category>,
    pub except_category: Option<Category>,
    pub when: Vec<ConditionDef>,
}

/// Whether something is among `only`, if that is given, and not among `except`.
fn admits<T>(only: &[T], except: &[T], is_it: impl Fn(&T) -> bool) -> bool {
    (only.is_empty() || only.iter().any(&is_it)) && !except.iter().any(&is_it)
}

impl Select {
    pub fn has_file(&self, file: &File) -> bool {
        let location = &file.location;
        // A file whose path does not tell its stage might be one of the exceptions.
        let is_told =
            self.except_stages.is_empty() || location.stage().is_some() || self.layers.is_empty();
        is_told
            && self.kind.is_none_or(|kind| file.is(kind))
            && admits(&self.rooms, &self.except_rooms, |&room| location.room() == Some(room))
            && admits(&self.stages, &self.except_stages, |name| {
                location.stage().is_some_and(|own| own.eq_ignore_ascii_case(name))
            })
    }

    pub fn has_chunk(&self, chunk: &Chunk) -> bool {
        admits(&self.chunks, &self.except_chunks, |magic| chunk.base() == **magic)
            && self.layered.is_none_or(|layered| layered == chunk.layer().is_some())
            && admits(&self.layers, &[], |&layer| chunk.layer() == Some(layer))
    }

    /// Whether the file and the chunk of `spot` are selected.
    pub fn has_chunk_of(&self, spot: Spot) -> bool {
        spot.chunk().is_some_and(|chunk| self.has_chunk(chunk)) && self.has_file(spot.file)
    }

    pub fn has(&self, spot: Spot) -> bool {
        let has_entry = |entry: Entry| {
            (!self.tests_classes() || self.has_class(entry.class())) && entry.passes(&self.when)
        };
        self.has_chunk_of(spot) && spot.entry().is_some_and(has_entry)
    }

    fn has_class(&self, class: Option<&ClassDef>) -> bool {
        let is_in = |category: &Category| class.is_some_and(|it| it.category == *category);
        admits(&self.classes, &[], |name| class.is_some_and(|it| it.name == *name))
            && admits(self.category.as_slice(), self.except_category.as_slice(), is_in)
    }

    /// Whether it tells entries apart, and not only chunks.
    pub fn tests_entries(&self) -> bool {
        self.tests_classes() || !self.when.is_empty()
    }

    fn tests_classes(&self) -> bool {
        !self.classes.is_empty() || self.category.or(self.except_category).is_some()
    }

    /// The selected entries, of the chunks that the game reads.
    pub fn entries<'a>(&self, file: &'a File) -> Vec<(Spot<'a>, Entry<'a>)> {
        if !self.has_file(file) {
            Vec::new()
        } else if self.tests_classes() {
            let actors = file.actors(|class| self.has_class(Some(class)));
            actors
                .filter(|&(spot, entry)| self.has_chunk_of(spot) && entry.passes(&self.when))
                .collect()
        } else {
            let chunks = file.chunks().filter(|(_, chunk)| self.has_chunk(chunk));
            let mut selected = Vec::new();
            for (table, chunk) in chunks {
                let entries = chunk.entries().enumerate().filter(|it| it.1.passes(&self.when));
                selected.extend(entries.map(|(index, entry)| (table.at(index), entry)));
            }
            selected
        }
    }

    /// The field `name` of each selected entry in which it has its meaning.
    pub fn fields<'a>(
        &self,
        file: &'a File,
        name: &str,
    ) -> impl Iterator<Item = (Spot<'a>, Entry<'a>, &'static Field)> {
        self.entries(file).into_iter().filter_map(move |(spot, entry)| {
            let field = entry.find(name).filter(|field| entry.means(field))?;
            Some((spot.field(field), entry, field))
        })
    }
}
