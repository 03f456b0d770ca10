//! The templates of inline assembly, filled in with GCC's spellings of their operands.

use altitude_base::Fragment;

use super::instruction::{Base, Inline, Memory, Operand};
use super::listing::Listing;
use super::opcodes::Size;

/// The letters that may stand between a `%` and the number of an operand.
pub(super) const MODIFIERS: &str = "bhwkqxtgcpPnaAHV";

impl Listing<'_> {
    /// The text of `inline`, with `unique` for `%=`.
    pub(super) fn inline(&self, inline: &Inline, unique: &str) -> String {
        let spell = |fragment| match fragment {
            Fragment::Text(text) => text.into(),
            Fragment::Operand(modifier, number) => {
                let number: usize = number.parse().expect("the template has been verified");
                let (operand, size) = inline.operands[number];
                self.modified(operand, size, modifier)
            }
            _ => unique.to_owned(),
        };
        inline.code.fragments().into_iter().flatten().map(spell).collect()
    }

    /// A constant address is an [`Operand::Callee`] here, whatever it is the address of.
    fn modified(&self, operand: Operand, own: Size, modifier: Option<char>) -> String {
        let sized = |size| match operand {
            Operand::Callee(_) => format!("${}", self.bare(operand)),
            _ => self.operand(operand, size).unwrap_or_default(),
        };
        match (modifier.unwrap_or(' '), operand) {
            ('b', _) => sized(Size::Byte),
            ('w', _) => sized(Size::Word),
            ('k', _) => sized(Size::Long),
            ('q', _) => sized(Size::Quad),
            ('h', Operand::Register(_)) => sized(Size::Byte).replace('l', "h"),
            ('t', Operand::Register(_)) => sized(own).replace("xmm", "ymm"),
            ('g', Operand::Register(_)) => sized(own).replace("xmm", "zmm"),
            ('V', _) => sized(own).replace('%', ""),
            ('A', _) => format!("*{}", sized(Size::Quad)),
            ('a', Operand::Register(_)) => format!("({})", sized(Size::Quad)),
            ('a', Operand::Callee(_)) => format!("{}(%rip)", self.bare(operand)),
            ('n', Operand::Immediate(value)) => value.wrapping_neg().to_string(),
            ('H', Operand::Memory(memory)) => self.modified(memory.plus(8).into(), own, None),
            ('c' | 'p' | 'P' | 'a', _) => self.bare(operand),
            _ => sized(own),
        }
    }

    /// A constant without its `$`, or a symbol without what says how it is reached.
    fn bare(&self, operand: Operand) -> String {
        let name = |number: u32| self.symbol(self.routine.pool.references[number as usize].0);
        match operand {
            Operand::Immediate(value) => value.to_string(),
            Operand::Callee(number) => name(number),
            Operand::Memory(Memory { base: Base::Reference(number), displacement, .. }) => {
                format!("{}{displacement:+}", name(number))
            }
            _ => self.modified(operand, Size::Quad, None),
        }
    }
}
