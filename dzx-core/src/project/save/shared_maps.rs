//! Twilight Princess keeps a map file in two archives, and reads the one that its stage chooses.

use std::collections::BTreeMap;

use super::Change;
use crate::{
    Kind, Layout,
    formats::{
        member,
        names::{self, SharedMaps},
    },
    project::{Location, Project, Room, Selection},
};

/// A note for each changed map file that the game takes from the other archive.
pub(super) fn notes(project: &Project, changes: &[Change]) -> Vec<String> {
    let changed = changes.iter().filter(|change| change.changes_anything());
    let maps: Vec<_> =
        changed.map(|it| &it.location).filter(|it| it.kind() == Some(Kind::Map)).collect();
    let mut choices = BTreeMap::new();
    let note = |&map: &&Location| {
        let rule = names::of(map.likely_game()?)?.shared_maps.as_ref()?;
        let SharedMaps { archive, field, .. } = rule;
        let is_shared =
            |it: &Location| it.path().split('/').any(|name| name.eq_ignore_ascii_case(archive));
        let (stage, shared) = (map.stage()?.to_owned(), is_shared(map));
        let is_twin = |it: &&Location| {
            (it.stage(), it.room(), is_shared(it)) == (map.stage(), map.room(), !shared)
        };
        if maps.iter().any(is_twin) {
            return None;
        }
        let choice = *choices
            .entry(stage.clone())
            .or_insert_with(|| reads_shared(project, &stage, rule, changes));
        let cause = format!("because of its {field}");
        match (choice, shared) {
            (Some(true), false) => Some(format!(
                "{map}: {stage} reads this map file from {archive}, {cause}; edit the copy there too"
            )),
            (Some(false), true) => Some(format!(
                "{map}: only the world map uses this copy; {stage} reads the one in its stage archive, {cause}"
            )),
            (None, true) => Some(format!(
                "{map}: {stage} may read the copy in its stage archive instead; its {field} decides"
            )),
            _ => None,
        }
    };
    maps.iter().filter_map(note).collect()
}

/// Whether the stage, as it will be after the changes, reads the shared archive.
fn reads_shared(
    project: &Project,
    stage: &str,
    rule: &SharedMaps,
    changes: &[Change],
) -> Option<bool> {
    let selection =
        Selection { stage: Some(stage.to_owned()), room: Some(Room::None), member: None };
    let layouts = project.clone().narrow(&selection).scan(|found| {
        match changes.iter().find(|it| it.location == *found.location() && !it.location.is_text()) {
            Some(change) => Ok(member::read(&change.bytes, &found.read_options())?),
            None => found.read(),
        }
    });
    let value = choice(&layouts.into_iter().flatten().next()?, rule)?;
    Some(rule.values.contains(&value))
}

fn choice(stage: &Layout, rule: &SharedMaps) -> Option<i64> {
    stage.chunk(&rule.chunk)?.entries().next()?.number_named(&rule.field)
}
