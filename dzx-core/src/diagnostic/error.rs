//! Why a job failed, the file that it concerns, and what the caller can do about it.

use std::{fmt, io};

use super::Diagnostics;

/// A failure, with the file that it concerns.
#[derive(Debug)]
pub struct Error {
    /// The file's path, with archives and discs as folders. Empty if no one file is at fault.
    pub file: String,
    /// What went wrong.
    pub cause: Box<Cause>,
}

/// What went wrong.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The system could not read the file.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// Its bytes are damaged or of another format, or the format cannot hold an edit. The error of
    /// that format is inside.
    #[error("{0}")]
    Format(Box<dyn std::error::Error + Send + Sync>, Option<Remedy>),
    /// A text has mistakes: a layout, a patch, a query or a schema.
    #[error(transparent)]
    Text(#[from] Diagnostics),
    /// It is past a limit of size.
    #[error("it is larger than the limit of {} MiB", .0 >> 20)]
    TooLarge(u64),
    /// The source holds no layout, or none that was asked for.
    #[error("it holds no layout{0}")]
    NoLayout(String),
    /// The job cannot be done as it was asked.
    #[error("{0}")]
    Refused(String, Option<Remedy>),
    /// Replacing the output would lose what it holds.
    #[error("it exists, and {0}")]
    WouldLose(String, Remedy),
    /// Something else wrote the file after it was read.
    #[error("it has changed since it was read, so nothing was written; try again")]
    Stale,
    /// A handle was used after its entry or its layout, whichever this names, had been removed.
    #[error("this {0} has been removed")]
    Removed(&'static str),
    /// A write failed, and everything was put back.
    #[error("{0}; nothing was changed")]
    Write(io::Error),
    /// The progress callback asked to stop, and everything was put back.
    #[error("interrupted; nothing was changed")]
    Interrupted,
}

impl Cause {
    pub(crate) fn refused(why: impl Into<String>) -> Self {
        Self::Refused(why.into(), None)
    }

    pub(crate) fn needs(why: impl Into<String>, remedy: Remedy) -> Self {
        Self::Refused(why.into(), Some(remedy))
    }

    /// An error about one file, as the cause of another's: a member's, for its archive.
    pub(crate) fn from_error(error: Error) -> Self {
        let remedy = error.remedy();
        Self::Format(error.into(), remedy)
    }

    pub(crate) fn no_counterpart(other: impl fmt::Display) -> Self {
        let why = format!("no layout in {other} has the same path, or the same stage and room");
        Self::needs(why, Remedy::Select)
    }

    pub(crate) fn wrong_game(
        found: crate::Game,
        other: impl fmt::Display,
        expected: crate::Game,
    ) -> Self {
        Self::refused(format!("it is a {found} layout, but {other} is {expected}"))
    }
}

impl Error {
    pub(crate) fn new(file: impl fmt::Display, cause: impl Into<Cause>) -> Self {
        Self { file: file.to_string(), cause: Box::new(cause.into()) }
    }

    /// What the caller can give or allow instead.
    pub fn remedy(&self) -> Option<Remedy> {
        match *self.cause {
            Cause::Format(_, remedy) | Cause::Refused(_, remedy) => remedy,
            Cause::WouldLose(_, remedy) => Some(remedy),
            _ => None,
        }
    }

    /// The mistakes, if a text is at fault.
    pub fn diagnostics(&self) -> Option<&Diagnostics> {
        if let Cause::Text(mistakes) = &*self.cause { Some(mistakes) } else { None }
    }
}

impl<C: Into<Cause>> From<C> for Error {
    fn from(cause: C) -> Self {
        Self::new("", cause)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.file {
            "" => self.cause.fmt(f),
            file => write!(f, "{file}: {}", self.cause),
        }
    }
}

impl std::error::Error for Error {}

/// Something that the caller can give or allow so that a refused job succeeds.
///
/// Messages name no command-line flag. A front end says how its users do each of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Remedy {
    /// Pick a stage, a room or a member.
    Select,
    /// Take every match, or say which one.
    TakeAll,
    /// Name the game, or name another.
    NameGame,
    /// Say where the user's own copy of a project's game is.
    NameOwnGame,
    /// Say where Dolphin is.
    NameDolphin,
    /// Have a new project adopt the mod.
    Adopt,
    /// Mend the references, or allow `shifts` in the project's manifest.
    AllowInManifest,
    /// Give the game under the mod.
    GiveBaseline,
    /// Give the game under the mod, or vouch that nothing else is affected.
    AssumeComplete,
    /// Insert or remove entries with an edit that renumbers, or accept the new indexes.
    AllowShifts,
    /// Give a ROM.
    GiveRom,
    /// Name the source whose layouts the text replaces.
    PackInto,
    /// Name the room or stage that the text is to replace, although it came from another.
    ConfirmTarget,
    /// Write a copy, and leave the source.
    WriteCopy,
    /// Write the changed files to a folder.
    WriteFolder,
    /// Edit the source itself.
    EditInPlace,
    /// Edit the existing output, so that the new edits join those that it holds.
    AddToOutput,
    /// Name another output, or allow this one to be replaced.
    Overwrite,
}
