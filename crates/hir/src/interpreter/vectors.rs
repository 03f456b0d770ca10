//! Vectors. On the stack of operands one is two words, with its high half on top. A variable that
//! holds one is kept in memory, whether or not the program takes its address.

use altitude_base::eval::vector;
use altitude_machine::Stop;

use super::{Place, Task, Walker};
use crate::{Expr, ExprId, Function, Stmt};

impl<'a> Walker<'a> {
    /// Does `task` if it reads, writes or computes with a vector, and tells whether it did.
    #[inline(never)]
    #[expect(clippy::wildcard_enum_match_arm, reason = "the rest is as for scalars")]
    pub(super) fn perform_on_vectors(
        &mut self,
        function: &'a Function,
        task: Task,
    ) -> Result<bool, Stop> {
        let types = self.types;
        let is_vector = |id: ExprId| types.is_vector(function.ty(id));
        match task {
            Task::Evaluate(id) if is_vector(id) => match *function.expr(id) {
                Expr::Var(variable) => self.load_vector(id, self.place_of(variable))?,
                Expr::Previous => {
                    self.load_vector(id, self.targets.last().expect("verified").place)?
                }
                Expr::Conditional { test, .. } if is_vector(test) => {
                    self.after_operands(function, id, Task::Apply(id))
                }
                _ => return Ok(false),
            },
            Task::Load(id) if is_vector(id) => {
                let address = self.pop();
                self.load_vector(id, Place::Memory(address))?;
            }
            Task::Apply(id) => {
                let ty = self.repr(function, id);
                let value = match *function.expr(id) {
                    Expr::Unary(op, a) if is_vector(a) => vector::unary(op, ty, self.pop_wide(a)),
                    Expr::Binary(op, _, a, b) if is_vector(a) => {
                        let [right, left] = [b, a].map(|id| self.pop_wide(id));
                        vector::binary(op, ty, left, right)
                    }
                    Expr::Compare(test, a, b) if is_vector(a) => {
                        let [right, left] = [b, a].map(|id| self.pop_wide(id));
                        vector::compare(test, self.repr(function, a), left, right)
                    }
                    Expr::Convert(how, a) if is_vector(a) || is_vector(id) => {
                        vector::convert(how, self.repr(function, a), ty, self.pop_wide(a))
                    }
                    Expr::Conditional { test, then, otherwise } if is_vector(test) => {
                        let [b, a, mask] = [otherwise, then, test].map(|id| self.pop_wide(id));
                        vector::select(mask, a, b)
                    }
                    Expr::Assign { value, .. } if is_vector(value) => {
                        let place = self.targets.pop().expect("it was aimed").place;
                        self.store_vector(place, value)?
                    }
                    _ => return Ok(false),
                };
                self.push_wide(id, value);
            }
            Task::Decide(id) => match *function.stmt(id) {
                Stmt::Declare(variable, Some(value)) if is_vector(value) => {
                    self.store_vector(self.place_of(variable), value)?;
                }
                _ => return Ok(false),
            },
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Pushes what `place` holds, as the value of `id`.
    fn load_vector(&mut self, id: ExprId, place: Place) -> Result<(), Stop> {
        let address = self.vector_address(place);
        let value = self.machine.memory().load_vector(address)?;
        self.push_wide(id, value);
        Ok(())
    }

    /// Pops the value of `id` into `place`, and returns it.
    fn store_vector(&mut self, place: Place, id: ExprId) -> Result<u128, Stop> {
        let (address, value) = (self.vector_address(place), self.pop_wide(id));
        self.machine.memory().store_vector(address, value)?;
        Ok(value)
    }

    fn vector_address(&self, place: Place) -> u64 {
        match place {
            Place::Variable(position) => self.variables[position],
            Place::Memory(address) => address,
        }
    }

    /// Pushes `value` as that of `id`, which is a vector or a scalar.
    fn push_wide(&mut self, id: ExprId, value: u128) {
        self.operands.push(value as u64);
        if self.types.is_vector(self.frame().function.ty(id)) {
            self.operands.push((value >> 64) as u64);
        }
    }

    /// Pops the value of `id`, which is a vector or a scalar.
    fn pop_wide(&mut self, id: ExprId) -> u128 {
        let high = if self.types.is_vector(self.frame().function.ty(id)) { self.pop() } else { 0 };
        u128::from(high) << 64 | u128::from(self.pop())
    }
}
