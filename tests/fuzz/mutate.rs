//! Changes to a text that keep its brackets balanced, since most changes of bytes only break them.

use std::ops::Range;

use crate::build::Noise;

const VALUES: [&str; 24] = [
    "0",
    "1",
    "2",
    "3",
    "4",
    "8",
    "32",
    "255",
    "256",
    "4096",
    "65535",
    "-1",
    "0xFF",
    "0xFF00",
    "0x7FFFFFFF",
    "0xFFFFFFFF",
    "true",
    "None",
    "[]",
    "()",
    "\"\"",
    "\"a\"",
    "\"00\"",
    "\"0000000C\"",
];

/// A mutator for libFuzzer: changes the first `len` bytes of `data`, and gives their new length.
pub fn mutate_text(data: &mut [u8], len: usize, max_len: usize, seed: u32) -> usize {
    let mut noise = Noise(u64::from(seed).wrapping_mul(0x9E37_79B9_7F4A_7C15) | 1);
    let text = str::from_utf8(&data[..len]).ok();
    match text.and_then(|text| changed(text, &mut noise)).filter(|text| text.len() <= max_len) {
        Some(text) => {
            data[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, len, max_len),
    }
}

fn changed(text: &str, noise: &mut Noise) -> Option<String> {
    let (item, other) = (pick_item(text, noise)?, pick_item(text, noise)?);
    let (value, before) = (VALUES[noise.below(VALUES.len())], item.start..item.start);
    let value_of = |item: &Range<usize>| {
        let key = text[item.clone()].split(['(', '[', '{']).next().and_then(|it| it.find(':'));
        key.map_or(item.start, |colon| item.start + colon + 1)..item.end
    };
    let (place, new) = match noise.below(8) {
        0 => (item.start..item.end + usize::from(text[item.end..].starts_with(',')), String::new()),
        1 => (before, format!("{},", &text[item])),
        2 => (before, format!("{},", &text[other])),
        3 => (value_of(&item), value.to_owned()),
        4 => (value_of(&item), text[value_of(&other)].to_owned()),
        5 => {
            let words = include_str!("text.dict").lines().map(|line| line.trim_matches('"'));
            let keys: Vec<_> = words.filter(|word| word.ends_with(": ")).collect();
            (before, format!("{}{value},", keys[noise.below(keys.len())]))
        }
        _ => return None,
    };
    Some([&text[..place.start], &new, &text[place.end..]].concat())
}

/// An item of a list or a field of a struct, without its comma.
fn pick_item(text: &str, noise: &mut Noise) -> Option<Range<usize>> {
    let starts: Vec<_> = text.match_indices(['(', '[', '{', ',']).map(|it| it.0 + 1).collect();
    let (start, mut depth) = (*starts.get(noise.below(starts.len().max(1)))?, 0);
    let len = text[start..].find(|c| {
        depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
        depth < 0 || (depth == 0 && c == ',')
    })?;
    Some(start..start + len)
}
