//! Whether each index and id names an entry.

use super::{
    catalog::Lacking,
    engine::Run,
    file::File,
    general::{entries, states},
    select::Select,
};
use crate::{
    Kind,
    analysis::references::Resolution,
    model::schema::{Reach, Role, Target},
};

pub(super) const NO_OTHER_FILE: &str =
    "what a layout needs from the other files of its stage: those are not in the source";

impl Run<'_, '_> {
    pub(super) fn resolves(
        &mut self,
        file: &File,
        roles: &[String],
        of: &Select,
        lacking: Lacking,
    ) {
        let mut referrals = roles.iter().flat_map(|role| file.referrals(role)).peekable();
        let Some(own) = referrals.peek().and_then(|_| self.stage.place_of(file)) else { return };
        // An entry of lighting names the same few others dozens of times.
        let mut last = None;
        for (spot, referral) in referrals {
            let key =
                Some((spot.place, spot.index, referral.number, &referral.reference.role.name));
            if std::mem::replace(&mut last, key) == key || !of.has(spot) {
                continue;
            }
            let Some((chunk, entry)) = spot.chunk().zip(spot.entry()) else { continue };
            let resolution = self.resolver.resolve(own, chunk, entry, referral);
            if let Some(lack) = self.lack(file, referral.reference.role, resolution, lacking) {
                let message =
                    format!("{}, but {lack}", states(spot, referral.field, referral.number));
                self.report(spot, message).doubt(referral.reference.about.inferred);
            }
        }
    }

    /// What a reference from `file` lacks, in English, if it is to be reported.
    pub(super) fn lack(
        &mut self,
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
            Resolution::Missing { file, chunk } => (*self.stage.files.get(file)?, chunk),
            // With the file at hand, the chunk is kept as bytes, which is said elsewhere.
            Resolution::Unknown
                if *reach == Reach::Own && !file.is(Kind::Stage)
                    || *reach != Reach::Own && self.stage.main().is_some() =>
            {
                return None;
            }
            Resolution::Unknown => {
                self.skip(file, NO_OTHER_FILE);
                return None;
            }
            Resolution::Found(_) | Resolution::Outside => return None,
        };
        let name = if std::ptr::eq(holder, file) { "the file".to_owned() } else { holder.name() };
        match (place, &role.target) {
            (None, _) => (lacking != Lacking::Entry).then(|| {
                format!("{name} has no {}", chunks.first().map_or("", |it| it.trim_end()))
            }),
            (Some(_), _) if lacking == Lacking::Chunk => None,
            (Some(place), Target::Id { field, .. }) => Some(format!(
                "no {} of {name} has that {field}",
                holder.layout.chunks()[place].name()
            )),
            (Some(place), _) => Some(format!(
                "the {} of {name} has {}",
                holder.layout.chunks()[place].name(),
                entries(holder.headers[place].count)
            )),
        }
    }
}
