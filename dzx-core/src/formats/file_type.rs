//! Says what a file is when it is no layout, so that it is not called a damaged one.

/// What it is, its extensions, and the bytes that it can start with.
type FileType = (&'static str, &'static [&'static str], &'static [&'static [u8]]);

const TYPES: &[FileType] = &[
    (
        "a Git LFS pointer (`git lfs pull` fetches the file itself)",
        &[],
        &[b"version https://git-lfs"],
    ),
    (DZB, &["dzb"], &[]),
    (KCL, &["kcl"], &[]),
    ("a table of collision surfaces (PLC)", &["plc"], &[b"SPLC"]),
    (EVENT_LIST, &["event_list.dat"], &[]),
    ("an Ocarina of Time object", &["zobj"], &[]),
    ("an Ocarina of Time actor's code", &["zovl"], &[]),
    (
        "a model",
        &["bdl", "bmd", "brres", "obj", "dae", "fbx", "glb", "gltf", "blend"],
        &[b"J3D2", b"bres", b"glTF", b"Kaydara FBX", b"BLENDER"],
    ),
    ("an animation", &["bck", "brk", "btk", "btp", "bpk"], &[b"J3D1"]),
    (
        "an image",
        &["bti", "tpl", "png", "jpg", "jpeg", "gif", "bmp", "dds", "tga", "svg"],
        &[b"\x89PNG", b"\xFF\xD8\xFF", b"GIF8", b"DDS ", b"\x00\x20\xAF\x30"],
    ),
    ("a file of messages", &["bmg", "msbt", "msbf"], &[b"MESG", b"MsgStdBn", b"MsgFlwBn"]),
    ("a cutscene", &["stb"], &[b"STB\0"]),
    ("a bank of particles", &["jpc"], &[b"JPAC"]),
    ("a program", &["dol", "rel", "elf", "exe", "rpx"], &[b"\x7FELF", b"MZ"]),
    (
        "a compressed folder (unpack it first)",
        &["zip", "7z", "rar"],
        &[b"PK\x03\x04", b"7z\xBC", b"Rar!"],
    ),
    ("an archive", &[], &[b"RARC", b"Yaz0", b"Yay0", b"SARC", b"\x55\xAA\x38\x2D"]),
    ("a PDF document", &["pdf"], &[b"%PDF"]),
    (C_SOURCE, &["c", "h", "cpp"], &[b"#include"]),
];

const DZB: &str = "collision (DZB)";
const KCL: &str = "collision (KCL)";
const EVENT_LIST: &str = "an event list";
const C_SOURCE: &str = "C source (build it, and give dzx the result)";

/// What the file at `path` is, going by the end of its name.
pub(crate) fn by_name(path: &str) -> Option<&'static str> {
    let path = path.to_ascii_lowercase();
    let has = |end: &&str| {
        path.strip_suffix(end).is_some_and(|rest| rest.ends_with('.') || end.contains('.'))
    };
    TYPES.iter().find(|known| known.1.iter().any(has)).map(|known| known.0)
}

/// Whether these bytes start as every tool starts an event list: the events, and then the actors.
pub(crate) fn is_event_list(bytes: &[u8]) -> bool {
    let Some(head) = bytes.as_chunks().0.first_chunk() else { return false };
    let [start, events, actors] = head.map(|word| u64::from(u32::from_be_bytes(word)));
    start == 0x40 && actors == start + 0xB0 * events
}

/// What these bytes are. They could not be read as a layout.
pub(crate) fn by_content(bytes: &[u8]) -> Option<&'static str> {
    let signed = TYPES.iter().find(|known| known.2.iter().any(|magic| bytes.starts_with(magic)));
    signed.map(|known| known.0).or_else(|| {
        let head = &bytes[..bytes.len().min(512)];
        let word = |index| Some(u64::from(u32::from_be_bytes(*head.as_chunks().0.get(index)?)));
        let is_text = |byte: &u8| matches!(byte, b'\t' | b'\n' | b'\r' | b' '..=0xF4);
        // These have no magic, but start with the offset of what follows their header. A layout's
        // second word is four letters.
        match [word(0)?, word(1)?, word(2)?] {
            _ if is_event_list(bytes) => Some(EVENT_LIST),
            [0x38 | 0x3C, normals, prisms] if normals.max(prisms) <= bytes.len() as u64 => {
                Some(KCL)
            }
            [_, 0x34, _] => Some(DZB),
            _ if !head.iter().all(is_text) => None,
            _ if memchr::memmem::find(head, b"#include").is_some() => Some(C_SOURCE),
            _ => Some("text"),
        }
    })
}
