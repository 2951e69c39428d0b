//! Where a mod's files lie in their game, when their own paths do not say all of it.

use std::collections::{BTreeSet, HashSet};

use super::{
    Project, Reading, Room, Selection,
    index::GameFile,
    mount::{Mount, Placement},
    pairing::only_fit,
    path_info::PathInfo,
};
use crate::{Game, Kind, container, files::paths::join, formats::names};

/// With `keep_apart`, another stage never takes the place of the game's just because every stage
/// has a `Room0.arc`.
pub(super) fn find(
    project: &Project,
    game: &Project,
    hint: &Selection,
    keep_apart: bool,
) -> Placement {
    if project.manifest().is_some() {
        return project.top.placement.clone();
    }
    let mount = &project.top.placed(Placement::default());
    let known: HashSet<_> = game.stage_names().map(str::to_lowercase).collect();
    let is_told = mount.scanned().any(|(_, file)| tells_its_stage(mount, file, &known));
    let stage = if is_told { None } else { only_stage(game, hint) };
    let mut placement =
        Placement { is_unknown: !is_told && stage.is_none(), stage, ..Placement::default() };
    if mount.is_tree() {
        place_folder(mount, game, &mut placement);
    } else {
        place_file(project, mount, game, hint, &mut placement);
    }
    let own = mount.scanned().find_map(|(_, file)| Some((file, mount.info(file).stage.as_ref()?)));
    if let Some((file, stage)) =
        own.filter(|_| keep_apart && is_told && placement.game_root.is_empty())
        && !known.contains(&stage.to_lowercase())
    {
        match mount.is_tree() {
            true if above_stage(mount, file).is_some() => {}
            true => placement.game_root.clone_from(stage),
            false => placement.game_root = join(stage, names::file_name(&file.name)),
        }
    }
    placement
}

/// Whether its stage is more than the name of whatever folder the user keeps it in.
fn tells_its_stage(mount: &Mount, file: &GameFile, known: &HashSet<String>) -> bool {
    let info = mount.info(file);
    let Some(stage) = info.stage.as_ref().map(|it| it.to_lowercase()) else { return false };
    let path = join(&mount.absolute, &file.name).to_lowercase();
    let mut games = Game::ALL.into_iter().filter(|&game| info.game.is_none_or(|own| own == game));
    known.contains(&stage)
        || mount.is_tree() && above_stage(mount, file).is_some()
        || path.contains(&format!("/stage/{stage}/"))
        || games.any(|game| mount.options.schemas.game(game).stage(&stage).is_some())
}

/// The stage that the hint picks out of the game, if it picks just one.
fn only_stage(game: &Project, hint: &Selection) -> Option<String> {
    let filter = game.filter(hint);
    let infos = game.mounts().flat_map(Mount::infos).filter(|info| filter.may_be_within(info));
    let stages: Vec<_> = infos.filter_map(|info| info.stage.as_ref()).collect();
    match stages.iter().map(|it| it.to_lowercase()).collect::<BTreeSet<_>>().len() {
        0 => filter.only_stage().map(|stage| stage.0.to_owned()),
        1 => Some(stages[0].clone()),
        _ => None,
    }
}

/// The folders above a file's stage, unless the stage is named outside its mount.
fn above_stage<'a>(mount: &Mount, file: &'a GameFile) -> Option<Vec<&'a str>> {
    let info = mount.info(file);
    let mut names: Vec<_> = file.own_path().split('/').collect();
    names.truncate(names.len().checked_sub(info.height? + 1)?);
    let stage = info.stage.as_ref()?;
    Some(names.into_iter().take_while(|name| !name.eq_ignore_ascii_case(stage)).collect())
}

