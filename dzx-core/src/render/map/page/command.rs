//! The `dzx set` command that moves an entry, quoted for a shell.

use crate::{
    model::layout::{Chunk, Entry},
    project::{Location, Project},
};

/// The words before the query and after the new position, for entries of one file. There are none
/// for standard input, or for a path that a terminal would not pass on as it is. An image has two
/// commands: one makes a mod, and the other adds to it.
pub(super) fn around(source: &Project, location: &Location) -> Option<Vec<[String; 2]>> {
    let path = source.path().to_str().filter(|&path| path != "-" && source.holds(location))?;
    let path = if cfg!(windows) { path.replace('\\', "/") } else { path.to_owned() };
    let mut words = vec![if path.starts_with('-') { format!("./{path}") } else { path }];
    if source.is_tree() || location.member().is_some() {
        words.push(format!("--member={}", source.own_path(location)));
    }
    words.extend(source.options().game.map(|game| format!("--game={}", game.slug())));
    let words: Vec<_> = words.iter().map(|word| quoted(word)).collect::<Option<_>>()?;
    let command = |before, after: &str| {
        [format!("dzx set {before}{} --where", words.join(" ")), after.to_owned()]
    };
    Some(match source.is_image() {
        true => vec![command("", "-o mod"), command("mod --baseline ", "--in-place")],
        false => vec![command("", "--in-place")],
    })
}

/// The start of the query that picks an entry of a chunk. The page adds the index, and double quotes.
pub(super) fn chunk_query(chunk: &Chunk) -> Option<String> {
    let layer = chunk.layer().map_or("None".to_owned(), |layer| layer.to_string());
    let magic = chunk.base().to_string();
    let magic = magic.trim_end();
    is_name(magic).then(|| format!("chunk = '{magic}' and layer = {layer}"))
}

/// The field and the name of its actor, which with its position end that query: a command from an old
/// page must miss, and not move whatever now has that index.
pub(super) fn actor_test(entry: Entry) -> Option<(&'static str, &'static str)> {
    let (field, name) = (entry.record().actor_field()?, &entry.actor()?.name);
    (entry.value(field).as_str() == Some(name) && is_name(name)).then_some((field.name(), name))
}

fn is_name(text: &str) -> bool {
    text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

/// `word` as one argument. Plain words and double quotes mean the same in every shell; anything
/// else is quoted for POSIX shells and fish, in a way that PowerShell does not run either.
fn quoted(word: &str) -> Option<String> {
    let is_plain = |letter: char| letter.is_alphanumeric() || "/._-:".contains(letter);
    let is_plain_with = |more: &str| word.chars().all(|it| is_plain(it) || more.contains(it));
    if word.chars().any(char::is_control) {
        return None;
    } else if is_plain_with(if word.starts_with("--") { "=" } else { "" }) {
        return Some(word.to_owned());
    } else if is_plain_with(" =,+'()[]&;#~") {
        return Some(format!("\"{word}\""));
    }
    let inside = word.chars().map(|letter| match letter {
        '\'' | '\u{2018}'..='\u{201B}' => format!("'\"{letter}\"'"),
        '\\' => r#"'"\\"'"#.to_owned(),
        _ => letter.to_string(),
    });
    Some(format!("'{}'", inside.collect::<String>()))
}
