//! Checks what the interpreter, the passes and the lowering rely on.
//!
//! Scalars are compared by how they are held, so an `int` may be stored in an `unsigned`.

mod typing;

use altitude_base::{
    BitSet, Declarations, Diagnostic, FuncId, Id, Param, Passing, Span, Type, recurse,
};
use rustc_hash::FxHashMap;

use crate::{
    Expr, ExprId, Function, Label, Module, Node, Stmt, StmtId, Switch, TypeId, Types, VarId,
};

/// Checks `module`, and reports its first fault.
pub fn verify(module: &Module) -> Result<(), Diagnostic> {
    module.code.verify_with(|id, function| {
        let mut verifier = Verifier {
            declarations: module.declarations(),
            types: module.types(),
            id,
            function,
            seen: BitSet::new(function.stmts.len()),
            regions: FxHashMap::default(),
            clock: 0,
            placed: FxHashMap::default(),
            jumps: Vec::new(),
        };
        verifier.function()
    })
}

struct Verifier<'a> {
    declarations: &'a Declarations,
    types: &'a Types,
    id: FuncId,
    function: &'a Function,
    seen: BitSet<StmtId>,
    /// A region is the body, or a statement inside an expression. Control enters one only at its
    /// top, so a jump must lie within the times at which its label's region began and ended.
    regions: FxHashMap<StmtId, std::ops::Range<usize>>,
    clock: usize,
    placed: FxHashMap<Label, StmtId>,
    jumps: Vec<(Label, usize, StmtId)>,
}

/// What surrounds a node.
#[derive(Clone, Copy)]
struct Context {
    region: StmtId,
    may_break: bool,
    may_continue: bool,
    /// How the target of the innermost assignment is held.
    previous: Option<Type>,
    /// The value of the innermost `return`, which alone may be a tail call.
    returned: Option<ExprId>,
}

type Verdict = Result<(), Diagnostic>;

