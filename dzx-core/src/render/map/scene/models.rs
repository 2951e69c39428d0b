//! A room's visible models, and where its stage puts them.

use std::{collections::HashMap, sync::OnceLock};

use glam::Quat;

use crate::{
    diagnostic::Error,
    formats::{
        gltf::{Node, Writer},
        j3d::{self, Part},
        names,
    },
    project::{
        Document, Location, Project,
        assets::{self, Asset},
    },
    render::map::{
        marks::{point_of, radians},
        table::ModelRule,
    },
};

/// Reads the models of the rooms of one stage.
pub(super) struct ModelReader<'a> {
    project: &'a Project,
    rule: &'a ModelRule,
    stage_file: Option<&'a Document>,
    /// The textures in the stage's archive, which rooms share.
    shared: OnceLock<HashMap<String, Asset>>,
}

#[derive(Default)]
pub(super) struct RoomModels {
    /// Each model's file name and parts.
    models: Vec<(String, Vec<Part>)>,
    placement: Option<([f32; 3], Quat)>,
    /// The other models are still drawn.
    pub errors: Vec<Error>,
}

impl<'a> ModelReader<'a> {
    pub fn new(
        project: &'a Project,
        rule: &'a ModelRule,
        stage_file: Option<&'a Document>,
    ) -> Self {
        Self { project, rule, stage_file, shared: OnceLock::new() }
    }

    pub fn read(&self, room: &Location) -> RoomModels {
        let is_wanted = |name: &str| self.rule.files.iter().flatten().any(|it| it == name);
        let assets = match assets::beside(self.project, room, is_wanted) {
            Ok(assets) => assets,
            Err(error) => return RoomModels { errors: vec![error], ..RoomModels::default() },
        };
        let placement = room.room().and_then(|room| self.placement(room));
        let mut models = RoomModels { placement, ..RoomModels::default() };
        let first_there =
            |names: &Vec<String>| names.iter().find_map(|it| assets.get_key_value(it));
        for (name, Asset { path, bytes }) in self.rule.files.iter().filter_map(first_there) {
            match j3d::read(bytes, self.rule.lighting, &|name| self.texture(name)) {
                Ok(parts) => models.models.push((name.clone(), parts)),
                Err(cause) => models.errors.push(Error::new(path, cause)),
            }
        }
        models
    }

    fn texture(&self, name: &str) -> Option<&[u8]> {
        let stage = &self.stage_file?.location;
        let read = || assets::beside(self.project, stage, |it| names::has_extension(it, "bti"));
        // The stage's layout came from the same archive, so damage to that has been reported.
        let shared = self.shared.get_or_init(|| read().unwrap_or_default());
        Some(&shared.get(&format!("{}.bti", name.to_lowercase()))?.bytes)
    }

    fn placement(&self, room: u8) -> Option<([f32; 3], Quat)> {
        let names = &self.rule.placement;
        let mut entries = self.stage_file?.layout.chunk(&names.chunk)?.entries();
        let entry = entries
            .find(|it| it.referral("room").is_some_and(|it| it.number == i64::from(room)))?;
        let [x, z] = point_of(entry, entry.find(&names.offset)?.parts())?;
        Some(([x, 0.0, z], Quat::from_rotation_y(radians(entry, &names.yaw)?)))
    }
}

impl RoomModels {
    pub fn is_empty(&self) -> bool {
        self.models.is_empty()
    }

    /// Adds a node for each model.
    pub fn write(&self, writer: &mut Writer) -> Vec<usize> {
        let write = |(name, parts): &(String, Vec<Part>)| {
            let primitives = parts.iter().map(|part| writer.model_part(part)).collect();
            let mesh = writer.mesh(name, primitives);
            writer.node(Node {
                name: name.clone(),
                mesh,
                translation: self.placement.map(|it| it.0),
                rotation: self.placement.map(|it| it.1.to_array()),
                ..Node::default()
            })
        };
        self.models.iter().map(write).collect()
    }
}
