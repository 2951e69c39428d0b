//! Puts the files of a mod into the game's archives, or into new ones.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

use itertools::Itertools;

use crate::{
    container::{self, Archive, MemberEdit},
    diagnostic::{Cause, Error},
    files::{FileData, Stamp, Stored, disc},
    formats::{
        MemberKind,
        names::{self, Form, strip_folder},
    },
    project::{
        Project,
        index::GameFile,
        manifest::{Listed, is_within},
        members,
        mount::Mount,
        source::{PROGRAM, Source},
    },
};

/// A file of this size is copied in pieces, and is never all in memory.
const LARGE: u64 = 16 << 20;

/// One file of the game as a mod makes it.
#[derive(Clone, Default)]
pub(crate) struct Target {
    /// In the game's spelling, if the game has it.
    pub path: String,
    /// The position of the game's own in its index.
    pub(super) original: Option<usize>,
    /// The mod's file that takes its place.
    pub whole: Option<Source>,
    pub members: Vec<Source>,
    /// The members that are deleted.
    deleted: Vec<Listed>,
}

/// All that a mod does to the files of its game.
pub(crate) struct Assembly {
    pub project: Project,
    /// In the order of their paths.
    pub targets: Vec<Arc<Target>>,
    /// The positions of the game's files that are deleted.
    pub(super) removed: Vec<usize>,
}

pub(super) fn game_of(project: &Project) -> &Mount {
    project.baseline().map_or(&project.top, |game| &game.top)
}

impl Assembly {
    /// Sorts `sources`, which are those of `project`, by the file that each goes into.
    pub fn new(project: &Project, sources: &[Source]) -> Result<Self, Vec<Error>> {
        let mut sorter = Sorter::new(game_of(project), sources);
        let mut errors = Vec::from_iter(sources.iter().filter_map(|it| sorter.add(it).err()));
        let mut removed = Vec::new();
        for (manifest, listed) in project
            .manifest()
            .iter()
            .flat_map(|manifest| manifest.delete.iter().map(move |listed| (manifest, listed)))
        {
            let own = sources.iter().find(|it| it.path.eq_ignore_ascii_case(&listed.path));
            if let Some(Source { shown, .. }) = own {
                let why =
                    format!("this is deleted, but {shown} replaces it; keep only one of the two");
                errors.push(manifest.error(listed, why, None));
            } else if !sorter.delete(listed, &mut removed) {
                errors.push(nothing_to_delete(project, listed));
            }
        }
        removed.sort_unstable();
        removed.dedup();
        // What is deleted and then given again is made from nothing.
        let remade = sorter.targets.values().filter_map(|it| it.original).collect_vec();
        removed.retain(|position| !remade.contains(position));
        let targets = sorter.targets.into_values().map(Arc::new).collect();
        if errors.is_empty() {
            Ok(Self { project: project.clone(), targets, removed })
        } else {
            Err(errors)
        }
    }

    /// The paths of the game's files that are deleted.
    pub fn removed(&self) -> impl Iterator<Item = String> {
        let game = game_of(&self.project);
        self.removed.iter().map(|&position| game.tree_path(&game.index[position]).into())
    }

    /// The contents of a target, which are made when they are written.
    pub fn data(&self, target: &Arc<Target>) -> FileData {
        let is_large = |it: &&Source| it.contents.size().is_ok_and(|size| size >= LARGE);
        match target.whole.as_ref().filter(|it| it.form == Form::Raw && is_large(it)) {
            Some(whole) if target.is_whole() => FileData::Stored(whole.contents.clone()),
            _ => {
                let inputs = target.sources().map(|it| it.contents.clone());
                let size =
                    inputs.chain(target.stored(&self.project)).flat_map(|it| it.size()).sum();
                let (project, target) = (self.project.clone(), target.clone());
                FileData::Deferred(size, Arc::new(move || target.bytes(&project)))
            }
        }
    }
}

