//! Checks three-address code.

use altitude_base::Diagnostic;

use crate::Module;
use crate::common::Checker;

/// Checks `module`, and reports its first fault.
///
/// Types and references are all there is to check: a variable may be read before it is assigned.
pub fn verify(module: &Module) -> Result<(), Diagnostic> {
    module.verify_with(|id, function| Checker::new(module.declarations(), id, function).check())
}
