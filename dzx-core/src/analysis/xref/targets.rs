//! Where a value leads, and what leads to an entry or shares a flag.

use itertools::Itertools;

use super::{
    events,
    flags::{self, FlagUses},
    index::{StageFiles, View},
    spot::{Site, Spot, place_title},
};
use crate::{
    analysis::{
        event_refs,
        flags::{Use, run},
        references::{EntryId, ExitTarget, Resolution, room_of},
    },
    model::{
        layout::{Entry, Referral},
        schema::{Access, Target as RoleTarget},
    },
};

/// Where a value leads.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Target {
    /// A few words for it.
    pub label: String,
    /// Where it is, if the project has it. For a flag, the entries of the stage that set it.
    pub spots: Vec<Spot>,
}

/// Where the value of a field leads: an entry, a room, a stage, or for a flag the other entries of
/// the stage that use it. It reads that stage, and for an exit the one that it leads to.
pub fn target(view: &View, site: Site) -> Option<Target> {
    if let Some(spots) = events::target(view, site) {
        return Some(Target { label: spots.first()?.label.clone(), spots });
    }
    if site.field.refers().iter().any(|it| it.role.name == "stage") {
        return place(view, &destination(site.entry)?, None);
    }
    site.referrals().find_map(|referral| match (&*referral.role().name, &referral.role().target) {
        ("room", _) => place(view, view.location.stage()?, Some(referral.number)),
        ("dest_room", _) => place(view, &destination(site.entry)?, Some(referral.number)),
        ("dest_spawn", _) => {
            let stage = view.stage_named(&destination(site.entry)?);
            Some(found(&stage, arrival(view, &stage, site.entry, referral.number)?))
        }
        (_, RoleTarget::Flag) => flag(view, site, referral),
        _ => Some(found(&view.stage, follow(view, site, referral)?)),
    })
}

/// The stage that an entry names.
pub(super) fn destination(entry: Entry) -> Option<String> {
    let field = entry.fields().find(|it| it.refers().iter().any(|it| it.role.name == "stage"))?;
    entry.value(field).as_str().map(str::to_owned)
}

/// The entry that a reference of the view's own layout leads to.
pub(super) fn follow(view: &View, site: Site, referral: Referral) -> Option<EntryId> {
    let resolver = &view.stage.resolver;
    let file = match room_of(site.entry, referral.reference) {
        Some(room) if view.location.stage().is_some() => resolver.room_file(room),
        _ => Some(0),
    };
    entry_id(resolver.look_up(referral.role(), referral.number, file, site.chunk))
}

/// The spawn point with this id, for an `exit` into `stage`.
pub(super) fn arrival(view: &View, stage: &StageFiles, exit: Entry, id: i64) -> Option<EntryId> {
    let room = exit.referral("dest_room").and_then(|it| it.number.try_into().ok());
    let file = room.map_or(stage.resolver.stage_file(), |room| stage.resolver.room_file(room));
    let role = view.layout.schema().role("spawn")?;
    entry_id(stage.resolver.look_up(role, id, file.or(stage.resolver.stage_file()), None))
}

fn entry_id(resolution: Resolution) -> Option<EntryId> {
    if let Resolution::Found(id) = resolution { Some(id) } else { None }
}

fn found(stage: &StageFiles, id: EntryId) -> Target {
    let spot = Spot::entry(stage.files[id.file], (id.chunk, id.index), &[], None);
    Target { label: spot.label.clone(), spots: vec![spot] }
}

/// A room, or with none the stage file.
fn place(view: &View, name: &str, room: Option<i64>) -> Option<Target> {
    let (schema, stage) = (view.layout.schema(), view.stage_named(name));
    let (file, title) = match room.map(u8::try_from) {
        Some(number) => {
            let number = number.ok()?;
            (
                stage.resolver.room_file(number),
                schema.stage(name).and_then(|it| it.room_title(number)),
            )
        }
        None => (stage.resolver.stage_file(), place_title(schema, name, None)),
    };
    let label = title.unwrap_or_default().to_owned();
    let spots = Vec::from_iter(file.map(|file| Spot::file(stage.files[file].0, label.clone())));
    (title.is_some() || file.is_some()).then_some(Target { label, spots })
}

fn flag(view: &View, site: Site, referral: Referral) -> Option<Target> {
    let mut others = uses(view, view.stage_flags(), site, referral);
    // The field itself is among them, if its entry is in the layout.
    let own = others.iter().position(|(found, _)| is_at(view, found, site));
    own.map(|at| others.remove(at));
    let is_setter = |found: &Use| found.access.contains(&Access::Sets);
    let (setters, readers): (Vec<_>, Vec<_>) = others.into_iter().partition(|it| is_setter(it.0));
    let phrases = [("set", &setters), ("used", &readers)].into_iter().filter_map(|(verb, uses)| {
        Some(format!("{verb} by {}", names(uses.iter().map(|it| it.0))?))
    });
    let label = Some(phrases.format(", ").to_string()).filter(|label| !label.is_empty())?;
    let spots = setters.into_iter().filter_map(|(found, all)| user(view, all, found)).collect();
    Some(Target { label, spots })
}

/// `Kbota_A`, or `Kbota_A and 2 more`.
pub(super) fn names<'u>(mut uses: impl ExactSizeIterator<Item = &'u Use>) -> Option<String> {
    let first = match &uses.next()?.user {
        Some(user) => user.name_text().map_or_else(|| user.magic.to_string(), String::from),
        None => "the game's code".to_owned(),
    };
    Some(if uses.len() == 0 { first } else { format!("{first} and {} more", uses.len()) })
}

