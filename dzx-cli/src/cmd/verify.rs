//! `dzx verify`

use std::path::PathBuf;

use dzx_core::{
    Game, Kind, Layout, Schemas, binary,
    diagnostic::Diagnostics,
    source::{self, Cause, Found, Location, Source},
    text,
    verify::{self, Difference},
};
use serde::Serialize;

use crate::{
    args::SourceArgs,
    console::{BAD, Console, DOUBTFUL, Place, counted},
};

const EXAMPLES: &str = "\
Examples:
  dzx verify Room44.arc                  does it survive the trip through text?
  dzx verify --strict game.rvz           does every layout, with no chunk left as hex?
  dzx verify stages/ --against mod/      does the text match the packed files?";

/// Prove that layouts go to text and back to the same bytes
#[derive(clap::Args)]
#[command(after_long_help = EXAMPLES)]
pub struct Verify {
    /// Layouts, their text, archives, folders or disc images; - is standard input
    #[arg(required = true, value_name = "SOURCE")]
    sources: Vec<PathBuf>,

    /// Require that each text packs to the bytes that this source has
    #[arg(long, value_name = "SOURCE")]
    against: Option<PathBuf>,

    /// Also fail where a chunk is only kept as hex
    #[arg(long)]
    strict: bool,

    /// Print a line of JSON for each layout
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    reading: SourceArgs,
}

#[derive(Serialize)]
struct Verdict {
    game: Game,
    kind: Option<Kind>,
    exact: bool,
    /// The layout that it was compared with.
    against: Option<String>,
    difference: Option<Difference>,
    /// Why there were no bytes to compare.
    problem: Option<String>,
    hex_chunks: Vec<String>,
    oddities: Vec<String>,
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    #[serde(flatten)]
    verdict: &'a Verdict,
}

#[derive(Default)]
struct Totals {
    exact: usize,
    inexact: usize,
    with_hex: usize,
}

impl Verify {
    pub fn run(self, schemas: Schemas, console: &mut Console) -> anyhow::Result<()> {
        console.set_json(self.json);
        let against =
            self.against.as_deref().map(|path| self.reading.open(path, schemas)).transpose()?;
        let mut totals = Totals::default();
        for path in &self.sources {
            let Some(source) = console.keep_good([self.reading.open_whole(path, schemas)]).pop()
            else {
                continue;
            };
            // For one text, the selection says what it is compared with.
            let source = if against.is_none() || source.is_tree() {
                source.narrow(&self.reading.selection())
            } else {
                source
            };
            let verdicts = match &against {
                Some(against) => self.compare(&source, against, console),
                None => self.round_trips(&source, console),
            };
            verdicts.iter().for_each(|(location, verdict)| {
                self.report(location, verdict, &mut totals, console)
            });
        }
        self.summarise(&totals, console);
        Ok(())
    }

    fn round_trips(&self, source: &Source, console: &mut Console) -> Vec<(Location, Verdict)> {
        let one = |found: &Found| {
            let (layout, packed, warnings) = if found.location().is_text() {
                let text = found.document()?;
                let bytes = text.to_binary()?;
                let options = binary::Options {
                    game: None,
                    likely_game: Some(text.layout.game()),
                    kind: text.layout.kind(),
                    ..found.binary_options()
                };
                (
                    binary::read(&bytes, &options).map_err(|cause| found.error(cause))?,
                    Some(bytes),
                    text.warnings,
                )
            } else {
                (found.layout()?, None, Diagnostics::default())
            };
            let bytes = packed.as_deref().unwrap_or(found.bytes());
            let outcome = verify::round_trip(
                &layout,
                bytes,
                source.options().schemas,
                &text::Options::default(),
            );
            Ok((
                found.location().clone(),
                self.verdict(&layout, outcome.map_err(|error| error.to_string())),
                warnings,
            ))
        };
        let results = console.keep_good(source.scan(one));
        results.iter().for_each(|(.., warnings)| console.diagnostics(warnings));
        results.into_iter().map(|(location, verdict, _)| (location, verdict)).collect()
    }

