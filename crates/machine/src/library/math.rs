//! `<math.h>`, for `double` and `float`.
//!
//! Where Rust's standard library calls the system's own, so do we, and results are those of native
//! code to the last bit. The `libm` crate has the rest.

use std::num::FpCategory;

use altitude_base::{Scalar, Type};

use super::{Call, Errno, Function, stdlib};
use crate::Stop;

pub(super) fn find(name: &str) -> Option<Function> {
    double::find(name).or_else(|| float::find(name.strip_suffix('f')?))
}

/// A module with the functions of one precision, by their names for `double`.
macro_rules! precision {
    ($module:ident, $float:ty, $ty:expr) => {
        mod $module {
            use super::*;

            type Real = $float;
            type Libm = libm::Libm<Real>;

            pub(super) fn find(name: &str) -> Option<Function> {
                Some(match name {
                    "acos" => |call| unary(call, Real::acos),
                    "acosh" => |call| unary(call, Libm::acosh),
                    "asin" => |call| unary(call, Real::asin),
                    "asinh" => |call| unary(call, Libm::asinh),
                    "atan" => |call| unary(call, Real::atan),
                    "atan2" => |call| binary(call, Real::atan2),
                    "atanh" => |call| unary(call, atanh),
                    "cbrt" => |call| unary(call, Real::cbrt),
                    "ceil" => |call| unary(call, Real::ceil),
                    "copysign" => |call| binary(call, Real::copysign),
                    "cos" => |call| unary(call, Real::cos),
                    "cosh" => |call| unary(call, Real::cosh),
                    "erf" => |call| unary(call, Libm::erf),
                    "erfc" => |call| unary(call, Libm::erfc),
                    "exp" => |call| unary(call, Real::exp),
                    "exp2" => |call| unary(call, Real::exp2),
                    "expm1" => |call| unary(call, Real::exp_m1),
                    "fabs" => |call| unary(call, Real::abs),
                    "fdim" => |call| binary(call, Libm::fdim),
                    "floor" => |call| unary(call, Real::floor),
                    "fma" => |call| Ok(word(arg(call, 0)?.mul_add(arg(call, 1)?, arg(call, 2)?))),
                    "fmax" => |call| binary(call, |x, y| if x > y || y.is_nan() { x } else { y }),
                    "fmin" => |call| binary(call, |x, y| if x < y || y.is_nan() { x } else { y }),
                    "fmod" => |call| binary(call, |x, y| x % y),
                    "frexp" => frexp,
                    "hypot" => |call| binary(call, Real::hypot),
                    "ilogb" => |call| Ok(Libm::ilogb(arg(call, 0)?) as u64),
                    "ldexp" | "scalbn" => |call| scale(call, call.word(1)? as i32),
                    "lgamma" => |call| unary(call, Libm::lgamma),
                    "log" => |call| unary(call, Real::ln),
                    "log10" => |call| unary(call, Real::log10),
                    "log1p" => |call| unary(call, Real::ln_1p),
                    "log2" => |call| unary(call, Real::log2),
                    "logb" => |call| Ok(word(logb(arg(call, 0)?))),
                    "lrint" | "llrint" => |call| Ok(long(call.float(0, $ty)?.round_ties_even())),
                    "lround" | "llround" => |call| Ok(long(call.float(0, $ty)?.round())),
                    "modf" => modf,
                    "nan" => |call| stdlib::nan(call, $ty),
                    "nextafter" => |call| binary(call, Libm::nextafter),
                    "pow" => |call| binary(call, Real::powf),
                    "remainder" => |call| binary(call, Libm::remainder),
                    "remquo" => remquo,
                    "rint" | "nearbyint" => |call| unary(call, Real::round_ties_even),
                    "round" => |call| unary(call, Real::round),
                    "scalbln" => |call| scale(call, saturate(call.word(1)? as i64)),
                    "sin" => |call| unary(call, Real::sin),
                    "sinh" => |call| unary(call, Real::sinh),
                    "sqrt" => |call| unary(call, Real::sqrt),
                    "tan" => |call| unary(call, Real::tan),
                    "tanh" => |call| unary(call, Real::tanh),
                    "tgamma" => |call| unary(call, Libm::tgamma),
                    "trunc" => |call| unary(call, Real::trunc),
                    "__finite" => |call| Ok(arg(call, 0)?.is_finite().into()),
                    "__fpclassify" => |call| Ok(class(arg(call, 0)?.classify())),
                    "__isinf" | "isinf" => |call| Ok(infinity_sign(call.float(0, $ty)?)),
                    "__isnan" | "isnan" => |call| Ok(arg(call, 0)?.is_nan().into()),
                    "__signbit" => |call| Ok(arg(call, 0)?.is_sign_negative().into()),
                    _ => return None,
                })
            }

            fn arg(call: &Call<'_, '_>, position: usize) -> Result<Real, Stop> {
                Ok(call.float(position, $ty)? as Real)
            }

            fn unary(call: &mut Call<'_, '_>, f: impl Fn(Real) -> Real) -> Result<u64, Stop> {
                let x = arg(call, 0)?;
                report(call, &[x.into()], f(x).into())
            }

            fn binary(call: &mut Call<'_, '_>, f: fn(Real, Real) -> Real) -> Result<u64, Stop> {
                let (x, y) = (arg(call, 0)?, arg(call, 1)?);
                report(call, &[x.into(), y.into()], f(x, y).into())
            }

            fn scale(call: &mut Call<'_, '_>, exponent: i32) -> Result<u64, Stop> {
                unary(call, |x| Libm::scalbn(x, exponent))
            }

            /// Outside its domain, the NaN has the sign that x86-64 gives to an invalid operation.
            fn atanh(x: Real) -> Real {
                if x.abs() > 1.0 { -Real::NAN } else { Libm::atanh(x) }
            }

            fn logb(x: Real) -> Real {
                match x.classify() {
                    FpCategory::Zero => Real::NEG_INFINITY,
                    FpCategory::Infinite | FpCategory::Nan => x * x,
                    FpCategory::Normal | FpCategory::Subnormal => Libm::ilogb(x) as Real,
                }
            }

            fn frexp(call: &mut Call<'_, '_>) -> Result<u64, Stop> {
                pair(call, Libm::frexp(arg(call, 0)?), 1)
            }

            fn modf(call: &mut Call<'_, '_>) -> Result<u64, Stop> {
                pair(call, Libm::modf(arg(call, 0)?), 1)
            }

            fn remquo(call: &mut Call<'_, '_>) -> Result<u64, Stop> {
                let (remainder, quotient) = Libm::remquo(arg(call, 0)?, arg(call, 1)?);
                // C promises three bits of the quotient, and glibc gives no more.
                pair(call, (remainder, quotient % 8), 2)
            }
        }
    };
}

