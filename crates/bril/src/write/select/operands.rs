//! Operands, of which Bril has only variables, and the instructions that make each constant.

use altitude_base::{self as base, BinOp, Conversion, Scalar};
use altitude_lir::{Constant, Operand};

use super::{Selected, Selector, variable};
use crate::opcode::Opcode;
use crate::syntax::Literal;
use crate::types::Type;
use crate::write::code::{Instruction, Variable};

impl Selector<'_> {
    /// The type of `operand`, where nothing else decides it.
    pub(super) fn type_of(&self, operand: Operand) -> Type {
        match (operand, self.function.ty(operand)) {
            (Operand::Var(var), _) => self.code.ty(variable(var)),
            (_, base::Type::Bool) => Type::BOOL,
            (_, base::Type::F64) => Type::FLOAT,
            (_, base::Type::Ptr) => Type::INT.pointer(),
            _ => Type::INT,
        }
    }

    /// A variable of type `ty` that holds `operand`.
    pub(super) fn read(&mut self, operand: Operand, ty: Type) -> Selected<Variable> {
        let constant = match operand {
            Operand::Var(var) => return Ok(self.coerce(variable(var), ty)),
            Operand::Const(constant) => canonical(constant, ty),
        };
        if let Some(&known) = self.pool.get(&(ty, constant)) {
            return Ok(known);
        }
        let name = match constant.scalar() {
            Some(value) if ty == Type::INT => format!("c{}", value.signed()).into(),
            _ => "c".into(),
        };
        let dest = self.code.variable(Some(name), ty);
        let definition = self.definition(dest, constant)?;
        self.code.constants.push((dest, definition));
        self.pool.insert((ty, constant), dest);
        Ok(dest)
    }

    pub(super) fn int(&mut self, value: i64) -> Variable {
        self.read(value.into(), Type::INT).expect("every integer can be written")
    }

    pub(super) fn copy(&mut self, dest: Variable, source: Operand) -> Selected {
        if let Operand::Const(constant) = source {
            let mut definition = self.definition(dest, canonical(constant, self.code.ty(dest)))?;
            // A longer one is better made once, and copied.
            if let (Some(only), []) = (definition.pop(), &*definition) {
                self.emit(only);
                return Ok(());
            }
        }
        let source = self.read(source, self.code.ty(dest))?;
        if source != dest {
            self.assign(dest, Opcode::Id, [source]);
        }
        Ok(())
    }

    /// Unification leaves one mismatch: a character where its number is wanted.
    fn coerce(&mut self, source: Variable, ty: Type) -> Variable {
        if (self.code.ty(source), ty) != (Type::CHAR, Type::INT) {
            return source;
        }
        let number = self.temporary(ty);
        self.assign(number, Opcode::Convert(Conversion::Signed, Type::CHAR, ty), [source]);
        number
    }

    /// Instructions that put `constant` in `dest`, and read no other variable of the function.
    fn definition(&mut self, dest: Variable, constant: Constant) -> Selected<Vec<Instruction>> {
        let value = match constant {
            Constant::Scalar(value) => value,
            // There is no pointer literal. A dangling pointer can be copied, and is no leak.
            Constant::Undef(_) => {
                let mut code = self.derived(dest, Opcode::Alloc, [1_i64.into()])?;
                code.push(Instruction::new(None, Opcode::Free, [dest]));
                return Ok(code);
            }
            Constant::Slot(_) => return Err("memory on the stack".into()),
            _ => return Err("the address of a global or a function".into()),
        };
        let literal = match (self.code.ty(dest), value.ty()) {
            (_, base::Type::Ptr) => return Err("a constant pointer".into()),
            (_, base::Type::F32) => return Err("a float of 32 bits".into()),
            (Type::BOOL, _) => Literal::Bool(value.word() != 0),
            (Type::CHAR, _) => {
                let character = u32::try_from(value.signed()).ok().and_then(char::from_u32);
                Literal::Char(character.ok_or("a character that is not Unicode")?)
            }
            (Type::FLOAT, _) => match value.to_f64() {
                number if number.is_finite() => Literal::Float(number),
                number if number.is_nan() && self.typing.reads_float_bits() => {
                    let from_bits = Opcode::Convert(Conversion::Bits, Type::INT, Type::FLOAT);
                    return self.derived(dest, from_bits, [(number.to_bits() as i64).into()]);
                }
                number => {
                    let dividend = if number.is_nan() { 0.0 } else { number.signum() };
                    let divide = Opcode::Binary(BinOp::Div, Type::FLOAT);
                    return self.derived(dest, divide, [dividend.into(), 0.0_f64.into()]);
                }
            },
            _ => match value.signed() {
                number if number as f64 as i128 == i128::from(number) => Literal::Int(number),
                // The reference interpreter reads JSON's numbers as floats, which would round it.
                number => {
                    let low = i64::from(number as u32);
                    let add = Opcode::Binary(BinOp::Add, Type::INT);
                    return self.derived(dest, add, [(number - low).into(), low.into()]);
                }
            },
        };
        Ok(vec![Instruction::constant(dest, literal)])
    }

    /// The definition of `dest` as an operation on simpler constants.
    fn derived<const N: usize>(
        &mut self,
        dest: Variable,
        opcode: Opcode,
        parts: [Scalar; N],
    ) -> Selected<Vec<Instruction>> {
        let args = parts.map(|part| self.temporary(self.type_of(part.into())));
        let mut code = Vec::new();
        for (arg, part) in args.into_iter().zip(parts) {
            code.extend(self.definition(arg, part.into())?);
        }
        code.push(Instruction::new(Some(dest), opcode, args));
        Ok(code)
    }
}

/// One form for all constants that are written alike as a `ty`. What is undefined is zero.
fn canonical(constant: Constant, ty: Type) -> Constant {
    match constant {
        Constant::Undef(_) if ty.pointee().is_none() => Scalar::zero(ty.scalar()).into(),
        Constant::Scalar(value) if ty == Type::INT && value.ty().is_integer() => {
            value.signed().into()
        }
        _ => constant,
    }
}
