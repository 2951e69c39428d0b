//! Any patch that is read prints as one that reads the same. Any other has a printable report.

#![no_main]

use dzx_core::patch::Patch;
use dzx_fuzz::assert_printable;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let patch = match Patch::read("input", text) {
        Ok(patch) => patch,
        Err(mistakes) => return assert_printable(&mistakes),
    };
    let printed = patch.to_string();
    let again = Patch::read("printed", &printed).unwrap_or_else(|mistakes| panic!("{mistakes}"));
    assert_eq!(again.to_string(), printed);
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], len: usize, max_len: usize, seed: u32| {
    dzx_fuzz::mutate_text(data, len, max_len, seed)
});
