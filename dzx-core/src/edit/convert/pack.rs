//! Turns text back into binary: loose, or into the project that it came from.

use std::{path::Path, sync::Arc};

use itertools::{Itertools, izip};
use rayon::prelude::*;

use crate::{
    diagnostic::{Cause, Error, Remedy},
    edit::{diff::Diff, patch::shifts},
    files::{Contents, Plan},
    formats::{ReadOptions, binary, member, names},
    model::layout::Tally,
    project::{
        Change, Compared, Document, Loaded, Location, Project, Reading, Storage, Version, overlay,
        room_lists,
    },
};

/// A layout of a project, and the text that is to take its place.
#[derive(Debug)]
pub struct Replacement {
    /// The text.
    pub text: Arc<Document>,
    /// What is there now.
    pub old: Arc<Document>,
    /// What to write. Its two sets of bytes are equal if the text holds no edit.
    pub change: Change,
    /// How many entries the text adds, changes and removes.
    pub tally: Tally,
    /// The text holds another mesh or other assets than the target, which keeps its own.
    pub keeps_assets: bool,
}

/// Parses the layouts that are stored as text, passing over any binary ones.
pub fn texts(project: &Project) -> Loaded {
    let mut loaded = only_text(project).load_only(Reading::default());
    if loaded.documents.is_empty() && loaded.errors.is_empty() {
        loaded.errors.push(no_text(project));
    }
    loaded
}

/// The project's text, of whatever kinds it has.
pub(super) fn only_text(project: &Project) -> Project {
    project.only(Storage::Text).of_kinds(project.loose_kinds())
}

fn no_text(project: &Project) -> Error {
    match project.is_narrowed() {
        true => project.nothing_found(),
        false => project.error(Cause::refused("it is not layout text; `dzx dump` makes that")),
    }
}

/// The files for a project's [`texts`] as loose binaries: one at `path`, or a tree under it.
///
/// # Errors
/// A text cannot become bytes, or the path names an archive or a disc.
pub fn plan_packed(project: &Project, texts: &[Arc<Document>], path: &Path) -> Result<Plan, Error> {
    let (packed, notes) = room_lists::pack_texts(texts);
    let output = |(text, bytes): (&Arc<Document>, Result<_, Error>)| {
        let mut name = text.location.tree_path().to_owned();
        let usual = names::layout_extension(text.layout.game(), text.layout.kind());
        if let Some(extension) = usual.filter(|_| !names::is_member(&name)) {
            name = format!("{name}.{extension}");
        }
        Ok((name, Contents::Binary(bytes?)))
    };
    let outputs = texts.iter().zip(packed).map(output).collect::<Result<_, Error>>()?;
    Ok(Plan { notes, ..super::plan_converted(project, outputs, path)? })
}

/// Like [`plan_packed`], for one text: its bytes, and the notes about them.
///
/// # Errors
/// There is more than one text, or it cannot become bytes.
pub fn to_packed(
    project: &Project,
    texts: &[Arc<Document>],
) -> Result<(Vec<u8>, Vec<String>), Error> {
    let (packed, notes) = room_lists::pack_texts(texts);
    let [bytes] = <[_; 1]>::try_from(packed)
        .map_err(|_| project.several(texts.iter().map(|text| &text.location)))?;
    Ok((bytes?, notes))
}

/// Finds the layout of `target` that each text replaces. Only files that could hold one are read.
///
/// `allowed` turns off the checks that the last two errors below come from. Give `&[]` to keep all.
///
/// # Errors
/// There is one for each bad file, and for each text that:
/// - has no counterpart, or is of another game or kind than it;
/// - has a path that names another room or stage, unless `target` is narrowed to that
///   ([`Remedy::ConfirmTarget`]);
/// - moves or removes an entry of an indexed table while the collision or another file still points
///   at it, or while that cannot be told ([`Remedy::AllowShifts`]; only the first is reported).
pub fn pack_into(
    text: &Project,
    target: &Project,
    allowed: &[Remedy],
) -> Result<Vec<Replacement>, Vec<Error>> {
    let (placed, Compared { versions, mut errors }) = pair(&only_text(text), target);
    let (mut texts, mut olds, mut unpaired) = (Vec::new(), Vec::new(), Vec::new());
    for version in versions {
        match version {
            Version::Replaced { old, new } => {
                olds.push(old);
                texts.push(new);
            }
            Version::Added(new) => unpaired.push(new),
            Version::Kept(_) | Version::Removed(_) => {}
        }
    }
    // A damaged archive is no error if no text needs it.
    let is_in_text =
        |error: &Error| error.file.is_empty() || error.file.starts_with(&placed.name());
    errors.retain(|error| !unpaired.is_empty() || is_in_text(error));
    if errors.is_empty() && texts.is_empty() {
        errors.extend(nothing_pairs(text, target, &unpaired));
    }
    if errors.is_empty() {
        let alone =
            |text: &Document| Error::new(&text.location, Cause::no_counterpart(target.name()));
        errors.extend(unpaired.iter().map(|text| alone(text)));
    }
    let kept: Vec<_> =
        texts.iter_mut().zip(&olds).map(|(text, old)| keep_assets(text, old)).collect();
    let packed = room_lists::pack_texts(&texts).0;
    let work = izip!(texts, olds, packed, kept).collect_vec();
    let replace =
        |(text, old, bytes, keeps_assets): (Arc<Document>, _, Result<_, _>, Result<_, _>)| {
            let old = as_the_same_game(&text, old, target)?;
            if !allowed.contains(&Remedy::ConfirmTarget) {
                refuse_other_place(&text, &old.location, target)?;
            }
            let (change, keeps_assets) = (old.replace(bytes?), keeps_assets?);
            let diff = change.changes_anything().then(|| Diff::between(&old.layout, &text.layout));
            let tally = diff.map_or_else(Tally::default, |diff| diff.tally());
            Ok(Replacement { text, old, change, tally, keeps_assets })
        };
    // One file is not worth starting threads for.
    let results: Vec<Result<_, Error>> = match work.len() {
        ..=1 => work.into_iter().map(replace).collect(),
        _ => work.into_par_iter().map(replace).collect(),
    };
    let (replacements, failures): (Vec<_>, Vec<_>) = results.into_iter().partition_result();
    errors.extend(failures);
    if errors.is_empty() && !allowed.contains(&Remedy::AllowShifts) {
        let changed = replacements.iter().filter(|it| it.change.changes_anything());
        let edits = changed.map(|it| (&it.old, &*it.text)).collect_vec();
        errors.extend(shifts::check(target, &edits).err());
    }
    if errors.is_empty() { Ok(replacements) } else { Err(errors) }
}

