//! Edits that a patch makes, since they reach beyond the entry at the cursor.

use std::{
    ops::Range,
    path::{Path, PathBuf},
};

use super::source::{FileEdit, FileSpan, Source, without_bom};
use crate::{
    Layout,
    diagnostic::Error,
    edit::patch::{self, Action, Applied, Key, Patch, Step},
    files::{Stamp, slashed},
    formats::text,
    project::source as mod_source,
    syntax::tree::Term,
};

/// Removes entries of an indexed chunk from `text`, which stands for the open file, and renumbers what
/// points at the later ones. It gives the edits, or why that cannot be done.
pub(super) fn remove(
    source: &Source,
    text: &str,
    chunk: usize,
    entries: Range<usize>,
) -> Option<Result<Vec<FileEdit>, String>> {
    if let Some(path) = unsound_neighbour(source) {
        let name = path.file_name().unwrap_or_default().display();
        return Some(Err(format!("the open {name} may point at it, and has mistakes")));
    }
    let steps = entries.map(|index| step(source, Action::Remove, (chunk, index)));
    let applied = run(source, text, &steps.collect::<Option<Vec<_>>>()?)?;
    let folder = format!("{}/", slashed(source.snapshot?.unpatched.path()));
    let edits = applied.map_err(first_line).and_then(|applied| edits(source, applied));
    Some(edits.map_err(|why| why.replace(&folder, "")))
}

/// Another open file of the stage, whose mistakes may hide a reference.
fn unsound_neighbour<'a>(source: &Source<'a>) -> Option<&'a Path> {
    let (locations, stage) = (&source.snapshot?.locations, source.location()?.stage());
    let others = source.buffers.iter().filter(|it| it.0 != source.path);
    let mut unsound = others.filter(|it| !it.1.reading.errors.is_empty()).map(|it| &**it.0);
    unsound.find(|&path| locations.get(path).is_some_and(|it| it.stage() == stage))
}

/// Lists the code, archives and objects that an actor needs, as a patch does for one that it places.
/// It gives their names and the edits, if any were missing.
pub(super) fn list_needs(
    source: &Source,
    entry: (usize, usize),
) -> Option<(Vec<String>, Vec<FileEdit>)> {
    let (chunk, index) = entry;
    let actor = source.buffer.layout()?.chunks().get(chunk)?.table()?.entry(index).ok();
    actor.filter(|it| it.actor().is_some())?;
    let steps = [
        step(source, Action::Copy, entry)?.with(Key::Label, "copy"),
        Step::new(Action::Remove).with(Key::Where, Term::call("Label", ["copy".into()])),
    ];
    let applied = run(source, source.buffer.text(), &steps)?.ok()?;
    let own = source.buffer.layout()?.chunks()[chunk].magic();
    let listed = applied.choices.iter().filter(|it| it.chunk != own);
    let names =
        listed.map(|it| format!("{} in {}", it.value, it.chunk.to_string().trim_end())).collect();
    Some((names, edits(source, applied).ok()?)).filter(|it| !it.1.is_empty())
}

/// A step that selects one entry of the open file.
fn step(source: &Source, action: Action, (place, index): (usize, usize)) -> Option<Step> {
    let (location, chunks) = (source.location()?, source.buffer.layout().map(Layout::chunks)?);
    let chunk = chunks.get(place)?;
    let repeat = chunks[..place]
        .iter()
        .filter(|it| (it.magic(), it.layer()) == (chunk.magic(), chunk.layer()));
    let mut step = Step::new(action);
    if source.snapshot?.unpatched.is_tree() {
        step = location.stage().into_iter().fold(step, |step, stage| step.with(Key::Stage, stage));
        step = step.with(Key::Member, location.tree_path());
    }
    let step = step.with(Key::Chunk, chunk.base().value()).with(Key::Layer, chunk.layer());
    Some(
        step.with(Key::Repeat, repeat.count())
            .with(Key::Where, Term::fields([("index", index.into())])),
    )
}

fn run(source: &Source, text: &str, steps: &[Step]) -> Option<Result<Applied, Error>> {
    let project = &source.snapshot?.unpatched;
    let folder = if project.is_tree() { project.path() } else { source.path.parent()? };
    let project =
        project.with_unsaved([(slashed(source.path.strip_prefix(folder).ok()?), text.into())]);
    let patch = Patch::new(source.buffer.layout()?.game(), steps, &[]).ok()?;
    Some(patch::apply(&project, &[patch], &Default::default()))
}

fn first_line(error: Error) -> String {
    let first = error.diagnostics().and_then(|all| all.iter().next());
    first.map_or_else(|| error.to_string(), |it| it.message.clone())
}

fn edits(source: &Source, applied: Applied) -> Result<Vec<FileEdit>, String> {
    let mut edits = Vec::new();
    for crate::project::Change { location, original, bytes } in
        applied.edits.into_iter().map(|it| it.change)
    {
        let project = source.snapshot.map(|it| &it.unpatched).filter(|it| it.gains_text(&location));
        if let Some(project) = project {
            // The mod gains a file that only the game had.
            let new =
                mod_source::to_text(project, &location, &bytes, &original).map_err(first_line)?;
            let path = PathBuf::from(project.stored_path(&location));
            // Some editors empty a file that they are told to create.
            if Stamp::of(&path).is_some() {
                return Err(format!("{} has just been written; try again", slashed(&path)));
            }
            edits.push(FileEdit {
                old: FileSpan { path, text: "".into(), span: 0..0 },
                new,
                creates: true,
            });
            continue;
        }
        let (path, buffer) = source
            .text_of(&location)
            .ok_or(format!("{location} would change too, and is not text"))?;
        if path != source.path && text::decode(&original) != without_bom(buffer.text()) {
            return Err(format!("{location} would change too; mend its mistakes and save it"));
        }
        edits.extend(FileEdit::between(&path, buffer.reading.text.clone(), &text::decode(&bytes)));
    }
    Ok(edits)
}
