//! The library's errors as the exceptions of `dzx.errors`.

use std::io::ErrorKind;

use dzx_core::{
    Error, binary,
    diagnostic::{Cause, Diagnostic},
};
use pyo3::{exceptions::PyKeyboardInterrupt, prelude::*, types::PyDict};

/// A failure that can cross threads, and becomes an exception when it reaches Python.
pub struct Failure(pub Error);

pub type Outcome<T> = Result<T, Failure>;

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl From<Failure> for PyErr {
    fn from(Failure(error): Failure) -> Self {
        match *error.cause {
            Cause::Interrupted => PyKeyboardInterrupt::new_err(error.to_string()),
            _ => Python::attach(|py| exception(py, &error).unwrap_or_else(|other| other)),
        }
    }
}

pub fn unwritable(error: binary::Error) -> Cause {
    Cause::Format(error.into(), None)
}

/// The first of the errors of a job that went on past them.
pub fn require_none(errors: Vec<Error>) -> Outcome<()> {
    errors.into_iter().next().map_or(Ok(()), |error| Err(Failure(error)))
}

fn exception(py: Python, error: &Error) -> PyResult<PyErr> {
    let first = error.diagnostics().and_then(|all| all.located().next());
    let text = first.filter(|it| !it.0.is_empty());
    let class = match &*error.cause {
        Cause::Io(io) if io.kind() == ErrorKind::NotFound => "MissingFileError",
        Cause::Io(_) | Cause::Write(_) => "FileError",
        Cause::Format(..) | Cause::TooLarge(_) => "FormatError",
        Cause::Text(_) if text.is_some() => "TextError",
        Cause::Text(_) => "EditError",
        Cause::NoLayout(_) => "NotFoundError",
        Cause::WouldLose(..) | Cause::Stale => "OverwriteError",
        Cause::Removed(_) => "RemovedError",
        _ => "RefusedError",
    };
    let details = PyDict::new(py);
    let file = text.map_or(&*error.file, |it| it.0);
    details.set_item("file", Some(file).filter(|it| !it.is_empty()))?;
    details.set_item("line", text.map(|it| it.1))?;
    let (help, remedy) = match first {
        Some((_, _, Diagnostic { help, remedy, .. })) => (help.as_deref(), *remedy),
        None => (None, error.remedy()),
    };
    details.set_item("cure", help)?;
    details.set_item("remedy", serde_json::json!(remedy).as_str())?;
    let class = py.import("dzx.errors")?.getattr(class)?;
    Ok(PyErr::from_value(class.call((error.to_string(),), Some(&details))?))
}
