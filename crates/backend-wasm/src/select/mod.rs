//! Instruction selection, for expanded code.

mod arithmetic;
mod calls;
mod conversions;
mod memory;
mod stack_pointer;

use altitude_base::{BinOp, Comparison, Declarations, Diagnostic, Intrinsic, Scalar, Span, Type};
use altitude_stack::{self as stack, Builder, Constant, Effect, Op, Operator, Value};
use wasm_encoder::Instruction;

use crate::frame::{Frame, Outgoing};
use crate::layout::Layout;
use crate::operation::{Opcode, Wasm, holder};

/// What selection knows of one function.
pub(crate) struct Selector<'a> {
    pub(crate) declarations: &'a Declarations,
    pub(crate) layout: &'a Layout,
    /// The address of [the depot](crate::tail_calls).
    pub(crate) depot: Option<u32>,
    pub(crate) frame: &'a Frame,
    pub(crate) is_variadic: bool,
}

impl stack::Selector for Selector<'_> {
    type Operation = Wasm;

    fn parts(&self, ty: Type, _: Span) -> Result<Vec<Type>, Diagnostic> {
        Ok(vec![holder(ty)])
    }

    fn constant(
        &mut self,
        builder: &mut Builder<Wasm>,
        constant: Constant,
    ) -> Result<Vec<Value>, Diagnostic> {
        let mut code = Emitter(builder);
        Ok(vec![match constant {
            Constant::Scalar(value) => code.number(value.ty(), value.signed()),
            Constant::Symbol(symbol) => code.number(Type::Ptr, self.layout.address(symbol).into()),
            Constant::Slot(slot) => code.in_frame(self.frame.slots[slot]),
            _ => return Err(code.unsupported("this kind of constant")),
        }])
    }

    fn apply(
        &mut self,
        builder: &mut Builder<Wasm>,
        operator: &Operator,
        operands: &[Vec<Value>],
    ) -> Result<Vec<Value>, Diagnostic> {
        let (mut code, operands) = (Emitter(builder), operands.concat());
        let result = match (operator, Outgoing::new(self.declarations, operator)) {
            (_, Some(outgoing)) => self.call(&mut code, operator, &outgoing, &operands)?,
            (Operator::Op(op), _) => self.op(&mut code, op, &operands)?,
            (Operator::Trap(_), _) => code.perform(Instruction::Unreachable, &[]),
            _ => return Err(code.unsupported("this operation")),
        };
        Ok(Vec::from_iter(result))
    }
}

