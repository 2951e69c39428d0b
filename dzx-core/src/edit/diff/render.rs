//! Changes as lines of text.

use std::fmt::{
    Display, Formatter, {self},
};

use super::{
    ChangeKind, Detail, Diff, Difference, EntryChange, EntryVersion, FieldChange, HexChange,
};
use crate::{
    formats::layout::text,
    model::{layout::Entry, schema::Magic},
};

impl ChangeKind {
    /// The mark that starts its line.
    pub fn sign(self) -> char {
        match self {
            Self::Added => '+',
            Self::Removed => '-',
            Self::Changed => '~',
            Self::Moved => '>',
        }
    }
}

impl Display for Diff {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.changes.iter().try_for_each(|change| writeln!(f, "{change}"))
    }
}

/// One line, and an indented one for each item of a list.
impl Display for Difference {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} ", self.kind().sign())?;
        match &self.0 {
            Detail::Entry(change) => write_change(f, change, None, 0),
            Detail::Hex(change) => write_hex(f, change),
            Detail::Assets => {
                f.write_str("assets: the mesh, the collision or other data beside the layout")
            }
        }
    }
}

impl Display for FieldChange {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let [old, new] = [&self.old, &self.new]
            .map(|value| value.as_ref().map_or("-".to_owned(), |value| self.field.spell(value)));
        write!(f, "{} {old} → {new}", self.name)
    }
}

/// `list` names the list that the entry is an item of.
fn write_change(
    f: &mut Formatter,
    change: &EntryChange,
    list: Option<&str>,
    depth: usize,
) -> fmt::Result {
    let write_place = |f: &mut Formatter, placed: &EntryVersion| {
        match list {
            Some(list) => f.write_str(list)?,
            None => write_chunk(f, placed.magic, placed.slot)?,
        }
        write!(f, " {}", placed.pos.index)
    };
    let Some(placed) = change.old.as_ref().or(change.new.as_ref()) else { return Ok(()) };
    let entry = placed.entry.as_entry();
    write_place(f, placed)?;
    if matches!(change.kind, ChangeKind::Added | ChangeKind::Removed) {
        return write!(f, ": {}", text::write_entry(entry, None, depth, &text::Options::default()));
    }
    write_label(f, entry)?;
    let mut separator = ": ";
    if let Some(new) = change.new.as_ref().filter(|_| change.kind == ChangeKind::Moved) {
        f.write_str(": now ")?;
        write_place(f, new)?;
        separator = ", ";
    }
    // What a new class no longer has says nothing that its name does not.
    for field in change.fields.iter().filter(|field| field.new.is_some()) {
        write!(f, "{separator}{field}")?;
        separator = ", ";
    }
    for list in &change.lists {
        for item in &list.items {
            write!(f, "\n{:indent$}{} ", "", item.kind.sign(), indent = 4 * (depth + 1))?;
            write_change(f, item, Some(list.name), depth + 1)?;
        }
    }
    Ok(())
}

fn write_chunk(f: &mut Formatter, magic: Magic, slot: Option<u8>) -> fmt::Result {
    write!(f, "{magic}")?;
    slot.map_or(Ok(()), |layer| write!(f, " (layer {layer})"))
}

/// The actor's name, or else the entry's first text, such as an event's name.
fn write_label(f: &mut Formatter, entry: Entry) -> fmt::Result {
    let text = || entry.fields().find(|field| field.shape() == crate::model::schema::Shape::Text);
    let Some(field) = entry.record().actor_field().or_else(text) else { return Ok(()) };
    let name = entry.value(field);
    match name.as_str().filter(|name| !name.is_empty()) {
        Some(name) => write!(f, " {name}"),
        None => write!(f, " {}", field.spell(&name)),
    }
}

fn write_hex(f: &mut Formatter, change: &HexChange) -> fmt::Result {
    write_chunk(f, change.magic, change.slot)?;
    f.write_str(" (hex): ")?;
    match (&change.old, &change.new) {
        (Some(old), Some(new)) => {
            let mut parts = Vec::new();
            if old.0 != new.0 {
                parts.push(format!("count {} → {}", old.0, new.0));
            }
            if old.1.len() != new.1.len() {
                parts.push(format!("{} → {} bytes", old.1.len(), new.1.len()));
            }
            let mut differing = old.1.iter().zip(&new.1).enumerate().filter(|(_, (a, b))| a != b);
            if let Some((at, (old, new))) = differing.next() {
                parts.push(format!("byte {at:#X} {old:#04X} → {new:#04X}"));
                parts.extend(
                    Some(differing.count())
                        .filter(|&more| more > 0)
                        .map(|more| format!("and {more} more")),
                );
            }
            f.write_str(&parts.join(", "))
        }
        (Some((count, bytes)), None) | (None, Some((count, bytes))) => {
            write!(f, "count {count}, {} bytes", bytes.len())
        }
        (None, None) => Ok(()),
    }
}