fn nothing_to_delete(project: &Project, listed: &Listed) -> Error {
    let help = project.baseline().and_then(|game| members::nearest(game, &listed.path));
    let why = "the game has no such file or member to delete";
    project.manifest().map_or(Cause::refused(why).into(), |it| it.error(listed, why.into(), help))
}

impl Target {
    /// Whether the game has no file at its path.
    pub fn is_new(&self) -> bool {
        self.original.is_none()
    }

    fn is_whole(&self) -> bool {
        self.members.is_empty() && self.deleted.is_empty()
    }

    /// Whether it may differ from the game's file, given a test of whether a source does.
    pub fn changes_anything(&self, project: &Project, is_edited: impl Fn(&Source) -> bool) -> bool {
        !self.deleted.is_empty() || project.top.deletes(&self.path) || self.sources().any(is_edited)
    }

    /// The mod's files that go into it.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.whole.iter().chain(&self.members)
    }

    fn original<'a>(&self, project: &'a Project) -> Option<(&'a Mount, &'a GameFile)> {
        let game = game_of(project);
        Some((game, &game.index[self.original?]))
    }

    /// The game's own file, unless the mod adds it.
    pub fn stored(&self, project: &Project) -> Option<Stored> {
        let game = game_of(project);
        let program = || disc::program(&*game.files).filter(|_| self.path == PROGRAM);
        let own = self.original(project).map(|(game, file)| game.stored(file));
        own.or_else(|| program().map(Stored::of_bytes))
    }

    /// What tells that the game's own file has changed, if that lies by itself on disk.
    pub fn original_stamp(&self, project: &Project) -> Option<Stamp> {
        self.original(project).and_then(|(game, file)| Stamp::of(game.disk_path(file)?))
    }

    pub fn bytes(&self, project: &Project) -> Result<Vec<u8>, Error> {
        let original = self.original(project).filter(|_| !project.top.deletes(&self.path));
        let (shown, base) = match (&self.whole, original) {
            (Some(whole), _) if self.is_whole() => return whole.bytes(project),
            (Some(whole), _) => (whole.shown.clone(), Some(whole.bytes(project)?)),
            (_, Some((game, file))) => (game.show(file), Some(game.read(file)?)),
            _ => (self.shown_folder(), None),
        };
        let contents: Vec<_> = self.members.iter().map(|it| it.bytes(project)).try_collect()?;
        let within = |path: &str| path[self.path.len() + 1..].to_owned();
        let given = self
            .members
            .iter()
            .zip(&contents)
            .map(|(it, bytes)| (within(&it.path), Some(&bytes[..])));
        let deleted = self.deleted.iter().map(|it| (within(&it.path), None));
        let mut edits = given.chain(deleted).collect_vec();
        if let Some(base) =
            base.as_deref().filter(|_| edits.iter().any(|it| it.0.contains(['%', '~'])))
        {
            unescape(base, &mut edits).map_err(|cause| Error::new(&shown, cause))?;
        }
        let edits =
            edits.iter().map(|(path, bytes)| MemberEdit { path, bytes: *bytes }).collect_vec();
        let game = project.disc_game().or_else(|| project.top.infos().find_map(|it| it.game));
        container::edit(base.as_deref(), &self.path, game, &edits).map_err(|cause| {
            let is_absent = |it: &&Listed| {
                project
                    .baseline()
                    .is_some_and(|game| members::at(game, &it.path).is_ok_and(|it| it.is_empty()))
            };
            match self.deleted.iter().find(is_absent).filter(|_| self.whole.is_none()) {
                Some(listed) => nothing_to_delete(project, listed),
                None => Error::new(shown, cause),
            }
        })
    }

    /// The mod's folder that stands for a new archive.
    fn shown_folder(&self) -> String {
        let Some(Source { shown, path, .. }) = self.members.first() else {
            return self.path.clone();
        };
        let depth = path[self.path.len()..].matches('/').count();
        shown.rsplitn(depth + 1, '/').last().unwrap_or(shown).to_owned()
    }
}

