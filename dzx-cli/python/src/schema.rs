//! What the schemas know, as JSON that `dzx.schema` turns into classes.

use std::path::PathBuf;

use dzx_core::{
    Game, Schemas,
    schema::{Field, GameSchema, Record},
};
use pyo3::{exceptions::PyValueError, prelude::*};
use serde_json::{Value as Json, json};

use crate::{
    error::Outcome,
    worker::{self, Interrupt},
};

#[pyclass(frozen, module = "dzx._native")]
pub struct Schema {
    pub schemas: Schemas,
    pub game: Game,
}

pub fn game_named(name: &str) -> PyResult<Game> {
    let known = || Game::ALL.map(Game::slug).join(", ");
    dzx_cli::game_named(name).ok_or_else(|| {
        PyValueError::new_err(format!("there is no game {name:?}; the games are {}", known()))
    })
}

pub fn schemas_in(folder: Option<PathBuf>) -> Outcome<Schemas> {
    Ok(folder.map_or_else(|| Ok(Schemas::builtin()), Schemas::with_folder)?)
}

pub fn field(field: &Field) -> Json {
    let mut roles = Vec::from_iter(field.references().map(|it| &it.role));
    roles.dedup();
    json!({
        "name": field.name(),
        "doc": field.doc(),
        "shape": format!("{:?}", field.shape()).to_lowercase(),
        "offset": field.bytes().start,
        "size": field.bytes().len(),
        "mask": field.mask(),
        "none": field.none(),
        "enum": field.values().map(|it| it.name()),
        "roles": roles,
    })
}

fn record(own: &Record) -> Json {
    let lists = own
        .lists()
        .iter()
        .filter(|list| !list.is_properties())
        .map(|list| (list.name(), record(list.record())));
    let fields = Json::from_iter(own.fields().iter().map(field));
    json!({"size": own.size(), "fields": fields, "lists": Json::from_iter(lists)})
}

impl Schema {
    fn known(&self) -> &'static GameSchema {
        self.schemas.game(self.game)
    }
}

#[pymethods]
impl Schema {
    #[new]
    fn new(py: Python, game: &str, folder: Option<PathBuf>) -> PyResult<Self> {
        let game = game_named(game)?;
        worker::run(py, Interrupt::Abandon, move |_| {
            Ok(Self { schemas: schemas_in(folder)?, game })
        })
    }

    fn game(&self) -> &'static str {
        self.game.slug()
    }

    fn actor_names(&self) -> Vec<&'static str> {
        self.known().classes().flat_map(|class| &class.actors).map(|it| &*it.name).collect()
    }

    fn actor(&self, name: &str) -> Option<String> {
        let (class, actor) = self.known().actor(name)?;
        let chunks = actor.placed_in.iter().map(|it| &**it).chain(["ACTR", "OBJ "]);
        let chunks = chunks.filter_map(|magic| self.known().chunks().find(|it| it.base() == magic));
        let record = chunks.flat_map(|it| it.records()).find(|it| it.places_actors());
        let params = record.map_or(&[][..], |it| it.params_of(&class.name));
        let title = if actor.title.is_empty() { &class.title } else { &actor.title };
        let about = json!({
            "name": actor.name, "title": title, "class_name": class.name, "category": class.category,
            "doc": class.doc, "placed_in": actor.placed_in,
            "params": Json::from_iter(params.iter().map(field)),
        });
        Some(about.to_string())
    }

    fn chunks(&self) -> String {
        let chunks = self.known().chunks().map(|chunk| {
            let kinds = chunk.about.only_in.iter().map(|it| it.to_string().to_lowercase());
            json!({
                "magic": chunk.base(), "title": chunk.about.title, "doc": chunk.about.doc,
                "only_in": Json::from_iter(kinds), "record": chunk.records().first().map(|it| record(it)),
            })
        });
        Json::from_iter(chunks).to_string()
    }

    fn enums(&self) -> String {
        let enums = self.known().enums().map(|it| (it.name(), json!(Vec::from_iter(it.values()))));
        Json::from_iter(enums).to_string()
    }

    fn stages(&self) -> String {
        json!(self.known().stages()).to_string()
    }
}
