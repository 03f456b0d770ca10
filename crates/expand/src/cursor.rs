//! Replacing instructions by sequences of others, in one sweep over a function.

use altitude_base::{Access, BinOp, Comparison, Conversion, IdVec, Span, Type};
use altitude_ssa::debug::Point;
use altitude_ssa::{Address, Block, Constant, Function, Op, Terminator, User, Value};

/// The end of a block that is being written.
pub(crate) struct Cursor<'f> {
    pub(crate) function: &'f mut Function,
    block: Block,
    span: Span,
    point: Option<Point>,
    /// The blocks that control goes on in, in the order they should stand.
    layout: Vec<Block>,
}

/// Calls `expand` for each instruction that `wanted` picks, with a cursor where it stood.
/// The instruction lives on as the operation that `expand` returns, if there is one.
pub(crate) fn rewrite(
    function: &mut Function,
    wanted: impl Fn(&Op<Value>) -> bool,
    mut expand: impl FnMut(&mut Cursor<'_>, &Op<Value>) -> Option<Op<Value>>,
) {
    let picked = |function: &Function, inst| function.op(inst).filter(|op| wanted(op)).cloned();
    // The block that each original one now ends in.
    let mut tails: IdVec<Block, Block> = function.blocks().collect();
    let mut cursor = Cursor::new(function);
    for block in tails.ids() {
        cursor.enter(block);
        let mut insts = cursor.function.insts(block).iter();
        if !insts.any(|&inst| cursor.function.op(inst).is_some_and(&wanted)) {
            continue;
        }
        let terminator = cursor.function.terminator(block).clone();
        let terminator_span = cursor.function.terminator_span(block);
        let terminator_point = cursor.function.point(User::Terminator(block));
        for inst in std::mem::take(cursor.function.insts_mut(block)) {
            if let Some(old) = picked(cursor.function, inst) {
                cursor.span = cursor.function.span(inst);
                cursor.point = cursor.function.point(User::Value(inst));
                let Some(new) = expand(&mut cursor, &old) else { continue };
                *cursor.function.op_mut(inst).expect("it is an instruction") = new;
            }
            cursor.function.insts_mut(cursor.block).push(inst);
        }
        cursor.function.set_terminator(cursor.block, terminator, terminator_span);
        cursor.function.set_point(User::Terminator(cursor.block), terminator_point);
        tails[block] = cursor.block;
    }

    let mut layout = cursor.layout;
    if layout.len() > tails.len() {
        for block in tails.ids() {
            function.edit_phis(block, |incoming| {
                incoming.iter_mut().for_each(|(from, _)| *from = tails[*from]);
            });
        }
        let mut is_placed = IdVec::filled(false, function.blocks().len());
        layout.iter().for_each(|&block| is_placed[block] = true);
        layout.extend(function.blocks().filter(|&block| !is_placed[block]));
        function.arrange_blocks(&layout);
    }
}

impl<'f> Cursor<'f> {
    /// A cursor at the end of the entry block.
    pub(crate) fn new(function: &'f mut Function) -> Self {
        Self::at(function.entry(), Span::NONE, function)
    }

    /// A cursor at the end of `block`, for instructions that come from `span`.
    pub(crate) fn at(block: Block, span: Span, function: &'f mut Function) -> Self {
        let point = function.point(User::Terminator(block));
        Self { function, block, span, point, layout: Vec::new() }
    }

    fn enter(&mut self, block: Block) {
        self.block = block;
        self.layout.push(block);
    }

    pub(crate) fn span(&self) -> Span {
        self.span
    }

    pub(crate) fn ty(&self, operand: Value) -> Type {
        self.function.ty(operand).expect("an operand has a type")
    }

    pub(crate) fn constant(&mut self, constant: impl Into<Constant>) -> Value {
        self.function.constant(constant)
    }

    pub(crate) fn emit(&mut self, op: Op<Value>) -> Value {
        let inst = self.function.append(self.block, op, self.span);
        self.function.set_point(User::Value(inst), self.point);
        inst
    }

    pub(crate) fn terminate(&mut self, terminator: Terminator<Value>) {
        self.function.set_terminator(self.block, terminator, self.span);
        self.function.set_point(User::Terminator(self.block), self.point);
    }

    /// Branches to a new block that ends in a trap if `left == right`, and else goes on.
    pub(crate) fn trap_if_equal(&mut self, left: Value, right: Value, reason: &str) {
        let (then, otherwise) = (self.function.add_block(), self.function.add_block());
        self.function.set_terminator(then, Terminator::Trap(reason.into()), self.span);
        self.function.set_point(User::Terminator(then), self.point);
        self.terminate(Terminator::Branch { test: Comparison::Eq, left, right, then, otherwise });
        self.enter(otherwise);
    }

    /// `left op right`, for a constant on the right.
    pub(crate) fn binary(&mut self, op: BinOp, left: Value, right: impl Into<Constant>) -> Value {
        let right = self.constant(right);
        self.emit(Op::binary(op, left, right))
    }

    /// `value` as a `ty`, which it may be already.
    pub(crate) fn convert(&mut self, how: Conversion, ty: Type, value: Value) -> Value {
        if self.ty(value) == ty { value } else { self.emit(Op::Convert(how, ty, value)) }
    }

    /// The place `offset` bytes after `base`.
    pub(crate) fn field(&mut self, base: Value, offset: i64) -> Address<Value> {
        match offset {
            0 => Address::at(base),
            _ => Address::element(base, self.constant(offset), 1),
        }
    }

    /// The pointer `offset` bytes after `base`.
    pub(crate) fn offset(&mut self, base: Value, offset: i64) -> Value {
        let address = self.field(base, offset);
        if offset == 0 { base } else { self.emit(Op::Address(address)) }
    }

    pub(crate) fn load(&mut self, ty: Type, base: Value, offset: i64) -> Value {
        let address = self.field(base, offset);
        self.emit(Op::Load(ty, Access::Plain, address))
    }

    pub(crate) fn store(&mut self, base: Value, offset: i64, value: Value) {
        let address = self.field(base, offset);
        self.emit(Op::Store(Access::Plain, address, value));
    }
}
