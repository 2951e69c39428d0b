//! The document around the data: markup, style and script. The written page and the editor share it.

use std::collections::BTreeMap;

use base64::{Engine, engine::general_purpose::STANDARD};
use maud::{PreEscaped, html};
use serde::Serialize;
use serde_json::json;

use super::floors;
use crate::{
    model::schema::GameSchema,
    render::map::style::{CHANGES, HATCHES, KINDS, POINTER, RAMPS, TILE},
};

/// The name and the text of a script.
type Module = (&'static str, &'static str);

macro_rules! modules {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("script/", $name, ".js")))),*] };
}

const SHARED: &[Module] = modules! {
    "dom" "floor" "gesture" "keys" "navigate" "pointer" "search" "start" "state" "util" "views"
    "data/index" "data/stage" "data/unpack"
    "panel/choices" "panel/inspector" "panel/legend" "panel/outline" "panel/results" "panel/rows"
    "panel/sidebar" "panel/status"
    "top/brush" "top/camera" "top/input" "top/labels" "top/marks" "top/selection" "top/tiles"
    "top/view"
};

/// A form of the page.
pub(in crate::render::map) struct Shell {
    command: &'static str,
    /// What it may load, beyond what it holds.
    policy: &'static str,
    style: &'static str,
    body: &'static str,
    /// The first one starts it.
    modules: &'static [Module],
}

pub(super) const WRITTEN: Shell = Shell {
    command: "dzx map",
    policy: "",
    style: "",
    body: "",
    modules: modules! { "written" "data/embedded" },
};

pub(in crate::render::map) const EDITOR: Shell = Shell {
    command: "dzx edit",
    policy: "; connect-src 'self'",
    style: include_str!("editor.css"),
    body: include_str!("editor.html"),
    modules: modules! {
        "editor"
        "edit/actions" "edit/combobox" "edit/field" "edit/form" "edit/inspect" "edit/keep" "edit/palette"
        "edit/server" "edit/surface" "edit/sync"
        "three/camera" "three/flight" "three/gl" "three/gltf" "three/glyphs" "three/handles"
        "three/input" "three/overlay" "three/pace" "three/part" "three/probe" "three/raycast" "three/renderer"
        "three/rooms" "three/shapes" "three/vector" "three/view"
    },
};

/// A stage in the page's list.
#[derive(Serialize)]
pub(in crate::render::map) struct Summary<'a> {
    pub id: String,
    pub name: &'a str,
    title: Option<&'static str>,
    game: &'static str,
    /// The English names of its rooms.
    rooms: Vec<(u8, &'static str)>,
    #[serde(skip)]
    layers: u8,
    pub errors: usize,
    pub changes: usize,
}

impl<'a> Summary<'a> {
    pub fn new(schema: &'static GameSchema, name: &'a str, has_room: impl Fn(u8) -> bool) -> Self {
        let retail = schema.stage(name);
        let rooms = retail.iter().flat_map(|it| &it.rooms).filter(|room| has_room(room.0));
        Self {
            id: name.to_owned(),
            name,
            title: retail.map(|it| &*it.title).filter(|title| !title.is_empty()),
            game: &schema.about().title,
            rooms: rooms.map(|(room, title)| (*room, &**title)).collect(),
            layers: schema.about().layers,
            errors: 0,
            changes: 0,
        }
    }
}

impl Shell {
    /// All that comes before the data.
    pub fn start(&self, name: &str) -> String {
        let Self { command, policy, style, body, .. } = self;
        let policy = format!(
            "default-src 'none'; script-src 'unsafe-inline' data:; style-src 'unsafe-inline'; \
             img-src data:{policy}"
        );
        let head = html! {
            meta charset="utf-8";
            meta http-equiv="Content-Security-Policy" content=(policy);
            meta name="viewport" content="width=device-width, initial-scale=1";
            link rel="icon" href="data:,";
            title { (name) " · " (command) }
            style { (PreEscaped(include_str!("page.css"))) (PreEscaped(style)) }
        };
        let (head, shared) = (head.0, include_str!("body.html"));
        format!(
            "<!DOCTYPE html><!-- Drawn by {command} -->\n<html lang=\"en\">{head}\n{shared}{body}"
        )
    }

    /// Adds the list of stages and the script. `first` is the stage and the room to show.
    pub fn finish(
        &self,
        page: &mut String,
        stages: &[Summary],
        (stage, room): (&str, Option<u8>),
        is_compared: bool,
    ) {
        let index = json!({
            "kinds": KINDS, "hatches": HATCHES, "changes": CHANGES, "ramps": RAMPS, "tile": TILE,
            "parts": floors::PARTS, "pointer": POINTER, "isCompared": is_compared,
            "layers": stages.iter().map(|it| it.layers).max(), "stages": stages, "start": { "stage": stage, "room": room },
        });
        add_data(page, "index", &json_of(&index));
        // An import map lets one file hold real modules.
        let address = |(name, text): &Module| {
            let text = STANDARD.encode(format!("{text}//# sourceURL=dzx/{name}.js"));
            (format!("dzx/{name}.js"), format!("data:text/javascript;base64,{text}"))
        };
        let imports: BTreeMap<_, _> = SHARED.iter().chain(self.modules).map(address).collect();
        let (map, first) = (json!({ "imports": imports }), self.modules[0].0);
        *page += &format!("<script type=\"importmap\">{map}</script>\n");
        *page += &format!("<script type=\"module\">import \"dzx/{first}.js\";</script></html>\n");
    }
}

pub(in crate::render::map) fn json_of(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

/// With no `<` in it, no text can end the element.
pub(super) fn add_data(page: &mut String, id: &str, json: &str) {
    let has_tag = memchr::memchr(b'<', json.as_bytes()).is_some();
    let json = if has_tag { &json.replace('<', "\\u003c") } else { json };
    page.extend(["<script type=\"application/json\" id=\"", id, "\">", json, "</script>\n"]);
}