/// Finds the folders of the mod and of the game that stand for each other.
fn place_folder(mount: &Mount, game: &Project, placement: &mut Placement) {
    let mut files = mount.scanned().map(|(_, file)| file);
    let own = files.find(|file| mount.info(file).kind.is_some());
    let rooted = own.or_else(|| mount.index.iter().find(|file| file.root > 0));
    placement.disc_root = rooted.map(|file| file.name[..file.root].to_owned()).unwrap_or_default();

    let base = game.mounts().last().filter(|base| base.is_tree());
    let Some((own, base)) = own.zip(base) else { return };
    let stage = placement.stage.as_deref().or(mount.info(own).stage.as_deref()).unwrap_or_default();
    let staged =
        || base.scanned().filter_map(|(_, file)| Some((file, base.info(file).stage.as_deref()?)));
    let Some((other, its_stage)) =
        staged().find(|it| it.1.eq_ignore_ascii_case(stage)).or(staged().next())
    else {
        return;
    };
    let is_same = its_stage.eq_ignore_ascii_case(stage);
    let (mut own_root, mut game_root) = match (above_stage(mount, own), above_stage(base, other)) {
        (Some(own_root), Some(game_root)) => (own_root, game_root),
        // One of the two is a stage's own folder.
        (None, Some(game_root)) => {
            (vec![], [game_root, vec![if is_same { its_stage } else { stage }]].concat())
        }
        (Some(own_root), None) if is_same => ([own_root, vec![stage]].concat(), vec![]),
        _ => return,
    };
    while own_root.last().zip(game_root.last()).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b)) {
        own_root.pop();
        game_root.pop();
    }
    // Where a folder holds several copies of a stage, equal paths say which is meant.
    let is_copy = |(file, _): (&GameFile, _)| above_stage(base, file) == above_stage(mount, own);
    if !staged().any(is_copy) {
        (placement.own_root, placement.game_root) = (own_root.join("/"), game_root.join("/"));
    }
}

/// Finds what a lone file replaces.
fn place_file(
    project: &Project,
    mount: &Mount,
    game: &Project,
    hint: &Selection,
    placement: &mut Placement,
) {
    let (file, filter) = (&mount.index[0], game.filter(hint));
    let mut own = mount.info(file).clone();
    own.stage = placement.stage.clone().or(own.stage.filter(|_| !placement.is_unknown));
    let is_told = own.room.is_some() || own.kind == Some(Kind::Stage);
    match hint.room.or(filter.only_stage().and_then(|it| it.1).map(Room::Number)) {
        _ if is_told || hint.member.is_some() => {}
        Some(Room::Number(room)) => {
            (placement.room, placement.kind) = (Some(room), Some(Kind::Room))
        }
        Some(Room::None) => placement.kind = Some(Kind::Stage),
        None => {}
    }
    (own.room, own.kind) = (own.room.or(placement.room), own.kind.or(placement.kind));

    let head =
        mount.files.read_range(file.stored, 0..mount.files.size(file.stored).unwrap_or(0).min(64));
    let is_archive = head.is_ok_and(|head| container::is_archive(&head));
    let may_hold = |other: &PathInfo| {
        own.stage.as_ref().zip(other.stage.as_ref()).is_none_or(|(a, b)| a.eq_ignore_ascii_case(b))
            && own.room.zip(other.room).is_none_or(|(a, b)| a == b)
    };
    let member = Selection { member: hint.member.clone(), ..Selection::default() };
    let reading = Reading { files: Some(&may_hold), ..Reading::default() };
    let candidates =
        game.of_kinds(project.loose_kinds()).narrow(&member).load_only(reading).documents;
    let candidates: Vec<_> = candidates.iter().map(|document| &document.location).collect();
    if candidates.len() > 1 && own.kind.is_none() {
        let loaded = project.whole().load_only(Reading::default());
        own.kind = loaded.documents.first().and_then(|document| document.layout.kind());
    }
    let Some(partner) = only_fit(&own, &candidates).map(|index| candidates[index]) else { return };
    placement.stage = partner.stage().map(str::to_owned).or(placement.stage.take());
    (placement.room, placement.kind, placement.is_unknown) =
        (partner.room(), partner.kind(), false);
    placement.game_root = match is_archive {
        true if partner.member().is_some() || !names::is_member(partner.path()) => {
            partner.file_tree_path().to_owned()
        }
        true => String::new(),
        false => partner.tree_path().to_owned(),
    };
}
