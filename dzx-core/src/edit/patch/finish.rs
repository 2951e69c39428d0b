//! Turns the files that patches have worked on into changes.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::{Edited, Error, chunk_edits::ChunkEdits, draft::Draft};
use crate::{
    Layout,
    analysis::references::EntryId,
    diagnostic::Cause,
    formats::{
        member,
        text::edit::{self, Origin},
    },
    model::layout::{Chunk, Tally},
};

/// What the user wrote beside the entries of text files, by where those were at the start.
pub(super) type Comments = HashMap<EntryId, String>;

/// The layouts that change, in the order of their paths.
pub(super) fn edits(files: &[Draft]) -> Result<Vec<Edited>, Error> {
    let comments = comments(files);
    let mut files = Vec::from_iter(files.iter().filter(|file| file.is_touched && !file.is_removed));
    files.sort_by(|a, b| a.location().cmp(&b.location()));
    let finish = |file: &Draft| finish(file, &comments).transpose();
    // One file is not worth starting threads for.
    let edits: Vec<_> = match files.len() {
        ..=1 => files.into_iter().filter_map(finish).collect(),
        _ => files.into_par_iter().filter_map(finish).collect(),
    };
    edits.into_iter().collect()
}

/// The comments of the files from which entries were moved.
pub(super) fn comments(files: &[Draft]) -> Comments {
    let left: HashSet<_> =
        files.iter().flat_map(|it| it.moved.values()).map(|it| it.0.file).collect();
    let of_file = |file: usize| {
        let document = files[file].document.as_ref()?;
        let found = edit::comments(&document.text()?, &document.layout).into_iter();
        Some(found.map(move |(chunk, index, words)| (EntryId { file, chunk, index }, words)))
    };
    left.into_iter().filter_map(of_file).flatten().collect()
}

/// What has been done to a file since it was `old`.
pub(super) fn tally(file: &Draft, old: &Layout) -> Tally {
    let size = |chunk: &Chunk| chunk.entries().count() + usize::from(chunk.hex().is_some());
    let mut tally = Tally { removed: old.chunks.iter().map(size).sum(), ..Tally::default() };
    for (chunk, edits) in file.layout.chunks.iter().zip(&file.edits) {
        let before = old.chunks.get(edits.id);
        let mut kept = usize::from(before.is_some() && chunk.hex().is_some());
        for (position, entry) in chunk.entries().enumerate() {
            let old = edits.origin(position).and_then(|index| before?.table()?.entry(index).ok());
            let moved = file.moved.get(&(edits.id, edits.serials[position]));
            let has_moved = moved.is_some_and(|&(_, is_within)| is_within);
            if has_moved || old.is_some() {
                kept += 1;
                if has_moved || old != Some(entry) {
                    tally.changed += 1;
                }
            }
        }
        tally.added += size(chunk) - kept;
        tally.removed -= kept;
    }
    tally
}

/// Where each chunk and entry came from, in a layout that had `found` chunks.
fn origins(file: &Draft, found: usize, comments: &Comments) -> Vec<Origin> {
    let origin = |edits: &ChunkEdits| {
        let comment = |(position, &serial): (usize, &usize)| {
            Some((position, comments.get(&file.moved.get(&(edits.id, serial))?.0)?.clone()))
        };
        Origin {
            chunk: Some(edits.id).filter(|&id| id < found),
            entries: (0..edits.serials.len()).map(|position| edits.origin(position)).collect(),
            comments: edits.serials.iter().enumerate().filter_map(comment).collect(),
        }
    };
    file.edits.iter().map(origin).collect()
}

/// The change that stores a file, if it has one.
pub(super) fn finish(file: &Draft, comments: &Comments) -> Result<Option<Edited>, Error> {
    let Some(document) = &file.document else { return Ok(None) };
    let tally = tally(file, &document.layout);
    let origins = origins(file, document.layout.chunks.len(), comments);
    let failed = |cause| Error::new(&document.location, cause);
    let (old, new) = (&document.layout, file.layout.clone());
    let mut bytes = member::write(&new).map_err(failed)?;
    if document.location.is_text() {
        if member::write(old).is_ok_and(|old| old == bytes) {
            return Ok(None);
        }
        let rewritten = edit::rewrite(&document.original, &new, Some(origins));
        bytes = rewritten.map_err(|error| failed(Cause::Format(error.into(), None)))?;
    }
    let change = document.replace(bytes);
    Ok(change.changes_anything().then(|| Edited { change, tally, old: old.clone(), new }))
}
