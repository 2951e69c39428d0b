//! The page: a script, and what it draws. A stage's data is only parsed when it is shown.

mod command;
mod details;
mod flags;
mod floors;

use base64::{Engine, engine::general_purpose::STANDARD};
use foldhash::{HashMap, fast::RandomState};
use indexmap::IndexSet;
use maud::{PreEscaped, html};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;

use super::{
    Map,
    drawing::Drawing,
    style::{CHANGES, HATCHES, KINDS, POINTER, RAMPS, TILE},
};
use crate::{
    Game,
    analysis::{
        check::{self, Finding},
        references::{EntryId, Resolver, StageLayout},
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

/// The index of a stage on the page, and of a mark in that stage.
type Address = (usize, usize);

/// Every stage of the page, and how to find an entry's mark.
struct PageContext<'a> {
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
struct Annotations<'a> {
    /// By mark; those of no mark are under `None`.
    findings: HashMap<Option<usize>, Vec<&'a Finding>>,
    /// By mark, indexes into the page's flags.
    flags: HashMap<usize, Vec<usize>>,
}

/// The page, and what could not be read for its findings and flags.
pub(super) fn page(map: &Map) -> Result<(String, Vec<Error>), Error> {
    let selection = map.options.selection.clone();
    let options = check::Options { selection, ..check::Options::default() };
    let mut notes: Vec<Annotations> = map.stages.iter().map(|_| Annotations::default()).collect();
    let surveyed = || -> Result<_, Error> {
        let context = PageContext::of(map)?;
        Ok((json_of(&flags::gather(&context, &mut notes)?), context))
    };
    let (context, report) = rayon::join(surveyed, || check::run(&map.project, &options));
    let ((flags, context), report) = (context?, report?);
    for finding in &report.findings {
        let Some(&(stage, file)) = context.files.get(&finding.location) else { continue };
        let mark_at =
            |(chunk, index)| context.drawings[stage].mark_index(EntryId { file, chunk, index });
        let mark = finding.chunk_place.zip(finding.index).and_then(mark_at);
        if mark.is_some() || map.stages[stage].files[file].is_selected {
            notes[stage].findings.entry(mark).or_default().push(finding);
        }
    }

    let write = |&stage: &usize| {
        let regions = context.drawings[stage].regions();
        let (content, fields) = details::stage(&context, stage, &regions, &notes[stage]);
        let (outlines, meshes) = (floors::outlines(&regions), floors::meshes(&map.stages[stage]));
        (stage, content, [("outlines", outlines), ("meshes", meshes)], fields)
    };
    let (mut page, mut summaries) = (start(map), Vec::new());
    page.reserve(context.drawings.iter().map(likely_size).sum());
    // Stages share one list of the fields' names and meanings.
    let mut fields = IndexSet::<_, RandomState>::default();
    for batch in Vec::from_iter(0..notes.len()).chunks(STAGES_AT_ONCE) {
        for (index, content, streams, own) in batch.par_iter().map(write).collect::<Vec<_>>() {
            add_data(&mut page, &format!("stage-{index}"), &content);
            for (name, bytes) in streams {
                page += &format!("<script type=\"text/plain\" id=\"{name}-{index}\">");
                STANDARD.encode_string(bytes, &mut page);
                page += "</script>\n";
            }
            let (stage, findings) = (&map.stages[index], notes[index].findings.values().flatten());
            let own = own.iter().map(|field| fields.insert_full([field.name(), field.doc()]).0);
            summaries.push(json!({
                "name": stage.name,
                "title": stage.retail().map(|retail| &retail.title),
                "game": stage.schema.about().title,
                "errors": findings.filter(|finding| finding.severity == Severity::Error).count(),
                "fields": Vec::from_iter(own),
            }));
        }
    }

    let index = json!({
        "kinds": KINDS, "hatches": HATCHES, "changes": CHANGES, "ramps": RAMPS, "tile": TILE,
        "parts": floors::PARTS, "pointer": POINTER, "isCompared": map.project.baseline().is_some(),
        "stages": summaries, "fields": Vec::from_iter(fields),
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
    let (head, body) = (head.0, include_str!("body.html"));
    format!("<!DOCTYPE html><!-- Drawn by dzx map -->\n<html lang=\"en\">{head}\n{body}")
}

/// More than most stages take, since a page that outgrows its memory is copied.
fn likely_size(drawing: &Drawing) -> usize {
    4096 + 400 * drawing.marks.len() + 16 * drawing.stage.triangle_count()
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

impl<'a> PageContext<'a> {
    fn of(map: &'a Map<'a>) -> Result<Self, Error> {
        let drawings = map.stages.par_iter().map(|it| Drawing::of(it, &map.options)).collect();
        let (mut named, mut files) = (HashMap::default(), HashMap::default());
        let mut resolvers = Vec::new();
        for (index, stage) in map.stages.iter().enumerate() {
            let layouts =
                stage.files.iter().map(|it| StageLayout { layout: it.layout(), room: it.room() });
            resolvers.push(Resolver::new(layouts)?);
            let name = stage.name.to_ascii_lowercase();
            named.entry((stage.schema.game(), stage.copy, name)).or_insert(index);
            let locations = stage.files.iter().map(|file| &file.document.location);
            files.extend(locations.zip((0..).map(|file| (index, file))));
        }
        Ok(Self { map, drawings, resolvers, named, files })
    }

    /// The stage that an exit of the stage `from` means by this name.
    fn stage_named(&self, name: &str, from: usize) -> Option<usize> {
        let own = &self.map.stages[from];
        if own.name.eq_ignore_ascii_case(name) {
            return Some(from);
        }
        self.named.get(&(own.schema.game(), own.copy, name.to_ascii_lowercase())).copied()
    }

    fn address(&self, stage: usize, id: EntryId) -> Option<Address> {
        Some((stage, self.drawings[stage].mark_index(id)?))
    }
}
