//! The flags that the page's entries use, each with all its users in the source and the baseline.

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::{Address, Atlas, Notes};
use crate::{
    analysis::{
        flags::{Inventory, Rules, Scope, Survey, Use},
        query::Place,
        references::EntryId,
    },
    diagnostic::printable,
    model::schema::Access,
    project::source::{Document, Selection},
    render::map::Error,
};

#[derive(Serialize)]
pub(super) struct Flag {
    /// `switch 0x10`
    name: String,
    /// `slot 11`
    scope: String,
    users: Vec<User>,
}

#[derive(Serialize)]
struct User {
    text: String,
    access: Vec<Access>,
    to: Option<Address>,
}

pub(super) fn gather(atlas: &Atlas, notes: &mut [Notes]) -> Result<Vec<Flag>, Error> {
    let map = atlas.map;
    // A flag may be set in a stage that is not on the page.
    let sources = Vec::from_iter(map.options.baseline.into_iter().chain([map.source]).cloned());
    let is_all_read = map.options.selection == Selection::default() && sources.len() == 1;
    let everything = (!is_all_read).then(|| Inventory::load(&sources));
    let documents: Vec<_> = match &everything {
        Some(inventory) => {
            // A file that was placed in the baseline stands for another, whatever its path.
            let files = map.stages.iter().flat_map(|stage| &stage.files);
            let replaced: HashSet<_> =
                files.filter(|it| it.is_replacing()).map(|it| &it.like).collect();
            inventory.documents.iter().filter(|it| !replaced.contains(&it.location)).collect()
        }
        None => {
            map.stages.iter().flat_map(|stage| &stage.files).map(|file| &file.document).collect()
        }
    };
    let place = |it| place(atlas, it);
    let mut flags = Vec::new();
    for schema in map.games() {
        let rules = Rules::load(schema)?;
        let documents: Vec<_> =
            documents.iter().copied().filter(|it| it.layout.game() == schema.game()).collect();
        let survey = Survey::new(&rules, documents.iter().map(|it| (&it.layout, place(it))));
        let address = |used: &Use| {
            let user = used.user.as_ref()?;
            let &(stage, file) = atlas.files.get(&documents[user.layout].location)?;
            atlas.address(stage, EntryId { file, chunk: user.chunk, index: user.index })
        };
        let uses: Vec<_> = survey
            .uses()
            .filter(|it| it.scope != Scope::Invalid)
            .map(|it| (it, address(it)))
            .collect();
        let mut places = HashMap::default();
        for (used, (stage, mark)) in uses.iter().filter_map(|&(used, to)| Some((used, to?))) {
            let place = *places.entry((used.role, used.flag, &used.scope)).or_insert_with(|| {
                let number =
                    rules.kind(used.role).map_or(used.flag.to_string(), |it| it.spell(used.flag));
                let name = format!("{} {number}", used.role.replace('_', " "));
                flags.push(Flag { name, scope: used.scope.to_string(), users: Vec::new() });
                flags.len() - 1
            });
            let own = notes[stage].flags.entry(mark).or_default();
            if !own.contains(&place) {
                own.push(place);
            }
        }
        for (used, to) in uses {
            if let Some(&place) = places.get(&(used.role, used.flag, &used.scope)) {
                let text = printable(&describe(used, &documents)).into_owned();
                flags[place].users.push(User { text, access: used.access.to_vec(), to });
            }
        }
    }
    Ok(flags)
}

fn place<'a>(atlas: &Atlas<'a>, document: &'a Document) -> Place<'a> {
    match atlas.files.get(&document.location) {
        Some(&(stage, file)) => atlas.map.stages[stage].files[file].place(),
        None => Place::of(&document.layout, &document.location),
    }
}

/// `Kbota_A switch_to_set, Cove room 1`
fn describe(used: &Use, documents: &[&Document]) -> String {
    let Some(user) = &used.user else { return format!("The game: {}", used.doc) };
    let location = &documents[user.layout].location;
    let name = user.name.as_ref().and_then(|name| name.as_str());
    let name = name.map_or_else(|| format!("{} {}", user.magic, user.index), str::to_owned);
    let field = user.field.map_or("(in its code)", |field| field.name());
    let room = location.room().map(|room| format!(" room {room}")).unwrap_or_default();
    format!("{name} {field}, {}{room}", location.stage().unwrap_or(location.tree_path()))
}
