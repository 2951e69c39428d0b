//! Actions and their properties, against the vocabulary of the schemas.

use dzx_schemas::definition::ActionDef;
use foldhash::HashMap;

use super::Script;
use crate::{
    analysis::{
        check::{
            catalog::{Bounds, EventFault},
            finding::Finding,
            run::Run,
            select::Select,
            values::describe,
        },
        event_refs::{KEEPS_RUNNING, way_to, way_to_properties},
        references::ExitTarget,
    },
    diagnostic::{Severity, suggest},
    model::{
        layout::{Entry, properties},
        schema::{Field, Performer},
    },
};

/// One action of an actor that the schemas know.
#[derive(Clone, Copy)]
struct Step<'a> {
    script: Script<'a>,
    /// The indexes of its actor and its own.
    place: (usize, usize),
    performer: &'static Performer,
    name: &'a str,
    properties: Entry<'a>,
}

pub fn check(run: &mut Run, script: Script, fault: &EventFault) {
    let schema = run.file.layout.schema();
    for (place, actor) in
        script.event.actors().enumerate().filter(|it| it.1.performer_type() != KEEPS_RUNNING)
    {
        let Some(performer) = schema.performer(&String::from_utf8_lossy(actor.name())) else {
            continue;
        };
        for (index, action) in actor.actions().enumerate() {
            let (name, Some(properties)) =
                (&*String::from_utf8_lossy(action.name()), action.0.properties())
            else {
                continue;
            };
            let step = Step { script, place: (place, index), performer, name, properties };
            match fault {
                EventFault::PropertyType { allow_empty } => step.types(run, allow_empty),
                EventFault::MissingProperty => step.missing(run),
                EventFault::Misspelt => step.misspelt(run),
                EventFault::UnknownAction(actors)
                    if actors.contains(&performer.about.name) && step.known().is_none() =>
                {
                    let help =
                        suggest::hint(name, performer.about.actions.iter().map(|it| &it.name));
                    step.report(
                        run,
                        None,
                        &format!(
                            "is no action of {}{}",
                            performer.about.name,
                            suggest::tail(&help)
                        ),
                    );
                }
                EventFault::ActionNumber { actor, allowed } if *actor == performer.about.name => {
                    step.number(run, allowed)
                }
                EventFault::ExitRange { property, allowed } => {
                    step.exit_range(run, property, allowed)
                }
                EventFault::LongStageName(most) => step.long_stage_name(run, *most),
                EventFault::UnknownActor(property) => step.unknown_actor(run, property),
                EventFault::MissingFile { property, unless } => {
                    step.missing_file(run, property, unless)
                }
                _ => {}
            }
        }
    }
}

pub fn repeated_properties(run: &mut Run, script: Script) {
    for (place, actor) in script.event.actors().enumerate() {
        for (step, action) in actor.actions().enumerate().filter(|it| it.1.property_count() > 1) {
            let mut firsts = HashMap::default();
            for it in properties::of(action.properties()) {
                if *firsts.entry(it.name.clone()).or_insert_with(|| it.bytes.clone()) != it.bytes {
                    let words = format!("has `{}` twice, with different values", it.name);
                    script.report(run, (way_to(place, step), None), &words);
                }
            }
        }
    }
}

