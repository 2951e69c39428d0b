//! `dzx explain` and `dzx new`, and the reference pages that the same articles make.

use std::fmt::Write;

use dzx_core::{
    Game, Schemas,
    explain::{self, Answer},
    schema::GameSchema,
    text,
};

use crate::{repo, support::Scratch};

fn transcript(commands: &[&str]) -> String {
    let scratch = Scratch::new();
    commands.iter().map(|command| scratch.dzx(command).to_string()).collect()
}

#[test]
fn an_actor_and_a_chunk() {
    insta::assert_snapshot!(transcript(&["explain takara3", "explain rpat --game ww"]));
}

#[test]
fn smaller_things_and_searches() {
    insta::assert_snapshot!(transcript(&[
        "explain takara3.item_id",
        "explain PieceOfHeart --game ww",
        "explain exit --game ww",
        "explain M_NewD2",
        "explain outset island --game ww",
        "explain bokoblin --game ww",
        "explain missing-spawn --game ww",
        "explain takra3",
        "explain MECO --json",
    ]));
}

#[test]
fn the_entry_of_every_chunk_can_be_pasted() {
    for game in Game::ALL {
        let schema = Schemas::builtin().game(game);
        for (chunk, article) in schema.chunks().zip(explain::chunks(schema)) {
            if let Some(entry) = article.entry {
                text::read_entry(&entry, chunk.records()[0]).unwrap();
            }
        }
    }
}

#[test]
fn the_entry_of_an_actor_fits_the_chunk_that_it_belongs_in() {
    let Answer::Articles(articles) =
        explain::look_up(Schemas::builtin(), &[Game::WindWaker], "TagEv").unwrap()
    else {
        panic!()
    };
    assert!(articles[0].notes.iter().any(|note| note.contains("belongs in SCOB")));
    assert!(articles[0].entry.as_ref().unwrap().contains("scale: (10, 10, 10)"));
}

#[test]
fn new_files_pack_and_never_replace_edits() {
    let scratch = Scratch::new();
    for (name, arguments) in [
        ("a", ""),
        ("b", "stage"),
        ("c", "--game tp"),
        ("d", "stage --game tp"),
        ("e", "map --game tp --json"),
        ("f", "--game ss"),
        ("g", "stage --game ss"),
    ] {
        scratch.dzx(&format!("new {arguments} -o {name}.ron")).ok();
        scratch.dzx(&format!("pack {name}.ron -o {name}.bin")).ok();
        scratch.dzx(&format!("verify --strict {name}.bin")).ok();
    }
    scratch.dzx("new stage -o a.ron").fails("may hold someone's edits");
    insta::assert_snapshot!(transcript(&["new", "new map"]));
}

#[test]
fn reference_pages_are_current() {
    for game in Game::ALL {
        repo::assert_current(
            &format!("docs/reference/{}.md", game.slug()),
            page(Schemas::builtin().game(game)),
        );
    }
}

fn cell(text: &str) -> String {
    text.replace('|', "\\|").replace('<', "&lt;")
}

fn page(schema: &'static GameSchema) -> String {
    let slug = schema.game().slug();
    let mut page = format!(
        "# {}\n\nGenerated from `schemas/{slug}/`. `dzx explain NAME` gives the same, and each actor's parameters in full.\n\n## Chunks\n",
        schema.about().title
    );
    for article in explain::chunks(schema) {
        write!(
            page,
            "\n### `{}`: {}\n\n{}\n",
            article.name,
            article.title,
            cell(&article.notes.join(" "))
        )
        .unwrap();
        if !article.rows.is_empty() {
            page += "\n| Field | At | Takes | Meaning |\n|---|---|---|---|\n";
        }
        for row in article.rows {
            writeln!(
                page,
                "| `{}` | {} | {} | {} |",
                row.name,
                row.place,
                cell(&row.takes),
                cell(&row.doc)
            )
            .unwrap();
        }
    }
    page += "\n## Roles\n\n| Role | Meaning |\n|---|---|\n";
    for role in schema.roles() {
        writeln!(page, "| `{}` | {} |", role.name, cell(&role.doc)).unwrap();
    }
    page += "\n## Actors\n\n| Names | What | Parameters |\n|---|---|---|\n";
    for class in schema.classes() {
        let names: Vec<_> = class.actors.iter().map(|actor| format!("`{}`", actor.name)).collect();
        let params: Vec<_> = class.params.iter().map(|param| param.name.as_str()).collect();
        writeln!(page, "| {} | {} | {} |", names.join(" "), cell(&class.title), params.join(", "))
            .unwrap();
    }
    page
}

#[test]
fn an_actor_shows_its_subtype() {
    let run = Scratch::with(&[]).dzx("explain door12M --game ww").ok();
    assert!(run.stdout.contains("by the subtype 1."), "{run}");
}
