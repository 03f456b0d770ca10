//! Writing instructions as compiler books print them.

use std::borrow::Cow;
use std::fmt::Display;

use altitude_base::{
    Comparison, Conversion, Declarations, FuncId, Id, Intrinsic, Piece, Scalar, Signature, Symbol,
    Type,
};

use super::intrinsics::{assembly, type_argument};
use super::names::{choose, spell};
use super::write_declarations::{heading, param, signature};
use super::{ACCESSES, CONVERSIONS, MODES, UNSIGNED, word_for};
use crate::common::{Operands, Source};
use crate::{Address, Block, Call, Constant, Op, Terminator};

/// How a call shows its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallStyle {
    /// `call f(a, b)`.
    Listed,
    /// `call f, 2`, after a `param` line for each.
    Counted,
}

/// Spells the operands and instructions of one verified function.
#[derive(Debug)]
pub struct Writer<'a, B> {
    declarations: &'a Declarations,
    id: FuncId,
    body: &'a B,
    style: CallStyle,
    registers: Vec<String>,
    slots: Vec<String>,
}

impl<'a, B: Operands> Writer<'a, B> {
    /// A writer of `body`, which numbers the names of `registers` in that order, parameters first.
    pub fn new(
        declarations: &'a Declarations,
        id: FuncId,
        body: &'a B,
        registers: &[usize],
        style: CallStyle,
    ) -> Self {
        let slots = body.frame().values().map(|slot| slot.name());
        let wanted: Vec<_> =
            registers.iter().map(|&register| body.register(register).0).chain(slots).collect();
        let mut names = choose(&wanted, declarations);
        let slots = names.split_off(registers.len());
        let mut by_register = vec![String::new(); body.registers()];
        registers.iter().zip(names).for_each(|(&register, name)| by_register[register] = name);
        Self { declarations, id, body, style, registers: by_register, slots }
    }

    /// The function's name and signature.
    pub fn heading(&self) -> String {
        let names: Vec<_> = self.body.parameters().map(|param| self.register(param)).collect();
        heading(self.declarations.function(self.id), &names)
    }

    /// The declaration of each slot.
    pub fn slots(&self) -> impl Iterator<Item = String> {
        let slots = self.slots.iter().zip(self.body.frame().values());
        slots.map(|(name, slot)| format!("slot {name} size {} align {}", slot.size(), slot.align()))
    }

    /// The name of a register.
    pub fn register(&self, register: usize) -> &str {
        &self.registers[register]
    }

