//! What an entry points at, what points at it, and who shares its flags.

use itertools::Itertools;
use serde::Serialize;

use super::{
    open_stage::{Located, OpenStage, ref_in},
    request::refused,
    stages::Stages,
};
use crate::{
    Kind,
    analysis::{
        entry_ref::Place,
        event_refs,
        flags::{Inventory, Rules, Scope, Survey, Use},
        references::{EntryId, Resolution, Resolver, StageLayout},
        xref,
    },
    diagnostic::Error,
    model::{layout::Entry, schema::Access},
    project::{Document, Project},
    render::map::page::{
        details::Ref,
        flags::{describe, name_of},
        links::{Arrival, Entrances, Lead, found},
    },
    render::map::style::MarkKind,
};

#[derive(Serialize)]
pub(super) struct Relations {
    links: Vec<Link>,
    flags: Vec<Flag>,
}

#[derive(Serialize)]
struct Link {
    text: String,
    to: Option<Ref>,
}

#[derive(Serialize)]
struct Flag {
    name: String,
    scope: String,
}

#[derive(Serialize)]
pub(super) struct FlagUser {
    text: String,
    to: Option<Ref>,
    access: &'static [Access],
}

/// An entry of a stage, among the other stages.
pub(super) struct Subject<'a> {
    pub project: &'a Project,
    pub stages: &'a Stages,
    pub stage: &'a OpenStage,
    pub located: Located<'a>,
}

impl Subject<'_> {
    pub fn relations(&self, entrances: &Entrances) -> Result<Relations, Error> {
        let (Located { id, chunk, entry, .. }, resolver) =
            (self.located, self.stage.map.resolver()?);
        let link = |(text, lead): (String, _)| {
            let (resolution, to) = match lead {
                Lead::Here(it) => (it, found(it).map(|id| self.stage.ref_of(id))),
                Lead::Beyond(arrival) => {
                    self.follow(&arrival).unwrap_or((Resolution::Unknown, None))
                }
            };
            let remark = match (resolution, &to) {
                (Resolution::Missing { .. }, _) => " (missing)",
                (_, None) => " (not in the source)",
                _ => "",
            };
            Link { text: text + remark, to }
        };
        let links = entrances.links(self.project, &resolver, (id.file, chunk, entry));
        let links = links
            .into_iter()
            .map(link)
            .chain(self.by_name_and_back())
            .unique_by(|it| (it.text.clone(), it.to.clone()));
        let links = links.collect();
        let rules = Rules::load(self.stage.map.schema)?;
        let flag = |used: &Use| Flag { name: name_of(&rules, used), scope: used.scope.to_string() };
        Ok(Relations { links, flags: self.flags(&rules).iter().map(flag).collect() })
    }

    /// The event that it names, and the entries of the stage that point at it or name it.
    fn by_name_and_back(&self) -> Vec<Link> {
        let (Located { id, document, chunk, entry }, index) =
            (self.located, xref::Index::new(self.project));
        let view = index.view(&document.location, &document.layout);
        let link = |words: &str, spot: &xref::Spot| {
            let file =
                self.stage.map.files.iter().position(|it| it.document.location == spot.location)?;
            let (chunk, index) = spot.entry?;
            let user = document_entry(&self.stage.map.files[file].document, (chunk, index))?;
            let to = self.stage.ref_of(EntryId { file, chunk, index });
            let name = user.actor().map(|it| it.name.clone()).or_else(|| user.key());
            let name = name.unwrap_or_else(|| format!("{} {}", to.2, to.3));
            let field = spot.field.map(|field| format!(", as {field}")).unwrap_or_default();
            Some(Link { text: format!("{words} {name}{field}"), to: Some(to) })
        };
        let named = event_refs::named_by(entry);
        let event = named.and_then(|(field, _)| {
            xref::target(&view, xref::Site { chunk: Some(chunk), entry, field })
        });
        let mut links = Vec::from_iter(
            event.iter().flat_map(|it| &it.spots).filter_map(|it| link("Plays", it)),
        );
        // What leads to a spawn could be anywhere in the game, which is not read for a mere click.
        if self.stage.map.table.family_kind(self.stage.map.schema, chunk.base())
            != Some(MarkKind::Spawn)
        {
            let own = xref::Spot::entry(
                (&document.location, &document.layout),
                (id.chunk, id.index),
                &[],
                None,
            );
            let words = |it: &xref::Spot| {
                if it.location.kind() == Some(Kind::Events) { "Has a part in" } else { "Used by" }
            };
            links.extend(xref::referrers(&view, &own).iter().filter_map(|it| link(words(it), it)));
        }
        links
    }

    /// It reads the stage that the exit leads to.
    fn follow(&self, arrival: &Arrival) -> Option<(Resolution, Option<Ref>)> {
        let (name, index) =
            (self.stages.names().find(|it| arrival.is_in(it))?, xref::Index::new(self.project));
        let documents = index.stage(name);
        let files = documents.iter().map(|it| StageLayout::at(&it.layout, &it.location));
        let resolution = arrival.resolve(self.stage.map.schema, &Resolver::new(files).ok()?);
        Some((
            resolution,
            found(resolution).map(|id| ref_in(name, &documents[id.file], (id.chunk, id.index))),
        ))
    }

    /// One use of each of its flags.
    fn flags(&self, rules: &Rules) -> Vec<Use> {
        let Located { id, document, .. } = self.located;
        // The stage file tells the save slot.
        let files = self.stage.map.files.iter().map(|it| &*it.document);
        let around = files
            .filter(|it| it.layout.kind() == Some(Kind::Stage) && it.location != document.location);
        let survey = survey(rules, [document].into_iter().chain(around));
        let is_own = |used: &&Use| {
            used.user
                .as_ref()
                .is_some_and(|it| (it.layout, it.chunk, it.index) == (0, id.chunk, id.index))
        };
        let own = survey.uses().filter(is_own).filter(|it| it.scope != Scope::Invalid);
        own.unique_by(|it| (it.role, it.flag, &it.scope)).cloned().collect()
    }

    /// Every use of one of its flags. It reads the whole game.
    pub fn flag_users(&self, flag: usize) -> Result<Vec<FlagUser>, Error> {
        let (schema, inventory) = (self.stage.map.schema, Inventory::load(self.project));
        let rules = Rules::load(schema)?;
        let own = self
            .flags(&rules)
            .into_iter()
            .nth(flag)
            .ok_or_else(|| refused("it has no such flag"))?;
        let documents = inventory.documents.iter().map(|it| &**it);
        let documents = Vec::from_iter(documents.filter(|it| it.layout.game() == schema.game()));
        let user = |used: &Use| {
            let to = used.user.as_ref().and_then(|user| {
                let document = documents[user.layout];
                Some(ref_in(
                    self.stages.of(&document.location)?,
                    document,
                    (user.chunk, user.index),
                ))
            });
            FlagUser { text: describe(used, &documents), to, access: used.access }
        };
        let is_same = |it: &&Use| (it.role, it.flag, &it.scope) == (own.role, own.flag, &own.scope);
        Ok(survey(&rules, documents.iter().copied()).uses().filter(is_same).map(user).collect())
    }
}

fn document_entry(document: &Document, (chunk, index): (usize, usize)) -> Option<Entry<'_>> {
    document.layout.chunks().get(chunk)?.table()?.entry(index).ok()
}

fn survey<'r, 'd>(rules: &'r Rules, documents: impl Iterator<Item = &'d Document>) -> Survey<'r> {
    Survey::new(rules, documents.map(|it| (&it.layout, Place::of(&it.layout, &it.location))))
}
