//! `dzx flags`

use std::path::PathBuf;

use anyhow::ensure;
use dzx_core::{
    Kind, Schemas, Value,
    flags::{Basis, FlagKind, Free, Inventory, Report, Scope, Survey, Use},
    query::Cell,
    schema::Magic,
    source::{Document, Location},
};
use serde::Serialize;

use crate::{
    args::{SourceArgs, number},
    console::Console,
};

const EXAMPLES: &str = "\
Stages share their saved flags by save slot, so give the whole game, and then your mod. --stage,
--room and --member narrow the report, never what is read.

Examples:
  dzx flags game.rvz --kind chest --stage M_NewD2        the chest flags that one stage uses
  dzx flags game.rvz --kind switch --slot 0 --flag 0x2A  who sets and who reads one switch
  dzx flags game.rvz --kind item --stage sea --free      the pickup flags that its save slot has left
  dzx flags game.rvz mod/ --stage sea --room 44 --free --run 4

Exit codes: 0 something is listed; 1 nothing is; 2 a file cannot be read, so the answer may be wrong.";

/// Show who uses each flag of the save data, or which flags are free
#[derive(clap::Args)]
#[command(after_long_help = EXAMPLES)]
pub struct Flags {
    /// A disc image, a folder, an archive or a layout; each further one is a mod laid over it
    #[arg(required = true, value_name = "SOURCE")]
    sources: Vec<PathBuf>,

    /// switch, chest or item; also salvage, story or skip, where the game has them
    #[arg(long, default_value = "switch")]
    kind: String,

    /// List the flags that nothing is known to use
    #[arg(long)]
    free: bool,

    /// With --free, only runs of at least this many adjacent flags
    #[arg(long, value_name = "N", requires = "free", value_parser = clap::value_parser!(u16).range(1..))]
    run: Option<u16>,

    /// Only this flag, such as 42 or 0x2A
    #[arg(long, value_name = "N", value_parser = number::<u16>, conflicts_with = "run")]
    flag: Option<u16>,

    /// Only this save slot
    #[arg(long, value_name = "N", value_parser = number::<u16>)]
    slot: Option<u16>,

    /// Also list the bytes of unknown meaning that keep a switch from being free
    #[arg(long, conflicts_with = "free")]
    guesses: bool,

    /// Leave out the stages that the retail game never enters
    #[arg(long)]
    skip_test_stages: bool,

    /// Print a line of JSON for each use, or for each free flag
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    reading: SourceArgs,
}

#[derive(Serialize)]
struct UseReport<'a> {
    file: Option<&'a str>,
    stage: Option<&'a str>,
    room: Option<u8>,
    chunk: Option<Magic>,
    layer: Option<u8>,
    index: Option<usize>,
    name: Option<&'a Value<'a>>,
    field: Option<&'a str>,
    kind: &'a str,
    stage_id: Option<u16>,
    flag: i64,
    scope: &'static str,
    scope_room: Option<u8>,
    access: Vec<String>,
    basis: Basis,
    note: Option<&'a str>,
}

#[derive(Serialize)]
struct FreeReport<'a> {
    stage: Option<&'a str>,
    room: Option<u8>,
    kind: &'a str,
    stage_id: Option<u16>,
    flag: i64,
    scope: &'static str,
    run: i64,
    saved: bool,
    doubts: &'a [String],
}

/// A survey, and the part of it that is to be reported.
struct Answer<'a> {
    survey: &'a Survey<'a>,
    report: Report<'a>,
    kind: &'a FlagKind,
    documents: &'a [Document],
}

