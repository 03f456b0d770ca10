//! Writing three-address code as a flat stream, with labels.

use altitude_base::owner::Owner;
use altitude_base::{
    BinOp, Comparison, Diagnostic, Id, IdVec, Name, Scalar, Span, Type, define_owned_id,
};

use crate::ir::LastJump;
use crate::leaders::{Jump, Position, cut};
use crate::{Constant, Function, Inst, Op, Operand, Slot, Terminator, Var};

define_owned_id! {
    /// A position in the stream of a [`Builder`], which may be jumped to before it is known.
    pub struct Label = "L";
}

/// Builds a [`Function`] from its instructions in order.
///
/// A jump to a label that is not yet placed is left open. [`finish`](Self::finish) backpatches all
/// of them in one sweep, and cuts the stream into basic blocks.
#[derive(Debug)]
pub struct Builder {
    function: Function,
    insts: Vec<Inst>,
    pub(crate) jumps: Vec<Jump<Label>>,
    names: Vec<(Position, Name)>,
    labels: IdVec<Label, LabelState>,
    reachable: bool,
    span: Span,
    /// Whether the language implies the instructions from now on.
    pub(crate) is_implying: bool,
    /// Marks the variables and the labels that it gives out. Those in the function have no marks.
    owner: Owner,
    misuse: Option<Diagnostic>,
}

#[derive(Clone, Copy, Debug, Default)]
struct LabelState {
    position: Option<Position>,
    used: bool,
    misplaced: bool,
}

impl Builder {
    /// A builder of an empty function.
    pub fn new() -> Self {
        let (params, vars, slots, blocks, implied, debug) = Default::default();
        let function = Function { params, vars, slots, blocks, implied, debug };
        let (insts, jumps, names, labels, span) = Default::default();
        let (reachable, is_implying, owner) = (true, false, Owner::next(|_| false));
        Self {
            function,
            insts,
            jumps,
            names,
            labels,
            reachable,
            span,
            is_implying,
            owner,
            misuse: None,
        }
    }

    /// Says where the instructions from now on come from.
    pub fn at(&mut self, span: Span) -> &mut Self {
        self.span = span;
        self
    }

    /// Adds the next parameter.
    pub fn param(&mut self, name: Option<Name>, ty: Type) -> Var {
        let var = self.function.add_var(name, ty);
        self.function.params.push(var);
        self.owner.mark(var)
    }

    /// Adds a variable, or without a name a temporary.
    pub fn var(&mut self, name: Option<Name>, ty: Type) -> Var {
        self.owner.mark(self.function.add_var(name, ty))
    }

    /// Adds a slot, and returns its address.
    pub fn slot(&mut self, slot: Slot) -> Constant {
        Constant::Slot(self.function.slots.push(slot))
    }

    /// The type of `operand`, unless it is another function's variable.
    pub fn ty(&self, operand: Operand) -> Option<Type> {
        match operand {
            Operand::Var(var) => self.function.vars.get(var).map(|&(_, ty)| ty),
            Operand::Const(constant) => Some(constant.ty()),
        }
    }

    /// `dest = op`.
    pub fn assign(&mut self, dest: Var, op: Op<Operand>) {
        self.emit(Some(dest), op);
    }

    /// `t = op`, for a fresh temporary `t`. The verifier will object if `op` has no result.
    pub fn compute(&mut self, op: Op<Operand>) -> Operand {
        let ty = op.result_type(|operand| self.ty(operand).unwrap_or(Type::Ptr));
        let temporary = self.var(None, ty.unwrap_or(Type::Ptr));
        self.assign(temporary, op);
        temporary.into()
    }

    /// `left op right` on integers, after which it traps if the exact result does not fit. `op` is
    /// `Add`, `Sub` or `Mul`.
    pub fn checked(
        &mut self,
        op: BinOp,
        is_signed: bool,
        left: Operand,
        right: Operand,
    ) -> Operand {
        let Some(flag) = op.overflow_flag(is_signed) else {
            self.complain(format!("`{}` cannot overflow", op.symbol()));
            return left;
        };
        let [result, flag] = [op, flag].map(|op| self.compute(Op::binary(op, left, right)));
        let (zero, [then, otherwise]) = (
            Scalar::zero(self.ty(flag).unwrap_or(Type::I64)).into(),
            [(); 2].map(|()| self.label()),
        );
        self.terminate(Terminator::Branch {
            test: Comparison::Ne,
            left: flag,
            right: zero,
            then,
            otherwise,
        });
        self.place(then);
        self.terminate(Terminator::Trap("integer overflow".into()));
        self.place(otherwise);
        result
    }

    /// `op`, for its effect.
    pub fn perform(&mut self, op: Op<Operand>) {
        self.emit(None, op);
    }

