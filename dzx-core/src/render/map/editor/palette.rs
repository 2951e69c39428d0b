//! What can be added to a stage, and the step that adds it.

use std::collections::HashMap;

use serde::Serialize;

use super::{
    form::settable,
    open_stage::{Located, OpenStage},
    poses::{Values, moved_copy},
    request::{Addition, Items, refused},
};
use crate::{
    Kind, Value,
    analysis::references::ExitTarget,
    diagnostic::Error,
    edit::patch::Term,
    model::{
        layout::{self, Entry, EntryBuf},
        schema::{
            Access, ChunkSchema, ClassDef, Framing, GameSchema, List, Record, Storage, Target,
            actor_title,
        },
    },
    project::Document,
    render::map::{style::MarkKind, table::MapTable},
};

/// How far the second point of a new path is from the first.
const FIRST_LEG: f32 = 300.0;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Offer {
    title: &'static str,
    actor: Option<&'static str>,
    chunk: &'static str,
    kind: MarkKind,
    doc: &'static str,
    has_pos: bool,
    /// The retail game places it, for all that the schemas know.
    is_usual: bool,
}

/// The list in which entries of this record have their points.
fn points(record: &'static Record) -> Option<&'static List> {
    record.lists().iter().find(|list| list.record().field("pos").is_some())
}

/// Every actor, and an entry of every other chunk that a file of the stage can hold.
pub(super) fn offers(stage: &OpenStage) -> Vec<Offer> {
    let schema = stage.map.schema;
    let kinds = Vec::from_iter(stage.map.files.iter().filter_map(|it| it.layout().kind()));
    let pools =
        Vec::from_iter(schema.records().flat_map(Record::lists).filter_map(|list| list.pool));
    let is_addable = |it: &&ChunkSchema| {
        it.about.read_in.iter().any(|kind| kinds.contains(kind))
            && !pools.contains(&it.base())
            && it.about.storage != Storage::Layers
    };
    let chunks =
        schema.chunks().filter(is_addable).filter_map(|it| Some((it, *it.records().first()?)));
    let (of_actors, others): (Vec<_>, Vec<_>) = chunks.partition(|(chunk, record)| {
        record.actor_field().is_some()
            && stage.map.table.family_kind(schema, chunk.base()) != Some(MarkKind::Spawn)
    });
    let mut offers = Vec::from_iter(others.into_iter().map(|(chunk, record)| {
        Offer {
            title: &chunk.about.title,
            actor: None,
            chunk: &chunk.about.magic,
            kind: stage
                .map
                .table
                .family_kind(schema, chunk.base())
                .or(points(record).map(|_| MarkKind::Path))
                .unwrap_or(MarkKind::Other),
            doc: &chunk.about.doc,
            has_pos: record.field("pos").is_some() || points(record).is_some(),
            is_usual: true,
        }
    }));
    let named =
        |magic: &str| of_actors.iter().find(|it| it.0.about.magic.trim_end() == magic.trim_end());
    let usual =
        of_actors.iter().find(|it| it.0.about.read_in.contains(&Kind::Room)).or(of_actors.first());
    // Where the schemas do not say which chunk holds a class, the stage may show it, or else its kind does.
    let entries = stage.map.files.iter().flat_map(|it| it.layout().entries());
    let seen: HashMap<_, _> =
        entries.filter_map(|it| Some((&*it.2.class()?.name, it.0.base()))).collect();
    let fitting = |class: &ClassDef| {
        let (kind, seen) = (MarkKind::from(class.category), seen.get(&*class.name));
        let is_for_kind = |(chunk, record): &&(&ChunkSchema, &Record)| {
            let own = stage.map.table.family_kind(schema, chunk.base());
            let has_size = own.is_none() && record.field("scale").is_some();
            chunk.about.read_in.contains(&Kind::Room)
                && (own == Some(kind) || kind == MarkKind::Trigger && has_size)
        };
        let shown = of_actors.iter().find(|it| Some(&it.0.base()) == seen);
        shown.or_else(|| of_actors.iter().find(is_for_kind)).or(usual)
    };
    let actors = Vec::from_iter(schema.classes().flat_map(|it| &it.actors));
    let is_use_known =
        2 * actors.iter().filter(|it| it.placed_in.is_empty()).count() < actors.len();
    for class in schema.classes().filter(|it| MarkKind::from(it.category) != MarkKind::Spawn) {
        offers.extend(class.actors.iter().filter_map(|actor| {
            let listed = actor.placed_in.iter().find_map(|magic| named(magic));
            let (chunk, _) = listed.or_else(|| fitting(class))?;
            Some(Offer {
                title: actor_title(class, actor),
                actor: Some(&actor.name),
                chunk: &chunk.about.magic,
                kind: class.category.into(),
                doc: &class.doc,
                has_pos: true,
                is_usual: !is_use_known || !actor.placed_in.is_empty(),
            })
        }));
    }
    offers
}

/// Where a new entry goes, and what it holds.
pub(super) struct NewEntry<'a> {
    pub document: &'a Document,
    pub layer: Option<u8>,
    pub entry: Term,
}

