//! Event lists: whether a stage has the events that it asks for, and whether each can be played.

mod actions;
mod cast;
mod progress;

use std::collections::HashSet;

use dzx_schemas::definition::Resource;

use super::{
    catalog::EventFault,
    context::StageFiles,
    file::{File, Spot},
    finding::Finding,
    run::Run,
    select::Select,
};
use crate::{
    analysis::event_refs,
    diagnostic::suggest,
    formats::{
        MemberKind,
        events::script::{self, Event},
    },
    model::{
        layout::Entry,
        schema::{Category, Field},
    },
};

/// One event of the file that a rule is at work on.
#[derive(Clone, Copy)]
struct Script<'a> {
    spot: Spot<'a>,
    event: Event<'a>,
}

impl Script<'_> {
    /// Reports a fault of the item at the end of `items`. `words` follow its keys.
    fn report<'r>(
        self,
        run: &'r mut Run,
        (items, field): (Vec<(&'static str, usize)>, Option<&'static Field>),
        words: &str,
    ) -> &'r mut Finding {
        let keys = self.event.0.key_path(&items).unwrap_or_default();
        let finding = run.report(self.spot, format!("{} {words}", keys.escape_debug()));
        // Labels are left out, since they change as namesakes come and go.
        finding.detail = finding
            .message
            .split(['#', ' ', '.'])
            .filter(|it| it.parse::<u32>().is_err())
            .collect();
        (finding.items, finding.field) = (items, field.map(Field::name));
        finding
    }
}

pub fn events(run: &mut Run, fault: &EventFault) {
    let Some(chunk) = run.file.chunk(&[script::MAGIC]) else { return };
    let scripts = chunk.entries().map(|(spot, entry)| Script { spot, event: Event(entry) });
    let scripts: Vec<_> = scripts.collect();
    let mut each = |check: &dyn Fn(&mut Run, Script)| {
        scripts.iter().for_each(|&it| run.once_for(it.spot, |run| check(run, it)))
    };
    match fault {
        EventFault::NeverEnds { cuts_short } => {
            each(&|run, it| progress::never_ends(run, it, *cuts_short))
        }
        EventFault::AbsentActor { cuts_short } => {
            each(&|run, it| progress::absent_actor(run, it, *cuts_short))
        }
        EventFault::IgnoredWait => each(&progress::ignored_waits),
        EventFault::NoEnd => each(&progress::no_end),
        EventFault::RepeatedProperty => each(&actions::repeated_properties),
        EventFault::Misspelt => each(&|run, it| {
            cast::misspelt(run, it);
            actions::check(run, it, fault);
        }),
        EventFault::SharedFlag => each(&progress::shared_flags),
        EventFault::NoActions => each(&cast::no_actions),
        EventFault::LongName(most) => each(&|run, it| cast::long_names(run, it, *most)),
        EventFault::Misnamed(types) => each(&|run, it| cast::misnamed(run, it, types)),
        EventFault::FlagRange => cast::flag_range(run, &scripts),
        EventFault::WrongIndex(types) => cast::wrong_index(run, &scripts, types),
        EventFault::RepeatedName => {
            let mut names = HashSet::new();
            for script in scripts.iter().filter(|it| !names.insert(it.event.name())) {
                script.report(
                    run,
                    (Vec::new(), script.event.0.record().key()),
                    "is the name of an earlier event too",
                );
            }
        }
        EventFault::TooMany(most) => {
            if let Some(first) = scripts.get(*most) {
                let words =
                    format!("is past the first {most} of the list's {} events", scripts.len());
                first.report(run, (Vec::new(), None), &words);
            }
        }
        _ => each(&|run, it| actions::check(run, it, fault)),
    }
}

/// Whether an entry of the stage's layouts has the name of this event.
pub fn is_named(stage: &StageFiles, event: Entry) -> bool {
    let tables = stage.files.iter().flat_map(|file| file.layout.chunks());
    let tables = tables
        .filter(|chunk| chunk.entries().next().is_some_and(|it| !it.record().places_actors()));
    let mut names = tables.flat_map(|chunk| chunk.entries()).filter_map(event_refs::named_by);
    names.any(|(_, name)| name == Event(event).name())
}

/// Whether a changed layout may depend on an event on which it did not before.
pub fn asks_for_more(old: &File, new: &File) -> bool {
    let characters = |file: &File| file.actors(|it| it.category == Category::Character).count();
    let asked = |file: &File| {
        let needs = file.actors(|it| !it.needs.is_empty()).flat_map(|it| it.1.needs());
        let lists = needs.filter_map(|need| match &need.what {
            Resource::Events(names) if need.fatal => Some(names.clone()),
            _ => None,
        });
        lists.collect::<HashSet<_>>()
    };
    characters(new) > characters(old) || !asked(new).is_subset(&asked(old))
}

/// Whether a changed list no longer has an event of some name.
pub fn loses_one(old: &File, new: &File) -> bool {
    let kept: HashSet<_> = script::events(&new.layout).map(Event::name).collect();
    script::events(&old.layout).any(|event| !kept.contains(event.name()))
}

pub fn scripted(run: &mut Run, of: &Select, name: &str) {
    for (spot, entry, field) in of.fields(run.file, name) {
        let Some(list) = run.stage.event_list() else {
            return run.skip("event names: there is no readable event list beside the layout");
        };
        if event_refs::find(&list.layout, entry.text(field)).is_none() {
            let (name, known) =
                (entry.value(field), script::events(&list.layout).filter_map(|it| it.0.key()));
            let nearest = name.as_str().and_then(|name| suggest::nearest(name, known));
            let help = suggest::tail(&nearest.map(|nearest| format!("did you mean {nearest:?}?")));
            run.report(spot, format!("the stage's event list has no event {name}{help}"));
        }
    }
}

pub fn needs_event(run: &mut Run, of: &Select, name: &str) {
    if lack(run, name).is_some() {
        of.entries(run.file).into_iter().for_each(|(spot, _)| require(run, spot, name));
    }
}

/// Checks that the stage has an event that the actor at `spot` asks for.
pub fn require(run: &mut Run, spot: Spot, name: &str) {
    if let Some(lack) = lack(run, name) {
        run.report(spot, format!("{}asks for the event {name}, {lack}", spot.actor()))
            .group_by(name);
    }
}

/// How the stage lacks an event, if the source shows that it does.
fn lack(run: &Run, name: &str) -> Option<&'static str> {
    if let Some(list) = run.stage.event_list() {
        let found = event_refs::find(&list.layout, name.as_bytes());
        return found.is_none().then_some("which the stage's event list lacks");
    }
    let archive = run.stage.stage_file_for(run.file)?.siblings.archive.as_ref()?;
    let has_list = archive.members.iter().any(|it| MemberKind::of(it) == Some(MemberKind::Events));
    (!has_list).then_some("but the stage's archive has no event list")
}
