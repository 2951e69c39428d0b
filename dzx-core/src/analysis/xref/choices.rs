//! What a field can hold, for a picker or for completion.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde::Serialize;

use super::{
    events, flags,
    index::{Index, StageFiles, View},
    spot::{Site, summary},
    targets::{arrival, destination, follow, names},
};
use crate::{
    Kind, Value,
    analysis::{
        flags::{Scope, Use, run},
        references::{EntryId, can_hold},
    },
    model::{
        layout::Referral,
        schema::{Field, GameSchema, Role, Shape, Target, actor_title},
    },
};

/// A value that suits a field.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Choice {
    /// The value, as layout text spells it.
    pub value: String,
    /// A few English words, which may be empty.
    pub label: String,
    /// More about it, which may be empty.
    pub doc: String,
}

impl Choice {
    pub(crate) fn new(
        value: impl Into<String>,
        label: impl Into<String>,
        doc: impl Into<String>,
    ) -> Self {
        Self { value: value.into(), label: label.into(), doc: doc.into() }
    }

    fn number(
        field: &Field,
        number: i64,
        label: impl Into<String>,
        doc: impl Into<String>,
    ) -> Self {
        Self::new(field.spell(&field.value_of(number)), label, doc)
    }
}

/// The values that suit a field: actors, stages, rooms, the spawn points of an exit's destination,
/// the entries that an index or an id can name, and named values. [`flag_choices`] has the flags.
///
/// It reads the layout's stage, and for an exit the one that it leads to.
pub fn choices(view: &View, site: Site) -> Vec<Choice> {
    if let Some(names) = events::choices(view, site) {
        return names.into_iter().map(|(name, doc)| Choice::new(name, "", doc)).collect();
    }
    let field = site.field;
    let referred = site.possible_referrals().flat_map(|referral| {
        let numbered = numbered(view, site, referral).unwrap_or_default().into_iter();
        let fitting = numbered.filter(move |it| can_hold(field, referral.reference, it.0));
        fitting.map(|(number, label)| Choice::number(field, number, label, ""))
    });
    referred.chain(known_choices(Some(view.index), site)).unique_by(|it| it.value.clone()).collect()
}

/// Those of [`choices`] that do not depend on the file that the entry is in.
pub(crate) fn known_choices(index: Option<&Index>, site: Site) -> Vec<Choice> {
    let (record, field) = (site.entry.record(), site.field);
    if record.actor_field().is_some_and(|it| std::ptr::eq(it, field)) {
        let magic = site.chunk.map(|chunk| chunk.base().to_string());
        actors(record.schema(), field, magic.as_deref())
    } else if field.refers().iter().any(|it| it.role.name == "stage") {
        stages(record.schema(), index)
    } else {
        named_values(field)
    }
}

/// Every actor. Those that the retail game places in chunks of this family come first.
pub(crate) fn actors(schema: &GameSchema, field: &Field, magic: Option<&str>) -> Vec<Choice> {
    let all = schema.classes().flat_map(|class| class.actors.iter().map(move |it| (class, it)));
    let (usual, others): (Vec<_>, Vec<_>) = all.partition(|(_, actor)| {
        actor.placed_in.iter().any(|it| magic.is_none_or(|magic| it.trim_end() == magic.trim_end()))
    });
    let choices = usual.into_iter().chain(others).map(|(class, actor)| {
        let name = (&*actor.name).into();
        let value = if field.is_whole_number() { Value::Name(name) } else { Value::Text(name) };
        Choice::new(value.to_string(), actor_title(class, actor), &*class.doc)
    });
    choices.collect()
}

/// The stages of the retail game, and those that a project adds.
pub(crate) fn stages(schema: &GameSchema, index: Option<&Index>) -> Vec<Choice> {
    let choice =
        |name: &str, title: &str, doc| Choice::new(Value::from(name).to_string(), title, doc);
    let own =
        index.into_iter().flat_map(Index::stage_names).filter(|it| schema.stage(it).is_none());
    let retail = schema.stages().iter().sorted_by_key(|stage| stage.unused).map(|stage| {
        choice(
            &stage.name,
            &stage.title,
            if stage.unused { "The game never enters it." } else { "" },
        )
    });
    own.map(|name| choice(name, "", "")).chain(retail).collect()
}

/// What the schemas alone know a field to take.
pub(crate) fn named_values(field: &Field) -> Vec<Choice> {
    if field.shape() == Shape::Bool {
        return ["true", "false"].map(|bit| Choice::new(bit, "", "")).into();
    }
    let none = field.none().map(|_| Choice::new("None", "unused", ""));
    let values = field.values().into_iter().flat_map(|values| values.values());
    let fitting = values.filter(|value| field.bits.place(value.0).is_some());
    let named = fitting.map(|(number, name, title)| {
        Choice::new(name, title, format!("The number {}.", field.spell(&number.into())))
    });
    named.chain(none).collect()
}

