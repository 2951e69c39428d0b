//! Ocarina of Time's sources: ROMs, and scenes whose rooms lie beside them and whose sizes they list.

use std::{
    borrow::Cow,
    collections::{BTreeMap, HashSet},
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    Cause, Change, Destination, Document, Error, Filter, Location, Room, Selection, Source, disc,
    names,
    place::Place,
    store::{self, FILE_LIMIT, File, Image, LAYOUT_LIMIT, Store},
};
use crate::{
    Game, Kind, Layout, Schemas, binary,
    ocarina::{Rom, is_rom, room_list},
};

const NO_ROM_WRITING: &str = "dzx does not write ROMs, since only the hack's own build can place \
    files that change size; write the changed files with -o DIR and build the ROM from them";

impl Image for Rom {
    fn paths(&self) -> Vec<String> {
        self.layouts.iter().map(|layout| layout.0.clone()).collect()
    }

    fn id(&self) -> Option<String> {
        None
    }

    fn size(&self, index: usize) -> u64 {
        self.layouts[index].1.len() as u64
    }

    fn read(&self, index: usize, length: u64) -> Result<Vec<u8>, Cause> {
        let bytes = self.bytes_at(self.layouts[index].1.clone())?;
        Ok(bytes[..bytes.len().min(length as usize)].to_vec())
    }

    fn rom(&self) -> Option<&Rom> {
        Some(self)
    }
}

impl Rom {
    /// Reads a ROM in any byte order, compressed or not.
    ///
    /// # Errors
    /// The file cannot be read, or is no ROM of Ocarina of Time.
    pub fn open(path: impl AsRef<Path>, schemas: Schemas) -> Result<Self, Error> {
        let path = path.as_ref();
        read_whole(path)
            .and_then(|it| Self::new(it, schemas))
            .map_err(|cause| Error::at(path, cause))
    }
}

/// Opens the file if it is a ROM.
pub(super) fn open_rom(path: &Path, schemas: Schemas) -> Result<Option<Arc<dyn Image>>, Cause> {
    if !is_rom(&disc::head(fs::File::open(path)?)?) {
        return Ok(None);
    }
    Ok(Some(Arc::new(Rom::new(read_whole(path)?, schemas)?)))
}

/// Reads a file that the game would reach through one segment.
pub(crate) fn read_object(path: &Path) -> Result<Vec<u8>, Error> {
    let read = store::read_file(path, |_| Some(LAYOUT_LIMIT));
    read.map(Option::unwrap_or_default).map_err(|cause| Error::at(path, cause))
}

fn read_whole(path: &Path) -> Result<Vec<u8>, Cause> {
    Ok(store::read_file(path, |_| Some(FILE_LIMIT))?.unwrap_or_default())
}

/// What is directly in a folder, in order; nothing if it cannot be listed.
pub(crate) fn listing(folder: &Path) -> Vec<PathBuf> {
    let found = fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
    let mut paths: Vec<_> = found.map(|entry| folder.join(entry.file_name())).collect();
    paths.sort();
    paths
}

impl Location {
    /// What the files of one scene have in common: their folder and their stage.
    pub(crate) fn scene_key(&self) -> (String, Option<String>) {
        let folder = self.path().rsplit_once('/').map_or("", |split| split.0);
        (folder.to_owned(), self.stage().map(str::to_lowercase))
    }
}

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
    pub(crate) fn rom(&self) -> Option<&Rom> {
        if let Store::Image(image) = &self.store { image.rom() } else { None }
    }

    /// The files of a folder, or those beside a lone file.
    pub(crate) fn neighbours(&self) -> Vec<PathBuf> {
        match self.store {
            Store::Folder => self.files.iter().map(|file| file.path.clone()).collect(),
            Store::File => self.path.parent().map(listing).unwrap_or_default(),
            Store::Memory(_) | Store::Image(_) => Vec::new(),
        }
    }

    /// A lone scene or room with the other files of its scene, found beside it by name; and a test
    /// of which of them were asked about. Any other source is itself.
    pub(crate) fn with_its_scene(&self) -> (Cow<'_, Self>, Filter) {
        let place = Place::of(&[&self.absolute]);
        let everything = self.filter(&Selection::default());
        let is_part = place.room.is_some() || place.kind == Some(Kind::Stage);
        if !matches!(self.store, Store::File) || place.game != Some(Game::OcarinaOfTime) || !is_part
        {
            return (Cow::Borrowed(self), everything);
        }
        let folder_of = |path: &str| path.rsplit_once('/').map_or("", |split| split.0).to_owned();
        let (own, absolute) = (names::file_name(&self.shown), folder_of(&self.absolute));
        let is_text = |name| names::strip_text(name).is_some();
        let paths = self.neighbours();
        let files = paths.iter().filter_map(|path| {
            let name = path.file_name()?.to_str()?;
            let other = Place::of(&[&absolute, name]);
            let is_sibling = (other.game, &other.stage) == (place.game, &place.stage)
                && is_text(name) == is_text(own)
                && (other.room != place.room
                    && (other.room.is_some() || other.kind == Some(Kind::Stage)));
            (is_sibling || name == own).then(|| File {
                name: name.into(),
                path: path.clone(),
                ..File::default()
            })
        });
        let mut whole = Self {
            store: Store::Folder,
            shown: folder_of(&self.shown),
            absolute: absolute.clone(),
            ..self.clone()
        };
        whole.set_files(files.collect());
        let room = place.room.map(Room::Number);
        (Cow::Owned(whole), self.filter(&Selection { room, ..Selection::default() }))
    }

    pub(super) fn refuse_to_write_rom(&self, to: &Destination) -> Result<(), Error> {
        let has = |path: &Path, extensions: &[&str]| {
            extensions.iter().any(|it| names::has_extension(&path.to_string_lossy(), it))
                && !path.is_dir()
        };
        let is_refused = match to {
            Destination::InPlace => self.rom().is_some(),
            Destination::Path(path)
                if self.rom().is_some() && has(path, &["iso", "gcm", "rom", "bin"]) =>
            {
                true
            }
            Destination::Path(path) => has(path, &["z64", "v64", "n64"]),
        };
        if is_refused {
            Err(Error::new(&self.shown, Cause::Destination(NO_ROM_WRITING)))
        } else {
            Ok(())
        }
    }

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
