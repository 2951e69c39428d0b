//! Ocarina of Time.

mod framing;
mod laws;
