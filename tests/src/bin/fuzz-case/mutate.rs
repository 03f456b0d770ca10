//! Small damage to a text. Most of it respects tokens, so that it gets past the lexer.

use std::ops::Range;

use fastrand::Rng;

const MOST_EDITS: usize = 3;
/// How often a stretch is repeated to make something deep or long.
const REPEATS: usize = 5_000;

/// Numbers at the edges of the types that a parser might keep them in.
const NUMBERS: &[&str] = &[
    "0",
    "-1",
    "255",
    "65536",
    "2147483647",
    "2147483648",
    "4294967295",
    "4294967296",
    "9223372036854775807",
    "-9223372036854775808",
    "18446744073709551615",
    "340282366920938463463374607431768211456",
    "1e999",
    "0.5",
];
/// What opens something that must be closed, or is not expected anywhere.
const ODDITIES: &[&str] = &[
    "(", "[", "{", "\"", "'", "/*", "\\", "#", "@", "\0", "\r", "\t", "\n", "é", "\u{2028}", "🦀",
];

/// `text` after a few edits.
pub(crate) fn mutate(text: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut text = text.to_vec();
    for _ in 0..random.usize(1..=MOST_EDITS) {
        if let Some((place, replacement)) = edit(&text, random) {
            text.splice(place, replacement);
        }
    }
    text
}

/// A stretch of `text`, and what is to take its place.
fn edit(text: &[u8], random: &mut Rng) -> Option<(Range<usize>, Vec<u8>)> {
    let tokens = stretches(text, |a, b| is_in_word(a) && is_in_word(b));
    let tokens = filtered(&tokens, |token| !text[token.start].is_ascii_whitespace());
    let lines = stretches(text, |a, _| a != b'\n');
    let (token, line) = (random.choice(&tokens)?.clone(), random.choice(&lines)?.clone());
    let mut one_of = |places: &[Range<usize>]| Some(text[random.choice(places)?.clone()].to_vec());
    let class =
        |token: &Range<usize>| (is_in_word(text[token.start]), text[token.start].is_ascii_digit());
    let similar = one_of(&filtered(&tokens, |other| class(other) == class(&token)))?;
    let (other_token, other_line) = (one_of(&tokens)?, one_of(&lines)?);

    Some(match random.u8(..16) {
        0..4 => (token, similar),
        4..7 => {
            let number = random.choice(filtered(&tokens, |token| class(token).1))?;
            (number, random.choice(NUMBERS)?.as_bytes().into())
        }
        7 => (token, Vec::new()),
        8 => (token.start..token.start, other_token),
        9 => (token.start..token.start, random.choice(ODDITIES)?.as_bytes().into()),
        10 => (token, vec![random.u8(..)]),
        11 => (line, Vec::new()),
        12 | 13 => (line.start..line.start, other_line),
        14 => (token.end..text.len(), Vec::new()),
        _ => {
            let following = tokens.iter().filter(|later| later.start >= token.start);
            let end = following.take(random.usize(1..=4)).last()?.end;
            (token.start..token.start, text[token.start..end].repeat(REPEATS))
        }
    })
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// `text`, cut between any two bytes that `joins` does not hold of.
fn stretches(text: &[u8], joins: impl Fn(u8, u8) -> bool) -> Vec<Range<usize>> {
    let mut end = 0;
    let place = |chunk: &[u8]| {
        end += chunk.len();
        end - chunk.len()..end
    };
    text.chunk_by(|&a, &b| joins(a, b)).map(place).collect()
}

fn filtered(places: &[Range<usize>], keep: impl Fn(&Range<usize>) -> bool) -> Vec<Range<usize>> {
    places.iter().filter(|place| keep(place)).cloned().collect()
}
