//! The operations on vectors that LLVM spells otherwise than those on scalars.

use altitude_base::eval::vector::Vector;
use altitude_base::{BinOp, Comparison, Conversion, Type};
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

    pub(crate) fn shuffle(&self, op: BinOp, a: Value, b: Value) -> String {
        let ty = self.ty(a);
        let sources = (0..ty.lanes()).filter_map(|at| Vector::shuffled_from(op, ty, at));
        shuffle_vector(&self.typed(a), &self.typed(b), sources)
    }

    /// Converts as many lanes as both types have, and fills any others with zeros.
    fn convert_numbers(&mut self, to: Type, a: Value) -> String {
        let (from, mut typed) = (self.ty(a), self.typed(a));
        let count = from.lanes().min(to.lanes());
        let [source, result] =
            [from, to].map(|ty| format!("<{count} x {}>", syntax::ty(ty.lane())));
        if count < from.lanes() {
            typed =
                format!("{source} {}", self.temporary(shuffle_vector(&typed, &typed, 0..count)));
        }
        let converted = match (from.lane(), to.lane()) {
            (Type::F32, Type::F64) => format!("fpext {typed} to {result}"),
            (Type::F64, Type::F32) => format!("fptrunc {typed} to {result}"),
            (_, Type::F32 | Type::F64) => format!("sitofp {typed} to {result}"),
            (float, integer) => {
                let name = format!("fptosi.sat.v{count}{integer}.v{count}{float}");
                self.llvm_intrinsic(&result, &name, &[&typed])
            }
        };
        if count == to.lanes() {
            return converted;
        }
        let low = format!("{result} {}", self.temporary(converted));
        shuffle_vector(&low, &format!("{result} zeroinitializer"), 0..to.lanes())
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
            Conversion::Signed => self.convert_numbers(to, a),
            Conversion::First => format!("insertelement {ty} zeroinitializer, {typed}, i32 0"),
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

/// The vector with these lanes of `a` and `b`, which come with their types.
pub(crate) fn shuffle_vector(a: &str, b: &str, lanes: impl Iterator<Item = u32>) -> String {
    let lanes = Vec::from_iter(lanes.map(|lane| format!("i32 {lane}")));
    format!("shufflevector {a}, {b}, <{} x i32> <{}>", lanes.len(), lanes.join(", "))
}
