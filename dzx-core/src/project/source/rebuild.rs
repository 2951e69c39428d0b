//! Puts new layouts into a file, through every archive around them.

use super::{Cause, Change, scan::DEEPEST};
use crate::container::{
    Archive, {self},
};

/// `stored` with the changes made. They are sorted, and share their first `depth` members.
pub(super) fn rebuild(stored: &[u8], changes: &[&Change], depth: usize) -> Result<Vec<u8>, Cause> {
    let member = |change: &Change| change.location.0.members.get(depth).copied();
    match changes {
        [] => return Ok(stored.to_vec()),
        [change] if member(change).is_none() => {
            return if stored == change.original {
                Ok(change.bytes.clone())
            } else {
                Err(Cause::Stale)
            };
        }
        _ => {}
    }
    let archive = Archive::open(stored)?;
    let mut members = Vec::new();
    for group in changes.chunk_by(|a, b| member(a) == member(b)) {
        let index = member(group[0])
            .filter(|&index| index < archive.members().len())
            .ok_or(Cause::Stale)?;
        members.push((index, rebuild(&archive.read(index)?, group, depth + 1)?));
    }
    let members: Vec<_> = members.iter().map(|(index, bytes)| (*index, &bytes[..])).collect();
    Ok(archive.replace(&members)?)
}

/// Whether two versions of an archive differ only in `exempt` members, each given by its index in
/// every archive around it and by its path. `outer` leads to this archive.
pub(super) fn alike_but_for(
    a: &[u8],
    b: &[u8],
    exempt: &dyn Fn(&[usize], &str) -> bool,
    outer: &[usize],
) -> bool {
    let (Ok(a), Ok(b)) = (Archive::open(a), Archive::open(b)) else { return false };
    let alike = |(index, (in_a, in_b)): (usize, (&container::Member, &container::Member))| {
        let members = [outer, &[index]].concat();
        let same_contents = || match (a.read(index), b.read(index)) {
            (Ok(a), Ok(b)) => {
                a == b || outer.len() < DEEPEST && alike_but_for(&a, &b, exempt, &members)
            }
            _ => false,
        };
        in_a.path == in_b.path && (exempt(&members, &in_a.path) || same_contents())
    };
    a.members().len() == b.members().len()
        && a.members().iter().zip(b.members()).enumerate().all(alike)
}
