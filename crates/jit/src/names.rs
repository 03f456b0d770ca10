//! What the names of an engine stand for.

use std::sync::Arc;

use altitude_backend_native::Stub;
use altitude_base::{Declarations, Diagnostic, Name, Signature, Symbol};
use rustc_hash::FxHashMap;

use crate::Unit;

pub(crate) type Names = FxHashMap<Name, Definition>;

#[derive(Debug)]
pub(crate) struct Definition {
    /// The unit that has it now. The host's are in none.
    pub(crate) owner: Option<Unit>,
    /// How many units reach it by its name.
    pub(crate) users: usize,
    pub(crate) meaning: Meaning,
}

#[derive(Debug)]
pub(crate) enum Meaning {
    Host {
        address: usize,
    },
    Global {
        address: usize,
        size: u64,
    },
    /// If it `is_fixed`, its own unit calls it without the stub, or may have inlined it.
    Function {
        stub: Stub,
        signature: Arc<Signature>,
        is_fixed: bool,
    },
}

impl Meaning {
    pub(crate) fn address(&self) -> usize {
        match self {
            Self::Host { address } | Self::Global { address, .. } => *address,
            Self::Function { stub, .. } => stub.address(),
        }
    }

    /// Checks that `symbol` is declared as this is defined. Of the host's, only the address is known.
    pub(crate) fn check(
        &self,
        symbol: Symbol,
        declarations: &Declarations,
    ) -> Result<(), Diagnostic> {
        let earlier = match (self, symbol) {
            (Self::Global { size, .. }, Symbol::Global(id))
                if declarations.global(id).size() > *size =>
            {
                format!("a global of only {size} bytes")
            }
            (Self::Function { signature, .. }, Symbol::Function(id))
                if !are_called_alike(signature, declarations.function(id).signature()) =>
            {
                "a function with other parameters or another result".into()
            }
            (Self::Global { .. }, Symbol::Function(_)) => "a global".into(),
            (Self::Function { .. }, Symbol::Global(_)) => "a function".into(),
            _ => return Ok(()),
        };
        let message = format!("`{}` has been defined as {earlier}", declarations.name(symbol));
        Err(Diagnostic::error(declarations.span(symbol), message))
    }
}

fn are_called_alike(a: &Signature, b: &Signature) -> bool {
    (a.params(), a.result(), a.fixed()) == (b.params(), b.result(), b.fixed())
}
