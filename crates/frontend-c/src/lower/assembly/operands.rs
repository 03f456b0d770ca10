//! Choosing where each operand of inline assembly goes, and evaluating it.

use altitude_base::Type;
use altitude_hir::{Expr, StmtId};

use super::constraints::Constraint;
use crate::constant::Constant;
use crate::report::{Checked, fail, unsupported};
use crate::syntax::ast::{Asm, AsmOperand};
use crate::translator::Translator;
use crate::types::{Format, Real, Ty};
use crate::typing::{Category, Value};

/// Where an operand is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Way {
    /// In a register, with this constraint of [`Assembly`](altitude_base::Assembly), as a value of this type.
    Register {
        constraint: &'static str,
        carrier: Type,
    },
    /// In the register of this output.
    Tied(usize),
    Memory,
    Constant,
    /// This far from the top of the x87's stack, to which it comes from a copy in memory.
    X87(usize),
}

pub(super) struct Operand {
    pub(super) way: Way,
    /// The object that it is written to, if it is an output.
    pub(super) place: Option<Value>,
    /// What the assembly is given, which for memory and the x87 is a pointer. It can be used many times.
    pub(super) value: Option<Value>,
    /// In bytes, as the program wrote it.
    pub(super) size: u64,
    pub(super) is_read: bool,
    pub(super) is_early: bool,
    /// The condition, if it is an output that is a flag.
    pub(super) flag: Option<String>,
}

impl Way {
    pub(super) fn is_in_vector_register(self) -> bool {
        matches!(self, Self::Register { constraint, .. } if constraint.starts_with('x'))
    }
}

