//! Helpers for reading the values in a patch.

use super::Key;
use crate::{
    diagnostic::Diagnostic,
    model::layout::{self, Chunk, Entry},
    syntax::tree::{Form, NamedTerm, Term},
};

impl Term {
    /// The failure of an edit that this term asked for.
    pub(super) fn refusal(&self, error: layout::Error) -> Diagnostic {
        match error {
            layout::Error::Value { problem, help } => self.error(problem).help(help),
            other => self.error(other.to_string()),
        }
    }

    pub(super) fn is_word(&self, word: &str) -> bool {
        self.as_str().is_some_and(|own| own.eq_ignore_ascii_case(word))
    }

    pub(super) fn as_index(&self) -> Option<usize> {
        Some(u32::try_from(self.as_int()?).ok()? as usize)
    }

    /// The items of a list, or else the term alone.
    pub(super) fn one_or_many(&self) -> &[Self] {
        self.items().unwrap_or(std::slice::from_ref(self))
    }

    /// The first term in it, itself included, that passes `test`.
    pub(super) fn find(&self, test: &impl Fn(&Self) -> bool) -> Option<&Self> {
        test(self).then_some(self).or_else(|| self.children().find_map(|child| child.find(test)))
    }

    /// Whether it contains a call of one of these, such as `Free(..)`.
    pub(super) fn calls(&self, names: &[&str]) -> bool {
        self.find(&|term| names.iter().any(|name| term.arguments(name).is_some())).is_some()
    }

    /// Visits the terms directly inside it.
    pub(super) fn each_child<E>(
        &mut self,
        mut visit: impl FnMut(&mut Self) -> Result<(), E>,
    ) -> Result<(), E> {
        match &mut self.form {
            Form::Value(..) | Form::Error => Ok(()),
            Form::Struct(members) => members.iter_mut().try_for_each(|it| visit(&mut it.term)),
            Form::Tuple(items) | Form::List(items) => items.iter_mut().try_for_each(visit),
            Form::Tagged(_, inner) => visit(inner),
        }
    }

    pub(super) fn text(&self, key: Key) -> Result<&str, Diagnostic> {
        self.as_str().ok_or_else(|| self.error(format!("`{}` takes text in quotes", key.name())))
    }

    pub(super) fn struct_members(&self, key: Key) -> Result<&[NamedTerm], Diagnostic> {
        let message = || format!("`{}` takes names and values: `(name: value, …)`", key.name());
        self.members().ok_or_else(|| self.error(message()))
    }

    /// The `old` of a step that removes this chunk, and no chunk with other contents.
    pub(in crate::edit) fn digest_of(chunk: &Chunk) -> Self {
        fn feed(bytes: &mut Vec<u8>, entry: Entry) {
            bytes.extend(entry.bytes());
            entry.lists().flat_map(|(_, items)| items.entries()).for_each(|item| feed(bytes, item));
        }
        let mut bytes = chunk.hex().map_or(Vec::new(), |hex| hex.1.to_vec());
        chunk.entries().for_each(|entry| feed(&mut bytes, entry));
        Self::fields([("digest", Self::hex(crate::util::bytes::fnv1a(bytes), 8))])
    }
}
