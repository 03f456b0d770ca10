//! A module at whichever altitude it has got to.

use std::fmt;

use altitude_base::{Declarations, Diagnostic, FuncId};
use altitude_machine::{Exit, Host, Stop};
use {altitude_hir as hir, altitude_lir as lir, altitude_ssa as ssa, altitude_stack as stack};

use crate::Error;

/// The machine that the stack altitude is shown and interpreted for.
pub(crate) const STACK_MACHINE: stack::Target = stack::Target::with_reach(16);

/// An intermediate representation, from the highest down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Altitude {
    /// The typed tree.
    Hir,
    /// Three-address code.
    Lir,
    /// SSA form.
    Ssa,
    /// Expression graphs with `if` and `while`, for stack machines.
    Stack,
    /// Machine code.
    Native,
}

/// A module at one of the altitudes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Ir {
    /// The typed tree.
    Hir(hir::Module),
    /// Three-address code.
    Lir(lir::Module),
    /// SSA form.
    Ssa(ssa::Module),
    /// Expression graphs.
    Stack(stack::Module),
    /// Machine code, with the SSA form that it was made from.
    #[cfg(feature = "native")]
    Native(crate::MachineCode),
}

impl Ir {
    /// Which altitude it is at.
    pub fn altitude(&self) -> Altitude {
        match self {
            Self::Hir(_) => Altitude::Hir,
            Self::Lir(_) => Altitude::Lir,
            Self::Ssa(_) => Altitude::Ssa,
            Self::Stack(_) => Altitude::Stack,
            #[cfg(feature = "native")]
            Self::Native(_) => Altitude::Native,
        }
    }

    /// Everything but the bodies of its functions.
    pub fn declarations(&self) -> &Declarations {
        match self {
            Self::Hir(module) => module.declarations(),
            Self::Lir(module) => module.declarations(),
            Self::Ssa(module) => module.declarations(),
            Self::Stack(module) => module.declarations(),
            #[cfg(feature = "native")]
            Self::Native(code) => code.module().declarations(),
        }
    }

    /// The module, which must be in SSA form.
    pub(crate) fn ssa_mut(&mut self) -> &mut ssa::Module {
        let Self::Ssa(module) = self else { unreachable!("the program is in SSA form") };
        module
    }

    /// Drops what `mod-ref` has found, before a change that may not keep it true.
    pub(crate) fn forget_effects(&mut self) {
        if let Self::Ssa(module) = self {
            *module.declarations_mut().effects_mut() = Default::default();
        }
    }

    /// Checks it with its altitude's verifier.
    pub fn verify(&self) -> Result<(), Diagnostic> {
        match self {
            Self::Hir(module) => hir::verify(module),
            Self::Lir(module) => lir::verify(module),
            Self::Ssa(module) => ssa::verify(module),
            Self::Stack(module) => stack::verify(module),
            #[cfg(feature = "native")]
            Self::Native(_) => Ok(()),
        }
    }

    /// Runs it with its altitude's interpreter.
    pub fn run(&self, host: Host<'_>) -> Result<Exit, Error> {
        Ok(self.interpret(host)?)
    }

    pub(crate) fn interpret(&self, host: Host<'_>) -> Result<Exit, Stop> {
        match self {
            Self::Hir(module) => hir::run(module, host),
            Self::Lir(module) => lir::run(module, host),
            Self::Ssa(module) => ssa::run(module, host),
            Self::Stack(module) => stack::run(module, STACK_MACHINE, host),
            #[cfg(feature = "native")]
            Self::Native(_) => {
                Err(Stop::new(altitude_machine::Cause::Unsupported, "interpreting machine code"))
            }
        }
    }

    /// The text of the function `id`, if it has a body.
    pub fn function_text(&self, id: FuncId) -> Option<String> {
        Some(match self {
            Self::Hir(module) => hir::Printer::new(module, id)?.to_string(),
            Self::Lir(module) => lir::Printer::new(module, id)?.tac().to_string(),
            Self::Ssa(module) => ssa::Printer::new(module, id)?.to_string(),
            Self::Stack(module) => stack::Printer::new(module, id)?.to_string(),
            #[cfg(feature = "native")]
            Self::Native(code) => {
                code.module().body(id)?;
                let listing = code.assembly(id).unwrap_or_else(|refusal| format!("{refusal}\n"));
                format!("{}:\n{listing}", self.declarations().function(id).name())
            }
        })
    }
}

/// The whole module, which must verify. That of LIR and of SSA form reads back.
impl fmt::Display for Ir {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Hir(module) => hir::print(module).fmt(f),
            Self::Lir(module) => lir::print(module).fmt(f),
            Self::Ssa(module) => ssa::print(module).fmt(f),
            Self::Stack(module) => stack::print(module).fmt(f),
            #[cfg(feature = "native")]
            Self::Native(_) => {
                let mut functions = self.declarations().functions();
                functions.try_for_each(|(id, _)| {
                    f.write_str(&self.function_text(id).unwrap_or_default())
                })
            }
        }
    }
}

impl fmt::Display for Altitude {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Hir => "hir",
            Self::Lir => "lir",
            Self::Ssa => "ssa",
            Self::Stack => "stack",
            Self::Native => "native",
        })
    }
}
