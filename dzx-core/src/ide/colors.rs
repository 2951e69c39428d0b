//! The colours of a text, for swatches and pickers.

use std::ops::Range;

use itertools::Itertools;

use super::{grammar::Type, source::Source};
use crate::model::schema::Field;

/// A colour in a text.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Swatch {
    /// Its tuple.
    pub span: Range<usize>,
    /// Red, green, blue and opacity.
    pub rgba: [u8; 4],
}

/// Every colour of a text.
pub fn colors(source: &Source) -> Vec<Swatch> {
    let mut all = Vec::new();
    source.root().walk(&(0..=usize::MAX), &mut |node| match (node.takes, node.scope.entry) {
        (Type::Field(field), _) => {
            let parts =
                node.term.items().filter(|it| is_color(field) && it.len() == field.parts().len());
            let parts = parts.into_iter().flatten().map(|it| u8::try_from(it.as_int()?).ok());
            let rgba = parts.chain([Some(u8::MAX)]).while_some().next_array();
            all.extend(rgba.map(|rgba| Swatch { span: node.term.span(), rgba }));
            false
        }
        (Type::Entry, Some(entry)) if node.scope.layout.is_some() => {
            entry.fields().any(is_color)
                || entry.lists().any(|it| it.1.record().fields().iter().any(is_color))
        }
        _ => true,
    });
    all
}

/// The text that takes the place of the swatch at `span`. A colour without opacity stays so.
pub fn spell_color(source: &Source, span: Range<usize>, rgba: [u8; 4]) -> Option<String> {
    let old = source.buffer.text().get(span)?;
    let count = crate::syntax::tree::Term::parse(old).0.items()?.len();
    let parts = rgba.iter().take(count).join(", ");
    Some(if old.starts_with('[') { format!("[{parts}]") } else { format!("({parts})") })
}

fn is_color(field: &Field) -> bool {
    let names = field.parts().iter().filter_map(|part| part.name().rsplit('.').next());
    names.take(3).eq(["r", "g", "b"])
}
