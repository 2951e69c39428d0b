//! The page: a script, and what it draws as JSON. Each stage's JSON is only parsed when it is shown.

mod details;
mod flags;
mod heights;

use std::collections::HashMap;

use maud::{PreEscaped, html};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;

use super::{
    Error, HTML_START, Map,
    drawing::Drawing,
    style::{CHANGES, Change, HATCHES, KINDS, POINTER, RAMPS, TILE},
};
use crate::{
    check::{self, Finding},
    diagnostic::{Severity, printable},
    references::{self, Resolver, Spot},
    source::{self, Location},
};

const SCRIPT: &str = concat!(
    include_str!("script/data.js"),
    include_str!("script/view.js"),
    include_str!("script/floor.js"),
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
    /// The stage and the file of each layout.
    files: HashMap<&'a Location, (usize, usize)>,
    /// By stage, the mark of each entry.
    marks: Vec<foldhash::HashMap<Spot, usize>>,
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
pub(super) fn page(map: &Map) -> Result<(String, Vec<source::Error>), Error> {
    let (baseline, selection) = (map.options.baseline, map.options.selection.clone());
    let options = check::Options { baseline, selection, ..check::Options::default() };
    let (atlas, report) = rayon::join(|| Atlas::of(map), || check::run(map.source, &options));
    let (atlas, report) = (atlas?, report?);
    let mut notes: Vec<Notes> = map.stages.iter().map(|_| Notes::default()).collect();
    let flags = flags::gather(&atlas, &mut notes)?;
    for finding in &report.findings {
        let Some(&(stage, file)) = atlas.files.get(&finding.location) else { continue };
        let spot = finding.chunk_place.zip(finding.index).map(|(chunk, index)| Spot {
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
        let (content, fields) = details::stage(&atlas, stage, &notes[stage]);
        let floors = data(&format!("floors-{stage}"), &heights::floors(&map.stages[stage]));
        ([data(&format!("stage-{stage}"), &content), floors], fields)
    };
    let (mut page, mut numbered) = (start(map), Vec::new());
    for batch in Vec::from_iter(0..notes.len()).chunks(STAGES_AT_ONCE) {
        for (blocks, fields) in batch.par_iter().map(write).collect::<Vec<_>>() {
            page.extend(blocks);
            numbered.push(fields);
        }
    }

    // Stages share one list of the fields' names and meanings.
    let (mut fields, mut places) = (Vec::new(), HashMap::new());
    let mut stages = Vec::new();
    for ((stage, notes), own_fields) in map.stages.iter().zip(&notes).zip(&numbered) {
        let place = |field: &&'static crate::schema::Field| {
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
        "kinds": KINDS, "hatches": HATCHES, "changes": CHANGES, "ramps": RAMPS, "tile": TILE, "pointer": POINTER,
        "isCompared": map.options.baseline.is_some(), "stages": stages, "fields": fields,
    });

    page.extend([data("index", &index), data("flags", &flags)]);
    page.extend(["<script type=\"module\">\n", SCRIPT, "</script></html>\n"]);
    Ok((page, report.errors))
}

/// All that comes before the data.
fn start(map: &Map) -> String {
    let name = map.source.path().file_name().unwrap_or_default().to_string_lossy();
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
    [HTML_START, "\n<html lang=\"en\">", &head.0, "\n", include_str!("body.html")].concat()
}

/// An element that holds JSON. With no `<` in it, no text can end the element.
fn data(id: &str, value: &impl Serialize) -> String {
    let text = serde_json::to_string(value).unwrap_or_default();
    let text = if text.contains('<') { text.replace('<', "\\u003c") } else { text };
    ["<script type=\"application/json\" id=\"", id, "\">", &text, "</script>\n"].concat()
}

impl<'a> Atlas<'a> {
    fn of(map: &'a Map<'a>) -> Result<Self, Error> {
        let drawings: Vec<_> =
            map.stages.par_iter().map(|stage| Drawing::of(stage, &map.options)).collect();
        let resolver = |stage: &'a super::load::Stage| {
            let files = stage.files.iter();
            Resolver::new(
                files.map(|it| references::File { layout: &it.document.layout, room: it.room() }),
            )
        };
        let files = map.stages.iter().enumerate().flat_map(|(place, stage)| {
            stage
                .files
                .iter()
                .enumerate()
                .map(move |(file, it)| (&it.document.location, (place, file)))
        });
        let marks = drawings.iter().map(|drawing| {
            let present =
                drawing.marks.iter().enumerate().filter(|it| it.1.change != Some(Change::Removed));
            present.map(|(place, mark)| (mark.spot, place)).collect()
        });
        Ok(Self {
            map,
            resolvers: map.stages.iter().map(resolver).collect::<Result<_, _>>()?,
            files: files.collect(),
            marks: marks.collect(),
            drawings,
        })
    }

    fn address(&self, stage: usize, spot: Spot) -> Option<Address> {
        Some((stage, *self.marks[stage].get(&spot)?))
    }
}