    /// `dest = op`, or just `op`.
    #[inline]
    pub fn emit(&mut self, dest: Option<Var>, mut op: Op<Operand>) {
        let dest = dest.map(|dest| self.own(dest));
        op.replace_operands(|operand| self.own_operand(operand));
        self.insts.push_mut(Inst::new(dest, op, self.span)).is_implied = self.is_implying;
        self.reachable = true;
    }

    /// `var` without its mark.
    #[inline]
    fn own(&mut self, var: Var) -> Var {
        if self.owner.disowns(var) {
            self.complain(format!("the variable {var} belongs to another function"));
        }
        Var::new(var.index())
    }

    #[inline]
    fn own_operand(&mut self, operand: Operand) -> Operand {
        operand.var().map_or(operand, |var| self.own(var).into())
    }

    #[cold]
    fn complain(&mut self, message: String) {
        self.misuse.get_or_insert(Diagnostic::error(self.span, message));
    }

    /// A label that is not yet placed.
    pub fn label(&mut self) -> Label {
        self.owner.mark(self.labels.push(LabelState::default()))
    }

    /// Places `label` at the next instruction.
    pub fn place(&mut self, label: Label) {
        let here = self.position();
        if let Some(state) = self.labels.get_mut(label) {
            state.misplaced |= state.position.replace(here).is_some() || self.owner.disowns(label);
        }
        self.reachable = true;
    }

    /// Places `label`, to which no jump will follow, if any has gone before.
    pub fn join(&mut self, label: Label) {
        if self.labels.get(label).is_some_and(|state| state.used) {
            self.place(label);
        }
    }

    /// Gives `name` to the block that starts at the next instruction, if one does. The views then
    /// call it so.
    pub fn name_block(&mut self, name: impl Into<Name>) {
        self.names.push((self.position(), name.into()));
    }

    /// Whether control may get to the next instruction: not right after a terminator.
    pub fn is_reachable(&self) -> bool {
        self.reachable
    }

    /// `goto target`, unless control cannot get here.
    pub fn goto(&mut self, target: Label) {
        if self.reachable {
            self.terminate(Terminator::Jump(target));
        }
    }

    /// `if condition goto then`, with its `goto otherwise`.
    pub fn branch(&mut self, condition: Operand, then: Label, otherwise: Label) {
        let (test, left, right) = (Comparison::Ne, condition, false.into());
        self.terminate(Terminator::Branch { test, left, right, then, otherwise });
    }

    /// Any transfer of control.
    pub fn terminate(&mut self, terminator: Terminator<Operand, Label>) {
        self.terminate_as(terminator, LastJump::Unspecified);
    }

    /// The same, for a transfer that is read from a text.
    pub(crate) fn terminate_as(
        &mut self,
        terminator: Terminator<Operand, Label>,
        last_jump: LastJump,
    ) {
        let terminator = terminator.map(|operand| self.own_operand(operand), |label| label);
        for label in terminator.targets() {
            if let Some(state) = self.labels.get_mut(label) {
                state.used = true;
            }
        }
        self.jumps.push(Jump { position: self.position(), terminator, span: self.span, last_jump });
        self.reachable = false;
    }

    /// Where `label` is, if it has been placed exactly once.
    pub(crate) fn position_of(&self, label: Label) -> Option<Position> {
        self.labels
            .get(label)
            .filter(|state| !state.misplaced && !self.owner.disowns(label))?
            .position
    }

    pub(crate) fn position(&self) -> Position {
        Position::new(self.insts.len() + self.jumps.len())
    }

    /// The function. If control can reach the end of the stream, it returns there without a value.
    pub fn finish(mut self) -> Result<Function, Diagnostic> {
        if let Some(misuse) = self.misuse {
            return Err(misuse);
        }
        if self.reachable {
            self.terminate(Terminator::Return(None));
        }
        let jumps = std::mem::take(&mut self.jumps);
        let position = |label| self.position_of(label);
        let backpatch = |Jump { position: at, terminator, span, last_jump }: Jump<Label>| {
            if terminator.targets().any(|label| position(label).is_none()) {
                return Err(Diagnostic::error(
                    span,
                    "a jump to a label that is not placed exactly once",
                ));
            }
            let terminator = terminator.retarget(|label| position(label).expect("checked above"));
            Ok(Jump { position: at, terminator, span, last_jump })
        };
        let jumps = jumps.into_iter().map(backpatch).collect::<Result<Vec<_>, _>>()?;
        self.function.blocks = cut(self.insts, jumps, self.names);
        Ok(self.function)
    }
}

impl Default for Builder {
    fn default() -> Self {
        Self::new()
    }
}
