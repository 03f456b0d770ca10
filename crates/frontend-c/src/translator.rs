//! The state of one translation, and its scopes.

use altitude_base::{Diagnostic, Errors, IdVec, Name, Scalar, ScopedMap, Severity, Span};
use altitude_hir::{self as hir, Builder, ExprId, ScopeId, StmtId, SymbolKind, SymbolTable, VarId};
use rustc_hash::FxHashMap;

use crate::constant::Unusual;
use crate::lower::{Body, Entities, EntityId};
use crate::syntax::SystemHeaders;
use crate::syntax::ast::{Ast, Ident, Word};
use crate::types::{Ty, Types};

/// Why a construct could not be translated. It has no diagnostic if the cause was reported before.
pub(crate) struct Failure(pub(crate) Option<Diagnostic>);

pub(crate) type Checked<T> = Result<T, Failure>;

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(Some(diagnostic))
    }
}

pub(crate) fn fail<T>(span: Span, message: impl Into<String>) -> Checked<T> {
    Err(Diagnostic::error(span, message).into())
}

pub(crate) fn unsupported<T>(span: Span, construct: impl Into<String>) -> Checked<T> {
    Err(Diagnostic::unsupported(span, construct).into())
}

/// An error about a name that was declared before, at `earlier`.
pub(crate) fn clash<T>(span: Span, message: impl Into<String>, earlier: Span) -> Checked<T> {
    Err(Diagnostic::error(span, message).with_label(earlier, "the earlier one is here").into())
}

/// What an ordinary identifier stands for.
#[derive(Clone, Copy)]
pub(crate) enum Meaning {
    /// An automatic variable. One of variable size is reached through the pointer `variable`.
    Local {
        variable: VarId,
        ty: Ty,
        is_register: bool,
    },
    /// A function or an object of static duration, with the type that it has in this scope.
    Entity(EntityId, Ty),
    /// A parameter of a prototype, which has a type but never a value.
    Parameter(Ty),
    Enumerator(Scalar, Ty),
    Typedef(Ty),
    /// Its declaration was in error.
    Invalid,
}

/// Types one translation unit and builds its HIR, in one walk over its syntax tree.
pub(crate) struct Translator<'a> {
    pub(crate) ast: &'a Ast,
    pub(crate) system: &'a SystemHeaders,
    pub(crate) signed_overflow_wraps: bool,
    pub(crate) b: Builder,
    pub(crate) types: Types,
    pub(crate) names: ScopedMap<Ident, (Meaning, Span)>,
    pub(crate) tags: ScopedMap<Ident, (Ty, Span)>,
    pub(crate) entities: Entities<'a>,
    /// The function that is being defined.
    pub(crate) body: Option<Body>,
    /// Declarations that fix the lengths of variable arrays, and wait for a place to run.
    pub(crate) extents: Vec<StmtId>,
    /// Whether the expression being typed is only looked at, as the operand of `sizeof` is.
    pub(crate) is_unevaluated: bool,
    /// Whether a compound literal here is static, although it may be inside a function.
    pub(crate) is_static_context: bool,
    /// The constants of the current function that no scalar can hold.
    pub(crate) unusual_constants: FxHashMap<ExprId, Unusual>,
    pub(crate) symbols: SymbolTable,
    /// The open blocks. One gets its table when it declares something.
    pub(crate) symbol_scopes: Vec<(Span, Option<ScopeId>)>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    failures: usize,
}

impl<'a> Translator<'a> {
    pub(crate) fn new(
        ast: &'a Ast,
        system: &'a SystemHeaders,
        signed_overflow_wraps: bool,
    ) -> Self {
        let (mut b, symbols) = (Builder::new(), SymbolTable::new());
        Self {
            ast,
            system,
            signed_overflow_wraps,
            types: Types::new(b.types_mut()),
            b,
            names: ScopedMap::new(),
            tags: ScopedMap::new(),
            entities: Entities::default(),
            body: None,
            extents: Vec::new(),
            is_unevaluated: false,
            is_static_context: true,
            unusual_constants: FxHashMap::default(),
            symbol_scopes: vec![(Span::NONE, Some(symbols.root()))],
            symbols,
            diagnostics: Vec::new(),
            failures: 0,
        }
    }

    pub(crate) fn spelling(&self, ident: Ident) -> &'a Name {
        let names: &'a IdVec<Ident, Name> = &self.ast.names;
        &names[ident]
    }

    /// Notes the failure, if `outcome` is one, so that translation can go on after it.
    pub(crate) fn recover<T>(&mut self, outcome: Checked<T>) -> Option<T> {
        let note = |Failure(diagnostic)| {
            self.failures += usize::from(diagnostic.is_some());
            self.diagnostics.extend(diagnostic.filter(|_| self.failures <= Errors::MOST));
        };
        outcome.map_err(note).ok()
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.failures > 0
    }

    /// Whether it is still worth looking for errors, or for advice on them.
    pub(crate) fn is_listening(&self) -> bool {
        self.failures < Errors::MOST
    }

    pub(crate) fn warn(&mut self, span: Span, message: impl Into<String>) {
        if self.diagnostics.len() < Errors::MOST && !self.system.contains(span) {
            self.diagnostics.push(Diagnostic::new(Severity::Warning, span, message));
        }
    }

    /// Does `work` in a scope of its own, whose text is `span`.
    pub(crate) fn scoped<T>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> T) -> T {
        self.names.enter();
        self.tags.enter();
        self.symbol_scopes.push((span, None));
        let outer = self.body.as_mut().map(Body::enter_scope);
        let result = work(self);
        if let (Some(body), Some(outer)) = (&mut self.body, outer) {
            body.leave_scope(outer);
        }
        self.symbol_scopes.pop();
        self.tags.leave();
        self.names.leave();
        result
    }

    /// Does `work` on an operand that is not evaluated.
    pub(crate) fn unevaluated<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.is_unevaluated, true);
        let result = work(self);
        self.is_unevaluated = outer;
        result
    }

    /// Does `work`, and also returns the statements that fix the lengths of the arrays it typed.
    pub(crate) fn with_extents<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<(T, Vec<StmtId>)> {
        let outer = std::mem::take(&mut self.extents);
        let result = work(self);
        let extents = std::mem::replace(&mut self.extents, outer);
        Ok((result?, extents))
    }

    /// Binds `name`, which must be new in this scope.
    pub(crate) fn bind(&mut self, name: Word, meaning: Meaning) -> Checked<()> {
        match self.names.get_local(&name.ident) {
            Some(&(earlier, span)) if !matches!(earlier, Meaning::Invalid) => clash(
                name.span,
                format!("`{}` is declared twice in one scope", self.spelling(name.ident)),
                span,
            ),
            _ => {
                self.names.insert(name.ident, (meaning, name.span));
                Ok(())
            }
        }
    }

    /// Enters a name in the symbol table that the user sees, unless a system header declares it.
    pub(crate) fn publish(&mut self, name: Name, kind: SymbolKind, ty: Ty, span: Span) {
        if self.system.contains(span) {
            return;
        }
        let mut scopes = self.symbol_scopes.iter().rev();
        let around = scopes.find_map(|&(_, scope)| scope).expect("the outermost has its table");
        let (block, scope) = self.symbol_scopes.last_mut().expect("the outermost is always open");
        let scope = *scope.get_or_insert_with(|| self.symbols.open_block(around, *block));
        self.symbols.declare(
            scope,
            hir::Symbol::new(name, kind, self.types.hir(ty), span),
            self.b.types(),
        );
    }
}
