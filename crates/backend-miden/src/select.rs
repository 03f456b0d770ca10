//! Instruction selection: each of Altitude's operators as instructions and built-ins.

use altitude_base::{
    Arguments, BinOp, Comparison, Conversion, Declarations, Diagnostic, Format, FuncId, Intrinsic,
    Linkage, Mode, Param, Passing, Piece, Scalar, Signature, Span, Type, UnOp,
};
use altitude_stack::{
    self as stack, Address, Constant, Graph, Op, Operation as _, Operator, Selector as _, SlotId,
    Value,
};
use rustc_hash::FxHashMap;

use crate::builtins::wide::{self, Wide};
use crate::builtins::{self, Builtin, cells, heap, memory, narrow};
use crate::fold::{Builder, Fold};
use crate::layout::{Area, FRAMES, Statics};
use crate::opcode::{CELL, Opcode};
use crate::operation::{Event, Operation, TEXT_PER_CELL, pack, reason};

/// The cells of a value.
type Cells = Vec<Value>;

/// `graph`, the body of `id`, over the VM's operations, and the bytes that its frame needs.
pub(crate) fn select<'a>(
    declarations: &'a Declarations,
    statics: &mut Statics<'a>,
    (id, graph): (FuncId, &Graph),
    is_reentrant: bool,
) -> Result<(Graph<Operation>, u64), Diagnostic> {
    let frame = is_reentrant.then(|| Area::new(0..FRAMES.end - FRAMES.start));
    let mut selector = Selector { declarations, statics, graph, frame, slots: Default::default() };
    let selected = stack::select(graph, declarations.function(id).span(), &mut selector)?;
    Ok((selected, selector.frame.map_or(0, |frame| frame.next().next_multiple_of(FRAME_ALIGN))))
}

const FRAME_ALIGN: u64 = 16;

struct Selector<'a, 'b> {
    declarations: &'a Declarations,
    statics: &'b mut Statics<'a>,
    graph: &'b Graph,
    /// Where the slots go, unless they are statics.
    frame: Option<Area>,
    slots: FxHashMap<SlotId, u64>,
}

impl stack::Selector for Selector<'_, '_> {
    type Operation = Operation;

    /// An `if` costs about ten cycles.
    const ROTATES_LOOPS: bool = true;

    fn parts(&self, ty: Type, span: Span) -> Result<Vec<Type>, Diagnostic> {
        match ty {
            Type::Bool => Ok(vec![Type::Bool]),
            _ if ty.is_integer() || ty == Type::Ptr => Ok(vec![CELL; cells(ty)]),
            _ if ty.is_float() => Err(refusal(span, "floating point")),
            _ => Err(refusal(span, format!("the type `{ty}`"))),
        }
    }

    fn constant(&mut self, b: &mut Builder, constant: Constant) -> Result<Cells, Diagnostic> {
        self.parts(constant.ty(), b.span())?;
        Ok(match constant {
            Constant::Scalar(value) if value.ty() == Type::Bool => vec![b.constant(value)],
            Constant::Scalar(value) => {
                wide::constant(b, value.unsigned())[2 - cells(value.ty())..].to_vec()
            }
            Constant::Symbol(symbol) => {
                let address = self.statics.address(symbol, b.span())?;
                wide::constant(b, address).into()
            }
            Constant::Slot(id) => {
                if !self.slots.contains_key(&id) {
                    let slot = &self.graph.slots()[id];
                    let place = self.reserve(slot.size(), slot.align(), b.span())?;
                    self.slots.insert(id, place);
                }
                self.pointer(b, self.slots[&id]).into()
            }
            _ => return Err(refusal(b.span(), "this constant")),
        })
    }

