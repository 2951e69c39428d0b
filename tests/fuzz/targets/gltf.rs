//! Any glTF becomes collision that can be read, or is refused with a message that can be printed.

#![no_main]

use dzx_core::{Project, convert};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("room.glb");
    std::fs::write(&path, bytes).unwrap();
    for name in ["room.dzb", "room.kcl"] {
        match convert::plan_packed_gltf(
            &path,
            &folder.path().join(name),
            Default::default(),
            Some(0),
        ) {
            Ok(plan) => {
                let built = plan.files().next().and_then(|file| file.1).unwrap();
                Project::from_bytes(name, built.to_vec(), Default::default()).single().unwrap();
            }
            Err(error) => dzx_fuzz::assert_printable(&error),
        }
    }
});
