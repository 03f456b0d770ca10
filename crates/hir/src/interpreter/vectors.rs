//! Vectors. On the stack of operands one is its words, with the highest on top. A variable that
//! holds one is kept in memory, whether or not the program takes its address.

use altitude_base::eval::vector::Vector;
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
                    Expr::Unary(op, a) if is_vector(a) => Vector::unary(op, ty, self.pop_wide(a)),
                    Expr::Binary(op, _, a, b) if is_vector(a) => {
                        let [right, left] = [b, a].map(|id| self.pop_wide(id));
                        Vector::binary(op, ty, left, right)
                    }
                    Expr::Compare(test, a, b) if is_vector(a) => {
                        let [right, left] = [b, a].map(|id| self.pop_wide(id));
                        Vector::compare(test, self.repr(function, a), left, right)
                    }
                    Expr::Convert(how, a) if is_vector(a) || is_vector(id) => {
                        Vector::convert(how, self.repr(function, a), ty, self.pop_wide(a))
                    }
                    Expr::Conditional { test, then, otherwise } if is_vector(test) => {
                        let [b, a, mask] = [otherwise, then, test].map(|id| self.pop_wide(id));
                        Vector::select(mask, a, b)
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
        let (address, ty) = (self.vector_address(place), self.repr(self.frame().function, id));
        let value = self.machine.memory().load_lanes(address, ty)?;
        self.push_wide(id, value);
        Ok(())
    }

    /// Pops the value of `id` into `place`, and returns it.
    fn store_vector(&mut self, place: Place, id: ExprId) -> Result<Vector, Stop> {
        let (address, value) = (self.vector_address(place), self.pop_wide(id));
        let ty = self.repr(self.frame().function, id);
        self.machine.memory().store_lanes(address, ty, value)?;
        Ok(value)
    }

    fn vector_address(&self, place: Place) -> u64 {
        match place {
            Place::Variable(position) => self.variables[position],
            Place::Memory(address) => address,
        }
    }

    /// Pushes `value` as that of `id`, which is a vector or a scalar.
    fn push_wide(&mut self, id: ExprId, value: Vector) {
        let ty = self.repr(self.frame().function, id);
        self.operands.extend(value.words(ty));
    }

    /// Pops the value of `id`, which is a vector or a scalar.
    fn pop_wide(&mut self, id: ExprId) -> Vector {
        let ty = self.repr(self.frame().function, id);
        let first = self.operands.len() - ty.size().div_ceil(8) as usize;
        Vector::from_words(self.operands.drain(first..).as_slice())
    }
}
