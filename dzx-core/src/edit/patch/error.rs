//! Failures while a patch runs, and the patch and the step that they point at.

use std::{ops::Range, sync::Arc};

use crate::{
    Game,
    diagnostic::{Diagnostic, Diagnostics, Error},
};

/// Why a patch stopped.
pub(super) enum Fault {
    /// Mistakes in the patch. The engine adds its text.
    Here(Vec<Diagnostic>),
    /// A failure of a file or a schema.
    Elsewhere(Error),
}

pub(super) type Outcome<T = ()> = Result<T, Fault>;

impl From<Diagnostic> for Fault {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Here(vec![diagnostic])
    }
}

impl<E: Into<Error>> From<E> for Fault {
    fn from(error: E) -> Self {
        Self::Elsewhere(error.into())
    }
}

impl Fault {
    /// Names the loop iteration in which it happened.
    pub fn during(mut self, iteration: &str) -> Self {
        if let Self::Here(mistakes) = &mut self {
            name_iteration(mistakes, iteration);
        }
        self
    }
}

pub(super) fn name_iteration(mistakes: &mut [Diagnostic], iteration: &str) {
    mistakes.iter_mut().for_each(|it| it.message += &format!(" (for {iteration})"));
}

/// A patch without its steps.
#[derive(Debug)]
pub(super) struct PatchSource {
    /// What messages call it.
    pub name: String,
    /// What its spans refer to.
    pub text: String,
    pub format: u32,
    /// The game, and where it is named. A patch made from a command line suits any.
    pub game: Option<(Game, Range<usize>)>,
}

impl PatchSource {
    /// Whether it was written for format 1, whose results never change. `docs/reference/patches.md` lists
    /// what differs.
    pub fn is_format_1(&self) -> bool {
        self.format == 1
    }

    pub fn is_command(&self) -> bool {
        self.game.is_none()
    }

    pub fn locate(&self, mistakes: Vec<Diagnostic>) -> Diagnostics {
        Diagnostics::new(&self.name, &self.text, mistakes)
    }
}

/// Identifies a step among all the patches of a run.
#[derive(Clone)]
pub(super) struct StepId {
    pub patch: Arc<PatchSource>,
    /// The position of its patch in the run.
    pub order: usize,
    pub span: Range<usize>,
}

impl StepId {
    pub fn error(&self, message: impl ToString) -> Diagnostic {
        Diagnostic::error(self.span.clone(), message.to_string())
    }

    /// The error for a later patch that, at `span`, conflicts with this step.
    pub fn conflict(&self, span: &Range<usize>, what: String) -> Diagnostic {
        let line = self.patch.locate(vec![self.error("")]).first_line();
        let message = format!("this conflicts with {}:{line}: {what}", self.patch.name);
        Diagnostic::error(span.clone(), message)
    }
}
