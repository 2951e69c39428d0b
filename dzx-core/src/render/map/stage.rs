//! The files to draw, sorted into stages.

use std::{
    collections::{BTreeSet, HashMap, HashSet, hash_map::Entry},
    sync::Arc,
};

use rayon::prelude::*;

use super::{floor::Floor, table::MapTable};
use crate::{
    Kind, Layout,
    analysis::references::{Resolver, StageLayout},
    diagnostic::{Cause, Diagnostics, Error, Remedy, printable},
    formats::{
        MemberKind,
        collision::{self, Collision},
    },
    model::schema::{self, GameSchema},
    project::{self, Compared, Document, PathInfo, Project, Reading, Selection, Siblings, Version},
};

/// Every file of a stage that has something to draw.
#[derive(Debug)]
pub(super) struct MapStage {
    /// Its folder; if no path tells one, that of its first layout.
    pub name: String,
    pub schema: &'static GameSchema,
    pub table: Arc<MapTable>,
    /// Which copy of the game it is in.
    pub copy: usize,
    pub files: Vec<StageFile>,
}

#[derive(Debug)]
pub(super) struct StageFile {
    pub document: Arc<Document>,
    pub floor: Option<Floor>,
    /// Otherwise it is only there to be referred to.
    pub is_selected: bool,
    /// For a mod's layout, what the baseline has in its place. It is empty if that is nothing.
    pub old: Option<Layout>,
}

/// Whether it is a mod's, and not the game's.
pub(super) fn is_own(version: &Version) -> bool {
    matches!(version, Version::Added(_) | Version::Replaced { .. })
}

impl StageFile {
    /// The file, which is selected if it has `siblings`, and why its floor cannot be read.
    pub fn of(
        version: &Version,
        siblings: Option<&Arc<Siblings>>,
    ) -> Option<(Self, Option<Error>)> {
        let document = version.current()?.clone();
        let (floor, error) = match floor(&document.layout, siblings) {
            Ok(floor) => (floor, None),
            Err(cause) => (None, Some(Error::new(&document.location, cause))),
        };
        let old = Self::old_of(version);
        Some((Self { floor, is_selected: siblings.is_some(), old, document }, error))
    }

    /// See [`old`](Self::old).
    pub fn old_of(version: &Version) -> Option<Layout> {
        let new = &version.current().filter(|_| is_own(version))?.layout;
        Some(
            version
                .old()
                .map_or_else(|| Layout::of(new.schema(), new.kind()), |it| it.layout.clone()),
        )
    }

    pub fn layout(&self) -> &Layout {
        &self.document.layout
    }

    /// `None` for a file that serves all rooms.
    pub fn room(&self) -> Option<u8> {
        self.document.location.room()
    }
}

/// The stages of the selected layouts, and what could not be read. Of a mod, those are its own
/// layouts, unless the selection has none of them.
pub(super) fn stages(
    project: &Project,
    selection: &Selection,
) -> Result<(Vec<MapStage>, Vec<Error>), Error> {
    let narrowed = project.clone().narrow(selection);
    let reading = Reading { siblings: true, only_replaced: true, ..Reading::default() };
    let mut selected = narrowed.versions(reading);
    selected.require_one_game()?;
    if selected.versions.iter().any(is_own) {
        selected.versions.retain(is_own);
    } else if project.baseline().is_some() {
        selected = narrowed.versions(Reading { only_replaced: false, ..reading });
    }
    let Compared { versions, mut errors } = selected;
    // A layout whose original cannot be read would be drawn as all new.
    if !errors.is_empty() && versions.iter().any(|it| matches!(it, Version::Added(_))) {
        return Err(errors.swap_remove(0));
    }
    if project.is_unplaced() && versions.iter().all(|it| it.old().is_none()) && errors.is_empty() {
        let why = "its path does not tell which layout of the baseline it replaces";
        return Err(project.error(Cause::needs(why, Remedy::Select)));
    }
    let selected = versions.iter().filter_map(|it| Some((&it.current()?.location, it.siblings())));
    let selected: HashMap<_, _> = selected.filter(|it| !project.is_only_context(it.0)).collect();
    if selected.is_empty() {
        return Err(errors.into_iter().next().unwrap_or_else(|| narrowed.nothing_found()));
    }

    // They refer to the other files of their stages, so those are read too.
    let names: HashSet<_> =
        selected.keys().filter_map(|it| it.stage()).map(str::to_lowercase).collect();
    let is_around =
        |info: &PathInfo| info.stage.as_ref().is_none_or(|it| names.contains(&it.to_lowercase()));
    let around = project.versions(Reading { files: Some(&is_around), ..Reading::default() });
    let known: HashSet<_> = errors.iter().map(|error| error.file.clone()).collect();
    errors.extend(around.errors.into_iter().filter(|error| !known.contains(&error.file)));
    let file =
        |version: &Version| StageFile::of(version, selected.get(&version.current()?.location));
    let (files, bad): (Vec<_>, Vec<_>) = around.versions.par_iter().filter_map(file).unzip();
    errors.extend(bad.into_iter().flatten());
    let mut stages = grouped(files)?;
    stages.retain(|stage| stage.files.iter().any(|file| file.is_selected));
    if selection.member.is_none() {
        stages.iter_mut().for_each(MapStage::select_map_files);
    }
    Ok((stages, errors))
}

