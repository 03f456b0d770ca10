//! GNU's inline assembly.
//!
//! Each operand is given one [`Way`] from those that its constraint allows. Then the statement is
//! one [`Assembly`] intrinsic, which knows only registers, memory and constants: flags, labels and
//! the x87 become instructions round the template. A statement with an empty template needs no
//! assembler, and works at every altitude.

mod constraints;
mod operands;
mod template;

use altitude_base::{Assembly, Intrinsic, Span, Type};
use altitude_hir::{Expr, ExprId, Stmt, StmtId};

pub(crate) use self::constraints::register_named;
use self::operands::{Operand, Way};
use crate::report::{Checked, fail, unsupported};
use crate::syntax::ast::{Asm, BinaryOp};
use crate::translator::Translator;
use crate::types::Int;
use crate::typing::Value;

impl Translator<'_> {
    pub(super) fn assembly(&mut self, asm: &Asm, span: Span) -> Checked<Vec<StmtId>> {
        let mut steps = Vec::new();
        let operands = self.assembly_operands(asm, &mut steps)?;
        let mut clobbered = Vec::new();
        for &clobber in &asm.clobbers {
            let name = self.ast.text_of(clobber);
            match register_named(&name) {
                Some(register) => clobbered.push(register),
                None if constraints::is_scratch(&name) => {}
                None if name.ends_with("sp") => {
                    return unsupported(span, "assembly that clobbers the stack pointer");
                }
                None => return fail!(self.ast.exprs[clobber].1, "there is no register `{name}`"),
            }
        }
        // With no instructions, an output in a named register still gets what lies there.
        let observes = |(position, operand): (usize, &Operand)| match operand.way {
            Way::Register { constraint, .. } => {
                operand.place.is_some()
                    && constraint.len() > 1
                    && input_for(&operands, position).is_none()
            }
            Way::X87(_) => true,
            _ => false,
        };
        let is_empty = self.ast.text_of(asm.template).trim().is_empty()
            && !operands.iter().enumerate().any(observes);
        if is_empty {
            self.empty_assembly(asm, &operands, &mut steps, span)?;
        } else {
            self.flags.check_assembly(span)?;
            self.real_assembly(asm, &operands, &clobbered, &mut steps, span)?;
        }
        Ok(steps)
    }

    /// A barrier to the optimizer, after which each output in a register is its input, or zero.
    fn empty_assembly(
        &mut self,
        asm: &Asm,
        operands: &[Operand],
        steps: &mut Vec<StmtId>,
        span: Span,
    ) -> Checked<()> {
        let touches_memory =
            !asm.clobbers.is_empty() || operands.iter().any(|operand| operand.way == Way::Memory);
        if asm.is_volatile || asm.outputs.is_empty() || touches_memory {
            let mut given: Vec<_> = operands.iter().filter_map(|operand| operand.value).collect();
            given.retain(|value| self.b.types().repr(self.b.ty(value.expr)).is_some());
            let barrier = self.intrinsic(Intrinsic::Barrier, &given, span);
            steps.push(self.discard(barrier));
        }
        for (position, operand) in operands.iter().enumerate() {
            let (Some(place), Way::Register { carrier, .. }) = (operand.place, operand.way) else {
                continue;
            };
            let ty = place.ty.unqualified();
            let result = match input_for(operands, position) {
                Some(input) if carrier.is_vector() => self.reinterpret(input, ty),
                Some(input) => {
                    let is_wider = self.types.size(input.ty) > self.types.size(ty);
                    let input = if is_wider { self.cast(input, ty, span)? } else { input };
                    let bits = self.carried_as(input, carrier);
                    let hidden = self.b.intrinsic(Intrinsic::Opaque(carrier), [bits]);
                    self.carried_by(hidden, ty, span)
                }
                None if carrier.is_vector() => continue,
                None => {
                    let zero = self.b.zero(self.b.types().plain(carrier));
                    self.carried_by(zero, ty, span)
                }
            };
            self.set(place, result, steps)?;
        }
        Ok(())
    }

    fn real_assembly(
        &mut self,
        asm: &Asm,
        operands: &[Operand],
        clobbered: &[&str],
        steps: &mut Vec<StmtId>,
        span: Span,
    ) -> Checked<()> {
        // The outputs in registers come first, then the number of the label that is jumped to.
        let is_result = |operand: &&Operand| {
            operand.place.is_some() && matches!(operand.way, Way::Register { .. })
        };
        let results: Vec<_> = operands.iter().filter(is_result).collect();
        let exit = (!asm.labels.is_empty()).then_some(results.len());
        let (mut outputs, mut inputs, mut numbers) = (Vec::new(), Vec::new(), Vec::new());
        let first_input = results.len() + usize::from(exit.is_some());
        for operand in operands {
            let mut constraint = match operand.way {
                Way::Register { constraint, .. } => constraint.to_owned(),
                Way::Tied(output) => format!("{}", numbers[output]),
                Way::Constant => "i".into(),
                Way::Memory | Way::X87(_) => "m".into(),
            };
            numbers.push(if is_result(&operand) {
                outputs.len()
            } else {
                first_input + inputs.len()
            });
            if let (Way::Register { carrier, .. }, Some(_)) = (operand.way, operand.place) {
                let early = if operand.is_early { "&" } else { "" };
                outputs.push((format!("{early}{constraint}"), carrier));
                constraint = (outputs.len() - 1).to_string();
            }
            let Some(value) = operand.value else { continue };
            let carrier = match operand.way {
                Way::Register { carrier, .. } => Some(carrier),
                Way::Tied(output) => {
                    self.carrier(value.ty, operands[output].way.is_in_vector_register())
                }
                _ => None,
            };
            inputs.push((
                constraint,
                carrier.map_or(value.expr, |carrier| self.carried_as(value, carrier)),
            ));
        }
        outputs.extend(exit.map(|_| ("&r".into(), Type::I32)));

        let mut code = Assembly::new(self.assembly_template(asm, operands, &numbers, exit)?);
        code =
            outputs.iter().fold(code, |code, (constraint, ty)| code.with_output(constraint, *ty));
        code = inputs.iter().fold(code, |code, (constraint, _)| code.with_input(constraint));
        code = clobbered.iter().fold(code, |code, register| code.with_clobber(register));
        let b = self.b.at(span);
        let holder = |&(_, ty): &(String, Type)| {
            let variable = b.temporary(b.types().plain(ty));
            b.var(variable)
        };
        let holders: Vec<_> = outputs.iter().map(holder).collect();
        let places: Vec<_> = holders.iter().skip(1).map(|&holder| b.address_of(holder)).collect();
        let run = b.intrinsic(
            Intrinsic::Assembly(code.into()),
            inputs.iter().map(|&(_, value)| value).chain(places),
        );
        let run = holders.first().map_or(run, |&first| b.assign(first, run));
        steps.push(b.stmt(Stmt::Expr(run)));

        for (operand, &holder) in results.iter().zip(&holders) {
            let place = operand.place.expect("it is an output");
            let result = match operand.flag {
                Some(_) => self.truth_in_byte(holder, place)?,
                None => self.carried_by(holder, place.ty, span),
            };
            self.set(place, result, steps)?;
        }
        self.take_x87_results(operands, steps)?;
        for (number, &label) in (1..).zip(&asm.labels) {
            let taken = self.carried_by(holders[results.len()], Int::Int.into(), span);
            let test = self.with_constant(BinaryOp::Eq, taken, number, Int::Int)?;
            let (test, spelling) = (self.test(test)?, self.spelling(label.ident));
            let (body, b) = self.in_body();
            let jump = body.jumps().goto(label, spelling, b);
            let then = b.stmt(jump);
            steps.push(b.stmt(Stmt::If { test, then, otherwise: None }));
        }
        Ok(())
    }

    /// The flag in the byte `holder`, as a value for `place`.
    fn truth_in_byte(&mut self, holder: ExprId, place: Value) -> Checked<Value> {
        let byte = self.carried_by(holder, Int::UnsignedChar.into(), place.span);
        self.coerce(byte, place.ty)
    }

    /// Copies each output of the x87 from the memory that it has been popped into.
    fn take_x87_results(&mut self, operands: &[Operand], steps: &mut Vec<StmtId>) -> Checked<()> {
        for operand in operands {
            if let (Way::X87(_), Some(place), Some(pointer)) =
                (operand.way, operand.place, operand.value)
            {
                let popped = self.lvalue(
                    Expr::Deref(pointer.expr),
                    self.types.target(pointer.ty).expect("it points to a copy"),
                    place.span,
                );
                let result = self.convert(popped, place.ty)?;
                self.set(place, result, steps)?;
            }
        }
        Ok(())
    }
}

/// What the register of the output at `position` holds at the start, if anything.
fn input_for(operands: &[Operand], position: usize) -> Option<Value> {
    let tied = operands.iter().find(|operand| operand.way == Way::Tied(position));
    operands[position].value.or(tied.and_then(|operand| operand.value))
}
