//! Plays an event through in outline, supposing that each action is done once it has begun.

use foldhash::{HashMap, HashSet};

use super::{Script, is_named};
use crate::{
    Kind,
    analysis::{
        check::{finding::Reachability, run::Run},
        event_refs::{PLACED, way_to},
    },
    formats::events::script::{Action, Actor, Event},
    model::{
        layout::{NamedItem, keys},
        schema::Category,
    },
};

/// How far an event gets.
struct Progress<'a> {
    actors: Vec<(Actor<'a>, Vec<Action<'a>>)>,
    /// The index of each actor's first action among all of the event's.
    starts: Vec<usize>,
    /// Each action's flag, by its name. Actions that share a flag have one number.
    flags: HashMap<&'a [u8], usize>,
    /// The flag of each action.
    own: Vec<usize>,
    /// The action at which each actor stands.
    current: Vec<usize>,
    set: HashSet<usize>,
    has_left: bool,
}

/// The waits that the game looks at: it stops at a blank.
fn heeded<'a>(waits: impl Iterator<Item = &'a [u8]>) -> impl Iterator<Item = &'a [u8]> {
    waits.take_while(|wait| !wait.is_empty())
}

impl<'a> Progress<'a> {
    /// `named` are the event's actions. The actor at the index `absent` never reports one done.
    fn of(
        event: Event<'a>,
        named: &'a [NamedItem],
        cuts_short: bool,
        absent: Option<usize>,
    ) -> Self {
        let index = keys::index(named);
        let own = event.actions().enumerate().map(|(place, action)| {
            action.same_flag_as().next().and_then(|name| *index.get(name)?).unwrap_or(place)
        });
        let own: Vec<_> = own.collect();
        let actors: Vec<_> =
            event.actors().map(|actor| (actor, Vec::from_iter(actor.actions()))).collect();
        let starts = actors
            .iter()
            .scan(0, |next, actor| Some(std::mem::replace(next, *next + actor.1.len())));
        let mut progress = Self {
            flags: index
                .into_iter()
                .filter_map(|(name, place)| Some((name, own[place?])))
                .collect(),
            starts: starts.collect(),
            current: vec![0; actors.len()],
            set: HashSet::default(),
            has_left: false,
            actors,
            own,
        };
        loop {
            let before = (progress.set.len(), progress.current.iter().sum::<usize>());
            for actor in 0..progress.actors.len() {
                while progress.advance(actor, cuts_short, absent != Some(actor)) {}
            }
            if before == (progress.set.len(), progress.current.iter().sum()) {
                return progress;
            }
        }
    }

    /// Lets an actor perform its action, and says whether it has gone on to the next.
    fn advance(&mut self, place: usize, cuts_short: bool, is_present: bool) -> bool {
        let ((actor, actions), step) = (&self.actors[place], self.current[place]);
        let Some(&action) = actions.get(step) else { return false };
        let flag = self.own[self.starts[place] + step];
        if leaves(*actor, action) {
            self.has_left = true;
        } else if is_present {
            self.set.insert(flag);
        }
        let Some(next) = actions.get(step + 1) else { return false };
        let is_cut = cuts_short && heeded(next.waits()).next().is_some();
        if self.first_unmet(next.waits()).is_some() || !is_cut && !self.set.contains(&flag) {
            return false;
        }
        self.set.insert(flag);
        self.current[place] += 1;
        true
    }

