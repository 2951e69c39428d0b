//! No text stops a question of an editor's, each answer lies within the text, and formatting does not
//! change what a layout packs to.

#![no_main]

use std::path::Path;

use dzx_core::{Schemas, ide, text};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (schemas, path, whole) = (Schemas::builtin(), Path::new("untitled:a"), text::decode(bytes));
    let pack = |text: &str| text::pack("input", text, schemas).ok().map(|it| it.bytes);
    let seed = bytes.iter().fold(0_usize, |sum, &byte| sum.wrapping_mul(31) ^ usize::from(byte));
    let at = whole.floor_char_boundary(seed % (whole.len() + 1));
    let cut = [&whole[..at], &whole[whole.floor_char_boundary(at + seed % 7)..]].concat();

    let mut workspace = ide::Workspace::new(schemas);
    for text in [&*whole, &cut] {
        workspace.set_text(path, text.into());
        let problems = workspace.diagnostics(path);
        let Some(source) = workspace.source(path) else { continue };
        let spans = ide::complete(&source, at).map(|it| it.span).into_iter();
        let mut spans = spans.chain(ide::hover(&source, at).map(|it| it.span));
        assert!(spans.all(|span| text.get(span).is_some()));
        ide::fixes(&source, at..at, &problems);
        ide::references(&source, at, true);
        ide::hints(&source, 0..text.len());
        ide::outline(&source);
        ide::colors(&source);
        if let Some(edit) = ide::format(&source, "\t") {
            let mut formatted = text.to_owned();
            formatted.replace_range(edit.old.span, &edit.new);
            assert!(pack(text).is_none_or(|bytes| pack(&formatted) == Some(bytes)));
        }
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], len: usize, max_len: usize, seed: u32| {
    dzx_fuzz::mutate_text(data, len, max_len, seed)
});
