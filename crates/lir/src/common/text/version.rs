//! The line that says which version of the format a file is in.

use std::fmt::{self, Display};

use altitude_base::Diagnostic;

use super::Token;
use super::lexer::IR_TEXT;

/// Goes up when text that could be read would be read differently, or no longer. Every earlier
/// version stays readable, and a file without the line is in the first.
const VERSION: u32 = 1;

/// The first line of a file, and the blank one after it.
pub fn version_line() -> impl Display {
    fmt::from_fn(|f| writeln!(f, "version {VERSION}\n"))
}

/// Refuses a version that is not known. It looks no further, since even the tokens may be new.
pub(super) fn check(text: &str) -> Result<(), Diagnostic> {
    let lexer = IR_TEXT.scan(text);
    let mut ranges =
        lexer.skip_while(|(token, _)| *token == Some(Token::Newline)).map(|(_, at)| at);
    let Some(keyword) = ranges.next().filter(|at| &text[at.clone()] == "version") else {
        return Ok(());
    };
    let number = ranges.next().unwrap_or(keyword);
    match text[number.clone()].parse() {
        Ok(1..=VERSION) => Ok(()),
        Ok(later @ 1..) => {
            Err(Diagnostic::unsupported(number.into(), format!("version {later} of this format"))
                .with_help(format!("a later Altitude wrote it; this one reads version {VERSION}")))
        }
        _ => Err(Diagnostic::error(number.into(), "a version is a whole number, from 1 up")),
    }
}