precision!(double, f64, Type::F64);
precision!(float, f32, Type::F32);

fn word(value: impl Into<Scalar>) -> u64 {
    value.into().word()
}

/// Gives `result`, and sets `errno` if it is a NaN or an infinity that no operand accounts for.
fn report(call: &mut Call<'_, '_>, operands: &[Scalar], result: Scalar) -> Result<u64, Stop> {
    let mut operands = operands.iter().map(|operand| operand.to_f64());
    match result.to_f64().classify() {
        FpCategory::Nan if !operands.any(f64::is_nan) => call.fail(Errno::Domain, result.word()),
        FpCategory::Infinite if operands.all(f64::is_finite) => {
            call.fail(Errno::Range, result.word())
        }
        _ => Ok(result.word()),
    }
}

/// Gives the first of two results, and stores the second through the argument at `position`.
fn pair(
    call: &mut Call<'_, '_>,
    (first, second): (impl Into<Scalar>, impl Into<Scalar>),
    position: usize,
) -> Result<u64, Stop> {
    let (address, second) = (call.word(position)?, second.into());
    call.memory().store(address, second.ty(), second.word())?;
    Ok(word(first))
}

/// A whole number as a `long`. For one that does not fit, x86-64 gives the least.
fn long(whole: f64) -> u64 {
    (if whole < i64::MAX as f64 { whole as i64 } else { i64::MIN }) as u64
}

fn saturate(exponent: i64) -> i32 {
    exponent.clamp(i32::MIN.into(), i32::MAX.into()) as i32
}

fn infinity_sign(x: f64) -> u64 {
    if x.is_infinite() { x.signum() as i64 as u64 } else { 0 }
}

/// The value of `FP_NAN` and its kin.
fn class(category: FpCategory) -> u64 {
    match category {
        FpCategory::Nan => 0,
        FpCategory::Infinite => 1,
        FpCategory::Zero => 2,
        FpCategory::Subnormal => 3,
        FpCategory::Normal => 4,
    }
}
