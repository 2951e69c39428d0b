//! The page that is written to a file. The editor serves the same one, and gives it data on request.

mod command;
pub(super) mod details;
mod events;
pub(super) mod flags;
pub(super) mod floors;
pub(super) mod links;
pub(super) mod shell;

use foldhash::{HashMap, fast::RandomState};
use indexmap::IndexSet;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;

use self::{
    details::Extras,
    events::EventLinks,
    floors::Ground,
    links::{Entrances, Lead},
    shell::{Summary, WRITTEN, add_data, json_of},
};
use super::{Map, drawing::Drawing, marks::Mark, stage::MapStage};
use crate::{
    analysis::{
        check::{self, Finding},
        references::{EntryId, Resolution, Resolver},
    },
    diagnostic::{Error, Severity, printable},
    project::Location,
};

/// So many stages are written at a time, so that a large page is not held twice.
const STAGES_AT_ONCE: usize = 16;

/// The index of a stage on the page, and of a mark in that stage.
type Address = (usize, usize);

/// Every stage of the page, and how to find an entry's mark.
struct PageContext<'a> {
    map: &'a Map<'a>,
    drawings: Vec<Drawing<'a>>,
    resolvers: Vec<Resolver<'a>>,
    entrances: Entrances,
    events: Vec<EventLinks<'a>>,
    /// The stage and the file of each layout.
    files: HashMap<&'a Location, (usize, usize)>,
}

/// What is known about a stage's marks from outside the stage.
#[derive(Default)]
struct Annotations<'a> {
    findings: Vec<&'a Finding>,
    /// By mark, indexes into the page's flags.
    flags: HashMap<usize, Vec<usize>>,
}

/// What a written page has to know of a mark beforehand.
#[derive(Serialize)]
struct Relations<'a> {
    /// The words of each, and its target unless that is missing or is not on the page.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    links: Vec<(String, Option<Address>)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    flags: Option<&'a Vec<usize>>,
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
        let mark_at = |(chunk, index)| context.address(stage, EntryId { file, chunk, index });
        let mark = finding.chunk_place.zip(finding.index).and_then(mark_at);
        if mark.is_some() || map.stages[stage].files[file].is_selected {
            notes[stage].findings.push(finding);
        }
    }

    let summaries = context.summaries(&notes);
    let write = |&stage: &usize| {
        let (drawing, Annotations { findings, flags }) = (&context.drawings[stage], &notes[stage]);
        let (id, source) = (&*summaries[stage].id, Some(&map.project));
        let offers_layers = map.options.layer.is_none();
        let extras = Extras { id, findings, source, offers_layers, has_file: &|_| true };
        let relations = |at, mark: &Mark| Relations {
            links: context.links(stage, mark),
            flags: flags.get(&at),
        };
        (stage, details::stage(drawing, &extras, relations), json_of(&Ground::of(drawing)))
    };
    let name = map.project.path().file_name().unwrap_or_default().to_string_lossy();
    let name =
        if let [only] = &map.stages[..] { only.name.as_str().into() } else { printable(&name) };
    let mut page = WRITTEN.start(&name);
    page.reserve(context.drawings.iter().map(likely_size).sum());
    // Stages share one list of the fields' names and meanings.
    let (mut fields, mut own) = (IndexSet::<_, RandomState>::default(), Vec::new());
    for batch in Vec::from_iter(0..notes.len()).chunks(STAGES_AT_ONCE) {
        for (index, (content, used), ground) in batch.par_iter().map(write).collect::<Vec<_>>() {
            add_data(&mut page, &format!("stage-{index}"), &content);
            add_data(&mut page, &format!("ground-{index}"), &ground);
            let used = used.iter().map(|field| fields.insert_full([field.name(), field.doc()]).0);
            own.push(Vec::from_iter(used));
        }
    }
    add_data(
        &mut page,
        "fields",
        &json_of(&json!({ "fields": Vec::from_iter(fields), "own": own })),
    );
    add_data(&mut page, "flags", &flags);
    let first = summaries.iter().find(|it| it.changes > 0).or(summaries.first());
    let first = (first.map_or("", |it| &it.id), None);
    WRITTEN.finish(&mut page, &summaries, first, map.project.baseline().is_some());
    Ok((page, report.errors))
}

