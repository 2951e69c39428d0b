//! Any stream that decodes does so as a second decoder says, before and after an edit.

#![no_main]

use dzx_core::container::{Archive, decompress};
use dzx_fuzz::build;

/// Larger contents only slow the search.
const MAX_SIZE: usize = 1 << 17;
const FIRST_FLAGS_AT: usize = 0x64;

libfuzzer_sys::fuzz_target!(|stream: &[u8]| {
    let Some(data) = decompress(stream).ok().filter(|data| data.len() <= MAX_SIZE) else { return };
    // Decoders ignore what follows a stream, so its last bytes can choose the edit.
    let [.., high, low, removed, added] = *stream else { return };
    let at = usize::from(u16::from_be_bytes([high, low])) % (data.len() + 1);
    let kept = &data[data.len().min(at + usize::from(removed))..];
    let edited = [&data[..at], &stream[..stream.len().min(added.into())], kept].concat();

    // The second decoder also refuses a Yay0 table that is unaligned, or misplaced and never read.
    if stream.starts_with(b"Yay0") && crunch64::yay0::decompress(stream).is_err() {
        return;
    }
    if stream.starts_with(b"Ya") {
        assert!(build::expanded(stream) == data);
        let kind = if stream.starts_with(b"Yaz0") { build::YAZ0 } else { build::YAY0 };
        let mut archive = build::rarc(&[("member", stream)]);
        archive[FIRST_FLAGS_AT] |= kind;
        let changed = Archive::open(archive).unwrap().replace(&[(0, &edited)]).unwrap();
        assert!(build::read_rarc(&changed)[0].1 == edited);
    } else {
        // LZ11 only ever wraps a whole archive.
        let archive = build::lz11(&build::u8_archive(&[("member", &data)]));
        let changed = Archive::open(archive).unwrap().replace(&[(0, &edited)]).unwrap();
        assert!(build::read_u8(&build::expanded(&changed))[0].1 == edited);
    }
});
