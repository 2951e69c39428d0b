//! `dzx check`

use std::{collections::HashSet, path::PathBuf};

use anyhow::ensure;
use dzx_core::{
    MemberKind, Schemas,
    check::{self, Finding, Report},
    diagnostic::Severity,
    words::counted,
};

use crate::{
    args::SourceArgs,
    console::{BAD, Console, DOUBTFUL},
};

const EXAMPLES: &str = "\
An error is a halt, crash or hang, and makes the exit code 1. `dzx explain CODE` gives the rule.
--stage, --room and --member narrow the report; the whole source is still read.

Examples:
  dzx check game.iso                              everything, the game's own oddities included
  dzx check mod/ --baseline game.iso              only what the mod broke
  dzx check stages/ --stage sea --room 44         one room, with the rest as its context
  dzx check mod/ --deny warnings --allow unused-exit
  dzx check stages/ --format github               annotations for a pull request";

/// Find what would halt, crash or misbehave in the game
#[derive(clap::Args)]
#[command(after_long_help = EXAMPLES)]
pub struct Check {
    /// A layout, its text, an archive, a folder or a disc image; - is standard input
    source: PathBuf,

    /// Treat a code as an error; `warnings` means all of them
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    deny: Vec<String>,

    /// Leave a code out; `warnings` means all of them
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    allow: Vec<String>,

    /// Also report leftovers: what is harmless, or lies where the player cannot get
    #[arg(long)]
    leftovers: bool,

    /// How to print the findings
    #[arg(long, default_value = "text", ignore_case = true)]
    format: Format,

    /// Print a line of JSON for each finding; the same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,

    #[command(flatten)]
    ocarina: super::objects::OcarinaArgs,

    #[command(flatten)]
    reading: SourceArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// For people
    Text,
    /// One object a line
    Json,
    /// Workflow commands, which GitHub shows in a pull request
    Github,
}

impl Check {
    pub fn run(self, schemas: Schemas, console: &mut Console) -> anyhow::Result<()> {
        let format = if self.json { Format::Json } else { self.format };
        console.set_json(format == Format::Json);
        let source = self.reading.open_whole(&self.source, schemas, console)?;
        let options = check::Options {
            baseline: None,
            selection: self.reading.selection(),
            allow: self.allow.clone(),
            deny: self.deny.clone(),
            leftovers: self.leftovers,
            ocarina: self.ocarina.options(schemas)?,
        };
        let mut report = check::run(&source, &options)?;
        std::mem::take(&mut report.errors).into_iter().for_each(|error| console.error(error));
        if report.layouts.is_empty() {
            ensure!(
                console.has_failed(),
                "{}: no scene has the id that --scene gives; `dzx list` shows what it holds",
                self.source.display()
            );
            return Ok(());
        }
        print(&report.findings, format, console);
        self.summarise(&report, source.baseline().is_some(), console);
        Ok(())
    }

    fn summarise(&self, report: &Report, is_mod: bool, console: &mut Console) {
        for (what, locations) in &report.unchecked {
            let only = locations.first().filter(|_| locations.len() == 1);
            let place =
                only.map_or_else(|| counted(locations.len(), "layout"), ToString::to_string);
            console.note(format_args!("not checked in {place}: {what}"));
        }
        if report.leftovers > 0 {
            console.note(format_args!(
                "left out {} that the player does not meet; --leftovers shows them",
                counted(report.leftovers, "finding")
            ));
        }
        let errors = report.error_count();
        if errors > 0 {
            console.answer_no();
        }
        let new = if is_mod { "new " } else { "" };
        let kinds = MemberKind::ALL.into_iter().filter_map(|kind| {
            let count = report.layouts.iter().filter(|it| it.member_kind() == kind).count();
            (count > 0).then(|| counted(count, kind.noun()))
        });
        let checked = kinds.collect::<Vec<_>>().join(" and ");
        let caveat = match (console.has_failed(), report.unchecked.is_empty()) {
            (true, _) => "; not everything could be read",
            (_, false) => "; not everything could be checked",
            _ => "",
        };
        console.summary(format_args!(
            "{} and {} in {}{caveat}",
            counted(errors, &format!("{new}error")),
            counted(report.findings.len() - errors, &format!("{new}warning")),
            checked,
        ));
    }
}

/// Prints findings in the form that the console has been set to.
pub fn show(findings: &[Finding], console: &mut Console) {
    print(findings, if console.is_json() { Format::Json } else { Format::Text }, console);
}

fn print(findings: &[Finding], format: Format, console: &mut Console) {
    let mut explained = HashSet::new();
    for finding in findings {
        let (rule, message) = (&finding.rule, &finding.message);
        match format {
            Format::Text => {
                let style = if finding.severity == Severity::Error { BAD } else { DOUBTFUL };
                console.raw(&console.paint(style, &format!("{}[{}]", finding.level(), rule.code)));
                console.line(format_args!(": {}: {message}", finding.place()));
                if explained.insert(&rule.effect) {
                    console.line(format_args!("  in the game: {}", rule.effect));
                    console.line(format_args!("  cure: {}", rule.cure));
                }
            }
            Format::Json => console.json(finding),
            Format::Github => console.line(annotation(finding)),
        }
    }
}

/// A workflow command. One about a member of an archive is attached to the archive.
fn annotation(finding: &Finding) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let (location, rule) = (&finding.location, &finding.rule);
    let file = property(location.outer_path().trim_start_matches("./"));
    let line = finding.line.map(|line| format!(",line={line}")).unwrap_or_default();
    let (place, message, effect, cure) =
        (finding.place(), &finding.message, &rule.effect, &rule.cure);
    let text = data(&format!("{place}: {message}\nIn the game: {effect}\nCure: {cure}"));
    format!("::{} file={file}{line},title={}::{text}", finding.level(), property(&rule.code))
}
