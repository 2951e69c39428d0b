//! `dzx explain`

use dzx_core::{
    Game, Schemas,
    explain::{self, Answer, Article, Mention},
};

use crate::{
    args::game_parser,
    console::{Console, HEADING},
};

const EXAMPLES: &str = "\
Examples:
  dzx explain takara3                 an actor's fields, and an entry ready to paste
  dzx explain SCLS --game ww          a chunk of one game
  dzx explain takara3.item_id         one field
  dzx explain missing-spawn           a code of dzx check
  dzx explain bokoblin                search the English names";

/// Say what a chunk, actor, field, value or check code is
#[derive(clap::Args)]
#[command(after_long_help = EXAMPLES)]
pub struct Explain {
    /// A name, or English words to search for
    #[arg(required = true, value_name = "NAME")]
    words: Vec<String>,

    /// Look in this game only
    #[arg(long, value_parser = game_parser(), ignore_case = true)]
    game: Option<Game>,

    /// Print one JSON object for each answer
    #[arg(long)]
    json: bool,
}

impl Explain {
    pub fn run(self, schemas: Schemas, console: &mut Console) -> anyhow::Result<()> {
        console.set_json(self.json);
        let name = self.words.join(" ");
        let games = self.game.as_ref().map_or(&Game::ALL[..], std::slice::from_ref);
        match explain::look_up(schemas, games, &name)? {
            Answer::Articles(articles) if self.json => {
                articles.iter().for_each(|it| console.json(it))
            }
            Answer::Mentions(mentions) if self.json => {
                mentions.iter().for_each(|it| console.json(it))
            }
            Answer::Articles(articles) => {
                for (place, article) in articles.iter().enumerate() {
                    console.raw(if place > 0 { "\n" } else { "" });
                    print(article, console);
                }
            }
            Answer::Mentions(mentions) => {
                let row = |it: Mention| [it.game.slug().into(), it.topic.into(), it.name, it.title];
                let rows: Vec<_> = mentions.into_iter().map(row).collect();
                console.table(&["GAME", "WHAT", "NAME", "TITLE"], &rows);
            }
            Answer::Nothing(nearest) => {
                let hint = nearest.map(|it| format!("; did you mean `{it}`?")).unwrap_or_default();
                console.note(format_args!("nothing is called `{name}`{hint}"));
                console.answer_no();
            }
        }
        Ok(())
    }
}

fn print(article: &Article, console: &mut Console) {
    let Article { game, topic, name, title, notes, rows, entry } = article;
    let title = if title.is_empty() { String::new() } else { format!(": {title}") };
    let heading = console.paint(HEADING, &format!("{name}{title}"));
    console.raw(&format!("{heading} ({} {topic})\n", game.slug()));
    notes.iter().for_each(|note| console.line(note));

    let width = rows.iter().map(|row| row.name.len()).max().unwrap_or(0);
    console.raw(if rows.is_empty() { "" } else { "\n" });
    for row in rows {
        if row.takes.is_empty() {
            console.line(format!("  {:width$}  {}  {}", row.name, row.place, row.doc).trim_end());
        } else {
            console.line(format_args!("  {:width$}  {}", row.name, row.doc));
            let place =
                if row.place.is_empty() { String::new() } else { format!("; at {}", row.place) };
            console.line(format_args!("  {:width$}    {}{place}", "", row.takes));
        }
    }
    if let Some(entry) = entry {
        console.raw(&format!("\n{entry},\n"));
    }
}
