//! Layout files.
