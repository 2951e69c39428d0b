//! Whole files and members, as bytes.

use dzx_core::project::contents;
use pyo3::{prelude::*, pybacked::PyBackedBytes, types::PyBytes};

use crate::session::{Session, Where};

/// The path, size and kind of each.
#[pyfunction]
pub fn list_files(
    py: Python,
    session: &Session,
    selection: Where,
) -> PyResult<Vec<(String, u64, Option<&'static str>)>> {
    session.shared.run(py, |session| {
        let listed = contents::list(&session.as_written()?.narrow(&selection.into()));
        listed.into_iter().map(|it| Ok(it.map(|it| (it.path, it.size, it.kind))?)).collect()
    })
}

#[pyfunction]
pub fn read_file<'py>(
    py: Python<'py>,
    session: &Session,
    path: String,
) -> PyResult<Bound<'py, PyBytes>> {
    let bytes = session.shared.run(py, move |session| Ok(session.read_file(&path)?))?;
    Ok(PyBytes::new(py, &bytes))
}

#[pyfunction]
pub fn write_file(
    py: Python,
    session: &Session,
    path: String,
    bytes: PyBackedBytes,
) -> PyResult<()> {
    let bytes = bytes.to_vec();
    session.shared.run(py, move |session| Ok(session.write_file(&path, bytes)?))
}

#[pyfunction]
pub fn remove_file(py: Python, session: &Session, path: String) -> PyResult<()> {
    session.shared.run(py, move |session| Ok(session.remove_file(&path)?))
}
