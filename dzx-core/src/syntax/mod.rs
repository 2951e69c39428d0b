//! RON and JSON, whatever they describe: tokens, a syntax tree, and edits that keep comments.

pub(crate) mod cursor;
pub(crate) mod merge;
pub(crate) mod pretty;
pub(crate) mod splice;
pub(crate) mod token;
pub(crate) mod tree;
