//! The table of a disc's files.

use encoding_rs::SHIFT_JIS;

use super::{LONGEST_PATH, word};
use crate::{container::fst::NODE_LEN, diagnostic::Cause};

const FOLDER: u32 = 1 << 24;

/// A file in the table.
#[derive(Debug)]
pub(super) struct Entry {
    pub path: String,
    /// Where its record is, from the start of the table.
    pub record: usize,
    pub offset: u64,
    pub size: u64,
}

/// Lists the files. `unit` is what offsets count: 4 bytes on Wii, else 1.
pub(super) fn read(table: &[u8], unit: u64) -> Result<Vec<Entry>, Cause> {
    let damaged = |what: &str| super::damaged(format!("its file table {what}"));
    let size = word(table, 8).and_then(|count| usize::try_from(count * NODE_LEN as u64).ok());
    let split = size.and_then(|size| table.split_at_checked(size));
    let (records, names) = split.ok_or_else(|| damaged("is shorter than its count of files"))?;

    let mut entries = Vec::new();
    // The folders that the record is in: where each ends, and its path.
    let mut folders: Vec<(u64, String)> = Vec::new();
    for (index, record) in (0..).zip(records.chunks_exact(NODE_LEN)).skip(1) {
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
                record: index as usize * NODE_LEN,
                offset: offset * unit,
                size,
            });
        }
    }
    Ok(entries)
}
