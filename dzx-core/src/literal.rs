//! How a value is spelt in RON.

use std::fmt::Write;

use crate::{Value, value::Scalar};

/// Appends `scalar`; a whole number in hex with at least `hex_digits` digits, if that is given.
#[inline(always)]
pub(crate) fn write_scalar(out: &mut String, scalar: Scalar, hex_digits: Option<u8>) {
    match scalar {
        Scalar::None => out.push_str("None"),
        Scalar::Bool(true) => out.push_str("true"),
        Scalar::Bool(false) => out.push_str("false"),
        Scalar::Int(number) => match (hex_digits, u32::try_from(number)) {
            (Some(digits), Ok(number)) => write_hex(out, number, digits),
            _ => write_decimal(out, number),
        },
        Scalar::Float(number) => write_float(out, number),
        Scalar::Degrees(angle) => _ = write!(out, "Deg({angle:?})"),
        Scalar::Name(name) => out.push_str(name),
    }
}

/// As [`write_scalar`], for any value.
pub(crate) fn write_ron(out: &mut String, value: &Value, hex_digits: Option<u8>) {
    match *value {
        Value::Text(ref text) if text.bytes().all(needs_no_escape) => {
            out.push('"');
            out.push_str(text);
            out.push('"');
        }
        Value::Text(ref text) => _ = write!(out, "{text:?}"),
        Value::Bytes(ref bytes) => _ = write!(out, "b\"{}\"", bytes.escape_ascii()),
        Value::Tuple(ref parts) => {
            out.push('(');
            for (index, part) in parts.iter().enumerate() {
                out.push_str(if index == 0 { "" } else { ", " });
                write_ron(out, part, hex_digits);
            }
            out.push(')');
        }
        _ => value.scalar().into_iter().for_each(|scalar| write_scalar(out, scalar, hex_digits)),
    }
}

fn needs_no_escape(byte: u8) -> bool {
    matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\'
}

#[inline]
fn write_decimal(out: &mut String, number: i64) {
    let digit = |number: u8| char::from(b'0' + number % 10);
    // Most numbers are bytes, whose few digits cost less to push than to copy.
    match u8::try_from(number) {
        Ok(byte) => {
            if byte >= 100 {
                out.push(digit(byte / 100));
            }
            if byte >= 10 {
                out.push(digit(byte / 10));
            }
            out.push(digit(byte));
        }
        _ => out.push_str(itoa::Buffer::new().format(number)),
    }
}

#[inline]
fn write_hex(out: &mut String, number: u32, least_digits: u8) {
    let digits = (32 - number.leading_zeros()).div_ceil(4).max(least_digits.into());
    out.push_str("0x");
    for digit in (0..digits).rev() {
        out.push(char::from(b"0123456789ABCDEF"[(number >> (4 * digit)) as usize & 15] & 0x7F));
    }
}

fn write_float(out: &mut String, number: f32) {
    // Most floats in a layout are whole, and printing an integer is several times cheaper.
    let whole = number as i32;
    if (whole as f32).to_bits() == number.to_bits() && whole.unsigned_abs() < 1 << 24 {
        write_decimal(out, whole.into());
        out.push_str(".0");
    } else if (1e-3..1e7).contains(&number.abs()) {
        // As short as `{:?}`, and much quicker. Outside this range they differ over exponents.
        out.push_str(zmij::Buffer::new().format_finite(number));
    } else if number.is_nan() {
        out.push_str("Bits(");
        write_hex(out, number.to_bits(), 8);
        out.push(')');
    } else {
        _ = write!(out, "{number:?}");
    }
}
