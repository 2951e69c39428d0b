//! The steps that add and remove whole chunks.

use super::{
    Key, Step, Term,
    engine::Engine,
    error::{Fault, Outcome},
    file::Target,
    place::Place,
    select::Count,
};
use crate::{
    Layout,
    diagnostic::Diagnostic,
    formats::layout::text,
    model::layout::{Chunk, Entry},
};

impl Term {
    /// The `old` of a step that removes this chunk, and no chunk with other contents.
    pub fn digest_of(chunk: &Chunk) -> Self {
        fn feed(bytes: &mut Vec<u8>, entry: Entry) {
            bytes.extend(entry.bytes());
            entry.lists().flat_map(|(_, items)| items.entries()).for_each(|item| feed(bytes, item));
        }
        let mut bytes = chunk.hex().map_or(Vec::new(), |hex| hex.1.to_vec());
        chunk.entries().for_each(|entry| feed(&mut bytes, entry));
        Self::fields([("digest", Self::hex(crate::util::bytes::fnv1a(bytes), 8))])
    }
}

impl Engine<'_, '_> {
    pub(super) fn add_chunk(&mut self, step: &Step, place: &Place) -> Outcome {
        let body = self.needed(step, Key::Body)?;
        for id in self.counted_files(step, place)? {
            let file = &mut self.workspace.files[id];
            let read = |text: &str| text::read_chunk(text, &file.layout);
            let chunk = body.read_as_text(read).map_err(Fault::Here)?;
            let (magic, slot) = (String::from_utf8_lossy(&chunk.magic.0), chunk.slot);
            let is_repeat =
                file.layout.position(&magic, slot).is_some_and(|at| !file.sheets[at].is_dropped);
            let is_ordinary =
                chunk.schema().is_some() && file.layout.position(&magic, slot).is_none();
            let at = if is_ordinary {
                let at = file.chunk_or_add(&magic, slot).map_err(|error| body.refusal(error))?;
                file.sheets.remove(at);
                file.layout.chunks.remove(at);
                at
            } else {
                last_of_layer(&file.layout, slot)
            };
            let message = format!(
                "{} already has {}, and the game reads only the first",
                file.name(),
                chunk.name()
            );
            file.layout.chunks.insert(at, chunk);
            file.add_sheet(at);
            if is_repeat {
                self.warn(Diagnostic::warning(step.span.clone(), message));
            }
        }
        Ok(())
    }

    pub(super) fn remove_chunk(&mut self, step: &Step, place: &Place) -> Outcome {
        if place.magics.is_empty() {
            return Err(step.error("`RemoveChunk` needs `chunk`").into());
        }
        let count = self.count(step)?;
        let (chunks, old) = (self.chunks(step, place, count)?, self.setting(step, Key::Old)?);
        if !count.unwrap_or(Count::Exactly(1)).allows(chunks.len()) {
            let help = "say how many with `count`, or which with `repeat`".to_owned();
            return Err(step.error(format!("{} chunks match", chunks.len())).help(help).into());
        }
        let renumbers = self.switch(step, Key::Renumber)? != Some(false);
        for (id, at) in chunks.into_iter().rev() {
            let file = &self.workspace.files[id];
            let (chunk, sheet) = (&file.layout.chunks[at], &file.sheets[at]);
            if let Some(old) = old.as_deref().filter(|old| **old != Term::digest_of(chunk)) {
                let (name, found) = (chunk.name(), Term::digest_of(chunk));
                return Err(old.error(format!("{name} of {} has {found}", file.name())).into());
            }
            let is_pointed_into = renumbers && chunk.schema().is_some_and(|it| it.about.indexed);
            if is_pointed_into && chunk.table().is_none() {
                let message = format!("what points into {} cannot be told", chunk.name());
                return Err(step.error(message).help("say `renumber: false`".to_owned()).into());
            }
            let live = (0..sheet.serials.len()).filter(|&index| sheet.is_live(index));
            let target = |index| Target { file: id, sheet: sheet.id, index, within: Vec::new() };
            for target in live.map(target).collect::<Vec<_>>() {
                self.take_out(step, &target)?;
            }
            let file = &mut self.workspace.files[id];
            if is_pointed_into && file.sheets[at].shift.is_some() {
                file.sheets[at].is_dropped = true;
            } else {
                file.remove_chunk(at).map_err(|error| step.error(error))?;
            }
        }
        Ok(())
    }
}

/// The place after the last chunk of a layer's table, or of the file.
fn last_of_layer(layout: &Layout, slot: Option<u8>) -> usize {
    let last = layout.chunks.iter().rposition(|chunk| chunk.slot == slot);
    last.map_or(layout.chunks.len(), |last| last + 1)
}
