//! Counts and lists as messages word them.

/// `1 layout`, `2 layouts`, `3 entries`.
pub fn counted(count: usize, noun: &str) -> String {
    match (count, noun.strip_suffix('y')) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{count} {stem}ies"),
        (_, None) => format!("{count} {noun}s"),
    }
}

pub(crate) fn join(items: impl IntoIterator<Item = impl ToString>, between: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(between)
}

/// The first few of `items`, and `...` if there are more.
pub(crate) fn some_of(items: impl IntoIterator<Item = impl ToString>) -> String {
    first_of(items, 3)
}

/// The first `most` of `items`, and `...` if there are more.
pub fn first_of(items: impl IntoIterator<Item = impl ToString>, most: usize) -> String {
    let mut items = items.into_iter();
    join(items.by_ref().take(most), ", ") + items.next().map_or("", |_| ", ...")
}
