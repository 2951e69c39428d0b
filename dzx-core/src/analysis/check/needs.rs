//! What an actor needs beside it: other actors, archives, particles, models and fixed entries.

use std::collections::HashSet;

use dzx_schemas::definition::Resource;

use super::{
    catalog::{Lacking, NeedKind},
    events,
    file::{File, Spot},
    finding::Finding,
    loading::files_loaded_with,
    particles,
    references::describe_miss,
    run::{NO_OTHER_FILE, Run},
    select::Select,
    values::text_of,
};
use crate::{
    Kind,
    diagnostic::{Severity, words::join},
    model::{layout::Entry, schema::ClassDef},
    util::bytes::until_nul,
};

/// Checks the needs of one kind that the schemas give for the selected actors.
pub fn needs(run: &mut Run, kind: &NeedKind, of: &Select) {
    let (mut archives, mut bank) = (ListedNames::default(), None);
    if let NeedKind::Archives(chunk) = kind {
        archives = ListedNames::of(&run.stage.files, chunk);
        on_other_layer(run, &archives, of);
    }
    let is_needy = |class: &ClassDef| class.needs.iter().any(|need| kind.has(&need.what));
    for (spot, entry) in run.file.actors(is_needy).filter(|it| of.has(it.0)) {
        for need in entry.needs() {
            let first = run.output.findings.len();
            match (&need.what, kind) {
                (Resource::Actor(any), NeedKind::Actor) => actor(run, spot, any),
                (Resource::Entry(role, number), NeedKind::Entry) => {
                    fixed_entry(run, spot, role, *number)
                }
                (Resource::Members(all), NeedKind::Members) => {
                    all.iter().for_each(|name| member(run, spot, name));
                }
                (Resource::Events(all), NeedKind::Events) => {
                    all.iter().for_each(|name| events::require(run, spot, name));
                }
                (Resource::Archives(all), NeedKind::Archives(chunk)) => {
                    for name in all.iter().filter(|name| !archives.has(spot, name.as_bytes())) {
                        let what = format!("{}needs the archive {name}, which", spot.actor());
                        unlisted(run, spot, &what, chunk).group_by(name);
                    }
                }
                (Resource::Particles(all), NeedKind::Particles) => {
                    if let Some(bank) = bank.get_or_insert_with(|| particles::Bank::of(run)) {
                        bank.check(run, spot, all);
                    }
                }
                _ => {}
            }
            for finding in &mut run.output.findings[first..] {
                finding.explain(&need.doc, need.fatal);
            }
        }
    }
}

/// An archive with an actor's own name is listed for that actor, whatever the schemas know of it.
fn on_other_layer(run: &mut Run, archives: &ListedNames, of: &Select) {
    let on_any_layer: HashSet<_> = archives.0.iter().map(|it| it.1).collect();
    for (spot, entry) in run.file.actors(|_| true) {
        let Some(name) = entry.actor().map(|actor| &actor.name) else { continue };
        if on_any_layer.contains(name.as_bytes())
            && !archives.has(spot, name.as_bytes())
            && !entry.needs().any(|need| matches!(need.what, Resource::Archives(_)))
            && of.has(spot)
        {
            let message =
                format!("the archive {name} is listed only for layers without this {name}");
            run.report(spot, message).group_by(name).severity = Severity::Warning;
        }
    }
}

/// Whether a file that loads with this one passes `test`, or may be missing from the source.
fn is_near(run: &mut Run, test: impl Fn(&File) -> bool) -> bool {
    if files_loaded_with(run.stage, run.file).into_iter().any(test) {
        return true;
    }
    let is_partial = run.stage.stage_file.is_none()
        || run.file.is(Kind::Stage) && !run.context.is_complete(run.stage);
    if is_partial {
        run.skip(NO_OTHER_FILE);
    }
    is_partial
}

