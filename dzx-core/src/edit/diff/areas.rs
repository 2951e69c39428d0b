//! What differs between two collisions, told as floors and walls and not as rows of tables.

use std::collections::BTreeMap;

use foldhash::HashMap;
use itertools::Itertools;

use super::{ChangeKind, Detail, Diff};
use crate::{
    Layout,
    analysis::matching::fields,
    diagnostic::words::counted,
    formats::collision::{
        Collision, GROUPS, Surface, Triangle,
        area::{Side, connected},
    },
    model::layout::Tally,
};

/// Each change as text.
type Lines = Vec<(ChangeKind, String)>;

/// A DZB or KCL, and its PLC.
pub(super) type Files<'a> = (&'a Layout, Option<&'a Layout>);

/// What became of some triangles that hang together: their side, and their changed fields.
type Change = (u8, Option<Side>, String);

impl Diff {
    /// Each change as text for a person. Given the old and the new `collision`, each with its PLC if it
    /// has one, changes to triangles are told as floors and walls.
    pub fn lines(
        &self,
        collision: Option<[(&Layout, Option<&Layout>); 2]>,
    ) -> Vec<(ChangeKind, String)> {
        let rows =
            || self.changes.iter().map(|change| (change.kind(), change.to_string())).collect();
        let collisions = collision.and_then(collisions);
        collisions.as_ref().and_then(changes).map_or_else(rows, |changes| by_area(self, changes))
    }
}

/// How many triangles differ between two collisions, if any do. A new tree moves most rows of the tables.
pub(crate) fn triangle_tally(files: [Files; 2]) -> Option<Tally> {
    let (mut counts, collisions) = ([0; 3], collisions(files)?);
    changes(&collisions)?
        .iter()
        .for_each(|((kind, ..), it)| counts[usize::from(*kind)] += it.len());
    let [added, removed, changed] = counts;
    Some(Tally { added, changed, removed })
}

/// `None` if either is not collision whose surfaces are known.
fn collisions(files: [Files; 2]) -> Option<[Collision; 2]> {
    let [old, new] = files.map(|(layout, plc)| Collision::new(layout, plc).ok());
    Some([old?, new?])
}

/// `None` if the triangles are the same.
fn changes([old, new]: &[Collision; 2]) -> Option<BTreeMap<Change, Vec<Triangle<'_>>>> {
    let mut before = HashMap::<_, Vec<_>>::default();
    old.triangles().for_each(|it| before.entry(it.key()).or_default().push(it));

    let (mut changes, mut words) = (BTreeMap::<Change, Vec<_>>::new(), HashMap::default());
    let mut note = |kind: ChangeKind, triangle, what: String| {
        let side = Side::of(Triangle::corners(triangle));
        changes.entry((kind as u8, side, what)).or_default().push(triangle);
    };
    for triangle in new.triangles() {
        // Of several with the same corners, one that has not changed is its partner.
        let partner = before.get_mut(&triangle.key()).and_then(|same| {
            let equal = same.iter().rev().take(8).position(|it| it.surface() == triangle.surface());
            let at = same.len().checked_sub(1 + equal.unwrap_or(0))?;
            Some(same.swap_remove(at))
        });
        let key = (partner.map(Triangle::look), triangle.look());
        let what: &String = words.entry(key).or_insert_with(|| describe(partner, triangle));
        match partner {
            None => note(ChangeKind::Added, triangle, what.clone()),
            Some(_) if what.is_empty() => {}
            Some(_) => note(ChangeKind::Changed, triangle, what.clone()),
        }
    }
    let mut words = HashMap::default();
    for triangle in before.into_values().flatten().sorted_by_key(|it| it.index()) {
        let what: &String =
            words.entry(triangle.look()).or_insert_with(|| describe(None, triangle));
        note(ChangeKind::Removed, triangle, what.clone());
    }
    (!changes.is_empty()).then_some(changes)
}

/// The lines for the triangles, and those of `diff` for the groups.
fn by_area(diff: &Diff, changes: BTreeMap<Change, Vec<Triangle>>) -> Lines {
    let is_group = |detail: &Detail| matches!(detail, Detail::Entry(it) if it.versions().any(|it| it.chunk.0 == GROUPS));
    let groups = diff.changes.iter().filter(|change| is_group(&change.0));
    let mut lines = Lines::from_iter(groups.map(|change| (change.kind(), change.to_string())));
    for ((kind, side, what), triangles) in changes {
        let kind = [ChangeKind::Added, ChangeKind::Removed, ChangeKind::Changed][usize::from(kind)];
        for piece in connected(&triangles, Triangle::corners) {
            let [x, y, z] = piece[piece.len() / 2].centroid().map(|part| part.round() + 0.0);
            let (noun, count) =
                (side.map_or("sliver", Side::noun), counted(piece.len(), "triangle"));
            lines.push((
                kind,
                format!("{} {noun} at ({x}, {y}, {z}), {count}: {what}", kind.sign()),
            ));
        }
    }
    lines
}

/// How a triangle differs from what it was, or without that what it is like.
fn describe(old: Option<Triangle>, new: Triangle) -> String {
    let Some(old) = old else { return Surface::of(new).to_string() };
    let mut parts =
        fields::changes(old.surface(), new.surface()).iter().map(ToString::to_string).collect_vec();
    let groups = [old, new].map(|it| Some(it.group()?.get("name").ok()?.to_string()));
    if let [Some(old), Some(new)] = groups
        && old != new
    {
        parts.push(format!("group {old} → {new}"));
    }
    parts.join(", ")
}