fn is_at(view: &View, found: &Use, site: Site) -> bool {
    let Some(user) = &found.user else { return false };
    let table = view.layout.chunks().get(user.chunk).and_then(|chunk| chunk.table());
    user.field.is_some_and(|field| field.name() == site.field.name())
        && table.and_then(|it| it.entry(user.index).ok()).map(Entry::bytes)
            == Some(site.entry.bytes())
}

/// The uses of the flags that `referral` names: first in the view's layout, then in the `others`.
pub(super) fn uses<'v>(
    view: &'v View,
    others: Option<&'v FlagUses>,
    site: Site,
    referral: Referral,
) -> Vec<(&'v Use, &'v FlagUses)> {
    let role = &*referral.role().name;
    let kind = flags::rules(view.layout.schema()).and_then(|rules| rules.of_role(role));
    let (Some(kind), Some(own)) = (kind, view.own_flags()) else { return Vec::new() };
    let home = view.home().of_reference(site.entry, referral.reference);
    let mut uses = Vec::new();
    for flag in run(site.entry, referral) {
        let scope = home.scope(kind, flag);
        uses.extend(
            own.of_flag(role, flag)
                .iter()
                .filter(|it| it.scope.may_meet(&scope))
                .map(|it| (it, own)),
        );
        let Some(others) = others else { continue };
        let is_elsewhere = |found: &&Use| {
            found
                .user
                .as_ref()
                .is_some_and(|it| others.documents[it.layout].location != *view.location)
        };
        let theirs = others.of_flag(role, flag).iter().filter(|it| it.scope.may_meet(&scope));
        uses.extend(theirs.filter(is_elsewhere).map(|it| (it, others)));
    }
    // A run of flags has one user.
    uses.into_iter().unique_by(|it| it.0.user.as_ref().map(std::sync::Arc::as_ptr)).collect()
}

fn user(view: &View, all: &FlagUses, found: &Use) -> Option<Spot> {
    let user = found.user.as_ref()?;
    let file = all.documents.get(user.layout).map(|it| (&it.location, &it.layout));
    let file = file.unwrap_or((view.location, view.layout));
    Some(Spot::entry(file, (user.chunk, user.index), &user.within, user.field))
}

/// Every field that uses the same flag as this one, itself included. It reads the whole project.
pub fn flag_users(view: &View, site: Site) -> Vec<Spot> {
    let flags = site.referrals().filter(|it| matches!(it.role().target, RoleTarget::Flag));
    let all = flags.flat_map(|referral| uses(view, view.game_flags(), site, referral));
    let spots = all.filter_map(|(found, all)| user(view, all, found));
    spots.unique_by(|it| (it.location.clone(), it.entry, it.items.clone(), it.field)).collect()
}

/// Every field that leads to the entry at `spot`. For a spawn point, it reads the whole project.
pub fn referrers(view: &View, spot: &Spot) -> Vec<Spot> {
    let named = spot.location.stage().map(|name| view.whole_stage(name));
    let stage = named.as_ref().unwrap_or(&view.stage);
    let file = stage.files.iter().position(|it| *it.0 == spot.location);
    let Some((file, (chunk, index))) = file.zip(spot.entry) else { return Vec::new() };
    let id = EntryId { file, chunk, index };

    let links = (0..stage.files.len()).flat_map(|file| stage.resolver.links(file));
    let links = links.filter(|link| link.to == Resolution::Found(id));
    let mut spots = Vec::from_iter(links.map(|link| {
        let EntryId { file, chunk, index } = link.from;
        Spot::entry(stage.files[file], (chunk, index), &link.within, Some(link.referral.field))
    }));

    spots.extend(events::referrers(view, stage.files[file].1, spot));

    let spawns = view.layout.schema().role("spawn").map_or(&[][..], |role| role.target.chunks());
    let holder = stage.files[file].1.chunks().get(chunk);
    let is_spawn = holder.is_some_and(|holder| spawns.iter().any(|it| holder.base() == **it));
    let Some(name) = spot.location.stage().filter(|_| is_spawn) else { return spots };
    let others = view.index.documents().iter().filter(|it| it.location != *view.location);
    let others = others.map(|it| (&it.location, &it.layout));
    for file in [(view.location, view.layout)].into_iter().chain(others) {
        for exit in event_refs::exits(file.1)
            .into_iter()
            .filter(|it| it.target.stage.eq_ignore_ascii_case(name))
        {
            let event = file.1.chunks()[0].entries().nth(exit.index);
            let properties = event.and_then(|event| event.item(&exit.items));
            if properties
                .is_some_and(|it| arrival(view, stage, it, exit.target.spawn.number) == Some(id))
            {
                let spot = Spot::entry(file, (0, exit.index), &[], Some(exit.target.spawn.field));
                spots.push(Spot { items: exit.items, ..spot });
            }
        }
        for (place, chunk) in file.1.chunks().iter().enumerate() {
            let exits = chunk.entries().enumerate().filter(|it| !it.1.record().places_actors());
            for (index, entry) in exits {
                if let Some(exit) = ExitTarget::of(entry)
                    && exit.stage.eq_ignore_ascii_case(name)
                    && arrival(view, stage, entry, exit.spawn.number) == Some(id)
                {
                    spots.push(Spot::entry(file, (place, index), &[], Some(exit.spawn.field)));
                }
            }
        }
    }
    spots
}
