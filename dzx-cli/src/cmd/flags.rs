//! `dzx flags`

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    path::PathBuf,
};

use anyhow::{bail, ensure};
use dzx_core::{
    Kind, Schemas, Value,
    flags::{Basis, FlagKind, Free, Gap, Home, Rules, Scope, SharedBy, Survey, Use},
    query::{Cell, Place},
    schema::Magic,
    source::{Document, Loaded, Location, Source},
    text,
    words::counted,
};
use serde::Serialize;

use crate::{args::SourceArgs, console::Console};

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
    #[arg(long, value_name = "N", value_parser = number, conflicts_with = "run")]
    flag: Option<u16>,

    /// Only this save slot
    #[arg(long, value_name = "N", value_parser = number)]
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

fn number(text: &str) -> Result<u16, &'static str> {
    match text::read_value(text) {
        Ok(Value::Int(number)) => number.try_into().ok(),
        _ => None,
    }
    .ok_or("expected a number such as 42 or 0x2A")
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
    survey: Survey<'a>,
    kind: &'a FlagKind,
    documents: &'a [Document],
    selected: Vec<bool>,
    /// What makes the whole source doubtful.
    doubts: Vec<String>,
}

impl Flags {
    pub fn run(self, schemas: Schemas, console: &mut Console) -> anyhow::Result<()> {
        console.set_json(self.json);
        let sources = self.sources.iter().map(|path| self.reading.open_whole(path, schemas));
        let sources = sources.collect::<Result<Vec<_>, _>>()?;
        let (mut documents, mut unread) = (Vec::<Document>::new(), 0);
        for Loaded { documents: own, errors } in sources.iter().map(Source::load) {
            unread += errors.len();
            errors.into_iter().for_each(|error| console.error(error));
            let replaced: HashSet<_> = own.iter().filter_map(identity).collect();
            documents.retain(|it| identity(it).is_none_or(|it| !replaced.contains(&it)));
            documents.extend(own);
        }
        let Some(schema) = documents.first().map(|it| it.layout.schema()) else { return Ok(()) };
        if let Some(other) = documents.iter().find(|it| it.layout.game() != schema.game()) {
            bail!(
                "{} is for {} and {} for {}; give one game at a time, or name it with --game",
                documents[0].location,
                schema.game(),
                other.location,
                other.layout.game()
            );
        }
        let source = &sources[0];
        let filter = source.filter(&self.reading.selection());
        if !documents.iter().any(|it| filter.matches(&it.location)) {
            console.keep_good(source.clone().narrow(&self.reading.selection()).scan(|_| Ok(())));
            return Ok(());
        }
        documents.retain(|it| !(self.skip_test_stages && place(it).is_test_stage()));

        let rules = Rules::load(schema)?;
        let kind = rules.kind(&self.kind)?;
        ensure!(
            !(self.free && kind.mostly_unseen),
            "layouts cannot show that a {} flag is free: the game's code and scripts use most of them",
            kind.name()
        );
        let doubts = [
            (unread > 0).then(|| format!("{} could not be read", counted(unread, "file"))),
            (!sources.iter().any(Source::is_whole_game))
                .then(|| "only part of the game was given".to_owned()),
        ];
        let answer = Answer {
            survey: Survey::new(&rules, documents.iter().map(|it| (&it.layout, place(it)))),
            kind,
            selected: documents.iter().map(|it| filter.matches(&it.location)).collect(),
            documents: &documents,
            doubts: doubts.into_iter().flatten().collect(),
        };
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
        let Answer { survey, kind, .. } = answer;
        let scopes: BTreeSet<_> =
            self.homes(answer).iter().flat_map(|home| answer.scopes(home)).collect();
        let is_wanted = |found: &&Use| {
            let in_slot = self.slot.is_none() || found.slot == self.slot;
            let is_selected = match &found.user {
                Some(user) => answer.selected[user.layout] && in_slot,
                None if matches!(found.scope, Scope::Slot(_)) => scopes.contains(&found.scope),
                None => scopes.iter().any(|scope| scope.may_meet(&found.scope)),
            };
            found.role == kind.role && self.wants(found.flag) && is_selected
        };
        let guesses = survey.guesses().iter().filter(|_| self.guesses);
        let mut uses: Vec<_> = survey.uses().iter().chain(guesses).filter(is_wanted).collect();
        uses.sort_by_key(|found| (found.slot, &found.scope, found.flag));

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
        answer.doubts(&scopes).into_iter().for_each(|doubt| console.note(doubt));
    }

