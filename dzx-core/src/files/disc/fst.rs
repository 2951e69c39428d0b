//! The table of a disc's files.

use encoding_rs::SHIFT_JIS;

use crate::diagnostic::Cause;

/// The size of a record: a flag and a name's offset, then two words.
const RECORD: usize = 12;
const FOLDER: u32 = 1 << 24;

/// A file in the table.
#[cfg(feature = "disc")]
#[derive(Debug)]
pub(super) struct Entry {
    pub path: String,
    /// Where its offset and size are, from the start of the table.
    pub words_at: u64,
    pub offset: u64,
    pub size: u64,
}

/// Lists the files. `unit` is what offsets count: 4 bytes on Wii, else 1.
#[cfg(feature = "disc")]
pub(super) fn read(table: &[u8], unit: u64) -> Result<Vec<Entry>, Cause> {
    use super::word;
    /// Far above any real path; it keeps the listing proportional to the table.
    const LONGEST_PATH: usize = 512;

    let damaged = |what: &str| super::damaged(format!("its file table {what}"));
    let size = word(table, 8).and_then(|count| usize::try_from(count * RECORD as u64).ok());
    let split = size.and_then(|size| table.split_at_checked(size));
    let (records, names) = split.ok_or_else(|| damaged("is shorter than its count of files"))?;

    let mut entries = Vec::new();
    // The folders that the record is in: where each ends, and its path.
    let mut folders: Vec<(u64, String)> = Vec::new();
    for (index, record) in (0..).zip(records.chunks_exact(RECORD)).skip(1) {
        let [head, offset, size] = [0, 4, 8].map(|at| word(record, at).unwrap_or_default());
        while folders.pop_if(|(end, _)| *end <= index).is_some() {}
        let name = names.get((head % u64::from(FOLDER)) as usize..).unwrap_or_default();
        let end = name.iter().take(LONGEST_PATH).position(|&byte| byte == 0);
        let name = &name[..end.ok_or_else(|| damaged("has a name with no end"))?];
        let (name, _) = SHIFT_JIS.decode_without_bom_handling(name);
        let path = [folders.last().map_or("", |(_, path)| path), &name].concat();
        if path.len() > LONGEST_PATH {
            return Err(damaged(&format!("has a path of more than {LONGEST_PATH} bytes")));
        } else if head >= u64::from(FOLDER) {
            folders.push((size, path + "/"));
        } else {
            entries.push(Entry {
                path,
                words_at: index * RECORD as u64 + 4,
                offset: offset * unit,
                size,
            });
        }
    }
    Ok(entries)
}

/// Makes a GameCube table from paths, offsets and sizes. A folder's files must be adjacent.
pub(super) fn write<'a>(
    files: impl Iterator<Item = (&'a str, u64, u64)>,
) -> Result<Vec<u8>, Cause> {
    let mut records = vec![[FOLDER, 0, 0]];
    let mut names = Vec::new();
    let mut add_name = |name: &str| {
        let (bytes, _, unmappable) = SHIFT_JIS.encode(name);
        if unmappable {
            return Err(Cause::refused(format!(
                "a disc cannot hold the name {name:?}; rename that file"
            )));
        }
        let offset = names.len() as u32;
        names.extend(bytes.iter().chain(&[0]));
        Ok(offset)
    };
    // The folders that the last file was in: each one's name and record.
    let mut open: Vec<(&str, usize)> = Vec::new();
    for (path, offset, size) in files {
        let mut folders: Vec<_> = path.split('/').collect();
        let name = folders.pop().unwrap_or_default();
        let shared = open.iter().zip(&folders).take_while(|(open, name)| open.0 == **name).count();
        open.truncate(shared);
        for folder in &folders[shared..] {
            let parent = open.last().map_or(0, |(_, record)| *record as u32);
            open.push((folder, records.len()));
            records.push([FOLDER | add_name(folder)?, parent, 0]);
        }
        records.push([add_name(name)?, offset as u32, size as u32]);
        for record in open.iter().map(|(_, record)| *record) {
            records[record][2] = records.len() as u32;
        }
    }
    records[0][2] = records.len() as u32;
    let mut table = Vec::with_capacity(records.len() * RECORD + names.len());
    table.extend(records.iter().flatten().flat_map(|word| word.to_be_bytes()).chain(names));
    Ok(table)
}
