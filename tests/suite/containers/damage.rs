//! Damaged and oversized input gets an error that names the cause, and never a panic.

use dzx_core::{
    container::{Archive, decompress, is_archive},
    diagnostic::Cause,
};
use proptest::{collection::vec, prelude::*, sample::Index};

use super::seeded;
use crate::build::archive::*;

const MEMBERS: [(&str, &[u8]); 4] =
    [("a/one", &[1; 40]), ("a/b/two", b""), ("a/three", &[3; 64]), ("four", b"last")];

fn with_word(mut file: Vec<u8>, at: usize, value: usize) -> Vec<u8> {
    set_word(&mut file, at, value);
    file
}

fn cut(file: Vec<u8>, missing: usize) -> Vec<u8> {
    file[..file.len() - missing].to_vec()
}

/// The offset of a field of a RARC entry.
fn entry(file: &[u8], index: usize, field: usize) -> usize {
    32 + word(file, 0x2C) + index * 20 + field
}

fn nested(depth: usize) -> String {
    "d/".repeat(depth) + "file"
}

fn report<T>(cases: impl IntoIterator<Item = (&'static str, Result<T, Cause>)>) -> String {
    let line =
        |(name, result): (_, Result<T, _>)| format!("{name}: {}\n", result.err().expect(name));
    cases.into_iter().map(line).collect()
}

#[test]
fn opening_names_the_cause() {
    let [rarc_file, u8_file, sarc_file, bfres_file] =
        [rarc, u8_archive, sarc, bfres].map(|build| build(&MEMBERS));
    let rarc_with = |at, value| with_word(rarc_file.clone(), at, value);
    let stream = yaz0(&rarc_file);
    let early_copy = [&stream[..16], &b"\0\xF1\0".repeat(40)].concat();
    let files = [
        ("yaz0 header cut", stream[..9].to_vec()),
        ("yaz0 cut", cut(stream.clone(), 40)),
        ("yaz0 of 4 GiB", with_word(stream.clone(), 4, 0xFFFF_FFF0)),
        ("yaz0 of 200 MiB", with_word(stream.clone(), 4, 200 << 20)),
        ("yaz0 too small", with_word(stream.clone(), 4, rarc_file.len() - 3)),
        ("yaz0 early copy", early_copy),
        ("yay0 cut", cut(yay0(&rarc_file), 9)),
        ("lz11 cut", cut(foreign_lz11(&u8_file), 9)),
        ("rarc header cut", rarc_file[..20].to_vec()),
        ("rarc cut", cut(rarc_file.clone(), 100)),
        ("rarc huge count", rarc_with(0x28, 0x7FFF_FFFF)),
        ("rarc large count", rarc_with(0x28, 5000)),
        ("rarc no root", rarc_with(0x20, 0)),
        ("rarc folder loop", rarc_with(entry(&rarc_file, 0, 8), 0)),
        ("rarc missing folder", rarc_with(entry(&rarc_file, 0, 8), 9)),
        ("rarc shared entries", rarc_with(0x5C, 0)),
        ("rarc wild member", rarc_with(entry(&rarc_file, 1, 8), 0x9000)),
        ("rarc wild name", rarc_with(entry(&rarc_file, 1, 4), 0x1100_9000)),
        ("rarc too deep", rarc(&[(&nested(33), b"")])),
        ("rarc long name", rarc(&[(&"n".repeat(1025), b"")])),
        ("u8 cut", cut(u8_file.clone(), 1)),
        ("u8 huge count", with_word(u8_file.clone(), 0x28, 0xFFFF_FFFF)),
        ("u8 folder loop", with_word(u8_file, 0x34, 0)),
        ("u8 too deep", u8_archive(&[(&nested(33), b"")])),
        ("sarc cut", cut(sarc_file.clone(), 100)),
        ("sarc byte order", with_word(sarc_file.clone(), 4, 0)),
        ("sarc backward member", with_word(sarc_file, 0x28, 0x9000)),
        ("bfres of a Switch", with_word(bfres_file.clone(), 8, 0x0300_0500)),
        ("bfres offset before start", with_word(bfres_file, 0x4C, 0xFFFF_0000)),
    ];
    assert!(files.iter().all(|(_, file)| is_archive(&file[..file.len().min(64)])));
    let errors = report(files.map(|(name, file)| (name, Archive::open(file))));
    insta::assert_snapshot!(errors);
}

#[test]
fn reading_and_replacing_name_the_cause() {
    let file = rarc(&[("one", &[1; 40]), ("two", &[2; 40]), ("three", b"")]);
    let replace = |file: &[u8], changes: &[(usize, &[u8])]| Archive::open(file)?.replace(changes);
    let shared = with_word(file.clone(), entry(&file, 1, 8), 32);
    let in_tables = with_word(u8_archive(&[("one", b"")]), 0x30, 0);
    let over_tables = with_word(u8_archive(&[("one", b"1"), ("two", &[2; 64])]), 0x3C, 0);
    let packed = rarc_with_flags(&[("room0.dzs", &[1; 40], MRAM | YAZ0)]);
    let packed = with_word(packed.clone(), entry(&packed, 0, 12), 18);
    let errors = report([
        ("no such member", replace(&file, &[(3, b"x")])),
        ("twice", replace(&file, &[(0, b"x"), (0, b"y")])),
        ("overlaps the next", replace(&shared, &[(0, b"x")])),
        ("overlaps the one before", replace(&shared, &[(1, b"x")])),
        ("overlaps the tables", replace(&in_tables, &[(0, b"x")])),
        ("another overlaps the tables", replace(&over_tables, &[(0, b"xy")])),
        ("too large", replace(&file, &[(0, &vec![0; (256 << 20) + 1])])),
        ("member cut", Archive::open(&packed).unwrap().read(0).map(Vec::from)),
        ("not compressed", decompress(&file)),
    ]);
    insta::assert_snapshot!(errors);
    assert_eq!(read_rarc(&replace(&shared, &[(2, b"x")]).unwrap())[2].1, b"x");
}

#[test]
fn folders_may_nest_up_to_the_limit() {
    for build in [rarc, u8_archive] {
        let archive = Archive::open(build(&[(&nested(32), b"")])).unwrap();
        assert_eq!(archive.members()[0], nested(32));
    }
}

#[test]
fn every_cut_of_a_stream_is_refused() {
    let data = Noise(1).model(700);
    let bare_yaz0 = crunch64::yaz0::compress(&data).unwrap().into_vec();
    for stream in [bare_yaz0, yay0(&data), lz11(&data)] {
        for len in 0..stream.len() {
            assert!(decompress(&stream[..len]).is_err(), "{len} of {}", stream.len());
        }
    }
}

fn samples() -> Vec<Vec<u8>> {
    let plain = rarc_with_flags(&[("a/1", &[1; 40], MRAM | YAZ0), ("2", &[2; 9], ARAM | YAY0)]);
    let long = u8_archive(&[("a", b"first"), ("b", &Noise(1).rows(7000))]);
    let mut files = vec![yaz0(&long), foreign_lz11(&long), yay0(&plain), yaz0(&plain), plain];
    files.extend([rarc, u8_archive, bfres].map(|build| build(&MEMBERS)));
    files.push(sarc_with(&MEMBERS, true, 4));
    files
}

proptest! {
    #![proptest_config(seeded(4000))]

    #[test]
    fn damage_is_refused_or_edited_faithfully(
        mut file in proptest::sample::select(samples()),
        pokes in vec((any::<Index>(), prop_oneof![any::<u8>(), Just(0), 0..8_u8]), 1..4),
        (target, len) in (any::<Index>(), 0..80_usize),
    ) {
        for (at, byte) in pokes {
            *at.get_mut(&mut file) = byte;
        }
        let Ok(archive) = Archive::open(&file) else { return Ok(()) };
        let count = archive.members().len();
        let (target, data) = (target.index(count.max(1)), vec![9; len]);
        let Ok(edited) = archive.replace(&[(target, &data)]) else { return Ok(()) };
        let edited = Archive::open(edited).unwrap();
        prop_assert_eq!(edited.members(), archive.members());
        for index in 0..count {
            let expected = if index == target { Some((&data).into()) } else { archive.read(index).ok() };
            prop_assert_eq!(edited.read(index).ok(), expected);
        }
    }
}
