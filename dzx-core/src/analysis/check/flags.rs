//! Flags that two actors share by mistake, or that never meet.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{
    catalog::Check,
    context::{Context, StageFiles},
    file::{File, Spot, named_rooms},
    reachability::{is_on_unused_layer, is_unreachable},
    run::Run,
};
use crate::{
    Game, Kind,
    analysis::{
        entry_ref::Place,
        flags::{self, Home, Scope},
    },
    model::{
        layout::Referral,
        schema::{Access, Category},
    },
};

/// An actor is compared with so many others that have its flag, those of its own stage first.
const MOST_RIVALS: usize = 64;

/// The entries that set each flag of the roles that the rules ask about. Each comes after the
/// index of its stage, by which they are sorted.
pub(super) struct Setters<'a>(HashMap<SaveBit, Vec<(usize, Spot<'a>)>>);

/// One bit of the save data: the game and its copy, the stage's index if the bit is that stage's
/// alone, and the flag's role, scope and number.
type SaveBit = (Game, usize, Option<usize>, &'static str, Scope, i64);

/// One flag that one field uses.
struct FlagUse<'a> {
    spot: Spot<'a>,
    referral: Referral,
    flag: i64,
    scope: Scope,
    is_saved: bool,
}

impl FlagUse<'_> {
    fn does(&self, access: Access) -> bool {
        self.referral.reference.about.access.contains(&access)
    }

    /// Whether it sets a flag that it means to have to itself.
    fn owns(&self) -> bool {
        self.does(Access::Sets)
            && !self.referral.reference.about.shared
            && !matches!(self.scope, Scope::Invalid | Scope::NoRoom(_))
    }

    fn bit(&self, stage: &StageFiles) -> SaveBit {
        let owner = (!matches!(self.scope, Scope::Slot(_) | Scope::Game)).then_some(stage.index);
        let role = &self.referral.reference.role.name;
        (stage.game, stage.copy, owner, role, self.scope.clone(), self.flag)
    }

    fn describe(&self) -> String {
        self.spot.field_is(self.referral.number)
    }
}

fn uses<'a>(stage: &StageFiles, file: &'a File, role: &str) -> Vec<FlagUse<'a>> {
    uses_among(stage, file, role, None)
}

/// The numbers of a role's flags that the file in focus uses. No other flag can matter to it.
fn focus_flags(context: &Context, role: &str) -> Option<foldhash::HashSet<i64>> {
    let referrals = context.focus?.referrals(role);
    Some(referrals.filter_map(|(spot, it)| Some(flags::run(spot.entry()?, it))).flatten().collect())
}

/// As [`uses`], perhaps without those of flags that are not `wanted`.
fn uses_among<'a>(
    stage: &StageFiles,
    file: &'a File,
    role: &str,
    wanted: Option<&foldhash::HashSet<i64>>,
) -> Vec<FlagUse<'a>> {
    let is_wanted = |(spot, referral): &(Spot, Referral)| {
        let run = || spot.entry().into_iter().flat_map(|entry| flags::run(entry, *referral));
        wanted.is_none_or(|wanted| run().any(|flag| wanted.contains(&flag)))
    };
    let mut referrals = file.referrals(role).filter(is_wanted).peekable();
    let kind = referrals.peek().and_then(|_| stage.rules.flags.of_role(role));
    let Some(kind) = kind else { return Vec::new() };
    let slot = stage.stage_file_for(file).and_then(|it| flags::save_slot(&it.layout));
    let home = Home::new(Place::new(&file.layout, stage.name, file.location.room()), slot);
    let mut uses = Vec::new();
    for (spot, referral) in referrals {
        let Some(entry) = spot.entry() else { continue };
        let home = home.of_reference(entry, referral.reference);
        for flag in flags::run(entry, referral) {
            let is_saved = kind.block(flag).is_some_and(|block| block.saved);
            uses.push(FlagUse { spot, referral, flag, scope: home.scope(kind, flag), is_saved });
        }
    }
    uses
}

