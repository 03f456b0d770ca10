//! Inline assembly: text for the assembler, and where its operands must be.

use crate::Type;

/// A piece of assembly code in a function.
///
/// Its template numbers the outputs from 0, and the inputs after them. As an
/// [`Intrinsic`](crate::Intrinsic) it takes the inputs, and then a pointer for each output but the
/// first, where that is stored. The first is its result.
///
/// | constraint | the operand is |
/// | --- | --- |
/// | `r`, `x` | in any general register, or in any vector register |
/// | `Q` | in a general register whose second byte has a name |
/// | `rax`, `xmm3` | in that register |
/// | `&` and one of those | an output that is written before the inputs have all been read |
/// | `0`, `1`, … | an input in the register of that output |
/// | `m` | an input that points to the memory which the template names |
/// | `i` | a constant input |
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Assembly {
    template: Box<str>,
    outputs: Vec<(Box<str>, Type)>,
    inputs: Vec<Box<str>>,
    clobbers: Vec<Box<str>>,
}

/// Part of the template of an [`Assembly`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fragment<'a> {
    /// This text.
    Text(&'a str),
    /// `%0`, `%k1` or `%[name]`: the letter that says how to spell an operand, and its number or name.
    Operand(Option<char>, &'a str),
    /// `%=`: a number that no other copy of the code has.
    Unique,
}

impl Assembly {
    /// Code without operands. The `template` is written as for GCC.
    pub fn new(template: impl Into<Box<str>>) -> Self {
        let (outputs, inputs, clobbers) = Default::default();
        Self { template: template.into(), outputs, inputs, clobbers }
    }

    /// Adds an output of type `ty`.
    pub fn with_output(mut self, constraint: &str, ty: Type) -> Self {
        self.outputs.push((constraint.into(), ty));
        self
    }

    /// Adds an input.
    pub fn with_input(mut self, constraint: &str) -> Self {
        self.inputs.push(constraint.into());
        self
    }

    /// Adds a register that the code destroys. It may always change the flags and memory.
    pub fn with_clobber(mut self, register: &str) -> Self {
        self.clobbers.push(register.into());
        self
    }

    /// The text, with a `%` before each operand.
    pub fn template(&self) -> &str {
        &self.template
    }

    /// The constraint and the type of each output.
    pub fn outputs(&self) -> &[(Box<str>, Type)] {
        &self.outputs
    }

    /// The constraint of each input.
    pub fn inputs(&self) -> &[Box<str>] {
        &self.inputs
    }

    /// The registers that it destroys.
    pub fn clobbers(&self) -> &[Box<str>] {
        &self.clobbers
    }

    /// The parts of the template, unless a `%` in it means nothing. Of the alternatives in
    /// `{att|intel}`, the first is taken.
    pub fn fragments(&self) -> Option<Vec<Fragment<'_>>> {
        let (mut fragments, mut rest, mut is_in_braces) = (Vec::new(), self.template(), false);
        while let Some(at) = rest.find(['%', '{', '|', '}']) {
            let (mark, after) = rest[at..].split_at(1);
            fragments.push(Fragment::Text(&rest[..at]));
            rest = after;
            match (mark, is_in_braces) {
                ("%", _) => fragments.push(escape(&mut rest)?),
                ("{", _) => is_in_braces = true,
                ("|", true) => (rest, is_in_braces) = (rest.split_once('}')?.1, false),
                ("}", true) => is_in_braces = false,
                _ => fragments.push(Fragment::Text(mark)),
            }
        }
        fragments.push(Fragment::Text(rest));
        Some(fragments)
    }

    /// Whether it can take operands of these types, and its template names no others.
    pub(crate) fn accepts(&self, operands: &[Type]) -> bool {
        let Some((inputs, places)) = operands.split_at_checked(self.inputs.len()) else {
            return false;
        };
        let suits = |(constraint, &ty): (&str, &Type)| match constraint.parse::<usize>() {
            Ok(tied) => tied < self.outputs.len(),
            Err(_) => constraint != "m" || ty == Type::Ptr,
        };
        let count = self.outputs.len() + inputs.len();
        let exists = |fragment: Fragment<'_>| match fragment {
            Fragment::Operand(_, number) => {
                number.parse().is_ok_and(|number: usize| number < count)
            }
            Fragment::Text(_) | Fragment::Unique => true,
        };
        places.len() == self.outputs.len().saturating_sub(1)
            && places.iter().all(|&ty| ty == Type::Ptr)
            && self.inputs.iter().map(AsRef::as_ref).zip(inputs).all(suits)
            && self.fragments().is_some_and(|fragments| fragments.into_iter().all(exists))
    }
}

/// Takes what follows a `%` from the start of `rest`.
fn escape<'a>(rest: &mut &'a str) -> Option<Fragment<'a>> {
    let (first, after) = rest.split_at_checked(1)?;
    if matches!(first, "%" | "{" | "|" | "}" | "=") {
        *rest = after;
        return Some(if first == "=" { Fragment::Unique } else { Fragment::Text(first) });
    }
    let modifier = first.chars().next().filter(char::is_ascii_alphabetic);
    let operand = if modifier.is_some() { after } else { *rest };
    let name;
    (name, *rest) = match operand.strip_prefix('[') {
        Some(bracketed) => bracketed.split_once(']')?,
        None => operand.split_at(operand.bytes().take_while(u8::is_ascii_digit).count()),
    };
    (!name.is_empty()).then_some(Fragment::Operand(modifier, name))
}

#[cfg(test)]
mod tests {
    use super::Fragment::{Operand, Text, Unique};
    use super::*;

    #[test]
    fn a_template_is_cut_at_its_operands() {
        let assembly = Assembly::new("bt{l %k[bit], %10|x}; %%%=");
        let mut fragments = assembly.fragments().unwrap();
        fragments.retain(|&fragment| fragment != Text(""));
        let expected = [
            Text("bt"),
            Text("l "),
            Operand(Some('k'), "bit"),
            Text(", "),
            Operand(None, "10"),
            Text("; "),
            Text("%"),
            Unique,
        ];
        assert_eq!(fragments, expected);
        assert_eq!(Assembly::new("mov %eax").fragments(), None);
    }
}
