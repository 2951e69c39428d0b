//! An Ocarina of Time scene lists the sizes of its rooms, so it changes when they do.

use std::{
    borrow::Cow,
    collections::{BTreeMap, HashSet},
    sync::Arc,
};

use super::Change;
use crate::{
    Game, Kind, Layout,
    diagnostic::Error,
    files::paths,
    formats::{binary, layout::room_list, member},
    project::{Document, Location, Project, Room, Selection},
};

pub(super) fn is_ocarina(location: &Location) -> bool {
    location.likely_game() == Some(Game::OcarinaOfTime)
}

/// What the files of one scene have in common: their folder and their stage.
fn scene_key(location: &Location) -> (&str, Option<String>) {
    (paths::parent(location.tree_path()), location.stage().map(str::to_lowercase))
}

/// A scene or room whose size has changed.
struct Resized<'a> {
    location: &'a Location,
    old: usize,
    new: usize,
}

impl Resized<'_> {
    /// `scene` is the room's, as it is to be written, if it is at hand.
    fn note(&self, scene: Option<&Layout>) -> String {
        let Self { location, old, new } = self;
        let range = |scene| room_list::ranges(scene).into_iter().nth(location.room()?.into());
        let list = match scene.map(range) {
            _ if location.kind() == Some(Kind::Stage) => "",
            Some(Some(range)) if room_list::fits(&range, *new) => {
                "its scene's room list was mended, and "
            }
            Some(_) => "its scene's room list, which holds no real address for it, and ",
            None => "its scene's room list, which dzx mends when given the scene's folder, and ",
        };
        format!(
            "{location}: its size went from {old:#X} to {new:#X} bytes; {list}the ROM's file table must follow when the hack is built"
        )
    }
}

/// Mends `scene`, at `location`, for those of `resized` that are its rooms.
fn mend(scene: &mut Layout, location: &Location, resized: &[Resized]) {
    for Resized { location, old, new } in
        resized.iter().filter(|it| scene_key(it.location) == scene_key(location))
    {
        location.room().inspect(|&room| room_list::mend(scene, room, *old, *new));
    }
}

fn notes(resized: &[Resized], scenes: &BTreeMap<Location, Layout>) -> Vec<String> {
    let scene_of = |room: &Location| scenes.iter().find(|it| scene_key(it.0) == scene_key(room));
    resized.iter().map(|it| it.note(scene_of(it.location).map(|scene| scene.1))).collect()
}

/// The bytes of each text, with the room lists among them mended, and a note for each new size.
pub(crate) fn pack_texts(texts: &[Arc<Document>]) -> (Vec<Result<Vec<u8>, Error>>, Vec<String>) {
    let mut packed: Vec<_> = texts.iter().map(|text| text.to_binary()).collect();
    let sizes = texts.iter().zip(&packed).filter_map(|(text, bytes)| {
        let (old, new) = (text.layout.notes.size? as usize, bytes.as_ref().ok()?.len());
        (old != new).then_some(Resized { location: &text.location, old, new })
    });
    let (resized, mut scenes): (Vec<_>, _) = (sizes.collect(), BTreeMap::new());
    for (text, bytes) in texts.iter().zip(&mut packed).filter(|_| !resized.is_empty()) {
        if (text.layout.game(), text.layout.kind()) == (Game::OcarinaOfTime, Some(Kind::Stage)) {
            let mut scene = text.layout.clone();
            mend(&mut scene, &text.location, &resized);
            *bytes = member::write(&scene).map_err(|cause| Error::new(&text.location, cause));
            scenes.insert(text.location.clone(), scene);
        }
    }
    (packed, notes(&resized, &scenes))
}

/// `changes`, and those to the room lists of the project's scenes that follow from them; and a
/// note for each new size.
pub(super) fn with_room_lists<'a>(
    project: &Project,
    changes: &'a [Change],
) -> Result<(Cow<'a, [Change]>, Vec<String>), Error> {
    let is_resized = |it: &&Change| {
        it.bytes.len() != it.original.len() && binary::scene_kind(&it.original).is_some()
    };
    let resized = changes.iter().filter(is_resized);
    let resized: Vec<_> = resized
        .map(|it| Resized { location: &it.location, old: it.original.len(), new: it.bytes.len() })
        .collect();
    let (mut mended, mut scenes) = (Cow::Borrowed(changes), BTreeMap::new());
    let keys: HashSet<_> = resized.iter().map(|it| scene_key(it.location)).collect();
    if keys.is_empty() {
        return Ok((mended, Vec::new()));
    }
    let stage_files =
        project.clone().narrow(&Selection { room: Some(Room::None), ..Selection::default() });
    let found = stage_files.scan(|found| {
        let location = found.location().clone();
        let is_wanted =
            is_ocarina(&location) && !location.is_text() && keys.contains(&scene_key(&location));
        Ok(is_wanted.then(|| found.replace(found.bytes())))
    });
    for stored in found.into_iter().flatten().flatten() {
        let given = changes.iter().position(|change| change.location == stored.location);
        let change = given.map_or(&stored, |place| &changes[place]);
        let failed = |cause| Error::new(&change.location, cause);
        let options = change.location.read_options(project.options());
        let mut scene = member::read(&change.bytes, &options).map_err(failed)?;
        mend(&mut scene, &change.location, &resized);
        if given.is_some() {
            // A scene that was taken from an earlier build has the sizes of that build.
            let mut real = member::read(&stored.bytes, &options).map_err(failed)?;
            let unmended = room_list::ranges(&real);
            mend(&mut real, &change.location, &resized);
            let (own, mut wanted) = (room_list::ranges(&scene), room_list::ranges(&real));
            for ((wanted, own), unmended) in wanted.iter_mut().zip(&own).zip(&unmended) {
                if wanted == unmended || own.end >= wanted.end {
                    wanted.clone_from(own);
                }
            }
            room_list::follow_sizes(&mut scene, &own, &wanted);
        }
        let bytes = member::write(&scene).map_err(failed)?;
        scenes.insert(change.location.clone(), scene);
        match given {
            Some(place) => mended.to_mut()[place].bytes = bytes,
            None => mended.to_mut().push(Change { bytes, ..stored }),
        }
    }
    Ok((mended, notes(&resized, &scenes)))
}

/// Mends the room lists for `files`, which are a mod's by their paths in `game`. A scene that the
/// mod lacks joins them.
pub(super) fn follow(
    game: &Project,
    files: &mut Vec<(String, Vec<u8>)>,
    notes: &mut Vec<String>,
) -> Result<(), Error> {
    let change = |(path, bytes): &(String, Vec<u8>)| {
        let is_scene = binary::scene_kind(bytes).is_some();
        is_scene.then(|| game.scan_at(path, |found| Ok(found.replace(&bytes[..]))).pop()).flatten()
    };
    let changes: Vec<_> = files.iter().filter_map(change).collect::<Result<_, _>>()?;
    let (mended, own_notes) = with_room_lists(game, &changes)?;
    notes.extend(own_notes);
    for Change { location, bytes, .. } in mended.iter() {
        match files.iter_mut().find(|it| it.0.eq_ignore_ascii_case(location.tree_path())) {
            Some(file) => file.1.clone_from(bytes),
            None => files.push((location.tree_path().to_owned(), bytes.clone())),
        }
    }
    Ok(())
}
