//! Schemas, values, and entries as views on their bytes.

pub mod layout;
pub(crate) mod literal;
pub mod schema;
pub(crate) mod value;
