//! Checks that every reference exists and every operation is well typed.

use altitude_base::{Declarations, Diagnostic, FuncId, Id, Param, Prototype, Span, Type};

use super::{Body, Source};
use crate::{Constant, Op, Terminator};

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
            body.instructions(block)
                .try_for_each(|(dest, op, span)| self.instruction(dest, op, span))?;
            let (terminator, span) = body.ending(block);
            self.terminator(terminator, span)
        })
    }

    /// An error about this function.
    pub fn fault(&self, span: Span, message: impl AsRef<str>) -> Diagnostic {
        let span = if span == Span::NONE { self.prototype.span() } else { span };
        Diagnostic::error(span, format!("in `{}`: {}", self.prototype.name(), message.as_ref()))
    }

    /// The type of `operand`, which is used at `span`.
    pub fn type_of(&self, operand: B::Operand, span: Span) -> Result<Type, Diagnostic> {
        let ty = match self.body.resolve(operand) {
            Source::Register(register) => self.register_type(register),
            Source::Constant(Constant::Scalar(value)) if value.ty().is_vector() => {
                return Err(self.fault(span, "a vector cannot be a constant"));
            }
            Source::Constant(constant) => Some(constant.ty()).filter(|_| match constant {
                Constant::Symbol(symbol) => self.declarations.contains(symbol),
                Constant::Slot(slot) => self.body.frame().get(slot).is_some(),
                Constant::Scalar(_) | Constant::Undef(_) => true,
            }),
        };
        ty.ok_or_else(|| self.fault(span, "an operand is not a value of this function"))
    }

    fn register_type(&self, register: usize) -> Option<Type> {
        if register < self.body.registers() { self.body.register(register).1 } else { None }
    }

    fn instruction(
        &self,
        dest: Option<usize>,
        op: &Op<B::Operand>,
        span: Span,
    ) -> Result<(), Diagnostic> {
        let mut found = Ok(());
        let typed = op.map(|operand| {
            self.type_of(operand, span).unwrap_or_else(|fault| {
                found = Err(fault);
                Type::Ptr
            })
        });
        found?;
        if !typed.is_well_typed() {
            let mut types = Vec::new();
            typed.for_each_operand(|ty| types.push(ty));
            return Err(self.mistyped(span, &types[matches!(op, Op::Call(_)).into()..]));
        }
        let may_drop = matches!(op, Op::Call(_) | Op::Intrinsic(..));
        let message = match (dest.map(|dest| self.register_type(dest)), typed.result_type(|ty| ty))
        {
            (Some(None), _) => "the destination is not a variable of this function".into(),
            (Some(_), None) => "this operation has no result to assign".into(),
            (Some(Some(dest)), Some(result)) if dest != result => {
                format!("the result is {result}, but its destination is {dest}")
            }
            (None, Some(_)) if !may_drop => "the result goes nowhere".into(),
            _ => return Ok(()),
        };
        Err(self.fault(span, message))
    }

    fn terminator(
        &self,
        terminator: &Terminator<B::Operand>,
        span: Span,
    ) -> Result<(), Diagnostic> {
        if terminator.targets().any(|target| target.index() >= self.body.node_count()) {
            return Err(self.fault(span, "a jump to a block that does not exist"));
        }
        match *terminator {
            Terminator::Branch { test, left, right, .. } => {
                let types = [self.type_of(left, span)?, self.type_of(right, span)?];
                if types[0].is_vector() || !Op::Compare(test, types[0], types[1]).is_well_typed() {
                    return Err(self.mistyped(span, &types));
                }
            }
            Terminator::Switch(value, ref switch) => {
                let (ty, cases) = (self.type_of(value, span)?, switch.cases());
                if !ty.is_integer()
                    || cases.iter().any(|&(case, _)| ty.wrap(case as u64) != case as u64)
                {
                    return Err(
                        self.fault(span, format!("the cases do not fit a value of type {ty}"))
                    );
                }
                if let Some([(case, _), _]) = cases.array_windows().find(|[a, b]| a.0 == b.0) {
                    return Err(self.fault(span, format!("the case {case} comes twice")));
                }
            }
            Terminator::Return(value) => {
                let given = value.map(|value| self.type_of(value, span)).transpose()?;
                let wanted = self.prototype.signature().result_type();
                if given != wanted {
                    let [given, wanted] =
                        [given, wanted].map(|ty| ty.map_or("nothing", Type::name));
                    return Err(self.fault(
                        span,
                        format!("it must return {wanted}, but returns {given} here"),
                    ));
                }
            }
            Terminator::Jump(_) | Terminator::Trap(_) => {}
        }
        Ok(())
    }

    fn mistyped(&self, span: Span, types: &[Type]) -> Diagnostic {
        let types: Vec<_> = types.iter().map(|ty| ty.name()).collect();
        self.fault(span, format!("this operation does not take ({})", types.join(", ")))
    }
}
