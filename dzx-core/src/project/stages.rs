//! The stages that layouts and files belong to, told from their paths alone.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::Location;
use crate::{
    Game, Kind,
    formats::{MemberKind, names},
};

/// The layouts of one stage.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct StageGroup {
    /// Which copy of the game it is in, from 0, where a folder holds several.
    pub copy: usize,
    /// Positions among the layouts given to [`stages()`], in order.
    pub layouts: Vec<usize>,
}

/// Sorts layouts into stages, in the order of each one's first layout.
///
/// A stage's files may lie in several folders. Folders are one copy of the game until they repeat
/// a file, as an original and its mod do. Where no stage is told, archives such as `Stage.arc` and
/// `Room0.arc` go with those of their folder, and any other file stands alone.
pub(crate) fn stages<'a>(
    layouts: impl IntoIterator<Item = (&'a Location, Game)>,
) -> Vec<StageGroup> {
    let layouts: Vec<_> = layouts.into_iter().collect();
    let copies = copies(&layouts);
    let (mut groups, mut known) = (Vec::new(), HashMap::new());
    for (index, &(location, game)) in layouts.iter().enumerate() {
        let copy = copies[root(location)];
        let home = match (location.stage(), location.0.info.height) {
            (Some(_), _) => "",
            (None, Some(_)) => root(location),
            (None, None) if is_loose_collision(location) => names::home(location.path()),
            (None, None) => location.outer_path(),
        };
        let key = (game, copy, location.stage().map(str::to_lowercase), home);
        let group = *known.entry(key).or_insert(groups.len());
        if group == groups.len() {
            groups.push(StageGroup { copy, layouts: Vec::new() });
        }
        groups[group].layouts.push(index);
    }
    groups
}

/// A KCL goes with the PLC beside it, wherever the two lie.
fn is_loose_collision(location: &Location) -> bool {
    location.member().is_none() && location.member_kind() == MemberKind::Collision
}

/// The folders of its tree path that lie above its stage.
fn root(location: &Location) -> &str {
    let path = location.tree_path();
    let slash = path.rmatch_indices('/').nth(location.0.info.height.unwrap_or(0));
    slash.map_or("", |(end, _)| &path[..end])
}

/// The copy of each root: of those that have none of its files, the one that lies nearest.
fn copies<'a>(layouts: &[(&'a Location, Game)]) -> HashMap<&'a str, usize> {
    let mut roots: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for &(location, game) in layouts {
        // One game may have a map file twice.
        let identity = location.identity().filter(|_| location.kind() != Some(Kind::Map));
        roots.entry(root(location)).or_default().extend(identity.map(|it| (game, it)));
    }
    let mut roots = Vec::from_iter(roots);
    roots.sort_by_key(|(_, files)| files.is_empty());

    let mut copies: Vec<(Vec<&str>, HashSet<_>)> = Vec::new();
    let assign = |(root, files): (&'a str, Vec<_>)| {
        let shared = |other: &&str| {
            root.split('/').zip(other.split('/')).take_while(|(own, other)| own == other).count()
        };
        let is_free = |&copy: &usize| !files.iter().any(|file| copies[copy].1.contains(file));
        let free: Vec<_> = (0..copies.len()).rev().filter(is_free).collect();
        let nearest = match free[..] {
            [only] => Some(only),
            _ => free.into_iter().max_by_key(|&copy| copies[copy].0.iter().map(shared).max()),
        };
        let copy = nearest.unwrap_or(copies.len());
        copies.resize_with(copies.len().max(copy + 1), Default::default);
        copies[copy].0.push(root);
        copies[copy].1.extend(files);
        (root, copy)
    };
    roots.into_iter().map(assign).collect()
}
