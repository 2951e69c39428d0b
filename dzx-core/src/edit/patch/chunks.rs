//! The steps that add and remove whole chunks.

use super::{
    Key, Term, actions,
    args::Args,
    editor::Editor,
    error::{Fault, Outcome},
    referrers::Reorder,
    renumber, select,
};
use crate::{diagnostic::Diagnostic, formats::text};

pub(super) fn add(editor: &mut Editor, args: &Args) -> Outcome {
    let body = args.required(Key::Body)?;
    for id in actions::destination_files(editor, args)? {
        let file = &mut editor.workspace.files[id];
        let read = |text: &str| text::read_chunk(text, &file.layout);
        let chunk = body.read_as_text(read).map_err(Fault::Here)?;
        let (magic, slot) = (String::from_utf8_lossy(&chunk.magic.0), chunk.slot);
        let existing = file.layout.position(&magic, slot);
        if existing.is_some_and(|at| !file.edits[at].is_dropped) {
            let (file, chunk) = (file.name(), chunk.name());
            let message = format!("{file} already has {chunk}, and the game reads only the first");
            editor.log.warn(Diagnostic::warning(args.id.span.clone(), message));
        }
        let at = if chunk.schema().is_some() && existing.is_none() {
            // An empty chunk shows where the retail game would have it.
            let at = file.chunk_or_add(&magic, slot).map_err(|error| body.refusal(error))?;
            file.edits.remove(at);
            file.layout.chunks.remove(at);
            at
        } else {
            let last = file.layout.chunks.iter().rposition(|chunk| chunk.slot == slot);
            last.map_or(file.layout.chunks.len(), |last| last + 1)
        };
        file.layout.chunks.insert(at, chunk);
        file.track_chunk(at);
    }
    Ok(())
}

pub(super) fn remove(editor: &mut Editor, args: &Args) -> Outcome {
    if args.scope.magics.is_empty() {
        return Err(args.error("`RemoveChunk` needs `chunk`").into());
    }
    let chunks = select::chunks(&mut editor.workspace, args)?;
    if !args.allows(chunks.len()) {
        let help = "say how many with `count`, or which with `repeat`".to_owned();
        return Err(args.error(format!("{} chunks match", chunks.len())).help(help).into());
    }
    for (id, at) in chunks.into_iter().rev() {
        let files = &editor.workspace.files;
        let (chunk, edits) = (files.chunk((id, at)), &files[id].edits[at]);
        if let Some(old) = args.get(Key::Old).filter(|old| **old != Term::digest_of(chunk)) {
            let (name, found) = (chunk.name(), Term::digest_of(chunk));
            return Err(old.error(format!("{name} of {} has {found}", files[id].name())).into());
        }
        let renumbers = args.renumber && chunk.is_indexed();
        if renumbers && chunk.table().is_none() {
            let message = format!("what points into {} cannot be told", chunk.name());
            return Err(args.error(message).help("say `renumber: false`".to_owned()).into());
        }
        let (chunk_id, len) = (edits.id, edits.serials.len());
        let live = (0..len).filter(|&index| edits.is_live(index));
        for entry in live.map(|index| files.handle((id, at), index)).collect::<Vec<_>>() {
            editor.remove(args, &entry)?;
        }
        let Editor { workspace, conflicts, renumberer, .. } = &mut *editor;
        if renumbers && renumberer.is_scheduled(id, chunk_id) {
            // It goes when the patch ends, unless something still points into it.
            workspace.files[id].edits[at].is_dropped = true;
        } else {
            let reorder = Reorder::new(&workspace.files, (id, at), vec![None; len], 0..0)?;
            renumber::refuse_stale_indexes(workspace, conflicts, &args.id, &reorder)?;
            workspace.files[id].remove_chunk(at).map_err(|error| args.error(error))?;
        }
    }
    Ok(())
}
