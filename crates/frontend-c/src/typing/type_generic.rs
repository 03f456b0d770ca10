//! `__builtin_tgmath`, of which `<tgmath.h>` is made (C17 7.25), and `__builtin_classify_type`.

use altitude_base::Span;

use super::Value;
use crate::report::{Checked, fail};
use crate::syntax::ast::ExprId;
use crate::translator::Translator;
use crate::types::{Kind, Ty};

impl Translator<'_> {
    /// `args` are some functions and then their arguments. The first function is called whose
    /// generic parameters, those in which the functions differ, can hold what they are given.
    pub(super) fn type_generic_call(&mut self, args: &[ExprId], span: Span) -> Checked<Value> {
        let types: Vec<_> = args
            .iter()
            .map(|&arg| self.unevaluated(|this| Checked::Ok(this.rvalue(arg)?.ty)))
            .collect::<Checked<_>>()?;
        let params_of = |&ty: &Ty| self.types.function(self.types.target(ty)?)?.params.clone();
        let count = types.first().and_then(params_of).map_or(0, |params| params.len());
        let (functions, given) = types.split_at(types.len().saturating_sub(count));
        let prototypes: Option<Vec<_>> = functions
            .iter()
            .map(|ty| params_of(ty).filter(|params| params.len() == count))
            .collect();
        let Some(prototypes) = prototypes.filter(|all| all.len() > 1) else {
            return fail!(
                span,
                "this builtin takes two or more functions, and then their arguments"
            );
        };
        let generic: Vec<_> = (0..count)
            .filter(|&at| prototypes.iter().any(|params| !params[at].is(prototypes[0][at])))
            .collect();
        // An integer counts as a `double`.
        let mut wanted = Ty::float();
        for &at in &generic {
            let is_integer = self.types.is_integer(self.types.real_part(given[at]));
            wanted = self.common_type(wanted, given[at]);
            wanted = self.common_type(wanted, if is_integer { Ty::double() } else { wanted });
        }
        let mut holds = |ty: Ty| self.common_type(ty, wanted).is(ty);
        let fitting: Vec<_> = (0..prototypes.len())
            .filter(|&own| generic.iter().all(|&at| holds(prototypes[own][at])))
            .collect();
        let cost = |&own: &usize| {
            let ty = generic.first().map_or(wanted, |&at| prototypes[own][at]);
            (
                self.types.complex(ty).is_some(),
                !self.types.real_part(ty).is(self.types.real_part(wanted)),
            )
        };
        match fitting.into_iter().min_by_key(cost) {
            Some(chosen) => self.call(args[chosen], &args[prototypes.len()..], span),
            None => fail!(span, "none of these functions takes {}", self.types.quote(wanted)),
        }
    }

    /// The number of GCC's class for the type of an argument.
    pub(super) fn type_class(&self, ty: Ty) -> i128 {
        match self.types.kind(ty) {
            Kind::Void => 0,
            Kind::Int(_) | Kind::Enum(_) => 1,
            Kind::Pointer(_) | Kind::Array(..) | Kind::Function(_) => 5,
            Kind::Real(_) | Kind::Exotic(..) => 8,
            Kind::Complex(_) => 9,
            Kind::Record(_) if self.types.is_union(ty) => 13,
            Kind::Record(_) => 12,
            Kind::Vector(..) => -1,
        }
    }
}
