//! The whole members that steps have added and removed, in an order that can be taken back.

use crate::project::{Location, MemberChange, Project, manifest::is_within};

/// One addition or removal.
pub(super) struct MemberStep {
    pub change: MemberChange,
    /// What it adds, as a project of its own.
    pub added: Option<Project>,
    /// It only removes what earlier steps added, so the source need not hear of it.
    pub only_cancels: bool,
}

#[derive(Default)]
pub(super) struct MemberLog {
    steps: Vec<MemberStep>,
    /// What the steps come to.
    changes: Vec<MemberChange>,
}

impl MemberLog {
    pub fn len(&self) -> usize {
        self.steps.len()
    }

    pub fn changes(&self) -> &[MemberChange] {
        &self.changes
    }

    pub fn push(&mut self, step: MemberStep) {
        if step.change.bytes().is_none() {
            self.changes.retain(|earlier| !is_within(&earlier.path, &step.change.path));
        }
        self.changes.extend((!step.only_cancels).then(|| step.change.clone()));
        self.steps.push(step);
    }

    /// Takes back the steps after the first `len`.
    pub fn split_off(&mut self, len: usize) -> Vec<MemberStep> {
        let taken = self.steps.split_off(len);
        std::mem::take(self).steps.into_iter().for_each(|step| self.push(step));
        taken
    }

    /// The added member that a layout was read from.
    pub fn holder(&self, location: &Location) -> Option<&Project> {
        self.steps.iter().find_map(|step| step.added.as_ref().filter(|it| it.holds(location)))
    }

    /// Whether the last step about a layout added it, or removed it; `None` if there is no such step.
    pub fn leaves(&self, location: &Location) -> Option<bool> {
        self.steps.iter().rev().find_map(|MemberStep { change, added, .. }| match added {
            Some(added) => added.holds(location).then_some(true),
            None => is_within(location.tree_path(), &change.path).then_some(false),
        })
    }
}
