//! The words, numbers, strings and comments of RON and JSON.

use nom::{
    IResult, Parser,
    branch::alt,
    bytes::complete::{tag, take_till, take_until, take_while, take_while1},
    character::complete::{char, one_of},
    combinator::{opt, recognize},
    sequence::preceded,
};

use crate::{Value, model::value::Scalar};

type Token<'a, T = &'a [u8]> = IResult<&'a [u8], T, ()>;

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// A name or a keyword.
#[inline]
pub(crate) fn word(input: &[u8]) -> Token<'_> {
    take_while1(is_word)(input)
}

/// All that looks like one number, so that `12ab` is refused whole.
#[inline]
pub(crate) fn number(input: &[u8]) -> Token<'_> {
    recognize((
        opt(one_of("+-")),
        take_while1(|byte| is_word(byte) || matches!(byte, b'.' | b'+' | b'-')),
    ))
    .parse(input)
}

/// The inside of a string that has no escapes.
#[inline]
pub(crate) fn plain_string(input: &[u8]) -> Token<'_> {
    let (rest, inside) =
        preceded(char('"'), take_till(|byte| matches!(byte, b'"' | b'\\' | b'\n'))).parse(input)?;
    Ok((char('"')(rest)?.0, inside))
}

/// A string of any form, with its prefix and quotes. Only a raw one can span lines.
pub(crate) fn string(input: &[u8]) -> Token<'_> {
    recognize(preceded(opt(char('b')), alt((raw_string, escaped_string)))).parse(input)
}

/// Whether a string of any form starts here.
pub(crate) fn opens_string(input: &[u8]) -> bool {
    let raw = (char('r'), take_while(|byte| byte == b'#'));
    let opening: Token<_> = (opt(char('b')), opt(raw), char('"')).parse(input);
    opening.is_ok()
}

fn escaped_string(input: &[u8]) -> Token<'_, ()> {
    let mut rest = char('"')(input)?.0;
    loop {
        rest = take_till(|byte| matches!(byte, b'"' | b'\\' | b'\n'))(rest)?.0;
        match rest {
            [b'\\', _, after @ ..] => rest = after,
            _ => return Ok((char('"')(rest)?.0, ())),
        }
    }
}

fn raw_string(input: &[u8]) -> Token<'_, ()> {
    let (rest, (_, hashes, _)) =
        (char('r'), take_while(|byte| byte == b'#'), char('"')).parse(input)?;
    let end = [b"\"", hashes].concat();
    let (rest, _) = (take_until(&end[..]), tag(&end[..])).parse(rest)?;
    Ok((rest, ()))
}

/// How many bytes come before the next bracket, string or comment.
pub(crate) fn plain_run(input: &[u8]) -> usize {
    const STOPS: [bool; 256] = {
        let (mut stops, marks, mut next) = ([false; 256], b"()[]{}\"#/\0", 0);
        while next < marks.len() {
            stops[marks[next] as usize] = true;
            next += 1;
        }
        stops
    };
    let len = input.iter().position(|&byte| STOPS[usize::from(byte)]).unwrap_or(input.len());
    // The `r` of a raw string belongs to it.
    len - usize::from(input[..len].ends_with(b"r"))
}

/// One comment. Block comments nest.
#[inline]
pub(crate) fn comment(input: &[u8]) -> Token<'_, ()> {
    if let Some(line) = input.strip_prefix(b"//") {
        return Ok((&line[memchr::memchr2(b'\n', b'\r', line).unwrap_or(line.len())..], ()));
    }
    let (mut rest, mut depth) = (tag("/*")(input)?.0, 1_usize);
    while depth > 0 {
        (rest, depth) = match rest {
            [b'/', b'*', after @ ..] => (after, depth + 1),
            [b'*', b'/', after @ ..] => (after, depth - 1),
            [_, after @ ..] => (after, depth),
            [] => return Err(nom::Err::Error(())),
        };
    }
    Ok((rest, ()))
}

/// A number or a name spelt as dumps spell it, with `,` or a closing bracket right after it, and its end.
/// This reads the bulk of a text in one pass; all other spellings are left to the general rules.
#[inline(always)]
pub(crate) fn plain_scalar(text: &str, start: usize) -> Option<(Scalar<'_>, usize)> {
    // With so much ahead, no read needs a check of its own.
    let ahead: &[u8; 24] = text.as_bytes().get(start..)?.first_chunk()?;
    let (scalar, len) = match ahead {
        [b'0', b'x', digits @ ..] => {
            hex(digits).map(|(number, len)| (Scalar::Int(number), 2 + len))?
        }
        [b'0'..=b'9' | b'-', ..] => decimal(ahead)?,
        [b'N', b'o', b'n', b'e', b',' | b')', ..] => (Scalar::None, 4),
        _ => return plain_word(text, start),
    };
    ends_value(ahead.get(len)).then_some((scalar, start + len))
}

#[inline(always)]
fn ends_value(next: Option<&u8>) -> bool {
    matches!(next, Some(b',' | b')' | b']'))
}

