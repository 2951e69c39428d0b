//! What a check reports, and where.

use std::{fmt, sync::Arc};

use super::{Rule, file::File};
use crate::{
    diagnostic::Severity,
    model::{
        layout::{Chunk, Entry},
        schema::{Field, Magic},
    },
    project::source::Location,
};

/// A rule that is broken at one place. It displays as one line.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// The code, what happens in the game, and the cure.
    pub rule: Arc<Rule>,
    /// The rule's, or a warning where the meaning of the field is only inferred.
    pub severity: Severity,
    /// The layout.
    pub location: Location,
    /// The chunk at fault, or the one that is missing.
    pub chunk: Option<Magic>,
    /// The chunk's layer.
    pub layer: Option<u8>,
    /// The chunk's position in [`Layout::chunks`](crate::Layout::chunks).
    pub chunk_place: Option<usize>,
    /// The entry's position in its chunk.
    pub index: Option<usize>,
    /// The field at fault.
    pub field: Option<&'static str>,
    /// The line, from 1, if the layout is stored as text.
    pub line: Option<usize>,
    /// What is wrong here.
    pub message: String,
    /// Tells this fault from another at the same place. Unlike the message, it names no other entry.
    pub(super) detail: String,
}

/// Something that could not be decided about a layout.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Unchecked {
    /// The layout.
    pub location: Location,
    /// What was not checked, and why. It is the same for every layout to which it applies.
    pub what: String,
}

/// A file, or a chunk, entry or field of one.
#[derive(Clone, Copy)]
pub(super) struct Spot<'a> {
    pub file: &'a File,
    pub place: Option<usize>,
    pub index: Option<usize>,
    pub field: Option<&'static Field>,
}

impl<'a> Spot<'a> {
    pub fn field(self, field: &'static Field) -> Self {
        Self { field: Some(field), ..self }
    }

    pub fn chunk(self) -> Option<&'a Chunk> {
        self.file.layout.chunks().get(self.place?)
    }

    pub fn entry(self) -> Option<Entry<'a>> {
        self.chunk()?.table()?.entry(self.index?).ok()
    }

    /// The layer on which it loads, or `None` if it always does.
    pub fn layer(self) -> Option<u8> {
        self.file.layer_of(self.chunk()?)
    }

    /// Whether the two can be loaded at the same time.
    pub fn loads_with(self, other: Spot) -> bool {
        self.layer().zip(other.layer()).is_none_or(|(own, other)| own == other)
    }

    /// The actor's name and a space, if it is an actor.
    pub fn actor(self) -> String {
        self.entry()
            .and_then(Entry::actor)
            .map(|actor| format!("{} ", actor.name))
            .unwrap_or_default()
    }

    /// How a finding in `from` names it: `item (ACTR[3] of room 2)`.
    pub fn seen_from(self, from: &File) -> String {
        let chunk = self.chunk().map(Chunk::name).unwrap_or_default();
        let mut place = format!("{chunk}[{}]", self.index.unwrap_or(0));
        if !std::ptr::eq(self.file, from) {
            place = format!("{place} of {}", self.file.name());
        }
        format!("{}({place})", self.actor())
    }

    pub fn finding(self, rule: &Arc<Rule>, message: String) -> Finding {
        let value =
            self.entry().zip(self.field).map(|(entry, field)| entry.value(field).to_string());
        Finding {
            rule: rule.clone(),
            severity: rule.severity,
            location: self.file.location.clone(),
            chunk: self.chunk().map(Chunk::magic),
            layer: self.chunk().and_then(Chunk::layer),
            chunk_place: self.place,
            index: self.index,
            field: self.field.map(Field::name),
            line: None,
            message,
            detail: value.unwrap_or_default(),
        }
    }
}

impl Finding {
    /// The rule's code.
    pub fn code(&self) -> &str {
        &self.rule.code
    }

    /// `error` or `warning`.
    pub fn level(&self) -> &'static str {
        match self.severity {
            Severity::Warning => "warning",
            Severity::Error => "error",
        }
    }

    /// The file, then the line, chunk and entry as far as there are any: `room.ron:12: SCLS[3]`.
    pub fn place(&self) -> String {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        let Some(chunk) = self.chunk.filter(|_| self.chunk_place.is_some()) else {
            return format!("{}{line}", self.location);
        };
        let index = self.index.map(|index| format!("[{index}]")).unwrap_or_default();
        let layer = self.layer.map(|layer| format!(" (layer {layer})")).unwrap_or_default();
        format!("{}{line}: {chunk}{index}{layer}", self.location)
    }

    pub(super) fn doubt(&mut self, inferred: bool) {
        if inferred {
            self.severity = Severity::Warning;
            self.message.push_str(" (the field's meaning is inferred)");
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}[{}]: {}: {}", self.level(), self.code(), self.place(), self.message)
    }
}
