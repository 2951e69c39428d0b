//! What the page shows of a stage, and of each entry when it is selected.

use std::{hash::Hash, ptr};

use foldhash::fast::RandomState;
use serde::Serialize;

use super::{Address, Annotations, PageContext, command};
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
        Layer,
        geometry::Bounds,
        heights::Storey,
        marks::{Mark, seen_from},
        relief::Region,
        stage::StageFile,
        style::MarkKind,
    },
};

type IndexMap<K, V> = indexmap::IndexMap<K, V, RandomState>;

/// All of a stage but its marks.
#[derive(Serialize)]
struct StageDetails<'a> {
    bounds: Bounds,
    files: Vec<FileDetails>,
    rooms: Vec<(u8, Option<&'static str>)>,
    layers: Vec<u8>,
    storeys: &'a [Storey],
    /// What the shades stand for.
    heights: Option<String>,
    regions: &'a [Region],
    sorts: Vec<MarkTemplate>,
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
struct MarkTemplate {
    kind: MarkKind,
    title: &'static str,
    /// Indexes into the stage's list.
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
struct MarkDetails<'a> {
    #[serde(flatten)]
    mark: &'a Mark<'a>,
    /// Its template, its chunk and its index.
    at: [usize; 3],
    /// Those of its template's fields, with tabs between.
    values: &'a str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    links: Vec<MarkLink>,
    #[serde(skip_serializing_if = "Option::is_none")]
    flags: Option<&'a Vec<usize>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    findings: Vec<FindingDetails<'a>>,
}

/// Its words, and its target unless that is missing or is not on the page.
#[derive(Serialize)]
struct MarkLink(String, Option<Address>);

#[derive(Serialize)]
struct FindingDetails<'a> {
    level: &'static str,
    code: &'a str,
    message: String,
    effect: &'a str,
    cure: &'a str,
}

/// The index of `key`, which is added with its `value` if it is new.
fn index_of<K: Hash + Eq, V>(map: &mut IndexMap<K, V>, key: K, value: impl FnOnce() -> V) -> usize {
    let entry = map.entry(key);
    let index = entry.index();
    entry.or_insert_with(value);
    index
}

/// A stage's JSON, and the fields that it numbers.
pub(super) fn stage<'a>(
    context: &'a PageContext,
    stage_index: usize,
    regions: &'a [Region],
    notes: &'a Annotations,
) -> (String, Vec<&'static Field>) {
    let drawing = &context.drawings[stage_index];
    let stage = drawing.stage;
    let (mut fields, mut sorts, mut chunks) =
        (IndexMap::default(), IndexMap::default(), IndexMap::default());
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

        let is_movable = !mark.is_removed() && mark.pos.is_some();
        let actor = command::actor_test(entry);
        let key = Vec::from_iter(shown.iter().copied().map(ptr::from_ref));
        let key = (key, actor, mark.title.as_ptr(), mark.kind as u8, is_movable);
        let template = index_of(&mut sorts, key, || {
            let pos = entry.record().field("pos").filter(|_| is_movable);
            let test = actor.map(|(field, name)| format!(" and {field} = '{name}'"));
            let number = |&field| fields.insert_full(ptr::from_ref(field), field).0;
            MarkTemplate {
                kind: mark.kind,
                title: mark.title,
                fields: shown.iter().map(number).collect(),
                query: pos.map(|_| test.unwrap_or_default()),
                is_whole: pos.is_some_and(|pos| pos.scalars()[0].shape() != Shape::Float),
            }
        });
        let chunk = index_of(&mut chunks, ptr::from_ref(mark.chunk), || ChunkDetails {
            file: mark.id.file,
            room: stage.files[mark.id.file].room(),
            name: mark.chunk.name().trim_end().to_owned(),
            layers: mark.layers.as_deref(),
            query: command::chunk_query(mark.chunk),
        });
        let details = MarkDetails {
            mark,
            at: [template, chunk, mark.id.index],
            values: str::from_utf8(&values).unwrap_or_default(),
            links: if mark.is_removed() { Vec::new() } else { links(context, stage_index, mark) },
            flags: notes.flags.get(&index),
            findings: findings(Some(index)),
        };
        json.extend((index > 0).then_some(b','));
        _ = serde_json::to_writer(&mut json, &details);
    }
    let file = |file: &StageFile| FileDetails {
        path: printable(file.document.location.tree_path()).into_owned(),
        command: command::around(&context.map.project, &file.document.location),
    };
    let offers_layers = context.map.options.layer.is_none();
    let content = StageDetails {
        bounds: drawing.bounds(regions),
        files: stage.files.iter().map(file).collect(),
        rooms: stage.rooms().into_iter().map(|room| (room, stage.room_title(room))).collect(),
        layers: drawing.layers.iter().copied().filter(|_| offers_layers).collect(),
        storeys: &drawing.tiers.storeys,
        heights: drawing.bands.map(|bands| bands.to_string()),
        regions,
        sorts: sorts.into_values().collect(),
        chunks: chunks.into_values().collect(),
        findings: findings(None),
    };
    json.extend(b"],\"about\":");
    _ = serde_json::to_writer(&mut json, &content);
    json.push(b'}');
    (literal::finish(json), fields.into_values().collect())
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
fn links(context: &PageContext, stage: usize, mark: &Mark) -> Vec<MarkLink> {
    let (resolver, mut links) = (&context.resolvers[stage], Vec::new());
    if mark.kind == MarkKind::Exit {
        links.extend(exit_link(context, stage, mark.entry));
    }
    for referral in mark.entry.references() {
        let resolution = resolver.resolve(mark.id.file, mark.chunk, mark.entry, referral);
        if resolution == Resolution::Outside {
            continue;
        }
        let (field, role) = (referral.field.name(), &referral.reference.role.name);
        let text = [field, ": ", role, " ", itoa::Buffer::new().format(referral.number)].concat();
        links.push(link(context, stage, resolution, text));
        let target = found(resolution).and_then(|id| resolver.entry(id));
        links.extend(target.and_then(|target| exit_link(context, stage, target)));
    }
    links
}

/// The spawn to which an exit leads.
fn exit_link(context: &PageContext, from: usize, exit: Entry) -> Option<MarkLink> {
    let to = ExitTarget::of(exit)?;
    let schema = context.map.stages[from].schema;
    let text = format!("Follow to {}", seen_from(&to, None));
    let Some(stage) = context.stage_named(&to.stage, from) else {
        return Some(link(context, from, Resolution::Unknown, text));
    };
    let resolver = &context.resolvers[stage];
    let room = to.room.and_then(|room| resolver.room_file(room.number.try_into().ok()?));
    let spawn = resolver.look_up(schema.role("spawn")?, to.spawn.number, room, None);
    Some(link(context, stage, spawn, text))
}

fn link(context: &PageContext, stage: usize, resolution: Resolution, text: String) -> MarkLink {
    let to = found(resolution).and_then(|id| context.address(stage, id));
    let text = match resolution {
        Resolution::Missing { .. } => text + " (missing)",
        _ if to.is_none() => text + " (not on this page)",
        _ => text,
    };
    MarkLink(text, to)
}

fn found(resolution: Resolution) -> Option<EntryId> {
    if let Resolution::Found(id) = resolution { Some(id) } else { None }
}
