//! The steps for layouts that only one side has.

use crate::{
    edit::{
        diff::copies::Copied,
        patch::{Action, Key, Step},
    },
    formats::text,
    project::{Document, Location},
};

pub(super) fn addition(new: &Document) -> Step {
    let step = at(Action::AddMember, &new.location, new.location.tree_path());
    step.with_layout(text::write(&new.layout, &Default::default()))
}

pub(super) fn copy(copied: &Copied) -> impl Iterator<Item = Step> {
    let add =
        Step::new(Action::AddMember).with(Key::Path, &*copied.to).with(Key::From, &*copied.from);
    let remove = |path: &String| Step::new(Action::RemoveMember).with(Key::Path, &**path);
    [add].into_iter().chain(copied.deleted.iter().map(remove))
}

/// The group for the steps that edit a layout which an earlier step has added.
pub(super) fn within(location: &Location) -> Step {
    let group = location
        .stage()
        .into_iter()
        .fold(Step::new(Action::In), |it, stage| it.with(Key::Stage, stage));
    group.with(Key::Member, location.tree_path())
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
