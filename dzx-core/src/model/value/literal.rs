//! How a value is spelt in RON.
//!
//! Text is built as bytes. A short piece is appended as a whole block that is then cut to length,
//! because a copy of fixed size needs neither a call nor a branch.

use std::io::Write;

use super::{Scalar, Value};

/// `value` in RON; a whole number in hex with at least `hex_digits` digits, if that is given.
pub(crate) fn spell(value: &Value, hex_digits: Option<u8>) -> String {
    let mut out = Vec::new();
    write_ron(&mut out, value, hex_digits);
    finish(out)
}

/// What was appended, which is whole characters.
pub(crate) fn finish(out: Vec<u8>) -> String {
    String::from_utf8(out).unwrap_or_default()
}

/// Appends the first `len` bytes of `block`.
#[inline(always)]
pub(crate) fn write_block<const N: usize>(out: &mut Vec<u8>, block: [u8; N], len: usize) {
    out.extend_from_slice(&block);
    out.truncate(out.len() - N + len);
}

/// Appends what [`spell`] gives.
pub(crate) fn write_ron(out: &mut Vec<u8>, value: &Value, hex_digits: Option<u8>) {
    match *value {
        Value::Text(ref text) if text.bytes().all(needs_no_escape) => {
            write_quoted(out, text.as_bytes())
        }
        Value::Text(ref text) => _ = write!(out, "{text:?}"),
        Value::Bytes(ref bytes) => _ = write!(out, "b\"{}\"", bytes.escape_ascii()),
        Value::Tuple(ref parts) => {
            out.push(b'(');
            for (index, part) in parts.iter().enumerate() {
                out.extend_from_slice(if index == 0 { b"" } else { b", " });
                write_ron(out, part, hex_digits);
            }
            out.push(b')');
        }
        _ => value.scalar().into_iter().for_each(|scalar| write_scalar(out, scalar, hex_digits)),
    }
}

/// Rewrites the characters from `start` on that are not ASCII as the escapes of a string, so that
/// the text survives a pipe through any console code page.
#[inline]
pub(crate) fn escape_non_ascii(out: &mut Vec<u8>, start: usize, json: bool) {
    if out[start..].is_ascii() {
        return;
    }
    for letter in finish(out.split_off(start)).chars() {
        if letter.is_ascii() {
            out.push(letter as u8);
        } else if json {
            for unit in letter.encode_utf16(&mut [0; 2]) {
                _ = write!(out, "\\u{unit:04x}");
            }
        } else {
            _ = write!(out, "{}", letter.escape_unicode());
        }
    }
}

/// `text` after [`escape_non_ascii`], for RON.
pub(crate) fn ascii(text: String) -> String {
    let mut out = text.into_bytes();
    escape_non_ascii(&mut out, 0, false);
    finish(out)
}

/// As [`write_ron`], for a value that owns nothing.
#[inline(always)]
pub(crate) fn write_scalar(out: &mut Vec<u8>, scalar: Scalar, hex_digits: Option<u8>) {
    match scalar {
        Scalar::None => out.extend_from_slice(b"None"),
        Scalar::Bool(true) => out.extend_from_slice(b"true"),
        Scalar::Bool(false) => out.extend_from_slice(b"false"),
        Scalar::Int(number) => match (hex_digits, u32::try_from(number)) {
            (Some(digits), Ok(number)) => write_hex(out, number, digits),
            _ => write_decimal(out, number),
        },
        Scalar::Float(number) => write_float(out, number),
        Scalar::Degrees(angle) => _ = write!(out, "Deg({angle:?})"),
        Scalar::Name(name) => out.extend_from_slice(name.as_bytes()),
    }
}

/// Appends a string whose every letter [`needs_no_escape`].
#[inline]
pub(crate) fn write_quoted(out: &mut Vec<u8>, letters: &[u8]) {
    out.push(b'"');
    out.extend_from_slice(letters);
    out.push(b'"');
}

/// Whether a byte is a letter that stands for itself in RON, JSON and Shift-JIS alike.
#[inline]
pub(crate) fn needs_no_escape(byte: u8) -> bool {
    matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\'
}

#[inline(always)]
pub(crate) fn write_decimal(out: &mut Vec<u8>, number: i64) {
    /// The digits of each byte, and in the last place how many they are. Most numbers are bytes.
    const BYTES: [[u8; 4]; 256] = {
        let (mut bytes, mut byte) = ([[0; 4]; 256], 0);
        while byte < 256 {
            let [a, b, c] = [byte / 100, byte / 10 % 10, byte % 10];
            let [a, b, c] = [b'0' + a as u8, b'0' + b as u8, b'0' + c as u8];
            bytes[byte] = match byte {
                0..10 => [c, 0, 0, 1],
                10..100 => [b, c, 0, 2],
                _ => [a, b, c, 3],
            };
            byte += 1;
        }
        bytes
    };
    match u8::try_from(number).map(|byte| BYTES[usize::from(byte)]) {
        Ok(block) => write_block(out, block, usize::from(block[3] & 3)),
        _ => write_long_decimal(out, number),
    }
}

fn write_long_decimal(out: &mut Vec<u8>, number: i64) {
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

#[inline(always)]
fn write_hex(out: &mut Vec<u8>, number: u32, least_digits: u8) {
    const EACH_BYTE: u64 = u64::MAX / 0xFF;
    let digits = (32 - number.leading_zeros()).div_ceil(4).max(least_digits.into()).clamp(1, 8);
    // Each digit moves to a byte of its own, and all eight become letters at once.
    let mut spread = u64::from(number << (32 - 4 * digits));
    spread = (spread | spread << 16) & 0x0000_FFFF_0000_FFFF;
    spread = (spread | spread << 8) & 0x00FF_00FF_00FF_00FF;
    spread = (spread | spread << 4) & (0x0F * EACH_BYTE);
    let past_nine = (spread + 6 * EACH_BYTE) >> 4 & EACH_BYTE;
    let letters = spread + u64::from(b'0') * EACH_BYTE + u64::from(b'A' - b'9' - 1) * past_nine;
    let mut block = *b"0x00000000";
    block[2..].copy_from_slice(&letters.to_be_bytes());
    write_block(out, block, 2 + digits as usize);
}

fn write_float(out: &mut Vec<u8>, number: f32) {
    // Most floats in a layout are whole, and printing an integer is several times cheaper.
    let whole = number as i32;
    if (whole as f32).to_bits() == number.to_bits() && whole.unsigned_abs() < 1 << 24 {
        write_decimal(out, whole.into());
        out.extend_from_slice(b".0");
    } else if (1e-3..1e7).contains(&number.abs()) {
        // As short as `{:?}`, and much quicker. Outside this range they differ over exponents.
        out.extend_from_slice(zmij::Buffer::new().format_finite(number).as_bytes());
    } else if number.is_nan() {
        out.extend_from_slice(b"Bits(");
        write_hex(out, number.to_bits(), 8);
        out.push(b')');
    } else {
        _ = write!(out, "{number:?}");
    }
}
