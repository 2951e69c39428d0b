//! `dzx lsp`

use std::path::Path;

use crate::{console::Console, lsp};

const EXAMPLES: &str = "\
Examples:
  dzx lsp                             what an editor runs
  dzx lsp --schemas my-schemas        with names of your own";

/// Serve a text editor with errors, completion and links, by the Language Server Protocol
#[derive(clap::Args)]
#[command(after_long_help = EXAMPLES)]
pub struct Lsp {
    /// Some editors always add this; the protocol runs over standard input and output anyway
    #[arg(long, hide = true)]
    stdio: bool,
}

impl Lsp {
    pub fn run(self, schema_folder: Option<&Path>, console: &mut Console) -> anyhow::Result<()> {
        // The protocol asks for exit code 1 if the editor has not said `shutdown`.
        if !lsp::serve(schema_folder)? {
            console.answer_no();
        }
        Ok(())
    }
}
