//! Replacing or adding a member of any archive that opens changes that member alone.

#![no_main]

use dzx_core::container::{Archive, MemberEdit, edit};

/// Larger contents only slow the search.
const MAX_SIZE: usize = 1 << 20;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(archive) = Archive::open(bytes) else { return };
    if archive.decoded_len() > MAX_SIZE || archive.members().is_empty() {
        return;
    }
    let choice: usize = bytes.iter().map(|&byte| usize::from(byte)).sum();
    let (mut expected, index) = (contents(&archive), choice % archive.members().len());
    let Some(member) = &mut expected[index] else { return };
    assert_eq!(archive.replace(&[(index, member)]).unwrap(), bytes, "no edit, no change");

    let path = ["res/Stage/A/Room0.arc", "res/Object/A.arc", "A.arc"][choice % 3];
    let added = MemberEdit { path: "dzb/added by the fuzzer", bytes: Some(b"new") };
    if let Ok(grown) = edit(Some(bytes), path, None, &[added]) {
        let grown = contents(&Archive::open(grown).expect("the grown archive opens"));
        assert!(contents(&archive).iter().all(|member| grown.contains(member)));
        assert!(grown.contains(&Some(b"new".to_vec())));
    }

    let len = [0, member.len() / 2, member.len(), member.len() + choice % 97][choice / 7 % 4];
    member.resize(len, 0xA5);
    member.iter_mut().skip(choice % 61).take(1).for_each(|byte| *byte ^= 1);
    let Ok(changed) = archive.replace(&[(index, member)]) else { return };
    let again = Archive::open(changed).expect("the changed archive opens");
    assert_eq!(again.members(), archive.members());
    assert!(contents(&again) == expected, "replacing member {index} with {len} bytes");
});

fn contents(archive: &Archive) -> Vec<Option<Vec<u8>>> {
    (0..archive.members().len()).map(|index| Some(archive.read(index).ok()?.into_owned())).collect()
}
