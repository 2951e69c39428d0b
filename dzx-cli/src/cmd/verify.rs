//! `dzx verify`

use std::{collections::HashSet, path::PathBuf};

use dzx_core::{
    MemberKind, Schemas,
    convert::{self, Verdict},
    words::counted,
};
use serde::Serialize;

use crate::{
    args::{IncludeArgs, SourceArgs},
    console::{BAD, Console, DOUBTFUL, Place, hex_list},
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

    #[command(flatten)]
    include: IncludeArgs,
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
    others: usize,
    kinds: HashSet<MemberKind>,
}

impl Verify {
    pub fn run(self, schemas: Schemas, console: &mut Console) -> anyhow::Result<()> {
        console.set_json(self.json);
        let against = self
            .against
            .as_deref()
            .map(|path| self.reading.open(path, schemas, console))
            .transpose()?;
        let mut totals = Totals::default();
        for path in &self.sources {
            // With --against, the baseline and the selection are that source's.
            let open = if against.is_some() { SourceArgs::open_alone } else { SourceArgs::open };
            let source =
                open(&self.reading, path, schemas, console).map(|it| self.include.apply(it));
            let Some(source) = console.keep_good([source]).pop() else { continue };
            let (verdicts, others) = match &against {
                Some(against) => convert::verify_against(&source, against),
                None => (convert::verify(&source), Vec::new()),
            };
            for other in &others {
                totals.others += 1;
                console.answer_no();
                super::diff::report_other(other, console);
            }
            for verdict in console.keep_good(verdicts) {
                self.report(&verdict, &mut totals, console);
            }
        }
        self.summarise(&totals, console);
        Ok(())
    }

    fn report(&self, verdict: &Verdict, totals: &mut Totals, console: &mut Console) {
        console.diagnostics(&verdict.warnings);
        let location = &verdict.location;
        let has_hex = !verdict.hex_chunks.is_empty();
        *if verdict.exact { &mut totals.exact } else { &mut totals.inexact } += 1;
        totals.kinds.insert(location.member_kind());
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
        let problem = match (&verdict.difference, &verdict.against) {
            (Some(difference), Some(other)) => Some(format!("against {other}, {difference}")),
            (Some(difference), None) => Some(difference.to_string()),
            (None, _) => verdict.problem.clone(),
        };
        if let Some(problem) = problem {
            say(BAD, if self.against.is_some() { "differs:" } else { "not exact:" }, problem);
        }
        if has_hex {
            let style = if self.strict { BAD } else { DOUBTFUL };
            say(style, "kept as hex:", hex_list(&verdict.hex_chunks));
        }
    }

    fn summarise(&self, totals: &Totals, console: &mut Console) {
        let (all, word) =
            (totals.exact + totals.inexact, if self.against.is_some() { "equal" } else { "exact" });
        let hex = match totals.with_hex {
            0 => String::new(),
            count => format!(", {count} with chunks kept as hex"),
        };
        let others = match totals.others {
            0 => String::new(),
            count => format!(", and {} not", counted(count, "other file")),
        };
        let unread = if console.has_failed() { "; not everything could be read" } else { "" };
        let only = totals.kinds.iter().next().filter(|_| totals.kinds.len() == 1);
        let noun = only.map_or("member", |kind| kind.noun());
        if all > 0 {
            console.summary(format_args!(
                "{} of {} {word}{hex}{others}{unread}",
                totals.exact,
                counted(all, noun)
            ));
        }
    }
}
