//! Where each entry lies in the bytes of its layout.

use super::layout::MappedBytes;
use crate::{
    Layout,
    model::{
        layout::{Chunk, Entry},
        schema::{CommandForm, Origin, Storage},
    },
};

/// The bytes of a pointer to an entry, and of a path of Ocarina of Time.
const POINTER_SIZE: usize = 4;
const SCENE_PATH_SIZE: usize = 8;

/// The byte offsets of entries in the binary of a layout. [`offsets`](super::binary::offsets) makes it.
pub struct Offsets<'a> {
    pub(super) layout: &'a Layout,
    pub(super) written: MappedBytes,
}

impl Offsets<'_> {
    /// The offset of the entry at `index` in a chunk of the layout, or of an item below it, given
    /// by each list and index on the way. `None` for what is not stored as one run of bytes.
    pub fn get(&self, chunk: &Chunk, index: usize, items: &[(&str, usize)]) -> Option<usize> {
        let place = self.layout.chunks().iter().position(|own| std::ptr::eq(own, chunk))?;
        let (table, body) = (chunk.table()?, self.written.places.get(place)?.body.start);
        if let Some((_, form)) = chunk.command() {
            return self.in_scene(place, form, index, items);
        }
        let (mut entry, size) = (table.entry(index).ok()?, table.record().size());
        let mut at = match chunk.storage() {
            Storage::Strings => {
                let stored = self.written.bytes.get(body + 2 * index..)?.first_chunk()?;
                return Some(body + usize::from(u16::from_be_bytes(*stored)));
            }
            Storage::Pointed => body + table.len() * POINTER_SIZE + index * size,
            _ => body + index * size,
        };
        for &(name, index) in items {
            let (list, table) = entry.lists().find(|it| it.0.name() == name)?;
            let origin = match list.origin() {
                Origin::File => 0,
                Origin::Chunk => body,
                Origin::Entry => at,
                Origin::Pool(magic) => {
                    self.written.places[self.layout.position(magic, chunk.slot)?].body.start
                }
            };
            let (_, offset) = list.pointer(self.stored(entry, at)?)?;
            entry = table.entry(index).ok()?;
            at = origin + offset + index * table.record().size();
        }
        self.stored(entry, at).map(|_| at)
    }

    /// The bytes at `at`, if they are the entry's.
    fn stored(&self, entry: Entry, at: usize) -> Option<&[u8]> {
        let stored = self.written.bytes.get(at..)?.get(..entry.bytes().len())?;
        let mut cleared = stored.to_vec();
        entry.lists().for_each(|(list, _)| list.clear_pointer(&mut cleared));
        (cleared == entry.bytes()).then_some(stored)
    }

    fn in_scene(
        &self,
        place: usize,
        form: &CommandForm,
        index: usize,
        items: &[(&str, usize)],
    ) -> Option<usize> {
        let (table, range) = (self.layout.chunks()[place].table()?, &self.written.places[place]);
        let entry = table.entry(index).ok()?;
        let before = match form {
            CommandForm::Inline(_) | CommandForm::Address | CommandForm::Raw => {
                return Some(range.header.start);
            }
            // An exit that is an entrance's number takes only its last two bytes.
            CommandForm::Exits => {
                let size = |exit: Entry| if exit.bytes().starts_with(&[0, 0]) { 2 } else { 4 };
                table.entries().take(index).map(size).sum()
            }
            CommandForm::Paths => index * SCENE_PATH_SIZE,
            _ => index * table.record().size(),
        };
        let at = range.body.start + before;
        let Some(&(list, point)) = items.first() else { return Some(at) };
        let &[_, high, middle, low] = self.written.bytes.get(at + POINTER_SIZE..)?.first_chunk()?;
        let size = entry.list(list).ok()?.record().size();
        Some(u32::from_be_bytes([0, high, middle, low]) as usize + point * size)
    }
}