/// Each number that leads somewhere, with a few words for that.
fn numbered(view: &View, site: Site, referral: Referral) -> Option<Vec<(i64, String)>> {
    let schema = view.layout.schema();
    let rooms = |name: &str| {
        let title =
            |room| schema.stage(name).and_then(|it| it.room_title(room)).unwrap_or_default();
        let files =
            view.stage_named(name).files.into_iter().filter(|it| it.1.kind() == Some(Kind::Room));
        let rooms: BTreeSet<_> = files.filter_map(|it| it.0.room()).collect();
        rooms.into_iter().map(|room| (room.into(), title(room).to_owned())).collect()
    };
    Some(match &*referral.role().name {
        "room" => rooms(view.location.stage()?),
        "dest_room" => rooms(&destination(site.entry)?),
        "dest_spawn" => {
            let stage = view.stage_named(&destination(site.entry)?);
            reachable(&stage, schema.role("spawn")?, |id| arrival(view, &stage, site.entry, id))
        }
        _ => reachable(&view.stage, referral.role(), |number| {
            follow(view, site, Referral { number, ..referral })
        }),
    })
}

/// Of the indexes or ids that any file of a stage has for `role`, those that `resolve` finds.
fn reachable(
    stage: &StageFiles,
    role: &Role,
    resolve: impl Fn(i64) -> Option<EntryId>,
) -> Vec<(i64, String)> {
    let chunks = stage.files.iter().flat_map(|file| file.1.chunks());
    let chunks = chunks.filter(|chunk| role.target.chunks().iter().any(|it| chunk.base() == **it));
    let entries = chunks.flat_map(|chunk| chunk.entries().enumerate());
    let numbers = entries.filter_map(|(index, entry)| match &role.target {
        Target::Id { field, .. } => entry.number_named(field),
        _ => Some(index as i64),
    });
    let label = |number| Some((number, summary(stage.resolver.entry(resolve(number)?)?)));
    BTreeSet::from_iter(numbers).into_iter().filter_map(label).collect()
}

/// The flags for a field: first the free ones, and then those that the layout already uses, by which
/// one actor acts on another. It reads the whole project.
pub fn flag_choices(view: &View, site: Site) -> Vec<Choice> {
    let Some(referral) = flag_referral(site) else { return Vec::new() };
    let (free, doubt) = free_flags(view, site, referral).unwrap_or_default();
    let free = free.into_iter().map(|(flag, is_saved, doc)| {
        let label = match (&doubt, is_saved) {
            (Some(_), _) => "may be free",
            (None, true) => "free",
            (None, false) => "free, not saved",
        };
        let doubt = doubt.iter().map(|why| format!(" It may be in use: {why}."));
        Choice::number(site.field, flag, label, format!("{doc}{}", doubt.format("")))
    });
    let (role, mut used) = (&*referral.role().name, BTreeMap::<_, Vec<&Use>>::new());
    let uses = view.own_flags().into_iter().flat_map(|own| own.survey.uses());
    for found in
        uses.filter(|it| it.role == role && it.user.is_some() && it.scope != Scope::Invalid)
    {
        used.entry(found.flag).or_default().push(found);
    }
    used.retain(|&flag, _| can_hold(site.field, referral.reference, flag));
    let used = used.into_iter().filter_map(|(flag, uses)| {
        Some(Choice::number(site.field, flag, format!("used by {}", names(uses.into_iter())?), ""))
    });
    free.chain(used).collect()
}

/// The lowest saved flag that fits the field, if the project shows that nothing uses it.
pub fn free_flag(view: &View, site: Site) -> Option<i64> {
    let (free, doubt) = free_flags(view, site, flag_referral(site)?)?;
    free.first().filter(|&&(_, is_saved, _)| is_saved && doubt.is_none()).map(|it| it.0)
}

fn flag_referral(site: Site) -> Option<Referral> {
    site.possible_referrals().find(|it| matches!(it.role().target, Target::Flag))
}

/// A number for the field, whether its flag is saved, and how long that lasts.
type FreeFlag = (i64, bool, &'static str);

/// The numbers whose whole run is free, the saved ones first; and why they may not be.
fn free_flags(
    view: &View,
    site: Site,
    referral: Referral,
) -> Option<(Vec<FreeFlag>, Option<String>)> {
    let (role, own) = (&*referral.role().name, view.own_flags()?);
    let kind = flags::rules(view.layout.schema())?.of_role(role)?;
    let home = view.home().of_reference(site.entry, referral.reference);
    let (in_game, in_own) = (view.game_flags()?.free(role, &home), own.survey.free(role, &home));
    let lowest = in_game.first.as_ref().copied().unwrap_or(0);
    let mut free = Vec::new();
    for block in &in_game.runs {
        let is_free =
            |flag| block.flags.contains(&flag) && in_own.iter().any(|it| it.flags.contains(&flag));
        let numbers =
            block.flags.clone().map(|flag| flag - i64::from(referral.reference.about.offset));
        let fitting = numbers.filter(|&number| {
            can_hold(site.field, referral.reference, number)
                && (number >= lowest || !block.saved)
                && kind.block(number).is_some()
                && run(site.entry, Referral { number, ..referral }).all(is_free)
        });
        free.extend(fitting.map(|number| (number, block.saved, block.doc)));
    }
    free.sort_by_key(|it| !it.1);
    let has_saved = in_game.runs.iter().any(|it| it.saved);
    Some((free, in_game.first.clone().err().filter(|_| has_saved)))
}
