//! The files of a game before and after a mod, and the findings that only the mod has.

use std::{
    cell::LazyCell,
    collections::{HashMap, HashSet},
    sync::Arc,
};

use itertools::Itertools;
use rayon::prelude::*;

use super::{Finding, file::File};
use crate::{
    analysis::matching::{EntryPos, Pairs},
    model::{layout::Entry, schema::Magic},
    project::{Document, Location, Project, Version},
};

/// Each file, with what the baseline has in its place.
pub(super) struct Versions(pub Vec<Version<File>>);

impl Versions {
    pub fn new(project: &Project, versions: &[Version]) -> Self {
        let prepare = |version: &Version| {
            let old = |old: &Arc<Document>| {
                File::new(old.clone(), old.siblings.clone().unwrap_or_default())
            };
            let new = |new: &Arc<Document>| {
                let mut file = File::new(new.clone(), version.siblings());
                file.replaces = version.old().map(|old| old.location.clone());
                file.is_stray = project.is_unplaced() && file.replaces.is_none();
                file
            };
            match version {
                Version::Kept(kept) => Version::Kept(old(kept)),
                Version::Removed(removed) => Version::Removed(old(removed)),
                Version::Added(added) => Version::Added(new(added)),
                Version::Replaced { old: before, new: after } => {
                    Version::Replaced { old: old(before), new: new(after) }
                }
            }
        };
        // A few files are not worth starting threads for.
        Self(if versions.len() <= 4 {
            versions.iter().map(prepare).collect()
        } else {
            versions.par_iter().map(prepare).collect()
        })
    }

    pub fn old(&self) -> impl Iterator<Item = &File> {
        self.0.iter().filter_map(Version::old)
    }

    /// In the game's order, so that a fault among several entries is blamed on the same ones.
    pub fn current(&self) -> impl Iterator<Item = &File> {
        self.0.iter().filter_map(Version::current)
    }

    /// What the baseline cannot tell about the mod's files.
    pub fn unchecked(&self) -> impl Iterator<Item = (&File, &'static str)> {
        const STRAY: &str = "a layout against the baseline: its path does not tell its stage, so it was checked alone";
        const LOOSE: &str = "whether findings about an archive's other members are new: the baseline has only the layout";
        let is_loose = |file: &File| file.siblings.archive.is_none();
        self.0.iter().filter_map(move |version| match version {
            Version::Added(new) if new.is_stray => Some((new, STRAY)),
            Version::Replaced { old, new } if is_loose(old) && !is_loose(new) => Some((new, LOOSE)),
            _ => None,
        })
    }

    /// Drops each finding that has a counterpart among `old`: the same fault in the same entry,
    /// wherever that entry has moved.
    pub fn keep_new(&self, findings: &mut Vec<Finding>, old: &[Finding]) {
        let key = |it: &Finding, location: &Location, entry: Option<EntryPos>| {
            let place = (location.clone(), entry.ok_or((it.chunk, it.layer)), it.field);
            (it.rule.code.clone(), it.severity, place, it.detail.clone())
        };
        let entry = |it: &Finding| Some(EntryPos { chunk: it.chunk_place?, index: it.index? });
        let mut known = old.iter().counts_by(|it| key(it, &it.location, entry(it)));

        let mut replaced = HashMap::new();
        for version in &self.0 {
            if let Version::Replaced { old, new } = version {
                let pairs = LazyCell::new(|| Pairs::between(&old.layout, &new.layout));
                replaced.insert(&new.location, (old, new, pairs));
            }
        }
        // Pairing is slow. It is not needed for a fault that the game lacks, or has in just such an entry.
        let fault = |it: &Finding| (it.rule.code.clone(), it.field, it.detail.clone());
        let faults: HashSet<_> = old.iter().map(fault).collect();
        let files: HashMap<_, _> = replaced.values().map(|it| (&it.0.location, it.0)).collect();
        let alike = old.iter().filter_map(|it| {
            let (file, at) = (*files.get(&it.location)?, entry(it)?);
            Some(((&it.location, fault(it), contents(file, at)?), at))
        });
        let alike = alike.into_group_map();
        findings.retain(|finding| {
            if !faults.contains(&fault(finding)) {
                return true;
            }
            let former = match (replaced.get(&finding.location), entry(finding)) {
                (None, entry) => key(finding, &finding.location, entry),
                (Some((old, ..)), None) => key(finding, &old.location, None),
                (Some((old, new, pairs)), Some(at)) => {
                    let same = contents(new, at)
                        .and_then(|it| alike.get(&(&old.location, fault(finding), it)));
                    let only = same.and_then(|all| all.iter().copied().all_equal_value().ok());
                    let Some(at) = only.or_else(|| pairs.old_of(at)) else { return true };
                    key(finding, &old.location, Some(at))
                }
            };
            known.get_mut(&former).filter(|count| **count > 0).map(|count| *count -= 1).is_none()
        });
    }
}

/// An entry, with the magic and the layer of its chunk.
fn contents(file: &File, at: EntryPos) -> Option<(Magic, Option<u8>, Entry<'_>)> {
    let chunk = file.layout.chunks().get(at.chunk)?;
    Some((chunk.magic(), chunk.layer(), chunk.table()?.entry(at.index).ok()?))
}