    #[deny(clippy::wildcard_enum_match_arm)]
    fn apply(
        &mut self,
        b: &mut Builder,
        operator: &Operator,
        operands: &[Cells],
    ) -> Result<Cells, Diagnostic> {
        match operator {
            Operator::Op(op) => self.op(b, op, operands),
            Operator::Call(_, signature) if signature.is_tail_call() => {
                Err(refusal(b.span(), "a tail call"))
            }
            Operator::Call(id, signature) => {
                let args = self.arguments(b, *id, signature, operands)?;
                let result = signature.result_type().map(|ty| self.parts(ty, b.span()));
                let results = result.transpose()?.unwrap_or_default();
                Ok(b.apply_many(Operation::Call(*id, results, operator.effect()), &args))
            }
            Operator::CallIndirect(_) => Err(refusal(b.span(), "a call through a pointer")),
            Operator::Trap(reason) => {
                let never = b.constant(false);
                b.assert(never, reason);
                Ok(Vec::new())
            }
            _ => Err(refusal(b.span(), "this operation")),
        }
    }
}

impl Selector<'_, '_> {
    #[deny(clippy::wildcard_enum_match_arm)]
    fn op(&mut self, b: &mut Builder, op: &Op<Type>, x: &[Cells]) -> Result<Cells, Diagnostic> {
        let parts = op.result_type(|ty| ty).map(|ty| self.parts(ty, b.span())).transpose()?;
        let results = match *op {
            Op::Copy(_) => x[0].clone(),
            Op::Unary(op, ty) if UNARY.contains(&op) => builtins::unary(b, op, ty, &x[0]),
            Op::Binary(op, mode, ty, _) if BINARY.contains(&op) => {
                if mode == Mode::Checked {
                    let is_nonzero = is_nonzero(b, &x[1]);
                    b.assert(is_nonzero, reason::DIVISION_BY_ZERO);
                }
                builtins::binary(b, op, ty, &x.concat())
            }
            Op::Compare(test, ty, _) if cells(ty) == 1 => {
                vec![narrow::compare(b, test, ty, x[0][0], x[1][0])]
            }
            Op::Compare(test, ..) => vec![wide::compare(b, test, halves(&x[0]), halves(&x[1]))],
            Op::Convert(how, to, from) => convert(b, how, from, to, &x[0]),
            Op::Select(..) => x[1]
                .iter()
                .zip(&x[2])
                .map(|(&then, &other)| b.choose(x[0][0], then, other))
                .collect(),
            Op::Address(at) => element(b, at, x).into(),
            Op::Load(ty, _, at) => {
                let address = self.access(b, at, x)?;
                memory::load(b, ty, address)
            }
            Op::Store(_, at, ty) => {
                let address = self.access(b, at, x)?;
                memory::store(b, ty, address, &x[x.len() - 1]);
                Vec::new()
            }
            Op::Intrinsic(ref what, ref types) => intrinsic(b, what, types, x)?,
            Op::Unary(..) | Op::Binary(..) | Op::Call(_) | _ => {
                return Err(refusal(b.span(), "this operation"));
            }
        };
        Ok(parts.into_iter().flatten().zip(results).map(|(ty, cell)| b.retype(ty, cell)).collect())
    }

    /// The address that a load or store goes to.
    fn access(&self, b: &mut Builder, at: Address<Type>, x: &[Cells]) -> Result<Value, Diagnostic> {
        if self.declarations.entry().is_some_and(|entry| *entry.arguments() == Arguments::Vector) {
            let help = "C may reach a value at any byte, and a cell of the VM holds four";
            return Err(refusal(b.span(), "C's byte-level memory").with_help(help));
        }
        let Some((ty, width)) = at.index() else { return Ok(x[0][1]) };
        let index = narrow::extend(b, ty, low(&x[1]));
        let operands = [x[0][1], index, b.number(width.into())];
        Ok(b.compute::<1>(Opcode::MulAdd, &operands)[0])
    }

