//! Converts lexemes to tokens (translation phases 6 and 7).

use altitude_base::{Diagnostic, Name, Span};
use rustc_hash::FxHashMap;

use super::ast::{Ast, Expr, Ident, Qualifiers, Storage, TypeKeyword, UnaryOp};
use super::lexeme::Lexeme;
use super::origin::Extents;
use super::scan::Scanned;
use super::token::{Errors, MAX_ERRORS, Token, Tokens};
use super::{number, quoted};
use crate::flags::Dialect;
use crate::types::Real;

/// Converts `scanned`, putting its names and literals into `ast`.
pub(super) fn convert<'a>(
    scanned: Scanned<'a>,
    dialect: Dialect,
    extents: &Extents,
    ast: &mut Ast,
    errors: &mut Errors,
) -> Tokens<'a> {
    let Scanned { lexemes, spellings, spans, settings, pragmas } = scanned;
    ast.pragmas = pragmas;
    let mut converter =
        Converter { tokens: Tokens::default(), idents: FxHashMap::default(), dialect, ast };
    let mut changes = settings.into_iter().peekable();
    let mut at = 0;
    for row in
        lexemes.chunk_by(|a, b| matches!([a, b], [Lexeme::String(true), Lexeme::String(true)]))
    {
        let position = converter.tokens.kinds.len();
        while let Some((_, settings)) = changes.next_if(|&(start, _)| start <= at) {
            converter.tokens.settings.push((position, settings));
        }
        let (spans, spellings) = (&spans[at..][..row.len()], &spellings[at..][..row.len()]);
        at += row.len();
        // It only silences warnings.
        if spellings[0] == b"__extension__" {
            continue;
        }
        let span = extents.join(spans[0], spans[row.len() - 1]);
        let token = converter.token(row[0], spellings, span).unwrap_or_else(|error| {
            if errors.len() <= MAX_ERRORS {
                errors.push((position, error));
            }
            Token::Invalid
        });
        converter.tokens.push(token, span, spellings[0]);
    }
    let end = spans.last().map_or(Span::NONE, |last| Span::new(last.end(), last.end()));
    converter.tokens.push(Token::End, end, b"");
    converter.tokens
}

struct Converter<'a, 'ast> {
    tokens: Tokens<'a>,
    /// Universal character names give one identifier several spellings.
    idents: FxHashMap<Name, Ident>,
    dialect: Dialect,
    ast: &'ast mut Ast,
}

