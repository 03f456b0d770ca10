//! Types as C programmers write them, for messages.

use altitude_base::recurse;

use super::{Kind, Length, Ty, Types};
use crate::syntax::ast::Qualifiers;

/// A longer name is cut short.
const LONGEST: usize = 200;

impl Types {
    /// `ty` in backquotes: `` `int (*)[3]` ``.
    pub(crate) fn quote(&self, ty: Ty) -> String {
        format!("`{}`", self.spelling(ty))
    }

    pub(crate) fn spelling(&self, ty: Ty) -> String {
        self.spell(ty, &mut LONGEST.clone())
    }

    fn spell(&self, mut ty: Ty, budget: &mut usize) -> String {
        let mut declarator = String::new();
        let base = loop {
            let Some(left) = budget.checked_sub(1) else { return "…".into() };
            *budget = left;
            let is_suffix = matches!(self.kind(ty), Kind::Array(..) | Kind::Function(_));
            if is_suffix && declarator.starts_with('*') {
                declarator = format!("({declarator})");
            }
            ty = match *self.kind(ty) {
                Kind::Void => break "void".to_owned(),
                Kind::Real(real) => break real.name().into(),
                Kind::Int(int) => break int.name().into(),
                Kind::Exotic(name, _) => break name.into(),
                Kind::Complex(part) => break format!("_Complex {}", self.spelling(part)),
                Kind::Vector(lane, count) => {
                    break format!("vector of {count} {}", self.spelling(lane));
                }
                Kind::Enum(tag) | Kind::Record(tag) => break self.tags[tag].name.to_string(),
                Kind::Pointer(target) => {
                    declarator = format!("*{}{declarator}", words(ty.qualifiers)).trim_end().into();
                    target
                }
                Kind::Array(element, length) => {
                    declarator += &match length {
                        Length::Fixed(count) => format!("[{count}]"),
                        Length::Missing => "[]".into(),
                        Length::Variable(_) => "[*]".into(),
                    };
                    element.with(ty.qualifiers)
                }
                Kind::Function(ref function) => {
                    let params = function.params.iter().flatten().take(*budget);
                    let mut params: Vec<_> =
                        params.map(|&param| recurse(|| self.spell(param, budget))).collect();
                    params.extend(function.is_variadic.then(|| "...".into()));
                    params.extend(
                        (function.params.is_some() && params.is_empty()).then(|| "void".into()),
                    );
                    declarator += &format!("({})", params.join(", "));
                    function.result
                }
            };
        };
        format!("{}{base} {declarator}", words(ty.qualifiers)).trim_end().into()
    }
}

fn words(qualifiers: Qualifiers) -> String {
    let all = [
        (Qualifiers::CONST, "const "),
        (Qualifiers::VOLATILE, "volatile "),
        (Qualifiers::ATOMIC, "_Atomic "),
    ];
    all.into_iter().filter(|&(one, _)| qualifiers.has(one)).map(|(_, word)| word).collect()
}
