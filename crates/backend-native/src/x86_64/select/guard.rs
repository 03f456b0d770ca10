//! The stack protector (Cowan et al., "StackGuard", 1998). A secret word, the *canary*, lies
//! between a function's arrays and its return address, and an overrun cannot pass it unnoticed.

use altitude_base::graph::frequency::SELDOM;
use altitude_base::{Diagnostic, Intrinsic, Passing, Prototype, StackGuard, Type};
use altitude_rtl::{Edge, Virtual};
use altitude_ssa::{Constant, Function, Value};

use super::Selector;
use crate::code::FixupKind;
use crate::symbols::Referent;
use crate::x86_64::instruction::{Base, Memory, Operand};
use crate::x86_64::opcodes::{Condition, Opcode, Size};

/// Where the C library keeps the secret, in the thread's own block.
const SECRET: i32 = 0x28;

/// Whether the function with `prototype` and `body` gets a canary.
pub(super) fn is_guarded(prototype: &Prototype, body: &Function) -> bool {
    match prototype.stack_guard() {
        StackGuard::Never => false,
        StackGuard::IfExposed => {
            let mut params = prototype.signature().params().iter();
            let mut is_exposed = params.any(|param| matches!(param.passing(), Passing::ByValue(_)));
            body.for_each_use(|operand, _, _| {
                is_exposed |= matches!(body.as_constant(operand), Some(Constant::Slot(_)));
            });
            is_exposed || body.blocks().any(|block| body.performs(block, &Intrinsic::StackAlloc))
        }
        _ => true,
    }
}

impl Selector<'_> {
    fn secret(&mut self) -> Virtual {
        self.load(Type::I64, Memory::at(Base::Thread).plus(SECRET))
    }

    pub(super) fn set_canary(&mut self) {
        let secret = self.secret();
        self.store(Type::I64, Memory::at(Base::Canary), secret);
    }

    /// Returns `result` if the canary is as it was set, and gives the edges of that test.
    pub(super) fn leave_if_intact(
        &mut self,
        result: Option<Value>,
    ) -> Result<Vec<Edge>, Diagnostic> {
        let intact = self.try_side_block(|this| this.return_or_tail_call(result))?;
        let smashed = self.side_block(|this| {
            let report = this.reference(Referent::Library("__stack_chk_fail"), FixupKind::Call);
            this.emit(Opcode::Call, Size::Quad, (Operand::Callee(report),));
            this.emit(Opcode::Ud2, Size::Quad, ());
            Vec::new()
        });
        // Unlike a comparison, this leaves no copy of the secret in the register.
        let secret = self.secret();
        self.emit(Opcode::Sub, Size::Quad, (secret, Memory::at(Base::Canary)));
        self.emit_if(Condition::Equal, Opcode::Branch, Size::Quad, ());
        Ok(vec![Edge::to(intact), Edge::to(smashed).with_weight(SELDOM)])
    }
}
