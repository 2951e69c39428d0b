//! Whether each index and id names an entry.

use super::{
    catalog::Lacking,
    file::File,
    run::{NO_OTHER_FILE, Run},
    select::Select,
    values::{entries, states},
};
use crate::{
    Kind,
    analysis::references::Resolution,
    model::schema::{Reach, Role, Target},
};

pub fn resolves(run: &mut Run, file: &File, roles: &[String], of: &Select, lacking: Lacking) {
    let mut referrals = roles.iter().flat_map(|role| file.referrals(role)).peekable();
    let Some(own) = referrals.peek().and_then(|_| run.stage.place_of(file)) else { return };
    // An entry of lighting names the same few others dozens of times.
    let mut last = None;
    for (spot, referral) in referrals {
        let key = Some((spot.place, spot.index, referral.number, &referral.reference.role.name));
        if std::mem::replace(&mut last, key) == key
            || referral.reference.about.optional
            || !of.has(spot)
        {
            continue;
        }
        let Some((chunk, entry)) = spot.chunk().zip(spot.entry()) else { continue };
        let resolution = run.resolver.resolve(own, chunk, entry, referral);
        if let Some(lack) = lack(run, file, referral.reference.role, resolution, lacking) {
            let message = format!("{}, but {lack}", states(spot, referral.field, referral.number));
            run.report(spot, message).doubt(referral.reference.about.inferred);
        }
    }
}

/// What a reference from `file` lacks, in English, if it is to be reported.
pub fn lack(
    run: &mut Run,
    file: &File,
    role: &Role,
    resolution: Resolution,
    lacking: Lacking,
) -> Option<String> {
    let (Target::Index { chunks, file: reach } | Target::Id { chunks, file: reach, .. }) =
        &role.target
    else {
        return None;
    };
    let (holder, place) = match resolution {
        Resolution::Missing { file, chunk } => (*run.stage.files.get(file)?, chunk),
        // With the file at hand, the chunk is kept as bytes, which is said elsewhere.
        Resolution::Unknown
            if *reach == Reach::Own && !file.is(Kind::Stage)
                || *reach != Reach::Own && run.stage.main().is_some() =>
        {
            return None;
        }
        Resolution::Unknown => {
            run.skip(file, NO_OTHER_FILE);
            return None;
        }
        Resolution::Found(_) | Resolution::Outside => return None,
    };
    let name = if std::ptr::eq(holder, file) { "the file".to_owned() } else { holder.name() };
    match (place, &role.target) {
        (None, _) => (lacking != Lacking::Entry)
            .then(|| format!("{name} has no {}", chunks.first().map_or("", |it| it.trim_end()))),
        (Some(_), _) if lacking == Lacking::Chunk => None,
        (Some(place), Target::Id { field, .. }) => {
            Some(format!("no {} of {name} has that {field}", holder.layout.chunks()[place].name()))
        }
        (Some(place), _) => Some(format!(
            "the {} of {name} has {}",
            holder.layout.chunks()[place].name(),
            entries(holder.headers[place].count)
        )),
    }
}
