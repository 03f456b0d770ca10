//! Checks that every reference exists and every operation is well typed.

use altitude_base::{
    Declarations, Diagnostic, FuncId, Id, Mode, Param, Prototype, Span, Type, counted,
};

use super::{Body, MODES, Source, UNSIGNED, with, with_conversion};
use crate::{Block, Call, Constant, Op, Terminator};

/// Where something is: its block, and its place in the source.
type Site = (Block, Span);

/// Checks one function.
pub struct Checker<'a, B> {
    declarations: &'a Declarations,
    prototype: &'a Prototype,
    body: &'a B,
}

impl<'a, B: Body> Checker<'a, B> {
    /// A checker of `body`, as that of the function `id`.
    pub fn new(declarations: &'a Declarations, id: FuncId, body: &'a B) -> Self {
        Self { declarations, prototype: declarations.function(id), body }
    }

    /// Checks the parameters, the slots, and every instruction and terminator.
    pub fn check(&self) -> Result<(), Diagnostic> {
        let (body, span) = (self.body, self.prototype.span());
        let declared = self.prototype.signature().params().iter().map(Param::ty).map(Some);
        if !body.parameters().map(|param| body.register(param).1).eq(declared) {
            return Err(self.fault(span, "the parameters do not fit the signature"));
        }
        if body.frame().values().any(|slot| !slot.align().is_power_of_two()) {
            return Err(self.fault(span, "the alignment of a slot is not a power of two"));
        }
        (0..body.node_count()).map(Id::new).try_for_each(|block| {
            let (terminator, end) = body.ending(block);
            let mut instructions = body.instructions(block).peekable();
            while let Some((dest, op, span)) = instructions.next() {
                self.instruction((block, span), dest, op)?;
                if let Op::Call(call) = op
                    && op.is_tail_call()
                {
                    let next = instructions.peek().is_none().then_some(terminator);
                    self.tail_call(dest, call, next)
                        .map_err(|fault| self.fault_in((block, span), fault))?;
                }
            }
            self.terminator((block, end), terminator)
        })
    }

    /// An error about something in a block.
    pub fn fault_in(&self, (block, span): Site, message: impl AsRef<str>) -> Diagnostic {
        let name = self.block_name(block);
        let span = if span == Span::NONE { self.prototype.span() } else { span };
        Diagnostic::error(
            span,
            format!("in `{}`, block {name}: {}", self.prototype.name(), message.as_ref()),
        )
    }

    /// What a message calls `block`, which need not exist.
    pub fn block_name(&self, block: Block) -> String {
        let exists = block.index() < self.body.node_count();
        let name = exists.then(|| self.body.block_name(block)).flatten();
        name.map_or(block.to_string(), ToString::to_string)
    }

    /// What a message calls `operand`: its name, its number, or the constant.
    pub fn describe(&self, operand: B::Operand) -> String {
        match self.body.resolve(operand) {
            Source::Register(register) => self.register_name(register),
            Source::Constant(Constant::Scalar(value)) => value.to_string(),
            Source::Constant(Constant::Symbol(symbol)) if self.declarations.contains(symbol) => {
                format!("`{}`", self.declarations.name(symbol))
            }
            Source::Constant(Constant::Undef(_)) => "`undef`".into(),
            Source::Constant(_) => "an address".into(),
        }
    }

    fn register_name(&self, register: usize) -> String {
        let name =
            (register < self.body.registers()).then(|| self.body.register(register).0).flatten();
        name.map_or(format!("v{register}"), |name| format!("`{name}`"))
    }

    /// An error about this function.
    pub fn fault(&self, span: Span, message: impl AsRef<str>) -> Diagnostic {
        let span = if span == Span::NONE { self.prototype.span() } else { span };
        Diagnostic::error(span, format!("in `{}`: {}", self.prototype.name(), message.as_ref()))
    }

    /// The type of `operand`, which is used at `site`.
    pub fn type_of(&self, operand: B::Operand, site: Site) -> Result<Type, Diagnostic> {
        let ty = match self.body.resolve(operand) {
            Source::Register(register) => self.register_type(register),
            Source::Constant(Constant::Scalar(value)) if value.ty().is_vector() => {
                return Err(self.fault_in(site, "a vector cannot be a constant"));
            }
            Source::Constant(constant) => Some(constant.ty()).filter(|_| match constant {
                Constant::Symbol(symbol) => self.declarations.contains(symbol),
                Constant::Slot(slot) => self.body.frame().get(slot).is_some(),
                Constant::Scalar(_) | Constant::Undef(_) => true,
            }),
        };
        ty.ok_or_else(|| {
            self.fault_in(
                site,
                format!("{} is not a value of this function", self.describe(operand)),
            )
        })
    }

    fn register_type(&self, register: usize) -> Option<Type> {
        if register < self.body.registers() { self.body.register(register).1 } else { None }
    }

    fn instruction(
        &self,
        site: Site,
        dest: Option<usize>,
        op: &Op<B::Operand>,
    ) -> Result<(), Diagnostic> {
        let mut found = Ok(());
        let typed = op.map(|operand| {
            self.type_of(operand, site).unwrap_or_else(|fault| {
                found = Err(fault);
                Type::Ptr
            })
        });
        found?;
        if !typed.is_well_typed() {
            return Err(self.fault_in(site, self.mistyping(op, &typed)));
        }
        let may_drop = matches!(op, Op::Call(_) | Op::Intrinsic(..));
        let message = match (dest.map(|dest| self.register_type(dest)), typed.result_type(|ty| ty))
        {
            (Some(None), _) => "the destination is not a variable of this function".into(),
            (Some(_), None) => "this operation has no result to assign".into(),
            (Some(Some(ty)), Some(result)) if ty != result => {
                let name = dest.map(|dest| self.register_name(dest)).unwrap_or_default();
                format!("the result is {result}, but its destination {name} is {ty}")
            }
            (None, Some(_)) if !may_drop => "the result goes nowhere".into(),
            _ => return Ok(()),
        };
        Err(self.fault_in(site, message))
    }