impl Flags {
    pub fn run(self, schemas: Schemas, console: &mut Console) -> anyhow::Result<()> {
        console.set_json(self.json);
        let sources = self.sources.iter().map(|path| self.reading.open_whole(path, schemas));
        let sources = sources.collect::<Result<Vec<_>, _>>()?;
        let mut inventory = Inventory::load(&sources);
        inventory.errors.drain(..).for_each(|error| console.error(error));
        if inventory.documents.is_empty() {
            return Ok(());
        }
        let (rules, selection) = (inventory.rules()?, self.reading.selection());
        let filter = sources[0].filter(&selection);
        if !inventory.documents.iter().any(|it| filter.matches(&it.location)) {
            console.keep_good(sources[0].clone().narrow(&selection).scan(|_| Ok(())));
            return Ok(());
        } else if self.skip_test_stages {
            inventory.skip_test_stages();
        }
        let kind = rules.kind(&self.kind)?;
        ensure!(
            !(self.free && kind.mostly_unseen),
            "layouts cannot show that a {} flag is free: the game's code and scripts use most of them",
            kind.name()
        );
        let (survey, documents) = (&inventory.survey(&rules), &inventory.documents);
        let selected = |layout: usize| filter.matches(&documents[layout].location);
        let report = Report::new(survey, kind, selected, self.slot);
        let answer = Answer { survey, report, kind, documents };
        if self.free {
            self.print_free(&answer, console)
        } else {
            self.print_uses(&answer, console)
        }
        Ok(())
    }

    fn wants(&self, flag: i64) -> bool {
        self.flag.is_none_or(|wanted| flag == i64::from(wanted))
    }

    fn print_uses(&self, answer: &Answer, console: &mut Console) {
        let mut uses = answer.report.uses(self.guesses);
        uses.retain(|found| self.wants(found.flag));
        if uses.is_empty() {
            console.answer_no();
            console.note("no use is known");
        } else if self.json {
            uses.iter().for_each(|found| console.json(&answer.report(found)));
        } else {
            let rows: Vec<_> = uses.iter().map(|found| answer.row(found)).collect();
            console.table(
                &["scope", "flag", "access", "where", "entry", "name", "field", "note"],
                &rows,
            );
        }
        answer
            .survey
            .doubts(&answer.report.scopes())
            .into_iter()
            .for_each(|doubt| console.note(doubt));
    }

    fn print_free(&self, answer: &Answer, console: &mut Console) {
        let Answer { survey, report, kind, .. } = answer;
        let mut by_scope = report.free();
        let least = i64::from(self.run.unwrap_or(1));
        let mut rows = Vec::new();
        for (scope, (home, free)) in &mut by_scope {
            free.retain(|free| {
                free.flags.end - free.flags.start >= least
                    && free.flags.clone().any(|flag| self.wants(flag))
            });
            let doubts = if self.json { survey.doubts([scope]) } else { Vec::new() };
            for runs in free.chunk_by(|a, b| std::ptr::eq(a.range, b.range)) {
                rows.push(self.free_row(kind, runs));
            }
            for free in free.iter().filter(|_| self.json) {
                for flag in
                    (free.flags.start..=free.flags.end - least).filter(|&flag| self.wants(flag))
                {
                    let (scope_name, room) = scope_parts(scope);
                    console.json(&FreeReport {
                        stage: Some(&*home.stage)
                            .filter(|stage| room.is_some() && !stage.is_empty()),
                        room,
                        kind: kind.name(),
                        stage_id: home.slot,
                        flag,
                        scope: scope_name,
                        run: free.flags.end - flag,
                        saved: free.range.saved,
                        doubts: &doubts,
                    });
                }
            }
        }
        if rows.is_empty() {
            console.answer_no();
            let is_elsewhere = report.scopes().is_empty() && self.slot.is_some();
            return console.note(if is_elsewhere {
                "nothing given has that save slot"
            } else {
                "nothing that fits is free"
            });
        } else if !self.json {
            console.table(&["scope", "kept", "count", "free"], &rows);
        }
        survey.doubts(by_scope.keys()).into_iter().for_each(|doubt| console.warning(doubt));
        console.note("event scripts, and game code that nobody has read, can use flags too");
    }

