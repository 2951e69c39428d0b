//! What a check is given, and where it puts what it finds.

use std::sync::Arc;

use super::{
    context::{Context, Stage},
    file::{File, Spot},
    finding::{Finding, Unchecked},
    rule::Rule,
};
use crate::analysis::references::Resolver;

pub(super) const NO_OTHER_FILE: &str =
    "what a layout needs from the other files of its stage: those are not in the source";

/// One rule at work on one stage.
pub(super) struct Run<'r, 'a> {
    pub context: &'r Context<'a>,
    pub stage: &'r Stage<'a>,
    pub resolver: &'r Resolver<'a>,
    pub rule: &'r Arc<Rule>,
    pub findings: &'r mut Vec<Finding>,
    pub unchecked: &'r mut Vec<Unchecked>,
}

impl Run<'_, '_> {
    pub fn report(&mut self, spot: Spot, message: impl Into<String>) -> &mut Finding {
        self.findings.push_mut(Finding::new(self.rule, spot, message.into()))
    }

    /// Records that something about `file` could not be decided.
    pub fn skip(&mut self, file: &File, what: &str) {
        let is_new = |last: &Unchecked| last.location != file.location || last.what != what;
        if self.unchecked.last().is_none_or(is_new) {
            self.unchecked.push(Unchecked::new(file, what));
        }
    }
}
