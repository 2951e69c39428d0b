//! Keeps a chosen flag from being one that a later step or patch writes out.
//!
//! Such a number is known only once it has been written. So the patches run, and if anything but
//! the fields that took a choice then uses it, they run again with that use reserved.

use std::{collections::HashMap, ops::Range};

use super::{
    Term,
    assign::{flatten, mark},
    claims::has_bits_of,
    engine::Engine,
    file::{EntryKey, Target},
    free::Flags,
    workspace::Workspace,
};
use crate::analysis::flags::{Scope, Survey, Use};

/// Some adjacent flags of one role.
#[derive(Clone)]
pub(super) struct Run {
    pub role: &'static str,
    pub scope: Scope,
    pub flags: Range<i64>,
}

impl Run {
    pub fn meets(&self, role: &str, scope: &Scope, flags: Range<i64>) -> bool {
        self.role == role
            && self.flags.start < flags.end
            && flags.start < self.flags.end
            && self.scope.may_meet(scope)
    }
}

/// For an entry, the bits that did not get their value from a number in a patch.
pub(super) type Heirs = HashMap<EntryKey, Vec<u8>>;

impl Engine<'_, '_> {
    /// Notes which of the `values` that a step gave an entry may be a chosen flag.
    pub(super) fn note_heirs(&mut self, target: &Target, values: &Term) {
        let file = &self.workspace.files[target.file];
        let found = file.get(target).filter(|_| !self.flags.chosen.is_empty());
        let Some(((_, entry), key)) = found.zip(file.key(target)) else { return };
        let is_handed_on = |term: &Term| {
            ["Free", "Old"].iter().any(|form| term.arguments(form).is_some())
                || self
                    .handed_on
                    .iter()
                    .any(|it| term.span.start <= it.start && it.end <= term.span.end)
        };
        let mut leaves = Vec::new();
        flatten(entry.record(), "", values.members().unwrap_or_default(), &mut leaves);
        for (name, ..) in leaves.iter().filter(|leaf| leaf.2.any(&is_handed_on)) {
            let bits = self.flags.heirs.entry(key).or_insert_with(|| vec![0; entry.bytes().len()]);
            match entry.find(name).filter(|_| target.within.is_empty()) {
                Some(field) => mark(bits, field, u32::MAX),
                None => bits.fill(0xFF),
            }
        }
    }

    /// A copy shares its original's choices.
    pub(super) fn pass_on(&mut self, from: &Target, to: &Target) {
        let [from, to] = [from, to].map(|it| self.workspace.files[it.file].key(it));
        if let Some((bits, to)) = from.and_then(|from| self.flags.heirs.get(&from)).zip(to) {
            self.flags.heirs.insert(to, bits.clone());
        }
    }

    /// An actor that becomes another may keep its choices in any bits.
    pub(super) fn spread(&mut self, target: &Target) {
        let key = self.workspace.files[target.file].key(target);
        if let Some(bits) = key.and_then(|key| self.flags.heirs.get_mut(&key)) {
            bits.fill(0xFF);
        }
    }
}

impl Flags {
    /// What the patches wrote out, if any of it was also chosen.
    pub fn clashes(&self, workspace: &Workspace) -> Option<Vec<Run>> {
        let mut written = Vec::new();
        for (game, rules) in self.rules.iter().filter(|_| !self.chosen.is_empty()) {
            let files = workspace.files.iter().enumerate().filter(|it| it.1.layout.game() == *game);
            let files: Vec<_> = files.collect();
            let survey = Survey::new(rules, files.iter().map(|it| (&it.1.layout, it.1.place())));
            let is_written = |found: &&Use| {
                let Some(user) = &found.user else { return false };
                let (id, file) = files[user.layout];
                let sheet = &file.sheets[user.chunk];
                let key = sheet.serials.get(user.index).map(|&serial| (id, sheet.id, serial));
                let is_heir = key.and_then(|key| self.heirs.get(&key)).is_some_and(|bits| {
                    !user.within.is_empty() || user.field.is_none_or(|it| has_bits_of(bits, it))
                });
                file.is_touched && !is_heir
            };
            let uses = survey.uses().chain(survey.guesses()).filter(is_written);
            written.extend(uses.map(|it| Run {
                role: it.role,
                scope: it.scope.clone(),
                flags: it.flag..it.flag + 1,
            }));
        }
        let is_chosen = |it: &Run| self.is_chosen(it.role, &it.scope, it.flags.start);
        written.iter().any(is_chosen).then_some(written)
    }

    pub fn is_chosen(&self, role: &str, scope: &Scope, flag: i64) -> bool {
        self.chosen.iter().any(|run| run.meets(role, scope, flag..flag + 1))
    }
}
