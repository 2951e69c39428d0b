//! What the editor's page asks for. `script/edit/server.js` sends it.

use serde::{Deserialize, Serialize};

use crate::{
    diagnostic::{Cause, Error, Remedy},
    render::map::page::details::Ref,
    render::map::scene::ScenePart,
};

/// Each list and index on the way down from an entry to an item.
pub(super) type Items = Vec<(String, usize)>;

#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "camelCase")]
pub(super) enum Request {
    /// Also looks for files that have changed outside.
    Status,
    Stage {
        stage: String,
    },
    Ground {
        stage: String,
    },
    /// A part of one room, as binary glTF.
    Scene {
        stage: String,
        file: String,
        part: ScenePart,
    },
    Relations {
        entry: Ref,
    },
    Form {
        entry: Ref,
        items: Items,
    },
    Choices {
        entry: Ref,
        items: Items,
        field: String,
    },
    Surface {
        stage: String,
        area: Area,
    },
    SurfaceChoices {
        stage: String,
        area: Area,
        field: String,
    },
    /// The users of the flag at this place among an entry's.
    FlagUsers {
        entry: Ref,
        flag: usize,
    },
    Palette {
        stage: String,
    },
    /// In one stage, or else in all.
    Find {
        query: String,
        stage: Option<String>,
    },
    Changes,
    /// It is refused unless the page has seen the latest `revision`.
    Do {
        revision: u64,
        stage: String,
        selected: Vec<Ref>,
        action: Action,
    },
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub(super) enum Action {
    /// With `anyway`, what cannot be read is trusted not to point at what moves.
    Edit {
        edit: Edit,
        label: String,
        anyway: bool,
    },
    Undo,
    Redo,
    Save,
    /// Saves in the project in this folder, which is made if need be, and goes on there.
    NewProject {
        folder: String,
    },
    /// Saves, builds and starts Dolphin.
    Play,
    /// Gives up the unsaved edits that no longer fit their files.
    DropConflicts,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub(super) enum Edit {
    /// Gives a field, or a part of one, what the user typed.
    Set {
        entries: Vec<Ref>,
        items: Items,
        field: String,
        text: String,
    },
    Place {
        poses: Vec<Pose>,
    },
    /// Adds a copy of each, in its pose.
    Duplicate {
        poses: Vec<Pose>,
    },
    Remove {
        entries: Vec<Ref>,
        items: Items,
    },
    SetLayer {
        entries: Vec<Ref>,
        layer: Option<u8>,
    },
    SetRoom {
        entries: Vec<Ref>,
        room: Option<u8>,
    },
    Add(Addition),
    SetSurface {
        area: Area,
        field: String,
        text: String,
    },
    /// Adds an exit that this area leads to.
    AddExit {
        area: Area,
    },
    /// Adds an item to a list: a copy of the one that it comes `after`, or else a blank one at the end.
    AddItem {
        entry: Ref,
        items: Items,
        list: String,
        after: Option<usize>,
        pos: Option<[f32; 3]>,
    },
}

/// A part of a floor or a wall: the face at a place, or with a `radius` a square about it.
#[derive(Clone, Copy, Deserialize)]
pub(super) struct Area {
    pub pos: [f32; 3],
    pub room: Option<u8>,
    pub radius: Option<f32>,
}

/// What is left out stays as it is.
#[derive(Deserialize)]
pub(super) struct Pose {
    pub entry: Ref,
    pub pos: Option<[f32; 3]>,
    /// In degrees.
    pub heading: Option<f32>,
    /// Factors.
    pub scale: Option<[f32; 3]>,
    pub points: Option<Vec<[f32; 3]>>,
}

#[derive(Default, Deserialize)]
pub(super) struct Addition {
    pub chunk: String,
    /// The chunk's, where its magic means one thing in a room and another in a map.
    pub title: Option<String>,
    pub actor: Option<String>,
    /// They are taken as far as the chunk can be in a room and on a layer.
    pub room: Option<u8>,
    pub layer: Option<u8>,
    pub pos: Option<[f32; 3]>,
}

/// Why a request failed.
#[derive(Serialize)]
pub(super) struct Refusal {
    error: String,
    remedy: Option<Remedy>,
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let remedy =
            error.remedy().or_else(|| error.diagnostics()?.iter().find_map(|it| it.remedy));
        Self { error: in_words(&error), remedy }
    }
}

/// An error as sentences. The steps that the editor makes have no text to point into.
pub(super) fn in_words(error: &Error) -> String {
    let Some(mistakes) = error.diagnostics() else { return error.to_string() };
    let lines = mistakes.iter().map(|it| match &it.help {
        Some(help) => format!("{}; {help}", it.message),
        None => it.message.clone(),
    });
    Vec::from_iter(lines).join("\n")
}

pub(super) fn refused(why: impl Into<String>) -> Error {
    Cause::refused(why).into()
}
