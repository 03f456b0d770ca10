//! Checks what the interpreter, the passes and the lowering rely on.
//!
//! Scalars are compared by how they are held, so an `int` may be stored in an `unsigned`.

use altitude_base::{
    BitSet, Declarations, Diagnostic, FuncId, Id, Param, Passing, Span, Symbol, Type, recurse,
};
use rustc_hash::FxHashMap;

use crate::{
    Call, Expr, ExprId, Function, Label, Module, Node, Stmt, StmtId, Switch, TypeId, TypeKind,
    Types, VarId, Width,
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
            Context { region: body, may_break: false, may_continue: false, previous: None },
        )?;
        self.jumps.iter().try_for_each(|(label, time, jump)| {
            let lands =
                self.placed.get(label).is_some_and(|region| self.regions[region].contains(time));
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
                (Node::Expr(value), Stmt::Declare(..)) => self.stored(value, context)?,
                (Node::Expr(value), _) => self.expression(value, context)?,
            }
        }

        let (holds, fault) = match *stmt {
            Stmt::Expr(_) | Stmt::Block(_) | Stmt::Trap(_) => return Ok(()),
            Stmt::Declare(variable, value) => {
                let fits = |ty| value.is_none_or(|value| self.same(ty, function.ty(value)));
                (self.variable(variable).is_some_and(fits), "the value does not fit the variable")
            }
            Stmt::If { test, .. } | Stmt::While { test, .. } | Stmt::DoWhile { test, .. } => {
                (self.is_bool(test), "the test is not a bool")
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
                    && self.placed.insert(label, context.region).is_none(),
                "a label stands in two places, or belongs to another function",
            ),
            Stmt::Goto(label) => {
                self.jumps.push((label, time, id));
                return Ok(());
            }
            Stmt::Return(value) => (
                value.is_none_or(|value| self.same(function.result(), function.ty(value))),
                "the value does not fit the function's result",
            ),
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
        let (holds, fault) = self.typing(id, context);
        self.require(holds, span, fault)
    }

    /// Whether the node `id`, whose children are sound, is well typed; and the fault if not.
    fn typing(&self, id: ExprId, context: Context) -> (bool, &'static str) {
        let (function, types) = (self.function, self.types);
        let (ty, repr) = (function.ty(id), self.repr(id));
        let alike = |operand| self.same(ty, function.ty(operand));
        let is_pointer = repr == Some(Type::Ptr);
        let operands = "the operator does not take operands of these types";
        match *function.expr(id) {
            _ if repr.is_some_and(|ty| !function.access(id).accepts(ty)) => {
                (false, "a vector cannot be volatile or atomic")
            }
            Expr::Const(_) | Expr::Assign { postfix: true, .. } if types.is_vector(ty) => {
                (false, "a vector cannot be a constant, or the value of a postfix assignment")
            }
            Expr::Const(value) => (repr == Some(value.ty()), "the constant is not of its type"),
            Expr::Zero => (false, "a zero aggregate is only for assignments and declarations"),
            Expr::Function(callee) => (
                is_pointer && self.declarations.contains(Symbol::Function(callee)),
                "an undeclared function",
            ),
            Expr::Global(global) => {
                (self.declarations.contains(Symbol::Global(global)), "an undeclared global")
            }
            Expr::Var(variable) => (
                self.variable(variable).is_some_and(|declared| self.same(declared, ty)),
                "a variable of another type, or of another function",
            ),
            Expr::Deref(pointer) => {
                (self.repr(pointer) == Some(Type::Ptr), "only a pointer can be followed")
            }
            Expr::Index { base, ref subscripts } => {
                let strides = types.strides(function.ty(base)).unwrap_or_default();
                let holds = (1..=strides.len()).contains(&subscripts.len())
                    && ty != types.void()
                    && strides.iter().all(|stride| self.is_known(stride.width()))
                    && subscripts.iter().all(|&i| self.repr(i).is_some_and(Type::is_integer));
                (
                    holds,
                    "the subscripts do not fit an array, or a pointer to something of known size",
                )
            }
            Expr::Field { record, field } => (
                types.fields(function.ty(record)).len() > field as usize,
                "the record has no such field",
            ),
            Expr::AddressOf(place) => {
                let has_address = match *function.expr(place) {
                    Expr::Var(variable) => function.variable(variable).is_in_memory(types),
                    ref other => other.is_place(),
                };
                (is_pointer && has_address, "only a place has an address")
            }
            Expr::Unary(op, operand) => {
                (alike(operand) && repr.is_some_and(|ty| op.accepts(ty)), operands)
            }
            Expr::Binary(op, mode, left, right) => (
                alike(left) && alike(right) && repr.is_some_and(|ty| op.accepts(mode, ty)),
                operands,
            ),
            Expr::Compare(test, left, right) => {
                let accepted =
                    self.repr(left).is_some_and(|ty| test.accepts(ty) && repr == Some(ty.truth()));
                (accepted && self.repr(left) == self.repr(right), operands)
            }
            Expr::Convert(how, operand) => (
                self.repr(operand).zip(repr).is_some_and(|(from, to)| how.accepts(from, to)),
                "there is no such conversion between these types",
            ),
            Expr::And(left, right) | Expr::Or(left, right) => {
                (self.is_bool(id) && alike(left) && alike(right), operands)
            }
            Expr::Conditional { test, then, otherwise } => {
                let chooses = self.is_bool(test)
                    || repr.is_some_and(|ty| self.repr(test) == Some(ty.truth()));
                (chooses && alike(then) && alike(otherwise), operands)
            }
            Expr::Assign { target, value, postfix } => {
                let storable = repr.is_some() || (!postfix && types.size(ty).is_some());
                let holds =
                    function.expr(target).is_place() && storable && alike(target) && alike(value);
                (holds, "the target is not a place that the value fits")
            }
            Expr::Previous => (
                repr.is_some() && repr == context.previous,
                "no assignment has this previous value",
            ),
            Expr::Call(ref call) => {
                (self.is_sound_call(call, ty), "the call does not fit the function's type")
            }
            Expr::Intrinsic(ref intrinsic, ref args) => {
                let given: Option<Vec<_>> = args.iter().map(|&arg| self.repr(arg)).collect();
                (
                    given.is_some_and(|given| intrinsic.accepts(&given))
                        && repr == intrinsic.result_type()
                        && !types.is_aggregate(ty),
                    operands,
                )
            }
            Expr::Sequence(_, value) => {
                (value.map_or(ty == types.void(), alike), "a sequence has the type of its value")
            }
        }
    }

    fn is_sound_call(&self, call: &Call, result: TypeId) -> bool {
        let (function, types) = (self.function, self.types);
        let args: Vec<_> = call.args().iter().map(|&arg| function.ty(arg)).collect();
        let callee = types.target(function.ty(call.callee())).map(|ty| types.kind(ty));
        let holder = call.result().and_then(|variable| self.variable(variable));
        matches!(callee, Some(TypeKind::Function { .. }))
            && call.signature().is_consistent()
            && self.fits(call.signature(), &args, result)
            && holder == types.is_aggregate(result).then_some(result)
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

    fn is_known(&self, width: &Width) -> bool {
        let repr = |&extent| self.types.repr(self.variable(extent)?);
        width.factors().iter().all(|extent| repr(extent).is_some_and(Type::is_integer))
    }

    fn same(&self, a: TypeId, b: TypeId) -> bool {
        a == b || (self.types.repr(a).is_some() && self.types.repr(a) == self.types.repr(b))
    }

    fn variable(&self, id: VarId) -> Option<TypeId> {
        self.function.variables.get(id).map(|variable| variable.ty())
    }

    fn repr(&self, id: ExprId) -> Option<Type> {
        self.types.repr(self.function.ty(id))
    }

    fn is_bool(&self, id: ExprId) -> bool {
        self.repr(id) == Some(Type::Bool)
    }

    /// Checks that `child`, which the node at `span` refers to, can be looked up.
    fn require_own(&self, child: Node, span: Span) -> Verdict {
        let (exists, fault) = match child {
            Node::Expr(id) => {
                (self.function.exprs.get(id).is_some(), "an expression of another function")
            }
            Node::Stmt(id) => {
                (self.function.stmts.get(id).is_some(), "a statement of another function")
            }
        };
        self.require(exists, span, fault)
    }

    fn require(&self, holds: bool, span: Span, fault: &str) -> Verdict {
        let name = self.declarations.function(self.id).name();
        if holds { Ok(()) } else { Err(Diagnostic::error(span, format!("in `{name}`: {fault}"))) }
    }
}
