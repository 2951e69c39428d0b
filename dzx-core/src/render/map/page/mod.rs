//! The page: a script, and what it draws. A stage's data is only parsed when it is shown.

mod details;
mod flags;
mod floors;

use base64::{Engine, engine::general_purpose::STANDARD};
use foldhash::HashMap;
use maud::{PreEscaped, html};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;

use super::{
    Map,
    drawing::Drawing,
    floor::Floor,
    style::{CHANGES, HATCHES, KINDS, POINTER, RAMPS, TILE},
};
use crate::{
    Game,
    analysis::{
        check::{
            Finding, {self},
        },
        references::{
            EntryId, Resolver, {self},
        },
    },
    diagnostic::{Error, Severity, printable},
    project::Location,
};

const SCRIPT: &str = concat!(
    include_str!("script/data.js"),
    include_str!("script/view.js"),
    include_str!("script/unpack.js"),
    include_str!("script/floor.js"),
    include_str!("script/tiles.js"),
    include_str!("script/draw.js"),
    include_str!("script/panel.js"),
    include_str!("script/actions.js"),
    include_str!("script/input.js"),
);

const POLICY: &str =
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";

/// So many stages are written at a time, so that a large page is not held twice.
const STAGES_AT_ONCE: usize = 16;

/// The place of a stage on the page, and of a mark in that stage.
type Address = (usize, usize);

/// Every stage of the page, and how to find an entry's mark.
struct Atlas<'a> {
    map: &'a Map<'a>,
    drawings: Vec<Drawing<'a>>,
    resolvers: Vec<Resolver<'a>>,
    /// The first stage of each game, copy and name in lower case.
    named: HashMap<(Game, usize, String), usize>,
    /// The stage and the file of each layout.
    files: HashMap<&'a Location, (usize, usize)>,
}

/// What is known about a stage's marks from outside the stage.
#[derive(Default)]
struct Notes<'a> {
    /// By mark; those of no mark are under `None`.
    findings: HashMap<Option<usize>, Vec<&'a Finding>>,
    /// By mark, places among the page's flags.
    flags: HashMap<usize, Vec<usize>>,
}

/// The page, and what could not be read for its findings and flags.
pub(super) fn page(map: &Map) -> Result<(String, Vec<Error>), Error> {
    let options =
        check::Options { selection: map.options.selection.clone(), ..check::Options::default() };
    let mut notes: Vec<Notes> = map.stages.iter().map(|_| Notes::default()).collect();
    let surveyed =
        || Atlas::of(map).and_then(|it| Ok((json_of(&flags::gather(&it, &mut notes)?), it)));
    let (atlas, report) = rayon::join(surveyed, || check::run(&map.project, &options));
    let ((flags, atlas), report) = (atlas?, report?);
    for finding in &report.findings {
        let Some(&(stage, file)) = atlas.files.get(&finding.location) else { continue };
        let spot = finding.chunk_place.zip(finding.index).map(|(chunk, index)| EntryId {
            file,
            chunk,
            index,
        });
        let mark = spot.and_then(|spot| atlas.address(stage, spot)).map(|address| address.1);
        if mark.is_some() || map.stages[stage].files[file].is_selected {
            notes[stage].findings.entry(mark).or_default().push(finding);
        }
    }

    let write = |&stage: &usize| {
        let regions = atlas.drawings[stage].regions();
        let (content, fields) = details::stage(&atlas, stage, &regions, &notes[stage]);
        let (outlines, meshes) = (floors::outlines(&regions), floors::meshes(&map.stages[stage]));
        (content, [("outlines", outlines), ("meshes", meshes)], fields)
    };
    let (mut page, mut numbered) = (start(map), Vec::new());
    page.reserve(atlas.drawings.iter().map(likely_size).sum());
    for batch in Vec::from_iter(0..notes.len()).chunks(STAGES_AT_ONCE) {
        for (content, streams, fields) in batch.par_iter().map(write).collect::<Vec<_>>() {
            let stage = numbered.len();
            add_data(&mut page, &format!("stage-{stage}"), &content);
            for (name, bytes) in streams {
                page += &format!("<script type=\"text/plain\" id=\"{name}-{stage}\">");
                STANDARD.encode_string(bytes, &mut page);
                page += "</script>\n";
            }
            numbered.push(fields);
        }
    }

    // Stages share one list of the fields' names and meanings.
    let (mut fields, mut places) = (Vec::new(), HashMap::default());
    let mut stages = Vec::new();
    for ((stage, notes), own_fields) in map.stages.iter().zip(&notes).zip(&numbered) {
        let place = |field: &&'static crate::model::schema::Field| {
            *places.entry((field.name(), field.doc())).or_insert_with(|| {
                fields.push([field.name(), field.doc()]);
                fields.len() - 1
            })
        };
        let findings = notes.findings.values().flatten();
        stages.push(json!({
            "name": stage.name,
            "title": stage.retail().map(|retail| &retail.title),
            "game": stage.schema.about().title,
            "errors": findings.filter(|finding| finding.severity == Severity::Error).count(),
            "fields": own_fields.iter().map(place).collect::<Vec<_>>(),
        }));
    }
    let index = json!({
        "kinds": KINDS, "hatches": HATCHES, "changes": CHANGES, "ramps": RAMPS, "tile": TILE,
        "parts": floors::PARTS, "pointer": POINTER,
        "isCompared": map.project.baseline().is_some(), "stages": stages, "fields": fields,
    });

    add_data(&mut page, "index", &json_of(&index));
    add_data(&mut page, "flags", &flags);
    page.extend(["<script type=\"module\">\n", SCRIPT, "</script></html>\n"]);
    Ok((page, report.errors))
}

