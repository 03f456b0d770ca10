//! The operations on vectors that LLVM spells otherwise than those on scalars.

use altitude_base::{Comparison, Conversion, Type};
use altitude_ssa::Value;

use crate::function::Writer;
use crate::syntax;

impl Writer<'_> {
    /// LLVM's comparison gives one bit for each lane, which is spread over the lane.
    pub(crate) fn mask(&mut self, test: Comparison, a: Value, b: Value) -> String {
        let (ty, bits) = (self.ty(a), self.temporary(self.comparison(test, a, b)));
        format!("sext <{} x i1> {bits} to {}", ty.lanes(), syntax::ty(ty.truth()))
    }

    /// `b ^ ((a ^ b) & mask)`, in which LLVM finds its `select` if the mask is a comparison's.
    pub(crate) fn blend(&mut self, mask: Value, a: Value, b: Value) -> String {
        let (ty, bits) = (syntax::ty(self.ty(a)), syntax::ty(self.ty(mask)));
        let [a, b] = [a, b]
            .map(|vector| self.temporary(format!("bitcast {} to {bits}", self.typed(vector))));
        let difference = self.temporary(format!("xor {bits} {a}, {b}"));
        let change = self.temporary(format!("and {}, {difference}", self.typed(mask)));
        format!("bitcast {bits} {} to {ty}", self.temporary(format!("xor {bits} {b}, {change}")))
    }

    pub(crate) fn vector_conversion(
        &mut self,
        how: Conversion,
        to: Type,
        a: Value,
    ) -> Option<String> {
        let (ty, typed) = (syntax::ty(to), self.typed(a));
        Some(match how {
            Conversion::Bits => format!("bitcast {typed} to {ty}"),
            Conversion::Signed => format!("sitofp {typed} to {ty}"),
            Conversion::Splat => {
                let first = self.temporary(format!("insertelement {ty} poison, {typed}, i32 0"));
                let lanes = to.lanes();
                format!("shufflevector {ty} {first}, {ty} poison, <{lanes} x i32> zeroinitializer")
            }
            Conversion::Ramp => {
                let splat = self.vector_conversion(Conversion::Splat, to, a)?;
                format!("add {ty} {}, {}", self.temporary(splat), syntax::integers(to, i64::from))
            }
            Conversion::Lane(at) => format!("extractelement {typed}, i32 {at}"),
            Conversion::Signs => {
                let lanes = self.ty(a).lanes();
                let signs = self.temporary(format!("icmp slt {typed}, zeroinitializer"));
                let bits = self.temporary(format!("bitcast <{lanes} x i1> {signs} to i{lanes}"));
                let opcode = if lanes < to.bits() { "zext" } else { "bitcast" };
                format!("{opcode} i{lanes} {bits} to {ty}")
            }
            _ => return None,
        })
    }
}
