//! Finds a flag or an id that each side has taken for something of its own.

use std::collections::{HashMap, HashSet};

use super::{
    identity::Identities,
    order::{BASE, OURS, THEIRS},
};
use crate::{
    analysis::{flags, references::room_of},
    model::schema::{Access, Target},
};

/// A role and a number; for a flag, the room that it is given, and for an id its chunk.
type Claim = (&'static str, i64, Option<usize>);

/// How an entry uses what it claims.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Usage {
    Reads,
    /// Sets a flag that many are meant to set together.
    Shares,
    Owns,
}

/// Each entry of theirs that claims what an entry of ours newly claims too, and why it cannot.
/// `id_field` is the field in which each actor of a file has a number of its own.
pub(super) fn find(identities: &Identities, id_field: Option<&str>) -> Vec<(usize, String)> {
    let claims = move |id, side| claims_of(identities, id_field, id, side);
    let all = || 0..identities.entries.len();
    let gained = |side: usize| {
        let entry = move |id: usize, side: usize| {
            identities.entries[id][side].as_ref().map(|version| version.entry)
        };
        let changed = all().filter(move |&id| entry(id, side) != entry(id, BASE));
        changed.flat_map(move |id| {
            // What both sides gave to one entry is one use.
            let had = [BASE, OURS + THEIRS - side].map(|side| claims(id, side)).concat();
            let new = claims(id, side).into_iter();
            new.filter(move |it| !had.contains(it)).map(move |it| (id, it))
        })
    };
    let mut ours = HashMap::<_, Vec<_>>::new();
    gained(OURS).for_each(|(_, (claim, usage))| ours.entry(claim).or_default().push(usage));
    let known: HashSet<_> = all().flat_map(|id| claims(id, BASE)).collect();
    let is_known =
        |claim| [Usage::Shares, Usage::Owns].iter().any(|&it| known.contains(&(claim, it)));
    let clash = |(id, (claim, theirs)): (usize, (Claim, Usage))| {
        let clashes = |&ours: &Usage| match (ours, theirs) {
            (Usage::Owns, Usage::Owns) => true,
            // Either may join in what a flag already stood for.
            _ => ours != theirs && !is_known(claim),
        };
        let (role, number, _) = claim;
        let why = || format!("both sides took {role} {number} ({number:#04X}); give one another");
        ours.get(&claim)?.iter().any(clashes).then(|| (id, why()))
    };
    gained(THEIRS).filter_map(clash).chain(same_keys(identities)).collect()
}

/// Each entry that they added under the key of another that we added, as events of one name.
fn same_keys(identities: &Identities) -> Vec<(usize, String)> {
    let added = |side: usize| {
        identities.entries.iter().enumerate().filter_map(move |(id, versions)| {
            let version =
                versions[side].as_ref().filter(|_| versions.iter().flatten().count() == 1)?;
            Some(((version.chunk, version.entry.key()?), id))
        })
    };
    let ours: HashMap<_, _> = added(OURS).collect();
    let theirs = added(THEIRS).filter(|it| ours.contains_key(&it.0));
    theirs.map(|(_, id)| (id, "both sides added one of this name".into())).collect()
}

fn claims_of(
    identities: &Identities,
    id_field: Option<&str>,
    id: usize,
    side: usize,
) -> Vec<(Claim, Usage)> {
    let Some(version) = &identities.entries[id][side] else { return Vec::new() };
    let (entry, mut claims) = (version.entry, Vec::new());
    for referral in entry.references().filter(|it| matches!(it.role().target, Target::Flag)) {
        let about = &referral.reference.about;
        let usage = match about.access[..] {
            [Access::Reads] => Usage::Reads,
            _ if about.shared => Usage::Shares,
            _ => Usage::Owns,
        };
        let room = room_of(entry, referral.reference).map(usize::from);
        let claim = |flag| ((referral.role().name.as_str(), flag, room), usage);
        claims.extend(flags::run(entry, referral).map(claim));
    }
    let magic = identities.chunks[version.chunk].any().base();
    for role in entry.record().schema().roles() {
        if let Target::Id { chunks, field, .. } = &role.target
            && chunks.iter().any(|it| magic == **it)
            && let Some(number) = entry.find(field).and_then(|it| entry.number_unless_none(it))
        {
            claims.push(((role.name.as_str(), number, Some(version.chunk)), Usage::Owns));
        }
    }
    if let Some(field) = id_field.and_then(|name| entry.record().field(name))
        && let Some(number) = entry.number_unless_none(field)
    {
        let file = identities.chunks[version.chunk].file;
        claims.push(((field.name(), number, Some(file)), Usage::Owns));
    }
    claims
}