impl<'a> Converter<'a, '_> {
    /// Only a row of strings has more than one of `spellings`.
    fn token(
        &mut self,
        lexeme: Lexeme,
        spellings: &[&'a [u8]],
        span: Span,
    ) -> Result<Token, Diagnostic> {
        let spelling = spellings[0];
        let error = |message: &str| Diagnostic::error(span, message);
        match lexeme {
            Lexeme::Punctuator(token) => Ok(token),
            Lexeme::Word => self.word(spelling).map_err(error),
            Lexeme::Number => {
                let constant = number::constant(spelling).map_err(|message| error(&message))?;
                Ok(Token::Constant(self.ast.exprs.push((constant, span))))
            }
            Lexeme::Character(true) => {
                let constant = quoted::character(spelling).map_err(error)?;
                Ok(Token::Constant(self.ast.exprs.push((constant, span))))
            }
            Lexeme::String(true) => {
                let (encoding, units) = quoted::string(spellings).map_err(error)?;
                Ok(Token::Text(self.ast.exprs.push((Expr::String(encoding, units), span))))
            }
            Lexeme::Character(false) => Err(error("this character constant has no closing `'`")),
            Lexeme::String(false) => Err(error("this string has no closing `\"`")),
            Lexeme::Stray => {
                let character = String::from_utf8_lossy(&spelling[..1]);
                let shown = character.escape_debug().to_string().replace(r"\\", r"\");
                Err(error(&format!("stray `{shown}` in the program")))
            }
        }
    }

    fn word(&mut self, spelling: &'a [u8]) -> Result<Token, &'static str> {
        if let Some(&(token, _)) = self.tokens.words.get(spelling) {
            return Ok(token);
        }
        let name = quoted::identifier(spelling)?;
        let keyword = keyword(&name, self.dialect);
        let ident = *(self.idents.entry(name.into()))
            .or_insert_with_key(|name| self.ast.names.push(name.clone()));
        let token = keyword.unwrap_or(Token::Name(ident));
        self.tokens.words.insert(spelling, (token, ident));
        Ok(token)
    }
}

fn keyword(word: &str, Dialect { is_gnu, is_c89 }: Dialect) -> Option<Token> {
    use TypeKeyword::*;
    Some(match word {
        "asm" | "typeof" if !is_gnu => return None,
        "inline" if is_c89 && !is_gnu => return None,
        "restrict" if is_c89 => return None,

        "auto" => Token::Storage(Storage::Auto),
        "extern" => Token::Storage(Storage::Extern),
        "register" => Token::Storage(Storage::Register),
        "static" => Token::Storage(Storage::Static),
        "typedef" => Token::Storage(Storage::Typedef),
        "const" | "__const" | "__const__" => Token::Qualifier(Qualifiers::CONST),
        "restrict" | "__restrict" | "__restrict__" => Token::Qualifier(Qualifiers::RESTRICT),
        "volatile" | "__volatile" | "__volatile__" => Token::Qualifier(Qualifiers::VOLATILE),
        "_Atomic" => Token::Qualifier(Qualifiers::ATOMIC),
        "char" => Token::Type(Char),
        "double" => Token::Type(Double),
        "float" => Token::Type(Float),
        "int" => Token::Type(Int),
        "long" => Token::Type(Long),
        "short" => Token::Type(Short),
        "signed" | "__signed" | "__signed__" => Token::Type(Signed),
        "unsigned" => Token::Type(Unsigned),
        "void" => Token::Type(Void),
        "_Bool" => Token::Type(Bool),
        "_Complex" | "__complex" | "__complex__" => Token::Type(Complex),
        "_Float32" => Token::Type(FloatN(Real::Float32)),
        "_Float32x" => Token::Type(FloatN(Real::Float32x)),
        "_Float64" => Token::Type(FloatN(Real::Float64)),
        "_Float64x" => Token::Type(FloatN(Real::Float64x)),
        "_Float128" | "__float128" => Token::Type(FloatN(Real::Float128)),
        "__float80" => Token::Type(FloatN(Real::LongDouble)),
        "_Float16" => Token::Type(Exotic(2)),
        "_Decimal32" => Token::Type(Exotic(4)),
        "_Decimal64" => Token::Type(Exotic(8)),
        "_Decimal128" => Token::Type(Exotic(16)),
        "__auto_type" => Token::Type(Inferred),
        "__builtin_va_list" => Token::Type(VaList),
        "__int128" | "__int128__" | "__int128_t" => Token::Type(Int128),
        "__uint128_t" => Token::Uint128,

        "asm" | "__asm" | "__asm__" => Token::Asm,
        "break" => Token::Break,
        "case" => Token::Case,
        "continue" => Token::Continue,
        "default" => Token::Default,
        "do" => Token::Do,
        "else" => Token::Else,
        "enum" => Token::Enum,
        "for" => Token::For,
        "goto" => Token::Goto,
        "if" => Token::If,
        "inline" | "__inline" | "__inline__" => Token::Inline,
        "return" => Token::Return,
        "sizeof" => Token::Sizeof,
        "struct" => Token::Struct,
        "switch" => Token::Switch,
        "typeof" | "__typeof" | "__typeof__" => Token::Typeof,
        "union" => Token::Union,
        "while" => Token::While,
        "_Alignas" => Token::Alignas,
        "_Alignof" | "__alignof" | "__alignof__" => Token::Alignof,
        "_Generic" => Token::Generic,
        "_Noreturn" => Token::Noreturn,
        "_Static_assert" => Token::StaticAssert,
        "_Thread_local" | "__thread" => Token::ThreadLocal,
        "__attribute" | "__attribute__" => Token::Attribute,
        "__builtin_convertvector" => Token::ConvertVector,
        "__builtin_offsetof" => Token::Offsetof,
        "__builtin_types_compatible_p" => Token::TypesCompatible,
        "__builtin_va_arg" => Token::VaArg,
        "__imag" | "__imag__" => Token::ComplexPart(UnaryOp::Imaginary),
        "__label__" => Token::LocalLabel,
        "__real" | "__real__" => Token::ComplexPart(UnaryOp::Real),
        _ => return None,
    })
}
