//! A definition that is decoded and compiled when it is first wanted, so that starting is quick.

use std::sync::OnceLock;

use dzx_schemas::packed::Encoded;
use serde::de::DeserializeOwned;

/// A record, an enum, a class or the list of stages.
pub(super) struct Lazy<Def: 'static, T> {
    pub name: &'static str,
    source: Result<Encoded<'static, Def>, Box<Def>>,
    compiled: OnceLock<Box<T>>,
}

impl<Def: DeserializeOwned + Clone, T> Lazy<Def, T> {
    pub fn builtin((name, encoded): (&'static str, Encoded<'static, Def>)) -> Self {
        Self { name, source: Ok(encoded), compiled: OnceLock::new() }
    }

    pub fn own(name: &str, def: Def) -> Self {
        Self { name: name.to_owned().leak(), source: Err(Box::new(def)), compiled: OnceLock::new() }
    }

    pub fn def(&self) -> Def {
        self.source.as_ref().map_or_else(|def| Def::clone(def), Encoded::decode)
    }

    #[inline]
    pub fn get(&self, compile: impl FnOnce(Def) -> T) -> &T {
        self.compiled.get_or_init(|| Box::new(compile(self.def())))
    }
}
