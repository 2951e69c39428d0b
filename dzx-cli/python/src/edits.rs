//! Runs steps and patches.

use std::path::PathBuf;

use dzx_core::{
    diagnostic::Diagnostics,
    patch::{Options, Patch},
    session::{Edit, Report},
};
use pyo3::{exceptions::PyValueError, prelude::*, types::PyDict};

use crate::{
    entry::Entry,
    error::Failure,
    layout::Layout,
    value::{Converter, to_python},
    worker::Shared,
};

/// An action, the entry or layout that it is run on, and its settings.
pub type Step<'py> = (String, Option<Bound<'py, PyAny>>, Bound<'py, PyDict>);

/// A field, its value, whether that was dropped, and all of it in words.
type Choice<'py> = (String, Bound<'py, PyAny>, bool, String);

/// The entries that an edit found or made, its choices and its warnings.
pub type Done<'py> = (Vec<Entry>, Vec<Choice<'py>>, Vec<String>);

/// Runs steps as one edit.
pub fn edit<'py>(py: Python<'py>, shared: &Shared, steps: Vec<Step>) -> PyResult<Done<'py>> {
    let mut converter = Converter::default();
    let (mut edit, mut is_quick) = (Edit::default(), true);
    for step in &steps {
        let is_on_entry = step.1.as_ref().is_some_and(|it| it.is_instance_of::<Entry>());
        is_quick &= is_on_entry && matches!(&*step.0, "Set" | "Replace");
        edit = edit.and(convert(shared, step, &mut converter)?);
    }
    // Changing an entry's fields reads no file, and takes less time than starting a thread.
    let report = if is_quick && !converter.has_form {
        let result = shared.lock(py).run(edit);
        result.map_err(Failure)?
    } else {
        shared.run(py, |session| Ok(session.run(edit)?))?
    };
    done(py, shared, report)
}

fn convert(
    shared: &Shared,
    (action, target, settings): &Step,
    converter: &mut Converter,
) -> PyResult<Edit> {
    let (py, mut edit) = (settings.py(), Edit::new(action));
    let mut terms = converter.fields(settings)?;
    let Some(target) = target else {
        return Ok(terms.into_iter().fold(edit, |edit, (name, term)| edit.with(&name, term)));
    };
    let owner = if let Ok(entry) = target.cast::<Entry>() {
        edit = edit.on(&entry.get().handle);
        &entry.get().session
    } else {
        let Layout { session, handle } = target.cast::<Layout>()?.get();
        edit = edit.within(*handle);
        // Parameters may stand by their own names in a new entry, as they do when they are set.
        if let Some((chunk, entry)) = settings.get_item("chunk")?.zip(settings.get_item("entry")?)
            && let Some(term) = terms.iter_mut().find(|it| it.0 == "entry")
        {
            let (chunk, fields) = (chunk.extract::<String>()?, converter.fields(entry.cast()?)?);
            let fields = fields.iter().map(|(name, term)| (&**name, term.clone()));
            term.1 = session.lock(py).new_entry(*handle, &chunk, fields);
        }
        session
    };
    if owner.id() != shared.id() {
        return Err(PyValueError::new_err("this belongs to another source"));
    }
    Ok(terms.into_iter().fold(edit, |edit, (name, term)| edit.with(&name, term)))
}

/// Applies patches, each a path or else a text, as one edit.
pub fn apply<'py>(
    py: Python<'py>,
    shared: &Shared,
    patches: Vec<(PathBuf, Option<String>)>,
    variables: &Bound<PyDict>,
) -> PyResult<Done<'py>> {
    let options =
        Options { variables: Converter::default().fields(variables)?, ..Options::default() };
    let report = shared.run(py, move |session| {
        let read = |(path, text): &(PathBuf, Option<String>)| match text {
            Some(text) => Ok(Patch::read(&path.to_string_lossy(), text)?),
            None => Patch::open(path),
        };
        Ok(session.apply(&patches.iter().map(read).collect::<Result<Vec<_>, _>>()?, &options)?)
    })?;
    done(py, shared, report)
}

fn done<'py>(py: Python<'py>, session: &Shared, report: Report) -> PyResult<Done<'py>> {
    let choices = report
        .choices
        .into_iter()
        .map(|it| Ok((it.field, to_python(py, &it.value)?, it.is_dropped, it.message)));
    let choices = choices.collect::<PyResult<_>>()?;
    Ok((Entry::all(session, report.entries), choices, worded(&report.warnings)))
}

/// Each warning as one line.
pub fn worded(warnings: &Diagnostics) -> Vec<String> {
    let lines = warnings.located().map(|(file, line, it)| {
        let place = if file.is_empty() { String::new() } else { format!("{file}:{line}: ") };
        let help = it.help.as_ref().map(|help| format!("; {help}")).unwrap_or_default();
        format!("{place}{}{help}", it.message)
    });
    lines.collect()
}
