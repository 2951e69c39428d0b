//! A failure while a patch runs.

use super::origin::PatchSource;
use crate::diagnostic::{Diagnostic, Error};

/// A failure within one patch, whose text the engine adds.
pub(super) enum Fault {
    Here(Vec<Diagnostic>),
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
            mistakes.iter_mut().for_each(|it| it.message += &format!(" (for {iteration})"));
        }
        self
    }

    pub fn locate(self, patch: &PatchSource) -> Error {
        match self {
            Self::Here(mistakes) => patch.locate(mistakes).into(),
            Self::Elsewhere(error) => error,
        }
    }
}