/// The same stages with their event lists, and the lists that could not be read.
pub(super) fn with_events(
    project: &Project,
    stages: Vec<MapStage>,
) -> Result<(Vec<MapStage>, Vec<Error>), Error> {
    let mut files = Vec::from_iter(stages.into_iter().flat_map(|stage| stage.files));
    let home = |stage: Option<&str>, room: Option<u8>| (stage.map(str::to_lowercase), room);
    let locations = files.iter().filter(|it| it.is_selected).map(|it| &it.document.location);
    let shown: HashSet<_> = locations.map(|it| home(it.stage(), it.room())).collect();
    let names: HashSet<_> = shown.iter().map(|it| &it.0).collect();
    let is_near = |info: &PathInfo| names.contains(&home(info.stage.as_deref(), None).0);
    let reading = Reading { files: Some(&is_near), ..Reading::default() };
    let Compared { versions, errors } = project.of_kinds([MemberKind::Events]).versions(reading);
    // The source may be an event list itself.
    let known: HashSet<_> = files.iter().map(|it| it.document.location.clone()).collect();
    for (mut list, _) in versions.iter().filter_map(|version| StageFile::of(version, None)) {
        let location = &list.document.location;
        if list.layout().kind() == Some(Kind::Events) && !known.contains(location) {
            list.is_selected = shown.contains(&home(location.stage(), location.room()));
            files.push(list);
        }
    }
    let mut stages = grouped(files)?;
    stages.retain(|stage| stage.files.iter().any(|file| file.is_selected));
    Ok((stages, errors))
}

/// A room's floor lies beside it. A scene holds its own, which serves all of its rooms.
fn floor(layout: &Layout, siblings: Option<&Arc<Siblings>>) -> Result<Option<Floor>, Cause> {
    if let Some(collision) = siblings.map(|it| &it.collision).filter(|it| !it.is_absent()) {
        let parts = collision.parts().map_err(Cause::refused)?;
        return Ok(Some(Floor::of(parts.iter().map(|part| &part.collision))));
    }
    if layout.kind() != Some(Kind::Stage) {
        return Ok(None);
    }
    Ok(Collision::from_scene(layout)?.map(|collision| Floor::of([&collision])))
}

pub(super) fn grouped(files: Vec<StageFile>) -> Result<Vec<MapStage>, Error> {
    let groups =
        project::stages(files.iter().map(|it| (&it.document.location, it.layout().game())));
    let mut files: Vec<_> = files.into_iter().map(Some).collect();
    let (mut stages, mut tables) = (Vec::new(), HashMap::new());
    for group in groups {
        let files: Vec<_> = group.layouts.iter().filter_map(|&it| files[it].take()).collect();
        let Some(Document { location, layout, .. }) = files.first().map(|it| &*it.document) else {
            continue;
        };
        let (schema, path) = (layout.schema(), location.tree_path());
        let outer = location.member().and_then(|member| path.strip_suffix(member));
        let folder = outer.and_then(|it| it.trim_end_matches('/').rsplit_once('/')).map(|it| it.0);
        let name = printable(location.stage().or(folder).unwrap_or(path)).into_owned();
        if let Entry::Vacant(slot) = tables.entry(schema.game()) {
            collision::check_table(schema)?;
            slot.insert(Arc::new(MapTable::load(schema)?));
        }
        let table = tables[&schema.game()].clone();
        stages.push(MapStage { name, schema, table, copy: group.copy, files });
    }
    stages.sort_by_cached_key(|stage| (stage.schema.game(), stage.name.to_lowercase()));
    Ok(stages)
}

impl MapStage {
    /// The rooms of its selected files, in order.
    pub fn rooms(&self) -> BTreeSet<u8> {
        self.files.iter().filter(|file| file.is_selected).filter_map(StageFile::room).collect()
    }

    /// The retail game's stage of this name.
    pub fn retail(&self) -> Option<&'static schema::Stage> {
        self.schema.stage(&self.name)
    }

    /// It numbers files as [`files`](Self::files) does.
    pub fn resolver(&self) -> Result<Resolver<'_>, Diagnostics> {
        Resolver::new(
            self.files.iter().map(|it| StageLayout::at(it.layout(), &it.document.location)),
        )
    }

    pub fn room_title(&self, room: u8) -> Option<&'static str> {
        self.retail()?.room_title(room)
    }

    /// Each floor, and the room that it is for unless it serves all.
    pub fn floors(&self) -> Vec<(&Floor, Option<u8>)> {
        self.files.iter().filter_map(|file| Some((file.floor.as_ref()?, file.room()))).collect()
    }

    pub fn triangle_count(&self) -> usize {
        let patches = self.files.iter().flat_map(|file| &file.floor).flat_map(|it| &it.patches);
        patches.map(|patch| patch.triangles.len()).sum()
    }

    /// A room's vector map is in a file of its own.
    fn select_map_files(&mut self) {
        let rooms = self.rooms();
        for file in &mut self.files {
            let is_map = file.layout().kind() == Some(Kind::Map);
            file.is_selected |= is_map && file.room().is_some_and(|room| rooms.contains(&room));
        }
    }
}