    /// An operand.
    pub fn operand(&self, operand: B::Operand) -> Cow<'_, str> {
        match (self.body.resolve(operand), self.object(operand)) {
            (_, Some(name)) => format!("&{name}").into(),
            (Source::Register(register), _) => self.register(register).into(),
            (Source::Constant(Constant::Scalar(value)), _) => literal(value).into(),
            (Source::Constant(other), _) => format!("undef({})", other.ty()).into(),
        }
    }

    /// The name of the slot, global or function whose address `operand` is.
    fn object(&self, operand: B::Operand) -> Option<Cow<'_, str>> {
        match self.body.resolve(operand) {
            Source::Constant(Constant::Slot(slot)) => {
                Some(self.slots[slot.index()].as_str().into())
            }
            Source::Constant(Constant::Symbol(symbol)) => {
                Some(spell(self.declarations.name(symbol)))
            }
            _ => None,
        }
    }

    /// An operand before `[` or after `call`, where an object's name stands for its address.
    pub fn base(&self, operand: B::Operand) -> Cow<'_, str> {
        self.object(operand).unwrap_or_else(|| self.operand(operand))
    }

    /// An operation, without its destination.
    pub fn operation(&self, op: &Op<B::Operand>) -> String {
        let name = |operand| self.operand(operand);
        match *op {
            Op::Copy(a) => name(a).into_owned(),
            Op::Unary(op, a) if op.is_named() => {
                format!("{}({})", op.symbol(self.type_of(a)), name(a))
            }
            Op::Unary(op, a) => {
                // `-5` would read back as a constant.
                let gap =
                    if matches!(self.body.resolve(a), Source::Constant(_)) { " " } else { "" };
                format!("{}{gap}{}", op.symbol(self.type_of(a)), name(a))
            }
            Op::Binary(op, mode, a, b) => {
                let text = format!("{} {} {}", name(a), op.symbol(), name(b));
                with(with(text, UNSIGNED, op.is_unsigned()), MODES, mode)
            }
            Op::Compare(test, a, b) => self.comparison(test, a, b),
            Op::Convert(how, to, a) => with_conversion(format!("({to}) {}", name(a)), how),
            Op::Select(test, a, b) => format!("select({})", self.list(&[test, a, b])),
            Op::Address(at) => {
                format!("{} + {}", name(at.base()), self.offset(at).unwrap_or_default())
            }
            Op::Load(_, access, at) => with(self.place(at), ACCESSES, access),
            Op::Store(access, at, value) => {
                with(format!("{} = {}", self.place(at), name(value)), ACCESSES, access)
            }
            Op::Call(ref call) => self.call(call),
            Op::Intrinsic(ref what, ref operands) => match &**what {
                Intrinsic::Print(pieces) if operands.is_empty() => {
                    format!("print({})", Piece::template(pieces))
                }
                Intrinsic::Print(pieces) => {
                    format!("print({}, {})", Piece::template(pieces), self.list(operands))
                }
                Intrinsic::VaArg(next) => {
                    format!("va_arg({}) as {}", self.list(operands), param(next))
                }
                Intrinsic::Assembly(code) => {
                    format!("asm({}) {}", self.list(operands), assembly(code))
                }
                typed if let Some(ty) = type_argument(typed) => {
                    format!("{}({}) as {ty}", typed.name(), self.list(operands))
                }
                other => format!("{}({})", other.name(), self.list(operands)),
            },
        }
    }

    /// A terminator on one line. A branch reads `if a < b goto X`, and its other way is left to
    /// the caller.
    pub fn terminator<L: Display>(
        &self,
        terminator: &Terminator<B::Operand>,
        label: impl Fn(Block) -> L,
    ) -> String {
        match *terminator {
            Terminator::Jump(target) => format!("goto {}", label(target)),
            Terminator::Branch { test, left, right, then, .. } => {
                let is_flag = self.body.resolve(right) == Source::Constant(false.into());
                let condition = match test {
                    Comparison::Ne if is_flag => format!("if {}", self.operand(left)),
                    Comparison::Eq if is_flag => format!("ifFalse {}", self.operand(left)),
                    _ => format!("if {}", self.comparison(test, left, right)),
                };
                format!("{condition} goto {}", label(then))
            }
            Terminator::Switch(value, ref switch) => {
                let cases =
                    switch.cases().iter().map(|&(case, to)| format!("{case}: {}", label(to)));
                let cases = cases.collect::<Vec<_>>().join(", ");
                let mark = if switch.is_computed_goto() { " computed" } else { "" };
                format!(
                    "switch {} ({cases}) else {}{mark}",
                    self.operand(value),
                    label(switch.default())
                )
            }
            Terminator::Return(None) => "return".into(),
            Terminator::Return(Some(value)) => format!("return {}", self.operand(value)),
            Terminator::Trap(ref reason) => format!("trap {reason:?}"),
        }
    }

    fn comparison(&self, test: Comparison, left: B::Operand, right: B::Operand) -> String {
        let text = format!("{} {} {}", self.operand(left), test.symbol(), self.operand(right));
        with(text, UNSIGNED, test.is_unsigned())
    }

    /// `a[i * 4]`, `*p`, or the name of an object. Brackets hold a count of bytes.
    fn place(&self, at: Address<B::Operand>) -> String {
        match (self.offset(at), self.object(at.base())) {
            (Some(offset), _) => format!("{}[{offset}]", self.base(at.base())),
            (None, Some(name)) => name.into_owned(),
            (None, None) => format!("*{}", self.operand(at.base())),
        }
    }

    fn offset(&self, at: Address<B::Operand>) -> Option<String> {
        at.index().map(|(index, width)| match width {
            1 => self.operand(index).into_owned(),
            _ => format!("{} * {width}", self.operand(index)),
        })
    }

    fn call(&self, call: &Call<B::Operand>) -> String {
        let (callee, own) = (self.base(call.callee()), call.signature());
        let keyword = if own.is_tail_call() { "tail call" } else { "call" };
        let text = match self.style {
            CallStyle::Listed => format!("{keyword} {callee}({})", self.list(call.args())),
            CallStyle::Counted => format!("{keyword} {callee}, {}", call.args().len()),
        };
        let own = Signature::clone(own).with_tail_call(false);
        match self.body.resolve(call.callee()) {
            Source::Constant(Constant::Symbol(Symbol::Function(id)))
                if **self.declarations.function(id).signature() == own =>
            {
                text
            }
            _ => format!("{text} as {}", signature(&own, &[])),
        }
    }

    fn list(&self, operands: &[B::Operand]) -> String {
        operands.iter().map(|&operand| self.operand(operand)).collect::<Vec<_>>().join(", ")
    }

    fn type_of(&self, operand: B::Operand) -> Type {
        match self.body.resolve(operand) {
            Source::Register(register) => self.body.register(register).1.unwrap_or(Type::I64),
            Source::Constant(constant) => constant.ty(),
        }
    }
}

/// `text`, followed by the word for `value` if it has one.
pub(crate) fn with<T: PartialEq>(text: String, words: &[(T, &'static str)], value: T) -> String {
    word_for(words, value).map_or_else(|| text.clone(), |word| format!("{text} {word}"))
}

/// `text`, followed by what tells `how` from the usual conversion.
pub(crate) fn with_conversion(text: String, how: Conversion) -> String {
    match how {
        Conversion::Lane(at) => format!("{text} lane {at}"),
        _ => with(text, CONVERSIONS, how),
    }
}

/// A number has a type suffix unless it is an `i32` or an `f64`. What has no digits goes by its bits.
fn literal(value: Scalar) -> String {
    let ty = value.ty();
    match ty {
        Type::F32 | Type::F64 if !value.to_f64().is_finite() => {
            format!("{ty}({:#x})", value.word())
        }
        Type::Ptr if value.word() != 0 => format!("{ty}({:#x})", value.word()),
        Type::Bool | Type::I32 | Type::F64 | Type::Ptr => value.to_string(),
        _ => format!("{value}{ty}"),
    }
}
