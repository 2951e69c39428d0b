//! How a file of a mod becomes the bytes that the game loads. A new form of source joins [`Form`].

use super::{Location, Origin, Project};
use crate::{
    Layout,
    diagnostic::Error,
    formats::{Member, MemberKind, names, text},
};

/// What a mod's file is, by its name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    /// The bytes themselves, from any tool.
    Raw,
    /// The text of a member that dzx knows, such as `room.dzr.ron`.
    Text,
}

/// The form of a file, and the path of the file or member that it becomes.
pub(crate) fn classify(path: &str) -> (Form, &str) {
    match names::strip_text(path) {
        Some(member) if MemberKind::of(member).is_some() => (Form::Text, member),
        _ => (Form::Raw, path),
    }
}

pub(crate) fn member_path(path: &str) -> &str {
    classify(path).1
}

/// The text that a mod keeps for the member at `location`, which is `original` and is to be `bytes`.
pub(crate) fn to_text(
    project: &Project,
    location: &Location,
    bytes: &[u8],
    original: &[u8],
) -> Result<String, Error> {
    let layout = Layout::read(bytes, &location.read_options(project.options()));
    let text = text::write(&layout.map_err(|it| Error::new(location, it))?, &Default::default());
    let is_from_game = project.manifest().is_some() && !project.holds(location);
    Ok(if is_from_game { Origin::new(project.disc_id(), original).stamp(&text) } else { text })
}
