//! Reads one layout, event list or collision file.

use std::sync::MutexGuard;

use dzx_core::{Session, binary, layout::Chunk, schema::Magic, session::LayoutHandle, text};
use pyo3::{prelude::*, types::PyBytes};

use crate::{
    entry::Entry,
    error::{Outcome, unwritable},
    schema::Schema,
    worker::Shared,
};

/// The family of a chunk, its layer, and how many like it come before it. Unlike its position, that
/// stays true while other chunks come and go.
type ChunkKey = (String, Option<u8>, usize);

#[pyclass(frozen, module = "dzx._native")]
pub struct Layout {
    pub session: Shared,
    pub handle: LayoutHandle,
}

impl Layout {
    fn read<T>(&self, py: Python, read: impl FnOnce(&dzx_core::Layout) -> T) -> Outcome<T> {
        Ok(read(self.lock(py)?.layout(self.handle)))
    }

    /// Its session, unless it has been removed from that.
    fn lock(&self, py: Python) -> Outcome<MutexGuard<'_, Session>> {
        let session = self.session.lock(py);
        session.require(self.handle)?;
        Ok(session)
    }
}

fn key_of(chunks: &[Chunk], position: usize) -> ChunkKey {
    let own = &chunks[position];
    let is_alike = |it: &&Chunk| (it.base(), it.layer()) == (own.base(), own.layer());
    (own.base().to_string(), own.layer(), chunks[..position].iter().filter(is_alike).count())
}

fn find<'a>(
    layout: &'a dzx_core::Layout,
    (magic, layer, repeat): &ChunkKey,
) -> Option<(usize, &'a Chunk)> {
    let magic = Magic::new(magic);
    let chunks = layout.chunks().iter().enumerate();
    chunks.filter(|(_, it)| (Some(it.base()), it.layer()) == (magic, *layer)).nth(*repeat)
}

#[pymethods]
impl Layout {
    /// The layout that holds an entry, and the key of its chunk.
    #[staticmethod]
    fn holding(py: Python, entry: &Entry) -> Outcome<(Self, ChunkKey)> {
        let session = entry.session.lock(py);
        let (handle, position) = session.holder(&entry.handle)?;
        let key = key_of(session.layout(handle).chunks(), position);
        Ok((Self { session: entry.session.clone(), handle }, key))
    }

    /// Its path, its path in the game, its stage, its room and its kind.
    fn place(&self, py: Python) -> (String, String, Option<String>, Option<u8>, Option<String>) {
        let session = self.session.lock(py);
        let (at, kind) = (session.location(self.handle), session.layout(self.handle).kind());
        let kind = kind.map(|kind| kind.to_string().to_lowercase());
        (at.path().into(), at.tree_path().into(), at.stage().map(Into::into), at.room(), kind)
    }

    fn schema(&self, py: Python) -> Schema {
        let session = self.session.lock(py);
        Schema {
            schemas: session.source().options().schemas,
            game: session.layout(self.handle).game(),
        }
    }

    fn is_removed(&self, py: Python) -> bool {
        self.lock(py).is_err()
    }

    fn chunks(&self, py: Python) -> Outcome<Vec<ChunkKey>> {
        self.read(py, |it| (0..it.chunks().len()).map(|at| key_of(it.chunks(), at)).collect())
    }

    /// The key of a chunk that the layout has or could have, or else why there can be none.
    fn chunk_key(
        &self,
        py: Python,
        magic: &str,
        layer: Option<u8>,
    ) -> Outcome<(Option<ChunkKey>, String)> {
        self.read(py, |layout| {
            if let Some(position) = layout.position(magic, layer) {
                return (Some(key_of(layout.chunks(), position)), String::new());
            }
            let mut trial = layout.clone();
            match trial.add_chunk(magic, layer) {
                Ok(position) => (Some(key_of(trial.chunks(), position)), String::new()),
                Err(error) => (None, error.to_string()),
            }
        })
    }

    /// How many entries a chunk has; nothing if it is kept as bytes.
    fn chunk_len(&self, py: Python, key: ChunkKey) -> Outcome<Option<usize>> {
        self.read(py, |layout| match find(layout, &key) {
            Some((_, chunk)) if layout.hex_chunks().any(|it| std::ptr::eq(it, chunk)) => None,
            Some((_, chunk)) => Some(layout.owner_of(chunk).table().map_or(0, |table| table.len())),
            None => Some(0),
        })
    }

    /// The entries of a chunk, from `start` up to `end`.
    fn entries(&self, py: Python, key: ChunkKey, start: usize, end: usize) -> Outcome<Vec<Entry>> {
        let session = self.lock(py)?;
        let layout = session.layout(self.handle);
        let owner = find(layout, &key).map(|it| layout.owner_of(it.1));
        let position =
            owner.and_then(|own| layout.chunks().iter().position(|it| std::ptr::eq(it, own)));
        let handles = (start..end).map_while(|index| session.handle(self.handle, position?, index));
        Ok(Entry::all(&self.session, handles))
    }

    fn all_entries(&self, py: Python) -> Outcome<Vec<Entry>> {
        let session = &self.lock(py)?;
        let of_chunk =
            |chunk| (0..).map_while(move |index| session.handle(self.handle, chunk, index));
        let chunks = 0..session.layout(self.handle).chunks().len();
        Ok(Entry::all(&self.session, chunks.flat_map(of_chunk)))
    }

    fn __len__(&self, py: Python) -> Outcome<usize> {
        self.read(py, |it| {
            it.chunks().iter().filter_map(Chunk::table).map(|table| table.len()).sum()
        })
    }

    fn bytes<'py>(&self, py: Python<'py>) -> Outcome<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, &self.read(py, binary::write)?.map_err(unwritable)?))
    }

    fn text(&self, py: Python, json: bool, full: bool) -> Outcome<String> {
        self.read(py, |layout| {
            text::write(layout, &text::Options { json, full, ..Default::default() })
        })
    }

    fn __eq__(&self, other: &Self) -> bool {
        (self.session.id(), self.handle) == (other.session.id(), other.handle)
    }
}
