//! The files of a game before and after a mod, and the findings that only the mod has.

use std::{collections::HashMap, sync::Arc};

use rayon::prelude::*;

use super::{Finding, Unchecked, file::File};
use crate::{
    analysis::matching::{EntryPos, Pairs},
    project::{Document, Location, Project, Version},
};

pub(super) struct Files(pub Vec<Version<File>>);

impl Files {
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
    pub fn doubts(&self) -> impl Iterator<Item = Unchecked> {
        const STRAY: &str = "a layout against the baseline: its path does not tell its stage, so it was checked alone";
        const LOOSE: &str = "whether findings about an archive's other members are new: the baseline has only the layout";
        let is_loose = |file: &File| file.siblings.archive.is_none();
        self.0.iter().filter_map(move |version| match version {
            Version::Added(new) if new.is_stray => Some(Unchecked::new(new, STRAY)),
            Version::Replaced { old, new } if is_loose(old) && !is_loose(new) => {
                Some(Unchecked::new(new, LOOSE))
            }
            _ => None,
        })
    }

    /// Drops each finding that has a counterpart among `old`: the same fault in the same entry,
    /// wherever that entry has moved.
    pub fn keep_new(&self, findings: &mut Vec<Finding>, old: &[Finding]) {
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

        let partners = self.0.iter().filter_map(|version| match version {
            Version::Replaced { old, new } => Some((&new.location, (new, old))),
            _ => None,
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
}
