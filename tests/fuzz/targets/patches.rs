//! Any patch that is read prints as one that reads the same, and applies wholly or not at all.
//! Any other has a printable report.

#![no_main]

use dzx_core::{Schemas, binary, patch::Patch};
use dzx_fuzz::{SAMPLES, assert_exact, assert_printable};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let patch = match Patch::read("input", text) {
        Ok(patch) => patch,
        Err(mistakes) => return assert_printable(&mistakes),
    };
    let printed = patch.to_string();
    let again = Patch::read("printed", &printed).unwrap_or_else(|mistakes| panic!("{mistakes}"));
    assert_eq!(again.to_string(), printed);

    for sample in SAMPLES.iter().filter(|sample| Some(sample.game()) == patch.game()) {
        let mut layout = sample.clone();
        match (patch.apply_to(&mut layout), binary::write(&layout)) {
            (Ok(_), Ok(bytes)) => assert_exact(&layout, &bytes, Schemas::builtin()),
            (Ok(_), Err(error)) => assert_printable(&error),
            (Err(error), bytes) => {
                assert_printable(&error);
                assert!(bytes == binary::write(sample), "a failed patch changes nothing");
            }
        }
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], len: usize, max_len: usize, seed: u32| {
    dzx_fuzz::mutate_text(data, len, max_len, seed)
});
