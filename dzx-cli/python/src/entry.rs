//! Reads one entry.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use dzx_core::{Value, binary, query::EntryRef, schema::Field, session::EntryHandle, text};
use pyo3::{prelude::*, types::PyBytes};

use crate::{
    error::{Outcome, unwritable},
    schema,
    value::to_python,
    worker::Shared,
};

#[pyclass(frozen, module = "dzx._native")]
pub struct Entry {
    pub session: Shared,
    pub handle: EntryHandle,
}

impl Entry {
    pub fn all(session: &Shared, handles: impl IntoIterator<Item = EntryHandle>) -> Vec<Self> {
        handles.into_iter().map(|handle| Self { session: session.clone(), handle }).collect()
    }

    fn read<T>(&self, py: Python, read: impl FnOnce(EntryRef) -> T) -> Outcome<T> {
        Ok(read(self.session.lock(py).entry(&self.handle)?))
    }
}

#[pymethods]
impl Entry {
    /// The value of a field, a property or a list of plain values; or else `missing`.
    fn get<'py>(&self, name: &str, missing: Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let py = missing.py();
        let value = self.read(py, |EntryRef { entry, .. }| {
            if let Some((holder, field)) = entry.find_or_property(name) {
                return Some(holder.own_value(field).into_owned());
            }
            let (_, items) =
                entry.lists().find(|it| it.0.name() == name && it.1.record().is_bare())?;
            let field = items.record().fields().first()?;
            Some(Value::Tuple(items.entries().map(|it| it.value(field).into_owned()).collect()))
        })?;
        value.map_or(Ok(missing), |value| to_python(py, &value))
    }

    fn number(&self, py: Python, name: &str) -> Outcome<Option<i64>> {
        self.read(py, |at| at.entry.find_or_property(name).and_then(|(it, field)| it.number(field)))
    }

    /// The names of its properties, if it is an action of an event.
    fn property_names(&self, py: Python) -> Outcome<Option<Vec<&'static str>>> {
        self.read(py, |at| Some(at.entry.properties()?.fields().map(Field::name).collect()))
    }

    /// What names it in its list, if that is not its index.
    fn key(&self, py: Python) -> Outcome<Option<String>> {
        self.read(py, |at| at.entry.key())
    }

    /// Why it has no field of this name, and what may be meant.
    fn lacks(&self, py: Python, name: &str) -> Outcome<Option<String>> {
        self.read(py, |at| at.entry.field(name).err().map(|error| error.to_string()))
    }

    /// The names of its fields, parameters and lists.
    fn names(&self, py: Python) -> Outcome<Vec<String>> {
        self.read(py, |EntryRef { entry, .. }| {
            let own = |name: &str| match entry.record().field(name) {
                Some(_) => format!("params.{name}"),
                None => name.to_owned(),
            };
            let fields = entry.fields().map(|it| it.name().to_owned());
            let lists = entry.lists().map(|it| it.0.name().to_owned());
            fields.chain(entry.params().map(|it| own(it.name()))).chain(lists).collect()
        })
    }

    fn describe_field(&self, py: Python, name: &str) -> Outcome<Option<String>> {
        self.read(py, |at| Some(schema::field(at.entry.find_or_property(name)?.1).to_string()))
    }

    fn list_len(&self, py: Python, list: &str) -> Outcome<Option<usize>> {
        self.read(py, |at| Some(at.entry.list(list).ok()?.len()))
    }

    /// The items of a list, from `start` up to `end`.
    fn items(&self, py: Python, list: &str, start: usize, end: usize) -> Vec<Self> {
        let session = self.session.lock(py);
        Self::all(
            &self.session,
            (start..end).map_while(|index| session.item(&self.handle, list, index)),
        )
    }

    /// Its index in its chunk, or that of an item in its list.
    fn index(&self, py: Python) -> Outcome<usize> {
        self.read(py, |at| at.item_path().last().map_or(at.index, |item| item.1))
    }

    /// What messages call it within its layout.
    fn label(&self, py: Python) -> Outcome<String> {
        self.read(py, |at| format!("{} {}", at.chunk.name(), at.label()))
    }

    fn address(&self, py: Python) -> Outcome<String> {
        self.read(py, |at| at.address())
    }

    /// The name of its actor, if the game knows it.
    fn actor(&self, py: Python) -> Outcome<Option<&'static str>> {
        self.read(py, |at| Some(&*at.entry.actor()?.name))
    }

    fn name<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_python(
            py,
            &self.read(py, |at| {
                at.name()
                    .or_else(|| at.entry.key().map(Value::from))
                    .map_or(Value::None, Value::into_owned)
            })?,
        )
    }

    fn text(&self, py: Python) -> Outcome<String> {
        self.read(py, |at| text::write_entry(at.entry, None, 0, &text::Options::default()))
    }

    fn bytes<'py>(&self, py: Python<'py>) -> Outcome<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, &self.read(py, |at| at.entry.bytes().to_vec())?))
    }

    fn offset(&self, py: Python) -> Outcome<Option<usize>> {
        let session = self.session.lock(py);
        let (at, layout) = (session.entry(&self.handle)?, session.holder(&self.handle)?.0);
        Ok(binary::offsets(session.layout(layout)).map_err(unwritable)?.get(
            at.chunk,
            at.index,
            &at.item_path(),
        ))
    }

    fn __eq__(&self, other: &Self) -> bool {
        (self.session.id(), &self.handle) == (other.session.id(), &other.handle)
    }

    fn __hash__(&self) -> u64 {
        BuildHasherDefault::<DefaultHasher>::default().hash_one(&self.handle)
    }
}