/// Gives the members whose names a file system cannot hold the names that they have in the archive.
fn unescape(archive: &[u8], edits: &mut [(String, Option<&[u8]>)]) -> Result<(), Cause> {
    let archive = Archive::open(archive)?;
    let names = members::tree_names(&archive);
    for (path, _) in edits {
        if let Some(index) = names.iter().position(|name| is_within(path, name)) {
            *path = [&archive.members()[index], &path[names[index].len()..]].concat();
        }
    }
    Ok(())
}

/// Finds the file that each path lies in.
struct Sorter<'a> {
    game: &'a Mount,
    /// The positions of the game's files, by their paths in lower case.
    in_game: HashMap<String, usize>,
    /// The paths of the mod's own, in lower case.
    own: HashSet<String>,
    /// The game keeps its layouts in archives, and those are not unpacked.
    is_packed: bool,
    targets: BTreeMap<String, Target>,
}

impl<'a> Sorter<'a> {
    fn new(game: &'a Mount, sources: &[Source]) -> Self {
        let paths = game.index.iter().map(|file| game.tree_path(file).to_ascii_lowercase());
        Self {
            game,
            in_game: paths.zip(0..).collect(),
            own: sources.iter().map(|it| it.path.to_ascii_lowercase()).collect(),
            is_packed: game.scanned().any(|(_, file)| names::is_archive(&file.name)),
            targets: BTreeMap::new(),
        }
    }

    /// The outermost archive around a path: the game's, the mod's, or one that is yet to be made.
    fn holder<'p>(&self, path: &'p str) -> Option<&'p str> {
        let lower = path.to_ascii_lowercase();
        let mut ends = lower.match_indices('/').map(|(end, _)| end);
        let is_file = |folder: &str| self.in_game.contains_key(folder) || self.own.contains(folder);
        let is_new = |folder: &str| self.is_packed && names::is_archive(folder);
        let end = ends.find(|&end| is_file(&lower[..end]) || is_new(&lower[..end]))?;
        (!self.in_game.contains_key(&lower)).then(|| &path[..end])
    }

    fn target(&mut self, path: &str) -> &mut Target {
        let lower = path.to_ascii_lowercase();
        let original = self.in_game.get(&lower).copied();
        let spelt = original.map_or(path.into(), |it| self.game.tree_path(&self.game.index[it]));
        let new = || Target { path: spelt.into(), original, ..Target::default() };
        self.targets.entry(lower).or_insert_with(new)
    }

    fn add(&mut self, source: &Source) -> Result<(), Error> {
        let refuse = |why: &str| Err(Error::new(&source.shown, Cause::refused(why)));
        let is_known = self.in_game.contains_key(&source.path.to_ascii_lowercase());
        match self.holder(&source.path) {
            _ if !is_known && names::has_extension(&source.path, "ron") => {
                return refuse(
                    "the game cannot load text; name it after the member that it is, such as room.dzr.ron",
                );
            }
            Some(holder) => self.target(holder).members.push(source.clone()),
            None if !is_known && self.is_packed && MemberKind::of(&source.path).is_some() => {
                return refuse(
                    "it lies in no archive, so the game would not load it; put it in a folder that is named like one, such as Room0.arc/dzr/",
                );
            }
            None => self.target(&source.path).whole = Some(source.clone()),
        }
        Ok(())
    }

    /// Says whether there may be anything at the path. Archives are not opened to see.
    fn delete(&mut self, listed: &Listed, removed: &mut Vec<usize>) -> bool {
        let path = listed.path.to_ascii_lowercase();
        let files = self
            .in_game
            .iter()
            .filter(|(own, _)| **own == path || strip_folder(own, &path).is_some());
        let before = removed.len();
        removed.extend(files.map(|(_, &position)| position));
        let exists = |holder: &&str| {
            let holder = holder.to_ascii_lowercase();
            self.in_game.contains_key(&holder) || self.own.contains(&holder)
        };
        let holder = self.holder(&listed.path).filter(exists);
        holder.inspect(|holder| self.target(holder).deleted.push(listed.clone()));
        holder.is_some() || removed.len() > before
    }
}
