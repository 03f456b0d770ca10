//! The builtins of GNU C that headers and real programs use.

use altitude_base::{Conversion, Intrinsic, Span};
use altitude_hir::{Expr, Stmt};

use super::calls::exactly;
use super::library::{self, variant};
use super::{Value, atomic_builtins, float_builtins, machine_builtins, numeric_builtins};
use crate::report::{Checked, fail};
use crate::syntax::ast::{self, ExprId};
use crate::translator::Translator;
use crate::types::{Int, Real, Ty};

/// Those that this module or the parser knows, without `__builtin_`.
const NAMES: &str = "FUNCTION alloca alloca_with_align assume_aligned choose_expr classify_type constant_p convertvector \
    dynamic_object_size expect expect_with_probability object_size offsetof prefetch shuffle \
    shufflevector tgmath trap types_compatible_p unreachable va_arg va_arg_pack va_arg_pack_len va_copy \
    va_end va_start __memcpy_chk __memmove_chk __mempcpy_chk __memset_chk";

/// The library's functions that GCC never calls, so that a program needs no `-lm` for them.
const IN_LINE: [&str; 5] = ["fabs", "copysign", "creal", "cimag", "conj"];

/// Every builtin that is supported, by its whole name.
pub(crate) fn builtin_names() -> impl Iterator<Item = String> {
    let listed = [NAMES, machine_builtins::NAMES]
        .into_iter()
        .flat_map(|names| names.split(' '))
        .chain(float_builtins::GENERIC);
    let suffixed = float_builtins::SUFFIXED
        .into_iter()
        .flat_map(|stem| Real::all().map(move |real| format!("{stem}{}", real.suffix())));
    let all = listed
        .map(String::from)
        .chain(suffixed)
        .chain(numeric_builtins::names())
        .chain(library::names());
    all.map(|name| format!("__builtin_{name}")).chain(atomic_builtins::names())
}

