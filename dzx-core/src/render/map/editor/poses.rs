//! The values that put an entry in a pose. Only the parts that differ are given, so the others keep
//! their bits.

use super::request::{Pose, refused};
use crate::{
    Value,
    diagnostic::Error,
    edit::patch::Term,
    model::{
        layout::{Entry, EntryBuf},
        schema::{Field, Shape},
    },
    render::map::{
        marks::{heading_field, waypoints},
        table::MapTable,
    },
};

/// The names and values of some fields, as [`Term::fields`] takes them.
pub(super) type Values = Vec<(String, Term)>;

/// The parts of a tuple of three that `change` gives other numbers.
fn changed(entry: Entry, name: &str, change: impl Fn(usize, f32) -> f32) -> Values {
    let part = |(axis, part): (usize, &'static Field)| {
        let old = entry.value(part).as_f64()? as f32;
        let new = if part.shape() == Shape::Float {
            change(axis, old)
        } else {
            change(axis, old).round()
        };
        let value = if part.shape() == Shape::Float { new.into() } else { (new as i64).into() };
        (new != old).then(|| (part.name().to_owned(), value))
    };
    let parts = entry.record().field(name).map(Field::parts).filter(|parts| parts.len() == 3);
    parts.unwrap_or_default().iter().enumerate().filter_map(part).collect()
}

/// Those that move an entry, or the point of a path together with the handles of its curve.
fn moved(table: &MapTable, entry: Entry, to: [f32; 3]) -> Values {
    let mut values = changed(entry, "pos", |axis, _| to[axis]);
    if let Some(((before, after), from)) = table.handles.as_ref().zip(entry.position()) {
        for name in [before, after] {
            values.extend(changed(entry, name, |axis, old| old + (to[axis] - from[axis])));
        }
    }
    values
}

/// A copy that has been [`moved`].
pub(super) fn moved_copy(table: &MapTable, entry: Entry, to: [f32; 3]) -> Result<EntryBuf, Error> {
    let mut copy = entry.to_buf();
    for (name, term) in moved(table, entry, to) {
        let value = term.value().unwrap_or(Value::None);
        copy.as_mut().set(&name, value).map_err(|error| refused(error.to_string()))?;
    }
    Ok(copy)
}

pub(super) fn posed(table: &MapTable, entry: Entry, pose: &Pose) -> Values {
    let mut values = pose.pos.map(|to| moved(table, entry, to)).unwrap_or_default();
    if let Some((field, degrees)) = heading_field(entry).zip(pose.heading) {
        values.push((field.name().to_owned(), Value::Degrees(degrees).into()));
    }
    if let Some(factors) = pose.scale {
        values.extend(changed(entry, "scale", |axis, old| old * factors[axis]));
    }
    for (&to, point) in pose.points.iter().flatten().zip(waypoints(entry)) {
        let own = moved(table, point.entry, to).into_iter();
        values.extend(own.map(|(name, value)| (format!("{}.{name}", point.item), value)));
    }
    values
}
