//! Values and places.

use altitude_base::{Mode, Scalar, Symbol, Type, eval};
use altitude_machine::{Cause, Stop};

use super::{Place, Target, Task, Walker};
use crate::{Call, Expr, ExprId, Function, Node, TypeId, Width};

impl<'a> Walker<'a> {
    /// Pushes the value of a leaf, or the tasks that will find the value of any other node.
    #[inline]
    pub(super) fn evaluate(&mut self, function: &'a Function, id: ExprId) -> Result<(), Stop> {
        self.machine.spend(1)?;
        let value = match *function.expr(id) {
            Expr::Const(value) => value.word(),
            Expr::Zero => 0,
            Expr::Function(callee) => self.machine.address(Symbol::Function(callee)),
            Expr::Var(variable) => self.read(self.place_of(variable), function.ty(id))?,
            Expr::Previous => match *self.targets.last().expect("verified") {
                Target { previous: Some(value), .. } => value,
                Target { place, .. } => self.read(place, function.ty(id))?,
            },
            Expr::Global(_) | Expr::Deref(_) | Expr::Index { .. } | Expr::Field { .. } => {
                return self.then([Task::Locate(id), Task::Load(id)]);
            }
            Expr::AddressOf(place) => return self.then([Task::Locate(place)]),
            Expr::And(test, _) | Expr::Or(test, _) | Expr::Conditional { test, .. } => {
                return self.then([Task::Evaluate(test), Task::Apply(id)]);
            }
            Expr::Unary(_, operand) | Expr::Convert(_, operand) => {
                return self.then([Task::Evaluate(operand), Task::Apply(id)]);
            }
            Expr::Binary(_, _, left, right) | Expr::Compare(_, left, right) => {
                return self.then([Task::Evaluate(left), Task::Evaluate(right), Task::Apply(id)]);
            }
            Expr::Call(_) | Expr::Intrinsic(..) => {
                self.after_operands(function, id, Task::Apply(id));
                return Ok(());
            }
            Expr::Assign { target, .. } => {
                let Expr::Var(variable) = *function.expr(target) else {
                    return self.then([Task::Locate(target), Task::Aim(id)]);
                };
                return self.aim(function, id, self.place_of(variable));
            }
            Expr::Sequence(first, value) => {
                let end = Task::EndOfSequence(first, self.replace_floor(self.heights()));
                return self.then([
                    Task::Run(first),
                    end,
                    value.map_or(Task::Nothing, Task::Evaluate),
                ]);
            }
        };
        self.operands.push(value);
        Ok(())
    }

    /// Does `tasks` next, in order.
    #[inline]
    pub(super) fn then<const N: usize>(&mut self, tasks: [Task; N]) -> Result<(), Stop> {
        self.tasks.extend(tasks.into_iter().rev());
        Ok(())
    }

    pub(super) fn after_operands(&mut self, function: &Function, id: ExprId, task: Task) {
        self.tasks.push(task);
        let first = self.tasks.len();
        function.for_each_child(id, |child| {
            if let Node::Expr(operand) = child {
                self.tasks.push(Task::Evaluate(operand));
            }
        });
        self.tasks[first..].reverse();
    }

    #[inline]
    pub(super) fn locate(&mut self, function: &'a Function, id: ExprId) {
        let expr = function.expr(id);
        if let Expr::Var(variable) = *expr
            && let Place::Memory(address) = self.place_of(variable)
        {
            self.operands.push(address);
        } else if let Expr::Global(global) = *expr {
            self.operands.push(self.machine.address(Symbol::Global(global)));
        } else if let Expr::Deref(pointer) = *expr {
            self.tasks.push(Task::Evaluate(pointer));
        } else {
            self.after_operands(function, id, Task::Offset(id));
        }
    }

    pub(super) fn offset(&mut self, function: &'a Function, id: ExprId) -> Result<(), Stop> {
        let mut offset = 0;
        if let Expr::Field { record, field } = *function.expr(id) {
            offset = self.types.fields(function.ty(record))[field as usize].offset();
        } else if let Expr::Index { base, ref subscripts } = *function.expr(id) {
            let plan = self.frame().plan.clone();
            for stride in plan.strides[&function.ty(base)][..subscripts.len()].iter().rev() {
                let index = self.pop().wrapping_sub(stride.low() as u64);
                offset = eval::element(offset, index, self.bytes(stride.width())?);
            }
        }
        let base = self.pop();
        self.operands.push(base.wrapping_add(offset));
        Ok(())
    }

    fn bytes(&mut self, width: &Width) -> Result<u64, Stop> {
        width.factors().iter().try_fold(width.bytes(), |bytes, &extent| {
            let ty = self.frame().function.variable(extent).ty();
            Ok(bytes.wrapping_mul(self.read(self.place_of(extent), ty)?))
        })
    }

    /// Goes on with the assignment `id`, now that its target is known to be `place`.
    #[inline]
    pub(super) fn aim(
        &mut self,
        function: &Function,
        id: ExprId,
        place: Place,
    ) -> Result<(), Stop> {
        let Expr::Assign { target, value, postfix } = *function.expr(id) else { return Ok(()) };
        let previous = if postfix { Some(self.read(place, function.ty(target))?) } else { None };
        self.targets.push(Target { place, previous });
        self.then([Task::Evaluate(value), Task::Apply(id)])
    }

