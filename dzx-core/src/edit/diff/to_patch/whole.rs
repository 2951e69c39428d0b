//! The steps for layouts that only one side has.

use crate::{
    edit::patch::{Action, Key, Step},
    formats::text,
    project::{Document, Location},
};

pub(super) fn addition(new: &Document) -> Step {
    let step = at(Action::AddMember, &new.location, new.location.tree_path());
    step.with_layout(text::write(&new.layout, &Default::default()))
}

/// `path` is the layout's own, or that of the file which goes with it.
pub(super) fn removal(old: &Location, path: &str) -> Step {
    at(Action::RemoveMember, old, path)
}

/// A path from the stage's folder fits a disc as well as a folder of some stages.
fn at(action: Action, location: &Location, path: &str) -> Step {
    let mut splits = path.match_indices('/').map(|(at, _)| (&path[..at], &path[at + 1..]));
    let below = location.stage().and_then(|stage| {
        let (_, rest) = splits.find(|(folder, _)| folder.rsplit('/').next() == Some(stage))?;
        Some(Step::new(action).with(Key::Stage, stage).with(Key::Path, rest))
    });
    below.unwrap_or_else(|| Step::new(action).with(Key::Path, path))
}