/// All that comes before the data.
fn start(map: &Map) -> String {
    let name = map.project.path().file_name().unwrap_or_default().to_string_lossy();
    let name =
        if let [only] = &map.stages[..] { only.name.as_str().into() } else { printable(&name) };
    let head = html! {
        meta charset="utf-8";
        meta http-equiv="Content-Security-Policy" content=(POLICY);
        meta name="viewport" content="width=device-width, initial-scale=1";
        link rel="icon" href="data:,";
        title { (name) " · dzx map" }
        style { (PreEscaped(include_str!("page.css"))) }
    };
    [
        "<!DOCTYPE html><!-- Drawn by dzx map -->",
        "\n<html lang=\"en\">",
        &head.0,
        "\n",
        include_str!("body.html"),
    ]
    .concat()
}

/// More than most stages take, since a page that outgrows its memory is copied.
fn likely_size(drawing: &Drawing) -> usize {
    let floors = drawing.stage.files.iter().filter_map(|file| file.floor.as_ref());
    4096 + 400 * drawing.marks.len() + 16 * floors.map(Floor::len).sum::<usize>()
}

fn json_of(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

/// With no `<` in it, no text can end the element.
fn add_data(page: &mut String, id: &str, json: &str) {
    let has_tag = memchr::memchr(b'<', json.as_bytes()).is_some();
    let json = if has_tag { &json.replace('<', "\\u003c") } else { json };
    page.extend(["<script type=\"application/json\" id=\"", id, "\">", json, "</script>\n"]);
}

impl<'a> Atlas<'a> {
    fn of(map: &'a Map<'a>) -> Result<Self, Error> {
        let drawings: Vec<_> =
            map.stages.par_iter().map(|stage| Drawing::of(stage, &map.options)).collect();
        let resolver =
            |stage: &'a super::stage::Stage| {
                let files = stage.files.iter();
                Resolver::new(files.map(|it| references::StageLayout {
                    layout: &it.document.layout,
                    room: it.room(),
                }))
            };
        let files = map.stages.iter().enumerate().flat_map(|(place, stage)| {
            stage
                .files
                .iter()
                .enumerate()
                .map(move |(file, it)| (&it.document.location, (place, file)))
        });
        let named = map.stages.iter().enumerate().rev().map(|(place, stage)| {
            ((stage.schema.game(), stage.copy, stage.name.to_ascii_lowercase()), place)
        });
        Ok(Self {
            map,
            resolvers: map.stages.iter().map(resolver).collect::<Result<_, _>>()?,
            named: named.collect(),
            files: files.collect(),
            drawings,
        })
    }

    /// The stage that an exit of the stage `from` means by this name.
    fn stage_named(&self, name: &str, from: usize) -> Option<usize> {
        let own = &self.map.stages[from];
        if own.name.eq_ignore_ascii_case(name) {
            return Some(from);
        }
        self.named.get(&(own.schema.game(), own.copy, name.to_ascii_lowercase())).copied()
    }

    fn address(&self, stage: usize, spot: EntryId) -> Option<Address> {
        Some((stage, self.drawings[stage].place_of(spot)?))
    }
}
