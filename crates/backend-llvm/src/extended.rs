//! 80-bit floats, which are LLVM's `x86_fp80`.

use altitude_base::Extended;

use crate::function::Writer;

impl Writer<'_> {
    /// The last instruction of `op`, whose `operands` each have their type before them.
    pub(crate) fn extended(&mut self, op: Extended, operands: &[String]) -> Option<String> {
        let mut load = |from| self.temporary(format!("load x86_fp80, {from}, align 1"));
        let mut binary = |name, a, b| format!("{name} x86_fp80 {}, {}", load(a), load(b));
        let (to, result) = match (op, operands) {
            (Extended::Add, [to, a, b]) => (to, binary("fadd", a, b)),
            (Extended::Sub, [to, a, b]) => (to, binary("fsub", a, b)),
            (Extended::Mul, [to, a, b]) => (to, binary("fmul", a, b)),
            (Extended::Div, [to, a, b]) => (to, binary("fdiv", a, b)),
            (Extended::FromInteger, [to, value]) => (to, format!("sitofp {value} to x86_fp80")),
            (Extended::FromDouble, [to, value]) => (to, format!("fpext {value} to x86_fp80")),
            (Extended::Equal, [a, b]) => return Some(binary("fcmp oeq", a, b)),
            (Extended::Less, [a, b]) => return Some(binary("fcmp olt", a, b)),
            (Extended::LessOrEqual, [a, b]) => return Some(binary("fcmp ole", a, b)),
            (Extended::ToSingle, [a]) => {
                return Some(format!("fptrunc x86_fp80 {} to float", load(a)));
            }
            (Extended::ToDouble, [a]) => {
                return Some(format!("fptrunc x86_fp80 {} to double", load(a)));
            }
            (Extended::ToInteger, [a]) => {
                let value = load(a);
                return Some(self.truncated(&value));
            }
            _ => return None,
        };
        let result = self.temporary(result);
        Some(format!("store x86_fp80 {result}, {to}, align 1"))
    }

    /// Saturation gives the least integer below the range. From 2⁶³ up, and for a NaN, it is chosen.
    fn truncated(&mut self, value: &str) -> String {
        let typed = format!("x86_fp80 {value}");
        let saturated = self.llvm_intrinsic("i64", "fptosi.sat.i64.f80", &[&typed]);
        let saturated = self.temporary(saturated);
        let is_below = self.temporary(format!("fcmp olt {typed}, 0xK403E8000000000000000"));
        format!("select i1 {is_below}, i64 {saturated}, i64 {}", i64::MIN)
    }
}