impl<'a> Setters<'a> {
    pub fn gather(context: &Context<'a>) -> Self {
        let (mut setters, mut wanted) = (HashMap::<_, Vec<_>>::new(), HashMap::new());
        for stage in &context.stages {
            let checks = stage.rules.rules.iter().flat_map(|rule| &rule.checks);
            let roles = HashSet::<_>::from_iter(checks.filter_map(|check| match check {
                Check::OwnFlags { role, .. } => Some(role),
                Check::NewSetters { role } => context.original.map(|_| role),
                _ => None,
            }));
            for &role in &roles {
                wanted.entry(role).or_insert_with(|| focus_flags(context, role));
            }
            for &file in &stage.files {
                let all =
                    roles.iter().flat_map(|it| uses_among(stage, file, it, wanted[it].as_ref()));
                let mut owners = all.filter(FlagUse::owns).peekable();
                // What is never loaded takes no flag from anyone, unless a mod changed it.
                if owners.peek().is_none()
                    || file.replaces.is_none() && is_unreachable(context, stage, file)
                {
                    continue;
                }
                for used in owners.filter(|it| !is_on_unused_layer(it.spot)) {
                    setters.entry(used.bit(stage)).or_default().push((stage.index, used.spot));
                }
            }
        }
        Self(setters)
    }

    /// The entries that set the same flag as `used`, those of its own stage first.
    fn rivals(&self, used: &FlagUse, stage: &StageFiles) -> impl Iterator<Item = Spot<'a>> {
        let setters = self.0.get(&used.bit(stage)).map_or(&[][..], Vec::as_slice);
        let (before, rest) = setters.split_at(setters.partition_point(|it| it.0 < stage.index));
        rest.iter().chain(before).map(|it| it.1).take(MOST_RIVALS)
    }
}

/// Whether two actors stand for one thing: an item on layers that never load together, or a chest
/// and the dummy that puts it on the map of another stage.
fn are_twins(own: Spot, other: Spot) -> bool {
    let Some((a, b)) = own.entry().zip(other.entry()) else { return false };
    let [item, other_item] = [a, b].map(|entry| entry.referral("item").map(|it| it.number));
    let is_chest = a.class().is_some_and(|class| class.category == Category::Chest);
    let is_one_chest = is_chest && a.position() == b.position();
    if std::ptr::eq(own.file, other.file) {
        return own.is_same_entry(other)
            || (item == other_item || is_one_chest) && !own.loads_with(other);
    }
    let is_elsewhere = own.file.location.stage() != other.file.location.stage();
    let is_dummy = item.zip(other_item).is_none_or(|(a, b)| a == b) || is_one_chest;
    is_chest && is_elsewhere && is_dummy
}

pub fn own_flags(run: &mut Run, role: &str, if_saved: bool, setters: &Setters) {
    for used in uses(run.stage, run.file, role).into_iter().filter(FlagUse::owns) {
        let is_in_slot = matches!(used.scope, Scope::Slot(_) | Scope::AnySlot(_));
        if is_in_slot && !run.context.coverage.is_whole_game {
            run.skip("flags shared with the rest of a save slot: the source is not a whole game");
        }
        let is_met = |spot: Spot| !run.rule.harmless_in.iter().any(|it| it.has_chunk_of(spot));
        let is_rival = |&it: &Spot| !are_twins(used.spot, it) && (is_met(it) || !is_met(used.spot));
        if let Some(rival) = setters.rivals(&used, run.stage).find(is_rival) {
            let message = format!("{}, as in {}", used.describe(), rival.seen_from(run.file));
            let finding = run.report(used.spot, message);
            finding.group = Some(format!("{role} {}", used.flag));
            finding.harmless_if(if_saved && !used.is_saved);
        }
    }
}