impl Translator<'_> {
    /// The outputs and then the inputs, once `steps` have run.
    pub(super) fn assembly_operands(
        &mut self,
        asm: &Asm,
        steps: &mut Vec<StmtId>,
    ) -> Checked<Vec<Operand>> {
        let mut operands = Vec::new();
        for written in asm.outputs.iter().chain(&asm.inputs) {
            let (text, span) =
                (self.ast.text_of(written.constraint), self.ast.exprs[written.constraint].1);
            let constraint = match Constraint::new(&text) {
                Ok(constraint) => constraint,
                Err(letter) => return unsupported(span, format!("the constraint `{letter}`")),
            };
            let is_output = operands.len() < asm.outputs.len();
            if constraint.is_written != is_output || (is_output && constraint.tie.is_some()) {
                return fail!(
                    span,
                    "the constraint of an output starts with `=` or `+`, and that of an input does not"
                );
            }
            let operand = match is_output {
                true => self.assembly_output(written, &constraint, steps)?,
                false => self.assembly_input(asm, written, &constraint, &operands, steps)?,
            };
            operands.push(operand);
        }
        // The inputs that may be anywhere on the x87's stack lie under the others.
        let is_at = |operands: &[Operand], depth| {
            operands.iter().any(|operand| operand.is_read && operand.way == Way::X87(depth))
        };
        let mut next = (0..2).filter(|&depth| is_at(&operands, depth)).count();
        for operand in operands.iter_mut().filter(|operand| operand.way == Way::X87(2)) {
            (operand.way, next) = (Way::X87(next), next + 1);
        }
        Ok(operands)
    }

    fn assembly_output(
        &mut self,
        written: &AsmOperand,
        constraint: &Constraint<'_>,
        steps: &mut Vec<StmtId>,
    ) -> Checked<Operand> {
        let mut place = self.expression(written.value)?;
        if place.category == Category::Rvalue {
            return fail!(place.span, "an output of assembly must be an object");
        }
        let way = match constraint.flag {
            Some(_) => Way::Register { constraint: "r", carrier: Type::I8 },
            None => self.way(place, place.ty, constraint)?,
        };
        if !matches!(self.b.function().expr(place.expr), Expr::Var(_) | Expr::Global(_)) {
            place = self.pin(place, steps);
        }
        let value = match way {
            Way::Memory => {
                Some(self.address_of(Value { category: Category::Lvalue, ..place }, place.span)?)
            }
            _ if constraint.is_read => Some(self.load(place)?),
            Way::X87(_) => Some(self.real(0.0, Real::LongDouble.into(), place.span)),
            _ => None,
        };
        let value = value.map(|value| self.held_for(way, value, steps)).transpose()?;
        let (is_read, is_early, flag) =
            (constraint.is_read, constraint.is_early, constraint.flag.map(String::from));
        Ok(Operand {
            way,
            place: Some(place),
            value,
            size: self.types.size(place.ty).unwrap_or(0),
            is_read,
            is_early,
            flag,
        })
    }

    fn assembly_input(
        &mut self,
        asm: &Asm,
        written: &AsmOperand,
        constraint: &Constraint<'_>,
        earlier: &[Operand],
        steps: &mut Vec<StmtId>,
    ) -> Checked<Operand> {
        let object = self.expression(written.value)?;
        let is_only_in_memory =
            constraint.allows_memory && constraint.general.or(constraint.vector).is_none();
        let mut value = if is_only_in_memory && object.category != Category::Rvalue {
            object
        } else {
            self.load(object)?
        };
        let known = self.known_integer(value).filter(|&known| constraint.allows_constant(known));
        let way = match constraint.tie {
            Some(name) => {
                let Some(output) =
                    self.operand_called(asm, name).filter(|&output| output < asm.outputs.len())
                else {
                    return fail!(value.span, "this assembly has no output `{name}`");
                };
                self.tie(&mut value, output, &earlier[output])?
            }
            None if known.is_some() && !self.types.is_wide(value.ty) => Way::Constant,
            None => self.way(object, value.ty, constraint)?,
        };
        let size = self.types.size(value.ty).unwrap_or(0);
        if way == Way::Memory {
            let is_object = object.category != Category::Rvalue && object.bits.is_none();
            let object = if is_object { object } else { self.save(value, steps) };
            value = self.address(object);
        }
        let value = Some(self.held_for(way, value, steps)?);
        Ok(Operand { way, place: None, value, size, is_read: true, is_early: false, flag: None })
    }

    /// The way of an input that shares the place of `output`, which has that `position`. An integer
    /// that is narrower than the output is extended.
    fn tie(&mut self, value: &mut Value, position: usize, output: &Operand) -> Checked<Way> {
        let ty = output.place.expect("it is an output").ty;
        let is_number = |ty| self.types.is_integer(ty) || self.types.target(ty).is_some();
        match output.way {
            Way::X87(_) => return Ok(output.way),
            Way::Register { .. } if self.types.size(value.ty) == self.types.size(ty) => {}
            Way::Register { .. }
                if is_number(value.ty) && is_number(ty) && !self.types.is_wide(value.ty) =>
            {
                if self.types.size(value.ty) < self.types.size(ty) {
                    *value = self.convert(*value, ty)?;
                }
            }
            _ => {
                return unsupported(
                    value.span,
                    "an input of assembly that cannot share the register of its output",
                );
            }
        }
        Ok(Way::Tied(position))
    }

    /// Where `object`, whose value has the type `ty`, goes: in a register if it can.
    fn way(&mut self, object: Value, ty: Ty, constraint: &Constraint<'_>) -> Checked<Way> {
        let named = match (self.b.function().expr(object.expr), &self.body) {
            (Expr::Var(variable), Some(body)) => body.registers.get(variable).copied(),
            _ => None,
        };
        let mut classes = [constraint.general, constraint.vector];
        if !self.types.is_integer(ty) && self.types.target(ty).is_none() {
            classes.reverse();
        }
        let in_register = |class: &'static str| {
            let constraint = named.unwrap_or(class);
            Some(Way::Register {
                constraint,
                carrier: self.carrier(ty, constraint.starts_with('x'))?,
            })
        };
        match (classes.into_iter().flatten().find_map(in_register), constraint.x87) {
            (Some(way), _) => Ok(way),
            (None, Some(depth))
                if self.types.format(ty).is_some_and(|format| format < Format::Quad) =>
            {
                Ok(Way::X87(depth))
            }
            _ if constraint.allows_memory => Ok(Way::Memory),
            // It may yet become a constant, when its function is inlined.
            _ if constraint.allows_constants()
                && !constraint.is_written
                && self.carrier(ty, false).is_some() =>
            {
                Ok(Way::Constant)
            }
            _ => unsupported(
                object.span,
                format!("an operand of type {} with this constraint", self.types.quote(ty)),
            ),
        }
    }

    /// The type in which a general or a vector register holds a `ty`, if it can.
    pub(super) fn carrier(&self, ty: Ty, is_vector: bool) -> Option<Type> {
        let carriers: &[_] = match is_vector {
            true => &[Type::F32, Type::F64, Type::I64x2],
            false if self.types.target(ty).is_some() => &[Type::Ptr],
            false => &[Type::I8, Type::I16, Type::I32, Type::I64],
        };
        let size = self.types.size(ty).filter(|_| self.types.array(ty).is_none());
        carriers.iter().copied().find(|carrier| size == Some(carrier.size().into()))
    }

    /// `value`, evaluated in `steps`, as an operand that goes this `way` takes it.
    fn held_for(&mut self, way: Way, value: Value, steps: &mut Vec<StmtId>) -> Checked<Value> {
        if let Way::X87(_) = way {
            let extended = self.convert(value, Real::LongDouble.into())?;
            let copy = self.save(extended, steps);
            return Ok(self.address(copy));
        }
        let is_fixed =
            |place| matches!(self.b.function().expr(place), Expr::Var(_) | Expr::Global(_));
        Ok(match (self.b.function().expr(value.expr), self.initial_value(value.expr)) {
            (&Expr::AddressOf(place), _) if is_fixed(place) => value,
            (_, Some(Constant::Address(..))) if way == Way::Constant => value,
            _ => self.keep(value, steps),
        })
    }

    /// The position of the operand that has this number or name.
    pub(super) fn operand_called(&self, asm: &Asm, name: &str) -> Option<usize> {
        let is_called = |operand: &AsmOperand| {
            operand.name.is_some_and(|own| &**self.spelling(own.ident) == name)
        };
        name.parse().ok().or_else(|| asm.outputs.iter().chain(&asm.inputs).position(is_called))
    }
}
