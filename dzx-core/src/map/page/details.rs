//! What the page shows of a stage, and of each entry when it is selected.

use foldhash::HashMap;
use serde::Serialize;

use super::{Address, Atlas, Notes};
use crate::{
    check::Finding,
    diagnostic::printable,
    layout::Entry,
    map::{
        command,
        floor::Region,
        geometry::Bounds,
        heights::Storey,
        marks::{Mark, seen_from},
        style::{Change, Kind},
    },
    references::{Destination, Resolution, Spot},
    schema::{Field, Shape},
};

#[derive(Serialize)]
pub(super) struct Content<'a> {
    bounds: Bounds,
    files: Vec<FileDetails>,
    rooms: Vec<(u8, Option<&'static str>)>,
    layers: Vec<u8>,
    storeys: &'a [Storey],
    /// What the shades stand for.
    heights: Option<String>,
    regions: &'a [Region],
    marks: Vec<Details<'a>>,
    findings: Vec<FindingDetails<'a>>,
}

#[derive(Serialize)]
struct FileDetails {
    path: String,
    /// The start and the end of a `dzx set` command.
    command: Option<[String; 2]>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Details<'a> {
    #[serde(flatten)]
    mark: &'a Mark<'a>,
    file: usize,
    address: String,
    /// Each field's place in the stage's list, and its value.
    fields: Vec<(usize, String)>,
    /// The query of a `dzx set` command, if it has a `pos` to set.
    #[serde(skip_serializing_if = "Option::is_none")]
    query: Option<String>,
    /// Its position is in whole numbers.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_whole: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    links: Vec<Link>,
    #[serde(skip_serializing_if = "Option::is_none")]
    flags: Option<&'a Vec<usize>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    findings: Vec<FindingDetails<'a>>,
}

#[derive(Serialize)]
struct Link {
    text: String,
    /// Nothing, if the entry is missing or is not on the page.
    to: Option<Address>,
}

#[derive(Serialize)]
struct FindingDetails<'a> {
    level: &'static str,
    code: &'a str,
    message: String,
    effect: &'a str,
    cure: &'a str,
}

/// A stage's content, and the fields that it numbers.
pub(super) fn stage<'a>(
    atlas: &'a Atlas,
    place: usize,
    notes: &'a Notes,
) -> (Content<'a>, Vec<&'static Field>) {
    let drawing = &atlas.drawings[place];
    let stage = drawing.stage;
    let (mut fields, mut numbers) = (Vec::new(), HashMap::default());
    let findings = |mark: Option<usize>| {
        let found = notes.findings.get(&mark).into_iter().flatten();
        found.map(|finding| FindingDetails::of(finding, mark.is_none())).collect()
    };
    let details = |(index, mark): (usize, &'a Mark)| {
        let entry = mark.entry;
        let value = |field: &'static Field| {
            let number = *numbers.entry(std::ptr::from_ref(field)).or_insert_with(|| {
                fields.push(field);
                fields.len() - 1
            });
            (number, field.spell(&entry.value(field)))
        };
        let is_present = mark.change != Some(Change::Removed);
        let pos = entry.record().field("pos").filter(|_| is_present && mark.pos.is_some());
        Details {
            mark,
            file: mark.spot.file,
            address: mark.address(),
            fields: entry.params().chain(entry.fields()).map(value).collect(),
            query: pos.and_then(|_| command::query(mark.chunk, mark.spot.index, entry)),
            is_whole: pos.is_some_and(|pos| pos.scalars()[0].shape() != Shape::Float),
            links: if is_present { links(atlas, place, mark) } else { Vec::new() },
            flags: notes.flags.get(&index),
            findings: findings(Some(index)),
        }
    };
    let marks = drawing.marks.iter().enumerate().map(details).collect();
    let file = |file: &crate::map::load::File| FileDetails {
        path: printable(file.document.location.tree_path()).into_owned(),
        command: command::around(atlas.map.source, &file.document.location),
    };
    let content = Content {
        bounds: drawing.bounds(),
        files: stage.files.iter().map(file).collect(),
        rooms: stage.rooms().into_iter().map(|room| (room, stage.room_title(room))).collect(),
        layers: drawing
            .layers
            .iter()
            .copied()
            .filter(|_| atlas.map.options.layer.is_none())
            .collect(),
        storeys: &drawing.tiers.storeys,
        heights: drawing.bands.map(|bands| bands.to_string()),
        regions: &drawing.regions,
        marks,
        findings: findings(None),
    };
    (content, fields)
}

impl<'a> FindingDetails<'a> {
    fn of(finding: &'a Finding, with_file: bool) -> Self {
        let message = match with_file {
            true => format!("{}: {}", finding.location.tree_path(), finding.message),
            false => finding.message.clone(),
        };
        let (effect, cure) = (&finding.rule.effect, &finding.rule.cure);
        Self { level: finding.level(), code: finding.code(), message, effect, cure }
    }
}

/// The entries that a mark points at. Through an exit, that includes the spawn beyond it.
fn links(atlas: &Atlas, stage: usize, mark: &Mark) -> Vec<Link> {
    let (resolver, mut links) = (&atlas.resolvers[stage], Vec::new());
    if mark.kind == Kind::Exit {
        links.extend(beyond(atlas, stage, mark.entry));
    }
    for referral in mark.entry.references() {
        let resolution = resolver.resolve(mark.spot.file, mark.chunk, mark.entry, referral);
        if resolution == Resolution::Outside {
            continue;
        }
        let (field, role) = (referral.field.name(), &referral.reference.role.name);
        links.push(link(atlas, stage, resolution, format!("{field}: {role} {}", referral.number)));
        let target = found(resolution).and_then(|spot| resolver.entry(spot));
        links.extend(target.and_then(|target| beyond(atlas, stage, target)));
    }
    links
}

/// The spawn to which an exit leads.
fn beyond(atlas: &Atlas, from: usize, exit: Entry) -> Option<Link> {
    let to = Destination::of(exit)?;
    let (stages, text) = (&atlas.map.stages, format!("Follow to {}", seen_from(&to, None)));
    let schema = stages[from].schema;
    let is_it = |&stage: &usize| {
        (stages[stage].schema.game(), stages[stage].copy) == (schema.game(), stages[from].copy)
            && stages[stage].name.eq_ignore_ascii_case(&to.stage)
    };
    let Some(stage) = [from].into_iter().chain(0..stages.len()).find(is_it) else {
        return Some(link(atlas, from, Resolution::Unknown, text));
    };
    let resolver = &atlas.resolvers[stage];
    let room = to.room.and_then(|room| resolver.room_file(room.number.try_into().ok()?));
    Some(link(
        atlas,
        stage,
        resolver.look_up(schema.role("spawn")?, to.spawn.number, room, None),
        text,
    ))
}

fn link(atlas: &Atlas, stage: usize, resolution: Resolution, text: String) -> Link {
    let to = found(resolution).and_then(|spot| atlas.address(stage, spot));
    let text = match resolution {
        Resolution::Missing { .. } => text + " (missing)",
        _ if to.is_none() => text + " (not on this page)",
        _ => text,
    };
    Link { text, to }
}

fn found(resolution: Resolution) -> Option<Spot> {
    if let Resolution::Found(spot) = resolution { Some(spot) } else { None }
}
