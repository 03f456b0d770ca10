//! Statements. Loops stay loops, so that dependence analysis can read them.

use altitude_base::{Span, recurse};
use altitude_hir::{Expr, Label, Stmt, StmtId};

use crate::body::{Barrier, Jumps};
use crate::report::{Checked, fail, unsupported};
use crate::syntax::ast;
use crate::translator::Translator;
use crate::types::Ty;
use crate::typing::Value;

impl Translator<'_> {
    pub(super) fn jumps(&mut self) -> &mut Jumps {
        self.in_body().0.jumps()
    }

    /// Does `work` on a selection or iteration statement or one of its bodies, each of which is a
    /// scope since C99.
    fn implicit_block<T>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> T) -> T {
        if self.ast.is_c89 { work(self) } else { self.scoped(span, work) }
    }

    /// The statements that `work` makes, and after them the end of the variables that they declare.
    fn releasing(
        &mut self,
        span: Span,
        work: impl FnOnce(&mut Self) -> Vec<StmtId>,
    ) -> Vec<StmtId> {
        let outer = self.in_body().0.regions().current();
        let mut steps = work(self);
        let (body, b) = self.in_body();
        let closing_brace = Span::new(span.end().saturating_sub(1), span.end());
        steps.extend(body.jumps().scope_end(outer, b.at(closing_brace)));
        steps
    }

    /// The arm of an `if`, or the body of a loop or a switch.
    pub(super) fn substatement(&mut self, id: ast::StmtId) -> StmtId {
        let span = self.ast.stmts[id].1;
        let steps =
            self.implicit_block(span, |this| this.releasing(span, |this| this.statements(&[id])));
        self.block(steps, span)
    }

    pub(super) fn statements(&mut self, statements: &[ast::StmtId]) -> Vec<StmtId> {
        let mut steps = Vec::new();
        for &statement in statements {
            self.statement_into(statement, &mut steps);
        }
        steps
    }

    /// Adds the translation of `id` to `steps`, or notes why there is none.
    fn statement_into(&mut self, id: ast::StmtId, steps: &mut Vec<StmtId>) {
        let id = self.labels_into(id, steps);
        let outcome = recurse(|| self.statement(id, steps));
        self.report.recover(outcome);
    }

    /// Places the labels before `id`, and returns the statement that they label.
    fn labels_into(&mut self, mut id: ast::StmtId, steps: &mut Vec<StmtId>) -> ast::StmtId {
        while let (ast::Stmt::Labelled(label, inner), span) = self.ast.stmts[id] {
            if let Some(label) = self.attempt(|this| this.place_label(label)) {
                steps.push(self.b.at(span).stmt(Stmt::Label(label)));
            }
            id = inner;
        }
        id
    }

    fn statement(&mut self, id: ast::StmtId, steps: &mut Vec<StmtId>) -> Checked<()> {
        let (ref statement, span) = self.ast.stmts[id];
        let stmt = match *statement {
            ast::Stmt::Empty | ast::Stmt::Labelled(..) => return Ok(()),
            ast::Stmt::LocalLabels(ref names) => {
                self.jumps().declare_local_labels(names);
                return Ok(());
            }
            ast::Stmt::Expr(value) => Stmt::Expr(self.rvalue(value)?.expr),
            ast::Stmt::Declaration(ref declaration) => return self.declaration(declaration, steps),
            ast::Stmt::Compound(ref statements) => Stmt::Block(
                self.scoped(span, |this| this.releasing(span, |this| this.statements(statements))),
            ),
            ast::Stmt::If { test, then, otherwise } => self.implicit_block(span, |this| {
                let test = this.tolerant_condition(Some(test));
                Stmt::If {
                    test,
                    then: this.substatement(then),
                    otherwise: otherwise.map(|arm| this.substatement(arm)),
                }
            }),
            ast::Stmt::While { test, body } => self.implicit_block(span, |this| Stmt::While {
                test: this.tolerant_condition(Some(test)),
                step: None,
                body: this.loop_body(body),
            }),
            ast::Stmt::DoWhile { body, test } => self.implicit_block(span, |this| Stmt::DoWhile {
                body: this.loop_body(body),
                test: this.tolerant_condition(Some(test)),
            }),
            ast::Stmt::For { init, test, step, body } => {
                let translate = |this: &mut Self| {
                    Stmt::Block(
                        this.releasing(span, |this| this.for_loop(init, test, step, body, span)),
                    )
                };
                match self.ast.stmts[init].0 {
                    // C89 has no such loop, so it keeps the scope that C99 gave it.
                    ast::Stmt::Declaration(_) => self.scoped(span, translate),
                    _ => self.implicit_block(span, translate),
                }
            }
            ast::Stmt::Switch { value, body } => {
                self.implicit_block(span, |this| this.switch(value, body))?
            }
            ast::Stmt::Goto(label) => {
                let (spelling, (body, b)) = (self.spelling(label.ident), self.in_body());
                body.jumps().goto(label, spelling, b)
            }
            ast::Stmt::ComputedGoto(address) => self.computed_goto(address)?,
            ast::Stmt::Break => {
                let (body, b) = self.in_body();
                body.jumps().break_statement(span, b)?
            }
            ast::Stmt::Continue => {
                let (body, b) = self.in_body();
                body.jumps().continue_statement(span, b)?
            }
            ast::Stmt::Return(value) => return self.return_statement(value, span, steps),
            ast::Stmt::MustTail(statement) => self.tail_call(statement, span)?,
            ast::Stmt::Asm(ref asm) => Stmt::Block(self.assembly(asm, span)?),
            ast::Stmt::NestedFunction => return unsupported(span, "a function inside another"),
        };
        steps.push(self.b.at(span).stmt(stmt));
        Ok(())
    }

    fn for_loop(
        &mut self,
        init: ast::StmtId,
        test: Option<ast::ExprId>,
        step: Option<ast::ExprId>,
        body: ast::StmtId,
        span: Span,
    ) -> Vec<StmtId> {
        let mut parts = Vec::new();
        self.statement_into(init, &mut parts);
        if let (ast::Stmt::Declaration(declaration), at) = &self.ast.stmts[init] {
            self.attempt(|this| this.check_loop_declaration(declaration, *at));
        }
        let test = self.tolerant_condition(test);
        let step = step.and_then(|step| self.attempt(|this| Ok(this.rvalue(step)?.expr)));
        let body = self.loop_body(body);
        parts.push(self.b.at(span).stmt(Stmt::While { test, step, body }));
        parts
    }

    /// A test that is missing holds. One in error does too, so that the body is still checked.
    fn tolerant_condition(&mut self, test: Option<ast::ExprId>) -> altitude_hir::ExprId {
        let test = test.and_then(|test| self.attempt(|this| this.condition(test)));
        test.unwrap_or_else(|| self.b.bool(true))
    }

    fn loop_body(&mut self, id: ast::StmtId) -> StmtId {
        self.jumps().enter_loop();
        let body = self.substatement(id);
        self.jumps().leave_loop();
        body
    }

    fn return_statement(
        &mut self,
        value: Option<ast::ExprId>,
        span: Span,
        steps: &mut Vec<StmtId>,
    ) -> Checked<()> {
        let result = self.in_body().0.ty().result;
        let value = match value {
            Some(value) if result.is(Ty::void()) => {
                steps.push(self.effect(value)?);
                None
            }
            Some(value) => Some(self.coerced(value, result)?),
            None => None,
        };
        // The result is worked out before the cleanups run.
        let (body, b) = self.in_body();
        let cleanups = body.jumps().function_end(b.at(span));
        let value = value
            .map(|value| if cleanups.is_some() { self.save(value, steps) } else { value }.expr);
        steps.extend(cleanups);
        let value = value.or_else(|| self.b.unspecified(self.b.function().result()));
        steps.push(self.b.at(span).stmt(Stmt::Return(value)));
        Ok(())
    }

    /// `[[clang::musttail]] return f(…);`
    fn tail_call(&mut self, statement: ast::StmtId, span: Span) -> Checked<Stmt> {
        let ast::Stmt::Return(Some(value)) = self.ast.stmts[statement].0 else {
            return fail!(span, "`musttail` must stand before the `return` of a call");
        };
        let (written, result) = (self.ast.exprs[value].1, self.in_body().0.ty().result);
        if !matches!(self.ast.exprs[value].0, ast::Expr::Call(..)) {
            return fail!(written, "`musttail` needs a call, and nothing else");
        }
        let value = self.rvalue(value)?;
        if self.types.hir(value.ty) != self.types.hir(result) {
            let [given, wanted] = [value.ty, result].map(|ty| self.types.quote(ty));
            return fail!(
                written,
                "a tail call must give {wanted}, as its caller does, but this gives {given}"
            );
        }
        let (body, b) = self.in_body();
        if body.jumps().function_end(b.at(span)).is_some() {
            return fail!(span, "a cleanup must run after this call, so it cannot be a tail call");
        }
        // A call of a `cold` function has a hint before it. A builtin is no call, and needs no frame.
        let (hint, call) = match *b.function().expr(value.expr) {
            Expr::Sequence(first, Some(last)) => (Some(first), last),
            _ => (None, value.expr),
        };
        let Expr::Call(call) = b.function().expr(call).clone() else {
            return Ok(Stmt::Return(Some(value.expr)));
        };
        let leave = b.at(written).tail_call_pointer(call.callee(), call.args().iter().copied());
        Ok(Stmt::Block(hint.into_iter().chain([b.evaluate(leave)]).collect()))
    }

    fn place_label(&mut self, label: ast::Label) -> Checked<Label> {
        let (bounds, span) = match label {
            ast::Label::Named(name) => {
                let (spelling, (body, b)) = (self.spelling(name.ident), self.in_body());
                return body.jumps().place_label(name, spelling, b);
            }
            ast::Label::Default(span) => (None, span),
            ast::Label::Case(first, last) => {
                let low = self.integer_constant(first, "a `case`")?;
                let high = last.map_or(Ok(low), |last| self.integer_constant(last, "a `case`"))?;
                (Some((low, high)), self.ast.exprs[first].1)
            }
        };
        let (body, b) = self.in_body();
        body.jumps().place_case(bounds, span, b)
    }

    /// `({ …; value; })`
    pub(crate) fn statement_expression(
        &mut self,
        block: ast::StmtId,
        span: Span,
    ) -> Checked<Value> {
        let (ast::Stmt::Compound(statements), true) =
            (&self.ast.stmts[block].0, self.body.is_some())
        else {
            return fail!(span, "statements can stand in an expression only inside a function");
        };
        self.scoped(span, |this| {
            this.in_body().0.regions().raise(Barrier::Expression);
            let outer = this.in_body().0.regions().current();
            let (mut steps, value) = this.statements_with_value(statements, span)?;
            let (body, b) = this.in_body();
            let release = body.jumps().scope_end(outer, b);
            let Some(mut value) = value else {
                steps.extend(release);
                return Ok(this.void(steps, span));
            };
            // The value is computed among the statements if it may jump back to them, or read their arrays.
            if release.is_some() || (!steps.is_empty() && this.b.function().assigns(value.expr)) {
                if value.ty.is(Ty::void()) {
                    steps.push(this.discard(value));
                    steps.extend(release);
                    return Ok(this.void(steps, span));
                }
                value = this.save(value, &mut steps);
                steps.extend(release);
            }
            Ok(this.after(steps, value))
        })
    }

    /// The translation of `statements`. If the last is an expression, that is given apart.
    fn statements_with_value(
        &mut self,
        statements: &[ast::StmtId],
        span: Span,
    ) -> Checked<(Vec<StmtId>, Option<Value>)> {
        let Some((&last, first)) = statements.split_last() else { return Ok((Vec::new(), None)) };
        let mut steps = self.statements(first);
        let last = self.labels_into(last, &mut steps);
        let ast::Stmt::Expr(value) = self.ast.stmts[last].0 else {
            self.statement_into(last, &mut steps);
            return Ok((steps, None));
        };
        Ok((steps, Some(Value { span, ..self.rvalue(value)? })))
    }
}