impl<'a> NewEntry<'a> {
    pub fn of(stage: &'a OpenStage, addition: &Addition) -> Result<Self, Error> {
        let (schema, Addition { chunk, title, actor, room, layer, pos }) =
            (stage.map.schema, addition);
        let named =
            schema.chunks().filter(|it| it.about.magic == *chunk && !it.records().is_empty());
        let family = named.min_by_key(|it| Some(&it.about.title) != title.as_ref());
        let family = family.ok_or_else(|| refused(format!("the game has no chunk {chunk}")))?;
        let (document, record) = (home(stage, family, *room)?, family.records()[0]);
        let mut blank = EntryBuf::new(record);
        let mut values = Values::new();
        if let Some((name, field)) = actor.as_ref().zip(record.actor_field()) {
            blank.as_mut().set_actor(name).map_err(|error| refused(error.to_string()))?;
            values.push((field.name().to_owned(), Term::of_field(blank.as_entry(), field)));
        }
        values.extend(
            pos.map(|pos| placed(&stage.map.table, blank.as_entry(), pos)).transpose()?.flatten(),
        );
        values.extend(own_values(schema, document, family, blank.as_entry()));
        values.extend(free_flags(blank.as_entry(), false));
        let has_layer =
            |it: &u8| document.layout.chunks().iter().any(|chunk| chunk.layer() == Some(*it));
        let layer = layer.filter(|it| match schema.about().framing {
            Framing::Dzx => family.about.layered.is_some(),
            Framing::Bzs => record.places_actors(),
            Framing::Scene => has_layer(it),
        });
        Ok(Self { document, layer, entry: Term::fields(values) })
    }
}

/// The file that gets a new entry: that of the room if the game reads the chunk there, or else one
/// that serves the whole stage, or else the only one there is.
fn home<'a>(
    stage: &'a OpenStage,
    family: &ChunkSchema,
    room: Option<u8>,
) -> Result<&'a Document, Error> {
    let is_read =
        |it: &&Document| it.layout.kind().is_none_or(|kind| family.about.read_in.contains(&kind));
    let files = Vec::from_iter(stage.map.files.iter().map(|it| &*it.document).filter(is_read));
    let of_room = |room| {
        files.iter().filter(move |it| it.location.room() == room).min_by_key(|it| it.layout.kind())
    };
    let found = of_room(room).or(of_room(None)).or(files.first().filter(|_| files.len() == 1));
    found.copied().ok_or_else(|| {
        let title = &family.about.title;
        refused(match room {
            Some(room) => format!("room {room} has no file that holds {title}"),
            None => format!("{title} belong to a room; choose one first"),
        })
    })
}

/// Its position, or two points for a path.
fn placed(
    table: &MapTable,
    entry: Entry,
    [x, y, z]: [f32; 3],
) -> Result<Option<(String, Term)>, Error> {
    if let Some(field) = entry.record().field("pos") {
        return Ok(Some((
            "pos".into(),
            Term::of_field(moved_copy(table, entry, [x, y, z])?.as_entry(), field),
        )));
    }
    let Some(list) = points(entry.record()) else { return Ok(None) };
    let point = |pos| moved_copy(table, EntryBuf::new(list.record()).as_entry(), pos);
    let points = [point([x, y, z])?, point([x + FIRST_LEG, y, z])?];
    Ok(Some((list.name().to_owned(), Term::list(points.map(|it| Term::of_entry(it.as_entry()))))))
}

