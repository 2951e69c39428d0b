//! Turns a mod that was made in another way into the files of a project, keeping only what differs.

use std::{collections::HashSet, sync::Arc};

use rayon::prelude::*;

use crate::{
    container::{self, Archive, MemberEdit},
    diagnostic::{
        Cause, Error,
        words::{counted, some_of},
    },
    edit::diff::Diff,
    files::{
        Contents, FileData, Stored,
        paths::{self, join},
    },
    formats::{
        MemberKind, ReadOptions, member,
        names::{self, Form},
        text,
    },
    project::{
        Assembly, Origin, PathInfo, Project, Selection, Target, members, riivolution,
        source::{PROGRAM, Source, Sources},
        user_game,
    },
};

/// What a project needs so that it builds an existing mod.
#[derive(Default)]
pub(super) struct Adopted {
    /// By their paths in the game.
    pub files: Vec<(String, Contents)>,
    pub deleted: Vec<String>,
    pub notes: Vec<String>,
    /// How many layouts have other bytes than the game's, and mean the same.
    resaved: usize,
}

/// Compares `own`, which is a mod's folder, a changed image or one changed file, with `game`.
pub(super) fn adopt(own: &Project, game: &Project) -> Result<Adopted, Error> {
    if own.manifest().is_some() {
        return Err(own.error(Cause::refused("it is a project already; copy or clone its folder")));
    }
    require_same_game(own, game)?;
    let laid = own.over(game, &Selection::default());
    let Sources { files, left_out } = Sources::of(&laid);
    if files.is_empty() {
        let why = format!(
            "none of its files has a place in {}; put them in folders as the game has them",
            game.name()
        );
        return Err(own.error(Cause::refused(why)));
    }
    let assembly = Assembly::new(&laid, &files).map_err(|mut errors| errors.swap_remove(0))?;
    let parts: Vec<_> =
        assembly.targets.par_iter().map(|it| Adopter { own: &laid, game }.target(it)).collect();
    let mut all = Adopted::default();
    for part in parts {
        let part = part?;
        all.files.extend(part.files);
        all.deleted.extend(part.deleted);
        all.resaved += part.resaved;
    }
    if own.disc_id().is_some() && game.disc_id().is_some() {
        let kept: HashSet<_> = files.iter().map(|it| it.path.to_lowercase()).collect();
        let paths =
            Sources::of(&game.over(own, &Selection::default())).files.into_iter().map(|it| it.path);
        all.deleted.extend(paths.filter(|path| !kept.contains(&path.to_lowercase())));
    }
    if all.resaved > 0 {
        let count = counted(all.resaved, "layout");
        all.notes.push(format!(
            "left out {count} with other bytes and the same meaning, as an editor saves them"
        ));
    }
    let is_of_a_build =
        |path: &str| [riivolution::FILE, riivolution::README].iter().any(|it| path.ends_with(it));
    let left_out = Vec::from_iter(left_out.iter().filter(|it| !is_of_a_build(it)));
    if !left_out.is_empty() {
        all.notes.push(format!(
            "left out {} that the game would not load: {}; copy any that the mod needs under `files`",
            counted(left_out.len(), "file"),
            some_of(left_out)
        ));
    }
    if let Some((changed, original)) = own.disc_id().zip(game.disc_id()).filter(|it| it.0 != it.1) {
        all.notes.push(format!(
            "a project keeps no disc header, so its builds are {original} and not {changed}"
        ));
    }
    Ok(all)
}

fn require_same_game(own: &Project, game: &Project) -> Result<(), Error> {
    let name = game.name();
    // The last two letters name the maker, which mods change to get a save file of their own.
    let release = |it: &Project| it.disc_id().map(|id| id[..4].to_owned());
    let why = match (
        release(own).zip(release(game)),
        user_game::told(own),
        user_game::identify(game)?,
    ) {
        (_, Some(found), expected) if found != expected => {
            format!("it is a mod of {found}, but {name} is {expected}")
        }
        (Some((found, expected)), ..) if found != expected => {
            format!(
                "it is {found}, but {name} is {expected}; give the release that the mod was made from"
            )
        }
        _ => return Ok(()),
    };
    Err(own.error(Cause::refused(why)))
}

#[derive(Clone, Copy)]
struct Adopter<'a> {
    own: &'a Project,
    game: &'a Project,
}

