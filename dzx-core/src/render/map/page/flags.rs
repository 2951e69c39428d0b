//! The flags that the page's entries use, each with all its users in the project.

use foldhash::HashMap;
use serde::Serialize;

use super::{Address, Annotations, PageContext};
use crate::{
    analysis::{
        entry_ref::Place,
        flags::{Inventory, Rules, Scope, Survey, Use},
        references::EntryId,
    },
    diagnostic::{Error, printable},
    model::schema::Access,
    project::Document,
};

#[derive(Serialize)]
pub(super) struct FlagDetails {
    /// `switch 0x10`
    name: String,
    /// `slot 11`
    scope: String,
    users: Vec<FlagUser>,
}

#[derive(Serialize)]
struct FlagUser {
    text: String,
    access: Vec<Access>,
    to: Option<Address>,
}

pub(super) fn gather(
    context: &PageContext,
    notes: &mut [Annotations],
) -> Result<Vec<FlagDetails>, Error> {
    let map = context.map;
    // A flag may be set in a stage that is not on the page.
    let documents = Inventory::load(&map.project).documents;
    let mut flags = Vec::new();
    for schema in map.games() {
        let rules = Rules::load(schema)?;
        let documents = documents.iter().map(|it| &**it);
        let documents: Vec<_> = documents.filter(|it| it.layout.game() == schema.game()).collect();
        let layouts = documents.iter().map(|it| (&it.layout, Place::of(&it.layout, &it.location)));
        let survey = Survey::new(&rules, layouts);
        let address = |used: &Use| {
            let user = used.user.as_ref()?;
            let &(stage, file) = context.files.get(&documents[user.layout].location)?;
            context.address(stage, EntryId { file, chunk: user.chunk, index: user.index })
        };
        let uses = survey.uses().filter(|it| it.scope != Scope::Invalid);
        let uses: Vec<_> = uses.map(|it| (it, address(it))).collect();
        let mut indexes = HashMap::default();
        for (used, (stage, mark)) in uses.iter().filter_map(|&(used, to)| Some((used, to?))) {
            let index = *indexes.entry((used.role, used.flag, &used.scope)).or_insert_with(|| {
                let name = name_of(&rules, used);
                flags.push(FlagDetails { name, scope: used.scope.to_string(), users: Vec::new() });
                flags.len() - 1
            });
            let own = notes[stage].flags.entry(mark).or_default();
            if !own.contains(&index) {
                own.push(index);
            }
        }
        for (used, to) in uses {
            if let Some(&index) = indexes.get(&(used.role, used.flag, &used.scope)) {
                let text = describe(used, &documents);
                flags[index].users.push(FlagUser { text, access: used.access.to_vec(), to });
            }
        }
    }
    Ok(flags)
}

/// `switch 0x10`
pub(in crate::render::map) fn name_of(rules: &Rules, used: &Use) -> String {
    let number = rules.kind(used.role).map_or(used.flag.to_string(), |it| it.spell(used.flag));
    format!("{} {number}", used.role.replace('_', " "))
}

/// `Kbota_A switch_to_set, Cove room 1`
pub(in crate::render::map) fn describe(used: &Use, documents: &[&Document]) -> String {
    let Some(user) = &used.user else { return format!("The game: {}", used.doc) };
    let location = &documents[user.layout].location;
    let name = user.name.as_ref().and_then(|name| name.as_str());
    let name = name.map_or_else(|| format!("{} {}", user.magic, user.index), str::to_owned);
    let field = user.field.map_or("(in its code)", |field| field.name());
    let room = location.room().map(|room| format!(" room {room}")).unwrap_or_default();
    let stage = location.stage().unwrap_or(location.tree_path());
    printable(&format!("{name} {field}, {stage}{room}")).into_owned()
}
