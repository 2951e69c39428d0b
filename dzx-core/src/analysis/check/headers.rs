//! What can be wrong with a file's headers.

use std::collections::HashSet;

use super::{catalog::HeaderFault, file::File, finding::Unchecked, run::Run};
use crate::{
    diagnostic::suggest,
    model::{
        layout::Chunk,
        schema::{Framing, List, Storage},
    },
};

pub fn headers(run: &mut Run, file: &File, fault: HeaderFault) {
    for (place, chunk) in file.layout.chunks().iter().enumerate() {
        if let Some(message) = describe(file, place, chunk, fault) {
            run.report(file.in_chunk(place), message);
        }
    }
}

fn describe(file: &File, place: usize, chunk: &Chunk, fault: HeaderFault) -> Option<String> {
    let (header, magic) = (&file.headers[place], chunk.magic());
    let is_used = header.is_read && header.count > 0;
    let is_null =
        || file.layout.schema().about().framing == Framing::Dzx && chunk.notes.offset == Some(0);
    let end = || {
        header.body.start
            + header.count.saturating_mul(chunk.usual_record().map_or(0, |it| it.size()))
    };
    match fault {
        HeaderFault::Unknown if chunk.schema().is_none() => {
            let help = file.layout.schema().magic_hint(&magic.to_string());
            Some(format!("the game has no chunk {magic}{}", suggest::tail(&help)))
        }
        HeaderFault::Repeated if header.is_repeat => Some(format!("there is an earlier {magic}")),
        HeaderFault::Unread if chunk.schema().is_some() && !header.is_read && !header.is_repeat => {
            Some(format!(
                "the game does not read {magic} from a {} file",
                file.layout.kind()?.to_string().to_lowercase()
            ))
        }
        HeaderFault::Misaligned if is_used && header.body.start % 4 != 0 => Some(format!(
            "{magic} starts at {:#X}, which is not a multiple of 4",
            header.body.start
        )),
        HeaderFault::Null if is_used && is_null() => {
            Some(format!("{magic} has a count of {} and the offset 0", header.count))
        }
        HeaderFault::PastEnd if is_used && chunk.overruns() && !is_null() && end() > file.size => {
            Some(format!(
                "the count of {magic} is {}, which needs {} bytes more than the file has",
                header.count,
                end() - file.size
            ))
        }
        HeaderFault::Overrun if is_used && chunk.overruns() => Some(format!(
            "the count of {magic} is {}, which runs into what follows it",
            header.count
        )),
        HeaderFault::BadPointer if is_used && chunk.storage() == Storage::Pointed => {
            let (body, record, mut seen) = (chunk.hex()?.1, chunk.usual_record()?, HashSet::new());
            let offsets = body
                .as_chunks()
                .0
                .iter()
                .take(header.count)
                .map(|it| u32::from_be_bytes(*it) as usize);
            offsets.enumerate().find_map(|(index, offset)| {
                let entry = offset
                    .checked_sub(header.body.start)
                    .and_then(|start| body.get(start..)?.get(..record.size()));
                let ends = |entry, list: &List| {
                    list.offset.get(entry) + list.count.get(entry) * list.record().size() as i64
                };
                let is_wild = entry.is_some_and(|entry| {
                    record.lists().iter().any(|list| ends(entry, list) > file.size as i64)
                });
                if is_wild || offset.saturating_add(record.size()) > file.size {
                    return Some(format!("entry {index} of {magic} points outside the file"));
                }
                (!seen.insert(offset))
                    .then(|| format!("entry {index} of {magic} has the offset of an earlier one"))
            })
        }
        _ => None,
    }
}

/// What no rule can see in this file.
pub fn blind_spots(file: &File) -> impl Iterator<Item = Unchecked> {
    let is_opaque =
        |(place, chunk): &(usize, &Chunk)| chunk.hex().is_some() && file.headers[*place].count > 0;
    let opaque = file
        .chunks()
        .filter(is_opaque)
        .map(|(_, chunk)| format!("the entries of {}: the chunk is kept as bytes", chunk.magic()));
    let kind = file.layout.kind().is_none().then(|| {
        "which chunks the file needs: it cannot be told whether it is a stage or a room".to_owned()
    });
    opaque.chain(kind).map(|what| Unchecked::new(file, what))
}
