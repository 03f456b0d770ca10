//! Inline assembly. Its operands get their registers here, as the arguments of a call do, so the
//! allocator sees one instruction that reads some fixed registers and writes others.

use altitude_base::{Assembly, Diagnostic, Fragment};
use altitude_rtl::{Physical, RegisterSet, Role, Virtual};
use altitude_ssa::{Constant, Value};

use super::Selector;
use super::emit::Kind;
use crate::code::FixupKind;
use crate::symbols::Referent;
use crate::x86_64::instruction::{Base, Inline, Memory, Operand};
use crate::x86_64::opcodes::{Opcode, Size};
use crate::x86_64::registers::{self, FOR_ASSEMBLY, RAX, RBP, RBX, RCX, RDX, xmm};
use crate::x86_64::template::MODIFIERS;

/// The registers that have been given out for one piece of assembly.
struct Choices {
    /// Those that it destroys, or that a constraint names.
    named: RegisterSet,
    inputs: RegisterSet,
    outputs: RegisterSet,
    /// The outputs that may take the register of an input, since they are written after it is read.
    late: RegisterSet,
}

impl Choices {
    /// A register for `constraint`. Only when there is no other is it one of `shareable`, and only
    /// after those the frame pointer.
    fn choose(&self, constraint: &str, shareable: RegisterSet) -> Option<Physical> {
        let class: Vec<_> = match constraint {
            "r" => FOR_ASSEMBLY.into(),
            "Q" => vec![RAX, RCX, RDX, RBX],
            "x" => (0..16).map(xmm).collect(),
            name => return registers::named(name),
        };
        let taken = self.named | self.inputs | self.outputs;
        let usable =
            class.into_iter().filter(|&one| !taken.contains(one) || shareable.contains(one));
        usable.min_by_key(|&one| (one == RBP, taken.contains(one)))
    }
}

