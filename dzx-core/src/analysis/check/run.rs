//! What a check is given, and where it puts what it finds.

use std::sync::Arc;

use super::{
    Report,
    context::{Context, StageFiles},
    file::{File, Spot},
    finding::Finding,
    rule::Rule,
};

pub(super) const NO_OTHER_FILE: &str =
    "what a layout needs from the other files of its stage: those are not in the source";

/// One rule at work on one file.
pub(super) struct Run<'a> {
    pub context: &'a Context<'a>,
    pub stage: &'a StageFiles<'a>,
    pub file: &'a File,
    pub rule: &'a Arc<Rule>,
    pub output: &'a mut Report,
}

impl<'a> Run<'a> {
    pub fn report(&mut self, spot: Spot, message: impl Into<String>) -> &mut Finding {
        self.output.findings.push_mut(Finding::new(self.rule, spot, message.into()))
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
