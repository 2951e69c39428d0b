//! What an actor needs beside it: other actors, archives, particles, models and fixed entries.

use std::collections::HashSet;

use dzx_schemas::definition::Resource;

use super::{
    catalog::{Lacking, NeedKind},
    file::{File, Spot},
    finding::Finding,
    loading::files_loaded_with,
    particles,
    references::lack,
    run::{NO_OTHER_FILE, Run},
    select::Select,
    values::text_of,
};
use crate::{Kind, diagnostic::Severity, util::bytes::until_nul};

/// Checks the needs of one kind that the schemas give for the selected actors.
pub fn needs<'a>(run: &mut Run<'_, 'a>, file: &'a File, kind: &NeedKind, of: &Select) {
    let (mut names, mut bank) = (Names::default(), None);
    if let NeedKind::Archives(chunk) = kind {
        names = Names::of(&run.stage.files, chunk);
        on_other_layer(run, file, &names, of);
    }
    let needy =
        file.actors.iter().filter(|actor| actor.2.needs.iter().any(|it| kind.has(&it.what)));
    for spot in needy.map(|actor| file.at(actor.0, actor.1)).filter(|&spot| of.has(spot)) {
        for need in spot.entry().into_iter().flat_map(|entry| entry.needs()) {
            let first = run.findings.len();
            match (&need.what, kind) {
                (Resource::Actor(any), NeedKind::Actor) => actor(run, spot, any),
                (Resource::Entry(role, number), NeedKind::Entry) => entry(run, spot, role, *number),
                (Resource::Members(all), NeedKind::Members) => {
                    all.iter().for_each(|name| member(run, spot, name));
                }
                (Resource::Archives(all), NeedKind::Archives(chunk)) => {
                    for name in all.iter().filter(|name| !names.has(spot, name.as_bytes())) {
                        let what = format!("{}needs the archive {name}, which", spot.actor());
                        unlisted(run, spot, &what, chunk).group_by(name.clone());
                    }
                }
                (Resource::Particles(all), NeedKind::Particles) => {
                    if let Some(bank) = bank.get_or_insert_with(|| particles::Bank::of(run, file)) {
                        bank.check(run, spot, all);
                    }
                }
                _ => {}
            }
            for finding in &mut run.findings[first..] {
                finding.explain(&need.doc);
                if !need.fatal {
                    finding.severity = Severity::Warning;
                }
            }
        }
    }
}

/// An archive with an actor's own name is listed for that actor, whatever the schemas know of it.
fn on_other_layer<'a>(run: &mut Run<'_, 'a>, file: &'a File, all: &Names, of: &Select) {
    let listed: HashSet<_> = all.0.iter().map(|it| it.1).collect();
    for spot in file.actors.iter().map(|actor| file.at(actor.0, actor.1)) {
        let Some((entry, actor)) = spot.entry().and_then(|it| Some((it, it.actor()?))) else {
            continue;
        };
        let name = actor.name.as_bytes();
        let is_need = |it: &Resource| matches!(it, Resource::Archives(_));
        if listed.contains(name)
            && !all.has(spot, name)
            && !entry.needs().any(|need| is_need(&need.what))
            && of.has(spot)
        {
            let message =
                format!("the archive {0} is listed only for layers without this {0}", actor.name);
            let finding = run.report(spot, message);
            finding.group_by(&actor.name);
            finding.severity = Severity::Warning;
        }
    }
}

/// Whether a file that loads with that of `spot` passes `test`, or may be missing from the source.
fn is_near<'a>(run: &mut Run<'_, 'a>, spot: Spot<'a>, test: impl Fn(&'a File) -> bool) -> bool {
    if files_loaded_with(run.stage, spot.file).into_iter().any(test) {
        return true;
    }
    let is_partial = run.stage.main().is_none()
        || spot.file.is(Kind::Stage) && !run.context.is_complete(run.stage);
    if is_partial {
        run.skip(spot.file, NO_OTHER_FILE);
    }
    is_partial
}

fn actor<'a>(run: &mut Run<'_, 'a>, spot: Spot<'a>, any: &[String]) {
    let holds_one = |file: &'a File| {
        file.actors.iter().any(|&(place, index, class)| {
            let other = file.at(place, index);
            let name = || other.entry().and_then(|it| it.actor()).map(|it| &it.name);
            (any.contains(&class.name) || name().is_some_and(|name| any.contains(name)))
                && other.loads_with(spot)
        })
    };
    if !is_near(run, spot, holds_one) {
        let schema = spot.file.layout.schema();
        let wanted = any.iter().map(|it| schema.placed_name(it)).collect::<Vec<_>>().join(" or ");
        let message = format!("{}needs {wanted}, and none loads with it", spot.actor());
        run.report(spot, message).group_by(wanted);
    }
}

pub fn accompanied<'a>(run: &mut Run<'_, 'a>, file: &'a File, of: &Select, by: &Select) {
    for (spot, _) in of.entries(file) {
        if is_near(run, spot, |other| !by.entries(other).is_empty()) {
            return;
        }
        let wanted = [&by.classes[..], &by.chunks].concat().join(" or ");
        run.report(spot, format!("it needs {wanted}, and none loads with it"));
    }
}

fn entry(run: &mut Run, spot: Spot, role: &str, number: i64) {
    let Some(role) = spot.file.layout.schema().role(role) else { return };
    let found = run.resolver.look_up(role, number, run.stage.place_of(spot.file), spot.chunk());
    if let Some(lack) = lack(run, spot.file, role, found, Lacking::Either) {
        let what = format!("{} {number}", role.name.replace('_', " "));
        run.report(spot, format!("{}uses {what}, but {lack}", spot.actor())).group_by(what);
    }
}

/// Checks that the stage's archive has a file.
pub fn member<'a>(run: &mut Run<'_, 'a>, spot: Spot<'a>, name: &str) {
    let Some(main) = run.stage.main_for(spot.file) else {
        return run.skip(spot.file, NO_OTHER_FILE);
    };
    let Some(archive) = &main.siblings.archive else {
        return run
            .skip(spot.file, "the models of doors: the stage's archive is not in the source");
    };
    if !archive.members.iter().any(|member| member.eq_ignore_ascii_case(name)) {
        let message = format!("{}needs {name}, which is not in the stage's archive", spot.actor());
        run.report(spot, message).group_by(name);
    }
}

/// Checks that each actor's own name is in a list that loads with it.
pub fn listed<'a>(run: &mut Run<'_, 'a>, file: &'a File, magic: &str) {
    let (own, mut all) = (Names::of(&[file], magic), None);
    for spot in file.actors.iter().map(|actor| file.at(actor.0, actor.1)) {
        let Some((entry, field)) =
            spot.entry().and_then(|it| Some((it, it.record().actor_field()?)))
        else {
            continue;
        };
        let name = text_of(entry, field);
        if !own.has(spot, name)
            && !all.get_or_insert_with(|| Names::of(&run.stage.files, magic)).has(spot, name)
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
struct Names<'a>(HashSet<(Option<u8>, &'a [u8])>);

impl<'a> Names<'a> {
    fn of(files: &[&'a File], magic: &str) -> Self {
        let mut names = HashSet::new();
        for file in files {
            for (_, list) in file.chunks().filter(|(_, chunk)| chunk.base() == magic) {
                names.extend(list.entries().map(|it| (file.layer_of(list), until_nul(it.bytes()))));
            }
        }
        Self(names)
    }

    fn has(&self, spot: Spot, name: &[u8]) -> bool {
        [spot.layer(), None].iter().any(|&layer| self.0.contains(&(layer, name)))
    }
}
