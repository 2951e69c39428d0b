//! What each step of the session's history was, so that undoing it can say so and show where.

use crate::{Session, session::EntryHandle};

pub(super) struct Step {
    /// `move of Bk`
    pub label: String,
    pub stage: Option<String>,
    /// What was selected before it, and after.
    pub selected: [Vec<EntryHandle>; 2],
}

/// The steps that stand, and then those that can be redone.
#[derive(Default)]
pub(super) struct History(Vec<Step>);

impl History {
    /// That of a session which has just been opened, and may have been given unsaved edits.
    pub fn of(session: &Session) -> Self {
        let restored =
            |_| Step { label: "unsaved edits".into(), stage: None, selected: Default::default() };
        Self((0..session.history().0).map(restored).collect())
    }

    /// Notes an edit that was made when `depth` steps stood, unless it changed nothing.
    pub fn note(&mut self, session: &Session, depth: usize, step: Step) {
        if session.history().0 > depth {
            self.0.truncate(depth);
            self.0.push(step);
        }
    }

    pub fn to_undo(&self, session: &Session) -> Option<&Step> {
        self.0.get(session.history().0.checked_sub(1)?)
    }

    pub fn to_redo(&self, session: &Session) -> Option<&Step> {
        let (done, undone) = session.history();
        self.0.get(done).filter(|_| undone > 0)
    }
}