/// Checks the saved flags that a mod sets and its baseline did not set from that room.
pub fn new_setters(run: &mut Run, role: &str, setters: &Setters) {
    let (stage, file) = (run.stage, run.file);
    let Some(original) = run.context.original else { return };
    let old = original.file(file.replaces.as_ref().unwrap_or(&file.location));
    if old.is_some_and(|(_, old)| std::ptr::eq(old, file)) {
        return;
    }
    let olds = old.into_iter().flat_map(|(stage, old)| uses(stage, old, role));
    let olds: HashSet<_> =
        olds.filter(FlagUse::owns).map(|it| (it.flag, rooms_of(it.spot))).collect();
    for used in uses(stage, file, role).into_iter().filter(|it| it.owns() && it.is_saved) {
        let rooms = rooms_of(used.spot);
        if olds.contains(&(used.flag, rooms.clone())) {
            continue;
        }
        let is_unrelated = |other: &Spot| {
            let theirs = rooms_of(*other);
            let is_in_both =
                rooms.is_empty() || theirs.is_empty() || rooms.iter().any(|it| theirs.contains(it));
            !(is_in_both && stage.index_of(other.file).is_some())
        };
        let rival = match setters.rivals(&used, stage).find(is_unrelated) {
            Some(rival) => rival.seen_from(file),
            None if flags::is_set_by_code(&stage.rules.flags, role, used.flag, &used.scope) => {
                "the game's code".into()
            }
            None => continue,
        };
        run.report(used.spot, format!("{}, which {rival} sets too", used.describe()));
    }
}

/// The rooms in which an entry acts: that of its file, and those that it names.
fn rooms_of(spot: Spot) -> Vec<i64> {
    spot.file.room().into_iter().chain(spot.entry().into_iter().flat_map(named_rooms)).collect()
}

pub fn flags_have_rooms(run: &mut Run, roles: &[String]) {
    let (stage, file) = (run.stage, run.file);
    let roles = roles.iter().filter(|_| file.is(Kind::Stage));
    for used in roles.flat_map(|role| uses(stage, file, role)) {
        let about = &used.referral.reference.about;
        // What names a room of its own, or is no actor, acts in the room that Link is in.
        let is_roomless = about.room_field.is_none()
            && !about.current_room
            && used.spot.entry().is_some_and(|it| it.class().is_some());
        if is_roomless && matches!(used.scope, Scope::NoRoom(_)) {
            let message = format!("{}, which is a flag of a room", used.describe());
            run.report(used.spot, message).soften_if_inferred(used.referral);
        }
    }
}

/// Reports a room's flag that is only read in one room, and set in another.
pub fn flags_meet(run: &mut Run, role: &str) {
    let wanted = focus_flags(run.context, role);
    let all =
        run.stage.files.iter().flat_map(|it| uses_among(run.stage, it, role, wanted.as_ref()));
    let mut by_flag: BTreeMap<_, BTreeMap<_, Vec<_>>> = BTreeMap::new();
    for used in all.filter(|it| matches!(it.scope, Scope::Room(..))) {
        by_flag.entry(used.flag).or_default().entry(used.scope.clone()).or_default().push(used);
    }
    let only_reads = |it: &FlagUse| it.does(Access::Reads) && !it.does(Access::Sets);
    for (flag, rooms) in by_flag {
        let setter = rooms.values().flatten().find(|it| it.does(Access::Sets));
        let Some(setter) = setter else { continue };
        // Every room numbers its flags alike, and code sets many. So the two are taken to be meant
        // for each other only if nothing else in the stage uses the number.
        let is_pair = rooms.len() == 2 && rooms[&setter.scope].len() == 1;
        let readers = rooms.values().filter(|users| users.iter().all(only_reads)).flatten();
        for used in readers.filter(|it| !it.referral.reference.about.optional) {
            let (own, setter) = (used.describe(), setter.spot.seen_from(used.spot.file));
            let message =
                format!("{own}; nothing here is known to set it, and {setter} sets its own room's");
            let finding = run.report(used.spot, message);
            finding.group = Some(flag.to_string());
            finding.harmless_if(!is_pair);
        }
    }
}
