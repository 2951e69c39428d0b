//! Lays the layouts of a mod over those of its game. Every command sees a mod through this.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use rayon::prelude::*;

use super::{
    Document, Filter, Loaded, Location, Project, Siblings, cache,
    index::GameFile,
    mount::Mount,
    pairing::{Pairing, only_fit},
    path_info::PathInfo,
    scan::Results,
    whole_game::is_whole,
};
use crate::{
    diagnostic::{Cause, Error, Remedy},
    formats::names,
};

/// What becomes of one layout when a mod is laid over its game.
pub(crate) enum Version<T = Arc<Document>> {
    /// The game's, which the mod leaves alone.
    Kept(T),
    Added(T),
    Replaced {
        old: T,
        new: T,
    },
    /// The game's, which the mod's version of its archive or of the whole game lacks.
    Removed(T),
}

/// The layouts of a game with a mod over it, in the game's order and then the mod's.
pub(crate) struct Compared<T = Arc<Document>> {
    pub versions: Vec<Version<T>>,
    pub errors: Vec<Error>,
}

/// What to load.
#[derive(Clone, Copy, Default)]
pub(crate) struct Reading<'a> {
    /// Fills in each document's [`Siblings`].
    pub siblings: bool,
    /// With those, a collision file that lies with no room is a document too.
    pub lone_collision: bool,
    /// Of the game, only the files that may hold what the mod replaces.
    pub only_replaced: bool,
    /// Two lone layouts go together even if their paths name different rooms.
    pub pairs_lone: bool,
    /// Only the files whose names pass this test. A lone file always does.
    pub files: Option<&'a (dyn Fn(&PathInfo) -> bool + Sync)>,
}

type Wanted<'a> = &'a (dyn Fn(&Mount, &GameFile) -> bool + Sync);
/// Reads the selected layouts of the file at a position of a mount.
type Read<'a, T> = &'a (dyn Fn(&Mount, usize, &Filter) -> Results<T> + Sync);

impl<T> Version<T> {
    /// What the game has without the mod.
    pub fn old(&self) -> Option<&T> {
        match self {
            Self::Kept(old) | Self::Replaced { old, .. } | Self::Removed(old) => Some(old),
            Self::Added(_) => None,
        }
    }

    /// What the game has with the mod.
    pub fn current(&self) -> Option<&T> {
        match self {
            Self::Kept(new) | Self::Added(new) | Self::Replaced { new, .. } => Some(new),
            Self::Removed(_) => None,
        }
    }

    /// What it becomes if the mod has `new` in its place.
    pub(super) fn edited(self, new: T) -> Self {
        match self {
            Self::Added(_) => Self::Added(new),
            Self::Kept(old) | Self::Replaced { old, .. } | Self::Removed(old) => {
                Self::Replaced { old, new }
            }
        }
    }

    fn into_current(self) -> Option<T> {
        match self {
            Self::Kept(new) | Self::Added(new) | Self::Replaced { new, .. } => Some(new),
            Self::Removed(_) => None,
        }
    }

    fn map<U>(self, map: impl Fn(T) -> U) -> Version<U> {
        match self {
            Self::Kept(old) => Version::Kept(map(old)),
            Self::Added(new) => Version::Added(map(new)),
            Self::Replaced { old, new } => Version::Replaced { old: map(old), new: map(new) },
            Self::Removed(old) => Version::Removed(map(old)),
        }
    }
}

impl Version {
    /// What lies beside it. A text or a loose layout goes into its original's archive.
    pub fn siblings(&self) -> Arc<Siblings> {
        let of = |document: &Arc<Document>| document.siblings.clone().unwrap_or_default();
        match self {
            Self::Replaced { old, new } if of(new).archive.is_none() => {
                Arc::new(of(new).or(&of(old)))
            }
            _ => self.current().map(of).unwrap_or_default(),
        }
    }
}

