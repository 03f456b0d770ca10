//! The product and the quotient of complex numbers, under libgcc's names. Infinities come out as
//! C17's Annex G asks: a number with one infinite part is infinite, even if the other is a NaN.

use rustc_apfloat::Float;
use rustc_apfloat::ieee::{Double, Quad, Single, X87DoubleExtended as X87};

use super::{Call, Function};
use crate::Stop;
use crate::extended::{self, convert};

/// The real part, and the imaginary one.
type Complex<F> = [F; 2];

pub(super) fn find(name: &str) -> Option<Function> {
    Some(match name {
        "__mulsc3" => |call| apply::<Single>(call, product),
        "__muldc3" => |call| apply::<Double>(call, product),
        "__mulxc3" => |call| apply::<X87>(call, product),
        "__multc3" => |call| apply::<Quad>(call, product),
        // As in libgcc, the quotient of `float`s is worked out in `double`.
        "__divsc3" => |call| {
            apply::<Single>(call, |z, w| {
                quotient::<Double>(z.map(convert), w.map(convert)).map(convert)
            })
        },
        "__divdc3" => |call| apply::<Double>(call, quotient),
        "__divxc3" => |call| apply::<X87>(call, quotient),
        "__divtc3" => |call| apply::<Quad>(call, quotient),
        _ => return None,
    })
}

fn apply<F: Float>(
    call: &mut Call<'_, '_>,
    op: fn(Complex<F>, Complex<F>) -> Complex<F>,
) -> Result<u64, Stop> {
    let [real, imaginary] = op([call.real(1)?, call.real(2)?], [call.real(3)?, call.real(4)?]);
    let (to, stride) = (call.word(0)?, F::BITS.next_power_of_two() as u64 / 8);
    extended::store(call.memory(), to, real)?;
    extended::store(call.memory(), to + stride, imaginary).map(|()| 0)
}

/// The product by the school's formula.
fn plain_product<F: Float>([a, b]: Complex<F>, [c, d]: Complex<F>) -> Complex<F> {
    [((a * c).value - (b * d).value).value, ((a * d).value + (b * c).value).value]
}

fn product<F: Float>(z: Complex<F>, w: Complex<F>) -> Complex<F> {
    let plain = plain_product(z, w);
    let overflows = z.iter().any(|&a| w.iter().any(|&b| (a * b).value.is_infinite()));
    if !is_lost(plain) || !(is_infinite(z) || is_infinite(w) || overflows) {
        return plain;
    }
    scaled(plain_product(direction(z), direction(w)), F::INFINITY)
}

/// Smith's method (1962), which divides by the larger part of `w` so that no square overflows.
fn quotient<F: Float>(z: Complex<F>, w @ [c, d]: Complex<F>) -> Complex<F> {
    let one = F::from_u128(1).value;
    let (along, length) = if c.abs() < d.abs() {
        let ratio = (c / d).value;
        ([ratio, -one], ((c * ratio).value + d).value)
    } else {
        let ratio = (d / c).value;
        ([one, -ratio], ((d * ratio).value + c).value)
    };
    let plain = plain_product(z, along).map(|part| (part / length).value);
    let is_finite = |number: Complex<F>| number.iter().all(|part| part.is_finite());
    match () {
        () if !is_lost(plain) => plain,
        () if c.is_zero() && d.is_zero() => scaled(z, F::INFINITY.copy_sign(c)),
        () if is_infinite(z) && is_finite(w) => {
            scaled(plain_product(direction(z), [c, -d]), F::INFINITY)
        }
        () if is_infinite(w) && is_finite(z) => {
            scaled(plain_product(z, direction([c, -d])), F::ZERO)
        }
        () => plain,
    }
}

fn is_lost<F: Float>(number: Complex<F>) -> bool {
    number.iter().all(|part| part.is_nan())
}

fn is_infinite<F: Float>(number: Complex<F>) -> bool {
    number.iter().any(|part| part.is_infinite())
}

/// A finite number that points the way that `number` does. A NaN counts as zero.
fn direction<F: Float>(number: Complex<F>) -> Complex<F> {
    number.map(|part| {
        let is_replaced = is_infinite(number) || part.is_nan();
        if is_replaced {
            F::from_u128(part.is_infinite().into()).value.copy_sign(part)
        } else {
            part
        }
    })
}

fn scaled<F: Float>(number: Complex<F>, factor: F) -> Complex<F> {
    number.map(|part| (part * factor).value)
}
