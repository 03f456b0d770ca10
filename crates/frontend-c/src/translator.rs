//! The walk over the syntax tree, and the parts that it works with.
//!
//! The walk is the `Translator`. It holds five parts, none of which can reach it:
//!
//! | part | knows |
//! | --- | --- |
//! | `Types` | C's types, their layout and their HIR types |
//! | `Scopes` | what each name and tag means here, and the symbol table that users see |
//! | `Entities` | the functions and static objects: linkage, attributes, symbols, initial contents |
//! | `Body` | the current function: its labels and switches (`Jumps`), and the `Regions` of its variable-length arrays |
//! | `Report` | the errors and warnings |
//!
//! Its one mode is `Evaluation`, which is set for a stretch of text: an expression is evaluated
//! before the program starts, at run time, or never, as under `sizeof`.
//!
//! A name gets a symbol when it is defined or first used, so what headers declare costs nothing
//! after the front end. Constant expressions are evaluated on HIR by `base::eval`, so they agree
//! with the interpreters.

use std::ops::Range;

use altitude_base::{Name, Span};
use altitude_hir::{self as hir, Builder, ExprId, StmtId, SymbolKind};
use rustc_hash::FxHashMap;

use crate::body::Body;
use crate::constant::Known;
use crate::debug::Descriptions;
use crate::entities::Entities;
use crate::flags::Flags;
use crate::lower::{AddressedLabels, Templates};
use crate::report::{Checked, Report};
use crate::scopes::Scopes;
use crate::syntax::SystemHeaders;
use crate::syntax::ast::{Ast, Ident, Word};
use crate::types::{Ty, Types};

/// When the expression that is being typed is evaluated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Evaluation {
    /// Before the program starts: outside functions, and in the initializer of a static object.
    Static,
    RunTime,
    /// Only its type is of interest, as for the operand of `sizeof`.
    Never,
}

/// Types one translation unit and builds its HIR, in one walk over its syntax tree.
pub(crate) struct Translator<'a> {
    pub(crate) ast: &'a Ast,
    pub(crate) flags: &'a Flags,
    pub(crate) system: &'a SystemHeaders,
    /// The positions of the text that is in no header.
    pub(crate) main_file: Range<usize>,
    pub(crate) b: Builder,
    pub(crate) types: Types,
    pub(crate) scopes: Scopes<'a>,
    pub(crate) entities: Entities<'a>,
    /// The function that is being defined.
    pub(crate) body: Option<Body>,
    pub(crate) labels: AddressedLabels,
    pub(crate) templates: Templates<'a>,
    pub(crate) descriptions: Descriptions,
    pub(crate) report: Report<'a>,
    /// The constants of the current function that no scalar can hold.
    pub(crate) unusual_constants: FxHashMap<ExprId, Known>,
    evaluation: Evaluation,
    /// Statements that fix the lengths of variable arrays, and wait for a place to run.
    extents: Vec<StmtId>,
}

impl<'a> Translator<'a> {
    pub(crate) fn new(
        ast: &'a Ast,
        flags: &'a Flags,
        system: &'a SystemHeaders,
        main_file: Range<usize>,
        entities: Entities<'a>,
    ) -> Self {
        let mut b = Builder::new();
        Self {
            ast,
            flags,
            system,
            main_file,
            types: Types::new(flags.is_char_unsigned, b.types_mut()),
            b,
            scopes: Scopes::new(ast),
            entities,
            body: None,
            labels: AddressedLabels::default(),
            templates: Templates::default(),
            descriptions: Descriptions::default(),
            report: Report::new(system),
            unusual_constants: FxHashMap::default(),
            evaluation: Evaluation::Static,
            extents: Vec::new(),
        }
    }

    pub(crate) fn spelling(&self, ident: Ident) -> &'a Name {
        &self.ast.names[ident]
    }

    /// The function that is being defined, and the builder that its methods take.
    pub(crate) fn in_body(&mut self) -> (&mut Body, &mut Builder) {
        (self.body.as_mut().expect("statements stand only in functions"), &mut self.b)
    }

    /// Does `work`, and reports its failure so that translation can go on.
    pub(crate) fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Checked<T>) -> Option<T> {
        let outcome = work(self);
        self.report.recover(outcome)
    }

    /// Does `work` in a scope of its own, whose text is `span`.
    pub(crate) fn scoped<T>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.enter(span);
        let outer = self.body.as_mut().map(|body| body.jumps().enter_scope());
        let result = work(self);
        if let (Some(body), Some(outer)) = (&mut self.body, outer) {
            body.jumps().leave_scope(outer);
        }
        self.scopes.leave();
        result
    }

    pub(crate) fn evaluation(&self) -> Evaluation {
        self.evaluation
    }

    pub(crate) fn is_evaluated(&self) -> bool {
        self.evaluation != Evaluation::Never
    }

    /// Does `work` on text that is evaluated as `when` says.
    pub(crate) fn evaluating<T>(
        &mut self,
        when: Evaluation,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = std::mem::replace(&mut self.evaluation, when);
        let result = work(self);
        self.evaluation = outer;
        result
    }

    pub(crate) fn unevaluated<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.evaluating(Evaluation::Never, work)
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

    /// Has `step` run where the type that is being read takes effect.
    pub(crate) fn add_extent(&mut self, step: StmtId) {
        self.extents.push(step);
    }

    /// Enters a name in the symbol table that the user sees, unless a system header declares it.
    pub(crate) fn publish(&mut self, name: Word, kind: SymbolKind, ty: Ty) {
        if !self.system.contains(name.span) {
            let (spelling, ty) = (self.spelling(name.ident).clone(), self.types.hir(ty));
            self.scopes.publish(hir::Symbol::new(spelling, kind, ty, name.span), self.b.types());
        }
    }
}