    fn terminator(
        &self,
        site: Site,
        terminator: &Terminator<B::Operand>,
    ) -> Result<(), Diagnostic> {
        if terminator.targets().any(|target| target.index() >= self.body.node_count()) {
            return Err(self.fault_in(site, "a jump to a block that does not exist"));
        }
        match *terminator {
            Terminator::Branch { test, left, right, .. } => {
                let types = [self.type_of(left, site)?, self.type_of(right, site)?];
                let typed = Op::Compare(test, types[0], types[1]);
                if types[0].is_vector() || !typed.is_well_typed() {
                    return Err(self
                        .fault_in(site, self.mistyping(&Op::Compare(test, left, right), &typed)));
                }
            }
            Terminator::Switch(value, ref switch) => {
                let (ty, cases) = (self.type_of(value, site)?, switch.cases());
                if !ty.is_integer()
                    || cases.iter().any(|&(case, _)| ty.wrap(case as u64) != case as u64)
                {
                    return Err(
                        self.fault_in(site, format!("the cases do not fit a value of type {ty}"))
                    );
                }
                if let Some([(case, _), _]) = cases.array_windows().find(|[a, b]| a.0 == b.0) {
                    return Err(self.fault_in(site, format!("the case {case} comes twice")));
                }
            }
            Terminator::Return(value) => {
                let given = value.map(|value| self.type_of(value, site)).transpose()?;
                let wanted = self.prototype.signature().result_type();
                if given != wanted {
                    let [given, wanted] =
                        [given, wanted].map(|ty| ty.map_or("nothing", Type::name));
                    return Err(self.fault_in(
                        site,
                        format!("it must return {wanted}, but returns {given} here"),
                    ));
                }
            }
            Terminator::Jump(_) | Terminator::Trap(_) => {}
        }
        Ok(())
    }

    /// Checks a tail call whose result goes to `dest`, and after which the block ends with `next`.
    fn tail_call(
        &self,
        dest: Option<usize>,
        call: &Call<B::Operand>,
        next: Option<&Terminator<B::Operand>>,
    ) -> Result<(), &'static str> {
        let (own, resolve) = (self.prototype.signature(), |operand| self.body.resolve(operand));
        call.signature().against_tail_call_from(own).map_or(Ok(()), Err)?;
        if !matches!(next, Some(Terminator::Return(value)) if value.map(resolve) == dest.map(Source::Register))
        {
            return Err("a tail call must come just before a `return` of its result");
        }
        let own_pointer = own.result_pointer().and(self.body.parameters().next());
        if own_pointer.is_some_and(|pointer| resolve(call.args()[0]) != Source::Register(pointer)) {
            return Err("a tail call must pass on the pointer to its caller's result");
        }
        Ok(())
    }

    /// What is wrong with `op`, whose operands have the types in `typed`.
    fn mistyping(&self, op: &Op<B::Operand>, typed: &Op<Type>) -> String {
        let (mut operands, mut types) = (Vec::new(), Vec::new());
        op.for_each_operand(|operand| operands.push(self.describe(operand)));
        typed.for_each_operand(|ty| types.push(ty));
        let all =
            Vec::from_iter(operands.iter().zip(&types).map(|(name, ty)| format!("{name}: {ty}")));
        let operator = match *typed {
            Op::Call(ref call) => return mistyped_call(call, &operands),
            Op::Unary(op, ty) => format!("`{}`", op.symbol(ty)),
            Op::Binary(op, Mode::Plain, ..) => format!("`{}`", op.symbol()),
            Op::Binary(op, mode, ..) => format!("`{}`", with(op.symbol().into(), MODES, mode)),
            Op::Compare(test, ..) => {
                format!("`{}`", with(test.symbol().into(), UNSIGNED, test.is_unsigned()))
            }
            Op::Convert(how, to, _) => format!("`{}`", with_conversion(format!("({to})"), how)),
            Op::Intrinsic(ref what, _) => format!("`{}`", what.name()),
            Op::Select(..) => "`select`".into(),
            Op::Load(..) => "a load".into(),
            Op::Store(..) => "a store".into(),
            Op::Copy(_) | Op::Address(_) => "an address".into(),
        };
        format!("{operator} does not take ({})", all.join(", "))
    }
}

/// What is wrong with `call`, whose callee and arguments have `names`.
fn mistyped_call(call: &Call<Type>, names: &[String]) -> String {
    let (callee, params) = (&names[0], call.signature().params());
    let mut pairs = (1..).zip(call.args().iter().zip(params));
    if call.callee() != Type::Ptr {
        format!("the callee {callee} is {}, and not a pointer", call.callee())
    } else if call.args().len() != params.len() {
        format!(
            "{callee} takes {}, but is given {}",
            counted(params.len(), "argument"),
            call.args().len()
        )
    } else if let Some((number, (given, wanted))) =
        pairs.find(|(_, (given, wanted))| **given != wanted.ty())
    {
        format!(
            "argument {number} of {callee}, {}, is {given}, but must be {}",
            names[number],
            wanted.ty()
        )
    } else {
        format!("the call of {callee} cannot pass its arguments that way")
    }
}