    /// The cells that a call of `id` passes, after it has copied its aggregates.
    fn arguments(
        &mut self,
        b: &mut Builder,
        id: FuncId,
        signature: &Signature,
        operands: &[Cells],
    ) -> Result<Cells, Diagnostic> {
        let callee = self.declarations.function(id);
        let refuse = |why| Err(refusal(b.span(), format!("a call of `{}`, {why}", callee.name())));
        let own = callee.signature();
        if callee.linkage() == Linkage::Import {
            return refuse("which the program does not define");
        }
        if own.fixed().is_some()
            || own.result_type() != signature.result_type()
            || !own.params().iter().map(Param::ty).eq(signature.params().iter().map(Param::ty))
        {
            return refuse("which does not take exactly these arguments");
        }
        let mut args = Vec::new();
        for (param, operand) in own.params().iter().zip(operands) {
            let Passing::ByValue(aggregate) = param.passing() else {
                args.extend(operand);
                continue;
            };
            let place = self.reserve(aggregate.size(), aggregate.align(), b.span())?;
            let (copy, size) = (self.pointer(b, place), b.number(aggregate.size()));
            Builtin::CopyBytes.call(b, &[copy[1], operand[1], size]);
            args.extend(copy);
        }
        Ok(args)
    }

    /// A place for an object that lives as long as the call.
    fn reserve(&mut self, size: u64, align: u32, span: Span) -> Result<u64, Diagnostic> {
        match &mut self.frame {
            Some(_) if u64::from(align) > FRAME_ALIGN => {
                Err(refusal(span, format!("a local variable aligned to {align} bytes")))
            }
            Some(frame) => frame.reserve(size, align, span),
            None => self.statics.area.reserve(size, align, span),
        }
    }

    fn pointer(&self, b: &mut Builder, place: u64) -> Wide {
        let [base] =
            if self.frame.is_some() { b.apply(Operation::Frame, &[]) } else { [b.number(0)] };
        [b.number(0), b.infix(base, Opcode::FieldAdd, place)]
    }
}

/// The operators that have built-ins.
const UNARY: &[UnOp] = {
    use UnOp::*;
    &[Neg, Not, LeadingZeros, TrailingZeros, CountOnes, SwapBytes]
};
const BINARY: &[BinOp] = {
    use BinOp::*;
    &[Add, Sub, Mul, Div, DivUnsigned, Rem, RemUnsigned, And, Or, Xor, Shl, Shr, ShrUnsigned]
};

fn convert(b: &mut Builder, how: Conversion, from: Type, to: Type, x: &[Value]) -> Cells {
    if from.size() == to.size() {
        return x.to_vec();
    }
    let is_signed = how == Conversion::Signed && from.size() < to.size();
    let low = if is_signed { narrow::extend(b, from, low(x)) } else { low(x) };
    match (cells(to), is_signed) {
        (2, true) => vec![narrow::signs(b, Type::I32, low), low],
        (2, false) => vec![b.number(0), low],
        _ => vec![narrow::truncate(b, to, low)],
    }
}

/// All 64 bits of `base + index * width`, since pointers can be compared.
fn element(b: &mut Builder, at: Address<Type>, x: &[Cells]) -> Wide {
    let Some((ty, width)) = at.index() else { return halves(&x[0]) };
    let index = convert(b, Conversion::Signed, ty, Type::I64, &x[1]);
    let width = wide::constant(b, width.into());
    let offset = wide::mul(b, halves(&index), width);
    wide::add(b, halves(&x[0]), offset)
}