/// Gives the text of a scene or room the assets of `old`, and says whether it had others.
fn keep_assets(text: &mut Arc<Document>, old: &Document) -> Result<bool, Error> {
    let merged = binary::with_assets_of(&text.layout, &old.layout)
        .map_err(|error| Error::new(&old.location, Cause::Format(error.into(), None)))?;
    Ok(merged.map(|layout| Arc::make_mut(text).layout = layout).is_some())
}

/// Places `new` in the binary layouts of `target`, and lays it over those.
pub(super) fn pair(new: &Project, target: &Project) -> (Project, Compared) {
    let target = target.only(Storage::Binary).of_kinds(new.included());
    // For one file, the selection says where it goes.
    let placed = new.placed_in(&target, target.selection());
    let placed = if new.is_tree() { placed.narrow(target.selection()) } else { placed };
    let reading = Reading { only_replaced: true, pairs_lone: true, ..Reading::default() };
    let compared = overlay::compare(&placed, &target, reading);
    (placed, compared)
}

/// One error for all of the texts, where there is a simpler cause than that each has no counterpart.
fn nothing_pairs(text: &Project, target: &Project, texts: &[Arc<Document>]) -> Option<Error> {
    let Some(first) = texts.first() else {
        return Some(no_text(&text.clone().narrow(target.selection())));
    };
    let found = first.layout.game();
    let wrong_game =
        |game| Error::new(&first.location, Cause::wrong_game(found, target.name(), game));
    if let Some(game) = target.disc_game().filter(|&game| game != found) {
        return Some(wrong_game(game));
    }
    let all = target.load();
    let Some(other) = all.documents.first() else { return all.errors.into_iter().next() };
    if all.documents.iter().all(|it| it.location.is_text()) {
        let why = "it is text, and a binary layout or its archive is needed here";
        return Some(target.error(Cause::refused(why)));
    }
    Some(other.layout.game()).filter(|&game| game != found).map(wrong_game)
}

/// `old`, unless it is another game's or another kind of file than `text`.
pub(super) fn as_the_same_game(
    text: &Document,
    mut old: Arc<Document>,
    target: &Project,
) -> Result<Arc<Document>, Error> {
    let game = text.layout.game();
    // Where neither names nor bytes tell the target's game, it is the text's.
    if old.layout.game() != game && old.location.likely_game().is_none() {
        let options =
            ReadOptions { likely_game: Some(game), ..old.location.read_options(target.options()) };
        let layout = member::read(&old.original, &options)
            .map_err(|cause| Error::new(&old.location, cause))?;
        Arc::make_mut(&mut old).layout = layout;
    }
    let cause = match text.layout.kind().zip(old.layout.kind()) {
        _ if old.layout.game() != game => Cause::wrong_game(game, &old.location, old.layout.game()),
        Some((found, expected)) if found != expected => Cause::refused(format!(
            "it is a {found} file, but {} is a {expected} file",
            old.location
        )),
        _ => return Ok(old),
    };
    Err(Error::new(&text.location, cause))
}

/// Refuses a text whose path names another room or stage than the target's does. A folder of text
/// may have any name, so only the game's own stages count.
fn refuse_other_place(text: &Document, old: &Location, target: &Project) -> Result<(), Error> {
    let (own, picked) = (&text.location, target.selection());
    let stage = |location: &Location| Some(&text.layout.schema().stage(location.stage()?)?.name);
    let [from, to] = match (own.room().zip(old.room()), stage(own).zip(stage(old))) {
        _ if picked.member.is_some() => return Ok(()),
        (Some((from, to)), _) if from != to && picked.room.is_none() => {
            [from, to].map(|it| format!("room {it}"))
        }
        (_, Some((from, to))) if from != to && picked.stage.is_none() => [from.clone(), to.clone()],
        _ => return Ok(()),
    };
    let why = format!("its path says that it is {from}, and it would replace {old}, which is {to}");
    Err(Error::new(own, Cause::needs(why, Remedy::ConfirmTarget)))
}
