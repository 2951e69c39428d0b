//! `dzx pack`

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use dzx_core::{
    Schemas, check, diff,
    source::{Document, Source, Writing},
};

use crate::{
    args::{SourceArgs, is_stdout},
    console::Console,
    progress::watched,
    writing::{WriteArgs, print_file, report_written, warn_of},
};

const EXAMPLES: &str = "\
Examples:
  dzx pack room.ron -o room.dzr                     a loose binary
  dzx pack room.ron --into Room44.arc --in-place    back into its archive
  dzx pack stages/ --into game.rvz -o mod.iso       a whole new image
  dzx pack stages/ --into game.rvz -o mod/          the changed files, for Riivolution";

/// Turn text back into layouts
#[derive(clap::Args)]
#[command(after_long_help = EXAMPLES)]
pub struct Pack {
    /// A layout's text, or a dumped tree; - is standard input
    text: PathBuf,

    /// The file, archive, folder or disc whose layouts the text replaces
    #[arg(long, value_name = "SOURCE")]
    into: Option<PathBuf>,

    /// Report each changed layout as a line of JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    writing: WriteArgs,

    #[command(flatten)]
    reading: SourceArgs,
}

impl Pack {
    pub fn run(self, schemas: Schemas, console: &mut Console) -> anyhow::Result<()> {
        console.set_json(self.json);
        if self.into.is_some() {
            self.writing.destination()?;
        } else if self.writing.output.is_none() {
            bail!("say where the result goes: -o OUT, or --into SOURCE with -o OUT or --in-place");
        }
        let mut text = self.reading.open_whole(&self.text, schemas)?;
        // For one text, the selection says where it goes.
        if text.is_tree() {
            text = text.narrow(&self.reading.selection());
        }
        let texts = text.texts();
        if self.into.is_none() {
            texts.documents.iter().for_each(|text| console.diagnostics(&text.warnings));
        }
        texts.errors.into_iter().for_each(|error| console.error(error));
        match &self.into {
            _ if console.has_failed() => Ok(()),
            Some(into) => {
                self.pack_into(&text, &texts.documents, &self.reading.open(into, schemas)?, console)
            }
            None => self.pack_loose(&text, &texts.documents, console),
        }
    }

    fn pack_loose(
        &self,
        text: &Source,
        texts: &[Document],
        console: &mut Console,
    ) -> anyhow::Result<()> {
        let output = self.writing.output.as_deref().context("no output")?;
        let previous = (!is_stdout(output) && (output.is_file() || output.is_dir()))
            .then(|| Source::open_with(output, text.options()).ok());
        let caused = check::newly_packed(text, texts, previous.flatten().as_ref());
        if is_stdout(output) {
            print_file(text.to_packed(texts)?, console)?;
        } else {
            let writing = Writing { force: self.writing.force, ..Writing::default() };
            let written =
                watched(console, writing, |writing| text.write_packed(texts, output, writing))?;
            report_written(&written.files, output, console);
        }
        warn_of(caused, console);
        Ok(())
    }

    fn pack_into(
        &self,
        text: &Source,
        texts: &[Document],
        target: &Source,
        console: &mut Console,
    ) -> anyhow::Result<()> {
        let replacements = console.keep_good(target.replacements(texts));
        if console.has_failed() {
            return Ok(());
        }
        // The retail game has odd names of its own, in rooms that the user never opened.
        let edited =
            replacements.iter().filter(|it| !text.is_tree() || it.change.changes_anything());
        edited.for_each(|it| console.diagnostics(&it.text.warnings));
        let tallies = diff::tallies(&replacements);
        let edits = replacements.into_iter().map(|it| it.change).zip(tallies);
        let inputs: [&Path; 1] = [&self.text];
        self.writing.commit(
            target,
            edits,
            Writing { update: text.update(), inputs: &inputs, ..Writing::default() },
            console,
        )
    }
}