impl Adopter<'_> {
    fn target(self, target: &Arc<Target>) -> Result<Adopted, Error> {
        let (mut adopted, original) = (Adopted::default(), target.stored(self.own));
        for source in target.sources() {
            let failed = |cause| Error::new(&source.shown, cause);
            if source.form != Form::Raw
                || MemberKind::of(&source.path).is_some()
                || target.whole.is_none()
            {
                let old = members::read(self.game, &source.path)?;
                self.member(
                    &source.path,
                    old.as_deref(),
                    source.bytes(self.own)?,
                    Some(source),
                    &mut adopted,
                )?;
            } else if !self.is_same(source, original.as_ref()).map_err(failed)? {
                // It would stop every build.
                if source.info.kind.is_some() && names::is_archive(&source.path) {
                    Archive::open(source.contents.read().map_err(failed)?)
                        .map_err(|it| Error::new(&source.shown, it))?;
                }
                let unpacked = self.archive(source, original.as_ref());
                let whole = || {
                    vec![(
                        target.path.clone(),
                        Contents::Data(FileData::Stored(source.contents.clone())),
                    )]
                };
                adopted =
                    unpacked.unwrap_or_else(|| Adopted { files: whole(), ..Adopted::default() });
            }
        }
        Ok(adopted)
    }

    fn is_same(self, source: &Source, original: Option<&Stored>) -> Result<bool, Cause> {
        let Some(original) = original else { return Ok(false) };
        if source.path != PROGRAM {
            return source.contents.has_same_bytes(original);
        }
        // Tools pad a program in different ways.
        let trimmed = |mut bytes: Vec<u8>| {
            bytes.truncate(bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1));
            bytes
        };
        Ok(trimmed(source.contents.read()?) == trimmed(original.read()?))
    }

    /// The members that differ, unless it is no archive, or those would not make it again.
    fn archive(self, source: &Source, original: Option<&Stored>) -> Option<Adopted> {
        let (path, is_stage) = (&source.path, source.info.kind.is_some());
        let new = source.contents.read().ok().filter(|it| container::is_archive(it))?;
        let old = original.map(Stored::read).transpose().ok()?;
        let differences = match &old {
            Some(old) => container::compare(old, &new)
                .ok()?
                .into_iter()
                .map(|it| (it.path, it.in_new))
                .collect(),
            None if is_stage => Vec::from_iter(
                Archive::open(&new).ok()?.members().iter().map(|it| (it.clone(), true)),
            ),
            None => return None,
        };
        let read =
            |project, member: &str| members::read(project, &join(path, member)).ok().flatten();
        let mut contents = Vec::new();
        for (member, is_there) in &differences {
            (paths::portable(member) == **member).then_some(())?;
            contents.push(if *is_there { Some(read(self.own, member)?) } else { None });
        }
        let edits = differences
            .iter()
            .zip(&contents)
            .map(|((path, _), bytes)| MemberEdit { path, bytes: bytes.as_deref() });
        let game = user_game::told(self.game);
        let remade = container::edit(old.as_deref(), path, game, &Vec::from_iter(edits)).ok()?;
        // Outside a stage, the game may find members by their positions.
        let order = |bytes: &[u8]| Archive::open(bytes).map(|it| it.members().to_vec()).ok();
        (container::compare(&remade, &new).ok()?.is_empty()
            && (is_stage || order(&remade) == order(&new)))
        .then_some(())?;

        let mut adopted = Adopted::default();
        for ((member, _), bytes) in differences.iter().zip(contents) {
            match bytes {
                Some(bytes) => {
                    let old = read(self.game, member);
                    self.member(&join(path, member), old.as_deref(), bytes, None, &mut adopted)
                        .ok()?;
                }
                None => adopted.deleted.push(join(path, member)),
            }
        }
        Some(adopted)
    }

    /// Keeps a member as text if it has one, unless it means what the game's does.
    fn member(
        self,
        path: &str,
        old: Option<&[u8]>,
        new: Vec<u8>,
        source: Option<&Source>,
        adopted: &mut Adopted,
    ) -> Result<(), Error> {
        if old == Some(&new) {
            return Ok(());
        }
        let (schemas, kind) = (self.game.options().schemas, PathInfo::of(&[path]).kind);
        let options =
            ReadOptions { schemas, game: None, likely_game: user_game::told(self.game), kind };
        let read =
            |bytes: &[u8]| member::read(bytes, &options).ok().filter(|_| names::is_member(path));
        let Some(layout) = read(&new) else {
            adopted.files.push((path.to_owned(), Contents::Binary(new)));
            return Ok(());
        };
        if old.and_then(read).is_some_and(|old| Diff::between(&old, &layout).is_empty()) {
            adopted.resaved += 1;
            return Ok(());
        }
        // The modder's own text keeps its comments.
        let text = match source
            .filter(|it| it.form == Form::Text && names::has_extension(&it.shown, "ron"))
        {
            Some(own) => {
                text::decode(&own.contents.read().map_err(|it| Error::new(&own.shown, it))?)
                    .into_owned()
            }
            None => text::write(&layout, &Default::default()),
        };
        let origin = old
            .filter(|_| Origin::of(&text).is_none())
            .map(|old| Origin::new(self.game.disc_id(), old));
        let text = origin.map(|origin| origin.stamp(&text)).unwrap_or(text);
        adopted.files.push((path.to_owned(), Contents::Text(text)));
        Ok(())
    }
}