impl Selector<'_> {
    #[deny(clippy::wildcard_enum_match_arm)]
    fn op(
        &self,
        code: &mut Emitter<'_>,
        op: &Op<Type>,
        operands: &[Value],
    ) -> Result<Option<Value>, Diagnostic> {
        let mut rest = operands.iter().copied();
        let typed = op.map(|ty| (rest.next().expect("there is one for each type"), ty));
        let result = match typed {
            Op::Unary(op, (a, ty)) => code.unary(op, ty, a),
            Op::Binary(op, _, (a, ty), (b, _)) => code.binary(op, ty, a, b),
            Op::Compare(test, (a, ty), (b, _)) => Some(code.compare(test, ty, a, b)),
            Op::Convert(how, to, (a, from)) => code.convert(how, from, to, a),
            Op::Select((test, _), (a, ty), (b, _)) => Some(code.select(ty, test, a, b)),
            Op::Address(at) => Some(code.address(at)),
            Op::Load(ty, access, at) => Some(code.load(ty, access, at)),
            Op::Store(_, at, (value, ty)) => return Ok(code.store(ty, at, value)),
            Op::Intrinsic(what, _) => return self.intrinsic(code, &what, operands),
            Op::Copy(_) | Op::Call(_) => unreachable!("a graph has neither"),
            _ => None,
        };
        result.map(Some).ok_or_else(|| code.unsupported("this operation"))
    }

    fn intrinsic(
        &self,
        code: &mut Emitter<'_>,
        what: &Intrinsic,
        operands: &[Value],
    ) -> Result<Option<Value>, Diagnostic> {
        match (what, operands) {
            (Intrinsic::CopyBytes, &[to, from, size]) => code.copy_bytes(to, from, size),
            (Intrinsic::ZeroBytes, &[to, size]) => code.zero_bytes(to, size),
            (Intrinsic::VaStart, &[list]) if self.is_variadic => code.start_list(list),
            (Intrinsic::StackAlloc, &[size]) => {
                let bottom = self.frame.moving.expect("the frame knows that it grows");
                return Ok(Some(code.grow_frame(size, bottom)));
            }
            (Intrinsic::StackSave, _) => return Ok(Some(code.above_stack_pointer(0))),
            (Intrinsic::StackRestore, &[mark]) => code.set_stack_pointer(mark),
            // There is one thread.
            (Intrinsic::Fence, _) => {}
            (&Intrinsic::AtomicExchange(ty), &[at, value]) => {
                return Ok(code.update(ty, at, |_, _| Some(value)));
            }
            (&Intrinsic::AtomicAdd(ty), &[at, amount]) => {
                return Ok(
                    code.update(ty, at, |code, old| code.binary(BinOp::Add, ty, old, amount))
                );
            }
            (&Intrinsic::CompareExchange(ty), &[at, expected, value]) => {
                return Ok(code.update(ty, at, |code, old| {
                    let is_expected = code.compare(Comparison::Eq, ty, old, expected);
                    Some(code.select(ty, is_expected, value, old))
                }));
            }
            (
                Intrinsic::Unlikely | Intrinsic::Prefetch | Intrinsic::Barrier | Intrinsic::Fault,
                _,
            ) => {}
            (Intrinsic::Opaque(_), &[value]) => return Ok(Some(value)),
            (Intrinsic::Assembly(_), _) => return Err(code.unsupported("inline assembly")),
            _ => return Err(code.unsupported(&format!("`{}` here", what.name()))),
        }
        Ok(None)
    }
}

/// Adds WebAssembly's instructions to a graph. The types that it is given are Altitude's.
struct Emitter<'b>(&'b mut Builder<Wasm>);

impl Emitter<'_> {
    fn add(
        &mut self,
        code: Opcode,
        result: Option<Type>,
        effect: Effect,
        operands: &[Value],
    ) -> Option<Value> {
        self.0.apply_many(Wasm { code, result: result.map(holder), effect }, operands).pop()
    }

    fn compute(&mut self, code: Opcode, ty: Type, effect: Effect, operands: &[Value]) -> Value {
        self.add(code, Some(ty), effect, operands).expect("it has a result")
    }

    fn pure(&mut self, instruction: Instruction<'static>, ty: Type, operands: &[Value]) -> Value {
        self.compute(Opcode::Plain(instruction), ty, Effect::Pure, operands)
    }

    /// Adds an instruction that has an effect, and so gives no result.
    fn perform(&mut self, instruction: Instruction<'static>, operands: &[Value]) -> Option<Value> {
        self.add(Opcode::Plain(instruction), None, Effect::Required, operands)
    }

    /// The constant with the bits of `word`.
    fn number(&mut self, ty: Type, word: i64) -> Value {
        self.0.constant(Scalar::from_bits(holder(ty), word as u64))
    }

    /// `instruction` on `left`, and the constant `right`.
    fn with(
        &mut self,
        instruction: Instruction<'static>,
        ty: Type,
        left: Value,
        right: i64,
    ) -> Value {
        let right = self.number(ty, right);
        self.pure(instruction, ty, &[left, right])
    }

    fn unsupported(&self, construct: &str) -> Diagnostic {
        Diagnostic::unsupported(self.0.span(), format!("{construct} in WebAssembly"))
    }
}
