//! Any text that packs can be dumped and packed to the same bytes, however it is spaced.
//! Any other has a printable report.

#![no_main]

use dzx_core::{Schemas, binary, text};
use dzx_fuzz::{assert_exact, assert_printable, read_as};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let schemas = Schemas::builtin();
    text::is_text(bytes);
    let text = text::decode(bytes);
    let packed = text::pack("input", &text, schemas);
    // A dump's own spacing takes a short cut, which a tab after a bracket closes.
    if text.split('"').skip(1).step_by(2).all(|string| !string.contains('('))
        && !text.contains(['\\', '#', '/'])
    {
        let spaced = text::pack("input", &text.replace('(', "(\t"), schemas);
        assert_eq!(
            spaced.ok().map(|it| it.bytes).as_ref(),
            packed.as_ref().ok().map(|it| &it.bytes)
        );
    }
    match packed {
        Ok(text::Packed { layout, bytes, warnings }) => {
            assert_printable(&warnings);
            assert_exact(&layout, &bytes, schemas);
            let options = read_as(Some(layout.game()), layout.kind(), schemas);
            let read = binary::read(&bytes, &options).expect("what dzx packs, it can read");
            assert_exact(&read, &bytes, schemas);
        }
        Err(mistakes) => assert_printable(&mistakes),
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], len: usize, max_len: usize, seed: u32| {
    dzx_fuzz::mutate_text(data, len, max_len, seed)
});
