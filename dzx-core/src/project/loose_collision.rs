//! Collision that is in no archive, such as a mod's text of it, laid over that of the rooms.

use std::{collections::HashMap, sync::Arc};

use itertools::Itertools;

use super::{
    Compared, Document, Filter, Found, Location, Project, Reading, Siblings, Version,
    index::GameFile, mount::Mount, overlay, scan,
};
use crate::{
    Kind, Layout,
    diagnostic::Error,
    formats::{MemberKind, ReadOptions, binary, names},
};

/// A file, and what it holds or why that cannot be read.
type Loose = (Location, Result<Document, Error>);

/// Gives each room the loose files that the game would load with it. A room whose collision a mod
/// replaces counts as replaced. With [`Reading::lone_collision`], any other is added as a document.
pub(super) fn attach(project: &Project, reading: Reading, compared: &mut Compared) {
    for level in Vec::from_iter(project.stack()).into_iter().rev() {
        let is_top = std::ptr::eq(level, project);
        let is_mod = is_top && project.baseline().is_some();
        let (files, errors): (_, Vec<_>) = read(level, reading).into_iter().partition_result();
        compared.errors.extend(errors);
        let lone = give_to_rooms(files, is_mod, compared);
        if is_top && reading.lone_collision {
            add_lone(lone, is_mod, compared);
        }
    }
    let is_wanted = |it: &&Arc<Document>| {
        it.location.member_kind() == MemberKind::Collision
            && reading.files.is_none_or(|test| test(&it.location.0.info))
    };
    let edited = project.edited.values().filter(is_wanted);
    let edited = edited.map(|it| (it.location.clone(), Ok(Document::clone(it))));
    give_to_rooms(edited.collect(), true, compared);
}

/// Gives back the files that no room loads.
fn give_to_rooms(files: Vec<Loose>, is_mod: bool, compared: &mut Compared) -> Vec<Loose> {
    if files.is_empty() {
        return files;
    }
    let (rooms, mut lone) = (Rooms::of(&compared.versions), Vec::new());
    for (location, read) in files {
        let Some(room) = rooms.find(&location, is_mod) else {
            lone.push((location, read));
            continue;
        };
        let layout = read.map(|it| Arc::new(it.layout)).map_err(|error| {
            if error.diagnostics().is_none() {
                return error.cause.to_string();
            }
            compared.errors.push(error);
            "its text has mistakes".to_owned()
        });
        let give = |room: &mut Arc<Document>| {
            let siblings = Arc::make_mut(room).siblings.get_or_insert_default();
            Arc::make_mut(siblings).collision.set(location.tree_path(), layout);
        };
        let version = &mut compared.versions[room];
        if let (Version::Kept(kept), true) = (&*version, is_mod) {
            *version = Version::Replaced { old: kept.clone(), new: kept.clone() };
        }
        match version {
            Version::Added(new) | Version::Replaced { new, .. } if is_mod => give(new),
            Version::Kept(old) | Version::Replaced { old, .. } | Version::Removed(old) => give(old),
            Version::Added(_) => {}
        }
    }
    lone
}

/// The collision among a project's own files.
fn read(level: &Project, reading: Reading) -> scan::Results<Result<Document, Error>> {
    if level.loose_kinds().all(|kind| kind != MemberKind::Collision) {
        return Vec::new();
    }
    let is_wanted = |mount: &Mount, file: &GameFile| {
        MemberKind::from(mount.info(file).kind) == MemberKind::Collision
            && reading.wants(mount, file)
    };
    let read = |mount: &Mount, file, filter: &Filter| {
        scan::walk(mount, file, filter, &|found| Ok(document(found, mount))).0
    };
    let own = level.without_baseline().whole().of_kinds([MemberKind::Collision]);
    overlay::current(&own, &is_wanted, &read)
}

/// A file that is given alone has its PLC among its siblings, since no folder is listed.
fn document(found: &Found, mount: &Mount) -> Result<Document, Error> {
    let mut document = found.document()?;
    if !mount.is_tree()
        && document.layout.chunk("SURF").is_none()
        && let Some(bytes) = found.plc()?
    {
        let options = ReadOptions { kind: Some(Kind::Plc), ..found.read_options() };
        let plc = binary::read(&bytes, &options).map(Arc::new).map_err(|it| it.to_string());
        let name = format!("{}.plc", names::stem(document.location.tree_path()));
        Arc::make_mut(document.siblings.get_or_insert_default()).collision.set(&name, plc);
    }
    Ok(document)
}

/// The position of each room among the versions: by its archive or folder, and by its stage and number.
#[derive(Default)]
struct Rooms {
    by_home: HashMap<String, usize>,
    by_number: HashMap<(String, u8), usize>,
}

fn home(location: &Location) -> String {
    names::home(location.tree_path()).to_lowercase()
}

fn number(location: &Location) -> Option<(String, u8)> {
    Some((location.stage()?.to_lowercase(), location.room()?))
}

impl Rooms {
    fn of(versions: &[Version]) -> Self {
        let mut rooms = Self::default();
        for (index, version) in versions.iter().enumerate() {
            let documents = version.old().into_iter().chain(version.current());
            for room in documents.filter(|it| matches!(it.layout.kind(), None | Some(Kind::Room))) {
                rooms.by_home.insert(home(&room.location), index);
                rooms.by_number.extend(number(&room.location).map(|key| (key, index)));
            }
        }
        rooms
    }

    /// The room that loads the file. A mod's may lie in a folder of any name.
    fn find(&self, file: &Location, is_mod: bool) -> Option<usize> {
        let by_number = || self.by_number.get(&number(file).filter(|_| is_mod)?);
        let &room = self.by_home.get(&home(file)).or_else(by_number)?;
        names::is_room_collision(file.tree_path()).then_some(room)
    }
}

/// Adds a document with no chunks for each DZB or KCL, which has that file and its PLC as siblings.
fn add_lone(files: Vec<Loose>, is_mod: bool, compared: &mut Compared) {
    let read = files.into_iter().filter_map(|it| it.1.map_err(|it| compared.errors.push(it)).ok());
    let (plcs, geometries): (Vec<_>, Vec<_>) =
        read.partition(|it| it.layout.kind() == Some(Kind::Plc));
    let key =
        |it: &Document| (home(&it.location), names::stem(it.location.tree_path()).to_lowercase());
    let plcs: HashMap<_, _> = plcs.iter().map(|it| (key(it), it)).collect();
    for document in geometries {
        let mut siblings = Siblings::clone(&document.siblings.clone().unwrap_or_default());
        let plc = plcs.get(&key(&document)).copied();
        // The game under a mod may have the PLC.
        if is_mod && plc.is_none() && document.layout.chunk("SURF").is_none() {
            continue;
        }
        for file in [&document].into_iter().chain(plc) {
            siblings.collision.set(file.location.tree_path(), Ok(Arc::new(file.layout.clone())));
        }
        let layout = Layout::of(document.layout.schema(), document.layout.kind());
        let document =
            Arc::new(Document { layout, siblings: Some(Arc::new(siblings)), ..document });
        compared.versions.push(if is_mod {
            Version::Added(document)
        } else {
            Version::Kept(document)
        });
    }
}
