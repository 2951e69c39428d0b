//! `dzx completions`

use clap::CommandFactory;
use clap_complete::Shell;
use dzx_core::Schemas;

use crate::{Cli, console::Console};

const EXAMPLES: &str = "\
Examples:
  dzx completions bash > ~/.local/share/bash-completion/completions/dzx
  dzx completions zsh > ~/.zfunc/_dzx
  dzx completions fish > ~/.config/fish/completions/dzx.fish
  dzx completions powershell | Out-String | Invoke-Expression";

/// Print the script with which a shell completes dzx's commands and options
#[derive(clap::Args)]
#[command(after_long_help = EXAMPLES)]
pub struct Completions {
    /// The shell
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Completions {
    pub fn run(self, _: Schemas, console: &mut Console) -> anyhow::Result<()> {
        // Into memory first, because the generator panics on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "dzx", &mut script);
        console.raw(str::from_utf8(&script)?);
        Ok(())
    }
}