impl Selector<'_> {
    /// Runs `code`, and gives its first output.
    pub(super) fn assembly(
        &mut self,
        code: &Assembly,
        operands: &[Value],
    ) -> Result<Option<Virtual>, Diagnostic> {
        self.check_modifiers(code)?;
        let (inputs, places) = operands.split_at(code.inputs().len());
        let (clobbered, outputs, mut choices) = self.choose_outputs(code)?;
        let sizes = code.outputs().iter().map(|&(_, ty)| Size::of(ty));
        let mut spelt: Vec<_> = outputs.iter().map(|&output| output.into()).zip(sizes).collect();
        let mut contents = Vec::new();
        for (constraint, &input) in code.inputs().iter().zip(inputs) {
            let mut hold = |this: &Self, constraint: &str, content: Virtual| {
                let tied = constraint.parse().ok().map(|number: usize| outputs[number]);
                let register =
                    tied.or_else(|| choices.choose(constraint, choices.late - choices.inputs));
                let register = register.ok_or_else(|| this.unsatisfiable(constraint))?;
                choices.inputs = choices.inputs.with(register);
                contents.push((register, content.into()));
                Ok::<_, Diagnostic>(register)
            };
            let operand = match &**constraint {
                "i" => self.constant_operand(input)?,
                "m" => match self.pointee(input) {
                    fixed @ Memory {
                        base: Base::Slot(_) | Base::Arguments | Base::Reference(_),
                        index: None,
                        ..
                    } => fixed.into(),
                    memory => {
                        let address = self.address_in_register(memory);
                        Memory::through(hold(self, "r", address)?).into()
                    }
                },
                _ => {
                    let value = self.register(input);
                    hold(self, constraint, value)?.into()
                }
            };
            spelt.push((operand, Size::of(self.ty(input))));
        }

        let (read, written) = (self.fill(&contents), clobbered | choices.outputs);
        self.taken_by_assembly.push((written | choices.inputs, self.span));
        let number = self.pool.assemblies.len() as i64;
        self.pool.assemblies.push(Inline { code: code.clone(), operands: spelt });
        self.emit(
            Opcode::Assembly,
            Size::Quad,
            (number, read, Operand::Implied(written, Role::Write)),
        );
        let keep = |(&(_, ty), register)| (ty, self.duplicate(Kind::of(ty), register));
        let results: Vec<_> = code.outputs().iter().zip(outputs).map(keep).collect();
        for (&(ty, result), &place) in results.iter().skip(1).zip(places) {
            let to = self.after_call(|this| this.pointee(place));
            self.store(ty, to, result);
        }
        Ok(results.first().map(|&(_, result)| result))
    }

    /// The registers that `code` destroys, the register of each output, and what is left to choose.
    fn choose_outputs(
        &self,
        code: &Assembly,
    ) -> Result<(RegisterSet, Vec<Physical>, Choices), Diagnostic> {
        let named = |name: &str| registers::named(name).ok_or_else(|| self.unsatisfiable(name));
        let clobbered: RegisterSet =
            code.clobbers().iter().map(|name| named(name)).collect::<Result<_, _>>()?;
        let fixed_inputs = code.inputs().iter().filter_map(|name| registers::named(name));
        let fixed_outputs = code
            .outputs()
            .iter()
            .filter_map(|(name, _)| registers::named(name.trim_start_matches('&')));
        let (fixed_inputs, none) = (RegisterSet::from_iter(fixed_inputs), RegisterSet::EMPTY);
        let fixed_outputs = RegisterSet::from_iter(fixed_outputs);
        let named = clobbered | fixed_inputs | fixed_outputs;
        let mut choices = Choices { named, inputs: fixed_inputs, outputs: none, late: none };

        let mut outputs = Vec::new();
        for (number, (constraint, _)) in code.outputs().iter().enumerate() {
            let is_tied = code.inputs().iter().any(|input| input.parse() == Ok(number));
            let is_late = !constraint.starts_with('&') && !is_tied;
            let shareable =
                if is_late { fixed_inputs - fixed_outputs - choices.outputs } else { none };
            let register = choices.choose(constraint.trim_start_matches('&'), shareable);
            let register = register.ok_or_else(|| self.unsatisfiable(constraint))?;
            choices.outputs = choices.outputs.with(register);
            if is_late {
                choices.late = choices.late.with(register);
            }
            outputs.push(register);
        }
        Ok((clobbered, outputs, choices))
    }

    fn constant_operand(&mut self, value: Value) -> Result<Operand, Diagnostic> {
        match self.body.as_constant(value) {
            Some(Constant::Scalar(scalar)) if !scalar.ty().is_float() => Ok(scalar.signed().into()),
            Some(Constant::Symbol(symbol)) => {
                Ok(Operand::Callee(self.reference(Referent::Symbol(symbol), FixupKind::Relative)))
            }
            _ => Err(self.unsupported("an immediate operand of assembly that is not a constant")),
        }
    }

    fn check_modifiers(&self, code: &Assembly) -> Result<(), Diagnostic> {
        for fragment in code.fragments().into_iter().flatten() {
            if let Fragment::Operand(Some(modifier), _) = fragment
                && !MODIFIERS.contains(modifier)
            {
                return Err(self.unsupported(format!("the operand modifier `%{modifier}`")));
            }
        }
        Ok(())
    }

    fn unsatisfiable(&self, constraint: &str) -> Diagnostic {
        self.unsupported(format!("assembly with no register left for `{constraint}`"))
    }

    /// Refuses assembly that takes a register which has turned out to point into the frame.
    pub(super) fn check_frame_registers(&mut self) -> Result<(), Diagnostic> {
        let reserved = self.frame.reserved();
        match self
            .taken_by_assembly
            .iter()
            .find(|&&(taken, _)| taken & reserved != RegisterSet::EMPTY)
        {
            Some(&(_, span)) => {
                self.span = span;
                Err(self.unsupported("assembly that takes the register of the frame pointer"))
            }
            None => Ok(()),
        }
    }
}
