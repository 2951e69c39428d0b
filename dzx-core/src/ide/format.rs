//! Lays a text out as a dump is, and keeps its comments and its spelling.

use super::{
    buffer::Language,
    source::{FileEdit, Source},
};
use crate::syntax::pretty::{self, Style};

/// The edit that formats a text, with `indent` for each level. There is none if the text is formatted
/// already, or if its syntax has mistakes.
pub fn format(source: &Source, indent: &str) -> Option<FileEdit> {
    let is_layout = source.buffer.language == Some(Language::Layout);
    let has_lines = |key: &str| is_layout || key.eq_ignore_ascii_case("steps");
    let text = Some(source.buffer.text()).filter(|_| source.is_editable())?;
    source.rewritten(&pretty::format(text, &Style { indent, has_lines: &has_lines })?)
}
