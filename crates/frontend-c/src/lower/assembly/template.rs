//! The template of inline assembly, with its operands renumbered, and with the instructions round
//! it that bring in and take out what is in no register: flags, labels and the x87's stack.

use std::fmt::Write;

use altitude_base::{Assembly, Fragment};

use super::operands::{Operand, Way};
use crate::report::{Checked, fail};
use crate::syntax::ast::Asm;
use crate::translator::Translator;

impl Translator<'_> {
    /// The template for operands that have these `numbers`. The output `exit` is to get the number
    /// of the label that is jumped to, from 1, or else 0.
    pub(super) fn assembly_template(
        &self,
        asm: &Asm,
        operands: &[Operand],
        numbers: &[usize],
        exit: Option<usize>,
    ) -> Checked<String> {
        let (source, span) =
            (Assembly::new(self.ast.text_of(asm.template)), self.ast.exprs[asm.template].1);
        if asm.is_basic {
            return Ok(escaped(source.template()));
        }
        let Some(fragments) = source.fragments() else {
            return fail!(span, "a `%` here is followed by no operand; a register takes `%%`");
        };
        let mut on_stack: Vec<_> = operands
            .iter()
            .zip(numbers)
            .filter_map(|(operand, &number)| match operand.way {
                Way::X87(depth) => Some((depth, number, operand)),
                _ => None,
            })
            .collect();
        on_stack.sort_by_key(|&(depth, ..)| depth);

        let mut text = String::new();
        for (_, number, _) in on_stack.iter().rev().filter(|(.., operand)| operand.is_read) {
            _ = write!(text, "fldt %{number}\n\t");
        }
        for fragment in fragments {
            match fragment {
                Fragment::Text(plain) => text += &escaped(plain),
                Fragment::Operand(modifier, name) => {
                    let Some(spelt) = self.spell_operand(asm, operands, numbers, modifier, name)
                    else {
                        return fail!(span, "this assembly has no operand `{name}`");
                    };
                    text += &spelt;
                }
                _ => text += "%=",
            }
        }

        let mut epilogue = String::new();
        for (operand, number) in operands.iter().zip(numbers) {
            if let Some(condition) = &operand.flag {
                _ = write!(epilogue, "\n\tset{} %{number}", escaped(condition));
            }
        }
        // The assembly has popped the inputs that an output or a clobber stands in the place of.
        let clobbers: Vec<_> = asm.clobbers.iter().map(|&name| self.ast.text_of(name)).collect();
        let is_popped = |depth| {
            let names =
                [format!("st({depth})"), if depth == 0 { "st".into() } else { String::new() }];
            on_stack.iter().any(|&(own, _, operand)| own == depth && operand.place.is_some())
                || clobbers.iter().any(|name| {
                    !name.is_empty() && names.iter().any(|own| own == name.trim_start_matches('%'))
                })
        };
        for (_, number, _) in on_stack.iter().filter(|(.., operand)| operand.place.is_some()) {
            _ = write!(epilogue, "\n\tfstpt %{number}");
        }
        for _ in on_stack.iter().filter(|&&(depth, ..)| !is_popped(depth)) {
            epilogue += "\n\tfstp %%st(0)";
        }
        text += &epilogue;
        if let Some(exit) = exit {
            _ = write!(text, "\n\tmovl $0, %{exit}");
            for label in 1..=asm.labels.len() {
                _ = write!(
                    text,
                    "\n\tjmp .Lgone%=\n.Lgoto%=_{label}:{epilogue}\n\tmovl ${label}, %{exit}"
                );
            }
            text += "\n.Lgone%=:";
        }
        Ok(text)
    }

    /// What stands for the operand or the label with this number or `name`.
    fn spell_operand(
        &self,
        asm: &Asm,
        operands: &[Operand],
        numbers: &[usize],
        modifier: Option<char>,
        name: &str,
    ) -> Option<String> {
        // An output that is also read counts again, after the inputs.
        let both =
            operands[..asm.outputs.len()].iter().enumerate().filter(|(_, output)| output.is_read);
        let positions: Vec<_> =
            (0..operands.len()).chain(both.map(|(position, _)| position)).collect();
        let label = asm.labels.iter().position(|label| &**self.spelling(label.ident) == name);
        let position = label
            .map(|label| positions.len() + label)
            .or_else(|| self.operand_called(asm, name))?;
        let Some(&position) = positions.get(position) else {
            let label = position - positions.len();
            return (label < asm.labels.len()).then(|| format!(".Lgoto%=_{}", label + 1));
        };
        Some(match operands[position].way {
            // The suffix of an instruction that works on it.
            _ if modifier == Some('z') => ["b", "w", "l", "q"]
                .get(operands[position].size.checked_ilog2()? as usize)?
                .to_string(),
            Way::X87(depth) => format!("%%st({depth})"),
            _ => format!("%{}{}", String::from_iter(modifier), numbers[position]),
        })
    }
}

/// `text` as a template that stands for just that.
fn escaped(text: &str) -> String {
    let marked =
        |character| "%{|}".contains(character).then_some('%').into_iter().chain([character]);
    text.chars().flat_map(marked).collect()
}
