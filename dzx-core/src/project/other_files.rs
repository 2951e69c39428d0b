//! What differs between two projects besides their layouts: collision, event lists, models and the rest.

use std::{
    collections::{HashMap, HashSet},
    fmt,
    sync::Arc,
};

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Serialize, Serializer};

use super::{
    Compared, Document, Location, Project, Version, backups,
    index::{GameFile, Status},
    manifest::is_within,
    members,
    mount::Mount,
    source::{PROGRAM, is_spare},
};
use crate::{
    container,
    diagnostic::{Cause, Error},
    files::{FILE_LIMIT, Files, disc, paths::join},
    formats::{MemberKind, names},
};

/// Files are compared in pieces of this size, since a disc has films of hundreds of megabytes.
const BLOCK: u64 = 4 << 20;

/// A file or member, other than a layout, that differs between two projects.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OtherDifference {
    /// Its path in the old project, unless it was added.
    pub old: Option<String>,
    /// Its path in the new project, unless it was removed.
    pub new: Option<String>,
    /// Its kind, if dzx knows it.
    pub kind: Option<MemberKind>,
}

impl OtherDifference {
    fn path(&self) -> &str {
        self.new.as_deref().or(self.old.as_deref()).unwrap_or_default()
    }

    fn noun(&self) -> &'static str {
        self.kind.map_or("file", MemberKind::noun)
    }

    fn change(&self) -> &'static str {
        match (&self.old, &self.new) {
            (None, _) => "added",
            (_, None) => "removed",
            _ => "changed",
        }
    }

    /// Names it without the folders of the user's own, for a patch that is shared.
    pub(crate) fn in_game(&self) -> String {
        let names: Vec<_> = self.path().rsplit('/').take(4).collect();
        let keep = names.iter().position(|name| names::is_archive(name)).map_or(1, |at| at + 2);
        let path: Vec<_> = names.into_iter().take(keep).rev().collect();
        format!("the {} {} {}", self.change(), self.noun(), path.join("/"))
    }

    fn between(old: Option<String>, new: Option<String>) -> Self {
        Self { kind: new.as_ref().or(old.as_ref()).and_then(|it| MemberKind::of(it)), old, new }
    }
}

impl fmt::Display for OtherDifference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} {}", self.path(), self.change(), self.noun())
    }
}

/// With the keys that the report of a layout has.
impl Serialize for OtherDifference {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let report = serde_json::json!({
            "file": self.path(), "stage": null, "room": null, "old_file": self.old,
            "change": self.change(), "chunk": null, "index": null, "exact": false, "other": self.noun(),
        });
        report.serialize(serializer)
    }
}

type Side<'a> = (&'a Mount, &'a GameFile);

