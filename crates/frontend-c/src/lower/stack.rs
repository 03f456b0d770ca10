//! Memory that is taken from the stack at run time: variable-length arrays, and `alloca`.

use altitude_base::Span;
use altitude_hir::{Expr, StmtId, VarId};

use crate::body::STACK_ALIGNMENT;
use crate::report::{Checked, fail};
use crate::syntax::ast::{BinaryOp, ExprId, Word};
use crate::translator::Translator;
use crate::types::{Int, Ty};
use crate::typing::Value;

impl Translator<'_> {
    /// Declares the pointer through which the array `name` is reached, and points it at fresh memory.
    pub(super) fn variable_array(
        &mut self,
        name: Word,
        ty: Ty,
        align: Option<u32>,
        steps: &mut Vec<StmtId>,
    ) -> Checked<VarId> {
        let (align, pointer) = (self.types.object_alignment(ty, align), self.pointer_to(ty));
        let size = self.size_of(ty, name.span)?;
        let size = self.with_room_to_align(size, align)?;
        let spelling = self.spelling(name.ident).clone();
        let variable = self.b.at(name.span).variable(spelling, self.types.hir(pointer));
        let (body, b) = self.in_body();
        steps.extend(body.regions().allocate_array(variable, size.expr, b));
        if align > STACK_ALIGNMENT {
            let start = self.node(Expr::Var(variable), pointer, name.span);
            let aligned = self.aligned_on_stack(start, align)?;
            let assignment = self.build(pointer, name.span, |b| b.assign(start.expr, aligned.expr));
            steps.push(self.discard(assignment));
        }
        Ok(variable)
    }

    pub(crate) fn alloca(&mut self, size: ExprId, align: u32, span: Span) -> Checked<Value> {
        let (size, ty) = (self.coerced(size, Ty::size())?, self.pointer_to(Ty::void()));
        let size = self.with_room_to_align(size, align)?;
        let Some(body) = &mut self.body else {
            return fail!(span, "`alloca` works only inside a function");
        };
        let start = Value::new(body.regions().alloca(size.expr, self.b.at(span)), ty, span);
        self.aligned_on_stack(start, align)
    }

    /// How many bytes of the stack hold `size` bytes that are aligned to `align`.
    fn with_room_to_align(&mut self, size: Value, align: u32) -> Checked<Value> {
        if align <= STACK_ALIGNMENT {
            return Ok(size);
        }
        self.with_constant(BinaryOp::Add, size, (align - STACK_ALIGNMENT).into(), Int::UnsignedLong)
    }

    /// The first address from `start`, which is aligned as the stack is, that is a multiple of `align`.
    fn aligned_on_stack(&mut self, start: Value, align: u32) -> Checked<Value> {
        if align <= STACK_ALIGNMENT {
            return Ok(start);
        }
        let number = self.convert(start, Ty::size())?;
        let beyond = self.with_room_to_align(number, align)?;
        let number =
            self.with_constant(BinaryOp::BitAnd, beyond, -i128::from(align), Int::UnsignedLong)?;
        self.convert(number, start.ty)
    }
}
