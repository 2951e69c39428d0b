//! A stage's entries and findings as JSON, which `script/data/stage.js` reads.

use std::{hash::Hash, ptr};

use foldhash::fast::RandomState;
use serde::Serialize;

use super::command;
use crate::{
    Kind, Layout,
    analysis::check::Finding,
    diagnostic::printable,
    model::{
        layout::Chunk,
        literal,
        schema::{Field, Framing, Shape},
    },
    project::{Location, Project},
    render::map::{
        Layer,
        drawing::Drawing,
        marks::{Mark, heading_field},
        style::MarkKind,
    },
};

type IndexMap<K, V> = indexmap::IndexMap<K, V, RandomState>;

/// An entry, by the id of its stage, the path of its file, the key of its chunk and its index.
pub(in crate::render::map) type Ref = (String, String, String, usize);

/// What the JSON of a stage holds besides the marks of its drawing.
pub(in crate::render::map) struct Extras<'a> {
    pub id: &'a str,
    pub findings: &'a [&'a Finding],
    /// What the commands that move entries are to name.
    pub source: Option<&'a Project>,
    pub offers_layers: bool,
    /// Whether the drawing has the marks of the file at a position.
    pub has_file: &'a dyn Fn(usize) -> bool,
}

/// All of a stage but its marks.
#[derive(Serialize)]
struct StageDetails<'a> {
    files: Vec<FileDetails>,
    rooms: Vec<(u8, Option<&'static str>)>,
    layers: Vec<u8>,
    sorts: Vec<MarkTemplate>,
    chunks: Vec<ChunkDetails<'a>>,
    findings: Vec<FindingDetails<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FileDetails {
    path: String,
    kind: Option<Kind>,
    room: Option<u8>,
    /// The start and the end of each `dzx set` command.
    commands: Vec<[String; 2]>,
    is_left_out: bool,
}

/// What the marks of one actor, or of one record, have in common.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct MarkTemplate {
    kind: MarkKind,
    title: &'static str,
    /// Indexes into the stage's list.
    fields: Vec<usize>,
    /// The test of its name in a `dzx set` command.
    query: String,
    can_move: bool,
    can_turn: bool,
    can_scale: bool,
    /// Its position is in whole numbers.
    is_whole: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ChunkDetails<'a> {
    file: usize,
    key: String,
    title: &'static str,
    layer: Option<u8>,
    can_layer: bool,
    /// The choices of layer that show it, unless all do.
    layers: Option<&'a [Layer]>,
    query: Option<String>,
}

#[derive(Serialize)]
struct MarkDetails<'a, T> {
    #[serde(flatten)]
    mark: &'a Mark<'a>,
    /// Its template, its chunk and its index.
    at: [usize; 3],
    /// Those of its template's fields, with tabs between.
    values: &'a str,
    #[serde(flatten)]
    more: T,
}

#[derive(Serialize)]
struct FindingDetails<'a> {
    level: &'static str,
    code: &'a str,
    message: String,
    effect: &'a str,
    cure: &'a str,
    field: Option<&'static str>,
    to: Option<Ref>,
}

/// The index of `key`, which is added with its `value` if it is new.
fn index_of<K: Hash + Eq, V>(map: &mut IndexMap<K, V>, key: K, value: impl FnOnce() -> V) -> usize {
    let entry = map.entry(key);
    let index = entry.index();
    entry.or_insert_with(value);
    index
}

/// What the page calls a file.
pub(in crate::render::map) fn path_of(location: &Location) -> String {
    printable(location.tree_path()).into_owned()
}

/// The name of the chunk at a position, with its number if the layout has several of that name.
pub(in crate::render::map) fn chunk_key(layout: &Layout, at: usize) -> String {
    let Some((chunk, before)) = layout.chunks().get(..=at).and_then(<[_]>::split_last) else {
        return String::new();
    };
    let is_namesake = |it: &&Chunk| (it.magic, it.slot) == (chunk.magic, chunk.slot);
    let name = printable(chunk.name().trim_end()).into_owned();
    match before.iter().filter(is_namesake).count() {
        0 => name,
        earlier => format!("{name} #{}", earlier + 1),
    }
}

/// Whether the game can load the entries of a chunk on one layer alone.
pub(in crate::render::map) fn can_layer(layout: &Layout, chunk: &Chunk) -> bool {
    let is_family = chunk.schema().is_some_and(|it| it.about.layered.is_some());
    let has_actors = chunk.table().is_some_and(|it| it.record().places_actors());
    is_family || layout.schema().about().framing != Framing::Dzx && has_actors
}

