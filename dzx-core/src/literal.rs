//! How a value is spelt in RON.

use std::fmt::Write;

use crate::Value;

/// Appends `value`; whole numbers in hex with at least `hex_digits` digits, if that is given.
pub(crate) fn write_ron(out: &mut String, value: &Value, hex_digits: Option<u8>) {
    match *value {
        Value::None => out.push_str("None"),
        Value::Bool(bit) => out.push_str(if bit { "true" } else { "false" }),
        Value::Int(number) => match (hex_digits, u32::try_from(number)) {
            (Some(digits), Ok(number)) => write_hex(out, number, digits),
            _ => out.push_str(itoa::Buffer::new().format(number)),
        },
        Value::Float(number) if number.is_nan() => {
            out.push_str("Bits(");
            write_hex(out, number.to_bits(), 8);
            out.push(')');
        }
        Value::Float(number) => write_float(out, number),
        Value::Degrees(angle) => _ = write!(out, "Deg({angle:?})"),
        Value::Name(ref name) => out.push_str(name),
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
    }
}

fn needs_no_escape(byte: u8) -> bool {
    matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\'
}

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
        out.push_str(itoa::Buffer::new().format(whole));
        out.push_str(".0");
    } else {
        _ = write!(out, "{number:?}");
    }
}