    #[inline]
    pub(super) fn apply(&mut self, function: &'a Function, id: ExprId) -> Result<(), Stop> {
        let value = match *function.expr(id) {
            Expr::Unary(op, _) => eval::unary(op, self.repr(function, id), self.pop()),
            Expr::Binary(op, mode, ..) => {
                let (right, left, ty) = (self.pop(), self.pop(), self.repr(function, id));
                let is_watched = self.machine.traps_on_overflow() && mode == Mode::NoOverflow;
                if is_watched && eval::overflows(op, ty, left, right) {
                    return Err(Stop::overflow(op, ty, left, right));
                }
                eval::binary(op, ty, left, right).ok_or_else(|| Stop::division_by_zero(mode))?
            }
            Expr::Compare(test, operand, _) => {
                let (right, left) = (self.pop(), self.pop());
                eval::compare(test, self.repr(function, operand), left, right).into()
            }
            Expr::Convert(how, operand) => eval::convert(
                how,
                self.repr(function, operand),
                self.repr(function, id),
                self.pop(),
            ),
            Expr::And(_, right) => match self.pop() {
                0 => 0,
                _ => return self.then([Task::Evaluate(right)]),
            },
            Expr::Or(_, right) => match self.pop() {
                0 => return self.then([Task::Evaluate(right)]),
                _ => 1,
            },
            Expr::Conditional { then, otherwise, .. } => {
                let chosen = if self.pop() != 0 { then } else { otherwise };
                return self.then([Task::Evaluate(chosen)]);
            }
            Expr::Assign { value, .. } => {
                let Target { place, previous } = self.targets.pop().expect("it was aimed");
                let stored = self.store(function, place, value)?;
                previous.unwrap_or(stored)
            }
            Expr::Call(ref call) => return self.make_call(function, id, call),
            Expr::Intrinsic(ref intrinsic, ref operands) => {
                let operands = self.pop_all(function, operands);
                self.machine.intrinsic(intrinsic, &operands)?
            }
            Expr::Const(_)
            | Expr::Zero
            | Expr::Function(_)
            | Expr::Var(_)
            | Expr::Global(_)
            | Expr::Deref(_)
            | Expr::Index { .. }
            | Expr::Field { .. }
            | Expr::AddressOf(_)
            | Expr::Previous
            | Expr::Sequence(..) => return Err(Stop::new(Cause::Invalid, "no operator to apply")),
        };
        self.operands.push(value);
        Ok(())
    }

    fn make_call(&mut self, function: &Function, id: ExprId, call: &Call) -> Result<(), Stop> {
        let mut args = self.pop_all(function, call.args());
        if let Some(Place::Memory(result)) = call.result().map(|result| self.place_of(result)) {
            args.insert(0, Scalar::from_bits(Type::Ptr, result));
        }
        let pointer = self.pop();
        let callee = self.machine.memory().function(pointer)?;
        if let Some(body) = self.module.body(callee).filter(|_| call.signature().is_tail_call()) {
            return self.enter_instead((callee, body), &args, call.signature().params());
        }
        self.tasks.push(Task::Returned(id));
        self.enter(callee, &args, call.signature().params(), function.span(id))
    }

    /// An aggregate is where the caller asked for it, whatever word a library function returns.
    pub(super) fn finish_call(&mut self, function: &Function, id: ExprId) {
        let word = self.pop();
        if let Expr::Call(call) = function.expr(id)
            && let Some(Place::Memory(result)) = call.result().map(|result| self.place_of(result))
        {
            self.operands.push(result);
        } else {
            self.operands.push(self.repr(function, id).wrap(word));
        }
    }

    fn pop_all(&mut self, function: &Function, operands: &[ExprId]) -> Vec<Scalar> {
        let first = self.operands.len() - operands.len();
        let typed = |(&id, &word)| Scalar::from_bits(self.repr(function, id), word);
        let values = operands.iter().zip(&self.operands[first..]).map(typed).collect();
        self.operands.truncate(first);
        values
    }

    /// Pops the value of the expression `value` into `place`, and returns what that now holds.
    #[inline]
    pub(super) fn store(
        &mut self,
        function: &Function,
        place: Place,
        value: ExprId,
    ) -> Result<u64, Stop> {
        let (word, ty) = (self.pop(), function.ty(value));
        if let (Expr::Zero, Place::Memory(address)) = (function.expr(value), place) {
            self.machine.memory().fill(address, 0, self.types.size(ty).expect("verified"))?;
        } else {
            self.write(place, ty, word)?;
        }
        if self.types.repr(ty).is_some() { Ok(word) } else { self.read(place, ty) }
    }

    #[inline]
    pub(super) fn read(&mut self, place: Place, ty: TypeId) -> Result<u64, Stop> {
        match (place, self.types.repr(ty)) {
            (Place::Variable(position), _) => Ok(self.variables[position]),
            (Place::Memory(address), Some(repr)) => self.machine.memory().load(address, repr),
            (Place::Memory(address), None) => Ok(address),
        }
    }

    #[inline]
    pub(super) fn write(&mut self, place: Place, ty: TypeId, word: u64) -> Result<(), Stop> {
        match (place, self.types.repr(ty)) {
            (Place::Variable(position), _) => self.variables[position] = word,
            (Place::Memory(address), Some(repr)) => {
                self.machine.memory().store(address, repr, word)?
            }
            (Place::Memory(address), None) => {
                self.machine.memory().copy(
                    address,
                    word,
                    self.types.size(ty).expect("verified"),
                )?;
            }
        }
        Ok(())
    }

    /// The type of the word that `id` leaves on the stack.
    #[inline]
    pub(super) fn repr(&self, function: &Function, id: ExprId) -> Type {
        self.types.repr(function.ty(id)).unwrap_or(Type::Ptr)
    }
}