    fn compare(
        &self,
        source: &Source,
        against: &Source,
        console: &mut Console,
    ) -> Vec<(Location, Verdict)> {
        let mut loaded = source.texts();
        if loaded.errors.iter().any(|error| matches!(*error.cause, Cause::NoText)) {
            loaded = source.load();
        }
        loaded.errors.into_iter().for_each(|error| console.error(error));
        loaded.documents.iter().for_each(|text| console.diagnostics(&text.warnings));
        let unpaired = |error: &source::Error| {
            let is_unpaired = matches!(*error.cause, Cause::Unpaired(_));
            loaded.documents.iter().find(|text| is_unpaired && text.location.path() == error.file)
        };
        let verdicts =
            against.replacements(&loaded.documents).into_iter().map(|result| match result {
                Ok(it) => {
                    let difference =
                        verify::first_difference(&it.old, &it.change.original, &it.change.bytes);
                    let against = Some(it.change.location.to_string());
                    Ok((
                        it.text.location.clone(),
                        Verdict { against, ..self.verdict(&it.text.layout, Ok(difference)) },
                    ))
                }
                Err(error) => match unpaired(&error) {
                    Some(text) => Ok((
                        text.location.clone(),
                        self.verdict(&text.layout, Err(error.cause.to_string())),
                    )),
                    None => Err(error),
                },
            });
        console.keep_good(verdicts)
    }

    fn verdict(&self, layout: &Layout, outcome: Result<Option<Difference>, String>) -> Verdict {
        Verdict {
            game: layout.game(),
            kind: layout.kind(),
            exact: outcome == Ok(None),
            against: None,
            problem: outcome.as_ref().err().cloned(),
            difference: outcome.ok().flatten(),
            hex_chunks: layout.hex_chunks().map(|chunk| chunk.name()).collect(),
            oddities: if self.json { layout.oddities() } else { Vec::new() },
        }
    }

    fn report(
        &self,
        location: &Location,
        verdict: &Verdict,
        totals: &mut Totals,
        console: &mut Console,
    ) {
        let has_hex = !verdict.hex_chunks.is_empty();
        *if verdict.exact { &mut totals.exact } else { &mut totals.inexact } += 1;
        totals.with_hex += usize::from(has_hex);
        if !verdict.exact || self.strict && has_hex {
            console.answer_no();
        }
        if self.json {
            return console.json(&Report { place: location.into(), verdict });
        }
        let mut say = |style, label, detail: String| {
            console.raw(&(console.paint(style, label) + " "));
            console.line(format_args!("{location}: {detail}"));
        };
        match (&verdict.difference, &verdict.problem, &verdict.against) {
            (Some(difference), _, Some(other)) => {
                say(BAD, "differs:", format!("against {other}, {difference}"))
            }
            (Some(difference), ..) => say(BAD, "not exact:", difference.to_string()),
            (_, Some(problem), _) => say(
                BAD,
                if self.against.is_some() { "differs:" } else { "not exact:" },
                problem.clone(),
            ),
            _ => {}
        }
        if has_hex {
            say(
                if self.strict { BAD } else { DOUBTFUL },
                "kept as hex:",
                verdict.hex_chunks.join(", "),
            );
        }
    }

    fn summarise(&self, totals: &Totals, console: &mut Console) {
        let (all, word) =
            (totals.exact + totals.inexact, if self.against.is_some() { "equal" } else { "exact" });
        let hex = match totals.with_hex {
            0 => String::new(),
            count => format!(", {count} with chunks kept as hex"),
        };
        let unread = if console.has_failed() { "; not everything could be read" } else { "" };
        if all > 0 {
            console.summary(format_args!(
                "{} of {} {word}{hex}{unread}",
                totals.exact,
                counted(all, "layout")
            ));
        }
    }
}
