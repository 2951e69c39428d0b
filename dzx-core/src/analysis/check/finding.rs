//! What a check reports, and where.

use std::{fmt, ops::Range, sync::Arc};

use itertools::Itertools;
use serde::{Serialize, Serializer, ser::SerializeMap};

use super::{file::Spot, rule::Rule};
use crate::{
    diagnostic::Severity,
    model::{
        layout::{Chunk, Referral},
        schema::{Field, Magic},
    },
    project::Location,
};

/// A rule that is broken at one place. It displays as one line, and serialises as one flat object.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// The code, what happens in the game, and the cure.
    pub rule: Arc<Rule>,
    /// The rule's, or a warning where the harm or the way to it is not certain.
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
    /// Each list and index on the way down to the item at fault, such as an action of an event.
    pub items: Vec<(&'static str, usize)>,
    /// The field at fault.
    pub field: Option<&'static str>,
    /// The line, from 1, if the layout is stored as text.
    pub line: Option<usize>,
    /// The bytes of that text that hold the field, or else the entry or the chunk's magic.
    pub span: Option<Range<usize>>,
    /// What is wrong here.
    pub message: String,
    /// Tells this fault from another at the same place. Unlike the message, it names no other entry.
    pub(super) detail: String,
    /// Findings of one rule and file that have the same group are reported as one.
    pub(super) group: Option<String>,
    pub(super) reach: Reachability,
    /// The field of the room's collision that is at fault, and its number.
    pub(super) surface: Option<(&'static str, i64)>,
}

/// Whether the player can run into a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reachability {
    Open,
    /// Only by code that dzx does not know, such as an exit that nothing names.
    Doubtful,
    /// It is in a stage or a room to which nothing leads.
    Unentered,
    /// It is of a kind that the retail games have many of, and that does no harm there.
    Harmless,
}

impl Finding {
    pub(super) fn new(rule: &Arc<Rule>, spot: Spot, message: String) -> Self {
        let value =
            spot.entry().zip(spot.field).map(|(entry, field)| entry.value(field).to_string());
        Self {
            rule: rule.clone(),
            severity: rule.severity,
            location: spot.file.location.clone(),
            chunk: spot.chunk().map(Chunk::magic),
            layer: spot.chunk().and_then(Chunk::layer),
            chunk_place: spot.chunk_index,
            index: spot.index,
            items: Vec::new(),
            field: spot.field.map(Field::name),
            line: None,
            span: None,
            message,
            detail: value.unwrap_or_default(),
            group: rule.once_per_file.then(String::new),
            reach: Reachability::Open,
            surface: None,
        }
    }

    /// The rule's code.
    pub fn code(&self) -> &str {
        &self.rule.code
    }

    /// Whether the fault lies in the collision that is loaded with the layout.
    pub(crate) fn is_in_collision(&self) -> bool {
        self.surface.is_some() || self.rule.checks.iter().any(|check| check.reads_collision())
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

    /// Names the cause, which other entries of the file may share.
    pub(super) fn group_by(&mut self, cause: impl Into<String>) -> &mut Self {
        self.detail = cause.into();
        self.group = Some(self.detail.clone());
        self
    }

    pub(super) fn harmless_if(&mut self, is_harmless: bool) {
        if is_harmless {
            self.reach = Reachability::Harmless;
        }
    }

    /// Adds a schema's sentence on what happens, and makes it a warning unless that is fatal.
    pub(super) fn explain(&mut self, doc: &str, is_fatal: bool) {
        if !doc.is_empty() {
            self.message = format!("{}. {}", self.message, doc.trim_end_matches('.'));
        }
        if !is_fatal {
            self.severity = Severity::Warning;
        }
    }

    /// Makes it a warning if the meaning of the field is only inferred.
    pub(super) fn soften_if_inferred(&mut self, referral: Referral) {
        if referral.reference.about.inferred {
            self.severity = Severity::Warning;
            self.message.push_str(" (the field's meaning is inferred)");
        }
    }
}

/// Keeps the first finding of each group, and counts the others in its message.
pub(super) fn fold(findings: &mut Vec<Finding>) {
    let key = |it: &Finding| {
        Some((it.group.clone()?, it.location.clone(), it.rule.code.clone(), it.severity))
    };
    let mut counts = findings.iter().filter_map(key).counts();
    findings.retain_mut(|finding| {
        let count = key(finding).map_or(Some(1), |key| counts.remove(&key));
        if let Some(count @ 2..) = count {
            finding.message = format!("{} (and {} more in the file)", finding.message, count - 1);
        }
        count.is_some()
    });
}

impl Serialize for Finding {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("file", self.location.path())?;
        map.serialize_entry("stage", &self.location.stage())?;
        map.serialize_entry("room", &self.location.room())?;
        map.serialize_entry("chunk", &self.chunk)?;
        map.serialize_entry("layer", &self.layer)?;
        map.serialize_entry("index", &self.index)?;
        if !self.items.is_empty() {
            map.serialize_entry("within", &self.items)?;
        }
        map.serialize_entry("field", &self.field)?;
        map.serialize_entry("line", &self.line)?;
        map.serialize_entry("span", &self.span)?;
        map.serialize_entry("code", self.code())?;
        map.serialize_entry("severity", &self.severity)?;
        map.serialize_entry("message", &self.message)?;
        map.serialize_entry("effect", &self.rule.effect)?;
        map.serialize_entry("cure", &self.rule.cure)?;
        map.end()
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}[{}]: {}: {}", self.level(), self.code(), self.place(), self.message)
    }
}
