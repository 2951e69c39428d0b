//! The edits that can be undone and redone.

use super::super::{draft::Overwritten, member_log::MemberStep, workspace::Workspace};

/// A point in the history of a [`Session`](super::Session).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Checkpoint(usize);

/// What is needed to take one edit back.
pub(super) struct Journal {
    records: Vec<Overwritten>,
    /// How many steps had added and removed members before it.
    members_before: usize,
    /// Its own such steps, while it is undone.
    members_undone: Vec<MemberStep>,
}

impl Journal {
    /// Starts recording what an edit overwrites.
    pub fn start(workspace: &mut Workspace) -> Self {
        workspace.files.start_journal();
        Self {
            records: Vec::new(),
            members_before: workspace.member_steps(),
            members_undone: Vec::new(),
        }
    }

    pub fn finish(self, workspace: &mut Workspace) -> Self {
        Self { records: workspace.files.take_journal(), ..self }
    }

    pub fn roll_back(&mut self, workspace: &mut Workspace) {
        self.records.iter_mut().rev().for_each(|record| workspace.files.exchange(record));
        self.members_undone = workspace.undo_member_steps(self.members_before);
    }

    fn replay(&mut self, workspace: &mut Workspace) {
        self.records.iter_mut().for_each(|record| workspace.files.exchange(record));
        workspace.redo_member_steps(std::mem::take(&mut self.members_undone));
    }
}

/// The journal of each edit, by the number of the edit.
#[derive(Default)]
pub(super) struct History {
    done: Vec<(usize, Journal)>,
    undone: Vec<(usize, Journal)>,
    next: usize,
}

impl History {
    /// Adds the edit that was just made to `workspace`, if it changed anything.
    pub fn push(&mut self, journal: Journal, workspace: &Workspace) {
        if !journal.records.is_empty() || journal.members_before != workspace.member_steps() {
            self.done.push((self.next, journal));
            self.next += 1;
            self.undone.clear();
        }
    }

    pub fn clear(&mut self) {
        *self = Self { next: self.next, ..Self::default() };
    }

    /// How many edits can be undone, and how many redone.
    pub fn depths(&self) -> (usize, usize) {
        (self.done.len(), self.undone.len())
    }

    pub fn undo(&mut self, workspace: &mut Workspace) -> bool {
        let Some(mut edit) = self.done.pop() else { return false };
        edit.1.roll_back(workspace);
        self.undone.push(edit);
        true
    }

    pub fn redo(&mut self, workspace: &mut Workspace) -> bool {
        let Some(mut edit) = self.undone.pop() else { return false };
        edit.1.replay(workspace);
        self.done.push(edit);
        true
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint(self.next)
    }

    /// Takes out the edits that were made since `start`, as one journal.
    pub fn take_since(&mut self, start: Checkpoint) -> Option<Journal> {
        if self.next > start.0 {
            self.undone.clear();
        }
        let first = self.done.partition_point(|edit| edit.0 < start.0);
        self.done.drain(first..).map(|edit| edit.1).reduce(|mut all, next| {
            all.records.extend(next.records);
            all
        })
    }
}
