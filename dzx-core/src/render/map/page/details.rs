//! What the page shows of a stage, and of each entry when it is selected.

use std::{hash::Hash, ptr};

use foldhash::HashMap;
use serde::Serialize;

use super::{Address, Atlas, Notes};
use crate::{
    analysis::{
        check::Finding,
        references::{EntryId, ExitTarget, Resolution},
    },
    diagnostic::printable,
    model::{
        layout::Entry,
        literal,
        schema::{Field, Shape},
    },
    render::map::{
        Layer, command,
        geometry::Bounds,
        heights::Storey,
        marks::{Mark, seen_from},
        relief::Region,
        style::{Change, Kind},
    },
};

/// All of a stage but its marks.
#[derive(Serialize)]
struct Content<'a> {
    bounds: Bounds,
    files: Vec<FileDetails>,
    rooms: Vec<(u8, Option<&'static str>)>,
    layers: Vec<u8>,
    storeys: &'a [Storey],
    /// What the shades stand for.
    heights: Option<String>,
    regions: &'a [Region],
    sorts: Vec<Sort>,
    chunks: Vec<ChunkDetails<'a>>,
    findings: Vec<FindingDetails<'a>>,
}

#[derive(Serialize)]
struct FileDetails {
    path: String,
    /// The start and the end of a `dzx set` command.
    command: Option<[String; 2]>,
}

/// What the marks of one actor, or of one record, have in common.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Sort {
    kind: Kind,
    title: &'static str,
    /// Places in the stage's list.
    fields: Vec<usize>,
    /// The end of the query of a `dzx set` command, if it has a `pos` to set.
    query: Option<String>,
    /// Its position is in whole numbers.
    is_whole: bool,
}

#[derive(Serialize)]
struct ChunkDetails<'a> {
    file: usize,
    room: Option<u8>,
    name: String,
    /// The choices of layer that show it, unless all do.
    layers: Option<&'a [Layer]>,
    query: Option<String>,
}

#[derive(Serialize)]
struct Details<'a> {
    #[serde(flatten)]
    mark: &'a Mark<'a>,
    /// Its sort, its chunk and its index.
    at: [usize; 3],
    /// Those of its sort's fields, with tabs between.
    values: &'a str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    links: Vec<Link>,
    #[serde(skip_serializing_if = "Option::is_none")]
    flags: Option<&'a Vec<usize>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    findings: Vec<FindingDetails<'a>>,
}

/// Its words, and its target unless that is missing or is not on the page.
#[derive(Serialize)]
struct Link(String, Option<Address>);

#[derive(Serialize)]
struct FindingDetails<'a> {
    level: &'static str,
    code: &'a str,
    message: String,
    effect: &'a str,
    cure: &'a str,
}

/// Values in the order in which their keys were first met.
struct Numbered<K, V> {
    numbers: HashMap<K, usize>,
    values: Vec<V>,
}

impl<K: Hash + Eq, V> Numbered<K, V> {
    fn new() -> Self {
        Self { numbers: HashMap::default(), values: Vec::new() }
    }

    fn number(&mut self, key: K, value: impl FnOnce() -> V) -> usize {
        *self.numbers.entry(key).or_insert_with(|| {
            self.values.push(value());
            self.values.len() - 1
        })
    }
}

/// A stage's JSON, and the fields that it numbers.
pub(super) fn stage<'a>(
    atlas: &'a Atlas,
    place: usize,
    regions: &'a [Region],
    notes: &'a Notes,
) -> (String, Vec<&'static Field>) {
    let drawing = &atlas.drawings[place];
    let stage = drawing.stage;
    let (mut fields, mut sorts, mut chunks) = (Numbered::new(), Numbered::new(), Numbered::new());
    let findings = |mark: Option<usize>| {
        let found = notes.findings.get(&mark).into_iter().flatten();
        found.map(|finding| FindingDetails::of(finding, mark.is_none())).collect()
    };
    let (mut shown, mut values) = (Vec::new(), Vec::new());
    // Each mark is written as it is made, since a stage may have 100,000.
    let mut json = Vec::with_capacity(256 * drawing.marks.len());
    json.extend(b"{\"marks\":[");
    for (index, mark) in drawing.marks.iter().enumerate() {
        let entry = mark.entry;
        shown.clear();
        shown.extend(entry.params().chain(entry.fields()));
        values.clear();
        for &field in &shown {
            literal::write_ron(&mut values, &entry.value(field), field.hex_digits);
            values.push(b'\t');
        }
        values.pop();

        let is_present = mark.change != Some(Change::Removed);
        let is_movable = is_present && mark.pos.is_some();
        let actor = command::actor_test(entry);
        let key = Vec::from_iter(shown.iter().copied().map(ptr::from_ref));
        let sort =
            sorts.number((key, actor, mark.title.as_ptr(), mark.kind as u8, is_movable), || {
                let pos = entry.record().field("pos").filter(|_| is_movable);
                let test = actor.map(|(field, name)| format!(" and {field} = '{name}'"));
                let number = |&field| fields.number(ptr::from_ref(field), || field);
                Sort {
                    kind: mark.kind,
                    title: mark.title,
                    fields: shown.iter().map(number).collect(),
                    query: pos.map(|_| test.unwrap_or_default()),
                    is_whole: pos.is_some_and(|pos| pos.scalars()[0].shape() != Shape::Float),
                }
            });
        let chunk = chunks.number(ptr::from_ref(mark.chunk), || ChunkDetails {
            file: mark.spot.file,
            room: stage.files[mark.spot.file].room(),
            name: mark.chunk.name().trim_end().to_owned(),
            layers: mark.layers.as_deref(),
            query: command::chunk_query(mark.chunk),
        });
        let details = Details {
            mark,
            at: [sort, chunk, mark.spot.index],
            values: str::from_utf8(&values).unwrap_or_default(),
            links: if is_present { links(atlas, place, mark) } else { Vec::new() },
            flags: notes.flags.get(&index),
            findings: findings(Some(index)),
        };
        json.extend((index > 0).then_some(b','));
        _ = serde_json::to_writer(&mut json, &details);
    }
    let file = |file: &crate::render::map::stage::StageFile| FileDetails {
        path: printable(file.document.location.tree_path()).into_owned(),
        command: command::around(&atlas.map.project, &file.document.location),
    };
    let content = Content {
        bounds: drawing.bounds(regions),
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
        regions,
        sorts: sorts.values,
        chunks: chunks.values,
        findings: findings(None),
    };
    json.extend(b"],\"about\":");
    _ = serde_json::to_writer(&mut json, &content);
    json.push(b'}');
    (literal::finish(json), fields.values)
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
        let text = [field, ": ", role, " ", itoa::Buffer::new().format(referral.number)].concat();
        links.push(link(atlas, stage, resolution, text));
        let target = found(resolution).and_then(|spot| resolver.entry(spot));
        links.extend(target.and_then(|target| beyond(atlas, stage, target)));
    }
    links
}

/// The spawn to which an exit leads.
fn beyond(atlas: &Atlas, from: usize, exit: Entry) -> Option<Link> {
    let to = ExitTarget::of(exit)?;
    let (stages, text) = (&atlas.map.stages, format!("Follow to {}", seen_from(&to, None)));
    let schema = stages[from].schema;
    let Some(stage) = atlas.stage_named(&to.stage, from) else {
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
    Link(text, to)
}

fn found(resolution: Resolution) -> Option<EntryId> {
    if let Resolution::Found(spot) = resolution { Some(spot) } else { None }
}
