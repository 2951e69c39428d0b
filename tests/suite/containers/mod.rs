//! Archives and compression.
