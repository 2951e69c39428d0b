//! `dzx dump`

use std::path::PathBuf;

use anyhow::ensure;
use dzx_core::{Schemas, convert, text};

use crate::{
    args::{IncludeArgs, SourceArgs, is_stdout, wants_json},
    console::{Console, hex_list},
    writing::write_plan,
};

const EXAMPLES: &str = "\
Examples:
  dzx dump Room44.arc                           print the room
  dzx dump Room44.arc -o room.ron               save it for editing
  dzx dump game.rvz -o stages/                  a tree with every layout
  dzx dump game.rvz --stage sea --room 44       print one room of a disc
  dzx dump Room2.arc --member room.dzb -o room.glb    collision, for Blender";

/// Turn layouts into text
#[derive(clap::Args)]
#[command(after_long_help = EXAMPLES)]
pub struct Dump {
    /// A layout, an archive, a folder or a disc image; - is standard input
    source: PathBuf,

    /// The file for one layout, the folder for a tree of them, or a .glb for collision
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    /// Write JSON instead of RON, as an OUT that ends in .json does
    #[arg(long)]
    json: bool,

    /// Write each actor's parameters as one number, not as named fields
    #[arg(long)]
    raw_params: bool,

    /// Also write the fields that say nothing, such as padding and unused switches
    #[arg(long)]
    full: bool,

    /// Replace text that differs, losing any edits in it
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    reading: SourceArgs,

    #[command(flatten)]
    include: IncludeArgs,
}

impl Dump {
    pub fn run(self, schemas: Schemas, console: &mut Console) -> anyhow::Result<()> {
        let source = self.include.apply(self.reading.open(&self.source, schemas, console)?);
        let output = self.output.filter(|path| !is_stdout(path));
        if let Some(path) = output.as_deref().filter(|path| convert::is_gltf(path)) {
            let job = self.reading.job("dump", &[&self.source], &[]);
            let plan = convert::plan_gltf(&source, path)?;
            return Ok(write_plan(&plan, Some(&job), self.force, path, console)?);
        }
        let is_many = source.is_tree() || source.baseline().is_some_and(|game| game.is_tree());
        ensure!(
            output.is_some() || !is_many || source.is_narrowed(),
            "{}: a folder or disc dumps to a tree; give -o DIR, or pick one layout with --stage and --room",
            self.source.display()
        );
        let json = wants_json(self.json, output.as_deref());
        let options = text::Options { json, raw_params: self.raw_params, full: self.full };
        let dumps = console.keep_good(convert::dump(&source, &options));
        for dump in &dumps {
            console.diagnostics(&dump.warnings);
            if !dump.hex_chunks.is_empty() {
                let chunks = hex_list(&dump.hex_chunks);
                console.note(format_args!("{}: kept as hex: {chunks}", dump.location));
            }
        }

        match output {
            _ if dumps.is_empty() => {}
            Some(path) => {
                let job = self.reading.job("dump", &[&self.source], &[]);
                let plan = convert::plan_dumps(&source, dumps, &path)?;
                write_plan(&plan, Some(&job), self.force, &path, console)?;
            }
            None if is_many && dumps.len() > 1 => {
                return Err(source.several(dumps.iter().map(|dump| &dump.location)).into());
            }
            // Git hands over whole archives, so all of one's layouts are printed.
            None => {
                for dump in &dumps {
                    if dumps.len() > 1 && !self.json {
                        console.line(format_args!("// {}", dump.location.tree_path()));
                    }
                    console.raw(&dump.text);
                }
            }
        }
        Ok(())
    }
}
