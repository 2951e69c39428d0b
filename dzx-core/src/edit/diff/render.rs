//! Changes as lines of text.

use std::fmt::{self, Display, Formatter};

use super::{
    ChangeKind, Detail, Diff, Difference, EntryChange, EntryVersion, FieldChange, HexChange,
};
use crate::{
    analysis::matching::table_pairs::ChunkKey,
    formats::text,
    model::{layout::Entry, schema::Shape},
};

impl ChangeKind {
    /// The mark that starts its line.
    pub(super) fn sign(self) -> char {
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
            Detail::Entry(change) => write_change(f, change, 0),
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

fn write_change(f: &mut Formatter, change: &EntryChange, depth: usize) -> fmt::Result {
    let write_place = |f: &mut Formatter, version: &EntryVersion| {
        match change.list {
            Some(list) => f.write_str(list)?,
            None => write_chunk(f, version.chunk)?,
        }
        write!(f, " {}", version.pos.index)
    };
    let Some(version) = change.versions().next() else { return Ok(()) };
    let entry = version.entry.as_entry();
    write_place(f, version)?;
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
    for field in
        change.fields.iter().filter(|field| field.new.is_some() || entry.properties().is_some())
    {
        write!(f, "{separator}{field}")?;
        separator = ", ";
    }
    for item in &change.items {
        write!(f, "\n{:indent$}{} ", "", item.kind.sign(), indent = 4 * (depth + 1))?;
        write_change(f, item, depth + 1)?;
    }
    Ok(())
}

fn write_chunk(f: &mut Formatter, (magic, slot): ChunkKey) -> fmt::Result {
    write!(f, "{magic}")?;
    slot.map_or(Ok(()), |layer| write!(f, " (layer {layer})"))
}

/// The actor's name, or else the entry's first text, such as an event's name.
fn write_label(f: &mut Formatter, entry: Entry) -> fmt::Result {
    if let Some(key) = entry.key() {
        return write!(f, " {key}");
    }
    let text = || entry.fields().find(|field| field.shape() == Shape::Text);
    let Some(field) = entry.record().actor_field().or_else(text) else { return Ok(()) };
    let name = entry.value(field);
    match name.as_str().filter(|name| !name.is_empty()) {
        Some(name) => write!(f, " {name}"),
        None => write!(f, " {}", field.spell(&name)),
    }
}

fn write_hex(f: &mut Formatter, change: &HexChange) -> fmt::Result {
    write_chunk(f, change.chunk)?;
    f.write_str(" (hex): ")?;
    let (Some((old_count, old)), Some((new_count, new))) = (&change.old, &change.new) else {
        let mut only = change.old.iter().chain(&change.new);
        return only
            .try_for_each(|(count, bytes)| write!(f, "count {count}, {} bytes", bytes.len()));
    };
    let mut parts = Vec::new();
    if old_count != new_count {
        parts.push(format!("count {old_count} → {new_count}"));
    }
    if old.len() != new.len() {
        parts.push(format!("{} → {} bytes", old.len(), new.len()));
    }
    let mut differing = old.iter().zip(new).enumerate().filter(|(_, (a, b))| a != b);
    if let Some((at, (old, new))) = differing.next() {
        parts.push(format!("byte {at:#X} {old:#04X} → {new:#04X}"));
    }
    if let more @ 1.. = differing.count() {
        parts.push(format!("and {more} more"));
    }
    f.write_str(&parts.join(", "))
}
