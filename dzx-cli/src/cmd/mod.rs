//! The subcommands, one to a file.

pub mod build;
pub mod check;
mod checkout;
mod completions;
pub mod diff;
mod dump;
mod edit;
pub mod editor;
mod explain;
mod find;
mod flags;
mod init;
mod list;
mod lsp;
mod man;
mod map;
mod merge;
mod new;
mod objects;
mod pack;
mod rebase;
mod upgrade;
mod verify;

use std::path::Path;

use dzx_core::Schemas;

use crate::console::Console;

#[derive(clap::Subcommand)]
pub enum Command {
    Dump(dump::Dump),
    Pack(pack::Pack),
    Verify(verify::Verify),
    Upgrade(upgrade::Upgrade),
    Init(init::Init),
    Checkout(checkout::Checkout),
    Build(build::Build),
    Play(build::Play),
    Rebase(rebase::Rebase),
    List(list::List),
    Explain(explain::Explain),
    New(new::New),
    Find(find::Find),
    Flags(flags::Flags),
    Set(edit::Set),
    Add(edit::Add),
    Remove(edit::Remove),
    Diff(diff::Diff),
    Apply(edit::Apply),
    Merge(merge::Merge),
    Check(check::Check),
    Map(map::Map),
    Edit(editor::Edit),
    Objects(objects::Objects),
    Lsp(lsp::Lsp),
    Completions(completions::Completions),
    Man(man::Man),
}

impl Command {
    pub fn run(self, schema_folder: Option<&Path>, console: &mut Console) -> anyhow::Result<()> {
        // The language server loads them itself, since it has to start in spite of their mistakes.
        let own = schema_folder.filter(|_| !matches!(self, Self::Lsp(_)));
        let schemas = own.map_or_else(|| Ok(Schemas::builtin()), Schemas::with_folder)?;
        match self {
            Self::Dump(command) => command.run(schemas, console),
            Self::Pack(command) => command.run(schemas, console),
            Self::Verify(command) => command.run(schemas, console),
            Self::Upgrade(command) => command.run(schemas, console),
            Self::Init(command) => command.run(schemas, console),
            Self::Checkout(command) => command.run(schemas, console),
            Self::Build(command) => command.run(schemas, console),
            Self::Play(command) => command.run(schemas, console),
            Self::Rebase(command) => command.run(schemas, console),
            Self::List(command) => command.run(schemas, console),
            Self::Explain(command) => command.run(schemas, console),
            Self::Find(command) => command.run(schemas, console),
            Self::Flags(command) => command.run(schemas, console),
            Self::New(command) => command.run(schemas, console),
            Self::Set(command) => command.run(schemas, console),
            Self::Add(command) => command.run(schemas, console),
            Self::Remove(command) => command.run(schemas, console),
            Self::Apply(command) => command.run(schemas, console),
            Self::Diff(command) => command.run(schemas, console),
            Self::Merge(command) => command.run(schemas, console),
            Self::Check(command) => command.run(schemas, console),
            Self::Map(command) => command.run(schemas, console),
            Self::Edit(command) => command.run(schemas, console),
            Self::Objects(command) => command.run(schemas, console),
            Self::Lsp(command) => command.run(schema_folder, console),
            Self::Completions(command) => command.run(schemas, console),
            Self::Man(command) => command.run(schemas, console),
        }
    }
}
