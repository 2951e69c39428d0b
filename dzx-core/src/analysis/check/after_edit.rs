//! The errors that an edit causes in the files that it touches.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use rayon::prelude::*;

use super::{
    Finding,
    baseline::Versions,
    context::{Context, Coverage, GameRules},
    engine,
    file::{File, Spot},
    finding::Reachability,
};
use crate::{
    Kind, Layout,
    diagnostic::{Error, Severity},
    formats::{Member, MemberKind, ReadOptions, text},
    model::schema::Category,
    project::{
        Change, Document, Location, PathInfo, Project, Reading, Selection, Siblings, Storage,
        Version, overlay,
    },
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
    let changed = changes.iter().filter(|change| change.changes_anything());
    let (floors, changed): (Vec<_>, Vec<_>) =
        changed.partition(|change| change.location.member_kind() == MemberKind::Collision);
    let mut changed: Vec<_> = match changed[..] {
        [] if floors.is_empty() => return Ok(Vec::new()),
        [only] => both(only).into_iter().collect(),
        _ => changed.into_par_iter().filter_map(both).collect(),
    };
    let mut needed = needed_files(&changed);
    for (stage, room) in
        floors.iter().filter_map(|it| Some((it.location.stage()?, it.location.room())))
    {
        needed.entry(stage.to_lowercase()).or_default().rooms.extend([None, room]);
    }
    let is_needed = |stage: &str, room| {
        needed.get(&stage.to_lowercase()).is_some_and(|it| it.all || it.rooms.contains(&room))
    };
    let bears = |info: &PathInfo| info.stage.as_ref().is_some_and(|it| is_needed(it, info.room));
    // An event list is large, and no error of a layout depends on it but through a new character.
    let characters = |file: &File| file.actors(|it| it.category == Category::Character).count();
    let needs_events =
        changed.iter().any(|(old, new)| new.is(Kind::Events) || characters(new) > characters(old));
    let project = project.including(needs_events.then_some(MemberKind::Events));
    let reading = Reading { siblings: true, files: Some(&bears), ..Reading::default() };
    let around = project.versions(reading);
    let new_floors = rooms_of(&project, &floors, reading);
    let mut coverage = Coverage::of(&project, &around.errors);
    for (stage, rooms) in &coverage.rooms {
        let unread = rooms.iter().filter(|&&room| !is_needed(stage, Some(room)));
        coverage.unread.extend(unread.map(|&room| (stage.clone(), room)));
    }

    let positions: HashMap<_, _> =
        changed.iter().enumerate().map(|(at, it)| (it.0.location.clone(), at)).collect();
    let mut others = Vec::new();
    for version in around.versions {
        let Some(document) = version.current() else { continue };
        let (before, after) = (version.siblings(), new_floors.get(&document.location));
        let file = |siblings: &Arc<Siblings>| File::new(document.clone(), siblings.clone());
        match (positions.get(&document.location).map(|&at| &mut changed[at]), after) {
            (Some((old, new)), _) => {
                new.set_siblings(after.unwrap_or(&before).clone());
                old.set_siblings(before);
            }
            (None, Some(after)) => {
                others.push(Version::Replaced { old: file(&before), new: file(after) })
            }
            (None, None) => others.push(Version::Kept(file(&before))),
        }
    }
    let changed = changed.into_iter().map(|(old, new)| Version::Replaced { old, new });
    new_errors(&project, &Versions(changed.chain(others).collect()), &coverage)
}

/// The rooms whose collision these change, with what then lies beside each.
fn rooms_of(
    project: &Project,
    floors: &[&Change],
    reading: Reading,
) -> HashMap<Location, Arc<Siblings>> {
    if floors.is_empty() {
        return HashMap::new();
    }
    let place = |it: &Location| (it.stage().map(str::to_lowercase), it.room());
    let places: HashSet<_> = floors.iter().map(|change| place(&change.location)).collect();
    let after = project.with_changes(&Vec::from_iter(floors.iter().map(|&it| it.clone())));
    let rooms = after.versions(reading).versions.into_iter().filter_map(|version| {
        let location = &version.current()?.location;
        places.contains(&place(location)).then(|| (location.clone(), version.siblings()))
    });
    rooms.collect()
}

