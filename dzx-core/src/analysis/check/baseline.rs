//! Lays a mod over its original, and keeps the findings that the original does not have.

use std::collections::{HashMap, HashSet};

use super::{
    Context, Finding, Options, Report, Unchecked, engine,
    file::{Address, File},
    load::Loaded,
    placing::{Placing, place},
};
use crate::{
    Layout,
    analysis::matching::{EntryPos, Pairs},
    diagnostic::Diagnostics,
    project::source::{Location, Source},
};

pub(super) fn compare(
    source: &Source,
    options: &Options,
    changed: &mut Loaded,
    original: &Loaded,
    is_selected: impl Fn(&Location) -> bool,
) -> Result<Report, Diagnostics> {
    fn side(loaded: &Loaded) -> Vec<(&Location, &Layout)> {
        loaded.files.iter().map(|file| (&file.location, &file.layout)).collect()
    }
    let placings = match place(source, &side(changed), &side(original), is_selected) {
        Ok(placings) => placings,
        Err(error) => {
            changed.errors.push(error);
            return Ok(Report::default());
        }
    };
    let (mut taken, mut left_out) = (HashSet::new(), Vec::new());
    for (mut file, placing) in std::mem::take(&mut changed.files).into_iter().zip(placings) {
        let mut leave_out = |what: &str| {
            left_out.push(Unchecked { location: file.location.clone(), what: what.into() });
        };
        match placing {
            Placing::Ambiguous => {
                leave_out("anything: the baseline has it several times; give one copy of the game");
                continue;
            }
            Placing::Replaces(partner) if !taken.insert(partner) => {
                leave_out("anything: an earlier file of the source replaces the same original");
                continue;
            }
            Placing::Replaces(partner) => file.take_place_of(&original.files[partner]),
            Placing::Joins(home) => {
                file.address =
                    Address { room: file.address.room, ..original.files[home].address.clone() }
            }
            Placing::New => {}
            Placing::Stray => file.address.is_stray = true,
        }
        changed.files.push(file);
    }
    let mut files: Vec<_> = changed.files.iter().collect();
    let changed_places: HashSet<_> = files.iter().map(|file| &file.location).collect();
    // A whole game stands alone, so that a file which it has lost is missed.
    if !changed.extent.is_whole_game
        || !original.extent.is_whole_game
        || changed.files.iter().all(|file| file.location.member().is_none())
    {
        let replaced: HashSet<_> = files.iter().filter_map(|it| it.replaces.as_ref()).collect();
        files.extend(original.files.iter().filter(|file| !replaced.contains(&file.location)));
        changed.extent.add(&original.extent);
    }

    // In the original's order, so that a fault among several entries is blamed on the same ones.
    files.sort_by_key(|file| {
        (
            file.replaces.is_none() && changed_places.contains(&file.location),
            file.replaces.as_ref().unwrap_or(&file.location),
        )
    });

    let mut after = Context::new(source, options, files.into_iter(), &changed.extent)?;
    let before = after.with(original.files.iter().collect(), &original.extent);
    after.original = Some(&before);
    let (old, mut report) = rayon::join(|| engine::run(&before), || engine::run(&after));
    keep_new(&mut report.findings, &old.findings, &changed.files, &original.files);
    report.unchecked.append(&mut left_out);
    let originals: HashMap<_, _> = original.files.iter().map(|it| (&it.location, it)).collect();
    for file in &changed.files {
        let old = file.replaces.as_ref().and_then(|it| originals.get(it));
        let what = if file.address.is_stray {
            "a layout against the baseline: its path does not tell its stage, so it was checked alone"
        } else if old.is_some_and(|it| it.beside.archive.is_none()) && file.beside.archive.is_some()
        {
            "whether findings about an archive's other members are new: the baseline has only the layout"
        } else {
            continue;
        };
        report.unchecked.push(Unchecked { location: file.location.clone(), what: what.into() });
    }
    Ok(report)
}

impl File {
    /// A loose layout or a text goes into its original's archive, and has what that has.
    pub(super) fn take_place_of(&mut self, original: &File) {
        self.replaces = Some(original.location.clone());
        if original.address.stage.is_some() || self.address.stage.is_none() {
            self.address = original.address.clone();
        }
        if self.beside.archive.is_none() {
            let (own, old) = (&mut self.beside, original.beside.clone());
            own.surfaces = own.surfaces.take().or(old.surfaces);
            own.plc = own.plc.take().or(old.plc);
            own.events = own.events.take().or(old.events);
            own.archive = old.archive;
        }
    }
}

/// Drops each finding that has a counterpart among `old`: the same fault in the same entry,
/// wherever that entry has moved.
pub(super) fn keep_new(
    findings: &mut Vec<Finding>,
    old: &[Finding],
    changed: &[File],
    originals: &[File],
) {
    let key = |it: &Finding, location: &Location, spot: Option<EntryPos>| {
        let chunk = spot.is_none().then_some((it.chunk, it.layer));
        (
            it.rule.code.clone(),
            it.severity,
            location.clone(),
            chunk,
            spot,
            it.field,
            it.detail.clone(),
        )
    };
    let spot = |it: &Finding| Some(EntryPos { chunk: it.chunk_place?, index: it.index? });
    let mut known: HashMap<_, usize> = HashMap::new();
    old.iter().for_each(|it| *known.entry(key(it, &it.location, spot(it))).or_default() += 1);

    let originals: HashMap<_, _> = originals.iter().map(|file| (&file.location, file)).collect();
    let partners = changed.iter().filter_map(|file| {
        Some((&file.location, (file, *originals.get(file.replaces.as_ref()?)?)))
    });
    let (partners, mut pairs): (HashMap<_, _>, HashMap<_, _>) =
        (partners.collect(), HashMap::new());
    findings.retain(|finding| {
        let former = match (partners.get(&finding.location), spot(finding)) {
            (None, spot) => key(finding, &finding.location, spot),
            (Some((_, old)), None) => key(finding, &old.location, None),
            (Some((new, old)), Some(spot)) => {
                let pairs = pairs
                    .entry(&new.location)
                    .or_insert_with(|| Pairs::between(&old.layout, &new.layout));
                let Some(spot) = pairs.old_of(spot) else { return true };
                key(finding, &old.location, Some(spot))
            }
        };
        known.get_mut(&former).filter(|count| **count > 0).map(|count| *count -= 1).is_none()
    });
}