/// Checks that an actor of `any` of these classes or names loads with the one at `spot`.
fn actor(run: &mut Run, spot: Spot, any: &[String]) {
    let holds_one = |file: &File| {
        let is_named = |entry: Entry| entry.actor().is_some_and(|actor| any.contains(&actor.name));
        let by_class = file.actors(|class| any.contains(&class.name));
        let by_name = file.actors(|_| true).filter(|it| is_named(it.1));
        by_class.chain(by_name).any(|(other, _)| other.loads_with(spot))
    };
    if !is_near(run, holds_one) {
        let wanted = join(any.iter().map(|it| run.file.layout.schema().placed_name(it)), " or ");
        let message = format!("{}needs {wanted}, and none loads with it", spot.actor());
        run.report(spot, message).group_by(wanted);
    }
}

pub fn accompanied(run: &mut Run, of: &Select, by: &Select) {
    let selected = of.entries(run.file);
    if !selected.is_empty() && !is_near(run, |other| !by.entries(other).is_empty()) {
        let wanted = join(by.classes.iter().chain(&by.chunks), " or ");
        for (spot, _) in selected {
            run.report(spot, format!("it needs {wanted}, and none loads with it"));
        }
    }
}

/// Checks an entry whose index or id is in the actor's code.
fn fixed_entry(run: &mut Run, spot: Spot, role: &str, number: i64) {
    let Some(role) = run.file.layout.schema().role(role) else { return };
    let found =
        run.stage.resolver.look_up(role, number, run.stage.index_of(run.file), spot.chunk());
    if let Some(lack) = describe_miss(run, role, found, Lacking::Either) {
        let what = format!("{} {number}", role.name.replace('_', " "));
        run.report(spot, format!("{}uses {what}, but {lack}", spot.actor())).group_by(what);
    }
}

pub fn needs_member(run: &mut Run, of: &Select, name: &str) {
    of.entries(run.file).into_iter().for_each(|(spot, _)| member(run, spot, name));
}

/// Checks that the stage's archive has a file.
fn member(run: &mut Run, spot: Spot, name: &str) {
    let Some(stage_file) = run.require_stage_file() else { return };
    let Some(archive) = &stage_file.siblings.archive else {
        return run.skip("the models of doors: the stage's archive is not in the source");
    };
    if !archive.members.iter().any(|member| member.eq_ignore_ascii_case(name)) {
        let message = format!("{}needs {name}, which is not in the stage's archive", spot.actor());
        run.report(spot, message).group_by(name);
    }
}

/// Checks that each actor's own name is in a list that loads with it.
pub fn listed(run: &mut Run, magic: &str) {
    let (own, mut all) = (ListedNames::of(&[run.file], magic), None);
    for (spot, entry) in run.file.actors(|_| true) {
        let Some(field) = entry.record().actor_field() else { continue };
        let name = text_of(entry, field);
        if !own.has(spot, name)
            && !all.get_or_insert_with(|| ListedNames::of(&run.stage.files, magic)).has(spot, name)
        {
            unlisted(run, spot.field(field), spot.actor().trim_end(), magic);
        }
    }
}

fn unlisted<'r>(run: &'r mut Run, spot: Spot, what: &str, magic: &str) -> &'r mut Finding {
    let among = if run.context.is_complete(run.stage) { "" } else { ", among the files at hand" };
    run.report(spot, format!("{what} is in no {magic} that loads with it{among}"))
}

/// The names in some files' lists, each with the layer on which it loads.
#[derive(Default)]
struct ListedNames<'a>(HashSet<(Option<u8>, &'a [u8])>);

impl<'a> ListedNames<'a> {
    fn of(files: &[&'a File], magic: &str) -> Self {
        let lists = files.iter().flat_map(|file| file.chunks()).filter(|it| it.1.base() == magic);
        let entries = lists.flat_map(|(list, _)| list.entries());
        Self(entries.map(|(spot, entry)| (spot.layer(), until_nul(entry.bytes()))).collect())
    }

    fn has(&self, spot: Spot, name: &[u8]) -> bool {
        [spot.layer(), None].iter().any(|&layer| self.0.contains(&(layer, name)))
    }
}