impl Reading<'_> {
    pub(super) fn wants(self, mount: &Mount, file: &GameFile) -> bool {
        !mount.is_tree() || self.files.is_none_or(|test| test(mount.info(file)))
    }

    fn read(self, mount: &Mount, file: usize, filter: &Filter) -> Results<Arc<Document>> {
        cache::load(mount, file, filter, self.siblings)
    }
}

pub(super) fn load(project: &Project, reading: Reading) -> Loaded {
    let results =
        current(project, &|mount, file| reading.wants(mount, file), &|mount, file, filter| {
            reading.read(mount, file, filter)
        });
    let (documents, errors) = split(results);
    Loaded { documents: documents.into_iter().map(|it| it.1).collect(), errors }
}

/// Lays `new`, which has been placed in `old`, over that.
pub(crate) fn compare(new: &Project, old: &Project, reading: Reading) -> Compared {
    let wanted = |mount: &Mount, file: &GameFile| reading.wants(mount, file);
    let read = |mount: &Mount, file, filter: &Filter| reading.read(mount, file, filter);
    let Compared { versions, errors } = lay(new, old, &wanted, &read, reading);
    Compared {
        versions: versions.into_iter().map(|version| version.map(|it| it.1)).collect(),
        errors,
    }
}

impl Compared {
    /// Refuses a mod for another game than its baseline.
    pub fn require_one_game(&self) -> Result<(), Error> {
        let games: HashSet<_> =
            self.versions.iter().filter_map(Version::old).map(|it| it.layout.game()).collect();
        let own = self.versions.iter().filter(|it| !matches!(it, Version::Kept(_)));
        let mut own = own.filter_map(Version::current).peekable();
        match own.peek().copied().zip(self.versions.iter().find_map(Version::old)) {
            Some((new, old)) if !own.any(|it| games.contains(&it.layout.game())) => {
                let cause = Cause::wrong_game(new.layout.game(), &old.location, old.layout.game());
                Err(Error::new(&new.location, cause))
            }
            _ => Ok(()),
        }
    }
}

pub(super) fn siblings(project: &Project, location: &Location) -> Result<Arc<Siblings>, Error> {
    let own = &location.0.info;
    let may_hold = |info: &PathInfo| {
        info.stage.as_ref().zip(own.stage.as_ref()).is_none_or(|(a, b)| a.eq_ignore_ascii_case(b))
            && (info.room == own.room || info.room.is_none() && !info.roomless)
    };
    let reading = Reading { siblings: true, files: Some(&may_hold), ..Reading::default() };
    let Compared { versions, errors } = project.whole().versions(reading);
    let found = versions.iter().find(|it| it.current().is_some_and(|it| it.location == *location));
    found
        .map(Version::siblings)
        .ok_or_else(|| errors.into_iter().next().unwrap_or(Error::new(location, Cause::Stale)))
}

/// The layouts that the game would load from the project.
pub(super) fn current<T: Send>(project: &Project, wanted: Wanted, read: Read<T>) -> Results<T> {
    if let Some(game) = project.baseline() {
        let Compared { versions, errors } =
            lay(&project.without_baseline(), game, wanted, read, Reading::default());
        let layouts = versions.into_iter().filter_map(Version::into_current);
        return errors.into_iter().map(Err).chain(layouts.map(Ok)).collect();
    }
    let files = project.mounts().flat_map(|mount| {
        let is_wanted = move |file| mount.may_hold(file, &project.filter) && wanted(mount, file);
        mount.scanned().filter(move |(_, file)| is_wanted(file)).map(move |(file, _)| (mount, file))
    });
    let files: Vec<_> = files.collect();
    let read = |&(mount, file): &(&Mount, usize)| {
        let mut results = read(mount, file, &project.filter);
        results.retain(|it| !it.as_ref().is_ok_and(|(location, _)| mount.hides(location)));
        results
    };
    if files.len() <= 2 {
        return files.iter().flat_map(read).collect();
    }
    // Files are handed out in turn, so that all threads read the same part of a packed disc.
    let mut results: Vec<_> =
        files.iter().enumerate().par_bridge().map(|(at, file)| (at, read(file))).collect();
    results.sort_unstable_by_key(|file| file.0);
    results.into_iter().flat_map(|file| file.1).collect()
}

