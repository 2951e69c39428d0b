//! What a check is given, and where it puts what it finds.

use std::sync::{Arc, PoisonError};

use super::{
    Report,
    catalog::Check,
    context::{Context, StageFiles},
    file::{File, Spot},
    finding::Finding,
    rule::Rule,
};
use crate::Kind;

pub(super) const NO_OTHER_FILE: &str =
    "what a layout needs from the other files of its stage: those are not in the source";

/// One rule at work on one file.
pub(super) struct Run<'a> {
    pub context: &'a Context<'a>,
    pub stage: &'a StageFiles<'a>,
    pub file: &'a File,
    pub rule: &'a Arc<Rule>,
    pub check: &'a Check,
    pub output: &'a mut Report,
}

impl<'a> Run<'a> {
    pub fn report(&mut self, spot: Spot, message: impl Into<String>) -> &mut Finding {
        self.output.findings.push_mut(Finding::new(self.rule, spot, message.into()))
    }

    /// Runs a costly test that reports on `spot`, and reads no other entry of its file. While the
    /// file is being edited, it runs again only if that entry has changed.
    pub fn once_for(&mut self, spot: Spot, test: impl FnOnce(&mut Self)) {
        // Tests do read a stage file's other entries, as those of the stage.
        let memo = self.context.memo.filter(|_| !self.file.is(Kind::Stage));
        let Some(memo) = memo else { return test(self) };
        let mut memo = memo.lock().unwrap_or_else(PoisonError::into_inner);
        let found = memo.findings(self.check, spot, || self.capture(test));
        let moved = |it: &Finding| Finding {
            chunk_place: spot.chunk_index,
            index: spot.index,
            ..it.clone()
        };
        self.output.findings.extend(found.iter().map(moved));
    }

    /// Runs a test, and gives its findings in place of reporting them.
    pub fn capture(&mut self, test: impl FnOnce(&mut Self)) -> Vec<Finding> {
        let start = self.output.findings.len();
        test(self);
        self.output.findings.split_off(start)
    }

    /// Records that something about the file could not be decided.
    pub fn skip(&mut self, what: &str) {
        self.output.skip(&self.file.location, what);
    }

    /// The stage file. If the source lacks it, that is recorded.
    pub fn require_stage_file(&mut self) -> Option<&'a File> {
        let found = self.stage.stage_file_for(self.file);
        if found.is_none() {
            self.skip(NO_OTHER_FILE);
        }
        found
    }
}
