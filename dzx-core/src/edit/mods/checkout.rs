//! Takes layouts and other files from the game into a project, to be edited there.

use std::path::PathBuf;

use itertools::Itertools;

use crate::{
    diagnostic::{Cause, Error, Remedy},
    files::{self, Contents, FileData, Output, OverwritePolicy, Plan, Stamp, paths, slashed},
    formats::MemberKind,
    project::{
        Found, Project, Selection,
        manifest::{FILES, is_within, normalize},
        members::{self, Member},
        source::{self, PROGRAM, Sources},
    },
};

/// What [`checkout`] is to take.
#[derive(Clone, Debug, Default)]
pub struct Wanted {
    /// Layouts, by stage, room and member. Those of the kinds that the project includes are taken.
    pub selection: Selection,
    /// Files, members and folders, by their paths in the game. An archive gives its layouts.
    pub paths: Vec<String>,
    /// Take the bytes as they are, and an archive whole.
    pub raw: bool,
    /// Replace what the project has with the game's.
    pub reset: bool,
}

/// The files that a checkout makes.
pub struct Checkout {
    /// What is to be written.
    pub plan: Plan,
    /// The project's files that were asked for, and stay as they are.
    pub kept: Vec<String>,
}

/// A file or member of the game: its path there, and the contents that the project keeps for it.
type Taken = (String, Contents);

/// Plans text under `files/` for what is `wanted`, or its bytes where dzx has no text for it.
///
/// # Errors
/// Nothing is asked for, something is not in the game, or it lies in a file that the project has.
pub fn checkout(project: &Project, wanted: &Wanted) -> Result<Checkout, Error> {
    project.require_mod()?;
    let is_selected = wanted.selection != Selection::default();
    if !is_selected && wanted.paths.is_empty() {
        let why = "a checkout needs to be told what to take";
        return Err(Cause::needs(why, Remedy::Select).into());
    }
    let game = project.without_own_files()?;
    let mut taken = if is_selected { selected(&game, wanted)? } else { Vec::new() };
    for path in &wanted.paths {
        taken.extend(at(&game, path, wanted.raw)?);
    }

    let own = Sources::of(project).files.into_iter();
    let own = own.filter_map(|it| Some((it.own_file(project)?, it.path))).collect_vec();
    let mut plan =
        Plan { is_in_place: true, games: project.games(), ..Plan::of(project.path(), []) };
    let mut kept = Vec::new();
    for (path, contents) in taken.into_iter().unique_by(|it| it.0.to_lowercase()) {
        let (file, mut old) = (file_for(project, &path, &contents), None);
        for (own, other) in
            own.iter().filter(|it| is_within(&path, &it.1) || is_within(&it.1, &path))
        {
            if !other.eq_ignore_ascii_case(&path) {
                let why = format!(
                    "the project cannot hold both it and {path}, since one is an archive around the other; an edit to the project changes either where it lies"
                );
                return Err(files::error_at(own, Cause::refused(why)));
            }
            old = Some(own.clone());
        }
        // A file that builds leave out is someone's work all the same.
        let old = old.or_else(|| Stamp::of(&file).map(|_| file.clone()));
        match old {
            Some(old) if !wanted.reset => {
                kept.push(slashed(&old));
                continue;
            }
            Some(old) if old != file && !paths::is_same_file(&old, &file) => {
                plan.outputs.push(replace(old, Contents::Removed));
            }
            _ => {}
        }
        if file.is_symlink() {
            let why = "it is a link, so the file that it leads to would be replaced; delete the link first";
            return Err(files::error_at(&file, Cause::refused(why)));
        }
        plan.outputs.push(replace(file, contents));
    }
    // One file from Blender makes both halves of a room's collision.
    plan.outputs = plan.outputs.into_iter().unique_by(|it| it.path.clone()).collect();
    Ok(Checkout { plan, kept: kept.into_iter().unique().collect() })
}

fn replace(path: PathBuf, contents: Contents) -> Output {
    Output { policy: OverwritePolicy::Unchanged(Stamp::of(&path)), path, contents }
}

/// Where a project keeps the contents of a path in the game.
pub(super) fn file_for(project: &Project, path: &str, contents: &Contents) -> PathBuf {
    let folder = if path == PROGRAM { "" } else { FILES };
    let extension = if matches!(contents, Contents::Text(_)) { ".ron" } else { "" };
    project.path().join(folder).join(format!("{path}{extension}"))
}

fn take(game: &Project, found: &Found, raw: bool) -> Result<Taken, Error> {
    let (location, bytes) = (found.location(), found.bytes());
    let contents = match raw {
        true => Contents::Binary(bytes.to_vec()),
        false => Contents::Text(source::to_text(game, location, bytes, bytes)?),
    };
    Ok((location.tree_path().to_owned(), contents))
}

fn selected(game: &Project, wanted: &Wanted) -> Result<Vec<Taken>, Error> {
    let Wanted { selection, raw, .. } = wanted;
    let Some(name) = selection.member.as_ref().filter(|_| selection.member_kind().is_none()) else {
        return game
            .clone()
            .narrow(selection)
            .scan(|it| take(game, it, *raw))
            .into_iter()
            .collect();
    };
    // A member that dzx cannot read is looked for beside the selected layouts.
    let layouts = game.clone().narrow(&Selection { member: None, ..selection.clone() });
    let archives =
        layouts.scan(|it| Ok(members::holder(it.location().tree_path()).map(str::to_owned)));
    let (name, mut taken) = (name.replace('\\', "/"), Vec::new());
    for archive in archives.into_iter().flatten_ok().collect::<Result<Vec<_>, _>>()?.iter().unique()
    {
        let members = members::within(game, archive)?.into_iter();
        taken.extend(
            members
                .filter(|it| crate::formats::names::ends_with_names(&it.path, &name))
                .map(as_it_is),
        );
    }
    if taken.is_empty() {
        let why = format!(
            "no archive that was picked has a member {name}; `dzx list` can show their members"
        );
        return Err(game.error(Cause::refused(why)));
    }
    Ok(taken)
}

fn as_it_is(member: Member) -> Taken {
    (member.path, Contents::Data(FileData::Stored(member.contents)))
}

fn at(game: &Project, typed: &str, raw: bool) -> Result<Vec<Taken>, Error> {
    let path = normalize(typed).map_err(|why| Error::new(typed, Cause::refused(why)))?;
    let path = crate::formats::names::classify(&path).1;
    let found = members::at(game, path)?;
    if found.is_empty() {
        let help = crate::diagnostic::suggest::tail(&members::nearest(game, path));
        return Err(Error::new(
            typed,
            Cause::refused(format!("the game has no such file or member{help}")),
        ));
    }
    let mut taken = Vec::new();
    for member in found {
        let kinds =
            MemberKind::of(&member.path).map_or_else(|| game.included().collect(), |it| vec![it]);
        let texts = if raw {
            Vec::new()
        } else {
            game.of_kinds(kinds).scan_at(&member.path, |it| take(game, it, false))
        };
        if texts.is_empty() {
            taken.push(as_it_is(member));
        }
        taken.extend(texts.into_iter().collect::<Result<Vec<_>, _>>()?);
    }
    Ok(taken)
}
