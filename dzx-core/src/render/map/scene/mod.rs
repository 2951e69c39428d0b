//! A stage in three dimensions, as glTF: models, collision, actors and paths, each in its place.

mod markers;
mod models;

use std::sync::Arc;

use rayon::prelude::*;

use super::{Options, drawing::Drawing, stage::MapStage};
use crate::{
    Kind, MemberKind,
    diagnostic::{Cause, Error},
    formats::{
        collision::Collision,
        gltf::{self, BACKDROP, Writer},
    },
    project::{Document, Location, Project, Room, Selection},
};
use markers::Markers;
use models::{ModelReader, RoomModels};

/// A binary glTF file, and what is amiss in it.
#[derive(Debug)]
pub struct Scene {
    /// The file.
    pub glb: Vec<u8>,
    /// What could not be read. The file has the rest.
    pub errors: Vec<Error>,
    /// What the user should know.
    pub notes: Vec<String>,
}

pub(super) fn of_stage(
    project: &Project,
    stage: &MapStage,
    options: &Options,
) -> Result<Scene, Error> {
    let (project, drawing) = (project.with_neighbours(), Drawing::of(stage, options));
    let stage_file = stage_file(&project, &stage.files[0].document.location);
    let reader = stage
        .table
        .models
        .as_ref()
        .map(|rule| ModelReader::new(&project, rule, stage_file.as_deref()));
    let read = |file: &super::stage::StageFile| match &reader {
        Some(reader) if file.is_selected && is_room(&file.document) => {
            reader.read(&file.document.location)
        }
        _ => RoomModels::default(),
    };
    let models: Vec<_> = stage.files.par_iter().map(read).collect();
    let mut notes = Vec::new();
    if stage_file.is_none() && models.iter().any(|it| !it.is_empty()) {
        notes.push(NO_STAGE_FILE.to_owned());
    }

    let (mut writer, mut markers) = (Writer::default(), Markers::default());
    let (mut rooms, mut errors) = (Vec::new(), Vec::new());
    for (index, (file, models)) in stage.files.iter().zip(models).enumerate() {
        let parts = models.write(&mut writer);
        let mut nodes = Vec::from_iter(writer.group("model", parts));
        if file.floor.is_some() {
            nodes.extend(collision(&project, &file.document, &mut writer)?);
        }
        let marks = drawing.marks.iter().filter(|mark| mark.id.file == index);
        nodes.extend(markers.write(&mut writer, marks));
        let name = file.room().map_or("stage".into(), |room| format!("room {room}"));
        rooms.extend(writer.group(&name, nodes));
        errors.extend(models.errors);
    }
    let root = writer.group(BACKDROP, rooms);
    Ok(Scene { glb: writer.finish(root.as_slice())?, errors, notes })
}

/// What the editor's 3D view asks for, room by room.
#[derive(Clone, Copy, Debug, serde::Deserialize)]
pub(super) enum ScenePart {
    Model,
    Collision,
}

/// One part of the room or scene whose layout is `document`, as a GLB file.
pub(super) fn of_room(
    project: &Project,
    stage: &MapStage,
    document: &Document,
    part: ScenePart,
) -> Result<Vec<u8>, Error> {
    let (project, mut writer) = (&project.of_kinds([MemberKind::Layout]), Writer::default());
    let nodes = match (part, &stage.table.models) {
        (ScenePart::Collision, _) => collision(project, document, &mut writer)?,
        (ScenePart::Model, Some(rule)) if is_room(document) => {
            let project = project.with_neighbours();
            let stage_file = stage_file(&project, &document.location);
            let mut models =
                ModelReader::new(&project, rule, stage_file.as_deref()).read(&document.location);
            models.errors.pop().map_or_else(|| Ok(models.write(&mut writer)), Err)?
        }
        (ScenePart::Model, _) => Vec::new(),
    };
    Ok(writer.finish(&nodes)?)
}

/// Adds a node for each collision that lies beside a room, or within a scene.
fn collision(
    project: &Project,
    document: &Document,
    writer: &mut Writer,
) -> Result<Vec<usize>, Error> {
    let failed = |cause| Error::new(&document.location, cause);
    if document.layout.kind() == Some(Kind::Stage) {
        let own = Collision::from_scene(&document.layout).map_err(failed)?;
        return Ok(Vec::from_iter(own.map(|it| gltf::add_collision(writer, &it))));
    }
    let siblings = project.siblings(&document.location)?;
    let parts = siblings.collision.parts().map_err(|why| failed(Cause::refused(why)))?;
    Ok(parts.iter().map(|part| gltf::add_collision(writer, &part.collision)).collect())
}

const NO_STAGE_FILE: &str = "the stage's archive is not beside the room's, so the model may be \
    out of place or lack textures";

fn is_room(document: &Document) -> bool {
    matches!(document.layout.kind(), None | Some(Kind::Room))
}

/// The stage file of the stage that a layout is in.
fn stage_file(project: &Project, of: &Location) -> Option<Arc<Document>> {
    let selection =
        Selection { stage: of.stage().map(Into::into), room: Some(Room::None), member: None };
    let documents = project.whole().narrow(&selection).load().documents;
    documents.into_iter().find(|it| it.layout.kind() == Some(Kind::Stage))
}
