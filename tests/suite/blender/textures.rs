//! Each of the GameCube's texture formats, against pixels that were worked out by hand.

use super::{backdrop_of, drawn, image};
use crate::build::model::{Model, bti};

/// The pixels of a texture of 8 by 8, whose data starts with these bytes and goes on with zeros.
fn pixels(format: u8, start: &[u8]) -> Vec<[u8; 4]> {
    let data = [start, &[0; 256]].concat();
    let texture = Some(bti(format, [8, 8], &data, &[0x0000, 0xFC00, 0x30F0]));
    image(&drawn(Model { texture, ..Model::default() })).1
}

#[test]
fn every_format_gives_its_first_two_pixels() {
    let (red, thin_green) = ([255, 0, 0, 255], [0, 255, 0, 109]);
    let rgba8 = [&[1, 2, 5, 6][..], &[0; 28], &[3, 4, 7, 8]].concat();
    let cases: [(u8, &[u8], _); 10] = [
        (0, &[0x3F], [[0x33; 4], [0xFF; 4]]),
        (1, &[7, 200], [[7; 4], [200; 4]]),
        (2, &[0x1E, 0xF2], [[0xEE, 0xEE, 0xEE, 0x11], [0x22, 0x22, 0x22, 0xFF]]),
        (3, &[9, 80, 255, 1], [[80, 80, 80, 9], [1, 1, 1, 255]]),
        (4, &[0xF8, 0x00, 0x04, 0x10], [red, [0, 130, 132, 255]]),
        (5, &[0xFC, 0x00, 0x30, 0xF0], [red, thin_green]),
        (6, &rgba8, [[2, 3, 4, 1], [6, 7, 8, 5]]),
        (8, &[0x12], [red, thin_green]),
        (9, &[1, 2], [red, thin_green]),
        (10, &[0xC0, 1, 0, 2], [red, thin_green]),
    ];
    for (format, data, expected) in cases {
        assert_eq!(pixels(format, data)[..2], expected, "format {format}");
    }
}

#[test]
fn compressed_tiles_mix_in_eighths_and_can_be_clear() {
    let opaque = [0xF8, 0x00, 0x00, 0x1F, 0b00_01_10_11, 0, 0, 0];
    let clear = [0x00, 0x1F, 0xF8, 0x00, 0b10_11_00_00, 0, 0, 0];
    let green = [0x07, 0xE0, 0, 0, 0, 0, 0, 0];
    let pixels = pixels(14, &[opaque, clear, green].concat());
    let first = [[255, 0, 0, 255], [0, 0, 255, 255], [159, 0, 95, 255], [95, 0, 159, 255]];
    assert_eq!(pixels[..4], first);
    assert_eq!(pixels[4..6], [[127, 0, 127, 255], [127, 0, 127, 0]]);
    assert_eq!(pixels[4 * 8], [0, 255, 0, 255]);
}

#[test]
fn tiles_run_in_rows_and_are_cut_at_the_edges() {
    let texture = Some(bti(1, [10, 5], &Vec::from_iter(0..128), &[]));
    let (width, pixels) = image(&drawn(Model { texture, ..Model::default() }));
    let row = |y: usize| Vec::from_iter(pixels[width * y..][..width].iter().map(|it| it[0]));
    assert_eq!(pixels.len(), 50);
    assert_eq!(row(1), [8, 9, 10, 11, 12, 13, 14, 15, 40, 41]);
    assert_eq!(row(4), [64, 65, 66, 67, 68, 69, 70, 71, 96, 97]);
}

#[test]
fn a_damaged_texture_is_refused_with_its_cause() {
    for (texture, cause) in [
        (bti(7, [4, 4], &[0; 64], &[]), "texture moss has the unknown format 7"),
        (bti(4, [0, 4], &[], &[]), "texture moss is 0 by 4 pixels"),
        (bti(4, [60_000, 60_000], &[], &[]), "texture moss is 60000 by 60000 pixels"),
        (bti(4, [64, 64], &[0; 32], &[]), "it needs 8192 bytes at 0xb4 of TEX1"),
    ] {
        let model = Model { texture: Some(texture), ..Model::default() };
        let error = backdrop_of(&model.file()).err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
