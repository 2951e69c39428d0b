//! Looks a name, or English words, up in the schemas.

mod article;
mod events;
mod needs;

use std::sync::Arc;

pub use article::{Article, Row};

use crate::{
    Game, Schemas,
    analysis::check::{self, Rule},
    diagnostic::{Diagnostics, suggest},
    model::schema::{ClassDef, GameSchema},
};

/// What players and other tools call a thing, and the word that the schemas' titles use.
const SYNONYMS: [(&str, &str); 10] = [
    ("loading zone", "exit"),
    ("load zone", "exit"),
    ("scene change", "exit"),
    ("entrance", "spawn"),
    ("start position", "spawn"),
    ("waypoint", "path"),
    ("route", "path"),
    ("cutscene", "event"),
    ("heart piece", "piece of heart"),
    ("color", "colour"),
];

/// What the schemas have on a name.
#[derive(Clone, Debug)]
pub enum Answer {
    /// Things of that very name, or the one thing that the words describe.
    Articles(Vec<Article>),
    /// Several things whose names or English titles hold the words.
    Mentions(Vec<Mention>),
    /// Nothing; perhaps there is a similar name.
    Nothing(Option<String>),
}

/// Something that a search came across.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Mention {
    /// Its game.
    pub game: Game,
    /// As in an [`Article`].
    pub topic: &'static str,
    /// The name to look up for more.
    pub name: String,
    /// A few English words.
    pub title: String,
}

/// Looks up a chunk, actor, class, field (`item_id`, `takara3.item_id`), role, enum, value, stage or
/// check code in these games. If nothing has that name, it searches the English titles for every word.
///
/// # Errors
/// A modder's own rules have mistakes.
pub fn look_up(schemas: Schemas, games: &[Game], name: &str) -> Result<Answer, Diagnostics> {
    let known = games.iter().map(|&game| Ok((schemas.game(game), check::rules(schemas, game)?)));
    let known = known.collect::<Result<Vec<_>, Diagnostics>>()?;
    let named = |is: &dyn Fn(Game, &str) -> bool| -> Vec<_> {
        let each = known.iter().map(|(it, rules)| articles(it, rules, &|name| is(it.game(), name)));
        each.flatten().collect()
    };
    let name = name.trim();
    let mut exact = named(&|_, known| known == name);
    if !exact.is_empty() {
        // A value such as `Bokoblin` must not hide the actor of that title.
        if exact.iter().all(|article| article.topic == "value") {
            exact.splice(0..0, known.iter().flat_map(|(schema, _)| titled_actors(schema, name)));
        }
        return Ok(Answer::Articles(exact));
    }

    let everything: Vec<_> =
        known.iter().flat_map(|(schema, rules)| mentions(schema, rules)).collect();
    let found = search(&everything, name);
    // `actr` is a slip for `ACTR`, but `door` is English and not the chunk `DOOR`.
    let is_english =
        found.iter().flat_map(|it| it.title.split(' ')).any(|word| word.eq_ignore_ascii_case(name));
    let in_other_case = named(&|_, known| !is_english && known.eq_ignore_ascii_case(name));
    Ok(match &found[..] {
        _ if !in_other_case.is_empty() => Answer::Articles(in_other_case),
        [] => Answer::Nothing(suggest::nearest(name, everything.into_iter().map(|it| it.name))),
        [only] => Answer::Articles(named(&|game, known| game == only.game && known == only.name)),
        _ => Answer::Mentions(found),
    })
}

/// The first actor of each class whose title is `title`.
fn titled_actors(schema: &'static GameSchema, title: &str) -> Vec<Article> {
    let article = |class: &ClassDef| {
        let has_title =
            |own: &str| title.eq_ignore_ascii_case(if own.is_empty() { &class.title } else { own });
        let actor = class.actors.iter().find(|actor| has_title(&actor.title))?;
        Some(Article::actor(schema, class, Some(actor)))
    };
    schema.classes().filter_map(article).collect()
}

/// Those that hold every word of `phrase` or of its synonym. Titles that are the phrase come first.
fn search(everything: &[Mention], phrase: &str) -> Vec<Mention> {
    let phrase = phrase.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    let synonyms = SYNONYMS.iter().filter(|pair| phrase.trim_end_matches('s') == pair.0);
    let phrases: Vec<_> = synonyms.map(|pair| pair.1).chain([&*phrase]).collect();
    let holds_words = |mention: &&Mention| {
        let text = format!("{} {}", mention.name, mention.title).to_lowercase();
        phrases.iter().any(|phrase| phrase.split(' ').all(|word| text.contains(word)))
    };
    let mut found: Vec<_> = everything.iter().filter(holds_words).cloned().collect();
    found.sort_by_key(|it| {
        let titles = [&*it.title, it.title.trim_end_matches('s')];
        !phrases.iter().any(|phrase| titles.iter().any(|title| title.eq_ignore_ascii_case(phrase)))
    });
    found
}

/// The article on each of a game's chunk families.
pub fn chunks(schema: &'static GameSchema) -> impl Iterator<Item = Article> {
    schema.chunks().map(move |chunk| Article::chunk(schema, chunk))
}

fn articles(
    schema: &'static GameSchema,
    rules: &[Arc<Rule>],
    is: &dyn Fn(&str) -> bool,
) -> Vec<Article> {
    let mut found = Vec::new();
    for chunk in schema.chunks() {
        let layered = (0..schema.about().layers).filter_map(|layer| chunk.magic_for(layer));
        if layered.chain([chunk.base()]).any(|magic| is(&magic.to_string())) {
            found.push(Article::chunk(schema, chunk));
        }
    }
    for class in schema.classes() {
        let actor = class.actors.iter().find(|actor| is(&actor.name));
        if actor.is_some() || is(&class.name) {
            found.push(Article::actor(schema, class, actor));
        }
    }
    let roles = schema.roles().iter().filter(|role| is(&role.name));
    found.extend(roles.map(|role| Article::role(schema, role)));
    for values in schema.enums() {
        if is(values.name()) {
            found.push(Article::values(schema, values));
        }
        let named = values.values().filter(|value| is(value.1));
        found.extend(named.map(|value| Article::value(schema, values, value)));
    }
    let stages = schema.stages().iter().filter(|stage| is(&stage.name));
    found.extend(stages.map(|stage| Article::stage(schema, stage)));
    found.extend(Article::fields(schema, is));
    found.extend(events::articles(schema, is));
    found.extend(rules.iter().filter(|it| is(&it.code)).map(|rule| Article::rule(schema, rule)));
    found
}

fn mentions(schema: &'static GameSchema, rules: &[Arc<Rule>]) -> Vec<Mention> {
    let mut all = Vec::new();
    let mut add = |topic, name: &str, title: &str| {
        all.push(Mention { game: schema.game(), topic, name: name.into(), title: title.into() });
    };
    for chunk in schema.chunks() {
        add("chunk", &chunk.base().to_string(), &chunk.about.title);
    }
    for class in schema.classes() {
        for actor in &class.actors {
            add("actor", &actor.name, &article::actor_title(class, Some(actor)));
        }
    }
    for (_, name, title) in schema.enums().flat_map(|values| values.values()) {
        add("value", name, title);
    }
    for stage in schema.stages() {
        add("stage", &stage.name, &stage.title);
        for (room, title) in &stage.rooms {
            add("stage", &stage.name, &format!("{title} (room {room})"));
        }
    }
    for about in schema.performers().map(|it| &it.about).filter(|it| !it.doc.is_empty()) {
        add("performer", &about.name, &about.doc);
    }
    rules.iter().for_each(|rule| add("check", &rule.code, &rule.fault));
    all
}
