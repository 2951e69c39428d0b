//! Notices an argument that a shell has split, so that the error names the cause and not a symptom.

use std::{ffi::OsString, path::Path};

/// What went wrong, if a query or a value has arrived in pieces.
pub fn mistake(arguments: &[OsString]) -> Option<String> {
    let words: Vec<_> = arguments.iter().skip(1).map(|it| it.to_string_lossy()).collect();
    let words: Vec<_> = words.iter().map(|it| without_option(it)).collect();
    single_quoted(&words).or_else(|| unquoted(&words))
}

/// The value in `--option=value`.
fn without_option(word: &str) -> &str {
    word.split_once('=').filter(|_| word.starts_with("--")).map_or(word, |split| split.1)
}

fn single_quoted(words: &[&str]) -> Option<String> {
    let start = words.iter().position(|it| it.starts_with('\'') && !Path::new(it).exists())?;
    let len = words[start..].iter().position(|it| it.ends_with('\'') && *it != "'")?;
    let typed = words[start..=start + len].join(" ");
    let inside = &typed[1..typed.len() - 1];
    Some(format!(
        "{typed} arrived with its single quotes, which cmd.exe does not take as quotes; write \"{inside}\""
    ))
}

fn unquoted(words: &[&str]) -> Option<String> {
    let is_split = |three: &&[&str]| ["=", "==", "!=", "+=", "-="].contains(&three[1]);
    let typed = words.windows(3).find(is_split)?.join(" ");
    Some(format!(
        "`{typed}` arrived in pieces; put the whole query or value between double quotes, as in \"{typed}\""
    ))
}
