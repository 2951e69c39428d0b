//! Paths, their points and what follows them.

use super::{
    catalog::{PathFault, PointFault},
    file::File,
    run::NO_OTHER_FILE,
    run::Run,
    select::Select,
};
use crate::model::{
    layout::{Entry, Table},
    schema::{List, Target},
};

/// The lists whose items are in another chunk, each with its first item there and its length.
fn pooled(
    entry: Entry,
    lists: &'static [List],
    is_flat: bool,
) -> Vec<(&'static List, usize, usize)> {
    let lists = lists.iter().filter(|list| list.pool.is_some() && list.applies(entry.bytes()));
    let run = |list: &'static List| {
        if !is_flat {
            return (list, 0, entry.list(list.name()).map_or(0, Table::len));
        }
        // A negative pointer is outside any chunk.
        let (count, offset) = list.pointer(entry.bytes()).unwrap_or((1, usize::MAX / 2));
        (list, offset.div_ceil(list.record().size()), count)
    };
    lists.map(run).collect()
}

fn next(path: Entry) -> Option<usize> {
    let field = path.find("next")?;
    path.number_named("next").filter(|&next| Some(next) != field.none())?.try_into().ok()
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

pub fn points(run: &mut Run, file: &File, fault: PointFault) {
    for (place, chunk) in file.chunks() {
        let Some(record) = chunk.usual_record().filter(|record| record.flat().is_some()) else {
            continue;
        };
        let has_points = chunk.entries().any(|path| path.lists().any(|list| !list.1.is_empty()));
        for (index, entry) in chunk.entries().enumerate() {
            for (list, first, count) in pooled(entry, record.lists(), chunk.is_flat()) {
                let Some(magic) = list.pool else { continue };
                let pool = file
                    .chunks()
                    .find(|(_, pool)| pool.magic() == magic)
                    .map(|pool| file.headers[pool.0].count);
                match pool {
                    // Packing adds the chunk for points that are written under their path.
                    None if fault == PointFault::NoChunk && (chunk.is_flat() || !has_points) => {
                        run.report(
                            file.in_chunk(place),
                            format!("there are paths in {}, but no {magic}", chunk.magic()),
                        );
                    }
                    Some(held)
                        if fault == PointFault::Outside
                            && chunk.is_flat()
                            && first + count > held =>
                    {
                        let message =
                            format!("its {count} points start at {first}, and {magic} has {held}");
                        run.report(file.at(place, index), message);
                    }
                    _ => {}
                }
            }
        }
    }
}

pub fn follows<'a>(run: &mut Run<'_, 'a>, file: &'a File, of: &Select, fault: &PathFault) {
    let mut loops = None;
    for (spot, referral) in file.referrals("path").filter(|(spot, _)| of.has(*spot)) {
        let Target::Index { chunks, .. } = &referral.reference.role.target else { continue };
        let Some((chunk, paths)) =
            file.chunk(chunks).and_then(|(_, chunk)| Some((chunk, chunk.table()?)))
        else {
            continue;
        };
        let index = referral.number as usize;
        let Ok(path) = paths.entry(index) else { continue };
        let problem = match fault {
            PathFault::Loops if loops.get_or_insert_with(|| endless(paths))[index] => {
                "whose chain of next paths loops".to_owned()
            }
            PathFault::NoNext if next(path).is_none() => "which has no next path".to_owned(),
            PathFault::FewerPoints(least) => {
                let lists = chunk.usual_record().map_or(&[][..], |record| record.lists());
                let count: usize =
                    pooled(path, lists, chunk.is_flat()).iter().map(|run| run.2).sum();
                if count >= *least {
                    continue;
                }
                format!("which needs {least} points and has {count}")
            }
            PathFault::NextMissesIn(magic) => {
                let Some(next) = next(path) else { continue };
                let Some(main) = run.stage.main_for(file) else {
                    return run.skip(file, NO_OTHER_FILE);
                };
                if main.chunk(&[magic]).is_some_and(|(place, _)| next < main.headers[place].count) {
                    continue;
                }
                format!(
                    "whose next path is {next}, and the stage file has no such entry in {magic}"
                )
            }
            _ => continue,
        };
        run.report(
            spot,
            format!(
                "{}follows path {index}, {problem}",
                if spot.actor().is_empty() { "it ".into() } else { spot.actor() }
            ),
        );
    }
}
