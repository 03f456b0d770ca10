//! Floats of any format in memory, and the operations on the x87's.

use altitude_base::{Extended, Scalar};
use rustc_apfloat::ieee::{Double, Single, X87DoubleExtended as X87};
use rustc_apfloat::{Float, FloatConvert, Status, StatusAnd};

use crate::{Cause, Memory, Stop};

/// The float at `address`.
pub(crate) fn load<F: Float>(memory: &Memory, address: u64) -> Result<F, Stop> {
    let bytes = memory.bytes(address, F::BITS as u64 / 8)?;
    Ok(F::from_bits(bytes.iter().rfold(0, |high, &low| high << 8 | u128::from(low))))
}

pub(crate) fn store<F: Float>(memory: &mut Memory, address: u64, value: F) -> Result<(), Stop> {
    memory.write(address, &value.to_bits().to_le_bytes()[..F::BITS / 8])
}

/// The result of an operation on `a` and `b`. On x86-64, a NaN that neither brought is negative.
pub(crate) fn outcome<F: Float>(result: StatusAnd<F>, a: F, b: F) -> F {
    if result.value.is_nan() && !a.is_nan() && !b.is_nan() { -F::NAN } else { result.value }
}

/// `value`, rounded to another format.
pub(crate) fn convert<F: FloatConvert<G>, G: Float>(value: F) -> G {
    value.convert(&mut false).value
}

/// Performs `op`, and returns its result, or zero.
#[deny(clippy::wildcard_enum_match_arm)]
pub(crate) fn perform(op: Extended, operands: &[Scalar], memory: &mut Memory) -> Result<u64, Stop> {
    let read = |position: usize| load::<X87>(memory, operands[position].word());
    let arithmetic = |op: fn(X87, X87) -> StatusAnd<X87>| {
        let (a, b) = (read(1)?, read(2)?);
        Ok::<_, Stop>(outcome(op(a, b), a, b))
    };
    let result = match op {
        Extended::Add => arithmetic(|a, b| a + b)?,
        Extended::Sub => arithmetic(|a, b| a - b)?,
        Extended::Mul => arithmetic(|a, b| a * b)?,
        Extended::Div => arithmetic(|a, b| a / b)?,
        Extended::FromInteger => X87::from_i128(operands[1].signed().into()).value,
        Extended::FromDouble => convert(Double::from_bits(operands[1].word().into())),
        Extended::Equal => return Ok((read(0)? == read(1)?).into()),
        Extended::Less => return Ok((read(0)? < read(1)?).into()),
        Extended::LessOrEqual => return Ok((read(0)? <= read(1)?).into()),
        Extended::ToInteger => {
            let StatusAnd { status, value } = read(0)?.to_i128(64);
            let is_out_of_range = status.contains(Status::INVALID_OP);
            return Ok(if is_out_of_range { i64::MIN } else { value as i64 } as u64);
        }
        Extended::ToSingle => return Ok(convert::<_, Single>(read(0)?).to_bits() as u64),
        Extended::ToDouble => return Ok(convert::<_, Double>(read(0)?).to_bits() as u64),
        _ => return Err(Stop::new(Cause::Unsupported, "this operation on 80-bit floats")),
    };
    store(memory, operands[0].word(), result).map(|()| 0)
}
