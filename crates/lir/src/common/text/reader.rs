//! A cursor over the tokens of IR text.

use altitude_base::{Diagnostic, Name, Scalar, Span, Type};

use super::Token;
use super::lexer::{tokens, unquote};

pub(super) type Read<T> = Result<T, Diagnostic>;

/// Reads IR text a token at a time. Every error has the place of the token at fault.
#[derive(Debug)]
pub struct Reader<'a> {
    text: &'a str,
    tokens: Vec<(Token, Span)>,
    pub(crate) position: usize,
    /// For a listing, what gives the usual spelling of a sign or a keyword that books spell otherwise.
    respell: Option<fn(&str) -> &str>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(text: &'a str) -> Read<Self> {
        Ok(Self { text, tokens: tokens(text)?, position: 0, respell: None })
    }

    /// A reader of the `tokens` of a listing.
    pub(crate) fn of_listing(
        text: &'a str,
        tokens: Vec<(Token, Span)>,
        respell: fn(&str) -> &str,
    ) -> Self {
        Self { text, tokens, position: 0, respell: Some(respell) }
    }

    fn token(&self, ahead: usize) -> (Token, Span) {
        self.tokens[(self.position + ahead).min(self.tokens.len() - 1)]
    }

    pub(crate) fn kind(&self, ahead: usize) -> Token {
        self.token(ahead).0
    }

    /// The text of the token that lies `ahead` of the next.
    pub fn peek(&self, ahead: usize) -> &'a str {
        let (token, span) = self.token(ahead);
        let text =
            if token == Token::Newline { "\n" } else { &self.text[span.start()..span.end()] };
        self.respell.map_or(text, |respell| respell(text))
    }

    /// The place of the next token.
    pub fn span(&self) -> Span {
        self.token(0).1
    }

    /// The place of what is left of the line.
    pub fn line_span(&self) -> Span {
        let rest =
            self.tokens[self.position..].iter().take_while(|(token, _)| *token != Token::Newline);
        rest.fold(self.span(), |line, &(_, span)| line.to(span))
    }

    pub(crate) fn advance(&mut self) -> &'a str {
        let text = self.peek(0);
        self.position = (self.position + 1).min(self.tokens.len() - 1);
        text
    }

    /// Takes the next token if it is `text`.
    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.peek(0) == text;
        if found {
            self.advance();
        }
        found
    }

    /// Takes the next token if it is the word `word`, and not a name that is being assigned.
    pub fn keyword(&mut self, word: &str) -> bool {
        !matches!(self.peek(1), "=" | "[" | ":") && self.eat(word)
    }

    /// Takes the next token, which must be `text`.
    pub fn expect(&mut self, text: &str) -> Read<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// An error that says what should have come next.
    pub fn expected(&self, what: &str) -> Diagnostic {
        let found = match self.kind(0) {
            Token::Newline => "the end of the line".into(),
            Token::End => "the end of the file".into(),
            _ => format!("`{}`", self.peek(0).chars().take(40).collect::<String>()),
        };
        Diagnostic::error(self.span(), format!("expected {what}, but found {found}"))
    }

    /// Takes the end of the line, which may have a `;`, and any blank lines after it.
    pub fn end_line(&mut self) -> Read<()> {
        self.eat(";");
        if self.kind(0) != Token::Newline {
            return Err(self.expected("the end of the line"));
        }
        while self.eat("\n") {}
        Ok(())
    }

    /// If this line ends here and the next begins with the keyword `word`, goes on past that.
    pub fn next_line_is(&mut self, word: &str) -> bool {
        let start = self.position;
        let found = self.end_line().is_ok() && self.keyword(word);
        if !found {
            self.position = start;
        }
        found
    }

    /// Takes one of `words`, if one is next, and gives its value.
    pub(crate) fn one_of<T: Copy>(&mut self, words: &[(T, &str)]) -> Option<T> {
        words.iter().find(|(_, word)| self.eat(word)).map(|&(value, _)| value)
    }

    /// Takes `(item, item, …)`.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Read<T>) -> Read<Vec<T>> {
        self.expect("(")?;
        let mut items = Vec::new();
        while !self.eat(")") {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.expected("`,` or `)`"));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Takes a name.
    pub fn name(&mut self) -> Read<Name> {
        match self.kind(0) {
            Token::Word => Ok(self.advance().into()),
            Token::QuotedName => self.quoted_text(Token::QuotedName).map(Name::from),
            _ => Err(self.expected("a name")),
        }
    }

    /// Takes a label: a name, or the number of a statement.
    pub fn label(&mut self) -> Read<Name> {
        match self.kind(0) {
            Token::Number => Ok(self.advance().into()),
            _ => self.name().map_err(|_| self.expected("a label")),
        }
    }

    /// Takes a type.
    pub fn ty(&mut self) -> Read<Type> {
        let ty = Type::ALL.iter().copied().find(|ty| self.eat(ty.name()));
        ty.ok_or_else(|| self.expected("a type, such as `i32`"))
    }

    pub(super) fn bytes(&mut self, kind: Token) -> Read<Vec<u8>> {
        if self.kind(0) != kind {
            return Err(self.expected("a string"));
        }
        let span = self.span();
        unquote(self.advance())
            .ok_or_else(|| Diagnostic::error(span, "this has an escape that means nothing"))
    }

    pub(crate) fn quoted_text(&mut self, kind: Token) -> Read<String> {
        let span = self.span();
        String::from_utf8(self.bytes(kind)?)
            .map_err(|_| Diagnostic::error(span, "this text is not UTF-8"))
    }

    /// Whether a number is next, with its minus sign touching it.
    pub(super) fn at_number(&self) -> bool {
        let signed = self.peek(0) == "-" && self.span().end() == self.token(1).1.start();
        self.kind(signed.into()) == Token::Number
    }

    fn number<T>(&mut self, what: &str, parse: impl FnOnce(&str) -> Option<T>) -> Read<T> {
        if !self.at_number() {
            return Err(self.expected(what));
        }
        let start = self.span();
        let is_negative = self.eat("-");
        let span = start.to(self.span());
        let digits = self.advance();
        let value = if is_negative { parse(&format!("-{digits}")) } else { parse(digits) };
        value.ok_or_else(|| {
            Diagnostic::error(span, format!("this is not {what}, or it is out of range"))
        })
    }

    /// Takes an integer without a type suffix.
    pub(crate) fn integer<T: TryFrom<i128>>(&mut self) -> Read<T> {
        self.number("an integer", |text| integer(text)?.try_into().ok())
    }

    /// Takes a number, which without a type suffix is an `i32` or an `f64`. In a listing, an integer
    /// that is too large for that is an `i64`.
    pub(super) fn literal(&mut self) -> Read<Scalar> {
        let is_listing = self.respell.is_some();
        self.number("a number", |text| {
            let suffixed =
                Type::SCALARS.iter().find_map(|&ty| Some((text.strip_suffix(ty.name())?, ty)));
            let plain = match integer(text) {
                Some(value) if is_listing && i32::try_from(value).is_err() => (text, Type::I64),
                Some(_) => (text, Type::I32),
                None => (text, Type::F64),
            };
            match suffixed
                .filter(|&(_, ty)| ty.is_integer() || !text.contains('x'))
                .unwrap_or(plain)
            {
                (digits, Type::F32) => digits.parse::<f32>().ok().map(Scalar::from),
                (digits, Type::F64) => digits.parse::<f64>().ok().map(Scalar::from),
                (digits, ty) => {
                    let range = -(1 << (ty.bits() - 1))..1 << ty.bits();
                    let value =
                        integer(digits).filter(|value| ty.is_integer() && range.contains(value));
                    value.map(|value| Scalar::int(ty, value as i64))
                }
            }
        })
    }

    /// Takes `size N align N`.
    pub(super) fn layout(&mut self) -> Read<(u64, u32)> {
        self.expect("size")?;
        let size = self.integer()?;
        self.expect("align")?;
        Ok((size, self.integer()?))
    }
}

fn integer(text: &str) -> Option<i128> {
    text.strip_prefix("0x")
        .map_or_else(|| text.parse().ok(), |hex| i128::from_str_radix(hex, 16).ok())
}
