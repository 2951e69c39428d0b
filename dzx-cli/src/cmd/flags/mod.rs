//! `dzx flags`

mod free;
mod uses;

use std::{path::PathBuf, sync::Arc};

use dzx_core::{
    Schemas,
    flags::{Inventory, Report, Survey},
    project::Document,
};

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

/// A survey, and the part of it that is to be reported.
struct Answer<'a> {
    survey: &'a Survey<'a>,
    report: Report<'a>,
    documents: &'a [Arc<Document>],
}

impl Flags {
    pub fn run(self, schemas: Schemas, console: &mut Console) -> anyhow::Result<()> {
        console.set_json(self.json);
        let selection = self.reading.selection();
        let mut project = self.reading.open_whole(&self.sources[0], schemas, console)?;
        for path in &self.sources[1..] {
            project = self.reading.open_alone(path, schemas, console)?.over(&project, &selection);
        }
        let mut inventory = Inventory::load(&project);
        inventory.errors.drain(..).for_each(|error| console.error(error));
        if inventory.documents.is_empty() {
            return Ok(());
        }
        let rules = inventory.rules()?;
        let filter = project.filter(&selection);
        if !inventory.documents.iter().any(|it| filter.matches(&it.location)) {
            console.keep_good(project.narrow(&selection).scan(|_| Ok(())));
            return Ok(());
        } else if self.skip_test_stages {
            inventory.skip_test_stages();
        }
        let (survey, documents) = (&inventory.survey(&rules), &inventory.documents);
        let selected = |layout: usize| filter.matches(&documents[layout].location);
        let flag = self.flag.map(i64::from);
        let report = Report::new(survey, &self.kind, selected, self.slot)?.only(flag);
        let answer = Answer { survey, report, documents };
        if self.free {
            let least = self.run.unwrap_or(1).into();
            return answer.print_free(flag, least, self.slot.is_some(), console);
        }
        answer.print_uses(self.guesses, console);
        Ok(())
    }
}
