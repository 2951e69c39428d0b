//! `dzx init`

use std::path::PathBuf;

use dzx_core::{
    Schemas,
    files::slashed,
    mods::{self, InitOptions},
    project::{Manifest, OpenOptions},
    words::counted,
};

use crate::{args::find_project, console::Console};

const EXAMPLES: &str = "\
The game is only read. Its path is kept in .dzx/, which git ignores; DZX_GAME overrides it.

Examples:
  dzx init game.rvz my-mod                       a new project
  dzx init game.rvz my-mod --from winditor.iso   with what an existing mod changes
  dzx init game.rvz                              in a clone: name your own copy of the game";

/// Start a mod project, or tell a clone of one where your game is
#[derive(clap::Args)]
#[command(after_long_help = EXAMPLES)]
pub struct Init {
    /// Your untouched copy of the game: a disc image, an extracted one or a ROM
    game: PathBuf,

    /// The project's folder; without it, the current one
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,

    /// Adopt a mod's folder, a changed image or a changed archive, keeping only what differs
    #[arg(long, visible_alias = "adopt", value_name = "MOD")]
    from: Option<PathBuf>,

    /// What players see the mod as, if not the folder's name
    #[arg(long)]
    name: Option<String>,
}

impl Init {
    pub fn run(self, schemas: Schemas, console: &mut Console) -> anyhow::Result<()> {
        let folder = self.folder.or_else(|| find_project(None).ok()).unwrap_or_else(|| ".".into());
        let open = OpenOptions { schemas, game: None };
        let options = InitOptions { name: self.name, adopt: self.from.clone(), open };
        let done = mods::init(&self.game, &folder, &options)?;
        let (game, manifest) = (slashed(&self.game), slashed(&folder.join(Manifest::FILE)));
        if done.is_new {
            console.summary(format_args!(
                "wrote {manifest}: a mod of {}, built from {game}",
                done.game
            ));
        } else {
            console.summary(format_args!("{manifest} is now built from {game}"));
        }
        if let Some(from) = &self.from {
            let [files, deleted] = done.adopted;
            let (files, deleted) = (counted(files, "file"), counted(deleted, "deletion"));
            console.summary(format_args!("took {files} and {deleted} from {}", slashed(from)));
        }
        done.notes.iter().for_each(|note| console.note(note));
        Ok(())
    }
}