#[inline(always)]
fn plain_word(text: &str, start: usize) -> Option<(Scalar<'_>, usize)> {
    let (rest, word) = word(&text.as_bytes()[start..]).ok()?;
    let end = start + word.len();
    ends_value(rest.first()).then(|| (keyword(&text[start..end]), end))
}

/// The number that up to eight hex digits make, and how many there are.
#[inline(always)]
fn hex(ahead: &[u8; 22]) -> Option<(i64, usize)> {
    const DIGITS: [u8; 256] = {
        let (mut digits, mut digit) = ([u8::MAX; 256], 0);
        while digit < 16 {
            digits[b"0123456789ABCDEF"[digit] as usize] = digit as u8;
            digit += 1;
        }
        digits
    };
    let (mut number, mut len) = (0, 0);
    while len < 8
        && let digit @ ..16 = DIGITS[usize::from(ahead[len])]
    {
        (number, len) = (number << 4 | i64::from(digit), len + 1);
    }
    (len > 0).then_some((number, len))
}

/// A whole number or a float, and its length.
#[inline(always)]
fn decimal(ahead: &[u8; 24]) -> Option<(Scalar<'static>, usize)> {
    let (sign, start) = if ahead[0] == b'-' { (-1, 1) } else { (1, 0) };
    let (whole, len) = digits(&ahead[start..])?;
    let end = start + len;
    if ahead[end] != b'.' {
        // `-0` is a float.
        return (whole != 0 || sign > 0).then_some((Scalar::Int(whole * sign), end));
    }
    let (fraction, places) = digits(&ahead[end + 1..])?;
    Some((Scalar::Float(nearest_float(whole, fraction, places)? * sign as f32), end + 1 + places))
}

/// The number that up to eight decimal digits make, and how many there are. All are read at once,
/// since a loop would mispredict the length of each coordinate.
#[inline(always)]
fn digits(ahead: &[u8]) -> Option<(i64, usize)> {
    const EACH_BYTE: u64 = u64::MAX / 0xFF;
    let values = u64::from_le_bytes(*ahead.first_chunk()?) ^ (u64::from(b'0') * EACH_BYTE);
    let past_nine = (values.wrapping_add(0x76 * EACH_BYTE) | values) & (0x80 * EACH_BYTE);
    let len = past_nine.trailing_zeros() / 8;
    let mut number = values.checked_shl(64 - 8 * len)?;
    number = (number.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
    number = (number.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
    Some(((number.wrapping_mul(10_000 << 32 | 1) >> 32) as i64, len as usize))
}

/// The float nearest to `whole.fraction`, if one division settles it.
#[inline(always)]
fn nearest_float(whole: i64, fraction: i64, places: usize) -> Option<f32> {
    const SCALES: [i64; 9] =
        [1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];
    const EXACT_IN_F64: i64 = 1 << 53;
    /// The bits that an `f64` has beyond those of an `f32`.
    const EXTRA_BITS: u64 = (1 << 29) - 1;
    let scale = *SCALES.get(places)?;
    let scaled = whole * scale + fraction;
    let rounded = scaled as f64 / scale as f64;
    // Rounding twice goes wrong only when the first lands halfway between two `f32`s.
    let is_halfway = rounded.to_bits() & EXTRA_BITS == EXTRA_BITS / 2 + 1;
    if is_halfway || scaled > EXACT_IN_F64 { None } else { Some(rounded as f32) }
}

/// The value of a token that [`word`] took.
pub(crate) fn keyword(word: &str) -> Scalar<'_> {
    let is = |keyword: &str| word.eq_ignore_ascii_case(keyword);
    match word {
        _ if is("None") || word == "null" => Scalar::None,
        _ if is("true") => Scalar::Bool(true),
        _ if is("false") => Scalar::Bool(false),
        "inf" => Scalar::Float(f32::INFINITY),
        "NaN" => Scalar::Float(f32::from_bits(0x7FC0_0000)),
        _ => Scalar::Name(word),
    }
}

/// The value of a token that [`number`] took.
pub(crate) fn number_value(token: &str) -> Result<Value<'static>, &'static str> {
    if token.as_bytes().contains(&b'_') {
        return number_value(&token.replace('_', ""));
    }
    let (negative, unsigned) = match token.as_bytes() {
        [sign @ (b'-' | b'+'), ..] => (*sign == b'-', &token[1..]),
        _ => (false, token),
    };
    let (radix, digits) = match unsigned.as_bytes() {
        [b'-' | b'+', ..] | [b'0', b'x' | b'X' | b'o' | b'O' | b'b' | b'B', b'-' | b'+', ..] => {
            return Err("is not a number");
        }
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        _ => (10, unsigned),
    };
    match i64::from_str_radix(digits, radix) {
        // JSON tools print the float -0.0 so.
        Ok(0) if negative => Ok(Value::Float(-0.0)),
        Ok(number) => Ok(Value::Int(if negative { -number } else { number })),
        // Straight to f32: by way of f64, a few values round twice.
        Err(_) => match token.parse::<f32>() {
            Ok(number) if number.is_finite() || unsigned == "inf" || unsigned == "NaN" => {
                Ok(Value::Float(number))
            }
            Ok(_) => Err("is too large for a 32-bit float"),
            Err(_) => Err("is not a number"),
        },
    }
}