/// `layouts` is the comparison of the two. A file that only `new` has is listed with `adds`, and
/// one that only `old` has with `removes`.
pub(crate) fn compare(
    [new, old]: [&Project; 2],
    layouts: &Compared,
    [adds, removes]: [bool; 2],
) -> Vec<Result<OtherDifference, Error>> {
    let (mut olds, news) = (files(old), files(new));
    // Text has only layouts, so it does not lack the other files.
    let is_binary = |side: fn(&Version) -> Option<&Arc<Document>>| {
        let own = layouts.versions.iter().filter(|it| !matches!(it, Version::Kept(_)));
        let mut own = own.filter_map(side).peekable();
        own.peek().is_none() || own.any(|it| !it.location.is_text())
    };
    let (adds, removes) = (adds && is_binary(Version::old), removes && is_binary(Version::current));
    // Archives go together if their layouts do, whatever they are called.
    let mut partners = HashMap::new();
    let mut has_layouts = HashSet::new();
    for version in &layouts.versions {
        let key = |location: &Location| (location.0.mount, location.0.file);
        has_layouts.extend(
            [version.old(), version.current()].into_iter().flatten().map(|it| key(&it.location)),
        );
        if let Version::Replaced { old, new } = version
            && old.location.member().is_some()
            && new.location.member().is_some()
        {
            partners.insert(key(&new.location), old.location.file_tree_path().to_lowercase());
        }
    }
    let is_listed = |&(mount, position): &(&Mount, usize)| {
        let file = &mount.index[position];
        // A mod keeps its README and its patches at its top, and its text anywhere.
        let is_games = file.own_path().contains('/')
            || mount.files.disc().is_some()
            || MemberKind::of(&file.name).is_some();
        is_games && !has_layouts.contains(&(mount.id, position))
    };
    let show = |(mount, position): (&Mount, usize)| mount.show(&mount.index[position]);
    let (mut pairs, mut loose, mut lone) = (Vec::new(), Vec::new(), Vec::new());
    for (path, own @ (mount, position)) in sorted(news) {
        match olds.remove(partners.get(&(mount.id, position)).unwrap_or(&path)) {
            Some((other, _)) if other.id == mount.id => {}
            Some((other, at)) => {
                pairs.push([(other, &other.index[at]), (mount, &mount.index[position])])
            }
            None if adds && is_listed(&own) => loose.push((mount, &mount.index[position])),
            None if adds && mount.is_tree() => {
                lone.extend(added_members(mount, &mount.index[position]))
            }
            None => {}
        }
    }
    let removed = sorted(olds).into_iter().map(|it| it.1).filter(|it| removes && is_listed(it));
    lone.extend(removed.map(|it| OtherDifference::between(Some(show(it)), None)));
    lone.extend(programs(new, old));

    let changed = |pair: &[Side; 2]| match differences(*pair) {
        Ok(differences) => differences.into_iter().map(Ok).collect(),
        Err(error) => vec![Err(error)],
    };
    // One file is not worth starting threads for.
    let mut found: Vec<_> = match &pairs[..] {
        [only] => changed(only),
        _ => pairs.par_iter().flat_map_iter(changed).collect(),
    };
    found.par_extend(loose.par_iter().filter_map(|&own| added_or_replaced(own, old).transpose()));
    found.extend(lone.into_iter().map(Ok));
    found.extend(deleted(new, old, layouts));
    found
}

/// A file that the game lacks may stand for a member of one of its archives, or for its program.
fn added_or_replaced((mount, file): Side, old: &Project) -> Result<Option<OtherDifference>, Error> {
    let (path, shown) = (mount.tree_path(file), mount.show(file));
    let may_replace = members::holder(&path).is_some() || path == PROGRAM;
    let Some(replaced) = may_replace.then(|| members::file(old, &path)).transpose()?.flatten()
    else {
        return Ok(Some(OtherDifference::between(None, Some(shown))));
    };
    let is_same =
        replaced.has_same_bytes(&mount.stored(file)).map_err(|it| Error::new(&shown, it))?;
    Ok((!is_same).then(|| OtherDifference::between(Some(shown_in(old, &path)), Some(shown))))
}

/// What a project's manifest deletes, but for archives and members that are compared as layouts.
fn deleted(
    new: &Project,
    old: &Project,
    layouts: &Compared,
) -> Vec<Result<OtherDifference, Error>> {
    let listed =
        new.manifest().filter(|_| !new.is_narrowed()).into_iter().flat_map(|it| &it.delete);
    let removed = layouts.versions.iter().filter(|it| matches!(it, Version::Removed(_)));
    let removed = removed.filter_map(Version::old).collect_vec();
    let is_other = |it: &members::Member| {
        !removed.iter().any(|old| is_within(old.location.tree_path(), &it.path))
            && members::at(new, &it.path).is_ok_and(|own| own.is_empty())
    };
    let gone = listed.map(|it| members::at(old, &it.path)).flatten_ok().filter_ok(is_other);
    gone.map_ok(|it| OtherDifference::between(Some(shown_in(old, &it.path)), None)).collect()
}

/// What messages call the file or member that has this path in the game.
fn shown_in(game: &Project, path: &str) -> String {
    let mut ends = path.match_indices('/').map(|it| it.0).chain([path.len()]);
    let file =
        |end| game.mounts().find_map(|it| Some(it.show(it.find(&path[..end])?) + &path[end..]));
    ends.find_map(file).unwrap_or_else(|| join(&game.name(), path))
}

/// What a new archive holds besides its layouts. A damaged one has been reported.
fn added_members(mount: &Mount, file: &GameFile) -> Vec<OtherDifference> {
    let archive = mount.read(file).ok().and_then(|bytes| container::Archive::open(bytes).ok());
    let others = archive.iter().flat_map(|it| it.members()).filter(|it| !names::is_layout(it));
    others.map(|it| OtherDifference::between(None, Some(join(&mount.show(file), it)))).collect()
}

