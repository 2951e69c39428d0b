//! `dzx list`

use std::path::PathBuf;

use dzx_core::{
    Game, Kind, Project, Schemas,
    layout::Chunk,
    project::{
        Document, Location,
        contents::{self, Listed},
    },
};
use serde::Serialize;

use crate::{
    args::{IncludeArgs, SourceArgs},
    console::{Console, Place},
};

const EXAMPLES: &str = "\
Examples:
  dzx list game.rvz                  every layout of a disc
  dzx list game.rvz --stage sea      those of one stage
  dzx list Room44.arc                one layout, with its chunks
  dzx list Room44.arc --all          every member, such as its models";

/// Show the layouts that a source holds
#[derive(clap::Args)]
#[command(after_long_help = EXAMPLES)]
pub struct List {
    /// A layout, an archive, a folder or a disc image; - is standard input
    source: PathBuf,

    /// Show every file, and every member of each archive, with its size
    #[arg(short, long)]
    all: bool,

    /// Print a line of JSON for each layout, or with --all for each file and member
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    reading: SourceArgs,

    #[command(flatten)]
    include: IncludeArgs,
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    title: Option<&'a str>,
    game: Game,
    kind: Option<Kind>,
    size: usize,
    entries: usize,
    chunks: Vec<ChunkReport>,
}

#[derive(Serialize)]
struct ChunkReport {
    magic: String,
    layer: Option<u8>,
    entries: usize,
}

impl List {
    pub fn run(self, schemas: Schemas, console: &mut Console) -> anyhow::Result<()> {
        let source = self.include.apply(self.reading.open(&self.source, schemas, console)?);
        if self.all {
            list_all(&source, self.json, console);
            return Ok(());
        }
        let documents = console.keep_good(source.scan(|found| found.document()));
        if self.json {
            documents.iter().for_each(|document| console.json(&report(document)));
        } else if !documents.is_empty() {
            let rows: Vec<_> = documents
                .iter()
                .map(|document| row(document, source.is_tree() && source.baseline().is_none()))
                .collect();
            console.table(&["file", "game", "kind", "stage", "room", "entries", "title"], &rows);
            if let [only] = &documents[..] {
                console.line("");
                let rows: Vec<_> = only.layout.chunks().iter().map(chunk_row).collect();
                console.table(&["chunk", "entries", "holds"], &rows);
            }
        }
        Ok(())
    }
}

fn list_all(source: &Project, json: bool, console: &mut Console) {
    let all = console.keep_good(contents::list(source));
    if json {
        all.iter().for_each(|listed| console.json(listed));
    } else if !all.is_empty() {
        let row =
            |it: Listed| [it.path, it.size.to_string(), it.kind.unwrap_or_default().to_owned()];
        console.table(&["file", "bytes", "kind"], &Vec::from_iter(all.into_iter().map(row)));
    }
}

fn entries(chunk: &Chunk) -> usize {
    chunk.hex().map_or_else(|| chunk.entries().count(), |(count, _)| count as usize)
}

fn total(document: &Document) -> usize {
    document.layout.chunks().iter().map(entries).sum()
}

/// The English name of the room, or else of its stage.
fn title(Document { location, layout, .. }: &Document) -> Option<&'static str> {
    let stage = layout.schema().stage(location.stage()?)?;
    let room = location.room().and_then(|room| stage.room_title(room));
    Some(room.unwrap_or(&stage.title)).filter(|title| !title.is_empty())
}

fn report(document: &Document) -> Report<'_> {
    let chunk = |chunk: &Chunk| ChunkReport {
        magic: chunk.magic().to_string(),
        layer: chunk.layer(),
        entries: entries(chunk),
    };
    Report {
        place: (&document.location).into(),
        title: title(document),
        game: document.layout.game(),
        kind: document.layout.kind(),
        size: document.original.len(),
        entries: total(document),
        chunks: document.layout.chunks().iter().map(chunk).collect(),
    }
}

fn row(document: &Document, in_tree: bool) -> [String; 7] {
    fn cell(value: Option<impl ToString>) -> String {
        value.map_or_else(|| "-".to_owned(), |value| value.to_string())
    }
    let Document { location, layout, .. } = document;
    let path = if in_tree { Location::tree_path } else { Location::path };
    [
        path(location).to_owned(),
        layout.game().to_string(),
        cell(layout.kind()),
        cell(location.stage()),
        cell(location.room()),
        total(document).to_string(),
        title(document).unwrap_or_default().to_owned(),
    ]
}

fn chunk_row(chunk: &Chunk) -> [String; 3] {
    let title = chunk.schema().map_or("Unknown", |schema| &schema.about.title);
    let kept = if chunk.hex().is_some() { " (kept as hex)" } else { "" };
    [chunk.name(), entries(chunk).to_string(), format!("{title}{kept}")]
}
