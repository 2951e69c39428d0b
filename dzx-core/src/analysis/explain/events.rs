//! Articles on the vocabulary of events: performers, their actions, and properties.

use dzx_schemas::definition::{ActionDef, PropertyDef};

use super::article::{Article, Row};
use crate::{
    diagnostic::words::join,
    model::schema::{GameSchema, Performer, PropertyType, Record},
};

/// The articles on `ACTOR`, `ACTOR.ACTION`, `ACTION` and `PROPERTY`.
pub(super) fn articles(schema: &'static GameSchema, is: &dyn Fn(&str) -> bool) -> Vec<Article> {
    let (mut found, mut doers, mut holders) = (Vec::new(), Vec::new(), Vec::new());
    for performer in schema.performers() {
        let about = &performer.about;
        let names = || about.aliases.iter().chain([&about.name]);
        if names().any(|name| is(name)) {
            found.push(of_performer(schema, performer));
        }
        for action in &about.actions {
            if names().any(|name| is(&[name, ".", &action.name].concat())) {
                found.push(of_action(schema, performer, action));
            } else if is(&action.name) {
                doers.push((performer, action));
            }
        }
        let own =
            about.actions.iter().flat_map(|it| it.properties.iter().map(|def| (&*it.name, def)));
        for (action, def) in about.properties.iter().map(|def| ("", def)).chain(own) {
            let owner = join([&*about.name, action].into_iter().filter(|it| !it.is_empty()), ".");
            let name = format!("{owner}.{}", def.name);
            if is(&def.name) || is(&name) {
                holders.push((&def.name, Row { name, ..row(schema, performer, action, def) }));
            }
        }
    }
    if let [(performer, action)] = doers[..] {
        found.push(of_action(schema, performer, action));
    } else if let Some((_, first)) = doers.first() {
        let mut article = Article::new(schema, "action", &first.name, "");
        article.rows = doers
            .iter()
            .map(|&(performer, it)| Row {
                name: format!("{}.{}", performer.about.name, it.name),
                ..action_row(performer, it)
            })
            .collect();
        found.push(article);
    }
    if let Some((name, _)) = holders.first() {
        let mut article = Article::new(schema, "property", name, "");
        article.rows = holders.into_iter().map(|holder| holder.1).collect();
        found.push(article);
    }
    found
}

fn of_performer(schema: &GameSchema, performer: &Performer) -> Article {
    let about = &performer.about;
    let mut article = Article::new(schema, "performer", &about.name, "Its actions in events");
    article.note(&about.doc);
    article.note(format!("`dzx explain {}.ACTION` describes the properties of one.", about.name));
    article.rows = about.actions.iter().map(|action| action_row(performer, action)).collect();
    article
}

fn action_row(performer: &Performer, action: &ActionDef) -> Row {
    let takes = join(performer.usual_properties(action).map(|it| &it.name), ", ");
    Row { name: action.name.clone(), place: String::new(), takes, doc: action.doc.clone() }
}

fn of_action(schema: &'static GameSchema, performer: &Performer, action: &ActionDef) -> Article {
    let mut article =
        Article::new(schema, "action", &format!("{}.{}", performer.about.name, action.name), "");
    article.note(&action.doc);
    if !action.requires.is_empty() {
        article.note(format!("It needs {}.", join(&action.requires, " and ")));
    }
    article.rows = performer
        .usual_properties(action)
        .map(|def| row(schema, performer, &action.name, def))
        .collect();
    let blank = |def: &PropertyDef| match def.stored {
        PropertyType::Int => "0",
        PropertyType::Float | PropertyType::Type2 => "0.0",
        PropertyType::Vector => "(0.0, 0.0, 0.0)",
        PropertyType::Text => "\"\"",
    };
    let required =
        performer.usual_properties(action).filter(|def| action.requires.contains(&def.name));
    let properties = join(required.map(|def| format!("{}: {}", def.name, blank(def))), ", ");
    article.entry = Some(format!("(action: {:?}, properties: ({properties}))", action.name));
    article
}

fn row(schema: &'static GameSchema, performer: &Performer, action: &str, def: &PropertyDef) -> Row {
    let fields = Record::of_known_properties(schema, &performer.about.name, action).fields();
    let row = fields
        .iter()
        .find(|it| it.name() == def.name)
        .map(|it| (it, Row::field(def.name.clone(), it, None)));
    let (takes, doc) =
        row.map(|(field, row)| (field.values().map(|_| row.takes), row.doc)).unwrap_or_default();
    let stored = def.stored.name();
    let takes = takes.map_or(stored.into(), |it| it.replace("-2147483648 to 2147483647", stored));
    Row { name: def.name.clone(), place: String::new(), takes, doc }
}
