//! Pictures, and the data of the map page.

pub mod map;