/// Whether a mod is a whole game of archives, so that what it lacks is lacking in the game.
pub(super) fn stands_alone(project: &Project) -> bool {
    let top = &*project.top;
    is_whole(top) && top.scanned().any(|(_, file)| names::is_archive(&file.name))
}

fn lay<T: Send>(
    new: &Project,
    old: &Project,
    wanted: Wanted,
    read: Read<T>,
    reading: Reading,
) -> Compared<(Location, T)> {
    let Reading { only_replaced, pairs_lone, .. } = reading;
    let (upper, lower) = if only_replaced {
        let upper = current(new, wanted, read);
        let may_hold = may_hold_partner(upper.iter().flatten().map(|it| &it.0).collect());
        let lower = current(old, &|mount, file| wanted(mount, file) && may_hold(mount, file), read);
        drop(may_hold);
        (upper, lower)
    } else if new.is_tree() || old.is_tree() {
        rayon::join(|| current(new, wanted, read), || current(old, wanted, read))
    } else {
        (current(new, wanted, read), current(old, wanted, read))
    };
    let ((upper, mut errors), (lower, lower_errors)) = (split(upper), split(lower));
    // A file that could not be read is not one that is missing.
    let is_all_read = errors.is_empty();
    errors.extend(lower_errors);
    let [uppers, lowers] = [&upper, &lower].map(|side| Vec::from_iter(side.iter().map(|it| &it.0)));
    let pairs = Pairs::new([new, old], &uppers, &lowers, pairs_lone, &mut errors);

    // An archive takes the place of all of the game's, whatever the two are called.
    let replacing = pairs.replacing.iter().filter(|&(_, &new)| uppers[new].member().is_some());
    let archives: HashSet<_> = replacing.map(|(&old, _)| lowers[old].outer_path()).collect();
    let files: HashSet<_> =
        new.top.scanned().map(|(_, file)| new.top.tree_path(file).to_lowercase()).collect();
    let removes_all = !only_replaced && new.baseline.is_none() && stands_alone(new);
    let is_removed = |old: &&Location| {
        let in_archive = || {
            archives.contains(old.outer_path())
                || new.is_tree() && files.contains(&old.file_tree_path().to_lowercase())
        };
        new.top.deletes(old.tree_path())
            || is_all_read && (removes_all || old.member().is_some() && in_archive())
    };
    let removed: Vec<_> = lowers.iter().map(is_removed).collect();
    // The game's folder may also hold a dump of what is replaced.
    let in_mod = Pairing::new(&uppers);
    let hidden: Vec<_> =
        lowers.iter().map(|old| old.is_text() && !in_mod.find(old).is_empty()).collect();

    let mut upper: Vec<_> = upper.into_iter().map(Some).collect();
    let mut versions = Vec::new();
    for (index, old) in lower.into_iter().enumerate() {
        versions.push(match pairs.replacing.get(&index).and_then(|&new| upper[new].take()) {
            Some(new) => Version::Replaced { old, new },
            None if hidden[index] => continue,
            None if removed[index] => Version::Removed(old),
            None => Version::Kept(old),
        });
    }
    versions.extend(pairs.added.iter().filter_map(|&new| upper[new].take()).map(Version::Added));
    Compared { versions, errors }
}

/// Which of a mod's layouts replaces which of the game's, by their positions.
#[derive(Default)]
struct Pairs {
    /// From the game's to the mod's.
    replacing: HashMap<usize, usize>,
    added: Vec<usize>,
}

