//! GameCube and Wii disc images.

use std::{collections::BTreeMap, ops::Range};

use super::archive::{padded, set_word, word};

/// Where the file table is, and where the files start.
pub const TABLE: usize = 0x2700;
const DATA: usize = 0x8000;
/// What lies between files. It is not zero on a retail disc either.
const FILLER: u8 = 0xA5;

/// `boot.bin`, `bi2.bin`, `apploader.img` and `main.dol`, with the offset of each.
pub fn system_files(id: &str, is_wii: bool) -> [(&'static str, usize, Vec<u8>); 4] {
    let mut boot = vec![0; 0x440];
    boot[..6].copy_from_slice(id.as_bytes());
    let (at, magic) = if is_wii { (0x18, 0x5D1C_9EA3) } else { (0x1C, 0xC233_9F3D) };
    set_word(&mut boot, at, magic);
    let mut apploader = vec![0x11; 0x40];
    set_word(&mut apploader, 0x14, 0x20);
    set_word(&mut apploader, 0x18, 0);
    let mut program = [vec![0; 0x100], vec![0x22; 0x20]].concat();
    set_word(&mut program, 0, 0x100);
    set_word(&mut program, 0x90, 0x20);
    [
        ("boot.bin", 0, boot),
        ("bi2.bin", 0x440, vec![0; 0x2000]),
        ("apploader.img", 0x2440, apploader),
        ("main.dol", 0x2500, program),
    ]
}

/// A trimmed GameCube image whose files lie in the order given, with no gaps.
/// In a name, `§` stands for the Shift-JIS bytes of `海`.
pub fn gamecube(id: &str, files: &[(&str, &[u8])]) -> Vec<u8> {
    volume(id, files, false)
}

/// A Wii image whose one partition has neither hashes nor encryption, as on a development disc.
pub fn wii(id: &str, files: &[(&str, &[u8])]) -> Vec<u8> {
    const PARTITION: usize = 0x50000;
    const CONTENT: usize = 0x20000;
    let content = volume(id, files, true);
    let mut image = vec![0; PARTITION + CONTENT];
    image[..0x100].copy_from_slice(&content[..0x100]);
    image[0x60..0x62].fill(1);
    for (at, value) in [(0x40000, 1), (0x40004, 0x40020 / 4), (0x40020, PARTITION / 4)] {
        set_word(&mut image, at, value);
    }
    let issuer = b"Root-CA00000001-XS00000003";
    image[PARTITION + 0x140..][..issuer.len()].copy_from_slice(issuer);
    set_word(&mut image, PARTITION + 0x2B8, CONTENT / 4);
    set_word(&mut image, PARTITION + 0x2BC, content.len() / 4);
    [image, content].concat()
}

#[derive(Default)]
struct Folder<'a> {
    folders: BTreeMap<&'a str, Folder<'a>>,
    files: Vec<(&'a str, usize, usize)>,
}

impl Folder<'_> {
    fn list(&self, own: usize, records: &mut Vec<[usize; 3]>, names: &mut Vec<u8>) {
        let name = |names: &mut Vec<u8>, name: &str| {
            let offset = names.len();
            names.extend(
                name.split('§').map(str::as_bytes).collect::<Vec<_>>().join(&b"\x8A\x43"[..]),
            );
            names.push(0);
            offset
        };
        for (folder_name, folder) in &self.folders {
            records.push([1 << 24 | name(names, folder_name), own, 0]);
            folder.list(records.len() - 1, records, names);
        }
        for &(file_name, offset, size) in &self.files {
            records.push([name(names, file_name), offset, size]);
        }
        records[own][2] = records.len();
    }
}

