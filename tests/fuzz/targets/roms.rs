//! The scenes and rooms of any ROM are exact, and their Object Space can be worked out.

#![no_main]

use std::hint::black_box;

use dzx_core::{Schemas, ocarina};
use dzx_fuzz::{assert_exact, open_as_file};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((source, _folder)) = open_as_file(bytes) else { return };
    for document in source.load().documents.iter().take(4) {
        assert_exact(&document.layout, &document.original, Schemas::builtin());
    }
    let options = ocarina::Options { segments: true, ..Default::default() };
    black_box(ocarina::object_space(&source, &options).is_ok());
});