/// The selected files that are neither layouts nor text, by their paths in lower case.
fn files(project: &Project) -> HashMap<String, (&Mount, usize)> {
    let mut files = HashMap::new();
    for mount in project.mounts() {
        let is_extracted = disc::extraction::Extraction::of(&*mount.files).is_some();
        for (position, file) in mount.index.iter().enumerate() {
            let is_selected = !project.is_narrowed()
                || !mount.is_tree()
                || mount.may_hold(file, &project.filter) && mount.info(file).kind.is_some();
            // An image does not list its system files.
            let is_system = is_extracted && (file.root == 0 || file.name.contains("&&"));
            let is_other = names::strip_text(&file.name).is_none() && !names::is_layout(&file.name);
            let is_copy = file.status == Status::Backup && backups::may_hold_layouts(&file.name)
                || mount.manifest.is_some() && is_spare(file);
            if is_selected && is_other && !is_system && !is_copy {
                files.entry(mount.tree_path(file).to_lowercase()).or_insert((mount, position));
            }
        }
    }
    files
}

fn sorted(files: HashMap<String, (&Mount, usize)>) -> Vec<(String, (&Mount, usize))> {
    let mut files = Vec::from_iter(files);
    files.sort_unstable_by_key(|(_, (mount, position))| (mount.id, *position));
    files
}

/// The programs of two discs, if they differ in more than padding.
fn programs(new: &Project, old: &Project) -> Option<OtherDifference> {
    let program = |project: &Project| {
        let mut bytes = project.mounts().find_map(|it| disc::program(&*it.files))?;
        bytes.truncate(bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1));
        Some(bytes)
    };
    let path = |project: &Project| Some(join(&project.top.name(), "sys/main.dol"));
    (!new.is_narrowed() && program(new)? != program(old)?)
        .then(|| OtherDifference::between(path(old), path(new)))
}

fn differences(pair: [Side; 2]) -> Result<Vec<OtherDifference>, Error> {
    let [old, new] = pair.map(|(mount, file)| mount.show(file));
    if are_equal(pair)? {
        return Ok(Vec::new());
    }
    let if_archive = |head: &[u8]| container::is_archive(head).then_some(FILE_LIMIT);
    let [before, after] = pair.map(|(mount, file)| mount.files.read_if(file.stored, &if_archive));
    match (before, after) {
        (Ok(Some(before)), Ok(Some(after)))
            if let Ok(members) = container::compare(&before, &after) =>
        {
            let others = members.into_iter().filter(|member| !names::is_layout(&member.path));
            let within =
                |outer: &str, is_there: bool, path: &str| is_there.then(|| join(outer, path));
            let paths = others
                .map(|it| (within(&old, it.in_old, &it.path), within(&new, it.in_new, &it.path)));
            Ok(paths.map(|(old, new)| OtherDifference::between(old, new)).collect())
        }
        // A layout under any name has been compared as one, and a damaged archive has been reported.
        _ if !pair[1].0.is_tree()
            || pair[1].1.status == Status::Scanned && names::is_archive(&new) =>
        {
            Ok(Vec::new())
        }
        _ => Ok(vec![OtherDifference::between(Some(old), Some(new))]),
    }
}

fn are_equal(pair: [Side; 2]) -> Result<bool, Error> {
    fn both<T>(
        pair: [Side; 2],
        read: impl Fn(&dyn Files, usize) -> Result<T, Cause>,
    ) -> Result<[T; 2], Error> {
        let [old, new] = pair.map(|(mount, file)| {
            read(&*mount.files, file.stored).map_err(|cause| Error::new(mount.show(file), cause))
        });
        Ok([old?, new?])
    }
    let [size, other] = both(pair, |files, file| files.size(file))?;
    for start in (0..size).step_by(BLOCK as usize).filter(|_| size == other) {
        let [old, new] =
            both(pair, |files, file| files.read_range(file, start..size.min(start + BLOCK)))?;
        if old != new {
            return Ok(false);
        }
    }
    Ok(size == other)
}
