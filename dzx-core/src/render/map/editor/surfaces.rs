//! The floor or wall at a place: its form, and the steps that change it.

use std::sync::Arc;

use serde::Serialize;

use super::{
    form::{self, Form},
    open_stage::OpenStage,
    palette::NewEntry,
    request::{Addition, Area, refused},
};
use crate::{
    Kind, Session,
    analysis::xref::{self, Choice},
    diagnostic::Error,
    edit::patch::Term,
    formats::collision::{
        Collision, Corners, Surface,
        area::{Side, Spot},
    },
    model::{layout::Entry, schema::Field},
    project::{Document, Project, Siblings},
    session,
};

/// A floor this near to a place is meant, even if a wall is nearer still.
const ON_FLOOR: f32 = 2.0;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SurfaceForm {
    /// `floor` or `wall`
    side: &'static str,
    /// `stone exit 2`
    words: String,
    /// A scene's collision is only read.
    can_edit: bool,
    form: Form,
    /// What an edit is meant for.
    triangles: Vec<Corners>,
}

/// The collision of a stage's files.
pub(super) struct Surfaces<'a> {
    stage: &'a OpenStage,
    project: &'a Project,
    area: Area,
    files: Vec<(&'a Document, Arc<Siblings>, Option<Collision>)>,
}

impl<'a> Surfaces<'a> {
    /// Those that `area` may be in.
    pub fn around(project: &'a Project, stage: &'a OpenStage, area: Area) -> Result<Self, Error> {
        let is_near = |room: Option<u8>| room.zip(area.room).is_none_or(|(a, b)| a == b);
        let mut files = Vec::new();
        for file in stage.map.files.iter().filter(|it| it.floor.is_some() && is_near(it.room())) {
            let document = &*file.document;
            let is_scene = document.layout.kind() == Some(Kind::Stage);
            let own = is_scene.then(|| Collision::from_scene(&document.layout)).transpose()?;
            files.push((document, project.siblings(&document.location)?, own.flatten()));
        }
        Ok(Self { stage, project, area, files })
    }

    /// The layout that the nearest floor or wall belongs to, and the place on it.
    fn nearest(&self) -> Result<(&'a Document, Side, Spot<'_>), Error> {
        let mut found = Vec::new();
        for (document, siblings, own) in &self.files {
            let parts = siblings.collision.parts().unwrap_or_default();
            for collision in parts.iter().map(|it| &it.collision).chain(own) {
                let on =
                    |side| Some((*document, side, Spot::find(collision, side, self.area.pos)?));
                found.extend([Side::Floor, Side::Wall].into_iter().filter_map(on));
            }
        }
        let rank = |(_, side, spot): &(_, Side, Spot)| {
            spot.distance + if *side == Side::Floor { 0.0 } else { ON_FLOOR }
        };
        let nearest = found.into_iter().min_by(|a, b| rank(a).total_cmp(&rank(b)));
        nearest.ok_or_else(|| refused("there is no floor or wall here"))
    }

    pub fn form(&self) -> Result<SurfaceForm, Error> {
        let ((document, side, spot), index) = (self.nearest()?, xref::Index::new(self.project));
        let view = index.view(&document.location, &document.layout);
        let surface = spot.triangle.surface();
        let triangles = match self.area.radius {
            Some(radius) => spot.cut(radius).into_iter().flat_map(|cut| cut.inside).collect(),
            None => spot.face(true).iter().map(|it| it.corners()).collect(),
        };
        Ok(SurfaceForm {
            side: side.noun(),
            words: Surface::of(spot.triangle).to_string(),
            can_edit: document.layout.kind() != Some(Kind::Stage),
            form: Form::of_surface(&view, surface, exit_field(surface)),
            triangles,
        })
    }

    pub fn choices(&self, field: &str) -> Result<Vec<Choice>, Error> {
        let ((document, _, spot), index) = (self.nearest()?, xref::Index::new(self.project));
        let view = index.view(&document.location, &document.layout);
        form::choices(&view, None, spot.triangle.surface(), field)
    }

    /// The step that gives a field what the user typed.
    pub fn set(
        &self,
        session: &mut Session,
        field: &str,
        text: &str,
    ) -> Result<session::Edit, Error> {
        let value = form::typed(self.nearest()?.2.triangle.surface(), field, text)?;
        self.step(session, field, value)
    }

    /// The steps that add an exit to the room, and make the area lead to it.
    pub fn add_exit(&self, session: &mut Session) -> Result<session::Edit, Error> {
        const LABEL: &str = "exit";
        let (document, _, spot) = self.nearest()?;
        let chunk = self.stage.map.schema.role("exit").and_then(|it| it.target.chunks().first());
        let (field, chunk) = exit_field(spot.triangle.surface())
            .zip(chunk)
            .ok_or_else(|| refused("this collision has no exits"))?;
        let room = document.location.room();
        let addition = Addition { chunk: chunk.clone(), room, ..Addition::default() };
        let add = session::Edit::new("Add")
            .within(session.layout_at(&document.location)?)
            .with("chunk", &**chunk)
            .with("entry", NewEntry::of(self.stage, &addition)?.entry)
            .with("label", LABEL);
        Ok(add.and(self.step(session, field.name(), Term::call("Index", [LABEL.into()]))?))
    }

    fn step(&self, session: &mut Session, field: &str, new: Term) -> Result<session::Edit, Error> {
        let (document, side, _) = self.nearest()?;
        if document.layout.kind() == Some(Kind::Stage) {
            return Err(refused("a scene's collision cannot be changed"));
        }
        let step = session::Edit::new("Set")
            .within(session.layout_at(&document.location)?)
            .with(side.noun(), self.area.pos)
            .with("new", Term::fields([(field, new)]));
        Ok(match self.area.radius {
            Some(radius) => step.with("radius", radius).with("cut", true),
            None => step,
        })
    }
}

fn exit_field(surface: Entry) -> Option<&'static Field> {
    surface.fields().find(|field| field.refers().iter().any(|it| it.role.name == "exit"))
}
