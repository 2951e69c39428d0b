//! What can be wrong with a file's headers.

use std::collections::HashSet;

use super::{
    catalog::HeaderFault,
    file::{ChunkHeader, File},
    run::Run,
};
use crate::{
    diagnostic::suggest,
    model::{
        layout::Chunk,
        schema::{Framing, List, Storage},
    },
};

pub fn headers(run: &mut Run, fault: HeaderFault) {
    let file = run.file;
    for (index, chunk) in file.layout.chunks().iter().enumerate() {
        if let Some(message) = describe(file, &file.headers[index], chunk, fault) {
            run.report(file.at_chunk(index), message);
        }
    }
}

fn describe(
    file: &File,
    header: &ChunkHeader,
    chunk: &Chunk,
    fault: HeaderFault,
) -> Option<String> {
    let (&ChunkHeader { count, start, is_read, is_repeat }, magic) = (header, chunk.magic());
    let is_null =
        || file.layout.schema().about().framing == Framing::Dzx && chunk.notes.offset == Some(0);
    Some(match fault {
        HeaderFault::Unknown if chunk.schema().is_none() => {
            let help = file.layout.schema().magic_hint(&magic.to_string());
            format!("the game has no chunk {magic}{}", suggest::tail(&help))
        }
        HeaderFault::Repeated if is_repeat => format!("there is an earlier {magic}"),
        HeaderFault::Unread if chunk.schema().is_some() && !is_read && !is_repeat => {
            let kind = file.layout.kind()?.to_string().to_lowercase();
            format!("the game does not read {magic} from a {kind} file")
        }
        // The other faults matter only where the game reads entries.
        _ if !is_read || count == 0 => return None,
        HeaderFault::Misaligned if start % 4 != 0 => {
            format!("{magic} starts at {start:#X}, which is not a multiple of 4")
        }
        HeaderFault::Null if is_null() => {
            format!("{magic} has a count of {count} and the offset 0")
        }
        HeaderFault::PastEnd if chunk.overruns() && !is_null() => {
            let end = start + count.saturating_mul(chunk.usual_record().map_or(0, |it| it.size()));
            let excess = end.checked_sub(file.size).filter(|&excess| excess > 0)?;
            format!(
                "the count of {magic} is {count}, which needs {excess} bytes more than the file has"
            )
        }
        HeaderFault::Overrun if chunk.overruns() => {
            format!("the count of {magic} is {count}, which runs into what follows it")
        }
        HeaderFault::BadPointer if chunk.storage() == Storage::Pointed => {
            bad_pointer(file, header, chunk)?
        }
        _ => return None,
    })
}

/// The first wrong offset in a chunk that starts with the offset of each entry.
fn bad_pointer(file: &File, header: &ChunkHeader, chunk: &Chunk) -> Option<String> {
    let (body, record, magic) = (chunk.hex()?.1, chunk.usual_record()?, chunk.magic());
    let end_of = |entry, list: &List| {
        list.offset.get(entry) + list.count.get(entry) * list.record().size() as i64
    };
    let has_wild_list =
        |entry| record.lists().iter().any(|it| end_of(entry, it) > file.size as i64);
    let mut seen = HashSet::new();
    for (index, &offset) in body.as_chunks().0.iter().take(header.count).enumerate() {
        let offset = u32::from_be_bytes(offset) as usize;
        let entry =
            offset.checked_sub(header.start).and_then(|at| body.get(at..)?.get(..record.size()));
        if entry.is_some_and(has_wild_list) || offset.saturating_add(record.size()) > file.size {
            return Some(format!("entry {index} of {magic} points outside the file"));
        } else if !seen.insert(offset) {
            return Some(format!("entry {index} of {magic} has the offset of an earlier one"));
        }
    }
    None
}

/// What no rule can see in this file.
pub fn blind_spots(file: &File) -> impl Iterator<Item = String> {
    let opaque = file.chunks().filter(|(spot, chunk)| chunk.hex().is_some() && spot.count() > 0);
    let kind = file.layout.kind().is_none().then(|| {
        "which chunks the file needs: it cannot be told whether it is a stage or a room".to_owned()
    });
    opaque
        .map(|it| format!("the entries of {}: the chunk is kept as bytes", it.1.magic()))
        .chain(kind)
}
