//! What an actor needs beside it and the settings with which it cannot work, in English.

use dzx_schemas::definition::{Actor, ClassDef, ConditionDef, Resource};

use crate::{diagnostic::words::join, model::schema::GameSchema};

/// A sentence for each need and fault of `actor`, and for its warp.
pub(super) fn sentences(schema: &GameSchema, class: &ClassDef, actor: &Actor) -> Vec<String> {
    let applies = |names: &[String]| names.is_empty() || names.contains(&actor.name);
    let mut sentences = Vec::new();
    for need in class.needs.iter().filter(|need| applies(&need.actors)) {
        let what = describe(schema, &need.what);
        sentences.push(format!("It needs {what}{}. {}", condition(&need.when), need.doc));
    }
    for fault in class.faults.iter().filter(|fault| applies(&fault.actors)) {
        sentences.push(format!("It cannot work{}. {}", condition(&fault.when), fault.doc));
    }
    if let Some(warp) = class.warp.as_ref().filter(|warp| applies(&warp.actors)) {
        let scaled = if warp.scaled { " times its scale" } else { "" };
        let (radius, when) = (warp.radius, condition(&warp.when));
        sentences.push(format!("It takes Link away within a distance of {radius}{scaled}{when}."));
    }
    sentences.into_iter().map(|sentence| sentence.trim_end().to_owned()).collect()
}

fn condition(tests: &[ConditionDef]) -> String {
    if tests.is_empty() { String::new() } else { format!(" if {}", join(tests, " and ")) }
}

fn describe(schema: &GameSchema, resource: &Resource) -> String {
    let hex = |ids: &[u16]| join(ids.iter().map(|id| format!("{id:#06X}")), ", ");
    match resource {
        Resource::Actor(any) => {
            let names: Vec<_> = any.iter().map(|name| schema.placed_name(name)).collect();
            format!("{} to load with it", names.join(" or "))
        }
        Resource::Particles(all) => format!("the particles {} in the particle bank", hex(all)),
        Resource::Archives(all) => format!("{} in an ARCN that loads with it", all.join(", ")),
        Resource::Objects(all) => format!("the objects {} in its room's OBJS", hex(all)),
        Resource::Members(all) => format!("{} in the stage's archive", all.join(", ")),
        Resource::Events(all) => format!("{} in the stage's event list", all.join(", ")),
        Resource::Entry(role, number) => format!("{} {number}", role.replace('_', " ")),
    }
}
