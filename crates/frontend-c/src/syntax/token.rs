//! Tokens (C17 6.4), as the parser takes them.

use altitude_base::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use super::ast::{BinaryOp, ExprId, Ident, Qualifiers, Settings, Storage, TypeKeyword, UnaryOp};

pub(super) const MAX_ERRORS: usize = altitude_base::Errors::MOST;

/// Errors, each with the position of its token: across files, spans do not give their order.
pub(super) type Errors = Vec<(usize, Diagnostic)>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token {
    Name(Ident),
    /// A number or a character constant, which is in the tree already.
    Constant(ExprId),
    /// A row of string literals, likewise.
    Text(ExprId),

    Storage(Storage),
    Qualifier(Qualifiers),
    Type(TypeKeyword),
    Alignas,
    Attribute,
    Enum,
    Inline,
    Noreturn,
    Struct,
    ThreadLocal,
    Typeof,
    Uint128,
    Union,

    Alignof,
    Asm,
    Break,
    Case,
    Continue,
    ConvertVector,
    Default,
    Do,
    Else,
    For,
    Generic,
    Goto,
    If,
    LocalLabel,
    Offsetof,
    Return,
    Sizeof,
    StaticAssert,
    Switch,
    TypesCompatible,
    VaArg,
    While,

    OpenParen,
    CloseParen,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    Arrow,
    Bang,
    Colon,
    Comma,
    Dot,
    Ellipsis,
    Question,
    Semicolon,
    Tilde,
    Assign(Option<BinaryOp>),
    Binary(BinaryOp),
    Step(BinaryOp),
    /// `__real__` or `__imag__`.
    ComplexPart(UnaryOp),

    /// What an error has been reported for. No rule takes it, and none complains of it.
    Invalid,
    End,
}

impl Token {
    /// 1 for an opening bracket of any kind, and -1 for a closing one.
    pub(super) fn nesting(self) -> isize {
        match self {
            Self::OpenParen | Self::OpenBracket | Self::OpenBrace => 1,
            Self::CloseParen | Self::CloseBracket | Self::CloseBrace => -1,
            _ => 0,
        }
    }
}

/// The tokens of a translation unit, as parallel arrays. The last is [`Token::End`].
#[derive(Default)]
pub(super) struct Tokens<'a> {
    pub(super) kinds: Vec<Token>,
    pub(super) spans: Vec<Span>,
    pub(super) spellings: Vec<&'a [u8]>,
    /// Every word, keywords too: they can name attributes.
    pub(super) words: FxHashMap<&'a [u8], (Token, Ident)>,
    /// Each change of the settings, with the position of the first token after it.
    pub(super) settings: Vec<(usize, Settings)>,
}

impl<'a> Tokens<'a> {
    /// The identifier that the token at `position` spells, even if it is a keyword.
    pub(super) fn word(&self, position: usize) -> Option<Ident> {
        self.words.get(self.spellings[position]).map(|&(_, ident)| ident)
    }

    /// What the pragmas before `position` say.
    pub(super) fn settings(&self, position: usize) -> Settings {
        let changes = self.settings.partition_point(|&(start, _)| start <= position);
        self.settings[..changes].last().map_or_else(Settings::default, |&(_, settings)| settings)
    }

    pub(super) fn push(&mut self, token: Token, span: Span, spelling: &'a [u8]) {
        self.kinds.push(token);
        self.spans.push(span);
        self.spellings.push(spelling);
    }
}
