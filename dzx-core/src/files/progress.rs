//! How far a write has come, and the caller's chance to stop it.

use std::ops::ControlFlow;

use crate::diagnostic::Cause;

/// How far a write has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// What is being done.
    pub step: Step,
    /// How much of it is done.
    pub done: u64,
    /// How much there is.
    pub total: u64,
}

/// The parts of a write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Files are written under temporary names; counted in files.
    Files,
    /// A disc image is written under a temporary name; counted in bytes.
    Image,
    /// The files take their real names; counted in files.
    Renaming,
}

#[derive(Clone, Copy)]
pub(crate) struct Ticker<'a>(pub Option<&'a (dyn Fn(Progress) -> ControlFlow<()> + Sync)>);

impl Ticker<'_> {
    pub fn tick(self, step: Step, done: u64, total: u64) -> Result<(), Cause> {
        let stop =
            self.0.is_some_and(|callback| callback(Progress { step, done, total }).is_break());
        if stop { Err(Cause::Interrupted) } else { Ok(()) }
    }
}
