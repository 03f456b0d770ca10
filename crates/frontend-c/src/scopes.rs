//! What each name means at one place in the text (C17 6.2.1), and the symbol table that users see.

use altitude_base::{FuncId, Scalar, ScopedMap, Span};
use altitude_hir::{self as hir, ScopeId, SymbolTable, VarId};

use crate::entities::EntityId;
use crate::report::{Checked, clash};
use crate::syntax::ast::{Ast, Ident, Word};
use crate::types::Ty;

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

/// The open scopes. Ordinary identifiers and tags are separate name spaces.
pub(crate) struct Scopes<'a> {
    ast: &'a Ast,
    names: ScopedMap<Ident, (Meaning, Span)>,
    tags: ScopedMap<Ident, (Ty, Span)>,
    table: SymbolTable,
    /// The text of each open scope, and its part of the table once it has declared something.
    blocks: Vec<(Span, Option<ScopeId>)>,
}

impl<'a> Scopes<'a> {
    pub(crate) fn new(ast: &'a Ast) -> Self {
        let table = SymbolTable::new();
        let blocks = vec![(Span::NONE, Some(table.root()))];
        Self { ast, names: ScopedMap::new(), tags: ScopedMap::new(), table, blocks }
    }

    /// Opens a scope whose text is `span`.
    pub(crate) fn enter(&mut self, span: Span) {
        self.names.enter();
        self.tags.enter();
        self.blocks.push((span, None));
    }

    pub(crate) fn leave(&mut self) {
        self.blocks.pop();
        self.tags.leave();
        self.names.leave();
    }

    /// Opens a scope for ordinary identifiers alone, such as those of old-style parameters.
    pub(crate) fn enter_names(&mut self) {
        self.names.enter();
    }

    pub(crate) fn leave_names(&mut self) {
        self.names.leave();
    }

    /// Makes the scope that was just opened the outermost of `function`.
    pub(crate) fn begin_function(&mut self, function: FuncId, span: Span) {
        let (_, scope) = self.blocks.last_mut().expect("the file's scope is always open");
        *scope = Some(self.table.open_function(function, span));
    }

    pub(crate) fn meaning(&self, name: Ident) -> Option<Meaning> {
        self.names.get(&name).map(|&(meaning, _)| meaning)
    }

    /// Where the `name` that is in scope was declared.
    pub(crate) fn declared_at(&self, name: Ident) -> Option<Span> {
        self.names.get(&name).map(|&(_, span)| span)
    }

    /// The text of the innermost scope, unless that is the file's or a function's outermost.
    pub(crate) fn inner_block(&self) -> Span {
        if let [_, _, .., (span, _)] = self.blocks[..] { span } else { Span::NONE }
    }

    /// What `name` means, if the innermost scope declares it.
    pub(crate) fn local_meaning(&self, name: Ident) -> Option<Meaning> {
        self.names.get_local(&name).map(|&(meaning, _)| meaning)
    }

    /// The spelling of each ordinary identifier in scope.
    pub(crate) fn spellings(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(|(&name, _)| &*self.ast.names[name])
    }

    /// Binds `name`, which must be new in this scope.
    pub(crate) fn bind(&mut self, name: Word, meaning: Meaning) -> Checked<()> {
        if let Some(&(earlier, span)) = self.names.get_local(&name.ident)
            && !matches!(earlier, Meaning::Invalid)
        {
            let spelling = &self.ast.names[name.ident];
            return clash(name.span, format!("`{spelling}` is declared twice in one scope"), span);
        }
        self.rebind(name, meaning);
        Ok(())
    }

    /// Binds `name`, in place of what it meant in this scope.
    pub(crate) fn rebind(&mut self, name: Word, meaning: Meaning) {
        self.names.insert(name.ident, (meaning, name.span));
    }

    /// The type that `tag` names and where it was declared: in the innermost scope, if `is_local`.
    pub(crate) fn tag(&self, tag: Ident, is_local: bool) -> Option<(Ty, Span)> {
        if is_local { self.tags.get_local(&tag) } else { self.tags.get(&tag) }.copied()
    }

    pub(crate) fn bind_tag(&mut self, tag: Word, ty: Ty) {
        self.tags.insert(tag.ident, (ty, tag.span));
    }

    /// Enters `symbol` in the table, under the innermost scope.
    pub(crate) fn publish(&mut self, symbol: hir::Symbol, types: &hir::Types) {
        let mut scopes = self.blocks.iter().rev();
        let around = scopes.find_map(|&(_, scope)| scope).expect("the file has its table");
        let (block, scope) = self.blocks.last_mut().expect("the file's scope is always open");
        let scope = *scope.get_or_insert_with(|| self.table.open_block(around, *block));
        self.table.declare(scope, symbol, types);
    }

    pub(crate) fn into_table(self) -> SymbolTable {
        self.table
    }
}