#[deny(clippy::wildcard_enum_match_arm)]
fn intrinsic(
    b: &mut Builder,
    what: &Intrinsic,
    types: &[Type],
    x: &[Cells],
) -> Result<Cells, Diagnostic> {
    let lows: Vec<_> = x.iter().map(|cells| low(cells)).collect();
    Ok(match what {
        Intrinsic::Print(pieces) => {
            let mut operands = types.iter().zip(x);
            for piece in pieces {
                match piece {
                    Piece::Text(text) => text.as_bytes().chunks(TEXT_PER_CELL).for_each(|part| {
                        b.apply::<0>(Operation::Text(part.into()), &[]);
                    }),
                    Piece::Value(format) => {
                        let (&ty, value) = operands.next().expect("one for each format");
                        print(b, *format, ty, value)?;
                    }
                }
            }
            Vec::new()
        }
        Intrinsic::Alloc => {
            let zero = wide::constant(b, 0);
            let is_natural = wide::compare(b, Comparison::Ge, halves(&x[0]), zero);
            b.assert(is_natural, reason::NEGATIVE_COUNT);
            let size = heap::size(b, halves(&x[0]), halves(&x[1]));
            let address = Builtin::Allocate.call(b, &[size]);
            let has_room = is_nonzero(b, &address);
            b.assert(has_room, reason::OUT_OF_MEMORY);
            vec![zero[0], address[0]]
        }
        Intrinsic::Free => Builtin::Free.call(b, &lows),
        Intrinsic::CopyBytes => Builtin::CopyBytes.call(b, &lows),
        Intrinsic::ZeroBytes => Builtin::ZeroBytes.call(b, &lows),
        Intrinsic::CodePoint => {
            let end = wide::constant(b, u64::from(char::MAX) + 1);
            let is_within = wide::compare(b, Comparison::LtUnsigned, halves(&x[0]), end);
            b.assert(is_within, reason::NO_CHARACTER);
            let among_surrogates = b.infix(lows[0], Opcode::Sub, 0xd800);
            let is_no_surrogate = b.infix(0x7ff, Opcode::Less, among_surrogates);
            b.assert(is_no_surrogate, reason::NO_CHARACTER);
            lows
        }
        // There is one thread, and its accesses happen in order.
        Intrinsic::Fence => Vec::new(),
        Intrinsic::Unlikely | Intrinsic::Prefetch | Intrinsic::Barrier | Intrinsic::Fault => {
            Vec::new()
        }
        Intrinsic::Opaque(_) => x[0].to_vec(),
        Intrinsic::VaStart
        | Intrinsic::AtomicExchange(_)
        | Intrinsic::AtomicAdd(_)
        | Intrinsic::CompareExchange(_)
        | Intrinsic::Extended(_)
        | Intrinsic::Assembly(_)
        | Intrinsic::FrameAddress
        | Intrinsic::VaArg(_)
        | Intrinsic::StackAlloc
        | Intrinsic::StackSave
        | Intrinsic::StackRestore
        | _ => {
            return Err(refusal(b.span(), format!("`{}`", what.name())));
        }
    })
}

fn print(b: &mut Builder, format: Format, ty: Type, x: &[Value]) -> Result<(), Diagnostic> {
    let (event, cells) = match (format, ty) {
        (Format::Decimal, Type::I64) => (Event::PrintI64, x.to_vec()),
        (Format::Decimal, _) => (Event::PrintI32, vec![narrow::extend(b, ty, x[0])]),
        (Format::Bool, _) => {
            let [yes, no] = [true, false].map(|truth| Scalar::from(truth).to_string());
            (Event::PrintText, vec![b.choose(x[0], pack(yes.as_bytes()), pack(no.as_bytes()))])
        }
        (Format::Char, Type::I8) => {
            (Event::PrintText, vec![b.infix(x[0], Opcode::FieldAdd, pack(&[0]))])
        }
        (Format::Char, _) => (Event::PrintCharacter, x.to_vec()),
        _ => return Err(refusal(b.span(), format!("the format `{}`", format.name()))),
    };
    b.apply_many(Operation::Emit(event), &cells);
    Ok(())
}

fn is_nonzero(b: &mut Builder, x: &[Value]) -> Value {
    let zero = b.number(0);
    let sum = x.iter().fold(zero, |sum, &cell| b.infix(sum, Opcode::FieldAdd, cell));
    narrow::compare(b, Comparison::Ne, CELL, sum, zero)
}

fn halves(x: &[Value]) -> Wide {
    [x[0], x[1]]
}

fn low(x: &[Value]) -> Value {
    x[x.len() - 1]
}

pub(crate) fn refusal(span: Span, construct: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::unsupported(span, format!("{construct}, on Miden"))
}
