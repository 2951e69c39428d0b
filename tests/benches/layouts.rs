//! The library on one thread, with its input in memory: three whole games and two crowded rooms.

use std::{collections::HashMap, hint::black_box, sync::LazyLock};

use divan::{Bencher, counter::BytesCount};
use dzx_core::{Layout, Project, Schemas, binary, text, verify};

const INPUTS: [&str; 5] = [
    "wind-waker-loose",
    "twilight-princess-loose",
    "skyward-sword-loose",
    "large/10000-actors.dzr",
    "large/100000-actors.dzr",
];

/// One layout, in each of its forms.
struct File {
    bytes: Vec<u8>,
    options: binary::Options,
    layout: Layout,
    text: String,
}

static FILES: LazyLock<HashMap<&str, Vec<File>>> = LazyLock::new(|| {
    let read = |name| {
        let files = Project::open(crate::corpus().path(name)).unwrap().scan(|found| {
            let layout = found.read()?;
            let text = text::write(&layout, &text::Options::default());
            Ok(File { bytes: found.bytes().into(), options: found.read_options(), layout, text })
        });
        (name, files.into_iter().map(Result::unwrap).collect())
    };
    INPUTS.map(read).into()
});

/// Times `work` on every layout of an input. Throughput is in bytes of binary layout.
fn each(bencher: Bencher, input: &str, work: impl Fn(&File) + Sync) {
    let files = &FILES[input];
    assert!(!files.is_empty(), "{input} holds no layouts");
    let size: usize = files.iter().map(|file| file.bytes.len()).sum();
    bencher.counter(BytesCount::new(size)).bench(|| black_box(files).iter().for_each(&work));
}

#[divan::bench(args = INPUTS)]
fn load_and_save(bencher: Bencher, input: &str) {
    each(bencher, input, |file| {
        let layout = binary::read(&file.bytes, &file.options).unwrap();
        assert!(binary::write(&layout).unwrap() == file.bytes);
    });
}

#[divan::bench(args = INPUTS)]
fn dump(bencher: Bencher, input: &str) {
    each(bencher, input, |file| {
        black_box(text::write(&file.layout, &text::Options::default()));
    });
}

#[divan::bench(args = INPUTS)]
fn pack(bencher: Bencher, input: &str) {
    each(bencher, input, |file| {
        assert!(text::pack(input, &file.text, Schemas::builtin()).unwrap().bytes == file.bytes);
    });
}

#[divan::bench(args = INPUTS)]
fn through_text(bencher: Bencher, input: &str) {
    each(bencher, input, |file| {
        let layout = binary::read(&file.bytes, &file.options).unwrap();
        let options = text::Options::default();
        let difference = verify::round_trip(&layout, &file.bytes, Schemas::builtin(), &options);
        assert_eq!(difference.unwrap(), None);
    });
}
