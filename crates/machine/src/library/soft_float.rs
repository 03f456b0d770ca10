//! The functions on floats of more than 64 bits: libgcc's arithmetic on `_Float128`, its
//! conversions, and those of `<math.h>` on `long double` whose results are exact.
//!
//! libgcc's names have a *mode* for each type: `sf`, `df`, `xf` and `tf` for the floats from the
//! narrowest up, and `ti` for 128-bit integers.

use std::cmp::Ordering;

use altitude_base::{Extended, Intrinsic, Type};
use rustc_apfloat::ieee::{Double, Quad, Single, X87DoubleExtended as X87};
use rustc_apfloat::{Float, FloatConvert, Round, StatusAnd};

use super::{Call, Function};
use crate::{Stop, extended};

pub(super) fn find(name: &str) -> Option<Function> {
    Some(match name {
        "__addtf3" => |call| arithmetic::<Quad>(call, |a, b| a + b),
        "__subtf3" => |call| arithmetic::<Quad>(call, |a, b| a - b),
        "__multf3" => |call| arithmetic::<Quad>(call, |a, b| a * b),
        "__divtf3" => |call| arithmetic::<Quad>(call, |a, b| a / b),
        "__eqtf2" | "__lttf2" | "__letf2" => |call| {
            let order = call.real::<Quad>(0)?.partial_cmp(&call.real(1)?);
            Ok(order.unwrap_or(Ordering::Greater) as i64 as u64)
        },
        "__extendsftf2" => convert::<Single, Quad>,
        "__extenddftf2" => convert::<Double, Quad>,
        "__extendxftf2" => convert::<X87, Quad>,
        "__trunctfsf2" => convert::<Quad, Single>,
        "__trunctfdf2" => convert::<Quad, Double>,
        "__trunctfxf2" => convert::<Quad, X87>,
        "__floattixf" => |call| from_integer(call, |bits| X87::from_i128(bits as i128)),
        "__floattitf" => |call| from_integer(call, |bits| Quad::from_i128(bits as i128)),
        "__floatuntixf" => |call| from_integer(call, X87::from_u128),
        "__floatuntitf" => |call| from_integer(call, Quad::from_u128),
        "__fixxfti" => |call| to_integer(call, |x: X87| x.to_i128(128).value as u128),
        "__fixtfti" => |call| to_integer(call, |x: Quad| x.to_i128(128).value as u128),
        "__fixunsxfti" => |call| to_integer(call, |x: X87| x.to_u128(128).value),
        "__fixunstfti" => |call| to_integer(call, |x: Quad| x.to_u128(128).value),

        "floorl" => |call| round(call, Round::TowardNegative),
        "ceill" => |call| round(call, Round::TowardPositive),
        "truncl" => |call| round(call, Round::TowardZero),
        "roundl" => |call| round(call, Round::NearestTiesToAway),
        "rintl" | "nearbyintl" => |call| round(call, Round::NearestTiesToEven),
        "fmodl" => |call| arithmetic(call, X87::c_fmod),
        "ldexpl" | "scalbnl" => |call| {
            let scaled = call.real::<X87>(1)?.scalbn(call.word(2)? as i32);
            call.give(scaled)
        },
        "frexpl" => |call| {
            let (x, to, mut exponent) = (call.real::<X87>(1)?, call.word(2)?, 0);
            let fraction = if x.is_finite() { x.frexp(&mut exponent) } else { x };
            call.memory().store(to, Type::I32, exponent as u64)?;
            call.give(fraction)
        },
        _ if operation(name).is_some() => |call| {
            let (op, args) = (operation(call.name).expect("it has been found so"), call.args);
            for (position, &ty) in op.operand_types().iter().enumerate() {
                call.argument(position, ty)?;
            }
            extended::perform(op, args, call.memory())
        },
        _ => return None,
    })
}

/// The operation on 80-bit floats that WebAssembly imports as `name`.
fn operation(name: &str) -> Option<Extended> {
    Intrinsic::NAMED.iter().find_map(|named| match *named {
        Intrinsic::Extended(op) if named.name() == name => Some(op),
        _ => None,
    })
}

fn arithmetic<F: Float>(
    call: &mut Call<'_, '_>,
    op: fn(F, F) -> StatusAnd<F>,
) -> Result<u64, Stop> {
    let (a, b) = (call.real(1)?, call.real(2)?);
    call.give(extended::outcome(op(a, b), a, b))
}

fn convert<F: FloatConvert<G>, G: Float>(call: &mut Call<'_, '_>) -> Result<u64, Stop> {
    let has_result_pointer = G::BITS > 64;
    let operand = call.real::<F>(has_result_pointer.into())?;
    call.give::<G>(extended::convert(operand))
}

fn from_integer<F: Float>(
    call: &mut Call<'_, '_>,
    convert: fn(u128) -> StatusAnd<F>,
) -> Result<u64, Stop> {
    let from = call.word(1)?;
    let bits = call.memory().load_vector(from)?;
    call.give(convert(bits).value)
}

fn to_integer<F: Float>(call: &mut Call<'_, '_>, convert: fn(F) -> u128) -> Result<u64, Stop> {
    let (to, operand) = (call.word(0)?, call.real(1)?);
    call.memory().store_vector(to, convert(operand)).map(|()| 0)
}

fn round(call: &mut Call<'_, '_>, direction: Round) -> Result<u64, Stop> {
    let whole = call.real::<X87>(1)?.round_to_integral(direction).value;
    call.give(whole)
}
