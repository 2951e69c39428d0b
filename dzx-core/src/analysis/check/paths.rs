//! Paths, their points and what follows them.

use super::{
    catalog::{PathFault, PointFault},
    file::Spot,
    run::Run,
    select::Select,
};
use crate::model::{
    layout::{Chunk, Entry, Table},
    schema::List,
};

/// The lists whose items are in another chunk, each with its first item there and its length.
fn pooled(chunk: &Chunk, entry: Entry) -> impl Iterator<Item = (&'static List, usize, usize)> {
    let lists = chunk.usual_record().into_iter().flat_map(|record| record.lists());
    lists.filter(move |list| list.pool.is_some() && list.applies(entry.bytes())).map(move |list| {
        if !chunk.is_flat() {
            return (list, 0, entry.list(list.name()).map_or(0, Table::len));
        }
        // A negative pointer is outside any chunk.
        let (count, offset) = list.pointer(entry.bytes()).unwrap_or((1, usize::MAX / 2));
        (list, offset.div_ceil(list.record().size()), count)
    })
}

fn next(path: Entry) -> Option<usize> {
    path.number_unless_none(path.find("next")?)?.try_into().ok()
}

/// Whether following `next` from each path goes on for ever.
fn endless(paths: &Table) -> Vec<bool> {
    let mut verdicts = vec![None; paths.len()];
    for start in 0..paths.len() {
        let (mut walked, mut at) = (Vec::new(), Some(start));
        let verdict = loop {
            let Some((index, path)) = at.and_then(|index| Some((index, paths.entry(index).ok()?)))
            else {
                break false;
            };
            if let Some(known) = verdicts[index] {
                break known;
            }
            // Meeting this mark again closes a loop.
            verdicts[index] = Some(true);
            walked.push(index);
            at = next(path);
        };
        walked.into_iter().for_each(|index| verdicts[index] = Some(verdict));
    }
    verdicts.into_iter().flatten().collect()
}

pub fn points(run: &mut Run, fault: PointFault) {
    let has_pool = |chunk: &Chunk| chunk.usual_record().is_some_and(|it| it.flat().is_some());
    for (table, chunk) in run.file.chunks().filter(|(_, chunk)| has_pool(chunk)) {
        let has_points = chunk.entries().any(|path| path.lists().any(|list| !list.1.is_empty()));
        for (spot, entry) in table.entries() {
            for (list, first, count) in pooled(chunk, entry) {
                let Some(magic) = list.pool else { continue };
                let pool = run.file.chunks().find(|(_, pool)| pool.magic() == magic);
                match (fault, pool.map(|(pool, _)| pool.count())) {
                    // Packing adds the chunk for points that are written under their path.
                    (PointFault::NoChunk, None) if chunk.is_flat() || !has_points => {
                        let own = chunk.magic();
                        run.report(table, format!("there are paths in {own}, but no {magic}"));
                    }
                    (PointFault::Outside, Some(held))
                        if chunk.is_flat() && first + count > held =>
                    {
                        let message =
                            format!("its {count} points start at {first}, and {magic} has {held}");
                        run.report(spot, message);
                    }
                    _ => {}
                }
            }
        }
    }
}

pub fn follows(run: &mut Run, of: &Select, fault: &PathFault) {
    let mut loops = None;
    for (spot, referral) in run.file.referrals("path").filter(|(spot, _)| of.has(*spot)) {
        let chunk = run.file.chunk(referral.reference.role.target.chunks()).and_then(Spot::chunk);
        let Some((chunk, paths)) = chunk.zip(chunk.and_then(Chunk::table)) else { continue };
        let index = referral.number as usize;
        let Ok(path) = paths.entry(index) else { continue };
        let problem = match (fault, next(path)) {
            (PathFault::Loops, _) if loops.get_or_insert_with(|| endless(paths))[index] => {
                "whose chain of next paths loops".to_owned()
            }
            (PathFault::NoNext, None) => "which has no next path".to_owned(),
            (PathFault::FewerPoints(least), _) => {
                let count: usize = pooled(chunk, path).map(|(.., count)| count).sum();
                if count >= *least {
                    continue;
                }
                format!("which needs {least} points and has {count}")
            }
            (PathFault::NextMissesIn(magic), Some(next)) => {
                let Some(stage_file) = run.require_stage_file() else { return };
                if stage_file.chunk(&[magic]).is_some_and(|paths| next < paths.count()) {
                    continue;
                }
                format!(
                    "whose next path is {next}, and the stage file has no such entry in {magic}"
                )
            }
            _ => continue,
        };
        let subject = if spot.actor().is_empty() { "it ".into() } else { spot.actor() };
        run.report(spot, format!("{subject}follows path {index}, {problem}"));
    }
}
