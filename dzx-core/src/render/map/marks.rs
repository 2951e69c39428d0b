//! One entry as it is drawn.

use std::{borrow::Cow, f32::consts::TAU, sync::Arc};

use serde::Serialize;

use super::{
    Layer,
    geometry::{Point, Polyline, SvgPath, flat, is_drawable, rotated},
    style::{MarkChange, MarkKind},
    table::{AreaShape, MapTable},
};
use crate::{
    Value,
    analysis::{
        entry_ref::{Item, Place},
        event_refs,
        references::{EntryId, ExitTarget},
    },
    diagnostic::printable,
    model::{
        layout::{Chunk, Entry},
        schema::{Field, Shape, Target},
    },
};

/// The fields that say which way an entry faces; the first that it has counts.
const HEADINGS: [&str; 3] = ["rot.y", "heading", "yaw"];

/// An actor with a longer title is labelled with its name.
const LONGEST_LABEL: usize = 20;

#[derive(Debug, Serialize)]
pub(super) struct Mark<'a> {
    #[serde(skip)]
    pub entry: Entry<'a>,
    #[serde(skip)]
    pub chunk: &'a Chunk,
    /// For a removed entry, its chunk and index in the baseline.
    #[serde(skip)]
    pub id: EntryId,
    #[serde(skip)]
    pub kind: MarkKind,
    /// The actor's name, or the chunk's and the index.
    pub name: Cow<'a, str>,
    /// English words for it.
    #[serde(skip)]
    pub title: &'static str,
    /// What is written beside it, if not the name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<Cow<'a, str>>,
    /// What is written on it: a spawn's id, or its index where spawns have no ids.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub badge: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pos: Option<[f32; 3]>,
    /// In degrees, from +z towards +x.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub heading: Option<f32>,
    /// A trigger's area, or a path's line.
    #[serde(skip)]
    pub shape: Option<SvgPath>,
    /// The space that a trigger covers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub volume: Option<Volume>,
    /// The points of a path.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub points: Vec<[f32; 3]>,
    /// For a curved path, the handles before and after each point.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub handles: Vec<[[f32; 3]; 2]>,
    #[serde(rename = "isClosed", skip_serializing_if = "std::ops::Not::not")]
    pub is_closed: bool,
    /// The rooms that it names, if its file has none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rooms: Vec<u8>,
    /// The choices of layer that show it, unless all do.
    #[serde(skip)]
    pub layers: Option<Arc<[Layer]>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tier: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<MarkChange>,
    /// The change, as `dzx diff` words it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub difference: Option<String>,
    /// Where it was before it moved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub was: Option<[f32; 3]>,
}

/// A cylinder or a box that stands on a mark and turns with it.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Volume {
    pub is_round: bool,
    /// How far it reaches to each side, upwards, and to the front and the back.
    pub size: [f32; 3],
}