    fn first_unmet(&self, waits: impl Iterator<Item = &'a [u8]>) -> Option<&'a [u8]> {
        heeded(waits).find(|wait| self.flags.get(wait).is_none_or(|flag| !self.set.contains(flag)))
    }

    /// The end of the event that is never done, unless it ends or leaves the stage.
    fn unmet_end(&self, event: Event<'a>) -> Option<&'a [u8]> {
        self.first_unmet(event.ends()).filter(|_| !self.has_left)
    }

    /// The actor that has the action with this name, the action at which it is stuck, and what that waits for.
    fn blocker(&self, name: &[u8]) -> Option<(usize, usize, &'a [u8])> {
        let flag = *self.flags.get(name)?;
        let actor = self.starts.partition_point(|&start| start <= flag) - 1;
        let step = self.current[actor] + 1;
        Some((actor, step, self.first_unmet(self.actors[actor].1.get(step)?.waits())?))
    }
}

fn leaves(actor: Actor, action: Action) -> bool {
    let performer = actor.0.record().schema().performer(&String::from_utf8_lossy(actor.name()));
    let action = performer.and_then(|it| it.action(&String::from_utf8_lossy(action.name())));
    action.is_some_and(|action| action.leaves)
}

pub fn never_ends(run: &mut Run, script: Script, cuts_short: bool) {
    let (event, named) = (script.event, script.event.0.named_items());
    let progress = Progress::of(event, &named, cuts_short, None);
    let Some(end) = progress.unmet_end(event) else { return };
    // Follow the waits back to one that nothing sets, or round their circle.
    let (mut wanted, mut blamed, mut seen) = (end, Vec::new(), HashSet::default());
    let cause = loop {
        let Some((actor, step, wait)) = progress.blocker(wanted) else {
            break "which no action of the event sets";
        };
        if !seen.insert(actor) {
            break "which waits for it in turn";
        }
        (wanted, blamed) = (wait, way_to(actor, step));
    };
    let [end, wanted] = [end, wanted].map(|name| String::from_utf8_lossy(name).into_owned());
    let words = match blamed.is_empty() {
        true => format!("can never end: it ends on {end:?}, {cause}"),
        false => format!(
            "waits for {wanted:?}, {cause}, so the event can never reach its end at {end:?}"
        ),
    };
    script.report(run, (blamed, None), &words);
}

pub fn absent_actor(run: &mut Run, script: Script, cuts_short: bool) {
    let (event, stage, schema) = (script.event, run.stage, run.file.layout.schema());
    let is_absent = |actor: &Actor| {
        let class = schema.actor(&String::from_utf8_lossy(actor.name())).map(|it| it.0);
        // The code of a class often answers to one name, whichever it is placed by.
        let is_placed = |class| {
            stage
                .files
                .iter()
                .any(|file| file.actors(|it| std::ptr::eq(it, class)).next().is_some())
        };
        actor.performer_type() == PLACED
            && class.is_some_and(|class| class.category != Category::Player && !is_placed(class))
    };
    let absent: Vec<_> = event.actors().enumerate().filter(|it| is_absent(&it.1)).collect();
    let has_rooms = stage.files.iter().any(|file| file.is(Kind::Room));
    if absent.is_empty()
        || !has_rooms
        || !run.context.is_complete(stage)
        || !is_named(stage, event.0)
    {
        return;
    }
    let named = event.0.named_items();
    let is_stuck =
        |absent| Progress::of(event, &named, cuts_short, absent).unmet_end(event).is_some();
    for (place, actor) in absent.into_iter().filter(|it| is_stuck(Some(it.0)) && !is_stuck(None)) {
        let words = "is placed nowhere in the stage, and the event cannot end without it";
        script.report(run, (vec![("actors", place)], actor.0.record().key()), words);
    }
}

pub fn no_end(run: &mut Run, script: Script) {
    if script.event.actors().len() > 0 && heeded(script.event.ends()).next().is_none() {
        script.report(run, (Vec::new(), None), "has no `ends`");
    }
}

pub fn ignored_waits(run: &mut Run, script: Script) {
    let ignored =
        |waits: Vec<&[u8]>| waits.iter().skip_while(|it| !it.is_empty()).any(|it| !it.is_empty());
    if ignored(script.event.ends().collect()) {
        script.report(run, (Vec::new(), None), "has an end after a blank one");
    }
    for (place, actor) in script.event.actors().enumerate() {
        if actor.actions().next().is_some_and(|first| heeded(first.waits()).next().is_some()) {
            let words = "has waits, but an actor's first action begins at once";
            let finding = script.report(run, (way_to(place, 0), None), words);
            // Many of Nintendo's own events have such a wait.
            (finding.group, finding.reach) = (Some("first".into()), Reachability::Harmless);
        }
        for (step, _) in actor.actions().enumerate().filter(|it| ignored(it.1.waits().collect())) {
            script.report(run, (way_to(place, step), None), "has a wait after a blank one");
        }
    }
}

pub fn shared_flags(run: &mut Run, script: Script) {
    for (place, actor) in script.event.actors().enumerate() {
        for (step, action) in actor.actions().enumerate() {
            for other in action.same_flag_as() {
                let words = format!("has the flag of {:?}", String::from_utf8_lossy(other));
                script.report(run, (way_to(place, step), None), &words);
            }
        }
    }
}
