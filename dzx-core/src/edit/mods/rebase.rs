//! Carries a project's files over to another release of its game.
//!
//! It is a merge: the old release is the base, the project is ours, and the new release is theirs.

use std::{
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
};

use itertools::Itertools;

use super::checkout::file_for;
use crate::{
    Layout, container,
    diagnostic::{Cause, Error},
    edit::{
        diff::Diff,
        merge::{self, Conflict, Merged, Unseen, group},
    },
    files::{Contents, FileData, Output, OverwritePolicy, Plan, Stamp, Stored, paths},
    formats::{MemberKind, text},
    project::{
        Document, Found, Origin, Project, Selection,
        manifest::is_within,
        members,
        source::{Source, Sources},
        user_game,
    },
    syntax::cursor::Cursor,
};

/// What [`rebase`] changes in a project.
pub struct Rebased {
    /// What is to be written.
    pub plan: Plan,
    /// The files that take in changes of the new release, or are new to the project.
    pub merged: Vec<PathBuf>,
    /// What both the mod and the new release change. Text has git's markers there.
    pub conflicts: Vec<Conflict>,
}

/// Plans the files of a project, which were taken from `old_game`, with all that its present game
/// does otherwise. Doing it twice changes nothing more.
///
/// # Errors
/// `old_game` is another game, is the project's own, or is not what a text was taken from; or a
/// file has mistakes.
pub fn rebase(project: &Project, old_game: &Path) -> Result<Rebased, Error> {
    let (manifest, game) = project.require_mod()?;
    let old_game = user_game::open_at(old_game, project.options())?;
    if paths::is_same_file(old_game.path(), game.path()) {
        let why = "it is the project's game; first name the new release with `dzx init GAME`";
        return Err(old_game.error(Cause::refused(why)));
    }
    let old = Project::of_mod(project.path(), manifest.clone(), &old_game)?.without_own_files()?;
    let sources = Sources::of(project)
        .files
        .into_iter()
        .filter(|it| it.own_file(project).is_some())
        .collect_vec();
    let on_disk = sources.iter().filter_map(|it| it.contents.disk_path());
    let games = vec![game.path().to_owned(), old_game.path().to_owned()];
    let mut rebaser = Rebaser {
        project,
        releases: [old, project.without_own_files()?],
        stamps: on_disk.map(|path| (path, Stamp::of(path))).collect(),
        result: Rebased {
            plan: Plan { is_in_place: true, games, ..Plan::of(project.path(), []) },
            merged: Vec::new(),
            conflicts: Vec::new(),
        },
    };
    let mut stages = BTreeMap::<_, Vec<_>>::new();
    for source in &sources {
        let stage = source.info.stage.as_ref().map(|it| it.to_lowercase());
        stages.entry(stage.ok_or(&source.path)).or_default().push(source);
    }
    for sources in stages.values() {
        rebaser.stage(sources)?;
    }
    Ok(rebaser.result)
}

/// One member in the old release, in the project and in the new release.
#[derive(Default)]
struct Member<'a> {
    versions: [Option<Document>; 3],
    /// The project's file for it.
    source: Option<&'a Source>,
}

/// Which release a text was taken from.
#[derive(Clone, Copy, PartialEq)]
enum Taken {
    Old,
    New,
    /// The two are alike there, or it does not say.
    Either,
}

struct Rebaser<'a> {
    project: &'a Project,
    /// The old and the new, with what the manifest copies and deletes.
    releases: [Project; 2],
    /// Of the project's files, from before they were read.
    stamps: HashMap<&'a Path, Option<Stamp>>,
    result: Rebased,
}