impl Verifier<'_> {
    fn function(&mut self) -> Verdict {
        let (function, types) = (self.function, self.types);
        let prototype = self.declarations.function(self.id);
        let params: Vec<_> =
            function.params().iter().map(|&id| function.variable(id).ty()).collect();
        let fits = self.fits(prototype.signature(), &params, function.result());
        self.require(
            fits,
            prototype.span(),
            "the parameters or the result do not fit the signature",
        )?;
        for (_, variable) in function.variables() {
            let sized =
                types.size(variable.ty()).is_some() && variable.align(types).is_power_of_two();
            self.require(sized, variable.span(), "a variable needs a type of fixed size")?;
        }

        let body = function.body();
        self.require_own(body.into(), prototype.span())?;
        self.region(
            body,
            Context {
                region: body,
                may_break: false,
                may_continue: false,
                previous: None,
                returned: None,
            },
        )?;
        self.jumps.iter().try_for_each(|(label, time, jump)| {
            let lands = !function.owner.disowns(*label)
                && self.placed.get(label).is_some_and(|region| self.regions[region].contains(time));
            self.require(
                lands,
                function.span(*jump),
                "a jump to a label that is missing, or inside an expression",
            )
        })
    }

    fn region(&mut self, region: StmtId, context: Context) -> Verdict {
        let start = self.clock;
        self.statement(region, Context { region, ..context })?;
        self.regions.insert(region, start..self.clock);
        Ok(())
    }

    fn statement(&mut self, id: StmtId, context: Context) -> Verdict {
        let function = self.function;
        let (span, fresh) = (function.span(id), self.seen.insert(id));
        self.require(fresh, span, "a statement stands in two places")?;
        let time = self.clock;
        self.clock += 1;

        let stmt = function.stmt(id);
        let inner = match stmt {
            Stmt::While { .. } | Stmt::DoWhile { .. } => {
                Context { may_break: true, may_continue: true, ..context }
            }
            Stmt::Switch(_) => Context { may_break: true, ..context },
            _ => context,
        };
        let mut children = Vec::new();
        stmt.for_each_child(|child| children.push(child));
        for child in children {
            self.require_own(child, span)?;
            match (child, stmt) {
                (Node::Stmt(child), _) => recurse(|| self.statement(child, inner))?,
                (Node::Expr(value), Stmt::Declare(..)) => {
                    self.stored(value, Context { returned: None, ..context })?
                }
                (Node::Expr(value), Stmt::Return(_)) => {
                    self.expression(value, Context { returned: Some(value), ..context })?
                }
                (Node::Expr(value), _) => {
                    self.expression(value, Context { returned: None, ..context })?
                }
            }
        }

        let (holds, fault) = match *stmt {
            Stmt::Expr(_) | Stmt::Block(_) | Stmt::Trap(_) => return Ok(()),
            Stmt::Declare(..)
            | Stmt::Return(_)
            | Stmt::If { .. }
            | Stmt::While { .. }
            | Stmt::DoWhile { .. } => {
                return self.statement_typing(stmt).map_err(|fault| self.fault(span, &fault));
            }
            Stmt::Switch(ref switch) => {
                let labels = switch.cases().iter().map(|case| case.label()).chain(switch.default());
                self.jumps.extend(labels.map(|label| (label, time, id)));
                (self.has_distinct_cases(switch), "the cases overlap, or do not fit the value")
            }
            Stmt::Break => (context.may_break, "`break` outside a loop or switch"),
            Stmt::Continue => (context.may_continue, "`continue` outside a loop"),
            Stmt::Label(label) => (
                label.index() < function.label_count()
                    && !function.owner.disowns(label)
                    && self.placed.insert(label, context.region).is_none(),
                "a label stands in two places, or belongs to another function",
            ),
            Stmt::Goto(label) => {
                self.jumps.push((label, time, id));
                return Ok(());
            }
        };
        self.require(holds, span, fault)
    }

    fn has_distinct_cases(&self, switch: &Switch) -> bool {
        let Some(ty) = self.repr(switch.value()).filter(|ty| ty.is_integer()) else { return false };
        let fits = |value: i64| ty.wrap(value as u64) == value as u64;
        let cases = switch.cases();
        cases.iter().all(|case| case.low() <= case.high() && fits(case.low()) && fits(case.high()))
            && cases.array_windows().all(|[below, above]| below.high() < above.low())
    }

    /// The value of an assignment or a declaration, which alone may be an [`Expr::Zero`].
    fn stored(&mut self, id: ExprId, context: Context) -> Verdict {
        let function = self.function;
        let zero = *function.expr(id) == Expr::Zero;
        if zero && self.types.is_aggregate(function.ty(id)) {
            return Ok(());
        }
        self.expression(id, context)
    }

    fn expression(&mut self, id: ExprId, context: Context) -> Verdict {
        let function = self.function;
        let (expr, span) = (function.expr(id), function.span(id));
        // Position tells an assignment's value from its target, since one node may be both.
        let (mut verdict, mut position) = (Ok(()), 0);
        expr.for_each_child(|child| {
            if verdict.is_ok() {
                verdict = self.require_own(child, span);
            }
            if verdict.is_err() {
                return;
            }
            verdict = recurse(|| match (child, expr) {
                (Node::Stmt(first), _) => self.region(first, context),
                (Node::Expr(child), _) if child >= id => {
                    self.require(false, span, "an expression contains itself")
                }
                (Node::Expr(value), &Expr::Assign { target, .. }) if position == 1 => {
                    self.stored(value, Context { previous: self.repr(target), ..context })
                }
                (Node::Expr(child), _) => self.expression(child, context),
            });
            position += 1;
        });
        verdict?;
        self.typing(id, context).map_err(|fault| self.fault(span, &fault))
    }

    /// Whether values of these types can travel as `signature` says.
    fn fits(
        &self,
        signature: &altitude_base::Signature,
        params: &[TypeId],
        result: TypeId,
    ) -> bool {
        let types = self.types;
        let all =
            types.is_aggregate(result).then_some(result).into_iter().chain(params.iter().copied());
        let travels = |(ty, param): (TypeId, &Param)| match param.passing() {
            Passing::ByValue(aggregate) | Passing::Result(aggregate) => {
                types.is_aggregate(ty) && types.size(ty) == Some(aggregate.size())
            }
            _ => types.repr(ty) == Some(param.ty()),
        };
        all.clone().count() == signature.params().len()
            && all.zip(signature.params()).all(travels)
            && types.repr(result) == signature.result_type()
    }

    fn same(&self, a: TypeId, b: TypeId) -> bool {
        a == b || (self.types.repr(a).is_some() && self.types.repr(a) == self.types.repr(b))
    }

    fn variable(&self, id: VarId) -> Option<TypeId> {
        let variable = self.function.variables.get(id).filter(|_| !self.function.owner.disowns(id));
        variable.map(|variable| variable.ty())
    }

    fn repr(&self, id: ExprId) -> Option<Type> {
        self.types.repr(self.function.ty(id))
    }

    fn is_bool(&self, id: ExprId) -> bool {
        self.repr(id) == Some(Type::Bool)
    }

    /// Checks that `child`, which the node at `span` refers to, can be looked up.
    fn require_own(&self, child: Node, span: Span) -> Verdict {
        let Function { exprs, stmts, owner, .. } = self.function;
        let (exists, fault) = match child {
            Node::Expr(id) => {
                (exprs.get(id).is_some() && !owner.disowns(id), "an expression of another function")
            }
            Node::Stmt(id) => {
                (stmts.get(id).is_some() && !owner.disowns(id), "a statement of another function")
            }
        };
        self.require(exists, span, fault)
    }

    fn require(&self, holds: bool, span: Span, fault: &str) -> Verdict {
        if holds { Ok(()) } else { Err(self.fault(span, fault)) }
    }

    fn fault(&self, span: Span, fault: &str) -> Diagnostic {
        let name = self.declarations.function(self.id).name();
        Diagnostic::error(span, format!("in `{name}`: {fault}"))
    }
}
