//! Python's values to those of a patch, and those of fields to Python's.

use dzx_core::{Value, patch::Term};
use pyo3::{
    IntoPyObjectExt,
    exceptions::{PyOverflowError, PyTypeError, PyValueError},
    intern,
    prelude::*,
    types::{PyBool, PyBytes, PyDict, PyFloat, PyInt, PyList, PyMapping, PyString, PyTuple},
};

/// No value of a layout is nested this deep, and a list may hold itself.
const MAX_DEPTH: usize = 32;

pub fn to_python<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::None => Ok(py.None().into_bound(py)),
        Value::Bool(bit) => bit.into_bound_py_any(py),
        Value::Int(number) => number.into_bound_py_any(py),
        Value::Float(number) => number.into_bound_py_any(py),
        Value::Name(text) | Value::Text(text) => text.into_bound_py_any(py),
        Value::Bytes(bytes) => Ok(PyBytes::new(py, bytes).into_any()),
        Value::Tuple(parts) => {
            let parts = parts.iter().map(|part| to_python(py, part));
            Ok(PyTuple::new(py, parts.collect::<PyResult<Vec<_>>>()?)?.into_any())
        }
        other => other.to_string().into_bound_py_any(py),
    }
}

/// Converts values, and notes what they ask for.
#[derive(Default)]
pub struct Converter {
    /// One of them is a form such as `Free()`, which may read the whole game.
    pub has_form: bool,
    depth: usize,
}

impl Converter {
    pub fn fields(&mut self, fields: &Bound<PyDict>) -> PyResult<Vec<(String, Term)>> {
        // Converting a value can run code, which must not change what is being iterated.
        let items = fields.copy()?.into_iter();
        items.map(|(name, value)| Ok((name.extract()?, self.term(&value)?))).collect()
    }

    pub fn term(&mut self, value: &Bound<PyAny>) -> PyResult<Term> {
        if self.depth == MAX_DEPTH {
            return Err(PyValueError::new_err("this value is nested too deeply"));
        }
        self.depth += 1;
        let term = self.convert(value);
        self.depth -= 1;
        term
    }

    fn convert(&mut self, value: &Bound<PyAny>) -> PyResult<Term> {
        let py = value.py();
        Ok(if value.is_none() {
            Value::None.into()
        } else if let Ok(bit) = value.cast::<PyBool>() {
            bit.is_true().into()
        } else if value.is_instance_of::<PyInt>() {
            value.extract::<i64>()?.into()
        } else if let Ok(text) = value.cast::<PyString>() {
            text.to_cow()?.into_owned().into()
        } else if value.is_instance_of::<PyFloat>() {
            float(value)?.into()
        } else if let Ok(bytes) = value.cast::<PyBytes>() {
            Value::Bytes(bytes.as_bytes().into()).into()
        } else if let Ok(fields) = value.cast::<PyDict>() {
            Term::fields(self.fields(fields)?)
        } else if value.is_instance_of::<PyTuple>() || value.is_instance_of::<PyList>() {
            let items = value.try_iter()?.map(|item| self.term(&item?));
            Term::list(items.collect::<PyResult<Vec<_>>>()?)
        } else if let Ok(fields) = value.cast::<PyMapping>() {
            let copy = PyDict::new(py);
            copy.update(fields)?;
            Term::fields(self.fields(&copy)?)
        } else if let Some(form) = value.getattr_opt(intern!(py, "_form"))? {
            let (name, arguments): (String, Vec<Bound<PyAny>>) = form.extract()?;
            if let ("Deg", [angle]) = (&*name, &arguments[..]) {
                return Ok(Value::Degrees(float(angle)?).into());
            }
            self.has_form = true;
            let arguments = arguments.iter().map(|argument| self.term(argument));
            Term::call(&name, arguments.collect::<PyResult<Vec<_>>>()?)
        } else if let Some(plain) = value.getattr_opt(intern!(py, "tolist"))? {
            // The numbers and arrays of NumPy.
            self.term(&plain.call0()?)?
        } else {
            let kind = value.get_type().name()?;
            return Err(PyTypeError::new_err(format!(
                "a field cannot hold a value of type {kind}"
            )));
        })
    }
}

fn float(value: &Bound<PyAny>) -> PyResult<f32> {
    let number: f64 = value.extract()?;
    if number.is_finite() && (number as f32).is_infinite() {
        return Err(PyOverflowError::new_err(format!("{number:e} does not fit a 32-bit float")));
    }
    Ok(number as f32)
}
