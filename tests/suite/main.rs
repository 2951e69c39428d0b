//! Every test of the library and the command, as one binary.

mod architecture;
mod blender;
mod build;
mod checks;
mod collision;
mod containers;
mod diff;
mod example_stage;
mod explain;
mod found_by_fuzzing;
mod known_faults;
mod layouts;
mod limits;
mod manual;
mod map;
mod ocarina;
mod patches;
mod projects;
mod repo;
mod safety;
mod schemas;
mod searches;
mod shell;
mod sources;
mod support;
mod xref;
