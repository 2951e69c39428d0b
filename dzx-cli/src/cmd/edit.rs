//! `dzx set`, `dzx add`, `dzx remove` and `dzx apply`: each makes patches, and one engine runs them.

use std::path::{Path, PathBuf};

use anyhow::Context;
use dzx_core::{
    Schemas, Value,
    diff::Diff,
    patch::{self, Action, Choice, Command, Key, Options, Patch},
    source::Writing,
    text,
};
use serde::Serialize;

use crate::{
    args::SourceArgs,
    console::{Console, Place},
    writing::{WriteArgs, warn_of},
};

const SET: &str = "\
A value is written as in layout text. FIELD+=N and FIELD-=N change a number. 'FIELD=Free()' takes a
flag that nothing uses, and 'FIELD=Masked(0xFF00, 0x2A00)' sets only some bits.

Examples:
  dzx set Room44.arc --where 'name = takara3' item_id=PieceOfHeart --in-place
  dzx set game.iso --stage sea --room 26 --where 'chunk = PLYR and spawn_id = 1' pos.z+=1000 -o mod/
  dzx set stages/ --where 'name = Bk' --all weapon=Machete --dry-run";

const ADD: &str = "\
Whatever the entry leaves out takes the actor's default, except that a chest or a spawn point gets
its file's room. The chunk is made if it is missing. In Skyward Sword, a new actor gets an unused id
and its name is listed in OBJN.

Examples:
  dzx add Room44.arc --chunk ACTR '(name: \"Bk\", pos: (0, 500, 0))' --in-place
  dzx add game.iso --stage M_Dra09 --room none --chunk TRES -o mod/ \\
      '(name: \"takara3\", params: (item_id: RedRupee, opened_flag: Free()))'";

const REMOVE: &str = "\
Removing from a table that others point into renumbers them, in all of the stage's files. It is
refused while something points at the entry, or if the collision would have to change. Rooms and
collision that SOURCE lacks cannot be checked, and a warning says so.

Examples:
  dzx remove Room3.arc --where 'name = AND_SW2' --in-place
  dzx remove Room3.arc --where 'name = AND_SW2' --blank --in-place
  dzx remove game/ --stage sea --room none --where 'chunk = EVNT and index = 4' --dry-run";

const APPLY: &str = "\
Patches run in the order given, and either all of their changes are written or none.

Examples:
  dzx apply game.iso better-chests.ron -o mod.iso
  dzx apply game/ one.ron two.ron --var hard=true -o mod/
  dzx apply Room44.arc mod.ron --dry-run";

// What every edit takes.
#[derive(clap::Args)]
#[group(skip)]
struct EditArgs {
    /// Show what would change, and write nothing
    #[arg(short = 'n', long)]
    dry_run: bool,

    /// Trust that no file outside SOURCE, and no collision that dzx cannot read, uses an index that
    /// shifts or a flag that is chosen
    #[arg(long)]
    assume_complete: bool,

    /// The game of which SOURCE is a mod; Free() then takes a flag that neither uses
    #[arg(long, value_name = "SOURCE")]
    baseline: Option<PathBuf>,

    /// Report each changed layout, and each choice, as a line of JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    writing: WriteArgs,

    #[command(flatten)]
    reading: SourceArgs,
}

// Which entries an edit works on.
#[derive(clap::Args)]
#[group(skip)]
struct SelectArgs {
    /// The entry, as `dzx find` would pick it; exactly one has to match
    #[arg(long = "where", value_name = "QUERY")]
    query: String,

    /// Take every match, of which there has to be one at least
    #[arg(long, conflicts_with_all = ["count", "nth"])]
    all: bool,

    /// Expect so many matches
    #[arg(long, value_name = "N")]
    count: Option<u32>,

    /// Take only this one of the matches, from 0
    #[arg(long, value_name = "N")]
    nth: Option<u32>,

    /// Refuse unless the field has this value now
    #[arg(long, value_name = "FIELD=VALUE")]
    old: Vec<String>,
}

/// Change fields of the entries that a query picks
#[derive(clap::Args)]
#[command(after_long_help = SET)]
pub struct Set {
    /// A layout, its text, an archive, a folder or a disc image
    source: PathBuf,

    /// The fields and their new values
    #[arg(value_name = "FIELD=VALUE", required = true)]
    fields: Vec<String>,

