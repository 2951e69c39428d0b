//! Looks a name, or English words, up in the schemas.

mod article;

pub use article::{Article, Row, Topic};

use crate::{
    Game, Schemas,
    schema::{GameSchema, Magic},
    suggest,
};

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
    /// What sort of thing it is.
    pub topic: Topic,
    /// The name to look up for more.
    pub name: String,
    /// A few English words.
    pub title: String,
}

/// Looks up a chunk, actor, class, field (`item_id`, `takara3.item_id`), role, enum, value or stage
/// in these games. If nothing has that name, it searches the English titles for every word.
pub fn look_up(schemas: Schemas, games: &[Game], name: &str) -> Answer {
    let games = || games.iter().map(|&game| schemas.game(game));
    let named = |is: &dyn Fn(&str) -> bool| -> Vec<_> {
        games().flat_map(|schema| articles(schema, is)).collect()
    };
    let exact = named(&|known| known == name.trim());
    if !exact.is_empty() {
        return Answer::Articles(exact);
    }

    let words: Vec<_> = name.split_whitespace().map(str::to_lowercase).collect();
    let everything: Vec<_> = games().flat_map(mentions).collect();
    let holds_words = |mention: &&Mention| {
        let text = format!("{} {}", mention.name, mention.title).to_lowercase();
        words.iter().all(|word| text.contains(word))
    };
    let found: Vec<_> = everything.iter().filter(holds_words).cloned().collect();
    let in_other_case = named(&|known| known.eq_ignore_ascii_case(name.trim()));
    match &found[..] {
        // `actr` is a slip for `ACTR`, but `door` is English and not the chunk `DOOR`.
        _ if !in_other_case.is_empty()
            && found.iter().all(|mention| {
                !mention.title.to_lowercase().split(' ').any(|word| words == [word])
            }) =>
        {
            Answer::Articles(in_other_case)
        }
        [] => Answer::Nothing(suggest::nearest(
            name,
            everything.into_iter().map(|mention| mention.name),
        )),
        [only] => Answer::Articles(articles(schemas.game(only.game), &|known| known == only.name)),
        _ => Answer::Mentions(found),
    }
}

/// The article on each of a game's chunk families.
pub fn chunks(schema: &'static GameSchema) -> impl Iterator<Item = Article> {
    schema.chunks().map(move |chunk| Article::chunk(schema, chunk))
}

fn articles(schema: &'static GameSchema, is: &dyn Fn(&str) -> bool) -> Vec<Article> {
    let is_magic = |magic: Magic| is(&magic.to_string());
    let mut found = Vec::new();
    for chunk in schema.chunks() {
        if is_magic(chunk.base())
            || (0..schema.about().layers).filter_map(|layer| chunk.magic_for(layer)).any(is_magic)
        {
            found.push(Article::chunk(schema, chunk));
        }
    }
    for class in schema.classes() {
        let actor = class.actors.iter().find(|actor| is(&actor.name));
        if actor.is_some() || is(&class.name) {
            found.push(Article::actor(schema, class, actor));
        }
    }
    found.extend(
        schema.roles().iter().filter(|role| is(&role.name)).map(|role| Article::role(schema, role)),
    );
    for values in schema.enums() {
        if is(values.name()) {
            found.push(Article::values(schema, values));
        }
        found.extend(
            values
                .values()
                .filter(|value| is(value.1))
                .map(|value| Article::value(schema, values, value)),
        );
    }
    found.extend(
        schema
            .stages()
            .iter()
            .filter(|stage| is(&stage.name))
            .map(|stage| Article::stage(schema, stage)),
    );
    found.extend(Article::fields(schema, is));
    found
}

fn mentions(schema: &'static GameSchema) -> Vec<Mention> {
    let mut all = Vec::new();
    let mut add = |topic, name: &str, title: &str| {
        all.push(Mention {
            game: schema.game(),
            topic,
            name: name.to_owned(),
            title: title.to_owned(),
        });
    };
    schema
        .chunks()
        .for_each(|chunk| add(Topic::Chunk, &chunk.base().to_string(), &chunk.about.title));
    for class in schema.classes() {
        for actor in &class.actors {
            add(Topic::Actor, &actor.name, &article::actor_title(class, Some(actor)));
        }
    }
    schema
        .enums()
        .flat_map(|values| values.values())
        .for_each(|(_, name, title)| add(Topic::Value, name, title));
    for stage in schema.stages() {
        add(Topic::Stage, &stage.name, &stage.title);
        for (room, title) in &stage.rooms {
            add(Topic::Stage, &stage.name, &format!("{title} (room {room})"));
        }
    }
    all
}
