//! RON and JSON, whatever they describe: tokens, structure, and edits that keep comments.

pub(crate) mod cursor;
pub(crate) mod splice;
pub(crate) mod token;
