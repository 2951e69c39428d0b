//! The errors that an edit causes in the files that it touches.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::{
    Context, Finding, Options,
    baseline::keep_new,
    engine,
    file::{Beside, File},
    load::{Extent, Loader},
};
use crate::{
    Kind, Layout,
    diagnostic::{Diagnostics, Severity},
    formats::layout::{binary, text},
    project::source::{Change, Document, Location, Pairing, Selection, Source},
};

/// The errors that the changed layouts have and did not have before. Of `source`, only the files
/// that bear on them are read. Call it before the changes are written.
///
/// # Errors
/// A modder's own rules have mistakes.
pub fn newly_caused(source: &Source, changes: &[Change]) -> Result<Vec<Finding>, Diagnostics> {
    let source = source.clone().narrow(&Selection::default());
    let changed = changes.par_iter().filter(|change| change.changes_anything());
    let both = |it: &Change| {
        let old = parse(&source, &it.location, &it.original, None)?;
        parse(&source, &it.location, &it.bytes, Some(&old.layout)).map(|new| (old, new))
    };
    let (mut old, mut new): (Vec<_>, Vec<_>) = changed.filter_map(both).unzip();
    if new.is_empty() {
        return Ok(Vec::new());
    }

    let (loader, wanted) = (Loader::default(), bearing(&old, &new));
    let is_wanted = |stage: &str, room| {
        wanted.get(&stage.to_lowercase()).is_some_and(|it| it.all || it.rooms.contains(&room))
    };
    let results = source.scan_places(is_wanted, |found| loader.read(found));
    let mut around = loader.finish(&source, results)?;
    let rooms = around
        .extent
        .rooms
        .iter()
        .flat_map(|(stage, rooms)| rooms.iter().map(move |&room| (stage, room)));
    around.extent.passed_over = rooms
        .filter(|(stage, room)| !is_wanted(stage, Some(*room)))
        .map(|(stage, room)| (stage.clone(), room))
        .collect();
    let places: HashMap<_, _> =
        old.iter().enumerate().map(|(place, file)| (file.location.clone(), place)).collect();
    around.files.retain(|file| {
        places.get(&file.location).map(|&place| old[place].beside = file.beside.clone()).is_none()
    });
    new.iter_mut().zip(&old).for_each(|(new, old)| new.take_place_of(old));
    errors_between(&source, &old, &new, &around.files, &around.extent)
}

/// The errors of texts that are packed to loose files, but for those that `previous`, the output of
/// an earlier run, has too.
///
/// # Errors
/// A modder's own rules have mistakes.
pub fn newly_packed(
    source: &Source,
    texts: &[Document],
    previous: Option<&Source>,
) -> Result<Vec<Finding>, Diagnostics> {
    let file = |it: &Document| {
        File::new(
            it.location.clone(),
            it.layout.clone(),
            it.text().map(Into::into),
            Beside::default(),
        )
    };
    let (mut new, extent): (Vec<_>, _) =
        (texts.iter().map(file).collect(), Extent::of(source, &[]));
    let findings = errors_between(source, &[], &new, &[], &extent)?;
    let Some(previous) = previous.filter(|_| !findings.is_empty()) else { return Ok(findings) };

    let mut old: Vec<_> = previous.load().documents.iter().map(file).collect();
    let olds = || old.iter().map(|it| &it.location);
    let pairing = Pairing::new(olds());
    let alone = |text| (texts.len() == 1).then(|| previous.only_fit(text, olds()))?;
    let partners: Vec<_> =
        texts.iter().map(|text| pairing.find(&text.location).or_else(|| alone(text))).collect();
    for (new, partner) in
        new.iter_mut().zip(partners).filter_map(|(new, partner)| Some((new, partner?)))
    {
        old[partner].address = new.address.clone();
        new.take_place_of(&old[partner]);
    }
    errors_between(source, &old, &new, &[], &extent)
}

fn errors_between(
    source: &Source,
    old: &[File],
    new: &[File],
    around: &[File],
    extent: &Extent,
) -> Result<Vec<Finding>, Diagnostics> {
    let options = Options::default();
    let mut context = Context::new(source, &options, new.iter().chain(around), extent)?;
    context
        .rules
        .values_mut()
        .for_each(|rules| rules.retain(|rule| rule.severity == Severity::Error));
    let touched: HashSet<_> = new.iter().map(|file| &file.location).collect();
    let mut findings = engine::run(&context).findings;
    findings.retain(|it| it.severity == Severity::Error && touched.contains(&it.location));
    if !findings.is_empty() {
        let before = engine::run(&context.with(old.iter().chain(around).collect(), extent));
        keep_new(&mut findings, &before.findings, new, old);
    }
    Ok(findings)
}

/// A layout as it is stored at `location`. An edit never changes the game or kind of file.
fn parse(
    source: &Source,
    location: &Location,
    bytes: &[u8],
    before: Option<&Layout>,
) -> Option<File> {
    let schemas = source.options().schemas;
    let text = location.is_text().then(|| text::decode(bytes).into_owned());
    let layout = match &text {
        Some(text) => text::read(location.path(), text, schemas).ok()?.layout,
        None => {
            let likely_game = before.map(Layout::game).or(location.likely_game());
            let kind = before.and_then(Layout::kind).or(location.kind());
            binary::read(
                bytes,
                &binary::Options { schemas, game: source.options().game, likely_game, kind },
            )
            .ok()?
        }
    };
    Some(File::new(location.clone(), layout, text, Beside::default()))
}

/// The files of one stage that are to be read. `None` is the stage file.
#[derive(Default)]
struct Wanted {
    all: bool,
    rooms: HashSet<Option<u8>>,
}

/// The files that can decide a new error, by stage in lower case.
fn bearing(old: &[File], new: &[File]) -> HashMap<String, Wanted> {
    let mut wanted: HashMap<_, Wanted> = HashMap::new();
    for (old, new) in old.iter().zip(new) {
        if let Some(stage) = &new.address.stage {
            let own = wanted.entry(stage.to_lowercase()).or_default();
            own.all |= !new.is(Kind::Room);
            own.rooms.insert(None);
            // Its own archive is opened again only for the collision, which names exits by position.
            if exit_count(new) < exit_count(old)
                || exit_count(old).is_none() && exit_count(new).is_some()
            {
                own.rooms.insert(new.address.room);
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