    fn print_free(&self, answer: &Answer, console: &mut Console) {
        let Answer { survey, kind, .. } = answer;
        let homes = self.homes(answer);
        // Every room has flags of its own, which would drown the save slots'. Where a kind has no
        // others, the stages that use it show theirs.
        let is_by_room = kind.ranges.iter().all(|range| range.shared_by == SharedBy::Room);
        let uses = survey.uses().iter().filter(|found| is_by_room && found.role == kind.role);
        let users = uses.filter_map(|found| found.user.as_ref());
        let using: BTreeSet<_> = users.map(|user| &survey.homes()[user.layout].stage).collect();
        let mut by_scope: BTreeMap<Scope, (&Home, Vec<Free>)> = BTreeMap::new();
        for home in &homes {
            for scope in answer.scopes(home) {
                let is_shown = match scope {
                    Scope::Room(..) | Scope::AnyRoom(_) => {
                        homes.len() == 1 || using.contains(&home.stage)
                    }
                    Scope::NoRoom(_) => false,
                    _ => true,
                };
                if is_shown && !by_scope.contains_key(&scope) {
                    let free = survey
                        .free(&kind.role, home)
                        .into_iter()
                        .filter(|free| free.scope == scope);
                    by_scope.insert(scope.clone(), (home, free.collect()));
                }
            }
        }

        let least = i64::from(self.run.unwrap_or(1));
        let mut rows = Vec::new();
        for (scope, (home, free)) in &mut by_scope {
            free.retain(|free| {
                free.flags.end - free.flags.start >= least
                    && free.flags.clone().any(|flag| self.wants(flag))
            });
            let doubts = if self.json { answer.doubts([scope]) } else { Vec::new() };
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
            let is_elsewhere = homes.is_empty() && self.slot.is_some();
            return console.note(if is_elsewhere {
                "nothing given has that save slot"
            } else {
                "nothing that fits is free"
            });
        } else if !self.json {
            console.table(&["scope", "kept", "count", "free"], &rows);
        }
        answer.doubts(by_scope.keys()).into_iter().for_each(|doubt| console.warning(doubt));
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

    /// The places that the report is about. A slot that no stage has, as chests can use, is one too.
    fn homes(&self, answer: &Answer) -> BTreeSet<Home> {
        let selected = answer.survey.homes().iter().zip(&answer.selected).filter(|it| *it.1);
        let in_slot =
            selected.map(|it| it.0).filter(|home| self.slot.is_none() || home.slot == self.slot);
        let mut homes: BTreeSet<_> = in_slot.cloned().collect();
        let is_used = |slot| answer.survey.uses().iter().any(|found| found.slot == Some(slot));
        if homes.is_empty() && self.slot.is_some_and(is_used) {
            homes.insert(Home {
                stage: "".into(),
                slot: self.slot,
                room: None,
                is_stage_file: true,
            });
        }
        homes
    }
}

impl Answer<'_> {
    fn scopes(&self, home: &Home) -> impl Iterator<Item = Scope> {
        let scopes = self.kind.ranges.iter().map(|range| home.scope(self.kind, range.first.into()));
        scopes.filter(|scope| *scope != Scope::Invalid)
    }

    /// What may hide a use in these scopes, a sentence for each sort of cause.
    fn doubts<'s>(&self, scopes: impl IntoIterator<Item = &'s Scope>) -> Vec<String> {
        const SHOWN: usize = 6;
        let mut by_cause: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for gap in self.survey.gaps_among(scopes) {
            let (cause, name) = match gap {
                Gap::UnreadChunk(name) => ("chunks that could not be decoded", name),
                Gap::UnknownActor(name) => ("unknown actors", name),
                Gap::UnknownFields(name) => ("actors with unknown fields", name),
                Gap::MissingStage(name) => {
                    ("stages that share a save slot and were not given", name)
                }
                Gap::UnknownSlot(name) if name.is_empty() => {
                    ("stages whose save slot is unknown", "(unnamed)".into())
                }
                Gap::UnknownSlot(name) => ("stages whose save slot is unknown", name),
            };
            by_cause.entry(cause).or_default().push(name);
        }
        let sentences =
            by_cause.into_iter().map(|(cause, names)| match names.split_at_checked(SHOWN) {
                Some((shown, more @ [_, ..])) => {
                    format!("{cause}: {} and {} more", shown.join(", "), more.len())
                }
                _ => format!("{cause}: {}", names.join(", ")),
            });
        self.doubts.iter().cloned().chain(sentences).collect()
    }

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
        let entry = found.user.as_ref().map(|user| {
            let chunk = self.documents[user.layout].layout.chunks()[user.chunk].name();
            user.within
                .iter()
                .fold(format!("{chunk} {}", user.index), |label, item| format!("{label}.{item:?}"))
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
            or_dash(report.name.map(|name| Cell::new(name.clone(), None).text)),
            or_dash(report.field.map(str::to_owned)),
            report.note.unwrap_or(basis).to_owned(),
        ]
    }
}

/// Which file of the game it is, if its path tells that much.
fn identity(Document { location, .. }: &Document) -> Option<(String, Kind, Option<u8>)> {
    let kind = location.kind().filter(|&kind| kind == Kind::Stage || location.room().is_some())?;
    Some((location.stage()?.to_lowercase(), kind, location.room()))
}

fn place(document: &Document) -> Place<'_> {
    Place::of(&document.layout, &document.location)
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
