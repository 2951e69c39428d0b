//! An edit inside a compressed archive gives the bytes of a full encode.

use proptest::{collection::vec, prelude::*};

use super::{replaced, seeded};
use crate::build::archive::*;

/// Data of one texture. Few symbols and short periods make ties and look-ahead common.
fn piece(max_len: usize) -> impl Strategy<Value = Vec<u8>> {
    (0..6, 0..max_len, any::<u64>()).prop_map(|(texture, len, seed)| {
        let mut noise = Noise(seed);
        match texture {
            0 => noise.bytes(len),
            1 => noise.model(len),
            2 => noise.rows(len),
            3 => (0..len).map(|_| noise.below(7) as u8).collect(),
            4 => noise.bytes(1 + len % 50).into_iter().cycle().take(len).collect(),
            _ => vec![0; len / 8],
        }
    })
}

/// Data before and after a few insertions, deletions and replacements.
fn edit() -> impl Strategy<Value = (Vec<u8>, Vec<u8>)> {
    let place = prop_oneof![6 => 0.0..1.0, 1 => Just(0.0), 1 => Just(1.0)];
    let change = (place, prop_oneof![0..4_usize, 0..600_usize], prop_oneof![piece(4), piece(600)]);
    (vec(piece(12_000), 1..7), vec(change, 1..4)).prop_map(|(pieces, changes)| {
        let old = pieces.concat();
        let mut new = old.clone();
        for (place, removed, added) in changes {
            let at = (new.len() as f64 * place) as usize;
            new.splice(at..new.len().min(at + removed), added);
        }
        (old, new)
    })
}

fn archive(data: &[u8]) -> Vec<u8> {
    u8_archive(&[("a", data)])
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn yaz0_equals_a_full_encode_both_ways((old, new) in edit()) {
        let (before, after) = (yaz0(&archive(&old)), yaz0(&archive(&new)));
        prop_assert!(replaced(&before, "a", &new) == after);
        prop_assert!(replaced(&after, "a", &old) == before);
    }

    #[test]
    fn a_stream_of_another_encoder_stays_valid((old, new) in edit()) {
        prop_assert!(expanded(&replaced(&foreign_lz11(&archive(&old)), "a", &new)) == archive(&new));
    }
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn lz11_equals_a_full_encode_both_ways((old, new) in edit()) {
        let [before, after] = [&old, &new].map(|data| lz11(&archive(data)));
        prop_assert!(replaced(&before, "a", &new) == after);
        prop_assert!(replaced(&after, "a", &old) == before);
    }
}

/// The byte that decides between a copy and a later, longer one lies three past the copy's end.
#[test]
fn an_edit_just_past_a_copy_can_change_it() {
    let filler = Noise(1).bytes(9000);
    let data = |last: u8| [&filler, &b"abc-bcdef+abcde"[..], &[last], &filler[..50]].concat();
    for (old, new) in [(b'f', b'x'), (b'x', b'f')] {
        let edited = replaced(&yaz0(&archive(&data(old))), "a", &data(new));
        assert!(edited == yaz0(&archive(&data(new))));
    }
}

/// Yaz0's encoder would copy the run from one byte back, and would put off `abc` for `bcdef`.
#[test]
fn lz11_is_greedy_and_copies_from_at_least_two_bytes_back() {
    let edited = replaced(&lz11(&archive(b"")), "a", b"abc-bcdef+abcdef=zzzzzz");
    let tail = lz11_tokens(&edited).into_iter().rev().take(6).rev().collect::<Vec<_>>();
    assert_eq!(tail, [&b"\x20\x09"[..], b"\x20\x06", b"=", b"z", b"z", b"\x30\x01"]);
}

fn lz11_tokens(stream: &[u8]) -> Vec<&[u8]> {
    let (mut rest, mut flags, mut tokens) = (&stream[4..], 0, Vec::new());
    while !rest.is_empty() {
        if tokens.len() % 8 == 0 {
            flags = *rest.split_off_first().unwrap();
        }
        let is_copy = flags << (tokens.len() % 8) >= 0x80;
        let width = if is_copy { *[3, 4].get(usize::from(rest[0] >> 4)).unwrap_or(&2) } else { 1 };
        tokens.push(rest.split_off(..width).unwrap());
    }
    tokens
}

/// Runs of zeros start matches that reach into their own output, at every distance.
#[test]
fn runs_of_many_lengths_equal_a_full_encode() {
    let mut noise = Noise(2);
    let run = |_| [vec![0; noise.below(330)], vec![noise.below(3) as u8]].concat();
    let data: Vec<_> = (0..60).flat_map(run).collect();
    for encode in [yaz0, lz11] {
        assert!(replaced(&encode(&archive(b"")), "a", &data) == encode(&archive(&data)));
    }
}

/// Only tokens that were copied, not encoded again, can leave a run of zeros as literals.
#[test]
fn tokens_far_from_the_edits_of_a_nested_archive_are_kept() {
    let filler = |seed| [Noise(seed).bytes(6000), vec![0; 800], Noise(!seed).bytes(3000)].concat();
    let inner = |room| u8_archive(&[("a", &filler(1)), ("room", room), ("z", &filler(2))]);
    let outer = |room| u8_archive(&[("inner", &inner(room)), ("z", &filler(3))]);

    let plain = padded(outer(b"old"), 8);
    let mut stream = padded(b"Yaz0".to_vec(), 16);
    set_word(&mut stream, 4, plain.len());
    stream.extend(plain.chunks(8).flat_map(|literals| [&[0xFF], literals].concat()));

    let edited = replaced(&stream, "inner", &inner(&[5; 100]));
    assert_eq!(read_u8(&edited), read_u8(&outer(&[5; 100])));
    let zero_groups = edited.windows(9).filter(|&group| group == b"\xFF\0\0\0\0\0\0\0\0").count();
    assert!(zero_groups >= 3 * 99, "{zero_groups}");
}
