//! Where each byte of an integer comes from, through shifts, masks, conversions and ors.

use altitude_base::{BinOp, Conversion, UnOp};
use altitude_ssa::{Function, Op, Value};

/// Eight bytes take about five instructions each.
const MOST_STEPS: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Byte {
    Constant(u8),
    /// The byte of a value with this number, from the least significant.
    Of(Value, i64),
    /// Made of more than one byte.
    Mixed,
}

pub(super) const ZERO: Byte = Byte::Constant(0);

/// The bytes of the integer `value`, from the least significant, and then zeros.
pub(super) fn bytes_of(function: &Function, value: Value) -> [Byte; 8] {
    trace(function, value, &mut { MOST_STEPS })
}

fn trace(function: &Function, value: Value, fuel: &mut usize) -> [Byte; 8] {
    let size = function.type_of(value).size() as usize;
    let each = |byte: &dyn Fn(usize) -> Byte| {
        std::array::from_fn(|at| if at < size { byte(at) } else { ZERO })
    };
    if let Some(constant) = function.as_scalar(value) {
        return each(&|at| Byte::Constant(constant.word().to_le_bytes()[at]));
    }
    let own = each(&|at| Byte::Of(value, at as i64));
    let Some(op) = function.op(value).filter(|_| *fuel > 0) else { return own };
    *fuel -= 1;
    // What lies above the `size` bytes of a number whose sign is extended.
    let sign =
        |bytes: &[Byte; 8], size: usize| if bytes[size - 1] == ZERO { ZERO } else { Byte::Mixed };
    let traced = match *op {
        Op::Convert(how @ (Conversion::Signed | Conversion::Unsigned), _, a)
            if function.type_of(a).is_integer() =>
        {
            let (from, a) = (function.type_of(a).size() as usize, trace(function, a, fuel));
            each(&|at| if at >= from && how == Conversion::Signed { sign(&a, from) } else { a[at] })
        }
        Op::Unary(UnOp::SwapBytes, a) => {
            let a = trace(function, a, fuel);
            each(&|at| a[size - 1 - at])
        }
        Op::Binary(op, _, a, count) if op.shifts() => {
            let count = function.as_scalar(count).map(|count| count.word() as usize % (8 * size));
            let Some(count) = count.filter(|count| count % 8 == 0) else { return own };
            let (a, count) = (trace(function, a, fuel), count / 8);
            each(&|at| match op {
                BinOp::Shl => at.checked_sub(count).map_or(ZERO, |from| a[from]),
                _ if at + count < size => a[at + count],
                BinOp::Shr => sign(&a, size),
                _ => ZERO,
            })
        }
        Op::Binary(BinOp::And, _, a, mask) if let Some(mask) = function.as_scalar(mask) => {
            let a = trace(function, a, fuel);
            each(&|at| match mask.word().to_le_bytes()[at] {
                0 => ZERO,
                0xff => a[at],
                _ => Byte::Mixed,
            })
        }
        Op::Binary(BinOp::Or | BinOp::Xor | BinOp::Add, _, a, b) => {
            let (a, b) = (trace(function, a, fuel), trace(function, b, fuel));
            // Where no two bytes meet, nothing carries, and the three operators are the same.
            if a.iter().zip(&b).any(|(&a, &b)| a != ZERO && b != ZERO) {
                return own;
            }
            each(&|at| if a[at] == ZERO { b[at] } else { a[at] })
        }
        _ => return own,
    };
    // Only a mask or a narrowing could remove what is mixed, so such a value is a source itself.
    let is_sign_extension = matches!(op, Op::Convert(..) | Op::Binary(BinOp::Shr, ..));
    if traced.contains(&Byte::Mixed) && !is_sign_extension { own } else { traced }
}

/// The order of some bytes that follow each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Run {
    pub(super) lowest: i64,
    pub(super) is_swapped: bool,
}

impl Run {
    /// The run that has the bytes with these `numbers`, if they rise or fall in steps of one.
    pub(super) fn of(numbers: &[i64]) -> Option<Self> {
        let steps_by = |step| numbers.windows(2).all(|pair| pair[1].wrapping_sub(pair[0]) == step);
        let (lowest, is_swapped) = (*numbers.iter().min()?, !steps_by(1));
        (!is_swapped || steps_by(-1)).then_some(Self { lowest, is_swapped })
    }

    /// The value that all of `bytes` are from, if they are a run of it.
    pub(super) fn in_one_value(bytes: &[Byte]) -> Option<(Value, Self)> {
        let Byte::Of(source, _) = *bytes.first()? else { return None };
        let number = |&byte| match byte {
            Byte::Of(value, number) if value == source => Some(number),
            _ => None,
        };
        Some((source, Self::of(&bytes.iter().map(number).collect::<Option<Vec<_>>>()?)?))
    }
}
