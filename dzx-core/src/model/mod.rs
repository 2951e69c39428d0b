//! Schemas, values, and entries as views on their bytes.

pub mod layout;
pub mod schema;
pub(crate) mod value;

pub(crate) use value::literal;