impl Step<'_> {
    fn report<'r>(
        self,
        run: &'r mut Run,
        property: Option<&'static Field>,
        words: &str,
    ) -> &'r mut Finding {
        let way = if property.is_some() { way_to_properties } else { way_to };
        self.script.report(run, (way(self.place.0, self.place.1), property), words)
    }

    fn known(self) -> Option<&'static ActionDef> {
        self.performer.action(self.name)
    }

    fn property(self, name: &str) -> Option<&'static Field> {
        self.properties.fields().find(|field| field.name() == name)
    }

    /// Whether the action is known to come with this property, so that its code reads it.
    fn reads(self, name: &str) -> bool {
        self.known()
            .is_some_and(|it| self.performer.usual_properties(it).any(|def| def.name == name))
    }

    fn types(self, run: &mut Run, allow_empty: &[String]) {
        let Some(set) = &self.properties.record().properties else { return };
        for ((slot, known), field) in set.slots.iter().zip(&set.known).zip(self.properties.fields())
        {
            let words = match known {
                None => continue,
                Some(_) if slot.count == 0 && allow_empty.contains(&self.performer.about.name) => {
                    continue;
                }
                Some(_) if slot.count == 0 => format!("has no value for `{}`", slot.name),
                Some(known) if *known == slot.stored => continue,
                Some(known) => {
                    format!(
                        "has `{}` as {}, and the game asks for {}",
                        slot.name,
                        slot.stored.name(),
                        known.name()
                    )
                }
            };
            let finding = self.report(run, Some(field), &words);
            if !self.reads(&slot.name) {
                finding.severity = Severity::Warning;
            }
        }
    }

    fn missing(self, run: &mut Run) {
        let required = self.known().into_iter().flat_map(|it| &it.requires);
        for name in required.filter(|name| self.property(name).is_none()) {
            self.report(run, None, &format!("lacks `{name}`"));
        }
        let stage =
            self.properties.fields().find(|field| field.references().any(|it| it.role == "stage"));
        if let Some(stage) = stage.filter(|it| self.reads(it.name())) {
            let mut known = self.performer.properties(self.name);
            let spawn = known.find(|def| def.refers.iter().any(|it| it.role == "dest_spawn"));
            if let Some(spawn) = spawn.filter(|def| self.property(&def.name).is_none()) {
                self.report(
                    run,
                    Some(stage),
                    &format!("has `{}` without `{}`", stage.name(), spawn.name),
                );
            }
        }
    }

    fn misspelt(self, run: &mut Run) {
        let about = &self.performer.about;
        // The engine's own actions are all known. Another actor may have more than retail events use.
        let is_slip =
            |own: &str, known: &str| about.usual_type != 0 || known.eq_ignore_ascii_case(own);
        if self.known().is_none()
            && !self.name.eq_ignore_ascii_case("dummy")
            && let Some(nearest) =
                suggest::nearest(self.name, about.actions.iter().map(|it| &it.name))
            && is_slip(self.name, nearest)
        {
            self.report(
                run,
                None,
                &format!("is no known action of {}; did you mean {nearest:?}?", about.name),
            );
        }
        let Some(set) = &self.properties.record().properties else { return };
        for (field, _) in self.properties.fields().zip(&set.known).filter(|it| it.1.is_none()) {
            if let Some(nearest) = suggest::nearest(
                field.name(),
                self.performer.properties(self.name).map(|it| &it.name),
            ) {
                let words = format!(
                    "has `{}`, which is no known property; did you mean `{nearest}`?",
                    field.name()
                );
                self.report(run, Some(field), &words).group = Some(field.name().to_owned());
            }
        }
    }

    fn number(self, run: &mut Run, allowed: &[Bounds]) {
        let digits = self.name.get(..3).filter(|it| it.bytes().all(|byte| byte.is_ascii_digit()));
        match digits.and_then(|digits| digits.parse::<i64>().ok()) {
            Some(number) if allowed.iter().any(|(low, high)| (*low..=*high).contains(&number)) => {}
            Some(number) => {
                _ = self.report(
                    run,
                    None,
                    &format!("is action number {number}, which does not exist"),
                )
            }
            None => _ = self.report(run, None, "does not start with three digits"),
        }
    }

    fn exit_range(self, run: &mut Run, property: &str, allowed: &[Bounds]) {
        let field = self.property(property).filter(|_| ExitTarget::of(self.properties).is_some());
        let number = field.and_then(|field| self.properties.number(field));
        let is_outside = |number: &i64| !allowed.iter().any(|it| (it.0..=it.1).contains(number));
        if let Some(number) = number.filter(is_outside) {
            let allowed = describe(allowed, |it| it.to_string());
            self.report(run, field, &format!("has `{property}` {number}, which must be {allowed}"));
        }
    }

    fn long_stage_name(self, run: &mut Run, most: usize) {
        if let Some(exit) = ExitTarget::of(self.properties).filter(|it| it.stage.len() > most) {
            let words = format!("leads to {:?}, which has more than {most} characters", exit.stage);
            self.report(run, Some(exit.stage_field), &words);
        }
    }

    fn unknown_actor(self, run: &mut Run, property: &str) {
        let Some(field) = self.property(property).filter(|_| self.reads(property)) else { return };
        let (value, schema) = (self.properties.value(field), run.file.layout.schema());
        if let Some(name) = value.as_str().filter(|name| schema.actor(name).is_none()) {
            let help =
                schema.nearest_actor(name).map(|nearest| format!("did you mean {nearest:?}?"));
            self.report(
                run,
                Some(field),
                &format!("makes {value}, which the game does not have{}", suggest::tail(&help)),
            );
        }
    }

    fn missing_file(self, run: &mut Run, property: &str, unless: &Select) {
        let Some(field) = self.property(property).filter(|_| self.reads(property)) else { return };
        let (value, stage) = (self.properties.value(field), run.stage);
        let archive = stage.stage_file.and_then(|file| file.siblings.archive.as_ref());
        let is_it =
            |member: &String| value.as_str().is_some_and(|name| member.eq_ignore_ascii_case(name));
        if archive.is_some_and(|archive| archive.members.iter().any(is_it)) {
            return;
        }
        if archive.is_none()
            || !run.context.is_complete(stage)
            || stage.files.iter().any(|it| !unless.entries(it).is_empty())
        {
            return run
                .skip("the cutscene files of events: dzx does not read the archives of cutscenes");
        }
        self.report(
            run,
            Some(field),
            &format!(
                "plays {value}, which the stage's archive lacks, and no room loads a cutscene bank"
            ),
        );
    }
}
