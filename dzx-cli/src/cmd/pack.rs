//! `dzx pack`

use std::path::{Path, PathBuf};

use anyhow::bail;
use dzx_core::{
    Error, MemberKind, Project, Schemas, check, convert,
    diagnostic::Remedy,
    files::WriteOptions,
    layout::Tally,
    mods,
    project::{Change, Manifest, OpenOptions, Room},
};

use crate::{
    args::{SourceArgs, is_stdout},
    console::Console,
    writing::{WriteArgs, print_file, warn_of, write_plan},
};

const EXAMPLES: &str = "\
Examples:
  dzx pack room.ron -o room.dzr                     a loose binary
  dzx pack room.ron --into Room44.arc --in-place    back into its archive
  dzx pack stages/ --into game.rvz -o mod.iso       a whole new image
  dzx pack stages/ --into game.rvz -o mod/          the changed files, for Riivolution
  dzx pack mod/ --into game.rvz -o mod.iso          put those, and any new files, on a disc
  dzx pack room.glb --into Room2.arc --in-place     collision, from Blender";

/// Turn text back into layouts
#[derive(clap::Args)]
#[command(after_long_help = EXAMPLES)]
pub struct Pack {
    /// A layout's text, a dumped tree, or collision as glTF; - is standard input. With --into, also a mod's folder
    text: PathBuf,

    /// The file, archive, folder or disc whose layouts the text replaces
    #[arg(long, value_name = "SOURCE")]
    into: Option<PathBuf>,

    /// Pack text that moves or removes exits, paths, events and the like, whatever points at them
    #[arg(long, requires = "into")]
    allow_shifts: bool,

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
        match (&self.into, &self.writing.output) {
            (Some(into), _) if convert::is_gltf(&self.text) => {
                self.pack_gltf(into, schemas, console)
            }
            (Some(into), _) => self.pack_into(into, schemas, console),
            (None, Some(output)) if convert::is_gltf(&self.text) => {
                let room = if let Some(Room::Number(room)) = self.reading.selection().room {
                    Some(room)
                } else {
                    None
                };
                let plan = convert::plan_packed_gltf(
                    &self.text,
                    output,
                    self.reading.options(schemas),
                    room,
                )?;
                let job = self.reading.job("pack", &[], &[&self.text]);
                Ok(write_plan(&plan, Some(&job), self.writing.force, output, console)?)
            }
            (None, Some(output)) => self.pack_loose(output, schemas, console),
            _ => bail!(
                "say where the result goes: -o OUT, or --into SOURCE with -o OUT or --in-place"
            ),
        }
    }

    fn pack_loose(
        &self,
        output: &Path,
        schemas: Schemas,
        console: &mut Console,
    ) -> anyhow::Result<()> {
        let mut text = self.reading.open_whole(&self.text, schemas, console)?;
        if text.is_tree() {
            text = text.narrow(&self.reading.selection());
        }
        let texts = convert::texts(&text);
        texts.documents.iter().for_each(|text| console.diagnostics(&text.warnings));
        texts.errors.into_iter().for_each(|error| console.error(error));
        if console.has_failed() {
            return Ok(());
        }
        let previous = (!is_stdout(output) && (output.is_file() || output.is_dir()))
            .then(|| Project::open_with(output, text.options()).ok());
        let caused = check::newly_packed(&text, previous.flatten().as_ref().or(text.baseline()));
        if is_stdout(output) {
            print_file(convert::to_packed(&text, &texts.documents)?, console)?;
        } else {
            let plan = convert::plan_packed(&text, &texts.documents, output)?;
            let job = self.reading.job("pack", &[], &[&self.text]);
            write_plan(&plan, Some(&job), self.writing.force, output, console)?;
        }
        warn_of(caused, console);
        Ok(())
    }

    fn pack_into(
        &self,
        into: &Path,
        schemas: Schemas,
        console: &mut Console,
    ) -> anyhow::Result<()> {
        let mut allowed = Vec::from_iter(self.writing.force.then_some(Remedy::ConfirmTarget));
        allowed.extend(self.allow_shifts.then_some(Remedy::AllowShifts));
        let build = |laid: &Project, console: &mut Console| {
            let build = mods::prepare(laid, &self.writing.destination(into)?, &allowed);
            super::build::finish(build, self.writing.force, console)
        };
        if let Some(folder) = Manifest::folder_of(&self.text) {
            return build(
                &Project::open_mod(folder, Some(into), OpenOptions { schemas, game: None })?,
                console,
            );
        }
        let text = self.reading.open_alone(&self.text, schemas, console)?;
        let lock = self.writing.lock(into)?;
        let target = self.target(into, schemas, console)?;
        if let Some(laid) = mods::with_game_files(&text, &target) {
            // A build takes the lock itself.
            drop(lock);
            return build(&laid, console);
        }
        let replacements = convert::pack_into(&text, &target, &allowed).unwrap_or_else(|errors| {
            errors.into_iter().for_each(|error| console.error(error));
            Vec::new()
        });
        if console.has_failed() {
            return Ok(());
        }
        // The retail game has odd names of its own, in rooms that the user never opened.
        let edited =
            replacements.iter().filter(|it| !text.is_tree() || it.change.changes_anything());
        edited.for_each(|it| console.diagnostics(&it.text.warnings));
        for kept in replacements.iter().filter(|it| it.keeps_assets) {
            console.note(format_args!(
                "{} keeps its own mesh and other `data`, which differ from those in {}",
                kept.old.location, kept.text.location
            ));
        }
        let edits = replacements.into_iter().map(|it| (it.change, it.tally));
        self.commit(&target, into, edits, console)
    }

    fn pack_gltf(
        &self,
        into: &Path,
        schemas: Schemas,
        console: &mut Console,
    ) -> anyhow::Result<()> {
        let _lock = self.writing.lock(into)?;
        let target = self.target(into, schemas, console)?.including([MemberKind::Collision]);
        let packed = convert::pack_gltf(&self.text, &target)?;
        packed.notes.iter().for_each(|note| console.warning(note));
        self.commit(&target, into, packed.changes, console)
    }

    fn target(
        &self,
        into: &Path,
        schemas: Schemas,
        console: &mut Console,
    ) -> Result<Project, Error> {
        let target = self.reading.open_to_edit(into, schemas, console)?;
        Ok(self.writing.exclude_from(target.narrow(&self.reading.selection())))
    }

    fn commit(
        &self,
        target: &Project,
        into: &Path,
        edits: impl IntoIterator<Item = (Change, Tally)>,
        console: &mut Console,
    ) -> anyhow::Result<()> {
        let job = self.reading.job("pack", &[into], &[&self.text]);
        let options = WriteOptions { job: Some(&job), ..WriteOptions::default() };
        self.writing.commit(target, edits, options, console)
    }
}
