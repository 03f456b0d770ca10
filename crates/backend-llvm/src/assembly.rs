//! Inline assembly, in LLVM's spelling of templates and constraints.

use altitude_base::{Assembly, Declarations, Fragment, Type};
use altitude_ssa::Value;
use altitude_ssa::tools::symbol_and_offset;

use crate::function::Writer;
use crate::globals::constant_address;
use crate::syntax::{self, quoted};

/// What any assembly may change.
const ALWAYS_CLOBBERED: &str = "~{memory},~{dirflag},~{fpsr},~{flags}";

/// The lines for the assembly outside functions.
pub(crate) fn of_module(declarations: &Declarations) -> String {
    let line = |(text, _): &(Box<str>, _)| format!("module asm {}\n", quoted(text.as_bytes()));
    declarations.assembly().iter().map(line).collect()
}

/// Empty assembly that takes `operands`, each of which has its type before it.
pub(crate) fn barrier(operands: &[String]) -> String {
    let (constraints, operands) = ("X,".repeat(operands.len()), operands.join(", "));
    format!("call void asm sideeffect \"\", \"{constraints}{ALWAYS_CLOBBERED}\"({operands})")
}

/// Empty assembly that leaves `value` in its register.
pub(crate) fn opaque(ty: Type, value: &str) -> String {
    let class = if ty.is_float() { 'x' } else { 'r' };
    format!("call {} asm \"\", \"={class},0\"({value})", syntax::ty(ty))
}

impl Writer<'_> {
    /// The last instruction for `code`, which gives its first output.
    pub(crate) fn assembly(&mut self, code: &Assembly, operands: &[Value]) -> Option<String> {
        let (inputs, places) = operands.split_at(code.inputs().len());
        let argument = |(constraint, &input): (&str, &Value)| match constraint {
            "m" => format!("ptr elementtype(i8) {}", self.operand(input)),
            "i" if let Some((symbol, offset)) = symbol_and_offset(self.function, input) => {
                format!("ptr {}", constant_address(self.symbols.get(symbol), offset.into()))
            }
            _ => self.typed(input),
        };
        let arguments: Vec<_> =
            code.inputs().iter().map(AsRef::as_ref).zip(inputs).map(argument).collect();
        let types: Vec<_> = code.outputs().iter().map(|&(_, ty)| syntax::ty(ty)).collect();
        let result = match types[..] {
            [] => "void".into(),
            [only] => only.into(),
            _ => format!("{{ {} }}", types.join(", ")),
        };
        let [template, constraints] =
            [template(code)?, constraints(code)].map(|text| quoted(text.as_bytes()));
        let call = format!(
            "call {result} asm sideeffect {template}, {constraints}({})",
            arguments.join(", ")
        );
        if places.is_empty() {
            return Some(call);
        }
        let outputs = self.temporary(call);
        for (position, &place) in (1..).zip(places) {
            let output = self.temporary(format!("extractvalue {result} {outputs}, {position}"));
            self.line(format!(
                "store {} {output}, {}, align 1",
                types[position],
                self.typed(place)
            ));
        }
        Some(format!("extractvalue {result} {outputs}, 0"))
    }
}

fn template(code: &Assembly) -> Option<String> {
    let spell = |fragment| match fragment {
        Fragment::Text(text) => Some(text.replace('$', "$$")),
        Fragment::Operand(None, number) => Some(format!("${{{number}}}")),
        Fragment::Operand(Some(modifier), number) => Some(format!("${{{number}:{modifier}}}")),
        Fragment::Unique => Some("${:uid}".into()),
        _ => None,
    };
    code.fragments()?.into_iter().map(spell).collect()
}

fn constraints(code: &Assembly) -> String {
    let spell = |constraint: &str| {
        let (early, rest) = constraint.split_at(constraint.starts_with('&').into());
        match rest {
            "m" => "*m".into(),
            _ if rest.len() == 1 || rest.parse::<usize>().is_ok() => constraint.into(),
            register => format!("{early}{{{register}}}"),
        }
    };
    let outputs = code.outputs().iter().map(|(constraint, _)| format!("={},", spell(constraint)));
    let inputs = code.inputs().iter().map(|constraint| format!("{},", spell(constraint)));
    let clobbers = code.clobbers().iter().map(|register| format!("~{{{register}}},"));
    outputs.chain(inputs).chain(clobbers).collect::<String>() + ALWAYS_CLOBBERED
}