/// A stage's JSON, and the fields that it numbers. `more` adds to the mark at an index.
pub(in crate::render::map) fn stage<T: Serialize>(
    drawing: &Drawing,
    extras: &Extras,
    more: impl Fn(usize, &Mark) -> T,
) -> (String, Vec<&'static Field>) {
    let stage = drawing.stage;
    let (mut fields, mut sorts, mut chunks) =
        (IndexMap::default(), IndexMap::default(), IndexMap::default());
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

        let has_pos = entry.record().field("pos").is_some() || !mark.points.is_empty();
        let can_move = has_pos && !mark.is_removed() && mark.pos.is_some();
        let key = Vec::from_iter(shown.iter().copied().map(ptr::from_ref));
        let key = (key, command::actor_test(entry), mark.title.as_ptr(), mark.kind as u8, can_move);
        let template = index_of(&mut sorts, key, || {
            let number = |&field| fields.insert_full(ptr::from_ref(field), field).0;
            MarkTemplate::of(mark, shown.iter().map(number).collect(), can_move)
        });
        let chunk =
            index_of(&mut chunks, ptr::from_ref(mark.chunk), || ChunkDetails::of(drawing, mark));
        let details = MarkDetails {
            mark,
            at: [template, chunk, mark.id.index],
            values: str::from_utf8(&values).unwrap_or_default(),
            more: more(index, mark),
        };
        json.extend((index > 0).then_some(b','));
        _ = serde_json::to_writer(&mut json, &details);
    }
    let files = stage.files.iter().enumerate().map(|(at, file)| {
        let location = &file.document.location;
        FileDetails {
            path: path_of(location),
            kind: file.layout().kind(),
            room: file.room(),
            commands: extras
                .source
                .and_then(|it| command::around(it, location))
                .unwrap_or_default(),
            is_left_out: !(extras.has_file)(at),
        }
    });
    let content = StageDetails {
        files: files.collect(),
        rooms: stage.rooms().into_iter().map(|room| (room, stage.room_title(room))).collect(),
        layers: drawing.layers.iter().copied().filter(|_| extras.offers_layers).collect(),
        sorts: sorts.into_values().collect(),
        chunks: chunks.into_values().collect(),
        findings: extras
            .findings
            .iter()
            .map(|it| FindingDetails::of(drawing, extras.id, it))
            .collect(),
    };
    json.extend(b"],\"about\":");
    _ = serde_json::to_writer(&mut json, &content);
    json.push(b'}');
    (literal::finish(json), fields.into_values().collect())
}

impl MarkTemplate {
    fn of(mark: &Mark, fields: Vec<usize>, can_move: bool) -> Self {
        let (entry, pos) = (mark.entry, mark.entry.record().field("pos"));
        let test =
            command::actor_test(entry).map(|(field, name)| format!(" and {field} = '{name}'"));
        Self {
            kind: mark.kind,
            title: mark.title,
            fields,
            query: test.unwrap_or_default(),
            can_move,
            can_turn: can_move && heading_field(entry).is_some(),
            can_scale: can_move
                && entry.record().field("scale").is_some_and(|it| it.parts().len() == 3),
            is_whole: pos.is_some_and(|pos| pos.scalars()[0].shape() != Shape::Float),
        }
    }
}

impl<'a> ChunkDetails<'a> {
    fn of(drawing: &Drawing, mark: &'a Mark) -> Self {
        let file = &drawing.stage.files[mark.id.file];
        // A removed entry has the index that it once had, which another may have now.
        let key = match file.old.as_ref().filter(|_| mark.is_removed()) {
            Some(old) => chunk_key(old, mark.id.chunk) + " (removed)",
            None => chunk_key(file.layout(), mark.id.chunk),
        };
        Self {
            file: mark.id.file,
            key,
            title: mark.chunk.schema().map_or("", |it| &it.about.title),
            layer: mark.chunk.layer(),
            can_layer: !mark.is_removed() && can_layer(file.layout(), mark.chunk),
            layers: mark.layers.as_deref(),
            query: command::chunk_query(mark.chunk),
        }
    }
}

impl<'a> FindingDetails<'a> {
    fn of(drawing: &Drawing, stage: &str, finding: &'a Finding) -> Self {
        let path = path_of(&finding.location);
        let mut files = drawing.stage.files.iter();
        let file =
            files.find(|it| it.document.location.tree_path() == finding.location.tree_path());
        let to = file.zip(finding.chunk_place.zip(finding.index)).map(|(file, (chunk, index))| {
            (stage.to_owned(), path.clone(), chunk_key(file.layout(), chunk), index)
        });
        let message = match to {
            None => format!("{path}: {}", finding.message),
            Some(_) => finding.message.clone(),
        };
        let (level, code, field) = (finding.level(), finding.code(), finding.field);
        Self {
            level,
            code,
            message,
            effect: &finding.rule.effect,
            cure: &finding.rule.cure,
            field,
            to,
        }
    }
}
