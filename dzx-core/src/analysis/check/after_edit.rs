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
    engine, events,
    file::{File, Spot},
    finding::Reachability,
};
use crate::{
    Kind, Layout,
    diagnostic::{Error, Severity},
    formats::{MemberKind, ReadOptions, member, text},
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
    newly_caused_by(project, changes.iter().map(|change| (change, None)).collect())
}

/// The same, where the caller may have the old and the new layout of a change, already parsed.
pub(crate) fn newly_caused_by(
    project: &Project,
    mut changes: Vec<(&Change, Option<[Layout; 2]>)>,
) -> Result<Vec<Finding>, Error> {
    let project = project.whole();
    let both = |(change, parsed): (&Change, Option<[Layout; 2]>)| {
        let [old, new] = parsed.or_else(|| {
            let old = parse(&project, change, &change.original, None)?;
            let new = parse(&project, change, &change.bytes, Some(&old))?;
            Some([old, new])
        })?;
        let file = |layout, bytes: &[u8]| {
            let (location, original) = (change.location.clone(), bytes.to_vec());
            let warnings = Default::default();
            let document = Document { location, layout, original, warnings, siblings: None };
            File::new(Arc::new(document), Arc::default())
        };
        let (old, mut new) = (file(old, &change.original), file(new, &change.bytes));
        new.replaces = Some(old.location.clone());
        Some((old, new))
    };
    changes.retain(|it| it.0.changes_anything());
    let floors = changes.extract_if(.., |it| it.0.location.member_kind() == MemberKind::Collision);
    let floors = Vec::from_iter(floors.map(|it| it.0));
    let mut changed: Vec<_> = match changes.len() {
        0 if floors.is_empty() => return Ok(Vec::new()),
        ..=1 => changes.into_iter().filter_map(both).collect(),
        _ => changes.into_par_iter().filter_map(both).collect(),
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
    // An event list is large, so it is read only for the layouts that ask more of it.
    let stage_of = |it: &Location| it.stage().map(str::to_lowercase);
    let with_events =
        changed.iter().filter(|(old, new)| new.is(Kind::Events) || events::asks_for_more(old, new));
    let with_events: HashSet<_> = with_events.map(|it| stage_of(&it.1.location)).collect();
    let reading = Reading { siblings: true, files: Some(&bears), ..Reading::default() };
    let mut around = project.versions(reading);
    if !with_events.is_empty() && !project.included().any(|kind| kind == MemberKind::Events) {
        let has_events = |info: &PathInfo| {
            bears(info) && with_events.contains(&info.stage.as_deref().map(str::to_lowercase))
        };
        let reading = Reading { files: Some(&has_events), ..Reading::default() };
        let lists = project.of_kinds([MemberKind::Events]).versions(reading);
        around.versions.extend(lists.versions);
        around.errors.extend(lists.errors);
    }
    let new_floors = rooms_of(&project, &floors, reading);
    let mut coverage = Coverage::of(&project, &around.errors);
    for (stage, rooms) in &coverage.rooms {
        let unread = rooms.iter().filter(|&&room| !is_needed(stage, Some(room)));
        coverage.unread.extend(unread.map(|&room| (stage.clone(), room)));
    }

    let positions: HashMap<_, _> =
        changed.iter().enumerate().map(|(at, it)| (it.0.location.clone(), at)).collect();
    let with_lost_event = changed.iter().filter(|(old, new)| events::loses_one(old, new));
    let with_lost_event: HashSet<_> = with_lost_event.map(|it| stage_of(&it.1.location)).collect();
    let mut others = Vec::new();
    for version in around.versions {
        let Some(document) = version.current() else { continue };
        let (before, after) = (version.siblings(), new_floors.get(&document.location));
        let after =
            after.or(with_lost_event.contains(&stage_of(&document.location)).then_some(&before));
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
    let touched = || versions.0.iter().filter(|it| !matches!(it, Version::Kept(_)));
    let mut context = Context::new(project, coverage, &rules, versions.current());
    context.only = Some(touched().filter_map(|it| Some(&it.current()?.location)).collect());
    let mut findings = check(&context);
    let is_touched = |it: &Finding| context.only.iter().any(|only| only.contains(&it.location));
    findings.retain(|it| it.severity == Severity::Error && is_touched(it));
    if !findings.is_empty() {
        let faulty: HashSet<_> = findings.iter().map(|it| it.location.clone()).collect();
        let is_faulty =
            |it: &&Version<File>| it.current().is_some_and(|it| faulty.contains(&it.location));
        let mut before = Context::new(project, coverage, &rules, versions.old());
        before.only =
            Some(touched().filter(is_faulty).filter_map(|it| Some(&it.old()?.location)).collect());
        let before = check(&before);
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
) -> Option<Layout> {
    let location = &change.location;
    let told = location.read_options(project.options());
    if location.is_text() {
        return Some(text::read(location.path(), &text::decode(bytes), told.schemas).ok()?.layout);
    }
    let likely_game = before.map(Layout::game).or(told.likely_game);
    let kind = before.and_then(Layout::kind).or(told.kind);
    member::read(bytes, &ReadOptions { likely_game, kind, ..told }).ok()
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