    fn free_row(&self, kind: &FlagKind, runs: &[Free]) -> [String; 4] {
        let ends = |free: &Free| {
            self.flag
                .map_or((free.flags.start, free.flags.end - 1), |flag| (flag.into(), flag.into()))
        };
        let spell = |(first, last)| {
            if first == last {
                kind.spell(first)
            } else {
                format!("{}-{}", kind.spell(first), kind.spell(last))
            }
        };
        [
            runs[0].scope.to_string(),
            runs[0].range.doc.clone(),
            runs.iter().map(ends).map(|(first, last)| last + 1 - first).sum::<i64>().to_string(),
            runs.iter().map(ends).map(spell).collect::<Vec<_>>().join(", "),
        ]
    }
}

impl Answer<'_> {
    fn location(&self, found: &Use) -> Option<&Location> {
        Some(&self.documents[found.user.as_ref()?.layout].location)
    }

    fn report<'u>(&'u self, found: &'u Use) -> UseReport<'u> {
        let (user, location) = (found.user.as_ref(), self.location(found));
        let (scope, scope_room) = scope_parts(&found.scope);
        let fault = self.kind.range(found.flag).filter(|_| found.scope == Scope::Invalid);
        UseReport {
            file: location.map(Location::path),
            stage: location.and_then(Location::stage),
            room: location.and_then(Location::room),
            chunk: user.map(|user| user.magic),
            layer: user.and_then(|user| user.layer),
            index: user.map(|user| user.index),
            name: user.and_then(|user| user.name.as_ref()),
            field: user.and_then(|user| Some(user.field?.name())),
            kind: self.kind.name(),
            stage_id: found.slot,
            flag: found.flag,
            scope,
            scope_room,
            access: found
                .access
                .iter()
                .map(|access| format!("{access:?}").to_lowercase())
                .collect(),
            basis: found.basis,
            note: Some(fault.map_or(&*found.doc, |range| &range.doc))
                .filter(|note| !note.is_empty()),
        }
    }

    fn row(&self, found: &Use) -> [String; 8] {
        let report = self.report(found);
        let place = self.location(found).map(|at| match (at.stage(), at.kind(), at.room()) {
            (Some(stage), Some(Kind::Room), Some(room)) => format!("{stage} room {room}"),
            (Some(stage), Some(Kind::Map), Some(room)) => format!("{stage} map {room}"),
            (Some(stage), Some(Kind::Stage), _) => stage.to_owned(),
            _ => at.path().to_owned(),
        });
        let user = found.user.as_ref();
        let chunk = user.map(|user| &self.documents[user.layout].layout.chunks()[user.chunk]);
        let name_field = chunk.and_then(|chunk| chunk.table()?.record().actor_field());
        let entry = user.zip(chunk.map(|chunk| chunk.name())).map(|(user, chunk)| {
            user.within
                .iter()
                .fold(format!("{chunk} {}", user.index), |label, item| format!("{label}.{item}"))
        });
        let basis = match found.basis {
            Basis::Field => "",
            Basis::Code => "fixed in code",
            Basis::Inferred => "inferred",
            Basis::Recovered => "from a damaged chunk",
            Basis::Guess => "an unknown byte holds this number",
        };
        let or_dash = |cell: Option<String>| {
            cell.filter(|cell| !cell.is_empty()).unwrap_or_else(|| "-".into())
        };
        [
            found.scope.to_string(),
            self.kind.spell(found.flag),
            or_dash(Some(report.access.join(", "))),
            or_dash(place),
            or_dash(entry),
            or_dash(report.name.map(|name| Cell::new(name.clone(), name_field).text)),
            or_dash(report.field.map(str::to_owned)),
            report.note.unwrap_or(basis).to_owned(),
        ]
    }
}

fn scope_parts(scope: &Scope) -> (&'static str, Option<u8>) {
    match *scope {
        Scope::Game => ("game", None),
        Scope::Slot(_) | Scope::AnySlot(_) => ("slot", None),
        Scope::Room(_, room) => ("room", Some(room)),
        Scope::AnyRoom(_) => ("room", None),
        Scope::NoRoom(_) => ("no_room", None),
        Scope::Invalid => ("invalid", None),
    }
}