fn volume(id: &str, files: &[(&str, &[u8])], is_wii: bool) -> Vec<u8> {
    let unit = if is_wii { 4 } else { 1 };
    let (mut image, mut root) = (vec![FILLER; DATA], Folder::default());
    for (path, bytes) in files {
        let mut names: Vec<_> = path.split('/').collect();
        let name = names.pop().unwrap();
        let folder = names
            .into_iter()
            .fold(&mut root, |folder, name| folder.folders.entry(name).or_default());
        folder.files.push((name, image.len() / unit, bytes.len()));
        image.extend(padded(bytes.to_vec(), 32));
    }
    let (mut records, mut names) = (vec![[1 << 24, 0, 0]], Vec::new());
    root.list(0, &mut records, &mut names);
    let words = records.iter().flatten().flat_map(|&word| (word as u32).to_be_bytes());
    let table = padded(words.chain(names).collect(), 4);
    for (_, at, bytes) in
        system_files(id, is_wii).into_iter().chain([("fst.bin", TABLE, table.clone())])
    {
        image[at..at + bytes.len()].copy_from_slice(&bytes);
    }
    for (place, value) in [0x2500, TABLE, table.len(), table.len()].into_iter().enumerate() {
        set_word(&mut image, 0x420 + 4 * place, value / unit);
    }
    image.resize(image.len().next_multiple_of(0x8000), FILLER);
    image
}

/// Each file of a GameCube image: where its record is, and where its bytes are.
pub fn extents(image: &[u8]) -> BTreeMap<String, (usize, Range<usize>)> {
    let table = word(image, 0x424);
    let count = word(image, table + 8);
    let (mut files, mut folders) = (BTreeMap::new(), vec![(count, String::new())]);
    for index in 1..count {
        let record = table + 12 * index;
        let [head, offset, size] = [0, 4, 8].map(|at| word(image, record + at));
        folders.retain(|folder| folder.0 > index);
        let name = image[table + 12 * count + (head & 0xFF_FFFF)..]
            .split(|&byte| byte == 0)
            .next()
            .unwrap();
        let path =
            format!("{}{}", folders.last().unwrap().1, name.escape_ascii()).replace("\\x8aC", "§");
        if head >> 24 == 1 {
            folders.push((size, path + "/"));
        } else {
            files.insert(path, (record, offset..offset + size));
        }
    }
    files
}

/// The files of a GameCube image.
pub fn read_gamecube(image: &[u8]) -> BTreeMap<String, Vec<u8>> {
    extents(image).into_iter().map(|(path, (_, bytes))| (path, image[bytes].to_vec())).collect()
}

/// The image in another format, as nod writes it.
pub fn converted(
    image: &[u8],
    format: nod::common::Format,
    compression: nod::common::Compression,
) -> Vec<u8> {
    use nod::{read, write};
    let disc =
        read::DiscReader::new_stream(Box::new(image.to_vec()), &read::DiscOptions::default());
    let options = write::FormatOptions { compression, ..write::FormatOptions::new(format) };
    let mut out = Vec::new();
    let writer = write::DiscWriter::new(disc.unwrap(), &options).unwrap();
    let end = writer.process(
        |data, _, _| {
            out.extend_from_slice(&data);
            Ok(())
        },
        &write::ProcessOptions::default(),
    );
    let header = end.unwrap().header;
    out[..header.len()].copy_from_slice(&header);
    out
}

/// A small image as CISO: a map of the blocks present, then those blocks.
pub fn ciso(image: &[u8]) -> Vec<u8> {
    const BLOCK: usize = 2 << 20;
    let map = vec![1; image.len().div_ceil(BLOCK)];
    let header = padded([&b"CISO"[..], &(BLOCK as u32).to_le_bytes(), &map].concat(), 0x8000);
    [header, padded(image.to_vec(), BLOCK)].concat()
}

/// An image of one block as WBFS: a block of tables, then the image.
pub fn wbfs(image: &[u8]) -> Vec<u8> {
    const BLOCK: usize = 2 << 20;
    let mut tables = padded(b"WBFS\0\0\0\0\x09\x15\x01\0\x01".to_vec(), BLOCK);
    set_word(&mut tables, 4, 2 * BLOCK / 0x200);
    tables[0x200..0x300].copy_from_slice(&image[..0x100]);
    tables[0x301] = 1;
    [tables, padded(image.to_vec(), BLOCK)].concat()
}
