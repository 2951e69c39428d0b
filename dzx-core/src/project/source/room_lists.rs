//! An Ocarina of Time scene lists the sizes of its rooms, so it changes when they do.

use std::{
    borrow::Cow,
    collections::{BTreeMap, HashSet},
};

use super::{Cause, Change, Document, Error, Location, Room, Selection, Source, rom::room_list};
use crate::{Game, Kind, Layout, formats::layout::binary};

fn is_ocarina(location: &Location) -> bool {
    location.likely_game() == Some(Game::OcarinaOfTime)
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
        resized.iter().filter(|it| it.location.scene_key() == location.scene_key())
    {
        location.room().inspect(|&room| room_list::mend(scene, room, *old, *new));
    }
}

fn notes(resized: &[Resized], scenes: &BTreeMap<Location, Layout>) -> Vec<String> {
    let scene_of = |room: &Location| scenes.iter().find(|it| it.0.scene_key() == room.scene_key());
    resized.iter().map(|it| it.note(scene_of(it.location).map(|scene| scene.1))).collect()
}

/// The bytes of each text, with the room lists among them mended, and a note for each new size.
pub(super) fn pack_texts(texts: &[Document]) -> (Vec<Result<Vec<u8>, Error>>, Vec<String>) {
    let mut packed: Vec<_> = texts.iter().map(Document::to_binary).collect();
    let sizes = texts.iter().zip(&packed).filter_map(|(text, bytes)| {
        let (old, new) = (text.layout.notes.size? as usize, bytes.as_ref().ok()?.len());
        (old != new).then_some(Resized { location: &text.location, old, new })
    });
    let (resized, mut scenes): (Vec<_>, _) = (sizes.collect(), BTreeMap::new());
    for (text, bytes) in texts.iter().zip(&mut packed).filter(|_| !resized.is_empty()) {
        if (text.layout.game(), text.layout.kind()) == (Game::OcarinaOfTime, Some(Kind::Stage)) {
            let mut scene = text.layout.clone();
            mend(&mut scene, &text.location, &resized);
            *bytes = binary::write(&scene).map_err(|cause| Error::new(&text.location, cause));
            scenes.insert(text.location.clone(), scene);
        }
    }
    (packed, notes(&resized, &scenes))
}

impl Source {
    /// `changes`, and those to the room lists of the source's scenes that follow from them; and a
    /// note for each new size.
    pub(super) fn with_room_lists<'a>(
        &self,
        changes: &'a [Change],
    ) -> Result<(Cow<'a, [Change]>, Vec<String>), Error> {
        let is_resized = |it: &&Change| {
            it.bytes.len() != it.original.len() && binary::scene_kind(&it.original).is_some()
        };
        let resized = changes.iter().filter(is_resized);
        let resized: Vec<_> = resized
            .map(|it| Resized {
                location: &it.location,
                old: it.original.len(),
                new: it.bytes.len(),
            })
            .collect();
        let (mut mended, mut scenes) = (Cow::Borrowed(changes), BTreeMap::new());
        let keys: HashSet<_> = resized.iter().map(|it| it.location.scene_key()).collect();
        if keys.is_empty() {
            return Ok((mended, Vec::new()));
        }
        let stage_files =
            self.clone().narrow(&Selection { room: Some(Room::None), ..Selection::default() });
        let found = stage_files.scan(|found| {
            let location = found.location().clone();
            let is_wanted = is_ocarina(&location)
                && !location.is_text()
                && keys.contains(&location.scene_key());
            Ok(is_wanted.then(|| Change {
                location,
                original: found.bytes().into(),
                bytes: found.bytes().into(),
            }))
        });
        for stored in found.into_iter().flatten().flatten() {
            let given = changes.iter().position(|change| change.location == stored.location);
            let change = given.map_or(&stored, |place| &changes[place]);
            let failed = |cause: Cause| Error::new(&change.location, cause);
            let options = self.binary_options(&change.location);
            let mut scene =
                binary::read(&change.bytes, &options).map_err(|it| failed(it.into()))?;
            mend(&mut scene, &change.location, &resized);
            let bytes = binary::write(&scene).map_err(|it| failed(it.into()))?;
            scenes.insert(change.location.clone(), scene);
            match given {
                Some(place) => mended.to_mut()[place].bytes = bytes,
                None => mended.to_mut().push(Change { bytes, ..stored }),
            }
        }
        Ok((mended, notes(&resized, &scenes)))
    }
}