impl<'a> Mark<'a> {
    /// `kind` is the one that its chunk decides.
    pub fn of(
        table: &MapTable,
        id: EntryId,
        (chunk, kind): (&'a Chunk, Option<MarkKind>),
        entry: Entry<'a>,
        place: Place,
    ) -> Self {
        let points = waypoints(entry);
        let kind = match kind {
            Some(kind) => kind,
            None if entry.record().actor_field().is_some() => {
                entry.class().map_or(MarkKind::Object, |it| it.category.into())
            }
            None if !points.is_empty() => MarkKind::Path,
            None => MarkKind::Other,
        };
        let points: Vec<_> = points.into_iter().filter(|_| kind == MarkKind::Path).collect();
        let pos = points.first().map_or(position(entry), |point| Some(point.pos));
        let heading = HEADINGS.iter().find_map(|name| radians(entry, name));
        let spawn = if kind == MarkKind::Spawn { spawn_id(entry) } else { None };
        let title = entry.title();
        let is_numbered =
            kind == MarkKind::Spawn && chunk.schema().is_some_and(|it| it.about.indexed);
        let name = match (kind, entry.record().actor_field()) {
            (MarkKind::Spawn, _) if let Some(id) = spawn => format!("Spawn {id}").into(),
            (MarkKind::Exit | MarkKind::Path, _) => {
                format!("{} {}", kind.style().title, id.index).into()
            }
            (_, Some(field)) => text_of(entry, field),
            (_, None) if let Some(key) = entry.key() => printable(&key).into_owned().into(),
            (_, None) => format!("{} {}", chunk.magic().to_string().trim_end(), id.index).into(),
        };
        let rooms = entry.references().filter(|it| it.reference.role.name == "room");
        let named = || rooms.filter_map(|it| it.number.try_into().ok()).collect();
        let label = match kind {
            MarkKind::Chest | MarkKind::Pickup if let Some(item) = item(entry) => Some(item.into()),
            MarkKind::Exit if let Some(to) = ExitTarget::of(entry) => {
                Some(format!("to {}", seen_from(&to, place.stage)).into())
            }
            MarkKind::Exit => entry
                .referral("entrance")
                .map(|it| format!("to {}", text_of(entry, it.field)).into()),
            MarkKind::Spawn => None,
            MarkKind::Other if let Some(item) = event_refs::properties(entry).find_map(item) => {
                Some(item.into())
            }
            MarkKind::Other if let Some(field) = entry.find("name") => Some(text_of(entry, field)),
            _ => title.filter(|title| title.len() <= LONGEST_LABEL).map(Cow::from),
        };
        let volume = pos.filter(|_| kind == MarkKind::Trigger).and_then(|_| volume(table, entry));
        let handles: Option<Vec<_>> = points.iter().map(|it| handles(table, it.entry)).collect();
        let (points, handles) =
            (Vec::from_iter(points.iter().map(|it| it.pos)), handles.unwrap_or_default());
        let is_closed = kind == MarkKind::Path && entry.number_named("closed") == Some(1);
        let shape = match (kind, pos.zip(volume)) {
            (MarkKind::Path, _) => Some(route(&points, &handles, is_closed)),
            (_, Some((pos, volume))) => Some(area(volume, flat(pos), heading.unwrap_or(0.0))),
            _ => None,
        };
        let heading = heading.filter(|&it| it != 0.0 || kind != MarkKind::Plant);
        Self {
            entry,
            chunk,
            id,
            kind,
            name,
            title: title.or(chunk.schema().map(|it| &*it.about.title)).unwrap_or_default(),
            label,
            badge: spawn.or(is_numbered.then_some(id.index as i64)),
            pos,
            heading: heading.map(|it| it.to_degrees().round()),
            shape,
            volume,
            points,
            handles,
            is_closed,
            rooms: if place.room.is_none() { named() } else { Vec::new() },
            layers: None,
            tier: None,
            change: None,
            difference: None,
            was: None,
        }
    }

    pub fn is_removed(&self) -> bool {
        self.change == Some(MarkChange::Removed)
    }
}

/// `sea room 44, spawn 1`, without the stage if that is `stage`.
pub(super) fn seen_from(to: &ExitTarget, stage: Option<&str>) -> String {
    let is_here = stage.is_some_and(|stage| stage.eq_ignore_ascii_case(&to.stage));
    let stage = if is_here { String::new() } else { format!("{} ", printable(&to.stage)) };
    let room = to.room.map(|room| format!("room {}, ", room.number)).unwrap_or_default();
    format!("{stage}{room}spawn {}", to.spawn.number)
}

/// Where an entry is drawn: its `pos`, or the first point of a path.
pub(super) fn anchor(entry: Entry) -> Option<[f32; 3]> {
    position(entry).or_else(|| Some(waypoints(entry).first()?.pos))
}

/// The field that turns it, unless some of its bits are parameters.
pub(super) fn heading_field(entry: Entry) -> Option<&'static Field> {
    let mut fields = HEADINGS.iter().filter_map(|name| entry.find(name));
    fields.find(|field| field.shape() == Shape::Angle).filter(|it| !holds_params(entry, it))
}

/// Whether any parameter of the entry lies in this field of its record.
pub(super) fn holds_params(entry: Entry, field: &Field) -> bool {
    let own = field.bytes();
    entry.params().any(|it| it.bytes().start < own.end && own.start < it.bytes().end)
}

pub(super) fn radians(entry: Entry, name: &str) -> Option<f32> {
    let field = entry.find(name).filter(|field| field.shape() == Shape::Angle)?;
    Some(entry.number(field)? as f32 * (TAU / 65536.0))
}

