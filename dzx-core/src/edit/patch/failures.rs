//! Collects the steps that fail, so that one run reports them all.

use std::collections::{HashMap, HashSet};

use super::{Key, Step, Term};
use crate::diagnostic::Diagnostic;

/// A step in a loop is left out once it has failed in so many rounds.
const MAX_ROUNDS: usize = 20;
/// A patch stops after so many mistakes.
const MAX_MISTAKES: usize = 1000;

/// The failures of one patch.
#[derive(Default)]
pub(super) struct Failures {
    pub mistakes: Vec<Diagnostic>,
    /// How often each step has failed, by where it starts.
    counts: HashMap<usize, usize>,
    /// In lower case, the labels that were not given because their steps failed.
    lost_labels: HashSet<String>,
}

impl Failures {
    pub fn add(&mut self, step: &Step, mistakes: Vec<Diagnostic>) {
        *self.counts.entry(step.span.start).or_default() += 1;
        self.mistakes.extend(mistakes);
        self.lose_labels(step);
    }

    pub fn is_full(&self) -> bool {
        self.mistakes.len() >= MAX_MISTAKES
    }

    /// Whether running the step would only repeat a failure, or follow from one.
    pub fn rules_out(&mut self, step: &Step) -> bool {
        if self.mistakes.is_empty() {
            return false;
        }
        let is_lost = |term: &Term| {
            let label =
                ["Label", "Index", "Of"].iter().find_map(|call| term.arguments(call)?.first());
            let name = label.and_then(Term::as_str);
            name.is_some_and(|name| self.lost_labels.contains(&name.to_ascii_lowercase()))
        };
        let is_out = self.counts.get(&step.span.start).is_some_and(|&count| count >= MAX_ROUNDS)
            || step.settings.iter().any(|(_, term)| term.find(&is_lost).is_some());
        if is_out {
            self.lose_labels(step);
        } else if let Some(label) = label(step) {
            self.lost_labels.remove(&label);
        }
        is_out
    }

    fn lose_labels(&mut self, step: &Step) {
        self.lost_labels.extend(label(step));
        step.steps.iter().for_each(|inner| self.lose_labels(inner));
    }
}

fn label(step: &Step) -> Option<String> {
    Some(step.get(Key::Label)?.as_str()?.to_ascii_lowercase())
}
