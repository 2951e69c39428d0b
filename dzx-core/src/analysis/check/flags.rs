//! Flags that two actors share by mistake, or that never meet.

use std::collections::HashMap;

use super::{
    Context, catalog::Check, context::Stage, engine::Run, file::File, finding::Spot,
    general::states,
};
use crate::{
    Game, Kind,
    analysis::{
        entry_ref::Place,
        flags::{
            Home, Scope, {self},
        },
    },
    model::{
        layout::Referral,
        schema::{Access, Category},
    },
};

/// An actor is compared with so many others that have its flag, those of its own stage first.
const MOST_RIVALS: usize = 64;

/// Who turns on each flag of the roles that the rules ask about, each after the address of its
/// stage, by which they are in order.
pub(super) struct Flags<'a>(HashMap<Key, Vec<(usize, Spot<'a>)>>);

/// One bit of the save data, in one copy of a game. Where the scope does not tell the stage, the
/// address of the stage's first file does.
type Key = (Game, usize, Option<usize>, &'static str, Scope, i64);

/// One flag that one field uses.
struct Use<'a> {
    spot: Spot<'a>,
    referral: Referral,
    flag: i64,
    scope: Scope,
}

impl Use<'_> {
    fn does(&self, access: Access) -> bool {
        self.referral.reference.about.access.contains(&access)
    }

    fn key(&self, stage: &Stage) -> Key {
        let is_local = !matches!(self.scope, Scope::Slot(_) | Scope::Game);
        let first =
            stage.files.first().filter(|_| is_local).map(|&file| std::ptr::from_ref(file).addr());
        (
            stage.game,
            stage.copy,
            first,
            &self.referral.reference.role.name,
            self.scope.clone(),
            self.flag,
        )
    }

    fn describe(&self) -> String {
        states(self.spot, self.referral.field, self.referral.number)
    }
}

fn uses<'a>(context: &Context, stage: &Stage<'a>, file: &'a File, role: &str) -> Vec<Use<'a>> {
    let mut referrals = file.referrals(role).peekable();
    let kind = referrals.peek().and_then(|_| context.flags.get(&stage.game)?.kind(role).ok());
    let Some(kind) = kind else { return Vec::new() };
    let slot = stage.main_for(file).and_then(|main| flags::save_slot(&main.layout));
    let home = Home::new(Place::new(&file.layout, stage.name, file.address.room), slot);
    let mut uses = Vec::new();
    for (spot, referral) in referrals {
        let Some(entry) = spot.entry() else { continue };
        let home = home.of_reference(entry, referral.reference);
        uses.extend(flags::run(entry, referral).map(|flag| Use {
            spot,
            referral,
            flag,
            scope: home.scope(kind, flag),
        }));
    }
    uses
}

impl<'a> Flags<'a> {
    pub fn gather(context: &Context<'a>) -> Self {
        let mut setters: HashMap<_, Vec<_>> = HashMap::new();
        for (game, rules) in &context.rules {
            let mut roles: Vec<_> = rules
                .iter()
                .flat_map(|rule| &rule.checks)
                .filter_map(|check| match check {
                    Check::OwnFlags { role } => Some(role),
                    _ => None,
                })
                .collect();
            roles.sort();
            roles.dedup();
            for stage in context.stages().iter().filter(|stage| stage.game == *game) {
                for (file, role) in
                    stage.files.iter().flat_map(|file| roles.iter().map(move |role| (file, role)))
                {
                    for used in uses(context, stage, file, role)
                        .into_iter()
                        .filter(|it| it.does(Access::Sets))
                    {
                        setters
                            .entry(used.key(stage))
                            .or_default()
                            .push((std::ptr::from_ref(stage).addr(), used.spot));
                    }
                }
            }
        }
        Self(setters)
    }
}

/// Whether two actors stand for one thing: an item on layers that never load together, or a chest
/// and the dummy that puts it on the map of another stage.
fn are_twins(own: Spot, other: Spot) -> bool {
    let Some((a, b)) = own.entry().zip(other.entry()) else { return false };
    let [item, other_item] = [a, b].map(|entry| entry.referral("item").map(|it| it.number));
    if std::ptr::eq(own.file, other.file) {
        return (own.place, own.index) == (other.place, other.index)
            || item == other_item && !own.loads_with(other);
    }
    let is_chest = a.class().is_some_and(|class| class.category == Category::Chest);
    let is_elsewhere = own.file.address.stage != other.file.address.stage;
    let is_dummy = item.zip(other_item).is_none_or(|(a, b)| a == b) || a.position() == b.position();
    is_chest && is_elsewhere && is_dummy
}

impl<'a> Run<'_, 'a> {
    pub(super) fn own_flags(&mut self, file: &'a File, role: &str) {
        for used in uses(self.context, self.stage, file, role) {
            if !used.does(Access::Sets) || matches!(used.scope, Scope::Invalid | Scope::NoRoom(_)) {
                continue;
            } else if matches!(used.scope, Scope::Slot(_) | Scope::AnySlot(_))
                && !self.context.extent.is_whole_game
            {
                self.skip(
                    file,
                    "flags shared with the rest of a save slot: the source is not a whole game",
                );
            }
            let setters = self.flags.0.get(&used.key(self.stage)).map_or(&[][..], Vec::as_slice);
            let own = std::ptr::from_ref(self.stage).addr();
            let (before, rest) = setters.split_at(setters.partition_point(|it| it.0 < own));
            let rivals = rest.iter().chain(before).map(|it| it.1);
            if let Some(rival) =
                rivals.take(MOST_RIVALS).find(|&other| !are_twins(used.spot, other))
            {
                self.report(
                    used.spot,
                    format!("{}, as in {}", used.describe(), rival.seen_from(file)),
                );
            }
        }
    }

    pub(super) fn flags_have_rooms(&mut self, file: &'a File, roles: &[String]) {
        for role in roles.iter().filter(|_| file.is(Kind::Stage)) {
            for used in uses(self.context, self.stage, file, role) {
                let about = &used.referral.reference.about;
                // What names a room of its own, or is no actor, acts in the room that Link is in.
                let is_roomless = about.room_field.is_none()
                    && used.spot.entry().is_some_and(|it| it.class().is_some());
                if is_roomless && matches!(used.scope, Scope::NoRoom(_)) {
                    self.report(
                        used.spot,
                        format!("{}, which is a flag of a room", used.describe()),
                    )
                    .doubt(about.inferred);
                }
            }
        }
    }

    pub(super) fn flags_meet(&mut self, role: &str) {
        let all =
            self.stage.files.iter().flat_map(|file| uses(self.context, self.stage, file, role));
        let local: Vec<_> = all.filter(|it| matches!(it.scope, Scope::Room(..))).collect();
        let mut setters: HashMap<_, HashMap<_, _>> = HashMap::new();
        // A field whose use is not known may well set its flag.
        for used in local.iter().filter(|it| it.does(Access::Sets) || !it.does(Access::Reads)) {
            setters.entry(used.flag).or_default().entry(&used.scope).or_insert(used);
        }
        for used in &local {
            let Some(setters) =
                setters.get(&used.flag).filter(|setters| !setters.contains_key(&used.scope))
            else {
                continue;
            };
            if let Some((_, setter)) =
                setters.iter().filter(|it| it.1.does(Access::Sets)).min_by_key(|it| it.0)
            {
                let message = format!(
                    "{}; nothing here is known to set it, and {} sets its own room's",
                    used.describe(),
                    setter.spot.seen_from(used.spot.file)
                );
                self.report(used.spot, message);
            }
        }
    }
}
