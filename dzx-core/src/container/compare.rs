//! The members in which two archives differ.

use std::collections::HashMap;

use super::{Archive, MAX_DEPTH};
use crate::diagnostic::Cause;

/// A member that only one archive has, or that has other bytes in each.
pub(crate) struct MemberDifference {
    /// With nested archives as folders.
    pub path: String,
    pub in_old: bool,
    pub in_new: bool,
}

/// Pairs members by path, in any letter case, and looks into those that are archives.
pub(crate) fn compare(old: &[u8], new: &[u8]) -> Result<Vec<MemberDifference>, Cause> {
    compare_within(old, new, 0)
}

fn compare_within(old: &[u8], new: &[u8], depth: usize) -> Result<Vec<MemberDifference>, Cause> {
    let (old, new) = (Archive::open(old)?, Archive::open(new)?);
    let mut unpaired = HashMap::<_, Vec<_>>::new();
    for (index, path) in old.members().iter().enumerate().rev() {
        unpaired.entry(path.to_lowercase()).or_default().push(index);
    }
    let mut differences = Vec::new();
    for (index, path) in new.members().iter().enumerate() {
        let whole = |in_old| MemberDifference { path: path.clone(), in_old, in_new: true };
        let Some(partner) = unpaired.get_mut(&path.to_lowercase()).and_then(Vec::pop) else {
            differences.push(whole(false));
            continue;
        };
        let (before, after) = (old.read(partner)?, new.read(index)?);
        if before == after {
            continue;
        }
        match (depth < MAX_DEPTH).then(|| compare_within(&before, &after, depth + 1)) {
            Some(Ok(inner)) => differences.extend(
                inner
                    .into_iter()
                    .map(|it| MemberDifference { path: format!("{path}/{}", it.path), ..it }),
            ),
            _ => differences.push(whole(true)),
        }
    }
    let mut removed: Vec<_> = unpaired.into_values().flatten().collect();
    removed.sort_unstable();
    for index in removed {
        let path = old.members()[index].clone();
        differences.push(MemberDifference { path, in_old: true, in_new: false });
    }
    Ok(differences)
}
