//! "Did you mean" for misspelt names.

/// The candidate nearest to `wanted`, if any is near enough to be a typo.
pub(crate) fn nearest<T: AsRef<str>>(
    wanted: &str,
    candidates: impl IntoIterator<Item = T>,
) -> Option<T> {
    const LONGEST_NAME: usize = 64;
    if wanted.len() > LONGEST_NAME {
        return None;
    }
    let wanted = wanted.to_lowercase();
    let length = wanted.chars().count();
    let allowed = (length / 3).max(1);
    let scored = candidates.into_iter().filter_map(|candidate| {
        let name = candidate.as_ref().to_lowercase();
        let is_part = (wanted.len() >= 3 && name.contains(&wanted))
            || (name.len() >= 3 && wanted.starts_with(&name));
        if !is_part && name.chars().count().abs_diff(length) > allowed {
            return None;
        }
        let distance = strsim::osa_distance(&wanted, &name);
        let is_near = distance <= allowed || is_part;
        // Among equals, typos are commoner at the end of a word.
        let common = wanted.bytes().zip(name.bytes()).take_while(|(a, b)| a == b).count();
        is_near.then_some(((distance, std::cmp::Reverse(common)), candidate))
    });
    scored.min_by_key(|scored| scored.0).map(|scored| scored.1)
}

/// The name, among pairs of a name and its English title, that `wanted` describes: the name in other
/// letter case, or a title that is `wanted`, is one slip from it, or is the shortest with all its words.
pub(crate) fn by_title<'a>(
    wanted: &str,
    candidates: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> Option<&'a str> {
    const LONG_ENOUGH_FOR_A_SLIP: usize = 6;
    fn words(text: &str) -> impl Iterator<Item = &str> {
        text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty())
    }
    let letters =
        |text| words(text).collect::<String>().to_lowercase().trim_end_matches('s').to_owned();
    let bare = letters(wanted);
    let score = |name: &str, title| {
        let slips = (bare.len().abs_diff(words(title).map(str::len).sum()) <= 2)
            .then(|| strsim::osa_distance(&bare, &letters(title)));
        let has = |word: &str| words(title).any(|own| own.eq_ignore_ascii_case(word));
        match slips {
            _ if name.eq_ignore_ascii_case(wanted) => Some(0),
            _ if bare.len() < 3 => None,
            Some(0) => Some(1),
            _ if words(wanted).all(has) => Some(1 + title.len()),
            Some(1) if bare.len() >= LONG_ENOUGH_FOR_A_SLIP => Some(usize::MAX),
            _ => None,
        }
    };
    let scored =
        candidates.into_iter().filter_map(|(name, title)| Some((score(name, title)?, name)));
    scored.min_by_key(|scored| scored.0).map(|scored| scored.1)
}

/// Help for an unknown name: the nearest candidate, or else all of them if they are few.
pub(crate) fn hint<T: AsRef<str>>(
    wanted: &str,
    candidates: impl IntoIterator<Item = T>,
) -> Option<String> {
    const FEW: usize = 24;
    let candidates: Vec<T> = candidates.into_iter().collect();
    let names: Vec<&str> = candidates.iter().map(T::as_ref).collect();
    match nearest(wanted, &names) {
        Some(name) => Some(format!("did you mean `{name}`?")),
        None => (1..=FEW)
            .contains(&names.len())
            .then(|| format!("expected one of `{}`", names.join("`, `"))),
    }
}

/// The name that a message suggests, and whether that is in double quotes, as a value is.
pub(crate) fn suggested(message: &str) -> Option<(&str, bool)> {
    let name = message.split_once("did you mean ")?.1.split_once('?')?.0;
    Some((name.trim_matches(['`', '"']), name.starts_with('"')))
}

/// Help as the tail of a one-line message.
pub(crate) fn tail(help: &Option<String>) -> String {
    help.as_ref().map(|help| format!("; {help}")).unwrap_or_default()
}
