//! `dzx._native`: calls into dzx-core, and conversions. The classes that users see are in `../dzx`.

mod edits;
mod entry;
mod error;
mod files;
mod layout;
mod project;
mod reports;
mod schema;
mod session;
mod value;
mod worker;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pyo3::pymodule(name = "_native")]
mod native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        entry::Entry,
        files::{list_files, read_file, remove_file, write_file},
        layout::Layout,
        project::{build, checkout, init, new_room, new_stage},
        reports::{changes, check, diff, flag_uses, free_flags, to_patch},
        schema::Schema,
        session::{Checkpoint, Session},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the `dzx` command.
    #[pyfunction]
    fn main(py: Python, arguments: Vec<OsString>) -> u8 {
        py.detach(|| dzx_cli::run(arguments))
    }
}
