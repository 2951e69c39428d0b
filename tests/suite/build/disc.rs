//! Disc images.
