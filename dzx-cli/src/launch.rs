//! `dzx` with no command, as a double click or a dropped file starts it. That leads to the editor, and
//! a window of its own stays open to say what went wrong.

use std::{
    ffi::OsString,
    io::{self, IsTerminal},
    path::{Path, PathBuf},
};

use dzx_core::map::Editor;

use crate::{
    cmd::{
        Command,
        editor::{Edit, journals},
    },
    console::Console,
};

const MOST_RECENT: usize = 9;

/// The paths that were dropped, if these words after the program's name are such a start.
pub fn dropped(words: &[OsString], command: fn() -> clap::Command) -> Option<Vec<PathBuf>> {
    let is_path = |word: &OsString| {
        Path::new(word).exists() && word != "help" && command().find_subcommand(word).is_none()
    };
    let is_launch = if words.is_empty() { has_user() } else { words.iter().all(is_path) };
    is_launch.then(|| words.iter().map(PathBuf::from).collect())
}

fn has_user() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Edits the one path, and asks for another until one opens.
pub fn run(
    mut paths: Vec<PathBuf>,
    schemas: Option<&Path>,
    console: &mut Console,
) -> anyhow::Result<()> {
    loop {
        let outcome = match &paths[..] {
            [] => Ok(()),
            [only] => Command::Edit(Edit::of(only)).run(schemas, console),
            _ => Err(anyhow::anyhow!("the editor opens one at a time; a folder may hold them all")),
        };
        if !has_user() {
            return outcome;
        }
        outcome.unwrap_or_else(|error| console.error(error));
        let Some(path) = ask(console)? else { return Ok(()) };
        paths = vec![path];
    }
}

fn ask(console: &mut Console) -> anyhow::Result<Option<PathBuf>> {
    let mut recent = Editor::recent(&journals()?);
    recent.truncate(MOST_RECENT);
    console.line(
        "To edit a game, drop its disc image or your project's folder here, and press Enter.",
    );
    if !recent.is_empty() {
        console.line("Or type a number:");
    }
    for (number, path) in (1..).zip(&recent) {
        console.line(format_args!("  {number}  {}", path.display()));
    }
    console.line("Enter alone ends this. `dzx --help` lists the commands.");
    console.flush();
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let (line, number) = (line.trim(), line.trim().parse::<usize>().ok());
    let listed = number.and_then(|it| recent.get(it.checked_sub(1)?).cloned());
    Ok(listed.or_else(|| (!line.is_empty()).then(|| unquoted(line))))
}

/// A terminal writes a dropped path as its shell would need it.
fn unquoted(line: &str) -> PathBuf {
    let within = |quote| line.strip_prefix(quote)?.strip_suffix(quote);
    let unescaped = || line.split("\\\\").map(|it| it.replace('\\', "")).collect::<Vec<_>>();
    match (within('"'), within('\'')) {
        _ if Path::new(line).exists() => line.into(),
        (Some(inner), _) => inner.into(),
        (_, Some(inner)) => inner.replace("'\\''", "'").into(),
        _ if cfg!(windows) => line.into(),
        _ => unescaped().join("\\").into(),
    }
}
