//! Finds what the game could not load of a mod: rooms without collision or a stage file, and files
//! that cannot be what their paths say.

use std::collections::HashSet;

use itertools::Itertools;

use crate::{
    Kind,
    diagnostic::{Cause, Error},
    files::disc,
    formats::{MemberKind, names},
    project::{Assembly, Location, PathInfo, Project, Version, members, source::PROGRAM},
};

const NO_COLLISION: &str = "no collision, so the player would fall for ever";

/// `versions` are the mod's own layouts.
pub(super) fn find(assembly: &Assembly, versions: &[Version]) -> Vec<Error> {
    let rooms = versions.iter().filter(|it| !matches!(it, Version::Kept(_)));
    let rooms = rooms.filter_map(|it| Some((it.old().is_none(), &it.current()?.location)));
    let is_room =
        |it: &Location| it.kind() == Some(Kind::Room) && members::holder(it.tree_path()).is_some();
    let rooms = rooms.filter(|it| is_room(it.1)).collect_vec();
    let mut errors = without_collision(&assembly.project, &rooms);
    errors.extend(without_stage_file(assembly, rooms.iter().filter(|it| it.0).map(|it| it.1)));
    errors
}

/// The mod's program if it is none, and each new file that has the path of a folder of the game.
pub(super) fn misfits(Assembly { project, targets, .. }: &Assembly) -> Vec<Error> {
    let is_folder = |path: &str| {
        let inside = project.baseline().and_then(|game| members::within(game, path).ok());
        let is_deleted = |path: &str| project.manifest().is_some_and(|it| it.deletes(path));
        inside.is_some_and(|all| all.iter().any(|it| !is_deleted(&it.path)))
    };
    // Some linkers leave out the padding of the last section.
    let is_program = |bytes: Vec<u8>| {
        disc::program_size(&bytes).is_some_and(|it| it <= (bytes.len() as u64).next_multiple_of(32))
    };
    let errors = targets.iter().filter_map(|target| {
        let source = target.whole.as_ref()?;
        let why = if target.path == PROGRAM && !is_program(source.contents.read().ok()?) {
            "it is no DOL, or is cut short, so the game would not start"
        } else if target.stored(project).is_none() && is_folder(&target.path) {
            "the game has a folder of this name; put the file inside it, or rename it"
        } else {
            return None;
        };
        Some(Error::new(&source.shown, Cause::refused(why)))
    });
    errors.collect()
}

/// Each room comes with whether it is new.
fn without_collision(project: &Project, rooms: &[(bool, &Location)]) -> Vec<Error> {
    if !project.disc_game().is_some_and(names::has_collision) {
        return Vec::new();
    }
    let is_bare = |project: &Project, archive: &str| {
        let all = members::within(project, archive).unwrap_or_default();
        all.iter().any(|it| PathInfo::of(&[&it.path]).kind == Some(Kind::Room))
            && !all.iter().any(|it| MemberKind::of(&it.path) == Some(MemberKind::Collision))
    };
    let is_left_bare = |path: &str| {
        members::holder(path).is_some_and(|archive| {
            is_bare(project, archive) && !project.baseline().is_some_and(|it| is_bare(it, archive))
        })
    };
    let mut errors = Vec::new();
    // A loose layout that replaces the game's goes into the game's archive.
    for (_, room) in rooms.iter().filter(|(is_new, room)| *is_new || room.member().is_some()) {
        if is_left_bare(room.tree_path()) {
            let cure = "add the room's, or list another room's under `copy`";
            let why = format!("its archive has {NO_COLLISION}; {cure}");
            errors.push(Error::new(room, Cause::refused(why)));
        }
    }
    if let Some(manifest) = project.manifest() {
        let why = || format!("without this the room has {NO_COLLISION}");
        let harmful = manifest.delete.iter().filter(|it| is_left_bare(&it.path));
        errors.extend(harmful.map(|listed| manifest.error(listed, why(), None)));
    }
    errors
}

fn without_stage_file<'a>(
    assembly: &Assembly,
    new_rooms: impl Iterator<Item = &'a Location>,
) -> Vec<Error> {
    let infos = assembly.targets.iter().flat_map(|it| it.sources()).map(|it| &it.info);
    let stage_files = infos.filter(|it| it.kind == Some(Kind::Stage));
    let mut stages: HashSet<_> =
        stage_files.filter_map(|it| Some(it.stage.as_ref()?.to_lowercase())).collect();
    stages.extend(assembly.project.baseline().into_iter().flat_map(|it| it.rooms().into_keys()));
    let error = |room: &Location| {
        let stage = room.stage().filter(|it| stages.insert(it.to_lowercase()))?;
        let why = format!(
            "the stage {stage} has no archive with a stage file, so the game cannot enter it; \
             `dzx new stage` makes a whole stage"
        );
        Some(Error::new(room, Cause::refused(why)))
    };
    new_rooms.filter_map(error).collect()
}
