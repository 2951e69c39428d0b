//! Whether each index and id names an entry.

use super::{
    catalog::Lacking,
    run::{NO_OTHER_FILE, Run},
    select::Select,
};
use crate::{
    Kind,
    analysis::references::Resolution,
    diagnostic::words::counted,
    model::schema::{Reach, Role, Target},
};

pub fn resolves(run: &mut Run, roles: &[String], of: &Select, lacking: Lacking) {
    let file = run.file;
    let mut referrals = roles.iter().flat_map(|role| file.referrals(role)).peekable();
    let Some(own) = referrals.peek().and_then(|_| run.stage.index_of(file)) else { return };
    // An entry of lighting names the same few others dozens of times.
    let mut last = None;
    for (spot, referral) in referrals {
        let reference = referral.reference;
        let key = (spot.chunk_index, spot.index, referral.number, &reference.role.name);
        if last.replace(key) == Some(key) || reference.about.optional || !of.has(spot) {
            continue;
        }
        let Some((chunk, entry)) = spot.chunk().zip(spot.entry()) else { continue };
        let resolution = run.stage.resolver.resolve(own, chunk, entry, referral);
        if let Some(lack) = describe_miss(run, reference.role, resolution, lacking) {
            let message = format!("{}, but {lack}", spot.field_is(referral.number));
            run.report(spot, message).soften_if_inferred(referral);
        }
    }
}

/// Why a reference from the file names nothing, if that is to be reported.
pub fn describe_miss(
    run: &mut Run,
    role: &Role,
    resolution: Resolution,
    lacking: Lacking,
) -> Option<String> {
    let (Target::Index { chunks, file: reach } | Target::Id { chunks, file: reach, .. }) =
        &role.target
    else {
        return None;
    };
    let Resolution::Missing { file, chunk } = resolution else {
        // With the file at hand, the chunk is kept as bytes, which is said elsewhere.
        let has_file = match reach {
            Reach::Own => !run.file.is(Kind::Stage),
            _ => run.stage.stage_file.is_some(),
        };
        if resolution == Resolution::Unknown && !has_file {
            run.skip(NO_OTHER_FILE);
        }
        return None;
    };
    let holder = run.stage.files[file];
    let name = if std::ptr::eq(holder, run.file) { "the file".to_owned() } else { holder.name() };
    Some(match (chunk.map(|chunk| holder.at_chunk(chunk)), &role.target) {
        (None, _) if lacking == Lacking::Entry => return None,
        (Some(_), _) if lacking == Lacking::Chunk => return None,
        (None, _) => format!("{name} has no {}", chunks.first().map_or("", |it| it.trim_end())),
        (Some(chunk), Target::Id { field, .. }) => {
            format!("no {} of {name} has that {field}", chunk.chunk_name())
        }
        (Some(chunk), _) => {
            format!("the {} of {name} has {}", chunk.chunk_name(), counted(chunk.count(), "entry"))
        }
    })
}
