//! The rules of typing, for a node whose children are sound. A fault names what is involved.

use altitude_base::{BinOp, Intrinsic, Mode, Symbol, Type, counted};

use super::{Context, Verifier};
use crate::{Call, Expr, ExprId, Stmt, TypeId, TypeKind, VarId, Width};

type Typing = Result<(), String>;

/// Gives the fault, unless the condition holds.
macro_rules! require {
    ($condition:expr, $($fault:tt)*) => {
        if !$condition {
            return Err(format!($($fault)*));
        }
    };
}

impl Verifier<'_> {
    pub(super) fn statement_typing(&self, stmt: &Stmt) -> Typing {
        let result = self.function.result();
        match *stmt {
            Stmt::Declare(variable, value) => {
                let ty = self.own_variable(variable)?;
                if let Some(value) = value {
                    let name = self.variable_name(variable);
                    let (declared, given) = (|| self.quote(ty), || self.type_of(value));
                    require!(
                        self.has_type(value, ty),
                        "{} is {}, but its value is {}",
                        name(),
                        declared(),
                        given()
                    );
                }
            }
            Stmt::If { test, .. } | Stmt::While { test, .. } | Stmt::DoWhile { test, .. } => {
                require!(self.is_bool(test), "the test is {}, and not a bool", self.type_of(test));
            }
            Stmt::Return(Some(value)) => {
                require!(
                    self.has_type(value, result),
                    "it must return {}, but returns {} here",
                    self.quote(result),
                    self.type_of(value)
                );
            }
            Stmt::Return(None) => {
                require!(
                    result == self.types.void(),
                    "it must return {}, but returns nothing here",
                    self.quote(result)
                );
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn typing(&self, id: ExprId, context: Context) -> Typing {
        let (function, types) = (self.function, self.types);
        let (ty, repr) = (function.ty(id), self.repr(id));
        let is_pointer = repr == Some(Type::Ptr);
        require!(
            repr.is_none_or(|ty| function.access(id).accepts(ty)),
            "a vector cannot be volatile or atomic"
        );
        match *function.expr(id) {
            Expr::Const(_) | Expr::Assign { postfix: true, .. } if types.is_vector(ty) => {
                return Err(
                    "a vector cannot be a constant, or the value of a postfix assignment".into()
                );
            }
            Expr::Const(value) => {
                require!(
                    repr == Some(value.ty()),
                    "the constant {value} is an `{}`, and not {}",
                    value.ty(),
                    self.quote(ty)
                );
            }
            Expr::Zero => {
                return Err("a zero aggregate is only for assignments and declarations".into());
            }
            Expr::Function(callee) => {
                require!(
                    is_pointer && self.declarations.contains(Symbol::Function(callee)),
                    "an undeclared function"
                );
            }
            Expr::Global(global) => {
                require!(
                    self.declarations.contains(Symbol::Global(global)),
                    "an undeclared global"
                );
            }
            Expr::Var(variable) => {
                let (declared, name) = (self.own_variable(variable)?, self.variable_name(variable));
                require!(
                    self.same(declared, ty),
                    "{} is {}, but is used as {}",
                    name(),
                    self.quote(declared),
                    self.quote(ty)
                );
            }
            Expr::Deref(pointer) => {
                require!(
                    self.repr(pointer) == Some(Type::Ptr),
                    "only a pointer can be followed, and this is {}",
                    self.type_of(pointer)
                );
            }
            Expr::Index { base, ref subscripts } => self.subscripts(base, subscripts, ty)?,
            Expr::Field { record, field } => {
                let count = types.fields(function.ty(record)).len();
                require!(
                    count > field as usize,
                    "{} has {}, and none at position {field}",
                    self.type_of(record),
                    counted(count, "field")
                );
            }
            Expr::AddressOf(place) => {
                let has_address = match *function.expr(place) {
                    Expr::Var(variable) => function.variable(variable).is_in_memory(types),
                    ref other => other.is_place(),
                };
                require!(is_pointer && has_address, "only a place has an address");
            }
            Expr::Unary(op, operand) => {
                let symbol = op.symbol(repr.unwrap_or(Type::I64));
                require!(
                    self.repr(operand).is_some_and(|ty| op.accepts(ty)),
                    "`{symbol}` does not take {}",
                    self.type_of(operand)
                );
                self.gives(symbol, function.ty(operand), ty)?;
            }
            Expr::Binary(op, mode, left, right) => self.binary(op, mode, [left, right], ty)?,
            Expr::Compare(test, left, right) => {
                self.alike(test.symbol(), left, right)?;
                let sign = if test.is_unsigned() { "an unsigned " } else { "" };
                let operand = self.repr(left).filter(|&ty| test.accepts(ty));
                let operand = operand.ok_or_else(|| {
                    format!("{sign}`{}` does not take {}", test.symbol(), self.type_of(left))
                })?;
                self.gives(test.symbol(), types.plain(operand.truth()), ty)?;
            }
            Expr::Convert(how, operand) => {
                let converts =
                    self.repr(operand).zip(repr).is_some_and(|(from, to)| how.accepts(from, to));
                require!(
                    converts,
                    "there is no conversion `{how:?}` from {} to {}",
                    self.type_of(operand),
                    self.quote(ty)
                );
            }
            ref logical @ (Expr::And(left, right) | Expr::Or(left, right)) => {
                let word = if let Expr::And(..) = logical { "and" } else { "or" };
                for (side, operand) in [("left", left), ("right", right)] {
                    require!(
                        self.is_bool(operand),
                        "the {side} operand of `{word}` is {}, and not a bool",
                        self.type_of(operand)
                    );
                }
                self.gives(word, function.ty(left), ty)?;
            }
            Expr::Conditional { test, then, otherwise } => {
                let chooses = self.is_bool(test)
                    || repr.is_some_and(|ty| self.repr(test) == Some(ty.truth()));
                require!(chooses, "the test of `?:` is {}, and not a bool", self.type_of(test));
                let arms = || [then, otherwise].map(|arm| self.type_of(arm)).join(" and ");
                require!(
                    self.has_type(then, function.ty(otherwise)),
                    "the arms of `?:` are {}, but must have one type",
                    arms()
                );
                self.gives("?:", function.ty(then), ty)?;
            }
            Expr::Assign { target, value, postfix } => {
                require!(function.expr(target).is_place(), "the target of `=` is not a place");
                let is_storable = repr.is_some() || (!postfix && types.size(ty).is_some());
                require!(is_storable, "{} cannot be assigned in this way", self.quote(ty));
                require!(
                    self.has_type(value, function.ty(target)),
                    "the target of `=` is {}, but the value is {}",
                    self.type_of(target),
                    self.type_of(value)
                );
                self.gives("=", function.ty(target), ty)?;
            }
            Expr::Previous => {
                require!(
                    repr.is_some() && repr == context.previous,
                    "no assignment has this previous value"
                );
            }
            Expr::Call(ref call) => {
                self.call(call, ty)?;
                if call.signature().is_tail_call() {
                    require!(
                        context.returned == Some(id),
                        "a tail call must be the value of a `return`"
                    );
                    let own = self.declarations.function(self.id).signature();
                    call.signature().against_tail_call_from(own).map_or(Ok(()), Err)?;
                }
            }
            Expr::Intrinsic(ref what, ref operands) => self.intrinsic(what, operands, ty)?,
            Expr::Sequence(_, Some(value)) => self.gives("sequence", function.ty(value), ty)?,
            Expr::Sequence(_, None) => {
                require!(
                    ty == types.void() || types.is_never(ty),
                    "a sequence without a value is not {}",
                    self.quote(ty)
                );
            }
        }
        Ok(())
    }

    fn binary(&self, op: BinOp, mode: Mode, [left, right]: [ExprId; 2], ty: TypeId) -> Typing {
        let symbol = op.symbol();
        self.alike(symbol, left, right)?;
        let accepts = |mode| self.repr(left).is_some_and(|ty| op.accepts(mode, ty));
        require!(accepts(Mode::Plain), "`{symbol}` does not take {}", self.type_of(left));
        require!(accepts(mode), "`{symbol}` on {} has no mode `{mode:?}`", self.type_of(left));
        self.gives(symbol, self.function.ty(left), ty)
    }

    fn subscripts(&self, base: ExprId, subscripts: &[ExprId], ty: TypeId) -> Typing {
        let strides = self.types.strides(self.function.ty(base)).unwrap_or_default();
        let is_sized =
            !strides.is_empty() && strides.iter().all(|stride| self.is_known(stride.width()));
        require!(
            is_sized,
            "{} is no array, and no pointer to something of known size",
            self.type_of(base)
        );
        let fits = (1..=strides.len()).contains(&subscripts.len()) && ty != self.types.void();
        require!(
            fits,
            "{} takes {}, but is given {}",
            self.type_of(base),
            counted(strides.len(), "subscript"),
            subscripts.len()
        );
        for (number, &subscript) in (1..).zip(subscripts) {
            require!(
                self.repr(subscript).is_some_and(Type::is_integer),
                "subscript {number} is {}, and not an integer",
                self.type_of(subscript)
            );
        }
        Ok(())
    }

    fn call(&self, call: &Call, result: TypeId) -> Typing {
        let (function, types) = (self.function, self.types);
        let callee = types.target(function.ty(call.callee())).map(|ty| types.kind(ty));
        let Some(TypeKind::Function { params, variadic, .. }) = callee else {
            return Err(format!(
                "the callee is {}, and not a pointer to a function",
                self.type_of(call.callee())
            ));
        };
        let args: Vec<_> = call.args().iter().map(|&arg| function.ty(arg)).collect();
        let holder = call.result().and_then(|variable| self.variable(variable));
        if call.signature().is_consistent()
            && self.fits(call.signature(), &args, result)
            && holder == types.is_aggregate(result).then_some(result)
        {
            return Ok(());
        }

        let name = match *function.expr(call.callee()) {
            Expr::Function(id) => format!("`{}`", self.declarations.function(id).name()),
            _ => "the callee".into(),
        };
        let has_enough = args.len() == params.len() || (*variadic && args.len() > params.len());
        require!(
            has_enough,
            "{name} takes {}, but is given {}",
            counted(params.len(), "argument"),
            args.len()
        );
        for (number, (&given, &wanted)) in (1..).zip(args.iter().zip(params)) {
            require!(
                self.same(given, wanted),
                "argument {number} of {name} is {}, but must be {}",
                self.quote(given),
                self.quote(wanted)
            );
        }
        Err(format!("an argument or the result of {name} has a type that cannot be passed"))
    }

    fn intrinsic(&self, what: &Intrinsic, operands: &[ExprId], ty: TypeId) -> Typing {
        let given: Option<Vec<_>> = operands.iter().map(|&operand| self.repr(operand)).collect();
        let list =
            || Vec::from_iter(operands.iter().map(|&operand| self.type_of(operand))).join(", ");
        require!(
            given.is_some_and(|given| what.accepts(&given)),
            "`{}` does not take ({})",
            what.name(),
            list()
        );
        let fits = self.types.repr(ty) == what.result_type() && !self.types.is_aggregate(ty);
        require!(fits, "`{}` does not give {}", what.name(), self.quote(ty));
        Ok(())
    }

    fn alike(&self, symbol: &str, left: ExprId, right: ExprId) -> Typing {
        let both = || [left, right].map(|operand| self.type_of(operand)).join(" and ");
        require!(
            self.has_type(left, self.function.ty(right)),
            "the operands of `{symbol}` are {}, but must have one type",
            both()
        );
        Ok(())
    }

    /// Checks that the node of `symbol`, whose result is a `result`, `claims` to have that type.
    fn gives(&self, symbol: &str, result: TypeId, claims: TypeId) -> Typing {
        require!(
            self.same(result, claims),
            "this `{symbol}` gives {}, and not {}",
            self.quote(result),
            self.quote(claims)
        );
        Ok(())
    }

    fn own_variable(&self, id: VarId) -> Result<TypeId, String> {
        self.variable(id).ok_or_else(|| format!("the variable {id} belongs to another function"))
    }

    fn is_known(&self, width: &Width) -> bool {
        let repr = |&extent| self.types.repr(self.variable(extent)?);
        width.factors().iter().all(|extent| repr(extent).is_some_and(Type::is_integer))
    }

    fn has_type(&self, id: ExprId, ty: TypeId) -> bool {
        self.same(self.function.ty(id), ty)
    }

    fn variable_name(&self, id: VarId) -> impl Fn() -> String {
        move || {
            self.function
                .variable(id)
                .name()
                .map_or("the variable".into(), |name| format!("`{name}`"))
        }
    }

    fn type_of(&self, id: ExprId) -> String {
        self.quote(self.function.ty(id))
    }

    fn quote(&self, ty: TypeId) -> String {
        format!("`{}`", self.types.display(ty, Some(self.function)))
    }
}
