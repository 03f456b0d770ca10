//! The front end for `.src`, the language in which examples from compiler books run as printed.
//! `docs/language.md` is its reference manual.
//!
//! [`compile`] goes through three stages, each in time linear in the text:
//!
//! 1. `syntax` cuts the text into tokens, makes line ends and indentation explicit, and parses.
//! 2. `analysis` binds names, infers the types that were left out, and finds every other error.
//! 3. `translate` builds the typed tree, node for node. It cannot fail.
//!
//! ```
//! let program = altitude_frontend::compile("function twice(x): return 2 * x", None).unwrap();
//! assert!(program.module().declarations().find_function("twice").is_some());
//! ```

mod analysis;
mod errors;
mod limits;
mod syntax;
mod translate;

use altitude_base::Diagnostic;
use altitude_hir::{Module, SymbolTable};

/// A valid program: its typed tree, and the names that it declares.
#[derive(Clone, Debug)]
pub struct Program {
    module: Module,
    symbols: SymbolTable,
}

impl Program {
    /// The typed tree.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// The declared names, scope by scope.
    pub fn symbols(&self) -> &SymbolTable {
        &self.symbols
    }

    /// The typed tree and the declared names.
    pub fn into_parts(self) -> (Module, SymbolTable) {
        (self.module, self.symbols)
    }
}

/// Compiles `text`. The function `entry`, if one is named, runs in the place of `main`, and its
/// result is printed.
///
/// # Errors
///
/// What is wrong with the program, in the order of the text, with spans that are byte offsets into
/// `text`. Names and types are checked only once the syntax is right.
pub fn compile(text: &str, entry: Option<&str>) -> Result<Program, Vec<Diagnostic>> {
    let ast = syntax::parse(text)?;
    let (analysis, start) = analysis::analyze(&ast, entry)?;
    Ok(translate::translate(analysis, &start))
}