impl Pairs {
    fn new(
        [new, old]: [&Project; 2],
        uppers: &[&Location],
        lowers: &[&Location],
        pairs_lone: bool,
        errors: &mut Vec<Error>,
    ) -> Self {
        let (pairing, mut pairs) = (Pairing::new(lowers), Self::default());
        for (index, &location) in uppers.iter().enumerate() {
            let why = match pairing.find(location)[..] {
                [] => {
                    pairs.added.push(index);
                    continue;
                }
                [partner] => match *pairs.replacing.entry(partner).or_insert(index) {
                    // A mod may keep a layout both packed and as text.
                    first if first == index || are_equal(new, uppers[first], location) => {
                        continue;
                    }
                    first => format!(
                        "it and {} change {} in different ways; keep only one of them",
                        uppers[first], lowers[partner]
                    ),
                },
                [first, second, ..] => {
                    format!(
                        "it could replace {} or {}; give one copy of the game",
                        lowers[first], lowers[second]
                    )
                }
            };
            errors.push(Error::new(location, Cause::needs(why, Remedy::Select)));
        }
        // A lone layout goes with the only one that it can mean, whatever the two are called.
        let is_picked = |project: &Project| {
            !project.is_tree()
                || project.selection().room.is_some()
                || project.selection().member.is_some()
        };
        let pair = match (uppers, lowers) {
            _ if pairs.added.len() < uppers.len() => None,
            ([_], [_]) if pairs_lone && is_picked(old) && (!new.is_tree() || !old.is_tree()) => {
                Some((0, 0))
            }
            ([lone], _) if !new.is_unplaced() && (pairs_lone || !new.is_tree()) => {
                only_fit(&lone.0.info, lowers).map(|old| (old, 0))
            }
            (_, [lone]) if pairs_lone && !old.is_tree() => {
                only_fit(&lone.0.info, uppers).map(|new| (0, new))
            }
            _ => None,
        };
        if let Some((old, new)) = pair {
            pairs.replacing.insert(old, new);
            pairs.added.remove(new);
        }
        pairs
    }
}

/// A test of the game's files, by their names, for a partner of any of these layouts.
fn may_hold_partner(layouts: Vec<&Location>) -> impl Fn(&Mount, &GameFile) -> bool + Sync + use<> {
    let mut paths = HashSet::new();
    for path in layouts.iter().map(|it| it.tree_path().to_lowercase()) {
        paths.extend(path.match_indices('/').map(|(end, _)| path[..end].to_owned()));
        paths.insert(path);
    }
    let rooms: HashSet<_> =
        layouts.iter().filter_map(|it| Some((it.stage()?.to_lowercase(), it.room()))).collect();
    let stages: HashSet<_> = rooms.iter().map(|(stage, _)| stage.clone()).collect();
    let is_lone = layouts.len() == 1;
    move |mount, file| {
        let info = mount.info(file);
        let by_place = match info.stage.as_ref().map(|stage| stage.to_lowercase()) {
            Some(stage) if info.room.is_some() => rooms.contains(&(stage, info.room)),
            Some(stage) => stages.contains(&stage),
            // An archive of many stages.
            None => names::is_archive(&file.name),
        };
        let is_open = is_lone && (rooms.is_empty() || info.stage.is_none());
        by_place
            || is_open
            || !mount.is_tree()
            || paths.contains(&mount.tree_path(file).to_lowercase())
    }
}

/// Whether two layouts of a project have the same bytes in binary.
fn are_equal(project: &Project, a: &Location, b: &Location) -> bool {
    let filter = Filter::default().of_kinds(project.filter.kinds());
    let bytes = |location: &Location| {
        let mount = project.mounts().find(|mount| mount.id == location.0.mount)?;
        let mut loaded = cache::load(mount, location.0.file, &filter, false).into_iter().flatten();
        loaded.find(|it| it.0 == *location)?.1.to_binary().ok()
    };
    bytes(a).is_some_and(|a| Some(a) == bytes(b))
}

fn split<T>(results: Results<T>) -> (Vec<(Location, T)>, Vec<Error>) {
    let mut errors = Vec::new();
    let good =
        results.into_iter().filter_map(|result| result.map_err(|error| errors.push(error)).ok());
    (good.collect(), errors)
}