/// What a new entry cannot leave as it is: a spawn's id and an event's name, which no other of its file
/// may have, and where a blank exit leads.
pub(super) fn own_values(
    schema: &GameSchema,
    document: &Document,
    family: &ChunkSchema,
    entry: Entry,
) -> Values {
    let mut values = Values::new();
    if let Some(Target::Id { chunks, field, .. }) = schema.role("spawn").map(|role| &role.target)
        && let Some(own) = entry.find(field).filter(|_| chunks.contains(&family.about.magic))
    {
        let spawns = document.layout.entries().filter(|it| it.0.base() == family.base());
        let taken = Vec::from_iter(spawns.filter_map(|it| it.2.number_named(field)));
        values.extend(
            (0..).find(|id| !taken.contains(id)).map(|id| (settable(entry, own), id.into())),
        );
    }
    if let Some((field, key)) = entry.record().key().zip(entry.key()) {
        let taken = Vec::from_iter(document.layout.entries().filter_map(|it| it.2.key()));
        let stem = if key.is_empty() { "NEW_EVENT" } else { &key[..key.floor_char_boundary(26)] };
        let mut names = [stem.to_owned()].into_iter().chain((2..).map(|it| format!("{stem}_{it}")));
        values.extend(
            names.find(|it| !taken.contains(it)).map(|it| (field.name().to_owned(), it.into())),
        );
    }
    if let Some(exit) = ExitTarget::of(entry).filter(|it| it.stage.is_empty()) {
        let location = &document.location;
        values.extend(
            location.stage().map(|stage| (exit.stage_field.name().to_owned(), stage.into())),
        );
        values.extend(
            exit.room
                .zip(location.room())
                .map(|(it, room)| (settable(entry, it.field), room.into())),
        );
    }
    values
}

/// A free flag for each field that sets one. A copy keeps its switches, which tie actors together,
/// while the other flags say that one thing has been taken. A new chest needs one even if it starts with none.
pub(super) fn free_flags(entry: Entry, is_copy: bool) -> Values {
    let is_shown = |field| entry.params().chain(entry.fields()).any(|it| std::ptr::eq(it, field));
    let flags = entry.possible_references().filter(|it| {
        let (role, access) = (it.role(), &it.reference.about.access);
        let is_wanted = if entry.references().any(|held| std::ptr::eq(held.field, it.field)) {
            *access != [Access::Reads] && !(is_copy && role.name == "switch")
        } else {
            !is_copy && role.name == "chest_flag" && access.contains(&Access::Sets)
        };
        matches!(role.target, Target::Flag) && is_wanted && is_shown(it.field)
    });
    let mut values =
        Values::from_iter(flags.map(|it| (settable(entry, it.field), Term::call("Free", []))));
    values.dedup_by(|a, b| a.0 == b.0);
    values
}

/// An item for a list, and its index: a copy of the one that it comes `after`, or else a new last one.
pub(super) fn new_item(
    table: &MapTable,
    located: Located,
    (items, list): (&Items, &str),
    after: Option<usize>,
    pos: Option<[f32; 3]>,
) -> Result<(Term, usize), Error> {
    let fails = |error: layout::Error| refused(error.to_string());
    let owner = located.item(items)?;
    let all = owner.list(list).map_err(fails)?;
    // A blank point would lie at the world's origin.
    let last_point = all.entries().last().filter(|it| it.position().is_some());
    let model = after.map(|at| all.entry(at).map_err(fails)).transpose()?.or(last_point);
    let index = after.map_or(all.len(), |at| at + 1);
    let mut item = model.map_or_else(|| EntryBuf::new(all.record()), Entry::to_buf);
    if let Some(to) = pos {
        item = moved_copy(table, item.as_entry(), to)?;
    }
    let holds_names = owner.record().lists().iter().any(|it| it.name() == list && it.holds_names());
    if let Some(field) = all.record().fields().first().filter(|_| holds_names && model.is_none()) {
        let named = located
            .entry
            .named_items()
            .pop()
            .ok_or_else(|| refused("give an actor an action first"))?;
        item.as_mut().set_field(field, &Value::Text(named.name())).map_err(fails)?;
    }
    Ok((Term::of_entry(item.as_entry()), index))
}