impl Translator<'_> {
    /// The call of the builtin `name`, if it is one that is more than a function of the library.
    pub(super) fn builtin(
        &mut self,
        name: &str,
        args: &[ExprId],
        span: Span,
    ) -> Checked<Option<Value>> {
        match name.strip_prefix("__builtin_") {
            Some(name) => self.gnu_builtin(name, args, span),
            None if self.is_expanded_in_line(name, None) => self.gnu_builtin(name, args, span),
            None if name.starts_with("__atomic_") || name.starts_with("__sync_") => {
                self.atomic_builtin(name, args, span)
            }
            None => Ok(None),
        }
    }

    /// Whether a call of the external function `name` is a builtin. If it is declared, the type
    /// `declared` must have the library's result.
    pub(super) fn is_expanded_in_line(&self, name: &str, declared: Option<Ty>) -> bool {
        let result = declared
            .and_then(|ty| self.types.function(ty))
            .map(|function| self.types.real_part(function.result));
        let real = IN_LINE
            .iter()
            .find_map(|stem| variant(name, stem))
            .filter(|_| self.flags.is_builtin(name));
        let integer = numeric_builtins::absolute(name).filter(|_| self.flags.is_builtin(name));
        // No library has `alloca`.
        name == "alloca"
            || real.is_some_and(|real| result.is_none_or(|result| result.is(real)))
            || integer.is_some_and(|int| result.is_none_or(|result| result.is(int)))
    }

    fn gnu_builtin(&mut self, name: &str, args: &[ExprId], span: Span) -> Checked<Option<Value>> {
        Ok(Some(match name {
            "expect" => {
                let [value, expected] = exactly(args, span)?;
                let value = self.rvalue(value)?;
                let (value, expected) = (self.widened_truth(value)?, self.rvalue(expected)?);
                let value = self.expecting(value, expected);
                let steps = Vec::from_iter(self.effects(expected));
                self.after(steps, value)
            }
            "expect_with_probability" => {
                let [value, expected, probability] = exactly(args, span)?;
                let value = self.coerced(value, Int::Long.into())?;
                self.ignoring(&[expected, probability], value)?
            }
            "object_size" | "dynamic_object_size" => self.object_size(args, span)?,
            "__memcpy_chk" | "__memmove_chk" | "__mempcpy_chk" | "__memset_chk" => self
                .checked_copy(name.trim_start_matches('_').trim_end_matches("_chk"), args, span)?,
            "assume_aligned" => {
                let Some((&address, promise)) = args.split_first() else {
                    return fail!(span, "`__builtin_assume_aligned` needs a pointer");
                };
                let pointer = self.pointer_to(Ty::void());
                let value = self.coerced(address, pointer)?;
                self.ignoring(promise, value)?
            }
            "prefetch" => {
                let Some((&address, hints)) = args.split_first() else {
                    return fail!(span, "`__builtin_prefetch` needs a pointer");
                };
                let pointer = self.pointer_to(Ty::void());
                let address = self.coerced(address, pointer)?;
                let prefetch = self.intrinsic(Intrinsic::Prefetch, &[address], span);
                self.ignoring(hints, prefetch)?
            }
            "va_end" => {
                let nothing = self.void(Vec::new(), span);
                self.ignoring(args, nothing)?
            }
            "trap" | "unreachable" => {
                let fault = (name == "trap").then(|| self.intrinsic(Intrinsic::Fault, &[], span));
                let mut steps = Vec::from_iter(fault.map(|fault| self.discard(fault)));
                steps.push(
                    self.b
                        .at(span)
                        .stmt(Stmt::Trap(format!("`__builtin_{name}` was reached").into())),
                );
                self.void(steps, span)
            }
            "constant_p" => {
                let [operand] = exactly(args, span)?;
                let value = self.unevaluated(|this| this.rvalue(operand))?;
                let is_string = matches!(self.ast.exprs[operand].0, ast::Expr::String(..));
                let is_constant =
                    is_string || self.known(value).is_some() || self.stays_constant(value);
                self.integer(is_constant.into(), Int::Int, span)
            }
            "choose_expr" => {
                let [test, then, otherwise] = exactly(args, span)?;
                let holds = self.integer_constant(test, "the first argument")? != 0;
                self.expression(if holds { then } else { otherwise })?
            }
            "alloca" => self.alloca(exactly::<1>(args, span)?[0], 1, span)?,
            "alloca_with_align" => {
                let [size, bits] = exactly(args, span)?;
                let bits = u32::try_from(self.integer_constant(bits, "the alignment")?).ok();
                let Some(bits) = bits.filter(|&bits| bits >= 8 && bits.is_power_of_two()) else {
                    return fail!(span, "the alignment must be a power of two, in bits");
                };
                self.alloca(size, bits / 8, span)?
            }
            "FUNCTION" => {
                let name = self.function_name(span);
                self.load(name)?
            }
            "va_start" => {
                let list = self.argument_list(exactly::<2>(args, span)?[0])?;
                if !self.body.as_ref().is_some_and(|body| body.ty().is_variadic) {
                    return fail!(span, "`va_start` is only for a function that takes `...`");
                }
                self.intrinsic(Intrinsic::VaStart, &[list], span)
            }
            "va_copy" => {
                let [to, from] = exactly(args, span)?;
                let (to, from) = (self.argument_list(to)?, self.argument_list(from)?);
                let (to, from) = (self.follow(to, span)?, self.follow(from, span)?);
                let copy = self.store(to, from, span)?;
                self.cast(copy, Ty::void(), span)?
            }
            "va_arg_pack" => {
                return fail!(span, "this builtin can only be the last argument of a call");
            }
            "va_arg_pack_len" => {
                let count = self.argument_pack(span)?.len();
                self.integer(count as i128, Int::Int, span)
            }
            "shuffle" => self.shuffle(args, span)?,
            "shufflevector" => self.shuffle_vector(args, span)?,
            "tgmath" => self.type_generic_call(args, span)?,
            "classify_type" => {
                let [operand] = exactly(args, span)?;
                let ty = self.unevaluated(|this| this.rvalue(operand))?.ty;
                self.integer(self.type_class(ty), Int::Int, span)
            }
            _ => {
                for family in [Self::numeric_builtin, Self::float_builtin, Self::machine_builtin] {
                    if let Some(value) = family(self, name, args, span)? {
                        return Ok(Some(value));
                    }
                }
                return Ok(None);
            }
        }))
    }

    /// `value` as a `long`. A comparison stays one, so that a branch on it needs no number.
    fn widened_truth(&mut self, value: Value) -> Checked<Value> {
        if value.ty.is(Int::Int)
            && let Some(test) = self.as_truth(value)
        {
            let widened = Expr::Convert(Conversion::Unsigned, test);
            return Ok(self.node(widened, Int::Long.into(), value.span));
        }
        self.coerce(value, Int::Long.into())
    }

    /// `value`, after any effects of `args`, whose values do not matter.
    pub(super) fn ignoring(&mut self, args: &[ExprId], value: Value) -> Checked<Value> {
        let mut steps = Vec::new();
        for &arg in args {
            let ignored = self.rvalue(arg)?;
            steps.extend(self.effects(ignored));
        }
        Ok(self.after(steps, value))
    }

    pub(crate) fn intrinsic(&mut self, what: Intrinsic, operands: &[Value], span: Span) -> Value {
        self.build(Ty::void(), span, |b| {
            b.intrinsic(what, operands.iter().map(|operand| operand.expr))
        })
    }
}