/// The errors of a project's texts that are packed to loose files, but for those that `previous`,
/// the output of an earlier run, has too.
///
/// # Errors
/// A modder's own rules have mistakes.
pub fn newly_packed(project: &Project, previous: Option<&Project>) -> Result<Vec<Finding>, Error> {
    let (texts, coverage) = (project.only(Storage::Text), Coverage::of(project, &[]));
    let added = texts.load_only(Reading::default()).documents.into_iter().map(Version::Added);
    let mut findings =
        new_errors(project, &Versions::new(project, &Vec::from_iter(added)), &coverage)?;
    let Some(previous) = previous.filter(|_| !findings.is_empty()) else {
        // With nothing to compare with, the game's own leftovers would pass for new.
        findings.retain(|it| it.reach == Reachability::Open);
        return Ok(findings);
    };
    let previous = previous.placed_in(&texts, &Selection::default());
    let mut compared =
        overlay::compare(&texts, &previous, Reading { pairs_lone: true, ..Reading::default() });
    compared.versions.retain(|it| matches!(it, Version::Added(_) | Version::Replaced { .. }));
    new_errors(project, &Versions::new(project, &compared.versions), &coverage)
}

/// The errors that the added and replacing files have, and did not have before.
fn new_errors(
    project: &Project,
    versions: &Versions,
    coverage: &Coverage,
) -> Result<Vec<Finding>, Error> {
    let mut rules = GameRules::load(project, versions.current())?;
    rules.values_mut().for_each(|game| game.rules.retain(|it| it.severity == Severity::Error));
    let check = |context: &Context| engine::run(context, &Default::default()).findings;
    let touched = versions.0.iter().filter(|it| !matches!(it, Version::Kept(_)));
    let touched: HashSet<_> = touched.filter_map(|it| Some(&it.current()?.location)).collect();
    let context = Context::new(project, coverage, &rules, versions.current());
    let mut findings = check(&context);
    findings.retain(|it| it.severity == Severity::Error && touched.contains(&it.location));
    if !findings.is_empty() {
        let before = check(&Context::new(project, coverage, &rules, versions.old()));
        versions.keep_new(&mut findings, &before);
        engine::annotate(&context, &mut findings);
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
    let location = change.location.clone();
    let told = location.read_options(project.options());
    let layout = if location.is_text() {
        text::read(location.path(), &text::decode(bytes), told.schemas).ok()?.layout
    } else {
        let likely_game = before.map(Layout::game).or(told.likely_game);
        let kind = before.and_then(Layout::kind).or(told.kind);
        Layout::read(bytes, &ReadOptions { likely_game, kind, ..told }).ok()?
    };
    let (original, warnings) = (bytes.to_vec(), Default::default());
    let document = Document { location, layout, original, warnings, siblings: None };
    Some(File::new(Arc::new(document), Arc::default()))
}

/// The files of one stage that are to be read. `None` is the stage file.
#[derive(Default)]
struct NeededFiles {
    all: bool,
    rooms: HashSet<Option<u8>>,
}

/// The files that can decide a new error, by stage in lower case.
fn needed_files(changed: &[(File, File)]) -> HashMap<String, NeededFiles> {
    let mut needed: HashMap<_, NeededFiles> = HashMap::new();
    for (old, new) in changed {
        if let Some(stage) = new.location.stage() {
            let own = needed.entry(stage.to_lowercase()).or_default();
            own.all |= !new.is(Kind::Room);
            own.rooms.insert(None);
            // Its own archive is opened again only for the collision, which names exits by position.
            let [before, after] = [old, new].map(|file| file.exit_table().map(Spot::count));
            if after < before || before.is_none() && after.is_some() {
                own.rooms.insert(new.location.room());
            }
        }
        let mut known: HashSet<_> = old.exits().map(|(spot, _)| spot.entry()).collect();
        for (_, exit) in new.exits().filter(|(spot, _)| !known.remove(&spot.entry())) {
            let target = needed.entry(exit.stage.to_lowercase()).or_default();
            target.rooms.extend([None, exit.room.number.try_into().ok()]);
        }
    }
    needed
}
