//! The intrinsics, as every interpreter performs them.

use altitude_base::{Intrinsic, Passing, Piece, Scalar, Type};

use crate::memory::Kind;
use crate::{Cause, Machine, Stop, extended, format, variadic};

impl Machine<'_> {
    /// Performs `intrinsic` on operands that it accepts, and returns its result, or zero.
    #[deny(clippy::wildcard_enum_match_arm)]
    pub fn intrinsic(&mut self, intrinsic: &Intrinsic, operands: &[Scalar]) -> Result<u64, Stop> {
        let word = |position: usize| operands[position].word();
        match intrinsic {
            Intrinsic::Print(pieces) => self.print(pieces, operands)?,
            Intrinsic::Alloc => {
                let count = operands[0].signed();
                let size = u64::try_from(count).ok().and_then(|count| count.checked_mul(word(1)));
                let size =
                    size.ok_or_else(|| Stop::trap(format!("cannot allocate {count} elements")))?;
                return self.uninitialized(Kind::Heap, size);
            }
            Intrinsic::Free => self.memory.free(word(0))?,
            Intrinsic::CopyBytes => self.memory.copy(word(0), word(1), word(2))?,
            Intrinsic::ZeroBytes => self.memory.fill(word(0), 0, word(1))?,
            Intrinsic::CodePoint => return format::character(operands[0]).map(u64::from),
            Intrinsic::VaStart => self.va_start(word(0))?,
            Intrinsic::VaArg(param) => {
                let slot = variadic::next(&mut self.memory, word(0), param.passing())?;
                let Passing::ByValue(aggregate) = param.passing() else {
                    return self.memory.load(slot, param.ty());
                };
                self.memory.copy(word(1), slot, aggregate.size())?;
            }
            // There is one thread, and its accesses happen in order.
            Intrinsic::Fence => {}
            Intrinsic::StackAlloc => return self.grow_frame(word(0)),
            Intrinsic::StackSave => return Ok(self.stack_mark()),
            Intrinsic::StackRestore => self.restore_stack(word(0))?,
            Intrinsic::Unlikely | Intrinsic::Prefetch | Intrinsic::Barrier | Intrinsic::Fault => {}
            Intrinsic::Opaque(_) => return Ok(word(0)),
            &Intrinsic::AtomicExchange(ty) => return self.update(word(0), ty, |_| word(1)),
            &Intrinsic::AtomicAdd(ty) => {
                return self.update(word(0), ty, |old| old.wrapping_add(word(1)));
            }
            &Intrinsic::CompareExchange(ty) => {
                return self.update(word(0), ty, |old| if old == word(1) { word(2) } else { old });
            }
            &Intrinsic::Extended(op) => return extended::perform(op, operands, &mut self.memory),
            Intrinsic::Assembly(_) => return Err(needs_machine_code("inline assembly")),
            Intrinsic::FrameAddress => return Err(needs_machine_code("the address of a frame")),
            _ => return Err(Stop::new(Cause::Unsupported, intrinsic.name())),
        }
        Ok(0)
    }

    /// Replaces the `ty` at `address` by what `change` makes of it, and gives what it was.
    fn update(&mut self, address: u64, ty: Type, change: impl Fn(u64) -> u64) -> Result<u64, Stop> {
        let old = self.memory.load(address, ty)?;
        self.memory.store(address, ty, change(old)).map(|()| old)
    }

    pub(crate) fn print(&mut self, pieces: &[Piece], operands: &[Scalar]) -> Result<(), Stop> {
        let mut operands = operands.iter();
        pieces.iter().try_for_each(|piece| match piece {
            Piece::Text(text) => Ok(self.output.write_all(text.as_bytes())?),
            Piece::Value(how) => {
                format::write(self.output, *how, *operands.next().expect("one for each format"))
            }
        })
    }
}

fn needs_machine_code(construct: &str) -> Stop {
    Stop::new(Cause::Unsupported, format!("{construct} in an interpreter"))
}
