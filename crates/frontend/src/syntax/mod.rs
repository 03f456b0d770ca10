//! From text to the abstract syntax tree.

pub(crate) mod ast;
mod layout;
mod lexer;
mod literal;
mod names;
mod parser;

use altitude_base::{Diagnostic, Errors, Span};

use crate::limits;
use ast::Ast;
pub(crate) use names::Name;
pub(crate) use parser::foreign_word;

/// The tree of `text`, or its lexical and syntax errors.
pub(crate) fn parse(text: &str) -> Result<Ast<'_>, Vec<Diagnostic>> {
    let refuse = |message: &str| Err(vec![Diagnostic::error(Span::new(0, 0), message)]);
    if text.len() > limits::TEXT_BYTES {
        return refuse("the program is larger than the limit of 1 GiB");
    }
    let mut errors = Errors::default();
    let (tokens, names) = lexer::tokenize(text, &mut errors).map_err(|error| vec![error])?;
    let ast = parser::parse(text, &tokens, names, &mut errors);
    errors.check()?;
    if ast.top_level.is_empty() {
        return refuse("the program is empty: it has no statements and no functions");
    }
    Ok(ast)
}
