//! Why a patch could not be applied.

use super::Patch;
use crate::{
    diagnostic::{Diagnostic, Diagnostics},
    project::source,
};

/// Why a patch could not be applied. Nothing has been changed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A step missed, conflicts with another patch or is wrong; or a table of the schemas is.
    #[error(transparent)]
    Step(#[from] Diagnostics),
    /// A file that the patch needs cannot be read, or cannot hold the result.
    #[error(transparent)]
    Source(#[from] source::Error),
    /// A modder's own table of flags has a mistake.
    #[error(transparent)]
    Flags(#[from] crate::analysis::flags::Error),
    /// A variable was given that no patch declares.
    #[error("no patch has a variable `{name}`{}", crate::diagnostic::suggest::tail(help))]
    UnknownVariable {
        /// Its name.
        name: String,
        /// The name that was probably meant.
        help: Option<String>,
    },
    /// A text file cannot be edited without harm to the rest of it.
    #[error("{file}: {cause}")]
    Text {
        /// The file's path.
        file: String,
        /// What stands in the way.
        cause: String,
    },
}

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

    pub fn locate(self, patch: &Patch) -> Error {
        match self {
            Self::Here(mistakes) => patch.locate(mistakes).into(),
            Self::Elsewhere(error) => error,
        }
    }
}
