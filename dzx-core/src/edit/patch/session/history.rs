//! The edits that can be undone and redone.

use super::super::draft::{Drafts, Overwritten};

/// A point in the history of a [`Session`](super::Session).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Checkpoint(usize);

/// The journal of each edit, by the number of the edit.
#[derive(Default)]
pub(super) struct History {
    done: Vec<(usize, Vec<Overwritten>)>,
    undone: Vec<(usize, Vec<Overwritten>)>,
    next: usize,
}

impl History {
    pub fn push(&mut self, journal: Vec<Overwritten>) {
        if !journal.is_empty() {
            self.done.push((self.next, journal));
            self.next += 1;
            self.undone.clear();
        }
    }

    /// How many edits can be undone, and how many redone.
    pub fn depths(&self) -> (usize, usize) {
        (self.done.len(), self.undone.len())
    }

    pub fn undo(&mut self, files: &mut Drafts) -> bool {
        let Some(mut edit) = self.done.pop() else { return false };
        roll_back(files, &mut edit.1);
        self.undone.push(edit);
        true
    }

    pub fn redo(&mut self, files: &mut Drafts) -> bool {
        let Some(mut edit) = self.undone.pop() else { return false };
        edit.1.iter_mut().for_each(|record| files.exchange(record));
        self.done.push(edit);
        true
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint(self.next)
    }

    /// Takes out the edits that were made since `start`, as one journal.
    pub fn take_since(&mut self, start: Checkpoint) -> Vec<Overwritten> {
        if self.next > start.0 {
            self.undone.clear();
        }
        let first = self.done.partition_point(|edit| edit.0 < start.0);
        self.done.drain(first..).flat_map(|edit| edit.1).collect()
    }
}

pub(super) fn roll_back(files: &mut Drafts, journal: &mut [Overwritten]) {
    journal.iter_mut().rev().for_each(|record| files.exchange(record));
}