/// More than most stages take, since a page that outgrows its memory is copied.
fn likely_size(drawing: &Drawing) -> usize {
    4096 + 400 * drawing.marks.len() + 16 * drawing.stage.triangle_count()
}

impl<'a> PageContext<'a> {
    fn of(map: &'a Map<'a>) -> Result<Self, Error> {
        let drawings = map.stages.par_iter().map(|it| Drawing::of(it, &map.options)).collect();
        let (mut files, mut resolvers) = (HashMap::default(), Vec::new());
        for (index, stage) in map.stages.iter().enumerate() {
            resolvers.push(stage.resolver()?);
            let locations = stage.files.iter().map(|file| &file.document.location);
            files.extend(locations.zip((0..).map(|file| (index, file))));
        }
        let events = map.stages.par_iter().map(EventLinks::of).collect();
        Ok(Self { map, drawings, resolvers, events, entrances: Entrances::default(), files })
    }

    fn summaries(&self, notes: &[Annotations]) -> Vec<Summary<'a>> {
        let mut namesakes = HashMap::<_, usize>::default();
        let summary = |((stage, drawing), notes): ((&'a MapStage, &Drawing), &Annotations)| {
            let rooms = stage.rooms();
            let mut summary = Summary::new(stage.schema, &stage.name, |it| rooms.contains(&it));
            let count = namesakes.entry(&stage.name).and_modify(|it| *it += 1).or_insert(1);
            if *count > 1 {
                summary.id = format!("{} #{count}", stage.name);
            }
            summary.errors =
                notes.findings.iter().filter(|it| it.severity == Severity::Error).count();
            summary.changes = drawing.marks.iter().filter(|mark| mark.change.is_some()).count();
            summary
        };
        self.map.stages.iter().zip(&self.drawings).zip(notes).map(summary).collect()
    }

    fn address(&self, stage: usize, id: EntryId) -> Option<Address> {
        Some((stage, self.drawings[stage].mark_index(id)?))
    }

    fn links(&self, from: usize, mark: &Mark) -> Vec<(String, Option<Address>)> {
        if mark.is_removed() {
            return Vec::new();
        }
        let (stages, own) = (&self.map.stages, &self.map.stages[from]);
        let follow = |lead| match lead {
            Lead::Here(resolution) => (from, resolution),
            Lead::Beyond(arrival) => {
                let is_it = |&at: &usize| {
                    (stages[at].schema.game(), stages[at].copy) == (own.schema.game(), own.copy)
                        && arrival.is_in(&stages[at].name)
                };
                let stage = [from].into_iter().chain(0..stages.len()).find(is_it);
                let resolve = |at| (at, arrival.resolve(own.schema, &self.resolvers[at]));
                stage.map_or((from, Resolution::Unknown), resolve)
            }
        };
        let link = |(text, lead): (String, _)| {
            let (stage, resolution) = follow(lead);
            match (resolution, links::found(resolution).and_then(|id| self.address(stage, id))) {
                (Resolution::Missing { .. }, _) => (text + " (missing)", None),
                (_, None) => (text + " (not on this page)", None),
                (_, to) => (text, to),
            }
        };
        let entry = (mark.id.file, mark.chunk, mark.entry);
        let links = self.entrances.links(&self.map.project, &self.resolvers[from], entry);
        let named = self.events[from].of_mark(own, mark).into_iter();
        let named = named.map(|(text, id)| (text, Lead::Here(Resolution::Found(id))));
        links.into_iter().chain(named).map(link).collect()
    }
}