/// The first and the last of these fields: the x and z of a position or a scale.
pub(super) fn point_of(entry: Entry, fields: &'static [Field]) -> Option<Point> {
    let number = |field| entry.value(field).as_f64().map(|it| it as f32);
    Some([number(fields.first()?)?, number(fields.last()?)?])
        .filter(|&[x, z]| is_drawable(&[x, 0.0, z]))
}

fn position(entry: Entry) -> Option<[f32; 3]> {
    entry.position().filter(is_drawable)
}

fn text_of<'a>(entry: Entry<'a>, field: &'static Field) -> Cow<'a, str> {
    match entry.value(field) {
        Value::Text(Cow::Borrowed(text)) if !text.is_empty() => printable(text),
        Value::Text(text) if !text.is_empty() => printable(&text).into_owned().into(),
        value => printable(&field.spell(&value)).into_owned().into(),
    }
}

fn spawn_id(entry: Entry) -> Option<i64> {
    let Target::Id { field, .. } = &entry.record().schema().role("spawn")?.target else {
        return None;
    };
    entry.number_named(field)
}

/// The English name of the item that it holds.
fn item(entry: Entry) -> Option<&'static str> {
    let held = entry.referral("item")?;
    let (_, name, words) = held.field.values()?.values().find(|value| value.0 == held.number)?;
    Some(if words.is_empty() { name } else { words })
}

/// An item of a list that has a position.
pub(super) struct Waypoint<'a> {
    pub pos: [f32; 3],
    pub item: Item,
    pub entry: Entry<'a>,
}

pub(super) fn waypoints(entry: Entry<'_>) -> Vec<Waypoint<'_>> {
    let points = entry.lists().flat_map(|(list, items)| {
        let point = move |(index, entry)| {
            Some(Waypoint { pos: position(entry)?, item: Item { list, index }, entry })
        };
        items.entries().enumerate().filter_map(point)
    });
    points.collect()
}

/// The handles before and after a point of a curve.
fn handles(table: &MapTable, point: Entry) -> Option<[[f32; 3]; 2]> {
    let (before, after) = table.handles.as_ref()?;
    let handle = |name| {
        let [x, y, z] = point.find(name)?.parts() else { return None };
        let number = |part| point.value(part).as_f64().map(|it| it as f32);
        Some([number(x)?, number(y)?, number(z)?]).filter(is_drawable)
    };
    Some([handle(before)?, handle(after)?])
}

fn route(points: &[[f32; 3]], handles: &[[[f32; 3]; 2]], is_closed: bool) -> SvgPath {
    let mut path = SvgPath::default();
    points.first().map(|&first| path.command('M', &[flat(first)]));
    for from in 0..points.len().saturating_sub(usize::from(!is_closed)) {
        let to = (from + 1) % points.len();
        match handles.get(from).zip(handles.get(to)) {
            Some((first, second)) => {
                path.command('C', &[first[1], second[0], points[to]].map(flat))
            }
            None => path.command('L', &[flat(points[to])]),
        };
    }
    path
}

fn volume(table: &MapTable, entry: Entry) -> Option<Volume> {
    let (row, scale) = (table.area(entry)?, entry.find("scale")?.parts());
    let [x, z] = point_of(entry, scale)?.map(|it| it.abs() * row.reach);
    let y =
        scale.get(1..2).and_then(|y| point_of(entry, y)).map_or(x, |[y, _]| y.abs() * row.reach);
    let (is_round, size) = match row.shape {
        AreaShape::Circle => (true, [x, y, x]),
        AreaShape::Oval => (true, [x, y, z]),
        AreaShape::Box => (false, [x, 2.0 * y, z]),
    };
    (x.max(z) >= 1.0).then_some(Volume { is_round, size })
}

fn area(Volume { is_round, size: [x, _, z] }: Volume, middle: Point, heading: f32) -> SvgPath {
    let mut path = SvgPath::default();
    if is_round {
        path.oval(middle, [x, z], if x == z { 0.0 } else { heading });
    } else {
        let corners = [[-x, -z], [x, -z], [x, z], [-x, z]].map(|it| rotated(it, heading));
        path.line(&Polyline::of(corners.map(|[x, z]| [middle[0] + x, middle[1] + z]))).close();
    }
    path
}