    #[command(flatten)]
    selecting: SelectArgs,

    #[command(flatten)]
    editing: EditArgs,
}

/// Add an entry to a chunk
#[derive(clap::Args)]
#[command(after_long_help = ADD)]
pub struct Add {
    /// A layout, its text, an archive, a folder or a disc image
    source: PathBuf,

    /// The entry, as layout text writes it
    entry: String,

    /// The chunk that gets it
    #[arg(long, value_name = "MAGIC")]
    chunk: String,

    /// The layer of that chunk; `none` is the one that always loads
    #[arg(long, value_name = "N")]
    layer: Option<String>,

    /// Put it before the entry with this index, not last
    #[arg(long, value_name = "INDEX")]
    before: Option<u32>,

    /// Add it to every layout of the source, not just the only one
    #[arg(long)]
    all: bool,

    #[command(flatten)]
    editing: EditArgs,
}

/// Remove the entries that a query picks
#[derive(clap::Args)]
#[command(after_long_help = REMOVE)]
pub struct Remove {
    /// A layout, its text, an archive, a folder or a disc image
    source: PathBuf,

    #[command(flatten)]
    selecting: SelectArgs,

    /// Empty the actor's name instead, so that the entries after it keep their indexes
    #[arg(long)]
    blank: bool,

    #[command(flatten)]
    editing: EditArgs,
}

/// Apply patches
#[derive(clap::Args)]
#[command(after_long_help = APPLY)]
pub struct Apply {
    /// A layout, its text, an archive, a folder or a disc image
    source: PathBuf,

    /// Patches in RON or JSON; - is standard input
    #[arg(value_name = "PATCH", required = true)]
    patches: Vec<PathBuf>,

    /// Give a variable of the patches a value
    #[arg(long = "var", value_name = "NAME=VALUE")]
    variables: Vec<String>,

    /// Take variables from a struct in RON or JSON; --var wins over it
    #[arg(long = "vars", value_name = "FILE")]
    variable_files: Vec<PathBuf>,

    #[command(flatten)]
    editing: EditArgs,
}

impl SelectArgs {
    fn command(&self, action: Action) -> Command {
        let mut command = Command::new(action);
        command.text(Key::Where, "--where", &self.query);
        if self.all {
            command.term(Key::Count, "--count", "All");
        }
        for (key, option, number) in
            [(Key::Count, "--count", self.count), (Key::Nth, "--nth", self.nth)]
        {
            number.inspect(|number| command.term(key, option, &number.to_string()));
        }
        self.old.iter().for_each(|field| command.field(Key::Old, "--old", field));
        command
    }
}

impl Set {
    pub fn run(self, schemas: Schemas, console: &mut Console) -> anyhow::Result<()> {
        let mut command = self.selecting.command(Action::Set);
        self.fields.iter().for_each(|field| command.field(Key::New, "", field));
        self.editing.run_one(&self.source, command, schemas, console)
    }
}

impl Add {
    pub fn run(self, schemas: Schemas, console: &mut Console) -> anyhow::Result<()> {
        let mut command = Command::new(Action::Add);
        command.text(Key::Chunk, "--chunk", &self.chunk);
        command.term(Key::Entry, "", &self.entry);
        self.layer.inspect(|layer| command.term(Key::Layer, "--layer", layer));
        self.before.inspect(|index| command.term(Key::Before, "--before", &index.to_string()));
        if self.all {
            command.term(Key::Count, "--count", "All");
        }
        self.editing.run_one(&self.source, command, schemas, console)
    }
}

impl Remove {
    pub fn run(self, schemas: Schemas, console: &mut Console) -> anyhow::Result<()> {
        let mut command = self.selecting.command(Action::Remove);
        command.term(Key::Blank, "--blank", &self.blank.to_string());
        self.editing.run_one(&self.source, command, schemas, console)
    }
}

