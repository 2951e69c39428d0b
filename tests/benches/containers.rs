//! Decoding a compressed room archive and editing one member, beside crunch64.
//!
//! The archive is generated, unless `DZX_BENCH_ARCHIVE` names a Yaz0 RARC with a `dzr/room.dzr`.

use std::{hint::black_box, sync::LazyLock};

use dzx_core::container::{Archive, decompress};

use crate::build::archive::{Noise, expanded, lz11, rarc, yaz0};

const ROOM: &str = "dzr/room.dzr";

struct Input {
    plain: Vec<u8>,
    yaz0: Vec<u8>,
    lz11: Vec<u8>,
}

static INPUT: LazyLock<Input> = LazyLock::new(|| {
    let yaz0 = match std::env::var_os("DZX_BENCH_ARCHIVE") {
        Some(path) => std::fs::read(path).unwrap(),
        None => yaz0(&rarc(&[
            ("bdl/model.bdl", &Noise(1).model(500_000)),
            (ROOM, &Noise(2).rows(20_000)),
            ("dzb/room.dzb", &Noise(3).model(200_000)),
        ])),
    };
    let plain = expanded(&yaz0);
    Input { lz11: lz11(&plain), plain, yaz0 }
});

/// Inserts an entry's worth of bytes in the middle of the room.
fn edit(file: &[u8]) -> Vec<u8> {
    let archive = Archive::open(black_box(file)).unwrap();
    let index = archive.members().iter().position(|member| member == ROOM).unwrap();
    let room = archive.read(index).unwrap();
    let (before, after) = room.split_at(room.len() / 2);
    archive.replace(&[(index, &[before, &Noise(4).bytes(32), after].concat())]).unwrap()
}

mod decode {
    use super::*;

    #[divan::bench]
    fn yaz0(bencher: divan::Bencher) {
        let input = &*INPUT;
        bencher.bench(|| decompress(black_box(&input.yaz0)).unwrap());
    }

    #[divan::bench]
    fn yaz0_crunch64(bencher: divan::Bencher) {
        let input = &*INPUT;
        bencher.bench(|| crunch64::yaz0::decompress(black_box(&input.yaz0)).unwrap());
    }

    #[divan::bench]
    fn lz11(bencher: divan::Bencher) {
        let input = &*INPUT;
        bencher.bench(|| decompress(black_box(&input.lz11)).unwrap());
    }

    #[divan::bench]
    fn lz11_nlzss11(bencher: divan::Bencher) {
        let input = &*INPUT;
        bencher.bench(|| nlzss11::decompress(black_box(&input.lz11)).unwrap());
    }
}

mod edit {
    use super::*;

    #[divan::bench]
    fn uncompressed(bencher: divan::Bencher) {
        let input = &*INPUT;
        bencher.bench(|| edit(&input.plain));
    }

    #[divan::bench]
    fn yaz0(bencher: divan::Bencher) {
        let input = &*INPUT;
        bencher.bench(|| edit(&input.yaz0));
    }

    #[divan::bench]
    fn yaz0_crunch64(bencher: divan::Bencher) {
        let theirs = || {
            let plain = crunch64::yaz0::decompress(black_box(&INPUT.yaz0)).unwrap();
            crunch64::yaz0::compress(&edit(&plain)).unwrap()
        };
        assert!(edit(&INPUT.yaz0).starts_with(&theirs()), "the two edits differ");
        bencher.bench(theirs);
    }

    #[divan::bench]
    fn lz11(bencher: divan::Bencher) {
        let input = &*INPUT;
        bencher.bench(|| edit(&input.lz11));
    }
}
