//! Decoding, and the conventions around a stream's tokens.

use dzx_core::container::decompress;

use super::replaced;
use crate::build::archive::*;

fn archive(data: &[u8]) -> Vec<u8> {
    u8_archive(&[("a", data)])
}

#[test]
fn streams_of_other_encoders_decode() {
    let mut noise = Noise(1);
    let mut samples = vec![noise.model(20_000), noise.rows(20_000), vec![0; 140_000]];
    samples.extend((1..40).map(|period| noise.bytes(period).repeat(400 / period)));
    samples.extend((1..=64).map(|len| noise.bytes(len)));
    for data in samples {
        for encode in [yaz0, yay0, foreign_lz11, lz11] {
            assert!(decompress(&encode(&data)).unwrap() == data, "{} bytes", data.len());
        }
    }
    assert_eq!(decompress(&yaz0(b"")).unwrap(), b"");
}

#[test]
fn each_form_of_lz11_copy_decodes() {
    // Two literals, then copies of 4, 0x14 and 0x222 bytes from two back.
    let stream = b"\x11\x3C\x02\0\x38ab\x30\x01\x00\x30\x01\x10\x11\x10\x01";
    assert_eq!(decompress(stream).unwrap(), b"ab".repeat(0x23C / 2));
}

#[test]
fn the_spare_flag_byte_follows_only_a_full_last_group() {
    let bytes = Noise(2).bytes(64);
    let bare = |len| crunch64::yaz0::compress(&archive(&bytes[..len])).unwrap().into_vec();
    let nintendo = |len| yaz0(&archive(&bytes[..len]));
    let full: Vec<_> = (0..=64).filter(|&len| bare(len) != nintendo(len)).collect();
    assert!(full.len() >= 6);
    for len in 0..=64 {
        for start in [full[1], full[1] + 1] {
            assert_eq!(replaced(&nintendo(start), "a", &bytes[..len]), nintendo(len));
        }
        assert_eq!(replaced(&bare(full[1]), "a", &bytes[..len]), bare(len));
    }
}

#[test]
fn padding_is_kept_and_survives_an_undo() {
    type Encode = fn(&[u8]) -> Vec<u8>;
    let bytes = Noise(3).bytes(100);
    let cases: [(Encode, _, _); 3] = [(yaz0, 32, 0), (yaz0, 32, 0xFF), (lz11, 4, 0)];
    for (encode, multiple, fill) in cases {
        let stream = |len| encode(&archive(&bytes[..len]));
        let start = (0..).find(|&len| stream(len).len() % 32 == 9).unwrap();
        let mut original = stream(start);
        original.resize(original.len().next_multiple_of(multiple), fill);
        for len in 0..100 {
            let edited = replaced(&original, "a", &bytes[..len]);
            let padding = edited.strip_prefix(&stream(len)[..]).unwrap();
            assert!(edited.len().is_multiple_of(multiple) && padding.len() <= 32);
            assert!(padding.iter().all(|&byte| byte == fill));
            assert_eq!(replaced(&edited, "a", &bytes[..start]), original);
        }
    }
}

#[test]
fn header_fields_and_trailing_bytes_are_kept() {
    let bytes = Noise(4).bytes(40);
    let file = |len| {
        let mut stream = yaz0(&archive(&bytes[..len]));
        stream[8..16].copy_from_slice(b"\0\0\x20\0mark");
        [stream, b"saved by some editor".to_vec()].concat()
    };
    for len in 0..40 {
        assert_eq!(replaced(&file(len), "a", &bytes[..39 - len]), file(39 - len));
    }
}

#[test]
fn lz11_keeps_its_long_header() {
    let long = |data: &[u8]| {
        let stream = lz11(&archive(data));
        [&[0x11, 0, 0, 0], &stream[1..4], &[0], &stream[4..]].concat()
    };
    assert_eq!(replaced(&long(b"old"), "a", b"longer"), long(b"longer"));
}

/// A scan decodes only what each member depends on.
#[test]
fn members_read_alone_equal_those_of_a_whole_decoding() {
    use crate::build::archive::{Noise, lz11, rarc, u8_archive, yaz0};
    for seed in 0..6 {
        let random = &mut Noise(seed);
        let mut members: Vec<(String, Vec<u8>)> = Vec::new();
        for index in 0..12 {
            let len = [0, 1, 300, 5_000, 30_000][random.below(5)];
            // Each repeats the end of the one before, so that copies lead a long way back.
            let echo = members.last().map_or(&[][..], |it| &it.1[it.1.len().saturating_sub(900)..]);
            let bytes = [echo, &vec![7; random.below(700)], &random.model(len)].concat();
            members.push((format!("{index:02}.{}", ["dzr", "bin"][random.below(2)]), bytes));
        }
        let all: Vec<_> = members.iter().map(|(name, bytes)| (&**name, &bytes[..])).collect();
        let nested =
            u8_archive(&[("a.bin", &random.model(20_000)), ("inner.arc", &u8_archive(&all))]);
        let wanted = all.iter().filter(|it| it.0.ends_with("dzr")).map(|it| it.1.to_vec());
        let wanted: Vec<_> = wanted.collect();
        for file in [yaz0(&rarc(&all)), lz11(&nested), rarc(&all)] {
            let project = dzx_core::Project::from_bytes("a.arc", file, Default::default());
            let found = project.scan(|found| Ok(found.bytes().to_vec()));
            assert!(found.into_iter().map(Result::unwrap).eq(wanted.clone()), "seed {seed}");
        }
    }
}