impl Apply {
    pub fn run(self, schemas: Schemas, console: &mut Console) -> anyhow::Result<()> {
        let patches = self
            .patches
            .iter()
            .map(|path| read_text(path).and_then(|(name, text)| Ok(Patch::read(&name, &text)?)));
        let patches = console.keep_good(patches);
        if console.has_failed() {
            return Ok(());
        }
        let mut options = Options::default();
        for path in &self.variable_files {
            let (name, text) = read_text(path)?;
            options.read_variables(&name, &text)?;
        }
        self.variables.iter().try_for_each(|variable| options.read_variable(variable))?;
        let inputs: Vec<&Path> =
            self.patches.iter().chain(&self.variable_files).map(|it| &**it).collect();
        self.editing.run(&self.source, (&patches, options, &inputs), schemas, console)
    }
}

/// The name and the text of a file. Reading stops just past the limit, which its reader then reports.
fn read_text(path: &Path) -> anyhow::Result<(String, String)> {
    use std::io::Read;
    let is_stdin = path.as_os_str() == "-";
    let name = if is_stdin { "<stdin>".to_owned() } else { path.display().to_string() };
    let input: Box<dyn Read> = if is_stdin {
        Box::new(std::io::stdin())
    } else {
        Box::new(std::fs::File::open(path).context(name.clone())?)
    };
    let mut bytes = Vec::new();
    input.take(text::MAX_SIZE as u64 + 1).read_to_end(&mut bytes).context(name.clone())?;
    Ok((name, text::decode(&bytes).into_owned()))
}

#[derive(Serialize)]
struct ChoiceReport<'a> {
    #[serde(flatten)]
    place: Option<Place<'a>>,
    chunk: String,
    field: &'a str,
    chosen: &'a Value<'a>,
    message: &'a str,
}

#[derive(Serialize)]
struct DryReport<'a, T> {
    #[serde(flatten)]
    place: Place<'a>,
    #[serde(flatten)]
    tally: dzx_core::layout::Tally,
    changes: T,
}

impl EditArgs {
    fn run_one(
        &self,
        path: &Path,
        command: Command,
        schemas: Schemas,
        console: &mut Console,
    ) -> anyhow::Result<()> {
        self.run(path, (&[command.finish()?], Options::default(), &[]), schemas, console)
    }

    fn run(
        &self,
        path: &Path,
        (patches, options, inputs): (&[Patch], Options, &[&Path]),
        schemas: Schemas,
        console: &mut Console,
    ) -> anyhow::Result<()> {
        console.set_json(self.json);
        if !self.dry_run {
            self.writing.destination()?;
        }
        let source = self.reading.open(path, schemas)?;
        let baseline = self.baseline.as_ref().map(|path| self.reading.open_whole(path, schemas));
        let baseline = baseline.transpose()?;
        let options = Options { assume_complete: self.assume_complete, baseline, ..options };
        let inputs = &[inputs, self.baseline.as_deref().as_slice()].concat();
        let applied = patch::apply(&source, patches, &options)?;
        console.diagnostics(&applied.warnings);
        if self.dry_run {
            show(&applied.edits, console);
            let changes: Vec<_> = applied.edits.into_iter().map(|edit| edit.change).collect();
            warn_of(dzx_core::check::newly_caused(&source, &changes), console);
        } else {
            let edits = applied.edits.into_iter().map(|edit| (edit.change, edit.tally));
            self.writing.commit(
                &source,
                edits,
                Writing { inputs, ..Writing::default() },
                console,
            )?;
        }
        applied.choices.iter().for_each(|choice| self.report(choice, console));
        Ok(())
    }

    fn report(&self, choice: &Choice, console: &mut Console) {
        if self.writing.output.as_deref().is_some_and(crate::args::is_stdout) && !self.dry_run {
            console.note(choice);
        } else if console.is_json() {
            console.json(&ChoiceReport {
                place: choice.location.as_ref().map(Place::from),
                chunk: choice.chunk.to_string(),
                field: &choice.field,
                chosen: &choice.value,
                message: &choice.message,
            });
        } else {
            console.line(choice);
        }
    }
}

fn show(edits: &[patch::Edited], console: &mut Console) {
    for patch::Edited { change, tally, old, new } in edits {
        let diff = Diff::between(old, new);
        if console.is_json() {
            console.json(&DryReport {
                place: (&change.location).into(),
                tally: *tally,
                changes: &diff.changes,
            });
        } else {
            console.line(format_args!("{}: {tally}", change.location));
            super::diff::print(&diff, console);
        }
    }
    console.summary(if edits.is_empty() { "no layout differs" } else { "nothing was written" });
}
