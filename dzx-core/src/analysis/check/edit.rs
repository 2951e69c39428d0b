//! The errors that an edit causes in the files that it touches.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use rayon::prelude::*;

use super::{
    Context, Finding, Options, baseline::Files, engine, extent::Extent, file::File,
    finding::Reachability,
};
use crate::{
    Kind, Layout,
    diagnostic::{Error, Severity},
    formats::{Member, ReadOptions, layout::text},
    project::{Change, Document, PathInfo, Project, Reading, Selection, Storage, Version, overlay},
};

/// The errors that the changed layouts have and did not have before. Only the files that bear on
/// them are read. Call it before the changes are written.
///
/// # Errors
/// A modder's own rules have mistakes.
pub fn newly_caused(project: &Project, changes: &[Change]) -> Result<Vec<Finding>, Error> {
    let project = project.whole();
    let both = |change: &Change| {
        let old = parse(&project, change, &change.original, None)?;
        let mut new = parse(&project, change, &change.bytes, Some(&old.layout))?;
        new.replaces = Some(old.location.clone());
        Some((old, new))
    };
    let changed: Vec<_> = changes.iter().filter(|change| change.changes_anything()).collect();
    let mut changed: Vec<_> = match changed[..] {
        [] => return Ok(Vec::new()),
        [only] => both(only).into_iter().collect(),
        _ => changed.into_par_iter().filter_map(both).collect(),
    };
    let wanted = bearing(&changed);
    let is_wanted = |stage: &str, room| {
        wanted.get(&stage.to_lowercase()).is_some_and(|it| it.all || it.rooms.contains(&room))
    };
    let bears =
        |info: &PathInfo| info.stage.as_ref().is_some_and(|stage| is_wanted(stage, info.room));
    let mut around =
        project.versions(Reading { siblings: true, files: Some(&bears), ..Reading::default() });
    let mut extent = Extent::of(&project, &around.errors);
    let rooms =
        extent.rooms.iter().flat_map(|(stage, rooms)| rooms.iter().map(move |&room| (stage, room)));
    let unread = rooms.filter(|(stage, room)| !is_wanted(stage, Some(*room)));
    extent.passed_over = unread.map(|(stage, room)| (stage.clone(), room)).collect();

    let positions: HashMap<_, _> =
        changed.iter().enumerate().map(|(at, it)| (it.0.location.clone(), at)).collect();
    let mut others = Vec::new();
    for version in around.versions.drain(..) {
        let Some(document) = version.current() else { continue };
        match positions.get(&document.location).map(|&at| &mut changed[at]) {
            Some((old, new)) => {
                [old, new].into_iter().for_each(|it| it.set_siblings(version.siblings()))
            }
            None => others.push(Version::Kept(File::new(document.clone(), version.siblings()))),
        }
    }
    let changed = changed.into_iter().map(|(old, new)| Version::Replaced { old, new });
    new_errors(&project, &Files(changed.chain(others).collect()), &extent)
}

/// The errors of a project's texts that are packed to loose files, but for those that `previous`,
/// the output of an earlier run, has too.
///
/// # Errors
/// A modder's own rules have mistakes.
pub fn newly_packed(project: &Project, previous: Option<&Project>) -> Result<Vec<Finding>, Error> {
    let (texts, extent) = (project.only(Storage::Text), Extent::of(project, &[]));
    let added = texts.load_only(Reading::default()).documents.into_iter().map(Version::Added);
    let mut findings =
        new_errors(project, &Files::new(project, &added.collect::<Vec<_>>()), &extent)?;
    let Some(previous) = previous.filter(|_| !findings.is_empty()) else {
        // With nothing to compare with, the game's own leftovers would pass for new.
        findings.retain(|it| it.reach == Reachability::Open);
        return Ok(findings);
    };
    let previous = previous.placed_in(&texts, &Selection::default());
    let mut compared =
        overlay::compare(&texts, &previous, Reading { pairs_lone: true, ..Reading::default() });
    compared.versions.retain(|it| matches!(it, Version::Added(_) | Version::Replaced { .. }));
    new_errors(project, &Files::new(project, &compared.versions), &extent)
}

/// The errors that the added and replacing files have, and did not have before.
fn new_errors(project: &Project, files: &Files, extent: &Extent) -> Result<Vec<Finding>, Error> {
    let options = Options::default();
    let mut context = Context::new(project, &options, files.current(), extent)?;
    context
        .rules
        .values_mut()
        .for_each(|rules| rules.retain(|rule| rule.severity == Severity::Error));
    let touched =
        files.0.iter().filter(|it| !matches!(it, Version::Kept(_))).filter_map(Version::current);
    let touched: HashSet<_> = touched.map(|file| &file.location).collect();
    let mut findings = engine::run(&context).findings;
    findings.retain(|it| it.severity == Severity::Error && touched.contains(&it.location));
    if !findings.is_empty() {
        let before = engine::run(&context.with(project, files.old().collect(), extent));
        files.keep_new(&mut findings, &before.findings);
    }
    Ok(findings)
}

/// One side of a change. An edit never changes the game or kind of file.
fn parse(
    project: &Project,
    change: &Change,
    bytes: &[u8],
    before: Option<&Layout>,
) -> Option<File> {
    let (location, told) =
        (change.location.clone(), change.location.read_options(project.options()));
    let layout = if location.is_text() {
        text::read(location.path(), &text::decode(bytes), told.schemas).ok()?.layout
    } else {
        let likely_game = before.map(Layout::game).or(told.likely_game);
        let kind = before.and_then(Layout::kind).or(told.kind);
        Layout::read(bytes, &ReadOptions { likely_game, kind, ..told }).ok()?
    };
    let document = Document {
        location,
        layout,
        original: bytes.to_vec(),
        warnings: Default::default(),
        siblings: None,
    };
    Some(File::new(Arc::new(document), Arc::default()))
}

/// The files of one stage that are to be read. `None` is the stage file.
#[derive(Default)]
struct Wanted {
    all: bool,
    rooms: HashSet<Option<u8>>,
}

/// The files that can decide a new error, by stage in lower case.
fn bearing(changed: &[(File, File)]) -> HashMap<String, Wanted> {
    let mut wanted: HashMap<_, Wanted> = HashMap::new();
    for (old, new) in changed {
        if let Some(stage) = new.location.stage() {
            let own = wanted.entry(stage.to_lowercase()).or_default();
            own.all |= !new.is(Kind::Room);
            own.rooms.insert(None);
            // Its own archive is opened again only for the collision, which names exits by position.
            if exit_count(new) < exit_count(old)
                || exit_count(old).is_none() && exit_count(new).is_some()
            {
                own.rooms.insert(new.location.room());
            }
        }
        let mut known: HashSet<_> = old.exits().map(|exit| exit.entry).collect();
        for exit in new.exits().filter(|exit| !known.remove(&exit.entry)) {
            wanted
                .entry(exit.stage.to_lowercase())
                .or_default()
                .rooms
                .extend([None, exit.room.number.try_into().ok()]);
        }
    }
    wanted
}

fn exit_count(file: &File) -> Option<usize> {
    file.exit_table().map(|(place, _)| file.headers[place].count)
}