impl<'a> Rebaser<'a> {
    /// A stage is merged as a whole, since its files point into one another.
    fn stage(&mut self, sources: &[&'a Source]) -> Result<(), Error> {
        let (loose, others): (Vec<&Source>, Vec<_>) = (sources.iter()).partition(|it| {
            MemberKind::of(&it.path).is_some() && it.contents.disk_path().is_some()
        });
        others.iter().try_for_each(|source| self.whole_file(source))?;
        if loose.is_empty() {
            return Ok(());
        }
        let mut members = self.load(&loose)?;
        let taken: Vec<_> = members.iter().map(|it| self.taken(it)).try_collect()?;
        if taken.contains(&Taken::New) && !taken.contains(&Taken::Old) {
            return Ok(());
        }
        let (count, mut taken) = (members.len(), taken.into_iter());
        members.retain(|member| {
            let is_apart = others.iter().any(|it| is_within(member.path(), &it.path));
            taken.next() != Some(Taken::New) && !is_apart && self.is_mergeable(member)
        });
        if members.iter().all(Member::is_alike) {
            members.retain(|it| it.source.is_some());
            members.iter().for_each(|it| self.keep(it, it.own_bytes().to_vec()));
            return Ok(());
        }
        let unseen = if members.len() == count { Unseen::No } else { Unseen::Possible };
        let files = members.iter().filter_map(Member::file).collect_vec();
        let merged = group::merge(&files, &|_| unseen, None)?;

        // Where no origin would show that indexes have moved, the layouts that moved them show it.
        let is_renumbered = |(member, merged): (&Member, &(Merged, Layout))| {
            member.source.is_some() && member.is_alike() && merged.0.bytes != member.own_bytes()
        };
        let needs_origin = !self.ids_differ() && members.iter().zip(&merged).any(is_renumbered);
        for (member, (Merged { bytes, conflicts }, layout)) in members.iter().zip(merged) {
            let name = match (&member.versions[2], member.source) {
                (_, Some(source)) => {
                    self.keep(member, bytes);
                    source.shown.clone()
                }
                (Some(new), _) => {
                    let is_layout = new.location.member_kind() == MemberKind::Layout;
                    let is_needed = needs_origin && is_layout && !member.is_alike();
                    if is_needed || !Diff::between(&new.layout, &layout).is_empty() {
                        self.add(new, &layout);
                    }
                    self.project.stored_path(&new.location)
                }
                _ => continue,
            };
            let named = |conflict| Conflict { file: name.clone(), ..conflict };
            self.result.conflicts.extend(conflicts.into_iter().map(named));
        }
        Ok(())
    }

    /// The members of their stage that `sources` could bear on, or the one that is in no stage.
    fn load(&self, sources: &[&'a Source]) -> Result<Vec<Member<'a>>, Error> {
        let mut members = BTreeMap::<_, Member>::new();
        let [old, new] = &self.releases;
        // Rooms point into their own files and the stage's, and not into one another.
        let bears = |room: Option<u8>| {
            room.is_none()
                || sources.iter().any(|it| it.info.room.is_none() || it.info.room == room)
        };
        let read = |it: &Found| bears(it.location().room()).then(|| it.document()).transpose();
        for (side, project) in [old, &self.project.without_baseline(), new].iter().enumerate() {
            let project = project.of_kinds(MemberKind::ALL);
            let documents = match sources[0].info.stage.clone() {
                None => project.scan_at(&sources[0].path, read),
                stage => project.narrow(&Selection { stage, ..Default::default() }).scan_any(read),
            };
            for document in documents.into_iter().flatten_ok() {
                let document = document?;
                let path = document.location.tree_path().to_lowercase();
                let source = sources.iter().find(|it| it.path.to_lowercase() == path).copied();
                let member = members.entry(path).or_default();
                member.source = source;
                member.versions[side] = Some(document);
            }
        }
        Ok(members
            .into_values()
            .filter(|it| it.source.is_some() || it.versions[2].is_some())
            .collect())
    }

    fn ids_differ(&self) -> bool {
        self.releases[0].disc_id() != self.releases[1].disc_id()
    }

    fn taken(&self, member: &Member) -> Result<Taken, Error> {
        let [old, Some(own), Some(new)] = &member.versions else { return Ok(Taken::Either) };
        let Some(origin) = own.text().and_then(|it| Origin::of(&it)) else {
            return Ok(Taken::Either);
        };
        let is_named_new = origin.release.as_deref() == self.releases[1].disc_id();
        match (old.as_ref().map(|old| origin.is(&old.original)), origin.is(&new.original)) {
            (Some(true), true) if !self.ids_differ() => Ok(Taken::Either),
            (Some(true), true) if !is_named_new => Ok(Taken::Old),
            (_, true) => Ok(Taken::New),
            (Some(true), false) => Ok(Taken::Old),
            (None, false) => Ok(Taken::Either),
            (Some(false), false) => {
                let release = origin.release.as_deref().unwrap_or("a game's folder");
                let why = format!(
                    "it was taken from {release}, and from other bytes than either game has; give \
                     that release, or delete the comment that says so to merge it all the same"
                );
                Err(Error::new(&own.location, Cause::refused(why)))
            }
        }
    }

    /// Reports a member of the project that only one release has.
    fn is_mergeable(&mut self, member: &Member) -> bool {
        let ([old, _, new], Some(source)) = (&member.versions, member.source) else { return true };
        if old.is_some() != new.is_some() {
            self.conflict(source, only_in_one(new.is_some()));
        }
        old.is_some() == new.is_some()
    }

    fn conflict(&mut self, source: &Source, why: &str) {
        let (file, why) = (source.shown.clone(), format!("{why}; it is left as it is"));
        self.result.conflicts.push(Conflict { file, subject: String::new(), why });
    }

    /// Gives a member of the project these contents, and the new release as its origin.
    fn keep(&mut self, member: &Member, mut bytes: Vec<u8>) {
        let Some(path) = member.source.and_then(|it| it.contents.disk_path()) else { return };
        if bytes != member.own_bytes() {
            self.result.merged.push(path.to_owned());
        }
        if let [_, Some(own), Some(new)] = &member.versions
            && own.text().is_some_and(|text| !Cursor::new(&text).json)
        {
            let text = self.origin(new).stamp(&text::decode(&bytes));
            bytes = text::edit::encode(&text, &own.original);
        }
        if bytes != member.own_bytes() {
            self.write(path.to_owned(), Contents::Binary(bytes));
        }
    }

    /// Takes a member into the project, since its indexes have to follow those of the project's files.
    fn add(&mut self, new: &Document, layout: &Layout) {
        let text =
            Contents::Text(self.origin(new).stamp(&text::write(layout, &Default::default())));
        let path = file_for(self.project, new.location.tree_path(), &text);
        self.result.merged.push(path.clone());
        self.write(path, text);
    }

    fn origin(&self, new: &Document) -> Origin {
        Origin::new(self.project.disc_id(), &new.original)
    }

    fn write(&mut self, path: PathBuf, contents: Contents) {
        let policy = OverwritePolicy::Unchanged(self.stamps.get(&*path).copied().flatten());
        self.result.plan.outputs.push(Output { path, contents, policy });
    }

    /// An archive is merged member by member. Of any other file only one version can stay.
    fn whole_file(&mut self, source: &Source) -> Result<(), Error> {
        let failed = |cause| Error::new(&source.shown, cause);
        let [old, new] = self.releases.each_ref().map(|it| members::file(it, &source.path));
        let (old, new) = match (old?, new?) {
            (Some(old), Some(new)) => (old, new),
            (None, None) => return Ok(()),
            (_, Some(new)) if new.has_same_bytes(&source.contents).map_err(failed)? => {
                return Ok(());
            }
            (_, new) => {
                self.conflict(source, only_in_one(new.is_some()));
                return Ok(());
            }
        };
        let is_same = |a: &_, b: &Stored| b.has_same_bytes(a).map_err(failed);
        if is_same(&old, &new)? || is_same(&source.contents, &new)? {
            return Ok(());
        }
        let contents = match source.contents.disk_path() {
            Some(path) if is_same(&source.contents, &old)? => {
                (path, Contents::Data(FileData::Stored(new)))
            }
            Some(path)
                if let Some(own) =
                    source.contents.read().ok().filter(|it| container::is_archive(it)) =>
            {
                let (old, new) = (old.read().map_err(failed)?, new.read().map_err(failed)?);
                let options = merge::Options { open: self.project.options(), ..Default::default() };
                let merged = merge::bytes(&source.shown, [&old, &own, &new], &options)?;
                self.result.conflicts.extend(merged.conflicts);
                if merged.bytes == own {
                    return Ok(());
                }
                (path, Contents::Binary(merged.bytes))
            }
            _ => {
                self.conflict(
                    source,
                    "the two releases differ here, and dzx cannot merge such a file",
                );
                return Ok(());
            }
        };
        self.result.merged.push(contents.0.to_owned());
        self.write(contents.0.to_owned(), contents.1);
        Ok(())
    }
}

fn only_in_one(is_new: bool) -> &'static str {
    if is_new {
        "the mod adds it, and the new release has its own"
    } else {
        "the new release lacks it"
    }
}

impl Member<'_> {
    fn path(&self) -> &str {
        self.versions.iter().flatten().next().map_or("", |it| it.location.tree_path())
    }

    fn own_bytes(&self) -> &[u8] {
        self.versions[1].as_ref().map_or(&[], |it| &it.original)
    }

    /// Whether the two releases have the same.
    fn is_alike(&self) -> bool {
        let [old, _, new] = self.versions.each_ref().map(|it| it.as_ref().map(|it| &it.original));
        old == new
    }

    /// A version that lacks it has an empty one, so that what it points at is followed all the same.
    fn file(&self) -> Option<group::File> {
        let [old, own, new] = self.versions.clone();
        let any = own.as_ref().or(new.as_ref())?;
        let mut empty = any.with_layout(Layout::of(any.layout.schema(), any.layout.kind()));
        if any.location.is_text() {
            empty.original = text::write(&empty.layout, &Default::default()).into();
        }
        let old = old.unwrap_or_else(|| empty.clone());
        let own = own.filter(|_| self.source.is_some()).unwrap_or_else(|| old.clone());
        Some(group::File {
            name: self.path().to_owned(),
            versions: [old, own, new.unwrap_or(empty)],
        })
    }
}
