//! The words, numbers, strings and comments of RON and JSON.

use nom::{
    IResult, Parser,
    branch::alt,
    bytes::complete::{tag, take_till, take_until, take_while, take_while1},
    character::complete::{char, one_of},
    combinator::{opt, recognize},
    sequence::preceded,
};

use crate::{Value, value::Scalar};

type Token<'a, T = &'a [u8]> = IResult<&'a [u8], T, ()>;

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// A name or a keyword.
#[inline]
pub(super) fn word(input: &[u8]) -> Token<'_> {
    take_while1(is_word)(input)
}

/// All that looks like one number, so that `12ab` is refused whole.
#[inline]
pub(super) fn number(input: &[u8]) -> Token<'_> {
    recognize((
        opt(one_of("+-")),
        take_while1(|byte| is_word(byte) || matches!(byte, b'.' | b'+' | b'-')),
    ))
    .parse(input)
}

/// The inside of a string that has no escapes.
#[inline]
pub(super) fn plain_string(input: &[u8]) -> Token<'_> {
    let (rest, inside) =
        preceded(char('"'), take_till(|byte| matches!(byte, b'"' | b'\\' | b'\n'))).parse(input)?;
    Ok((char('"')(rest)?.0, inside))
}

/// A string of any form, with its prefix and quotes. Only a raw one can span lines.
pub(super) fn string(input: &[u8]) -> Token<'_> {
    recognize(preceded(opt(char('b')), alt((raw_string, escaped_string)))).parse(input)
}

/// Whether a string of any form starts here.
pub(super) fn opens_string(input: &[u8]) -> bool {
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

/// One comment. Block comments nest.
pub(super) fn comment(input: &[u8]) -> Token<'_, ()> {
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

/// A number or a name spelt as dumps spell it, with `,` or a closing bracket right after it, and its length.
/// This reads the bulk of a text in one pass; all other spellings are left to the general rules.
#[inline(always)]
pub(super) fn plain_scalar(text: &str, start: usize) -> Option<(Scalar<'_>, usize)> {
    let input = text.as_bytes();
    let (scalar, end) = match *input.get(start..)? {
        [b'0', b'x', ..] => {
            digits::<16>(input, start + 2).map(|(number, end)| (Scalar::Int(number), end))?
        }
        [first @ (b'0'..=b'9' | b'-'), ..] => {
            let sign = if first == b'-' { -1 } else { 1 };
            let (number, end) = digits::<10>(input, if sign < 0 { start + 1 } else { start })?;
            match input[end..] {
                [b'.', b'0', b',' | b')', ..] => {
                    (Scalar::Float(number as f32 * sign as f32), end + 2)
                }
                [b'.', ..] => {
                    let (fraction, after) = digits::<10>(input, end + 1)?;
                    (
                        Scalar::Float(decimal(number, fraction, after - end - 1)? * sign as f32),
                        after,
                    )
                }
                _ if number == 0 && sign < 0 => return None,
                _ => (Scalar::Int(number * sign), end),
            }
        }
        [b'N', b'o', b'n', b'e', b',' | b')', ..] => (Scalar::None, start + 4),
        _ => {
            let end = start + word(&input[start..]).ok()?.1.len();
            (keyword(&text[start..end]), end)
        }
    };
    matches!(input.get(end), Some(b',' | b')' | b']')).then_some((scalar, end - start))
}

/// The float nearest to `whole.fraction`, if one division settles it.
#[inline(always)]
fn decimal(whole: i64, fraction: i64, places: usize) -> Option<f32> {
    const SCALES: [i32; 10] =
        [1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000, 1_000_000_000];
    const EXACT_IN_F64: i64 = 1 << 53;
    /// The bits that an `f64` has beyond those of an `f32`.
    const EXTRA_BITS: u64 = (1 << 29) - 1;
    let scale = *SCALES.get(places)?;
    let scaled =
        whole.checked_mul(scale.into()).filter(|scaled| *scaled < EXACT_IN_F64 / 2)? + fraction;
    let rounded = scaled as f64 / f64::from(scale);
    // Rounding twice goes wrong only when the first lands halfway between two `f32`s.
    if rounded.to_bits() & EXTRA_BITS == EXTRA_BITS / 2 + 1 { None } else { Some(rounded as f32) }
}

/// The number at `start`, if it has a few digits, and its end.
#[inline(always)]
fn digits<const RADIX: u32>(input: &[u8], start: usize) -> Option<(i64, usize)> {
    const MOST: usize = 15;
    let (mut number, mut end) = (0_i64, start);
    for &byte in input.get(start..)? {
        let digit = match byte {
            b'0'..=b'9' => byte - b'0',
            b'A'..=b'F' if RADIX == 16 => byte - b'A' + 10,
            _ => break,
        };
        number = number.wrapping_mul(RADIX.into()).wrapping_add(digit.into());
        end += 1;
    }
    (1..=MOST).contains(&(end - start)).then_some((number, end))
}

/// The value of a token that [`word`] took.
pub(super) fn keyword(word: &str) -> Scalar<'_> {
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
pub(super) fn number_value(token: &str) -> Result<Value<'static>, &'static str> {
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
