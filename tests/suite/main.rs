//! Every test of the library and the command, as one binary.

mod build;
mod collision;
mod containers;
mod schemas;
mod sources;
mod support;
