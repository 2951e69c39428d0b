//! Replacing a layout on any GameCube image that opens changes that layout alone.

#![no_main]

use dzx_core::{Project, project::Destination};
use dzx_fuzz::open_as_file;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Packed images and Wii partitions are decoded by nod.
    if bytes.get(0x18..0x20) != Some(b"\0\0\0\0\xC2\x33\x9F\x3D") || bytes[0] != b'G' {
        return;
    }
    let Some((source, folder)) = open_as_file(bytes) else { return };
    let documents = source.load().documents;
    let choice: usize = bytes.iter().map(|&byte| usize::from(byte)).sum();
    let Some(index) = choice.checked_rem(documents.len()) else { return };
    let edited = [&documents[index].original[..], &vec![0; choice / 8 % 99]].concat();
    let output = folder.path().join("output.iso");
    let (change, to) = (documents[index].replace(&*edited), Destination::Path(output.clone()));
    if source.write(&[change], &to, &Default::default()).is_err() {
        return;
    }

    let mut expected = contents(&source);
    let path = documents[index].location.tree_path();
    expected.iter_mut().find(|layout| layout.0 == path).unwrap().1 = edited;
    let found = contents(&Project::open(output).expect("the written image opens"));
    assert!(expected.iter().all(|layout| found.contains(layout)), "replacing {path}");
});

fn contents(source: &Project) -> Vec<(String, Vec<u8>)> {
    let read = source.scan(|found| Ok((found.location().tree_path().into(), found.bytes().into())));
    read.into_iter().flatten().collect()
}
